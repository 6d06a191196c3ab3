/* One search for a proposer: what it was asked, and what it found. */
#pragma once

#include "segmentation/blobs.h"
#include "segmentation/finding.h"

typedef struct
{
  LbSegmentation *segmentation; /* at its present time point */
  gboolean uses_threshold;
  LbBlobSearch blob_search;
  LbTileMap *rejected;
  LbNetworkUse network_use;

  gboolean wants_previews;
  LbProposals *preview; /* atomic: the latest, until it is taken */

  /* Results, which belong to the worker until it has ended. */
  LbFinder *finder;
  LbProposals *proposals;
  LbTileMap *blobs;
  char *network; /* its name, if it helped */
} LbProposalSearch;

/* Takes a reference to all that @request points to. */
LbProposalSearch *lb_proposal_search_new (const LbProposalSearch *request);
LbProposalSearch *lb_proposal_search_ref (LbProposalSearch *self);
void lb_proposal_search_unref (LbProposalSearch *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbProposalSearch, lb_proposal_search_unref)

/* Whether the two look at the same picture in the same way, so that the results of one may show
 * while the other is under way; and whether they would also find the same. */
gboolean lb_proposal_search_is_akin (const LbProposalSearch *a, const LbProposalSearch *b);
gboolean lb_proposal_search_is_same (const LbProposalSearch *a, const LbProposalSearch *b);

/* An LbJobFunc, whose result is a new reference to @self. */
gpointer lb_proposal_search_run (LbJob *job, gpointer self, GError **error);
/* While it runs: a search with its interim proposals, or NULL if there are no new ones. Its job
 * tells of them by "changed". */
LbProposalSearch *lb_proposal_search_take_preview (LbProposalSearch *self);
/* What it found with at least @likeness, and that neither an object nor a background stroke of
 * @time_point touches. */
LbTileMap *lb_proposal_search_sift (const LbProposalSearch *self, double likeness,
                                    const LbTimePoint *time_point);
