/* A polygon in the making. It takes many presses, and outlasts a change of slice. */
#include "guide-drawing.h"
#include "slice-view-private.h"

/* In the view's units, between the corners that a drag leaves behind. */
#define FREEHAND_GAP 10
#define HANDLE_SIDE 5

static LbSlicePoint *
corner_at (LbSliceView *self, guint index)
{
  return &g_array_index (self->polygon.corners, LbSlicePoint, index);
}

static double
distance_from_pointer (LbSliceView *self, guint index)
{
  LbScreenPoint at = lb_viewport_to_screen (&self->viewport, *corner_at (self, index));
  return hypot (at.x - self->pointer.x, at.y - self->pointer.y);
}

/* -1 where the pointer is on none. */
static int
find_corner (LbSliceView *self)
{
  int found = -1;
  double nearest = LB_HANDLE_REACH;
  for (guint i = 0; i < self->polygon.corners->len; i++)
    if (distance_from_pointer (self, i) < nearest)
      nearest = distance_from_pointer (self, found = (int) i);
  return found;
}

static void
add_corner (LbSliceView *self)
{
  LbSlicePoint point = lb_drag_last (self->drag);
  g_array_append_val (self->polygon.corners, point);
}

void
lb_slice_view_press_polygon (LbSliceView *self)
{
  LbOpenPolygon *polygon = &self->polygon;
  if (polygon->corners->len == 0)
    polygon->erases = self->drag->is_opposite;
  polygon->held = find_corner (self);
  polygon->has_moved = FALSE;
  if (polygon->held < 0 && self->drag->is_opposite == polygon->erases)
    add_corner (self);
}

void
lb_slice_view_move_polygon (LbSliceView *self)
{
  LbOpenPolygon *polygon = &self->polygon;
  int count = (int) polygon->corners->len;
  polygon->has_moved |= !lb_drag_is_click (self->drag);
  if (!polygon->has_moved || polygon->held >= count || count == 0
      || self->drag->is_opposite != polygon->erases)
    return;

  if (polygon->held >= 0)
    *corner_at (self, polygon->held) = lb_drag_last (self->drag);
  else if (distance_from_pointer (self, count - 1) >= FREEHAND_GAP)
    add_corner (self);
}

/* It closes with a click on its first or last corner, which makes a double click do so; with a drag
 * that comes back to the first; and with the other button. */
void
lb_slice_view_release_polygon (LbSliceView *self, const LbDrag *drag)
{
  LbOpenPolygon *polygon = &self->polygon;
  int count = (int) polygon->corners->len;
  if (count < 3)
    return;

  gboolean closes = polygon->has_moved
                        ? polygon->held < 0 && distance_from_pointer (self, 0) < LB_HANDLE_REACH
                        : polygon->held == 0 || polygon->held == count - 1;
  if (!closes && drag->is_opposite == polygon->erases)
    return;
  g_autofree LbSlicePoint *corners = g_array_steal (polygon->corners, NULL);
  lb_document_fill_polygon (drag->document, drag->viewport.slice, corners, count, polygon->erases);
}

gboolean
lb_slice_view_drop_corners (LbSliceView *self, guint count)
{
  GArray *corners = self->polygon.corners;
  if (corners->len == 0 || lb_scene_get_state (self->scene)->tool != LB_TOOL_POLYGON)
    return FALSE;
  g_array_set_size (corners, corners->len - MIN (count, corners->len));
  gtk_widget_queue_draw (GTK_WIDGET (self));
  return TRUE;
}

void
lb_slice_view_snapshot_polygon (LbSliceView *self, GtkSnapshot *snapshot)
{
  const LbOpenPolygon *polygon = &self->polygon;
  guint count = polygon->corners->len;
  if (count == 0 || lb_scene_get_state (self->scene)->tool != LB_TOOL_POLYGON)
    return;

  g_autofree LbScreenPoint *path = g_new (LbScreenPoint, count + 1);
  for (guint i = 0; i < count; i++)
    path[i] = lb_viewport_to_screen (&self->viewport, *corner_at (self, i));
  gboolean is_aiming = self->has_pointer && self->drag == NULL && find_corner (self) <= 0;
  path[count] = find_corner (self) == 0 ? path[0] : self->pointer;

  LbColor color = polygon->erases
                      ? LB_WHITE
                      : lb_document_get_brush_color (lb_scene_get_document (self->scene));
  lb_guide_path (GTK_WIDGET (self), snapshot, path, count + is_aiming, color);
  for (guint i = 0; i < count; i++)
    {
      double side = i == 0 ? HANDLE_SIDE + 2 : HANDLE_SIDE;
      lb_guide_bar (snapshot, path[i].x - side / 2, path[i].y - side / 2, side, side,
                    i == 0 ? LB_WHITE : color);
    }
}
