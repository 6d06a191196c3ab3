/* Stands in for libcuda.so.1 and libOpenCL.so.1, as far as listing devices goes; none opens. The
 * environment describes the machine: MOCK_CUDA="DRIVER_VERSION INIT_RESULT CAPABILITY"
 *   MOCK_OPENCL="PLATFORM DEVICE_TYPE VENDOR LANGUAGE_VERSION", or PLATFORM alone */
#include "config.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <glib.h>
#include <string.h>

static char *
word (const char *variable, guint index)
{
  g_auto (GStrv) words = g_strsplit (g_getenv (variable) ? g_getenv (variable) : "", " ", -1);
  return g_strdup (index < g_strv_length (words) ? words[index] : NULL);
}

static guint64
number (const char *variable, guint index)
{
  g_autofree char *text = word (variable, index);
  return text ? g_ascii_strtoull (text, NULL, 0) : 0;
}

cl_int
clGetPlatformIDs (cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
  platforms[0] = NULL;
  *num_platforms = g_getenv ("MOCK_OPENCL") != NULL;
  return *num_platforms > 0 ? CL_SUCCESS : -1001; /* CL_PLATFORM_NOT_FOUND_KHR */
}

cl_int
clGetPlatformInfo (cl_platform_id platform, cl_platform_info param_name, size_t param_value_size,
                   void *param_value, size_t *param_value_size_ret)
{
  g_autofree char *name = word ("MOCK_OPENCL", 0);
  g_strlcpy (param_value, name, param_value_size);
  return CL_SUCCESS;
}

cl_int
clGetDeviceIDs (cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                cl_device_id *devices, cl_uint *num_devices)
{
  devices[0] = NULL;
  *num_devices = number ("MOCK_OPENCL", 1) != 0;
  return *num_devices > 0 ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int
clGetDeviceInfo (cl_device_id device, cl_device_info param_name, size_t param_value_size,
                 void *param_value, size_t *param_value_size_ret)
{
  g_autofree char *version = word ("MOCK_OPENCL", 3);
  g_autofree char *language = g_strdup_printf ("OpenCL C %s", version);
  const char *text = param_name == CL_DEVICE_OPENCL_C_VERSION ? language
                     : param_name == CL_DEVICE_NAME           ? "Mock card"
                     : param_name == CL_DEVICE_EXTENSIONS     ? ""
                                                              : NULL;
  guint64 value = param_name == CL_DEVICE_TYPE        ? number ("MOCK_OPENCL", 1)
                  : param_name == CL_DEVICE_VENDOR_ID ? number ("MOCK_OPENCL", 2)
                                                      : 1024;
  if (param_value_size_ret != NULL)
    *param_value_size_ret = text ? strlen (text) + 1 : sizeof value;
  if (param_value != NULL)
    memcpy (param_value, text ? (const void *) text : &value, param_value_size);
  return CL_SUCCESS;
}

#if LB_HAVE_CUDA
#include <cuda.h>

CUresult
cuDriverGetVersion (int *driverVersion)
{
  *driverVersion = (int) number ("MOCK_CUDA", 0);
  return *driverVersion > 0 ? CUDA_SUCCESS : CUDA_ERROR_STUB_LIBRARY;
}

CUresult
cuInit (unsigned Flags)
{
  return (CUresult) number ("MOCK_CUDA", 1);
}

CUresult
cuGetErrorString (CUresult error, const char **pStr)
{
  *pStr = "a mock's reason";
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGetCount (int *count)
{
  *count = 1;
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGet (CUdevice *device, int ordinal)
{
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult
cuDevicePrimaryCtxRetain (CUcontext *pctx, CUdevice dev)
{
  return CUDA_ERROR_DEVICE_UNAVAILABLE;
}

CUresult
cuDeviceGetName (char *name, int len, CUdevice dev)
{
  g_strlcpy (name, "Mock <GeForce>", len);
  return CUDA_SUCCESS;
}

CUresult
cuDeviceTotalMem (size_t *bytes, CUdevice dev)
{
  *bytes = 1 << 30;
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGetAttribute (int *pi, CUdevice_attribute attrib, CUdevice dev)
{
  int capability = (int) number ("MOCK_CUDA", 2);
  *pi = attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? capability / 10 : capability % 10;
  return CUDA_SUCCESS;
}
#endif
