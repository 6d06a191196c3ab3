#include "ops/auto/level-set.h"

#include "ops/auto/kernels.h"

/* A step's pull falls off so fast with distance that a margin of half the steps hides the seams. */
#define CELL_STEPS 8
#define PIXEL_STEPS 6
#define MARGIN 3
/* How much a clear edge counts beside a sure score. */
#define CELL_EDGE_GAIN 4.0F
#define PIXEL_EDGE_GAIN 5.0F

/* And how much a mask does, so many cells either side of its outline. Only a clear edge then moves
 * an outline that the classifier has agreed with. */
#define HINT_GAIN 3.0F
#define HINT_REACH 2

typedef struct
{
  float prior_gain, edge_gain;
  int steps;
} Drive;

void
lb_auto_level_set_clear (LbAutoLevelSet *self)
{
  g_clear_pointer (&self->phi_memory, lb_buffer_unref);
  g_clear_pointer (&self->label_memory, lb_buffer_unref);
}

static void
swap (LbBuffer **a, LbBuffer **b)
{
  LbBuffer *first = *a;
  *a = *b;
  *b = first;
}

static AutoForceParams
map_onto_cells (const LbAutoCrop *crop, const LbAutoGrid *grid, Drive drive)
{
  AutoForceParams params = { .prior_gain = drive.prior_gain,
                             .edge_gain = drive.edge_gain,
                             .hint_gain = crop->masks != NULL ? HINT_GAIN * drive.prior_gain : 0,
                             .noise = crop->samples->sampler.noise };

  for (int axis = 0; axis < 3; axis++)
    {
      float factor = (float) crop->grid.factor[axis];

      params.size[axis] = grid->size[axis];
      params.coarse[axis] = crop->grid.size[axis];
      params.scale[axis] = (float) grid->factor[axis] / factor;
      params.origin[axis] = (float) (grid->origin[axis] - crop->grid.origin[axis]) / factor
                            + (params.scale[axis] - 1) / 2;
      params.noise /= (float) grid->factor[axis];
    }
  return params;
}

/* For each cell of @grid: 1 just inside a mask, -1 just outside one, and else 0. */
static LbBuffer *
send_hints (const LbAutoCrop *crop, LbQueue *queue, const LbAutoGrid *grid)
{
  gsize count = lb_auto_grid_count (grid);
  g_autofree LbLabel *masks = lb_auto_grid_sample (grid, crop->masks);
  g_autofree gint8 *hints = g_new0 (gint8, count);

  for (int axis = 0, stride = 1; axis < 3; stride *= grid->size[axis++])
    {
      int reach = HINT_REACH * crop->grid.factor[axis] / grid->factor[axis];

      for (int cell = 0; cell < (int) count; cell++)
        {
          int at = cell / stride % grid->size[axis];
          if (at == 0 || (masks[cell] != 0) == (masks[cell - stride] != 0))
            continue;
          for (int step = -MIN (reach, at); step < MIN (reach, grid->size[axis] - at); step++)
            hints[cell + step * stride] = masks[cell + step * stride] != 0 ? 1 : -1;
        }
    }

  return lb_queue_send (queue, hints, count);
}

/* Sets the @forces and the first @phi. Returns the labels. */
static LbBuffer *
measure_forces (const LbAutoCrop *crop, LbQueue *queue, const LbAutoGrid *grid, LbBuffer *colors,
                Drive drive, LbBuffer *forces, LbBuffer *phi)
{
  AutoForceParams params = map_onto_cells (crop, grid, drive);
  g_autoptr (LbBuffer) sent = crop->masks != NULL ? send_hints (crop, queue, grid) : NULL;
  LbBuffer *hints = sent != NULL ? sent : crop->edges;

  if (colors == crop->samples->raw_colors)
    {
      lb_queue_launch (queue, &(LbLaunch){ "auto", "auto_force_cells", lb_auto_grid_extent (grid),
                                           .buffers = { colors, crop->scores, crop->node_at,
                                                        crop->edges, hints, forces, phi },
                                           LB_PARAMS (params) });
      return crop->labels != NULL ? lb_buffer_ref (crop->labels) : NULL;
    }

  LbBuffer *labels = lb_queue_alloc (queue, lb_auto_grid_count (grid) * sizeof (LbLabel));
  lb_queue_launch (
      queue, &(LbLaunch){ "auto", "auto_force", lb_auto_grid_extent (grid),
                          .buffers = { colors, crop->samples->colors, crop->scores, crop->labels,
                                       crop->node_at, crop->edges, hints, forces, phi, labels },
                          LB_PARAMS (params) });
  return labels;
}

/* Evolves the level set on its grid, reads it back, and leaves it in @result too. */
static gboolean
settle (const LbAutoCrop *crop, LbQueue *queue, LbBuffer *colors, Drive drive, double grow,
        LbAutoLevelSet *level_set, LbBuffer **result, GError **error)
{
  const LbAutoGrid *grid = &level_set->grid;
  gsize bytes = lb_auto_grid_count (grid) * sizeof (float);

  if (crop->masks != NULL && !lb_memory_check (2.0 * bytes, error))
    return FALSE;
  g_autoptr (LbBuffer) forces = lb_queue_alloc (queue, bytes);
  g_autoptr (LbBuffer) phi = lb_queue_alloc (queue, bytes);
  g_autoptr (LbBuffer) next = lb_queue_alloc (queue, bytes);
  g_autoptr (LbBuffer) labels = measure_forces (crop, queue, grid, colors, drive, forces, phi);
  for (int step = 0; step < drive.steps; step++)
    {
      LB_AUTO_LAUNCH (queue, grid->size[2] > 1 ? "auto_step_3d" : "auto_step", grid, 0, forces, phi,
                      next);
      swap (&phi, &next);
    }
  int shifts = (int) ceil (fabs (grow));
  for (int shift = 0; shift < shifts; shift++)
    {
      LB_AUTO_LAUNCH (queue, "auto_shift", grid, (float) (grow / shifts), phi, next);
      swap (&phi, &next);
    }
  level_set->phi = lb_buffer_get_host (level_set->phi_memory = lb_queue_fetch (queue, phi));
  level_set->labels = lb_buffer_get_host (level_set->label_memory = lb_queue_fetch (queue, labels));
  if (result != NULL)
    *result = g_steal_pointer (&phi);
  return TRUE;
}

/* Smoothness weakens the forces against the curvature, and gives it longer to act. */
static float
force_scale (LbAutoOutlineStyle style)
{
  return (float) (1 / (0.25 + 0.75 * pow (style.smooth, 3)));
}

gboolean
lb_auto_settle_cells (LbAutoCrop *crop, LbJob *job, LbAutoOutlineStyle style,
                      LbAutoLevelSet *level_set, GError **error)
{
  LbQueue *queue = lb_job_get_queue (job);
  /* A surface has twice the curvature of a line, and shrinks twice as fast. */
  int steps = crop->grid.size[2] > 1 ? CELL_STEPS / 2 : CELL_STEPS;
  Drive drive = { force_scale (style), CELL_EDGE_GAIN * force_scale (style),
                  (int) ceil (steps * style.smooth) };
  g_autoptr (LbBuffer) phi = NULL;

  level_set->grid = crop->grid;
  if (!settle (crop, queue, crop->samples->raw_colors, drive, 0, level_set, &phi, error))
    return FALSE;
  LB_AUTO_LAUNCH (queue, "auto_widen", &crop->grid, 0, phi, crop->scores);
  return TRUE;
}

gboolean
lb_auto_settle_pixels (LbAutoCrop *crop, LbJob *job, LbAutoOutlineStyle style, LbBox box,
                       LbAutoLevelSet *level_set, GError **error)
{
  const LbImage *image = crop->samples->sampler.image;
  LbQueue *queue = lb_job_get_queue (job);
  Drive drive = { 1.0F, PIXEL_EDGE_GAIN * force_scale (style), style.smooth > 0 ? PIXEL_STEPS : 0 };
  LbBox padded = lb_box_grow (box, MARGIN + (int) ceil (fabs (style.grow)), image->info.extent);

  level_set->grid = lb_auto_grid_fit (image, padded, G_MAXSIZE);
  g_autoptr (LbBuffer) colors =
      lb_queue_alloc (queue, lb_auto_grid_count (&level_set->grid) * sizeof (float[AUTO_COLORS]));
  lb_auto_sampler_gather (&crop->samples->sampler, queue, &level_set->grid, colors);
  return settle (crop, queue, colors, drive, style.grow, level_set, NULL, error);
}
