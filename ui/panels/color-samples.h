/* Samples for the classifier: those of a CSV file, and those painted while this widget shows.
 * It emits "changed". */
#pragma once

#include "window-state.h"

#define LB_TYPE_COLOR_SAMPLES (lb_color_samples_get_type ())
G_DECLARE_FINAL_TYPE (LbColorSamples, lb_color_samples, LB, COLOR_SAMPLES, AdwBin)

GtkWidget *lb_color_samples_new (LbWindowState *state);
/* NULL where there are none. */
LbImage *lb_color_samples_get (LbColorSamples *self);
