#include "analysis/float-box.h"

#include "core/floats.h"

LbFloatBox
lb_float_box_new (LbBox box, const LbRegion *region, float inside, float outside)
{
  if (!lb_memory_reserve ((double) box.width * box.height * box.depth * sizeof (float)))
    return (LbFloatBox){ 0 };

  gsize count = lb_extent_count (lb_box_extent (box));
  LbFloatBox self = { box, count, g_new (float, count) };
  for (gsize i = 0; i < count; i++)
    self.values[i] = outside;
  if (region != NULL)
    lb_float_box_fill (&self, region, inside);
  return self;
}

void
lb_float_box_fill (LbFloatBox *self, const LbRegion *region, float value)
{
  for (guint i = 0; i < region->runs->len; i++)
    {
      LbRun run = lb_region_runs (region)[i];
      float *row = self->values + lb_box_offset (self->box, run.x, run.y, run.z);
      for (int x = 0; x < run.length; x++)
        row[x] = value;
    }
}

void
lb_float_box_clear (LbFloatBox *self)
{
  g_clear_pointer (&self->values, g_free);
}

void
lb_relative_steps (const double *spacing, LbExtent extent, double steps[3])
{
  double finest = spacing ? MIN (spacing[0], spacing[1]) : 1;
  if (spacing != NULL && extent.depth > 1)
    finest = MIN (finest, spacing[2]);
  for (int a = 0; a < 3; a++)
    steps[a] = spacing ? spacing[a] / finest : 1;
}

void
lb_float_box_distance (LbFloatBox *self, const double steps[3])
{
  lb_floats_distance (self->values, lb_box_extent (self->box), steps);
}

void
lb_float_box_blur (LbFloatBox *self, double sigma, const double steps[3])
{
  lb_floats_blur (self->values, lb_box_extent (self->box), sigma, steps);
}

LbRegion *
lb_float_box_above (const LbFloatBox *self, float level, LbLabel label)
{
  LbRegion *region = lb_region_new (label);
  LbBox box = self->box;
  const float *row = self->values;
  for (int z = box.z; z < box.z + box.depth; z++)
    for (int y = box.y; y < box.y + box.height; y++, row += box.width)
      for (int x = 0; x < box.width; x++)
        {
          int first = x;
          while (x < box.width && row[x] > level)
            x++;
          if (x > first)
            lb_region_add (region, (LbRun){ box.x + first, y, z, x - first });
        }
  return region;
}

LbFloatBox
lb_region_depth (const LbRegion *region, LbBox within, const double steps[3])
{
  LbBox box = lb_box_surround (region->box, 1, (double[]){ 1, 1, 1 }, within);
  LbFloatBox depth = lb_float_box_new (box, region, INFINITY, 0);
  lb_float_box_distance (&depth, steps);
  return depth;
}

float
lb_region_paint_core (const LbRegion *piece, const double steps[3], double share, double least,
                      LbTileMap *cores)
{
  g_auto (LbFloatBox) depth = lb_region_depth (piece, lb_box_whole (cores->extent), steps);
  float deepest = 0;
  for (gsize i = 0; i < depth.count; i++)
    deepest = fmaxf (deepest, depth.values[i]);
  if (isinf (deepest))
    deepest = 1;

  double level = MIN (MAX (share * deepest, least), 0.75 * deepest);
  g_autoptr (LbRegion) core = lb_float_box_above (&depth, (float) level, piece->label);
  lb_region_paint (core, cores, piece->label);
  return deepest;
}

LbBox
lb_box_surround (LbBox box, double distance, const double steps[3], LbBox within)
{
  int margin[3];
  for (int a = 0; a < 3; a++)
    margin[a] = (int) fmin (ceil (distance / steps[a]), LB_MAX_SIDE);
  LbBox grown = {
    box.x - margin[0],         box.y - margin[1],          box.z - margin[2],
    box.width + 2 * margin[0], box.height + 2 * margin[1], box.depth + 2 * margin[2]
  };
  return lb_box_intersect (grown, within);
}
