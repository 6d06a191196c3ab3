/* Mouse, pen, touch and touchpad. */
#include "slice-view-private.h"

#define ZOOM_PER_NOTCH 1.25

static gboolean
is_pen (GdkEvent *event)
{
  return gdk_event_get_device_tool (event) != NULL;
}

static double
pressure_of (GdkEvent *event)
{
  double pressure;
  if (event != NULL && is_pen (event) && gdk_event_get_axis (event, GDK_AXIS_PRESSURE, &pressure))
    return pressure;
  return 1;
}

static gboolean
is_pen_eraser (GdkEvent *event)
{
  return is_pen (event)
         && gdk_device_tool_get_tool_type (gdk_event_get_device_tool (event))
                == GDK_DEVICE_TOOL_TYPE_ERASER;
}

static void
move_pointer (LbSliceView *self, double x, double y)
{
  self->is_keyboard_pointer = FALSE;
  lb_slice_view_set_pointer (self, &(LbScreenPoint){ x, y });
}

static void
pointer_moved (LbSliceView *self, double x, double y, GtkEventController *controller)
{
  /* GTK repeats the last motion after a layout, which must not undo what the arrows did. */
  LbScreenPoint *last = &self->mouse;
  if (self->grip != LB_GRIP_NONE || (self->is_keyboard_pointer && x == last->x && y == last->y))
    return;
  *last = (LbScreenPoint){ x, y };
  move_pointer (self, x, y);
}

static void
pointer_left (LbSliceView *self)
{
  if (self->grip == LB_GRIP_NONE && !self->is_keyboard_pointer)
    lb_slice_view_set_pointer (self, NULL);
}

static void
pressed (LbSliceView *self, double x, double y, GtkGestureSingle *gesture)
{
  GdkEvent *event = gtk_event_controller_get_current_event (GTK_EVENT_CONTROLLER (gesture));
  guint button = gtk_gesture_single_get_current_button (gesture);
  LbTool tool = lb_scene_get_state (self->scene)->tool;
  if (event == NULL || button > GDK_BUTTON_SECONDARY)
    return;

  gtk_widget_grab_focus (GTK_WIDGET (self));
  move_pointer (self, x, y);
  if (button == GDK_BUTTON_MIDDLE && gdk_event_get_modifier_state (event) & GDK_SHIFT_MASK)
    tool = LB_TOOL_CONTRAST, self->grip = LB_GRIP_TOOL;
  else if (button == GDK_BUTTON_MIDDLE || self->is_space_down)
    self->grip = LB_GRIP_PICTURE;
  else if (lb_slice_view_is_on_split (self))
    self->grip = LB_GRIP_SPLIT;
  else
    self->grip = tool == LB_TOOL_PAN ? LB_GRIP_PICTURE : LB_GRIP_TOOL;

  gboolean is_opposite =
      button == GDK_BUTTON_SECONDARY || gdk_event_get_modifier_state (event) & GDK_CONTROL_MASK;
  if (self->grip == LB_GRIP_TOOL && is_pen_eraser (event))
    lb_slice_view_begin_drag (self, lb_tool_eraser (tool), TRUE, pressure_of (event));
  else if (self->grip == LB_GRIP_TOOL)
    lb_slice_view_begin_drag (self, is_opposite ? lb_tool_opposite (tool) : tool, is_opposite,
                              pressure_of (event));
  lb_slice_view_set_pointer (self, &self->pointer);
}

/* GTK folds the motions of one frame into one event; a fast curve needs them all. */
static void
replay_history (LbSliceView *self, GdkEvent *event, LbScreenPoint latest)
{
  double event_x, event_y;
  if (gdk_event_get_event_type (event) != GDK_MOTION_NOTIFY
      || !gdk_event_get_position (event, &event_x, &event_y))
    return;

  guint count = 0;
  g_autofree GdkTimeCoord *history = gdk_event_get_history (event, &count);
  for (guint i = 0; i < count; i++)
    {
      const double *axes = history[i].axes;
      if (!(history[i].flags & GDK_AXIS_FLAG_X) || !(history[i].flags & GDK_AXIS_FLAG_Y))
        continue;
      gboolean has_pressure = is_pen (event) && history[i].flags & GDK_AXIS_FLAG_PRESSURE;
      self->pointer = (LbScreenPoint){ latest.x + axes[GDK_AXIS_X] - event_x,
                                       latest.y + axes[GDK_AXIS_Y] - event_y };
      lb_slice_view_move_drag (self, has_pressure ? axes[GDK_AXIS_PRESSURE] : 1, 0);
    }
}

static void
dragged (LbSliceView *self, double offset_x, double offset_y, GtkGestureDrag *gesture)
{
  GdkEvent *event = gtk_event_controller_get_current_event (GTK_EVENT_CONTROLLER (gesture));
  LbScreenPoint at;
  if (event == NULL || !gtk_gesture_drag_get_start_point (gesture, &at.x, &at.y))
    return;
  at = (LbScreenPoint){ at.x + offset_x, at.y + offset_y };

  if (self->grip == LB_GRIP_PICTURE)
    lb_slice_view_pan (self, at.x - self->pointer.x, at.y - self->pointer.y);
  else if (self->grip == LB_GRIP_SPLIT)
    g_object_set (lb_scene_get_settings (self->scene), "split",
                  CLAMP (at.x / self->viewport.width, 0.0, 1.0), NULL);
  else if (self->grip == LB_GRIP_TOOL)
    replay_history (self, event, at);

  move_pointer (self, at.x, at.y);
  if (self->grip == LB_GRIP_TOOL)
    lb_slice_view_move_drag (self, pressure_of (event), gdk_event_get_modifier_state (event));
}

static void
released (LbSliceView *self)
{
  if (self->grip == LB_GRIP_TOOL)
    lb_slice_view_finish_drag (self);
  self->grip = LB_GRIP_NONE;
  gboolean is_inside = gtk_widget_contains (GTK_WIDGET (self), self->pointer.x, self->pointer.y);
  lb_slice_view_set_pointer (self, is_inside ? &self->pointer : NULL);
}

/* The first finger of a pinch meant no stroke. */
static void
interrupted (LbSliceView *self, GdkEventSequence *sequence)
{
  if (sequence != NULL)
    lb_slice_view_cancel_drag (self);
}

static gboolean
scrolled (LbSliceView *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  GdkModifierType modifiers =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));
  gboolean is_wheel = gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL;
  GdkDevice *device =
      gtk_event_controller_get_current_event_device (GTK_EVENT_CONTROLLER (controller));
  /* X11 reports a touchpad in notches too. */
  gboolean is_touchpad =
      !is_wheel || (device != NULL && gdk_device_get_source (device) == GDK_SOURCE_TOUCHPAD);
  double notches_x = lb_scroll_notches (controller, dx);
  double notches_y = lb_scroll_notches (controller, dy);
  gboolean is_volume = lb_scene_is_volume (self->scene);
  gboolean has_shift = (modifiers & GDK_SHIFT_MASK) != 0;

  if (modifiers & GDK_CONTROL_MASK || (!is_volume && !is_touchpad && !has_shift && dx == 0))
    lb_slice_view_zoom_by (self, pow (ZOOM_PER_NOTCH, -notches_y));
  else if (is_volume && !has_shift)
    {
      self->scrolled -= notches_y;
      int steps = (int) self->scrolled;
      self->scrolled -= steps;
      lb_slice_view_step_slice (self, steps);
    }
  else
    lb_slice_view_pan (self, -notches_x * LB_NOTCH_LENGTH, -notches_y * LB_NOTCH_LENGTH);
  return TRUE;
}

static void
pinch_began (LbSliceView *self, GdkEventSequence *sequence, GtkGesture *gesture)
{
  lb_slice_view_cancel_drag (self);
  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  gtk_gesture_get_bounding_box_center (gesture, &self->pinch_centre.x, &self->pinch_centre.y);
  self->pinch_scale = 1;
}

static void
pinched (LbSliceView *self, double scale, GtkGesture *gesture)
{
  LbScreenPoint centre;
  if (scale <= 0 || !gtk_gesture_get_bounding_box_center (gesture, &centre.x, &centre.y))
    return;

  lb_slice_view_pan (self, centre.x - self->pinch_centre.x, centre.y - self->pinch_centre.y);
  move_pointer (self, centre.x, centre.y);
  lb_slice_view_zoom_by (self, scale / self->pinch_scale);
  self->pinch_centre = centre;
  self->pinch_scale = scale;
}

void
lb_slice_view_init_pointer (LbSliceView *self)
{
  GtkEventController *motion = gtk_event_controller_motion_new ();
  g_signal_connect_swapped (motion, "enter", G_CALLBACK (pointer_moved), self);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (pointer_moved), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (pointer_left), self);
  gtk_widget_add_controller (GTK_WIDGET (self), motion);

  GtkGesture *drag = gtk_gesture_drag_new ();
  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (drag), 0);
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (pressed), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (dragged), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (released), self);
  g_signal_connect_swapped (drag, "cancel", G_CALLBACK (interrupted), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (drag));

  GtkEventController *scroll =
      gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
  g_signal_connect_swapped (scroll, "scroll", G_CALLBACK (scrolled), self);
  gtk_widget_add_controller (GTK_WIDGET (self), scroll);

  /* It captures, so that it sees the second finger before the drag gives up on the first. */
  GtkGesture *pinch = gtk_gesture_zoom_new ();
  gtk_event_controller_set_propagation_phase (GTK_EVENT_CONTROLLER (pinch), GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (pinch, "begin", G_CALLBACK (pinch_began), self);
  g_signal_connect_swapped (pinch, "scale-changed", G_CALLBACK (pinched), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (pinch));
}
