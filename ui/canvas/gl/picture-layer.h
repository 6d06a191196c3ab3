/* Draws an image from a texture of its own sample type, so that contrast costs no upload. */
#pragma once

#include "clipmap.h"
#include "contrast.h"

typedef struct _LbPictureLayer LbPictureLayer;

LbPictureLayer *lb_picture_layer_new (void);
void lb_picture_layer_free (LbPictureLayer *self);

/* Shows one @channel in grey, or LB_ALL_CHANNELS in colour; a NULL @image frees the texture. Blocks
 * that come up after @deadline are drafts until a later call. Returns the pixels that changed. */
LbBox lb_picture_layer_update (LbPictureLayer *self, const LbViewport *viewport, LbImage *image,
                               int channel, gint64 deadline);
gboolean lb_picture_layer_has_drafts (const LbPictureLayer *self);
gboolean lb_picture_layer_draw (LbPictureLayer *self, LbContrast contrast, GError **error);

/* For another shader, which reads the layer's texture as "samples": the GLSL type of that, and a
 * drawing of the slice's @pixels with the program in use. The layer has an image. */
const char *lb_picture_layer_get_sampler (const LbPictureLayer *self);
void lb_picture_layer_draw_values (const LbPictureLayer *self, LbBox pixels);
