#include "analysis/editor.h"

static int
compare_box_sizes (gconstpointer a, gconstpointer b)
{
  gsize first = lb_extent_count (lb_box_extent ((*(LbRegion *const *) a)->box));
  gsize second = lb_extent_count (lb_box_extent ((*(LbRegion *const *) b)->box));
  return (first > second) - (first < second);
}

LbTileMap *
lb_labels_fill_holes (const LbTileMap *labels, const LbEditScope *scope)
{
  LbEditor editor = lb_editor_new (labels, scope);
  g_autoptr (GPtrArray) pieces = lb_editor_pieces (&editor);
  /* Of two rings, one inside the other, the inner one gets the middle. */
  g_ptr_array_sort (pieces, compare_box_sizes);
  for (guint i = 0; i < pieces->len; i++)
    {
      g_autoptr (GPtrArray) holes = lb_region_holes (pieces->pdata[i]);
      for (guint h = 0; h < holes->len; h++)
        lb_editor_claim (&editor, holes->pdata[h]);
    }
  return lb_editor_finish (&editor);
}

LbTileMap *
lb_labels_drop_specks (const LbTileMap *labels, const LbEditScope *scope, guint64 min_pixels)
{
  LbEditor editor = lb_editor_new (labels, scope);
  for (guint i = 0; i < editor.objects->len; i++)
    {
      g_autoptr (GPtrArray) pieces = lb_region_split (editor.objects->pdata[i], LB_TOUCH_CORNERS);
      const LbRegion *largest = lb_regions_largest (pieces);
      for (guint p = 0; p < pieces->len; p++)
        {
          const LbRegion *piece = pieces->pdata[p];
          if (min_pixels > 0 ? piece->pixels < min_pixels : piece != largest)
            lb_region_paint (piece, editor.result, 0);
        }
    }
  return lb_editor_finish (&editor);
}

/* So that a distance of 1 reaches the next pixel, whatever rounding the spacing brought. */
static float
with_slack (double distance)
{
  return (float) (distance * (1 + 1e-5));
}

/* @nearest holds, for each pixel that was gained, how far it lies from its new object. */
static void
grow_piece (LbEditor *editor, const LbTileMap *labels, const LbRegion *piece, double distance,
            LbTileMap *nearest)
{
  LbBox box = lb_box_surround (piece->box, distance, editor->steps, editor->box);
  g_auto (LbFloatBox) field = lb_float_box_new (box, piece, 0, INFINITY);
  if (field.values == NULL)
    return;
  lb_float_box_distance (&field, editor->steps);

  const float *away = field.values, reach = with_slack (distance);
  for (int z = box.z; z < box.z + box.depth; z++)
    for (int y = box.y; y < box.y + box.height; y++)
      for (int x = box.x; x < box.x + box.width; x++, away++)
        if (*away > 0 && *away <= reach && lb_tile_map_get (labels, x, y, z).label == 0
            && *away < lb_tile_map_get (nearest, x, y, z).value)
          {
            lb_tile_map_set (nearest, x, y, z, (LbCell){ .value = *away });
            lb_tile_map_set (editor->result, x, y, z, (LbCell){ .label = piece->label });
          }
}

LbTileMap *
lb_labels_grow (const LbTileMap *labels, const LbEditScope *scope, double distance)
{
  LbEditor editor = lb_editor_new (labels, scope);
  g_autoptr (GPtrArray) pieces = lb_editor_pieces (&editor);
  g_autoptr (LbTileMap) nearest = lb_tile_map_new (labels->extent, (LbCell){ .value = INFINITY });
  for (guint i = 0; distance > 0 && i < pieces->len; i++)
    grow_piece (&editor, labels, pieces->pdata[i], distance, nearest);
  return lb_editor_finish (&editor);
}

/* Unlabels the pixels of @piece where @field is at or below @level. */
static void
trim_piece (LbEditor *editor, const LbRegion *piece, const LbFloatBox *field, float level)
{
  for (guint i = 0; field->values != NULL && i < piece->runs->len; i++)
    {
      LbRun run = lb_region_runs (piece)[i];
      const float *row = field->values + lb_box_offset (field->box, run.x, run.y, run.z);
      for (int x = 0; x < run.length; x++)
        if (row[x] <= level)
          lb_tile_map_set (editor->result, run.x + x, run.y, run.z, (LbCell){ .label = 0 });
    }
}

LbTileMap *
lb_labels_shrink (const LbTileMap *labels, const LbEditScope *scope, double distance)
{
  LbEditor editor = lb_editor_new (labels, scope);
  g_autoptr (GPtrArray) pieces = lb_editor_pieces (&editor);
  for (guint i = 0; i < pieces->len; i++)
    {
      g_auto (LbFloatBox) depth = lb_region_depth (pieces->pdata[i], editor.box, editor.steps);
      trim_piece (&editor, pieces->pdata[i], &depth, with_slack (distance));
    }
  return lb_editor_finish (&editor);
}

/* The level, from 0 to 1, above which the number of values comes closest to @wanted. */
static float
find_level (const LbFloatBox *field, guint64 wanted)
{
  float low = 0, high = 1;
  guint64 above_low = field->count, above_high = 0;
  for (int i = 0; i < 16 && above_high != wanted; i++)
    {
      float level = (low + high) / 2;
      guint64 above = 0;
      for (gsize v = 0; v < field->count; v++)
        above += field->values[v] > level;
      if (above > wanted)
        low = level, above_low = above;
      else
        high = level, above_high = above;
    }
  return above_high == 0 || above_low - wanted < wanted - above_high ? low : high;
}

/* Cutting the blurred piece at one half would eat small objects and thin parts, so the level is
 * the one that keeps its size. */
static void
smooth_piece (LbEditor *editor, const LbRegion *piece, double radius)
{
  LbBox box = lb_box_surround (piece->box, 3 * radius, editor->steps, editor->box);
  g_auto (LbFloatBox) field = lb_float_box_new (box, piece, 1, 0);
  if (field.values == NULL)
    return;
  lb_float_box_blur (&field, radius, editor->steps);

  float *value = field.values;
  for (int z = box.z; z < box.z + box.depth; z++)
    for (int y = box.y; y < box.y + box.height; y++)
      for (int x = box.x; x < box.x + box.width; x++, value++)
        {
          LbLabel owner = lb_tile_map_get (editor->result, x, y, z).label;
          if (owner != 0 && owner != piece->label)
            *value = 0;
        }

  float level = find_level (&field, piece->pixels);
  g_autoptr (LbRegion) smoothed = lb_float_box_above (&field, level, piece->label);
  trim_piece (editor, piece, &field, level);
  lb_editor_claim (editor, smoothed);
}

LbTileMap *
lb_labels_smooth (const LbTileMap *labels, const LbEditScope *scope, double radius)
{
  LbEditor editor = lb_editor_new (labels, scope);
  g_autoptr (GPtrArray) pieces = lb_editor_pieces (&editor);
  for (guint i = 0; radius > 0 && i < pieces->len; i++)
    smooth_piece (&editor, pieces->pdata[i], radius);
  return lb_editor_finish (&editor);
}
