/* The colours of labels as a hash table in a texture, since labels may be any numbers at all. */
#pragma once

#include "core/palette.h"
#include "program.h"

typedef struct
{
  LbLabel label;
  guint32 argb; /* transparent for a hidden object */
} LbSwatch;

#define LB_OPAQUE(color) (0xff000000u | (color))
/* Opaque too, and one of several that are selected. */
#define LB_MARKED(color) (0xfe000000u | (color))

typedef struct
{
  GArray *source;
  GLuint texture;
  guint bits;
} LbSwatchTable;

/* Uploads @swatches, an array of LbSwatch that never changes, unless it is there already. */
void lb_swatch_table_update (LbSwatchTable *self, GArray *swatches);
/* Sets the uniforms of swatches.glsl. */
void lb_swatch_table_bind (const LbSwatchTable *self, LbColor default_color);
void lb_swatch_table_clear (LbSwatchTable *self);
