/* On a slide, a tool works on the portion in sight, at the level on the screen. Where the document
 * is elsewhere, it has to read that first, so the hand's movements wait here and are then replayed.
 */
#include "slice-view-private.h"

/* In pixels of that level: room for an object that reaches out of the view. */
#define MARGIN 192
#define POLL_MS 5
/* The share of the view that an object is made to fill, where it was too small or too large. */
#define REVEALED_SHARE 0.2

typedef struct
{
  LbGesture gesture;
  LbSlicePoint point; /* in full-size pixels */
  LbPortion seen;
  gboolean has_asked; /* for a move */
} Waiting;

static LbSegmentation *
get_slide (LbSliceView *self)
{
  LbDocument *document = lb_scene_get_document (self->scene);
  return document ? lb_document_get_slide (document) : NULL;
}

static gboolean
holds (LbPortion portion, LbPortion seen)
{
  return portion.scale == seen.scale && lb_box_contains (portion.box, seen.box);
}

gboolean
lb_slice_view_is_at_hand (LbSliceView *self)
{
  return self->viewport.portion.scale == 0
         || holds (self->viewport.portion, lb_viewport_get_seen (&self->viewport));
}

static gboolean
needs_move (LbSliceView *self, const Waiting *waiting)
{
  return waiting->gesture.phase == LB_GESTURE_BEGIN && lb_tool_needs_pixels (waiting->gesture.tool)
         && !holds (get_slide (self)->portion, waiting->seen);
}

static void
replay (LbSliceView *self, const Waiting *waiting)
{
  const LbGesture *gesture = &waiting->gesture;
  LbViewport whole = lb_viewport_of_whole (&self->viewport);
  LbScreenPoint pointer = self->pointer;
  self->pointer = lb_viewport_to_screen (&whole, waiting->point);
  self->is_replaying = TRUE;
  if (gesture->phase == LB_GESTURE_BEGIN)
    lb_slice_view_begin_drag (self, gesture->tool, gesture->is_opposite, gesture->pressure);
  else if (gesture->phase == LB_GESTURE_MOVE)
    lb_slice_view_move_drag (self, gesture->pressure, gesture->modifiers);
  else
    lb_slice_view_finish_drag (self);
  self->is_replaying = FALSE;
  self->pointer = pointer;
}

/* A move would drop the contour that is on its way, unless that has been paused. */
static gboolean
is_occupied (LbSliceView *self)
{
  gboolean is_paused;
  LbController *controller = lb_scene_get_controller (self->scene);
  g_object_get (controller, "paused", &is_paused, NULL);
  return lb_document_get_busy (lb_scene_get_document (self->scene))
         || (lb_controller_get_running (controller) && !is_paused);
}

static void
go_on (gpointer data)
{
  LbSliceView *self = data;
  self->replay_source = 0;
  for (Waiting *first; (first = g_queue_peek_head (&self->waiting)) != NULL;)
    {
      if (!needs_move (self, first))
        {
          g_autofree Waiting *taken = g_queue_pop_head (&self->waiting);
          replay (self, taken);
          continue;
        }
      if (is_occupied (self))
        {
          self->replay_source = g_timeout_add_once (POLL_MS, go_on, self);
          return;
        }

      /* The move has failed, and the user has been told, or has undone it. */
      if (first->has_asked)
        {
          lb_slice_view_drop_waiting (self);
          return;
        }
      LbExtent whole = get_slide (self)->whole.extent;
      int scale = first->seen.scale;
      first->has_asked = TRUE;
      lb_document_move (
          lb_scene_get_document (self->scene),
          lb_portion_around (lb_box_grow (first->seen.box, MARGIN * scale, whole), scale, whole));
    }
}

gboolean
lb_slice_view_defer (LbSliceView *self, LbGesture gesture)
{
  if (self->is_replaying || get_slide (self) == NULL || self->viewport.width == 0)
    return FALSE;

  LbViewport whole = lb_viewport_of_whole (&self->viewport);
  Waiting waiting = { gesture, lb_viewport_to_slice (&whole, self->pointer),
                      lb_viewport_get_seen (&self->viewport) };
  if (self->waiting.length == 0 && !needs_move (self, &waiting))
    return FALSE;

  if (self->waiting.length == 0)
    lb_slice_view_finish_drag (self);
  else if (gesture.phase == LB_GESTURE_BEGIN)
    lb_slice_view_defer (self, (LbGesture){ LB_GESTURE_FINISH });
  g_queue_push_tail (&self->waiting, g_memdup2 (&waiting, sizeof waiting));
  if (self->replay_source == 0)
    self->replay_source = g_timeout_add_once (0, go_on, self);
  return TRUE;
}

void
lb_slice_view_drop_waiting (LbSliceView *self)
{
  g_clear_handle_id (&self->replay_source, g_source_remove);
  g_queue_clear_full (&self->waiting, g_free);
}

void
lb_slice_view_follow_portion (LbSliceView *self)
{
  const LbSegmentation *slide = get_slide (self);
  if (slide == NULL || self->viewport.slice.axis != LB_AXIS_Z)
    {
      self->viewport.portion = (LbPortion){ 0 };
      return;
    }

  self->viewport.whole = slide->whole.extent;
  if (lb_portion_equal (slide->portion, self->viewport.portion))
    return;
  for (guint i = 0; i < self->polygon.corners->len; i++)
    {
      LbSlicePoint *corner = &g_array_index (self->polygon.corners, LbSlicePoint, i);
      LbSlicePoint full = lb_viewport_enlarge (&self->viewport, *corner);
      *corner = (LbSlicePoint){ (full.u - slide->portion.box.x) / slide->portion.scale,
                                (full.v - slide->portion.box.y) / slide->portion.scale };
    }
  self->viewport = lb_viewport_of_portion (&self->viewport, slide->portion);
  self->has_ruler = FALSE;
  g_clear_pointer (&self->drag, lb_drag_cancel);
}

void
lb_slice_view_center_on (LbSliceView *self, LbSlicePoint point)
{
  LbViewport whole = lb_viewport_of_whole (&self->viewport);
  LbScreenPoint at = lb_viewport_to_screen (&whole, point);
  lb_slice_view_pan (self, whole.width / 2.0 - at.x, whole.height / 2.0 - at.y);
}

void
lb_slice_view_reveal_box (LbSliceView *self, LbBox box)
{
  LbViewport whole = lb_viewport_of_whole (&self->viewport);
  double share =
      whole.scale * MAX ((double) box.width / whole.width, (double) box.height / whole.height);
  if (lb_box_is_empty (box) || whole.width == 0)
    return;
  if (share < REVEALED_SHARE / 10 || share > 1)
    lb_slice_view_zoom_by (self, MIN (REVEALED_SHARE / share, 2 / whole.scale));
  else if (lb_box_contains (lb_viewport_get_seen (&self->viewport).box, box))
    return;
  lb_slice_view_center_on (self,
                           (LbSlicePoint){ box.x + box.width / 2.0, box.y + box.height / 2.0 });
}
