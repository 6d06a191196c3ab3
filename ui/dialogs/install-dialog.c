#include "dialogs/install-dialog.h"

#include "widgets/widgets.h"

typedef struct
{
  gpointer parent;
  LbWindowState *state;
  const LbTaskKind *kind;
  gpointer data; /* NULL once the task has it */
} Offer;

static void
free_offer (gpointer data, GClosure *closure)
{
  Offer *offer = data;
  if (offer->data != NULL && offer->kind->free_data != NULL)
    offer->kind->free_data (offer->data);
  g_object_unref (offer->state);
  g_free (offer);
}

static void
on_response (Offer *offer, const char *response)
{
  if (g_str_equal (response, "install"))
    lb_window_state_start (offer->state, offer->kind, offer->parent,
                           g_steal_pointer (&offer->data));
}

void
lb_offer_installation (gpointer parent, LbWindowState *state, const char *heading, const char *body,
                       const LbTaskKind *kind, gpointer data)
{
  Offer *offer = g_new (Offer, 1);
  *offer = (Offer){ parent, g_object_ref (state), kind, data };

  AdwMessageDialog *dialog = lb_question_new (parent, heading, body);
  adw_message_dialog_add_response (dialog, "install", _ ("_Download"));
  adw_message_dialog_set_response_appearance (dialog, "install", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "install");
  g_signal_connect_data (dialog, "response", G_CALLBACK (on_response), offer, free_offer,
                         G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}
