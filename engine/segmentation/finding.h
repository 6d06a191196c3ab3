/* Find More Like These on a segmentation, as the window, segment --find and a recipe all do. */
#pragma once

#include "analysis/find/find.h"
#include "segmentation/segmentation.h"

typedef struct
{
  LbFinder *finder; /* owned; where it is NULL, one is learnt from the labels and put here */
  double likeness;
  const LbTileMap *rejected; /* what to learn not to find, or NULL */
  LbBox left_out;            /* nothing is found there, in any slice; may be empty */
  void (*preview) (LbProposals *proposals, gpointer data); /* as in LbSearch; may be NULL */
  gpointer preview_data;
} LbFinding;

static inline void
lb_finding_clear (LbFinding *self)
{
  g_clear_pointer (&self->finder, lb_finder_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LbFinding, lb_finding_clear)

/* Leaves *@network NULL where it is not to help. A @finder, unless NULL, gives what it gave when it
 * was learnt only with the same help. */
gboolean lb_finding_open_network (const LbFinder *finder, const LbImage *image, LbJob *job,
                                  LbNetwork **network, GError **error);

/* All proposals for @time_point, however unlike. */
LbProposals *lb_segmentation_propose (const LbSegmentation *self, int time_point,
                                      LbFinding *finding, LbJob *job, GError **error);
/* Adds those that are alike enough. */
gboolean lb_segmentation_find_like (LbSegmentation *self, int time_point, LbFinding *finding,
                                    LbJob *job, GError **error);
