/* Outlines a stroke's object on its own slice, with the model for flat images. */
#pragma once

#include "ops/auto/volume/contrast.h"

typedef struct _LbAutoSlice LbAutoSlice;

/* A close look has a narrow contrast, and sees only the middle of the stroke and none of other
 * objects, since a stroke far off makes the model expect an object that reaches half way to it. */
typedef struct
{
  LbAutoContrast contrast;
  gboolean is_close;
} LbAutoSight;

/* A close look leaves out the pixels of the stroke that have strayed onto something unlike it. */
static inline gboolean
lb_auto_sight_heeds (const LbAutoSight *self, int x, int y, int z)
{
  return !self->is_close || !self->contrast.is_narrow
         || lb_auto_contrast_covers (&self->contrast, x, y, z);
}

/* @mark, @sight and @job must outlive it. */
LbAutoSlice *lb_auto_slice_new (const LbAutoMark *mark, const LbAutoSight *sight, LbJob *job,
                                gboolean uses_network, GError **error);
void lb_auto_slice_free (LbAutoSlice *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbAutoSlice, lb_auto_slice_free)

/* Does a little work. After the last, it draws the outline in @solid and sets @is_done. */
gboolean lb_auto_slice_advance (LbAutoSlice *self, LbTileMap *solid, gboolean *is_done,
                                GError **error);
