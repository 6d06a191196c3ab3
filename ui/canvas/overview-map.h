/* A small picture of the whole slide, with a frame round what is in sight. A click or a drag on it
 * moves the view there. It shows only on a slide, and only while some of that is out of sight. */
#pragma once

#include "slice-view.h"

#define LB_TYPE_OVERVIEW_MAP (lb_overview_map_get_type ())
G_DECLARE_FINAL_TYPE (LbOverviewMap, lb_overview_map, LB, OVERVIEW_MAP, GtkWidget)

/* @view must outlive it. */
GtkWidget *lb_overview_map_new (LbScene *scene, LbSliceView *view);
