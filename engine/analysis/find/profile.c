#include "analysis/find/profile.h"

LbPixelFeatures *
lb_pixel_features_new (const LbScaleSpace *space, const float *inside, const float *outline,
                       GError **error)
{
  LbPixelFeatures *features = lb_try_new (LbPixelFeatures, space->count, error);
  float *const *brightness = space->brightness;
  for (gsize i = 0; features != NULL && i < space->count; i++)
    features[i] = (LbPixelFeatures){
      brightness[0][i],
      space->tint[0][0] ? space->tint[0][0][i] : 0,
      space->tint[1][0] ? space->tint[1][0][i] : 0,
      sqrtf (space->slope[i]),
      sqrtf (fabsf (brightness[0][i] - brightness[1][i])),
      brightness[1][i] - brightness[4][i],
      inside ? inside[i] : 0,
      outline ? outline[i] : 0,
    };
  return features;
}

/* The ellipsoid with the region's second moments tells its elongation and irregularity. */
static void
measure_shape (LbProfile *self, const LbRegion *region, const LbScaleSpace *space)
{
  double sums[3] = { 0 }, m[3][3] = { 0 }, pixels = (double) region->pixels;
  for (guint i = 0; i < region->runs->len; i++)
    {
      LbRun run = lb_region_runs (region)[i];
      double n = run.length;
      double at[] = { run.x - region->box.x + (n - 1) / 2, run.y - region->box.y,
                      run.z - region->box.z };
      for (int a = 0; a < 3; a++)
        {
          sums[a] += n * at[a];
          for (int b = 0; b <= a; b++)
            m[a][b] += n * at[a] * at[b];
        }
      m[0][0] += n * (n * n - 1) / 12;
    }
  for (int a = 0; a < 3; a++)
    for (int b = 0; b <= a; b++)
      m[b][a] = m[a][b] = ((m[a][b] - sums[a] * sums[b] / pixels) / pixels + (a == b) / 12.0)
                          * space->steps[a] * space->steps[b];

  int d = space->dimensions;
  double normal[3];
  lb_cross (m[0], m[1], normal);
  double variance = d == 3 ? cbrt (lb_dot (normal, m[2])) : sqrt (normal[2]);
  double trace = m[0][0] + m[1][1] + (d == 3 ? m[2][2] : 0);
  double diameter = lb_equivalent_diameter (pixels, space->steps, d);
  self->size = (float) log (diameter / space->diameter);
  self->elongation = (float) sqrt (fmax (log (trace / d / variance), 0));
  self->irregularity =
      (float) sqrt (fmax (log (4 * (d + 2) * variance / (diameter * diameter)), 0));
}

typedef struct
{
  LbPixelFeatures inner, edge, outer, squares, step, absolute_step;
  float area, border;
} Faces;

/* The faces that look one way along one axis. */
typedef struct
{
  gssize stride;
  int reach;
  float area, gain;
} Direction;

/* There are @ahead pixels from @at to the border, and @behind the other way. */
static inline void
add_face (Faces *self, const LbPixelFeatures *at, const Direction *way, int ahead, int behind)
{
  if (ahead == 0)
    {
      self->border += way->area;
      return;
    }
  LbPixelFeatures edge = (at[0] + at[way->stride]) / 2,
                  step = (at[0] - at[way->stride]) * way->gain;
  self->area += way->area;
  self->inner += at[-way->stride * MIN (way->reach, behind)] * way->area;
  self->outer += at[way->stride * MIN (way->reach + 1, ahead)] * way->area;
  self->edge += edge * way->area;
  self->squares += edge * edge * way->area;
  self->step += step;
  for (int c = 0; c < LB_N_PIXEL_FEATURES; c++)
    self->absolute_step[c] += fabsf (step[c]);
}

static void
measure_faces (Faces *faces, const LbRegion *region, const LbScaleSpace *space,
               const LbPixelFeatures *features, const guint8 *is_member)
{
  LbExtent extent = space->extent;
  int sides[] = { extent.width, extent.height, extent.depth };
  gssize strides[] = { 1, extent.width, (gssize) extent.width * extent.height };
  double voxel = space->steps[0] * space->steps[1] * space->steps[2];
  for (int k = 0; k < 2 * space->dimensions; k++)
    {
      int a = k / 2;
      gboolean is_forward = k % 2;
      double step = space->steps[a];
      Direction way = { is_forward ? strides[a] : -strides[a],
                        (int) round (MAX (1, space->diameter / 10) / step), (float) (voxel / step),
                        (float) (voxel / step / step) };
      for (guint r = 0; r < region->runs->len; r++)
        {
          LbRun run = lb_region_runs (region)[r];
          if (a == 0)
            run.x += is_forward ? run.length - 1 : 0, run.length = 1;
          int place = a == 0 ? run.x : a == 1 ? run.y : run.z;
          int ahead = is_forward ? sides[a] - 1 - place : place;
          gssize first = (gssize) lb_scale_space_index (space, run.x, run.y, run.z);
          for (gssize i = first; i < first + run.length; i++)
            if (ahead == 0 || !is_member[i + way.stride])
              add_face (faces, features + i, &way, ahead, sides[a] - 1 - ahead);
        }
    }
}

LbProfile
lb_profile_measure (const LbRegion *region, const LbScaleSpace *space,
                    const LbPixelFeatures *features, guint8 *scratch)
{
  LbPixelFeatures sum = { 0 }, squares = { 0 };
  for (guint r = 0; r < region->runs->len; r++)
    {
      LbRun run = lb_region_runs (region)[r];
      const LbPixelFeatures *row = features + lb_scale_space_index (space, run.x, run.y, run.z);
      for (int x = 0; x < run.length; x++)
        sum += row[x], squares += row[x] * row[x];
    }
  Faces faces = { 0 };
  lb_region_mark (region, space->extent, scratch, 1);
  measure_faces (&faces, region, space, features, scratch);
  lb_region_mark (region, space->extent, scratch, 0);

  float pixels = (float) region->pixels, area = MAX (faces.area, 1e-3f);
  LbProfile self = {
    .mean = sum / pixels,
    .inner = faces.inner / area,
    .edge = faces.edge / area,
    .outer = faces.outer / area,
    .step = faces.step / area,
    .absolute_step = faces.absolute_step / area,
    .border = faces.border / (area + faces.border),
  };
  for (int c = 0; c < LB_N_PIXEL_FEATURES; c++)
    {
      self.spread[c] = sqrtf (fabsf (squares[c] / pixels - self.mean[c] * self.mean[c]));
      self.edge_spread[c] = sqrtf (fabsf (faces.squares[c] / area - self.edge[c] * self.edge[c]));
    }
  measure_shape (&self, region, space);
  double diameter = space->diameter * exp ((double) self.size);
  double of_ball = space->dimensions == 3 ? 1.5 * G_PI * diameter * diameter : 4 * diameter;
  self.roughness = (float) log ((area + faces.border) / of_ball);
  return self;
}
