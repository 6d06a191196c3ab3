#include "project/folder-notes.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define NOBODY 65534

static const char *const classes[] = { " a;b ", "", "Zellkern\nµ\\", "[x]=#", NULL };
static const char *const other[] = { "other", NULL };

static char *
make_folder (void)
{
  char *folder = g_build_filename (g_get_user_cache_dir (), "images", NULL);
  g_assert_no_errno (g_mkdir_with_parents (folder, 0755));
  return folder;
}

static void
assert_note (const char *folder, const char *key, const char *const *expected)
{
  g_auto (GStrv) values = lb_folder_notes_get (folder, key);
  g_assert_cmpstrv (values, expected);
}

static void
test_keys (void)
{
  g_autofree char *folder = make_folder ();
  g_autofree char *path = g_build_filename (folder, LB_FOLDER_NOTES_NAME, NULL);
  assert_note (folder, "classes", NULL);
  g_assert_true (lb_folder_notes_set (folder, "classes", NULL, NULL));
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));

  g_assert_true (lb_folder_notes_set (folder, "classes", classes, NULL));
  g_assert_true (lb_folder_notes_set (folder, "scale", other, NULL));
  g_assert_true (g_file_test (path, G_FILE_TEST_EXISTS));
  assert_note (folder, "classes", classes);
  g_assert_true (lb_folder_notes_set (folder, "classes", other + 1, NULL));
  assert_note (folder, "classes", other + 1);
  g_assert_true (lb_folder_notes_set (folder, "classes", NULL, NULL));
  assert_note (folder, "classes", NULL);
  assert_note (folder, "scale", other);
}

static void
test_left_alone (gconstpointer text)
{
  g_autofree char *folder = make_folder (), *after = NULL;
  g_autofree char *path = g_build_filename (folder, LB_FOLDER_NOTES_NAME, NULL);
  g_autoptr (GError) error = NULL;
  g_assert_true (g_file_set_contents (path, text, -1, NULL));
  assert_note (folder, "classes", NULL);
  g_assert_false (lb_folder_notes_set (folder, "classes", classes, &error));
  g_assert_nonnull (strstr (error->message, LB_FOLDER_NOTES_NAME));
  g_assert_true (g_file_get_contents (path, &after, NULL, NULL));
  g_assert_cmpstr (after, ==, text);
}

static void
test_read_only (void)
{
  g_autofree char *folder = make_folder ();
  g_assert_true (lb_folder_notes_set (folder, "classes", other, NULL));
  g_assert_true (lb_folder_notes_set (folder, "scale", other, NULL));
  g_assert_no_errno (g_chmod (folder, 0555));
  g_assert_true (lb_folder_notes_set (folder, "classes", classes, NULL));
  assert_note (folder, "classes", classes);
  assert_note (folder, "scale", other);

  g_assert_no_errno (g_chmod (folder, 0755));
  assert_note (folder, "classes", classes);
  g_assert_true (lb_folder_notes_set (folder, "classes", other, NULL));
  assert_note (folder, "classes", other);
}

int
main (int argc, char **argv)
{
  /* Root may write anywhere. */
  if (getuid () == 0)
    g_assert_no_errno (setuid (NOBODY));
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/folder-notes/keys", test_keys);
  g_test_add_func ("/folder-notes/read-only", test_read_only);
  g_test_add_data_func ("/folder-notes/damaged", "not a key file", test_left_alone);
  g_test_add_data_func ("/folder-notes/newer", "[Levelbrush]\nversion=2\n[Notes]\nclasses=a;\n",
                        test_left_alone);
  return g_test_run ();
}
