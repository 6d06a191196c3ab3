#include "slice-view-private.h"

#define FIT_MARGIN 12
#define SPLIT_GRIP 8

static guint changed_signal, measured_signal;

G_DEFINE_FINAL_TYPE (LbSliceView, lb_slice_view, GTK_TYPE_WIDGET)

static gboolean
is_ready (LbSliceView *self)
{
  return lb_scene_get_document (self->scene) != NULL && self->viewport.width > 0
         && self->viewport.height > 0;
}

static void
viewport_changed (LbSliceView *self)
{
  if (self->is_fitted && is_ready (self))
    lb_viewport_fit (&self->viewport, FIT_MARGIN);
  lb_canvas_invalidate (self->canvas);
  g_signal_emit (self, changed_signal, 0);
}

const LbViewport *
lb_slice_view_get_viewport (LbSliceView *self)
{
  return &self->viewport;
}

gboolean
lb_slice_view_get_pointed_voxel (LbSliceView *self, int voxel[3])
{
  LbViewport whole = lb_viewport_of_whole (&self->viewport);
  return self->has_pointer && is_ready (self)
         && lb_viewport_to_voxel (&whole, lb_viewport_to_slice (&whole, self->pointer), voxel);
}

gboolean
lb_slice_view_activate_gl (LbSliceView *self)
{
  return lb_gl_area_activate (GTK_GL_AREA (self->canvas));
}

void
lb_slice_view_fit (LbSliceView *self)
{
  self->is_fitted = TRUE;
  viewport_changed (self);
}

void
lb_slice_view_zoom_by (LbSliceView *self, double factor)
{
  if (!is_ready (self))
    return;
  LbScreenPoint middle = { self->viewport.width / 2.0, self->viewport.height / 2.0 };
  self->is_fitted = FALSE;
  lb_viewport_zoom (&self->viewport, self->viewport.scale * factor,
                    self->has_pointer ? self->pointer : middle);
  viewport_changed (self);
}

void
lb_slice_view_pan (LbSliceView *self, double dx, double dy)
{
  if (!is_ready (self))
    return;
  self->is_fitted = FALSE;
  lb_viewport_pan (&self->viewport, dx, dy);
  viewport_changed (self);
}

void
lb_slice_view_reveal (LbSliceView *self, const int voxel[3])
{
  const LbViewport *viewport = &self->viewport;
  if (self->is_fitted || !is_ready (self))
    return;

  LbSlicePoint point = { voxel[viewport->axes[0]] + 0.5, voxel[viewport->axes[1]] + 0.5 };
  LbScreenPoint at = lb_viewport_to_screen (viewport, point);
  if (at.x < 0 || at.y < 0 || at.x > viewport->width || at.y > viewport->height)
    lb_slice_view_pan (self, viewport->width / 2.0 - at.x, viewport->height / 2.0 - at.y);
}

void
lb_slice_view_step_slice (LbSliceView *self, int steps)
{
  int voxel[3];
  memcpy (voxel, lb_scene_get_crosshair (self->scene), sizeof voxel);
  voxel[self->viewport.slice.axis] += steps;
  lb_scene_set_crosshair (self->scene, voxel);
}

gboolean
lb_slice_view_is_on_split (LbSliceView *self)
{
  const LbViewState *state = lb_scene_get_state (self->scene);
  return state->preview != NULL && self->has_pointer && self->grip != LB_GRIP_TOOL
         && fabs (self->pointer.x - state->split * self->viewport.width) <= SPLIT_GRIP;
}

void
lb_slice_view_update_cursor (LbSliceView *self)
{
  LbTool tool = lb_scene_get_state (self->scene)->tool;
  const char *name = "crosshair";
  if (self->grip == LB_GRIP_PICTURE)
    name = "grabbing";
  else if (self->grip == LB_GRIP_SPLIT || lb_slice_view_is_on_split (self))
    name = "col-resize";
  else if (tool == LB_TOOL_PAN || self->is_space_down)
    name = "grab";
  else if (tool == LB_TOOL_SELECT)
    name = "default";

  GdkCursor *cursor = gtk_widget_get_cursor (GTK_WIDGET (self));
  if (cursor == NULL || g_strcmp0 (gdk_cursor_get_name (cursor), name) != 0)
    gtk_widget_set_cursor_from_name (GTK_WIDGET (self), name);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
lb_slice_view_set_pointer (LbSliceView *self, const LbScreenPoint *pointer)
{
  self->has_pointer = pointer != NULL;
  if (pointer != NULL)
    self->pointer = *pointer;
  lb_slice_view_update_cursor (self);
  g_signal_emit (self, changed_signal, 0);
}

static LbToolTouch
touch_at_pointer (LbSliceView *self, double pressure, GdkModifierType modifiers)
{
  return (LbToolTouch){ lb_viewport_to_slice (&self->viewport, self->pointer), pressure,
                        (modifiers & GDK_SHIFT_MASK) != 0 };
}

void
lb_slice_view_begin_drag (LbSliceView *self, LbTool tool, gboolean is_opposite, double pressure)
{
  if (lb_slice_view_defer (self, (LbGesture){ LB_GESTURE_BEGIN, pressure, 0, tool, is_opposite }))
    return;
  lb_slice_view_finish_drag (self);
  if (!is_ready (self))
    return;
  self->drag = lb_drag_begin (self->scene, &self->viewport, tool, is_opposite,
                              touch_at_pointer (self, pressure, 0));
  if (tool == LB_TOOL_RULER)
    lb_slice_view_press_ruler (self);
  else if (tool == LB_TOOL_POLYGON)
    lb_slice_view_press_polygon (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
lb_slice_view_move_drag (LbSliceView *self, double pressure, GdkModifierType modifiers)
{
  if (lb_slice_view_defer (self, (LbGesture){ LB_GESTURE_MOVE, pressure, modifiers })
      || self->drag == NULL)
    return;

  lb_drag_move (self->drag, touch_at_pointer (self, pressure, modifiers));
  if (self->drag != NULL && self->drag->tool == LB_TOOL_RULER)
    lb_slice_view_move_ruler (self);
  else if (self->drag != NULL && self->drag->tool == LB_TOOL_POLYGON)
    lb_slice_view_move_polygon (self);
}

void
lb_slice_view_finish_drag (LbSliceView *self)
{
  if (lb_slice_view_defer (self, (LbGesture){ LB_GESTURE_FINISH }))
    return;

  LbDrag *drag = g_steal_pointer (&self->drag);
  gboolean has_measured = drag != NULL && drag->tool == LB_TOOL_RULER;
  if (has_measured)
    lb_slice_view_release_ruler (self, drag);
  else if (drag != NULL && drag->tool == LB_TOOL_POLYGON)
    lb_slice_view_release_polygon (self, drag);
  g_clear_pointer (&drag, lb_drag_finish);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  if (has_measured)
    g_signal_emit (self, measured_signal, 0);
}

void
lb_slice_view_cancel_drag (LbSliceView *self)
{
  lb_slice_view_drop_waiting (self);
  g_clear_pointer (&self->drag, lb_drag_cancel);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* The pixel size may have changed. */
static void
restyled (LbSliceView *self)
{
  lb_trails_clear (&self->trails);
  LbImage *image = lb_scene_get_image (self->scene);
  lb_slice_view_follow_portion (self);
  if (image != NULL)
    lb_viewport_set_image (&self->viewport, &image->info, self->viewport.slice.axis);
  lb_slice_view_update_cursor (self);
  viewport_changed (self);
}

static void
crosshair_moved (LbSliceView *self)
{
  if (!lb_scene_is_volume (self->scene))
    return;

  const int *crosshair = lb_scene_get_crosshair (self->scene);
  LbSlice *slice = &self->viewport.slice;
  if (slice->index != crosshair[slice->axis])
    {
      slice->index = crosshair[slice->axis];
      self->has_ruler = FALSE;
      viewport_changed (self);
      lb_slice_view_finish_drag (self);
    }
  if (!self->has_pointer && !gtk_widget_has_focus (GTK_WIDGET (self)))
    lb_slice_view_reveal (self, crosshair);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
reset (LbSliceView *self)
{
  static const char *const names[] = { N_ ("YZ Slice"), N_ ("XZ Slice"), N_ ("XY Slice") };
  LbAxis axis = self->viewport.slice.axis;
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  lb_scene_is_volume (self->scene) ? _ (names[axis]) : _ ("Canvas"),
                                  -1);

  self->viewport.slice.index = lb_scene_get_crosshair (self->scene)[axis];
  self->has_ruler = FALSE;
  self->is_fitted = TRUE;
  g_array_set_size (self->polygon.corners, 0);
  restyled (self);
  lb_slice_view_cancel_drag (self);
}

static void
tool_changed (LbSliceView *self)
{
  /* A drag by the keyboard has no button whose release would end it. */
  if (self->grip == LB_GRIP_NONE)
    lb_slice_view_finish_drag (self);
  self->has_ruler = FALSE;
  lb_slice_view_update_cursor (self);
}

static void
lb_slice_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  LbSliceView *self = LB_SLICE_VIEW (widget);
  LbViewport *viewport = &self->viewport;
  int density = gtk_widget_get_scale_factor (widget);
  gtk_widget_measure (GTK_WIDGET (self->canvas), GTK_ORIENTATION_HORIZONTAL, -1, NULL, NULL, NULL,
                      NULL);
  gtk_widget_allocate (GTK_WIDGET (self->canvas), width, height, -1, NULL);
  if (width == viewport->width && height == viewport->height && density == viewport->density)
    return;

  viewport->width = width;
  viewport->height = height;
  viewport->density = density;
  viewport_changed (self);
}

static void
lb_slice_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  LbSliceView *self = LB_SLICE_VIEW (widget);
  if (!is_ready (self))
    return;
  gtk_widget_snapshot_child (widget, GTK_WIDGET (self->canvas), snapshot);
  lb_slice_view_snapshot_hover (self, snapshot);
  lb_trails_snapshot (&self->trails, self->scene, &self->viewport, snapshot);
  lb_slice_view_snapshot_guides (self, snapshot);
}

static void
lb_slice_view_unmap (GtkWidget *widget)
{
  LbSliceView *self = LB_SLICE_VIEW (widget);
  lb_slice_view_cancel_drag (self);
  self->has_pointer = self->is_space_down = FALSE;
  GTK_WIDGET_CLASS (lb_slice_view_parent_class)->unmap (widget);
}

static void
lb_slice_view_dispose (GObject *object)
{
  LbSliceView *self = LB_SLICE_VIEW (object);
  lb_slice_view_drop_waiting (self);
  if (self->canvas != NULL)
    gtk_widget_unparent (GTK_WIDGET (g_steal_pointer (&self->canvas)));
  G_OBJECT_CLASS (lb_slice_view_parent_class)->dispose (object);
}

static void
lb_slice_view_finalize (GObject *object)
{
  g_clear_object (&LB_SLICE_VIEW (object)->lookahead);
  lb_trails_clear (&LB_SLICE_VIEW (object)->trails);
  g_object_unref (LB_SLICE_VIEW (object)->scene);
  g_array_unref (LB_SLICE_VIEW (object)->polygon.corners);
  G_OBJECT_CLASS (lb_slice_view_parent_class)->finalize (object);
}

static void
lb_slice_view_class_init (LbSliceViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  G_OBJECT_CLASS (klass)->dispose = lb_slice_view_dispose;
  G_OBJECT_CLASS (klass)->finalize = lb_slice_view_finalize;
  widget_class->size_allocate = lb_slice_view_size_allocate;
  widget_class->snapshot = lb_slice_view_snapshot;
  widget_class->unmap = lb_slice_view_unmap;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);

  measured_signal = g_signal_new ("measured", LB_TYPE_SLICE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
  changed_signal = g_signal_new ("changed", LB_TYPE_SLICE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
lb_slice_view_init (LbSliceView *self)
{
  self->viewport = (LbViewport){ .density = 1, .scale = 1 };
  self->polygon.corners = g_array_new (FALSE, FALSE, sizeof (LbSlicePoint));
  g_object_set (self, "focusable", TRUE, "hexpand", TRUE, "vexpand", TRUE, "overflow",
                GTK_OVERFLOW_HIDDEN, NULL);
  gtk_accessible_update_property (
      GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
      _ ("The arrow keys move the tool. Enter puts it down, and lifts it again."), -1);
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (gtk_widget_queue_allocate), NULL);
  lb_slice_view_init_pointer (self);
  lb_slice_view_init_keys (self);
}

static void
follow (LbSliceView *self, gpointer source, const char *signal, void (*handler) (LbSliceView *))
{
  g_signal_connect_object (source, signal, G_CALLBACK (handler), self, G_CONNECT_SWAPPED);
}

LbSliceView *
lb_slice_view_new (LbScene *scene, LbAxis axis)
{
  LbSliceView *self = g_object_new (LB_TYPE_SLICE_VIEW, NULL);
  self->scene = g_object_ref (scene);
  self->viewport.slice.axis = axis;
  self->canvas = lb_canvas_new (scene, &self->viewport);
  gtk_widget_set_parent (GTK_WIDGET (self->canvas), GTK_WIDGET (self));

  follow (self, scene, "reset", reset);
  follow (self, scene, "restyled", restyled);
  follow (self, scene, "crosshair-moved", crosshair_moved);
  follow (self, lb_scene_get_settings (scene), "notify::tool", tool_changed);
  follow (self, lb_scene_get_settings (scene), "notify::brush-size", lb_slice_view_update_cursor);
  if (axis == LB_AXIS_Z)
    lb_slice_view_init_hover (self);
  reset (self);
  return self;
}
