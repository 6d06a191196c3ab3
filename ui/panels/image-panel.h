/* Contrast, channel, pixel size, and facts about the image. */
#pragma once

#include "window-state.h"

#define LB_TYPE_IMAGE_PANEL (lb_image_panel_get_type ())
G_DECLARE_FINAL_TYPE (LbImagePanel, lb_image_panel, LB, IMAGE_PANEL, AdwBin)

GtkWidget *lb_image_panel_new (LbWindowState *state);
