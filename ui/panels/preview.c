#include "panels/preview.h"

static LbImage *
mask_of_object (const LbTileMap *labels, LbLabel label, GError **error)
{
  LbExtent extent = labels->extent;
  LbImageInfo info = lb_image_info (extent, 1, LB_SAMPLE_UINT8);
  gpointer samples;
  LbImage *mask = lb_image_alloc (&info, &samples, error);

  for (int i = 0; mask != NULL && i < labels->n_tiles; i++)
    {
      LbBox box = lb_tile_map_tile_box (labels, i);
      for (int y = 0; labels->tiles[i] != NULL && y < box.height; y++)
        {
          guint8 *row =
              (guint8 *) samples + ((gsize) box.z * extent.height + box.y + y) * extent.width;
          for (int x = 0; x < box.width; x++)
            row[box.x + x] = labels->tiles[i][y * LB_TILE_SIDE + x].label == label;
        }
    }
  return mask;
}

gpointer
lb_preview_compute (LbJob *job, gpointer data, GError **error)
{
  LbPreview *preview = data;
  if (preview->labels != NULL)
    {
      g_autoptr (LbImage) mask = mask_of_object (preview->labels, preview->label, error);
      if (mask == NULL)
        return NULL;
      g_object_set (preview->operation, "mask", mask, NULL);
    }
  return lb_job_run (job, preview->operation, preview->image, error);
}

void
lb_preview_free (gpointer data)
{
  LbPreview *preview = data;
  g_object_unref (preview->operation);
  lb_image_unref (preview->image);
  g_clear_pointer (&preview->labels, lb_tile_map_unref);
  g_free (preview);
}
