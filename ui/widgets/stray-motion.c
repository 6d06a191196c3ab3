#include "widgets/stray-motion.h"

#include <gtk/gtk.h>

static G_DEFINE_QUARK (lb_is_muted, is_muted)

/* GTK connects to a surface before anyone else can, and a hook cannot stop an emission. So this
 * blocks GTK's handler for the stray event, and unblocks it for the next other one. */
static gboolean
before_event (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer data)
{
  GObject *surface = g_value_get_object (&values[0]);
  GtkNative *native = gtk_native_get_for_surface (GDK_SURFACE (surface));
  if (native == NULL)
    return TRUE;

  gboolean is_stray =
      gdk_event_get_event_type (g_value_peek_pointer (&values[1])) == GDK_MOTION_NOTIFY
      && !gtk_widget_get_mapped (GTK_WIDGET (native));
  if (is_stray != GPOINTER_TO_INT (g_object_get_qdata (surface, is_muted_quark ())))
    {
      g_object_set_qdata (surface, is_muted_quark (), GINT_TO_POINTER (is_stray));
      (is_stray ? g_signal_handlers_block_matched : g_signal_handlers_unblock_matched) (
          surface, G_SIGNAL_MATCH_ID | G_SIGNAL_MATCH_DATA, hint->signal_id, 0, NULL, NULL, native);
    }
  return TRUE;
}

void
lb_drop_stray_motions (void)
{
  g_autoptr (GTypeClass) klass = g_type_class_ref (GDK_TYPE_SURFACE);
  g_signal_add_emission_hook (g_signal_lookup ("event", GDK_TYPE_SURFACE), 0, before_event, NULL,
                              NULL);
}
