/* A document's tools that need no model: the ball, the range, the polygon, the box and rulers. */
#include "core/hounsfield.h"
#include "document-fixture.h"
#include "session/document-private.h"

#define DEPTH 21

static const LbRange bright = { 200, 203 };
static const LbSlice middle = { LB_AXIS_Z, DEPTH / 2 };

static LbDocument *
open_discs (int depth)
{
  g_autoptr (LbImage) image = draw_discs (depth);
  return lb_document_new (image, NULL);
}

static void
dab_in (LbDocument *document, LbPaint paint, LbSlice slice, LbSlicePoint point, double radius)
{
  lb_document_begin_stroke (document, paint, slice);
  lb_document_stroke_to (document, point, radius);
  lb_document_end_stroke (document);
}

static void
test_ball_is_round_in_the_world (void)
{
  static const double spacing[] = { 0.5, 0.75, 2 }, centre[] = { 100.5, 45.5, 10.5 };
  for (LbAxis axis = 0; axis < 3; axis++)
    {
      g_autoptr (LbDocument) document = open_discs (DEPTH);
      int u = axis == LB_AXIS_X ? 1 : 0, v = axis == LB_AXIS_Z ? 1 : 2;
      lb_document_set_spacing (document, spacing, "mm");
      lb_document_set_paint_options (document, (LbPaintOptions){ .is_ball = TRUE });
      dab_in (document, LB_PAINT_LABEL, (LbSlice){ axis, (int) centre[axis] },
              (LbSlicePoint){ centre[u], centre[v] }, 9.1 / spacing[u]);

      const LbTileMap *labels = lb_document_get_labels (document);
      for (int i = 0; i < WIDTH * HEIGHT * DEPTH; i++)
        {
          int x = i % WIDTH, y = i / WIDTH % HEIGHT, z = i / WIDTH / HEIGHT;
          double apart = hypot (hypot ((x - 100) * 0.5, (y - 45) * 0.75), (z - 10) * 2);
          g_assert_cmpuint (lb_tile_map_get (labels, x, y, z).label, ==, apart < 9.1);
        }
      assert_phi_fits (document);
    }
}

static void
assert_labels_are_bright (LbDocument *document, LbLabel label, LbBox box)
{
  for (int i = 0; i < WIDTH * HEIGHT; i++)
    {
      int x = i % WIDTH, y = i / WIDTH;
      gboolean is_inside = !lb_box_is_empty (lb_box_intersect (box, (LbBox){ x, y, 0, 1, 1, 1 }));
      g_assert_cmpint (
          lb_tile_map_get (lb_document_get_labels (document), x, y, 0).label == label, ==,
          is_inside && lb_image_value (lb_document_get_image (document), x, y, 0, 0) > 99);
    }
}

static void
test_range_limits_brush_and_polygon (void)
{
  static const LbSlicePoint square[] = { { 70, 10 }, { 100, 10 }, { 100, 80 }, { 70, 80 } };
  g_autoptr (LbDocument) document = open_discs (1);
  lb_document_set_paint_options (document, (LbPaintOptions){ .is_limited = TRUE, .range = bright });
  dab (document, LB_PAINT_LABEL, discs[0], 30);
  assert_labels_are_bright (document, 1, (LbBox){ 0, 0, 0, 70, HEIGHT, 1 });

  lb_document_fill_polygon (document, flat, square, 4, FALSE);
  WAIT_UNTIL (!lb_document_get_busy (document));
  assert_labels_are_bright (document, 1, (LbBox){ 0, 0, 0, 100, HEIGHT, 1 });
  g_assert_cmpint (lb_document_present (document)->pending, ==, LB_PENDING_NOTHING);

  lb_document_fill_polygon (document, flat, square, 4, TRUE);
  WAIT_UNTIL (!lb_document_get_busy (document));
  assert_labels_are_bright (document, 1, (LbBox){ 0, 0, 0, 70, HEIGHT, 1 });
  assert_phi_fits (document);
}

static void
test_range_makes_an_object_of_what_is_free (void)
{
  g_autoptr (LbDocument) document = open_discs (1);
  g_autoptr (GString) log = g_string_new (NULL);
  g_signal_connect (document, "message", G_CALLBACK (note_message), log);
  lb_document_add_range (document, bright, (LbBox){ 0, 0, 0, 95, HEIGHT, 1 });
  lb_document_add_range (document, bright, (LbBox){ 0 });
  lb_document_add_range (document, bright, (LbBox){ 0 });
  WAIT_UNTIL (!lb_document_get_busy (document));
  assert_labels_are_bright (document, 1, (LbBox){ 0, 0, 0, 95, HEIGHT, 1 });
  assert_labels_are_bright (document, 2, (LbBox){ 95, 0, 0, WIDTH, HEIGHT, 1 });
  g_assert_cmpuint (count_objects (document), ==, 2);
  g_assert_cmpuint (lb_document_get_active_label (document), ==, 2);
  g_assert_nonnull (strstr (log->str, "No free pixel"));

  /* The whole disc keeps the number, though it is not the first. */
  lb_document_edit_labels (document, LB_EDIT_SPLIT, 2, 0);
  lb_document_edit_labels (document, LB_EDIT_KEEP_LARGEST, 1, 0);
  WAIT_UNTIL (!lb_document_get_busy (document));
  assert_labels_are_bright (document, 1, (LbBox){ 0, 0, 0, 70, HEIGHT, 1 });
  assert_labels_are_bright (document, 2, (LbBox){ 130, 0, 0, WIDTH, HEIGHT, 1 });
  assert_labels_are_bright (document, 3, (LbBox){ 95, 0, 0, 35, HEIGHT, 1 });
}

static void
test_box_bounds_the_strokes_that_touch_it (void)
{
  const LbBox box = { 30, 10, 8, 60, 70, 5 };
  g_autoptr (LbDocument) document = open_discs (DEPTH);
  lb_document_set_paint_options (document, (LbPaintOptions){ box });
  dab_in (document, LB_PAINT_OBJECT, middle, (LbSlicePoint){ 55, 45 }, 4);
  g_assert_cmpmem (&lb_document_present (document)->region, sizeof box, &box, sizeof box);

  lb_document_undo (document);
  dab_in (document, LB_PAINT_OBJECT, middle, (LbSlicePoint){ 120, 45 }, 4);
  g_assert_true (lb_box_is_empty (lb_document_present (document)->region));
}

static void
test_rulers (void)
{
  const LbRuler rulers[] = { { 0, LB_AXIS_Z, { { 10, 10, 7.5 }, { 16, 14, 7.5 } } },
                             { 0, LB_AXIS_Y, { { 10, 3.5, 1 }, { 20, 3.5, 5 } } } };
  g_autoptr (LbDocument) document = open_discs (DEPTH);
  lb_document_set_spacing (document, (double[]){ 0.5, 1, 3 }, "mm");
  lb_document_splice_rulers (document, 0, 0, rulers, 2);
  const LbGeometry *geometry = &lb_document_get_image (document)->info.geometry;
  g_assert_cmpfloat_with_epsilon (lb_ruler_get_length (&rulers[0], geometry), 5, 1e-9);
  g_assert_cmpfloat_with_epsilon (lb_ruler_get_length (&rulers[1], geometry), 13, 1e-9);

  g_object_set (document, "is-film", TRUE, NULL);
  GArray *moved = lb_document_get_rulers (document);
  g_assert_cmpuint (moved->len, ==, 1);
  g_assert_cmpint (g_array_index (moved, LbRuler, 0).time_point, ==, 7);
  g_assert_cmpint (lb_ruler_get_slice (&g_array_index (moved, LbRuler, 0)), ==, 0);

  lb_document_undo (document);
  g_assert_cmpuint (lb_document_get_rulers (document)->len, ==, 2);
  lb_document_undo (document);
  g_assert_cmpuint (lb_document_get_rulers (document)->len, ==, 0);
}

/* A tenth of the pixels gathers round each of @means. */
static gboolean
looks_like_ct (const double means[10], double noise)
{
  LbImageInfo info = lb_image_info ((LbExtent){ 100, 100, 1 }, 1, LB_SAMPLE_FLOAT32);
  float *samples;
  g_autoptr (LbImage) image = lb_image_alloc (&info, (gpointer *) &samples, NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  for (int i = 0; i < 100 * 100; i++)
    {
      double gaussian = -6;
      for (int n = 0; n < 12; n++)
        gaussian += g_rand_double (random);
      samples[i] = (float) (means[i % 10] + noise * gaussian);
    }
  return lb_image_looks_like_ct (image);
}

static void
test_ct_is_told_by_its_values (void)
{
  g_assert_true (
      looks_like_ct ((double[]){ -3024, -1000, -1000, -1000, -850, -100, 40, 50, 60, 700 }, 20));
  g_assert_true (looks_like_ct ((double[]){ -100, -100, 40, 50, 60, 110, 110, 110, 180, 400 }, 15));
  g_assert_false (looks_like_ct ((double[]){ 0, 0, 0, 0, 80, 200, 300, 300, 500, 900 }, 10));
  for (int noise = 1; noise < 5000; noise = noise * 3 / 2 + 1)
    g_assert_false (looks_like_ct ((double[10]){ 0 }, noise));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/hand-tools/ball", test_ball_is_round_in_the_world);
  g_test_add_func ("/hand-tools/range-limits", test_range_limits_brush_and_polygon);
  g_test_add_func ("/hand-tools/range-makes-an-object", test_range_makes_an_object_of_what_is_free);
  g_test_add_func ("/hand-tools/box", test_box_bounds_the_strokes_that_touch_it);
  g_test_add_func ("/hand-tools/rulers", test_rulers);
  g_test_add_func ("/hand-tools/ct", test_ct_is_told_by_its_values);
  return g_test_run ();
}
