/* The image as a segmentation sees it: with its time points, and the pixel size in use. */
#include "core/units.h"
#include "segmentation/segmentation.h"

LbGeometry
lb_segmentation_whole_geometry (const LbSegmentation *self)
{
  LbGeometry geometry = lb_segmentation_whole_info (self)->geometry;
  if (self->spacing[0] > 0)
    g_free (lb_geometry_calibrate (&geometry, self->spacing, 3, self->unit));
  if (self->frame_interval > 0)
    geometry.frame_interval = self->frame_interval;
  return geometry;
}

LbGeometry
lb_segmentation_geometry (const LbSegmentation *self)
{
  LbImageInfo whole = { .geometry = lb_segmentation_whole_geometry (self) };
  return (self->portion.scale > 0 ? lb_portion_describe (self->portion, &whole) : whole).geometry;
}

/**
 * lb_segmentation_set_spacing:
 * @self: a segmentation
 * @x: the width of a pixel; 0 leaves the whole size as it is
 * @y: its height
 * @z: the distance between slices; 0 leaves it as it is
 * @unit: (nullable): such as "mm" or "um"; %NULL leaves it as it is
 * @job: (nullable): takes the warning about an unknown unit
 */
void
lb_segmentation_set_spacing (LbSegmentation *self, double x, double y, double z, const char *unit,
                             LbJob *job)
{
  g_return_if_fail (self != NULL && x >= 0 && y >= 0 && z >= 0 && isfinite (x + y + z));
  if (x == 0 && unit == NULL)
    return;

  LbGeometry geometry = lb_segmentation_whole_geometry (self);
  g_autofree char *warning = lb_geometry_calibrate (&geometry, (double[]){ x, y, z },
                                                    x == 0   ? 0
                                                    : z == 0 ? 2
                                                             : 3,
                                                    unit);
  if (warning != NULL)
    lb_job_warn (job, "%s", warning);
  /* A flat picture's 1 along z is no length to convert. */
  if (z == 0 && self->info.extent.depth == 1 && !geometry.has_orientation)
    geometry.spacing[2] = self->info.geometry.spacing[2];
  memcpy (self->spacing, geometry.spacing, sizeof self->spacing);
  memcpy (self->unit, geometry.unit, sizeof self->unit);
}

LbImage *
lb_segmentation_view (const LbSegmentation *self, LbImage *image)
{
  LbImageInfo info = image->info;
  info.extent = self->extent;
  info.n_time_points = self->n_time_points;
  info.geometry = lb_segmentation_geometry (self);
  return lb_image_wrap (&info, image->bytes);
}

/**
 * lb_segmentation_get_image:
 * @self: a segmentation
 *
 * Returns: (transfer full) (nullable): its image, unfiltered, with the time points and the pixel
 * size in use
 */
LbImage *
lb_segmentation_get_image (const LbSegmentation *self)
{
  g_return_val_if_fail (self != NULL, NULL);
  return self->source ? lb_segmentation_view (self, self->source) : NULL;
}

LbImage *
lb_segmentation_working_image (const LbSegmentation *self, int time_point)
{
  g_autoptr (LbImage) all = self->filtered ? lb_segmentation_view (self, self->filtered)
                                           : lb_segmentation_get_image (self);
  return all ? lb_image_select_time_point (all, time_point) : NULL;
}

gboolean
lb_fail_without_source (GError **error)
{
  return lb_fail (error, LB_ERROR_INVALID, _ ("This needs the image, which is missing"));
}

LbImage *
lb_pick_channel (LbImage *image, int channel, GError **error)
{
  return channel < 0 || channel >= image->info.channels
             ? lb_image_ref (image)
             : lb_image_select_channel (image, channel, error);
}
