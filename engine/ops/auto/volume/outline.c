#include "ops/auto/volume/outline.h"

#include "ops/auto/volume/solid.h"

/* How much larger an outline may be than another; more where background strokes hold it in. */
#define MOST_GROWTH 1.5
#define MOST_FENCED_GROWTH 5.0
/* The share of the stroke's pixels that an outline may get wrong. */
#define MOST_CONFLICT 0.1

static LbBox
get_slice (const LbAutoMark *mark)
{
  return lb_auto_box_slab (mark->task->bounds, mark->axis, mark->place, 1);
}

static LbTileMap *
read_slice (const LbAutoMark *mark, const LbAutoSight *sight, GError **error)
{
  g_autoptr (LbTileMap) solid = lb_auto_solid_new (mark->map->extent);
  g_autoptr (LbAutoSlice) slice = lb_auto_slice_new (mark, sight, FALSE, error);
  gboolean is_done = FALSE;

  while (!is_done)
    if (slice == NULL || !lb_auto_slice_advance (slice, solid, &is_done, error))
      return NULL;
  return g_steal_pointer (&solid);
}

typedef struct
{
  const LbAutoMark *mark;
  const LbAutoSight *sight;
  const LbTileMap *solid;
  double own, missed,
      crossed; /* pixels of strokes: the mark's, those left out, and others' inside */
} Conflict;

static void
weigh_pixel (gpointer data, int x, int y, int z, LbLabel stroke)
{
  Conflict *conflict = data;
  gboolean is_inside = lb_tile_map_get (conflict->solid, x, y, z).value > 0;

  if (lb_tile_map_get (conflict->mark->map, x, y, z).label == conflict->mark->number)
    {
      conflict->own++;
      conflict->missed += !is_inside && lb_auto_sight_heeds (conflict->sight, x, y, z);
    }
  else if (stroke != conflict->mark->label)
    conflict->crossed += is_inside;
}

static gboolean
fits_strokes (const LbAutoMark *mark, const LbAutoSight *sight, const LbTileMap *solid)
{
  Conflict conflict = { mark, sight, solid };

  lb_auto_visit (mark->task->problem->strokes, get_slice (mark), weigh_pixel, &conflict);
  return conflict.missed + conflict.crossed <= MOST_CONFLICT * conflict.own;
}

static void
note_background (gpointer is_fenced, int x, int y, int z, LbLabel stroke)
{
  *(gboolean *) is_fenced |= stroke == LB_LABEL_BACKGROUND;
}

gboolean
lb_auto_outline_dwarfs (const LbAutoMark *mark, const LbTileMap *outline, const LbTileMap *other)
{
  LbAutoOverlap overlap = lb_auto_solids_overlap (outline, other, get_slice (mark));
  gboolean is_fenced = FALSE;

  lb_auto_visit (mark->task->problem->strokes, get_slice (mark), note_background, &is_fenced);
  return overlap.first > (is_fenced ? MOST_FENCED_GROWTH : MOST_GROWTH) * overlap.second;
}

LbTileMap *
lb_auto_outline (const LbAutoMark *mark, LbAutoSight *sight, GError **error)
{
  LbAutoSight close = { .is_close = TRUE };

  sight->is_close = FALSE;
  lb_auto_contrast_init (&sight->contrast, mark, FALSE);
  lb_auto_contrast_init (&close.contrast, mark, TRUE);

  g_autoptr (LbTileMap) wide = read_slice (mark, sight, error);
  g_autoptr (LbTileMap) narrow = wide ? read_slice (mark, &close, error) : NULL;
  if (narrow == NULL)
    return NULL;
  if (!fits_strokes (mark, &close, narrow) || !lb_auto_outline_dwarfs (mark, wide, narrow))
    return g_steal_pointer (&wide);
  *sight = close;
  return g_steal_pointer (&narrow);
}
