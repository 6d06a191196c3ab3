/* Corrections of tracks, on a film of three discs that move side by side. */
#include "document-fixture.h"

#include "segmentation/solve.h"
#include "segmentation/tracks.h"
#include "session/document-private.h"

#include <stdio.h>

#define LENGTH 6

static LbSlicePoint
centre_of (int disc, int t)
{
  return (LbSlicePoint){ discs[disc].u + 2 * t, discs[disc].v };
}

/* Each disc has a text with its label at every time point, and a dot where it has none. */
static LbDocument *
new_film (const char *first, const char *second, const char *third)
{
  const char *plans[] = { first, second, third };
  g_autoptr (LbImage) stack = draw_discs (LENGTH);
  g_autoptr (LbSegmentation) film = lb_segmentation_new (stack);
  lb_segmentation_set_film (film, TRUE);
  for (int t = 0; t < LENGTH; t++)
    {
      g_autoptr (LbTileMap) labels = lb_tile_map_new_labels (film->extent);
      for (int i = 0; i < WIDTH * HEIGHT * 3; i++)
        {
          int x = i % WIDTH, y = i / WIDTH % HEIGHT, disc = i / (WIDTH * HEIGHT);
          LbSlicePoint centre = centre_of (disc, t);
          if (plans[disc][t] != '.' && hypot (x + 0.5 - centre.u, y + 0.5 - centre.v) < RADIUS)
            lb_tile_map_set (labels, x, y, 0, (LbCell){ .label = plans[disc][t] - '0' });
        }
      lb_time_point_adopt (lb_segmentation_edit_time_point (film, t), labels);
      lb_segmentation_list_objects (film, labels);
    }
  return lb_document_new_full (film, &(LbKnownFile){ 0 }, TRUE, NULL);
}

/* The plans as above, then each daughter and her mother. */
static void
assert_film (LbDocument *document, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);
  for (int disc = 0; disc < 3; disc++)
    {
      g_string_append (text, disc > 0 ? " " : "");
      for (int t = 0; t < LENGTH; t++)
        {
          LbLabel label = label_at (lb_document_get_labels_at (document, t), centre_of (disc, t));
          g_string_append_c (text, label != 0 ? '0' + label : '.');
          g_assert_true (label == 0 || lb_document_find_object (document, label) != NULL);
        }
    }
  for (LbLabel label = 1; label < 10; label++)
    if (lb_object_list_parent (document->segmentation->objects, label) != 0)
      g_string_append_printf (text, " %u<%u", label,
                              lb_object_list_parent (document->segmentation->objects, label));
  g_assert_cmpstr (text->str, ==, expected);
}

static void
edit (LbDocument *document, LbTrackEdit kind, int time_point, const char *digits)
{
  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  for (; *digits != '\0'; digits++)
    g_array_append_vals (labels, &(LbLabel){ *digits - '0' }, 1);
  lb_document_set_time_point (document, time_point);
  lb_document_edit_tracks (document, kind, labels);
  WAIT_UNTIL (!lb_document_get_busy (document));
}

static void
test_cutting (void)
{
  g_autoptr (LbDocument) document = new_film ("111111", "222222", "333333");
  edit (document, LB_TRACK_END, 3, "1");
  edit (document, LB_TRACK_DELETE, 3, "2");
  edit (document, LB_TRACK_SPLIT, 2, "3");
  assert_film (document, "1111.. 222... 334444");
  edit (document, LB_TRACK_DELETE, 0, "4");
  assert_film (document, "1111.. 222... 33....");
  g_assert_null (lb_document_find_object (document, 4));

  /* Tracking anew does not bring them back. */
  g_autoptr (LbSegmentation) film = lb_document_copy_segmentation (document);
  lb_segmentation_follow (film, 3, 2);
  g_assert_true (lb_map_is_blank (film->time_points[3]->maps[LB_MAP_BASE_START]));

  for (int i = 0; i < 4; i++)
    lb_document_undo (document);
  assert_film (document, "111111 222222 333333");
}

static void
test_joining (void)
{
  g_autoptr (LbDocument) document = new_film ("11.444", "222333", "333222");
  edit (document, LB_TRACK_JOIN, 0, "14");
  edit (document, LB_TRACK_JOIN, 3, "23");
  assert_film (document, "11.111 222222 333333");
  g_assert_cmpuint (count_objects (document), ==, 3);
}

static void
test_dividing (void)
{
  g_autoptr (LbDocument) document = new_film ("111111", "...222", "333333");
  edit (document, LB_TRACK_DIVIDE, 0, "12");
  assert_film (document, "111444 ...222 333333 2<1 4<1");

  /* The daughters belong to the end of her track, wherever that goes. */
  edit (document, LB_TRACK_SPLIT, 1, "1");
  assert_film (document, "155444 ...222 333333 2<5 4<5");
  edit (document, LB_TRACK_JOIN, 0, "15");
  assert_film (document, "111444 ...222 333333 2<1 4<1");
  edit (document, LB_TRACK_JOIN, 1, "13");
  assert_film (document, "133444 ...222 311111 2<3 4<3");
  lb_document_undo (document);

  /* A name that is typed later leaves the lineage alone. */
  g_object_set (lb_document_find_object (document, 2), "name", "Twin", NULL);
  assert_film (document, "111444 ...222 333333 2<1 4<1");

  g_autoptr (LbTracks) tracks = lb_tracks_new (document->segmentation, NULL, NULL, NULL);
  g_assert_cmpint (tracks->n_rows, ==, 3);
  g_assert_cmpfloat (lb_tracks_find_span (tracks, 1)->row, ==, 0.5);
  g_assert_cmpfloat (lb_tracks_find_span (tracks, 3)->row, ==, 2);
  g_assert_cmpfloat (lb_tracks_find_point (tracks, 4, 2)->centre[0], ==, centre_of (1, 4).u);

  edit (document, LB_TRACK_DELETE, 2, "134");
  assert_film (document, "11.... ...222 33....");
  lb_document_undo (document);
  edit (document, LB_TRACK_JOIN, 0, "14");
  assert_film (document, "111111 ...222 333333");
}

static void
test_refusals (void)
{
  g_autoptr (LbDocument) document = new_film ("111111", "...222", "33.444");
  g_autoptr (GString) log = g_string_new (NULL);
  g_signal_connect (document, "message", G_CALLBACK (note_message), log);
  g_object_set (lb_document_find_object (document, 4), "locked", TRUE, NULL);
  static const struct
  {
    LbTrackEdit kind;
    int time_point;
    const char *labels, *words;
  } cases[] = {
    { LB_TRACK_SPLIT, 3, "2", "does not begin" },  { LB_TRACK_END, 1, "2", "does not begin" },
    { LB_TRACK_DELETE, 2, "3", "ends before" },    { LB_TRACK_JOIN, 0, "13", "side by side" },
    { LB_TRACK_JOIN, 3, "34", "locked" },          { LB_TRACK_JOIN, 3, "1", "two tracks" },
    { LB_TRACK_DIVIDE, 0, "13", "after her" },     { LB_TRACK_CARRY, 0, "2", "no outline" },
    { LB_TRACK_CARRY, 2, "1", "Nothing changed" },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_string_truncate (log, 0);
      edit (document, cases[i].kind, cases[i].time_point, cases[i].labels);
      g_assert_nonnull (strstr (log->str, cases[i].words));
      assert_film (document, "111111 ...222 33.444");
    }
}

static void
test_carrying (void)
{
  g_autoptr (LbDocument) document = new_film ("11..11", "2...44", "33....");
  g_autoptr (LbSegmentation) before = lb_document_copy_segmentation (document);
  edit (document, LB_TRACK_CARRY, 1, "1");
  edit (document, LB_TRACK_CARRY, 0, "2");
  assert_film (document, "111111 222244 33....");
  lb_document_set_time_point (document, 3);
  g_assert_cmpfloat_with_epsilon (pixels_of (document, 1), DISC_PIXELS, 0.05 * DISC_PIXELS);
  assert_phi_fits (document);
  g_assert_true (document->segmentation->time_points[4] == before->time_points[4]);

  g_autoptr (LbTileMap) others = lb_tile_map_copy (lb_document_get_labels_at (document, 1));
  lb_map_replace_one (others, 2, 0);
  g_assert_true (lb_map_equal (others, lb_segmentation_labels_at (before, 1)));
}

static LbDocument *
save_and_open (LbDocument *document)
{
  g_autofree char *folder = g_dir_make_tmp ("levelbrush-XXXXXX", NULL);
  g_autofree char *path = g_build_filename (folder, "film.levelbrush", NULL);
  g_assert_true (lb_segmentation_save (document->segmentation, path, NULL, NULL));
  g_autoptr (LbSegmentation) read = lb_segmentation_open (path, 0, NULL, NULL);
  g_assert_true (remove (path) == 0 && remove (folder) == 0);
  return lb_document_new_full (read, &(LbKnownFile){ 0 }, TRUE, NULL);
}

static void
test_carrying_spares_drawn_outlines (void)
{
  g_autoptr (LbDocument) document = new_film ("11....", "222222", "333333");
  g_autoptr (LbDocument) undrawn = save_and_open (document);
  edit (undrawn, LB_TRACK_CARRY, 1, "1");
  assert_film (undrawn, "111111 222222 333333");

  lb_document_set_time_point (document, 4);
  lb_document_set_active_label (document, 1);
  lb_document_begin_stroke (document, LB_PAINT_LABEL, (LbSlice){ LB_AXIS_Z });
  lb_document_stroke_to (document, centre_of (0, 4), RADIUS / 2.0);
  lb_document_end_stroke (document);

  g_autoptr (LbDocument) opened = save_and_open (document);
  edit (opened, LB_TRACK_CARRY, 1, "1");
  assert_film (opened, "11111. 222222 333333");
  g_assert_true (
      lb_map_equal (lb_document_get_labels (document), lb_document_get_labels_at (opened, 4)));
}

static void
test_steps_share_the_object_list (void)
{
  g_autoptr (LbDocument) document = new_film ("111111", "222222", "333333");
  g_autoptr (LbSegmentation) before = lb_segmentation_ref (document->segmentation);
  lb_document_set_frame_interval (document, 2);
  g_assert_true (document->segmentation != before
                 && document->segmentation->objects == before->objects);

  g_object_set (lb_document_find_object (document, 2), "name", "Twin", NULL);
  g_assert_null (lb_object_list_find (before->objects, 2)->name);
}

static void
test_pieces_keep_their_class (void)
{
  g_autoptr (LbDocument) document = new_film ("111111", "222222", "333333");
  g_autoptr (LbSegmentation) film = lb_document_copy_segmentation (document);
  lb_object_info_set_class (lb_object_list_edit (film->objects, 1), "Nucleus");
  LbSlicePoint at = centre_of (0, 0);
  const LbCutPoint ends[] = { { at.u, at.v - RADIUS - 2, 0.5 }, { at.u, at.v + RADIUS + 2, 0.5 } };
  g_assert_true (lb_segmentation_cut (film, LB_AXIS_Z, ends, NULL));
  g_assert_cmpstr (lb_object_list_find (film->objects, 4)->class_name, ==, "Nucleus");
}

static void
test_tracking_a_correction (void)
{
  g_autoptr (LbDocument) document = new_film ("111111", "222222", "333333");
  g_autoptr (LbController) controller = lb_controller_new ();
  g_object_set (controller, "device", lb_device_get_cpu (), "document", document, NULL);
  edit (document, LB_TRACK_END, 2, "12");
  lb_document_set_active_label (document, 2);
  lb_controller_track (controller);
  WAIT_UNTIL (!lb_document_get_busy (document));
  assert_film (document, "111... 222222 333333");
}

static void
test_shelved_maps (void)
{
  g_autoptr (LbDocument) document = new_film ("111111", "222222", "333333");
  LbTileMap *labels = lb_document_get_labels (document);
  LbTileMap *shelved = lb_tile_map_shelve (labels);
  g_autoptr (LbTileMap) changed = lb_tile_map_copy (shelved);
  lb_map_replace_one (changed, 3, 7);
  g_assert_true (lb_map_equal (shelved, labels));
  g_assert_cmpuint (label_at (changed, discs[2]), ==, 7);

  lb_tile_map_unref (shelved);
  lb_map_replace_one (changed, 7, 3);
  g_assert_true (lb_map_equal (changed, labels));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/tracks/cutting", test_cutting);
  g_test_add_func ("/tracks/joining", test_joining);
  g_test_add_func ("/tracks/dividing", test_dividing);
  g_test_add_func ("/tracks/refusals", test_refusals);
  g_test_add_func ("/tracks/carrying", test_carrying);
  g_test_add_func ("/tracks/carrying-spares-drawn-outlines", test_carrying_spares_drawn_outlines);
  g_test_add_func ("/tracks/pieces-keep-their-class", test_pieces_keep_their_class);
  g_test_add_func ("/tracks/steps-share-the-object-list", test_steps_share_the_object_list);
  g_test_add_func ("/tracks/tracking-a-correction", test_tracking_a_correction);
  g_test_add_func ("/tracks/shelved-maps", test_shelved_maps);
  return g_test_run ();
}
