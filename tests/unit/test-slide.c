/* Footprints, and work on a slide whose tiles are computed as they are asked for. */
#include "document-fixture.h"
#include "segmentation/slide-edits.h"
#include "session/document-private.h"
#include "session/document-slide.h"

#define SIDE 100000
#define TILE 256
#define FIELD 48

/* A dim gland, with a bright nucleus in it. The slide's top half is black. */
static const LbSlicePoint gland = { 70000, 60000 }, nucleus = { 70100, 60040 };
#define GLAND_RADIUS 800
#define NUCLEUS_RADIUS 12

static int n_tiles_read;

static gpointer
open_handle (gconstpointer file, GError **error)
{
  return g_new (int, 1);
}

static gboolean
compute_tile (gpointer handle, int level, int column, int row, guint8 *to, GError **error)
{
  g_atomic_int_inc (&n_tiles_read);
  for (int i = 0; i < TILE * TILE && (row + 1) * TILE << level > SIDE / 2; i++)
    {
      int across = column * TILE + i % TILE, down = row * TILE + i / TILE;
      double x = (across + 0.5) * (1 << level), y = (down + 0.5) * (1 << level);
      to[i] = pow (x - nucleus.u, 2) + pow (y - nucleus.v, 2) < NUCLEUS_RADIUS * NUCLEUS_RADIUS
                  ? 240
              : pow (x - gland.u, 2) + pow (y - gland.v, 2) < GLAND_RADIUS * GLAND_RADIUS ? 130
                                                                                          : 20;
      to[i] += (i * 2654435761U) >> 30;
    }
  return TRUE;
}

static LbSlide *
new_slide (void)
{
  static const LbSlideReader reader = { open_handle, g_free, compute_tile, g_free };
  LbPyramid pyramid = { lb_image_info ((LbExtent){ SIDE, SIDE, 1 }, 1, LB_SAMPLE_UINT8), 8 };
  for (int i = 0; i < pyramid.n_levels; i++)
    pyramid.levels[i] = (LbSlideLevel){ SIDE >> i, SIDE >> i, TILE, TILE };
  return lb_slide_new (&pyramid, NULL, (LbSlideAccess){ &reader });
}

static void
test_cache (void)
{
  g_autoptr (LbSlide) slide = new_slide ();
  int capacity = LB_SLIDE_CACHE_BYTES / TILE / TILE;
  n_tiles_read = 0;
  for (int i = 0; i <= capacity; i++)
    {
      g_bytes_unref (lb_slide_get_tile (slide, 0, 1 + i % 300, i / 300, NULL));
      g_bytes_unref (lb_slide_get_tile (slide, 0, 0, 0, NULL));
    }
  g_assert_cmpint (n_tiles_read, ==, capacity + 2);
  g_bytes_unref (lb_slide_get_tile (slide, 0, 1, 0, NULL));
  g_assert_cmpint (n_tiles_read, ==, capacity + 3);
}

static LbFootprint *
scribble (GRand *random, LbLabel label)
{
  int scale = 1 << g_rand_int_range (random, 0, 3);
  g_autoptr (LbRegion) region = lb_region_new (label);
  for (int i = 0; i < FIELD * FIELD / scale / scale; i++)
    if (i == 0 || g_rand_int_range (random, 0, 3) > 0)
      lb_region_add (region, (LbRun){ i % (FIELD / scale), i / (FIELD / scale), 0, 1 });
  return lb_footprint_new (region, (LbPortion){ .scale = scale });
}

static gboolean
has_pixel (const LbFootprint *footprint, int index)
{
  return footprint
         && lb_footprint_meets (footprint, (LbBox){ index % FIELD, index / FIELD, 0, 1, 1, 1 });
}

static void
test_combining (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  for (int round = 0; round < 60; round++)
    {
      LbFootprintRule rule = round % 3;
      g_autoptr (LbFootprint) a = scribble (random, 1);
      g_autoptr (LbFootprint) b = scribble (random, 2);
      g_autoptr (LbFootprint) result = lb_footprint_combine (a, b, rule);
      LbLabel cells[FIELD * FIELD] = { 0 };
      lb_footprint_paint (result, (LbPortion){ { 0, 0, 0, FIELD, FIELD, 1 }, 1 }, LB_COVER_CENTER,
                          (LbBox){ 0 }, cells);
      for (int i = 0; i < FIELD * FIELD; i++)
        {
          gboolean in_a = has_pixel (a, i), in_b = has_pixel (b, i);
          g_assert_cmpint (cells[i], ==,
                           ((int[]){ in_a || in_b, in_a && in_b, in_a && !in_b })[rule]);
        }
    }
}

/* Whatever is accepted lies in the slide, in order, and survives another round unchanged. */
static void
test_fuzzing_the_decoder (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (4);
  g_autoptr (GPtrArray) all = lb_footprints_new ();
  for (LbLabel label = 5; label < 400; label *= 4)
    lb_footprints_append (all, scribble (random, label));
  g_autoptr (GBytes) sound = lb_footprints_encode (all, NULL);
  LbExtent whole = { FIELD, FIELD, 1 };

  int n_accepted = 0, n_rounds = 3000;
  for (int round = 0; round < n_rounds; round++)
    {
      gsize size = g_bytes_get_size (sound);
      guint8 *data = g_memdup2 (g_bytes_get_data (sound, NULL), size);
      for (int i = 0; i < round % 4; i++)
        data[g_rand_int_range (random, 0, round % 5 ? (int) size : 8)] ^=
            1 << g_rand_int_range (random, 0, 8);
      g_autoptr (GBytes) bytes = g_bytes_new_take (data, round % 7 == 6 ? round % size : size);
      g_autoptr (GPtrArray) read = lb_footprints_decode (bytes, whole, NULL);
      g_autoptr (GBytes) again = read ? lb_footprints_encode (read, NULL) : NULL;
      g_assert_true (round % 4 > 0 || round % 7 == 6 || g_bytes_equal (again, sound));
      n_accepted += read != NULL;
      for (guint i = 0; read != NULL && i < read->len; i++)
        {
          const LbFootprint *one = read->pdata[i];
          g_assert_true (lb_box_contains (
              lb_box_whole (lb_portion_extent ((LbPortion){ lb_box_whole (whole), one->scale })),
              one->box));
          for (const LbRun *run = one->runs + 1; run < one->runs + one->n_runs; run++)
            g_assert_true (run->y > run[-1].y || run->x > run[-1].x + run[-1].length);
        }
    }
  g_assert_cmpint (n_accepted, <, n_rounds);
}

typedef struct
{
  LbDocument *document;
  LbController *controller;
} Fixture;

static void
rest (Fixture *self)
{
  WAIT_UNTIL (!lb_document_get_busy (self->document)
              && !lb_controller_get_running (self->controller));
}

static void
move_to (Fixture *self, LbSlicePoint point, int scale)
{
  LbBox box = {
    (int) point.u - 100 * scale, (int) point.v - 100 * scale, 0, 200 * scale, 200 * scale, 1
  };
  lb_document_move (self->document, lb_portion_around (box, scale, (LbExtent){ SIDE, SIDE, 1 }));
  rest (self);
}

static void
paint (Fixture *self, LbPaint what, LbSlicePoint point, double radius)
{
  LbPortion portion = lb_document_get_slide (self->document)->portion;
  dab (self->document, what,
       (LbSlicePoint){ (point.u - portion.box.x) / portion.scale,
                       (point.v - portion.box.y) / portion.scale },
       radius);
  rest (self);
}

static void
set_up (Fixture *self, gconstpointer data)
{
  g_autoptr (LbSlide) slide = new_slide ();
  g_autoptr (LbSegmentation) segmentation = lb_segmentation_new_slide (slide, NULL, NULL);
  self->document = lb_document_new_full (segmentation, &(LbKnownFile){ 0 }, TRUE, NULL);
  self->controller = lb_controller_new ();
  g_object_set (self->controller, "device", lb_device_get_cpu (), "document", self->document, NULL);

  move_to (self, gland, 16);
  g_assert_false (lb_document_get_modified (self->document)
                  || lb_document_can_undo (self->document));
  paint (self, LB_PAINT_OBJECT, gland, 10);
  move_to (self, nucleus, 1);
  paint (self, LB_PAINT_OBJECT, nucleus, 4);
}

static void
tear_down (Fixture *self, gconstpointer data)
{
  g_object_unref (self->controller);
  g_object_unref (self->document);
}

static guint64
area_of (Fixture *self, LbLabel label)
{
  g_autoptr (GPtrArray) all = lb_segmentation_gather (lb_document_get_slide (self->document), NULL);
  const LbFootprint *one = lb_footprints_find (all, label);
  return one ? lb_footprint_get_area (one) : 0;
}

static void
test_both_sizes (Fixture *self, gconstpointer data)
{
  guint64 large = area_of (self, 1), small = area_of (self, 2);
  g_assert_cmpfloat_with_epsilon (large / (G_PI * GLAND_RADIUS * GLAND_RADIUS), 1, 0.05);
  g_assert_cmpfloat_with_epsilon (small / (G_PI * NUCLEUS_RADIUS * NUCLEUS_RADIUS), 1, 0.1);

  /* Looking at them from any distance changes nothing. */
  for (int scale = 1; scale <= 32; scale *= 2)
    {
      move_to (self, nucleus, scale);
      g_assert_true (area_of (self, 1) == large && pixels_of (self->document, 1) == large);
      g_assert_true (area_of (self, 2) == small && pixels_of (self->document, 2) == small);
      g_assert_cmpuint (lb_document_pick (self->document, (int) nucleus.u, (int) nucleus.v), ==, 2);
      g_assert_cmpuint (lb_document_pick (self->document, (int) gland.u, (int) gland.v), ==, 1);
    }

  lb_document_undo (self->document);
  g_assert_true (area_of (self, 1) == large && count_objects (self->document) == 1);
  lb_document_undo (self->document);
  g_assert_false (count_objects (self->document) > 0 || lb_document_get_modified (self->document));
  lb_document_redo (self->document);
  lb_document_redo (self->document);
  g_assert_true (area_of (self, 1) == large && area_of (self, 2) == small);
}

static void
test_correcting (Fixture *self, gconstpointer data)
{
  /* The portion holds only a part of the gland, and the rest must stay. */
  guint64 large = area_of (self, 1), small = area_of (self, 2);
  LbSlicePoint aside = { gland.u + 600, gland.v };
  move_to (self, aside, 8);
  paint (self, LB_PAINT_ERASE_LABEL, aside, 10);
  g_assert_cmpfloat_with_epsilon ((large - area_of (self, 1)) / (G_PI * 80 * 80), 1, 0.05);
  g_assert_cmpuint (pixels_of (self->document, 1), ==, area_of (self, 1));
  g_assert_cmpuint (area_of (self, 2), ==, small);

  move_to (self, nucleus, 2);
  paint (self, LB_PAINT_ERASE_LABEL, nucleus, 10);
  g_assert_cmpuint (area_of (self, 2), ==, 0);
}

static void
test_editing_from_afar (Fixture *self, gconstpointer data)
{
  guint64 large = area_of (self, 1), small = area_of (self, 2);
  move_to (self, (LbSlicePoint){ 500, 500 }, 1);
  lb_document_edit_labels (self->document, LB_EDIT_GROW, 0, 2);
  rest (self);
  g_assert_cmpfloat_with_epsilon (sqrt (area_of (self, 1) / G_PI) - sqrt (large / G_PI), 2 * 16, 8);
  g_assert_cmpfloat_with_epsilon (sqrt (area_of (self, 2) / G_PI) - sqrt (small / G_PI), 2, 0.5);

  large = area_of (self, 1);
  relabel_one (self->document, 2, 1);
  rest (self);
  g_assert_true (area_of (self, 1) == large && count_objects (self->document) == 1);
  lb_document_undo (self->document);
  relabel_one (self->document, 1, 0);
  rest (self);
  g_assert_true (area_of (self, 1) == 0 && area_of (self, 2) > small);
  lb_document_clear (self->document);
  rest (self);
  g_assert_true (area_of (self, 2) == 0 && count_objects (self->document) == 0);
}

/* In pixels of that @scale. */
static LbFootprint *
new_square (LbLabel label, int scale, int x, int y, int side)
{
  g_autoptr (LbRegion) region = lb_region_new (label);
  for (int i = 0; i < side; i++)
    lb_region_add (region, (LbRun){ x, y + i, 0, side });
  return lb_footprint_new (region, (LbPortion){ .scale = scale });
}

/* Takes the two objects. */
static LbSegmentation *
new_pair (LbFootprint *first, LbFootprint *second)
{
  g_autoptr (LbSlide) slide = new_slide ();
  LbSegmentation *self = lb_segmentation_new_slide (slide, NULL, NULL);
  g_autoptr (GPtrArray) both = lb_footprints_new ();
  lb_footprints_append (both, first);
  lb_footprints_append (both, second);
  g_assert_true (lb_segmentation_set_footprints (self, both, NULL));
  return self;
}

/* Of an object as a project gives it back. */
static guint64
stored_area (const LbSegmentation *self, LbLabel label)
{
  g_autoptr (GPtrArray) all = lb_segmentation_gather (self, NULL);
  g_autoptr (GBytes) bytes = lb_footprints_encode (all, NULL);
  g_autoptr (GPtrArray) read = lb_footprints_decode (bytes, self->whole.extent, NULL);
  g_assert_nonnull (read);
  return lb_footprint_get_area (lb_footprints_find (read, label));
}

static void
erase_pixel (LbSegmentation *self, LbBox around, int scale, int x, int y)
{
  g_assert_true (lb_segmentation_move (self, lb_portion_around (around, scale, self->whole.extent),
                                       NULL, NULL));
  g_autoptr (LbTileMap) labels = lb_tile_map_copy (lb_segmentation_labels_at (self, 0));
  lb_tile_map_set (labels, x, y, 0, (LbCell){ 0 });
  lb_time_point_adopt (lb_segmentation_edit_time_point (self, 0), labels);
}

static void
test_the_edge (void)
{
  /* The slide ends in the middle of the last cell of 64. */
  int last = SIDE / 64;
  g_autoptr (LbSegmentation) merged =
      new_pair (new_square (1, 64, last, last, 1), new_square (2, 1, SIDE - 100, SIDE - 100, 5));
  g_autoptr (LbSegmentation) corrected = lb_segmentation_copy (merged);
  g_autoptr (GArray) both = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  lb_segmentation_relabel_footprints (merged, g_array_append_vals (both, ((LbLabel[]){ 1, 2 }), 2),
                                      1);
  g_assert_cmpuint (stored_area (merged, 1), ==, 32 * 32 + 25);

  g_autoptr (GPtrArray) larger = lb_footprints_new ();
  lb_footprints_append (larger, new_square (1, 64, last - 1, last - 1, 2));
  lb_segmentation_set_footprints (corrected, larger, NULL);
  erase_pixel (corrected, (LbBox){ SIDE - 96, SIDE - 96, 0, 96, 96, 1 }, 32, 0, 0);
  g_assert_cmpuint (stored_area (corrected, 1), ==, 96 * 96 - 32 * 32);
}

static void
test_nested (void)
{
  g_autoptr (LbSegmentation) edited =
      new_pair (new_square (1, 1, 2000, 2000, 200), new_square (2, 1, 2020, 2020, 20));
  g_autoptr (LbSegmentation) corrected = lb_segmentation_copy (edited);
  g_assert_true (lb_segmentation_edit_footprints (edited, LB_EDIT_SHRINK, 0, 2, NULL, NULL));
  g_assert_cmpuint (stored_area (edited, 1), ==, 196 * 196);
  g_assert_cmpuint (stored_area (edited, 2), ==, 16 * 16);
  g_assert_true (lb_segmentation_edit_footprints (edited, LB_EDIT_GROW, 2, 1, NULL, NULL));
  g_assert_cmpuint (stored_area (edited, 2), >=, 18 * 18 - 4);
  g_assert_cmpuint (stored_area (edited, 1), ==, 196 * 196);

  g_autoptr (LbJob) job = lb_job_new (lb_device_get_cpu ());
  g_autoptr (GError) error = NULL;
  lb_job_cancel (job);
  lb_segmentation_edit_footprints (edited, LB_EDIT_GROW, 0, 1, job, &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  erase_pixel (corrected, (LbBox){ 2000, 2000, 0, 300, 300, 1 }, 2, 90, 90);
  g_assert_cmpuint (stored_area (corrected, 1), ==, 200 * 200 - 2 * 2);
}

static void
test_undo_spares_finds (void)
{
  g_autoptr (LbSegmentation) blank = new_pair (NULL, NULL);
  g_autoptr (LbDocument) document = lb_document_new_full (blank, &(LbKnownFile){ 0 }, TRUE, NULL);
  g_autoptr (GPtrArray) found = lb_footprints_new ();
  lb_footprints_append (found, new_square (1, 1, 50, 50, 9));
  lb_document_add_footprints (document, found, NULL);
  lb_document_undo (document);
  WAIT_UNTIL (!lb_document_get_busy (document));
  g_assert_cmpuint (count_objects (document), ==, 1);
  lb_document_undo (document);
  g_assert_cmpuint (count_objects (document), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/slide/cache", test_cache);
  g_test_add_func ("/slide/combining", test_combining);
  g_test_add_func ("/slide/fuzzing-the-decoder", test_fuzzing_the_decoder);
  g_test_add_func ("/slide/the-edge", test_the_edge);
  g_test_add_func ("/slide/nested", test_nested);
  g_test_add_func ("/slide/undo-spares-finds", test_undo_spares_finds);
  g_test_add ("/slide/both-sizes", Fixture, NULL, set_up, test_both_sizes, tear_down);
  g_test_add ("/slide/correcting", Fixture, NULL, set_up, test_correcting, tear_down);
  g_test_add ("/slide/editing-from-afar", Fixture, NULL, set_up, test_editing_from_afar, tear_down);
  return g_test_run ();
}
