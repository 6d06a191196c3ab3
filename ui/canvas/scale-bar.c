#include "scale-bar.h"

#include <pango/pangocairo.h>

/* The lettering keeps its share of the picture, so it can be read at a column's width. */
#define LETTERS_TO_A_SIDE 32.0
#define SMALLEST_LETTERS 10

LbScaleBar
lb_scale_bar_fit (double per_unit, const char *unit, double most_width)
{
  double most = per_unit * most_width;
  double decade = pow (10, floor (log10 (most)));
  double length = decade * (most >= 5 * decade ? 5 : most >= 2 * decade ? 2 : 1);

  LbScaleBar bar = { length / per_unit };
  g_snprintf (bar.text, sizeof bar.text, "%g %s", length, g_str_equal (unit, "um") ? "µm" : unit);
  return bar;
}

static PangoLayout *
lay_out (const char *text, int size)
{
  PangoContext *context = pango_font_map_create_context (pango_cairo_font_map_get_default ());
  g_autoptr (PangoFontDescription) font = pango_font_description_from_string ("Sans");
  pango_font_description_set_absolute_size (font, size * PANGO_SCALE);
  PangoLayout *layout = pango_layout_new (context);
  g_object_unref (context);
  pango_layout_set_font_description (layout, font);
  pango_layout_set_text (layout, text, -1);
  return layout;
}

static int
letter_size (int width, int height, double share)
{
  return (int) MAX (share * sqrt ((double) width * height) / LETTERS_TO_A_SIDE, SMALLEST_LETTERS);
}

/* @ink, from 0 to 1, is white on a darkened ground, which shows on any picture. */
static void
paint_pixel (guint8 *pixel, double ink)
{
  for (int c = 0; c < 3; c++)
    pixel[c] = (guint8) (pixel[c] / 3.0 * (1 - ink) + 255 * ink);
}

/* A text, over a bar unless that has no width. The plate has @at at @align of its size, but stays
 * in the picture. */
static void
paint_plate (const char *text, int size, int bar_width, LbScreenPoint at, LbScreenPoint align,
             guint8 *rgb, int width, int height)
{
  int margin = size / 2, thickness = bar_width > 0 ? size / 4 : -margin;
  int text_width, text_height;
  g_autoptr (PangoLayout) layout = lay_out (text, size);
  pango_layout_get_pixel_size (layout, &text_width, &text_height);

  int inner = MAX (text_width, bar_width), bar_left = margin + (inner - bar_width) / 2;
  int plate_width = inner + 2 * margin, plate_height = text_height + thickness + 2 * margin;
  cairo_surface_t *ink = cairo_image_surface_create (CAIRO_FORMAT_A8, plate_width, plate_height);
  cairo_t *cairo = cairo_create (ink);
  cairo_rectangle (cairo, bar_left, margin + text_height, bar_width, MAX (thickness, 0));
  cairo_fill (cairo);
  cairo_move_to (cairo, (plate_width - text_width) / 2.0, margin / 2.0);
  pango_cairo_show_layout (cairo, layout);
  cairo_destroy (cairo);
  cairo_surface_flush (ink);

  const guint8 *cover = cairo_image_surface_get_data (ink);
  int stride = cairo_image_surface_get_stride (ink);
  int left = (int) fmax (fmin (at.x - align.x * plate_width, width - plate_width), 0);
  int top = (int) fmax (fmin (at.y - align.y * plate_height, height - plate_height), 0);
  for (int y = 0; cover != NULL && y < MIN (plate_height, height - top); y++)
    for (int x = 0; x < MIN (plate_width, width - left); x++)
      paint_pixel (&rgb[3 * ((gsize) (top + y) * width + left + x)],
                   cover[(gsize) y * stride + x] / 255.0);
  cairo_surface_destroy (ink);
}

void
lb_scale_bar_paint (const LbScaleBar *self, guint8 *rgb, int width, int height)
{
  int size = letter_size (width, height, 1), margin = size / 2;
  paint_plate (self->text, size, (int) lround (self->width),
               (LbScreenPoint){ margin, height - margin }, (LbScreenPoint){ 0, 1 }, rgb, width,
               height);
}

void
lb_ruler_paint (const LbScreenPoint ends[2], const char *text, guint8 *rgb, int width, int height)
{
  int size = letter_size (width, height, 0.6);
  LbScreenPoint a = ends[0], b = ends[1];
  double length = MAX (hypot (b.x - a.x, b.y - a.y), 1e-9), half = MAX (size / 16.0, 0.75);
  double dx = (b.x - a.x) / length, dy = (b.y - a.y) / length, reach = 2 * half + 0.5;
  int left = (int) CLAMP (MIN (a.x, b.x) - reach, 0, width),
      right = (int) CLAMP (MAX (a.x, b.x) + reach + 1, 0, width);
  int top = (int) CLAMP (MIN (a.y, b.y) - reach, 0, height),
      bottom = (int) CLAMP (MAX (a.y, b.y) + reach + 1, 0, height);
  for (int y = top; y < bottom; y++)
    for (int x = left; x < right; x++)
      {
        double apart = fabs ((x + 0.5 - a.x) * dy - (y + 0.5 - a.y) * dx);
        if (apart < reach)
          paint_pixel (&rgb[3 * ((gsize) y * width + x)], CLAMP (half + 0.5 - apart, 0, 1));
      }
  paint_plate (text, size, 0, (LbScreenPoint){ b.x + dx * size / 2, b.y + dy * size / 2 },
               (LbScreenPoint){ CLAMP (0.5 - dx, 0, 1), CLAMP (0.5 - dy, 0, 1) }, rgb, width,
               height);
}
