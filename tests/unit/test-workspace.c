#include "document-fixture.h"

#include "session/workspace-private.h"

#include <glib/gstdio.h>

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
  lb_workspace_open_async (fixture->workspace, path, on_done, fixture);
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
  lb_workspace_save_async (fixture->workspace, "work.levelbrush", on_done, fixture);
  g_assert_true (succeeds (fixture));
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
  lb_workspace_save_all_async (fixture->workspace, on_done, fixture);
  g_assert_true (succeeds (fixture));
  g_assert_cmpuint (count_and_free (lb_workspace_list_unsaved (fixture->workspace)), ==, 0);

  lb_workspace_close (fixture->workspace);
  open_file (fixture, names[2]);
  g_assert_cmpstr (lb_document_get_title (step (fixture, -1)), ==, "frame 2.png.levelbrush");
  g_assert_cmpuint (label_at (lb_document_get_labels (step (fixture, -1)), discs[0]), ==, 1);
}

static void
test_stepping_finds_the_latest_project (Fixture *fixture, gconstpointer data)
{
  for (gsize i = 0; i < G_N_ELEMENTS (discs); i++)
    {
      dab (open_file (fixture, names[1]), LB_PAINT_LABEL, discs[i], 6);
      lb_workspace_save_all_async (fixture->workspace, on_done, fixture);
      g_assert_true (succeeds (fixture));
      lb_workspace_close (fixture->workspace);
    }
  open_file (fixture, names[0]);
  g_assert_cmpuint (label_at (lb_document_get_labels (step (fixture, 1)), discs[2]), ==, 1);
}

static void
test_looking_through_projects_holds_none (Fixture *fixture, gconstpointer data)
{
  dab (open_file (fixture, names[1]), LB_PAINT_LABEL, discs[0], 6);
  lb_workspace_save_all_async (fixture->workspace, on_done, fixture);
  g_assert_true (succeeds (fixture));
  lb_workspace_close (fixture->workspace);

  open_file (fixture, names[0]);
  step (fixture, 1);
  step (fixture, 1);
  g_assert_cmpuint (fixture->workspace->aside->len, ==, 0);

  /* Work that is added and then saved elsewhere has no other way back. */
  dab (step (fixture, -1), LB_PAINT_LABEL, discs[1], 6);
  lb_workspace_save_async (fixture->workspace, "other.levelbrush", on_done, fixture);
  g_assert_true (succeeds (fixture));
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
      lb_workspace_save_async (fixture->workspace, i ? names[0] : "nowhere/a.levelbrush", on_done,
                               fixture);
      g_assert_false (succeeds (fixture));
      g_assert_true (lb_document_get_modified (document));
    }
}

static void
test_pasted_picture_gets_a_home (Fixture *fixture, gconstpointer data)
{
  g_autoptr (LbImage) image = draw_discs (2);
  lb_workspace_open_image (fixture->workspace, image, NULL);
  dab (lb_workspace_get_document (fixture->workspace), LB_PAINT_LABEL, discs[0], 6);
  open_file (fixture, names[0]);
  lb_workspace_save_all_async (fixture->workspace, on_done, fixture);
  g_assert_false (succeeds (fixture));

  lb_workspace_save_async (fixture->workspace, "pasted.levelbrush", on_done, fixture);
  g_assert_true (succeeds (fixture));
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
show_at_once (Fixture *fixture, const char *path)
{
  g_autoptr (LbImage) image = draw_discs (1);
  lb_workspace_open_image (fixture->workspace, image, path);
}

static void
assert_filter_gets_saved (Fixture *fixture)
{
  g_assert_cmpuint (count_and_free (lb_workspace_list_unsaved (fixture->workspace)), ==, 1);
  lb_workspace_save_all_async (fixture->workspace, on_done, fixture);
  g_assert_true (succeeds (fixture));
  g_assert_cmpuint (count_and_free (lb_workspace_list_unsaved (fixture->workspace)), ==, 0);
  lb_workspace_close (fixture->workspace);
  g_assert_true (is_on (open_file (fixture, "frame 1.levelbrush"), "is-filtered"));
}

static void
test_leaving_finishes_an_edit (Fixture *fixture, gconstpointer data)
{
  begin_filter (open_file (fixture, names[0]));
  show_at_once (fixture, names[1]);
  assert_filter_gets_saved (fixture);
}

static void
test_coming_back_finds_an_edit (Fixture *fixture, gconstpointer data)
{
  begin_filter (open_file (fixture, names[0]));
  show_at_once (fixture, names[1]);
  show_at_once (fixture, names[0]);
  g_assert_true (lb_document_get_busy (lb_workspace_get_document (fixture->workspace)));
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
  lb_document_import_file (open_file (fixture, names[0]), "missing.png", LB_IMPORT_LABELS);
  show_at_once (fixture, names[1]);
  WAIT_UNTIL (log->len > 0);
  g_assert_true (g_str_has_prefix (log->str, names[0]));
  g_assert_cmpuint (fixture->workspace->aside->len, ==, 0);
}

static void
test_work_outlives_its_image (Fixture *fixture, gconstpointer data)
{
  LbDocument *document = open_file (fixture, names[0]);
  dab (document, LB_PAINT_LABEL, discs[0], 6);
  dab (document, LB_PAINT_OBJECT, discs[1], 6);
  step (fixture, 1);
  g_assert_no_errno (g_rename (names[0], "away"));
  lb_workspace_save_all_async (fixture->workspace, on_done, fixture);
  g_assert_true (succeeds (fixture));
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
  g_test_add ("/workspace/project-keeps-everything", Fixture, NULL, set_up,
              test_project_keeps_everything, tear_down);
  g_test_add ("/workspace/stepping-keeps-each-images-work", Fixture, NULL, set_up,
              test_stepping_keeps_each_images_work, tear_down);
  g_test_add ("/workspace/stepping-passes-a-bad-file", Fixture, NULL, set_up,
              test_stepping_passes_a_bad_file, tear_down);
  g_test_add ("/workspace/failed-save-loses-nothing", Fixture, NULL, set_up,
              test_failed_save_loses_nothing, tear_down);
  g_test_add ("/workspace/pasted-picture-gets-a-home", Fixture, NULL, set_up,
              test_pasted_picture_gets_a_home, tear_down);
  g_test_add ("/workspace/work-survives-a-kill", Fixture, NULL, set_up, test_work_survives_a_kill,
              tear_down);
  g_test_add ("/workspace/stepping-finds-the-latest-project", Fixture, NULL, set_up,
              test_stepping_finds_the_latest_project, tear_down);
  g_test_add ("/workspace/looking-through-projects-holds-none", Fixture, NULL, set_up,
              test_looking_through_projects_holds_none, tear_down);
  g_test_add ("/workspace/leaving-finishes-an-edit", Fixture, NULL, set_up,
              test_leaving_finishes_an_edit, tear_down);
  g_test_add ("/workspace/coming-back-finds-an-edit", Fixture, NULL, set_up,
              test_coming_back_finds_an_edit, tear_down);
  g_test_add ("/workspace/closing-waits-for-an-edit", Fixture, NULL, set_up,
              test_closing_waits_for_an_edit, tear_down);
  g_test_add ("/workspace/failure-aside-is-told", Fixture, NULL, set_up, test_failure_aside_is_told,
              tear_down);
  g_test_add ("/workspace/work-outlives-its-image", Fixture, NULL, set_up,
              test_work_outlives_its_image, tear_down);
  return g_test_run ();
}
