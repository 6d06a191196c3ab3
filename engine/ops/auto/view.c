#include "ops/auto/view.h"

#include "core/statistics.h"
#include "ops/filters/fill-value.h"

/* Half the size that the network was trained at, which costs a fifth as much. */
#define ENCODED_SIZE (LB_NETWORK_FULL_SIZE / 2)
#define MOST_TAPS 4 /* along each side of a pixel of the view */
#define FEW 2       /* subjects */
#define N_PROBES 2048
#define N_OUTLIERS 2 /* at each end */

static void
place_side (int whole, int middle, int side, int *first, int *length)
{
  int step = side / 2;

  *length = MIN (side, whole);
  *first = CLAMP ((middle + step / 2) / step * step - step, 0, whole - *length);
}

/* The network does best where an object spans a quarter to an eighth of the view. A large one gets
 * less room, as its outline would be too coarse. */
int
lb_auto_view_side (const LbAutoViewer *viewer, LbBox object)
{
  int length = MAX (object.width, object.height);
  int least = LB_AUTO_DAB_VIEW / (lb_auto_is_crowd (viewer) ? 1 : viewer->n_subjects > FEW ? 2 : 4);

  return 1 << g_bit_storage (MAX (CLAMP (4 * length, least, LB_AUTO_DAB_VIEW), length * 9 / 4) - 1);
}

LbBox
lb_auto_place_view (LbExtent extent, LbBox object, int side)
{
  LbBox view = { .depth = 1 };

  place_side (extent.width, object.x + object.width / 2, side, &view.x, &view.width);
  place_side (extent.height, object.y + object.height / 2, side, &view.y, &view.height);
  return view;
}

/* Narrows @clipping to the values in @box, outliers aside. */
static LbAutoClipping
measure_contrast (const LbImage *image, int channel, LbAutoClipping clipping, LbBox box)
{
  double values[N_PROBES] = { 0 };
  int count = 0;

  for (int i = 0; i < N_PROBES; i++)
    {
      int at[3];
      lb_place_probe (box, i, at);
      double value = lb_image_value (image, at[0], at[1], 0, channel);
      if (isfinite (value))
        values[count++] = CLAMP (value, clipping.low, clipping.high);
    }
  lb_sort_doubles (values, count);

  /* A small object on flat ground is all outliers. */
  int skipped = count > 2 * N_OUTLIERS && values[N_OUTLIERS] < values[count - 1 - N_OUTLIERS]
                    ? N_OUTLIERS
                    : 0;
  return (LbAutoClipping){ values[skipped], values[MAX (count - 1 - skipped, 0)] };
}

/* The mean of the pixels from @x and @y on, from 0 to 1. */
static float
read_pixel (const LbImage *image, int channel, LbAutoClipping contrast, LbBox box, int x, int y,
            int factor)
{
  int stride = LB_CEIL_DIV (factor, MOST_TAPS), count = 0;
  double sum = 0;

  for (int v = y; v < MIN (y + factor, box.y + box.height); v += stride)
    for (int u = x; u < MIN (x + factor, box.x + box.width); u += stride)
      {
        double share = (lb_image_value (image, u, v, 0, channel) - contrast.low)
                       / (contrast.high - contrast.low);
        sum += isnan (share) ? 0 : CLAMP (share, 0, 1);
        count++;
      }
  return (float) (sum / count);
}

/* Its pixels are NULL on failure. */
static LbNetworkView
render (const LbImage *image, const LbAutoClipping *clipping, LbBox box, GError **error)
{
  int channels = image->info.channels,
      factor = LB_CEIL_DIV (MAX (box.width, box.height), 2 * ENCODED_SIZE);
  LbNetworkView view = { NULL, LB_CEIL_DIV (box.width, factor), LB_CEIL_DIV (box.height, factor),
                         ENCODED_SIZE };
  LbAutoClipping contrast[LB_MAX_CHANNELS], common = { INFINITY, -INFINITY };
  float *rgb = lb_try_new (float, 3 * (gsize) view.width * view.height, error);
  if (rgb == NULL)
    return view;

  for (int c = 0; c < channels; c++)
    {
      contrast[c] = measure_contrast (image, c, clipping[c], box);
      common = (LbAutoClipping){ MIN (common.low, contrast[c].low),
                                 MAX (common.high, contrast[c].high) };
    }
  /* Channels take turns at red, green and blue, and the brightest shows. One alone is grey. */
  for (int c = 0; c < channels; c++)
    for (int i = 0; i < view.width * view.height; i++)
      {
        float value =
            read_pixel (image, c, image->info.display.is_color ? common : contrast[c], box,
                        box.x + i % view.width * factor, box.y + i / view.width * factor, factor);

        for (int plane = c % 3; plane < 3; plane += channels == 1 ? 1 : 3)
          rgb[3 * i + plane] = MAX (rgb[3 * i + plane], value);
      }
  view.rgb = rgb;
  return view;
}

LbAutoView *
lb_auto_view_new (const LbAutoViewer *viewer, LbBox box, GError **error)
{
  g_autoptr (LbAutoView) self = g_new (LbAutoView, 1);

  *self = (LbAutoView){ box, render (viewer->image, viewer->clipping, box, error) };
  if (self->shown.rgb == NULL)
    return NULL;
  self->encoding = lb_network_encode (viewer->network, &self->shown, viewer->cancellable, error);
  return self->encoding != NULL ? g_steal_pointer (&self) : NULL;
}

void
lb_auto_view_free (LbAutoView *self)
{
  g_clear_pointer (&self->encoding, lb_encoding_unref);
  g_free ((float *) self->shown.rgb);
  g_free (self);
}
