#include "io/file-reading.h"

#include "core/units.h"
#include "io/formats/openslide.h"
#include "io/pixel-size.h"

static const LbFormat *
identify (const LbSource *source, GError **error)
{
  const LbFormat *format = lb_needs_openslide (source)
                               ? &lb_format_openslide
                               : lb_format_for_content (source->start, source->size);
  if (format == NULL)
    lb_fail (error, LB_ERROR_FORMAT, _ ("The file is not an image in a known format"));
  return format;
}

static const LbFormat *
open_path (LbSource *source, GError **error)
{
  const LbFormat *of_folder = lb_format_for_folder (source->path);
  if (of_folder != NULL)
    return of_folder;
  return lb_source_open (source, error) ? identify (source, error) : NULL;
}

static void
settle_geometry (const char *path, LbImageInfo *info, LbJob *job)
{
  /* Electron microscopes save any kind of picture, and its scale in a text file. */
  LbGeometry *geometry = &info->geometry;
  if (!lb_geometry_is_calibrated (geometry))
    {
      LbNotedSize size = lb_noted_size_beside (path);
      lb_noted_size_apply (&size, info->extent.width, geometry, job);
    }

  lb_geometry_settle_unit (geometry);
  if (lb_unit_in_meters (geometry->unit) == 0 && !g_str_equal (geometry->unit, "px")
      && !g_str_equal (geometry->unit, LB_UNNAMED_UNIT))
    lb_warn (job, _ ("The file’s unit, “%s”, is no known length, so it only labels the numbers."),
             geometry->unit);
}

LbImage *
lb_read_file (const LbSource *request, GError **error)
{
  g_auto (LbSource) source = *request;
  const LbFormat *format = open_path (&source, error);
  guint index;
  g_autoptr (LbImage) image = NULL;
  if (format != NULL && (format->list != NULL || lb_source_choose (&source, 1, &index, error)))
    image = format->read (&source, error);
  if (lb_source_check_unchanged (&source, error) && image != NULL)
    {
      settle_geometry (source.path, &image->info, source.job);
      return g_steal_pointer (&image);
    }
  lb_blame_reading (error, source.path);
  return NULL;
}

gboolean
lb_open_slide (const char *path, const char *series, LbSlide **slide, LbJob *job, GError **error)
{
  /* Whatever keeps another file from being read, lb_read_image() will say. */
  g_auto (LbSource) source = { path, series, .job = job };
  const LbFormat *format = lb_source_open (&source, NULL) ? identify (&source, NULL) : NULL;
  LbPyramid pyramid;
  LbSlideAccess access = { 0 };
  *slide = NULL;
  if (format != NULL && format->open_slide != NULL
      && !format->open_slide (&source, &pyramid, &access, error))
    return lb_blame_reading (error, path);
  if (access.reader == NULL)
    return TRUE;

  settle_geometry (path, &pyramid.info, job);
  g_autoptr (LbSlide) opened = lb_slide_new (&pyramid, path, access);
  if (MAX (pyramid.info.extent.width, pyramid.info.extent.height) > LB_MAX_SIDE)
    return lb_image_info_check (&pyramid.info, error) || lb_blame_reading (error, path);
  *slide = g_steal_pointer (&opened);
  return TRUE;
}

LbImage *
lb_read_bytes (GBytes *bytes, gboolean wants_labels, LbJob *job, GError **error)
{
  g_auto (LbSource) source = { .wants_labels = wants_labels, .job = job };
  const LbFormat *format =
      lb_source_open_bytes (&source, bytes, error) ? identify (&source, error) : NULL;
  LbImage *image = format ? format->read (&source, error) : NULL;
  if (image != NULL)
    settle_geometry (NULL, &image->info, job);
  return image;
}

static gboolean
list_images (const LbFormat *format, const LbSource *source, GPtrArray *list, GError **error)
{
  if (format->list != NULL)
    return format->list (source, list, error);

  LbImageInfo info;
  if (format->describe == NULL)
    {
      g_autoptr (LbImage) image = format->read (source, error);
      if (image == NULL)
        return FALSE;
      info = image->info;
    }
  else if (!format->describe (source, &info, error))
    return FALSE;
  lb_series_list_add (list, NULL, &info);
  return TRUE;
}

GPtrArray *
lb_list_file (const char *path, LbJob *job, GError **error)
{
  g_auto (LbSource) source = { .path = path, .job = job };
  g_autoptr (GPtrArray) list = lb_series_list_new ();
  const LbFormat *format = open_path (&source, error);
  if (format == NULL || !list_images (format, &source, list, error))
    {
      lb_blame_reading (error, path);
      return NULL;
    }

  g_assert (list->len > 0);
  for (guint i = 0; i < list->len; i++)
    {
      LbSeries *series = list->pdata[i];
      settle_geometry (path, &series->info, NULL);
      if (series->files == NULL)
        series->files = g_strdupv ((char *[]){ (char *) path, NULL });
      if (*series->title == '\0')
        {
          g_free (series->title);
          series->title = g_filename_display_basename (path);
        }
    }
  return g_steal_pointer (&list);
}
