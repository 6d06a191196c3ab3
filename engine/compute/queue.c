#include "compute/buffer.h"
#include "compute/launch-list.h"
#include "fill.h"

/* Left free for the display and for other programs. */
#define HEADROOM_SHARE 8

struct _LbQueue
{
  LbDevice *device;
  const LbBackend *backend;
  LbStream *stream;
  GError *error;

  LbLedger *ledger;
  guint64 limit, peak;

  /* What unfinished work still uses. */
  GHashTable *busy_buffers;
  GPtrArray *busy_listes;

  gint64 calls_to_fault;
};

LbQueue *
lb_queue_new (LbDevice *device, guint64 memory_limit)
{
  LbQueue *self = g_new0 (LbQueue, 1);
  self->device = device;
  self->backend = device->backend;
  self->ledger = g_atomic_rc_box_new0 (LbLedger);
  self->busy_buffers = g_hash_table_new_full (NULL, NULL, (GDestroyNotify) lb_buffer_unref, NULL);
  self->busy_listes = g_ptr_array_new_with_free_func ((GDestroyNotify) lb_launch_list_free);
  self->stream = lb_stream_acquire (device, &self->error);
  self->limit = G_MAXUINT64;
  if (device->traits.is_host)
    return self;

  if (self->stream != NULL)
    self->limit = lb_device_get_free_memory (device) / HEADROOM_SHARE * (HEADROOM_SHARE - 1);
  if (memory_limit > 0)
    self->limit = MIN (self->limit, memory_limit);

  const char *fault = g_getenv ("LEVELBRUSH_FAULT");
  self->calls_to_fault = fault ? g_ascii_strtoll (fault, NULL, 10) : 0;
  return self;
}

static gboolean
is_working (LbQueue *self)
{
  if (self->error == NULL)
    lb_device_check_reachable (self->device, &self->error);
  if (self->error == NULL && self->calls_to_fault > 0 && --self->calls_to_fault == 0)
    lb_fail (&self->error, LB_ERROR_DEVICE, _ ("LEVELBRUSH_FAULT asked for this failure"));
  return self->error == NULL;
}

static void
drain (LbQueue *self)
{
  if (!lb_device_check_reachable (self->device, NULL))
    return;
  if (self->stream != NULL)
    self->backend->wait (self->device, self->stream->native, self->error ? NULL : &self->error);
  g_hash_table_remove_all (self->busy_buffers);
  g_ptr_array_set_size (self->busy_listes, 0);
}

gboolean
lb_queue_wait (LbQueue *self, GError **error)
{
  drain (self);
  if (is_working (self))
    return TRUE;
  g_propagate_error (error, g_error_copy (self->error));
  return FALSE;
}

void
lb_queue_free (LbQueue *self)
{
  /* In a forked child, what it holds is the parent's. */
  if (!lb_device_check_reachable (self->device, NULL))
    return;

  drain (self);
  if (self->stream != NULL)
    lb_stream_release (self->stream, self->error != NULL);
  g_hash_table_unref (self->busy_buffers);
  g_ptr_array_unref (self->busy_listes);
  g_atomic_rc_box_release (self->ledger);
  g_clear_error (&self->error);
  g_free (self);
}

static void
hold (LbQueue *self, LbBuffer *buffer)
{
  g_assert (buffer->device == self->device);
  if (!self->device->traits.is_host && !g_hash_table_contains (self->busy_buffers, buffer))
    g_hash_table_add (self->busy_buffers, lb_buffer_ref (buffer));
}

LbDevice *
lb_queue_get_device (LbQueue *self)
{
  return self->device;
}

const LbDeviceTraits *
lb_queue_get_traits (LbQueue *self)
{
  return &self->device->traits;
}

guint64
lb_queue_get_room (LbQueue *self)
{
  drain (self);
  return self->limit - self->ledger->held;
}

guint64
lb_queue_get_peak_bytes (LbQueue *self)
{
  return self->peak;
}

LbBuffer *
lb_queue_alloc (LbQueue *self, gsize size)
{
  size = MAX (size, 1);
  if (self->device->traits.is_host)
    return is_working (self) ? lb_buffer_new (self->device, size, FALSE, NULL, &self->error) : NULL;

  /* Waiting frees what only unfinished work still holds. */
  gboolean fits = (size <= self->limit - self->ledger->held || size <= lb_queue_get_room (self))
                  && size <= self->device->traits.max_buffer_size;
  if (!is_working (self))
    return NULL;
  if (!fits)
    {
      g_autofree char *room = g_format_size_full (
          MIN (self->limit, self->device->traits.max_buffer_size), G_FORMAT_SIZE_IEC_UNITS);
      lb_fail (&self->error, LB_ERROR_DEVICE_MEMORY,
               _ ("The work does not fit in the %s that it may use on the device"), room);
      return NULL;
    }

  LbBuffer *buffer = lb_buffer_new (self->device, size, FALSE, self->ledger, &self->error);
  self->peak = MAX (self->peak, self->ledger->held);
  return buffer;
}

LbBuffer *
lb_queue_alloc_pinned (LbQueue *self, gsize size)
{
  if (!is_working (self))
    return NULL;
  return lb_buffer_new (self->device, MAX (size, 1), TRUE, NULL, &self->error);
}

LbBuffer *
lb_queue_alloc_for (LbQueue *self, gpointer host, gsize size)
{
  if (self->device->traits.is_host && self->error == NULL)
    return lb_buffer_borrow (self->device, host, size);
  return lb_queue_alloc (self, size);
}

LbBuffer *
lb_queue_upload (LbQueue *self, gconstpointer host, gsize size)
{
  LbBuffer *buffer = lb_queue_alloc_for (self, (gpointer) host, size);
  lb_queue_write (self, buffer, 0, host, size);
  return buffer;
}

LbBuffer *
lb_queue_send (LbQueue *self, gconstpointer host, gsize size)
{
  LbBuffer *buffer = lb_queue_alloc (self, size);
  lb_queue_write (self, buffer, 0, host, size);
  return buffer;
}

static LbRows
one_row (gsize offset, gsize size)
{
  return (LbRows){ offset, size, size, size, 1 };
}

/* Whether there is anything to copy. Joins rows that have no gaps, as drivers copy those faster. */
static gboolean
prepare_rows (LbQueue *self, LbBuffer *buffer, LbRows *rows)
{
  if (!is_working (self) || rows->rows == 0 || rows->row_bytes == 0)
    return FALSE;

  g_assert (rows->offset + (rows->rows - 1) * rows->pitch + rows->row_bytes <= buffer->size);
  if (rows->rows == 1 || (rows->pitch == rows->row_bytes && rows->host_pitch == rows->row_bytes))
    *rows = one_row (rows->offset, rows->rows * rows->row_bytes);
  hold (self, buffer);
  return TRUE;
}

void
lb_queue_write_rows (LbQueue *self, LbBuffer *buffer, LbRows rows, gconstpointer host)
{
  if (prepare_rows (self, buffer, &rows))
    self->backend->write (self->stream->native, buffer, rows, host, TRUE, &self->error);
}

void
lb_queue_read_rows (LbQueue *self, LbBuffer *buffer, LbRows rows, gpointer host)
{
  if (prepare_rows (self, buffer, &rows))
    self->backend->read (self->stream->native, buffer, rows, host, TRUE, &self->error);
}

void
lb_queue_write (LbQueue *self, LbBuffer *buffer, gsize offset, gconstpointer host, gsize size)
{
  lb_queue_write_rows (self, buffer, one_row (offset, size), host);
}

void
lb_queue_read (LbQueue *self, LbBuffer *buffer, gsize offset, gpointer host, gsize size)
{
  lb_queue_read_rows (self, buffer, one_row (offset, size), host);
}

void
lb_queue_copy (LbQueue *self, LbBuffer *to, gsize to_offset, LbBuffer *from, gsize from_offset,
               gsize size)
{
  if (!is_working (self) || size == 0)
    return;

  g_assert (to_offset + size <= to->size && from_offset + size <= from->size);
  hold (self, to);
  hold (self, from);
  gpointer stream = self->stream->native;
  if (from->is_pinned)
    self->backend->write (stream, to, one_row (to_offset, size), (char *) from->host + from_offset,
                          FALSE, &self->error);
  else if (to->is_pinned)
    self->backend->read (stream, from, one_row (from_offset, size), (char *) to->host + to_offset,
                         FALSE, &self->error);
  else
    self->backend->copy (stream, to, to_offset, from, from_offset, size, &self->error);
}

LbBuffer *
lb_queue_fetch (LbQueue *self, LbBuffer *buffer)
{
  if (buffer == NULL || self->device->traits.is_host)
    return buffer != NULL ? lb_buffer_ref (buffer) : NULL;

  LbBuffer *copy = lb_queue_alloc_pinned (self, buffer->size);
  lb_queue_copy (self, copy, 0, buffer, 0, buffer->size);
  return copy;
}

void
lb_queue_fill (LbQueue *self, LbBuffer *buffer, guint32 word)
{
  gsize words = lb_buffer_get_size (buffer) / sizeof word;
  if (words == 0)
    return;

  FillParams params = { word, .row_words = MIN (words, 1 << 16) };
  params.rows = LB_CEIL_DIV (words, params.row_words);
  params.last_row_words = words - (gsize) (params.rows - 1) * params.row_words;
  lb_queue_launch (self, &(LbLaunch){ "fill",
                                      "fill_words",
                                      { params.row_words, params.rows, 1 },
                                      .buffers = { buffer },
                                      LB_PARAMS (params) });
}

void
lb_queue_prepare (LbQueue *self, const char *program)
{
  if (is_working (self))
    lb_stream_build (self->stream, program, &self->error);
}

void
lb_queue_launch (LbQueue *self, const LbLaunch *launch)
{
  if (!is_working (self))
    return;

  for (int i = 0; i < LB_MAX_KERNEL_BUFFERS && launch->buffers[i] != NULL; i++)
    hold (self, launch->buffers[i]);
  lb_stream_launch (self->stream, launch, &self->error);
}

gboolean
lb_device_check_products (LbDevice *device, GError **error)
{
  return device->backend->products->open (error);
}

static void
prepare_matrix (LbQueue *self, LbMatrix *matrix, int count)
{
  g_assert (matrix->count == count || matrix->count == 1);
  if (matrix->count == 1)
    matrix->stride = 0;

  LbMatrix last = lb_matrix_crop (lb_matrix_select (*matrix, count - 1, 1), matrix->rows - 1,
                                  matrix->columns - 1, 1, 1);
  g_assert (last.offset < matrix->buffer->size / sizeof (float));
  hold (self, matrix->buffer);
}

void
lb_queue_multiply (LbQueue *self, LbProduct product)
{
  if (!is_working (self))
    return;

  LbMatrix *result = &product.result, *left = &product.left, *right = &product.right;
  g_assert (result->rows == left->rows && result->columns == right->columns);
  g_assert (left->columns == right->rows && !result->is_transposed);
  prepare_matrix (self, result, result->count);
  prepare_matrix (self, left, result->count);
  prepare_matrix (self, right, result->count);

  LbStream *stream = self->stream;
  if (stream->has_products || (stream->has_products = self->backend->products->open (&self->error)))
    self->backend->products->multiply (self->device, stream->native, &stream->product_state,
                                       &product, &self->error);
}

void
lb_queue_prepare_list (LbQueue *self, LbLaunchList *list)
{
  if (is_working (self))
    lb_launch_list_prepare (list, self->stream, &self->error);
}

void
lb_queue_replay (LbQueue *self, LbLaunchList *list)
{
  if (!is_working (self))
    return;

  if (!self->device->traits.is_host)
    g_ptr_array_add (self->busy_listes, lb_launch_list_ref (list));
  lb_launch_list_run (list, self->stream, &self->error);
}
