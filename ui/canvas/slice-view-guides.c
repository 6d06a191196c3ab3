/* What lies over the picture and is no part of it. GTK draws this, so moving the pointer costs the
 * canvas nothing. */
#include "guide-drawing.h"
#include "scale-bar.h"
#include "slice-view-private.h"

#define EDGE 6
#define MAX_SCALE_BAR 120
#define CROSSHAIR_GAP 10
#define CROSSHAIR_COLOR 0x62a0ea
#define CUT_COLOR 0xff7b63
#define BOX_COLOR 0x8ff0a4

static const LbGeometry *
geometry_of (LbSliceView *self)
{
  return &lb_scene_get_image (self->scene)->info.geometry;
}

static const char *
unit_of (LbSliceView *self)
{
  const char *unit = geometry_of (self)->unit;
  return g_str_equal (unit, "um") ? "µm" : unit;
}

static void
put_text (LbSliceView *self, GtkSnapshot *snapshot, const char *text, double x, double y,
          double align_x, double align_y)
{
  lb_guide_text (GTK_WIDGET (self), snapshot, text, (LbScreenPoint){ x, y }, align_x, align_y);
}

static void
draw_scale_bar (LbSliceView *self, GtkSnapshot *snapshot)
{
  const LbViewport *viewport = &self->viewport;
  double per_unit =
      geometry_of (self)->spacing[viewport->axes[0]] / lb_viewport_pixel_size (viewport, 0);
  LbScaleBar bar =
      lb_scale_bar_fit (per_unit, unit_of (self), MIN (MAX_SCALE_BAR, viewport->width / 3.0));
  double bottom = viewport->height - EDGE - 4;
  lb_guide_bar (snapshot, EDGE + 1, bottom, bar.width, 3, LB_WHITE);
  put_text (self, snapshot, bar.text, EDGE, bottom - 3, 0, 1);
}

static void
draw_letters (LbSliceView *self, GtkSnapshot *snapshot)
{
  const LbViewport *viewport = &self->viewport;
  for (int i = 0; i < 2; i++)
    for (int end = 0; end < 2; end++)
      {
        const double *direction = geometry_of (self)->direction[viewport->axes[i]];
        const char *letter = lb_anatomical_letter (direction, (viewport->aspect[i] < 0) == end);
        if ((i == 0) != viewport->transposed)
          put_text (self, snapshot, letter, end ? viewport->width - EDGE : EDGE,
                    viewport->height / 2.0, end, 0.5);
        else
          put_text (self, snapshot, letter, viewport->width / 2.0,
                    end ? viewport->height - EDGE : EDGE, 0.5, end);
      }
}

static void
draw_crosshair (LbSliceView *self, GtkSnapshot *snapshot)
{
  const LbViewport *viewport = &self->viewport;
  const int *voxel = lb_scene_get_crosshair (self->scene);
  LbScreenPoint at = lb_viewport_to_screen (
      viewport, (LbSlicePoint){ voxel[viewport->axes[0]] + 0.5, voxel[viewport->axes[1]] + 0.5 });
  float x = floor (CLAMP (at.x, -CROSSHAIR_GAP, viewport->width + CROSSHAIR_GAP));
  float y = floor (CLAMP (at.y, -CROSSHAIR_GAP, viewport->height + CROSSHAIR_GAP));

  const graphene_rect_t arms[] = {
    GRAPHENE_RECT_INIT (x - CROSSHAIR_GAP - viewport->width, y, viewport->width, 1),
    GRAPHENE_RECT_INIT (x + CROSSHAIR_GAP + 1, y, viewport->width, 1),
    GRAPHENE_RECT_INIT (x, y - CROSSHAIR_GAP - viewport->height, 1, viewport->height),
    GRAPHENE_RECT_INIT (x, y + CROSSHAIR_GAP + 1, 1, viewport->height),
  };
  GdkRGBA color = lb_rgba (CROSSHAIR_COLOR, 0.7f);
  for (guint i = 0; i < G_N_ELEMENTS (arms); i++)
    gtk_snapshot_append_color (snapshot, &color, &arms[i]);
}

static void
draw_split (LbSliceView *self, GtkSnapshot *snapshot)
{
  const LbViewport *viewport = &self->viewport;
  double x = lb_scene_get_state (self->scene)->split * viewport->width;
  lb_guide_bar (snapshot, x - 1, 0, 2, viewport->height, LB_WHITE);
  lb_guide_bar (snapshot, x - 3, viewport->height / 2.0 - 16, 6, 32, LB_WHITE);

  /* Clear of the letter at the top of a volume's slice. */
  double y = lb_scene_is_volume (self->scene) ? 5 * EDGE : EDGE;
  gtk_snapshot_push_clip (snapshot, &GRAPHENE_RECT_INIT (0, 0, x, viewport->height));
  put_text (self, snapshot, _ ("Before"), x - EDGE, y, 1, 0);
  gtk_snapshot_pop (snapshot);
  gtk_snapshot_push_clip (snapshot, &GRAPHENE_RECT_INIT (x, 0, viewport->width, viewport->height));
  put_text (self, snapshot, _ ("After"), x + EDGE, y, 0, 0);
  gtk_snapshot_pop (snapshot);
}

/* Faint where the slice misses it. */
static void
draw_box (LbSliceView *self, GtkSnapshot *snapshot, LbBox box)
{
  LbViewport through = self->viewport;
  through.slice.index = ((int[]){ box.x, box.y, box.z })[through.slice.axis];
  LbBox side = lb_viewport_box_on_slice (&through, box);
  LbScreenPoint path[5];
  for (int i = 0; i < 5; i++)
    path[i] = lb_viewport_to_screen (
        &through, (LbSlicePoint){ side.x + (i == 1 || i == 2 ? side.width : 0),
                                  side.y + (i == 2 || i == 3 ? side.height : 0) });

  gboolean is_missed = lb_box_is_empty (lb_viewport_box_on_slice (&self->viewport, box));
  gtk_snapshot_push_opacity (snapshot, is_missed ? 0.3 : 1);
  lb_guide_path (GTK_WIDGET (self), snapshot, path, G_N_ELEMENTS (path), BOX_COLOR);
  gtk_snapshot_pop (snapshot);
}

static void
draw_contrast (LbSliceView *self, GtkSnapshot *snapshot)
{
  LbContrast contrast = lb_scene_get_state (self->scene)->contrast;
  g_autofree char *text =
      g_strdup_printf (_ ("Width %.5g · Level %.5g"), contrast.white - contrast.black,
                       (contrast.white + contrast.black) / 2);
  put_text (self, snapshot, text, EDGE, EDGE, 0, 0);
}

static LbColor
color_of_tool (LbSliceView *self, LbTool tool)
{
  switch (tool)
    {
    case LB_TOOL_BACKGROUND:
    case LB_TOOL_ERASER:
    case LB_TOOL_LABEL_ERASER:
      return LB_WHITE;
    case LB_TOOL_AREA:
      return LB_AREA_COLOR;
    case LB_TOOL_CUT:
      return CUT_COLOR;
    default:
      return lb_document_get_brush_color (lb_scene_get_document (self->scene));
    }
}

static void
draw_shape (LbSliceView *self, GtkSnapshot *snapshot, const LbDrag *drag)
{
  guint count = drag->points->len;
  g_autofree LbScreenPoint *path = g_new (LbScreenPoint, count + 1);
  for (guint i = 0; i <= count; i++)
    path[i] = lb_viewport_to_screen (&self->viewport,
                                     g_array_index (drag->points, LbSlicePoint, i % count));

  LbColor color = color_of_tool (self, drag->tool);
  if (drag->tool == LB_TOOL_SELECT && !lb_scene_is_volume (self->scene))
    lb_guide_frame (snapshot, path[0], path[count - 1], FALSE, 0xffffff);
  else if (drag->tool == LB_TOOL_RECTANGLE || drag->tool == LB_TOOL_ELLIPSE)
    lb_guide_frame (snapshot, path[0], path[count - 1], drag->tool == LB_TOOL_ELLIPSE, color);
  else if (drag->tool == LB_TOOL_LASSO || drag->tool == LB_TOOL_CUT)
    lb_guide_path (GTK_WIDGET (self), snapshot, path, count + 1, color);
  else if (drag->tool == LB_TOOL_BOX)
    lb_guide_frame (snapshot, path[0], path[count - 1], FALSE, BOX_COLOR);
  else if (drag->tool == LB_TOOL_CONTRAST)
    draw_contrast (self, snapshot);
}

static void
draw_pointer (LbSliceView *self, GtkSnapshot *snapshot)
{
  const LbViewState *state = lb_scene_get_state (self->scene);
  LbTool tool = self->drag ? self->drag->tool : state->tool;
  LbScreenPoint at = self->pointer;
  gboolean is_moving_things =
      self->is_space_down || self->grip > LB_GRIP_TOOL || lb_slice_view_is_on_split (self);

  if (lb_tool_has_tip (tool) && !is_moving_things)
    {
      double radius = lb_tip_size (self->scene, &self->viewport) * self->viewport.scale / 2;
      if (self->viewport.portion.scale > 0 && self->drag == NULL)
        radius *=
            (double) lb_viewport_get_seen (&self->viewport).scale / self->viewport.portion.scale;
      lb_guide_frame (snapshot, (LbScreenPoint){ at.x - radius, at.y - radius },
                      (LbScreenPoint){ at.x + radius, at.y + radius }, TRUE,
                      color_of_tool (self, tool));
    }
  if (self->is_keyboard_pointer)
    {
      lb_guide_bar (snapshot, at.x - 7, at.y, 15, 1, LB_WHITE);
      lb_guide_bar (snapshot, at.x, at.y - 7, 1, 15, LB_WHITE);
    }
}

void
lb_slice_view_snapshot_guides (LbSliceView *self, GtkSnapshot *snapshot)
{
  const LbViewState *state = lb_scene_get_state (self->scene);
  if (lb_scene_is_volume (self->scene))
    draw_crosshair (self, snapshot);
  if (geometry_of (self)->has_orientation)
    draw_letters (self, snapshot);
  if (state->show_scale_bar && !g_str_equal (geometry_of (self)->unit, "px"))
    draw_scale_bar (self, snapshot);
  if (state->preview != NULL)
    draw_split (self, snapshot);
  if (!lb_box_is_empty (state->box))
    draw_box (self, snapshot, state->box);
  lb_slice_view_snapshot_rulers (self, snapshot);
  lb_slice_view_snapshot_polygon (self, snapshot);
  if (self->drag != NULL)
    draw_shape (self, snapshot, self->drag);
  if (self->has_pointer)
    draw_pointer (self, snapshot);
  /* A tool's key makes the focus visible too, which only distracts the hand on the mouse. */
  if (!self->has_pointer || self->is_keyboard_pointer)
    lb_guide_focus (GTK_WIDGET (self), snapshot);
}
