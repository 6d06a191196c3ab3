#include "headless.h"

#include <epoxy/egl.h>

#define MAX_DEVICES 16

static EGLDisplay display;
static EGLContext context;

static gboolean
open_device (EGLDeviceEXT device, gboolean must_be_nvidia)
{
  const char *extensions = eglQueryDeviceStringEXT (device, EGL_EXTENSIONS);
  if (must_be_nvidia && (extensions == NULL || strstr (extensions, "EGL_NV_device_cuda") == NULL))
    return FALSE;

  display = eglGetPlatformDisplayEXT (EGL_PLATFORM_DEVICE_EXT, device, NULL);
  if (display == EGL_NO_DISPLAY || !eglInitialize (display, NULL, NULL))
    return FALSE;

  static const EGLint es[] = { EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE };
  static const EGLint core[] = { EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3,
                                 EGL_NONE };
  gboolean is_es = g_getenv ("LEVELBRUSH_TEST_GLES") != NULL;
  eglBindAPI (is_es ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
  context = eglCreateContext (display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, is_es ? es : core);
  return context != EGL_NO_CONTEXT
         && eglMakeCurrent (display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

static gboolean
open_best_device (void)
{
  EGLDeviceEXT devices[MAX_DEVICES];
  EGLint count = 0;
  if (!epoxy_has_egl () || !epoxy_has_egl_extension (EGL_NO_DISPLAY, "EGL_EXT_platform_device")
      || !eglQueryDevicesEXT (MAX_DEVICES, devices, &count))
    return FALSE;

  for (int i = 0; i < 2 * count; i++)
    if (open_device (devices[i % count], i < count))
      return TRUE;
  return FALSE;
}

int
headless_run (int (*function) (void))
{
  if (!open_best_device ())
    {
      g_printerr ("EGL offers no OpenGL context here.\n");
      return HEADLESS_NO_CONTEXT;
    }

  /* The display stays open: closing it unloads the driver, whose caches then look like leaks. */
  int status = function ();
  eglMakeCurrent (display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext (display, context);
  return status;
}

static LbTileMap *
map_of (LbExtent extent, LbCell fill, gconstpointer cells)
{
  LbTileMap *map = lb_tile_map_new (extent, fill);
  lb_tile_map_write (map, lb_box_whole (extent), cells);
  return map;
}

static LbBuffer *
buffer_of (LbQueue *queue, gconstpointer cells, gsize count)
{
  LbBuffer *buffer = lb_queue_alloc (queue, count * sizeof (LbCell));
  lb_queue_write (queue, buffer, 0, cells, count * sizeof (LbCell));
  return buffer;
}

LbSnapshot *
snapshot_of_discs (LbDevice *device, LbExtent extent, int pitch, double radius, LbLabel sole_label)
{
  gsize count = lb_extent_count (extent);
  g_autofree float *phi = g_new (float, count);
  g_autofree LbLabel *labels = g_new (LbLabel, count);
  for (gsize i = 0; i < count; i++)
    {
      int x = (int) (i % extent.width), y = (int) (i / extent.width);
      LbLabel number = 1 + y / pitch * LB_CEIL_DIV (extent.width, pitch) + x / pitch;
      phi[i] = radius - hypot (x % pitch + 0.5 - pitch / 2.0, y % pitch + 0.5 - pitch / 2.0);
      labels[i] = phi[i] <= 0 ? 0 : sole_label != 0 ? sole_label : number;
    }

  g_autoptr (LbQueue) queue = lb_queue_new (device, 0);
  LbSnapshot *snapshot = lb_snapshot_new ();
  snapshot->device = device;
  snapshot->sole_label = sole_label;
  snapshot->phi = map_of (extent, (LbCell){ .value = -2 }, phi);
  snapshot->labels = map_of (extent, (LbCell){ 0 }, labels);
  snapshot->device_phi = buffer_of (queue, phi, count);
  snapshot->device_labels = sole_label != 0 ? NULL : buffer_of (queue, labels, count);

  g_autoptr (GError) error = NULL;
  lb_queue_wait (queue, &error);
  g_assert_no_error (error);
  return snapshot;
}

LbSnapshot *
snapshot_to_host (const LbSnapshot *snapshot, LbExtent extent)
{
  gsize count = lb_extent_count (extent);
  g_autoptr (LbQueue) queue = lb_queue_new (snapshot->device, 0);
  g_autofree LbCell *cells = g_new (LbCell, count);
  LbSnapshot *copy = lb_snapshot_new ();

  lb_queue_read (queue, snapshot->device_phi, 0, cells, count * sizeof *cells);
  g_assert_true (lb_queue_wait (queue, NULL));
  copy->phi = map_of (extent, (LbCell){ .value = -2 }, cells);

  if (snapshot->device_labels != NULL)
    lb_queue_read (queue, snapshot->device_labels, 0, cells, count * sizeof *cells);
  else
    for (gsize i = 0; i < count; i++)
      cells[i].label = cells[i].value > 0 ? snapshot->sole_label : 0;
  g_assert_true (lb_queue_wait (queue, NULL));
  copy->labels = map_of (extent, (LbCell){ 0 }, cells);
  return copy;
}

LbViewport
viewport_of (const LbImageInfo *info, LbAxis axis)
{
  LbViewport viewport = { 0 };
  lb_viewport_set_image (&viewport, info, axis);
  lb_viewport_enclose (&viewport, 1);
  viewport.density = 1;
  return viewport;
}

LbImage *
render_tiles (const LbViewport *viewport, const LbCanvasDrawing *drawing, GError **error)
{
  LbImageInfo info =
      lb_image_info ((LbExtent){ viewport->width, viewport->height, 1 }, 3, LB_SAMPLE_UINT8);
  gpointer rgb;
  g_autoptr (LbImage) image = lb_image_alloc (&info, &rgb, error);
  g_autoptr (LbRenderer) renderer = image ? lb_renderer_new (error) : NULL;
  if (renderer == NULL)
    return NULL;

  for (int tile = 0; tile < lb_count_export_tiles (viewport); tile++)
    if (!lb_renderer_export_tile (renderer, viewport, drawing, tile, rgb, error))
      return NULL;
  return g_steal_pointer (&image);
}
