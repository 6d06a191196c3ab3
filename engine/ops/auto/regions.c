/* Superpixels that are fine at the strokes and widen with the distance from them, so that an
 * object is covered by about as many regions whatever its size. */
#include "ops/auto/graph.h"

#include <math.h>
#include <string.h>

#define FINEST_WIDTH 2.0F
#define N_BUCKETS 1024
#define BUCKETS_PER_UNIT 96.0F

typedef struct
{
  float width;     /* of the widest regions, as a multiple of the usual */
  float roundness; /* the difference in colour that counts as a region's width, in mean gradients */
} Layout;

static const Layout layouts[LB_AUTO_LAYOUTS] = { { 0.85F, 2.5F }, { 1.4F, 3.5F }, { 1.1F, 5.0F } };

typedef struct
{
  float color[LB_AUTO_COLORS];
  float position[3];
  float count;
  float inverse_width2;
} Region;

typedef struct
{
  gint32 cell;
  gint32 region;
  gint32 next;
} Claim;

typedef struct
{
  const LbAutoRaster *raster;
  float *wanted; /* the width that a region should have, at each cell */
  GArray *regions;
  Claim *claims;
  gint32 n_claims;
  gint32 heads[N_BUCKETS];
  int lowest;
} Growth;

static gboolean
is_volume (const LbAutoRaster *raster)
{
  return raster->size[2] > 1;
}

/* Limits how fast @values may rise along one axis. */
static void
limit_slope (float *values, gsize total, gsize stride, int count, float rise)
{
  for (float *block = values; block < values + total; block += stride * count)
    {
      for (gsize i = stride; i < stride * count; i++)
        block[i] = MIN (block[i], block[i - stride] + rise);
      for (gsize i = stride * (count - 1); i-- > 0;)
        block[i] = MIN (block[i], block[i + stride] + rise);
    }
}

static float *
plan_widths (const LbAutoRaster *raster, const LbAutoStroke *strokes, float widest)
{
  gsize total = lb_auto_count_cells (raster->size), stride = 1;
  float slope = is_volume (raster) ? 0.14F : 0.1F;
  float *wanted = g_new (float, total);

  for (gsize i = 0; i < total; i++)
    {
      gint32 mark = raster->marks[i];

      if (mark == 0 && raster->start != NULL)
        mark = raster->start[i];
      wanted[i] = widest;
      if (mark > 0)
        wanted[i] = MIN (widest, FINEST_WIDTH + strokes[mark].length * slope / 2);
    }
  for (int axis = 0; axis < 3; axis++)
    {
      limit_slope (wanted, total, stride, raster->size[axis], slope * raster->pitch[axis]);
      stride *= raster->size[axis];
    }
  return wanted;
}

static inline void
claim (Growth *growth, gint32 cell, gint32 region, int bucket)
{
  growth->claims[growth->n_claims] = (Claim){ cell, region, growth->heads[bucket] };
  growth->heads[bucket] = growth->n_claims++;
  growth->lowest = MIN (growth->lowest, bucket);
}

/* Plants one region in the box, or halves it where finer ones are wanted. */
static void
plant (Growth *growth, const float corner[3], float width)
{
  const LbAutoRaster *raster = growth->raster;
  int low[3], high[3], middle[3];
  Region region = { .inverse_width2 = 1 / (width * width) };
  gint32 cell;

  for (int axis = 0; axis < 3; axis++)
    {
      low[axis] = (int) ceilf (corner[axis] / raster->pitch[axis]);
      high[axis] =
          MIN ((int) ceilf ((corner[axis] + width) / raster->pitch[axis]), raster->size[axis]);
      if (low[axis] >= high[axis])
        return;
      middle[axis] = (low[axis] + high[axis]) / 2;
    }
  cell = (middle[2] * raster->size[1] + middle[1]) * raster->size[0] + middle[0];

  if (width >= 1.7F * FINEST_WIDTH && width > 1.4F * growth->wanted[cell])
    {
      for (int part = 0; part < 8; part++)
        {
          float inner[3];

          for (int axis = 0; axis < 3; axis++)
            inner[axis] = corner[axis] + (float) (part >> axis & 1) * width / 2;
          plant (growth, inner, width / 2);
        }
      return;
    }
  claim (growth, cell, (gint32) growth->regions->len, 0);
  g_array_append_val (growth->regions, region);
}

static float
mean_gradient (const LbAutoRaster *raster)
{
  gsize total = lb_auto_count_cells (raster->size);
  double sum = 0;

  for (gsize i = 0; i < total; i++)
    sum += raster->gradient[i];
  return (float) (sum / (double) total);
}

/* Grows all regions at once, the best-fitting cell first (simple non-iterative clustering). */
static void
grow (Growth *growth, float roundness, gint32 *node_at)
{
  const LbAutoRaster *raster = growth->raster;
  const int *size = raster->size;
  const int strides[3] = { 1, size[0], size[0] * size[1] };
  const int axes = is_volume (raster) ? 3 : 2;
  const float color_weight = 1 / lb_auto_square (roundness * mean_gradient (raster) + 1e-3F);

  /* A cell not yet taken holds its best bid so far, as a negative number. */
  for (gsize i = 0; i < lb_auto_count_cells (size); i++)
    node_at[i] = -1 - N_BUCKETS;

  while (growth->lowest < N_BUCKETS)
    {
      Claim taken;
      Region *region;
      int at[3];
      float offset[3], share, spread = 0;

      if (growth->heads[growth->lowest] < 0)
        {
          growth->lowest++;
          continue;
        }
      taken = growth->claims[growth->heads[growth->lowest]];
      growth->heads[growth->lowest] = taken.next;
      if (node_at[taken.cell] >= 0)
        continue;

      node_at[taken.cell] = taken.region;
      region = &g_array_index (growth->regions, Region, taken.region);
      at[2] = axes == 3 ? taken.cell / strides[2] : 0;
      at[1] = (taken.cell - at[2] * strides[2]) / size[0];
      at[0] = taken.cell - at[2] * strides[2] - at[1] * size[0];
      share = 1 / ++region->count;
      for (int c = 0; c < LB_AUTO_COLORS; c++)
        region->color[c] +=
            share * (raster->color[(gsize) taken.cell * LB_AUTO_COLORS + c] - region->color[c]);
      for (int axis = 0; axis < axes; axis++)
        {
          float place = (float) at[axis] * raster->pitch[axis];

          region->position[axis] += share * (place - region->position[axis]);
          offset[axis] = place - region->position[axis];
          spread += lb_auto_square (offset[axis]);
        }

      for (int side = 0; side < 2 * axes; side++)
        {
          int axis = side / 2, step = side % 2 * 2 - 1, bucket;
          gint32 cell = taken.cell + step * strides[axis];
          float move = (float) step * raster->pitch[axis], cost;

          if ((guint) (at[axis] + step) >= (guint) size[axis] || node_at[cell] >= 0)
            continue;
          cost = (spread + move * (2 * offset[axis] + move)) * region->inverse_width2
                 + color_weight
                       * lb_auto_distance2 (raster->color + (gsize) cell * LB_AUTO_COLORS,
                                            region->color, LB_AUTO_COLORS);
          cost = sqrtf (MAX (cost, 0));
          bucket = (int) ((N_BUCKETS - 1) * cost / (cost + N_BUCKETS / BUCKETS_PER_UNIT));
          if (-1 - bucket > node_at[cell])
            {
              node_at[cell] = -1 - bucket;
              claim (growth, cell, taken.region, bucket);
            }
        }
    }
}

/* A region under two strokes gives the cells of the later one a region of their own. */
static int
part_strokes (const LbAutoRaster *raster, gint32 *node_at, int count)
{
  typedef struct
  {
    gint32 mark;
    gint32 next;
  } Part;
  g_autoptr (GArray) parts = g_array_new (FALSE, TRUE, sizeof (Part));

  g_array_set_size (parts, count);
  for (gsize i = 0; i < lb_auto_count_cells (raster->size); i++)
    while (raster->marks[i] != 0)
      {
        Part *part = &g_array_index (parts, Part, node_at[i]);

        if (part->mark == 0 || part->mark == raster->marks[i])
          {
            part->mark = raster->marks[i];
            break;
          }
        if (part->next == 0)
          part->next = count++;
        node_at[i] = part->next;
        g_array_set_size (parts, count);
      }
  return count;
}

int
lb_auto_find_regions (const LbAutoRaster *raster, const LbAutoStroke *strokes, int layout,
                      gint32 *node_at)
{
  const Layout *chosen = &layouts[layout];
  gsize total = lb_auto_count_cells (raster->size);
  float extent[3], widest;
  g_autoptr (GArray) regions = g_array_new (FALSE, FALSE, sizeof (Region));
  g_autofree Claim *claims = g_new (Claim, total * (is_volume (raster) ? 4 : 3));
  g_autofree float *wanted = NULL;
  Growth growth = { .raster = raster, .regions = regions, .claims = claims };

  for (int axis = 0; axis < 3; axis++)
    extent[axis] = (float) raster->size[axis] * raster->pitch[axis];
  widest = is_volume (raster) ? cbrtf (extent[0] * extent[1] * extent[2]) / 10
                              : sqrtf (extent[0] * extent[1]) / 36;
  widest = MAX (widest * chosen->width, FINEST_WIDTH);
  growth.wanted = wanted = plan_widths (raster, strokes, widest);
  memset (growth.heads, -1, sizeof growth.heads);

  for (int z = 0; (float) z * widest < extent[2]; z++)
    for (int y = 0; (float) y * widest < extent[1]; y++)
      for (int x = 0; (float) x * widest < extent[0]; x++)
        plant (&growth, (float[3]){ (float) x * widest, (float) y * widest, (float) z * widest },
               widest);
  grow (&growth, chosen->roundness, node_at);
  return part_strokes (raster, node_at, (int) regions->len);
}
