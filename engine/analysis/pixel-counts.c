#include "analysis/pixel-counts.h"

#include "core/labels.h"

/* Of a label in the table while that doubles, and in a list that is made from it. */
#define LABEL_BYTES 128.0
#define LABELS_PER_CHECK 4096

struct _LbPixelCounts
{
  LbTileMap *counted; /* a copy, so that a tile which changes gets another address */
  GHashTable *counts; /* from label to LbCount */
  const LbSlicePlaces *uneven;
};

LbPixelCounts *
lb_pixel_counts_new (void)
{
  LbPixelCounts *self = g_new0 (LbPixelCounts, 1);
  self->counts = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  return self;
}

void
lb_pixel_counts_free (LbPixelCounts *self)
{
  g_clear_pointer (&self->counted, lb_tile_map_unref);
  g_hash_table_unref (self->counts);
  g_free (self);
}

static void
add_pixels (LbPixelCounts *self, LbLabel label, int change, double thickness)
{
  LbCount *count = g_hash_table_lookup (self->counts, GUINT_TO_POINTER (label));
  guint n_labels = g_hash_table_size (self->counts);
  if (count == NULL
      && (change < 0
          || (n_labels % LABELS_PER_CHECK == LABELS_PER_CHECK - 1
              && !lb_memory_reserve (LABEL_BYTES * n_labels))))
    return;
  if (count == NULL)
    {
      count = g_new (LbCount, 1);
      *count = (LbCount){ label, 0 };
      g_hash_table_insert (self->counts, GUINT_TO_POINTER (label), count);
    }
  count->pixels += change;
  count->size += change * thickness;
  if (count->pixels == 0)
    g_hash_table_remove (self->counts, GUINT_TO_POINTER (label));
}

static void
add_tile (LbPixelCounts *self, const LbCell *cells, int sign, double thickness)
{
  for (int first = 0, end; cells != NULL && first < LB_TILE_CELLS; first = end)
    {
      LbLabel label = cells[first].label;
      for (end = first + 1; end < LB_TILE_CELLS && cells[end].label == label;)
        end++;
      if (label != 0 && label != LB_LABEL_BACKGROUND)
        add_pixels (self, label, sign * (end - first), thickness);
    }
}

void
lb_pixel_counts_update (LbPixelCounts *self, const LbTileMap *labels)
{
  if (labels == NULL || self->counted == NULL
      || !lb_extent_equal (labels->extent, self->counted->extent))
    {
      g_hash_table_remove_all (self->counts);
      g_clear_pointer (&self->counted, lb_tile_map_unref);
      if (labels == NULL)
        return;
      self->counted = lb_tile_map_new_labels (labels->extent);
    }

  for (int i = 0; i < labels->n_tiles; i++)
    if (labels->tiles[i] != self->counted->tiles[i])
      {
        int z = lb_tile_map_tile_box (labels, i).z;
        double thickness =
            lb_slices_depth (self->uneven, z + 1) - lb_slices_depth (self->uneven, z);
        add_tile (self, labels->tiles[i], 1, thickness);
        add_tile (self, self->counted->tiles[i], -1, thickness);
        lb_tile_map_take_tile (self->counted, labels, i);
      }
}

void
lb_pixel_counts_set_slices (LbPixelCounts *self, const LbSlicePlaces *uneven)
{
  if (uneven != self->uneven)
    lb_pixel_counts_update (self, NULL);
  self->uneven = uneven;
}

double
lb_pixel_counts_get_size (const LbPixelCounts *self, LbLabel label)
{
  const LbCount *count = g_hash_table_lookup (self->counts, GUINT_TO_POINTER (label));
  return count ? count->size : 0;
}

guint64
lb_pixel_counts_get (const LbPixelCounts *self, LbLabel label)
{
  const LbCount *count = g_hash_table_lookup (self->counts, GUINT_TO_POINTER (label));
  return count ? count->pixels : 0;
}

GArray *
lb_pixel_counts_list (const LbPixelCounts *self)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (LbCount));
  GHashTableIter iter;
  gpointer count;
  g_hash_table_iter_init (&iter, self->counts);
  while (g_hash_table_iter_next (&iter, NULL, &count))
    g_array_append_vals (list, count, 1);
  g_array_sort (list, lb_compare_labels);
  return list;
}

GArray *
lb_labels_count (const LbTileMap *labels)
{
  g_autoptr (LbPixelCounts) pixel_counts = lb_pixel_counts_new ();
  lb_pixel_counts_update (pixel_counts, labels);
  return lb_pixel_counts_list (pixel_counts);
}
