#include "io/formats/openslide.h"

#include "io/formats/tiff/file.h"
#include "io/helper-client.h"

#define TAG_HAMAMATSU_FORMAT 65420
#define TILE_BYTES ((gsize) LB_OPENSLIDE_TILE * LB_OPENSLIDE_TILE * 3)

static gboolean
sniff (const guint8 *data, gsize size)
{
  return g_strstr_len ((const char *) data, (gssize) MIN (size, 64), "Virtual Microscope Specimen]")
         != NULL;
}

static gboolean
tag_holds (const LbTiffFile *file, int code, const char *words)
{
  g_autofree char *text = lb_tiff_tag_text (file, 0, code);
  return text != NULL && strstr (text, words) != NULL;
}

/* These overlap their tiles, pad their levels, or use a compression that libtiff lacks. */
static gboolean
is_scanners_tiff (const LbSource *source)
{
  g_autoptr (LbTiffFile) file = lb_tiff_file_glance (source);
  LbTiffTag tag;
  if (file == NULL || !lb_tiff_file_page (file, 0)->is_tiled)
    return file != NULL && lb_tiff_find_tag (file, 0, TAG_HAMAMATSU_FORMAT, &tag);

  guint16 compression = COMPRESSION_NONE;
  TIFFGetField (file->tiff, TIFFTAG_COMPRESSION, &compression);
  if (compression == 33003 || compression == 33005)
    return tag_holds (file, TIFFTAG_IMAGEDESCRIPTION, "Aperio")
           && !tag_holds (file, TIFFTAG_IMAGEDESCRIPTION, "<OME");
  return tag_holds (file, TIFFTAG_IMAGEDESCRIPTION, "www.leica-microsystems.com/scn/")
         || tag_holds (file, TIFFTAG_IMAGEDESCRIPTION, "ObjectType=\"DPUfsImport\"")
         || tag_holds (file, TIFFTAG_XMLPACKET, "<iScan")
         || tag_holds (file, TIFFTAG_SOFTWARE, "MedScan");
}

static gboolean
has_ending (const char *path, const char *ending)
{
  gsize length = strlen (path);
  return length > strlen (ending)
         && g_ascii_strcasecmp (path + length - strlen (ending), ending) == 0;
}

gboolean
lb_needs_openslide (const LbSource *source)
{
  if (source->path == NULL || g_strcmp0 (source->series, LB_SERIES_OF_PAGES) == 0)
    return FALSE;
  /* Beyond 4 GiB an NDPI file is no sound TIFF, and its first page cannot be found. */
  if (lb_tiff_sniff (source->start, source->size))
    return has_ending (source->path, ".ndpi") || is_scanners_tiff (source);
  return has_ending (source->path, ".mrxs") || has_ending (source->path, ".svslide")
         || sniff (source->start, source->size);
}

static gboolean
is_sound (const LbPyramid *pyramid)
{
  LbExtent extent = pyramid->info.extent;
  gboolean sound = pyramid->n_levels >= 1 && pyramid->n_levels <= LB_MAX_SLIDE_LEVELS
                   && extent.depth == 1 && pyramid->info.n_time_points == 1
                   && pyramid->info.channels == 3 && pyramid->info.type == LB_SAMPLE_UINT8;
  for (int i = 0; sound && i < pyramid->n_levels; i++)
    {
      LbSlideLevel level = pyramid->levels[i];
      sound = level.width >= 1 && level.width <= extent.width && level.height >= 1
              && level.height <= extent.height && level.tile_width == LB_OPENSLIDE_TILE
              && level.tile_height == LB_OPENSLIDE_TILE;
    }
  return sound;
}

static LbHelper *
start (const char *path, LbPyramid *pyramid, GError **error)
{
  g_autofree char *program = lb_helper_require ("slide", _ ("slide"), error);
  g_autoptr (LbHelper) helper =
      program ? lb_helper_start_server ((const char *[]){ program, LB_VERSION, path, NULL },
                                        _ ("slide"), error)
              : NULL;
  LbHelperReply reply;
  if (helper == NULL || !lb_helper_next (helper, &reply, error)
      || !lb_helper_receive (helper, pyramid, sizeof *pyramid, error))
    return NULL;

  pyramid->info.geometry = reply.info.geometry;
  return is_sound (pyramid) || lb_fail_damaged (error, _ ("slide"), NULL)
             ? g_steal_pointer (&helper)
             : NULL;
}

static gpointer
open_handle (gconstpointer path, GError **error)
{
  return start (path, &(LbPyramid){ 0 }, error);
}

static gboolean
read_tile (gpointer helper, int level, int column, int row, guint8 *to, GError **error)
{
  LbHelperReply reply;
  return lb_helper_ask (helper, &(LbTileRequest){ level, column, row }, sizeof (LbTileRequest),
                        error)
         && lb_helper_next (helper, &reply, error)
         && lb_helper_receive (helper, to, TILE_BYTES, error);
}

static gboolean
open_slide (const LbSource *source, LbPyramid *pyramid, LbSlideAccess *access, GError **error)
{
  static const LbSlideReader reader = { open_handle, (GDestroyNotify) lb_helper_stop, read_tile,
                                        g_free };
  guint index;
  g_autofree char *path = g_canonicalize_filename (source->path, NULL);
  LbHelper *helper =
      lb_source_choose (source, 1, &index, error) ? start (path, pyramid, error) : NULL;
  if (helper != NULL)
    *access = (LbSlideAccess){ &reader, g_steal_pointer (&path), helper };
  return helper != NULL;
}

static gboolean
describe (const LbSource *source, LbImageInfo *info, GError **error)
{
  LbPyramid pyramid;
  g_autoptr (LbHelper) helper = start (source->path, &pyramid, error);
  if (helper != NULL)
    *info = pyramid.info;
  return helper != NULL;
}

static LbImage *
read_whole (const LbSource *source, GError **error)
{
  LbPyramid pyramid;
  LbSlideAccess access;
  if (!open_slide (source, &pyramid, &access, error))
    return NULL;
  g_autoptr (LbSlide) slide = lb_slide_new (&pyramid, NULL, access);
  return lb_slide_read (slide, (LbPortion){ lb_box_whole (pyramid.info.extent), 1 },
                        source->job ? lb_job_get_cancellable (source->job) : NULL, error);
}

const LbFormat lb_format_openslide = { sniff, read_whole, .describe = describe,
                                       .open_slide = open_slide };
