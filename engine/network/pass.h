/* One run through some of the network's layers, with the tensors that pass between them.
 *
 * Failing and cancelling are sticky, as in a queue: later calls do nothing, tensors still come with
 * their shapes, and lb_pass_finish() tells. One thread uses a pass at a time. */
#pragma once

#include "compute/matrix.h"

typedef struct _LbPass LbPass;

/* Rows of floats without gaps: a row for each token, and a column for each channel. */
typedef struct
{
  LbBuffer *buffer;
  int rows, columns;
  LbPass *lender; /* which takes the buffer back; NULL if the tensor owns it */
} LbTensor;

LbPass *lb_pass_new (LbDevice *device);
void lb_pass_free (LbPass *self);
void lb_pass_begin (LbPass *self, GCancellable *cancellable);
/* Waits for the work. Whatever the outcome, the pass can then begin again. */
gboolean lb_pass_finish (LbPass *self, GError **error);
/* Whether cancelling has made any call do nothing so far. */
gboolean lb_pass_has_dropped_work (LbPass *self);
/* After lb_pass_finish(): whether the device failed, which a cancellation would hide. */
gboolean lb_pass_has_failed (LbPass *self);
gboolean lb_pass_is_on_host (LbPass *self);
/* How many tokens to work on at once: on a CPU they should stay in its cache, and a GPU needs many.
 */
int lb_pass_get_token_budget (LbPass *self);

/* Free it before finishing. Its contents are undefined. */
LbTensor *lb_pass_lend (LbPass *self, int rows, int columns);
/* One that may outlive the pass. */
LbTensor *lb_pass_give (LbPass *self, int rows, int columns);
/* Likewise, with the contents of @tensor. */
LbTensor *lb_pass_keep (LbPass *self, const LbTensor *tensor);
/* A read-only tensor. The CPU uses @values themselves, so keep them while it lives.
 * Free it before finishing. */
LbTensor *lb_pass_upload (LbPass *self, const float *values, int rows, int columns);
/* Lets a lent tensor outlive the pass. */
void lb_tensor_detach (LbTensor *self);
void lb_tensor_free (LbTensor *self);

/* Returns @tensor. */
LbTensor *lb_pass_write (LbPass *self, LbTensor *tensor, const float *values);
void lb_pass_read (LbPass *self, const LbTensor *tensor, int row, int rows, float *values);
/* Copies all that fits. The tensors' rows may differ in length. */
void lb_pass_copy (LbPass *self, LbTensor *to, int to_row, const LbTensor *from, int from_row);
void lb_pass_launch (LbPass *self, const LbLaunch *launch);
void lb_pass_multiply (LbPass *self, LbProduct product);

/* The tensor's rows, as @count matrices one after another. */
static inline LbMatrix
lb_tensor_split (const LbTensor *self, int count)
{
  int rows = self->rows / count;
  return (LbMatrix){ self->buffer,           rows,
                     self->columns,          count,
                     .pitch = self->columns, .stride = (gsize) rows * self->columns };
}

static inline LbMatrix
lb_tensor_matrix (const LbTensor *self)
{
  return lb_tensor_split (self, 1);
}

static inline void
lb_tensor_replace (LbTensor **place, LbTensor *successor)
{
  g_clear_pointer (place, lb_tensor_free);
  *place = successor;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbPass, lb_pass_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbTensor, lb_tensor_free)
