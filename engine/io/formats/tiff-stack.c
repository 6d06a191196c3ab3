/* What a TIFF's pages mean, and how large its pixels are, as ImageJ, OME and Zeiss note it. */
#include "io/calibration.h"
#include "io/formats/tiff.h"

#define TAG_ZEISS_LSM 34412
#define CM_PER_INCH 2.54

static gboolean
get_resolution (TIFF *tiff, double per_unit[2])
{
  float x = 0, y = 0;
  TIFFGetField (tiff, TIFFTAG_XRESOLUTION, &x);
  TIFFGetField (tiff, TIFFTAG_YRESOLUTION, &y);
  per_unit[0] = x;
  per_unit[1] = y > 0 ? y : x;
  return x > 0;
}

/* A resolution is good for seven digits, and its inverse for six: 1 / 3.076923 means 0.325. */
static void
set_spacing_from_resolution (LbGeometry *geometry, double unit, const double per_unit[2])
{
  for (int axis = 0; axis < 2; axis++)
    {
      char text[G_ASCII_DTOSTR_BUF_SIZE];
      double exact = unit / per_unit[axis];
      double rounded = g_ascii_strtod (g_ascii_formatd (text, sizeof text, "%.6g", exact), NULL);
      lb_geometry_set_spacing (geometry, axis, fabs (rounded / exact - 1) < 5e-7 ? rounded : exact);
    }
}

/* Nearly every program writes some resolution, meant for printing or for nothing. */
static gboolean
is_print_resolution (double per_unit, gboolean per_inch)
{
  static const double usual[] = { 1,   72,  75,  90,  96,  120, 144,  150, 180,
                                  200, 240, 300, 350, 400, 600, 1200, 2400 };
  if (per_inch)
    return per_unit <= 2400;

  for (gsize i = 0; i < G_N_ELEMENTS (usual); i++)
    if (fabs (per_unit * CM_PER_INCH / usual[i] - 1) < 0.002)
      return TRUE;
  return per_unit == 1 || per_unit == 72 || per_unit == 96 || per_unit == 300;
}

static void
describe_plain (TIFF *tiff, LbGeometry *geometry)
{
  guint16 unit = RESUNIT_INCH;
  double per_unit[2];
  TIFFGetField (tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
  if (!get_resolution (tiff, per_unit) || unit == RESUNIT_NONE
      || is_print_resolution (per_unit[0], unit == RESUNIT_INCH))
    return;

  double millimeters = unit == RESUNIT_INCH ? 10 * CM_PER_INCH : 10;
  gboolean is_microscopic = millimeters / per_unit[0] < 0.05;
  set_spacing_from_resolution (geometry, millimeters * (is_microscopic ? 1000 : 1), per_unit);
  lb_geometry_set_unit (geometry, is_microscopic ? "um" : "mm");
}

/* The value of a line "key=value"; NULL where there is none. */
static const char *
find_value (char **lines, const char *key)
{
  gsize length = strlen (key);
  for (char **line = lines; *line != NULL; line++)
    if (strncmp (*line, key, length) == 0 && (*line)[length] == '=')
      return g_strchomp (*line + length + 1);
  return NULL;
}

static double
find_number (char **lines, const char *key)
{
  const char *value = find_value (lines, key);
  double number = value ? g_ascii_strtod (value, NULL) : 0;
  return isfinite (number) ? number : 0;
}

static int
find_count (char **lines, const char *key)
{
  double count = find_number (lines, key);
  return (int) CLAMP (count, 1, G_MAXINT);
}

static void
calibrate_imagej (TIFF *tiff, char **lines, LbGeometry *geometry)
{
  const char *unit = find_value (lines, "unit");
  double per_unit[2];
  if (unit == NULL)
    describe_plain (tiff, geometry);
  else
    {
      lb_geometry_set_unit (geometry, unit);
      /* Bio-Formats names micrometres here, yet gives the resolution per centimetre. */
      guint16 resolution_unit = RESUNIT_NONE;
      TIFFGetField (tiff, TIFFTAG_RESOLUTIONUNIT, &resolution_unit);
      gboolean is_per_cm =
          resolution_unit == RESUNIT_CENTIMETER && g_str_equal (geometry->unit, "um");
      if (get_resolution (tiff, per_unit))
        set_spacing_from_resolution (geometry, is_per_cm ? 1e4 : 1, per_unit);
    }
  lb_geometry_set_spacing (geometry, 2, fabs (find_number (lines, "spacing")));
  if (find_value (lines, "tunit") == NULL)
    geometry->frame_interval = fabs (find_number (lines, "finterval"));

  for (int axis = 1; axis < 3; axis++)
    {
      const char *own = find_value (lines, axis == 1 ? "yunit" : "zunit");
      if (own != NULL && unit != NULL && lb_unit_in_meters (unit) > 0)
        lb_geometry_set_spacing (geometry, axis,
                                 geometry->spacing[axis] * lb_unit_in_meters (own)
                                     / lb_unit_in_meters (unit));
    }

  /* Our own line counts only while no other program has changed the calibration around it. */
  const char *line = find_value (lines, LB_TIFF_GEOMETRY_KEY);
  LbGeometry whole;
  if (line != NULL && lb_geometry_parse (&whole, line)
      && fabs (whole.spacing[0] / geometry->spacing[0] - 1) < 1e-3)
    *geometry = whole;
}

static gboolean
is_stored_raw (TIFF *tiff)
{
  LbTiffPage page = lb_tiff_page (tiff);
  guint16 compression = COMPRESSION_NONE;
  TIFFGetField (tiff, TIFFTAG_COMPRESSION, &compression);
  gboolean is_float = page.sample_format == SAMPLEFORMAT_IEEEFP;
  return compression == COMPRESSION_NONE && !TIFFIsTiled (tiff)
         && page.photometric <= PHOTOMETRIC_PALETTE
         && (page.bits == 32 || (!is_float && (page.bits == 8 || page.bits == 16)));
}

static void
describe_imagej (TIFF *tiff, const char *description, guint n_pages, LbTiffStack *stack)
{
  g_auto (GStrv) lines = g_strsplit (description, "\n", -1);
  calibrate_imagej (tiff, lines, &stack->geometry);

  int channels = find_count (lines, "channels"), frames = find_count (lines, "frames");
  int depth = find_count (lines, "slices"), images = find_count (lines, "images");
  if (channels == lb_tiff_page (tiff).samples && (double) depth * frames == images)
    channels = 1;
  if ((double) channels * depth * frames != images)
    {
      channels = frames = 1;
      depth = images;
    }

  /* Programs that take one page from a stack often copy its description too. */
  if (n_pages == 1 && images > 1)
    {
      double page_size = lb_tiff_page_least_size (tiff, G_MAXSIZE);
      double after =
          (double) TIFFGetSizeProc (tiff) (TIFFClientdata (tiff)) - TIFFGetStrileOffset (tiff, 0);
      if (!is_stored_raw (tiff) || after < 2 * page_size || page_size < 1
          || TIFFCurrentDirOffset (tiff) > TIFFGetStrileOffset (tiff, 0))
        return;
      stack->is_contiguous = TRUE;
    }
  else if (n_pages != (guint) images)
    return;

  stack->channels = channels;
  stack->depth = depth;
  stack->frames = frames;
}

static gboolean
describe_lsm (TIFF *tiff, guint n_pages, LbTiffStack *stack)
{
  const TIFFField *field = TIFFFindField (tiff, TAG_ZEISS_LSM, TIFF_ANY);
  guint32 size = 0;
  const guint8 *block;
  if (field == NULL || TIFFFieldDataType (field) != TIFF_BYTE
      || !TIFFGetField (tiff, TAG_ZEISS_LSM, &size, &block) || size < 64)
    return FALSE;

  guint64 depth = lb_read_uint (block + 16, 4, FALSE), frames = lb_read_uint (block + 24, 4, FALSE);
  if (depth * frames == n_pages)
    {
      stack->depth = (int) depth;
      stack->frames = (int) frames;
    }
  for (int axis = 0; axis < 3; axis++)
    {
      guint64 bits = lb_read_uint (block + 40 + 8 * axis, 8, FALSE);
      double meters;
      memcpy (&meters, &bits, sizeof meters);
      if (lb_geometry_set_spacing (&stack->geometry, axis, meters * 1e6))
        lb_geometry_set_unit (&stack->geometry, "um");
    }
  return TRUE;
}

gboolean
lb_tiff_describe_stack (TIFF *tiff, guint n_pages, LbTiffStack *stack)
{
  *stack = (LbTiffStack){ (int) n_pages, 1, 1, stack->pages, .geometry = LB_GEOMETRY_INIT };
  for (guint page = 0; page < n_pages; page++)
    g_array_append_val (stack->pages, page);

  const char *description = "";
  TIFFGetField (tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
  if (g_str_has_prefix (description, "ImageJ="))
    {
      describe_imagej (tiff, description, n_pages, stack);
      return TRUE;
    }
  if (describe_lsm (tiff, n_pages, stack))
    return TRUE;

  describe_plain (tiff, &stack->geometry);
  return lb_ome_describe_stack (description, lb_tiff_page (tiff).samples, n_pages, stack);
}
