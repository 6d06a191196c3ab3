#include "compute/cuda/driver.h"

#include "compute/cards.h"
#include "compute/library.h"
#include "config.h"

/* CUDA's versions are 1000 × major + 10 × minor. */
#define MAJOR(version) ((version) / 1000)
#define MINOR(version) ((version) % 1000 / 10)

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

/* The first release of NVIDIA's driver that runs what this toolkit builds (11.8 at the oldest). */
static const int oldest_driver = MAJOR (CUDA_VERSION) >= 13 ? 580
                                 : CUDA_VERSION >= 12000    ? 525
                                                            : 520;

/* Returns the newest version of CUDA that the driver runs, or 0 if there is none to use. */
static int
open_driver (GPtrArray *advice)
{
  /* cuda.h renames many functions to their current versions, and G_STRINGIFY follows it. */
#define SYMBOL(name) { G_STRINGIFY (name), offsetof (LbCudaDriver, name) },
  static const LbSymbol oldest[] = { SYMBOL (cuDriverGetVersion) };
  static const LbSymbol symbols[] = { LB_CUDA_FUNCTIONS (SYMBOL) };
#undef SYMBOL

  int version = 0;
  if (!lb_library_open ("libcuda.so.1", oldest, G_N_ELEMENTS (oldest), &lb_cuda)
      || lb_cuda.cuDriverGetVersion (&version) != CUDA_SUCCESS)
    {
      if (lb_has_card (LB_VENDOR_NVIDIA))
        g_ptr_array_add (advice,
                         g_strdup_printf (_ ("CUDA is not used for the NVIDIA card: its driver is "
                                             "missing. Install NVIDIA’s driver, %d or newer, with "
                                             "its libcuda1."),
                                          oldest_driver));
      return 0;
    }

  if (MAJOR (version) < MAJOR (CUDA_VERSION)
      || !lb_library_open ("libcuda.so.1", symbols, G_N_ELEMENTS (symbols), &lb_cuda))
    {
      g_ptr_array_add (
          advice,
          g_strdup_printf (_ ("CUDA is not used: NVIDIA’s driver here goes up to CUDA %d.%d, and "
                              "this build needs CUDA %d. Install driver %d or newer, or build with "
                              "an older nvcc."),
                           MAJOR (version), MINOR (version), MAJOR (CUDA_VERSION), oldest_driver));
      return 0;
    }

  /* No card, or none in CUDA_VISIBLE_DEVICES, is how things are meant to be. */
  CUresult started = lb_cuda.cuInit (0);
  gboolean wants_none = started == CUDA_ERROR_NO_DEVICE
                        && (g_getenv ("CUDA_VISIBLE_DEVICES") || !lb_has_card (LB_VENDOR_NVIDIA));
  g_autoptr (GError) error = NULL;
  if (!lb_cuda_check (started, &error) && !wants_none)
    g_ptr_array_add (
        advice, g_strdup_printf (_ ("CUDA is not used: NVIDIA’s driver does not start (%s). If "
                                    "it was just installed or updated, restart the computer."),
                                 error->message));
  return started == CUDA_SUCCESS ? version : 0;
}

/* Machine code runs on later cards of its own generation. Cards beyond the last compile its PTX,
 * which a driver reads only if it is at least as new as the toolkit. */
static char *
explain_unfit (const char *name, int capability, int driver_version)
{
  static const int built[] = { LB_GPU_ARCHS };
  for (gsize i = 0; i < G_N_ELEMENTS (built); i++)
    if (capability / 10 == built[i] / 10 && capability >= built[i])
      return NULL;

  if (capability < built[G_N_ELEMENTS (built) - 1])
    return g_strdup_printf (_ ("CUDA is not used for %s: this build has no code for its compute "
                               "capability. Build with -Dgpu_archs=%d and an nvcc that knows it."),
                            name, capability);
  if (driver_version < CUDA_VERSION / 10 * 10)
    return g_strdup_printf (
        _ ("CUDA is not used for %s: the card is newer than this build’s code, "
           "and the driver too old to compile for it. Install a driver for CUDA "
           "%d.%d, or build with -Dgpu_archs=%d."),
        name, MAJOR (CUDA_VERSION), MINOR (CUDA_VERSION), capability);
  return NULL;
}

static int
attribute (CUdevice device, CUdevice_attribute which)
{
  int value = 0;
  lb_cuda.cuDeviceGetAttribute (&value, which, device);
  return value;
}

void
lb_cuda_add_devices (GPtrArray *devices, GPtrArray *advice)
{
  int count = 0, version = open_driver (advice);
  if (version == 0 || lb_cuda.cuDeviceGetCount (&count) != CUDA_SUCCESS)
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

      int capability = 10 * attribute (device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
                       + attribute (device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
      g_autofree char *unfit = explain_unfit (name, capability, version);
      if (unfit != NULL)
        {
          g_ptr_array_add (advice, g_utf8_make_valid (unfit, -1));
          continue;
        }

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
