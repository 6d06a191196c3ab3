#include "segmentation/blobs.h"

#include "analysis/maps.h"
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

gboolean
lb_segmentation_find_blobs (LbSegmentation *self, int time_point, const LbBlobSearch *search,
                            LbJob *job, GError **error)
{
  LbMemoryMark mark = lb_memory_mark ();
  g_autoptr (LbImage) image = lb_segmentation_working_image (self, time_point);
  if (image == NULL)
    return lb_fail_without_source (error);

  g_autoptr (LbTileMap) blobs = find_blobs (image, self->settings.channel, search, job, error);
  if (blobs == NULL || !lb_memory_check_since (mark, error))
    return FALSE;
  if (lb_map_is_blank (blobs))
    return TRUE;

  g_autoptr (LbTileMap) labels =
      search->refines ? refine (self, time_point, blobs, job, error) : lb_tile_map_ref (blobs);
  if (labels == NULL)
    return FALSE;
  lb_time_point_adopt (lb_segmentation_edit_time_point (self, time_point), labels);
  lb_segmentation_list_objects (self, labels);
  return lb_memory_check_since (mark, error);
}
