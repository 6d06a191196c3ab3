#include "core/labels.h"
#include "document-fixture.h"

typedef struct
{
  LbController *controller;
  LbDocument *document;
  GString *messages;
} Fixture;

static void
open_discs (Fixture *fixture, int depth)
{
  g_autoptr (LbImage) image = draw_discs (depth);
  g_autoptr (LbDocument) document = lb_document_new (image, NULL);
  lb_controller_set_document (fixture->controller, document);
  fixture->document = document;
}

static void
set_up (Fixture *fixture, gconstpointer data)
{
  fixture->controller = lb_controller_new ();
  fixture->messages = g_string_new (NULL);
  g_signal_connect (fixture->controller, "message", G_CALLBACK (note_message), fixture->messages);
  g_object_set (fixture->controller, "device", lb_device_get_cpu (), NULL);
  open_discs (fixture, 1);
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  assert_phi_fits (fixture->document);

  /* A run holds the model until its thread has ended, even once the controller is gone. */
  gpointer model = lb_controller_get_model (fixture->controller);
  g_object_add_weak_pointer (model, &model);
  g_assert_finalize_object (fixture->controller);
  WAIT_UNTIL (model == NULL);
  g_string_free (fixture->messages, TRUE);
}

static void
come_to_rest (Fixture *fixture)
{
  WAIT_UNTIL (!lb_controller_get_running (fixture->controller)
              && !lb_document_get_busy (fixture->document));
  g_assert_null (lb_controller_get_snapshot (fixture->controller));
}

static void
wait_for_step (Fixture *fixture, gint64 steps)
{
  LbSnapshot *snapshot;
  WAIT_UNTIL ((snapshot = lb_controller_get_snapshot (fixture->controller)) != NULL
              && snapshot->steps == steps);
}

static void
assert_disc (Fixture *fixture, LbLabel label)
{
  g_assert_cmpfloat_with_epsilon (pixels_of (fixture->document, label), DISC_PIXELS,
                                  0.2 * DISC_PIXELS);
}

static void
test_strokes_in_mid_run (Fixture *fixture, gconstpointer data)
{
  g_object_set (fixture->document, "new-object-per-dab", TRUE, NULL);
  for (int i = 0; i < 3; i++)
    dab (fixture->document, LB_PAINT_OBJECT, discs[i], 4);
  come_to_rest (fixture);
  for (LbLabel label = 1; label <= 3; label++)
    assert_disc (fixture, label);

  lb_document_undo (fixture->document);
  come_to_rest (fixture);
  assert_disc (fixture, 2);
  g_assert_cmpuint (label_at (lb_document_get_labels (fixture->document), discs[2]), ==, 0);

  lb_document_redo (fixture->document);
  g_assert_false (lb_controller_get_running (fixture->controller));
  assert_disc (fixture, 3);
}

static void
test_correction_leaves_accepted_work (Fixture *fixture, gconstpointer data)
{
  LbDocument *document = fixture->document;
  dab (document, LB_PAINT_OBJECT, discs[0], 4);
  come_to_rest (fixture);
  dab (document, LB_PAINT_ERASE_LABEL, discs[0], 8);
  guint64 edited = pixels_of (document, 1);

  lb_document_add_object (document);
  lb_document_add_ellipse (document, flat, (LbSlicePoint){ 135, 20 }, (LbSlicePoint){ 185, 70 });
  come_to_rest (fixture);
  assert_disc (fixture, 2);
  g_assert_cmpuint (pixels_of (document, 1), ==, edited);

  guint64 before = pixels_of (document, 2);
  g_object_set (lb_controller_get_model (fixture->controller), "grow", 3.0, NULL);
  come_to_rest (fixture);
  g_assert_cmpuint (pixels_of (document, 2), >, before + 200);
  g_assert_cmpuint (pixels_of (document, 1), ==, edited);
}

static void
test_locked_object_ignores_settings (Fixture *fixture, gconstpointer data)
{
  dab (fixture->document, LB_PAINT_OBJECT, discs[0], 4);
  come_to_rest (fixture);
  guint64 before = pixels_of (fixture->document, 1);
  g_object_set (lb_document_find_object (fixture->document, 1), "locked", TRUE, NULL);
  g_object_set (lb_controller_get_model (fixture->controller), "grow", 3.0, NULL);
  come_to_rest (fixture);
  g_assert_cmpuint (pixels_of (fixture->document, 1), ==, before);
}

static void
test_erasing_a_stroke_takes_its_object (Fixture *fixture, gconstpointer data)
{
  dab (fixture->document, LB_PAINT_OBJECT, discs[0], 4);
  come_to_rest (fixture);
  dab (fixture->document, LB_PAINT_ERASE, discs[0], 6);
  come_to_rest (fixture);
  g_assert_cmpuint (pixels_of (fixture->document, 1), ==, 0);
  g_assert_cmpstr (fixture->messages->str, ==, "");
}

static void
test_pause_step_reset_stop (Fixture *fixture, gconstpointer data)
{
  g_object_set (fixture->controller, "model-name", "drlse", "paused", TRUE, NULL);
  dab (fixture->document, LB_PAINT_OBJECT, discs[0], 6);
  lb_controller_step (fixture->controller);
  lb_controller_step (fixture->controller);
  wait_for_step (fixture, 2);
  lb_controller_reset (fixture->controller);
  wait_for_step (fixture, 0);

  lb_controller_stop (fixture->controller);
  come_to_rest (fixture);
  g_assert_true (pixels_of (fixture->document, 1) > 0
                 && pixels_of (fixture->document, 1) < DISC_PIXELS / 2);

  g_object_set (fixture->controller, "paused", FALSE, NULL);
  lb_controller_reset (fixture->controller);
  come_to_rest (fixture);
  assert_disc (fixture, 1);
}

static void
test_failure_is_told_once_and_mended (Fixture *fixture, gconstpointer data)
{
  g_object_set (fixture->controller, "model-name", "drlse", NULL);
  g_object_set (lb_controller_get_model (fixture->controller), "mu", 50.0, "steps", 300, NULL);
  dab (fixture->document, LB_PAINT_OBJECT, discs[0], 6);
  come_to_rest (fixture);
  g_assert_nonnull (strstr (fixture->messages->str, "mu"));
  g_assert_cmpuint (pixels_of (fixture->document, 1), ==, 0);

  g_object_set (lb_controller_get_model (fixture->controller), "mu", 0.2, NULL);
  come_to_rest (fixture);
  assert_disc (fixture, 1);
}

static void
test_hold_to_slice (Fixture *fixture, gconstpointer data)
{
  open_discs (fixture, 4);
  g_object_set (fixture->document, "hold-to-slice", TRUE, NULL);
  dab (fixture->document, LB_PAINT_OBJECT, discs[0], 4);
  come_to_rest (fixture);
  assert_disc (fixture, 1);
  g_assert_cmpint (lb_tile_map_bounds (lb_document_get_labels (fixture->document)).depth, ==, 1);
}

static void
test_tracking (Fixture *fixture, gconstpointer data)
{
  open_discs (fixture, 8);
  g_object_set (fixture->document, "is-film", TRUE, NULL);
  dab (fixture->document, LB_PAINT_OBJECT, discs[0], 4);
  lb_controller_track (fixture->controller);
  WAIT_UNTIL (!is_on (fixture->controller, "tracking"));
  g_assert_cmpint (lb_document_get_time_point (fixture->document), ==, 7);
  assert_disc (fixture, 1);
  g_assert_cmpfloat_with_epsilon (lb_tile_map_bounds (lb_document_get_labels (fixture->document)).x,
                                  15 + 14, 1.5);

  lb_document_undo (fixture->document);
  g_assert_cmpint (lb_document_get_time_point (fixture->document), ==, 0);
  g_assert_true (lb_map_is_blank (lb_document_get_labels_at (fixture->document, 1)));
  assert_disc (fixture, 1);
}

static void
track_from_start (Fixture *fixture)
{
  g_object_set (fixture->document, "time-point", 0, NULL);
  lb_controller_track (fixture->controller);
  WAIT_UNTIL (!is_on (fixture->controller, "tracking"));
}

static void
test_tracking_keeps_a_split (Fixture *fixture, gconstpointer data)
{
  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  g_array_append_vals (labels, &(LbLabel){ 1 }, 1);
  open_discs (fixture, 8);
  g_object_set (fixture->document, "is-film", TRUE, NULL);
  dab (fixture->document, LB_PAINT_OBJECT, discs[0], 4);
  track_from_start (fixture);

  g_object_set (fixture->document, "time-point", 4, NULL);
  lb_document_edit_tracks (fixture->document, LB_TRACK_SPLIT, labels);
  WAIT_UNTIL (!lb_document_get_busy (fixture->document));
  lb_document_set_active_label (fixture->document, 0);
  track_from_start (fixture);
  for (int t = 0; t < 8; t++)
    g_assert_cmpuint (lb_labels_max (lb_document_get_labels_at (fixture->document, t)), ==,
                      t < 4 ? 1 : 2);
}

static void
act_on_document (LbDocument *document, GRand *random)
{
  LbSlicePoint point = { g_rand_double_range (random, 0, WIDTH),
                         g_rand_double_range (random, 0, HEIGHT) };
  LbLabel label = g_rand_int_range (random, 1, 5);
  LbObject *object = lb_document_find_object (document, label);
  int choice = g_rand_int_range (random, 0, 20);
  if (choice < 4)
    dab (document, g_rand_int_range (random, 0, 5), point, 8);
  else if (choice < 6)
    {
      lb_document_begin_stroke (document, g_rand_int_range (random, 0, 5), flat);
      lb_document_stroke_to (document, point, 6);
    }
  else if (choice < 8)
    lb_document_end_stroke (document);
  else if (choice < 10)
    lb_document_undo (document);
  else if (choice == 10)
    lb_document_redo (document);
  else if (choice == 11)
    lb_document_add_object (document);
  else if (choice == 12)
    relabel_one (document, label, 1);
  else if (choice == 13)
    relabel_one (document, label, 0);
  else if (choice == 14)
    lb_document_edit_labels (document, g_rand_int_range (random, 0, 6), 0, 2);
  else if (choice == 15)
    lb_document_add_rectangle (document, flat, point, discs[1]);
  else if (choice == 16)
    lb_document_cut (document, flat, point, discs[0]);
  else if (choice == 17)
    g_object_set (document, "is-film", label > 1, "time-point", (int) label - 1, NULL);
  else if (choice == 18)
    g_object_set (document, "channel", (int) label % 2 - 1, "hold-to-slice", label > 2, NULL);
  else if (object != NULL)
    g_object_set (object, "locked", g_rand_boolean (random), NULL);
}

static void
act_on_controller (Fixture *fixture, GRand *random)
{
  LbController *controller = fixture->controller;
  int choice = g_rand_int_range (random, 0, 40);
  if (choice < 3)
    g_object_set (controller, "model-name", choice == 0 ? "drlse" : "auto", NULL);
  else if (choice < 10)
    g_object_set (controller, "paused", choice == 3, NULL);
  else if (choice == 10)
    lb_controller_step (controller);
  else if (choice == 11)
    lb_controller_reset (controller);
  else if (choice == 12)
    lb_controller_stop (controller);
  else if (choice == 13)
    lb_controller_track (controller);
  else if (choice == 14)
    open_discs (fixture, 3);
  else
    lb_controller_get_snapshot (controller);
}

static void
assert_labels_have_objects (LbDocument *document)
{
  g_autoptr (GArray) labels = lb_map_list_objects (lb_document_get_labels (document));
  for (guint i = 0; i < labels->len; i++)
    g_assert_nonnull (lb_document_find_object (document, g_array_index (labels, LbLabel, i)));
}

static void
test_anything_in_mid_run (Fixture *fixture, gconstpointer data)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (5);
  open_discs (fixture, 3);
  for (int i = 0; i < (g_test_slow () ? 6000 : 1000); i++)
    {
      act_on_document (fixture->document, random);
      act_on_controller (fixture, random);
      g_usleep (g_rand_int_range (random, 0, 2000));
      g_main_context_iteration (NULL, FALSE);
      assert_phi_fits (fixture->document);
      assert_labels_have_objects (fixture->document);
    }
  lb_document_end_stroke (fixture->document);
  g_object_set (fixture->controller, "model-name", "auto", "paused", FALSE, NULL);
  come_to_rest (fixture);
}

static void
test_closing_in_mid_run (Fixture *fixture, gconstpointer data)
{
  g_object_set (fixture->controller, "paused", TRUE, NULL);
  dab (fixture->document, LB_PAINT_OBJECT, discs[0], 4);
  wait_for_step (fixture, 0);
  g_assert_true (lb_controller_get_running (fixture->controller));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/controller/strokes-in-mid-run", Fixture, NULL, set_up, test_strokes_in_mid_run,
              tear_down);
  g_test_add ("/controller/correction-leaves-accepted-work", Fixture, NULL, set_up,
              test_correction_leaves_accepted_work, tear_down);
  g_test_add ("/controller/locked-object-ignores-settings", Fixture, NULL, set_up,
              test_locked_object_ignores_settings, tear_down);
  g_test_add ("/controller/erasing-a-stroke-takes-its-object", Fixture, NULL, set_up,
              test_erasing_a_stroke_takes_its_object, tear_down);
  g_test_add ("/controller/pause-step-reset-stop", Fixture, NULL, set_up,
              test_pause_step_reset_stop, tear_down);
  g_test_add ("/controller/failure-is-told-once-and-mended", Fixture, NULL, set_up,
              test_failure_is_told_once_and_mended, tear_down);
  g_test_add ("/controller/hold-to-slice", Fixture, NULL, set_up, test_hold_to_slice, tear_down);
  g_test_add ("/controller/tracking", Fixture, NULL, set_up, test_tracking, tear_down);
  g_test_add ("/controller/tracking-keeps-a-split", Fixture, NULL, set_up,
              test_tracking_keeps_a_split, tear_down);
  g_test_add ("/controller/anything-in-mid-run", Fixture, NULL, set_up, test_anything_in_mid_run,
              tear_down);
  g_test_add ("/controller/closing-in-mid-run", Fixture, NULL, set_up, test_closing_in_mid_run,
              tear_down);
  return g_test_run ();
}
