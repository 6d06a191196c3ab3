/* The frame of one view. For a volume it has a title, a slider through the slices, and a button
 * that lets the view fill the area. */
#pragma once

#include "scene.h"

#include <gtk/gtk.h>

#define LB_TYPE_PANE (lb_pane_get_type ())
G_DECLARE_FINAL_TYPE (LbPane, lb_pane, LB, PANE, GtkBox)

/* @place says which view @view is. The pane shows and hides itself as the layout asks. */
GtkWidget *lb_pane_new (LbScene *scene, LbLayout place, GtkWidget *view);
