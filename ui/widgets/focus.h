/* Keeps the keyboard alive. GTK sends keys to the focus even when that is in a closed menu or a
 * removed row, where they are swallowed before any shortcut sees them. */
#pragma once

#include <gtk/gtk.h>

/* From now on, a focus that leaves the screen goes to the control that it was in, such as a menu's
 * button, or else to @home, a widget of @window. This happens before the next key is read. */
void lb_window_keep_focus (GtkWindow *window, GtkWidget *home);
