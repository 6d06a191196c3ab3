#include "contrast.h"

#include "core/statistics.h"

LbRange
lb_usual_range (const LbImage *image, int channel)
{
  static const double fractions[] = { 0.001, 0.999 };
  double ends[2];
  lb_image_quantiles (image, channel, fractions, 2, ends);
  return (LbRange){ ends[0], ends[1] };
}

LbRange
lb_shown_range (const LbImage *image, int channel)
{
  LbRange range = lb_usual_range (image, channel);

  /* A few bright specks on an even ground lie beyond both quantiles. */
  if (range.high <= range.low)
    {
      LbStatistics statistics = lb_image_statistics (image, channel);
      range.low = statistics.min;
      range.high = statistics.max;
    }
  if (range.high <= range.low)
    {
      range.low = MIN (range.low, 0);
      range.high = MAX (range.high, image->info.type == LB_SAMPLE_UINT8 ? 255 : 1);
    }
  return range;
}

LbBalance
lb_balance_channels (const LbImage *image)
{
  LbBalance balance = { lb_usual_range (image, LB_ALL_CHANNELS) };
  for (int i = 0; i < MIN (image->info.channels, LB_MAX_SHOWN_CHANNELS); i++)
    balance.channels[i] = lb_usual_range (image, i);
  return balance;
}

LbRange
lb_contrast_for_channel (LbContrast contrast, int index)
{
  const LbBalance *balance = contrast.balance;
  if (balance == NULL || balance->all.high <= balance->all.low
      || balance->channels[index].high <= balance->channels[index].low)
    return (LbRange){ contrast.black, contrast.white };

  LbRange all = balance->all, own = balance->channels[index];
  double share = (own.high - own.low) / (all.high - all.low);
  return (LbRange){ own.low + (contrast.black - all.low) * share,
                    own.low + (contrast.white - all.low) * share };
}
