/* What the renderer draws, read back from a headless context. */
#include "canvas/gl/map-textures.h"
#include "core/statistics.h"
#include "headless.h"

#define RED 0xff0000
#define GREEN 0x00ff00
#define BLUE 0x0000ff

static GArray *swatches;

static LbImage *
image_new (LbExtent extent, int channels, LbSampleType type, gpointer samples_out)
{
  LbImageInfo info = lb_image_info (extent, channels, type);
  gpointer samples;
  LbImage *image = lb_image_alloc (&info, &samples, NULL);
  if (samples_out != NULL)
    memcpy (samples_out, &samples, sizeof samples);
  return image;
}

static LbCanvasDrawing
drawing_of (LbImage *image)
{
  return (LbCanvasDrawing){
    image, LB_ALL_CHANNELS, { 0, 255 }, .swatches = swatches, .default_color = RED
  };
}

static LbImage *
render (const LbViewport *viewport, const LbCanvasDrawing *drawing)
{
  g_autoptr (GError) error = NULL;
  LbImage *picture = render_tiles (viewport, drawing, &error);
  g_assert_no_error (error);
  g_assert_cmphex (glGetError (), ==, GL_NO_ERROR);
  return picture;
}

static LbImage *
render_whole (const LbCanvasDrawing *drawing)
{
  LbViewport viewport = viewport_of (&drawing->image->info, LB_AXIS_Z);
  return render (&viewport, drawing);
}

static LbColor
color_at (const LbImage *picture, int x, int y)
{
  const guint8 *rgb = (const guint8 *) picture->data + 3 * (y * picture->info.extent.width + x);
  return rgb[0] << 16 | rgb[1] << 8 | rgb[2];
}

static void
assert_grey (const LbImage *picture, int x, int y, double level)
{
  for (int channel = 0; channel < 3; channel++)
    g_assert_cmpfloat_with_epsilon (lb_image_value (picture, x, y, 0, channel), level, 1.01);
}

static void
fill_box (LbTileMap *map, LbBox box, LbCell cell)
{
  for (int y = box.y; y < box.y + box.height; y++)
    for (int x = box.x; x < box.x + box.width; x++)
      lb_tile_map_set (map, x, y, box.z, cell);
}

/* Each ramp has 256 steps of 1, too far from 0 to survive a cut to 8 bits. */
static void
test_sample_types (void)
{
#define CHECK_RAMP(type, Sample, first)                                                            \
  {                                                                                                \
    Sample *samples;                                                                               \
    g_autoptr (LbImage) image = image_new ((LbExtent){ 256, 1, 1 }, 1, type, &samples);            \
    for (int x = 0; x < 256; x++)                                                                  \
      samples[x] = (first) + x;                                                                    \
    LbCanvasDrawing drawing = drawing_of (image);                                                  \
    drawing.contrast = (LbContrast){ (first), (first) + 255, (type) % 2 };                         \
    g_autoptr (LbImage) picture = render_whole (&drawing);                                         \
    for (int x = 0; x < 256; x++)                                                                  \
      assert_grey (picture, x, 0, drawing.contrast.inverted ? 255 - x : x);                        \
  }

  CHECK_RAMP (LB_SAMPLE_UINT8, guint8, 0)
  CHECK_RAMP (LB_SAMPLE_INT8, gint8, -128)
  CHECK_RAMP (LB_SAMPLE_UINT16, guint16, 65000)
  CHECK_RAMP (LB_SAMPLE_INT16, gint16, -3000)
  CHECK_RAMP (LB_SAMPLE_UINT32, guint32, 5000000)
  CHECK_RAMP (LB_SAMPLE_INT32, gint32, -5000000)
  CHECK_RAMP (LB_SAMPLE_FLOAT32, float, 1000.5)
  CHECK_RAMP (LB_SAMPLE_FLOAT64, double, -1000.5)
}

static void
test_channels (void)
{
  guint8 *samples;
  g_autoptr (LbImage) color = image_new ((LbExtent){ 1, 1, 1 }, 3, LB_SAMPLE_UINT8, &samples);
  memcpy (samples, (guint8[]){ 0x10, 0x80, 0xf0 }, 3);
  LbCanvasDrawing drawing = drawing_of (color);
  g_autoptr (LbImage) all = render_whole (&drawing);
  g_assert_cmphex (color_at (all, 0, 0), ==, 0x1080f0);
  drawing.channel = 2;
  g_autoptr (LbImage) one = render_whole (&drawing);
  assert_grey (one, 0, 0, 0xf0);

  g_autoptr (LbImage) stains = image_new ((LbExtent){ 6, 1, 1 }, 6, LB_SAMPLE_UINT8, &samples);
  for (int i = 0; i < 6; i++)
    samples[7 * i] = 255;
  drawing = drawing_of (stains);
  g_autoptr (LbImage) composite = render_whole (&drawing);
  for (int i = 0; i < 6; i++)
    {
      g_assert_cmphex (color_at (composite, i, 0), !=, 0);
      for (int other = 0; other < i; other++)
        g_assert_cmphex (color_at (composite, i, 0), !=, color_at (composite, other, 0));
    }
}

/* One stain has a hundredth of the other's range. */
static void
test_faint_channel (void)
{
  guint16 *samples;
  g_autoptr (LbImage) image = image_new ((LbExtent){ 8, 1, 1 }, 2, LB_SAMPLE_UINT16, &samples);
  for (int x = 0; x < 8; x++)
    samples[2 * x + x / 4] = x < 4 ? 30000 : 300;

  LbBalance balance = lb_balance_channels (image);
  LbCanvasDrawing drawing = drawing_of (image);
  drawing.contrast = (LbContrast){ 0, 30000, FALSE, &balance };
  g_autoptr (LbImage) picture = render_whole (&drawing);
  g_assert_cmphex (color_at (picture, 0, 0), ==, GREEN);
  g_assert_cmphex (color_at (picture, 7, 0), ==, RED | BLUE);
}

static void
test_not_finite (void)
{
  float *samples;
  g_autoptr (LbImage) image = image_new ((LbExtent){ 5, 1, 1 }, 1, LB_SAMPLE_FLOAT32, &samples);
  memcpy (samples, (float[]){ 100, NAN, 100, INFINITY, -INFINITY }, 5 * sizeof (float));
  LbCanvasDrawing drawing = drawing_of (image);
  g_autoptr (LbImage) picture = render_whole (&drawing);
  static const int expected[] = { 100, 0, 100, 255, 0 };
  for (int x = 0; x < 5; x++)
    assert_grey (picture, x, 0, expected[x]);
}

static void
test_crisp_when_enlarged (void)
{
  guint8 *samples;
  g_autoptr (LbImage) image = image_new ((LbExtent){ 2, 2, 1 }, 1, LB_SAMPLE_UINT8, &samples);
  memcpy (samples, (guint8[]){ 0, 255, 80, 160 }, 4);
  LbViewport viewport = viewport_of (&image->info, LB_AXIS_Z);
  lb_viewport_enclose (&viewport, 40);
  LbCanvasDrawing drawing = drawing_of (image);
  g_autoptr (LbImage) picture = render (&viewport, &drawing);
  for (int y = 0; y < 40; y++)
    for (int x = 0; x < 40; x++)
      assert_grey (picture, x, y, samples[2 * (y >= 20) + (x >= 20)]);
}

/* The image is wider than any texture, and its stripes would alias to black or to white. */
static void
test_smooth_when_reduced (void)
{
  LbExtent extent = { 2 * lb_gl_max_texture_size (), 256, 1 };
  guint8 *samples;
  g_autoptr (LbImage) image = image_new (extent, 1, LB_SAMPLE_UINT8, &samples);
  for (gsize i = 1; i < lb_extent_count (extent); i += 2)
    samples[i] = 254;

  LbCanvasDrawing drawing = drawing_of (image);
  for (int reduction = 2; reduction < 100; reduction = 2 * reduction + 1)
    {
      LbViewport viewport = viewport_of (&image->info, LB_AXIS_Z);
      viewport.scale = 1.0 / reduction;
      viewport.width = MIN (extent.width / reduction, 500);
      viewport.height = 2;
      g_autoptr (LbImage) picture = render (&viewport, &drawing);
      for (int x = 0; x < viewport.width; x++)
        assert_grey (picture, x, 0, 127);
    }
}

static void
test_preview_split (void)
{
  g_autoptr (LbImage) image = image_new ((LbExtent){ 100, 4, 1 }, 1, LB_SAMPLE_UINT8, NULL);
  g_autoptr (LbImage) preview = image_new ((LbExtent){ 100, 4, 1 }, 1, LB_SAMPLE_FLOAT32, NULL);
  LbCanvasDrawing drawing = drawing_of (image);
  drawing.preview = preview;
  drawing.preview_contrast = (LbContrast){ -1, 0 };
  drawing.split = 0.3;
  g_autoptr (LbImage) picture = render_whole (&drawing);
  for (int x = 0; x < 100; x++)
    assert_grey (picture, x, 2, x < 30 ? 0 : 255);
}

/* The view is on the disc's rim, at 45°, where steps would show most. */
static void
test_outline_at_any_zoom (void)
{
  LbExtent extent = { 1000, 1000, 1 };
  g_autoptr (LbImage) image = image_new (extent, 1, LB_SAMPLE_UINT8, NULL);
  g_autoptr (LbSnapshot) snapshot =
      snapshot_of_discs (lb_device_get_cpu (), extent, 1000, 400.3, 1);
  LbCanvasDrawing drawing = drawing_of (image);
  drawing.phi = snapshot->phi;
  drawing.labels = snapshot->labels;

  static const double scales[] = { 0.3, 0.6, 1, 3.7, 60 };
  for (guint i = 0; i < G_N_ELEMENTS (scales); i++)
    {
      LbViewport viewport = viewport_of (&image->info, LB_AXIS_Z);
      viewport.width = viewport.height = 60;
      viewport.scale = scales[i];
      viewport.centre.u = viewport.centre.v = 500 + 400.3 / G_SQRT2;
      g_autoptr (LbImage) picture = render (&viewport, &drawing);

      for (int y = 0; y < 60; y++)
        for (int x = 0; x < 60; x++)
          {
            LbSlicePoint at = lb_viewport_to_slice (&viewport, (LbScreenPoint){ x + 0.5, y + 0.5 });
            double distance = fabs (hypot (at.u - 500, at.v - 500) - 400.3) * scales[i];
            g_assert_cmpfloat_with_epsilon (lb_image_value (picture, x, y, 0, 0) / 255,
                                            CLAMP (1.3 - distance, 0, 1), 0.05);
          }
    }
}

static void
test_objects (void)
{
  LbExtent extent = { 50, 10, 1 };
  g_autoptr (LbImage) image = image_new (extent, 1, LB_SAMPLE_UINT8, NULL);
  g_autoptr (LbTileMap) labels = lb_tile_map_new_labels (extent);
  g_autoptr (LbTileMap) phi = lb_tile_map_new (extent, (LbCell){ .value = 2 });
  static const LbLabel numbers[] = { 2, 4000000000u, 3, 99, 1 };
  for (int i = 0; i < 5; i++)
    fill_box (labels, (LbBox){ 10 * i, 0, 0, 10, 10, 1 }, (LbCell){ numbers[i] });

  LbCanvasDrawing drawing = drawing_of (image);
  drawing.labels = labels;
  drawing.phi = phi;
  drawing.fill_opacity = 0.2;
  g_autoptr (LbImage) picture = render_whole (&drawing);
  g_assert_cmphex (color_at (picture, 5, 5), ==, 0x003300);
  g_assert_cmphex (color_at (picture, 15, 5), ==, 0x000033);
  g_assert_cmphex (color_at (picture, 25, 5), ==, 0);        /* hidden */
  g_assert_cmphex (color_at (picture, 35, 5), ==, 0x330000); /* in the default colour */
  g_assert_cmpint (LB_COLOR_GREEN (color_at (picture, 9, 5)), >, 200);
  g_assert_cmpint (LB_COLOR_BLUE (color_at (picture, 10, 5)), >, 200);

  drawing.selected = 2;
  g_autoptr (LbImage) selected = render_whole (&drawing);
  g_assert_cmpint (LB_COLOR_GREEN (color_at (selected, 5, 5)), >, 0x50);
  g_assert_cmpint (LB_COLOR_GREEN (color_at (selected, 9, 5)), ==, 255);
  g_assert_cmphex (color_at (selected, 10, 5), ==, color_at (picture, 10, 5));
}

/* A voxel at the patient's far left, back and top, however the file lays the volume out. */
static void
test_volume_upright (void)
{
  static const int orders[][3] = { { 0, 1, 2 }, { 1, 2, 0 }, { 2, 0, 1 }, { 0, 2, 1 } };
  for (int i = 0; i < 8 * 4; i++)
    {
      guint8 *samples;
      g_autoptr (LbImage) image = image_new ((LbExtent){ 4, 4, 4 }, 1, LB_SAMPLE_UINT8, &samples);
      LbGeometry *geometry = &image->info.geometry;
      const int *order = orders[i / 8];
      int voxel[3];
      *geometry = (LbGeometry){ .spacing = { 1, 1, 3 }, .has_orientation = TRUE };
      for (int axis = 0; axis < 3; axis++)
        {
          geometry->direction[axis][order[axis]] = i >> axis & 1 ? -1 : 1;
          voxel[axis] = i >> axis & 1 ? 0 : 3;
        }
      samples[16 * voxel[2] + 4 * voxel[1] + voxel[0]] = 255;

      LbViewport viewport = viewport_of (&image->info, i % 3);
      viewport.slice.index = voxel[i % 3];
      LbCanvasDrawing drawing = drawing_of (image);
      g_autoptr (LbImage) picture = render (&viewport, &drawing);
      gboolean is_axial = order[i % 3] == 2;
      g_assert_cmpint (viewport.width * viewport.height, ==, i % 3 == LB_AXIS_Z ? 16 : 48);
      assert_grey (picture, viewport.width - 1, is_axial ? viewport.height - 1 : 0, 255);
    }
}

static double
level_under (const LbViewport *viewport, const LbImage *image, int x, int y)
{
  int voxel[3];
  return lb_viewport_to_voxel (viewport, lb_viewport_to_slice (viewport, (LbScreenPoint){ x, y }),
                               voxel)
             ? lb_image_value (image, voxel[0], voxel[1], voxel[2], 0)
             : -1;
}

/* Every screen pixel shows the voxel that the pointer would pick there, at any zoom. */
static void
test_tilted_and_uneven_slices (void)
{
  guint8 *samples;
  LbExtent extent = { 2, 300, 6 };
  g_autoptr (LbImage) image = image_new (extent, 1, LB_SAMPLE_UINT8, &samples);
  LbGeometry *geometry = &image->info.geometry;
  lb_geometry_set_step (geometry, 2, (double[]){ 0, 9, 20 });
  lb_geometry_set_slice_heights (geometry, (double[]){ 0, 1, 2, 6, 10, 11 }, 6);
  for (gsize i = 0; i < lb_extent_count (extent); i++)
    samples[i] = 40 * (i / 600) + 20 * (i / 2 % 300 / 60 % 2);

  LbCanvasDrawing drawing = drawing_of (image);
  static const double scales[] = { 0.5, 1, 3 };
  for (gsize i = 0; i < G_N_ELEMENTS (scales); i++)
    {
      LbViewport viewport = viewport_of (&image->info, LB_AXIS_X);
      viewport.width = viewport.height = 200;
      viewport.scale = scales[i];
      viewport.centre.u += 70;
      g_autoptr (LbImage) picture = render (&viewport, &drawing);
      int n_checked = 0;
      for (int y = 0; y < viewport.height; y++)
        for (int x = 0; x < viewport.width; x++)
          {
            /* Pixels at the edge of a level are blended. */
            double level = level_under (&viewport, image, x - 2, y - 2);
            if (level < 0 || level != level_under (&viewport, image, x + 3, y + 3)
                || level != level_under (&viewport, image, x - 2, y + 3)
                || level != level_under (&viewport, image, x + 3, y - 2))
              continue;
            assert_grey (picture, x, y, level);
            n_checked++;
          }
      g_assert_cmpint (n_checked, >, 2000);
    }
}

static void
test_only_changes_travel (void)
{
  LbImageInfo info = lb_image_info ((LbExtent){ 640, 640, 1 }, 1, LB_SAMPLE_UINT8);
  LbViewport viewport = viewport_of (&info, LB_AXIS_Z);
  g_autoptr (LbSnapshot) snapshot =
      snapshot_of_discs (lb_device_get_cpu (), info.extent, 64, 20, 0);
  LbMapTextures textures = { 0 };

  lb_map_textures_update (&textures, &viewport, 1, snapshot->labels, snapshot->phi);
  g_assert_cmpuint (textures.uploaded_blocks, ==, 100);
  g_assert_true (lb_box_is_empty (
      lb_map_textures_update (&textures, &viewport, 1, snapshot->labels, snapshot->phi)));
  lb_tile_map_set (snapshot->phi, 300, 300, 0, (LbCell){ .value = 0.5f });
  lb_map_textures_update (&textures, &viewport, 1, snapshot->labels, snapshot->phi);
  g_assert_cmpuint (textures.uploaded_blocks, ==, 101);

  /* A blank map comes and goes without a redraw. */
  g_autoptr (LbTileMap) blank = lb_tile_map_new_labels (info.extent);
  g_assert_false (lb_box_is_empty (lb_map_textures_update (&textures, &viewport, 1, NULL, NULL)));
  g_assert_true (lb_box_is_empty (lb_map_textures_update (&textures, &viewport, 1, blank, NULL)));
  g_assert_true (lb_box_is_empty (lb_map_textures_update (&textures, &viewport, 1, NULL, NULL)));
  lb_map_textures_clear (&textures);
}

static void
change_something (GRand *random, LbViewport *viewport, LbCanvasDrawing *drawing,
                  LbRenderer *renderer)
{
  LbScreenPoint at = { g_rand_double_range (random, 0, viewport->width),
                       g_rand_double_range (random, 0, viewport->height) };
  int action = g_rand_int_range (random, 0, 8), voxel[3];
  if (action == 0)
    lb_viewport_zoom (viewport, g_rand_double_range (random, 0.4, 1.6) * viewport->scale, at);
  else if (action == 1)
    lb_viewport_pan (viewport, at.x - viewport->width / 2.0, at.y - viewport->height / 2.0);
  if (action < 2)
    {
      lb_renderer_invalidate (renderer);
      return;
    }

  lb_viewport_to_voxel (viewport, lb_viewport_to_slice (viewport, at), voxel);
  LbBox box = {
    voxel[0], voxel[1], 0, g_rand_int_range (random, 1, 90), g_rand_int_range (random, 1, 90), 1
  };
  box = lb_box_intersect (box, lb_box_whole (drawing->labels->extent));
  LbCell label = { g_rand_int_range (random, 0, 3) };
  if (action == 2)
    lb_tile_map_take_tile (drawing->labels, NULL,
                           lb_tile_map_index (drawing->labels, box.x, box.y, 0));
  else if (action == 3)
    fill_box (drawing->phi, box, (LbCell){ .value = g_rand_double (random) });
  else
    fill_box (action < 6 ? drawing->labels : drawing->sketches[LB_SKETCH_STROKES], box, label);
}

static void
copy_damage (LbRenderer *renderer, const LbViewport *viewport, const LbCanvasDrawing *drawing,
             guint32 *copy)
{
  LbBox damage;
  g_assert_true (lb_renderer_update (renderer, viewport, drawing, &damage, NULL));
  for (int y = damage.y; !lb_box_is_empty (damage) && y < damage.y + damage.height; y++)
    lb_renderer_read (renderer, (LbBox){ damage.x, y, 0, damage.width, 1, 1 },
                      &copy[y * viewport->width + damage.x]);
}

/* Whatever happened before, the kept picture equals one drawn from nothing, and so does a copy that
 * has followed the damage. */
static void
test_kept_picture (void)
{
  LbExtent extent = { 1500, 1100, 1 };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  guint8 *samples;
  g_autoptr (LbImage) image = image_new (extent, 1, LB_SAMPLE_UINT8, &samples);
  for (gsize i = 0; i < lb_extent_count (extent); i++)
    samples[i] = g_rand_int (random);
  g_autoptr (LbTileMap) labels = lb_tile_map_new_labels (extent),
                        strokes = lb_tile_map_new_labels (extent);
  g_autoptr (LbTileMap) phi = lb_tile_map_new (extent, (LbCell){ .value = -2 });
  LbCanvasDrawing drawing = drawing_of (image);
  drawing.labels = labels;
  drawing.phi = phi;
  drawing.sketches[LB_SKETCH_STROKES] = strokes;
  drawing.fill_opacity = 0.3;
  drawing.selected = 1;

  LbViewport viewport = viewport_of (&image->info, LB_AXIS_Z);
  viewport.width = 160;
  viewport.height = 130;
  GLuint target =
      lb_texture_new ((LbTexelFormat){ GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE }, 160, 130, 0);
  GLuint framebuffer;
  glGenFramebuffers (1, &framebuffer);
  g_autoptr (LbRenderer) renderer = lb_renderer_new (NULL);
  g_autofree guint32 *copy = g_new0 (guint32, 160 * 130);
  for (int step = 0; step < 200; step++)
    {
      change_something (random, &viewport, &drawing, renderer);
      drawing.sketches[LB_SKETCH_START] = g_rand_boolean (random) ? labels : NULL;
      do
        copy_damage (renderer, &viewport, &drawing, copy);
      while (lb_renderer_has_drafts (renderer));
      if (step % 10 != 9)
        continue;

      glBindFramebuffer (GL_FRAMEBUFFER, framebuffer);
      glFramebufferTexture2D (GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, target, 0);
      g_assert_true (lb_renderer_draw (renderer, &viewport, &drawing, NULL));
      guint8 kept[130][160][4];
      lb_texture_read (target, 160, 130, GL_RGBA, GL_UNSIGNED_BYTE, kept);
      for (int i = 0; i < 130 * 160; i++)
        {
          const guint8 *rgb = kept[129 - i / 160][i % 160];
          g_assert_cmphex (copy[i], ==,
                           (guint32) rgb[3] << 24 | rgb[0] << 16 | rgb[1] << 8 | rgb[2]);
        }
      g_autoptr (LbImage) fresh = render (&viewport, &drawing);
      for (int i = 0; i < 130 * 160 * 3; i++)
        g_assert_cmpint (
            ABS (kept[129 - i / 480][i / 3 % 160][i % 3] - ((const guint8 *) fresh->data)[i]), <=,
            2);
    }
  glDeleteFramebuffers (1, &framebuffer);
  lb_texture_clear (&target);
}

int
main (int argc, char **argv)
{
  static const LbSwatch colors[] = {
    { 1, LB_OPAQUE (RED) },
    { 2, LB_OPAQUE (GREEN) },
    { 3, 0 },
    { 4000000000u, LB_OPAQUE (BLUE) },
  };
  swatches = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof *colors), colors,
                                  G_N_ELEMENTS (colors));

  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/renderer/sample-types", test_sample_types);
  g_test_add_func ("/renderer/channels", test_channels);
  g_test_add_func ("/renderer/faint-channel", test_faint_channel);
  g_test_add_func ("/renderer/not-finite", test_not_finite);
  g_test_add_func ("/renderer/crisp-when-enlarged", test_crisp_when_enlarged);
  g_test_add_func ("/renderer/smooth-when-reduced", test_smooth_when_reduced);
  g_test_add_func ("/renderer/preview-split", test_preview_split);
  g_test_add_func ("/renderer/outline-at-any-zoom", test_outline_at_any_zoom);
  g_test_add_func ("/renderer/objects", test_objects);
  g_test_add_func ("/renderer/volume-upright", test_volume_upright);
  g_test_add_func ("/renderer/tilted-and-uneven-slices", test_tilted_and_uneven_slices);
  g_test_add_func ("/renderer/only-changes-travel", test_only_changes_travel);
  g_test_add_func ("/renderer/kept-picture", test_kept_picture);
  return headless_run (g_test_run);
}
