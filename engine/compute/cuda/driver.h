/* The CUDA driver's functions, found at run time. */
#pragma once

#include "compute/backend.h"

#include <cuda.h>

/* From cudaGL.h, which would bring in OpenGL's headers. */
CUresult cuGraphicsGLRegisterImage (CUgraphicsResource *resource, unsigned image, unsigned target,
                                    unsigned flags);

/* clang-format off */
#define LB_CUDA_FUNCTIONS(X) \
  X (cuInit) X (cuGetErrorString) X (cuDriverGetVersion) X (cuDeviceGetCount) X (cuDeviceGet) \
  X (cuDeviceGetName) X (cuDeviceGetAttribute) X (cuDeviceTotalMem) X (cuDevicePrimaryCtxRetain) \
  X (cuCtxSetCurrent) X (cuStreamCreate) X (cuStreamDestroy) X (cuStreamSynchronize) \
  X (cuStreamBeginCapture) X (cuStreamEndCapture) X (cuMemGetInfo) X (cuMemAlloc) X (cuMemFree) \
  X (cuMemAllocHost) X (cuMemFreeHost) X (cuPointerGetAttributes) X (cuMemcpyHtoDAsync) \
  X (cuMemcpyDtoHAsync) X (cuMemcpyDtoDAsync) X (cuMemcpy2DAsync) X (cuModuleLoadData) \
  X (cuModuleGetFunction) X (cuLaunchKernelEx) X (cuGraphInstantiateWithFlags) X (cuGraphLaunch) \
  X (cuGraphDestroy) X (cuGraphExecDestroy) X (cuGraphicsGLRegisterImage) \
  X (cuGraphicsUnregisterResource) X (cuGraphicsMapResources) X (cuGraphicsUnmapResources) \
  X (cuGraphicsSubResourceGetMappedArray) X (cuFuncGetAttribute)
/* clang-format on */

typedef struct
{
#define DECLARE(name) __typeof__ (name) *name;
  LB_CUDA_FUNCTIONS (DECLARE)
#undef DECLARE
} LbCudaDriver;

extern LbCudaDriver lb_cuda;
extern const LbBackend lb_cuda_backend;

typedef struct
{
  CUdevice device;
  CUcontext context;
} LbCudaState;

gboolean lb_cuda_check (CUresult result, GError **error);
/* Makes the device's context current on this thread. */
gboolean lb_cuda_enter (LbDevice *device, GError **error);

gpointer lb_cuda_share (LbDevice *device, guint texture, GError **error);
gboolean lb_cuda_update_shared (gpointer stream, gpointer shared, LbBuffer *source, LbRows rows,
                                GError **error);
void lb_cuda_unshare (LbDevice *device, gpointer shared);
