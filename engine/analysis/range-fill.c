#include "analysis/range-fill.h"

#include "core/parallel.h"

typedef struct
{
  LbTileMap *labels;
  const LbImage *image;
  int channel;
  LbRange range;
  LbBox box;
  LbLabel label;
  int has_filled; /* atomic */
} Filling;

static void
fill_tile (Filling *filling, int index)
{
  const LbImageInfo *info = &filling->image->info;
  LbBox box = lb_box_intersect (lb_tile_map_tile_box (filling->labels, index), filling->box);
  LbCell *cells = NULL;
  for (int y = box.y; !lb_box_is_empty (box) && y < box.y + box.height; y++)
    {
      gsize pixel = ((gsize) box.z * info->extent.height + y) * info->extent.width + box.x;
      gsize offset = (pixel * info->channels + filling->channel) * lb_sample_size (info->type);
      double values[LB_TILE_SIDE];
      lb_samples_to_double (info->type, (const guint8 *) filling->image->data + offset,
                            info->channels, box.width, values);

      int first = y % LB_TILE_SIDE * LB_TILE_SIDE + box.x % LB_TILE_SIDE;
      for (int x = 0; x < box.width; x++)
        if (lb_range_holds (filling->range, values[x])
            && lb_tile_map_get (filling->labels, box.x + x, y, box.z).label == 0)
          {
            cells = cells ? cells : lb_tile_map_edit (filling->labels, index);
            cells[first + x].label = filling->label;
          }
    }
  if (cells != NULL)
    g_atomic_int_set (&filling->has_filled, TRUE);
}

static void
fill_tiles (gpointer filling, gsize begin, gsize end)
{
  for (gsize index = begin; index < end; index++)
    fill_tile (filling, (int) index);
}

gboolean
lb_labels_fill_range (LbTileMap *labels, const LbImage *image, int channel, LbRange range,
                      LbBox box, LbLabel label)
{
  g_return_val_if_fail (lb_extent_equal (labels->extent, image->info.extent), FALSE);
  g_return_val_if_fail (channel >= 0 && channel < image->info.channels, FALSE);

  Filling filling = { labels, image, channel, range, box, label };
  lb_parallel_for (labels->n_tiles, 16, fill_tiles, &filling);
  return filling.has_filled;
}
