#include "widgets/histogram.h"

#include "core/statistics.h"

#define MAX_BINS 128
#define SAMPLES 16384
#define MARGIN 8

enum
{
  PROP_LOW = 1,
  PROP_HIGH,
  N_PROPS
};

struct _LbHistogram
{
  GtkWidget parent_instance;
  double first, last; /* the values at the two ends of the axis */
  double min, max;
  double heights[MAX_BINS];
  int n_bins;
  double low, high;
  gboolean drags_low;
};

G_DEFINE_FINAL_TYPE (LbHistogram, lb_histogram, GTK_TYPE_WIDGET)

static GParamSpec *properties[N_PROPS];

/* From the least value counted to the greatest. */
static double
get_span (LbHistogram *self)
{
  return self->last - self->first;
}

void
lb_histogram_set_image (LbHistogram *self, const LbImage *image, int channel)
{
  /* Evenly spaced quantiles are a fair sample of the values. */
  g_autofree double *fractions = g_new (double, SAMPLES);
  g_autofree double *values = g_new (double, SAMPLES);
  for (int i = 0; i < SAMPLES; i++)
    fractions[i] = i / (SAMPLES - 1.0);
  lb_image_quantiles (image, channel, fractions, SAMPLES, values);

  self->first = values[0];
  self->last = values[SAMPLES - 1] > values[0] ? values[SAMPLES - 1] : values[0] + 1;
  lb_histogram_set_extremes (self, self->first, self->last);
  double bin_width = get_span (self) / (MAX_BINS - 1);
  /* Bins that held now one whole number and now two would draw a comb. */
  if (!lb_sample_is_float (image->info.type))
    bin_width = ceil (bin_width);

  double counts[MAX_BINS] = { 0 }, most = 0;
  for (int i = 0; i < SAMPLES; i++)
    {
      int bin = fmin ((values[i] - self->first) / bin_width, MAX_BINS - 1);
      counts[bin]++;
      most = MAX (most, counts[bin]);
      self->n_bins = bin + 1;
    }
  /* The root keeps small objects visible beside a large background. */
  for (int bin = 0; bin < MAX_BINS; bin++)
    self->heights[bin] = sqrt (counts[bin] / most);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
lb_histogram_set_extremes (LbHistogram *self, double min, double max)
{
  self->min = min;
  self->max = max;
}

static double
axis_length (LbHistogram *self)
{
  return MAX (1, gtk_widget_get_width (GTK_WIDGET (self)) - 2 * MARGIN);
}

static double
position_of (LbHistogram *self, double value)
{
  double share = (value - self->first) / get_span (self);
  return MARGIN + axis_length (self) * CLAMP (share, 0, 1);
}

static void
lb_histogram_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  LbHistogram *self = LB_HISTOGRAM (widget);
  double width = gtk_widget_get_width (widget), height = gtk_widget_get_height (widget);
  double handles[] = { position_of (self, self->low), position_of (self, self->high) };
  double bar = axis_length (self) / MAX (self->n_bins, 1);

  GdkRGBA ink, accent;
  GtkStyleContext *style = gtk_widget_get_style_context (widget);
  gtk_style_context_get_color (style, &ink);
  if (!gtk_style_context_lookup_color (style, "accent_color", &accent))
    accent = ink;

  cairo_t *cr = gtk_snapshot_append_cairo (snapshot, &GRAPHENE_RECT_INIT (0, 0, width, height));
  for (int bin = 0; bin < self->n_bins; bin++)
    cairo_rectangle (cr, MARGIN + bin * bar, height, bar, -self->heights[bin] * height);
  cairo_set_source_rgba (cr, ink.red, ink.green, ink.blue, 0.35);
  cairo_fill (cr);

  cairo_rectangle (cr, handles[0], 0, handles[1] - handles[0], height);
  cairo_set_source_rgba (cr, accent.red, accent.green, accent.blue, 0.12);
  cairo_fill (cr);

  gdk_cairo_set_source_rgba (cr, &accent);
  for (guint i = 0; i < G_N_ELEMENTS (handles); i++)
    {
      cairo_rectangle (cr, round (handles[i]) - 1, 0, 2, height);
      cairo_fill (cr);
      cairo_arc (cr, round (handles[i]), height / 2, 6, 0, 2 * G_PI);
      cairo_fill (cr);
    }
  cairo_destroy (cr);
}

static void
on_drag_update (LbHistogram *self, double dx, double dy, GtkGestureDrag *drag)
{
  double x, span = get_span (self), gap = span / 1000;
  gtk_gesture_drag_get_start_point (drag, &x, NULL);
  double share = (x + dx - MARGIN) / axis_length (self), value = self->first + span * share;
  if (share <= 0 || share >= 1)
    value = share <= 0 ? self->min : self->max;
  else if (gap >= 0.5)
    value = round (value);
  if (self->drags_low)
    g_object_set (self, "low", MIN (value, self->high - gap), NULL);
  else
    g_object_set (self, "high", MAX (value, self->low + gap), NULL);
}

static void
on_drag_begin (LbHistogram *self, double x, double y, GtkGestureDrag *drag)
{
  self->drags_low = x < (position_of (self, self->low) + position_of (self, self->high)) / 2;
  gtk_gesture_set_state (GTK_GESTURE (drag), GTK_EVENT_SEQUENCE_CLAIMED);
  on_drag_update (self, 0, 0, drag);
}

static void
lb_histogram_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  LbHistogram *self = LB_HISTOGRAM (object);
  g_value_set_double (value, id == PROP_LOW ? self->low : self->high);
}

static void
lb_histogram_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  LbHistogram *self = LB_HISTOGRAM (object);
  *(id == PROP_LOW ? &self->low : &self->high) = g_value_get_double (value);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
lb_histogram_class_init (LbHistogramClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  object_class->get_property = lb_histogram_get_property;
  object_class->set_property = lb_histogram_set_property;
  widget_class->snapshot = lb_histogram_snapshot;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);

  properties[PROP_LOW] = g_param_spec_double ("low", NULL, NULL, -G_MAXDOUBLE, G_MAXDOUBLE, 0,
                                              G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);
  properties[PROP_HIGH] = g_param_spec_double ("high", NULL, NULL, -G_MAXDOUBLE, G_MAXDOUBLE, 0,
                                               G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
lb_histogram_init (LbHistogram *self)
{
  self->last = self->max = 1;
  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), "ew-resize");

  GtkGesture *drag = gtk_gesture_drag_new ();
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (drag));
}
