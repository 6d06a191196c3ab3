#include "ops/auto/volume/solid.h"

/* The blur, in pixels, for each unit of smoothness above the usual. */
#define BLUR_PER_SMOOTHNESS 0.6

LbTileMap *
lb_auto_solid_new (LbExtent extent)
{
  return lb_tile_map_new (extent, (LbCell){ .value = LB_AUTO_OUTSIDE });
}

LbTileMap *
lb_auto_solid_from_result (const LbAutoResult *result, LbLabel label)
{
  LbTileMap *self = lb_auto_solid_new (result->phi->extent);

  for (int index = 0; index < self->n_tiles; index++)
    {
      const LbCell *labels = result->labels->tiles[index];
      gboolean has_own = FALSE;

      for (int i = 0; labels != NULL && i < LB_TILE_CELLS && !has_own; i++)
        has_own = labels[i].label == label;
      if (!has_own)
        continue;
      lb_tile_map_take_tile (self, result->phi, index);
      for (int i = 0; i < LB_TILE_CELLS; i++)
        if (labels[i].label != 0 && labels[i].label != label)
          lb_tile_map_edit (self, index)[i].value = LB_AUTO_OUTSIDE;
    }
  return self;
}

LbAutoField
lb_auto_solid_sample (const LbTileMap *self, const LbAutoGrid *grid)
{
  LbAutoField shape = lb_auto_field_new (grid, 0);

  lb_auto_grid_read (grid, self, shape.values);
  return shape;
}

/* The cells of a tile from the pixel @x, @y on. */
static inline const LbCell *
row_in (const LbCell *tile, int x, int y)
{
  static const LbCell none[LB_TILE_SIDE];

  return tile != NULL ? tile + y % LB_TILE_SIDE * LB_TILE_SIDE + x % LB_TILE_SIDE : none;
}

LbBox
lb_auto_solid_bounds (const LbTileMap *self, LbBox within)
{
  LbBox bounds = { 0 }, tiles = lb_box_is_empty (within) ? bounds : lb_auto_tiles_of (within);

  LB_AUTO_FOR_BOX (tiles, u, v, z)
    {
      int index = lb_tile_map_index (self, u * LB_TILE_SIDE, v * LB_TILE_SIDE, z);
      if (self->tiles[index] == NULL)
        continue;

      LbBox part = lb_box_intersect (lb_tile_map_tile_box (self, index), within);
      for (int y = part.y; y < part.y + part.height; y++)
        {
          const LbCell *row = row_in (self->tiles[index], part.x, y);
          int first = 0, end = part.width;

          while (first < end && row[first].value <= 0)
            first++;
          while (first < end && row[end - 1].value <= 0)
            end--;
          if (first < end)
            bounds = lb_box_union (bounds, (LbBox){ part.x + first, y, z, end - first, 1, 1 });
        }
    }
  return bounds;
}

LbAutoOverlap
lb_auto_solids_overlap (const LbTileMap *first, const LbTileMap *second, LbBox box)
{
  LbBox tiles = lb_box_is_empty (box) ? (LbBox){ 0 } : lb_auto_tiles_of (box);
  LbAutoOverlap overlap = { 0 };

  LB_AUTO_FOR_BOX (tiles, u, v, z)
    {
      int index = lb_tile_map_index (first, u * LB_TILE_SIDE, v * LB_TILE_SIDE, z);
      if (first->tiles[index] == NULL && second->tiles[index] == NULL)
        continue;

      LbBox part = lb_box_intersect (lb_tile_map_tile_box (first, index), box);
      int in_first = 0, in_second = 0, in_both = 0;
      for (int y = part.y; y < part.y + part.height; y++)
        {
          const LbCell *one = row_in (first->tiles[index], part.x, y);
          const LbCell *other = row_in (second->tiles[index], part.x, y);

          for (int x = 0; x < part.width; x++)
            {
              in_first += one[x].value > 0;
              in_second += other[x].value > 0;
              in_both += (one[x].value > 0) & (other[x].value > 0);
            }
        }
      overlap.first += in_first;
      overlap.second += in_second;
      overlap.common += in_both;
    }
  return overlap;
}

gboolean
lb_auto_solid_restyle (LbTileMap *self, const LbImage *image, LbAutoOutlineStyle style,
                       LbBox bounds, GError **error)
{
  double blur = BLUR_PER_SMOOTHNESS * (style.smooth - 1);
  if (blur <= 0 && style.grow == 0)
    return TRUE;

  LbBox box = lb_auto_solid_bounds (self, bounds);
  if (lb_box_is_empty (box))
    return TRUE;

  box = lb_auto_box_surround (image, box, MAX (style.grow, 0) + 2 * MAX (blur, 1), bounds);
  LbAutoGrid grid = lb_auto_grid_fit (image, box, G_MAXINT / 4);
  if (!lb_memory_check (3.0 * sizeof (float) * (double) lb_auto_grid_count (&grid), error))
    return FALSE;

  g_auto (LbAutoField) shape = lb_auto_solid_sample (self, &grid);
  if (blur > 0)
    lb_auto_field_blur (&shape, blur);

  g_auto (LbAutoField) depth = lb_auto_field_depth (&shape);
  LB_AUTO_FOR_BOX (box, x, y, z)
    {
      float phi =
          (depth.values[lb_auto_grid_locate (&grid, x, y, z)] + (float) style.grow) / LB_AUTO_RAMP;
      phi = CLAMP (phi, LB_AUTO_OUTSIDE, 1);
      lb_tile_map_set (self, x, y, z, (LbCell){ .value = phi });
    }
  return TRUE;
}

void
lb_auto_solid_merge_tile (const LbTileMap *self, int index, LbLabel label, LbLabel yielding,
                          LbAutoResult *result)
{
  const LbCell *own = self->tiles[index];
  if (own == NULL)
    return;

  if (result->phi->tiles[index] == NULL && result->labels->tiles[index] == NULL
      && result->phi->fill.value == self->fill.value)
    {
      /* With nothing else there, phi can share the tile. */
      LbLabel labels[LB_TILE_CELLS], any = 0;

      for (int i = 0; i < LB_TILE_CELLS; i++)
        any |= labels[i] = own[i].value > 0 ? label : 0;
      if (any != 0)
        memcpy (lb_tile_map_edit (result->labels, index), labels, sizeof labels);
      lb_tile_map_take_tile (result->phi, self, index);
      return;
    }

  LbCell *phi = lb_tile_map_edit (result->phi, index);
  LbCell *labels = lb_tile_map_edit (result->labels, index);
  for (int i = 0; i < LB_TILE_CELLS; i++)
    if (labels[i].label == 0 || labels[i].label == label || labels[i].label == yielding)
      {
        phi[i].value = MAX (phi[i].value, own[i].value);
        labels[i].label = own[i].value > 0 ? label : labels[i].label;
      }
}
