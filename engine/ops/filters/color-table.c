#include "ops/filters/color-table.h"

#include "core/parallel.h"
#include "kernels/classify.h"
#include "ops/filters/chunks.h"

#include <pthread.h>

/* A row holds the 256 reds of one green and blue. */
#define ROW_WORDS 8
#define PLANE_WORDS (256 * ROW_WORDS)
#define TABLE_WORDS (256 * PLANE_WORDS)
#define COLUMN_WORDS 32

struct _LbColorTable
{
  LbImage *colors;
  int tolerance;
  guint32 *bits;
  pthread_mutex_t lock;
  GPtrArray *buffers; /* one for each device so far */
};

static void
mark_reds (guint32 *row, int first, int last)
{
  for (int word = first / 32; word <= last / 32; word++)
    row[word] |=
        G_MAXUINT32 << MAX (first - 32 * word, 0) & G_MAXUINT32 >> MAX (32 * word + 31 - last, 0);
}

static inline void
merge (guint32 *restrict to, const guint32 *restrict from, int words)
{
#pragma GCC unroll 32
  for (int i = 0; i < words; i++)
    to[i] |= from[i];
}

/* Spreads the bits of 256 runs of @words, @stride apart, to the runs within @reach. Each round
 * about doubles the distance covered: first towards the start, then towards the end. */
G_ALWAYS_INLINE static inline void
spread (guint32 *bits, int words, int stride, int reach)
{
  for (int done = 0, step; done < reach; done += step)
    {
      step = MIN (done + 1, reach - done);
      for (int i = 0; i + step < 256; i++)
        merge (bits + i * stride, bits + (i + step) * stride, words);
      for (int i = 255; i >= step; i--)
        merge (bits + i * stride, bits + (i - step) * stride, words);
    }
}

static void
spread_greens (gpointer data, gsize begin, gsize end)
{
  LbColorTable *self = data;
  for (gsize blue = begin; blue < end; blue++)
    spread (self->bits + blue * PLANE_WORDS, ROW_WORDS, ROW_WORDS, self->tolerance);
}

/* On a packed copy: planes lie a power of two apart, and would evict each other from the cache. */
static void
spread_blues (gpointer data, gsize begin, gsize end)
{
  LbColorTable *self = data;
  guint32 packed[256][COLUMN_WORDS];
  for (guint32 *column = self->bits + begin * COLUMN_WORDS; begin < end;
       begin++, column += COLUMN_WORDS)
    {
      for (int blue = 0; blue < 256; blue++)
        memcpy (packed[blue], column + blue * PLANE_WORDS, sizeof *packed);
      spread ((guint32 *) packed, COLUMN_WORDS, COLUMN_WORDS, self->tolerance);
      for (int blue = 0; blue < 256; blue++)
        memcpy (column + blue * PLANE_WORDS, packed[blue], sizeof *packed);
    }
}

LbColorTable *
lb_color_table_new (LbImage *colors, int tolerance, GError **error)
{
  guint32 *bits = lb_pixels_alloc (TABLE_WORDS * sizeof *bits, error);
  if (bits == NULL)
    return NULL;

  LbColorTable *self = g_atomic_rc_box_new0 (LbColorTable);
  self->colors = lb_image_ref (colors);
  self->tolerance = tolerance;
  self->bits = bits;
  self->buffers = g_ptr_array_new_with_free_func ((GDestroyNotify) lb_buffer_unref);
  pthread_mutex_init (&self->lock, NULL);

  const guint8 *color = colors->data, *end = color + lb_image_info_bytes (&colors->info);
  for (; color < end; color += 3)
    mark_reds (self->bits + color[2] * PLANE_WORDS + color[1] * ROW_WORDS,
               MAX (color[0] - tolerance, 0), MIN (color[0] + tolerance, 255));
  if (tolerance > 0)
    {
      lb_parallel_for (256, 16, spread_greens, self);
      lb_parallel_for (PLANE_WORDS / COLUMN_WORDS, 4, spread_blues, self);
    }
  return self;
}

LbColorTable *
lb_color_table_ref (LbColorTable *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_table (gpointer data)
{
  LbColorTable *self = data;
  g_ptr_array_unref (self->buffers);
  lb_pixels_free (self->bits);
  lb_image_unref (self->colors);
  pthread_mutex_destroy (&self->lock);
}

void
lb_color_table_unref (LbColorTable *self)
{
  g_atomic_rc_box_release_full (self, clear_table);
}

gboolean
lb_color_table_is_for (const LbColorTable *self, const LbImage *colors, int tolerance)
{
  return self->colors == colors && self->tolerance == tolerance;
}

static LbBuffer *
find_or_upload (LbColorTable *self, LbQueue *queue, GError **error)
{
  for (guint i = 0; i < self->buffers->len; i++)
    if (lb_buffer_get_device (self->buffers->pdata[i]) == lb_queue_get_device (queue))
      return self->buffers->pdata[i];

  g_autoptr (LbBuffer) buffer = lb_queue_upload (queue, self->bits, TABLE_WORDS * sizeof (guint32));
  if (!lb_queue_wait (queue, error))
    return NULL;
  g_ptr_array_add (self->buffers, buffer);
  return g_steal_pointer (&buffer);
}

LbBuffer *
lb_color_table_get_buffer (LbColorTable *self, LbJob *job, GError **error)
{
  LbQueue *queue = lb_job_get_queue (job);
  pthread_mutex_lock (&self->lock);
  LbBuffer *buffer = find_or_upload (self, queue, error);
  pthread_mutex_unlock (&self->lock);
  return buffer;
}

static void
look_up (LbQueue *queue, LbBuffer *table, const guint8 *pixels, guint8 *mask, int count)
{
  gboolean is_host = lb_queue_get_traits (queue)->is_host;
  int items = LB_CEIL_DIV (count, is_host ? CLASSIFY_TASK : CLASSIFY_ITEM);
  gsize held = is_host ? count : items * CLASSIFY_ITEM;
  g_autoptr (LbBuffer) source = lb_queue_alloc_for (queue, (gpointer) pixels, 3 * held);
  g_autoptr (LbBuffer) target = lb_queue_alloc_for (queue, mask, held);

  /* The padding is looked up too. */
  static const guint8 black[3 * CLASSIFY_ITEM];
  lb_queue_write (queue, source, 3 * (gsize) count, black, 3 * (held - count));
  lb_queue_write (queue, source, 0, pixels, 3 * (gsize) count);
  ClassifyParams params = { count };
  lb_queue_launch (queue, &(LbLaunch){ "classify",
                                       "classify",
                                       { items, 1, 1 },
                                       .buffers = { source, table, target },
                                       LB_PARAMS (params) });
  lb_queue_read (queue, target, 0, mask, count);
}

gboolean
lb_color_table_apply (LbColorTable *self, LbJob *job, const guint8 *pixels, guint8 *mask,
                      gsize count, GError **error)
{
  LbBuffer *table = lb_color_table_get_buffer (self, job, error);
  if (table == NULL)
    return FALSE;

  /* With less room than a task takes, the allocation fails, and the CPU takes over. */
  LbQueue *queue = lb_job_get_queue (job);
  gsize most = MIN (lb_chunk_size (queue, 1 << 23, 1 << 24), 1 << 28);
  gsize step =
      CLAMP (lb_queue_get_room (queue) / 4 / CLASSIFY_TASK * CLASSIFY_TASK, CLASSIFY_TASK, most);
  for (gsize done = 0; done < count; done += step)
    {
      lb_job_set_progress (job, (double) done / count);
      look_up (queue, table, pixels + 3 * done, mask + done, (int) MIN (step, count - done));
      if (!lb_job_wait (job, error))
        return FALSE;
    }
  return TRUE;
}
