#include "panels/network-row.h"

#include "dialogs/install-dialog.h"
#include "network/fetch.h"
#include "settings.h"
#include "widgets/widgets.h"

struct _LbNetworkRow
{
  AdwActionRow parent_instance;
  LbWindowState *state;
  GtkWidget *use_switch, *download_button;
};

G_DEFINE_FINAL_TYPE (LbNetworkRow, lb_network_row, ADW_TYPE_ACTION_ROW)

static void
update (LbNetworkRow *self)
{
  g_autoptr (LbNetworkLocation) location = lb_network_locate (NULL);
  gboolean can_download = !location->is_present && !location->is_chosen;
  gtk_widget_set_visible (self->use_switch, !can_download);
  gtk_widget_set_visible (self->download_button, can_download);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self), location->name);
}

static void
on_progress (guint64 done, guint64 total, gpointer job)
{
  lb_job_set_progress (job, (double) done / (double) MAX (total, 1));
}

static gpointer
download (LbJob *job, gpointer data, GError **error)
{
  return lb_hub_fetch (&lb_default_network, on_progress, job, lb_job_get_cancellable (job), error)
             ? job
             : NULL;
}

static void
on_downloaded (gpointer row, gpointer result, gpointer data)
{
  update (row);
}

static void
on_download (LbNetworkRow *self)
{
  static const LbTaskKind kind = { .activity = N_ ("Downloading the network…"),
                                   .run = download,
                                   .done = on_downloaded };
  g_autoptr (LbNetworkLocation) location = lb_network_locate (NULL);
  g_autofree char *size = g_format_size (location->download_size);
  g_autofree char *body =
      g_strdup_printf (_ ("The network %s tells better where one object ends. It is free, and "
                          "takes %s. No image ever leaves this computer."),
                       location->name, size);
  lb_offer_installation (self, self->state, _ ("Download the Network?"), body, &kind, NULL);
}

GtkWidget *
lb_network_row_new (LbWindowState *state)
{
  LbNetworkRow *self = g_object_new (LB_TYPE_NETWORK_ROW, NULL);
  self->state = state;
  g_settings_bind (lb_settings (), "use-network", self->use_switch, "active",
                   G_SETTINGS_BIND_DEFAULT);
  g_object_bind_property (self->use_switch, "active", state->controller, "uses-network",
                          G_BINDING_SYNC_CREATE);
  update (self);
  return GTK_WIDGET (self);
}

static void
lb_network_row_class_init (LbNetworkRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("network-row.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbNetworkRow, use_switch);
  gtk_widget_class_bind_template_child (widget_class, LbNetworkRow, download_button);
  gtk_widget_class_bind_template_callback (widget_class, on_download);
}

static void
lb_network_row_init (LbNetworkRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
