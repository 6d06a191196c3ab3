#include "io/formats/tiff/instruments.h"

#include "core/units.h"
#include "io/settings-text.h"

#define TAG_ZEISS_SEM 34118
#define TAG_FEI_OLD 34680
#define TAG_FEI 34682
#define TAG_FEI_XML 34683
#define TAG_WINDOWS_COMMENT 40092
#define TAG_TESCAN 50431
/* Of x; those of y and z follow. */
#define TAG_GATAN_UNIT 65003
#define TAG_GATAN_SCALE 65009

/* Zeiss states sizes for an image of so many columns, whatever it stores. */
#define ZEISS_COLUMNS 1024

static LbNotedSize
parse_fei_settings (const char *text)
{
  /* Each beam has a section too, and the one that was not scanning may come first. */
  const char *scan = text ? strstr (text, "[Scan]") : NULL;
  scan = scan ? scan : text;
  return (LbNotedSize){ { lb_setting_number (scan, "PixelWidth"),
                          lb_setting_number (scan, "PixelHeight") },
                        lb_setting_number (text, "ResolutionX") };
}

/* The number in the first element that starts with @opening, times its unit if it has one. */
static double
element_number (const char *xml, const char *opening)
{
  const char *start = xml ? strstr (xml, opening) : NULL, *end = start ? strchr (start, '>') : NULL;
  if (end == NULL)
    return 0;
  const char *unit = g_strstr_len (start, end - start, " unit=\"");
  g_autofree char *name = unit ? g_strndup (unit + 7, strcspn (unit + 7, "\"")) : NULL;
  return g_ascii_strtod (end + 1, NULL) * (name ? lb_unit_in_meters (name) : 1);
}

static LbNotedSize
read_fei (LbTiffFile *file, guint page)
{
  for (int tag = TAG_FEI; tag >= TAG_FEI_OLD; tag -= 2)
    {
      g_autofree char *text = lb_tiff_tag_text (file, page, tag);
      LbNotedSize size = parse_fei_settings (text);
      if (size.meters[0] > 0)
        return size;
    }

  g_autofree char *xml = lb_tiff_tag_text (file, page, TAG_FEI_XML);
  const char *sizes = xml ? strstr (xml, "<PixelSize>") : NULL;
  return (LbNotedSize){
    { sizes ? element_number (sizes, "<X ") : element_number (xml, "<pixelWidth "),
      sizes ? element_number (sizes, "<Y ") : element_number (xml, "<pixelHeight ") }
  };
}

static LbNotedSize
read_zeiss (LbTiffFile *file, guint page)
{
  g_autofree char *text = lb_tiff_tag_text (file, page, TAG_ZEISS_SEM);
  if (text == NULL)
    return (LbNotedSize){ 0 };

  /* The fourth line has more digits than the named values, which depend on the version. */
  double width = lb_tiff_file_page (file, page)->layout.width;
  g_auto (GStrv) lines = g_strsplit (text, "\n", 5);
  double precise = g_strv_length (lines) > 3 ? g_ascii_strtod (lines[3], NULL) : 0;
  if (!(precise > 0 && precise < 1e-2))
    precise = lb_setting_length (text, "Pixel Size");
  precise *= ZEISS_COLUMNS / width;

  double stated = lb_setting_length (text, "Image Pixel Size");
  if (stated <= 0)
    stated = lb_setting_length (text, "Width") / width;
  return (LbNotedSize){ { stated <= 0 || fabs (precise / stated - 1) < 0.002 ? precise : stated } };
}

/* The tag points at a header of 60 bytes, then a table whose entry of kind 1 points at the scale.
 */
static LbNotedSize
read_olympus (LbTiffFile *file, guint page)
{
  LbTiffTag tag;
  char magic[4];
  if (!lb_tiff_find_tag (file, page, LB_TIFF_TAG_OLYMPUS_SIS, &tag))
    return (LbNotedSize){ 0 };
  guint64 header = tag.count == 1 ? lb_tiff_uint_at (file, tag.offset, 4) : tag.offset;
  if (!lb_source_read (file->source, header, magic, 4, NULL) || memcmp (magic, "SIS0", 4) != 0)
    return (LbNotedSize){ 0 };

  for (guint64 i = 0, count = lb_tiff_uint_at (file, header + 58, 2); i < MIN (count, 256); i++)
    if (lb_tiff_uint_at (file, header + 60 + 8 * i, 2) == 1)
      {
        guint64 scale = lb_tiff_uint_at (file, header + 64 + 8 * i, 4);
        double unit = pow (10, (gint16) lb_tiff_uint_at (file, scale + 10, 2));
        double x = lb_tiff_double_at (file, scale + 12), y = lb_tiff_double_at (file, scale + 20);
        /* An image that was never calibrated has pixels of one metre. */
        if (x * unit < 1)
          return (LbNotedSize){ { x * unit, y * unit } };
      }
  return (LbNotedSize){ 0 };
}

/* Hitachi's and TESCAN's settings lie in the image as well as beside it. */
static LbNotedSize
read_settings (LbTiffFile *file, guint page)
{
  g_autofree char *comment = lb_tiff_tag_text (file, page, TAG_WINDOWS_COMMENT);
  if (lb_setting_number (comment, "Magnification") > 0
      && lb_setting_number (comment, "PixelSize") > 0)
    return (LbNotedSize){ { lb_setting_number (comment, "PixelSize") * 1e-9 },
                          lb_setting_number (comment, "DataSize") };
  g_autofree char *tescan = lb_tiff_tag_text (file, page, TAG_TESCAN);
  if (tescan != NULL)
    return (LbNotedSize){ { lb_setting_number (tescan, "PixelSizeX"),
                            lb_setting_number (tescan, "PixelSizeY") } };
  return lb_noted_size_parse (comment);
}

static LbNotedSize
read_description (LbTiffFile *file, guint page)
{
  LbTiffTag tag;
  /* OME's may run to megabytes, and would be read for each of its images. */
  if (!lb_tiff_find_tag (file, page, TIFFTAG_IMAGEDESCRIPTION, &tag) || tag.count > 1 << 16)
    return (LbNotedSize){ 0 };
  g_autofree char *text = lb_tiff_tag_text (file, page, TIFFTAG_IMAGEDESCRIPTION);
  if (text != NULL && g_str_has_prefix (text, "Aperio"))
    return (LbNotedSize){ { lb_setting_number (text, "MPP") * 1e-6 } };
  return lb_noted_size_parse (text);
}

static gboolean
read_gatan (LbTiffFile *file, guint page, LbGeometry *geometry)
{
  g_autofree char *unit = lb_tiff_tag_text (file, page, TAG_GATAN_UNIT);
  LbTiffTag tag;
  if (unit == NULL || *unit == '\0' || !lb_tiff_find_tag (file, page, TAG_GATAN_SCALE, &tag)
      || tag.type != TIFF_DOUBLE)
    return FALSE;

  lb_geometry_set_unit (geometry, unit);
  for (int axis = 0; axis < 3; axis++)
    {
      g_autofree char *own = lb_tiff_tag_text (file, page, TAG_GATAN_UNIT + axis);
      double factor = own == NULL ? axis < 2
                      : g_str_equal (own, unit)
                          ? 1
                          : lb_unit_in_meters (own) / lb_unit_in_meters (unit);
      if (lb_tiff_find_tag (file, page, TAG_GATAN_SCALE + axis, &tag) && tag.type == TIFF_DOUBLE)
        lb_geometry_set_spacing (geometry, axis, lb_tiff_double_at (file, tag.offset) * factor);
    }
  return TRUE;
}

/* The resolution of JEOL's transmission microscopes is their camera's, behind the magnification. A
 * diffraction pattern has none, and no lengths. */
static gboolean
read_jeol_tem (LbTiffFile *file, guint page, const double per_meter[2], LbGeometry *geometry)
{
  g_autofree char *make = lb_tiff_tag_text (file, page, TIFFTAG_MAKE);
  g_autofree char *xml = make && g_str_has_prefix (make, "JEOL")
                             ? lb_tiff_tag_text (file, page, TIFFTAG_IMAGEDESCRIPTION)
                             : NULL;
  const char *optics = xml ? strstr (xml, "ImageFormingSystem") : NULL;
  if (optics == NULL)
    return FALSE;

  double magnification = element_number (optics, "SelectorValue");
  if (strstr (optics, "ModeString>MAG") != NULL && strstr (xml, "eosTEM") != NULL
      && magnification > 0)
    lb_geometry_set_pixel_meters (geometry, 1 / (per_meter[0] * magnification),
                                  1 / (per_meter[1] * magnification));
  return TRUE;
}

LbNotedSize
lb_tiff_find_pixel_size (LbTiffFile *file, guint page, LbGeometry *geometry)
{
  static LbNotedSize (*const makers[]) (LbTiffFile *, guint) = {
    read_fei, read_zeiss, read_olympus, read_settings, read_description,
  };
  for (gsize i = 0; i < G_N_ELEMENTS (makers); i++)
    {
      LbNotedSize size = makers[i](file, page);
      if (size.meters[0] > 0)
        return size;
    }

  double per_unit[2];
  guint16 unit;
  if (read_gatan (file, page, geometry))
    return (LbNotedSize){ 0 };
  if (lb_tiff_file_resolution (file, page, per_unit, &unit) && unit != RESUNIT_NONE)
    {
      double meters = unit == RESUNIT_INCH ? 0.0254 : 0.01;
      if (!read_jeol_tem (file, page, (double[]){ per_unit[0] / meters, per_unit[1] / meters },
                          geometry))
        lb_geometry_consider_resolution (geometry, per_unit, unit == RESUNIT_INCH);
    }
  return lb_noted_size_beside (file->source->path);
}
