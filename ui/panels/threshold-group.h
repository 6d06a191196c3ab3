/* A range of values, previewed on the picture, that makes an object or limits the brush. */
#pragma once

#include "window-state.h"

#define LB_TYPE_THRESHOLD_GROUP (lb_threshold_group_get_type ())
G_DECLARE_FINAL_TYPE (LbThresholdGroup, lb_threshold_group, LB, THRESHOLD_GROUP,
                      AdwPreferencesGroup)

GtkWidget *lb_threshold_group_new (LbWindowState *state);
