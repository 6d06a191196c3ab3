/* Every tool by the keyboard: the arrows move a pointer, and Enter is its button. */
#include "slice-view-private.h"

#define POINTER_STEP 8
#define PAN_STEP 48
#define SLICE_LEAP 10

static void
show_pointer (LbSliceView *self, LbScreenPoint at)
{
  self->is_keyboard_pointer = TRUE;
  lb_slice_view_set_pointer (self, &at);
}

static LbScreenPoint
find_pointer (LbSliceView *self)
{
  LbScreenPoint middle = { self->viewport.width / 2.0, self->viewport.height / 2.0 };
  return self->has_pointer ? self->pointer : middle;
}

static void
press_arrow (LbSliceView *self, int dx, int dy, GdkModifierType modifiers)
{
  const LbViewport *viewport = &self->viewport;
  if (modifiers & GDK_CONTROL_MASK || lb_scene_get_state (self->scene)->tool == LB_TOOL_PAN)
    {
      lb_slice_view_pan (self, -dx * PAN_STEP, -dy * PAN_STEP);
      return;
    }

  double step = modifiers & GDK_SHIFT_MASK ? 1 : POINTER_STEP;
  LbScreenPoint at = find_pointer (self);
  at = (LbScreenPoint){ at.x + dx * step, at.y + dy * step };
  if (at.x < 0 || at.y < 0 || at.x >= viewport->width || at.y >= viewport->height)
    lb_slice_view_pan (self, -dx * step, -dy * step);
  else
    show_pointer (self, at);
  lb_slice_view_move_drag (self, 1, 0);
}

static void
press_enter (LbSliceView *self, gboolean is_opposite)
{
  LbTool tool = lb_scene_get_state (self->scene)->tool;
  if (self->drag != NULL || self->waiting.length > 0)
    {
      lb_slice_view_finish_drag (self);
      return;
    }

  show_pointer (self, find_pointer (self));
  lb_slice_view_begin_drag (self, is_opposite ? lb_tool_opposite (tool) : tool, is_opposite, 1);
  if (tool == LB_TOOL_SELECT || tool == LB_TOOL_PAN || tool == LB_TOOL_POLYGON)
    lb_slice_view_finish_drag (self);
}

static gboolean
press_escape (LbSliceView *self)
{
  gboolean had_work = self->drag != NULL || self->has_ruler;
  self->has_ruler = FALSE;
  lb_slice_view_cancel_drag (self);
  return lb_slice_view_drop_corners (self, G_MAXUINT) || had_work;
}

static gboolean
move_through_slices (LbSliceView *self, int steps, GdkModifierType modifiers)
{
  if (!lb_scene_is_volume (self->scene) || modifiers & GDK_CONTROL_MASK)
    return FALSE;
  lb_slice_view_step_slice (self, modifiers & GDK_SHIFT_MASK ? SLICE_LEAP * steps : steps);
  return TRUE;
}

static void
hold_space (LbSliceView *self, gboolean is_down)
{
  self->is_space_down = is_down;
  lb_slice_view_update_cursor (self);
}

static gboolean
key_pressed (LbSliceView *self, guint key, guint code, GdkModifierType modifiers)
{
  if (modifiers & (GDK_ALT_MASK | GDK_SUPER_MASK))
    return FALSE;

  switch (key)
    {
    case GDK_KEY_Left:
    case GDK_KEY_Right:
      press_arrow (self, key == GDK_KEY_Left ? -1 : 1, 0, modifiers);
      return TRUE;
    case GDK_KEY_Up:
    case GDK_KEY_Down:
      press_arrow (self, 0, key == GDK_KEY_Up ? -1 : 1, modifiers);
      return TRUE;
    case GDK_KEY_Return:
    case GDK_KEY_KP_Enter:
      press_enter (self, (modifiers & GDK_CONTROL_MASK) != 0);
      return TRUE;
    case GDK_KEY_Escape:
      return press_escape (self);
    case GDK_KEY_BackSpace:
      return lb_slice_view_drop_corners (self, 1);
    case GDK_KEY_space:
      hold_space (self, TRUE);
      return TRUE;
    case GDK_KEY_Page_Up:
    case GDK_KEY_Page_Down:
      return move_through_slices (self, key == GDK_KEY_Page_Up ? 1 : -1, modifiers);
    case GDK_KEY_Home:
    case GDK_KEY_End:
      return move_through_slices (self, key == GDK_KEY_Home ? -LB_MAX_SIDE : LB_MAX_SIDE,
                                  modifiers);
    default:
      return FALSE;
    }
}

static void
key_released (LbSliceView *self, guint key)
{
  if (key == GDK_KEY_space)
    hold_space (self, FALSE);
}

static void
focus_left (LbSliceView *self)
{
  hold_space (self, FALSE);
  if (self->grip == LB_GRIP_NONE)
    lb_slice_view_finish_drag (self);
  if (self->is_keyboard_pointer)
    lb_slice_view_set_pointer (self, NULL);
}

void
lb_slice_view_init_keys (LbSliceView *self)
{
  GtkEventController *keys = gtk_event_controller_key_new ();
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (key_pressed), self);
  g_signal_connect_swapped (keys, "key-released", G_CALLBACK (key_released), self);
  gtk_widget_add_controller (GTK_WIDGET (self), keys);

  GtkEventController *focus = gtk_event_controller_focus_new ();
  g_signal_connect_swapped (focus, "leave", G_CALLBACK (focus_left), self);
  gtk_widget_add_controller (GTK_WIDGET (self), focus);
}
