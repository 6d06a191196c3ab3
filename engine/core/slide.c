/* A slide's open handles, and its cache of tiles. */
#include "core/slide.h"

#include "core/file-errors.h"

#include <unistd.h>

typedef struct
{
  guint64 key;
  GBytes *samples;
  GList link; /* in the order of use */
} Tile;

struct _LbSlide
{
  LbPyramid pyramid;
  char *path;
  const LbSlideReader *reader;
  gpointer file;

  GMutex lock; /* for the rest */
  GQueue idle_handles;
  pid_t process; /* that opened them */
  GHashTable *tiles;
  GQueue by_use; /* the latest first */
  gsize bytes;
};

static void
free_tile (gpointer tile)
{
  g_bytes_unref (((Tile *) tile)->samples);
  g_free (tile);
}

LbSlide *
lb_slide_new (const LbPyramid *pyramid, const char *path, LbSlideAccess access)
{
  g_assert (pyramid->n_levels >= 1 && pyramid->info.extent.depth == 1
            && pyramid->info.n_time_points == 1);

  LbSlide *self = g_atomic_rc_box_new (LbSlide);
  *self =
      (LbSlide){ *pyramid,
                 g_strdup (path),
                 access.reader,
                 access.file,
                 .process = getpid (),
                 .tiles = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, free_tile) };
  g_mutex_init (&self->lock);
  if (access.handle != NULL)
    g_queue_push_head (&self->idle_handles, access.handle);
  return self;
}

LbSlide *
lb_slide_ref (LbSlide *self)
{
  return g_atomic_rc_box_acquire (self);
}

/* A forked process shares its parent's place in the file, so it must not even close a handle. */
static void
disown_after_fork (LbSlide *self)
{
  if (self->process != getpid ())
    g_queue_clear (&self->idle_handles);
  self->process = getpid ();
}

static void
clear_slide (gpointer data)
{
  LbSlide *self = data;
  disown_after_fork (self);
  g_queue_clear_full (&self->idle_handles, self->reader->close);
  self->reader->free_file (self->file);
  g_hash_table_unref (self->tiles);
  g_mutex_clear (&self->lock);
  g_free (self->path);
}

void
lb_slide_unref (LbSlide *self)
{
  g_atomic_rc_box_release_full (self, clear_slide);
}

const LbPyramid *
lb_slide_get_pyramid (const LbSlide *self)
{
  return &self->pyramid;
}

static GBytes *
recall (LbSlide *self, guint64 key)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Tile *tile = g_hash_table_lookup (self->tiles, &key);
  if (tile == NULL)
    return NULL;
  g_queue_unlink (&self->by_use, &tile->link);
  g_queue_push_head_link (&self->by_use, &tile->link);
  return g_bytes_ref (tile->samples);
}

static void
remember (LbSlide *self, guint64 key, GBytes *samples)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  if (g_hash_table_contains (self->tiles, &key))
    return;

  Tile *tile = g_new (Tile, 1);
  *tile = (Tile){ key, g_bytes_ref (samples), { tile } };
  g_hash_table_insert (self->tiles, &tile->key, tile);
  g_queue_push_head_link (&self->by_use, &tile->link);
  self->bytes += g_bytes_get_size (samples);
  while (self->bytes > LB_SLIDE_CACHE_BYTES)
    {
      Tile *oldest = g_queue_pop_tail_link (&self->by_use)->data;
      self->bytes -= g_bytes_get_size (oldest->samples);
      g_hash_table_remove (self->tiles, &oldest->key);
    }
}

static gboolean
decode (LbSlide *self, int level, int column, int row, guint8 *to, GError **error)
{
  g_mutex_lock (&self->lock);
  disown_after_fork (self);
  gpointer handle = g_queue_pop_head (&self->idle_handles);
  g_mutex_unlock (&self->lock);
  if (handle == NULL && (handle = self->reader->open (self->file, error)) == NULL)
    return FALSE;

  /* Libraries stay failed after one bad tile, which must not spoil the others. */
  if (!self->reader->read_tile (handle, level, column, row, to, error))
    {
      self->reader->close (handle);
      return FALSE;
    }
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_queue_push_head (&self->idle_handles, handle);
  return TRUE;
}

GBytes *
lb_slide_get_tile (LbSlide *self, int level, int column, int row, GError **error)
{
  /* GLib hashes the low half alone, so that has bits of all three. */
  guint64 key = ((guint64) row * (LB_MAX_SIDE + 1) + column) * LB_MAX_SLIDE_LEVELS + level;
  GBytes *known = recall (self, key);
  if (known != NULL)
    return known;

  const LbImageInfo *info = &self->pyramid.info;
  const LbSlideLevel *layout = &self->pyramid.levels[level];
  gsize size = (gsize) layout->tile_width * layout->tile_height * info->channels
               * lb_sample_size (info->type);
  g_autofree guint8 *samples = lb_try_new (guint8, size, error);
  if (samples == NULL || !decode (self, level, column, row, samples, error))
    {
      if (self->path != NULL)
        lb_blame_reading (error, self->path);
      return NULL;
    }

  GBytes *tile = g_bytes_new_take (g_steal_pointer (&samples), size);
  remember (self, key, tile);
  return tile;
}
