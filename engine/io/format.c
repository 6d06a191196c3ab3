/* The table of formats. */
#include "io/format.h"

#include "io/formats/scans/scans.h"

#include <errno.h>

/* The desktop's signatures are the weakest. */
static const LbFormat *const picture_formats[] = {
  &lb_format_png,   &lb_format_jpeg,      &lb_format_tiff,    &lb_format_pnm, &lb_format_python,
  &lb_format_video, &lb_format_openslide, &lb_format_desktop, NULL,
};

/* NULL after the last. Scans come first, since a DICOM file's preamble may be a TIFF header. */
static const LbFormat *
nth_format (gsize n)
{
  for (const LbFormat *const *scan = lb_scan_formats; *scan != NULL; scan++, n--)
    if (n == 0)
      return *scan;
  return picture_formats[n];
}

const char *const *
lb_readable_endings (void)
{
  static const char *const endings[] = {
    "png",  "jpg",    "jpeg", "tif",  "tiff", "btf",     "lsm",    "dcm", "dicom", "ima", "nii",
    "hdr",  "nii.gz", "nrrd", "nhdr", "pbm",  "pgm",     "ppm",    "pnm", "pfm",   "bmp", "gif",
    "tga",  "ico",    "webp", "svs",  "stk",  "czi",     "nd2",    "lif", "dm3",   "dm4", "mrc",
    "mrcs", "avi",    "mov",  "mp4",  "mkv",  "webm",    "mpg",    "wmv", "mha",   "mhd", "ndpi",
    "mrxs", "scn",    "bif",  "vms",  "vmu",  "svslide", "qptiff", NULL
  };
  return endings;
}

const LbFormat *
lb_format_for_content (const guint8 *data, gsize size)
{
  for (gsize i = 0; nth_format (i) != NULL; i++)
    if (nth_format (i)->sniff (data, MIN (size, LB_SNIFF_SIZE)))
      return nth_format (i);
  return NULL;
}

const LbFormat *
lb_format_for_path (const char *path, const char **ending)
{
  g_autofree char *lower = g_ascii_strdown (path, -1);
  for (gsize i = 0; nth_format (i) != NULL; i++)
    for (const char *const *own = nth_format (i)->endings; *own != NULL; own++)
      if (g_str_has_suffix (lower, *own))
        {
          if (ending != NULL)
            *ending = *own;
          return nth_format (i);
        }
  return NULL;
}

const LbFormat *
lb_format_for_folder (const char *path)
{
  gboolean is_folder = g_file_test (path, G_FILE_TEST_IS_DIR);
  for (gsize i = 0; is_folder && nth_format (i) != NULL; i++)
    if (nth_format (i)->sniff_folder != NULL && nth_format (i)->sniff_folder (path))
      return nth_format (i);
  return NULL;
}

static const LbFormat *
sniff_file (const char *path)
{
  g_auto (LbSource) source = { .path = path };
  return lb_source_open (&source, NULL) ? lb_format_for_content (source.start, source.size) : NULL;
}

gboolean
lb_looks_like_image (const char *path)
{
  return sniff_file (path) != NULL || lb_format_for_folder (path) != NULL;
}

gboolean
lb_looks_like_dicom (const char *path)
{
  return sniff_file (path) == &lb_format_dicom;
}

gboolean
lb_sink_write (const LbSink *sink, gconstpointer data, gsize size, GError **error)
{
  return fwrite (data, 1, size, sink->file) == size || lb_fail_errno (error, errno);
}
