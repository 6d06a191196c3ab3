/* Builds OpenCL programs, and keeps their binaries on disk. An entry is the SHA-256 of the binary
 * in hexadecimal, then the binary: drivers crash on damaged binaries rather than refuse them. */
#include "compute/opencl/driver.h"

#define DIGEST_LENGTH 64

/* Makes any compiler one without doubles, so that LEVELBRUSH_OPENCL_DOUBLES=0 is a true trial. */
#define WITHOUT_DOUBLES "#undef cl_khr_fp64\n#define double this_device_has_no_doubles\n"

static char *
cache_path (cl_device_id device, const char *flags, const char *source)
{
  g_autoptr (GChecksum) key = g_checksum_new (G_CHECKSUM_SHA256);
  g_autofree char *name = lb_opencl_device_text (device, CL_DEVICE_NAME);
  g_autofree char *version = lb_opencl_device_text (device, CL_DEVICE_VERSION);
  g_autofree char *driver = lb_opencl_device_text (device, CL_DRIVER_VERSION);
  /* The source chooses its variant by the extensions, which a driver's settings can change. */
  g_autofree char *extensions = lb_opencl_device_text (device, CL_DEVICE_EXTENSIONS);
  const char *parts[] = { name, version, driver, extensions, flags, source };
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    g_checksum_update (key, (const guchar *) parts[i], (gssize) strlen (parts[i]) + 1);
  return g_build_filename (g_get_user_cache_dir (), "levelbrush", "kernels",
                           g_checksum_get_string (key), NULL);
}

static cl_program
load_cached (LbOpenclState *state, const char *path, const char *flags)
{
  g_autofree char *entry = NULL;
  gsize size;
  if (!g_file_get_contents (path, &entry, &size, NULL) || size <= DIGEST_LENGTH)
    return NULL;

  const guchar *binary = (const guchar *) entry + DIGEST_LENGTH;
  size -= DIGEST_LENGTH;
  g_autofree char *digest = g_compute_checksum_for_data (G_CHECKSUM_SHA256, binary, size);
  if (memcmp (digest, entry, DIGEST_LENGTH) != 0)
    return NULL;

  cl_program program = lb_opencl.clCreateProgramWithBinary (state->context, 1, &state->device,
                                                            &size, &binary, NULL, NULL);
  if (program != NULL
      && lb_opencl.clBuildProgram (program, 1, &state->device, flags, NULL, NULL) != CL_SUCCESS)
    g_clear_pointer (&program, lb_opencl.clReleaseProgram);
  return program;
}

/* A cache that cannot be written only costs time. */
static void
save_cached (cl_program program, const char *path)
{
  size_t size = 0;
  lb_opencl.clGetProgramInfo (program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
  g_autofree char *entry = size > 0 ? g_try_malloc (DIGEST_LENGTH + size) : NULL;
  if (entry == NULL)
    return;
  guchar *binary = (guchar *) entry + DIGEST_LENGTH;
  if (lb_opencl.clGetProgramInfo (program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL)
      != CL_SUCCESS)
    return;

  g_autofree char *digest = g_compute_checksum_for_data (G_CHECKSUM_SHA256, binary, size);
  g_autofree char *folder = g_path_get_dirname (path);
  memcpy (entry, digest, DIGEST_LENGTH);
  g_mkdir_with_parents (folder, 0700);
  g_file_set_contents_full (path, entry, (gssize) (DIGEST_LENGTH + size),
                            G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

static void
report_log (LbOpenclState *state, cl_program program, const char *name, GError **error)
{
  size_t size = 0;
  lb_opencl.clGetProgramBuildInfo (program, state->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  g_autofree char *log = g_malloc0 (size + 1);
  lb_opencl.clGetProgramBuildInfo (program, state->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  g_autofree char *text = g_utf8_make_valid (g_strstrip (log), -1);
  lb_fail (error, LB_ERROR_DEVICE, _ ("The OpenCL compiler refused the “%s” kernels:\n%s"), name,
           text);
}

gpointer
lb_opencl_build (LbDevice *device, const LbProgram *program, GError **error)
{
  LbOpenclState *state = device->state;
  gboolean lacks_doubles = device->traits.lacks_doubles;
  if (lacks_doubles && g_str_has_suffix (program->name, "-wide"))
    {
      lb_fail (error, LB_ERROR_DEVICE, _ ("It has no double precision, which these samples need."));
      return NULL;
    }

  g_autofree char *source =
      g_strconcat (lacks_doubles ? WITHOUT_DOUBLES : "", program->opencl_source, NULL);
  /* -w, because some compilers print their warnings on our standard error. */
  g_autofree char *flags =
      g_strconcat ("-cl-std=CL1.2 -cl-denorms-are-zero -w",
                   device->traits.warp_size > 0 ? " -DHAVE_WARPS=1" : "",
                   lacks_doubles ? " -cl-single-precision-constant" : "", NULL);
  g_autofree char *path = cache_path (state->device, flags, source);
  cl_program built = load_cached (state, path, flags);
  if (built != NULL)
    return built;

  cl_int status;
  built = lb_opencl.clCreateProgramWithSource (state->context, 1, (const char **) &source, NULL,
                                               &status);
  if (!lb_opencl_check (status, error))
    return NULL;
  if (lb_opencl.clBuildProgram (built, 1, &state->device, flags, NULL, NULL) != CL_SUCCESS)
    {
      report_log (state, built, program->name, error);
      lb_opencl.clReleaseProgram (built);
      return NULL;
    }

  save_cached (built, path);
  return built;
}
