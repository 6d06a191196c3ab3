#include "compute/stream.h"

#define MAX_GRID_SIDE 65535 /* CUDA's, along y and z */
#define ITEM_GROUP 256
#define ITEM_GROUP_WIDTH 64

LbStream *
lb_stream_acquire (LbDevice *device, GError **error)
{
  const LbBackend *backend = device->backend;
  pthread_mutex_lock (&device->lock);
  gboolean is_open = device->is_open = device->is_open || backend->open (device, error);
  LbStream *self = g_queue_pop_head (&device->idle_streams);
  pthread_mutex_unlock (&device->lock);
  if (self != NULL || !is_open)
    return self;

  gpointer native = backend->new_stream (device, error);
  if (native == NULL)
    return NULL;

  self = g_new (LbStream, 1);
  *self =
      (LbStream){ device, native,
                  g_hash_table_new_full (g_str_hash, g_str_equal, g_free, backend->free_kernel) };
  return self;
}

void
lb_stream_release (LbStream *self, gboolean has_failed)
{
  LbDevice *device = self->device;
  if (has_failed || device->traits.is_host)
    {
      g_hash_table_unref (self->kernels);
      if (self->product_state != NULL)
        device->backend->products->free_state (device, self->product_state);
      device->backend->free_stream (device, self->native);
      g_free (self);
      return;
    }

  pthread_mutex_lock (&device->lock);
  g_queue_push_head (&device->idle_streams, self);
  pthread_mutex_unlock (&device->lock);
}

gpointer
lb_stream_build (LbStream *self, const char *name, GError **error)
{
  const LbProgram *program = lb_programs;
  while (program->name != NULL && !g_str_equal (program->name, name))
    program++;
  g_assert (program->name != NULL);

  /* Its own lock, so that a long build holds up no thread that only wants a buffer. */
  LbDevice *device = self->device;
  pthread_mutex_lock (&device->build_lock);
  gpointer built = g_hash_table_lookup (device->programs, program);
  if (built == NULL && (built = device->backend->build (device, program, error)) != NULL)
    g_hash_table_insert (device->programs, (gpointer) program, built);
  pthread_mutex_unlock (&device->build_lock);
  return built;
}

gpointer
lb_stream_find_kernel (LbStream *self, const LbLaunch *launch, GError **error)
{
  char key[128];
  g_strlcpy (key, launch->program, sizeof key);
  g_strlcat (key, "/", sizeof key);
  g_strlcat (key, launch->kernel, sizeof key);
  gpointer kernel = g_hash_table_lookup (self->kernels, key);
  if (kernel != NULL)
    return kernel;

  gpointer built = lb_stream_build (self, launch->program, error);
  if (built != NULL)
    kernel = self->device->backend->new_kernel (self->device, self->native, built, launch->kernel,
                                                error);
  if (kernel != NULL)
    g_hash_table_insert (self->kernels, g_strdup (key), kernel);
  return kernel;
}

/* Covers the items with groups, in as many calls as the grid's limits need. */
static gboolean
launch_items (LbStream *self, LbDispatch dispatch, GError **error)
{
  LbExtent items = dispatch.launch->extent;
  dispatch.group_width = items.height == 1 ? ITEM_GROUP : ITEM_GROUP_WIDTH;
  dispatch.group_height = ITEM_GROUP / dispatch.group_width;
  dispatch.has_range = TRUE;

  int most_rows = MAX_GRID_SIDE * dispatch.group_height;
  for (int z = 0; z < items.depth; z += MAX_GRID_SIDE)
    for (int y = 0; y < items.height; y += most_rows)
      {
        dispatch.groups =
            (LbExtent){ LB_CEIL_DIV (items.width, dispatch.group_width),
                        LB_CEIL_DIV (MIN (items.height - y, most_rows), dispatch.group_height),
                        MIN (items.depth - z, MAX_GRID_SIDE) };
        memcpy (dispatch.range, (int[]){ items.width, items.height, y, z }, sizeof dispatch.range);
        if (!self->device->backend->launch (self->device, self->native, &dispatch, error))
          return FALSE;
      }
  return TRUE;
}

gboolean
lb_stream_launch (LbStream *self, const LbLaunch *launch, GError **error)
{
  if (lb_extent_count (launch->extent) == 0)
    return TRUE;

  LbDispatch dispatch = { .kernel = lb_stream_find_kernel (self, launch, error),
                          .launch = launch,
                          .groups = launch->extent,
                          .group_width = launch->group_size,
                          .group_height = 1 };
  if (dispatch.kernel == NULL)
    return FALSE;
  while (dispatch.n_buffers < LB_MAX_KERNEL_BUFFERS && launch->buffers[dispatch.n_buffers] != NULL)
    dispatch.n_buffers++;

  if (launch->group_size == 0 && !self->device->traits.is_host)
    return launch_items (self, dispatch, error);
  return self->device->backend->launch (self->device, self->native, &dispatch, error);
}
