/* An immutable snapshot of a contour. */
#pragma once

#include "compute/queue.h"
#include "core/tile-map.h"

typedef struct
{
  /* Positive inside any object; the outline is its zero level. An object's number wherever phi is
   * positive, else 0. The tiles that changed since an earlier snapshot are those whose pointers
   * differ from its. Both are NULL in a snapshot that stayed on the device. */
  LbTileMap *phi;
  LbTileMap *labels;

  /* The same as packed rows of float and LbLabel, in the snapshots that stayed on the device.
   * Without device_labels, all that is inside belongs to sole_label. */
  LbBuffer *device_phi;
  LbBuffer *device_labels;
  LbLabel sole_label;

  LbDevice *device;
  gint64 steps;
  double seconds;         /* of evolution alone */
  guint settings_changes; /* how many of the model's changes the solver had taken up */
  gboolean is_final;
} LbSnapshot;

LbSnapshot *lb_snapshot_new (void);
LbSnapshot *lb_snapshot_ref (LbSnapshot *self);
void lb_snapshot_unref (LbSnapshot *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbSnapshot, lb_snapshot_unref)
