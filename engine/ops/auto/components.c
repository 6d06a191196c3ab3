#include "ops/auto/components.h"

/* An outline rests on an edge where the gradient is this many times the crop's mean; a short one
 * needs more, since noise alone could give it that. */
#define EDGE_RATIO 1.4

struct _LbAutoComponents
{
  const LbAutoCrop *crop;
  const LbAutoLevelSet *level_set;
  gint32 *number_at; /* counted from 1; 0 until measured */
  gint32 *queue;
  GArray *outcomes;
};

LbAutoComponents *
lb_auto_components_new (const LbAutoCrop *crop, const LbAutoLevelSet *level_set)
{
  LbAutoComponents *self = g_new (LbAutoComponents, 1);
  gsize count = lb_auto_grid_count (&crop->grid);

  *self = (LbAutoComponents){ crop, level_set, g_new0 (gint32, count), g_new (gint32, count),
                              g_array_new (FALSE, FALSE, sizeof (LbAutoOutcome)) };
  return self;
}

void
lb_auto_components_free (LbAutoComponents *self)
{
  g_free (self->number_at);
  g_free (self->queue);
  g_array_unref (self->outcomes);
  g_free (self);
}

/* The image's own border does not count: no wider crop would show more there. */
static gboolean
reaches_border (const LbAutoCrop *crop, LbBox box)
{
  LbBox grown = lb_box_grow (box, 1, crop->samples->sampler.image->info.extent);
  return !lb_extent_equal (lb_box_extent (lb_box_intersect (grown, lb_auto_grid_box (&crop->grid))),
                           lb_box_extent (grown));
}

static void
measure_component (LbAutoComponents *self, int start)
{
  const LbAutoGrid *grid = &self->crop->grid;
  LbLabel label = lb_auto_level_set_label (self->level_set, start);
  int low[3] = { G_MAXINT, G_MAXINT, G_MAXINT }, high[3] = { 0 }, count = 0;
  double gradient = 0, outline = 0;

  self->number_at[start] = (int) self->outcomes->len + 1;
  self->queue[count++] = start;
  for (int next = 0; next < count; next++)
    {
      int cell = self->queue[next], neighbours[6], at[3];
      for (int i = lb_auto_grid_neighbours (grid, cell, neighbours, at); i-- > 0;)
        if (lb_auto_level_set_label (self->level_set, neighbours[i]) != label)
          {
            gradient += self->crop->raster.gradient[cell];
            outline++;
          }
        else if (self->number_at[neighbours[i]] == 0)
          {
            self->number_at[neighbours[i]] = self->number_at[start];
            self->queue[count++] = neighbours[i];
          }
      for (int axis = 0; axis < 3; axis++)
        {
          low[axis] = MIN (low[axis], at[axis]);
          high[axis] = MAX (high[axis], at[axis] + 1);
        }
    }

  LbAutoOutcome outcome = { lb_auto_grid_pixels (grid, low, high), count };
  outcome.is_open =
      gradient <= (EDGE_RATIO * outline + 4 * sqrt (outline)) * self->crop->raster.mean_gradient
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
