#include "core/memory.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define ALIGNMENT 64
#define HUGE_PAGE ((gsize) 2 << 20)
/* Room for a thread's stack, and for all that is too small to be checked. */
#define MARGIN ((gsize) 24 << 20)

static gboolean
is_limited (int resource)
{
  struct rlimit limit;
  return getrlimit (resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

static gboolean
can_map (gsize size)
{
  void *trial = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return trial != MAP_FAILED && munmap (trial, size) == 0;
}

static gboolean
fail (double bytes, GError **error)
{
  g_autofree char *amount = g_format_size ((guint64) MIN (bytes, 1e18));
  return lb_fail (error, LB_ERROR_TOO_LARGE, _ ("There is not enough memory for %s more"), amount);
}

gboolean
lb_memory_check (double bytes, GError **error)
{
  /* Without a limit the system refuses only what is beyond all its memory. */
  gboolean is_capped = is_limited (RLIMIT_AS);
  if (bytes < MARGIN && !is_capped && !is_limited (RLIMIT_DATA))
    return TRUE;

  /* A thread's first malloc() would reserve 64 MB for an arena, out of what was just promised. */
  static int has_one_arena;
  if (is_capped && g_atomic_int_compare_and_exchange (&has_one_arena, FALSE, TRUE))
    mallopt (M_ARENA_MAX, 1);
  return (bytes < (double) G_MAXSSIZE / 2 && can_map ((gsize) bytes + MARGIN))
         || fail (bytes, error);
}

static gpointer
allocate (gsize count, gsize size, gpointer (*func) (gsize), GError **error)
{
  double bytes = (double) count * (double) size;
  if (!lb_memory_check (bytes, error))
    return NULL;

  gpointer memory = func (MAX (count * size, 1));
  if (memory == NULL)
    fail (bytes, error);
  return memory;
}

gpointer
lb_try_alloc (gsize count, gsize size, GError **error)
{
  return allocate (count, size, g_try_malloc0, error);
}

static int losses;

LbMemoryMark
lb_memory_mark (void)
{
  return g_atomic_int_get (&losses);
}

void
lb_memory_note_loss (void)
{
  g_atomic_int_inc (&losses);
}

gboolean
lb_memory_reserve (double bytes)
{
  if (lb_memory_check (bytes, NULL))
    return TRUE;
  lb_memory_note_loss ();
  return FALSE;
}

gboolean
lb_memory_check_since (LbMemoryMark mark, GError **error)
{
  return lb_memory_mark () == mark
         || lb_fail (error, LB_ERROR_TOO_LARGE, _ ("There is not enough memory"));
}

static gpointer
allocate_aligned (gsize size, gpointer (*func) (gsize), GError **error)
{
  /* The slack at the end lets a vector load run past the last sample. */
  guint8 *block = allocate (MIN (size, G_MAXSSIZE) + 2 * ALIGNMENT, 1, func, error);
  if (block == NULL)
    return NULL;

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

/* calloc, unlike aligned_alloc and memset, leaves fresh pages untouched. */
gpointer
lb_pixels_alloc (gsize size, GError **error)
{
  return allocate_aligned (size, g_try_malloc0, error);
}

gpointer
lb_pixels_alloc_unset (gsize size, GError **error)
{
  return allocate_aligned (size, g_try_malloc, error);
}

void
lb_pixels_free (gpointer pixels)
{
  if (pixels != NULL)
    g_free (((gpointer *) pixels)[-1]);
}
