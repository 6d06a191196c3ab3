#include "analysis/find/scale-space.h"

#define FLAT_DIAMETER 22.0
#define SOLID_DIAMETER 14.0
/* Shrinking by less would blur, and save little. */
#define LEAST_SHRINK 0.85

void
lb_scale_space_free (LbScaleSpace *self)
{
  for (int s = 0; s < LB_N_SCALES; s++)
    g_free (self->brightness[s]);
  for (int s = 0; s < 2; s++)
    {
      g_free (self->texture[s]);
      g_free (self->tint[0][s]);
      g_free (self->tint[1][s]);
    }
  g_free (self->slope);
  g_free (self);
}

static void
lay_out (LbScaleSpace *self, const LbImageInfo *info, double diameter)
{
  double steps[3], finest = INFINITY;
  lb_relative_steps (info->geometry.spacing, info->extent, steps);
  self->dimensions = info->extent.depth > 1 ? 3 : 2;
  double side = diameter / (self->dimensions == 3 ? SOLID_DIAMETER : FLAT_DIAMETER);
  int sides[] = { info->extent.width, info->extent.height, info->extent.depth };
  for (int a = 0; a < self->dimensions; a++)
    {
      int cells =
          steps[a] < LEAST_SHRINK * side ? (int) ceil (sides[a] * steps[a] / side) : sides[a];
      steps[a] *= (double) sides[a] / cells;
      sides[a] = cells;
      finest = MIN (finest, steps[a]);
    }
  for (int a = 0; a < 3; a++)
    self->steps[a] = a < self->dimensions ? steps[a] / finest : 1;
  self->image_extent = info->extent;
  self->extent = (LbExtent){ sides[0], sides[1], sides[2] };
  self->count = lb_extent_count (self->extent);
  self->shrink = 1 / finest;
  self->diameter = CLAMP (diameter / finest, 3, 2 * FLAT_DIAMETER);

  static const double least[] = { 0.6, 1, 1.6, 2.5, 6 }, share[] = { 0.03, 0.06, 0.12, 0.25, 0.7 };
  for (int s = 0; s < LB_N_SCALES; s++)
    self->sigmas[s] = MAX (least[s], share[s] * self->diameter);
}

static void
blur (const LbScaleSpace *self, float *plane, double sigma)
{
  LbFloatBox box = lb_scale_space_box (self, plane);
  lb_float_box_blur (&box, sigma, self->steps);
}

static gboolean
blur_copy (const LbScaleSpace *self, const float *plane, double sigma, float **copy, LbJob *job,
           GError **error)
{
  if (!lb_job_check (job, error) || (*copy = lb_try_new (float, self->count, error)) == NULL)
    return FALSE;
  memcpy (*copy, plane, self->count * sizeof *plane);
  blur (self, *copy, sigma);
  return TRUE;
}

static gboolean
read_channels (LbScaleSpace *self, const LbImage *image, const LbLevels *levels, LbJob *job,
               GError **error)
{
  float **planes[] = { &self->brightness[0], &self->tint[0][0], &self->tint[1][0] };
  for (int c = 0; c < (lb_levels_are_grey (levels) ? 1 : 3); c++)
    {
      *planes[c] =
          lb_levels_read (levels, image, c, lb_box_whole (self->image_extent), self->extent, error);
      if (*planes[c] == NULL || !lb_job_check (job, error))
        return FALSE;
    }
  if (lb_levels_are_grey (levels))
    return TRUE;

  for (gsize i = 0; i < self->count; i++)
    {
      float red = self->brightness[0][i], green = self->tint[0][0][i], blue = self->tint[1][0][i];
      self->brightness[0][i] = (red + green + blue) / 3;
      self->tint[0][0][i] = red - green;
      self->tint[1][0][i] = (red + green) / 2 - blue;
    }
  for (int t = 0; t < 2; t++)
    {
      if (!blur_copy (self, self->tint[t][0], self->sigmas[3], &self->tint[t][1], job, error))
        return FALSE;
      blur (self, self->tint[t][0], self->sigmas[1]);
    }
  return TRUE;
}

static void
measure_slope (LbScaleSpace *self)
{
  LbExtent extent = self->extent;
  gssize row = extent.width, slice = row * extent.height;
  float gains[3];
  for (int a = 0; a < 3; a++)
    gains[a] = (float) (0.5 / self->steps[a]);
  const float *at = self->brightness[0];
  float *slope = self->slope;
  for (int z = 0; z < extent.depth; z++)
    for (int y = 0; y < extent.height; y++)
      for (int x = 0; x < extent.width; x++, at++)
        {
          float dx = gains[0] * (at[x + 1 < extent.width] - at[-(x > 0)]);
          float dy = gains[1] * (at[row * (y + 1 < extent.height)] - at[-row * (y > 0)]);
          float dz = gains[2] * (at[slice * (z + 1 < extent.depth)] - at[-slice * (z > 0)]);
          *slope++ = sqrtf (dx * dx + dy * dy + dz * dz);
        }
}

LbScaleSpace *
lb_scale_space_new (const LbImage *image, const LbLevels *levels, double diameter, LbJob *job,
                    GError **error)
{
  g_autoptr (LbScaleSpace) self = g_new0 (LbScaleSpace, 1);
  lay_out (self, &image->info, diameter);
  if (self->count > G_MAXINT32)
    {
      lb_fail (error, LB_ERROR_TOO_LARGE,
               _ ("The image is too large to search for objects so small"));
      return NULL;
    }
  if (!read_channels (self, image, levels, job, error))
    return NULL;

  for (int s = 1; s < LB_N_SCALES; s++)
    if (!blur_copy (self, self->brightness[0], self->sigmas[s], &self->brightness[s], job, error))
      return NULL;
  blur (self, self->brightness[0], self->sigmas[0]);
  if ((self->slope = lb_try_new (float, self->count, error)) == NULL)
    return NULL;
  measure_slope (self);
  for (int s = 0; s < 2; s++)
    if (!blur_copy (self, self->slope, self->sigmas[2 + s], &self->texture[s], job, error))
      return NULL;
  return g_steal_pointer (&self);
}
