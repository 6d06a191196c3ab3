/* Every route that works on this machine gives the same textures and the same picture.
 *
 * The linker sends the calls of compute/share.h through here, where the CPU gets a stand-in for
 * CUDA's copy. So the probe and the shaders of the direct route are tested without a GPU too. */
#include "canvas/gl/map-textures.h"
#include "canvas/gl/shared-textures.h"
#include "headless.h"

typedef enum
{
  STAND_IN_OFF,
  STAND_IN_WORKS,
  STAND_IN_COPIES_NOTHING,
  STAND_IN_FAILS,
} StandIn;

static StandIn stand_in;

#define WRAPPED(name) __typeof__ (name) __real_##name, __wrap_##name
WRAPPED (lb_device_can_share);
WRAPPED (lb_shared_texture_new);
WRAPPED (lb_shared_texture_update);
WRAPPED (lb_shared_texture_free);

gboolean
__wrap_lb_device_can_share (LbDevice *device)
{
  return stand_in != STAND_IN_OFF || __real_lb_device_can_share (device);
}

LbSharedTexture *
__wrap_lb_shared_texture_new (LbDevice *device, guint texture, GError **error)
{
  if (stand_in == STAND_IN_OFF)
    return __real_lb_shared_texture_new (device, texture, error);
  return GUINT_TO_POINTER (texture);
}

gboolean
__wrap_lb_shared_texture_update (LbSharedTexture *self, LbBuffer *source, LbRows rows,
                                 GError **error)
{
  if (stand_in == STAND_IN_OFF)
    return __real_lb_shared_texture_update (self, source, rows, error);
  if (stand_in == STAND_IN_FAILS)
    return lb_fail (error, LB_ERROR_DEVICE, "injected");

  GLint internal;
  glBindTexture (GL_TEXTURE_2D, GPOINTER_TO_UINT (self));
  glGetTexLevelParameteriv (GL_TEXTURE_2D, 0, GL_TEXTURE_INTERNAL_FORMAT, &internal);
  LbTexelFormat format = internal == GL_R32F ? LB_TEXELS_PHI : LB_TEXELS_LABELS;
  g_autofree void *zeros = g_malloc0 (rows.rows * rows.row_bytes);
  glTexSubImage2D (GL_TEXTURE_2D, 0, 0, 0, rows.row_bytes / sizeof (LbCell), rows.rows,
                   format.format, format.type,
                   stand_in == STAND_IN_WORKS ? lb_buffer_get_host (source) : zeros);
  return TRUE;
}

void
__wrap_lb_shared_texture_free (LbSharedTexture *self)
{
  if (stand_in == STAND_IN_OFF)
    __real_lb_shared_texture_free (self);
}

static const LbExtent extent = { 333, 205, 1 };

static void
assert_texture_is (GLuint texture, gboolean is_phi, const LbTileMap *expected)
{
  g_autofree LbCell *texels = g_new0 (LbCell, 4 * lb_extent_count (extent));
  lb_texture_read (texture, extent.width, extent.height, is_phi ? GL_RGBA : GL_RGBA_INTEGER,
                   is_phi ? GL_FLOAT : GL_UNSIGNED_INT, texels);
  g_assert_cmphex (glGetError (), ==, GL_NO_ERROR);
  for (int y = 0; y < extent.height; y++)
    for (int x = 0; x < extent.width; x++)
      g_assert_cmphex (texels[4 * (y * extent.width + x)].label, ==,
                       lb_tile_map_get (expected, x, y, 0).label);
}

static void
assert_same_pictures (LbSnapshot *on_device, LbSnapshot *on_host)
{
  LbImageInfo info = lb_image_info (extent, 1, LB_SAMPLE_UINT8);
  gpointer samples;
  g_autoptr (LbImage) image = lb_image_alloc (&info, &samples, NULL);
  g_autoptr (GArray) swatches = g_array_new (FALSE, FALSE, sizeof (LbSwatch));
  for (LbLabel label = 1; label < 100; label++)
    g_array_append_val (swatches, ((LbSwatch){ label, LB_OPAQUE (lb_palette_color (label)) }));

  static const double scales[] = { 0.2, 0.45, 1, 7.5 };
  for (guint i = 0; i < G_N_ELEMENTS (scales); i++)
    {
      LbViewport viewport = viewport_of (&info, LB_AXIS_Z);
      viewport.scale = scales[i];
      LbCanvasDrawing direct = { image, .contrast = { 0, 255 }, .swatches = swatches,
                                 .fill_opacity = 0.3 };
      LbCanvasDrawing by_host = direct;
      direct.device_snapshot = on_device;
      by_host.phi = on_host->phi;
      by_host.labels = on_host->labels;

      g_autoptr (LbImage) a = render_tiles (&viewport, &direct, NULL);
      g_autoptr (LbImage) b = render_tiles (&viewport, &by_host, NULL);
      const guint8 *first = a->data, *second = b->data;
      gsize lit = 0;
      for (gsize k = 0; k < lb_image_info_bytes (&a->info); k++)
        {
          g_assert_cmpint (ABS (first[k] - second[k]), <=, 2);
          lit += first[k] > 100;
        }
      g_assert_cmpuint (lit, >, 500);
    }
}

static LbRoute
check_routes (LbDevice *device)
{
  LbRoute route = lb_route_probe (device, extent);
  LbImageInfo info = lb_image_info (extent, 1, LB_SAMPLE_UINT8);
  LbViewport viewport = viewport_of (&info, LB_AXIS_Z);
  LbMapTextures by_host = { 0 };
  LbSharedTextures direct = { 0 };

  /* Later snapshots go into the textures of the first. */
  for (int i = 0; i < 3; i++)
    {
      g_autoptr (LbSnapshot) snapshot =
          snapshot_of_discs (device, extent, 40, 12.3 + 3 * i, i == 1 ? 7 : 0);
      g_autoptr (LbSnapshot) copy = snapshot_to_host (snapshot, extent);
      lb_map_textures_update (&by_host, &viewport, 1, copy->labels, copy->phi);
      assert_texture_is (by_host.phi, TRUE, snapshot->phi);
      assert_texture_is (by_host.labels, FALSE, snapshot->labels);
      if (route == LB_ROUTE_HOST)
        continue;

      g_autoptr (GError) error = NULL;
      lb_shared_textures_update (&direct, snapshot, extent, &error);
      g_assert_no_error (error);
      assert_texture_is (direct.phi.texture, TRUE, snapshot->phi);
      if (snapshot->device_labels != NULL)
        assert_texture_is (direct.labels.texture, FALSE, snapshot->labels);
      assert_same_pictures (snapshot, copy);
    }
  lb_map_textures_clear (&by_host);
  lb_shared_textures_clear (&direct);
  return route;
}

static void
test_every_device (void)
{
  gboolean is_nvidia = strstr ((const char *) glGetString (GL_VENDOR), "NVIDIA") != NULL;
  g_autoptr (GPtrArray) devices = lb_device_list ();
  for (guint i = 0; i < devices->len; i++)
    {
      const char *id = lb_device_get_id (devices->pdata[i]);
      LbRoute route = check_routes (devices->pdata[i]);
      g_test_message ("%s to %s: %s", id, glGetString (GL_RENDERER), lb_route_describe (route));
      if (!g_str_has_prefix (id, "cuda") || !is_nvidia)
        g_assert_cmpint (route, ==, LB_ROUTE_HOST);
      else if (g_str_equal (id, "cuda:0"))
        g_assert_cmpint (route, ==, LB_ROUTE_CUDA);
    }
}

static void
test_direct_route (void)
{
  stand_in = STAND_IN_WORKS;
  g_assert_cmpint (check_routes (lb_device_get_cpu ()), ==, LB_ROUTE_CUDA);
  stand_in = STAND_IN_OFF;
}

static void
test_probe_refuses (void)
{
  LbDevice *cpu = lb_device_get_cpu ();
  stand_in = STAND_IN_COPIES_NOTHING;
  g_assert_cmpint (lb_route_probe (cpu, extent), ==, LB_ROUTE_HOST);
  stand_in = STAND_IN_FAILS;
  g_assert_cmpint (lb_route_probe (cpu, extent), ==, LB_ROUTE_HOST);

  stand_in = STAND_IN_WORKS;
  LbExtent too_wide = { lb_gl_max_texture_size () + 1, 1, 1 };
  g_assert_cmpint (lb_route_probe (cpu, too_wide), ==, LB_ROUTE_HOST);
  g_assert_cmpint (lb_route_probe (cpu, (LbExtent){ 8, 8, 8 }), ==, LB_ROUTE_HOST);
  stand_in = STAND_IN_OFF;
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/routes/every-device", test_every_device);
  g_test_add_func ("/routes/direct", test_direct_route);
  g_test_add_func ("/routes/probe-refuses", test_probe_refuses);
  return headless_run (g_test_run);
}
