#include "io/import/placing.h"
#include "io/import/readers.h"

/* Of each end of a file, to tell its format by. */
#define GLIMPSE_SIZE 65536

static const LbObjectFormat *const formats[] = {
  &lb_objects_geojson,  &lb_objects_coco,   &lb_objects_imagej,
  &lb_objects_itk_snap, &lb_objects_slicer, &lb_objects_dicom,
};

const char *const *
lb_object_file_endings (void)
{
  /* The first are shared with other kinds of file, so that only the content tells. */
  static const char *endings[32] = { "dcm", "json", "txt", "zip" };
  static gsize is_listed;
  if (g_once_init_enter (&is_listed))
    {
      const char **next = endings + g_strv_length ((char **) endings);
      for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
        for (const char *const *ending = formats[i]->endings; *ending != NULL; ending++)
          *next++ = *ending;
      g_once_init_leave (&is_listed, TRUE);
    }
  return endings;
}

static const LbObjectFormat *
find_by_ending (const char *path)
{
  g_autofree char *lower = g_ascii_strdown (path, -1);
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    for (const char *const *ending = formats[i]->endings; *ending != NULL; ending++)
      {
        g_autofree char *suffix = g_strconcat (".", *ending, NULL);
        if (g_str_has_suffix (lower, suffix))
          return formats[i];
      }
  return NULL;
}

/* An image is an image, whatever its name. */
static const LbObjectFormat *
find_format (const LbSource *source)
{
  gsize head = MIN (source->size, GLIMPSE_SIZE), tail = MIN (source->size - head, GLIMPSE_SIZE);
  g_autofree guint8 *glimpse = g_malloc (head + tail);
  if (lb_source_read (source, 0, glimpse, head, NULL)
      && lb_source_read (source, source->size - tail, glimpse + head, tail, NULL))
    for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
      if (formats[i]->sniff (glimpse, head + tail))
        return formats[i];
  if (lb_format_for_content (source->start, MIN (source->size, LB_SNIFF_SIZE)) != NULL)
    return NULL;
  return find_by_ending (source->path);
}

gboolean
lb_is_object_file (const char *path)
{
  g_auto (LbSource) source = { .path = path };
  if (lb_source_open (&source, NULL))
    return find_format (&source) != NULL;
  return !g_file_test (path, G_FILE_TEST_IS_DIR) && find_by_ending (path) != NULL;
}

static gboolean
read_file (const char *path, LbDrawing *drawing, GError **error)
{
  g_auto (LbSource) source = { .path = path, .wants_labels = TRUE, .job = drawing->job };
  if (!lb_source_open (&source, error))
    return FALSE;

  const LbObjectFormat *format = find_format (&source);
  if (format == NULL)
    return lb_fail (error, LB_ERROR_FORMAT, _ ("The file holds no objects in a known format"));
  gboolean is_read = (format->has_helper || lb_source_load (&source, error))
                     && format->read (&source, drawing, error);
  return lb_source_check_unchanged (&source, error) && is_read;
}

static LbImport *
import_drawing (const char *path, LbDrawing *drawing, GError **error)
{
  LbMemoryMark mark = lb_memory_mark ();
  g_autoptr (LbImport) import =
      read_file (path, drawing, error) ? lb_drawing_finish (drawing, error) : NULL;
  if (import != NULL && lb_import_place (import, drawing, error)
      && lb_memory_check_since (mark, error))
    return g_steal_pointer (&import);
  lb_blame_reading (error, path);
  return NULL;
}

LbImport *
lb_import_objects (const char *path, const LbImageInfo *image, const char *image_path, LbJob *job,
                   GError **error)
{
  g_autoptr (LbDrawing) drawing = lb_drawing_new (path, image, image_path, job);
  return import_drawing (path, drawing, error);
}

LbImport *
lb_import_footprints (const char *path, const LbImageInfo *slide, const char *image_path,
                      LbJob *job, GError **error)
{
  g_autoptr (LbDrawing) drawing = lb_drawing_new (path, slide, image_path, job);
  drawing->wants_footprints = TRUE;
  return import_drawing (path, drawing, error);
}
