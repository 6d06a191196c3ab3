/* Smoothing cuts a blurred piece at a level. One level for all of it would eat the thin parts of a
 * skeleton and fatten the thick ones, so the level follows the piece, and what would still fall
 * apart is joined again. */
#include "analysis/bridges.h"
#include "analysis/editor.h"

/* The blurred piece has one half on a flat face of a thick part, and less on a thin part. Below
 * THIN a part keeps its own level; from THICK on it takes the one that keeps the piece's size. */
#define THIN 0.25f
#define THICK 0.45f
/* Over how many radii the level is averaged: bumps are smaller than that, and parts larger. */
#define NEIGHBOURHOOD 1.5
#define MAX_BRIDGE_WIDTH 8

static const int sides[6][3] = { { 1, 0, 0 },  { -1, 0, 0 }, { 0, 1, 0 },
                                 { 0, -1, 0 }, { 0, 0, 1 },  { 0, 0, -1 } };

/* Adds up, at each pixel of @piece, the faces that it turns outwards and the field on them. */
static void
sample_surface (const LbTileMap *labels, const LbRegion *piece, const LbFloatBox *field,
                float *sums, float *weights)
{
  for (guint i = 0; i < piece->runs->len; i++)
    {
      LbRun run = lb_region_runs (piece)[i];
      for (int x = run.x; x < run.x + run.length; x++)
        for (int s = 0; s < 6; s++)
          {
            int u = x + sides[s][0], v = run.y + sides[s][1], w = run.z + sides[s][2];
            if (!lb_box_has_pixel (field->box, u, v, w)
                || lb_tile_map_get (labels, u, v, w).label == piece->label)
              continue;
            gsize at = lb_box_offset (field->box, x, run.y, run.z);
            sums[at] +=
                (field->values[at] + field->values[lb_box_offset (field->box, u, v, w)]) / 2;
            weights[at] += 1;
          }
    }
}

/* Turns the blurred piece into a score that is one half on its local level, and steeper where the
 * piece is thin, so that a cut at another score hardly moves the surface there. */
static gboolean
score_by_local_level (const LbEditor *editor, const LbRegion *piece, double radius,
                      LbFloatBox *field)
{
  g_auto (LbFloatBox) sums = lb_float_box_new (field->box, NULL, 0, 0);
  g_auto (LbFloatBox) weights = lb_float_box_new (field->box, NULL, 0, 0);
  if (sums.values == NULL || weights.values == NULL)
    return FALSE;
  sample_surface (editor->result, piece, field, sums.values, weights.values);
  lb_float_box_blur (&sums, NEIGHBOURHOOD * radius, editor->steps);
  lb_float_box_blur (&weights, NEIGHBOURHOOD * radius, editor->steps);

  const float faint = 1e-12f; /* stands in for the surface where none is near */
  for (gsize i = 0; i < field->count; i++)
    {
      float level = fminf ((sums.values[i] + faint / 2) / (weights.values[i] + faint), 0.5f);
      float freedom = CLAMP ((level - THIN) / (THICK - THIN), 0.02f, 1.0f);
      field->values[i] = CLAMP (0.5f + (field->values[i] - level) / freedom, 0.0f, 1.0f);
    }
  return TRUE;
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

static gboolean
has_label (const LbRegion *region, const LbTileMap *labels)
{
  for (guint i = 0; i < region->runs->len; i++)
    {
      LbRun run = lb_region_runs (region)[i];
      for (int x = run.x; x < run.x + run.length; x++)
        if (lb_tile_map_get (labels, x, run.y, run.z).label == region->label)
          return TRUE;
    }
  return FALSE;
}

/* Leaves 1 where @field is above @level, but for islands that are new, and else 0. */
static void
cut_at (LbFloatBox *field, float level, const LbTileMap *labels, LbLabel label)
{
  g_autoptr (LbRegion) above = lb_float_box_above (field, level, label);
  g_autoptr (GPtrArray) parts = lb_region_split (above, LB_TOUCH_SIDES);
  memset (field->values, 0, field->count * sizeof *field->values);
  for (guint i = 0; i < parts->len; i++)
    if (has_label (parts->pdata[i], labels))
      lb_float_box_fill (field, parts->pdata[i], 1);
}

static void
smooth_piece (LbEditor *editor, const LbRegion *piece, double radius)
{
  LbBox box = lb_box_surround (piece->box, 3 * radius, editor->steps, editor->box);
  g_auto (LbFloatBox) field = lb_float_box_new (box, piece, 1, 0);
  if (field.values == NULL)
    return;
  lb_float_box_blur (&field, radius, editor->steps);
  if (!score_by_local_level (editor, piece, radius, &field))
    return;

  float *value = field.values;
  for (int z = box.z; z < box.z + box.depth; z++)
    for (int y = box.y; y < box.y + box.height; y++)
      for (int x = box.x; x < box.x + box.width; x++, value++)
        {
          LbLabel owner = lb_tile_map_get (editor->result, x, y, z).label;
          if (owner != 0 && owner != piece->label)
            *value = 0;
        }
  cut_at (&field, find_level (&field, piece->pixels), editor->result, piece->label);

  /* Sides first: a surface falls apart where voxels meet only at a corner. */
  int width = (int) ceil (MIN (radius, MAX_BRIDGE_WIDTH));
  lb_rebuild_bridges (piece, &field, LB_TOUCH_SIDES, width);
  lb_rebuild_bridges (piece, &field, LB_TOUCH_CORNERS, width);
  g_autoptr (LbRegion) smoothed = lb_float_box_above (&field, 0, piece->label);
  if (smoothed->pixels == 0)
    return;
  lb_editor_trim (editor, piece, &field, 0);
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
