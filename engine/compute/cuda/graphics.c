/* CUDA to OpenGL. */
#include "compute/cuda/driver.h"

#define CHECK(call) lb_cuda_check (lb_cuda.call, error)
#define GL_TEXTURE_2D 0x0DE1

gpointer
lb_cuda_share (LbDevice *device, guint texture, GError **error)
{
  CUgraphicsResource resource;
  return lb_cuda_enter (device, error)
                 && CHECK (cuGraphicsGLRegisterImage (&resource, texture, GL_TEXTURE_2D,
                                                      CU_GRAPHICS_REGISTER_FLAGS_NONE))
             ? resource
             : NULL;
}

gboolean
lb_cuda_update_shared (gpointer stream, gpointer shared, LbBuffer *source, LbRows rows,
                       GError **error)
{
  CUgraphicsResource resource = shared;
  if (!lb_cuda_enter (source->device, error)
      || !CHECK (cuGraphicsMapResources (1, &resource, stream)))
    return FALSE;

  CUDA_MEMCPY2D copy = { .srcMemoryType = CU_MEMORYTYPE_DEVICE,
                         .srcDevice = (CUdeviceptr) source->handle + rows.offset,
                         .srcPitch = rows.pitch,
                         .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                         .WidthInBytes = rows.row_bytes,
                         .Height = rows.rows };
  gboolean copied = CHECK (cuGraphicsSubResourceGetMappedArray (&copy.dstArray, resource, 0, 0))
                    && CHECK (cuMemcpy2DAsync (&copy, stream));
  CUresult unmapped = lb_cuda.cuGraphicsUnmapResources (1, &resource, stream);
  return copied && lb_cuda_check (unmapped, error);
}

void
lb_cuda_unshare (LbDevice *device, gpointer shared)
{
  if (lb_cuda_enter (device, NULL))
    lb_cuda.cuGraphicsUnregisterResource (shared);
}
