/* The outline that a dab under the pointer would give. */
#include "guide-drawing.h"
#include "slice-view-private.h"

/* Each ring is a texture of its own, and a porous object has thousands. */
#define MOST_RINGS 32

static void
tell_lookahead (LbSliceView *self)
{
  const LbViewState *state = lb_scene_get_state (self->scene);
  const LbViewport *viewport = &self->viewport;
  gboolean is_shown = lb_scene_get_document (self->scene) != NULL && viewport->width > 0
                      && lb_slice_view_is_at_hand (self);
  gboolean would_dab = is_shown && self->has_pointer && self->drag == NULL
                       && self->grip == LB_GRIP_NONE && !self->is_space_down
                       && state->tool == LB_TOOL_BRUSH && state->show_objects;
  if (is_shown)
    lb_lookahead_set_view (self->lookahead, lb_viewport_visible (viewport));
  if (would_dab)
    {
      LbSlicePoint point = lb_viewport_to_slice (viewport, self->pointer);
      lb_lookahead_hover (self->lookahead, &point,
                          state->brush_size / 2 / fabs (viewport->aspect[0]));
    }
  else
    lb_lookahead_hover (self->lookahead, NULL, 0);
}

void
lb_slice_view_init_hover (LbSliceView *self)
{
  self->lookahead = lb_lookahead_new (lb_scene_get_controller (self->scene));
  g_signal_connect_object (self->lookahead, "changed", G_CALLBACK (gtk_widget_queue_draw), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect (self, "changed", G_CALLBACK (tell_lookahead), NULL);
  g_signal_connect_object (lb_scene_get_settings (self->scene), "notify",
                           G_CALLBACK (tell_lookahead), self, G_CONNECT_SWAPPED);
}

void
lb_slice_view_snapshot_hover (LbSliceView *self, GtkSnapshot *snapshot)
{
  const GPtrArray *rings = self->lookahead ? lb_lookahead_get_outline (self->lookahead) : NULL;
  for (guint r = 0; rings != NULL && r < MIN (rings->len, MOST_RINGS); r++)
    {
      const GArray *ring = rings->pdata[r];
      g_autofree LbScreenPoint *path = g_new (LbScreenPoint, ring->len + 1);
      for (guint i = 0; i <= ring->len; i++)
        path[i] = lb_viewport_to_screen (&self->viewport,
                                         g_array_index (ring, LbSlicePoint, i % ring->len));
      lb_guide_path (GTK_WIDGET (self), snapshot, path, ring->len + 1, LB_WHITE);
    }
}
