/* An image's histogram, with the shown range of values ("low" and "high") as two handles. */
#pragma once

#include "core/image.h"

#include <gtk/gtk.h>

#define LB_TYPE_HISTOGRAM (lb_histogram_get_type ())
G_DECLARE_FINAL_TYPE (LbHistogram, lb_histogram, LB, HISTOGRAM, GtkWidget)

/* @channel may be LB_ALL_CHANNELS. Takes the same short time for any size of image. */
void lb_histogram_set_image (LbHistogram *self, const LbImage *image, int channel);
/* What a handle stands for at the very end of the axis, whose own ends come from a sample. It
 * holds until the next image. */
void lb_histogram_set_extremes (LbHistogram *self, double min, double max);
