#include "compute/launch-list.h"

struct _LbLaunchList
{
  GArray *launches;
  LbDevice *device;
  gpointer graph;
};

static void
clear_launch (gpointer data)
{
  LbLaunch *launch = data;
  g_free ((gpointer) launch->params);
  for (int i = 0; i < LB_MAX_KERNEL_BUFFERS; i++)
    g_clear_pointer (&launch->buffers[i], lb_buffer_unref);
}

LbLaunchList *
lb_launch_list_new (void)
{
  LbLaunchList *self = g_atomic_rc_box_new0 (LbLaunchList);
  self->launches = g_array_new (FALSE, FALSE, sizeof (LbLaunch));
  g_array_set_clear_func (self->launches, clear_launch);
  return self;
}

void
lb_launch_list_add (LbLaunchList *self, const LbLaunch *launch)
{
  g_assert (self->graph == NULL);

  LbLaunch kept = *launch;
  kept.params = g_memdup2 (launch->params, launch->params_size);
  for (int i = 0; i < LB_MAX_KERNEL_BUFFERS; i++)
    if (kept.buffers[i] != NULL)
      lb_buffer_ref (kept.buffers[i]);
  g_array_append_val (self->launches, kept);
}

LbLaunchList *
lb_launch_list_ref (LbLaunchList *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_list (gpointer data)
{
  LbLaunchList *self = data;
  if (self->graph != NULL)
    self->device->backend->free_graph (self->device, self->graph);
  g_array_unref (self->launches);
}

void
lb_launch_list_free (LbLaunchList *self)
{
  g_atomic_rc_box_release_full (self, clear_list);
}

typedef struct
{
  GArray *launches;
  LbStream *stream;
} Playing;

static gboolean
launch_each (gpointer data, GError **error)
{
  Playing *playing = data;
  for (guint i = 0; i < playing->launches->len; i++)
    if (!lb_stream_launch (playing->stream, &g_array_index (playing->launches, LbLaunch, i), error))
      return FALSE;
  return TRUE;
}

gboolean
lb_launch_list_prepare (LbLaunchList *self, LbStream *stream, GError **error)
{
  if (self->graph != NULL)
    return TRUE;

  /* Loading a program is not allowed while recording. */
  for (guint i = 0; i < self->launches->len; i++)
    if (!lb_stream_find_kernel (stream, &g_array_index (self->launches, LbLaunch, i), error))
      return FALSE;
  LbDevice *device = self->device = stream->device;
  if (device->backend->new_graph == NULL)
    return TRUE;

  Playing playing = { self->launches, stream };
  self->graph = device->backend->new_graph (device, stream->native, launch_each, &playing, error);
  return self->graph != NULL;
}

gboolean
lb_launch_list_run (LbLaunchList *self, LbStream *stream, GError **error)
{
  LbDevice *device = stream->device;
  if (device->backend->new_graph == NULL)
    return launch_each (&(Playing){ self->launches, stream }, error);
  return lb_launch_list_prepare (self, stream, error)
         && device->backend->launch_graph (device, stream->native, self->graph, error);
}
