#include "network/pass.h"

#include "core/parallel.h"

#define SMALL_TOKEN_BUDGET 4096
#define LARGE_TOKEN_BUDGET 65536
#define ROOM_FOR_LARGE_BUDGET ((guint64) 3 << 30)
/* What a prompt needs is kept for the next one, and what an encoding needs is not. */
#define KEPT_BYTES (64 << 20)
#define MIN_STAGED_BYTES (2 << 20)
#define MAX_STAGED_BYTES (64 << 20)
#define STAGED_PIECE (256 << 10)

struct _LbPass
{
  LbDevice *device;
  LbQueue *queue;
  int token_budget;
  GCancellable *cancellable;
  GError *cancellation;

  /* The queue runs in order, so a buffer can be lent again while earlier work still uses it. */
  GPtrArray *idle_buffers;
};

LbPass *
lb_pass_new (LbDevice *device)
{
  LbPass *self = g_new0 (LbPass, 1);
  self->device = device;
  self->idle_buffers = g_ptr_array_new_with_free_func ((GDestroyNotify) lb_buffer_unref);
  return self;
}

void
lb_pass_free (LbPass *self)
{
  g_clear_pointer (&self->queue, lb_queue_free);
  g_ptr_array_unref (self->idle_buffers);
  g_clear_error (&self->cancellation);
  g_free (self);
}

void
lb_pass_begin (LbPass *self, GCancellable *cancellable)
{
  self->cancellable = cancellable;
  if (self->queue != NULL)
    return;

  self->queue = lb_queue_new (self->device, 0);
  gboolean is_roomy = lb_queue_get_traits (self->queue)->is_gpu
                      && lb_queue_get_room (self->queue) >= ROOM_FOR_LARGE_BUDGET;
  self->token_budget = is_roomy ? LARGE_TOKEN_BUDGET : SMALL_TOKEN_BUDGET;
}

static gboolean
goes_on (LbPass *self)
{
  return self->cancellation == NULL
         && !g_cancellable_set_error_if_cancelled (self->cancellable, &self->cancellation);
}

gboolean
lb_pass_finish (LbPass *self, GError **error)
{
  gboolean is_sound = lb_queue_wait (self->queue, goes_on (self) ? error : NULL);
  gsize idle_bytes = 0;
  for (guint i = 0; i < self->idle_buffers->len; i++)
    idle_bytes += lb_buffer_get_size (self->idle_buffers->pdata[i]);
  if (idle_bytes > KEPT_BYTES || !is_sound)
    g_ptr_array_set_size (self->idle_buffers, 0);
  if (!is_sound)
    g_clear_pointer (&self->queue, lb_queue_free);

  self->cancellable = NULL;
  if (self->cancellation == NULL)
    return is_sound;
  g_propagate_error (error, g_steal_pointer (&self->cancellation));
  return FALSE;
}

gboolean
lb_pass_has_dropped_work (LbPass *self)
{
  return self->cancellation != NULL;
}

gboolean
lb_pass_has_failed (LbPass *self)
{
  return self->queue == NULL;
}

gboolean
lb_pass_is_on_host (LbPass *self)
{
  return lb_queue_get_traits (self->queue)->is_host;
}

int
lb_pass_get_token_budget (LbPass *self)
{
  return self->token_budget;
}

static gsize
count_bytes (int rows, int columns)
{
  return (gsize) rows * columns * sizeof (float);
}

/* To a power of two, so that tensors of many shapes share few buffers. */
static gsize
round_up (gsize size)
{
  return (gsize) 1 << g_bit_storage (size - 1);
}

static LbTensor *
new_tensor (LbBuffer *buffer, int rows, int columns, LbPass *lender)
{
  return g_memdup2 (&(LbTensor){ buffer, rows, columns, lender }, sizeof (LbTensor));
}

LbTensor *
lb_pass_lend (LbPass *self, int rows, int columns)
{
  gsize size = round_up (count_bytes (rows, columns));
  for (guint i = self->idle_buffers->len; i-- > 0;)
    if (lb_buffer_get_size (self->idle_buffers->pdata[i]) == size)
      return new_tensor (g_ptr_array_steal_index (self->idle_buffers, i), rows, columns, self);
  return new_tensor (goes_on (self) ? lb_queue_alloc (self->queue, size) : NULL, rows, columns,
                     self);
}

LbTensor *
lb_pass_give (LbPass *self, int rows, int columns)
{
  return new_tensor (lb_queue_alloc (self->queue, count_bytes (rows, columns)), rows, columns,
                     NULL);
}

LbTensor *
lb_pass_keep (LbPass *self, const LbTensor *tensor)
{
  LbTensor *kept = lb_pass_give (self, tensor->rows, tensor->columns);
  lb_pass_copy (self, kept, 0, tensor, 0);
  return kept;
}

typedef struct
{
  char *to;
  const char *from;
} Staging;

static void
stage_piece (gpointer data, gsize begin, gsize end)
{
  const Staging *staging = data;
  memcpy (staging->to + begin, staging->from + begin, end - begin);
}

static void
stage (void *to, const void *from, gsize size)
{
  lb_parallel_for (size, STAGED_PIECE, stage_piece, &(Staging){ to, from });
}

/* Pinned memory for a large copy, or NULL. The driver would go through such memory too, but on one
 * thread. */
static LbBuffer *
alloc_staging (LbPass *self, gsize size)
{
  return lb_queue_get_traits (self->queue)->is_gpu && size >= MIN_STAGED_BYTES
                 && size <= MAX_STAGED_BYTES && goes_on (self)
             ? lb_queue_alloc_pinned (self->queue, round_up (size))
             : NULL;
}

LbTensor *
lb_pass_upload (LbPass *self, const float *values, int rows, int columns)
{
  gsize size = count_bytes (rows, columns);
  g_autoptr (LbBuffer) pinned = alloc_staging (self, size);
  if (pinned == NULL)
    return new_tensor (lb_queue_upload (self->queue, values, size), rows, columns, NULL);

  LbTensor *tensor = lb_pass_lend (self, rows, columns);
  stage (lb_buffer_get_host (pinned), values, size);
  if (goes_on (self))
    lb_queue_copy (self->queue, tensor->buffer, 0, pinned, 0, size);
  return tensor;
}

void
lb_tensor_detach (LbTensor *self)
{
  self->lender = NULL;
}

void
lb_tensor_free (LbTensor *self)
{
  if (self->buffer != NULL && self->lender != NULL)
    g_ptr_array_add (self->lender->idle_buffers, self->buffer);
  else if (self->buffer != NULL)
    lb_buffer_unref (self->buffer);
  g_free (self);
}

LbTensor *
lb_pass_write (LbPass *self, LbTensor *tensor, const float *values)
{
  if (goes_on (self))
    lb_queue_write (self->queue, tensor->buffer, 0, values,
                    count_bytes (tensor->rows, tensor->columns));
  return tensor;
}

void
lb_pass_read (LbPass *self, const LbTensor *tensor, int row, int rows, float *values)
{
  gsize offset = count_bytes (row, tensor->columns), size = count_bytes (rows, tensor->columns);
  g_autoptr (LbBuffer) pinned = alloc_staging (self, size);
  if (pinned != NULL)
    {
      lb_queue_copy (self->queue, pinned, 0, tensor->buffer, offset, size);
      if (lb_queue_wait (self->queue, NULL))
        stage (values, lb_buffer_get_host (pinned), size);
    }
  else if (goes_on (self))
    lb_queue_read (self->queue, tensor->buffer, offset, values, size);
}

void
lb_pass_copy (LbPass *self, LbTensor *to, int to_row, const LbTensor *from, int from_row)
{
  if (goes_on (self))
    lb_queue_copy (self->queue, to->buffer, count_bytes (to_row, to->columns), from->buffer,
                   count_bytes (from_row, from->columns),
                   MIN (count_bytes (to->rows - to_row, to->columns),
                        count_bytes (from->rows - from_row, from->columns)));
}

void
lb_pass_launch (LbPass *self, const LbLaunch *launch)
{
  if (goes_on (self))
    lb_queue_launch (self->queue, launch);
}

void
lb_pass_multiply (LbPass *self, LbProduct product)
{
  if (goes_on (self))
    lb_queue_multiply (self->queue, product);
}
