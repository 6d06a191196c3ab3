/* What colours the picture by value, under the outlines: a second image, the pixels in a range,
 * and phi. */
#pragma once

#include "core/range.h"
#include "picture-layer.h"

typedef enum
{
  LB_COLORS_HOT,
  LB_COLORS_RAINBOW,
  LB_COLORS_GREEN,
  LB_COLORS_GRAY,
} LbColorScale;

typedef struct
{
  LbImage *image; /* on the picture's grid, or NULL; its first channel shows */
  LbRange range;  /* over the scale; what is not above it is clear */
  LbColorScale colors;
  double opacity;
} LbSecondImage;

typedef struct
{
  LbSecondImage second;

  LbBox range_box; /* where the picture's values in the range are marked; empty for nowhere */
  LbRange range;

  const LbTileMap *phi; /* or NULL */
  double phi_height;    /* at which its colour is full */
} LbTints;

typedef struct _LbTintLayer LbTintLayer;

LbTintLayer *lb_tint_layer_new (void);
void lb_tint_layer_free (LbTintLayer *self);

/* Returns the pixels of the slice that changed; see lb_picture_layer_update(). */
LbBox lb_tint_layer_update (LbTintLayer *self, const LbViewport *viewport, const LbTints *tints,
                            gint64 deadline);
gboolean lb_tint_layer_has_drafts (const LbTintLayer *self);
/* Blends over @picture, which has been drawn, and shows one channel if a range is marked. */
gboolean lb_tint_layer_draw (LbTintLayer *self, const LbViewport *viewport, const LbTints *tints,
                             const LbPictureLayer *picture, GError **error);
