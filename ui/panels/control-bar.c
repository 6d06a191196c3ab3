#include "panels/control-bar.h"

#include "core/units.h"
#include "widgets/widgets.h"

struct _LbControlBar
{
  GtkBox parent_instance;
  LbWindowState *state;
  GtkWidget *ball_button;
  GtkAdjustment *brush_notches;
  GtkLabel *brush_label, *status, *zoom_label;
};

G_DEFINE_FINAL_TYPE (LbControlBar, lb_control_bar, GTK_TYPE_BOX)

static void
set_label (GtkLabel *label, char *text)
{
  gtk_label_set_text (label, text);
  g_free (text);
}

static const char *
tool_hint (LbTool tool)
{
  switch (tool)
    {
    case LB_TOOL_BRUSH:
      return _ ("Dab on an object; right-click marks background");
    case LB_TOOL_BACKGROUND:
      return _ ("Paint on what is not an object");
    case LB_TOOL_RECTANGLE:
    case LB_TOOL_ELLIPSE:
    case LB_TOOL_LASSO:
      return _ ("Drag around an object");
    case LB_TOOL_CUT:
      return _ ("Drag a line across an object");
    case LB_TOOL_POLYGON:
      return _ ("Click the corners, then the first one again");
    case LB_TOOL_RULER:
      return _ ("Drag to measure; right-click removes a ruler");
    case LB_TOOL_CONTRAST:
      return _ ("Drag sideways for the width, up and down for the level");
    case LB_TOOL_BOX:
      return _ ("Drag a box in two views; a click removes it");
    default:
      return "";
    }
}

static void
update_status (LbControlBar *self)
{
  g_autofree char *text = NULL;
  g_object_get (self->state->viewer, "pointer-text", &text, NULL);
  gboolean paused;
  g_object_get (self->state->controller, "paused", &paused, NULL);
  const char *hint = paused ? _ ("The contour is paused")
                            : tool_hint (lb_view_settings_get (self->state->view)->tool);
  gtk_label_set_text (self->status, text != NULL && *text != '\0' ? text : hint);
}

static void
update_zoom (LbControlBar *self)
{
  double zoom;
  g_object_get (self->state->viewer, "zoom", &zoom, NULL);
  /* Translators: the zoom, as a percentage. */
  set_label (self->zoom_label, g_strdup_printf (_ ("%.0f%%"), 100 * zoom));
}

static void
update_brush (LbControlBar *self)
{
  const LbViewState *view = lb_view_settings_get (self->state->view);
  LbImage *image = self->state->document ? lb_document_get_image (self->state->document) : NULL;
  double millimeters = image && lb_image_is_scan (image)
                           ? lb_finest_millimeters (&image->info.geometry, image->info.extent)
                           : 0;
  g_autofree char *length = lb_format_number (view->brush_size * millimeters, 2);
  set_label (self->brush_label, millimeters > 0
                                    ? g_strdup_printf ("%s mm", length)
                                    : g_strdup_printf (_ ("%.0f px"), view->brush_size));
  gtk_widget_set_visible (self->ball_button, image != NULL && image->info.extent.depth > 1
                                                 && (view->tool == LB_TOOL_LABEL_BRUSH
                                                     || view->tool == LB_TOOL_LABEL_ERASER));
}

/* The slider counts doublings of the size. */
static gboolean
size_to_notches (GBinding *binding, const GValue *from, GValue *to, gpointer data)
{
  g_value_set_double (to, log2 (g_value_get_double (from)));
  return TRUE;
}

static gboolean
notches_to_size (GBinding *binding, const GValue *from, GValue *to, gpointer data)
{
  g_value_set_double (to, round (exp2 (g_value_get_double (from))));
  return TRUE;
}

GtkWidget *
lb_control_bar_new (LbWindowState *state)
{
  LbControlBar *self = g_object_new (LB_TYPE_CONTROL_BAR, NULL);
  self->state = state;

  gtk_adjustment_set_lower (self->brush_notches, log2 (LB_MIN_BRUSH_SIZE));
  gtk_adjustment_set_upper (self->brush_notches, log2 (LB_MAX_BRUSH_SIZE));
  g_object_bind_property_full (state->view, "brush-size", self->brush_notches, "value",
                               LB_BIND_BOTH_WAYS, size_to_notches, notches_to_size, NULL, NULL);

  g_object_bind_property (state->view, "ball-brush", self->ball_button, "active",
                          LB_BIND_BOTH_WAYS);

  lb_watch (state, "image-changed", update_brush, self);
  lb_watch (state->view, "notify::tool", update_brush, self);
  lb_watch (state->view, "notify::brush-size", update_brush, self);
  lb_watch (state->view, "notify::tool", update_status, self);
  lb_watch (state->viewer, "notify::pointer-text", update_status, self);
  lb_watch (state->controller, "notify::paused", update_status, self);
  lb_watch (state->viewer, "notify::zoom", update_zoom, self);
  update_brush (self);
  update_status (self);
  update_zoom (self);
  return GTK_WIDGET (self);
}

static void
lb_control_bar_class_init (LbControlBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("control-bar.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbControlBar, ball_button);
  gtk_widget_class_bind_template_child (widget_class, LbControlBar, brush_notches);
  gtk_widget_class_bind_template_child (widget_class, LbControlBar, brush_label);
  gtk_widget_class_bind_template_child (widget_class, LbControlBar, status);
  gtk_widget_class_bind_template_child (widget_class, LbControlBar, zoom_label);
}

static void
lb_control_bar_init (LbControlBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
