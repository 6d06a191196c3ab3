/* CLBlast, which builds its kernels for a device when it first needs them. */
#include "compute/library.h"
#include "compute/opencl/driver.h"

#include <clblast_c.h>

static __typeof__ (CLBlastSgemmStridedBatched) *sgemm;

static gpointer
open_clblast (gpointer data)
{
  static const LbSymbol symbol = { "CLBlastSgemmStridedBatched", 0 };
  return lb_library_open ("libclblast.so.1", &symbol, 1, &sgemm) ? &sgemm : NULL;
}

static gboolean
opencl_open_products (GError **error)
{
  static GOnce once = G_ONCE_INIT;
  return g_once (&once, open_clblast, NULL) != NULL || lb_fail_library (error, "CLBlast");
}

#define TRANSPOSE(matrix) ((matrix).is_transposed ? CLBlastTransposeYes : CLBlastTransposeNo)
#define MATRIX(matrix) (matrix).buffer->handle, (matrix).offset, (matrix).pitch, (matrix).stride

static gboolean
opencl_multiply (LbDevice *device, gpointer stream, gpointer *state, const LbProduct *product,
                 GError **error)
{
  LbMatrix left = product->left, right = product->right, result = product->result;
  cl_command_queue queue = stream;
  /* It refuses a stride of 0 here, even for a single matrix. */
  result.stride = MAX (result.stride, 1);
  CLBlastStatusCode status =
      sgemm (CLBlastLayoutRowMajor, TRANSPOSE (left), TRANSPOSE (right), result.rows,
             result.columns, left.columns, 1, MATRIX (left), MATRIX (right),
             product->accumulates ? 1 : 0, MATRIX (result), result.count, &queue, NULL);
  /* Its codes extend OpenCL's own. */
  return lb_opencl_check (status, error);
}

const LbProductBackend lb_opencl_products = { opencl_open_products, opencl_multiply };
