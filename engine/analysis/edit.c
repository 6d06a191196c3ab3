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

static LbTileMap *
drop_pieces (const LbTileMap *labels, const LbEditScope *scope, guint64 min_pixels, LbTouch touch)
{
  LbEditor editor = lb_editor_new (labels, scope);
  for (guint i = 0; i < editor.objects->len; i++)
    {
      g_autoptr (GPtrArray) pieces = lb_region_split (editor.objects->pdata[i], touch);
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

LbTileMap *
lb_labels_drop_specks (const LbTileMap *labels, const LbEditScope *scope, guint64 min_pixels)
{
  return drop_pieces (labels, scope, min_pixels, LB_TOUCH_CORNERS);
}

LbTileMap *
lb_labels_keep_largest (const LbTileMap *labels, const LbEditScope *scope)
{
  return drop_pieces (labels, scope, 0,
                      labels->extent.depth > 1 ? LB_TOUCH_SIDES : LB_TOUCH_CORNERS);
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

LbTileMap *
lb_labels_shrink (const LbTileMap *labels, const LbEditScope *scope, double distance)
{
  LbEditor editor = lb_editor_new (labels, scope);
  g_autoptr (GPtrArray) pieces = lb_editor_pieces (&editor);
  for (guint i = 0; i < pieces->len; i++)
    {
      g_auto (LbFloatBox) depth = lb_region_depth (pieces->pdata[i], editor.box, editor.steps);
      lb_editor_trim (&editor, pieces->pdata[i], &depth, with_slack (distance));
    }
  return lb_editor_finish (&editor);
}

/* Turns distances into those to the nearest pixel that lay beyond @reach. */
static void
measure_from_beyond (LbFloatBox *field, float reach, const double steps[3])
{
  for (gsize i = 0; i < field->count; i++)
    field->values[i] = field->values[i] > reach ? 0 : INFINITY;
  lb_float_box_distance (field, steps);
}

/* Round the editor's box there is room to grow into, or objects would stick to its sides. Along an
 * axis where it is one pixel thick, the edit is flat. */
static LbBox
surround_freely (const LbEditor *editor, LbBox box, double distance)
{
  int first[] = { box.x, box.y, box.z }, size[] = { box.width, box.height, box.depth };
  const int limits[] = { editor->box.width, editor->box.height, editor->box.depth };
  for (int a = 0; a < 3; a++)
    {
      int margin =
          limits[a] > 1 ? (int) fmin (distance / editor->steps[a], LB_MAX_SIDE / 2.0) + 2 : 0;
      first[a] -= margin;
      size[a] += 2 * margin;
    }
  return (LbBox){ first[0], first[1], first[2], size[0], size[1], size[2] };
}

static void
close_object (LbEditor *editor, const LbRegion *object, double distance)
{
  g_auto (LbFloatBox) field =
      lb_float_box_new (surround_freely (editor, object->box, distance), object, 0, INFINITY);
  if (field.values == NULL)
    return;
  lb_float_box_distance (&field, editor->steps);
  measure_from_beyond (&field, with_slack (distance), editor->steps);

  /* Growing and shrinking by the same ball never leaves the object's own box. */
  g_autoptr (LbRegion) closed = lb_float_box_above (&field, with_slack (distance), object->label);
  lb_editor_claim (editor, closed);
}

LbTileMap *
lb_labels_close (const LbTileMap *labels, const LbEditScope *scope, double distance)
{
  LbEditor editor = lb_editor_new (labels, scope);
  for (guint i = 0; i < editor.objects->len; i++)
    close_object (&editor, editor.objects->pdata[i], distance);
  return lb_editor_finish (&editor);
}

LbTileMap *
lb_labels_open (const LbTileMap *labels, const LbEditScope *scope, double distance)
{
  LbEditor editor = lb_editor_new (labels, scope);
  g_autoptr (GPtrArray) pieces = lb_editor_pieces (&editor);
  for (guint i = 0; i < pieces->len; i++)
    {
      g_auto (LbFloatBox) field = lb_region_depth (pieces->pdata[i], editor.box, editor.steps);
      measure_from_beyond (&field, with_slack (distance), editor.steps);
      for (gsize v = 0; v < field.count; v++)
        field.values[v] = (float) (field.values[v] <= with_slack (distance));
      lb_editor_trim (&editor, pieces->pdata[i], &field, 0);
    }
  return lb_editor_finish (&editor);
}
