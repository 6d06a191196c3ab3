/* A watershed of the distance from the outline. Pixels are visited from the deepest outwards; each
 * joins the basin of its deepest neighbour, and two basins that meet with no real neck become one.
 */
#include "analysis/watershed.h"

#include "analysis/float-box.h"

/* A neck is real when it is narrower than the smaller bulge by this share, and by this many pixels.
 */
#define NECK_SHARE 0.1f
#define NECK_PIXELS 0.5f
#define DEPTH_SIGMA 0.8

typedef struct
{
  float depth;
  int x, y, z;
} Pixel;

typedef struct
{
  guint parent;
  float peak;
  LbRegion *region;
} Basin;

typedef struct
{
  LbFloatBox depth;
  guint *basin_at; /* 0 until visited */
  GArray *basins;  /* deepest first, after an unused one */
} Flood;

static int
compare_depths (gconstpointer a, gconstpointer b)
{
  float first = ((const Pixel *) a)->depth, second = ((const Pixel *) b)->depth;
  return (first < second) - (first > second);
}

static GArray *
list_deepest_first (const LbRegion *piece, const LbFloatBox *depth)
{
  GArray *pixels = g_array_sized_new (FALSE, FALSE, sizeof (Pixel), (guint) piece->pixels);
  for (guint i = 0; i < piece->runs->len; i++)
    {
      LbRun run = lb_region_runs (piece)[i];
      const float *row = depth->values + lb_box_offset (depth->box, run.x, run.y, run.z);
      for (int x = 0; x < run.length; x++)
        g_array_append_vals (pixels, &(Pixel){ row[x], run.x + x, run.y, run.z }, 1);
    }
  g_array_sort (pixels, compare_depths);
  return pixels;
}

static Basin *
find_root (const Flood *flood, guint index)
{
  Basin *basins = &g_array_index (flood->basins, Basin, 0);
  while (basins[index].parent != index)
    index = basins[index].parent = basins[basins[index].parent].parent;
  return &basins[index];
}

static void
meet (Flood *flood, guint first, guint second, float neck)
{
  Basin *a = find_root (flood, first), *b = find_root (flood, second);
  Basin *deeper = MIN (a, b), *shallower = MAX (a, b);
  if (shallower->peak - neck < MAX (NECK_SHARE * shallower->peak, NECK_PIXELS))
    shallower->parent = deeper->parent;
}

static void
visit (Flood *flood, Pixel pixel)
{
  LbBox box = flood->depth.box;
  LbBox near = lb_box_intersect ((LbBox){ pixel.x - 1, pixel.y - 1, pixel.z - 1, 3, 3, 3 }, box);
  guint own = 0;
  float deepest = -INFINITY;
  for (int z = near.z; z < near.z + near.depth; z++)
    for (int y = near.y; y < near.y + near.height; y++)
      for (int x = near.x; x < near.x + near.width; x++)
        {
          gsize at = lb_box_offset (box, x, y, z);
          guint other = flood->basin_at[at];
          if (other != 0 && own != 0 && other != own)
            meet (flood, own, other, pixel.depth);
          if (other != 0 && flood->depth.values[at] > deepest)
            own = other, deepest = flood->depth.values[at];
        }

  if (own == 0)
    {
      own = flood->basins->len;
      g_array_append_vals (flood->basins, &(Basin){ own, pixel.depth }, 1);
    }
  flood->basin_at[lb_box_offset (box, pixel.x, pixel.y, pixel.z)] = own;
}

static GPtrArray *
collect_basins (Flood *flood, const LbRegion *piece)
{
  GPtrArray *parts = g_ptr_array_new_with_free_func ((GDestroyNotify) lb_region_free);
  for (guint i = 0; i < piece->runs->len; i++)
    {
      LbRun run = lb_region_runs (piece)[i];
      const guint *row = flood->basin_at + lb_box_offset (flood->depth.box, run.x, run.y, run.z);
      for (int x = 0; x < run.length; x++)
        {
          Basin *basin = find_root (flood, row[x]);
          if (basin->region == NULL)
            g_ptr_array_add (parts, basin->region = lb_region_new (piece->label));
          lb_region_add (basin->region, (LbRun){ run.x + x, run.y, run.z, 1 });
        }
    }
  return parts;
}

GPtrArray *
lb_region_part_at_necks (const LbRegion *piece, LbBox within, const double steps[3])
{
  g_auto (LbFloatBox) depth = lb_region_depth (piece, within, steps);
  /* Sorting copies the pixels. */
  if (depth.values == NULL
      || !lb_memory_reserve ((double) depth.count * sizeof (guint)
                             + 2.0 * (double) piece->pixels * sizeof (Pixel)))
    return g_ptr_array_new_with_free_func ((GDestroyNotify) lb_region_free);
  if (isinf (depth.values[0]))
    return lb_region_split (piece, LB_TOUCH_CORNERS); /* it fills the image */
  lb_float_box_blur (&depth, DEPTH_SIGMA, steps);

  g_autofree guint *basin_at = g_new0 (guint, depth.count);
  g_autoptr (GArray) basins = g_array_new (FALSE, TRUE, sizeof (Basin));
  Flood flood = { depth, basin_at, g_array_set_size (basins, 1) };
  g_autoptr (GArray) pixels = list_deepest_first (piece, &depth);
  for (guint i = 0; i < pixels->len; i++)
    visit (&flood, g_array_index (pixels, Pixel, i));
  return collect_basins (&flood, piece);
}
