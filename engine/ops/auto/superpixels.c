#include "ops/auto/superpixels.h"

#include "core/vectors.h"

#include <math.h>
#include <string.h>

#define LEAST_BAND_CELLS 16000
#define N_BUCKETS 256
#define CELLS_AT_ONCE 256
#define TAKEN (-1)

typedef LbAutoVector Vector;
typedef gint32 Integers __attribute__ ((vector_size (sizeof (Vector))));

typedef struct
{
  float width;     /* of the widest superpixels, as a multiple of the usual */
  float roundness; /* the difference in colour that counts as a superpixel's width, in mean
                      gradients */
  int n_bands;     /* at most; they differ so that the seams do */
} Partition;

static const Partition partitions[LB_AUTO_PARTITIONS] = { { 0.85F, 2.5F, 6 },
                                                          { 1.4F, 3.5F, 4 },
                                                          { 1.1F, 5.0F, 5 } };

typedef struct
{
  Vector color, position;
  float count;
  float inverse_width2;
} Superpixel;

typedef struct
{
  gint32 slot;
  gint32 superpixel;
  gint32 next;
} Claim;

/* A slot is a cell's place in the band, laid out with taken cells all round it. */
typedef struct
{
  const LbAutoRaster *raster;
  LbAutoBand band;
  int strides[3];     /* between slots */
  guint64 inverse[3]; /* of each stride, times 2^40 */
  GArray *superpixels;
  Claim *claims;
  gint32 n_claims;
  gint16 *bids; /* the best bucket that each slot is in, or TAKEN */
  gint32 heads[N_BUCKETS];
} Grower;

static gboolean
is_volume (const LbAutoRaster *raster)
{
  return raster->size[2] > 1;
}

static float
find_widest (const LbAutoRaster *raster, int partition)
{
  float extent[3];

  for (int axis = 0; axis < 3; axis++)
    extent[axis] = (float) raster->size[axis] * raster->pitch[axis];
  float usual = is_volume (raster) ? cbrtf (extent[0] * extent[1] * extent[2]) / 16
                                   : sqrtf (extent[0] * extent[1]) / 36;
  return MAX (usual * partitions[partition].width, LB_AUTO_FINEST_WIDTH);
}

/* The first cell at or after @place. */
static int
cell_from (const LbAutoRaster *raster, int axis, float place)
{
  return MIN ((int) ceilf (place / raster->pitch[axis]), raster->size[axis]);
}

/* Seams lie between the rows in which superpixels are planted. */
int
lb_auto_cut_bands (const LbAutoRaster *raster, int partition, LbAutoBand bands[LB_AUTO_MOST_BANDS])
{
  int axis = is_volume (raster) ? 2 : 1, count = 0;
  float widest = find_widest (raster, partition);
  float n_rows = (float) raster->size[axis] * raster->pitch[axis] / widest;
  int most = MIN ((int) (lb_auto_count_cells (raster->size) / LEAST_BAND_CELLS), (int) n_rows / 3);
  int wanted = CLAMP (most, 1, partitions[partition].n_bands);
  LbAutoBand band = { { 0 }, { raster->size[0], raster->size[1], raster->size[2] } };

  for (int i = 1; i <= wanted; i++, band.low[axis] = band.high[axis])
    {
      band.high[axis] =
          i < wanted
              ? cell_from (raster, axis, roundf (n_rows * (float) i / (float) wanted) * widest)
              : raster->size[axis];
      if (band.high[axis] > band.low[axis])
        bands[count++] = band;
    }
  return count;
}

static inline int
slot_at (const Grower *grower, const int at[3])
{
  return (at[2] - grower->band.low[2] + is_volume (grower->raster)) * grower->strides[2]
         + (at[1] - grower->band.low[1] + 1) * grower->strides[1] + at[0];
}

/* Plants one superpixel in the box, or halves it where finer ones are wanted. */
static void
plant (Grower *grower, const float corner[3], float width)
{
  const LbAutoRaster *raster = grower->raster;
  int middle[3];
  Superpixel superpixel = { .inverse_width2 = 1 / (width * width) };

  for (int axis = 0; axis < 3; axis++)
    {
      int low = MAX (cell_from (raster, axis, corner[axis]), grower->band.low[axis]);
      int high = MIN (cell_from (raster, axis, corner[axis] + width), grower->band.high[axis]);
      if (low >= high)
        return;
      middle[axis] = (low + high) / 2;
    }

  gint32 cell = (middle[2] * raster->size[1] + middle[1]) * raster->size[0] + middle[0];
  if (width >= 1.7F * LB_AUTO_FINEST_WIDTH && width > 1.4F * raster->widths[cell])
    {
      for (int part = 0; part < (is_volume (raster) ? 8 : 4); part++)
        {
          float inner[3];

          for (int axis = 0; axis < 3; axis++)
            inner[axis] = corner[axis] + (float) (part >> axis & 1) * width / 2;
          plant (grower, inner, width / 2);
        }
      return;
    }

  /* Rounding may put two boxes on one cell. */
  int slot = slot_at (grower, middle);
  if (grower->bids[slot] == 0)
    return;
  grower->bids[slot] = 0;
  grower->claims[grower->n_claims] =
      (Claim){ slot, (gint32) grower->superpixels->len, grower->heads[0] };
  grower->heads[0] = grower->n_claims++;
  g_array_append_val (grower->superpixels, superpixel);
}

/* The squared length of each of four vectors. */
G_ALWAYS_INLINE static inline Vector
norms2 (Vector a, Vector b, Vector c, Vector d)
{
  a *= a, b *= b, c *= c, d *= d;
  a = __builtin_shufflevector (a, b, 0, 2, 4, 6) + __builtin_shufflevector (a, b, 1, 3, 5, 7);
  c = __builtin_shufflevector (c, d, 0, 2, 4, 6) + __builtin_shufflevector (c, d, 1, 3, 5, 7);
  return __builtin_shufflevector (a, c, 0, 2, 4, 6) + __builtin_shufflevector (a, c, 1, 3, 5, 7);
}

/* A float's leading bits are its logarithm, which gives small costs the finer buckets. */
G_ALWAYS_INLINE static inline Integers
buckets_of (Vector costs)
{
  Integers buckets = ((Integers) (costs + 0.25F) - 0x3e800000) >> 19;
  return (buckets | (buckets >= N_BUCKETS)) & (buckets > 0) & (N_BUCKETS - 1);
}

/* Adds each cell to its superpixel, and finds the @buckets in which that bids for its neighbours.
 */
G_ALWAYS_INLINE static inline void
take_cells (Grower *grower, const Claim *taken, int count, int axes, float color_weight,
            gint32 *node_at, Integers *buckets)
{
  const LbAutoRaster *raster = grower->raster;
  const int row = raster->size[0], slice = row * raster->size[1],
            last = slice * raster->size[2] - 1;
  const int across = grower->strides[1], deep = grower->strides[2];
  const Vector pitch = { raster->pitch[0], raster->pitch[1], raster->pitch[2] };
  const Vector moves = { -pitch[0], pitch[0], -pitch[1], pitch[1] },
               dives = { -pitch[2], pitch[2] };
  const Vector *colors = (const Vector *) raster->color;
  Superpixel *superpixels = (Superpixel *) grower->superpixels->data;

  for (int i = 0; i < count; i++)
    {
      const int slot = taken[i].slot, number = taken[i].superpixel;
      int z = axes == 3 ? (int) (slot * grower->inverse[2] >> 40) : 0, within = slot - z * deep;
      int y = (int) (within * grower->inverse[1] >> 40), x = within - y * across;
      y += grower->band.low[1] - 1;
      z += axes == 3 ? grower->band.low[2] - 1 : 0;

      const int cell = z * slice + y * row + x;
      Superpixel *own = &superpixels[number];
      Vector place = __builtin_convertvector((Integers){ x, y, z }, Vector) * pitch;
      float share = 1 / ++own->count;
      Vector color = own->color += share * (colors[cell] - own->color);
      Vector offset = place - (own->position += share * (place - own->position));
      Vector spread = norms2 (offset, offset, offset, offset);
      Vector along = __builtin_shufflevector (offset, offset, 0, 0, 1, 1);
      Vector apart =
          norms2 (colors[MAX (cell - 1, 0)] - color, colors[MIN (cell + 1, last)] - color,
                  colors[MAX (cell - row, 0)] - color, colors[MIN (cell + row, last)] - color);

      node_at[cell] = number;
      *buckets++ = buckets_of ((spread + moves * (2 * along + moves)) * own->inverse_width2
                               + color_weight * apart);
      if (axes < 3)
        continue;
      apart = norms2 (colors[MAX (cell - slice, 0)] - color,
                      colors[MIN (cell + slice, last)] - color, color, color);
      *buckets++ = buckets_of ((spread + dives * (2 * offset[2] + dives)) * own->inverse_width2
                               + color_weight * apart);
    }
}

/* Files the bids that beat all earlier ones, and returns the lowest of their buckets and @lowest.
 * It has no branch on them, which would be guessed wrong half the time. */
G_ALWAYS_INLINE static inline int
place_bids (Grower *grower, const Claim *taken, int count, int axes, const Integers *buckets,
            int lowest)
{
  const int steps[6] = {
    -1, 1, -grower->strides[1], grower->strides[1], -grower->strides[2], grower->strides[2]
  };
  gint16 *bids = grower->bids;
  Claim *first = grower->claims + grower->n_claims, *end = first;

  for (int i = 0; i < count; i++, buckets += axes - 1)
    {
      const Claim claim = taken[i];
      int old[6];

      for (int side = 0; side < 2 * axes; side++)
        old[side] = bids[claim.slot + steps[side]];
      for (int side = 0; side < 2 * axes; side++)
        {
          int slot = claim.slot + steps[side], bucket = buckets[side / 4][side % 4];

          bids[slot] = (gint16) MIN (bucket, old[side]);
          *end = (Claim){ slot, claim.superpixel, bucket };
          end += bucket < old[side];
        }
    }
  for (Claim *claim = first; claim < end; claim++)
    {
      int bucket = claim->next;

      claim->next = grower->heads[bucket];
      grower->heads[bucket] = (gint32) (claim - grower->claims);
      lowest = MIN (lowest, bucket);
    }
  grower->n_claims = (gint32) (end - grower->claims);
  return lowest;
}

/* Grows all superpixels at once, the best-fitting cell first (simple non-iterative clustering). A
 * whole bucket goes at once: its cells do not wait on each other, so their work overlaps. */
LB_VECTORIZED static void
grow (Grower *grower, float roundness, int n_cells, gint32 *node_at)
{
  const float color_weight = 1 / lb_auto_square (roundness * grower->raster->mean_gradient + 1e-3F);
  g_autofree Claim *taken = g_new (Claim, n_cells + 1);

  for (int lowest = 0; lowest < N_BUCKETS;)
    {
      int count = 0;

      for (gint32 next = grower->heads[lowest]; next >= 0;)
        {
          Claim claim = taken[count] = grower->claims[next];

          next = claim.next;
          count += grower->bids[claim.slot] != TAKEN;
          grower->bids[claim.slot] = TAKEN;
        }
      grower->heads[lowest++] = -1;
      for (Claim *part = taken; count > 0; part += CELLS_AT_ONCE, count -= CELLS_AT_ONCE)
        {
          Integers buckets[2 * CELLS_AT_ONCE];
          int n = MIN (count, CELLS_AT_ONCE);

          if (is_volume (grower->raster))
            {
              take_cells (grower, part, n, 3, color_weight, node_at, buckets);
              lowest = place_bids (grower, part, n, 3, buckets, lowest);
            }
          else
            {
              take_cells (grower, part, n, 2, color_weight, node_at, buckets);
              lowest = place_bids (grower, part, n, 2, buckets, lowest);
            }
        }
    }
}

/* Divides the superpixels that lie under more than one value of @map, and returns their new count.
 * Unless @zero_counts, cells of value 0 stay where they are. */
static int
divide_by (int first, int end, const gint32 *map, gboolean zero_counts, gint32 *node_at, int count)
{
  typedef struct
  {
    gboolean is_used;
    gint32 value;
    gint32 next;
  } Part;
  g_autoptr (GArray) parts = g_array_new (FALSE, TRUE, sizeof (Part));

  g_array_set_size (parts, count);
  for (int i = first; map != NULL && i < end; i++)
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

/* Returns the bids, with every cell of the band free. */
static gint16 *
lay_out_slots (Grower *grower)
{
  LbAutoBand band = grower->band;
  int n_slices = band.high[2] - band.low[2] + 2 * is_volume (grower->raster);

  grower->strides[1] = band.high[0] + 1;
  grower->strides[2] = grower->strides[1] * (band.high[1] - band.low[1] + 2);
  for (int axis = 1; axis < 3; axis++)
    grower->inverse[axis] = ((guint64) 1 << 40) / grower->strides[axis] + 1;

  gsize n_slots = (gsize) grower->strides[2] * n_slices;
  g_assert (n_slots * grower->strides[is_volume (grower->raster) ? 2 : 1] < (guint64) 1 << 40);
  gint16 *bids = memset (g_new (gint16, n_slots), TAKEN, n_slots * sizeof *bids);
  for (int z = band.low[2]; z < band.high[2]; z++)
    for (int y = band.low[1]; y < band.high[1]; y++)
      for (int x = 0, first = slot_at (grower, (int[3]){ 0, y, z }); x < band.high[0]; x++)
        bids[first + x] = N_BUCKETS;
  return bids;
}

/* The place and width of each superpixel that has been planted. */
static GBytes *
list_seedlings (const Grower *grower)
{
  struct
  {
    gint32 slot;
    float inverse_width2;
  } *list = g_malloc_n (grower->n_claims, sizeof *list);

  for (int i = 0; i < grower->n_claims; i++)
    {
      list[i].slot = grower->claims[i].slot;
      list[i].inverse_width2 = g_array_index (grower->superpixels, Superpixel, i).inverse_width2;
    }
  return g_bytes_new_take (list, grower->n_claims * sizeof *list);
}

void
lb_auto_growth_clear (LbAutoGrowth *self)
{
  g_clear_pointer (&self->seedlings, g_bytes_unref);
  g_clear_pointer (&self->node_at, g_free);
}

int
lb_auto_find_superpixels (const LbAutoRaster *raster, LbAutoBand band, int partition,
                          LbAutoGrowth *last, gint32 *node_at)
{
  int n_cells = band.high[0] * (band.high[1] - band.low[1]) * (band.high[2] - band.low[2]);
  int first = lb_auto_band_first_cell (band), from[3];
  float widest = find_widest (raster, partition);
  g_autoptr (GArray) superpixels = g_array_new (FALSE, FALSE, sizeof (Superpixel));
  /* One for each pair of neighbours, one for each cell that is planted on, and one to spare. */
  g_autofree Claim *claims = g_new (Claim, (gsize) n_cells * (is_volume (raster) ? 4 : 3) + 1);
  Grower grower = { raster, band, .superpixels = superpixels, .claims = claims };
  g_autofree gint16 *bids = grower.bids = lay_out_slots (&grower);

  memset (grower.heads, -1, sizeof grower.heads);
  for (int axis = 0; axis < 3; axis++)
    from[axis] = MAX ((int) ((float) band.low[axis] * raster->pitch[axis] / widest) - 1, 0);
  for (int z = from[2]; cell_from (raster, 2, (float) z * widest) < band.high[2]; z++)
    for (int y = from[1]; cell_from (raster, 1, (float) y * widest) < band.high[1]; y++)
      for (int x = 0; cell_from (raster, 0, (float) x * widest) < band.high[0]; x++)
        plant (&grower, (float[3]){ (float) x * widest, (float) y * widest, (float) z * widest },
               widest);

  g_autoptr (GBytes) seedlings = last != NULL ? list_seedlings (&grower) : NULL;
  gsize bytes = n_cells * sizeof *node_at;
  if (last != NULL && last->seedlings != NULL && g_bytes_equal (last->seedlings, seedlings))
    memcpy (node_at + first, last->node_at, bytes);
  else
    {
      /* A volume's cells are coarser, so its mean gradient says more of its edges than of its
       * noise. */
      grow (&grower, partitions[partition].roundness / (is_volume (raster) ? 2.5F : 1), n_cells,
            node_at);
      if (last != NULL)
        {
          lb_auto_growth_clear (last);
          *last =
              (LbAutoGrowth){ g_steal_pointer (&seedlings), g_memdup2 (node_at + first, bytes) };
        }
    }
  /* So a mask's outline can be kept as it is, and no superpixel lies under two strokes. */
  int count =
      divide_by (first, first + n_cells, raster->masks, TRUE, node_at, (int) superpixels->len);
  return divide_by (first, first + n_cells, raster->seeds, FALSE, node_at, count);
}
