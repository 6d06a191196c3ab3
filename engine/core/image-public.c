/* The calls on an image that the library offers. */
#include "core/image.h"

/**
 * lb_image_new:
 * @width: in pixels
 * @height: in pixels
 * @depth: 1, or the slices of a volume
 * @channels: three count as red, green and blue
 * @type: the type of each sample
 * @samples: packed as #LbImage says; shared, not copied
 * @error: where to put a failure
 *
 * Returns: (transfer full): an image of one time point
 */
LbImage *
lb_image_new (int width, int height, int depth, int channels, LbSampleType type, GBytes *samples,
              GError **error)
{
  g_return_val_if_fail (samples != NULL && (guint) type <= LB_SAMPLE_FLOAT64, NULL);

  LbImageInfo info = lb_image_info ((LbExtent){ width, height, depth }, channels, type);
  if (!lb_image_info_check (&info, error))
    return NULL;

  gsize size;
  gconstpointer data = g_bytes_get_data (samples, &size);
  if (size != lb_image_info_bytes (&info))
    {
      lb_fail (error, LB_ERROR_INVALID, _ ("The image needs %zu bytes of samples, but got %zu"),
               lb_image_info_bytes (&info), size);
      return NULL;
    }
  if ((guintptr) data % 16 == 0)
    return lb_image_wrap (&info, samples);

  /* Kernels count on the alignment that malloc gives. */
  gpointer aligned;
  LbImage *self = lb_image_alloc (&info, &aligned, error);
  if (self != NULL)
    memcpy (aligned, data, size);
  return self;
}

/**
 * lb_image_with_spacing:
 * @self: an image
 * @x: the width of a pixel
 * @y: its height
 * @z: the distance between slices
 * @unit: such as "mm" or "um"
 *
 * Returns: (transfer full): the same samples with another pixel size
 */
LbImage *
lb_image_with_spacing (LbImage *self, double x, double y, double z, const char *unit)
{
  g_return_val_if_fail (x > 0 && y > 0 && z > 0 && isfinite (x + y + z) && unit != NULL, NULL);

  LbImageInfo info = self->info;
  memcpy (info.geometry.spacing, (double[]){ x, y, z }, sizeof info.geometry.spacing);
  g_strlcpy (info.geometry.unit, unit, sizeof info.geometry.unit);

  /* Cutting a long unit short must not leave half a character. */
  const char *end;
  g_utf8_validate (info.geometry.unit, -1, &end);
  info.geometry.unit[end - info.geometry.unit] = '\0';
  return lb_image_wrap (&info, self->bytes);
}

/**
 * lb_image_with_frames:
 * @self: an image
 * @frames: how many time points its planes are to make, in their order
 * @error: where to put a failure
 *
 * Returns: (transfer full): the same samples as a film
 */
LbImage *
lb_image_with_frames (LbImage *self, int frames, GError **error)
{
  g_return_val_if_fail (self != NULL, NULL);

  LbImageInfo info = self->info;
  gint64 planes = (gint64) info.extent.depth * info.n_time_points;
  if (frames < 1 || planes % frames != 0 || planes / frames > LB_MAX_SIDE)
    {
      lb_fail (error, LB_ERROR_INVALID, _ ("The image’s planes cannot make %d time points"),
               frames);
      return NULL;
    }
  info.extent.depth = (int) (planes / frames);
  info.n_time_points = frames;
  return lb_image_wrap (&info, self->bytes);
}

int
lb_image_get_width (LbImage *self)
{
  return self->info.extent.width;
}

int
lb_image_get_height (LbImage *self)
{
  return self->info.extent.height;
}

int
lb_image_get_depth (LbImage *self)
{
  return self->info.extent.depth;
}

int
lb_image_get_frames (LbImage *self)
{
  return self->info.n_time_points;
}

int
lb_image_get_channels (LbImage *self)
{
  return self->info.channels;
}

LbSampleType
lb_image_get_sample_type (LbImage *self)
{
  return self->info.type;
}

/**
 * lb_image_get_samples:
 * @self: an image
 *
 * Returns: (transfer none): the samples of every time point
 */
GBytes *
lb_image_get_samples (LbImage *self)
{
  return self->bytes;
}

/**
 * lb_image_get_spacing:
 * @self: an image
 * @x: (out): the width of a pixel; 1 where unknown
 * @y: (out): its height
 * @z: (out): the distance between slices
 */
void
lb_image_get_spacing (LbImage *self, double *x, double *y, double *z)
{
  *x = self->info.geometry.spacing[0];
  *y = self->info.geometry.spacing[1];
  *z = self->info.geometry.spacing[2];
}

/**
 * lb_image_get_unit:
 * @self: an image
 *
 * Returns: the unit of the spacing; "px" where unknown
 */
const char *
lb_image_get_unit (LbImage *self)
{
  return self->info.geometry.unit;
}

/**
 * lb_image_get_affine:
 * @self: an image
 *
 * The matrix takes (x, y, z, 1), where whole numbers are pixels' centres, to DICOM's patient system
 * (LPS). Uneven slices count by their mean distance.
 *
 * Returns: (array fixed-size=12) (transfer full): three rows of four
 */
double *
lb_image_get_affine (LbImage *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  LbAffine affine = lb_geometry_affine (&self->info.geometry);
  double *matrix = g_new (double, 12);
  for (int i = 0; i < 12; i++)
    matrix[i] = i % 4 == 3 ? affine.origin[i / 4] : affine.steps[i % 4][i / 4];
  return matrix;
}

/**
 * lb_image_get_frame_interval:
 * @self: an image
 *
 * Returns: the seconds between time points; 0 where unknown
 */
double
lb_image_get_frame_interval (LbImage *self)
{
  g_return_val_if_fail (self != NULL, 0);
  return self->info.geometry.frame_interval;
}
