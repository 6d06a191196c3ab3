/* Asking for a name, then writing a result there on another thread. @parent is any widget. */
#pragma once

#include "window-state.h"

typedef enum
{
  LB_RESULT_OBJECTS, /* labels, outlines, table or surfaces, as the name's ending says */
  LB_RESULT_OUTLINE_IMAGE,
  LB_RESULT_PHI,
  LB_RESULT_OVERLAY,
} LbResult;

/* Waits until the contour rests. A NULL @ending is the usual one for an image of this shape. */
void lb_export_result (gpointer parent, LbWindowState *state, LbResult result, const char *ending);

/* @suffix follows the document's name in the name that is suggested. */
void lb_export_image (gpointer parent, LbWindowState *state, LbImage *image, const char *suffix);
