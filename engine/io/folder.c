#include "io/folder.h"

#include "io/image-file.h"

#include <glib/gstdio.h>
#include <stdint.h>

/* Not the locale's collation, so that a folder has one order for everyone. */
int
lb_compare_paths_by_name (gconstpointer a, gconstpointer b)
{
  const char *first = *(char *const *) a, *second = *(char *const *) b;
  g_autofree char *first_lower = g_ascii_strdown (first, -1);
  g_autofree char *second_lower = g_ascii_strdown (second, -1);
  int order = strverscmp (first_lower, second_lower);
  return order != 0 ? order : strcmp (first, second);
}

GStrv
lb_folder_list_images (const char *folder)
{
  GPtrArray *paths = g_ptr_array_new ();
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      if (name[0] != '.' && lb_looks_like_image (path))
        g_ptr_array_add (paths, g_steal_pointer (&path));
    }
  g_ptr_array_sort (paths, lb_compare_paths_by_name);
  g_ptr_array_add (paths, NULL);
  return (GStrv) g_ptr_array_free (paths, FALSE);
}

char *
lb_path_stem (const char *path)
{
  char *name = g_path_get_basename (path);
  gboolean is_packed;
  do
    {
      char *dot = strrchr (name, '.');
      if (dot == NULL || dot == name)
        break;
      is_packed = g_ascii_strcasecmp (dot, ".gz") == 0;
      *dot = '\0';
    }
  while (is_packed);
  return name;
}

char *
lb_path_identify (const char *path)
{
  GStatBuf status;
  if (g_stat (path, &status) != 0)
    return NULL;
  return g_strdup_printf ("%ju:%ju", (uintmax_t) status.st_dev, (uintmax_t) status.st_ino);
}

GStrv
lb_path_list_renamed (const char *path)
{
  g_autoptr (GStrvBuilder) found = g_strv_builder_new ();
  g_autofree char *parent = g_canonicalize_filename (path, NULL);
  g_autofree char *whole = g_strdup (parent);
  gsize gone_length = strlen (whole);
  while (*parent != '\0' && !g_file_test (parent, G_FILE_TEST_EXISTS))
    {
      gone_length = strlen (parent);
      *strrchr (parent, G_DIR_SEPARATOR) = '\0';
    }

  const char *rest = whole + gone_length;
  g_autoptr (GDir) dir = *rest != '\0' && *parent != '\0' ? g_dir_open (parent, 0, NULL) : NULL;
  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *candidate = g_build_filename (parent, name, rest, NULL);
      if (g_file_test (candidate, G_FILE_TEST_EXISTS))
        g_strv_builder_add (found, candidate);
    }
  return g_strv_builder_end (found);
}

static double
time_written (const char *path)
{
  GStatBuf status;
  if (g_stat (path, &status) != 0)
    return 0;
  return (double) status.st_mtim.tv_sec + (double) status.st_mtim.tv_nsec / 1e9;
}

int
lb_compare_paths_by_age (gconstpointer a, gconstpointer b)
{
  double first = time_written (*(char *const *) a), second = time_written (*(char *const *) b);
  return (first < second) - (first > second);
}
