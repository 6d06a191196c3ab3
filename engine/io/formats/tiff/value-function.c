#include "io/formats/tiff/value-function.h"

#include "io/conversions.h"
#include "io/settings-text.h"

enum
{
  STRAIGHT_LINE = 0,
  QUARTIC = 3,
  EXPONENTIAL,
  POWER,
  LOGARITHM,
  RODBARD,
  GAMMA_VARIATE,
  SHIFTED_LOGARITHM,
  INVERSE_RODBARD,
  EXPONENTIAL_WITH_OFFSET,
  GAUSSIAN,
  EXPONENTIAL_RECOVERY,
  NONE = 20,
  OPTICAL_DENSITY,
};

LbValueFunction
lb_value_function_parse (const char *description)
{
  g_autofree char *kind = lb_setting (description, "cf");
  g_autofree char *clips = lb_setting (description, "zeroclip");
  double number = lb_setting_number (description, "cf");
  LbValueFunction self = { kind != NULL && number != NONE, (int) CLAMP (number, -1, 1000),
                           .clips_at_zero = g_strcmp0 (clips, "true") == 0 };
  for (int i = 0; i < 5; i++)
    self.coefficients[i] = lb_setting_number (description, (char[]){ 'c', (char) ('0' + i), '\0' });
  return self;
}

static double
evaluate (const LbValueFunction *self, double x, gboolean inverted)
{
  const double *p = self->coefficients;
  switch (self->kind)
    {
    case EXPONENTIAL:
      return p[0] * exp (p[1] * x);
    case POWER:
      return x == 0 ? 0 : p[0] * pow (x, p[1]);
    case LOGARITHM:
      return p[0] * log (p[1] * MAX (x, 0.5));
    case RODBARD:
      return p[3] + (p[0] - p[3]) / (1 + pow (x / p[2], p[1]));
    case GAMMA_VARIATE:
      return x <= p[0] ? 0 : p[1] * pow (x - p[0], p[2]) * exp ((p[0] - x) / p[3]);
    case SHIFTED_LOGARITHM:
      return p[0] + p[1] * log (x - p[2]);
    case INVERSE_RODBARD:
      return p[2] * pow ((x - p[0]) / (p[3] - x), 1 / p[1]);
    case EXPONENTIAL_WITH_OFFSET:
      return p[0] * exp (-p[1] * x) + p[2];
    case GAUSSIAN:
      return p[0] + (p[1] - p[0]) * exp (-(x - p[2]) * (x - p[2]) / (2 * p[3] * p[3]));
    case EXPONENTIAL_RECOVERY:
      return p[0] * (1 - exp (-p[1] * x)) + p[2];
    case OPTICAL_DENSITY:
      return log10 (255 / MAX (inverted ? 255 - x : x, 0.5));
    default:
      {
        double sum = 0;
        for (int power = self->kind + 1; power >= 0; power--)
          sum = sum * x + p[power];
        return sum;
      }
    }
}

static LbImage *
look_up (const LbValueFunction *self, const LbImage *stored, GError **error)
{
  gboolean is_wide = stored->info.type == LB_SAMPLE_UINT16;
  gsize n_values = is_wide ? 1 << 16 : 1 << 8;
  g_autofree float *table = g_new (float, n_values);
  for (gsize x = 0; x < n_values; x++)
    {
      /* Outside its domain a function counts as 0. */
      double value = evaluate (self, (double) x, stored->info.display.inverted);
      table[x] =
          fabs (value) <= G_MAXFLOAT && !(self->clips_at_zero && value < 0) ? (float) value : 0;
    }

  LbImageInfo info = stored->info;
  info.type = LB_SAMPLE_FLOAT32;
  float *values;
  LbImage *image = lb_image_alloc (&info, (gpointer *) &values, error);
  for (gsize i = 0, count = image ? lb_image_info_bytes (&info) / sizeof *values : 0; i < count;
       i++)
    values[i] =
        table[is_wide ? ((const guint16 *) stored->data)[i] : ((const guint8 *) stored->data)[i]];
  return image;
}

/* ImageJ has no signed samples but these. A mask that was drawn on them has only inherited the
 * function, and its numbers are small. */
static gboolean
holds_signed_labels (const LbValueFunction *self, const LbImage *stored)
{
  return self->kind == STRAIGHT_LINE && self->coefficients[0] == G_MININT16
         && self->coefficients[1] == 1 && lb_image_value (stored, 0, 0, 0, 0) >= -G_MININT16;
}

LbImage *
lb_value_function_apply (const LbValueFunction *self, LbImage *stored, const LbSource *source,
                         GError **error)
{
  const LbImageInfo *info = &stored->info;
  if (!self->is_set || info->display.is_color
      || (info->type != LB_SAMPLE_UINT8 && info->type != LB_SAMPLE_UINT16)
      || (source->wants_labels && !holds_signed_labels (self, stored)))
    return lb_image_ref (stored);

  if (self->kind == OPTICAL_DENSITY ? info->type != LB_SAMPLE_UINT8
                                    : self->kind < 0 || self->kind > EXPONENTIAL_RECOVERY)
    {
      lb_warn (source->job,
               _ ("ImageJ’s calibration function %d is unknown, so the values are as stored."),
               self->kind);
      return lb_image_ref (stored);
    }
  if (self->kind == STRAIGHT_LINE && !self->clips_at_zero)
    return lb_rescale (stored, &(LbRescale){ self->coefficients[1], self->coefficients[0] }, 1,
                       error);
  return look_up (self, stored, error);
}
