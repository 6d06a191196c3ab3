#include "analysis/series.h"

#include "core/labels.h"

LbExtent
lb_series_extent (LbTileMap *const *labels, int n_frames)
{
  for (int frame = 0; frame < n_frames; frame++)
    if (labels[frame] != NULL)
      return labels[frame]->extent;
  g_return_val_if_reached (((LbExtent){ 1, 1, 1 }));
}

gboolean
lb_check_labels_on_image (LbExtent extent, int n_frames, const LbImage *image, GError **error)
{
  if (image == NULL)
    return TRUE;
  if (!lb_extent_equal (extent, image->info.extent))
    {
      g_autofree char *labels_size = lb_extent_to_string (extent);
      g_autofree char *image_size = lb_extent_to_string (image->info.extent);
      return lb_fail (error, LB_ERROR_INVALID, _ ("The labels are %s pixels, but the image is %s"),
                      labels_size, image_size);
    }
  if (n_frames > image->info.frames)
    return lb_fail (error, LB_ERROR_INVALID,
                    _ ("The labels have more time points (%d) than the image (%d)"), n_frames,
                    image->info.frames);
  return TRUE;
}

static LbSampleType
pick_type (LbTileMap *const *labels, int n_frames)
{
  LbLabel most = 0;
  for (int frame = 0; frame < n_frames; frame++)
    {
      LbLabel here = labels[frame] ? lb_labels_max (labels[frame]) : 0;
      most = MAX (most, here);
    }
  return most < G_MAXUINT8    ? LB_SAMPLE_UINT8
         : most < G_MAXUINT16 ? LB_SAMPLE_UINT16
                              : LB_SAMPLE_UINT32;
}

/* @frame starts at @first among the samples. */
static void
copy_frame (const LbTileMap *frame, LbSampleType type, gpointer samples, gsize first)
{
  for (int i = 0; i < frame->n_tiles; i++)
    {
      LbBox box = lb_tile_map_tile_box (frame, i);
      for (int y = 0; frame->tiles[i] != NULL && y < box.height; y++)
        {
          const LbCell *cells = frame->tiles[i] + y * LB_TILE_SIDE;
          gsize row = (gsize) box.z * frame->extent.height + box.y + y;
          gsize at = first + row * frame->extent.width + box.x;
          for (int x = 0; x < box.width; x++)
            if (type == LB_SAMPLE_UINT8)
              ((guint8 *) samples)[at + x] = (guint8) cells[x].label;
            else if (type == LB_SAMPLE_UINT16)
              ((guint16 *) samples)[at + x] = (guint16) cells[x].label;
            else
              ((guint32 *) samples)[at + x] = cells[x].label;
        }
    }
}

LbImage *
lb_series_to_image (LbTileMap *const *labels, int n_frames, const LbGeometry *geometry,
                    GError **error)
{
  LbExtent extent = lb_series_extent (labels, n_frames);
  LbImageInfo info = lb_image_info (extent, 1, pick_type (labels, n_frames));
  info.frames = n_frames;
  if (geometry != NULL)
    info.geometry = *geometry;

  gpointer samples;
  LbImage *image = lb_image_alloc (&info, &samples, error);
  for (int frame = 0; image != NULL && frame < n_frames; frame++)
    if (labels[frame] != NULL)
      copy_frame (labels[frame], info.type, samples, frame * lb_extent_count (extent));
  return image;
}
