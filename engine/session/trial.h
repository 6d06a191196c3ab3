/* A dab that is only tried: what it would add to the objects. */
#pragma once

#include "session/document.h"

typedef struct
{
  LbSegmentation *segmentation; /* a copy, with the dab */
  LbLabel label;

  /* Results, which belong to the worker until it has ended. */
  LbTileMap *gained;
  GPtrArray *rings; /* round that, each a GArray of LbSlicePoint */
} LbTrial;

/* NULL on an object or a stroke, and where the brush would paint nothing. */
LbTrial *lb_trial_new (LbDocument *document, LbSlicePoint point, double radius);
void lb_trial_free (LbTrial *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbTrial, lb_trial_free)

/* An LbJobFunc, whose result is @self. */
gpointer lb_trial_run (LbJob *job, gpointer self, GError **error);
gboolean lb_trial_covers (const LbTrial *self, LbSlicePoint point);
