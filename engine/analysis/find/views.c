#include "analysis/find/views.h"

/* In the network's pixels. Small views cost less for each pixel, and far less for each prompt. */
#define OBJECT_WIDTH 40.0
#define LEAST_OBJECT_WIDTH 28.0
#define LARGEST_VIEW 640
#define SMALLEST_VIEW 384
#define OVERLAP 96
#define POOLED_POINTS 24

static int
count_views (int length, double side, double overlap)
{
  return MAX ((int) ceil ((length - overlap) / (side - overlap)), 1);
}

LbViews
lb_views_lay_out (LbNetwork *network, const LbImage *image, const LbLevels *levels, double diameter)
{
  LbExtent extent = image->info.extent;
  int longer = MAX (extent.width, extent.height);
  double zoom = MIN (OBJECT_WIDTH / diameter, CLAMP (LEAST_OBJECT_WIDTH / diameter, 1.9, 4));
  double overlap = OVERLAP / zoom;
  int count = count_views (longer, LARGEST_VIEW / zoom, overlap);
  int side = MIN ((int) ceil ((longer - overlap) / count + overlap), longer);
  int size = (int) round (side * zoom / LB_NETWORK_SIZE_STEP) * LB_NETWORK_SIZE_STEP;
  overlap = MIN (overlap, side / 2.0);
  return (LbViews){ network,
                    image,
                    levels,
                    side,
                    CLAMP (size, SMALLEST_VIEW, LARGEST_VIEW),
                    count_views (extent.width, side, overlap),
                    count_views (extent.height, side, overlap) };
}

static int
start_of (int index, int count, int side, int length)
{
  return count > 1 ? (int) ((gint64) index * (length - side) / (count - 1)) : 0;
}

static int
core_start_of (int index, int count, int side, int length)
{
  if (index == 0 || index == count)
    return index == 0 ? 0 : length;
  return (start_of (index - 1, count, side, length) + side + start_of (index, count, side, length))
         / 2;
}

LbBox
lb_views_core (const LbViews *self, int index)
{
  LbExtent extent = self->image->info.extent;
  int x[2], y[2];
  for (int k = 0; k < 2; k++)
    {
      x[k] = core_start_of (index % self->columns + k, self->columns, self->side, extent.width);
      y[k] = core_start_of (index / self->columns + k, self->rows, self->side, extent.height);
    }
  return (LbBox){ x[0], y[0], 0, x[1] - x[0], y[1] - y[0], 1 };
}

void
lb_view_free (LbView *self)
{
  g_clear_pointer (&self->encoding, lb_encoding_unref);
  g_free (self->coarse);
  g_free (self->middle);
  g_free (self);
}

/* Beyond the image, its last row and column repeat. */
static gboolean
read_square (const LbViews *self, LbBox square, int side, float *rgb, GError **error)
{
  LbBox box = lb_box_intersect (square, lb_box_whole (self->image->info.extent));
  LbExtent extent = { MAX ((int) ((gint64) box.width * side / square.width), 1),
                      MAX ((int) ((gint64) box.height * side / square.height), 1), 1 };
  for (int c = 0; c < 3; c++)
    {
      g_autofree float *plane = lb_levels_read (self->levels, self->image, c, box, extent, error);
      if (plane == NULL)
        return FALSE;
      for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
          {
            float value =
                plane[MIN (y, extent.height - 1) * extent.width + MIN (x, extent.width - 1)];
            rgb[3 * (y * side + x) + c] = CLAMP (value, 0, 1);
          }
    }
  return TRUE;
}

LbView *
lb_views_encode (const LbViews *self, int index, LbJob *job, GError **error)
{
  LbExtent extent = self->image->info.extent;
  g_autoptr (LbView) view = g_new0 (LbView, 1);
  view->box = (LbBox){ start_of (index % self->columns, self->columns, self->side, extent.width),
                       start_of (index / self->columns, self->rows, self->side, extent.height),
                       0,
                       self->side,
                       self->side,
                       1 };
  view->core = lb_views_core (self, index);

  int side = MIN (self->side, self->size);
  g_autofree float *rgb = lb_try_new (float, (gsize) 3 * side * side, error);
  if (rgb == NULL || !read_square (self, view->box, side, rgb, error))
    return NULL;
  view->encoding =
      lb_network_encode (self->network, &(LbNetworkView){ rgb, side, side, self->size },
                         job ? lb_job_get_cancellable (job) : NULL, error);
  if (view->encoding == NULL
      || !(view->coarse = lb_encoding_read_features (view->encoding, LB_FEATURES_COARSE, error))
      || !(view->middle = lb_encoding_read_features (view->encoding, LB_FEATURES_MIDDLE, error)))
    return NULL;
  if (view->coarse->channels != LB_VIEW_COARSE_FEATURES
      || view->coarse->channels + view->middle->channels != LB_VIEW_FEATURES)
    {
      lb_fail (error, LB_ERROR_INVALID, _ ("The network %s is not of the kind that finding needs"),
               lb_network_get_name (self->network));
      return NULL;
    }
  return g_steal_pointer (&view);
}

/* @across and @down run from 0 to 1 over the view. */
static void
add_interpolated (const LbFeatureMap *map, double across, double down, float weight,
                  float *restrict sums)
{
  double x = CLAMP (across * map->side - 0.5, 0, map->side - 1.001);
  double y = CLAMP (down * map->side - 0.5, 0, map->side - 1.001);
  for (int k = 0; k < 4; k++)
    {
      int column = (int) x + k % 2, row = (int) y + k / 2;
      float share = weight * (float) ((1 - fabs (x - column)) * (1 - fabs (y - row)));
      const float *values = map->values + ((gsize) row * map->side + column) * map->channels;
      for (int c = 0; c < (map->channels & ~3); c++)
        sums[c] += share * values[c];
    }
}

void
lb_view_add_features (const LbView *self, double x, double y, float weight, float *sums)
{
  double across = (x - self->box.x) / self->box.width, down = (y - self->box.y) / self->box.height;
  add_interpolated (self->coarse, across, down, weight, sums);
  add_interpolated (self->middle, across, down, weight, sums + LB_VIEW_COARSE_FEATURES);
}

void
lb_view_pool_features (const LbView *self, const LbRegion *region, float *means)
{
  memset (means, 0, LB_VIEW_FEATURES * sizeof *means);
  guint64 before = 0;
  const LbRun *run = lb_region_runs (region);
  float count = 0;
  for (guint64 n = 0; n < POOLED_POINTS && region->pixels > 0; n++)
    {
      guint64 pixel = (2 * n + 1) * region->pixels / POOLED_POINTS / 2;
      while (before + run->length <= pixel)
        before += run++->length;
      double x = run->x + (double) (pixel - before) + 0.5, y = run->y + 0.5;
      if (lb_box_holds (self->box, x, y))
        lb_view_add_features (self, x, y, 1, means), count++;
    }
  for (int c = 0; count > 0 && c < LB_VIEW_FEATURES; c++)
    means[c] /= count;
}
