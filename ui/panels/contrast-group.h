/* The histogram, typed limits and presets that set the contrast. */
#pragma once

#include "window-state.h"

#define LB_TYPE_CONTRAST_GROUP (lb_contrast_group_get_type ())
G_DECLARE_FINAL_TYPE (LbContrastGroup, lb_contrast_group, LB, CONTRAST_GROUP, AdwPreferencesGroup)

GtkWidget *lb_contrast_group_new (LbWindowState *state);
