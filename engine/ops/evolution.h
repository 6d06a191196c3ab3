/* Runs a model's solver to its end, publishing snapshots on the way and obeying the transport
 * controls. One thread runs it; any thread may control it and take snapshots. */
#pragma once

#include "ops/model.h"

typedef struct _LbEvolution LbEvolution;

typedef enum
{
  LB_SNAPSHOTS_NONE,
  LB_SNAPSHOTS_ON_HOST,
  LB_SNAPSHOTS_ON_DEVICE, /* where the device and the solver can; the final snapshot is on the host
                           */
} LbSnapshotDelivery;

/* Changes to @model's parameters act on the running contour. A @problem that takes long to prepare
 * may be NULL here, and be set by the thread that runs it. */
LbEvolution *lb_evolution_new (LbModel *model, const LbProblem *problem);
void lb_evolution_set_problem (LbEvolution *self, const LbProblem *problem);
void lb_evolution_unref (LbEvolution *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbEvolution, lb_evolution_unref)

/* Checks the problem, blocks until the contour rests, and returns the final snapshot. */
LbSnapshot *lb_evolution_run (LbEvolution *self, LbJob *job, GError **error);

/* The mailbox holds the latest snapshot only, and the job emits "changed" when it fills. Taking
 * gives NULL where there is nothing new. A paused contour's snapshots are on the host. */
void lb_evolution_set_delivery (LbEvolution *self, LbSnapshotDelivery delivery);
LbSnapshot *lb_evolution_take_snapshot (LbEvolution *self);

void lb_evolution_set_paused (LbEvolution *self, gboolean paused);
/* One step, while paused. */
void lb_evolution_step (LbEvolution *self);
/* Slow motion; 0 is full speed. */
void lb_evolution_set_pace (LbEvolution *self, double steps_per_second);
/* Ends the run where it stands: that contour becomes the final snapshot. */
void lb_evolution_stop (LbEvolution *self);
