#include "analysis/editor.h"

/* The line's pixels, in a flat map over the two axes that its slice spans. */
typedef struct
{
  LbTileMap *pixels;
  int u_axis, v_axis;
} Blade;

/* Marks, column by column, every pixel that the segment passes through. They hang together by
 * their sides, so nothing slips through diagonally. */
static void
mark_segment (LbTileMap *pixels, double u0, double v0, double u1, double v1)
{
  double left = fmin (u0, u1), right = fmax (u0, u1);
  int last = (int) CLAMP (floor (right), -1, pixels->extent.width - 1);
  for (int u = (int) CLAMP (left, 0, pixels->extent.width); u <= last; u++)
    {
      double enter = v0, leave = v1;
      if (right > left)
        {
          enter = v0 + (v1 - v0) * (fmax (u, left) - u0) / (u1 - u0);
          leave = v0 + (v1 - v0) * (fmin (u + 1, right) - u0) / (u1 - u0);
        }
      double bottom = fmin (fmax (enter, leave), pixels->extent.height - 1);
      for (int v = (int) CLAMP (fmin (enter, leave), 0, pixels->extent.height); v <= bottom; v++)
        lb_tile_map_set (pixels, u, v, 0, (LbCell){ .label = 1 });
    }
}

static Blade
draw_blade (LbExtent extent, int axis, const LbCutPoint *points, int n_points)
{
  int sizes[] = { extent.width, extent.height, extent.depth };
  int u = axis == 0 ? 1 : 0, v = axis == 2 ? 1 : 2;
  Blade blade = { lb_tile_map_new_labels ((LbExtent){ sizes[u], sizes[v], 1 }), u, v };
  for (int i = 1; i < n_points; i++)
    {
      double from[] = { points[i - 1].x, points[i - 1].y, points[i - 1].z };
      double to[] = { points[i].x, points[i].y, points[i].z };
      if (isfinite (from[u] + from[v] + to[u] + to[v]))
        mark_segment (blade.pixels, from[u], from[v], to[u], to[v]);
    }
  return blade;
}

typedef struct
{
  int x, y, z;
  LbLabel label;
} Pixel;

/* The piece without the pixels under the blade, which go to @under. */
static LbRegion *
remove_blade (const LbRegion *piece, const Blade *blade, GArray *under)
{
  LbRegion *rest = lb_region_new (piece->label);
  for (guint i = 0; i < piece->runs->len; i++)
    {
      LbRun run = lb_region_runs (piece)[i];
      int first = run.x, end = run.x + run.length;
      for (int at[] = { run.x, run.y, run.z }; at[0] < end; at[0]++)
        if (lb_tile_map_get (blade->pixels, at[blade->u_axis], at[blade->v_axis], 0).label != 0)
          {
            lb_region_add (rest, (LbRun){ first, run.y, run.z, at[0] - first });
            g_array_append_vals (under, &(Pixel){ at[0], run.y, run.z }, 1);
            first = at[0] + 1;
          }
      lb_region_add (rest, (LbRun){ first, run.y, run.z, end - first });
    }
  return rest;
}

/* The label of the nearest of the pixel's neighbours in @parts that has one, or 0. */
static LbLabel
find_neighbour (const LbTileMap *parts, Pixel pixel)
{
  LbBox near = lb_box_grow ((LbBox){ pixel.x, pixel.y, pixel.z, 1, 1, 1 }, 1, parts->extent);
  LbLabel found = 0;
  int nearest = G_MAXINT;
  for (int z = near.z; z < near.z + near.depth; z++)
    for (int y = near.y; y < near.y + near.height; y++)
      for (int x = near.x; x < near.x + near.width; x++)
        {
          LbLabel label = lb_tile_map_get (parts, x, y, z).label;
          int away = (x != pixel.x) + (y != pixel.y) + (z != pixel.z);
          if (label != 0 && away < nearest)
            found = label, nearest = away;
        }
  return found;
}

/* Hands the pixels under the blade to the parts beside them, a layer at a time. */
static void
share_out (GArray *under, LbTileMap *parts, LbTileMap *result)
{
  for (guint before = G_MAXUINT; under->len < before;)
    {
      before = under->len;
      for (guint i = 0; i < under->len; i++)
        {
          Pixel *pixel = &g_array_index (under, Pixel, i);
          pixel->label = find_neighbour (parts, *pixel);
        }
      for (guint i = under->len; i-- > 0;)
        {
          Pixel pixel = g_array_index (under, Pixel, i);
          if (pixel.label == 0)
            continue;
          lb_tile_map_set (parts, pixel.x, pixel.y, pixel.z, (LbCell){ .label = pixel.label });
          lb_tile_map_set (result, pixel.x, pixel.y, pixel.z, (LbCell){ .label = pixel.label });
          g_array_remove_index_fast (under, i);
        }
    }
}

static void
cut_piece (LbEditor *editor, const LbRegion *piece, const Blade *blade, LbLabel *next_label)
{
  g_autoptr (GArray) under = g_array_new (FALSE, FALSE, sizeof (Pixel));
  g_autoptr (LbRegion) rest = remove_blade (piece, blade, under);
  g_autoptr (GPtrArray) parts = under->len ? lb_region_split (rest, LB_TOUCH_CORNERS) : NULL;
  if (parts == NULL || parts->len < 2)
    return;

  g_autoptr (LbTileMap) numbered = lb_tile_map_new_labels (editor->result->extent);
  const LbRegion *largest = lb_regions_largest (parts);
  for (guint i = 0; i < parts->len; i++)
    {
      gboolean is_new = parts->pdata[i] != largest && *next_label != LB_LABEL_BACKGROUND;
      LbLabel label = is_new ? (*next_label)++ : piece->label;
      lb_region_paint (parts->pdata[i], numbered, label);
      lb_region_paint (parts->pdata[i], editor->result, label);
    }
  share_out (under, numbered, editor->result);
}

LbTileMap *
lb_labels_cut (const LbTileMap *labels, const LbEditScope *scope, int axis,
               const LbCutPoint *points, int n_points, LbLabel *next_label)
{
  LbEditor editor = lb_editor_new (labels, scope);
  g_autoptr (GPtrArray) pieces = lb_editor_pieces (&editor);
  Blade blade = draw_blade (labels->extent, axis, points, n_points);
  for (guint i = 0; i < pieces->len; i++)
    cut_piece (&editor, pieces->pdata[i], &blade, next_label);
  lb_tile_map_unref (blade.pixels);
  return lb_editor_finish (&editor);
}
