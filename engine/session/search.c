#include "session/search.h"

#include "analysis/maps.h"
#include "ops/job-network.h"

LbProposalSearch *
lb_proposal_search_new (const LbProposalSearch *request)
{
  LbProposalSearch *self = g_atomic_rc_box_new (LbProposalSearch);
  *self = *request;
  lb_segmentation_ref (self->segmentation);
  lb_tile_map_ref (self->rejected);
  return self;
}

LbProposalSearch *
lb_proposal_search_ref (LbProposalSearch *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  LbProposalSearch *self = data;
  lb_segmentation_unref (self->segmentation);
  lb_tile_map_unref (self->rejected);
  g_clear_pointer (&self->finder, lb_finder_unref);
  g_clear_pointer (&self->proposals, lb_proposals_free);
  g_clear_pointer (&self->preview, lb_proposals_free);
  g_clear_pointer (&self->blobs, lb_tile_map_unref);
  g_free (self->network);
}

void
lb_proposal_search_unref (LbProposalSearch *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

gboolean
lb_proposal_search_is_akin (const LbProposalSearch *a, const LbProposalSearch *b)
{
  const LbSegmentation *first = a->segmentation, *second = b->segmentation;
  return a->uses_threshold == b->uses_threshold && first->source == second->source
         && first->filtered == second->filtered && first->is_film == second->is_film
         && first->settings.time_point == second->settings.time_point;
}

static gboolean
is_same_threshold (const LbThreshold *a, const LbThreshold *b)
{
  return a->polarity == b->polarity && a->has_level == b->has_level && a->level == b->level
         && a->min_pixels == b->min_pixels && a->keep_whole == b->keep_whole;
}

gboolean
lb_proposal_search_is_same (const LbProposalSearch *a, const LbProposalSearch *b)
{
  const LbSegmentation *first = a->segmentation, *second = b->segmentation;
  int time_point = first->settings.time_point;
  if (!lb_proposal_search_is_akin (a, b) || a->network_use != b->network_use
      || first->settings.channel != second->settings.channel
      || first->spacing[0] != second->spacing[0] || first->spacing[1] != second->spacing[1]
      || first->spacing[2] != second->spacing[2]
      || memcmp (&a->blob_search.left_out, &b->blob_search.left_out, sizeof (LbBox)) != 0)
    return FALSE;
  if (a->uses_threshold)
    return is_same_threshold (&a->blob_search.threshold, &b->blob_search.threshold)
           && a->blob_search.refines == b->blob_search.refines;
  return lb_map_equal (a->rejected, b->rejected)
         && lb_map_equal (lb_segmentation_labels_at (first, time_point),
                          lb_segmentation_labels_at (second, time_point));
}

typedef struct
{
  LbProposalSearch *search;
  LbJob *job;
} Previewing;

static void
post_preview (LbProposals *proposals, gpointer data)
{
  Previewing *previewing = data;
  g_autoptr (LbProposals) untaken =
      g_atomic_pointer_exchange (&previewing->search->preview, proposals);
  lb_job_notify (previewing->job);
}

LbProposalSearch *
lb_proposal_search_take_preview (LbProposalSearch *self)
{
  LbProposals *proposals = g_atomic_pointer_exchange (&self->preview, NULL);
  if (proposals == NULL)
    return NULL;
  return lb_proposal_search_new (&(LbProposalSearch){
      self->segmentation, .rejected = self->rejected, .proposals = proposals });
}

gpointer
lb_proposal_search_run (LbJob *job, gpointer data, GError **error)
{
  LbProposalSearch *self = data;
  int time_point = self->segmentation->settings.time_point;
  Previewing previewing = { self, job };
  LbFinding finding = { .rejected = self->rejected,
                        self->blob_search.left_out,
                        self->wants_previews ? post_preview : NULL,
                        &previewing };
  if (self->uses_threshold)
    self->blobs = lb_segmentation_propose_blobs (self->segmentation, time_point, &self->blob_search,
                                                 job, error);
  else
    self->proposals =
        lb_segmentation_propose (self->segmentation, time_point, &finding, job, error);
  self->finder = finding.finder;
  self->network = g_strdup (lb_job_get_network_name (job));
  return self->blobs || self->proposals ? lb_proposal_search_ref (self) : NULL;
}

LbTileMap *
lb_proposal_search_sift (const LbProposalSearch *self, double likeness,
                         const LbTimePoint *time_point)
{
  g_autoptr (LbTileMap) alike = self->blobs ? lb_tile_map_ref (self->blobs)
                                            : lb_tile_map_new_labels (self->segmentation->extent);
  if (self->proposals != NULL)
    lb_proposals_accept (self->proposals, lb_proposals_count_alike (self->proposals, likeness), 1,
                         alike);
  g_autoptr (LbTileMap) vacant = lb_map_select (alike, time_point->maps[LB_MAP_LABELS], 0, FALSE);
  return lb_map_select (vacant, time_point->maps[LB_MAP_STROKES], LB_LABEL_BACKGROUND, FALSE);
}
