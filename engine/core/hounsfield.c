#include "core/hounsfield.h"

#include "core/statistics.h"

#define SAMPLES 1000

/* Of the sorted @values. */
static double
share_between (const double *values, double low, double high)
{
  int count = 0;
  for (int i = 0; i < SAMPLES; i++)
    count += values[i] >= low && values[i] < high;
  return (double) count / SAMPLES;
}

static gboolean
is_signed_and_wide (LbSampleType type)
{
  return type == LB_SAMPLE_INT16 || type == LB_SAMPLE_INT32 || lb_sample_is_float (type);
}

gboolean
lb_image_looks_like_ct (const LbImage *image)
{
  const LbImageInfo *info = &image->info;
  if (info->display.is_ct || info->channels > 1 || !is_signed_and_wide (info->type))
    return info->display.is_ct;

  double fractions[SAMPLES], values[SAMPLES];
  for (int i = 0; i < SAMPLES; i++)
    fractions[i] = (i + 0.5) / SAMPLES;
  lb_image_quantiles (image, 0, fractions, SAMPLES, values);

  /* Little in a body lies between lung and fat, whereas noise about zero has no such gap. */
  double air = share_between (values, -1100, -700), gap = share_between (values, -550, -250);
  double tissue = share_between (values, -150, 150);
  if (air >= 0.01)
    return tissue >= 0.03 && tissue > 2 * gap && air > gap / 2;

  /* A crop from inside the body: fat at the bottom, a dip, and much soft tissue. */
  double fat = share_between (values, -130, -70), dip = share_between (values, -70, -10);
  return fat >= 0.02 && dip < 1.25 * fat && share_between (values, 10, 250) >= 0.3
         && share_between (values, -700, -190) < fat / 4;
}
