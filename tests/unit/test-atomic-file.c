#include "io/atomic-file.h"

#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define NOBODY 65534

static void
enter_folder (gpointer fixture, gconstpointer data)
{
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_assert_no_errno (chdir (folder));
  g_assert_true (g_file_set_contents ("old", "old", -1, NULL));
}

static void
leave_folder (gpointer fixture, gconstpointer data)
{
  g_autofree char *folder = g_get_current_dir ();
  g_autoptr (GDir) entries = g_dir_open (".", 0, NULL);
  for (const char *name; (name = g_dir_read_name (entries)) != NULL;)
    {
      g_assert_false (g_str_has_prefix (name, ".levelbrush"));
      g_assert_no_errno (g_remove (name));
    }
  g_assert_no_errno (chdir ("/"));
  g_assert_no_errno (g_rmdir (folder));
}

static void
assert_holds (const char *path, const char *expected)
{
  g_autofree char *content = NULL;
  g_file_get_contents (path, &content, NULL, NULL);
  g_assert_cmpstr (content, ==, expected);
}

static LbStaging *
stage_three (void)
{
  LbStaging *staging = lb_staging_new ();
  g_assert_true (lb_staging_add (staging, "old", "one", 3, NULL));
  g_assert_true (lb_staging_add (staging, "new", "two", 3, NULL));

  FILE *file = lb_staging_open_file (staging, "last", NULL);
  g_assert_cmpint (fputs ("?hree", file), >=, 0);
  g_assert_no_errno (fseek (file, 0, SEEK_SET));
  g_assert_cmpint (fputs ("t", file), >=, 0);
  return staging;
}

static void
test_together (gpointer fixture, gconstpointer data)
{
  lb_staging_free (stage_three ());
  g_autoptr (LbStaging) staging = stage_three ();
  assert_holds ("old", "old");
  assert_holds ("new", NULL);

  g_assert_true (lb_staging_commit (staging, NULL));
  assert_holds ("old", "one");
  assert_holds ("new", "two");
  assert_holds ("last", "three");
}

static void
test_failed_rename (gpointer fixture, gconstpointer data)
{
  g_autoptr (LbStaging) staging = stage_three ();
  g_autoptr (GError) error = NULL;
  g_assert_no_errno (mkdir ("last", 0700));
  g_assert_false (lb_staging_commit (staging, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_IS_DIRECTORY);
  assert_holds ("old", "old");
  assert_holds ("new", NULL);
}

static void
test_link_and_permissions (gpointer fixture, gconstpointer data)
{
  g_assert_no_errno (chmod ("old", 0640));
  g_assert_no_errno (symlink ("old", "link"));
  g_assert_true (lb_write_atomically ("link", "new", 3, NULL));

  struct stat status;
  g_assert_no_errno (stat ("old", &status));
  g_assert_cmpint (status.st_mode & 0777, ==, 0640);
  assert_holds ("old", "new");
}

static void
test_read_only_folder (gpointer fixture, gconstpointer data)
{
  g_assert_no_errno (chmod (".", 0555));
  gboolean is_root = geteuid () == 0;
  if (is_root && seteuid (NOBODY) != 0)
    {
      g_test_skip ("root may write anywhere");
      return;
    }

  g_autoptr (GError) error = NULL;
  g_assert_false (lb_check_writable ("new", NULL));
  g_assert_false (lb_write_atomically ("old", "new", 3, &error));
  g_assert_true (!is_root || seteuid (0) == 0);
  g_assert_no_errno (chmod (".", 0700));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED);
  g_assert_nonnull (strstr (error->message, "old"));
  assert_holds ("old", "old");
}

static void
test_same_file (gpointer fixture, gconstpointer data)
{
  g_assert_no_errno (link ("old", "hard"));
  g_assert_no_errno (symlink (".", "here"));
  g_assert_no_errno (symlink ("new", "dangling"));
  g_assert_true (lb_same_file ("hard", "here/old"));
  g_assert_true (lb_same_file ("dangling", "./here/new"));
  g_assert_false (lb_same_file ("old", "new"));
  g_assert_false (lb_same_file ("new", "newer"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
#define ADD(name, test)                                                                            \
  g_test_add_vtable ("/atomic-file/" name, 0, NULL, enter_folder, test, leave_folder)
  ADD ("together", test_together);
  ADD ("failed-rename", test_failed_rename);
  ADD ("link-and-permissions", test_link_and_permissions);
  ADD ("read-only-folder", test_read_only_folder);
  ADD ("same-file", test_same_file);
  return g_test_run ();
}
