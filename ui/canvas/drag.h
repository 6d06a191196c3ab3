/* One use of a tool, from press to release, whichever device drives it. */
#pragma once

#include "scene.h"

typedef struct
{
  LbTool tool;
  gboolean is_opposite; /* takes area away, or adds to the selection */
  LbScene *scene;
  LbDocument *document;
  LbViewport viewport; /* at the start */
  GArray *points;      /* of LbSlicePoint: the lasso's path, else the first and the latest */
  LbTileMap *old_area;
  LbContrast old_contrast;
} LbDrag;

typedef struct
{
  LbSlicePoint point;
  double pressure;     /* 0 to 1; 1 for a mouse */
  gboolean is_regular; /* asks for a square, a circle, or a line at a multiple of 45° */
} LbToolTouch;

/* What the right button, and a pen's eraser, do while @tool is in hand. */
LbTool lb_tool_opposite (LbTool tool);
LbTool lb_tool_eraser (LbTool tool);
gboolean lb_tool_has_tip (LbTool tool);
/* Its diameter, in the shortest sides of that view's pixels. It is as large in every view. */
double lb_tip_size (LbScene *scene, const LbViewport *viewport);
/* Whether it works on the document's pixels or maps, which on a slide have to be at hand. */
gboolean lb_tool_needs_pixels (LbTool tool);

LbDrag *lb_drag_begin (LbScene *scene, const LbViewport *viewport, LbTool tool,
                       gboolean is_opposite, LbToolTouch touch);
void lb_drag_move (LbDrag *self, LbToolTouch touch);
LbSlicePoint lb_drag_first (const LbDrag *self);
LbSlicePoint lb_drag_last (const LbDrag *self);
/* Whether it has gone nowhere, but for a slip of the hand. */
gboolean lb_drag_is_click (const LbDrag *self);

/* Either of these frees it. */
void lb_drag_finish (LbDrag *self);
void lb_drag_cancel (LbDrag *self);
