/* cuBLAS, which comes with NVIDIA's toolkit and not with the driver. */
#include "compute/cuda/driver.h"
#include "compute/library.h"

#define OLDEST_VERSION 11
#define STATUS_ALLOC_FAILED 3
#define TF32_TENSOR_OP_MATH 3

/* Declared here, since nvcc can be installed without cuBLAS's headers. Each gives 0 on success. */
typedef struct
{
  int (*create) (gpointer *handle);
  int (*destroy) (gpointer handle);
  int (*set_stream) (gpointer handle, CUstream stream);
  int (*set_math_mode) (gpointer handle, int mode);
  int (*sgemm) (gpointer handle, int transpose_a, int transpose_b, int m, int n, int k,
                const float *alpha, const float *a, int pitch_a, long long stride_a, const float *b,
                int pitch_b, long long stride_b, const float *beta, float *c, int pitch_c,
                long long stride_c, int count);
} Cublas;

static Cublas cublas;

static gpointer
open_cublas (gpointer data)
{
  static const char *const folders[] = { "", "/usr/local/cuda/lib64/" };
  static const LbSymbol symbols[] = { { "cublasCreate_v2", offsetof (Cublas, create) },
                                      { "cublasDestroy_v2", offsetof (Cublas, destroy) },
                                      { "cublasSetStream_v2", offsetof (Cublas, set_stream) },
                                      { "cublasSetMathMode", offsetof (Cublas, set_math_mode) },
                                      { "cublasSgemmStridedBatched", offsetof (Cublas, sgemm) } };

  /* A driver serves the libraries of its own major version and of earlier ones. */
  int driver = 0;
  lb_cuda.cuDriverGetVersion (&driver);
  for (int version = driver / 1000; version >= OLDEST_VERSION; version--)
    for (gsize i = 0; i < G_N_ELEMENTS (folders); i++)
      {
        g_autofree char *file = g_strdup_printf ("%slibcublas.so.%d", folders[i], version);
        if (lb_library_open (file, symbols, G_N_ELEMENTS (symbols), &cublas))
          return &cublas;
      }
  return NULL;
}

static gboolean
cuda_open_products (GError **error)
{
  static GOnce once = G_ONCE_INIT;
  return g_once (&once, open_cublas, NULL) != NULL || lb_fail_library (error, "cuBLAS");
}

static gboolean
check (int status, GError **error)
{
  return status == 0
         || lb_fail (error,
                     status == STATUS_ALLOC_FAILED ? LB_ERROR_DEVICE_MEMORY : LB_ERROR_DEVICE,
                     _ ("%s failed with error %d"), "cuBLAS", status);
}

#define MATRIX(matrix)                                                                             \
  (float *) (matrix).buffer->handle + (matrix).offset, (matrix).pitch, (long long) (matrix).stride

static gboolean
cuda_multiply (LbDevice *device, gpointer stream, gpointer *handle, const LbProduct *product,
               GError **error)
{
  if (!lb_cuda_enter (device, error))
    return FALSE;
  if (*handle == NULL
      && !(check (cublas.create (handle), error)
           && check (cublas.set_stream (*handle, stream), error)
           && check (cublas.set_math_mode (*handle, TF32_TENSOR_OP_MATH), error)))
    return FALSE;

  /* cuBLAS goes by columns, so it is asked for the transposed result: right' × left'. */
  LbMatrix left = product->left, right = product->right, result = product->result;
  const float alpha = 1, beta = product->accumulates ? 1 : 0;
  return check (cublas.sgemm (*handle, right.is_transposed, left.is_transposed, result.columns,
                              result.rows, left.columns, &alpha, MATRIX (right), MATRIX (left),
                              &beta, MATRIX (result), result.count),
                error);
}

static void
cuda_free_handle (LbDevice *device, gpointer handle)
{
  if (lb_cuda_enter (device, NULL))
    cublas.destroy (handle);
}

const LbProductBackend lb_cuda_products = { cuda_open_products, cuda_multiply, cuda_free_handle };
