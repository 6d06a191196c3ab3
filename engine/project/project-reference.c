/* How a project names its image, and finds it again. */
#include "io/image-file.h"
#include "io/json.h"
#include "project/project-format.h"

char *
lb_image_checksum (const LbImage *image)
{
  g_autofree char *digest = g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, image->bytes);
  return g_strconcat ("sha256:", digest, NULL);
}

/* With the links of its folder resolved, so that ".." means the same to us and to the system. */
static char *
real_folder_of (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *real = realpath (folder, NULL);
  return g_canonicalize_filename (real ? real : folder, NULL);
}

static char *
relative_path (const char *project_path, const char *image_path)
{
  g_autofree char *from = real_folder_of (project_path);
  g_autofree char *folder = real_folder_of (image_path);
  g_autofree char *name = g_path_get_basename (image_path);
  g_autoptr (GFile) image = g_file_new_build_filename (folder, name, NULL);
  g_autoptr (GFile) ancestor = g_file_new_for_path (from);
  GString *path = g_string_new (NULL);
  while (!g_file_has_prefix (image, ancestor) && g_file_has_parent (ancestor, NULL))
    {
      g_autoptr (GFile) child = ancestor;
      ancestor = g_file_get_parent (child);
      g_string_append (path, "../");
    }
  g_autofree char *rest = g_file_get_relative_path (ancestor, image);
  return g_string_free (g_string_append (path, rest ? rest : ""), FALSE);
}

/* Escaped as in a URI, because a file's name need not be UTF-8. */
static void
set_path (JsonObject *reference, const char *key, const char *path)
{
  g_autofree char *escaped = g_uri_escape_string (path, "/ ", TRUE);
  json_object_set_string_member (reference, key, escaped);
}

static char *
get_path (JsonObject *reference, const char *key)
{
  return g_uri_unescape_string (lb_json_get_string (reference, key), NULL);
}

JsonObject *
lb_reference_describe (const LbProject *project, const char *project_path, const char *checksum)
{
  const LbImageInfo *info = &project->info;
  JsonObject *reference = json_object_new ();
  if (project->image_path != NULL)
    {
      g_autofree char *relative = relative_path (project_path, project->image_path);
      set_path (reference, "relative_path", relative);
      set_path (reference, "path", project->image_path);
    }
  if (checksum != NULL)
    json_object_set_string_member (reference, "checksum", checksum);
  json_object_set_int_member (reference, "width", info->extent.width);
  json_object_set_int_member (reference, "height", info->extent.height);
  json_object_set_int_member (reference, "depth", info->extent.depth);
  json_object_set_int_member (reference, "frames", info->n_time_points);
  lb_json_set_numbers (reference, "spacing", info->geometry.spacing, 3);
  json_object_set_string_member (reference, "unit", info->geometry.unit);
  if (info->geometry.has_orientation)
    {
      double direction[9];
      memcpy (direction, info->geometry.direction, sizeof direction);
      lb_json_set_numbers (reference, "origin", info->geometry.origin, 3);
      lb_json_set_numbers (reference, "direction", direction, 9);
    }
  return reference;
}

gboolean
lb_reference_parse (JsonObject *reference, LbProject *project, GError **error)
{
  LbExtent extent = { (int) lb_json_get_integer (reference, "width", 1, LB_MAX_SIDE, 0),
                      (int) lb_json_get_integer (reference, "height", 1, LB_MAX_SIDE, 0),
                      (int) lb_json_get_integer (reference, "depth", 1, LB_MAX_SIDE, 0) };
  project->info = lb_image_info (extent, 1, LB_SAMPLE_UINT8);
  project->info.n_time_points = (int) lb_json_get_integer (reference, "frames", 1, LB_MAX_SIDE, 0);
  if (!lb_image_info_check (&project->info, NULL))
    return lb_project_damaged (error, "image");

  LbGeometry *geometry = &project->info.geometry;
  double direction[9];
  lb_project_read_spacing (reference, geometry->spacing, geometry->unit);
  geometry->has_orientation = lb_json_get_numbers (reference, "direction", direction, 9)
                              && lb_json_get_numbers (reference, "origin", geometry->origin, 3);
  if (geometry->has_orientation)
    memcpy (geometry->direction, direction, sizeof direction);
  return TRUE;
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

typedef struct
{
  LbProject *project;
  const char *checksum;
  LbJob *job;
  gboolean is_exact;
  GError *obstacle; /* why the first file that exists would not do */
} Search;

/* Keeps the first image of the right size, unless a later one has the right pixels. */
static void
consider (Search *search, const char *path, const char *series)
{
  LbProject *project = search->project;
  g_autoptr (GError) error = NULL;
  g_autoptr (LbImage) image = lb_read_image (path, series, search->job, &error);
  if (image != NULL && !lb_image_info_same_size (&image->info, &project->info))
    {
      g_autofree char *size = lb_extent_to_string (project->info.extent);
      lb_fail (&error, LB_ERROR_INVALID,
               _ ("“%s” is not the size of the project’s image (%s pixels; time points: %d)"), path,
               size, project->info.n_time_points);
    }
  if (error != NULL)
    {
      if (search->obstacle == NULL)
        search->obstacle = g_steal_pointer (&error);
      return;
    }

  g_autofree char *checksum = lb_image_checksum (image);
  search->is_exact = search->checksum == NULL || g_str_equal (checksum, search->checksum);
  if (search->is_exact || project->image == NULL)
    {
      g_clear_pointer (&project->image, lb_image_unref);
      g_free (project->image_path);
      g_free (project->series);
      project->series = g_strdup (series);
      project->image = g_steal_pointer (&image);
      project->image_path = g_canonicalize_filename (path, NULL);
    }
}

/* A DICOM folder's series is told by its checksum, so nothing of its headers need be stored. */
static void
search_path (Search *search, const char *path)
{
  consider (search, path, NULL);
  if (search->is_exact || !g_file_test (path, G_FILE_TEST_IS_DIR))
    return;

  g_autoptr (GPtrArray) all = lb_list_series (path, search->job, NULL);
  for (guint i = 1; all != NULL && i < all->len && !search->is_exact; i++)
    consider (search, path, ((LbSeries *) all->pdata[i])->id);
}

static GPtrArray *
list_places (JsonObject *reference, const char *project_path)
{
  GPtrArray *places = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *folder = real_folder_of (project_path);
  g_autofree char *relative = get_path (reference, "relative_path");
  g_autofree char *absolute = get_path (reference, "path");
  g_autofree char *name = absolute ? g_path_get_basename (absolute) : NULL;
  const char *candidates[] = { relative, absolute, name };
  for (gsize i = 0; i < G_N_ELEMENTS (candidates); i++)
    {
      g_autofree char *place =
          candidates[i] ? g_canonicalize_filename (candidates[i], folder) : NULL;
      if (place != NULL && !g_ptr_array_find_with_equal_func (places, place, g_str_equal, NULL))
        g_ptr_array_add (places, g_steal_pointer (&place));
    }
  return places;
}

gboolean
lb_reference_resolve (JsonObject *reference, const char *project_path, const char *image_path,
                      LbProject *project, LbJob *job, GError **error)
{
  Search search = { project, lb_json_get_string (reference, "checksum"), job };
  g_autoptr (GPtrArray) places = list_places (reference, project_path);
  if (image_path != NULL)
    search_path (&search, image_path);
  for (guint i = 0; image_path == NULL && i < places->len && !search.is_exact; i++)
    if (g_file_test (places->pdata[i], G_FILE_TEST_EXISTS))
      search_path (&search, places->pdata[i]);

  g_autoptr (GError) obstacle = search.obstacle;
  if (!lb_job_check (job, error))
    return FALSE;
  if (project->image != NULL)
    {
      project->info = project->image->info;
      if (!search.is_exact && job != NULL)
        lb_job_warn (job, _ ("The pixels of “%s” are not those that the project was saved with."),
                     project->image_path);
      return TRUE;
    }

  if (obstacle != NULL)
    g_propagate_error (error, g_steal_pointer (&obstacle));
  else if (places->len == 0)
    lb_project_damaged (error, "path");
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("Its image “%s” was not found; put it beside the project"),
                 (char *) places->pdata[0]);
  return FALSE;
}
