#include "shared-textures.h"

#define PROBE_SIDE 8
/* Beyond this, whole copies would take the solver's memory, and changed tiles are the lesser work.
 */
#define MAX_SHARED_PIXELS (8192 * 8192)

static void
unlink_texture (LbLinkedTexture *self)
{
  g_clear_pointer (&self->link, lb_shared_texture_free);
  lb_texture_clear (&self->texture);
}

static gboolean
copy_to_texture (LbLinkedTexture *self, LbTexelFormat format, LbBuffer *source, LbExtent extent,
                 GError **error)
{
  if (self->link == NULL)
    {
      unlink_texture (self);
      self->texture = lb_texture_new (format, extent.width, extent.height, 0);
      self->link = lb_shared_texture_new (lb_buffer_get_device (source), self->texture, error);
    }

  gsize row_bytes = extent.width * sizeof (LbCell);
  LbRows rows = { .pitch = row_bytes, .row_bytes = row_bytes, .rows = extent.height };
  return self->link != NULL && lb_shared_texture_update (self->link, source, rows, error);
}

/* An integer texture, because every context can read one back. */
static gboolean
pattern_arrives (LbDevice *device)
{
  LbLabel pattern[PROBE_SIDE * PROBE_SIDE];
  for (guint i = 0; i < G_N_ELEMENTS (pattern); i++)
    pattern[i] = 0x01020304u * (i + 1);

  g_autoptr (LbQueue) queue = lb_queue_new (device, 0);
  g_autoptr (LbBuffer) buffer = lb_queue_upload (queue, pattern, sizeof pattern);
  LbLinkedTexture target = { 0 };
  gboolean arrives = lb_queue_wait (queue, NULL)
                     && copy_to_texture (&target, LB_TEXELS_LABELS, buffer,
                                         (LbExtent){ PROBE_SIDE, PROBE_SIDE, 1 }, NULL);
  if (arrives)
    {
      LbLabel texels[G_N_ELEMENTS (pattern)][4] = { 0 };
      lb_texture_read (target.texture, PROBE_SIDE, PROBE_SIDE, GL_RGBA_INTEGER, GL_UNSIGNED_INT,
                       texels);
      for (guint i = 0; i < G_N_ELEMENTS (pattern); i++)
        arrives &= texels[i][0] == pattern[i];
    }
  unlink_texture (&target);
  return arrives;
}

LbRoute
lb_route_probe (LbDevice *device, LbExtent extent)
{
  /* A volume's snapshots are needed on the host in any case, for its surface. */
  gboolean fits = extent.depth == 1 && lb_extent_count (extent) <= MAX_SHARED_PIXELS
                  && MAX (extent.width, extent.height) <= lb_gl_max_texture_size ();
  if (fits && lb_device_can_share (device) && pattern_arrives (device))
    return LB_ROUTE_CUDA;
  return LB_ROUTE_HOST;
}

const char *
lb_route_describe (LbRoute route)
{
  return route == LB_ROUTE_CUDA ? _ ("CUDA to OpenGL") : _ ("Host copy of changed tiles");
}

void
lb_shared_textures_clear (LbSharedTextures *self)
{
  unlink_texture (&self->phi);
  unlink_texture (&self->labels);
  g_clear_pointer (&self->snapshot, lb_snapshot_unref);
}

gboolean
lb_shared_textures_update (LbSharedTextures *self, LbSnapshot *snapshot, LbExtent extent,
                           GError **error)
{
  if (snapshot == self->snapshot)
    return TRUE;
  if (self->snapshot
      && (self->snapshot->device != snapshot->device || !lb_extent_equal (extent, self->extent)))
    lb_shared_textures_clear (self);

  if (!copy_to_texture (&self->phi, LB_TEXELS_PHI, snapshot->device_phi, extent, error)
      || (snapshot->device_labels != NULL
          && !copy_to_texture (&self->labels, LB_TEXELS_LABELS, snapshot->device_labels, extent,
                               error)))
    {
      lb_shared_textures_clear (self);
      return FALSE;
    }

  g_clear_pointer (&self->snapshot, lb_snapshot_unref);
  self->snapshot = lb_snapshot_ref (snapshot);
  self->extent = extent;
  return TRUE;
}

void
lb_shared_textures_draw (const LbSharedTextures *self, const LbViewport *viewport,
                         double least_size)
{
  LbClipmap clipmap = { 0 };
  lb_clipmap_place (&clipmap, viewport, least_size);
  lb_texture_bind (self->labels.texture, 0, "labels");
  lb_texture_bind (self->phi.texture, 1, "phi");
  glUniform1ui (lb_uniform ("sole_label"), self->snapshot->sole_label);
  lb_clipmap_bind_whole (&clipmap);
  lb_clipmap_draw_window (&clipmap);
  lb_clipmap_clear (&clipmap);
}
