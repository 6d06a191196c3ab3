/* The window's keys, and the overview of them: both come from one table. */
#pragma once

#include <gtk/gtk.h>

void lb_shortcuts_install (GtkWidget *window);
void lb_shortcuts_show (GtkWindow *parent);
/* Lets @other, which @window outlives, class, merge and delete the selection, and undo that. */
void lb_shortcuts_share (GtkWidget *other, GtkWidget *window);
