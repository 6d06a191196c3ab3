/* The labels and phi of the whole image, into which each crop's are merged. */
#pragma once

#include "ops/auto/change-mask.h"

typedef struct
{
  LbTileMap *phi, *labels;
  GHashTable *mutable; /* the labels that may lose pixels; NULL for none */
} LbAutoResult;

/* Starts from the accepted labels, if any. */
void lb_auto_result_init (LbAutoResult *self, const LbProblem *problem,
                          const LbAutoPrompts *prompts);
LbAutoResult lb_auto_result_copy (const LbAutoResult *self);
void lb_auto_result_clear (LbAutoResult *self);

/* Writes the part of @level_set in @box, as far as @changes allows and no further from the prompts
 * than @until. @fine, where given, stands for @level_set in the box @front. */
void lb_auto_result_write (LbAutoResult *self, const LbAutoLevelSet *level_set,
                           const LbAutoChangeMask *changes, LbBox box, int until,
                           const LbAutoLevelSet *fine, LbBox front);

void lb_auto_result_set (LbAutoResult *self, int x, int y, int z, LbLabel label);

/* Makes every pixel under a stroke what the stroke says. Where labels were since edited under an
 * old stroke, the edit stands. */
void lb_auto_result_enforce_strokes (LbAutoResult *self, const LbProblem *problem);
