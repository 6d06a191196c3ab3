#include "compute/cuda/driver.h"

#include "compute/library.h"

LbCudaDriver lb_cuda;

gboolean
lb_cuda_check (CUresult result, GError **error)
{
  if (result == CUDA_SUCCESS)
    return TRUE;

  const char *reason = NULL;
  lb_cuda.cuGetErrorString (result, &reason);
  return lb_fail (error,
                  result == CUDA_ERROR_OUT_OF_MEMORY ? LB_ERROR_DEVICE_MEMORY : LB_ERROR_DEVICE,
                  _ ("CUDA error %d: %s"), result, reason ? reason : "?");
}

gboolean
lb_cuda_enter (LbDevice *device, GError **error)
{
  return lb_cuda_check (lb_cuda.cuCtxSetCurrent (((LbCudaState *) device->state)->context), error);
}

static gboolean
open_driver (void)
{
  /* cuda.h renames many functions to their current versions, and G_STRINGIFY follows it. */
#define SYMBOL(name) { G_STRINGIFY (name), offsetof (LbCudaDriver, name) },
  static const LbSymbol symbols[] = { LB_CUDA_FUNCTIONS (SYMBOL) };
#undef SYMBOL

  /* A driver of an older major version cannot load what this toolkit built. */
  int version = 0;
  return lb_library_open ("libcuda.so.1", symbols, G_N_ELEMENTS (symbols), &lb_cuda)
         && lb_cuda.cuDriverGetVersion (&version) == CUDA_SUCCESS
         && version / 1000 >= CUDA_VERSION / 1000 && lb_cuda.cuInit (0) == CUDA_SUCCESS;
}

static int
attribute (CUdevice device, CUdevice_attribute which)
{
  int value = 0;
  lb_cuda.cuDeviceGetAttribute (&value, which, device);
  return value;
}

void
lb_cuda_add_devices (GPtrArray *devices)
{
  int count = 0;
  if (!open_driver () || lb_cuda.cuDeviceGetCount (&count) != CUDA_SUCCESS)
    return;

  for (int i = 0; i < count; i++)
    {
      CUdevice device;
      char name[256];
      size_t memory;
      if (lb_cuda.cuDeviceGet (&device, i) != CUDA_SUCCESS
          || lb_cuda.cuDeviceGetName (name, sizeof name, device) != CUDA_SUCCESS
          || lb_cuda.cuDeviceTotalMem (&memory, device) != CUDA_SUCCESS)
        continue;

      /* A card too old for the kernels is still served through OpenCL. */
      int capability = 10 * attribute (device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
                       + attribute (device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
      if (capability < LB_OLDEST_GPU_ARCH)
        continue;

      LbDeviceTraits traits = {
        .is_gpu = TRUE,
        .warp_size = 32,
        .compute_units = attribute (device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .max_group_size = attribute (device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        .local_memory = attribute (device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
        .max_buffer_size = memory,
      };
      g_autofree char *id = g_strdup_printf ("cuda:%u", devices->len);
      LbCudaState *state = g_new0 (LbCudaState, 1);
      state->device = device;
      g_ptr_array_add (devices, lb_device_new (&lb_cuda_backend, id, name, memory, traits, state));
    }
}
