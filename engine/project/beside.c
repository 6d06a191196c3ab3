#include "project/beside.h"

#include "io/folder.h"

static char *
name_beside (const char *image_path, int choice)
{
  g_autofree char *folder = g_path_get_dirname (image_path);
  g_autofree char *stem = lb_path_stem (image_path);
  if (choice == 0)
    return g_strconcat (folder, G_DIR_SEPARATOR_S, stem, LB_PROJECT_ENDING, NULL);
  if (choice == 1)
    return g_strconcat (image_path, LB_PROJECT_ENDING, NULL);
  return g_strdup_printf ("%s-%d" LB_PROJECT_ENDING, image_path, choice);
}

char *
lb_project_name_beside (const char *image_path)
{
  for (int choice = 0;; choice++)
    {
      g_autofree char *path = name_beside (image_path, choice);
      if (!g_file_test (path, G_FILE_TEST_EXISTS))
        return g_steal_pointer (&path);
    }
}

/* Newest first. Either of the first two names may be free while a later one is taken; the numbers
 * have no gaps. */
static GPtrArray *
list_beside (const char *image_path)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  for (int choice = 0;; choice++)
    {
      g_autofree char *path = name_beside (image_path, choice);
      gboolean exists = g_file_test (path, G_FILE_TEST_EXISTS);
      if (!exists && choice >= 2)
        break;
      if (exists && !g_ptr_array_find_with_equal_func (paths, path, g_str_equal, NULL))
        g_ptr_array_insert (paths, 0, g_steal_pointer (&path));
    }
  g_ptr_array_sort (paths, lb_compare_paths_by_age);
  return paths;
}

GStrv
lb_project_list_beside (const char *image_path, GError **error)
{
  g_autoptr (GPtrArray) paths = list_beside (image_path);
  g_autoptr (GStrvBuilder) found = g_strv_builder_new ();
  for (guint i = 0; i < paths->len; i++)
    {
      GError *failure = NULL;
      if (lb_project_names_image (paths->pdata[i], image_path, NULL, &failure))
        g_strv_builder_add (found, paths->pdata[i]);
      if (failure != NULL)
        {
          g_propagate_error (error, failure);
          return NULL;
        }
    }
  return g_strv_builder_end (found);
}

LbSegmentation *
lb_project_read_beside (const char *image_path, const char *series, LbKnownFile *file, LbJob *job)
{
  g_autoptr (GPtrArray) paths = list_beside (image_path);
  LbSegmentation *found = NULL;
  for (guint i = 0; i < paths->len; i++)
    {
      const char *path = paths->pdata[i];
      g_autoptr (GError) error = NULL;
      g_autofree char *name = g_filename_display_basename (path);
      gboolean belongs = lb_project_names_image (path, image_path, series, &error);
      if (belongs && found != NULL)
        lb_job_warn (job, _ ("“%s” holds earlier work on this image."), name);
      else if (belongs)
        {
          g_autofree char *digest = lb_file_digest (path);
          g_autoptr (LbSegmentation) read = lb_project_read (path, image_path, NULL, job, &error);
          if (read != NULL && (series == NULL || g_strcmp0 (series, read->series) == 0))
            {
              found = g_steal_pointer (&read);
              lb_known_file_set (file, path, digest);
            }
        }
      if (error != NULL && lb_job_check (job, NULL))
        lb_job_warn (job, "%s", error->message);
    }
  return found;
}
