#include "compute/cuda/driver.h"

#define CHECK(call) lb_cuda_check (lb_cuda.call, error)

static CUdeviceptr
address (const LbBuffer *buffer, gsize offset)
{
  return (CUdeviceptr) buffer->handle + offset;
}

static gboolean
cuda_open (LbDevice *device, GError **error)
{
  LbCudaState *state = device->state;
  return CHECK (cuDevicePrimaryCtxRetain (&state->context, state->device));
}

static guint64
cuda_free_memory (LbDevice *device)
{
  size_t available = 0, total;
  if (lb_cuda_enter (device, NULL))
    lb_cuda.cuMemGetInfo (&available, &total);
  return available;
}

static gpointer
cuda_new_stream (LbDevice *device, GError **error)
{
  CUstream stream;
  return lb_cuda_enter (device, error) && CHECK (cuStreamCreate (&stream, CU_STREAM_NON_BLOCKING))
             ? stream
             : NULL;
}

static void
cuda_free_stream (LbDevice *device, gpointer stream)
{
  if (lb_cuda_enter (device, NULL))
    lb_cuda.cuStreamDestroy (stream);
}

static gboolean
cuda_allocate (LbBuffer *buffer, GError **error)
{
  CUdeviceptr memory;
  if (!lb_cuda_enter (buffer->device, error))
    return FALSE;
  if (buffer->is_pinned)
    return CHECK (cuMemAllocHost (&buffer->host, buffer->size));
  if (!CHECK (cuMemAlloc (&memory, buffer->size)))
    return FALSE;
  buffer->handle = (gpointer) memory;
  return TRUE;
}

static void
cuda_release (LbBuffer *buffer)
{
  lb_cuda_enter (buffer->device, NULL);
  if (buffer->is_pinned)
    lb_cuda.cuMemFreeHost (buffer->host);
  else
    lb_cuda.cuMemFree (address (buffer, 0));
}

/* Unlike the other queries, this one is no error for ordinary memory, which tools would report. */
static gboolean
is_pinned (gconstpointer host)
{
  CUpointer_attribute which = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  unsigned type = 0;
  lb_cuda.cuPointerGetAttributes (1, &which, (void *[]){ &type }, (CUdeviceptr) host);
  return type != 0;
}

static gboolean
cuda_write (gpointer stream, LbBuffer *buffer, LbRows rows, gconstpointer host, gboolean block,
            GError **error)
{
  CUDA_MEMCPY2D copy = { .srcMemoryType = CU_MEMORYTYPE_HOST,
                         .srcHost = host,
                         .srcPitch = rows.host_pitch,
                         .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                         .dstDevice = address (buffer, rows.offset),
                         .dstPitch = rows.pitch,
                         .WidthInBytes = rows.row_bytes,
                         .Height = rows.rows };
  if (!lb_cuda_enter (buffer->device, error)
      || !(rows.rows > 1
               ? CHECK (cuMemcpy2DAsync (&copy, stream))
               : CHECK (cuMemcpyHtoDAsync (copy.dstDevice, host, rows.row_bytes, stream))))
    return FALSE;

  /* The driver has already taken a copy of ordinary memory; only pinned memory is read later. */
  return !block || !is_pinned (host) || CHECK (cuStreamSynchronize (stream));
}

static gboolean
cuda_read (gpointer stream, LbBuffer *buffer, LbRows rows, gpointer host, gboolean block,
           GError **error)
{
  CUDA_MEMCPY2D copy = { .srcMemoryType = CU_MEMORYTYPE_DEVICE,
                         .srcDevice = address (buffer, rows.offset),
                         .srcPitch = rows.pitch,
                         .dstMemoryType = CU_MEMORYTYPE_HOST,
                         .dstHost = host,
                         .dstPitch = rows.host_pitch,
                         .WidthInBytes = rows.row_bytes,
                         .Height = rows.rows };
  return lb_cuda_enter (buffer->device, error)
         && (rows.rows > 1
                 ? CHECK (cuMemcpy2DAsync (&copy, stream))
                 : CHECK (cuMemcpyDtoHAsync (host, copy.srcDevice, rows.row_bytes, stream)))
         && (!block || CHECK (cuStreamSynchronize (stream)));
}

static gboolean
cuda_copy (gpointer stream, LbBuffer *to, gsize to_offset, LbBuffer *from, gsize from_offset,
           gsize size, GError **error)
{
  return lb_cuda_enter (to->device, error)
         && CHECK (cuMemcpyDtoDAsync (address (to, to_offset), address (from, from_offset), size,
                                      stream));
}

static gpointer
cuda_build (LbDevice *device, const LbProgram *program, GError **error)
{
  CUmodule module;
  return lb_cuda_enter (device, error) && CHECK (cuModuleLoadData (&module, program->cuda_binary))
             ? module
             : NULL;
}

static gpointer
cuda_new_kernel (LbDevice *device, gpointer stream, gpointer built, const char *name,
                 GError **error)
{
  CUfunction function;
  return lb_cuda_enter (device, error) && CHECK (cuModuleGetFunction (&function, built, name))
             ? function
             : NULL;
}

static gboolean
cuda_launch (LbDevice *device, gpointer stream, const LbDispatch *dispatch, GError **error)
{
  void *arguments[LB_MAX_KERNEL_BUFFERS + 2];
  for (int i = 0; i < dispatch->n_buffers; i++)
    arguments[i] = &dispatch->launch->buffers[i]->handle;
  arguments[dispatch->n_buffers] = (gpointer) dispatch->launch->params;
  arguments[dispatch->n_buffers + 1] = (gpointer) dispatch->range;

  if (!lb_cuda_enter (device, error))
    return FALSE;

  /* AWAIT_EARLIER_LAUNCH () does something only in code built for compute capability 9.0 and up. */
  int capability = 0;
  if (dispatch->launch->may_start_early
      && !CHECK (cuFuncGetAttribute (&capability, CU_FUNC_ATTRIBUTE_PTX_VERSION, dispatch->kernel)))
    return FALSE;

  LbExtent grid = dispatch->groups;
  CUlaunchAttribute early = { .id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                              .value.programmaticStreamSerializationAllowed = 1 };
  CUlaunchConfig config = {
    grid.width, grid.height, grid.depth, dispatch->group_width, dispatch->group_height, 1,
    0,          stream,      &early,     capability >= 90
  };
  return CHECK (cuLaunchKernelEx (&config, dispatch->kernel, arguments, NULL));
}

static gboolean
cuda_wait (LbDevice *device, gpointer stream, GError **error)
{
  return lb_cuda_enter (device, error) && CHECK (cuStreamSynchronize (stream));
}

static gpointer
cuda_new_graph (LbDevice *device, gpointer stream, LbRecordFunc record, gpointer data,
                GError **error)
{
  /* Relaxed, so that other threads may go on allocating meanwhile. */
  if (!lb_cuda_enter (device, error)
      || !CHECK (cuStreamBeginCapture (stream, CU_STREAM_CAPTURE_MODE_RELAXED)))
    return NULL;

  CUgraph graph = NULL;
  CUgraphExec runnable = NULL;
  gboolean recorded = record (data, error);
  CUresult ended = lb_cuda.cuStreamEndCapture (stream, &graph);
  gboolean made = recorded && lb_cuda_check (ended, error)
                  && CHECK (cuGraphInstantiateWithFlags (&runnable, graph, 0));
  if (graph != NULL)
    lb_cuda.cuGraphDestroy (graph);
  return made ? runnable : NULL;
}

static gboolean
cuda_launch_graph (LbDevice *device, gpointer stream, gpointer graph, GError **error)
{
  return lb_cuda_enter (device, error) && CHECK (cuGraphLaunch (graph, stream));
}

static void
cuda_free_graph (LbDevice *device, gpointer graph)
{
  if (lb_cuda_enter (device, NULL))
    lb_cuda.cuGraphExecDestroy (graph);
}

const LbBackend lb_cuda_backend = {
  .open = cuda_open,
  .free_memory = cuda_free_memory,
  .new_stream = cuda_new_stream,
  .free_stream = cuda_free_stream,
  .allocate = cuda_allocate,
  .release = cuda_release,
  .write = cuda_write,
  .read = cuda_read,
  .copy = cuda_copy,
  .build = cuda_build,
  .new_kernel = cuda_new_kernel,
  .launch = cuda_launch,
  .wait = cuda_wait,
  .products = &lb_cuda_products,
  .new_graph = cuda_new_graph,
  .launch_graph = cuda_launch_graph,
  .free_graph = cuda_free_graph,
  .share = lb_cuda_share,
  .update_shared = lb_cuda_update_shared,
  .unshare = lb_cuda_unshare,
};
