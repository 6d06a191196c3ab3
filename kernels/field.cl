/* An image's grey as floats, and its edge indicator. */
#include "cutout.h"

#include "field.h"

INLINE int
is_finite (float value)
{
  return (float_bits (value) & 0x7f800000u) != 0x7f800000u;
}

/* The offset goes before the rounding to a float, which keeps faint detail on a high pedestal.
 * An item is a pixel of the target. */
#define GREY_KERNEL(name, sample_t, real)                                                          \
  INLINE float name##_at (GLOBAL const sample_t *source, GreyParams p, int x, int y, int z)        \
  {                                                                                                \
    GLOBAL const sample_t *row = source + sample_index (p.source, p.channels, p.source.x, y, z);   \
    real offset = p.offset, grey = 0;                                                              \
    ptrdiff_t column = x - p.source.x;                                                             \
    if (p.channels == 1)                                                                           \
      grey = row[column] - offset;                                                                 \
    else if (p.is_color)                                                                           \
      grey = 0.299f * (row[3 * column] - offset) + 0.587f * (row[3 * column + 1] - offset)         \
             + 0.114f * (row[3 * column + 2] - offset);                                            \
    else                                                                                           \
      for (int c = 0; c < p.channels; c++)                                                         \
        grey += (row[column * p.channels + c] - offset) / p.channels;                              \
    return (float) ((grey - p.offset_rest) * p.gain);                                              \
  }                                                                                                \
                                                                                                   \
  INLINE float name##_around (GLOBAL const sample_t *source, GreyParams p, int x, int y, int z)    \
  {                                                                                                \
    Axis columns = axis_of (p.source, 1, 0), rows = axis_of (p.source, 1, 1);                      \
    float sum = 0, count = 0;                                                                      \
    for (int j = max (y - 1, rows.first); j <= min (y + 1, rows.last); j++)                        \
      for (int i = max (x - 1, columns.first); i <= min (x + 1, columns.last); i++)                \
        {                                                                                          \
          float grey = name##_at (source, p, i, j, z);                                             \
          sum += is_finite (grey) ? clampf (grey, -FIELD_LIMIT, FIELD_LIMIT) : 0;                  \
          count += is_finite (grey);                                                               \
        }                                                                                          \
    return count > 0 ? sum / count : p.substitute;                                                 \
  }                                                                                                \
                                                                                                   \
  ITEM_KERNEL (name, GreyParams, IN (sample_t, source), OUT (float, field))                        \
  {                                                                                                \
    size_t index = ((size_t) z * p.target.height + y) * p.target.width + x;                        \
    float grey = name##_at (source, p, p.target.x + x, p.target.y + y, p.target.z + z);            \
    if (IS_FLOAT (sample_t) && !is_finite (grey))                                                  \
      grey = name##_around (source, p, p.target.x + x, p.target.y + y, p.target.z + z);            \
    field[index] = clampf (grey, -FIELD_LIMIT, FIELD_LIMIT);                                       \
  }

GREY_KERNEL (grey_uint8, u8, float)
GREY_KERNEL (grey_int8, i8, float)
GREY_KERNEL (grey_uint16, u16, float)
GREY_KERNEL (grey_int16, i16, float)
GREY_KERNEL (grey_float32, float, float)
#ifdef HAVE_DOUBLE
GREY_KERNEL (grey_uint32, u32, double)
GREY_KERNEL (grey_int32, i32, double)
GREY_KERNEL (grey_float64, double, double)
#endif

/* A row of a field and the four beside it, with the border repeated. */
typedef struct
{
  GLOBAL const float *row, *above, *below, *before, *behind;
} Neighbours;

INLINE Neighbours
neighbours_of (GLOBAL const float *field, LbBox box, int y, int z)
{
  ptrdiff_t row = box.width, slice = row * box.height;
  Neighbours rows;
  rows.row = field + sample_index (box, 1, box.x, y, z);
  rows.above = rows.row - (y > box.y ? row : 0);
  rows.below = rows.row + (y + 1 < box.y + box.height ? row : 0);
  rows.before = rows.row - (z > box.z ? slice : 0);
  rows.behind = rows.row + (z + 1 < box.z + box.depth ? slice : 0);
  return rows;
}

INLINE float
edge_indicator (Neighbours rows, int left, int column, int right)
{
  float dx = rows.row[right] - rows.row[left];
  float dy = rows.below[column] - rows.above[column];
  float dz = rows.behind[column] - rows.before[column];
  return 1 / fmaf (0.25f, fmaf (dx, dx, fmaf (dy, dy, dz * dz)), 1.0f);
}

#ifndef ON_CPU
/* An item is a pixel of the area. */
ITEM_KERNEL (find_edges, EdgeParams, IN (float, field), OUT (float, edges))
{
  x += p.area.x;
  y += p.area.y;
  z += p.area.z;
  int column = x - p.source.x;
  edges[sample_index (p.target, 1, x, y, z)] =
      edge_indicator (neighbours_of (field, p.source, y, z), max (column - 1, 0), column,
                      min (column + 1, p.source.width - 1));
}
#endif
