/* oneDNN multiplies tiles, one to a thread of our own pool. Its OpenMP is held to a single thread,
 * so it starts no team: that would ignore --threads, and hang in a forked child. */
#include "compute/backend.h"
#include "compute/library.h"
#include "core/memory.h"
#include "core/parallel.h"

#include <dnnl.h>
#include <stdatomic.h>

#define TILE_ROWS 256
#define TILE_COLUMNS 512
#define LEAST_TILE_SIDE 64
#define WANTED_TILES 8
/* Room to map it; and for the code that a call may generate, without which it would abort. */
#define LIBRARY_BYTES (96 << 20)
#define CALL_BYTES (8 << 20)

typedef struct
{
  __typeof__ (dnnl_sgemm) *sgemm;
  int (*get_threads) (void);
  void (*set_threads) (int count);
} OneDnn;

static OneDnn onednn;

static gpointer
open_onednn (gpointer data)
{
  static const char *const files[] = { "libdnnl.so.3", "libdnnl.so.2" };
  static const LbSymbol symbols[] = { { "dnnl_sgemm", offsetof (OneDnn, sgemm) },
                                      { "omp_get_max_threads", offsetof (OneDnn, get_threads) },
                                      { "omp_set_num_threads", offsetof (OneDnn, set_threads) } };
  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    if (lb_library_open (files[i], symbols, G_N_ELEMENTS (symbols), &onednn))
      return &onednn;
  return NULL;
}

static gboolean
cpu_open_products (GError **error)
{
  static GOnce once = G_ONCE_INIT;
  if (!lb_memory_check (LIBRARY_BYTES, error))
    return FALSE;
  return g_once (&once, open_onednn, NULL) != NULL || lb_fail_library (error, "oneDNN (libdnnl)");
}

typedef struct
{
  const LbProduct *product;
  int rows, columns; /* of a tile */
  int down, across;
  atomic_int failure;
} Tiling;

static float *
address (LbMatrix matrix, gsize which)
{
  return (float *) matrix.buffer->host + matrix.offset + which * matrix.stride;
}

static void
multiply_tile (gpointer data, gsize index, gsize end)
{
  Tiling *tiling = data;
  const LbProduct *product = tiling->product;
  int column = (int) (index % tiling->across) * tiling->columns;
  int row = (int) (index / tiling->across % tiling->down) * tiling->rows;
  gsize which = index / tiling->across / tiling->down;
  int rows = MIN (tiling->rows, product->result.rows - row);
  int columns = MIN (tiling->columns, product->result.columns - column);
  int depth = product->left.columns;
  LbMatrix left = lb_matrix_crop (product->left, row, 0, rows, depth);
  LbMatrix right = lb_matrix_crop (product->right, 0, column, depth, columns);
  LbMatrix result = lb_matrix_crop (product->result, row, column, rows, columns);

  /* The setting is the thread's own, and the caller's thread may use OpenMP for other things. */
  int threads = onednn.get_threads ();
  onednn.set_threads (1);
  dnnl_status_t status = onednn.sgemm (
      left.is_transposed ? 'T' : 'N', right.is_transposed ? 'T' : 'N', rows, columns, depth, 1,
      address (left, which), left.pitch, address (right, which), right.pitch,
      product->accumulates ? 1 : 0, address (result, which), result.pitch);
  onednn.set_threads (threads);
  if (status != dnnl_success)
    tiling->failure = status;
}

/* The tiles depend on the shapes alone, so the sums are the same on any number of threads. */
static gsize
choose_tiles (Tiling *tiling)
{
  LbMatrix result = tiling->product->result;
  tiling->rows = TILE_ROWS;
  tiling->columns = TILE_COLUMNS;
  while (TRUE)
    {
      tiling->down = LB_CEIL_DIV (result.rows, tiling->rows);
      tiling->across = LB_CEIL_DIV (result.columns, tiling->columns);
      gsize count = (gsize) result.count * tiling->down * tiling->across;
      if (count >= WANTED_TILES || tiling->rows == LEAST_TILE_SIDE)
        return count;
      if (tiling->columns > tiling->rows)
        tiling->columns /= 2;
      else
        tiling->rows /= 2;
    }
}

static gboolean
cpu_multiply (LbDevice *device, gpointer stream, gpointer *state, const LbProduct *product,
              GError **error)
{
  if (!lb_memory_check (CALL_BYTES, error))
    return FALSE;

  Tiling tiling = { product };
  lb_parallel_for (choose_tiles (&tiling), 1, multiply_tile, &tiling);
  return tiling.failure == dnnl_success
         || lb_fail (error,
                     tiling.failure == dnnl_out_of_memory ? LB_ERROR_TOO_LARGE : LB_ERROR_DEVICE,
                     _ ("%s failed with error %d"), "oneDNN", tiling.failure);
}

const LbProductBackend lb_cpu_products = { cpu_open_products, cpu_multiply };
