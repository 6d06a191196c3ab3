#include "ops/drlse/plan.h"

typedef struct
{
  const char *program;
  int group_size, tiles_in_group;
  int resident_groups; /* on each compute unit */
  int steps;
  LbExtent tile;
  int marks;
} Shape;

#define MARCH DRLSE_MARCH_THREADS, DRLSE_MARCH_THREADS / 32

/* With their halos, the CPU's tiles are whole vectors wide, and the GPU's fit its programs' groups.
 * Large tiles waste less on halos; small ones follow the contour more closely. */
static const Shape cpu_dense = { "drlse", 0, 1, 1, 4, { 256, 128, 1 } };
static const Shape cpu_band = {
  "drlse-band", 0, 1, 1, 4, { DRLSE_STRIPS_WIDTH, DRLSE_STRIPS_HEIGHT, 1 }, DRLSE_STRIPS_WIDTH / 2
};
static const Shape cpu_dense_3d = { "drlse", 0, 1, 1, 1, { 126, 16, 32 } };
static const Shape cpu_sparse_3d = { "drlse", 0, 1, 1, 1, { 30, 12, 12 } };
static const Shape gpu_compact = { "drlse-compact", 16 * 16, 1, 4, 2, { 24, 24, 1 } };
static const Shape gpu_quick = { "drlse-quick", 24 * 16, 1, 2, 4, { 32, 16, 1 } };
static const Shape gpu_dense = { "drlse-dense", MARCH, 4, 2, { 56, 48, 1 } };
/* Several times the groups that fit at once: tiles differ in cost, and OpenCL may fit fewer. */
static const Shape gpu_band = { "drlse-band", DRLSE_BAND_THREADS, 1, 8, 4, { 48, 32, 1 }, 16 };
static const Shape gpu_tall = {
  "drlse-band-tall", DRLSE_BAND_THREADS, 1, 20, 4, { 48, 48, 1 }, 24
};
static const Shape gpu_dense_3d = { "drlse-volume", DRLSE_VOLUME_THREADS, 1, 2, 1, { 64, 12, 32 } };
static const Shape gpu_sparse_3d = { "drlse-volume", DRLSE_VOLUME_THREADS, 1, 2, 1, { 64, 12, 8 } };

#define SHORTEST_TILE 8
#define AMPLE_LOCAL_MEMORY (40 << 10)
/* Of the first contour's tiles, for each compute unit. */
#define MANY_TILES 3

static int
count_tiles (Shape shape, LbExtent extent)
{
  return LB_CEIL_DIV (extent.width, shape.tile.width)
         * LB_CEIL_DIV (extent.height, shape.tile.height)
         * LB_CEIL_DIV (extent.depth, shape.tile.depth);
}

/* Shortens the tiles of a small image until there are two rounds of them. */
static Shape
fill_device (Shape shape, const LbDeviceTraits *traits, LbExtent extent)
{
  int *length = extent.depth > 1 ? &shape.tile.depth : &shape.tile.height;
  int at_once = traits->compute_units * shape.resident_groups * shape.tiles_in_group;
  while (*length > MAX (SHORTEST_TILE, 4 * shape.steps)
         && count_tiles (shape, extent) < 2 * at_once)
    *length -= SHORTEST_TILE;
  return shape;
}

LbDrlseLoad
lb_drlse_guess_load (const LbDeviceTraits *traits, const LbTileMap *phi, gboolean may_sleep)
{
  int count = 0;
  for (int i = 0; i < phi->n_tiles; i++)
    count += phi->tiles[i] != NULL;
  return !may_sleep                                   ? LB_DRLSE_ALL_LIVE
         : count > MANY_TILES * traits->compute_units ? LB_DRLSE_MANY_LIVE
                                                      : LB_DRLSE_FEW_LIVE;
}

static Shape
choose_shape (const LbDeviceTraits *traits, LbExtent extent, LbDrlseLoad load, gboolean *may_sleep)
{
  *may_sleep = load != LB_DRLSE_ALL_LIVE;
  if (traits->is_host && extent.depth > 1)
    return *may_sleep ? cpu_sparse_3d : fill_device (cpu_dense_3d, traits, extent);
  if (traits->is_host)
    return *may_sleep ? cpu_band : fill_device (cpu_dense, traits, extent);
  if (extent.depth > 1)
    return *may_sleep ? gpu_sparse_3d : fill_device (gpu_dense_3d, traits, extent);

  /* Where all tiles run at once, keeping a list would only lengthen each pass. */
  if (traits->local_memory >= AMPLE_LOCAL_MEMORY && traits->max_group_size >= gpu_quick.group_size
      && count_tiles (gpu_quick, extent) <= gpu_quick.resident_groups * traits->compute_units)
    {
      *may_sleep = FALSE;
      return gpu_quick;
    }
  if (load == LB_DRLSE_MANY_LIVE && traits->local_memory >= AMPLE_LOCAL_MEMORY)
    return gpu_tall;
  if (*may_sleep)
    return gpu_band;
  return traits->warp_size == 32 ? fill_device (gpu_dense, traits, extent) : gpu_compact;
}

LbDrlsePlan
lb_drlse_plan (const LbDeviceTraits *traits, LbExtent extent, LbDrlseLoad load)
{
  gboolean may_sleep;
  Shape shape = choose_shape (traits, extent, load, &may_sleep);
  DrlseLayout layout = {
    extent.width,
    extent.height,
    extent.depth,
    /* Room for a vector beyond the last pixel, and no power of two to crowd one cache set. */
    .pitch = LB_CEIL_DIV (extent.width, 16) * 16 + 16,
    shape.tile.width,
    shape.tile.height,
    shape.tile.depth,
    .halo = 2 * shape.steps,
    LB_CEIL_DIV (extent.width, shape.tile.width),
    LB_CEIL_DIV (extent.height, shape.tile.height),
    LB_CEIL_DIV (extent.depth, shape.tile.depth),
    count_tiles (shape, extent),
    shape.marks,
  };
  int groups = LB_CEIL_DIV (layout.tiles, shape.tiles_in_group);
  if (may_sleep && !traits->is_host)
    groups = MIN (groups, shape.resident_groups * traits->compute_units);
  return (LbDrlsePlan){ layout, shape.program, shape.group_size, groups, shape.steps, may_sleep };
}

gsize
lb_drlse_field_bytes (DrlseLayout layout)
{
  return (2 * DRLSE_LEAD + (gsize) layout.pitch * layout.height * layout.depth) * sizeof (float);
}
