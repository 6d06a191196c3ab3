#include "drag.h"

/* In the view's units. A smaller shape is a slip of the hand. */
#define LEAST_SHAPE_SIZE 3
/* The share of the tip that the lightest touch of a pen paints. */
#define LEAST_PRESSURE 0.15
/* A drag this long doubles the contrast's width, or moves its level by half of that. */
#define CONTRAST_DRAG 150

LbTool
lb_tool_opposite (LbTool tool)
{
  switch (tool)
    {
    case LB_TOOL_BRUSH:
    case LB_TOOL_RECTANGLE:
    case LB_TOOL_ELLIPSE:
    case LB_TOOL_LASSO:
      return LB_TOOL_BACKGROUND;
    case LB_TOOL_BACKGROUND:
      return LB_TOOL_BRUSH;
    case LB_TOOL_LABEL_BRUSH:
      return LB_TOOL_LABEL_ERASER;
    case LB_TOOL_LABEL_ERASER:
      return LB_TOOL_LABEL_BRUSH;
    default:
      return tool;
    }
}

LbTool
lb_tool_eraser (LbTool tool)
{
  if (tool == LB_TOOL_LABEL_BRUSH || tool == LB_TOOL_LABEL_ERASER || tool == LB_TOOL_POLYGON)
    return LB_TOOL_LABEL_ERASER;
  return tool == LB_TOOL_AREA ? LB_TOOL_AREA : LB_TOOL_ERASER;
}

/* NULL for the tools that paint nothing into the document. */
static const LbPaint *
paint_of (LbTool tool)
{
  static const struct
  {
    LbTool tool;
    LbPaint paint;
  } paints[] = {
    { LB_TOOL_BRUSH, LB_PAINT_OBJECT },
    { LB_TOOL_BACKGROUND, LB_PAINT_BACKGROUND },
    { LB_TOOL_ERASER, LB_PAINT_ERASE },
    { LB_TOOL_LABEL_BRUSH, LB_PAINT_LABEL },
    { LB_TOOL_LABEL_ERASER, LB_PAINT_ERASE_LABEL },
  };
  for (guint i = 0; i < G_N_ELEMENTS (paints); i++)
    if (paints[i].tool == tool)
      return &paints[i].paint;
  return NULL;
}

gboolean
lb_tool_has_tip (LbTool tool)
{
  return paint_of (tool) != NULL || tool == LB_TOOL_AREA;
}

double
lb_tip_size (LbScene *scene, const LbViewport *viewport)
{
  const double *spacing = lb_scene_get_image (scene)->info.geometry.spacing;
  double side = MIN (spacing[viewport->axes[0]], spacing[viewport->axes[1]]);
  double finest = lb_scene_is_volume (scene) ? MIN (side, spacing[viewport->slice.axis]) : side;
  return lb_scene_get_state (scene)->brush_size * finest / side;
}

gboolean
lb_tool_needs_pixels (LbTool tool)
{
  return tool != LB_TOOL_SELECT && tool != LB_TOOL_RULER && tool != LB_TOOL_PAN
         && tool != LB_TOOL_CONTRAST;
}

LbSlicePoint
lb_drag_first (const LbDrag *self)
{
  return g_array_index (self->points, LbSlicePoint, 0);
}

LbSlicePoint
lb_drag_last (const LbDrag *self)
{
  return g_array_index (self->points, LbSlicePoint, self->points->len - 1);
}

/* Regular on the screen, and so in the world. */
static LbSlicePoint
regularize (const LbDrag *self, LbSlicePoint point)
{
  const double *aspect = self->viewport.aspect;
  LbSlicePoint first = lb_drag_first (self);
  double du = (point.u - first.u) * aspect[0], dv = (point.v - first.v) * aspect[1];
  if (self->tool == LB_TOOL_RECTANGLE || self->tool == LB_TOOL_ELLIPSE)
    {
      double side = MAX (fabs (du), fabs (dv));
      du = copysign (side, du);
      dv = copysign (side, dv);
    }
  else if (self->tool == LB_TOOL_CUT || self->tool == LB_TOOL_RULER)
    {
      double length = hypot (du, dv), angle = round (atan2 (dv, du) / G_PI_4) * G_PI_4;
      du = length * cos (angle);
      dv = length * sin (angle);
    }
  return (LbSlicePoint){ first.u + du / aspect[0], first.v + dv / aspect[1] };
}

static void
paint_area (LbDrag *self, LbSlicePoint from, LbSlicePoint to, double radius)
{
  LbBrush brush = { lb_scene_get_area (self->scene), self->viewport.slice,
                    self->is_opposite ? 0 : LB_LABEL_AREA,
                    lb_scene_get_image (self->scene)->info.geometry.spacing };
  lb_brush_line (&brush, from, radius, to, radius);
  lb_scene_area_painted (self->scene, FALSE);
}

static void
move_crosshair (LbDrag *self, LbSlicePoint point)
{
  int voxel[3];
  lb_viewport_to_voxel (&self->viewport, point, voxel);
  lb_scene_set_crosshair (self->scene, voxel);
}

/* As on a radiologist's workstation: right widens the window, and down raises its level. */
static void
drag_contrast (LbDrag *self)
{
  LbScreenPoint from = lb_viewport_to_screen (&self->viewport, lb_drag_first (self));
  LbScreenPoint to = lb_viewport_to_screen (&self->viewport, lb_drag_last (self));
  LbContrast old = self->old_contrast;
  double half = old.white != old.black ? old.white / 2 - old.black / 2 : 0.5;
  double level = old.black / 2 + old.white / 2 + half * (to.y - from.y) / CONTRAST_DRAG;
  half *= exp2 ((to.x - from.x) / CONTRAST_DRAG);
  if (fabs (half) >= 20)
    level = round (level), half = round (half);
  if (isfinite (level - half) && isfinite (level + half) && !lb_drag_is_click (self))
    g_object_set (lb_scene_get_settings (self->scene), "black", level - half, "white", level + half,
                  NULL);
}

void
lb_drag_move (LbDrag *self, LbToolTouch touch)
{
  LbSlicePoint previous = lb_drag_last (self);
  LbSlicePoint point = touch.is_regular ? regularize (self, touch.point) : touch.point;
  if (self->tool != LB_TOOL_LASSO)
    g_array_set_size (self->points, 1);
  g_array_append_val (self->points, point);

  double share = LEAST_PRESSURE + (1 - LEAST_PRESSURE) * CLAMP (touch.pressure, 0, 1);
  double radius = share * lb_tip_size (self->scene, &self->viewport) / 2;
  radius /= fabs (self->viewport.aspect[0]);
  if (paint_of (self->tool) != NULL)
    lb_document_stroke_to (self->document, point, radius);
  else if (self->tool == LB_TOOL_AREA)
    paint_area (self, previous, point, radius);
  else if (self->tool == LB_TOOL_SELECT)
    move_crosshair (self, point);
  else if (self->tool == LB_TOOL_CONTRAST)
    drag_contrast (self);
}

LbDrag *
lb_drag_begin (LbScene *scene, const LbViewport *viewport, LbTool tool, gboolean is_opposite,
               LbToolTouch touch)
{
  LbDrag *self = g_new (LbDrag, 1);
  *self = (LbDrag){ tool,      is_opposite,
                    scene,     g_object_ref (lb_scene_get_document (scene)),
                    *viewport, g_array_new (FALSE, FALSE, sizeof (LbSlicePoint)) };
  g_array_append_val (self->points, touch.point);

  const LbViewState *state = lb_scene_get_state (scene);
  self->old_contrast = state->contrast;
  lb_document_set_paint_options (
      self->document, (LbPaintOptions){ state->box, state->ball_brush,
                                        state->show_range && state->limits_brush, state->range });
  if (paint_of (tool) != NULL)
    lb_document_begin_stroke (self->document, *paint_of (tool), viewport->slice);
  else if (tool == LB_TOOL_AREA)
    self->old_area = lb_tile_map_copy (lb_scene_get_area (scene));
  lb_drag_move (self, touch);
  return self;
}

static void
free_drag (LbDrag *self)
{
  g_clear_pointer (&self->old_area, lb_tile_map_unref);
  g_array_unref (self->points);
  g_object_unref (self->document);
  g_free (self);
}

/* Of the box around the points, on the screen. */
static LbScreenPoint
measure (const LbDrag *self, LbSlicePoint *middle)
{
  LbSlicePoint low = lb_drag_first (self), high = low;
  for (guint i = 1; i < self->points->len; i++)
    {
      LbSlicePoint point = g_array_index (self->points, LbSlicePoint, i);
      low = (LbSlicePoint){ MIN (low.u, point.u), MIN (low.v, point.v) };
      high = (LbSlicePoint){ MAX (high.u, point.u), MAX (high.v, point.v) };
    }
  *middle = (LbSlicePoint){ (low.u + high.u) / 2, (low.v + high.v) / 2 };
  return (LbScreenPoint){ (high.u - low.u) * lb_viewport_pixel_size (&self->viewport, 0),
                          (high.v - low.v) * lb_viewport_pixel_size (&self->viewport, 1) };
}

static void
finish_shape (LbDrag *self)
{
  LbSlice slice = self->viewport.slice;
  LbSlicePoint first = lb_drag_first (self), last = lb_drag_last (self), middle;
  LbScreenPoint size = measure (self, &middle);
  if ((self->tool == LB_TOOL_CUT ? MAX (size.x, size.y) : MIN (size.x, size.y)) < LEAST_SHAPE_SIZE)
    return;

  if (self->tool == LB_TOOL_RECTANGLE)
    lb_document_add_rectangle (self->document, slice, first, last);
  else if (self->tool == LB_TOOL_ELLIPSE)
    lb_document_add_ellipse (self->document, slice, first, last);
  else if (self->tool == LB_TOOL_LASSO)
    lb_document_add_lasso (self->document, slice, &g_array_index (self->points, LbSlicePoint, 0),
                           self->points->len);
  else
    lb_document_cut (self->document, slice, first, last);
  move_crosshair (self, middle);
}

gboolean
lb_drag_is_click (const LbDrag *self)
{
  LbSlicePoint middle;
  LbScreenPoint size = measure (self, &middle);
  return MAX (size.x, size.y) < LEAST_SHAPE_SIZE;
}

/* A click beside every object selects none, so that the next stroke starts a new one. In a volume,
 * where the pointer moves the crosshair, only the end of a drag counts. */
static void
select_objects (LbDrag *self)
{
  int from[3], to[3];
  gboolean is_volume = lb_scene_is_volume (self->scene),
           is_point = is_volume || lb_drag_is_click (self);
  lb_viewport_to_voxel (&self->viewport, is_point ? lb_drag_last (self) : lb_drag_first (self),
                        from);
  gboolean is_inside = lb_viewport_to_voxel (&self->viewport, lb_drag_last (self), to);
  LbLabel label =
      is_inside ? lb_tile_map_get (lb_scene_get_labels (self->scene), to[0], to[1], to[2]).label
                : 0;
  LbObject *object = lb_document_find_object (self->document, label);
  gboolean is_shown = object != NULL && !lb_object_get_hidden (object);

  LbBox box = lb_box_union ((LbBox){ from[0], from[1], from[2], 1, 1, 1 },
                            (LbBox){ to[0], to[1], to[2], 1, 1, 1 });
  if (!is_point)
    lb_document_select_box (self->document, box,
                            self->is_opposite ? LB_SELECTION_ADD : LB_SELECTION_REPLACE);
  else if (self->is_opposite && is_shown)
    lb_document_select_box (self->document, box, LB_SELECTION_TOGGLE);
  else if (!self->is_opposite && (is_shown || !is_volume))
    lb_document_set_active_label (self->document, is_shown ? label : 0);
}

/* A view sets the two sides that it shows. The third stays if it reaches this slice, and is else
 * the whole image. A click takes the box away. */
static void
set_box (LbDrag *self)
{
  int from[3], to[3];
  lb_viewport_to_voxel (&self->viewport, lb_drag_first (self), from);
  lb_viewport_to_voxel (&self->viewport, lb_drag_last (self), to);
  LbBox old = lb_scene_get_state (self->scene)->box;
  if (lb_box_is_empty (lb_viewport_box_on_slice (&self->viewport, old)))
    old = lb_box_whole (lb_scene_get_image (self->scene)->info.extent);

  LbAxis axis = self->viewport.slice.axis;
  from[axis] = ((int[]){ old.x, old.y, old.z })[axis];
  to[axis] = from[axis] + ((int[]){ old.width, old.height, old.depth })[axis] - 1;
  LbBox box = lb_box_union ((LbBox){ from[0], from[1], from[2], 1, 1, 1 },
                            (LbBox){ to[0], to[1], to[2], 1, 1, 1 });
  lb_view_settings_set_box (lb_scene_get_settings (self->scene),
                            lb_drag_is_click (self) || self->is_opposite ? (LbBox){ 0 } : box);
}

static void
select_on_slide (LbDrag *self)
{
  LbViewport whole = lb_viewport_of_whole (&self->viewport);
  int from[3], to[3];
  lb_viewport_to_voxel (&whole, lb_viewport_enlarge (&self->viewport, lb_drag_first (self)), from);
  lb_viewport_to_voxel (&whole, lb_viewport_enlarge (&self->viewport, lb_drag_last (self)), to);
  LbBox box =
      lb_box_union ((LbBox){ from[0], from[1], 0, 1, 1, 1 }, (LbBox){ to[0], to[1], 0, 1, 1, 1 });
  LbLabel label = lb_document_pick (self->document, to[0], to[1]);
  g_autoptr (GArray) picked = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  if (!lb_drag_is_click (self))
    lb_document_select_box (self->document, box,
                            self->is_opposite ? LB_SELECTION_ADD : LB_SELECTION_REPLACE);
  else
    lb_document_select (self->document, g_array_append_val (picked, label),
                        self->is_opposite ? LB_SELECTION_TOGGLE : LB_SELECTION_REPLACE);
}

void
lb_drag_finish (LbDrag *self)
{
  if (paint_of (self->tool) != NULL)
    {
      lb_document_end_stroke (self->document);
      /* The other slices then show the object as it grows. */
      if (self->tool == LB_TOOL_BRUSH)
        move_crosshair (self, lb_drag_last (self));
    }
  else if (self->tool == LB_TOOL_AREA)
    lb_scene_area_painted (self->scene, TRUE);
  else if (self->tool == LB_TOOL_SELECT)
    (self->viewport.portion.scale > 0 ? select_on_slide : select_objects) (self);
  else if (self->tool == LB_TOOL_BOX)
    set_box (self);
  else if (self->tool == LB_TOOL_RECTANGLE || self->tool == LB_TOOL_ELLIPSE
           || self->tool == LB_TOOL_LASSO || self->tool == LB_TOOL_CUT)
    finish_shape (self);
  free_drag (self);
}

void
lb_drag_cancel (LbDrag *self)
{
  if (paint_of (self->tool) != NULL)
    lb_document_cancel_stroke (self->document);
  else if (self->tool == LB_TOOL_AREA && self->document == lb_scene_get_document (self->scene)
           && lb_extent_equal (self->old_area->extent, lb_scene_get_area (self->scene)->extent))
    lb_scene_set_area (self->scene, self->old_area);
  else if (self->tool == LB_TOOL_CONTRAST && self->document == lb_scene_get_document (self->scene))
    g_object_set (lb_scene_get_settings (self->scene), "black", self->old_contrast.black, "white",
                  self->old_contrast.white, NULL);
  free_drag (self);
}
