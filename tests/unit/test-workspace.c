#include "document-fixture.h"

#include "session/workspace-private.h"

#include <glib/gstdio.h>
#include <utime.h>

typedef struct
{
  char *folder, *recovery;
  LbWorkspace *workspace;
  gboolean is_done;
  GError *error;
} Fixture;

static const char *const names[] = { "frame 1.png", "frame 2.png", "frame 10.png" };

static void
set_up (Fixture *fixture, gconstpointer data)
{
  g_autoptr (LbImage) image = draw_discs (1);
  fixture->folder = g_dir_make_tmp ("levelbrush-XXXXXX", NULL);
  fixture->recovery = g_build_filename (fixture->folder, "recovery", NULL);
  fixture->workspace = lb_workspace_new (fixture->recovery);
  g_assert_no_errno (g_chdir (fixture->folder));
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    g_assert_true (lb_image_save (image, names[i], NULL));
}

static void
remove_tree (const char *path)
{
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);
      remove_tree (child);
    }
  g_remove (path);
}

static void
drop_workspace (Fixture *fixture)
{
  g_object_add_weak_pointer (G_OBJECT (fixture->workspace), (gpointer *) &fixture->workspace);
  g_object_unref (fixture->workspace);
  WAIT_UNTIL (fixture->workspace == NULL);
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  lb_workspace_close (fixture->workspace);
  drop_workspace (fixture);
  remove_tree (fixture->folder);
  g_clear_error (&fixture->error);
  g_free (fixture->folder);
  g_free (fixture->recovery);
}

static void
on_done (GObject *workspace, GAsyncResult *result, gpointer data)
{
  Fixture *fixture = data;
  g_clear_error (&fixture->error);
  lb_workspace_finish (LB_WORKSPACE (workspace), result, &fixture->error);
  fixture->is_done = TRUE;
}

static gboolean
succeeds (Fixture *fixture)
{
  WAIT_UNTIL (fixture->is_done);
  fixture->is_done = FALSE;
  return fixture->error == NULL;
}

static LbDocument *
opened (Fixture *fixture)
{
  succeeds (fixture);
  g_assert_no_error (fixture->error);
  return lb_workspace_get_document (fixture->workspace);
}

static LbDocument *
open_file (Fixture *fixture, const char *path)
{
  lb_workspace_open_async (fixture->workspace, path, NULL, on_done, fixture);
  return opened (fixture);
}

static LbDocument *
step (Fixture *fixture, int direction)
{
  WAIT_UNTIL (is_on (fixture->workspace, direction > 0 ? "has-next" : "has-previous"));
  lb_workspace_step_async (fixture->workspace, direction, on_done, fixture);
  return opened (fixture);
}

static guint
count_and_free (GStrv titles)
{
  guint count = g_strv_length (titles);
  g_strfreev (titles);
  return count;
}

static guint
count_in_memory (Fixture *fixture)
{
  GPtrArray *all = fixture->workspace->documents->all;
  guint count = 0;
  for (guint i = 0; i < all->len; i++)
    count += ((LbOpenDocument *) all->pdata[i])->document != NULL;
  return count;
}

static gboolean
save (Fixture *fixture, const char *path)
{
  lb_workspace_save_async (fixture->workspace, path, on_done, fixture);
  return succeeds (fixture);
}

static gboolean
save_all (Fixture *fixture)
{
  lb_workspace_save_all_async (fixture->workspace, on_done, fixture);
  return succeeds (fixture);
}

static void
test_project_keeps_everything (Fixture *fixture, gconstpointer data)
{
  LbDocument *document = open_file (fixture, names[0]);
  g_autoptr (LbController) controller = lb_controller_new ();
  g_autoptr (LbOperation) blur = lb_operation_new ("gaussian", NULL);
  g_object_set (controller, "device", lb_device_get_cpu (), "document", document, "model-name",
                "drlse", NULL);
  g_object_set (lb_controller_get_model (controller), "alpha", 2.5, NULL);
  lb_document_set_spacing (document, (double[]){ 0.25, 0.25, 1 }, "µm");
  lb_document_apply_filter (document, blur, lb_device_get_cpu ());
  dab (document, LB_PAINT_OBJECT, discs[0], 6);
  dab (document, LB_PAINT_BACKGROUND, discs[1], 4);
  WAIT_UNTIL (!lb_document_get_busy (document) && !lb_controller_get_running (controller));
  g_object_set (lb_document_find_object (document, 1), "name", "\"核\" <b>", "color", 0x123456,
                "locked", TRUE, NULL);
  g_assert_true (save (fixture, "work.levelbrush"));
  g_assert_false (lb_document_get_modified (document));

  lb_workspace_close (fixture->workspace);
  LbDocument *again = open_file (fixture, "work.levelbrush");
  LbObject *object = lb_document_find_object (again, 1);
  g_assert_true (lb_map_equal (lb_document_get_labels (document), lb_document_get_labels (again)));
  g_assert_true (
      lb_map_equal (lb_document_get_strokes (document), lb_document_get_strokes (again)));
  g_assert_true (g_bytes_equal (lb_document_get_image (document)->bytes,
                                lb_document_get_image (again)->bytes));
  g_assert_cmpstr (lb_image_get_unit (lb_document_get_image (again)), ==, "um");
  g_assert_cmpuint (lb_document_get_filters (again)->len, ==, 1);
  g_assert_cmpstr (lb_object_get_name (object), ==, "\"核\" <b>");
  g_assert_true (lb_object_get_locked (object) && lb_object_get_color (object) == 0x123456);
  assert_phi_fits (again);

  double alpha;
  g_autoptr (LbController) other = g_object_new (LB_TYPE_CONTROLLER, "document", again, NULL);
  g_object_get (lb_controller_get_model (other), "alpha", &alpha, NULL);
  g_assert_cmpfloat (alpha, ==, 2.5);
  g_assert_false (lb_controller_get_running (other) || lb_document_get_modified (again));
}

static void
test_stepping_keeps_each_images_work (Fixture *fixture, gconstpointer data)
{
  dab (open_file (fixture, names[0]), LB_PAINT_LABEL, discs[0], 6);
  dab (step (fixture, 1), LB_PAINT_LABEL, discs[1], 6);
  g_assert_cmpstr (lb_document_get_title (step (fixture, 1)), ==, names[2]);
  g_assert_false (is_on (fixture->workspace, "has-next"));
  g_assert_cmpuint (label_at (lb_document_get_labels (step (fixture, -1)), discs[1]), ==, 1);
  g_assert_cmpuint (count_and_free (lb_workspace_list_unsaved (fixture->workspace)), ==, 2);

  g_assert_true (g_file_set_contents ("frame 2.levelbrush", "older", -1, NULL));
  g_assert_true (save_all (fixture));
  g_assert_cmpuint (count_and_free (lb_workspace_list_unsaved (fixture->workspace)), ==, 0);

  lb_workspace_close (fixture->workspace);
  open_file (fixture, names[2]);
  g_assert_cmpstr (lb_document_get_title (step (fixture, -1)), ==, "frame 2.png.levelbrush");
  g_assert_cmpuint (label_at (lb_document_get_labels (step (fixture, -1)), discs[0]), ==, 1);
}

static void
test_opening_finds_the_latest_project (Fixture *fixture, gconstpointer data)
{
  const char *projects[] = { "frame 2.png.levelbrush", "frame 2.levelbrush" };
  g_autoptr (GString) log = g_string_new (NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (projects); i++)
    {
      dab (open_file (fixture, names[1]), LB_PAINT_LABEL, discs[i], 6);
      g_assert_true (save (fixture, projects[i]));
      g_assert_no_errno (g_utime (projects[i], &(struct utimbuf){ 1000, 1000 + (time_t) i }));
      lb_workspace_close (fixture->workspace);
    }

  g_signal_connect (fixture->workspace, "message", G_CALLBACK (note_message), log);
  LbDocument *document = open_file (fixture, names[1]);
  g_assert_cmpstr (lb_document_get_title (document), ==, projects[1]);
  g_assert_cmpuint (label_at (lb_document_get_labels (document), discs[0]), ==, 1);
  g_assert_cmpuint (label_at (lb_document_get_labels (document), discs[1]), ==, 1);
  g_assert_nonnull (strstr (log->str, projects[0]));
}

static void
test_a_namesake_keeps_its_project (Fixture *fixture, gconstpointer data)
{
  dab (open_file (fixture, names[0]), LB_PAINT_LABEL, discs[0], 6);
  g_assert_true (save_all (fixture));
  g_assert_true (
      lb_image_save (lb_document_get_image (open_file (fixture, names[1])), "frame 1.tif", NULL));
  g_assert_cmpuint (count_objects (open_file (fixture, "frame 1.tif")), ==, 0);
}

static void
test_two_windows_on_one_project (Fixture *fixture, gconstpointer data)
{
  Fixture other = { .workspace = lb_workspace_new (fixture->recovery) };
  LbDocument *ours = open_file (fixture, names[0]);
  g_assert_true (save (fixture, "a.levelbrush"));
  dab (open_file (&other, "a.levelbrush"), LB_PAINT_LABEL, discs[0], 6);
  for (int i = 0; i < 2; i++)
    lb_workspace_save_async (other.workspace, NULL, on_done, &other);
  WAIT_UNTIL (other.workspace->saves.length == 0 && other.is_done);
  g_assert_no_error (other.error);

  g_autofree char *theirs = lb_file_digest ("a.levelbrush");
  dab (ours, LB_PAINT_LABEL, discs[1], 6);
  g_assert_false (save (fixture, NULL));
  g_assert_error (fixture->error, G_IO_ERROR, G_IO_ERROR_EXISTS);
  step (fixture, 1);
  WAIT_UNTIL (count_in_memory (fixture) == 1);
  g_assert_false (save_all (fixture));
  g_assert_true (lb_file_is_among ("a.levelbrush", theirs));

  g_assert_cmpstr (lb_document_get_title (lb_workspace_get_document (fixture->workspace)), ==,
                   "a.levelbrush");
  g_assert_true (save (fixture, "a.levelbrush"));
  g_assert_false (lb_file_is_among ("a.levelbrush", theirs));
  lb_workspace_close (other.workspace);
  drop_workspace (&other);
}

static void
test_a_replaced_image_is_told (Fixture *fixture, gconstpointer waits)
{
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (LbImage) volume = draw_discs (2);
  g_autoptr (LbImage) film = lb_image_slices_as_time_points (volume);
  g_autoptr (LbImage) other = lb_image_select_time_point (film, 1);
  g_signal_connect (fixture->workspace, "message", G_CALLBACK (note_message), log);
  dab (open_file (fixture, names[0]), LB_PAINT_LABEL, discs[0], 6);
  if (waits)
    step (fixture, 1);
  WAIT_UNTIL (count_in_memory (fixture) == 1);

  g_assert_true (lb_image_save (other, names[0], NULL));
  LbDocument *document = open_file (fixture, names[0]);
  g_assert_nonnull (strstr (log->str, "are not those"));
  g_assert_true (g_bytes_equal (lb_document_get_image (document)->bytes, other->bytes));
  g_assert_cmpuint (label_at (lb_document_get_labels (document), discs[0]), ==, 1);

  /* On an image of another size the work cannot be shown, but it can still be saved. */
  if (waits)
    step (fixture, 1);
  WAIT_UNTIL (count_in_memory (fixture) == 1);
  g_assert_true (lb_image_save (volume, "volume.tif", NULL));
  g_assert_no_errno (g_rename ("volume.tif", names[0]));
  g_assert_cmpuint (count_objects (open_file (fixture, names[0])), ==, 0);
  g_assert_nonnull (strstr (log->str, "cannot be shown"));
  g_assert_true (save_all (fixture));
  g_assert_cmpuint (
      label_at (lb_document_get_labels (open_file (fixture, "frame 1.levelbrush")), discs[0]), ==,
      1);
}

static void
work_in_a_study (Fixture *fixture)
{
  g_assert_no_errno (g_mkdir ("study", 0700));
  for (gsize i = 0; i < 2; i++)
    {
      g_autofree char *path = g_build_filename ("study", names[i], NULL);
      g_assert_no_errno (g_rename (names[i], path));
      dab (open_file (fixture, path), LB_PAINT_LABEL, discs[i], 6);
    }
}

static void
test_a_renamed_folder_is_followed (Fixture *fixture, gconstpointer data)
{
  work_in_a_study (fixture);
  g_assert_true (save (fixture, "study/b.levelbrush"));
  dab (lb_workspace_get_document (fixture->workspace), LB_PAINT_LABEL, discs[2], 6);
  WAIT_UNTIL (count_in_memory (fixture) == 1 && is_on (fixture->workspace, "has-previous"));
  g_assert_no_errno (g_rename ("study", "study 2026"));

  g_assert_cmpuint (label_at (lb_document_get_labels (step (fixture, -1)), discs[0]), ==, 1);
  g_assert_true (save_all (fixture));
  lb_workspace_close (fixture->workspace);
  g_assert_cmpuint (
      label_at (lb_document_get_labels (open_file (fixture, "study 2026/frame 1.png")), discs[0]),
      ==, 1);
  g_assert_cmpuint (
      label_at (lb_document_get_labels (open_file (fixture, "study 2026/b.levelbrush")), discs[2]),
      ==, 1);
}

/* @place is where the study has gone, while no program was running. */
static void
test_work_is_recovered_after_a_move (Fixture *fixture, gconstpointer place)
{
  work_in_a_study (fixture);
  open_file (fixture, names[2]);
  WAIT_UNTIL (count_in_memory (fixture) == 1);
  drop_workspace (fixture);
  g_assert_no_errno (g_mkdir ("far", 0700));
  g_assert_no_errno (g_rename ("study", place));

  fixture->workspace = lb_workspace_new (fixture->recovery);
  WAIT_UNTIL (count_and_free (lb_workspace_list_recoverable (fixture->workspace)) == 2);
  lb_workspace_recover_async (fixture->workspace, on_done, fixture);
  gboolean is_found = opened (fixture)->segmentation->source != NULL;
  g_assert_true (is_found == (strchr (place, '/') == NULL));

  /* What has no folder any more comes on show, to be given a name. */
  for (int i = 0; !save_all (fixture); i++)
    {
      g_autofree char *path =
          g_strdup_printf ("%s/frame %d.levelbrush", (const char *) place, i + 1);
      g_assert_true (!is_found && i < 2 && save (fixture, path));
    }
  lb_workspace_close (fixture->workspace);
  for (gsize i = 0; i < 2; i++)
    {
      g_autofree char *path = g_build_filename (place, names[i], NULL);
      g_assert_cmpuint (label_at (lb_document_get_labels (open_file (fixture, path)), discs[i]), ==,
                        1);
    }
}

static void
test_work_aside_leaves_memory (Fixture *fixture, gconstpointer data)
{
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    dab (open_file (fixture, names[i]), LB_PAINT_LABEL, discs[i], 6);
  WAIT_UNTIL (count_in_memory (fixture) == 1);
  g_assert_cmpuint (count_and_free (lb_workspace_list_unsaved (fixture->workspace)), ==, 3);

  LbDocument *document = open_file (fixture, names[0]);
  g_assert_true (lb_document_get_modified (document));
  g_assert_cmpuint (label_at (lb_document_get_labels (document), discs[0]), ==, 1);
}

static void
test_looking_through_projects_holds_none (Fixture *fixture, gconstpointer data)
{
  dab (open_file (fixture, names[1]), LB_PAINT_LABEL, discs[0], 6);
  g_assert_true (save_all (fixture));
  lb_workspace_close (fixture->workspace);

  open_file (fixture, names[0]);
  step (fixture, 1);
  step (fixture, 1);
  g_assert_cmpuint (count_in_memory (fixture), ==, 1);

  /* Work that is added and then saved elsewhere has no other way back. */
  dab (step (fixture, -1), LB_PAINT_LABEL, discs[1], 6);
  g_assert_true (save (fixture, "other.levelbrush"));
  step (fixture, 1);
  g_assert_cmpuint (label_at (lb_document_get_labels (open_file (fixture, names[1])), discs[1]), ==,
                    1);
}

static void
test_stepping_passes_a_bad_file (Fixture *fixture, gconstpointer data)
{
  g_assert_no_errno (truncate (names[1], 100));
  open_file (fixture, names[0]);
  WAIT_UNTIL (is_on (fixture->workspace, "has-next"));
  lb_workspace_step_async (fixture->workspace, 1, on_done, fixture);
  g_assert_false (succeeds (fixture));
  g_assert_cmpstr (lb_document_get_title (step (fixture, 1)), ==, names[2]);
}

static void
test_failed_save_loses_nothing (Fixture *fixture, gconstpointer data)
{
  LbDocument *document = open_file (fixture, names[0]);
  dab (document, LB_PAINT_LABEL, discs[0], 6);
  for (int i = 0; i < 2; i++)
    {
      g_assert_false (save (fixture, i ? names[0] : "nowhere/a.levelbrush"));
      g_assert_true (lb_document_get_modified (document));
    }
}

static void
test_pasted_picture_gets_a_home (Fixture *fixture, gconstpointer data)
{
  g_autoptr (LbImage) image = draw_discs (2);
  lb_workspace_open_image (fixture->workspace, image);
  dab (lb_workspace_get_document (fixture->workspace), LB_PAINT_LABEL, discs[0], 6);
  open_file (fixture, names[0]);
  g_assert_false (save_all (fixture));

  g_assert_true (save (fixture, "pasted.levelbrush"));
  lb_workspace_close (fixture->workspace);
  LbDocument *again = open_file (fixture, "pasted.levelbrush");
  g_assert_true (g_bytes_equal (lb_document_get_image (again)->bytes, image->bytes));
  g_assert_cmpuint (label_at (lb_document_get_labels (again), discs[0]), ==, 1);
}

/* It stays pending until the main loop runs. */
static void
begin_filter (LbDocument *document)
{
  g_autoptr (LbOperation) blur = lb_operation_new ("gaussian", NULL);
  lb_document_apply_filter (document, blur, lb_device_get_cpu ());
}

static void
leave_at_once (Fixture *fixture)
{
  g_autoptr (LbImage) image = draw_discs (1);
  lb_workspace_open_image (fixture->workspace, image);
}

static void
assert_filter_gets_saved (Fixture *fixture)
{
  g_assert_cmpuint (count_and_free (lb_workspace_list_unsaved (fixture->workspace)), ==, 1);
  g_assert_true (save_all (fixture));
  g_assert_cmpuint (count_and_free (lb_workspace_list_unsaved (fixture->workspace)), ==, 0);
  lb_workspace_close (fixture->workspace);
  g_assert_true (is_on (open_file (fixture, "frame 1.levelbrush"), "is-filtered"));
}

static void
test_leaving_finishes_an_edit (Fixture *fixture, gconstpointer data)
{
  begin_filter (open_file (fixture, names[0]));
  leave_at_once (fixture);
  assert_filter_gets_saved (fixture);
}

static void
test_coming_back_finds_an_edit (Fixture *fixture, gconstpointer data)
{
  begin_filter (open_file (fixture, names[0]));
  leave_at_once (fixture);
  LbDocument *document = open_file (fixture, names[0]);
  WAIT_UNTIL (is_on (document, "is-filtered"));
  assert_filter_gets_saved (fixture);
}

static void
test_closing_waits_for_an_edit (Fixture *fixture, gconstpointer data)
{
  begin_filter (open_file (fixture, names[0]));
  assert_filter_gets_saved (fixture);

  begin_filter (lb_workspace_get_document (fixture->workspace));
  lb_workspace_save_all_async (fixture->workspace, on_done, fixture);
  lb_workspace_close (fixture->workspace);
  g_assert_false (succeeds (fixture));
  g_assert_error (fixture->error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_failure_aside_is_told (Fixture *fixture, gconstpointer data)
{
  g_autoptr (GString) log = g_string_new (NULL);
  g_signal_connect (fixture->workspace, "message", G_CALLBACK (note_message), log);
  lb_document_import_file (open_file (fixture, names[0]), "missing.png", LB_ROLE_LABELS,
                           LB_IMPORT_PLAIN);
  leave_at_once (fixture);
  WAIT_UNTIL (log->len > 0);
  g_assert_true (g_str_has_prefix (log->str, names[0]));
  WAIT_UNTIL (fixture->workspace->documents->all->len == 1);
}

static void
test_work_outlives_its_image (Fixture *fixture, gconstpointer data)
{
  LbDocument *document = open_file (fixture, names[0]);
  dab (document, LB_PAINT_LABEL, discs[0], 6);
  dab (document, LB_PAINT_OBJECT, discs[1], 6);
  step (fixture, 1);
  g_assert_no_errno (g_rename (names[0], "away"));
  g_assert_true (save_all (fixture));
  lb_workspace_close (fixture->workspace);

  g_assert_no_errno (g_rename ("away", names[0]));
  document = open_file (fixture, "frame 1.levelbrush");
  g_assert_cmpuint (label_at (lb_document_get_labels (document), discs[0]), ==, 1);
  g_assert_cmpuint (label_at (lb_document_get_strokes (document), discs[1]), !=, 0);
}

static guint
count_copies (const char *root)
{
  guint count = 0;
  g_autoptr (GDir) dir = g_dir_open (root, 0, NULL);
  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *path = g_build_filename (root, name, NULL);
      count += (name[0] != '.' && g_str_has_suffix (name, LB_PROJECT_ENDING)) + count_copies (path);
    }
  return count;
}

static void
work_until_killed (Fixture *fixture)
{
  lb_workspace_close (fixture->workspace);
  drop_workspace (fixture);
  remove_tree (fixture->folder);
  g_assert_no_errno (g_chdir (g_getenv ("PARENT_FOLDER")));
  fixture->workspace = lb_workspace_new ("recovery");
  dab (open_file (fixture, names[0]), LB_PAINT_LABEL, discs[0], 6);
  dab (step (fixture, 1), LB_PAINT_OBJECT, discs[1], 6);
  WAIT_UNTIL (count_copies ("recovery") == 2);

  g_autoptr (LbWorkspace) other = lb_workspace_new ("recovery");
  g_assert_cmpuint (count_and_free (lb_workspace_list_recoverable (other)), ==, 0);
  g_printerr ("killed at work\n");
  (void) raise (SIGKILL);
}

static void
test_work_survives_a_kill (Fixture *fixture, gconstpointer data)
{
  if (g_test_subprocess ())
    work_until_killed (fixture);
  g_setenv ("PARENT_FOLDER", fixture->folder, TRUE);
  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
  g_test_trap_assert_stderr ("*killed at work*");

  g_auto (GStrv) titles = lb_workspace_list_recoverable (fixture->workspace);
  g_assert_cmpstrv (titles, ((const char *[]){ names[1], names[0], NULL }));
  lb_workspace_recover_async (fixture->workspace, on_done, fixture);
  LbDocument *document = opened (fixture);
  g_assert_true (lb_document_get_modified (document));

  /* The stroke had not been answered, so its contour runs now. */
  g_autoptr (LbController) controller =
      g_object_new (LB_TYPE_CONTROLLER, "device", lb_device_get_cpu (), "document", document, NULL);
  WAIT_UNTIL (!lb_controller_get_running (controller));
  g_assert_cmpuint (pixels_of (document, 1), >, 0.9 * DISC_PIXELS);
  g_assert_cmpuint (count_and_free (lb_workspace_list_recoverable (fixture->workspace)), ==, 0);
  g_assert_cmpuint (count_copies (fixture->recovery), ==, 2);
  g_assert_cmpuint (label_at (lb_document_get_labels (step (fixture, -1)), discs[0]), ==, 1);

  lb_workspace_close (fixture->workspace);
  WAIT_UNTIL (count_copies (fixture->recovery) == 0);
}

int
main (int argc, char **argv)
{
  /* The tests change folder, and one of them starts this program again. */
  g_autofree char *program = g_canonicalize_filename (argv[0], NULL);
  argv[0] = program;
  g_test_init (&argc, &argv, NULL);
  static const struct
  {
    const char *path;
    void (*func) (Fixture *, gconstpointer);
    const char *data;
  } tests[] = {
    { "/workspace/project-keeps-everything", test_project_keeps_everything },
    { "/workspace/stepping-keeps-each-images-work", test_stepping_keeps_each_images_work },
    { "/workspace/opening-finds-the-latest-project", test_opening_finds_the_latest_project },
    { "/workspace/a-namesake-keeps-its-project", test_a_namesake_keeps_its_project },
    { "/workspace/two-windows-on-one-project", test_two_windows_on_one_project },
    { "/workspace/a-renamed-folder-is-followed", test_a_renamed_folder_is_followed },
    { "/workspace/work-aside-leaves-memory", test_work_aside_leaves_memory },
    { "/workspace/looking-through-projects-holds-none", test_looking_through_projects_holds_none },
    { "/workspace/stepping-passes-a-bad-file", test_stepping_passes_a_bad_file },
    { "/workspace/failed-save-loses-nothing", test_failed_save_loses_nothing },
    { "/workspace/pasted-picture-gets-a-home", test_pasted_picture_gets_a_home },
    { "/workspace/leaving-finishes-an-edit", test_leaving_finishes_an_edit },
    { "/workspace/coming-back-finds-an-edit", test_coming_back_finds_an_edit },
    { "/workspace/closing-waits-for-an-edit", test_closing_waits_for_an_edit },
    { "/workspace/failure-aside-is-told", test_failure_aside_is_told },
    { "/workspace/work-outlives-its-image", test_work_outlives_its_image },
    { "/workspace/work-survives-a-kill", test_work_survives_a_kill },
    { "/workspace/a-replaced-image-is-told/in-memory", test_a_replaced_image_is_told },
    { "/workspace/a-replaced-image-is-told/aside", test_a_replaced_image_is_told, "waits" },
    { "/workspace/work-is-recovered-after-a-move/renamed", test_work_is_recovered_after_a_move,
      "renamed" },
    { "/workspace/work-is-recovered-after-a-move/far", test_work_is_recovered_after_a_move,
      "far/away" },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (tests); i++)
    g_test_add (tests[i].path, Fixture, tests[i].data, set_up, tests[i].func, tear_down);
  return g_test_run ();
}
