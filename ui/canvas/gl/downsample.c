#include "downsample.h"

#include <float.h>

/* Along each axis. A larger texel is estimated, so the cost does not grow as the picture shrinks.
 */
#define MAX_TAPS 4

typedef struct
{
  int count;
  int u[MAX_TAPS * MAX_TAPS], v[MAX_TAPS * MAX_TAPS];
} Taps;

/* Rows and columns are staggered, or fine stripes would all be hit or all be missed. */
static Taps
spread_taps (const int step[2], int most)
{
  int across = MIN (step[0], most), down = MIN (step[1], most);
  int gap_u = step[0] / across, gap_v = step[1] / down;
  Taps taps = { across * down };
  for (int i = 0; i < taps.count; i++)
    {
      int column = i % across, row = i / across;
      taps.u[i] = column * gap_u + row * (gap_u / MAX_TAPS | 1) % gap_u;
      taps.v[i] = row * gap_v + column * (gap_v / MAX_TAPS | 1) % gap_v;
    }
  return taps;
}

LbSampleType
lb_texel_sample_type (LbSampleType type)
{
  return lb_sample_is_float (type) ? LB_SAMPLE_FLOAT32 : type;
}

typedef struct
{
  Taps taps;
  LbBox texels;
  const int *step, *size;
  gsize stride[2]; /* in samples */
  gsize first;
  int components;
} Reduction;

static inline double
tame (double value)
{
  return value > -FLT_MAX ? MIN (value, FLT_MAX) : -FLT_MAX;
}

#define AS_IT_IS(value) (value)

#define DEFINE_REDUCE(name, Sample, Sum, Texel, clean)                                             \
  static void name (const Reduction *r, const Sample *samples, Texel *block)                       \
  {                                                                                                \
    for (int y = 0; y < r->texels.height; y++)                                                     \
      {                                                                                            \
        Sum sums[LB_BLOCK_SIDE] = { 0 };                                                           \
        for (int i = 0; i < r->taps.count; i++)                                                    \
          {                                                                                        \
            int v = MIN ((r->texels.y + y) * r->step[1] + r->taps.v[i], r->size[1] - 1);           \
            const Sample *row = samples + r->first + v * r->stride[1];                             \
            int u = r->texels.x * r->step[0] + r->taps.u[i];                                       \
            for (int x = 0; x < r->texels.width; x++, u += r->step[0])                             \
              sums[x] += clean (row[MIN (u, r->size[0] - 1) * r->stride[0]]);                      \
          }                                                                                        \
        double weight = 1.0 / r->taps.count;                                                       \
        for (int x = 0; x < r->texels.width; x++)                                                  \
          block[(y * LB_BLOCK_SIDE + x) * r->components] = (Texel) (sums[x] * weight);             \
      }                                                                                            \
  }

DEFINE_REDUCE (reduce_uint8, guint8, int, guint8, AS_IT_IS)
DEFINE_REDUCE (reduce_int8, gint8, int, gint8, AS_IT_IS)
DEFINE_REDUCE (reduce_uint16, guint16, int, guint16, AS_IT_IS)
DEFINE_REDUCE (reduce_int16, gint16, int, gint16, AS_IT_IS)
DEFINE_REDUCE (reduce_uint32, guint32, gint64, guint32, AS_IT_IS)
DEFINE_REDUCE (reduce_int32, gint32, gint64, gint32, AS_IT_IS)
DEFINE_REDUCE (reduce_float32, float, double, float, tame)
DEFINE_REDUCE (reduce_float64, double, double, float, tame)

void
lb_downsample_image (const LbClipmap *clipmap, LbBox texels, const LbImage *image, int channel,
                     gboolean is_draft, int components, gpointer block)
{
  const LbViewport *viewport = &clipmap->viewport;
  const LbImageInfo *info = &image->info;
  gsize row = (gsize) info->channels * info->extent.width;
  const gsize strides[] = { info->channels, row, row * info->extent.height };
  Reduction reduction = {
    .taps = spread_taps (clipmap->step, is_draft ? 1 : MAX_TAPS),
    .texels = texels,
    .step = clipmap->step,
    .size = viewport->size,
    .stride = { strides[viewport->axes[0]], strides[viewport->axes[1]] },
    .first = channel + viewport->slice.index * strides[viewport->slice.axis],
    .components = components,
  };

#define REDUCE(type, name)                                                                         \
  case type:                                                                                       \
    name (&reduction, image->data, block);                                                         \
    break

  switch (info->type)
    {
      REDUCE (LB_SAMPLE_UINT8, reduce_uint8);
      REDUCE (LB_SAMPLE_INT8, reduce_int8);
      REDUCE (LB_SAMPLE_UINT16, reduce_uint16);
      REDUCE (LB_SAMPLE_INT16, reduce_int16);
      REDUCE (LB_SAMPLE_UINT32, reduce_uint32);
      REDUCE (LB_SAMPLE_INT32, reduce_int32);
      REDUCE (LB_SAMPLE_FLOAT32, reduce_float32);
      REDUCE (LB_SAMPLE_FLOAT64, reduce_float64);
    }
#undef REDUCE
}

static inline LbCell
cell_on_slice (const LbViewport *viewport, const LbTileMap *map, int u, int v)
{
  int index = viewport->slice.index;
  u = MIN (u, viewport->size[0] - 1);
  v = MIN (v, viewport->size[1] - 1);
  if (viewport->slice.axis == LB_AXIS_Z)
    return lb_tile_map_get (map, u, v, index);
  return viewport->slice.axis == LB_AXIS_Y ? lb_tile_map_get (map, u, index, v)
                                           : lb_tile_map_get (map, index, u, v);
}

void
lb_downsample_map (const LbClipmap *clipmap, LbBox texels, const LbTileMap *map, gboolean keep_thin,
                   LbCell *block)
{
  G_STATIC_ASSERT (LB_BLOCK_SIDE == LB_TILE_SIDE);
  const LbViewport *viewport = &clipmap->viewport;
  const int *step = clipmap->step;
  if (viewport->slice.axis == LB_AXIS_Z && step[0] == 1 && step[1] == 1)
    {
      int index = lb_tile_map_index (map, texels.x, texels.y, viewport->slice.index);
      if (map->tiles[index] != NULL)
        {
          memcpy (block, map->tiles[index], LB_BLOCK_TEXELS * sizeof *block);
          return;
        }
    }

  /* The diagonal meets every line that crosses the texel upright or level. */
  int n_probes = keep_thin ? MIN (MAX (step[0], step[1]), MAX_TAPS) : 0;
  for (int y = 0; y < texels.height; y++)
    for (int x = 0; x < texels.width; x++)
      {
        int u = (texels.x + x) * step[0], v = (texels.y + y) * step[1];
        LbCell cell = cell_on_slice (viewport, map, u + step[0] / 2, v + step[1] / 2);
        for (int i = 0; i < n_probes && cell.label == 0; i++)
          cell =
              cell_on_slice (viewport, map, u + i * step[0] / n_probes, v + i * step[1] / n_probes);
        block[y * LB_BLOCK_SIDE + x] = cell;
      }
}
