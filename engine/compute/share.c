#include "compute/share.h"

#include "compute/stream.h"

struct _LbSharedTexture
{
  LbStream *stream;
  gpointer native;
};

gboolean
lb_device_can_share (LbDevice *device)
{
  return device->backend->share != NULL;
}

LbSharedTexture *
lb_shared_texture_new (LbDevice *device, guint texture, GError **error)
{
  if (!lb_device_can_share (device))
    {
      lb_fail (error, LB_ERROR_DEVICE, _ ("The device “%s” cannot write to OpenGL textures"),
               device->id);
      return NULL;
    }

  g_autoptr (LbSharedTexture) self = g_new0 (LbSharedTexture, 1);
  self->stream = lb_stream_acquire (device, error);
  if (self->stream != NULL)
    self->native = device->backend->share (device, texture, error);
  return self->native ? g_steal_pointer (&self) : NULL;
}

gboolean
lb_shared_texture_update (LbSharedTexture *self, LbBuffer *source, LbRows rows, GError **error)
{
  LbDevice *device = self->stream->device;
  g_assert (source->device == device);

  /* The wait lets the caller drop @source at once. */
  return device->backend->update_shared (self->stream->native, self->native, source, rows, error)
         && device->backend->wait (device, self->stream->native, error);
}

void
lb_shared_texture_free (LbSharedTexture *self)
{
  if (self->native != NULL)
    self->stream->device->backend->unshare (self->stream->device, self->native);
  if (self->stream != NULL)
    lb_stream_release (self->stream, FALSE);
  g_free (self);
}
