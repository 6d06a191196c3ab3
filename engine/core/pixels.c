/* Memory for whole images. */
#include "core/common.h"

#include <sys/mman.h>

#define ALIGNMENT 64
#define HUGE_PAGE ((gsize) 2 << 20)

gpointer
lb_pixels_alloc (gsize size, GError **error)
{
  /* calloc, unlike aligned_alloc and memset, leaves fresh pages untouched. The slack at the end
   * lets a vector load run past the last sample. */
  guint8 *block = size < G_MAXSIZE / 2 ? g_try_malloc0 (size + 2 * ALIGNMENT) : NULL;
  if (block == NULL)
    {
      g_autofree char *amount = g_format_size (size);
      lb_fail (error, LB_ERROR_TOO_LARGE, _ ("There is not enough memory for %s of pixels"),
               amount);
      return NULL;
    }

  guint8 *pixels = block + ALIGNMENT - (guintptr) block % ALIGNMENT;
  ((gpointer *) pixels)[-1] = block;

#ifdef MADV_HUGEPAGE
  /* Page faults would otherwise cost more than a filter's pass over the image. */
  gsize lead = -(guintptr) pixels % HUGE_PAGE;
  if (size >= lead + HUGE_PAGE)
    madvise (pixels + lead, (size - lead) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#endif
  return pixels;
}

void
lb_pixels_free (gpointer pixels)
{
  if (pixels != NULL)
    g_free (((gpointer *) pixels)[-1]);
}
