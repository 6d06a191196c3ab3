#include "document-fixture.h"

#include "core/labels.h"

typedef struct
{
  LbDocument *document;
  GString *messages;
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer data)
{
  g_autoptr (LbImage) image = draw_discs (3);
  fixture->document = lb_document_new (image, "/images/discs.tif");
  fixture->messages = g_string_new (NULL);
  g_signal_connect (fixture->document, "message", G_CALLBACK (note_message), fixture->messages);
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  assert_phi_fits (fixture->document);
  g_assert_finalize_object (fixture->document);
  g_string_free (fixture->messages, TRUE);
}

static void
finish_edits (LbDocument *document)
{
  WAIT_UNTIL (!lb_document_get_busy (document));
}

static void
paint_objects (LbDocument *document)
{
  for (gsize i = 0; i < G_N_ELEMENTS (discs); i++)
    {
      lb_document_add_object (document);
      dab (document, LB_PAINT_LABEL, discs[i], 10);
    }
}

static void
test_stroke_and_its_object_are_one_step (Fixture *fixture, gconstpointer data)
{
  LbDocument *document = fixture->document;
  dab (document, LB_PAINT_OBJECT, discs[0], 4);
  g_assert_cmpuint (label_at (lb_document_get_strokes (document), discs[0]), ==, 1);
  g_assert_true (lb_document_get_modified (document));

  lb_document_undo (document);
  g_assert_true (lb_map_is_blank (lb_document_get_strokes (document)));
  g_assert_cmpuint (count_objects (document), ==, 0);
  g_assert_false (lb_document_get_modified (document) || lb_document_can_undo (document));

  lb_document_redo (document);
  g_assert_cmpuint (label_at (lb_document_get_strokes (document), discs[0]), ==, 1);
}

static void
test_stroke_that_comes_to_nothing (Fixture *fixture, gconstpointer data)
{
  LbDocument *document = fixture->document;
  dab (document, LB_PAINT_OBJECT, (LbSlicePoint){ -50, -50 }, 4);
  lb_document_begin_stroke (document, LB_PAINT_OBJECT, flat);
  lb_document_stroke_to (document, discs[0], 4);
  lb_document_undo (document);
  lb_document_stroke_to (document, discs[1], 4);
  lb_document_end_stroke (document);

  g_assert_true (lb_map_is_blank (lb_document_get_strokes (document)));
  g_assert_cmpuint (count_objects (document), ==, 0);
  g_assert_false (lb_document_get_modified (document) || lb_document_can_redo (document));
}

static void
test_each_dab_starts_an_object (Fixture *fixture, gconstpointer data)
{
  g_object_set (fixture->document, "new-object-per-dab", TRUE, NULL);
  lb_document_add_object (fixture->document);
  for (LbLabel i = 0; i < 3; i++)
    {
      dab (fixture->document, LB_PAINT_OBJECT, discs[i], 4);
      g_assert_cmpuint (label_at (lb_document_get_strokes (fixture->document), discs[i]), ==,
                        i + 1);
    }
}

static void
test_locked_objects_are_spared (Fixture *fixture, gconstpointer data)
{
  LbDocument *document = fixture->document;
  paint_objects (document);
  guint64 pixels = pixels_of (document, 1);
  g_object_set (lb_document_find_object (document, 1), "name", "Liver", "locked", TRUE, NULL);

  dab (document, LB_PAINT_LABEL, discs[0], 5);
  dab (document, LB_PAINT_ERASE_LABEL, discs[0], 5);
  lb_document_edit_labels (document, LB_EDIT_GROW, 0, 2);
  relabel_one (document, 1, 0);
  finish_edits (document);
  g_assert_cmpuint (pixels_of (document, 1), ==, pixels);
  g_assert_cmpuint (pixels_of (document, 2), >, pixels);
  g_assert_cmpstr (fixture->messages->str, ==, "“Liver” is locked\n");

  lb_document_clear (document);
  finish_edits (document);
  g_assert_cmpuint (count_objects (document), ==, 1);
  g_assert_cmpuint (pixels_of (document, 1), ==, pixels);
}

static void
test_group_of_edits_is_one_step (Fixture *fixture, gconstpointer data)
{
  LbDocument *document = fixture->document;
  paint_objects (document);
  guint64 pixels = pixels_of (document, 1);
  lb_document_begin_group (document);
  relabel_one (document, 2, 1);
  relabel_one (document, 3, 1);
  lb_document_end_group (document);
  finish_edits (document);
  g_assert_cmpuint (pixels_of (document, 1), ==, 3 * pixels);
  g_assert_cmpuint (lb_document_get_active_label (document), ==, 1);

  lb_document_undo (document);
  g_assert_cmpuint (count_objects (document), ==, 3);
  g_assert_cmpuint (pixels_of (document, 3), ==, pixels);
}

static void
test_painting_during_an_edit_loses_neither (Fixture *fixture, gconstpointer data)
{
  LbDocument *document = fixture->document;
  paint_objects (document);
  relabel_one (document, 1, 0);
  dab (document, LB_PAINT_LABEL, (LbSlicePoint){ 5, 5 }, 3);
  finish_edits (document);
  g_assert_cmpuint (label_at (lb_document_get_labels (document), discs[0]), ==, 0);
  g_assert_cmpuint (label_at (lb_document_get_labels (document), (LbSlicePoint){ 5, 5 }), ==, 3);
}

static void
test_cut_moves_the_strokes_too (Fixture *fixture, gconstpointer data)
{
  LbDocument *document = fixture->document;
  LbSlicePoint right = { 42, 45 };
  dab (document, LB_PAINT_LABEL, discs[0], 10);
  dab (document, LB_PAINT_OBJECT, right, 1);
  lb_document_cut (document, flat, (LbSlicePoint){ 38, 0 }, (LbSlicePoint){ 38, 90 });
  finish_edits (document);
  g_assert_cmpuint (count_objects (document), ==, 2);
  g_assert_cmpuint (label_at (lb_document_get_labels (document), right), ==, 2);
  g_assert_cmpuint (label_at (lb_document_get_strokes (document), right), ==, 2);
}

static void
test_filter_is_undone (Fixture *fixture, gconstpointer data)
{
  LbDocument *document = fixture->document;
  g_autoptr (LbOperation) blur = lb_operation_new ("gaussian", NULL);
  double edge = lb_image_value (lb_document_get_image (document), 14, 45, 0, 0);
  g_object_set (blur, "sigma", 3.0, NULL);
  lb_document_apply_filter (document, blur, lb_device_get_cpu ());
  finish_edits (document);
  g_assert_cmpfloat (lb_image_value (lb_document_get_image (document), 14, 45, 0, 0), >, edge + 20);
  g_assert_cmpfloat (lb_image_value (lb_document_get_source (document), 14, 45, 0, 0), ==, edge);
  g_assert_cmpuint (lb_document_get_filters (document)->len, ==, 1);

  lb_document_undo (document);
  g_assert_cmpfloat (lb_image_value (lb_document_get_image (document), 14, 45, 0, 0), ==, edge);
  g_assert_cmpuint (lb_document_get_filters (document)->len, ==, 0);
}

static void
test_filter_keeps_no_typed_spacing (Fixture *fixture, gconstpointer data)
{
  LbDocument *document = fixture->document;
  g_autoptr (LbOperation) blur = lb_operation_new ("gaussian", NULL);
  lb_document_set_spacing (document, (double[]){ 2, 2, 2 }, "mm");
  lb_document_apply_filter (document, blur, lb_device_get_cpu ());
  finish_edits (document);
  g_assert_cmpstr (lb_image_get_unit (lb_document_get_image (document)), ==, "mm");

  lb_document_set_spacing (document, NULL, NULL);
  g_assert_cmpstr (lb_image_get_unit (lb_document_get_image (document)), ==, "px");
  g_assert_cmpfloat (lb_document_get_image (document)->info.geometry.spacing[0], ==, 1);
}

static void
test_import (Fixture *fixture, gconstpointer data)
{
  LbDocument *document = fixture->document;
  paint_objects (document);
  g_autoptr (LbTileMap) labels = lb_tile_map_copy (lb_document_get_labels (document));
  g_autoptr (LbImage) file = lb_labels_to_image (labels, NULL, NULL);
  g_autoptr (LbImage) too_flat = draw_discs (1);
  lb_document_clear (document);
  lb_document_import (document, too_flat, LB_ROLE_INIT);
  lb_document_import (document, file, LB_ROLE_LABELS);
  finish_edits (document);
  g_assert_true (lb_map_equal (labels, lb_document_get_labels (document)));
  g_assert_cmpuint (count_objects (document), ==, 3);
  g_assert_nonnull (strstr (fixture->messages->str, "200×90×3"));
}

static void
test_slices_become_time_points (Fixture *fixture, gconstpointer data)
{
  LbDocument *document = fixture->document;
  lb_document_begin_stroke (document, LB_PAINT_LABEL, (LbSlice){ LB_AXIS_Z, 2 });
  lb_document_stroke_to (document, discs[0], 6);
  lb_document_end_stroke (document);
  g_autoptr (LbTileMap) volume = lb_tile_map_copy (lb_document_get_labels (document));

  g_object_set (document, "is-film", TRUE, NULL);
  g_assert_cmpint (lb_document_get_n_time_points (document), ==, 3);
  g_assert_cmpuint (pixels_of (document, 1), ==, 0);
  g_object_set (document, "time-point", 2, NULL);
  g_assert_cmpuint (label_at (lb_document_get_labels (document), discs[0]), ==, 1);

  g_object_set (document, "is-film", FALSE, NULL);
  g_assert_true (lb_map_equal (volume, lb_document_get_labels (document)));
}

static void
test_history_keeps_to_its_budget (Fixture *fixture, gconstpointer data)
{
  LbDocument *document = fixture->document;
  lb_document_set_history_budget (document, 10 * LB_TILE_CELLS * sizeof (LbCell));
  for (int i = 0; i < 40; i++)
    dab (document, LB_PAINT_BACKGROUND, (LbSlicePoint){ i + 0.5, 5.5 }, 0);

  int steps = 0;
  for (; lb_document_can_undo (document); steps++)
    lb_document_undo (document);
  g_assert_true (steps >= 8 && steps <= 10);
  g_assert_cmpint (lb_tile_map_bounds (lb_document_get_strokes (document)).width, ==, 40 - steps);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/document/stroke-and-its-object-are-one-step", Fixture, NULL, set_up,
              test_stroke_and_its_object_are_one_step, tear_down);
  g_test_add ("/document/stroke-that-comes-to-nothing", Fixture, NULL, set_up,
              test_stroke_that_comes_to_nothing, tear_down);
  g_test_add ("/document/each-dab-starts-an-object", Fixture, NULL, set_up,
              test_each_dab_starts_an_object, tear_down);
  g_test_add ("/document/locked-objects-are-spared", Fixture, NULL, set_up,
              test_locked_objects_are_spared, tear_down);
  g_test_add ("/document/group-of-edits-is-one-step", Fixture, NULL, set_up,
              test_group_of_edits_is_one_step, tear_down);
  g_test_add ("/document/painting-during-an-edit-loses-neither", Fixture, NULL, set_up,
              test_painting_during_an_edit_loses_neither, tear_down);
  g_test_add ("/document/cut-moves-the-strokes-too", Fixture, NULL, set_up,
              test_cut_moves_the_strokes_too, tear_down);
  g_test_add ("/document/filter-is-undone", Fixture, NULL, set_up, test_filter_is_undone,
              tear_down);
  g_test_add ("/document/import", Fixture, NULL, set_up, test_import, tear_down);
  g_test_add ("/document/slices-become-time-points", Fixture, NULL, set_up,
              test_slices_become_time_points, tear_down);
  g_test_add ("/document/history-keeps-to-its-budget", Fixture, NULL, set_up,
              test_history_keeps_to_its_budget, tear_down);
  g_test_add ("/document/filter-keeps-no-typed-spacing", Fixture, NULL, set_up,
              test_filter_keeps_no_typed_spacing, tear_down);
  return g_test_run ();
}
