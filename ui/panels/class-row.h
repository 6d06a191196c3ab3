#pragma once

#include "session/classes.h"

#include <gtk/gtk.h>

#define LB_TYPE_CLASS_ROW (lb_class_row_get_type ())
G_DECLARE_FINAL_TYPE (LbClassRow, lb_class_row, LB, CLASS_ROW, GtkBox)

/* Shows whichever class is at @index. */
GtkWidget *lb_class_row_new (LbClassList *classes, int index);
void lb_class_row_edit_name (LbClassRow *self);
