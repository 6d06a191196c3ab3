#include "core/scratch.h"

#include "core/memory.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define MEBIBYTE ((gsize) 1 << 20)
/* Filters are quicker in ordinary memory, so only long films go to the disk unasked. */
#define LONG_FILM (256 * MEBIBYTE)
#define SHORT_FILM MEBIBYTE
#define MOST_TOUCHED (4 * MEBIBYTE)
/* The results must still fit on the disk. */
#define DISK_MARGIN (512 * MEBIBYTE)
/* The kernel allows a process some 65,000 mappings. */
#define MOST_BLOCKS 40000

struct _LbScratch
{
  GList link;
  gsize size;
};

G_LOCK_DEFINE_STATIC (blocks);
static GQueue blocks;
static int n_blocks, expects_films;

static gboolean
has_room (int file, gsize size)
{
  struct rlimit limit;
  struct statvfs disk;
  return getrlimit (RLIMIT_FSIZE, &limit) == 0 && size < limit.rlim_cur
         && fstatvfs (file, &disk) == 0 && disk.f_bavail * disk.f_frsize > size + DISK_MARGIN;
}

/* /tmp is often memory itself. The room is reserved at once, or a full disk would be a SIGBUS. */
static gpointer
map_file (gsize size)
{
  const char *folder = g_getenv ("TMPDIR");
  g_autofree char *path =
      g_build_filename (folder && *folder ? folder : "/var/tmp", "levelbrush-XXXXXX", NULL);
  int file = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600);
  if (file < 0)
    return NULL;

  g_unlink (path);
  gpointer data = has_room (file, size) && posix_fallocate (file, 0, (off_t) size) == 0
                      ? mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                      : MAP_FAILED;
  close (file);
  return data != MAP_FAILED ? data : NULL;
}

static gboolean
is_address_space_limited (void)
{
  struct rlimit limit;
  return getrlimit (RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

LbScratch *
lb_scratch_new (gsize size)
{
  if (g_atomic_int_get (&n_blocks) >= MOST_BLOCKS
      || (is_address_space_limited () && !lb_memory_check ((double) size, NULL)))
    return NULL;
  gpointer data = map_file (size);
  if (data == NULL)
    return NULL;

  LbScratch *self = g_atomic_rc_box_new0 (LbScratch);
  self->link.data = data, self->size = size;
  G_LOCK (blocks);
  g_queue_push_tail_link (&blocks, &self->link);
  G_UNLOCK (blocks);
  g_atomic_int_inc (&n_blocks);
  return self;
}

gpointer
lb_scratch_get_data (const LbScratch *self)
{
  return self->link.data;
}

LbScratch *
lb_scratch_ref (LbScratch *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_block (gpointer data)
{
  LbScratch *self = data;
  G_LOCK (blocks);
  g_queue_unlink (&blocks, &self->link);
  G_UNLOCK (blocks);
  g_atomic_int_add (&n_blocks, -1);
  munmap (self->link.data, self->size);
}

void
lb_scratch_unref (LbScratch *self)
{
  g_atomic_rc_box_release_full (self, clear_block);
}

/* The bytes of all files that the process has in memory, its own code among them. */
static gsize
count_touched (void)
{
  char text[128] = "", *at = text;
  int file = open ("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return 0;
  gboolean is_read = read (file, text, sizeof text - 1) > 0;
  close (file);

  gsize pages = 0;
  for (int field = 0; is_read && field < 3; field++)
    pages = g_ascii_strtoull (at, &at, 10);
  return pages * sysconf (_SC_PAGESIZE);
}

void
lb_scratch_trim (void)
{
  static gsize least;
  static gint64 last_look;
  if (g_atomic_int_get (&n_blocks) == 0 || !G_TRYLOCK (blocks))
    return;

  gint64 now = g_get_monotonic_time ();
  if (now - last_look > G_TIME_SPAN_MILLISECOND / 4)
    {
      last_look = now;
      if (count_touched () > least + MOST_TOUCHED)
        {
          for (GList *link = blocks.head; link != NULL; link = link->next)
            madvise (link->data, ((LbScratch *) link)->size, MADV_DONTNEED);
          least = count_touched ();
        }
    }
  G_UNLOCK (blocks);
}

void
lb_scratch_expect_films (void)
{
  g_atomic_int_set (&expects_films, TRUE);
}

gboolean
lb_scratch_suits (int depth, int n_time_points, gsize bytes)
{
  if (g_atomic_int_get (&expects_films))
    return MAX (depth, n_time_points) > 1 && bytes > SHORT_FILM;
  return n_time_points > 1 && bytes > LONG_FILM;
}
