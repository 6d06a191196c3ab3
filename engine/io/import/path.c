/* A scan down the rows of centres, with a list of the edges that reach the current one. */
#include "io/import/path.h"

#include "io/growth.h"

#include <stdlib.h>

#define MAX_COORDINATE 1e9
/* In pixels. Rounding must not decide on which side a centre on the outline falls. */
#define TIE 1e-9

/* Shifted by half a pixel, so that the centres have whole coordinates. */
typedef struct
{
  LbPoint top, bottom;
} Edge;

void
lb_path_clear (LbPath *self)
{
  g_clear_pointer (&self->edges, g_array_unref);
  g_clear_error (&self->error);
  self->is_open = FALSE;
}

static gboolean
is_sane (LbPoint point)
{
  return fabs (point.x) <= MAX_COORDINATE && fabs (point.y) <= MAX_COORDINATE;
}

void
lb_path_add_edge (LbPath *self, LbPoint from, LbPoint to)
{
  if (self->error != NULL)
    return;
  if (!is_sane (from) || !is_sane (to))
    {
      lb_fail (&self->error, LB_ERROR_FORMAT, _ ("A coordinate is not a number, or out of range"));
      return;
    }

  LbPoint a = { from.x - 0.5, from.y - 0.5 }, b = { to.x - 0.5, to.y - 0.5 };
  Edge edge = a.y <= b.y ? (Edge){ a, b } : (Edge){ b, a };
  if (ceil (edge.top.y) >= edge.bottom.y)
    return;
  if (self->edges == NULL)
    self->edges = g_array_new (FALSE, FALSE, sizeof (Edge));
  lb_array_append (self->edges, &edge, &self->error);
}

void
lb_path_add_point (LbPath *self, double x, double y)
{
  LbPoint point = { x, y };
  if (self->is_open)
    lb_path_add_edge (self, self->last, point);
  else
    self->first = point;
  self->last = point;
  self->is_open = TRUE;
}

void
lb_path_close (LbPath *self)
{
  if (self->is_open)
    lb_path_add_edge (self, self->last, self->first);
  self->is_open = FALSE;
}

static int
compare_edges (gconstpointer first, gconstpointer second)
{
  double a = ((const Edge *) first)->top.y, b = ((const Edge *) second)->top.y;
  return (a > b) - (a < b);
}

static int
compare_ints (gconstpointer first, gconstpointer second)
{
  return *(const int *) first - *(const int *) second;
}

/* The first pixel of row @y whose centre is not to the left of the edge. */
static int
cross_row (Edge edge, int y)
{
  double across = (y - edge.top.y) * (edge.bottom.x - edge.top.x) / (edge.bottom.y - edge.top.y);
  return (int) ceil (edge.top.x + across - TIE);
}

typedef struct
{
  LbDrawing *drawing;
  LbDrawnObject *object;
  int time_point, z;
} Target;

static gboolean
fill_row (const Target *target, int y, int *crossings, gsize count, GError **error)
{
  qsort (crossings, count, sizeof *crossings, compare_ints);
  for (gsize i = 0; i + 1 < count; i += 2)
    {
      LbRun run = { crossings[i], y, target->z, crossings[i + 1] - crossings[i] };
      if (!lb_drawing_add_run (target->drawing, target->object, target->time_point, run, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
fill_edges (const Target *target, Edge *edges, gsize count, GError **error)
{
  g_autofree int *crossings = lb_try_new (int, count, error);
  if (crossings == NULL)
    return FALSE;
  qsort (edges, count, sizeof *edges, compare_edges);

  /* The edges from @done up to @waiting reach row y. */
  gsize done = 0, waiting = 0;
  int height = target->drawing->grid.extent.height;
  target->object->sticks_out |= edges[0].top.y <= -1;
  for (int y = 0; done < count; y++)
    {
      if (done == waiting)
        y = MAX (y, (int) ceil (edges[waiting].top.y));
      while (waiting < count && edges[waiting].top.y <= y)
        waiting++;

      int *end = crossings;
      for (gsize i = done; i < waiting; i++)
        if (edges[i].bottom.y > y)
          *end++ = cross_row (edges[i], y);
        else
          edges[i] = edges[done++];
      if (!fill_row (target, y, crossings, end - crossings, error)
          || (y % 256 == 0 && !lb_job_check (target->drawing->job, error)))
        return FALSE;
      if (y >= height)
        break; /* that row has told whether anything is cut off */
    }
  return TRUE;
}

gboolean
lb_path_fill (LbPath *self, LbDrawing *drawing, LbDrawnObject *object, int time_point, int z,
              GError **error)
{
  object->has_outline = TRUE;
  lb_path_close (self);
  g_autoptr (GArray) edges = g_steal_pointer (&self->edges);
  if (self->error != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&self->error));
      return FALSE;
    }
  return edges == NULL
         || fill_edges (&(Target){ drawing, object, time_point, z },
                        &g_array_index (edges, Edge, 0), edges->len, error);
}
