#include "io/import/readers.h"

#include <errno.h>
#include <unistd.h>

static const LbObjectFormat *const formats[] = {
  &lb_objects_geojson,
};

const char *const *
lb_object_file_endings (void)
{
  static const char *endings[G_N_ELEMENTS (formats) * G_N_ELEMENTS (formats[0]->endings)];
  static gsize is_listed;
  if (g_once_init_enter (&is_listed))
    {
      const char **next = endings;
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

/* @content is NULL where the file cannot be read. */
static const LbObjectFormat *
find_format (GBytes *content, const char *path)
{
  gsize size = 0;
  const guint8 *data = content ? g_bytes_get_data (content, &size) : NULL;
  for (gsize i = 0; size > 0 && i < G_N_ELEMENTS (formats); i++)
    if (formats[i]->sniff (data, size))
      return formats[i];
  return size > 0 && lb_format_for_content (data, size) ? NULL : find_by_ending (path);
}

static GBytes *
map_file (const char *path, GError **error)
{
  if (access (path, R_OK) != 0)
    {
      lb_fail_errno (error, errno);
      return NULL;
    }
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    {
      lb_fail (error, LB_ERROR_FORMAT, _ ("It is not a regular file"));
      return NULL;
    }
  g_autoptr (GMappedFile) mapped = g_mapped_file_new (path, FALSE, error);
  return mapped ? g_mapped_file_get_bytes (mapped) : NULL;
}

gboolean
lb_is_object_file (const char *path)
{
  g_autoptr (GBytes) content = map_file (path, NULL);
  return !g_file_test (path, G_FILE_TEST_IS_DIR) && find_format (content, path) != NULL;
}

static gboolean
read_file (const char *path, LbDrawing *drawing, GError **error)
{
  g_autoptr (GBytes) content = map_file (path, error);
  if (content == NULL)
    return FALSE;

  LbSource source = { .path = path, .wants_labels = TRUE, .job = drawing->job };
  source.data = g_bytes_get_data (content, &source.size);
  if (source.size == 0)
    return lb_fail (error, LB_ERROR_FORMAT, _ ("The file is empty"));

  const LbObjectFormat *format = find_format (content, path);
  if (format == NULL)
    return lb_fail (error, LB_ERROR_FORMAT, _ ("The file holds no objects in a known format"));
  return format->read (&source, drawing, error);
}

LbImport *
lb_import_objects (const char *path, const LbImageInfo *image, const char *image_path, LbJob *job,
                   GError **error)
{
  g_autoptr (LbDrawing) drawing = lb_drawing_new (path, image, image_path, job);
  LbImport *import = read_file (path, drawing, error) ? lb_drawing_finish (drawing, error) : NULL;
  if (import == NULL)
    lb_blame_reading (error, path);
  return import;
}
