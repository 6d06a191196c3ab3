/* The tracks as a tree, with time from left to right. A click goes to that time and selects the
 * track there, or with Ctrl or Shift adds it. */
#pragma once

#include "window-state.h"

#define LB_TYPE_LINEAGE_VIEW (lb_lineage_view_get_type ())
G_DECLARE_FINAL_TYPE (LbLineageView, lb_lineage_view, LB, LINEAGE_VIEW, GtkWidget)

/* @scrolling is that of the scrolled window that it goes into. */
GtkWidget *lb_lineage_view_new (LbWindowState *state, GtkAdjustment *scrolling);
