/* Products of float matrices, by the device's own library: oneDNN, cuBLAS or CLBlast.
 *
 * CUDA rounds the factors to TF32, with ten bits of fraction, on cards that have it. */
#pragma once

#include "compute/queue.h"

/* One matrix in a buffer, or several of one shape. Distances are in floats. */
typedef struct
{
  LbBuffer *buffer;
  int rows, columns, count;
  gsize offset;
  int pitch;              /* between rows; between columns if it is transposed */
  gsize stride;           /* between matrices */
  gboolean is_transposed; /* its columns are contiguous rather than its rows */
} LbMatrix;

/* result = left × right, for each matrix of the result. A factor with a count of 1 serves all. */
typedef struct
{
  LbMatrix result, left, right;
  gboolean accumulates; /* adds to the result rather than replacing it */
} LbProduct;

static inline LbMatrix
lb_matrix_transpose (LbMatrix matrix)
{
  LbMatrix turned = matrix;
  turned.rows = matrix.columns;
  turned.columns = matrix.rows;
  turned.is_transposed = !matrix.is_transposed;
  return turned;
}

/* The same block of each matrix. */
static inline LbMatrix
lb_matrix_crop (LbMatrix matrix, int row, int column, int rows, int columns)
{
  matrix.offset += matrix.is_transposed ? (gsize) column * matrix.pitch + row
                                        : (gsize) row * matrix.pitch + column;
  matrix.rows = rows;
  matrix.columns = columns;
  return matrix;
}

static inline LbMatrix
lb_matrix_select (LbMatrix matrix, int first, int count)
{
  matrix.offset += first * matrix.stride;
  matrix.count = count;
  return matrix;
}

/* Opens the library, or says which one is missing. */
gboolean lb_device_check_products (LbDevice *device, GError **error);
/* The result is not transposed, and overlaps neither factor. On the CPU, a right factor that is not
 * transposed is the faster; on a GPU, one that is. */
void lb_queue_multiply (LbQueue *self, LbProduct product);
