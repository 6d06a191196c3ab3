#include "ops/auto/volume/outline.h"

#include "core/parallel.h"
#include "ops/auto/volume/solid.h"

/* How much larger an outline may be than another; more where background strokes hold it in. */
#define MOST_GROWTH 1.5
#define MOST_FENCED_GROWTH 5.0
/* The share of the stroke's pixels that an outline may get wrong. */
#define MOST_CONFLICT 0.1
/* Far more than a look takes. Each checks its own memory, which holds only while it is alone. */
#define BYTES_PER_LOOK 256e6

typedef struct
{
  const LbAutoMark *mark;
  LbAutoSight sight;
  LbJob *job;
  LbTileMap *solid;
  GError *error;
} Look;

static void
clear_look (Look *self)
{
  g_clear_pointer (&self->solid, lb_tile_map_unref);
  g_clear_error (&self->error);
}

static void
take_looks (gpointer data, gsize begin, gsize end)
{
  for (Look *look = (Look *) data + begin; look < (Look *) data + end; look++)
    {
      const LbAutoMark *mark = look->mark;
      gboolean is_done = FALSE;

      lb_auto_contrast_init (&look->sight.contrast, mark, look->sight.is_close);
      look->solid = lb_auto_solid_new (mark->map->extent);

      g_autoptr (LbAutoSlice) slice =
          lb_auto_slice_new (mark, &look->sight, look->job, FALSE, &look->error);
      while (slice != NULL && !is_done && lb_job_check (mark->task->job, &look->error)
             && lb_auto_slice_advance (slice, look->solid, &is_done, &look->error))
        continue;
    }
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

  lb_auto_visit (mark->task->problem->strokes, lb_auto_mark_get_slice (mark), weigh_pixel,
                 &conflict);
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
  LbAutoOverlap overlap = lb_auto_solids_overlap (outline, other, lb_auto_mark_get_slice (mark));
  gboolean is_fenced = FALSE;

  lb_auto_visit (mark->task->problem->strokes, lb_auto_mark_get_slice (mark), note_background,
                 &is_fenced);
  return overlap.first > (is_fenced ? MOST_FENCED_GROWTH : MOST_GROWTH) * overlap.second;
}

LbTileMap *
lb_auto_outline (const LbAutoMark *mark, LbAutoSight *sight, GError **error)
{
  /* The two looks run side by side. A queue serves one thread, so the second has the CPU's. */
  g_autoptr (LbJob) on_host = lb_job_new (lb_device_get_cpu ());
  Look looks[2] = { { mark, { .is_close = FALSE }, mark->task->job },
                    { mark, { .is_close = TRUE }, on_host } };
  Look *wide = &looks[0], *close = &looks[1];
  LbTileMap *solid = NULL;

  lb_parallel_for (2, lb_memory_check (2 * BYTES_PER_LOOK, NULL) ? 1 : 2, take_looks, looks);
  if (wide->error != NULL || close->error != NULL)
    g_propagate_error (error, g_error_copy (wide->error != NULL ? wide->error : close->error));
  else
    {
      Look *chosen = fits_strokes (mark, &close->sight, close->solid)
                             && lb_auto_outline_dwarfs (mark, wide->solid, close->solid)
                         ? close
                         : wide;
      *sight = chosen->sight;
      solid = g_steal_pointer (&chosen->solid);
    }
  clear_look (wide);
  clear_look (close);
  return solid;
}
