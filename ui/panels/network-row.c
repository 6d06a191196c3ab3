#include "panels/network-row.h"

#include "network/hub.h"
#include "settings.h"
#include "widgets/widgets.h"

struct _LbNetworkRow
{
  AdwActionRow parent_instance;
  GtkWidget *use_switch, *download_button;
};

G_DEFINE_FINAL_TYPE (LbNetworkRow, lb_network_row, ADW_TYPE_ACTION_ROW)

static void
update (LbNetworkRow *self)
{
  g_autoptr (LbNetworkLocation) location = lb_network_locate (NULL);
  gboolean can_download = lb_network_can_download (location);
  gtk_widget_set_visible (self->use_switch, !can_download);
  gtk_widget_set_visible (self->download_button, can_download);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self), location->name);
  g_autofree char *name = g_markup_escape_text (location->is_chosen ? location->name : "", -1);
  adw_action_row_set_subtitle (ADW_ACTION_ROW (self), name);
}

GtkWidget *
lb_network_row_new (LbWindowState *state)
{
  LbNetworkRow *self = g_object_new (LB_TYPE_NETWORK_ROW, NULL);
  g_settings_bind (lb_settings (), "use-network", self->use_switch, "active",
                   G_SETTINGS_BIND_DEFAULT);
  g_object_bind_property (self->use_switch, "active", state->controller, "uses-network",
                          G_BINDING_SYNC_CREATE);
  lb_watch (state, "network-changed", update, self);
  return GTK_WIDGET (self);
}

static void
lb_network_row_class_init (LbNetworkRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("network-row.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbNetworkRow, use_switch);
  gtk_widget_class_bind_template_child (widget_class, LbNetworkRow, download_button);
}

static void
lb_network_row_init (LbNetworkRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
