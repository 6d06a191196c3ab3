#include "segmentation/rulers.h"

double
lb_ruler_get_length (const LbRuler *self, const LbGeometry *geometry)
{
  double ends[2][3], span[3];
  for (int i = 0; i < 2; i++)
    {
      const double *end = self->ends[i];
      lb_geometry_to_patient (geometry, (double[]){ end[0] - 0.5, end[1] - 0.5, end[2] - 0.5 },
                              ends[i]);
    }
  for (int a = 0; a < 3; a++)
    span[a] = ends[1][a] - ends[0][a];
  return sqrt (lb_dot (span, span));
}

gboolean
lb_ruler_fits (const LbRuler *self, LbExtent extent, int n_time_points)
{
  if (self->axis < (extent.depth > 1 ? 0 : 2) || self->axis > 2 || self->time_point < 0
      || self->time_point >= n_time_points)
    return FALSE;
  for (int i = 0; i < 6; i++)
    if (!(fabs (self->ends[i / 3][i % 3]) <= 64.0 * LB_MAX_SIDE))
      return FALSE;

  const int sizes[] = { extent.width, extent.height, extent.depth };
  double place = self->ends[0][self->axis];
  return place >= 0 && place < sizes[self->axis] && place == self->ends[1][self->axis];
}

GArray *
lb_rulers_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (LbRuler));
}

GArray *
lb_rulers_splice (const GArray *rulers, guint index, guint n_removed, const LbRuler *added,
                  guint count)
{
  GArray *spliced = g_array_append_vals (lb_rulers_new (), rulers->data, rulers->len);
  if (n_removed > 0)
    g_array_remove_range (spliced, index, n_removed);
  return g_array_insert_vals (spliced, index, added, count);
}

GArray *
lb_rulers_share_out (const GArray *rulers, int old_depth, int depth)
{
  GArray *moved = lb_rulers_new ();
  for (guint i = 0; i < rulers->len; i++)
    {
      LbRuler ruler = g_array_index (rulers, LbRuler, i);
      if (ruler.axis != 2)
        continue;
      int plane = ruler.time_point * old_depth + lb_ruler_get_slice (&ruler);
      ruler.time_point = plane / depth;
      ruler.ends[0][2] = ruler.ends[1][2] = plane % depth + 0.5;
      g_array_append_val (moved, ruler);
    }
  return moved;
}
