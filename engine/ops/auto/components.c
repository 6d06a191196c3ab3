#include "ops/auto/components.h"

/* An outline rests on an edge where the gradient is this many times the crop's mean; a short one
 * needs more, since noise alone could give it that. */
#define EDGE_RATIO 1.4

struct _LbAutoComponents
{
  const LbAutoCrop *crop;
  const LbAutoLevelSet *level_set;
  gint32 *number_at; /* counted from 1; 0 until measured */
  GArray *outcomes;
};

/* Cells of one row. */
typedef struct
{
  int row, x, end;
} Run;

/* The component in hand. */
typedef struct
{
  LbAutoComponents *components;
  LbLabel label;
  GArray *runs;
  double gradient, outline; /* summed over the faces that it shares with other cells */
} Flood;

LbAutoComponents *
lb_auto_components_new (const LbAutoCrop *crop, const LbAutoLevelSet *level_set)
{
  LbAutoComponents *self = g_new (LbAutoComponents, 1);

  *self = (LbAutoComponents){ crop, level_set, g_new0 (gint32, lb_auto_grid_count (&crop->grid)),
                              g_array_new (FALSE, FALSE, sizeof (LbAutoOutcome)) };
  return self;
}

void
lb_auto_components_free (LbAutoComponents *self)
{
  g_free (self->number_at);
  g_array_unref (self->outcomes);
  g_free (self);
}

/* The image's own border does not count: no wider crop would show more there. */
static gboolean
reaches_border (const LbAutoCrop *crop, LbBox box)
{
  LbBox grown = lb_box_grow (box, 1, crop->samples->sampler.image->info.extent);
  return !lb_box_contains (lb_auto_grid_box (&crop->grid), grown);
}

static inline gboolean
belongs (const Flood *flood, int cell)
{
  return lb_auto_level_set_label (flood->components->level_set, cell) == flood->label;
}

static inline void
add_face (Flood *flood, int cell)
{
  flood->gradient += flood->components->crop->raster.gradient[cell];
  flood->outline++;
}

/* Numbers and lists the whole run through cell @x of @row. */
static void
add_run (Flood *flood, int row, int x)
{
  LbAutoComponents *self = flood->components;
  const int width = self->crop->grid.size[0], first = row * width;
  const gint32 number = (gint32) self->outcomes->len + 1;
  Run run = { row, x, x + 1 };

  while (run.x > 0 && belongs (flood, first + run.x - 1))
    run.x--;
  while (run.end < width && belongs (flood, first + run.end))
    run.end++;
  if (run.x > 0)
    add_face (flood, first + run.x);
  if (run.end < width)
    add_face (flood, first + run.end - 1);
  for (x = run.x; x < run.end; x++)
    self->number_at[first + x] = number;
  g_array_append_val (flood->runs, run);
}

/* Goes from @run into @row, which lies beside its own. */
static void
cross_over (Flood *flood, Run run, int row)
{
  const int width = flood->components->crop->grid.size[0];
  const gint32 *numbers = flood->components->number_at + row * width;
  const gint32 own = (gint32) flood->components->outcomes->len + 1;

  for (int x = run.x; x < run.end; x++)
    if (numbers[x] == own)
      continue;
    else if (belongs (flood, row * width + x))
      add_run (flood, row, x);
    else
      add_face (flood, run.row * width + x);
}

static void
measure_component (LbAutoComponents *self, int start)
{
  const LbAutoGrid *grid = &self->crop->grid;
  const int height = grid->size[1];
  g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (Run));
  Flood flood = { self, lb_auto_level_set_label (self->level_set, start), runs };
  LbBox cells = { 0 };
  int low[3], high[3], count = 0;

  add_run (&flood, start / grid->size[0], start % grid->size[0]);
  for (guint next = 0; next < runs->len; next++)
    {
      Run run = g_array_index (runs, Run, next);
      int y = run.row % height, z = run.row / height;

      for (int step = -1; step <= 1; step += 2)
        {
          if (y + step >= 0 && y + step < height)
            cross_over (&flood, run, run.row + step);
          if (z + step >= 0 && z + step < grid->size[2])
            cross_over (&flood, run, run.row + step * height);
        }
      cells = lb_box_union (cells, (LbBox){ run.x, y, z, run.end - run.x, 1, 1 });
      count += run.end - run.x;
    }

  lb_auto_box_corners (cells, low, high);
  LbAutoOutcome outcome = { lb_auto_grid_pixels (grid, low, high), count };
  outcome.is_open = flood.gradient <= (EDGE_RATIO * flood.outline + 4 * sqrt (flood.outline))
                                          * self->crop->raster.mean_gradient
                    || reaches_border (self->crop, outcome.box);
  g_array_append_val (self->outcomes, outcome);
}

LbAutoOutcome
lb_auto_components_measure (LbAutoComponents *self, LbLabel label, GArray *cells, LbBox box)
{
  LbAutoOutcome outcome = { box, .is_open = TRUE };

  for (guint i = 0; i < cells->len; i++)
    {
      int cell = g_array_index (cells, int, i);
      if (lb_auto_level_set_label (self->level_set, cell) != label)
        continue;
      if (self->number_at[cell] == 0)
        measure_component (self, cell);

      const LbAutoOutcome *part =
          &g_array_index (self->outcomes, LbAutoOutcome, self->number_at[cell] - 1);
      outcome.box = lb_box_union (outcome.box, part->box);
      if (part->cells > outcome.cells)
        outcome = (LbAutoOutcome){ outcome.box, part->cells, part->is_open };
    }
  return outcome;
}
