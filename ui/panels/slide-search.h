/* The part of the Find page that searches a whole slide, or a region that is drawn on it. */
#pragma once

#include "window-state.h"

#define LB_TYPE_SLIDE_SEARCH_GROUP (lb_slide_search_group_get_type ())
G_DECLARE_FINAL_TYPE (LbSlideSearchGroup, lb_slide_search_group, LB, SLIDE_SEARCH_GROUP, GtkBox)

/* It hides itself unless the document is a slide's. */
GtkWidget *lb_slide_search_group_new (LbWindowState *state, GtkAdjustment *likeness);
