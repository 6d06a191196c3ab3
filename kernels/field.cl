/* An image's grey as floats, and its edge indicator. */
#include "cutout.h"

#include "field.h"

INLINE float
limited (float value)
{
  return clampf (value, -FIELD_LIMIT, FIELD_LIMIT);
}

INLINE int
is_finite (float value)
{
  return (float_bits (value) & 0x7f800000u) != 0x7f800000u;
}

/* The offset goes before the rounding to a float, which keeps faint detail on a high pedestal. */
#define CENTRED(index) ((real) SAMPLES (source)[index] - p.offset)
#define LUMA(index)                                                                                \
  (0.299f * CENTRED (index) + 0.587f * CENTRED ((index) + 1) + 0.114f * CENTRED ((index) + 2))
#define SCALED(grey) ((float) (((grey) -p.offset_rest) * p.gain))

INLINE float
plain_grey (GLOBAL const u8 *source, GreyParams p, int x, int y, int z)
{
  size_t index = sample_index (p.source, p.channels, x, y, z);
  real grey = 0;
  if (p.is_color)
    WITH_SAMPLE_TYPE (p.type, grey = LUMA (index));
  else
    WITH_SAMPLE_TYPE (p.type, for (int c = 0; c < p.channels; c++) grey +=
                              CENTRED (index + c) / p.channels);
  return SCALED (grey);
}

INLINE float
finite_grey (GLOBAL const u8 *source, GreyParams p, int x, int y, int z)
{
  float own = plain_grey (source, p, x, y, z), sum = 0, count = 0;
  if (is_finite (own))
    return limited (own);

  Axis columns = axis_of (p.source, 1, 0), rows = axis_of (p.source, 1, 1);
  for (int j = max (y - 1, rows.first); j <= min (y + 1, rows.last); j++)
    for (int i = max (x - 1, columns.first); i <= min (x + 1, columns.last); i++)
      {
        float grey = plain_grey (source, p, i, j, z);
        sum += is_finite (grey) ? limited (grey) : 0;
        count += is_finite (grey);
      }
  return count > 0 ? sum / count : limited (p.substitute);
}

#ifndef ON_CPU
/* An item is a pixel of the target. */
ITEM_KERNEL (make_grey, GreyParams, IN (u8, source), OUT (float, field))
{
  field[((size_t) z * p.target.height + y) * p.target.width + x] =
      finite_grey (source, p, p.target.x + x, p.target.y + y, p.target.z + z);
}
#endif

/* A row of a field and the four beside it, with the border repeated. */
typedef struct
{
  GLOBAL const float *row, *above, *below, *before, *behind;
} Neighbours;

INLINE Neighbours
neighbours_of (GLOBAL const float *field, CutoutBox box, int y, int z)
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
