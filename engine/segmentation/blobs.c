#include "segmentation/blobs.h"

#include "analysis/maps.h"
#include "ops/job-network.h"
#include "segmentation/edits.h"
#include "segmentation/solve.h"

static LbTileMap *
find_blobs (LbImage *image, int channel, const LbBlobSearch *search, LbJob *job, GError **error)
{
  LbThreshold threshold = search->threshold;
  g_autoptr (LbImage) values = search->classify ? lb_job_run (job, search->classify, image, error)
                                                : lb_pick_channel (image, channel, error);
  if (search->classify != NULL)
    {
      threshold.polarity = LB_POLARITY_BRIGHT;
      threshold.has_level = TRUE;
      threshold.level = 0;
    }
  return values ? lb_threshold_blobs (values, &threshold, job, error) : NULL;
}

/* The strokes that this takes are not kept: their background would fence in the user's own. */
static LbTileMap *
refine (const LbSegmentation *self, int time_point, const LbTileMap *blobs, LbJob *job,
        GError **error)
{
  LbGeometry geometry = lb_segmentation_geometry (self);
  g_autoptr (LbTileMap) strokes = lb_strokes_from_blobs (blobs, geometry.spacing);
  g_autoptr (LbSegmentation) trial = lb_segmentation_copy (self);
  trial->settings.time_point = time_point;
  lb_segmentation_clear (trial, time_point);
  lb_time_point_set (trial->time_points[time_point], LB_MAP_STROKES, strokes);
  if (!lb_segmentation_solve (trial, job, error))
    return NULL;
  return lb_tile_map_ref (lb_segmentation_labels_at (trial, time_point));
}

LbTileMap *
lb_segmentation_propose_blobs (const LbSegmentation *self, int time_point,
                               const LbBlobSearch *search, LbJob *job, GError **error)
{
  LbMemoryMark mark = lb_memory_mark ();
  g_autoptr (LbImage) image = lb_segmentation_working_image (self, time_point);
  if (image == NULL)
    {
      lb_fail_without_source (error);
      return NULL;
    }

  g_autoptr (LbTileMap) blobs = find_blobs (image, self->settings.channel, search, job, error);
  if (blobs != NULL && !lb_box_is_empty (search->left_out))
    {
      g_autoptr (LbTileMap) all = blobs;
      g_autoptr (LbTileMap) left_out = lb_map_new_prism (self->extent, search->left_out, 1);
      blobs = lb_map_select (all, left_out, 0, FALSE);
      lb_map_renumber (blobs, 1);
    }
  if (blobs == NULL || !lb_memory_check_since (mark, error))
    return NULL;
  return search->refines && !lb_map_is_blank (blobs) ? refine (self, time_point, blobs, job, error)
                                                     : g_steal_pointer (&blobs);
}

gboolean
lb_segmentation_find_blobs (LbSegmentation *self, int time_point, const LbBlobSearch *search,
                            LbJob *job, GError **error)
{
  LbMemoryMark mark = lb_memory_mark ();
  g_autoptr (LbTileMap) labels =
      lb_segmentation_propose_blobs (self, time_point, search, job, error);
  if (labels == NULL)
    return FALSE;

  lb_time_point_adopt (lb_segmentation_edit_time_point (self, time_point), labels);
  lb_segmentation_list_objects (self, labels);
  lb_segmentation_note_network (self, lb_job_get_network_name (job));
  return lb_memory_check_since (mark, error);
}
