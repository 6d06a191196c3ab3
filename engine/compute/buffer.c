#include "compute/buffer.h"

#define MAX_SPARE_BUFFERS 128
#define MOST_IDLE_BYTES ((gsize) 16 << 20)

static void
destroy (LbBuffer *self)
{
  if (!self->is_borrowed)
    self->device->backend->release (self);
  g_free (self);
}

/* The smallest that is large enough, unless much of it would lie idle. */
static LbBuffer *
take_spare (LbDevice *device, gsize size, gboolean is_pinned)
{
  GList *best = NULL;
  LbBuffer *found = NULL;
  pthread_mutex_lock (&device->lock);
  for (GList *link = device->spare_buffers.head; link != NULL; link = link->next)
    {
      LbBuffer *spare = link->data;
      if (spare->is_pinned == is_pinned && spare->capacity >= size
          && spare->capacity - size <= MIN (size, MOST_IDLE_BYTES)
          && (found == NULL || spare->capacity < found->capacity))
        found = (best = link)->data;
    }
  if (found != NULL)
    {
      found->size = size;
      device->spare_bytes -= found->capacity;
      g_queue_delete_link (&device->spare_buffers, best);
    }
  pthread_mutex_unlock (&device->lock);
  return found;
}

/* Adds @newest, if any, and frees the oldest spares until they fit in @most bytes. */
static void
keep_spares (LbDevice *device, LbBuffer *newest, guint64 most)
{
  GSList *dropped = NULL;
  pthread_mutex_lock (&device->lock);
  if (newest != NULL)
    {
      g_queue_push_head (&device->spare_buffers, newest);
      device->spare_bytes += newest->capacity;
    }
  while (device->spare_bytes > most || device->spare_buffers.length > MAX_SPARE_BUFFERS)
    {
      LbBuffer *oldest = g_queue_pop_tail (&device->spare_buffers);
      device->spare_bytes -= oldest->capacity;
      dropped = g_slist_prepend (dropped, oldest);
    }
  pthread_mutex_unlock (&device->lock);
  g_slist_free_full (dropped, (GDestroyNotify) destroy);
}

static gboolean
allocate (LbBuffer *self, GError **error)
{
  if (self->device->backend->allocate (self, NULL))
    return TRUE;
  keep_spares (self->device, NULL, 0);
  return self->device->backend->allocate (self, error);
}

LbBuffer *
lb_buffer_new (LbDevice *device, gsize size, gboolean is_pinned, LbLedger *ledger, GError **error)
{
  LbBuffer *self = device->traits.is_gpu ? take_spare (device, size, is_pinned) : NULL;
  if (self == NULL)
    {
      self = g_new (LbBuffer, 1);
      *self =
          (LbBuffer){ .device = device, .size = size, .capacity = size, .is_pinned = is_pinned };
      if (!allocate (self, error))
        {
          g_free (self);
          return NULL;
        }
    }

  g_atomic_ref_count_init (&self->references);
  self->ledger = ledger ? g_atomic_rc_box_acquire (ledger) : NULL;
  if (ledger != NULL)
    ledger->held += size;
  return self;
}

LbBuffer *
lb_buffer_borrow (LbDevice *device, gpointer host, gsize size)
{
  LbBuffer *self = g_new (LbBuffer, 1);
  *self = (LbBuffer){
    .device = device, .size = size, .handle = host, .host = host, .is_borrowed = TRUE
  };
  g_atomic_ref_count_init (&self->references);
  return self;
}

LbBuffer *
lb_buffer_ref (LbBuffer *self)
{
  g_atomic_ref_count_inc (&self->references);
  return self;
}

/* Queues hold the buffers of unfinished work, so the last reference is to an idle one. */
void
lb_buffer_unref (LbBuffer *self)
{
  if (!g_atomic_ref_count_dec (&self->references))
    return;

  if (self->ledger != NULL)
    {
      self->ledger->held -= self->size;
      g_atomic_rc_box_release (self->ledger);
    }
  if (!lb_device_check_reachable (self->device, NULL))
    g_free (self);
  else if (self->device->traits.is_gpu)
    keep_spares (self->device, self, self->device->memory / 16);
  else
    destroy (self);
}

guint64
lb_device_get_free_memory (LbDevice *device)
{
  pthread_mutex_lock (&device->lock);
  guint64 spare = device->spare_bytes;
  pthread_mutex_unlock (&device->lock);
  return MIN (device->backend->free_memory (device) + spare, device->memory);
}

gsize
lb_buffer_get_size (const LbBuffer *self)
{
  return self ? self->size : 0;
}

LbDevice *
lb_buffer_get_device (const LbBuffer *self)
{
  return self->device;
}

gpointer
lb_buffer_get_host (const LbBuffer *self)
{
  return self ? self->host : NULL;
}
