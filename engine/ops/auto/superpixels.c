#include "ops/auto/superpixels.h"

#include <math.h>
#include <string.h>

#define FINEST_WIDTH 2.0F
#define WIDENING 0.1F /* of a superpixel, for each cell away from the strokes */
#define N_BUCKETS 256
#define TAKEN (-1)

typedef float Vector __attribute__ ((vector_size (LB_AUTO_COLORS * sizeof (float)), aligned (4)));

typedef struct
{
  float width;     /* of the widest superpixels, as a multiple of the usual */
  float roundness; /* the difference in colour that counts as a superpixel's width, in mean
                      gradients */
} Partition;

static const Partition partitions[LB_AUTO_PARTITIONS] = { { 0.85F, 2.5F },
                                                          { 1.4F, 3.5F },
                                                          { 1.1F, 5.0F } };

typedef struct
{
  Vector color, position;
  float count;
  float inverse_width2;
} Superpixel;

typedef struct
{
  gint32 cell;
  gint32 superpixel;
  gint32 next;
} Claim;

typedef struct
{
  const LbAutoRaster *raster;
  float *wanted; /* the width that a superpixel should have, at each cell */
  GArray *superpixels;
  Claim *claims;
  gint32 n_claims;
  gint16 *bids; /* the best bucket that each cell is in, or TAKEN */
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
  float *wanted = g_new (float, total);

  for (gsize i = 0; i < total; i++)
    {
      gint32 seed = raster->seeds[i];

      if (seed == 0 && raster->masks != NULL)
        seed = raster->masks[i];
      wanted[i] = widest;
      if (seed > 0)
        wanted[i] = MIN (widest, FINEST_WIDTH + strokes[seed].length * WIDENING / 2);
    }
  for (int axis = 0; axis < 3; axis++)
    {
      limit_slope (wanted, total, stride, raster->size[axis], WIDENING * raster->pitch[axis]);
      stride *= raster->size[axis];
    }
  return wanted;
}

static inline void
claim (Growth *growth, gint32 cell, gint32 superpixel, int bucket)
{
  growth->claims[growth->n_claims] = (Claim){ cell, superpixel, growth->heads[bucket] };
  growth->heads[bucket] = growth->n_claims++;
  growth->lowest = MIN (growth->lowest, bucket);
}

/* Plants one superpixel in the box, or halves it where finer ones are wanted. */
static void
plant (Growth *growth, const float corner[3], float width)
{
  const LbAutoRaster *raster = growth->raster;
  int low[3], high[3], middle[3];
  Superpixel superpixel = { .inverse_width2 = 1 / (width * width) };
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
  claim (growth, cell, (gint32) growth->superpixels->len, 0);
  g_array_append_val (growth->superpixels, superpixel);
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

static inline Vector
load_color (const LbAutoRaster *raster, gint32 cell)
{
  Vector color;
  memcpy (&color, raster->color + (gsize) cell * LB_AUTO_COLORS, sizeof color);
  return color;
}

static inline float
norm2 (Vector vector)
{
  vector *= vector;
  return (vector[0] + vector[1]) + (vector[2] + vector[3]);
}

/* A float's leading bits are its logarithm, which gives small costs the finer buckets. */
static inline int
bucket_of (float cost)
{
  float shifted = cost + 0.25F;
  gint32 bits;

  memcpy (&bits, &shifted, sizeof bits);
  return CLAMP ((bits - 0x3e800000) >> 19, 0, N_BUCKETS - 1);
}

/* Adds a cell to a superpixel, which then bids for the cell's neighbours. */
G_ALWAYS_INLINE static inline void
take_cell (Growth *growth, Claim taken, int axes, float color_weight)
{
  const LbAutoRaster *raster = growth->raster;
  const int *size = raster->size, strides[3] = { 1, size[0], size[0] * size[1] };
  const Vector pitch = { raster->pitch[0], raster->pitch[1], raster->pitch[2] };
  Superpixel *superpixel = &g_array_index (growth->superpixels, Superpixel, taken.superpixel);
  int z = axes == 3 ? taken.cell / strides[2] : 0, within = taken.cell - z * strides[2];
  const int at[3] = { within % size[0], within / size[0], z };
  Vector place = (Vector){ (float) at[0], (float) at[1], (float) at[2] } * pitch;
  float share = 1 / ++superpixel->count;
  Vector color = superpixel->color += share * (load_color (raster, taken.cell) - superpixel->color);
  Vector offset = place - (superpixel->position += share * (place - superpixel->position));
  float spread = norm2 (offset);

  growth->bids[taken.cell] = TAKEN;
#pragma GCC unroll 6
  for (int side = 0; side < 2 * axes; side++)
    {
      int axis = side / 2, step = side % 2 * 2 - 1;
      gint32 cell = taken.cell + step * strides[axis];
      float move = (float) step * pitch[axis];

      if ((guint) (at[axis] + step) >= (guint) size[axis] || growth->bids[cell] == TAKEN)
        continue;
      int bucket =
          bucket_of ((spread + move * (2 * offset[axis] + move)) * superpixel->inverse_width2
                     + color_weight * norm2 (load_color (raster, cell) - color));
      if (bucket < growth->bids[cell])
        {
          growth->bids[cell] = (gint16) bucket;
          claim (growth, cell, taken.superpixel, bucket);
        }
    }
}

/* Cells come from all over the raster, and waiting for their colours would take most of the time.
 */
static inline void
prefetch_around (const LbAutoRaster *raster, gint32 cell)
{
  gint32 last = (gint32) lb_auto_count_cells (raster->size) - 1;

  for (int row = -1; row <= 1; row++)
    __builtin_prefetch (raster->color
                        + (gsize) CLAMP (cell + row * raster->size[0], 0, last) * LB_AUTO_COLORS);
}

/* Grows all superpixels at once, the best-fitting cell first (simple non-iterative clustering). */
static void
grow (Growth *growth, float roundness, gint32 *node_at)
{
  const LbAutoRaster *raster = growth->raster;
  const float color_weight = 1 / lb_auto_square (roundness * mean_gradient (raster) + 1e-3F);
  gsize total = lb_auto_count_cells (raster->size);
  g_autofree gint16 *bids = growth->bids = g_new (gint16, total);

  for (gsize i = 0; i < total; i++)
    bids[i] = N_BUCKETS;
  while (growth->lowest < N_BUCKETS)
    {
      /* A whole bucket goes at once: its cells do not wait on each other, so their work overlaps.
       */
      gint32 next = growth->heads[growth->lowest];

      growth->heads[growth->lowest++] = -1;
      while (next >= 0)
        {
          Claim taken = growth->claims[next];

          next = taken.next;
          if (next >= 0)
            prefetch_around (raster, growth->claims[next].cell);
          if (bids[taken.cell] == TAKEN)
            continue;
          node_at[taken.cell] = taken.superpixel;
          if (is_volume (raster))
            take_cell (growth, taken, 3, color_weight);
          else
            take_cell (growth, taken, 2, color_weight);
        }
    }
}

/* Divides the superpixels that lie under more than one value of @map, and returns their new count.
 * Unless @zero_counts, cells of value 0 stay where they are. */
static int
divide_by (const LbAutoRaster *raster, const gint32 *map, gboolean zero_counts, gint32 *node_at,
           int count)
{
  typedef struct
  {
    gboolean is_used;
    gint32 value;
    gint32 next;
  } Part;
  g_autoptr (GArray) parts = g_array_new (FALSE, TRUE, sizeof (Part));

  g_array_set_size (parts, count);
  for (gsize i = 0; map != NULL && i < lb_auto_count_cells (raster->size); i++)
    while (zero_counts || map[i] != 0)
      {
        Part *part = &g_array_index (parts, Part, node_at[i]);

        if (!part->is_used || part->value == map[i])
          {
            *part = (Part){ TRUE, map[i], part->next };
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
lb_auto_find_superpixels (const LbAutoRaster *raster, const LbAutoStroke *strokes, int partition,
                          gint32 *node_at)
{
  const Partition *chosen = &partitions[partition];
  gsize total = lb_auto_count_cells (raster->size);
  float extent[3], widest;
  g_autoptr (GArray) superpixels = g_array_new (FALSE, FALSE, sizeof (Superpixel));
  g_autofree Claim *claims = g_new (Claim, total * (is_volume (raster) ? 4 : 3));
  g_autofree float *wanted = NULL;
  Growth growth = { .raster = raster, .superpixels = superpixels, .claims = claims };

  for (int axis = 0; axis < 3; axis++)
    extent[axis] = (float) raster->size[axis] * raster->pitch[axis];
  widest = is_volume (raster) ? cbrtf (extent[0] * extent[1] * extent[2]) / 16
                              : sqrtf (extent[0] * extent[1]) / 36;
  widest = MAX (widest * chosen->width, FINEST_WIDTH);
  growth.wanted = wanted = plan_widths (raster, strokes, widest);
  memset (growth.heads, -1, sizeof growth.heads);

  for (int z = 0; (float) z * widest < extent[2]; z++)
    for (int y = 0; (float) y * widest < extent[1]; y++)
      for (int x = 0; (float) x * widest < extent[0]; x++)
        plant (&growth, (float[3]){ (float) x * widest, (float) y * widest, (float) z * widest },
               widest);
  /* A volume's cells are coarser, so its mean gradient says more of its edges than of its noise. */
  grow (&growth, chosen->roundness / (is_volume (raster) ? 2.5F : 1), node_at);
  /* So a mask's outline can be kept as it is, and no superpixel lies under two strokes. */
  int count = divide_by (raster, raster->masks, TRUE, node_at, (int) superpixels->len);
  return divide_by (raster, raster->seeds, FALSE, node_at, count);
}
