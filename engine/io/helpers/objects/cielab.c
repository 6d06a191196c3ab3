#include "io/helpers/objects/cielab.h"

#define KNEE (6.0 / 29)

/* From linear sRGB to XYZ as shares of the white's, so that each row sums to 1. The white is sRGB's
 * own, as in dcmqi, Slicer and highdicom, whose files and screens ours have to agree with. */
static const LbAffine to_xyz = { .steps = { { 0.4339499, 0.2126729, 0.0177566 },
                                            { 0.3762098, 0.7151521, 0.1094680 },
                                            { 0.1898403, 0.0721750, 0.8727754 } } };

void
lb_color_to_cielab (LbColor color, guint16 lab[3])
{
  double v[3];
  for (int i = 0; i < 3; i++)
    {
      double level = (color >> 8 * (2 - i) & 255) / 255.0;
      v[i] = level <= 0.04045 ? level / 12.92 : pow ((level + 0.055) / 1.055, 2.4);
    }
  lb_affine_apply (&to_xyz, v, v);
  for (int i = 0; i < 3; i++)
    v[i] = v[i] > pow (KNEE, 3) ? cbrt (v[i]) : v[i] / (3 * KNEE * KNEE) + 4.0 / 29;

  lab[0] = (guint16) lround (MIN (116 * v[1] - 16, 100) / 100 * G_MAXUINT16);
  lab[1] = (guint16) lround ((500 * (v[0] - v[1]) + 128) / 255 * G_MAXUINT16);
  lab[2] = (guint16) lround ((200 * (v[1] - v[2]) + 128) / 255 * G_MAXUINT16);
}

LbColor
lb_color_from_cielab (const guint16 lab[3])
{
  double y = (lab[0] * 100.0 / G_MAXUINT16 + 16) / 116;
  double v[3] = { y + (lab[1] * 255.0 / G_MAXUINT16 - 128) / 500, y,
                  y - (lab[2] * 255.0 / G_MAXUINT16 - 128) / 200 };
  for (int i = 0; i < 3; i++)
    v[i] = v[i] > KNEE ? pow (v[i], 3) : 3 * KNEE * KNEE * (v[i] - 4.0 / 29);

  LbAffine from_xyz;
  lb_affine_invert (&to_xyz, &from_xyz);
  lb_affine_apply (&from_xyz, v, v);
  LbColor color = 0;
  for (int i = 0; i < 3; i++)
    {
      double level = v[i] <= 0.0031308 ? 12.92 * v[i] : 1.055 * pow (v[i], 1 / 2.4) - 0.055;
      color = color << 8 | (LbColor) lround (255 * CLAMP (level, 0, 1));
    }
  return color;
}
