/* Looks each pixel up in a table with a bit for every colour, bit r | g << 8 | b << 16. */
#include "dialect.h"

#include "classify.h"

/* 255 or 0. The top byte of @color is ignored. */
INLINE u32
look_up (GLOBAL const u32 *table, u32 color)
{
  return (table[(color & 0xffffff) >> 5] >> (color & 31) & 1) * 255;
}

#ifndef ON_CPU
/* Four pixels are three words in, and one out. */
ITEM_KERNEL (classify, ClassifyParams, IN (u32, pixels), IN (u32, table), OUT (u32, mask))
{
  u32 a = pixels[3 * x], b = pixels[3 * x + 1], c = pixels[3 * x + 2];
  mask[x] = look_up (table, a) | look_up (table, a >> 24 | b << 8) << 8
            | look_up (table, b >> 16 | c << 16) << 16 | look_up (table, c >> 8) << 24;
}
#endif
