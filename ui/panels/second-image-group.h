/* Another scan of the same subject, laid over the picture in colour. */
#pragma once

#include "window-state.h"

#define LB_TYPE_SECOND_IMAGE_GROUP (lb_second_image_group_get_type ())
G_DECLARE_FINAL_TYPE (LbSecondImageGroup, lb_second_image_group, LB, SECOND_IMAGE_GROUP,
                      AdwPreferencesGroup)

GtkWidget *lb_second_image_group_new (LbWindowState *state);
