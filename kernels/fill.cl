/* Sets every word of a buffer. */
#include "dialect.h"
#include "fill.h"

ITEM_KERNEL (fill_words, FillParams, OUT (u32, words))
{
  if ((u32) x < ((u32) y + 1 < p.rows ? p.row_words : p.last_row_words))
    words[(size_t) y * p.row_words + x] = p.word;
}
