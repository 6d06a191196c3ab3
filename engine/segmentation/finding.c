#include "segmentation/finding.h"

#include "analysis/maps.h"
#include "ops/job-network.h"
#include "segmentation/edits.h"
#include "segmentation/slide-finding.h"

gboolean
lb_finding_open_network (const LbFinder *finder, const LbImage *image, LbJob *job,
                         LbNetwork **network, GError **error)
{
  if (image->info.extent.depth > 1 || (finder != NULL && !lb_finder_uses_network (finder)))
    return TRUE;
  if (!lb_job_prefer_network (job, network, error))
    return FALSE;
  if (finder != NULL && *network == NULL)
    lb_job_warn (job, _ ("The examples were learnt with the network. Without it, other objects "
                         "are found than the preview showed."));
  return TRUE;
}

LbProposals *
lb_segmentation_propose (const LbSegmentation *self, int time_point, LbFinding *finding, LbJob *job,
                         GError **error)
{
  g_autoptr (LbImage) whole = lb_segmentation_working_image (self, time_point);
  if (whole == NULL)
    {
      lb_fail_without_source (error);
      return NULL;
    }

  g_autoptr (LbImage) image = lb_pick_channel (whole, self->settings.channel, error);
  g_autoptr (LbNetwork) network = NULL;
  if (image == NULL || !lb_finding_open_network (finding->finder, image, job, &network, error))
    return NULL;

  g_autoptr (LbTileMap) excluded = lb_map_new_prism (self->extent, finding->left_out, 1);
  LbSearch search = { image,
                      lb_segmentation_labels_at (self, time_point),
                      finding->rejected,
                      excluded,
                      network,
                      .preview = finding->preview,
                      finding->preview_data };
  LbStage stage = lb_job_get_stage (job);
  double middle = finding->finder ? stage.begin : (stage.begin + stage.end) / 2;
  lb_job_set_stage (job, stage.begin, middle);
  if (finding->finder == NULL)
    finding->finder = lb_finder_learn (&search, job, error);
  lb_job_set_stage (job, middle, stage.end);
  LbProposals *proposals =
      finding->finder ? lb_finder_find (finding->finder, &search, job, error) : NULL;
  lb_job_set_stage (job, stage.begin, stage.end);
  return proposals;
}

gboolean
lb_segmentation_find_like (LbSegmentation *self, int time_point, LbFinding *finding, LbJob *job,
                           GError **error)
{
  if (!(finding->likeness >= 0 && finding->likeness <= 1))
    return lb_fail (error, LB_ERROR_INVALID, _ ("The likeness must be from 0 to 1"));
  if (self->footprints != NULL)
    return lb_segmentation_find_on_slide (self, &(LbSlideSearch){ finding }, job, error);

  LbMemoryMark mark = lb_memory_mark ();
  g_autoptr (LbProposals) proposals =
      lb_segmentation_propose (self, time_point, finding, job, error);
  if (proposals == NULL)
    return FALSE;

  g_autoptr (LbSegmentation) grown = lb_segmentation_copy (self);
  g_autoptr (LbTileMap) alike = lb_tile_map_new_labels (self->extent);
  lb_proposals_accept (proposals, lb_proposals_count_alike (proposals, finding->likeness), 1,
                       alike);
  lb_segmentation_add_objects (grown, time_point, alike);
  lb_segmentation_note_network (grown, lb_job_get_network_name (job));
  if (!lb_memory_check_since (mark, error))
    return FALSE;
  lb_segmentation_take_over (self, grown);
  return TRUE;
}

/**
 * lb_segmentation_find:
 * @self: a segmentation
 * @likeness: from 0 to 1, where 0.5 suits most images; a higher one finds fewer
 * @job: where to compute
 * @error: where to put a failure
 *
 * Adds to the present time point every other object that is like those it has, the likeliest first.
 * Where it has none, it adds whatever recurs. The objects that were there do not change.
 *
 * Returns: whether it worked
 */
gboolean
lb_segmentation_find (LbSegmentation *self, double likeness, LbJob *job, GError **error)
{
  g_return_val_if_fail (self != NULL && LB_IS_JOB (job), FALSE);
  g_auto (LbFinding) finding = { .likeness = likeness };
  return lb_segmentation_find_like (self, self->settings.time_point, &finding, job, error);
}
