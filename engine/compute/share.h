/* Copies device memory into OpenGL textures without crossing the bus. Only CUDA can.
 * The texture's GL context must be current in each of these calls. */
#pragma once

#include "compute/queue.h"

typedef struct _LbSharedTexture LbSharedTexture;

gboolean lb_device_can_share (LbDevice *device);

/* @texture is a GL_TEXTURE_2D with one 32-bit channel, float or integer. Fails where GL runs on
 * another device, which is the probe for this route. */
LbSharedTexture *lb_shared_texture_new (LbDevice *device, guint texture, GError **error);
/* Fills the texture from its top left corner with @rows of @source, whose writers have finished. */
gboolean lb_shared_texture_update (LbSharedTexture *self, LbBuffer *source, LbRows rows,
                                   GError **error);
void lb_shared_texture_free (LbSharedTexture *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbSharedTexture, lb_shared_texture_free)
