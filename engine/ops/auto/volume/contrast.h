/* The values that matter for one object, and the image as seen through them.
 *
 * A CT spans thousands of units, and an organ differs from its neighbours by tens. Where the user
 * has set no range, one is therefore chosen round the values under the stroke. */
#pragma once

#include "ops/auto/volume/mark.h"

typedef struct
{
  const LbImage *image;
  const LbAutoClipping *clipping; /* the task's */
  gboolean is_narrow;             /* it is just the spread of most of the stroke */
  struct
  {
    double low, high; /* low is below high */
    float usual;      /* the stroke's value, from 0 to 1 between those */
  } channels[LB_MAX_CHANNELS];
} LbAutoContrast;

/* With @is_close, a stroke that is long enough to tell its object's spread gets just that, even
 * within a range of the user's. */
void lb_auto_contrast_init (LbAutoContrast *self, const LbAutoMark *mark, gboolean is_close);

/* With @share of its span more at each end, as far as the task's clipping allows. */
LbAutoContrast lb_auto_contrast_widen (const LbAutoContrast *self, double share);

gboolean lb_auto_contrast_covers (const LbAutoContrast *self, int x, int y, int z);

/* One channel, from 0 to 1. What is not finite is 0. */
LbAutoField lb_auto_read_channel (const LbAutoContrast *self, int channel, const LbAutoGrid *grid);
/* The same for all: where there are several, a tone is the distance from the stroke's colour. */
LbAutoField lb_auto_read_tones (const LbAutoContrast *self, const LbAutoGrid *grid);

#define LB_AUTO_TONE_BINS 64

/* For each tone, the logarithm of how much likelier it is in one shape than in another. */
typedef struct
{
  float logits[LB_AUTO_TONE_BINS];
} LbAutoLikeness;

/* The tones inside are spread by the share @blend of their distance from those outside. */
void lb_auto_likeness_init (LbAutoLikeness *self, const LbAutoField *tones,
                            const LbAutoField *inside, const LbAutoField *outside, float blend);

static inline float
lb_auto_likeness_of (const LbAutoLikeness *self, float tone)
{
  return self->logits[CLAMP ((int) (tone * LB_AUTO_TONE_BINS), 0, LB_AUTO_TONE_BINS - 1)];
}
