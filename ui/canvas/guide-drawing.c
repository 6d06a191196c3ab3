#include "guide-drawing.h"

#define TEXT_PADDING_X 6
#define TEXT_PADDING_Y 2
#define LINE_WIDTH 1.5f
#define FOCUS_COLOR 0x3584e4

static const GdkRGBA shadow = { 0, 0, 0, 0.6f };

GdkRGBA
lb_rgba (LbColor color, float alpha)
{
  return (GdkRGBA){ LB_COLOR_RED (color) / 255.0f, LB_COLOR_GREEN (color) / 255.0f,
                    LB_COLOR_BLUE (color) / 255.0f, alpha };
}

void
lb_guide_text (GtkWidget *widget, GtkSnapshot *snapshot, const char *text, LbScreenPoint at,
               double align_x, double align_y)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, text);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  pango_attr_list_insert (attributes, pango_attr_scale_new (PANGO_SCALE_SMALL));
  pango_layout_set_attributes (layout, attributes);

  int width, height;
  pango_layout_get_pixel_size (layout, &width, &height);
  width += 2 * TEXT_PADDING_X;
  height += 2 * TEXT_PADDING_Y;
  float x = MAX (MIN (round (at.x - align_x * width), gtk_widget_get_width (widget) - width), 0);
  float y = MAX (MIN (round (at.y - align_y * height), gtk_widget_get_height (widget) - height), 0);

  GskRoundedRect box;
  gsk_rounded_rect_init_from_rect (&box, &GRAPHENE_RECT_INIT (x, y, width, height), 5);
  gtk_snapshot_push_rounded_clip (snapshot, &box);
  gtk_snapshot_append_color (snapshot, &shadow, &box.bounds);
  gtk_snapshot_pop (snapshot);

  GdkRGBA white = lb_rgba (LB_WHITE, 1);
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (x + TEXT_PADDING_X, y + TEXT_PADDING_Y));
  gtk_snapshot_append_layout (snapshot, layout, &white);
  gtk_snapshot_restore (snapshot);
}

void
lb_guide_bar (GtkSnapshot *snapshot, double x, double y, double width, double height, LbColor color)
{
  graphene_rect_t bar = GRAPHENE_RECT_INIT (round (x), round (y), round (width), round (height));
  graphene_rect_t rim;
  graphene_rect_inset_r (&bar, -1, -1, &rim);
  GdkRGBA fill = lb_rgba (color, 1);
  gtk_snapshot_append_color (snapshot, &shadow, &rim);
  gtk_snapshot_append_color (snapshot, &fill, &bar);
}

static void
append_ring (GtkSnapshot *snapshot, graphene_rect_t box, gboolean is_round, float width,
             GdkRGBA color)
{
  graphene_rect_inset (&box, -width / 2, -width / 2);
  graphene_size_t corner = { 0 };
  if (is_round)
    graphene_size_scale (&box.size, 0.5f, &corner);

  GskRoundedRect outline;
  gsk_rounded_rect_init (&outline, &box, &corner, &corner, &corner, &corner);
  gtk_snapshot_append_border (snapshot, &outline, (float[]){ width, width, width, width },
                              (GdkRGBA[]){ color, color, color, color });
}

void
lb_guide_frame (GtkSnapshot *snapshot, LbScreenPoint a, LbScreenPoint b, gboolean is_round,
                LbColor color)
{
  graphene_rect_t box;
  graphene_rect_init (&box, a.x, a.y, b.x - a.x, b.y - a.y);
  append_ring (snapshot, box, is_round, LINE_WIDTH + 2, shadow);
  append_ring (snapshot, box, is_round, LINE_WIDTH, lb_rgba (color, 1));
}

void
lb_guide_path (GtkWidget *widget, GtkSnapshot *snapshot, const LbScreenPoint *points, guint count,
               LbColor color)
{
  /* Cairo's work is uploaded as a texture, so it is kept as small as can be. */
  graphene_rect_t bounds = GRAPHENE_RECT_INIT (points[0].x, points[0].y, 0, 0);
  for (guint i = 1; i < count; i++)
    graphene_rect_expand (&bounds, &GRAPHENE_POINT_INIT (points[i].x, points[i].y), &bounds);
  graphene_rect_inset (&bounds, -3, -3);
  graphene_rect_round_extents (&bounds, &bounds);
  graphene_rect_t whole =
      GRAPHENE_RECT_INIT (0, 0, gtk_widget_get_width (widget), gtk_widget_get_height (widget));
  if (!graphene_rect_intersection (&bounds, &whole, &bounds))
    return;

  cairo_t *cairo = gtk_snapshot_append_cairo (snapshot, &bounds);
  for (guint i = 0; i < count; i++)
    cairo_line_to (cairo, points[i].x, points[i].y);
  cairo_set_line_cap (cairo, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join (cairo, CAIRO_LINE_JOIN_ROUND);
  gdk_cairo_set_source_rgba (cairo, &shadow);
  cairo_set_line_width (cairo, LINE_WIDTH + 2);
  cairo_stroke_preserve (cairo);

  GdkRGBA line = lb_rgba (color, 1);
  gdk_cairo_set_source_rgba (cairo, &line);
  cairo_set_line_width (cairo, LINE_WIDTH);
  cairo_stroke (cairo);
  cairo_destroy (cairo);
}

void
lb_guide_focus (GtkWidget *widget, GtkSnapshot *snapshot)
{
  graphene_rect_t box = GRAPHENE_RECT_INIT (1, 1, gtk_widget_get_width (widget) - 2,
                                            gtk_widget_get_height (widget) - 2);
  if (gtk_widget_has_visible_focus (widget))
    append_ring (snapshot, box, FALSE, 2, lb_rgba (FOCUS_COLOR, 0.5f));
}

const char *
lb_anatomical_letter (const double direction[3], gboolean reversed)
{
  /* Radiology uses these in every language. */
  static const char *const letters[3][2] = { { "L", "R" }, { "P", "A" }, { "S", "I" } };
  int axis = lb_main_axis (direction);
  return letters[axis][(direction[axis] < 0) != reversed];
}
