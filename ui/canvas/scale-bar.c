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

/* White on a darkened plate, which shows on any picture. */
void
lb_scale_bar_paint (const LbScaleBar *self, guint8 *rgb, int width, int height)
{
  int size = (int) MAX (sqrt ((double) width * height) / LETTERS_TO_A_SIDE, SMALLEST_LETTERS);
  int margin = size / 2, thickness = size / 4, bar_width = (int) lround (self->width);
  int text_width, text_height;
  g_autoptr (PangoLayout) layout = lay_out (self->text, size);
  pango_layout_get_pixel_size (layout, &text_width, &text_height);

  int inner = MAX (text_width, bar_width), bar_left = margin + (inner - bar_width) / 2;
  int plate_width = inner + 2 * margin, plate_height = text_height + thickness + 2 * margin;
  cairo_surface_t *ink = cairo_image_surface_create (CAIRO_FORMAT_A8, plate_width, plate_height);
  cairo_t *cairo = cairo_create (ink);
  cairo_rectangle (cairo, bar_left, margin + text_height, bar_width, thickness);
  cairo_fill (cairo);
  cairo_move_to (cairo, (plate_width - text_width) / 2.0, margin / 2.0);
  pango_cairo_show_layout (cairo, layout);
  cairo_destroy (cairo);
  cairo_surface_flush (ink);

  const guint8 *cover = cairo_image_surface_get_data (ink);
  int stride = cairo_image_surface_get_stride (ink), top = height - margin - plate_height;
  for (int y = MAX (-top, 0); cover != NULL && y < plate_height; y++)
    for (int x = 0; x < MIN (plate_width, width - margin); x++)
      for (int c = 0; c < 3; c++)
        {
          guint8 *sample = &rgb[3 * ((gsize) (top + y) * width + margin + x) + c];
          int dark = *sample / 3;
          *sample = (guint8) (dark + (255 - dark) * cover[(gsize) y * stride + x] / 255);
        }
  cairo_surface_destroy (ink);
}
