/* One run of a model, on what is pending at one time point. Every contour moves by this: the window
 * keeps one on another thread and steers it, and the rest wait for it. */
#pragma once

#include "ops/evolution.h"
#include "segmentation/segmentation.h"

typedef struct _LbModelRun LbModelRun;

/* Looks at no pixel of the image. @earlier, which may be NULL, lends what it has prepared. */
LbModelRun *lb_model_run_new (const LbSegmentation *segmentation, int time_point, LbModel *model,
                              const LbModelRun *earlier);
void lb_model_run_free (LbModelRun *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbModelRun, lb_model_run_free)

/* For steering and watching. NULL where no contour has to move: accept such a run at once. */
LbEvolution *lb_model_run_get_evolution (const LbModelRun *self);
int lb_model_run_get_time_point (const LbModelRun *self);
/* Whether @segmentation, seen through @channel, would still get this very run. */
gboolean lb_model_run_is_current (const LbModelRun *self, const LbSegmentation *segmentation,
                                  int channel);
/* Blocks until the contour rests, and warns of objects that vanished. */
LbSnapshot *lb_model_run_execute (LbModelRun *self, LbJob *job, GError **error);
/* The one road from a solver to the labels. @result is NULL for a run without an evolution. */
void lb_model_run_accept (const LbModelRun *self, const LbSnapshot *result,
                          LbSegmentation *segmentation);
