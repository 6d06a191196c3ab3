/* The OpenCL loader's functions, found at run time. */
#pragma once

#include "compute/backend.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

/* clang-format off */
#define LB_OPENCL_FUNCTIONS(X) \
  X (clGetPlatformIDs) X (clGetPlatformInfo) X (clGetDeviceIDs) X (clGetDeviceInfo) \
  X (clCreateContext) X (clCreateCommandQueue) X (clReleaseCommandQueue) \
  X (clCreateBuffer) X (clReleaseMemObject) \
  X (clEnqueueMapBuffer) X (clEnqueueUnmapMemObject) X (clEnqueueWriteBuffer) \
  X (clEnqueueReadBuffer) X (clEnqueueWriteBufferRect) X (clEnqueueReadBufferRect) \
  X (clEnqueueCopyBuffer) X (clCreateProgramWithSource) X (clCreateProgramWithBinary) \
  X (clBuildProgram) X (clGetProgramBuildInfo) X (clGetProgramInfo) X (clReleaseProgram) \
  X (clCreateKernel) X (clReleaseKernel) X (clSetKernelArg) X (clEnqueueNDRangeKernel) \
  X (clFinish)
/* clang-format on */

typedef struct
{
#define DECLARE(name) __typeof__ (name) *name;
  LB_OPENCL_FUNCTIONS (DECLARE)
#undef DECLARE
} LbOpenclDriver;

extern LbOpenclDriver lb_opencl;
extern const LbBackend lb_opencl_backend;

typedef struct
{
  cl_device_id device;
  cl_context context;
  cl_command_queue mapping_queue; /* for pinned buffers, which belong to no one queue */
} LbOpenclState;

gboolean lb_opencl_check (cl_int status, GError **error);
char *lb_opencl_device_text (cl_device_id device, cl_device_info which);

/* From the disk cache where it can, else from source. A failure quotes the compiler's log. */
gpointer lb_opencl_build (LbDevice *device, const LbProgram *program, GError **error);
