#include "core/json.h"
#include "core/scratch.h"
#include "project/project-format.h"

#include <stdio.h>

const char *const lb_project_map_keys[LB_N_MAPS] = {
  [LB_MAP_STROKES] = "strokes",         [LB_MAP_START] = "start",
  [LB_MAP_LABELS] = "labels",           [LB_MAP_SOLVED_STROKES] = "answered",
  [LB_MAP_BASE_LABELS] = "base_labels", [LB_MAP_BASE_SOLVED_STROKES] = "base_answered",
  [LB_MAP_BASE_START] = "base_start",   [LB_MAP_DRAWN] = "drawn",
};

const char *const lb_project_pending_names[] = { "nothing", "correction", "rerun" };
const char *const lb_project_doubt_names[] = { "link", "division", "appears", "vanishes",
                                               "guessed" };

gboolean
lb_is_project_ending (const char *path)
{
  g_autofree char *lower = g_ascii_strdown (path, -1);
  return g_str_has_suffix (lower, LB_PROJECT_ENDING);
}

gboolean
lb_looks_like_project (const char *path)
{
  /* A zip file begins with a header of 30 bytes and the name of its first entry. */
  char head[30 + sizeof LB_PROJECT_INDEX - 1] = "";
  FILE *file = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? fopen (path, "rbe") : NULL;
  gboolean matches = file != NULL && fread (head, sizeof head, 1, file) == 1
                     && memcmp (head, "PK\3\4", 4) == 0
                     && memcmp (head + 30, LB_PROJECT_INDEX, sizeof head - 30) == 0;
  if (file != NULL)
    (void) fclose (file);
  return matches || lb_is_project_ending (path);
}

gboolean
lb_project_damaged (GError **error, const char *key)
{
  return lb_fail (error, LB_ERROR_FORMAT, _ ("Its entry “%s” is missing or damaged"), key);
}

char *
lb_image_checksum (const LbImage *image)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  gsize size = g_bytes_get_size (image->bytes), step = 1 << 20;
  for (gsize done = 0; done < size; done += step)
    {
      g_checksum_update (checksum, (const guint8 *) image->data + done,
                         (gssize) MIN (step, size - done));
      lb_scratch_trim ();
    }
  return g_strconcat ("sha256:", g_checksum_get_string (checksum), NULL);
}

void
lb_project_read_spacing (JsonObject *object, double spacing[3], char unit[16])
{
  double values[3];
  const char *name = lb_json_get_string (object, "unit");
  if (name != NULL && *name != '\0' && strlen (name) < 16
      && lb_json_get_numbers (object, "spacing", values, 3) && values[0] > 0 && values[1] > 0
      && values[2] > 0 && isfinite (values[0] + values[1] + values[2]))
    {
      memcpy (spacing, values, sizeof values);
      g_strlcpy (unit, name, 16);
    }
}

void
lb_project_set_path (JsonObject *object, const char *key, const char *path)
{
  g_autofree char *escaped = g_uri_escape_string (path, "/ ", TRUE);
  json_object_set_string_member (object, key, escaped);
}

char *
lb_project_get_path (JsonObject *object, const char *key)
{
  return g_uri_unescape_string (lb_json_get_string (object, key), NULL);
}
