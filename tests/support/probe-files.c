/* The private side of reading and writing images, for tests/support/files.py. */
#include "core/labels.h"
#include "io/calibration.h"
#include "io/image-file.h"
#include "io/python-readers.h"

LB_PUBLIC LbImage *lb_probe_read (const char *path, const char *how, const char *series, LbJob *job,
                                  GError **error);
LB_PUBLIC char *lb_probe_describe (LbImage *image);
LB_PUBLIC gboolean lb_probe_write_labels (LbImage *labels, LbImage *source, const char *path,
                                          GError **error);
LB_PUBLIC char *lb_probe_list_series (const char *folder, GError **error);
LB_PUBLIC char *lb_probe_install_readers (LbJob *job, GError **error);

LbImage *
lb_probe_read (const char *path, const char *how, const char *series, LbJob *job, GError **error)
{
  if (g_str_equal (how, "labels"))
    return lb_read_labels (path, series, job, error);
  if (g_str_equal (how, "mask"))
    return lb_read_mask (path, NULL, error);
  if (g_str_equal (how, "seeds"))
    {
      g_autoptr (LbImage) map = lb_read_labels (path, series, job, error);
      g_autoptr (LbTileMap) seeds =
          map ? lb_strokes_from_image (map, !map->info.display.is_indexed, error) : NULL;
      return seeds ? lb_labels_to_image (seeds, NULL, error) : NULL;
    }
  if (g_str_equal (how, "bytes"))
    {
      g_autoptr (GFile) file = g_file_new_for_path (path);
      g_autoptr (GBytes) bytes = g_file_load_bytes (file, NULL, NULL, error);
      return bytes ? lb_decode_image (bytes, error) : NULL;
    }
  return lb_read_image (path, series, job, error);
}

/* The display hints, then the geometry. */
char *
lb_probe_describe (LbImage *image)
{
  const LbDisplayHints *hints = &image->info.display;
  g_autofree char *geometry = lb_geometry_to_text (&image->info.geometry);
  return g_strdup_printf ("%d %d %d %ld %ld %s", hints->is_color, hints->inverted, hints->is_ct,
                          lround (hints->window_low), lround (hints->window_high), geometry);
}

gboolean
lb_probe_write_labels (LbImage *labels, LbImage *source, const char *path, GError **error)
{
  g_autoptr (LbTileMap) map = lb_labels_from_image (labels, error);
  g_autoptr (LbImage) image = map ? lb_labels_to_image (map, &source->info.geometry, error) : NULL;
  g_autoptr (LbStaging) staging = lb_staging_new ();
  return image != NULL && lb_stage_image (staging, path, image, LB_CONTENT_LABELS, NULL, error)
         && lb_staging_commit (staging, error);
}

char *
lb_probe_list_series (const char *folder, GError **error)
{
  g_autoptr (GPtrArray) list = lb_list_series (folder, NULL, error);
  GString *text = g_string_new (NULL);
  for (guint i = 0; list != NULL && i < list->len; i++)
    {
      const LbSeries *series = list->pdata[i];
      const LbImageInfo *info = &series->info;
      g_autofree char *title = g_strdelimit (g_strdup (series->title), "\t\n", ' ');
      g_string_append_printf (text, "%s\t%s\t%d %d %d %d %d\n", series->id, title,
                              info->n_time_points, info->extent.depth, info->extent.height,
                              info->extent.width, info->channels);
    }
  return g_string_free (text, FALSE);
}

/* Returns their interpreter. */
char *
lb_probe_install_readers (LbJob *job, GError **error)
{
  return lb_python_readers_install (job, error) ? lb_python_readers_interpreter () : NULL;
}
