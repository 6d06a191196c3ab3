#include "compute/opencl/driver.h"

#define CHECK(call) lb_opencl_check (lb_opencl.call, error)

static gpointer
opencl_new_stream (LbDevice *device, GError **error)
{
  LbOpenclState *state = device->state;
  cl_int status;
  cl_command_queue queue =
      lb_opencl.clCreateCommandQueue (state->context, state->device, 0, &status);
  return lb_opencl_check (status, error) ? queue : NULL;
}

static void
opencl_free_stream (LbDevice *device, gpointer stream)
{
  lb_opencl.clReleaseCommandQueue (stream);
}

static gboolean
opencl_open (LbDevice *device, GError **error)
{
  LbOpenclState *state = device->state;
  cl_int status = CL_SUCCESS;
  if (state->context == NULL)
    state->context = lb_opencl.clCreateContext (NULL, 1, &state->device, NULL, NULL, &status);
  return lb_opencl_check (status, error)
         && (state->mapping_queue = opencl_new_stream (device, error)) != NULL;
}

/* OpenCL cannot tell what others hold, so a quarter is left to them. */
static guint64
opencl_free_memory (LbDevice *device)
{
  return device->memory / 4 * 3;
}

static gboolean
opencl_allocate (LbBuffer *buffer, GError **error)
{
  LbOpenclState *state = buffer->device->state;
  cl_mem_flags flags = CL_MEM_READ_WRITE | (buffer->is_pinned ? CL_MEM_ALLOC_HOST_PTR : 0);
  cl_int status;
  buffer->handle = lb_opencl.clCreateBuffer (state->context, flags, buffer->size, NULL, &status);
  if (status == CL_SUCCESS && buffer->is_pinned)
    {
      buffer->host = lb_opencl.clEnqueueMapBuffer (state->mapping_queue, buffer->handle, CL_TRUE,
                                                   CL_MAP_READ | CL_MAP_WRITE, 0, buffer->size, 0,
                                                   NULL, NULL, &status);
      if (status != CL_SUCCESS)
        lb_opencl.clReleaseMemObject (buffer->handle);
    }
  return lb_opencl_check (status, error);
}

static void
opencl_release (LbBuffer *buffer)
{
  if (buffer->is_pinned)
    {
      cl_command_queue queue = ((LbOpenclState *) buffer->device->state)->mapping_queue;
      lb_opencl.clEnqueueUnmapMemObject (queue, buffer->handle, buffer->host, 0, NULL, NULL);
      lb_opencl.clFinish (queue);
    }
  lb_opencl.clReleaseMemObject (buffer->handle);
}

#define RECTANGLE(rows)                                                                            \
  (size_t[]){ rows.offset % rows.pitch, rows.offset / rows.pitch, 0 }, (size_t[]){ 0, 0, 0 },      \
      (size_t[]){ rows.row_bytes, rows.rows, 1 }, rows.pitch, 0, rows.host_pitch, 0

static gboolean
opencl_write (gpointer stream, LbBuffer *buffer, LbRows rows, gconstpointer host, gboolean block,
              GError **error)
{
  if (rows.rows > 1)
    return CHECK (clEnqueueWriteBufferRect (stream, buffer->handle, block, RECTANGLE (rows), host,
                                            0, NULL, NULL));
  return CHECK (clEnqueueWriteBuffer (stream, buffer->handle, block, rows.offset, rows.row_bytes,
                                      host, 0, NULL, NULL));
}

static gboolean
opencl_read (gpointer stream, LbBuffer *buffer, LbRows rows, gpointer host, gboolean block,
             GError **error)
{
  if (rows.rows > 1)
    return CHECK (clEnqueueReadBufferRect (stream, buffer->handle, block, RECTANGLE (rows), host, 0,
                                           NULL, NULL));
  return CHECK (clEnqueueReadBuffer (stream, buffer->handle, block, rows.offset, rows.row_bytes,
                                     host, 0, NULL, NULL));
}

static gboolean
opencl_copy (gpointer stream, LbBuffer *to, gsize to_offset, LbBuffer *from, gsize from_offset,
             gsize size, GError **error)
{
  return CHECK (clEnqueueCopyBuffer (stream, from->handle, to->handle, from_offset, to_offset, size,
                                     0, NULL, NULL));
}

static gpointer
opencl_new_kernel (LbDevice *device, gpointer stream, gpointer built, const char *name,
                   GError **error)
{
  cl_int status;
  cl_kernel kernel = lb_opencl.clCreateKernel (built, name, &status);
  return lb_opencl_check (status, error) ? kernel : NULL;
}

static void
opencl_free_kernel (gpointer kernel)
{
  lb_opencl.clReleaseKernel (kernel);
}

static gboolean
opencl_launch (LbDevice *device, gpointer stream, const LbDispatch *dispatch, GError **error)
{
  const LbLaunch *launch = dispatch->launch;
  cl_kernel kernel = dispatch->kernel;
  int count = dispatch->n_buffers;
  for (int i = 0; i < count; i++)
    if (!CHECK (clSetKernelArg (kernel, i, sizeof (cl_mem), &launch->buffers[i]->handle)))
      return FALSE;

  size_t group[] = { dispatch->group_width, dispatch->group_height, 1 };
  size_t all[] = { group[0] * dispatch->groups.width, group[1] * dispatch->groups.height,
                   dispatch->groups.depth };
  return CHECK (clSetKernelArg (kernel, count, launch->params_size, launch->params))
         && (!dispatch->has_range
             || CHECK (clSetKernelArg (kernel, count + 1, sizeof dispatch->range, dispatch->range)))
         && CHECK (clEnqueueNDRangeKernel (stream, kernel, 3, NULL, all, group, 0, NULL, NULL));
}

static gboolean
opencl_wait (LbDevice *device, gpointer stream, GError **error)
{
  return CHECK (clFinish (stream));
}

const LbBackend lb_opencl_backend = {
  .open = opencl_open,
  .free_memory = opencl_free_memory,
  .new_stream = opencl_new_stream,
  .free_stream = opencl_free_stream,
  .allocate = opencl_allocate,
  .release = opencl_release,
  .write = opencl_write,
  .read = opencl_read,
  .copy = opencl_copy,
  .build = lb_opencl_build,
  .new_kernel = opencl_new_kernel,
  .free_kernel = opencl_free_kernel,
  .launch = opencl_launch,
  .wait = opencl_wait,
  .products = &lb_opencl_products,
};
