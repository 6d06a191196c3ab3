#include "ops/auto/locality.h"

/* A correction has run away when it would add this share of its object, or take this share of one
 * that no stroke holds in place, and also more than a ball of this many lengths of its stroke. */
#define MOST_GAIN 1.0
#define MOST_LOSS 0.5
#define FREE_REACH 1.5
/* It then reaches this share of its stroke's length, or of its object's radius. */
#define STROKE_REACH 0.5
#define OBJECT_REACH 0.3

/* Counts the accepted cells of the objects that the correction touches. */
static int
measure_object (const LbAutoCrop *crop, const LbLabel *accepted, LbAutoCorrection correction,
                gboolean *has_stroke)
{
  g_autofree guint8 *seen = g_new0 (guint8, lb_auto_grid_count (&crop->grid));
  g_autofree gint32 *queue = g_new (gint32, lb_auto_grid_count (&crop->grid));
  int count = 0;

  for (int next = -correction.n_cells; next < count; next++)
    {
      int cell = next < 0 ? correction.cells[-next - 1] : queue[next], neighbours[6], at[3];

      *has_stroke |= next >= 0 && crop->raster.seeds[cell] > 0;
      for (int i = lb_auto_grid_neighbours (&crop->grid, cell, neighbours, at); i-- > 0;)
        if (accepted[neighbours[i]] == correction.label && !seen[neighbours[i]])
          {
            seen[neighbours[i]] = TRUE;
            queue[count++] = neighbours[i];
          }
    }
  return count;
}

/* Of the ball as large as that many cells. */
static double
radius_of (const LbAutoGrid *grid, double cells)
{
  double volume = cells * grid->pitch[0] * grid->pitch[1] * grid->pitch[2];
  return grid->size[2] > 1 ? cbrt (volume * 3 / (4 * G_PI)) : sqrt (volume / G_PI);
}

static LbBox
cell_box (const LbAutoGrid *grid, int cell)
{
  int neighbours[6], at[3];

  lb_auto_grid_neighbours (grid, cell, neighbours, at);
  return (LbBox){ at[0], at[1], at[2], 1, 1, 1 };
}

static double
diagonal (const LbAutoGrid *grid, int width, int height, int depth)
{
  return sqrtf (lb_auto_square ((float) width * grid->pitch[0])
                + lb_auto_square ((float) height * grid->pitch[1])
                + lb_auto_square ((float) depth * grid->pitch[2]));
}

int
lb_auto_keep_local (const LbAutoCrop *crop, const LbLabel *accepted, LbAutoCorrection correction)
{
  const LbAutoGrid *grid = &crop->grid;
  LbBox stroke = { 0 };
  gboolean has_stroke = FALSE;

  for (int i = 0; i < correction.n_painted; i++)
    stroke = lb_box_union (stroke, cell_box (grid, correction.cells[i]));
  double length = diagonal (grid, stroke.width, stroke.height, stroke.depth - 1);
  if (correction.n_painted == 0 || radius_of (grid, correction.n_cells) <= FREE_REACH * length)
    return correction.n_cells;

  /* What touches no accepted object of its own is a new object, of any size. */
  int object = measure_object (crop, accepted, correction, &has_stroke);
  if (object == 0 || (correction.is_removal && has_stroke)
      || correction.n_cells <= object * (correction.is_removal ? MOST_LOSS : MOST_GAIN))
    return correction.n_cells;

  double reach = MAX (STROKE_REACH * length, OBJECT_REACH * radius_of (grid, object));
  int kept = 0;
  for (int i = 0; i < correction.n_cells; i++)
    {
      gint32 cell = correction.cells[i];
      LbBox both = lb_box_union (stroke, cell_box (grid, cell));

      if (diagonal (grid, both.width - stroke.width, both.height - stroke.height,
                    both.depth - stroke.depth)
          <= reach)
        {
          correction.cells[i] = correction.cells[kept];
          correction.cells[kept++] = cell;
        }
    }
  return kept;
}
