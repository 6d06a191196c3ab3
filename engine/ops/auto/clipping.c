#include "ops/auto/clipping.h"

#include "ops/filters/fill-value.h"

/* A fill is moved this near to the data, as a share of its range. Its edge then does not drown the
 * others. That of a masked object must still stand out from the object's grain. */
#define FILL_GAP 0.25
#define GROUND_GAP 2.0

gboolean
lb_auto_parse_range (const char *text, double *low, double *high, GError **error)
{
  char *comma, *end = NULL;

  *low = g_ascii_strtod (text, &comma);
  if (comma != text && *comma == ',')
    *high = g_ascii_strtod (comma + 1, &end);
  if (end != NULL && end != comma + 1 && *end == '\0' && isfinite (*high - *low) && *low < *high)
    return TRUE;
  return lb_fail (error, LB_ERROR_INVALID,
                  _ ("range must be a lower and a higher number, such as -100,300, not “%s”"),
                  text);
}

void
lb_auto_find_clipping (const LbImage *image, LbAutoClipping *clipping)
{
  for (int c = 0; c < image->info.channels; c++)
    {
      LbFill fill;

      clipping[c] = (LbAutoClipping){ -G_MAXDOUBLE, G_MAXDOUBLE, NAN };
      if (!lb_find_fill (image, c, &fill))
        continue;

      double gap = (fill.is_ground ? GROUND_GAP : FILL_GAP) * (fill.high - fill.low);
      clipping[c].fill = fill.value;
      if (fill.value < fill.low)
        clipping[c].low = MAX (fill.low - gap, -G_MAXDOUBLE);
      else
        clipping[c].high = MIN (fill.high + gap, G_MAXDOUBLE);
    }
}

gboolean
lb_auto_narrow_clipping (LbAutoClipping *clipping, int channels, const char *range, GError **error)
{
  double low = -G_MAXDOUBLE, high = G_MAXDOUBLE;

  if (range != NULL && !lb_auto_parse_range (range, &low, &high, error))
    return FALSE;
  for (int c = 0; c < channels; c++)
    {
      clipping[c].low = CLAMP (clipping[c].low, low, high);
      clipping[c].high = CLAMP (clipping[c].high, low, high);
    }
  return TRUE;
}
