#include "results/plot.h"

#include "widgets/widgets.h"

#include <cairo-svg.h>

#define LEFT 76
#define RIGHT 24
#define TOP 32
#define BOTTOM 52
#define TICK 5
#define WANTED_TICKS 6
#define MOST_DOTS 10000
#define DOT_RADIUS 3
#define CLASSLESS_COLOR 0x77849b
#define FADED 0.25 /* the opacity of what is not selected */

#define FILE_WIDTH 600
#define FILE_HEIGHT 400
#define PNG_SCALE 3

typedef struct
{
  const LbPlot *plot;
  cairo_t *cr;
  double low[2], high[2]; /* where the axes begin and end */
  const GdkRGBA *ink;
} Frame;

static LbSummary
summarize (const GArray *samples, int axis)
{
  g_autofree double *values = g_new (double, samples->len);
  for (guint i = 0; i < samples->len; i++)
    values[i] =
        axis == 0 ? g_array_index (samples, LbSample, i).x : g_array_index (samples, LbSample, i).y;
  return samples->len > 0 ? lb_summarize (values, samples->len) : (LbSummary){ 0 };
}

void
lb_plot_fit (LbPlot *self, gboolean is_x_whole, gboolean is_y_whole)
{
  LbSummary x = summarize (self->samples, 0), y = summarize (self->samples, 1);
  if (self->is_histogram)
    {
      self->bins = lb_choose_steps (x.minimum, x.maximum, CLAMP ((int) (2 * sqrt (x.count)), 5, 60),
                                    is_x_whole);
      g_autofree guint *counts = g_new0 (guint, self->bins.count);
      y = (LbSummary){ 0 };
      for (guint i = 0; i < self->samples->len; i++)
        y.maximum = fmax (
            y.maximum,
            ++counts[lb_steps_find (self->bins, g_array_index (self->samples, LbSample, i).x)]);
      x.minimum = self->bins.low;
      x.maximum = lb_steps_edge (self->bins, self->bins.count) - self->bins.step / 100;
    }
  self->axes[0] = lb_choose_steps (x.minimum, x.maximum, WANTED_TICKS, is_x_whole);
  self->axes[1] =
      lb_choose_steps (y.minimum, y.maximum, WANTED_TICKS, is_y_whole || self->is_histogram);
}

static Frame
make_frame (const LbPlot *self, int width, int height)
{
  return (Frame){ self, .low = { LEFT, height - BOTTOM }, .high = { width - RIGHT, TOP } };
}

static double
place (const Frame *frame, int axis, double value)
{
  LbSteps steps = frame->plot->axes[axis];
  return frame->low[axis]
         + (frame->high[axis] - frame->low[axis]) * (value - steps.low) / steps.step / steps.count;
}

void
lb_plot_locate (const LbPlot *self, int width, int height, double point[2])
{
  Frame frame = make_frame (self, width, height);
  for (int axis = 0; axis < 2; axis++)
    point[axis] = self->axes[axis].low
                  + (point[axis] - frame.low[axis]) / (frame.high[axis] - frame.low[axis])
                        * self->axes[axis].step * self->axes[axis].count;
}

/* @along and @down say which point of the text lies at (@x, @y). Returns its width. */
static int
write_text (const Frame *frame, const char *text, double x, double y, double along, double down)
{
  g_autoptr (PangoLayout) layout = pango_cairo_create_layout (frame->cr);
  g_autoptr (PangoFontDescription) font = pango_font_description_from_string ("Sans 13px");
  int width, height;
  pango_layout_set_font_description (layout, font);
  pango_layout_set_text (layout, text, -1);
  pango_layout_get_pixel_size (layout, &width, &height);
  gdk_cairo_set_source_rgba (frame->cr, frame->ink);
  cairo_move_to (frame->cr, x - along * width, y - down * height);
  pango_cairo_show_layout (frame->cr, layout);
  cairo_new_path (frame->cr);
  return width;
}

static void
draw_axes (const Frame *frame)
{
  cairo_t *cr = frame->cr;
  for (int axis = 0; axis < 2; axis++)
    for (int i = 0; i <= frame->plot->axes[axis].count; i++)
      {
        LbSteps steps = frame->plot->axes[axis];
        double value = round (lb_steps_edge (steps, i) / steps.step) * steps.step + 0.0;
        double x = axis == 0 ? place (frame, 0, value) : frame->low[0];
        double y = axis == 1 ? place (frame, 1, value) : frame->low[1];
        g_autofree char *text = lb_format_number (value, 7);
        write_text (frame, text, x - axis * (TICK + 3), y + !axis * (TICK + 2), axis ? 1 : 0.5,
                    axis * 0.5);
        cairo_move_to (cr, frame->low[0], frame->low[1]);
        cairo_line_to (cr, x, y);
        cairo_rel_line_to (cr, -axis * TICK, !axis * TICK);
        cairo_stroke (cr);
      }

  write_text (frame, frame->plot->titles[0], (frame->low[0] + frame->high[0]) / 2,
              frame->low[1] + BOTTOM - 6, 0.5, 1);
  cairo_save (cr);
  cairo_rotate (cr, -G_PI_2);
  write_text (frame, frame->plot->titles[1], -(frame->low[1] + frame->high[1]) / 2, 6, 0.5, 0);
  cairo_restore (cr);
}

static void
use_color (const Frame *frame, int class, gboolean is_faded)
{
  GdkRGBA color = lb_color_to_rgba (class == LB_NO_CLASS
                                        ? CLASSLESS_COLOR
                                        : lb_class_list_get (frame->plot->classes, class)->color);
  color.alpha = is_faded ? FADED : 1;
  gdk_cairo_set_source_rgba (frame->cr, &color);
}

/* There is nearly always one active object, and that is no reason to fade the others. */
static gboolean
is_faded (const LbPlot *self, const LbSample *sample)
{
  return self->document != NULL && lb_document_count_selected (self->document) > 1
         && !lb_document_is_selected (self->document, sample->label);
}

static void
draw_bars (const Frame *frame)
{
  const LbPlot *plot = frame->plot;
  int n_layers = 2 * (lb_class_list_get_length (plot->classes) + 1);
  g_autofree guint *counts = g_new0 (guint, (gsize) plot->bins.count * n_layers);
  for (guint i = 0; i < plot->samples->len; i++)
    {
      const LbSample *sample = &g_array_index (plot->samples, LbSample, i);
      counts[lb_steps_find (plot->bins, sample->x) * n_layers + 2 * (sample->class + 1)
             + is_faded (plot, sample)]++;
    }

  for (int bin = 0; bin < plot->bins.count; bin++)
    {
      double left = place (frame, 0, lb_steps_edge (plot->bins, bin)),
             right = place (frame, 0, lb_steps_edge (plot->bins, bin + 1));
      for (int layer = 0, below = 0; layer < n_layers; layer++)
        {
          double bottom = place (frame, 1, below);
          below += (int) counts[bin * n_layers + layer];
          use_color (frame, layer / 2 - 1, layer % 2);
          cairo_rectangle (frame->cr, left + 0.5, bottom, right - left - 1,
                           place (frame, 1, below) - bottom);
          cairo_fill (frame->cr);
        }
    }
}

static void
draw_dots (const Frame *frame)
{
  const LbPlot *plot = frame->plot;
  g_autoptr (GHashTable) drawn = g_hash_table_new (NULL, NULL);
  for (guint i = 0; i < plot->samples->len; i++)
    {
      const LbSample *sample = &g_array_index (plot->samples, LbSample, i);
      gboolean is_active =
          plot->document != NULL && sample->label == lb_document_get_active_label (plot->document);

      /* In a crowd, one dot stands for all like it that it would cover. */
      guint spot = (guint) (place (frame, 0, sample->x) / DOT_RADIUS)
                   | (guint) (place (frame, 1, sample->y) / DOT_RADIUS) << 11
                   | (guint) (2 * (sample->class + 1) + is_faded (plot, sample)) << 22;
      if (plot->samples->len > MOST_DOTS && !g_hash_table_add (drawn, GUINT_TO_POINTER (spot))
          && !is_active)
        continue;
      use_color (frame, sample->class, is_faded (plot, sample));
      cairo_arc (frame->cr, place (frame, 0, sample->x), place (frame, 1, sample->y),
                 (is_active ? 2 : 1) * DOT_RADIUS, 0, 2 * G_PI);
      cairo_fill (frame->cr);
    }
}

static void
draw_legend (const Frame *frame)
{
  double x = frame->low[0];
  for (int i = 0; i < lb_class_list_get_length (frame->plot->classes); i++)
    if (lb_class_list_get (frame->plot->classes, i)->count > 0)
      {
        use_color (frame, i, FALSE);
        cairo_rectangle (frame->cr, x, TOP / 2.0 - 7, 10, 10);
        cairo_fill (frame->cr);
        x += 30
             + write_text (frame, lb_class_list_get (frame->plot->classes, i)->name, x + 15,
                           TOP / 2.0 - 2, 0, 0.5);
      }
}

void
lb_plot_draw (const LbPlot *self, cairo_t *cr, int width, int height, const GdkRGBA *ink)
{
  Frame frame = make_frame (self, width, height);
  frame.cr = cr;
  frame.ink = ink;
  cairo_set_line_width (cr, 1);
  (self->is_histogram ? draw_bars : draw_dots) (&frame);
  draw_axes (&frame);
  draw_legend (&frame);
}

static cairo_status_t
append (void *bytes, const unsigned char *data, unsigned length)
{
  g_byte_array_append (bytes, data, length);
  return CAIRO_STATUS_SUCCESS;
}

GBytes *
lb_plot_encode (const LbPlot *self, gboolean is_svg)
{
  GByteArray *bytes = g_byte_array_new ();
  int scale = is_svg ? 1 : PNG_SCALE;
  cairo_surface_t *surface =
      is_svg ? cairo_svg_surface_create_for_stream (append, bytes, FILE_WIDTH, FILE_HEIGHT)
             : cairo_image_surface_create (CAIRO_FORMAT_RGB24, scale * FILE_WIDTH,
                                           scale * FILE_HEIGHT);
  cairo_t *cr = cairo_create (surface);
  LbPlot unselected = *self;
  unselected.document = NULL;
  cairo_scale (cr, scale, scale);
  cairo_set_source_rgb (cr, 1, 1, 1);
  cairo_paint (cr);
  lb_plot_draw (&unselected, cr, FILE_WIDTH, FILE_HEIGHT, &(GdkRGBA){ 0, 0, 0, 1 });
  cairo_destroy (cr);

  if (!is_svg)
    cairo_surface_write_to_png_stream (surface, append, bytes);
  cairo_surface_destroy (surface);
  return g_byte_array_free_to_bytes (bytes);
}
