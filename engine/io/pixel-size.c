#include "io/pixel-size.h"

#include "core/units.h"
#include "io/settings-text.h"

#define CM_PER_INCH 2.54
#define MAX_SIDE_FILE_SIZE (1 << 20)

static double
round_as (const char *format, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  return g_ascii_strtod (g_ascii_formatd (text, sizeof text, format, value), NULL);
}

gboolean
lb_geometry_set_pixel_meters (LbGeometry *self, double x, double y)
{
  const char *unit = x < 1e-7 ? "nm" : x < 1e-3 ? "um" : "mm";
  double meters = lb_unit_in_meters (unit);
  if (!lb_geometry_set_spacing (self, 0, round_as ("%.12g", x / meters)))
    return FALSE;
  if (!lb_geometry_set_spacing (self, 1, round_as ("%.12g", y / meters)))
    self->spacing[1] = self->spacing[0];
  lb_geometry_set_unit (self, unit);
  return TRUE;
}

/* A resolution is good for seven digits, and its inverse for six: 1 / 3.076923 means 0.325. */
void
lb_geometry_set_resolution (LbGeometry *self, double unit, const double per_unit[2])
{
  for (int axis = 0; axis < 2; axis++)
    {
      double exact = unit / per_unit[axis], rounded = round_as ("%.6g", exact);
      lb_geometry_set_spacing (self, axis, fabs (rounded / exact - 1) < 5e-7 ? rounded : exact);
    }
}

/* Nearly every program writes some resolution, meant for printing or for nothing. */
static gboolean
is_print_resolution (double per_unit, gboolean per_inch)
{
  static const double usual[] = { 1,   72,  75,  90,  96,  120, 144,  150, 180,
                                  200, 240, 300, 350, 400, 600, 1200, 2400 };
  if (per_inch)
    return per_unit <= 2401;

  for (gsize i = 0; i < G_N_ELEMENTS (usual); i++)
    if (fabs (per_unit * CM_PER_INCH / usual[i] - 1) < 0.002)
      return TRUE;
  return per_unit == 1 || per_unit == 72 || per_unit == 96 || per_unit == 300;
}

void
lb_geometry_consider_resolution (LbGeometry *self, const double per_unit[2], gboolean per_inch)
{
  if (is_print_resolution (per_unit[0], per_inch))
    return;

  double millimeters = per_inch ? 10 * CM_PER_INCH : 10;
  gboolean is_microscopic = millimeters / per_unit[0] < 0.05;
  lb_geometry_set_resolution (self, millimeters * (is_microscopic ? 1000 : 1), per_unit);
  lb_geometry_set_unit (self, is_microscopic ? "um" : "mm");
}

LbNotedSize
lb_noted_size_parse (const char *text)
{
  if (text == NULL)
    return (LbNotedSize){ 0 };
  if (strstr (text, "[SemImageFile]") != NULL)
    return (LbNotedSize){ { lb_setting_number (text, "PixelSize") * 1e-9 },
                          lb_setting_number (text, "DataSize") };
  if (strstr (text, "[SEM]") != NULL)
    return (LbNotedSize){ { lb_setting_number (text, "PixelSizeX"),
                            lb_setting_number (text, "PixelSizeY") } };

  /* JEOL gives the scale bar's caption, and its length in pixels. */
  double bar = lb_setting_number (text, "$$SM_MICRON_BAR");
  return (LbNotedSize){ { bar > 0 ? lb_setting_length (text, "$$SM_MICRON_MARKER") / bar : 0 },
                        lb_setting_number (text, "$CM_FULL_SIZE") };
}

LbNotedSize
lb_noted_size_beside (const char *path)
{
  static const char *const endings[] = { ".txt", ".TXT", "-tif.hdr", "-png.hdr", "-jpg.hdr" };
  const char *dot = path ? strrchr (path, '.') : NULL;
  LbNotedSize size = { 0 };
  for (gsize i = 0; dot != NULL && size.meters[0] == 0 && i < G_N_ELEMENTS (endings); i++)
    {
      g_autofree char *name = g_strdup_printf ("%.*s%s", (int) (dot - path), path, endings[i]);
      g_auto (LbSource) file = { .path = name };
      g_autofree char *text = lb_source_open (&file, NULL) && file.size <= MAX_SIDE_FILE_SIZE
                                  ? lb_settings_read (&file, 0, file.size)
                                  : NULL;
      size = lb_noted_size_parse (text);
    }
  return size;
}

gboolean
lb_noted_size_apply (const LbNotedSize *self, int width, LbGeometry *geometry, LbJob *job)
{
  if (!lb_geometry_set_pixel_meters (geometry, self->meters[0], self->meters[1]))
    return FALSE;
  if (self->width > 0 && self->width != width)
    lb_warn (job,
             _ ("The instrument noted its pixel size for %.0f columns, but the image has %d. If it "
                "was resized, the pixel size is wrong."),
             self->width, width);
  return TRUE;
}
