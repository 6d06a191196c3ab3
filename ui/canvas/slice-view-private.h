/* For the files that make up LbSliceView. */
#pragma once

#include "canvas.h"
#include "drag.h"
#include "session/lookahead.h"
#include "slice-view.h"
#include "trails.h"

typedef enum
{
  LB_GRIP_NONE,
  LB_GRIP_TOOL,
  LB_GRIP_PICTURE,
  LB_GRIP_SPLIT,
} LbGrip;

/* How near the pointer must come to take hold of a point, in the view's units. */
#define LB_HANDLE_REACH 7

typedef struct
{
  GArray *corners; /* of LbSlicePoint */
  gboolean erases;
  int held;           /* the corner that was under the last press, or -1 */
  gboolean has_moved; /* since that press */
} LbOpenPolygon;

/* A call of lb_slice_view_begin_drag() or of the two that follow it. */
typedef struct
{
  enum
  {
    LB_GESTURE_BEGIN,
    LB_GESTURE_MOVE,
    LB_GESTURE_FINISH,
  } phase;
  double pressure;
  GdkModifierType modifiers;
  LbTool tool;
  gboolean is_opposite;
} LbGesture;

struct _LbSliceView
{
  GtkWidget parent_instance;
  LbScene *scene;
  LbCanvas *canvas;
  LbViewport viewport;
  gboolean is_fitted;
  LbLookahead *lookahead; /* only the view that shows flat images has one */
  LbTrails trails;

  gboolean has_pointer;
  gboolean is_keyboard_pointer; /* the arrows moved it last, so no cursor shows where it is */
  LbScreenPoint pointer;
  LbScreenPoint mouse; /* where the last motion event put it */
  gboolean is_space_down;
  double scrolled;    /* the part of a slice that a touchpad has yet to move */
  double pinch_scale; /* at the last event */
  LbScreenPoint pinch_centre;

  LbGrip grip; /* what a pressed button holds */
  LbDrag *drag;
  GQueue waiting; /* see slice-view-slide.c */
  guint replay_source;
  gboolean is_replaying;
  LbOpenPolygon polygon;
  gboolean has_ruler, holds_ruler, has_dragged_ruler;
  LbRuler ruler;      /* the last that was drawn here */
  LbRuler held_ruler; /* the document's, which the drag moves or removes */
};

/* slice-view.c */
void lb_slice_view_pan (LbSliceView *self, double dx, double dy);
void lb_slice_view_step_slice (LbSliceView *self, int steps);
/* NULL where it has left. */
void lb_slice_view_set_pointer (LbSliceView *self, const LbScreenPoint *pointer);
void lb_slice_view_update_cursor (LbSliceView *self);
gboolean lb_slice_view_is_on_split (LbSliceView *self);
/* The touch is where the pointer is. */
void lb_slice_view_begin_drag (LbSliceView *self, LbTool tool, gboolean is_opposite,
                               double pressure);
void lb_slice_view_move_drag (LbSliceView *self, double pressure, GdkModifierType modifiers);
void lb_slice_view_finish_drag (LbSliceView *self);
void lb_slice_view_cancel_drag (LbSliceView *self);

/* slice-view-rulers.c and slice-view-polygon.c: a drag's three stages, and the drawing */
void lb_slice_view_press_ruler (LbSliceView *self);
void lb_slice_view_move_ruler (LbSliceView *self);
void lb_slice_view_release_ruler (LbSliceView *self, const LbDrag *drag);
void lb_slice_view_snapshot_rulers (LbSliceView *self, GtkSnapshot *snapshot);
void lb_slice_view_press_polygon (LbSliceView *self);
void lb_slice_view_move_polygon (LbSliceView *self);
void lb_slice_view_release_polygon (LbSliceView *self, const LbDrag *drag);
void lb_slice_view_snapshot_polygon (LbSliceView *self, GtkSnapshot *snapshot);
/* Takes the last ones back; FALSE where none show. */
gboolean lb_slice_view_drop_corners (LbSliceView *self, guint count);

/* slice-view-slide.c */
/* Whether the document has what is in sight, at the level on the screen. */
gboolean lb_slice_view_is_at_hand (LbSliceView *self);
/* Whether the gesture has to wait, and will come again. */
gboolean lb_slice_view_defer (LbSliceView *self, LbGesture gesture);
void lb_slice_view_drop_waiting (LbSliceView *self);
/* Keeps the view where it is on a slide, whichever portion the document has. */
void lb_slice_view_follow_portion (LbSliceView *self);

/* The files named after these */
void lb_slice_view_init_pointer (LbSliceView *self);
void lb_slice_view_init_keys (LbSliceView *self);
void lb_slice_view_init_hover (LbSliceView *self);
void lb_slice_view_snapshot_hover (LbSliceView *self, GtkSnapshot *snapshot);
void lb_slice_view_snapshot_guides (LbSliceView *self, GtkSnapshot *snapshot);
