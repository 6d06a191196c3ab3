#include "ops/drlse/chunks.h"

#include "core/parallel.h"
#include "drlse/survey.h"
#include "ops/drlse/grid.h"

#define MOST_STEPS_IN_VISIT 32
#define SMALLEST_SIDE 8
/* Keeps a visit short, and the host's copies of a chunk small. */
#define MOST_PIXELS_IN_CHUNK (1 << 24)

typedef struct
{
  LbStepper stepper;
  LbJob *job;
  LbStepper *grid;
  LbDrlseRules rules;
  LbExtent chunk; /* with its halo */
  LbTileMap *phi, *edges;
  float *chunk_phi, *chunk_edges;
} Chunks;

/* Along one axis: a chunk's first pixel, and those that it answers for. */
typedef struct
{
  int start, first, end;
} Span;

/* The span that answers from @first on. The last one moves back, so that all have one size. */
static Span
find_span (int first, int chunk, int whole, int halo)
{
  int start = CLAMP (first - halo, 0, whole - chunk);
  return (Span){ start, first, start + chunk == whole ? whole : start + chunk - halo };
}

#define EACH_SPAN(span, chunk, whole, halo)                                                        \
  for (Span span = find_span (0, chunk, whole, halo); span.first < (whole);                        \
       span = find_span (span.end, chunk, whole, halo))

/* Moves the cells of @part to the front of those of @box. */
static void
crop (float *cells, LbBox box, LbBox part)
{
  float *to = cells;
  for (int z = part.z - box.z; z < part.z - box.z + part.depth; z++)
    for (int y = part.y - box.y; y < part.y - box.y + part.height; y++, to += part.width)
      memmove (to, cells + ((gsize) z * box.height + y) * box.width + part.x - box.x,
               part.width * sizeof *to);
}

static gboolean
visit_all (Chunks *self, int steps, GError **error)
{
  g_autoptr (LbTileMap) next = lb_tile_map_copy (self->phi);
  LbExtent whole = self->phi->extent, chunk = self->chunk;
  int halo = 2 * steps;
  EACH_SPAN (z, chunk.depth, whole.depth, halo)
  EACH_SPAN (y, chunk.height, whole.height, halo)
  EACH_SPAN (x, chunk.width, whole.width, halo)
  {
    LbBox box = { x.start, y.start, z.start, chunk.width, chunk.height, chunk.depth };
    LbBox own = { x.first, y.first, z.first, x.end - x.first, y.end - y.first, z.end - z.first };
    /* Level ground outside the Dirac function's reach stays as it is. */
    if (!lb_tile_map_has_tile_in (self->phi, box)
        && -self->phi->fill.value >= self->rules.forces.epsilon)
      continue;

    lb_tile_map_read (self->phi, box, self->chunk_phi);
    lb_tile_map_read (self->edges, box, self->chunk_edges);
    if (!lb_drlse_grid_visit (self->grid, self->chunk_edges, self->chunk_phi, steps, error))
      return FALSE;
    crop (self->chunk_phi, box, own);
    lb_tile_map_write (next, own, self->chunk_phi);
  }

  lb_tile_map_unref (self->phi);
  self->phi = g_steal_pointer (&next);
  return TRUE;
}

static void
survey_tiles (gpointer data, gsize begin, gsize end)
{
  Chunks *self = data;
  for (gsize i = begin; i < end; i++)
    {
      const LbCell *cells = self->phi->tiles[i];
      LbBox box = lb_tile_map_tile_box (self->phi, (int) i);
      DrlseSummary summary = { .is_fresh = cells != NULL };
      for (int y = 0; cells != NULL && y < box.height; y++, cells += LB_TILE_SIDE)
        for (int x = 0; x < box.width; x++)
          DRLSE_SUM_UP (summary.area, summary.contour, summary.peak, cells[x].value,
                        cells[x].label);
      self->stepper.summaries[i] = summary;
    }
}

static gboolean
chunks_step (LbStepper *stepper, int steps, GError **error)
{
  Chunks *self = (Chunks *) stepper;
  for (; steps > 0; steps -= stepper->stride)
    if (!visit_all (self, MIN (steps, stepper->stride), error))
      return FALSE;
  lb_parallel_for (self->phi->n_tiles, 16, survey_tiles, self);
  return TRUE;
}

static void
chunks_set_rules (LbStepper *stepper, LbDrlseRules rules, gboolean wakes)
{
  Chunks *self = (Chunks *) stepper;
  self->rules = rules;
  self->grid->set_rules (self->grid, rules, wakes);
}

static gboolean
chunks_read (LbStepper *stepper, LbTileMap **phi, GError **error)
{
  lb_tile_map_unref (*phi);
  *phi = lb_tile_map_ref (((Chunks *) stepper)->phi);
  return TRUE;
}

static void
chunks_free (LbStepper *stepper)
{
  Chunks *self = (Chunks *) stepper;
  g_clear_pointer (&self->grid, lb_stepper_free);
  lb_tile_map_unref (self->phi);
  lb_tile_map_unref (self->edges);
  g_free (self->chunk_phi);
  g_free (self->chunk_edges);
  g_free (stepper->summaries);
  g_free (self);
}

/* Shortens the longest side until a grid fits. */
static gboolean
choose_chunk (LbJob *job, LbExtent *chunk, GError **error)
{
  while (lb_extent_count (*chunk) > MOST_PIXELS_IN_CHUNK
         || !lb_drlse_grid_fits (job, *chunk, LB_DRLSE_ALL_LIVE))
    {
      int *longest = chunk->depth >= chunk->height ? &chunk->depth : &chunk->height;
      longest = *longest >= chunk->width ? longest : &chunk->width;
      if (*longest <= SMALLEST_SIDE)
        return lb_fail (error, LB_ERROR_DEVICE_MEMORY,
                        _ ("The device has too little memory for even a small part of the image"));
      *longest -= LB_CEIL_DIV (*longest, 16);
    }
  return TRUE;
}

/* A power of two, for which the halos take at most half of any side that is cut. */
static int
choose_steps (LbExtent chunk, LbExtent whole)
{
  int side = G_MAXINT;
  side = chunk.width < whole.width ? MIN (side, chunk.width) : side;
  side = chunk.height < whole.height ? MIN (side, chunk.height) : side;
  side = chunk.depth < whole.depth ? MIN (side, chunk.depth) : side;
  int steps = MOST_STEPS_IN_VISIT;
  while (8 * steps > side)
    steps /= 2;
  return MAX (steps, 1);
}

static LbStepper *
chunks_new (LbJob *job, LbEdgeSource source, const LbTileMap *phi, LbDrlseRules rules,
            GError **error)
{
  LbExtent chunk = phi->extent;
  if (!choose_chunk (job, &chunk, error))
    return NULL;
  LbTileMap *edges = lb_edge_map_on_host (job, source, NULL, error);
  if (edges == NULL)
    return NULL;

  Chunks *self = g_new (Chunks, 1);
  *self = (Chunks){ { chunks_step, chunks_set_rules, chunks_read, NULL, chunks_free,
                      choose_steps (chunk, phi->extent) },
                    job,
                    NULL,
                    rules,
                    chunk,
                    lb_tile_map_copy (phi),
                    edges };
  g_autoptr (LbStepper) stepper = &self->stepper;
  if (!(stepper->summaries = lb_try_new (DrlseSummary, phi->n_tiles, error))
      || !(self->chunk_phi = lb_try_new (float, lb_extent_count (chunk), error))
      || !(self->chunk_edges = lb_try_new (float, lb_extent_count (chunk), error))
      || !(self->grid = lb_drlse_grid_new_blank (job, chunk, rules, error)))
    return NULL;
  return lb_job_wait (job, error) ? g_steal_pointer (&stepper) : NULL;
}

LbStepper *
lb_drlse_stepper_new (LbJob *job, LbEdgeSource source, const LbTileMap *phi, LbDrlseRules rules,
                      gboolean may_sleep, GError **error)
{
  if (!lb_job_wait (job, error))
    return NULL;
  LbDrlseLoad load =
      lb_drlse_guess_load (lb_queue_get_traits (lb_job_get_queue (job)), phi, may_sleep);
  if (!lb_drlse_grid_fits (job, phi->extent, load))
    return chunks_new (job, source, phi, rules, error);

  LbBuffer *edges = lb_edge_map_on_device (job, source, error);
  return edges ? lb_drlse_grid_new (job, edges, phi, rules, load, error) : NULL;
}
