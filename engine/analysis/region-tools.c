#include "analysis/region-tools.h"

LbRegion *
lb_region_duplicate (const LbRegion *region)
{
  LbRegion *copy = g_memdup2 (region, sizeof *region);
  copy->runs = g_array_copy (region->runs);
  return copy;
}

static inline gboolean
precedes (LbRun a, LbRun b)
{
  return a.z != b.z ? a.z < b.z : a.y != b.y ? a.y < b.y : a.x < b.x;
}

LbRegion *
lb_region_join (const LbRegion *first, const LbRegion *second)
{
  LbRegion *both = lb_region_new (first->label);
  const LbRun *a = lb_region_runs (first), *a_end = a + first->runs->len;
  const LbRun *b = lb_region_runs (second), *b_end = b + second->runs->len;
  g_array_set_size (both->runs, first->runs->len + second->runs->len);
  LbRun *runs = &g_array_index (both->runs, LbRun, 0);
  guint count = 0;
  while (a < a_end || b < b_end)
    {
      LbRun run = b == b_end || (a < a_end && precedes (*a, *b)) ? *a++ : *b++;
      LbRun *last = count > 0 ? &runs[count - 1] : NULL;
      if (last != NULL && last->z == run.z && last->y == run.y && last->x + last->length == run.x)
        last->length += run.length;
      else
        runs[count++] = run;
    }
  g_array_set_size (both->runs, count);
  both->pixels = first->pixels + second->pixels;
  both->box = lb_box_union (first->box, second->box);
  return both;
}

void
lb_region_mark (const LbRegion *region, LbExtent extent, guint8 *plane, guint8 value)
{
  for (guint i = 0; i < region->runs->len; i++)
    {
      LbRun run = lb_region_runs (region)[i];
      memset (plane + lb_box_offset (lb_box_whole (extent), run.x, run.y, run.z), value,
              run.length);
    }
}

guint64
lb_region_count_marked (const LbRegion *region, LbExtent extent, const guint8 *plane)
{
  guint64 count = 0;
  for (guint r = 0; r < region->runs->len; r++)
    {
      LbRun run = lb_region_runs (region)[r];
      const guint8 *row = plane + lb_box_offset (lb_box_whole (extent), run.x, run.y, run.z);
      for (int x = 0; x < run.length; x++)
        count += row[x] != 0;
    }
  return count;
}

double
lb_equivalent_diameter (double pixels, const double steps[3], int dimensions)
{
  double area = pixels * steps[0] * steps[1];
  return dimensions == 3 ? cbrt (6 * area * steps[2] / G_PI) : sqrt (4 * area / G_PI);
}

float
lb_float_box_interpolate (const LbFloatBox *self, const double at[3])
{
  LbBox box = self->box;
  int first[] = { box.x, box.y, box.z }, sides[] = { box.width, box.height, box.depth };
  gsize strides[] = { 1, box.width, (gsize) box.width * box.height }, next[3], offset = 0;
  float beyond[3], slices[2];
  for (int a = 0; a < 3; a++)
    {
      double place = CLAMP (at[a] - first[a], 0, sides[a] - 1);
      offset += (int) place * strides[a];
      beyond[a] = (float) (place - (int) place);
      next[a] = beyond[a] > 0 ? strides[a] : 0;
    }
  for (int k = 0; k < 2; k++)
    {
      const float *top = self->values + offset + k * next[2], *bottom = top + next[1];
      slices[k] = (1 - beyond[1]) * (top[0] + beyond[0] * (top[next[0]] - top[0]))
                  + beyond[1] * (bottom[0] + beyond[0] * (bottom[next[0]] - bottom[0]));
    }
  return slices[0] + beyond[2] * (slices[1] - slices[0]);
}

LbRegion *
lb_region_regrid (const LbRegion *region, LbExtent from, LbExtent to, GError **error)
{
  static const double even[] = { 1, 1, 1 };
  double zoom[] = { (double) to.width / from.width, (double) to.height / from.height,
                    (double) to.depth / from.depth };
  LbBox old = lb_box_surround (region->box, 2, even, lb_box_whole (from));
  LbBox box = { (int) (region->box.x * zoom[0]),          (int) (region->box.y * zoom[1]),
                (int) (region->box.z * zoom[2]),          (int) (region->box.width * zoom[0]) + 2,
                (int) (region->box.height * zoom[1]) + 2, (int) (region->box.depth * zoom[2]) + 2 };
  box = lb_box_intersect (box, lb_box_whole (to));
  if (!lb_memory_check (4.0 * (double) lb_extent_count (lb_box_extent (old))
                            + 64.0 * box.height * box.depth,
                        error))
    return NULL;

  g_auto (LbFloatBox) mask = lb_float_box_new (old, region, 1, 0);
  if (lb_extent_equal (from, to))
    return lb_float_box_above (&mask, 0.5f, region->label);
  if (zoom[0] > 1) /* or the coarse pixels would show as steps */
    lb_float_box_blur (&mask, 0.6, (double[]){ 1, 1, zoom[2] > 1 ? 1 : 100 });

  LbRegion *result = lb_region_new (region->label);
  for (int z = box.z; z < box.z + box.depth; z++)
    for (int y = box.y; y < box.y + box.height; y++)
      for (int x = box.x; x < box.x + box.width; x++)
        {
          double at[] = { (x + 0.5) / zoom[0] - 0.5, (y + 0.5) / zoom[1] - 0.5,
                          (z + 0.5) / zoom[2] - 0.5 };
          if (lb_float_box_interpolate (&mask, at) >= 0.5f)
            lb_region_add (result, (LbRun){ x, y, z, 1 });
        }
  return result;
}
