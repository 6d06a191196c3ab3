/* Lets GLib's arrays and tables grow with the input, and fail rather than abort. */
#pragma once

#include "core/memory.h"

/* Ask at every @count that a container reaches. It may double before the next question that counts.
 */
static inline gboolean
lb_room_to_grow (guint count, gsize item_size, GError **error)
{
  return count < 4096 || (count & (count - 1)) != 0
         || lb_memory_check (4.0 * count * item_size, error);
}

static inline gboolean
lb_try_append (GArray *array, gconstpointer item, GError **error)
{
  return lb_room_to_grow (array->len, g_array_get_element_size (array), error)
         && g_array_append_vals (array, item, 1);
}
