/* What every edit of analysis/edit.h starts from. */
#pragma once

#include "analysis/edit.h"
#include "analysis/float-box.h"

typedef struct
{
  LbTileMap *result;  /* at first, a copy of the labels */
  GPtrArray *objects; /* an LbRegion for each object that may change, cut to the box */
  LbBox box;
  double steps[3];
} LbEditor;

LbEditor lb_editor_new (const LbTileMap *labels, const LbEditScope *scope);
LbTileMap *lb_editor_finish (LbEditor *self);

/* An LbRegion for each connected piece of the objects. Patches around these stay small, however
 * scattered an object is. */
GPtrArray *lb_editor_pieces (const LbEditor *self);

/* Gives the unlabelled pixels of @region its label, as far as they lie in the box. */
void lb_editor_claim (LbEditor *self, const LbRegion *region);
/* Unlabels the pixels of @piece where @field is at or below @level. */
void lb_editor_trim (LbEditor *self, const LbRegion *piece, const LbFloatBox *field, float level);
