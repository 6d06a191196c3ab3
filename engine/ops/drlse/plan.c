#include "ops/drlse/plan.h"

typedef struct
{
  const char *program, *kernel;
  int group_size;
  int steps;
  LbExtent tile;
} Shape;

#define PLANE_THREADS(patches_down) (DRLSE_PATCHES_ACROSS * (patches_down))
#define VOLUME_THREADS (DRLSE_PATCHES_ACROSS * DRLSE_SHEET_HEIGHT)

/* With their halos, the CPU's tiles are whole vectors wide, and the GPU's fit its regions. Large
 * tiles waste less on halos; small ones follow the contour more closely. */
static const Shape cpu_dense = { "drlse", "drlse_tile", 0, 4, { 256, 128, 1 } };
static const Shape cpu_sparse = { "drlse", "drlse_tile", 0, 2, { 56, 32, 1 } };
static const Shape cpu_dense_3d = { "drlse", "drlse_tile", 0, 1, { 126, 16, 32 } };
static const Shape cpu_sparse_3d = { "drlse", "drlse_tile", 0, 1, { 30, 12, 12 } };
static const Shape gpu_wide = { "drlse-wide", "drlse_plane", PLANE_THREADS (16), 4, { 48, 48, 1 } };
static const Shape gpu_quick = {
  "drlse-quick", "drlse_plane", PLANE_THREADS (20), 4, { 32, 16, 1 }
};
static const Shape gpu_compact = {
  "drlse-compact", "drlse_plane", PLANE_THREADS (8), 2, { 56, 24, 1 }
};
static const Shape gpu_dense_3d = {
  "drlse-volume", "drlse_volume", VOLUME_THREADS, 1, { 56, 14, 64 }
};
static const Shape gpu_sparse_3d = {
  "drlse-volume", "drlse_volume", VOLUME_THREADS, 1, { 56, 14, 8 }
};

#define WIDE_LOCAL_MEMORY (48 << 10)
/* Enough to fill a device, yet few enough to cost nothing when hardly any tile is live. */
#define GROUPS_PER_UNIT 2

static int
count_tiles (Shape shape, LbExtent extent)
{
  return LB_CEIL_DIV (extent.width, shape.tile.width)
         * LB_CEIL_DIV (extent.height, shape.tile.height)
         * LB_CEIL_DIV (extent.depth, shape.tile.depth);
}

static Shape
choose_shape (const LbDeviceTraits *traits, LbExtent extent, gboolean *may_sleep)
{
  if (traits->is_host && extent.depth > 1)
    return *may_sleep ? cpu_sparse_3d : cpu_dense_3d;
  if (traits->is_host)
    return *may_sleep || count_tiles (cpu_dense, extent) < traits->compute_units ? cpu_sparse
                                                                                 : cpu_dense;
  if (extent.depth > 1)
    return *may_sleep ? gpu_sparse_3d : gpu_dense_3d;
  if (traits->local_memory < WIDE_LOCAL_MEMORY || traits->max_group_size < gpu_quick.group_size)
    return gpu_compact;
  if (count_tiles (gpu_quick, extent) > GROUPS_PER_UNIT * traits->compute_units)
    return gpu_wide;

  /* All tiles run at once, so keeping a list would only lengthen each pass. */
  *may_sleep = FALSE;
  return gpu_quick;
}

LbDrlsePlan
lb_drlse_plan (const LbDeviceTraits *traits, LbExtent extent, gboolean may_sleep)
{
  Shape shape = choose_shape (traits, extent, &may_sleep);
  DrlseLayout layout = {
    extent.width,
    extent.height,
    extent.depth,
    /* Room for a vector beyond the last pixel, and no power of two to crowd one cache set. */
    .pitch = LB_CEIL_DIV (extent.width, 16) * 16 + 16,
    shape.tile.width,
    shape.tile.height,
    shape.tile.depth,
    .halo = extent.depth > 1 ? 3 : 2 * shape.steps,
    LB_CEIL_DIV (extent.width, shape.tile.width),
    LB_CEIL_DIV (extent.height, shape.tile.height),
    LB_CEIL_DIV (extent.depth, shape.tile.depth),
    count_tiles (shape, extent),
  };
  int groups = layout.tiles;
  if (may_sleep && !traits->is_host)
    groups = MIN (groups, GROUPS_PER_UNIT * traits->compute_units);
  return (LbDrlsePlan){ layout, shape.program, shape.kernel, shape.group_size,
                        groups, shape.steps,   may_sleep };
}

gsize
lb_drlse_field_bytes (DrlseLayout layout)
{
  return (2 * DRLSE_LEAD + (gsize) layout.pitch * layout.height * layout.depth) * sizeof (float);
}
