#include "compute/opencl/driver.h"

#include "compute/library.h"

#define MOST 32 /* platforms, and devices on each */

LbOpenclDriver lb_opencl;

gboolean
lb_opencl_check (cl_int status, GError **error)
{
  if (status == CL_SUCCESS)
    return TRUE;
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_INVALID_BUFFER_SIZE)
    return lb_fail (error, LB_ERROR_DEVICE_MEMORY, _ ("The OpenCL device is out of memory"));
  return lb_fail (error, LB_ERROR_DEVICE, _ ("OpenCL error %d"), status);
}

char *
lb_opencl_device_text (cl_device_id device, cl_device_info which)
{
  size_t size = 0;
  lb_opencl.clGetDeviceInfo (device, which, 0, NULL, &size);
  char *text = g_malloc0 (size + 1);
  lb_opencl.clGetDeviceInfo (device, which, size, text, NULL);
  return text;
}

#define QUERY(device, which, type)                                                                 \
  ({                                                                                               \
    type value_ = 0;                                                                               \
    lb_opencl.clGetDeviceInfo (device, which, sizeof value_, &value_, NULL);                       \
    value_;                                                                                        \
  })

/* The type is a bit field: a platform's first card may also have CL_DEVICE_TYPE_DEFAULT. */
static gboolean
is_gpu (cl_device_id device)
{
  return (QUERY (device, CL_DEVICE_TYPE, cl_device_type) & CL_DEVICE_TYPE_GPU) != 0;
}

static void
add_device (GPtrArray *devices, cl_device_id device)
{
  g_autofree char *name = lb_opencl_device_text (device, CL_DEVICE_NAME);
  g_autofree char *extensions = lb_opencl_device_text (device, CL_DEVICE_EXTENSIONS);
  g_autofree char *id = g_strdup_printf ("opencl:%u", devices->len);
  gboolean has_doubles = strstr (extensions, "cl_khr_fp64") != NULL
                         && g_strcmp0 (g_getenv ("LEVELBRUSH_OPENCL_DOUBLES"), "0") != 0;
  LbDeviceTraits traits = {
    .is_gpu = is_gpu (device),
    .lacks_doubles = !has_doubles,
    /* kernels/embed.py has no variant with warps but without doubles. */
    .warp_size = has_doubles && strstr (extensions, "cl_nv_compiler_options") ? 32 : 0,
    .compute_units = (int) QUERY (device, CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint),
    .max_group_size = (int) QUERY (device, CL_DEVICE_MAX_WORK_GROUP_SIZE, size_t),
    .local_memory = QUERY (device, CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong),
    .max_buffer_size = QUERY (device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong),
  };
  LbOpenclState *state = g_new0 (LbOpenclState, 1);
  state->device = device;
  guint64 memory = QUERY (device, CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong);
  g_ptr_array_add (devices, lb_device_new (&lb_opencl_backend, id, name, memory, traits, state));
}

/* Cards with memory of their own, then GPUs that share the host's, then the rest. */
static int
rank (gconstpointer element)
{
  cl_device_id device = *(const cl_device_id *) element;
  if (!is_gpu (device))
    return 2;
  return QUERY (device, CL_DEVICE_HOST_UNIFIED_MEMORY, cl_bool) ? 1 : 0;
}

static int
compare_speed (gconstpointer a, gconstpointer b)
{
  return rank (a) - rank (b);
}

void
lb_opencl_add_devices (GPtrArray *devices)
{
#define SYMBOL(name) { #name, offsetof (LbOpenclDriver, name) },
  static const LbSymbol symbols[] = { LB_OPENCL_FUNCTIONS (SYMBOL) };
#undef SYMBOL

  /* LEVELBRUSH_OPENCL names another implementation, such as Oclgrind's. */
  const char *file = g_getenv ("LEVELBRUSH_OPENCL");
  cl_platform_id platforms[MOST];
  cl_uint n_platforms = 0;
  if (!lb_library_open (file ? file : "libOpenCL.so.1", symbols, G_N_ELEMENTS (symbols), &lb_opencl)
      || lb_opencl.clGetPlatformIDs (MOST, platforms, &n_platforms) != CL_SUCCESS)
    return;

  g_autoptr (GPtrArray) usable = g_ptr_array_new ();
  for (cl_uint p = 0; p < MIN (n_platforms, MOST); p++)
    {
      cl_device_id found[MOST];
      cl_uint count = 0;
      if (lb_opencl.clGetDeviceIDs (platforms[p], CL_DEVICE_TYPE_ALL, MOST, found, &count)
          != CL_SUCCESS)
        continue;
      for (cl_uint d = 0; d < MIN (count, MOST); d++)
        if (QUERY (found[d], CL_DEVICE_AVAILABLE, cl_bool)
            && QUERY (found[d], CL_DEVICE_COMPILER_AVAILABLE, cl_bool))
          g_ptr_array_add (usable, found[d]);
    }

  g_ptr_array_sort (usable, compare_speed);
  for (guint i = 0; i < usable->len; i++)
    add_device (devices, usable->pdata[i]);
}
