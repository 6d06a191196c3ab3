#include "compute/opencl/driver.h"

#include "compute/cards.h"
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

/* Mesa's old Clover driver offers AMD's cards with a language that is too old for the kernels. */
static gboolean
is_usable (cl_device_id device)
{
  g_autofree char *language = lb_opencl_device_text (device, CL_DEVICE_OPENCL_C_VERSION);
  return QUERY (device, CL_DEVICE_AVAILABLE, cl_bool)
         && QUERY (device, CL_DEVICE_COMPILER_AVAILABLE, cl_bool)
         && !g_str_has_prefix (language, "OpenCL C 1.0")
         && !g_str_has_prefix (language, "OpenCL C 1.1");
}

typedef struct
{
  gboolean has_loader, has_rusticl;
  GPtrArray *usable; /* of cl_device_id */
} Survey;

static void
survey_platforms (Survey *survey)
{
  cl_platform_id platforms[MOST];
  cl_uint n_platforms = 0;
  if (lb_opencl.clGetPlatformIDs (MOST, platforms, &n_platforms) != CL_SUCCESS)
    return;

  for (cl_uint p = 0; p < MIN (n_platforms, MOST); p++)
    {
      char name[64] = "";
      lb_opencl.clGetPlatformInfo (platforms[p], CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
      survey->has_rusticl |= g_str_equal (name, "rusticl");

      cl_device_id found[MOST];
      cl_uint count = 0;
      if (lb_opencl.clGetDeviceIDs (platforms[p], CL_DEVICE_TYPE_ALL, MOST, found, &count)
          != CL_SUCCESS)
        continue;
      for (cl_uint d = 0; d < MIN (count, MOST); d++)
        if (is_usable (found[d]))
          g_ptr_array_add (survey->usable, found[d]);
    }
}

static gboolean
is_served (const Survey *survey, LbVendor vendor)
{
  for (guint i = 0; i < survey->usable->len; i++)
    if (is_gpu (survey->usable->pdata[i])
        && QUERY (survey->usable->pdata[i], CL_DEVICE_VENDOR_ID, cl_uint) == vendor)
      return TRUE;
  return FALSE;
}

static void
advise (const Survey *survey, GPtrArray *advice)
{
  static const struct
  {
    LbVendor vendor;
    const char *name, *package;
    const char *rusticl; /* Mesa offers a card only when RUSTICL_ENABLE names its driver */
  } makes[] = {
    { LB_VENDOR_NVIDIA, "NVIDIA", "nvidia-opencl-icd" },
    { LB_VENDOR_AMD, "AMD", "mesa-opencl-icd (Mesa 23.1+)", "radeonsi" },
    { LB_VENDOR_INTEL, "Intel", "mesa-opencl-icd (Mesa 23.1+)", "iris" },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (makes); i++)
    {
      if (is_served (survey, makes[i].vendor) || !lb_has_card (makes[i].vendor))
        continue;

      g_autofree char *packages =
          g_strconcat (survey->has_loader ? "" : "ocl-icd-libopencl1, ", makes[i].package, NULL);
      const char *name = makes[i].name, *rusticl = makes[i].rusticl;
      const char *enabled = g_getenv ("RUSTICL_ENABLE");
      char *text;
      if (rusticl != NULL && survey->has_rusticl && !strstr (enabled ? enabled : "", rusticl))
        text = g_strdup_printf (_ ("OpenCL is not used for the %s card: Mesa offers it only with "
                                   "RUSTICL_ENABLE=%s in the environment."),
                                name, rusticl);
      else if (rusticl != NULL && !survey->has_rusticl)
        text = g_strdup_printf (_ ("OpenCL is not used for the %s card: no driver offers it. "
                                   "Install %s, and set RUSTICL_ENABLE=%s in the environment."),
                                name, packages, rusticl);
      else
        text = g_strdup_printf (
            _ ("OpenCL is not used for the %s card: no driver offers it. Install %s."), name,
            packages);
      g_ptr_array_add (advice, text);
    }
}

void
lb_opencl_add_devices (GPtrArray *devices, GPtrArray *advice)
{
#define SYMBOL(name) { #name, offsetof (LbOpenclDriver, name) },
  static const LbSymbol symbols[] = { LB_OPENCL_FUNCTIONS (SYMBOL) };
#undef SYMBOL

  /* LEVELBRUSH_OPENCL names another implementation, such as Oclgrind's. */
  const char *file = g_getenv ("LEVELBRUSH_OPENCL");
  g_autoptr (GPtrArray) usable = g_ptr_array_new ();
  Survey survey = { .usable = usable };
  survey.has_loader =
      lb_library_open (file ? file : "libOpenCL.so.1", symbols, G_N_ELEMENTS (symbols), &lb_opencl);
  if (survey.has_loader)
    survey_platforms (&survey);

  g_ptr_array_sort (usable, compare_speed);
  for (guint i = 0; i < usable->len; i++)
    add_device (devices, usable->pdata[i]);
  advise (&survey, advice);
}
