/* The actions that download the network and choose another, and the one offer of it. */
#include "network/network.h"

#include "dialogs/file-dialog.h"
#include "dialogs/install-dialog.h"
#include "network/fetch.h"
#include "settings.h"
#include "window/window-private.h"

#define OFFER_SECONDS 20

static void
update (LbWindow *self)
{
  g_autoptr (GVariant) setting = g_settings_get_value (lb_settings (), "network-folder");
  const char *folder = g_variant_get_bytestring (setting);
  lb_network_set_folder (*folder != '\0' ? folder : NULL);

  g_autoptr (LbNetworkLocation) location = lb_network_locate (NULL);
  lb_action_set_enabled (self, "download-network", lb_network_can_download (location));
  lb_action_set_enabled (self, "forget-network", *folder != '\0');
  lb_controller_look_for_weights (self->state->controller);
  g_signal_emit_by_name (self->state, "network-changed");
}

static void
on_progress (guint64 done, guint64 total, gpointer job)
{
  lb_job_set_progress (job, (double) done / (double) MAX (total, 1));
}

static gpointer
fetch (LbJob *job, gpointer data, GError **error)
{
  return lb_hub_fetch (&lb_default_network, on_progress, job, lb_job_get_cancellable (job), error)
             ? job
             : NULL;
}

static void
on_fetched (gpointer window, gpointer result, gpointer data)
{
  update (window);
}

static void
download (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  static const LbTaskKind kind = { .activity = N_ ("Downloading the network…"),
                                   .run = fetch,
                                   .done = on_fetched };
  g_autoptr (LbNetworkLocation) location = lb_network_locate (NULL);
  g_autofree char *size = g_format_size (location->download_size);
  g_autofree char *body =
      g_strdup_printf (_ ("The network %s tells better where one object ends. It is free, and "
                          "takes %s. No image ever leaves this computer."),
                       location->name, size);
  lb_offer_installation (window, LB_WINDOW (window)->state, _ ("Download the Network?"), body,
                         &kind, NULL);
}

/* Once ever, when the first outline is there to be bettered. The Contour page keeps the offer. */
static void
offer (LbWindow *self)
{
  if (lb_controller_get_running (self->state->controller) || lb_hub_is_offline ()
      || g_settings_get_boolean (lb_settings (), "offered-network"))
    return;

  g_autoptr (LbNetworkLocation) location = lb_network_locate (NULL);
  if (!lb_network_can_download (location))
    return;

  g_autofree char *size = g_format_size (location->download_size);
  g_autofree char *text =
      g_strdup_printf (_ ("A free network (%s) gives better outlines from one dab."), size);
  g_object_set (lb_window_show_message (self, text), "button-label", _ ("Download…"), "action-name",
                "win.download-network", "timeout", OFFER_SECONDS, NULL);
  g_settings_set_boolean (lb_settings (), "offered-network", TRUE);
}

static gpointer
open_network (LbJob *job, gpointer folder, GError **error)
{
  return lb_network_open (folder, lb_job_get_device (job), lb_job_get_cancellable (job), error);
}

static void
on_opened (gpointer window, gpointer network, gpointer folder)
{
  if (network != NULL)
    g_settings_set_value (lb_settings (), "network-folder", g_variant_new_bytestring (folder));
}

static void
try_folder (gpointer window, const char *folder, gpointer data)
{
  static const LbTaskKind kind = { .activity = N_ ("Opening…"),
                                   .computes = TRUE,
                                   .run = open_network,
                                   .free_data = g_free,
                                   .free_result = (GDestroyNotify) lb_network_unref,
                                   .done = on_opened };
  lb_window_state_start (LB_WINDOW (window)->state, &kind, window, g_strdup (folder));
}

static void
choose (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  LbFileRequest request = { _ ("Choose a Network’s Folder"),
                            GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER };
  lb_choose_file (window, &request, try_folder, NULL);
}

static void
forget (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  g_settings_reset (lb_settings (), "network-folder");
}

void
lb_window_init_network (LbWindow *self)
{
  static const GActionEntry entries[] = {
    { "download-network", download },
    { "choose-network", choose },
    { "forget-network", forget },
  };
  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);
  lb_watch (lb_settings (), "changed::network-folder", update, self);
  lb_watch (self->state->controller, "notify::running", offer, self);
  update (self);
}
