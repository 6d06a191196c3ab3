#include "trails.h"

#include "guide-drawing.h"

/* In time points. A selected object's trail is longer. */
#define TRAIL_LENGTH 10
#define SELECTED_TRAIL_LENGTH 200
/* More would hide the picture, and slow the playing. */
#define MOST_TRAILS 2000
#define RING_RADIUS 14

void
lb_trails_clear (LbTrails *self)
{
  g_clear_pointer (&self->node, gsk_render_node_unref);
}

static LbScreenPoint
place (const LbViewport *viewport, const LbTrackPoint *point)
{
  return lb_viewport_to_screen (viewport, (LbSlicePoint){ point->centre[viewport->axes[0]],
                                                          point->centre[viewport->axes[1]] });
}

static void
stroke (cairo_t *cairo, LbColor color, double width)
{
  GdkRGBA line = lb_rgba (color, 1);
  cairo_set_source_rgba (cairo, 0, 0, 0, 0.6);
  cairo_set_line_width (cairo, width + 1.5);
  cairo_stroke_preserve (cairo);
  gdk_cairo_set_source_rgba (cairo, &line);
  cairo_set_line_width (cairo, width);
  cairo_stroke (cairo);
}

/* A daughter's trail goes on as her mother's. */
static void
trace (cairo_t *cairo, const LbViewport *viewport, const LbTracks *tracks, LbLabel label,
       int time_point, int length)
{
  const LbTrackSpan *span = lb_tracks_find_span (tracks, label);
  for (int t = time_point; span != NULL && t >= MAX (time_point - length, 0); t--)
    {
      if (t < span->first)
        span = lb_tracks_find_span (tracks, span->parent);
      const LbTrackPoint *point = span ? lb_tracks_find_point (tracks, t, span->label) : NULL;
      if (point != NULL)
        cairo_line_to (cairo, place (viewport, point).x, place (viewport, point).y);
    }
}

static void
draw (cairo_t *cairo, LbDocument *document, const LbTracks *tracks, const LbViewport *viewport)
{
  int time_point = lb_document_get_time_point (document), n_drawn = 0;
  const GArray *points = lb_tracks_get_points (tracks, time_point);
  cairo_set_line_cap (cairo, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join (cairo, CAIRO_LINE_JOIN_BEVEL);
  for (guint i = 0; i < points->len && n_drawn < MOST_TRAILS; i++)
    {
      const LbTrackPoint *point = &g_array_index (points, LbTrackPoint, i);
      LbObject *object = lb_document_find_object (document, point->label);
      LbScreenPoint at = place (viewport, point);
      if (object == NULL || lb_object_get_hidden (object) || MIN (at.x, at.y) < 0
          || at.x > viewport->width || at.y > viewport->height)
        continue;
      gboolean is_selected = lb_document_is_selected (document, point->label);
      trace (cairo, viewport, tracks, point->label, time_point,
             is_selected ? SELECTED_TRAIL_LENGTH : TRAIL_LENGTH);
      stroke (cairo, lb_object_get_color (object), is_selected ? 2.5 : 1.5);
      n_drawn++;
    }

  for (guint i = 0; i < tracks->doubts->len; i++)
    {
      LbTrackDoubt doubt = g_array_index (tracks->doubts, LbTrackDoubt, i);
      if (doubt.time_point != time_point)
        continue;
      LbScreenPoint at = place (viewport, lb_tracks_find_point (tracks, time_point, doubt.label));
      gboolean is_selected = lb_document_is_selected (document, doubt.label);
      cairo_set_dash (cairo, (double[]){ 5 }, !is_selected, 0);
      cairo_arc (cairo, at.x, at.y, RING_RADIUS * (1 + is_selected), 0, 2 * G_PI);
      stroke (cairo, LB_DOUBT_COLOR, 1.5);
    }
}

static gboolean
shows_the_same (const LbViewport *a, const LbViewport *b)
{
  return a->width == b->width && a->height == b->height && a->density == b->density
         && a->scale == b->scale && a->centre.u == b->centre.u && a->centre.v == b->centre.v;
}

void
lb_trails_snapshot (LbTrails *self, LbScene *scene, const LbViewport *viewport,
                    GtkSnapshot *snapshot)
{
  const LbViewState *state = lb_scene_get_state (scene);
  LbDocument *document = lb_scene_get_document (scene);
  if (state->tracks == NULL || !state->show_trails || !state->show_objects
      || state->tracks->n_time_points != lb_document_get_n_time_points (document)
      || (lb_document_get_time_point (document) == 0 && state->tracks->doubts->len == 0)
      || state->tracks->spans->len == 0)
    return;

  if (self->node == NULL || !shows_the_same (viewport, &self->viewport))
    {
      lb_trails_clear (self);
      self->node =
          gsk_cairo_node_new (&GRAPHENE_RECT_INIT (0, 0, viewport->width, viewport->height));
      self->viewport = *viewport;
      cairo_t *cairo = gsk_cairo_node_get_draw_context (self->node);
      draw (cairo, document, state->tracks, viewport);
      cairo_destroy (cairo);
    }
  gtk_snapshot_append_node (snapshot, self->node);
}
