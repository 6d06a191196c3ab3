/* The ruler that is being drawn, and those that the document keeps. */
#include "guide-drawing.h"
#include "readout.h"
#include "slice-view-private.h"

#define TICK 5
#define LABEL_GAP 6

static GArray *
get_rulers (LbSliceView *self)
{
  return lb_document_get_rulers (lb_scene_get_document (self->scene));
}

static gboolean
is_in_sight (LbSliceView *self, const LbRuler *ruler)
{
  LbSlice slice = self->viewport.slice;
  return lb_ruler_lies_in (ruler, lb_document_get_time_point (lb_scene_get_document (self->scene)),
                           slice.axis, slice.index);
}

static LbSlicePoint
end_on_slice (LbSliceView *self, const LbRuler *ruler, int end)
{
  const int *axes = self->viewport.axes;
  return (LbSlicePoint){ ruler->ends[end][axes[0]], ruler->ends[end][axes[1]] };
}

static LbScreenPoint
end_on_screen (LbSliceView *self, const LbRuler *ruler, int end)
{
  return lb_viewport_to_screen (&self->viewport, end_on_slice (self, ruler, end));
}

static double
distance_from_pointer (LbSliceView *self, const LbRuler *ruler)
{
  LbScreenPoint a = end_on_screen (self, ruler, 0), b = end_on_screen (self, ruler, 1);
  double dx = b.x - a.x, dy = b.y - a.y, x = self->pointer.x - a.x, y = self->pointer.y - a.y;
  double share = CLAMP ((x * dx + y * dy) / MAX (dx * dx + dy * dy, 1e-9), 0, 1);
  return hypot (x - share * dx, y - share * dy);
}

/* Of one that is equal; -1 for none. */
static int
find_ruler (LbSliceView *self, const LbRuler *wanted)
{
  GArray *rulers = get_rulers (self);
  for (guint i = 0; i < rulers->len; i++)
    {
      const LbRuler *ruler = &g_array_index (rulers, LbRuler, i);
      gboolean is_equal = ruler->time_point == wanted->time_point && ruler->axis == wanted->axis;
      for (int n = 0; is_equal && n < 6; n++)
        is_equal = ruler->ends[n / 3][n % 3] == wanted->ends[n / 3][n % 3];
      if (is_equal)
        return (int) i;
    }
  return -1;
}

static gboolean
is_dragging (LbSliceView *self)
{
  return self->drag != NULL && self->drag->tool == LB_TOOL_RULER;
}

/* Whether the last measurement shows without being one of the document's. */
static gboolean
has_loose_ruler (LbSliceView *self)
{
  return self->has_ruler && (is_dragging (self) || !lb_scene_get_state (self->scene)->keeps_rulers);
}

double
lb_slice_view_get_ruler_length (LbSliceView *self)
{
  if (!has_loose_ruler (self) && !(self->has_ruler && find_ruler (self, &self->ruler) >= 0))
    return 0;
  return lb_ruler_get_length (&self->ruler, &lb_scene_get_image (self->scene)->info.geometry);
}

char *
lb_slice_view_describe_ruler (LbSliceView *self)
{
  if (lb_slice_view_get_ruler_length (self) == 0)
    return NULL;
  return lb_describe_ruler (&self->ruler, &lb_scene_get_image (self->scene)->info.geometry);
}

/* A press on an end takes hold of it. The opposite button aims at any part of a ruler. */
void
lb_slice_view_press_ruler (LbSliceView *self)
{
  const LbViewState *state = lb_scene_get_state (self->scene);
  GArray *rulers = get_rulers (self);
  double nearest = LB_HANDLE_REACH;
  self->has_ruler = self->holds_ruler = self->has_dragged_ruler = FALSE;
  for (guint i = 0; state->keeps_rulers && state->show_objects && i < 2 * rulers->len; i++)
    {
      const LbRuler *ruler = &g_array_index (rulers, LbRuler, i / 2);
      LbScreenPoint end = end_on_screen (self, ruler, i % 2);
      double apart = self->drag->is_opposite
                         ? distance_from_pointer (self, ruler)
                         : hypot (end.x - self->pointer.x, end.y - self->pointer.y);
      if (!is_in_sight (self, ruler) || apart > nearest)
        continue;
      nearest = apart;
      self->held_ruler = *ruler;
      self->holds_ruler = TRUE;
      g_array_index (self->drag->points, LbSlicePoint, 0) = end_on_slice (self, ruler, 1 - i % 2);
    }
}

void
lb_slice_view_move_ruler (LbSliceView *self)
{
  const LbDrag *drag = self->drag;
  self->ruler = (LbRuler){ lb_document_get_time_point (drag->document), drag->viewport.slice.axis };
  lb_slice_locate (drag->viewport.slice, lb_drag_first (drag), self->ruler.ends[0]);
  lb_slice_locate (drag->viewport.slice, lb_drag_last (drag), self->ruler.ends[1]);
  self->has_ruler = !drag->is_opposite;
  self->has_dragged_ruler = !lb_drag_is_click (drag);
}

void
lb_slice_view_release_ruler (LbSliceView *self, const LbDrag *drag)
{
  int held = self->holds_ruler ? find_ruler (self, &self->held_ruler) : -1;
  gboolean adds = self->has_dragged_ruler && !drag->is_opposite;
  guint index = held >= 0 ? (guint) held : get_rulers (self)->len;
  if (lb_scene_get_state (self->scene)->keeps_rulers && (adds || (held >= 0 && drag->is_opposite)))
    lb_document_splice_rulers (drag->document, index, held >= 0, &self->ruler, adds);
}

static void
draw_ruler (LbSliceView *self, GtkSnapshot *snapshot, const LbRuler *ruler)
{
  LbScreenPoint a = end_on_screen (self, ruler, 0), b = end_on_screen (self, ruler, 1);
  double reach = MAX (hypot (b.x - a.x, b.y - a.y), 1);
  double dx = (b.x - a.x) / reach, dy = (b.y - a.y) / reach;
  const LbScreenPoint path[] = {
    { a.x - TICK * dy, a.y + TICK * dx }, { a.x + TICK * dy, a.y - TICK * dx }, a, b,
    { b.x - TICK * dy, b.y + TICK * dx }, { b.x + TICK * dy, b.y - TICK * dx },
  };
  if (MAX (a.x, b.x) < 0 || MIN (a.x, b.x) > self->viewport.width || MAX (a.y, b.y) < 0
      || MIN (a.y, b.y) > self->viewport.height)
    return;
  lb_guide_path (GTK_WIDGET (self), snapshot, path, G_N_ELEMENTS (path), LB_WHITE);

  /* Beyond the end, the label hides neither what is measured nor that of a crossing ruler. */
  g_autofree char *text =
      lb_describe_ruler (ruler, &lb_scene_get_image (self->scene)->info.geometry);
  lb_guide_text (GTK_WIDGET (self), snapshot, text,
                 (LbScreenPoint){ b.x + LABEL_GAP * dx, b.y + LABEL_GAP * dy },
                 CLAMP (0.5 - dx, 0, 1), CLAMP (0.5 - dy, 0, 1));
}

void
lb_slice_view_snapshot_rulers (LbSliceView *self, GtkSnapshot *snapshot)
{
  GArray *rulers = get_rulers (self);
  gboolean is_loose = has_loose_ruler (self);
  int held = is_loose && self->holds_ruler ? find_ruler (self, &self->held_ruler) : -1;
  for (guint i = 0; lb_scene_get_state (self->scene)->show_objects && i < rulers->len; i++)
    if ((int) i != held && is_in_sight (self, &g_array_index (rulers, LbRuler, i)))
      draw_ruler (self, snapshot, &g_array_index (rulers, LbRuler, i));
  if (is_loose)
    draw_ruler (self, snapshot, &self->ruler);
}
