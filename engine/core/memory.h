/* Memory that grows with the input. Its lack is an LB_ERROR_TOO_LARGE, never an abort.
 *
 * GLib ends the process when one of its own allocations fails. So each function here also fails
 * while a margin is still free, and the small allocations round it come out of that margin. */
#pragma once

#include "core/common.h"

/* Whether @bytes more can be had. Ask before a GArray, a GString or a library takes that much. */
gboolean lb_memory_check (double bytes, GError **error);

/* Like g_new0(), or NULL. */
#define lb_try_new(type, count, error) ((type *) lb_try_alloc (count, sizeof (type), error))
gpointer lb_try_alloc (gsize count, gsize size, GError **error);

/* Tile maps, regions and float boxes are written in too many places to check each. When memory runs
 * out they note the loss, drop what does not fit, and stay safe to use. Whoever hands a result on
 * takes a mark first, and checks it last. A loss on any thread counts. */
typedef int LbMemoryMark;

LbMemoryMark lb_memory_mark (void);
/* lb_memory_check() for those: a refusal is noted as a loss. */
gboolean lb_memory_reserve (double bytes);
void lb_memory_note_loss (void);
gboolean lb_memory_check_since (LbMemoryMark mark, GError **error);

/* Zeroed, 64-byte aligned memory for whole images, or NULL. Pages cost nothing until they are
 * written. */
gpointer lb_pixels_alloc (gsize size, GError **error);
/* The same with undefined contents, which saves clearing memory that is reused. */
gpointer lb_pixels_alloc_unset (gsize size, GError **error);
void lb_pixels_free (gpointer pixels);
