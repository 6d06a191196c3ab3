/* The level set, which settles first on a window's cells and then on the pixels near its front. */
#pragma once

#include "ops/auto/patch.h"

typedef struct
{
  double smooth, grow;
} LbAutoStyle;

/* A level set on the host. The labels are those that the cells would have if inside. */
typedef struct
{
  LbAutoGrid grid;
  float *phi;
  LbLabel *labels;
} LbAutoField;

void lb_auto_field_clear (LbAutoField *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LbAutoField, lb_auto_field_clear)

/* Settles the whole window. The result also replaces the patch's beliefs. */
gboolean lb_auto_settle_cells (LbAutoPatch *patch, LbJob *job, LbAutoStyle style,
                               LbAutoField *field, GError **error);

/* Settles the pixels of @box, and a margin round it. */
gboolean lb_auto_settle_pixels (const LbAutoPatch *patch, LbJob *job, LbAutoStyle style, LbBox box,
                                LbAutoField *field, GError **error);
