#include "segmentation/second-image.h"

#include "core/placement.h"
#include "io/image-file.h"
#include "segmentation/segmentation.h"

static LbImage *
pick_part (LbImage *image, const LbImageInfo *first, const char *name, LbJob *job, GError **error)
{
  int count = image->info.n_time_points;
  gboolean keeps_all = count == 1 || count == first->n_time_points;
  if (!keeps_all)
    lb_job_warn (job, _ ("Only the first time point of “%s” is shown."), name);
  if (image->info.channels > 1)
    lb_job_warn (job, _ ("Only the first channel of “%s” is shown."), name);

  g_autoptr (LbImage) part =
      keeps_all ? lb_image_ref (image) : lb_image_select_time_point (image, 0);
  return lb_pick_channel (part, image->info.channels > 1 ? 0 : LB_ALL_CHANNELS, error);
}

LbImage *
lb_read_second_image (const char *path, const LbImageInfo *first, LbImage **own, LbJob *job,
                      GError **error)
{
  g_autofree char *name = g_filename_display_basename (path);
  g_autoptr (LbImage) image = lb_read_image (path, NULL, job, error);
  if (image == NULL)
    return NULL;

  LbPlacement placement;
  g_autoptr (LbImage) part = pick_part (image, first, name, job, error);
  LbImage *placed = part ? lb_place_values (part, first, &placement, error) : NULL;
  if (placed == NULL)
    {
      g_prefix_error (error, _ ("Could not use “%s”: "), name);
      return NULL;
    }

  /* Another grid is what a second scan usually has. */
  placement.is_resampled = FALSE;
  g_autofree char *warning = lb_placement_describe (&placement, name);
  if (warning != NULL)
    lb_job_warn (job, "%s", warning);
  *own = g_steal_pointer (&part);
  return placed;
}
