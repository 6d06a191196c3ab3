/* From a sample's value to its brightness. */
#pragma once

#include "core/image.h"
#include "core/range.h"

#define LB_MAX_SHOWN_CHANNELS 8

/* Stretches each channel of a composite to the range of all, so that a faint stain shows too. */
typedef struct
{
  LbRange all, channels[LB_MAX_SHOWN_CHANNELS];
} LbBalance;

/* The values that map to black and to white. */
typedef struct
{
  double black, white;
  gboolean inverted;
  const LbBalance *balance; /* or NULL */
} LbContrast;

/* Where nearly all the values lie. It may have no width. */
LbRange lb_usual_range (const LbImage *image, int channel);
/* The same, widened where it has none. */
LbRange lb_shown_range (const LbImage *image, int channel);
LbBalance lb_balance_channels (const LbImage *image);
/* Black and white for one channel of those on show. */
LbRange lb_contrast_for_channel (LbContrast contrast, int index);
