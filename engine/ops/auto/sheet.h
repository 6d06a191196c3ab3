/* The contour at full size, onto which the windows' answers are written. */
#pragma once

#include "ops/auto/scope.h"

typedef struct
{
  LbTileMap *phi, *labels;
  GHashTable *mutable; /* the labels that may lose pixels; NULL for none */
} LbAutoSheet;

/* Starts from the accepted labels, if any. */
void lb_auto_sheet_init (LbAutoSheet *self, const LbProblem *problem, const LbAutoMarks *marks);
LbAutoSheet lb_auto_sheet_copy (const LbAutoSheet *self);
void lb_auto_sheet_clear (LbAutoSheet *self);

/* Writes the part of @field in @box, as far as @scope allows and its front has come by the
 * time @until. @fine, where given, stands for @field in the box @front. */
void lb_auto_sheet_write (LbAutoSheet *self, const LbAutoField *field, const LbAutoScope *scope,
                          LbBox box, int until, const LbAutoField *fine, LbBox front);

/* Makes every pixel under a stroke what the stroke says. Where labels were since edited under an
 * old stroke, the edit stands. */
void lb_auto_sheet_obey (LbAutoSheet *self, const LbProblem *problem);
