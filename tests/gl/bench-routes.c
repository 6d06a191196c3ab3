/* Times a 4096² snapshot from a device's memory into its textures, by each route that works, with
 * every tile changed. Prints JSON. Usage: bench-routes [DEVICE] */
#include "canvas/gl/map-textures.h"
#include "canvas/gl/shared-textures.h"
#include "headless.h"

#define ROUNDS 9

static const LbExtent extent = { 4096, 4096, 1 };
static const char *device_id = "auto";

static int
compare (const void *a, const void *b)
{
  return (*(const gint64 *) a > *(const gint64 *) b) - (*(const gint64 *) a < *(const gint64 *) b);
}

/* In microseconds. */
static int
median (gint64 times[ROUNDS])
{
  qsort (times, ROUNDS, sizeof *times, compare);
  return (int) times[ROUNDS / 2];
}

static void
time_host_route (LbSnapshot *snapshots[2])
{
  LbImageInfo info = lb_image_info (extent, 1, LB_SAMPLE_UINT8);
  LbViewport viewport = viewport_of (&info, LB_AXIS_Z);
  LbMapTextures textures = { 0 };
  gint64 totals[ROUNDS], uploads[ROUNDS];
  for (int i = 0; i < ROUNDS; i++)
    {
      gint64 start = g_get_monotonic_time ();
      g_autoptr (LbSnapshot) copy = snapshot_to_host (snapshots[i % 2], extent);
      gint64 on_host = g_get_monotonic_time ();
      lb_map_textures_update (&textures, &viewport, 1, copy->labels, copy->phi);
      glFinish ();
      totals[i] = g_get_monotonic_time () - start;
      uploads[i] = g_get_monotonic_time () - on_host;
    }
  lb_map_textures_clear (&textures);
  g_print (", \"host_us\": %d, \"host_upload_us\": %d", median (totals), median (uploads));
}

static void
time_direct_route (LbSnapshot *snapshots[2])
{
  LbSharedTextures textures = { 0 };
  gint64 times[ROUNDS];
  for (int i = 0; i < ROUNDS; i++)
    {
      g_autoptr (GError) error = NULL;
      gint64 start = g_get_monotonic_time ();
      lb_shared_textures_update (&textures, snapshots[i % 2], extent, &error);
      g_assert_no_error (error);

      /* Reading a texel waits for the copy, which OpenGL's own queue knows nothing of. */
      LbLabel texel[4];
      lb_texture_read (textures.labels.texture, 1, 1, GL_RGBA_INTEGER, GL_UNSIGNED_INT, texel);
      glFinish ();
      times[i] = g_get_monotonic_time () - start;
    }
  lb_shared_textures_clear (&textures);
  g_print (", \"cuda_us\": %d", median (times));
}

static int
run (void)
{
  g_autoptr (GError) error = NULL;
  LbDevice *device = lb_device_find (device_id, &error);
  if (device == NULL)
    {
      g_printerr ("%s\n", error->message);
      return 1;
    }

  g_autoptr (LbSnapshot) first = snapshot_of_discs (device, extent, 64, 20, 0);
  g_autoptr (LbSnapshot) second = snapshot_of_discs (device, extent, 64, 24, 0);
  LbSnapshot *snapshots[] = { first, second };
  g_print ("{\"device\": \"%s\", \"renderer\": \"%s\"", lb_device_get_id (device),
           glGetString (GL_RENDERER));
  time_host_route (snapshots);
  if (lb_route_probe (device, extent) == LB_ROUTE_CUDA)
    time_direct_route (snapshots);
  g_print ("}\n");
  return 0;
}

int
main (int argc, char **argv)
{
  if (argc > 1)
    device_id = argv[1];
  return headless_run (run);
}
