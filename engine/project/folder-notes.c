#include "project/folder-notes.h"

#include "io/atomic-file.h"

#include <stdlib.h>

#define HEAD "Levelbrush"
#define NOTES "Notes"
#define VERSION 1

static char *
shared_path (const char *folder)
{
  return g_build_filename (folder, LB_FOLDER_NOTES_NAME, NULL);
}

static char *
private_path (const char *folder)
{
  g_autofree char *real = realpath (folder, NULL);
  g_autofree char *name =
      g_compute_checksum_for_string (G_CHECKSUM_SHA256, real ? real : folder, -1);
  return g_build_filename (g_get_user_data_dir (), "levelbrush", "folders", name, NULL);
}

/* A missing file is empty notes. */
static GKeyFile *
read_notes (const char *path, GError **error)
{
  g_autoptr (GKeyFile) notes = g_key_file_new ();
  g_autofree char *name = g_filename_display_name (path);
  if (g_file_test (path, G_FILE_TEST_EXISTS)
      && !g_key_file_load_from_file (notes, path, G_KEY_FILE_KEEP_COMMENTS, error))
    {
      g_prefix_error (error, "%s: ", name);
      return NULL;
    }
  if (g_key_file_get_integer (notes, HEAD, "version", NULL) > VERSION)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                   _ ("“%s” was written by a newer version of Levelbrush."), name);
      return NULL;
    }
  return g_steal_pointer (&notes);
}

static GStrv
read_key (const char *path, const char *key)
{
  g_autoptr (GKeyFile) notes = read_notes (path, NULL);
  return notes ? g_key_file_get_string_list (notes, NOTES, key, NULL, NULL) : NULL;
}

static gboolean
write_key (const char *path, const char *key, const char *const *values, GError **error)
{
  static GMutex lock;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  g_autoptr (GKeyFile) notes = read_notes (path, error);
  if (notes == NULL)
    return FALSE;
  if (values == NULL && !g_key_file_remove_key (notes, NOTES, key, NULL))
    return TRUE;

  g_key_file_set_integer (notes, HEAD, "version", VERSION);
  if (values != NULL)
    g_key_file_set_string_list (notes, NOTES, key, values, g_strv_length ((GStrv) values));
  gsize size;
  g_autofree char *text = g_key_file_to_data (notes, &size, NULL);
  return lb_write_atomically (path, text, size, error);
}

/* A private key is the newer one, since writing to the folder removes it. */
GStrv
lb_folder_notes_get (const char *folder, const char *key)
{
  g_autofree char *own = private_path (folder), *shared = shared_path (folder);
  GStrv values = read_key (own, key);
  return values ? values : read_key (shared, key);
}

void
lb_folder_notes_describe (const char *folder, const char *prefix, GString *text)
{
  g_autofree char *own = private_path (folder), *shared = shared_path (folder);
  for (int i = 0; i < 2; i++)
    {
      g_autoptr (GKeyFile) notes = read_notes (i == 0 ? own : shared, NULL);
      g_auto (GStrv) keys = notes ? g_key_file_get_keys (notes, NOTES, NULL, NULL) : NULL;
      for (char **key = keys; key != NULL && *key != NULL; key++)
        if (g_str_has_prefix (*key, prefix))
          {
            g_autofree char *value = g_key_file_get_value (notes, NOTES, *key, NULL);
            g_string_append_printf (text, "\n%s=%s", *key, value);
          }
    }
}

gboolean
lb_folder_notes_set (const char *folder, const char *key, const char *const *values, GError **error)
{
  g_autofree char *own = private_path (folder), *shared = shared_path (folder);
  if (lb_check_writable (shared, NULL))
    return write_key (shared, key, values, error) && write_key (own, key, NULL, error);

  /* A key that cannot be taken out of the folder's notes is covered by an empty one. */
  g_auto (GStrv) fixed = read_key (shared, key);
  const char *const none[] = { NULL };
  return lb_folder_notes_set_private (folder, key, values == NULL && fixed != NULL ? none : values,
                                      error);
}

gboolean
lb_folder_notes_set_private (const char *folder, const char *key, const char *const *values,
                             GError **error)
{
  g_autofree char *own = private_path (folder), *parent = g_path_get_dirname (own);
  g_mkdir_with_parents (parent, 0700);
  return write_key (own, key, values, error);
}
