/* GLib's arrays and tables, grown fallibly. They double when full, so core/memory.h is asked only
 * now and then, and adding an item stays cheap. */
#pragma once

#include "core/memory.h"

/* Whether a collection of @count items of @item_size bytes can take @more. */
static inline gboolean
lb_check_growth (gsize count, gsize more, gsize item_size, GError **error)
{
  gsize before = count * item_size, after = before + more * item_size;
  gboolean doubles = before == 0 || g_bit_storage (before - 1) != g_bit_storage (after);
  if (count + more >= G_MAXINT)
    return lb_memory_check (INFINITY, error);
  if (doubles)
    return lb_memory_check (2.0 * (double) after, error);
  return before >> 20 == after >> 20 || lb_memory_check (0, error);
}

static inline gboolean
lb_array_append (GArray *array, gconstpointer item, GError **error)
{
  return lb_check_growth (array->len, 1, g_array_get_element_size (array), error)
         && g_array_append_vals (array, item, 1) != NULL;
}
