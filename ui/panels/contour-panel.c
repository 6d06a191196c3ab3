#include "panels/contour-panel.h"

#include "compute/device.h"
#include "panels/network-row.h"
#include "settings.h"
#include "widgets/fact-row.h"
#include "widgets/parameter-list.h"
#include "widgets/widgets.h"

/* Figures that changed with every frame could not be read, and would cost a layout each time. */
#define SPEED_MILLISECONDS 250

struct _LbContourPanel
{
  AdwBin parent_instance;
  LbWindowState *state;
  LbParameterList *parameters;
  GtkListBox *switches;
  GtkWidget *hold_row;
  GtkAdjustment *opacity;
  AdwComboRow *device_row;
  GtkStringList *device_names;
  GtkLabel *advice;
  LbFactRow *speed_row, *route_row;
  GPtrArray *devices; /* NULL until they are known; row 0 is "Fastest", so device i is row i + 1 */
  guint speed_timer;
};

G_DEFINE_FINAL_TYPE (LbContourPanel, lb_contour_panel, ADW_TYPE_BIN)

static void
update_model (LbContourPanel *self)
{
  lb_parameter_list_set_operation (self->parameters,
                                   lb_controller_get_model (self->state->controller));
}

static void
show_speed (gpointer data)
{
  LbContourPanel *self = data;
  gint64 steps;
  double speed;
  g_autoptr (LbDevice) device = NULL;
  g_object_get (self->state->controller, "steps", &steps, "steps-per-second", &speed, "used-device",
                &device, NULL);
  self->speed_timer = 0;

  g_autofree char *count =
      g_strdup_printf (ngettext ("%ld step", "%ld steps", steps), (long) steps);
  g_autofree char *rate = g_strdup_printf (_ ("%.0f steps per second"), speed);
  if (device != NULL && steps > 0)
    lb_fact_row_set (self->speed_row, "%s\n%s · %s", rate, count, lb_device_get_id (device));
  else if (!lb_controller_get_running (self->state->controller))
    lb_fact_row_set (self->speed_row, "–");
}

static void
queue_speed (LbContourPanel *self)
{
  if (self->speed_timer == 0)
    self->speed_timer = g_timeout_add_once (SPEED_MILLISECONDS, show_speed, self);
}

static void
update_route (LbContourPanel *self)
{
  g_autofree char *route = NULL, *renderer = NULL;
  g_object_get (self->state->viewer, "route", &route, "renderer", &renderer, NULL);
  lb_fact_row_set (self->route_row, "%s", route != NULL ? route : "–");
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->route_row), renderer);
}

static void
on_device_selected (LbContourPanel *self)
{
  guint row = adw_combo_row_get_selected (self->device_row);
  if (self->devices == NULL || row > self->devices->len)
    return;

  LbDevice *device = row > 0 ? self->devices->pdata[row - 1] : NULL;
  g_object_set (self->state->controller, "device", device, NULL);
  g_settings_set_string (lb_settings (), "device", device ? lb_device_get_id (device) : "auto");
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->device_row),
                               device ? lb_device_get_name (device) : NULL);
}

/* Loading the drivers can take a second. After this, they answer at once. */
static gpointer
list_devices (LbJob *job, gpointer data, GError **error)
{
  return lb_device_list ();
}

static void
on_devices_listed (gpointer panel, gpointer result, gpointer data)
{
  LbContourPanel *self = panel;
  GPtrArray *devices = result;
  if (devices == NULL)
    return;

  g_autofree char *remembered = g_settings_get_string (lb_settings (), "device");
  guint row = 0;
  for (guint i = 0; i < devices->len; i++)
    {
      const char *id = lb_device_get_id (devices->pdata[i]);
      g_autofree char *name =
          g_strdup_printf ("%s · %s", id, lb_device_get_name (devices->pdata[i]));
      gtk_string_list_append (self->device_names, name);
      if (g_str_equal (id, remembered))
        row = i + 1;
    }
  self->devices = g_ptr_array_ref (devices);
  adw_combo_row_set_selected (self->device_row, row);

  g_auto (GStrv) advice = lb_device_explain_unused ();
  g_autofree char *text = g_strjoinv ("\n\n", advice);
  gtk_label_set_text (self->advice, text);
  gtk_widget_set_visible (GTK_WIDGET (self->advice), advice[0] != NULL);
}

GtkWidget *
lb_contour_panel_new (LbWindowState *state)
{
  static const LbTaskKind listing = { .run = list_devices,
                                      .free_result = (GDestroyNotify) g_ptr_array_unref,
                                      .done = on_devices_listed };
  LbContourPanel *self = g_object_new (LB_TYPE_CONTOUR_PANEL, NULL);
  self->state = state;
  gtk_list_box_prepend (self->switches, lb_network_row_new (state));

  g_object_bind_property (state->view, "fill-opacity", self->opacity, "value", LB_BIND_BOTH_WAYS);
  g_object_bind_property (state->viewer, "is-volume", self->hold_row, "visible",
                          G_BINDING_SYNC_CREATE);
  lb_watch (state->controller, "notify::model", update_model, self);
  lb_watch (state->controller, "notify", queue_speed, self);
  lb_watch (state->viewer, "notify::route", update_route, self);
  update_model (self);
  update_route (self);
  show_speed (self);
  lb_window_state_start (state, &listing, self, NULL);
  return GTK_WIDGET (self);
}

static void
lb_contour_panel_dispose (GObject *object)
{
  LbContourPanel *self = LB_CONTOUR_PANEL (object);
  g_clear_handle_id (&self->speed_timer, g_source_remove);
  g_clear_pointer (&self->devices, g_ptr_array_unref);
  G_OBJECT_CLASS (lb_contour_panel_parent_class)->dispose (object);
}

static void
lb_contour_panel_class_init (LbContourPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  G_OBJECT_CLASS (klass)->dispose = lb_contour_panel_dispose;

  g_type_ensure (LB_TYPE_FACT_ROW);
  g_type_ensure (LB_TYPE_PARAMETER_LIST);
  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("contour-panel.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbContourPanel, parameters);
  gtk_widget_class_bind_template_child (widget_class, LbContourPanel, switches);
  gtk_widget_class_bind_template_child (widget_class, LbContourPanel, hold_row);
  gtk_widget_class_bind_template_child (widget_class, LbContourPanel, opacity);
  gtk_widget_class_bind_template_child (widget_class, LbContourPanel, device_row);
  gtk_widget_class_bind_template_child (widget_class, LbContourPanel, device_names);
  gtk_widget_class_bind_template_child (widget_class, LbContourPanel, advice);
  gtk_widget_class_bind_template_child (widget_class, LbContourPanel, speed_row);
  gtk_widget_class_bind_template_child (widget_class, LbContourPanel, route_row);
  gtk_widget_class_bind_template_callback (widget_class, on_device_selected);
}

static void
lb_contour_panel_init (LbContourPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
