/* Files whose values are object numbers: seeds, first contours, masks and labels. */
#include "io/image-reading.h"
#include "io/label-colors.h"

/* How far from a whole number rounding errors and NIfTI's scaling may leave a label. */
#define WHOLE_TOLERANCE 0.05

static gboolean
channels_are_equal (const LbImage *image)
{
  gsize size = lb_sample_size (image->info.type), pixel = size * image->info.channels;
  const guint8 *end = (const guint8 *) image->data + lb_image_info_bytes (&image->info);
  for (const guint8 *at = image->data; at < end; at += pixel)
    if (memcmp (at, at + size, pixel - size) != 0)
      return FALSE;
  return TRUE;
}

static double
float_at (const LbImage *image, gsize i)
{
  return image->info.type == LB_SAMPLE_FLOAT32 ? ((const float *) image->data)[i]
                                               : ((const double *) image->data)[i];
}

static LbImage *
round_if_nearly_whole (LbImage *image, LbJob *job, GError **error)
{
  gsize count = lb_image_info_bytes (&image->info) / lb_sample_size (image->info.type);
  double worst = 0;
  for (gsize i = 0; i < count && worst <= WHOLE_TOLERANCE; i++)
    worst = fmax (worst, fabs (float_at (image, i) - rint (float_at (image, i))));
  if (worst == 0 || worst > WHOLE_TOLERANCE)
    return lb_image_ref (image);

  gpointer samples;
  LbImage *rounded = lb_image_alloc (&image->info, &samples, error);
  for (gsize i = 0; rounded != NULL && i < count; i++)
    if (image->info.type == LB_SAMPLE_FLOAT32)
      ((float *) samples)[i] = (float) (rint (float_at (image, i)) + 0.0);
    else
      ((double *) samples)[i] = rint (float_at (image, i)) + 0.0;
  lb_warn (job, _ ("The labels are not quite whole numbers, and were rounded."));
  return rounded;
}

static LbImage *
make_labels (LbImage *stored, LbJob *job, GError **error)
{
  /* Paint programs save grey as RGB without being asked. */
  gboolean is_grey = stored->info.channels == 1 || channels_are_equal (stored);
  g_autoptr (LbImage) image =
      is_grey ? lb_image_select_channel (stored, 0, error) : lb_image_ref (stored);
  if (image == NULL)
    return NULL;

  const LbImageInfo *info = &image->info;
  if (info->type == LB_SAMPLE_UINT8 && !info->display.is_indexed
      && (is_grey || info->display.is_color))
    return lb_labels_from_picture (image, job, error);
  if (is_grey)
    return lb_sample_is_float (info->type) ? round_if_nearly_whole (image, job, error)
                                           : g_steal_pointer (&image);
  lb_fail (error, LB_ERROR_INVALID,
           _ ("Seeds, masks and labels must be gray or indexed, but this image has %d channels"),
           info->channels);
  return NULL;
}

LbImage *
lb_read_labels (const char *path, const char *series, LbJob *job, GError **error)
{
  g_autoptr (LbImage) image = lb_read_path (path, series, TRUE, job, error);
  if (image == NULL)
    return NULL;

  LbImage *labels = make_labels (image, job, error);
  if (labels == NULL)
    lb_blame_reading (error, path);
  return labels;
}

LbImage *
lb_decode_label_image (GBytes *bytes, GError **error)
{
  g_autoptr (LbImage) image = lb_read_bytes (bytes, TRUE, NULL, error);
  return image ? make_labels (image, NULL, error) : NULL;
}

static gboolean
check_extent (const LbImage *image, const char *path, const LbExtent *extent, GError **error)
{
  if (extent == NULL || lb_extent_equal (image->info.extent, *extent))
    return TRUE;

  g_autofree char *name = g_filename_display_name (path);
  g_autofree char *found = lb_extent_to_string (image->info.extent);
  g_autofree char *wanted = lb_extent_to_string (*extent);
  return lb_fail (error, LB_ERROR_INVALID, _ ("The size of “%s” is %s, but the image’s size is %s"),
                  name, found, wanted);
}

LbImage *
lb_read_mask (const char *path, const LbExtent *extent, GError **error)
{
  g_autoptr (LbImage) stored = lb_read_path (path, NULL, TRUE, NULL, error);
  if (stored == NULL)
    return NULL;

  /* JPEG's ripples and rounding errors are not 0 either. */
  gboolean is_inexact = stored->info.display.is_lossy
                        || (lb_sample_is_float (stored->info.type) && stored->info.channels == 1);
  g_autoptr (LbImage) image =
      is_inexact ? make_labels (stored, NULL, error) : lb_image_ref (stored);
  if (image == NULL)
    lb_blame_reading (error, path);
  if (image == NULL || !check_extent (image, path, extent, error))
    return NULL;

  const LbImageInfo *from = &image->info;
  LbImageInfo info = lb_image_info_like (image, 1, LB_SAMPLE_UINT8);
  info.n_time_points = 1;
  guint8 *inside;
  LbImage *mask = lb_image_alloc (&info, (gpointer *) &inside, error);
  if (mask == NULL)
    return NULL;

  gsize width = info.extent.width, rows = lb_extent_count (info.extent) / width;
  gsize size = lb_sample_size (from->type);
  g_autofree double *values = lb_try_new (double, width, error);
  if (values == NULL)
    {
      lb_image_unref (mask);
      return NULL;
    }
  for (gsize row = 0; row < rows; row++)
    for (int c = 0; c < from->channels; c++)
      {
        const guint8 *first =
            (const guint8 *) image->data + (row * width * from->channels + c) * size;
        lb_samples_to_double (from->type, first, from->channels, width, values);
        for (gsize x = 0; x < width; x++)
          inside[row * width + x] |= values[x] != 0;
      }
  return mask;
}
