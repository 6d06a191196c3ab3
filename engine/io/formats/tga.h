#pragma once

#include "io/format.h"

/* TGA has no signature, but few other files start with a header that makes sense as one. */
static inline gboolean
lb_is_tga (const guint8 *data, gsize size)
{
  if (size < 18)
    return FALSE;
  int kind = data[2] & ~8, bits = data[16];
  return kind >= 1 && kind <= 3 && data[1] == (kind == 1) && lb_read_uint (data + 12, 2, FALSE) > 0
         && lb_read_uint (data + 14, 2, FALSE) > 0 && bits % 8 == 0 && bits >= 8 && bits <= 32;
}
