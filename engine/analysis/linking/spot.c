#include "analysis/linking/spot.h"

#include "analysis/region-tools.h"

/* What the border has left less of than this share of a usual object counts as outside. */
#define SLIVER_SHARE 0.25

static void
free_spot (gpointer spot)
{
  lb_region_free (((LbSpot *) spot)->region);
  g_free (spot);
}

LbCrowd *
lb_crowd_new (LbExtent extent, const double steps[3], LbImage *image)
{
  LbCrowd *self = g_new (LbCrowd, 1);
  *self = (LbCrowd){ extent,
                     { steps[0], steps[1], steps[2] },
                     image ? lb_image_ref (image) : NULL,
                     .spots = g_ptr_array_new_with_free_func (free_spot) };
  for (int c = 0; image != NULL && c < image->info.channels; c++)
    {
      double median = 0;
      lb_image_quantiles (image, c, (double[]){ 0.5 }, 1, &median);
      self->ground += median;
    }
  return self;
}

void
lb_crowd_free (LbCrowd *self)
{
  g_clear_pointer (&self->image, lb_image_unref);
  g_ptr_array_unref (self->spots);
  g_free (self);
}

static void
measure_light (const LbCrowd *self, LbSpot *spot)
{
  double sum = 0, squares = 0;
  for (guint r = 0; self->image != NULL && r < spot->region->runs->len; r++)
    for (LbRun run = lb_region_runs (spot->region)[r]; run.length > 0; run.x++, run.length--)
      {
        double value = -self->ground;
        for (int c = 0; c < self->image->info.channels; c++)
          value += lb_image_value (self->image, run.x, run.y, run.z, c);
        if (isfinite (value * value))
          sum += value, squares += value * value;
      }
  spot->contrast = sum / spot->pixels;
  spot->relief = sqrt (squares / spot->pixels);
}

static void
measure_moments (LbSpot *spot, const double steps[3])
{
  const LbRegion *region = spot->region;
  const int corner[] = { region->box.x, region->box.y, region->box.z };
  double mean[3] = { 0 }, products[3][3] = { { 0 } };
  for (guint r = 0; r < region->runs->len; r++)
    {
      LbRun run = lb_region_runs (region)[r];
      double middle[] = { run.x - corner[0] + (run.length - 1) / 2.0, run.y - corner[1],
                          run.z - corner[2] };
      double share = run.length / spot->pixels;
      for (int a = 0; a < 3; a++)
        {
          mean[a] += share * middle[a];
          for (int b = 0; b < 3; b++)
            products[a][b] += share * middle[a] * middle[b];
          products[a][a] += share * pow (a == 0 ? run.length : 1, 2) / 12;
        }
    }
  for (int a = 0; a < 3; a++)
    {
      spot->centre[a] = spot->expected[a] = (corner[a] + mean[a]) * steps[a];
      for (int b = 0; b < 3; b++)
        spot->spread[a][b] = (products[a][b] - mean[a] * mean[b]) * steps[a] * steps[b];
    }
}

void
lb_crowd_reshape (const LbCrowd *self, LbSpot *spot, LbRegion *region)
{
  g_clear_pointer (&spot->region, lb_region_free);
  spot->region = region;
  if (region->pixels == 0)
    return;

  LbBox box = region->box;
  spot->pixels = (double) region->pixels;
  spot->diameter =
      lb_equivalent_diameter (spot->pixels, self->steps, self->extent.depth > 1 ? 3 : 2);
  measure_light (self, spot);
  spot->is_at_border = MIN (box.x, box.y) <= 1 || box.x + box.width >= self->extent.width - 1
                       || box.y + box.height >= self->extent.height - 1;
  measure_moments (spot, self->steps);
}

LbSpot *
lb_crowd_add (LbCrowd *self, LbRegion *region, LbSpotOrigin origin, int time_point)
{
  LbSpot *spot = g_new (LbSpot, 1);
  *spot = (LbSpot){
    .origin = origin, .time_point = time_point, .age = G_MAXINT, .index = self->spots->len
  };
  g_ptr_array_add (self->spots, spot);
  lb_crowd_reshape (self, spot, region);
  return spot;
}

static int
compare_x (gconstpointer a, gconstpointer b)
{
  double first = (*(LbSpot *const *) a)->centre[0], second = (*(LbSpot *const *) b)->centre[0];
  return (first > second) - (first < second);
}

void
lb_crowd_sort (LbCrowd *self)
{
  g_ptr_array_sort (self->spots, compare_x);
  for (guint i = 0; i < self->spots->len; i++)
    lb_crowd_spot (self, i)->index = i;
}

void
lb_crowd_sift (LbCrowd *self)
{
  g_autofree double *sizes = g_new (double, self->spots->len + 1);
  guint count = 0;
  for (guint i = 0; i < self->spots->len; i++)
    if (lb_crowd_spot (self, i)->evidence > 0 && !lb_crowd_spot (self, i)->is_at_border)
      sizes[count++] = lb_crowd_spot (self, i)->pixels;
  self->usual_pixels = lb_median (sizes, count);

  for (guint i = self->spots->len; i-- > 0;)
    {
      const LbSpot *spot = lb_crowd_spot (self, i);
      if (spot->origin == LB_SPOT_FOUND && spot->is_at_border
          && spot->pixels < SLIVER_SHARE * self->usual_pixels)
        g_ptr_array_remove_index_fast (self->spots, i);
    }
  lb_crowd_sort (self);
}

void
lb_crowd_find_neighbours (const LbCrowd *self, const double at[3], LbSpot *nearest[LB_NEIGHBOURS])
{
  double distances[LB_NEIGHBOURS];
  for (int n = 0; n < LB_NEIGHBOURS; n++)
    nearest[n] = NULL, distances[n] = INFINITY;
  gssize low = 0, high = self->spots->len;
  while (low < high)
    if (lb_crowd_spot (self, (low + high) / 2)->centre[0] < at[0])
      low = (low + high) / 2 + 1;
    else
      high = (low + high) / 2;

  for (int way = -1; way <= 1; way += 2)
    for (gssize i = way < 0 ? low - 1 : low; i >= 0 && i < self->spots->len; i += way)
      {
        LbSpot *other = lb_crowd_spot (self, i);
        if (fabs (other->centre[0] - at[0]) >= distances[LB_NEIGHBOURS - 1])
          break;
        double distance = lb_distance (other->centre, at);
        for (int n = LB_NEIGHBOURS - 1; n >= 0 && distance < distances[n]; n--)
          {
            if (n + 1 < LB_NEIGHBOURS)
              nearest[n + 1] = nearest[n], distances[n + 1] = distances[n];
            nearest[n] = other, distances[n] = distance;
          }
      }
}

LbRegion *
lb_spot_move (const LbSpot *spot, const LbCrowd *crowd, const double centre[3])
{
  int shift[3];
  for (int a = 0; a < 3; a++)
    shift[a] = (int) lround ((centre[a] - spot->centre[a]) / crowd->steps[a]);
  LbRegion *moved = lb_region_new (0);
  for (guint r = 0; r < spot->region->runs->len; r++)
    {
      LbRun run = lb_region_runs (spot->region)[r];
      LbBox box = { run.x + shift[0], run.y + shift[1], run.z + shift[2], run.length, 1, 1 };
      box = lb_box_intersect (box, lb_box_whole (crowd->extent));
      if (!lb_box_is_empty (box))
        lb_region_add (moved, (LbRun){ box.x, box.y, box.z, box.width });
    }
  return moved;
}

void
lb_spot_link (LbSpot *spot, LbSpot *before)
{
  g_assert (spot->before == NULL && before->after[1] == NULL);
  spot->before = before, spot->has_past = TRUE;
  before->after[before->after[0] != NULL] = spot;
}

void
lb_spot_unlink (LbSpot *spot)
{
  LbSpot *before = spot->before;
  if (before == NULL)
    return;
  before->after[0] = before->after[before->after[0] == spot];
  before->after[1] = spot->before = NULL;
  spot->has_past = FALSE;
}

guint64
lb_regions_count_common (const LbRegion *a, const LbRegion *b, int dx, int dy)
{
  guint64 count = 0;
  for (guint i = 0, j = 0; i < a->runs->len && j < b->runs->len;)
    {
      LbRun p = lb_region_runs (a)[i], q = lb_region_runs (b)[j];
      p.x += dx, p.y += dy;
      int order = p.z != q.z ? p.z - q.z : p.y - q.y;
      if (order == 0)
        {
          count += MAX (MIN (p.x + p.length, q.x + q.length) - MAX (p.x, q.x), 0);
          order = p.x + p.length - (q.x + q.length);
        }
      i += order <= 0, j += order > 0;
    }
  return count;
}

double
lb_median (double *values, guint count)
{
  lb_sort_doubles (values, count);
  return count > 0 ? (values[(count - 1) / 2] + values[count / 2]) / 2 : 0;
}
