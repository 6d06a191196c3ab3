/* Files whose values are object numbers: seeds, first contours, masks and labels. */
#include "core/labels.h"
#include "io/image-reading.h"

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

/* Paint programs save grey as RGB without being asked. */
static LbImage *
reduce_to_grey (LbImage *image, GError **error)
{
  if (image->info.channels == 1 || channels_are_equal (image))
    return lb_image_select_channel (image, 0, error);

  lb_fail (error, LB_ERROR_INVALID,
           _ ("Seeds and labels must be gray or indexed, but this image is in color"));
  return NULL;
}

LbImage *
lb_read_label_image (const char *path, GError **error)
{
  g_autoptr (LbImage) image = lb_read_path (path, NULL, TRUE, NULL, error);
  if (image == NULL)
    return NULL;

  LbImage *grey = reduce_to_grey (image, error);
  if (grey == NULL)
    lb_blame_reading (error, path);
  return grey;
}

LbImage *
lb_decode_label_image (GBytes *bytes, GError **error)
{
  g_autoptr (LbImage) image = lb_read_bytes (bytes, TRUE, NULL, error);
  return image ? reduce_to_grey (image, error) : NULL;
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

static LbTileMap *
read_map (const char *path, const LbExtent *extent,
          LbTileMap *(*convert) (const LbImage *, GError **), GError **error)
{
  g_autoptr (LbImage) image = lb_read_label_image (path, error);
  if (image == NULL || !check_extent (image, path, extent, error))
    return NULL;

  LbTileMap *map = convert (image, error);
  if (map == NULL)
    lb_blame_reading (error, path);
  return map;
}

static LbTileMap *
seeds_from_image (const LbImage *image, GError **error)
{
  return lb_strokes_from_image (image, !image->info.display.is_indexed, error);
}

LbTileMap *
lb_read_start (const char *path, const LbExtent *extent, GError **error)
{
  return read_map (path, extent, lb_start_from_image, error);
}

LbTileMap *
lb_read_seeds (const char *path, const LbExtent *extent, GError **error)
{
  return read_map (path, extent, seeds_from_image, error);
}

LbImage *
lb_read_mask (const char *path, const LbExtent *extent, GError **error)
{
  g_autoptr (LbImage) image = lb_read_path (path, NULL, TRUE, NULL, error);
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
  g_autofree double *values = g_new (double, width);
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
