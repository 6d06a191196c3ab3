/* A scene of three bright discs, and ways to paint on it and to wait. */
#pragma once

#include "analysis/maps.h"
#include "compute/device.h"
#include "session/controller.h"

#define WIDTH 200
#define HEIGHT 90
#define RADIUS 20
#define DISC_PIXELS (G_PI * RADIUS * RADIUS)

static const LbSlice flat = { LB_AXIS_Z, 0 };
static const LbSlicePoint discs[] = { { 35, 45 }, { 100, 45 }, { 160, 45 } };

/* From each slice to the next, the discs move two pixels to the right. */
static inline LbImage *
draw_discs (int depth)
{
  LbImageInfo info = lb_image_info ((LbExtent){ WIDTH, HEIGHT, depth }, 1, LB_SAMPLE_UINT8);
  gpointer samples;
  LbImage *image = lb_image_alloc (&info, &samples, NULL);
  g_autoptr (GRand) noise = g_rand_new_with_seed (1);
  guint8 *sample = samples;
  for (int z = 0; z < depth; z++)
    for (int y = 0; y < HEIGHT; y++)
      for (int x = 0; x < WIDTH; x++)
        {
          gboolean is_inside = FALSE;
          for (gsize i = 0; i < G_N_ELEMENTS (discs); i++)
            is_inside |= hypot (x + 0.5 - discs[i].u - 2 * z, y + 0.5 - discs[i].v) < RADIUS;
          *sample++ = (is_inside ? 200 : 40) + g_rand_int_range (noise, 0, 4);
        }
  return image;
}

static inline void
dab (LbDocument *document, LbPaint paint, LbSlicePoint point, double radius)
{
  lb_document_begin_stroke (document, paint, flat);
  lb_document_stroke_to (document, point, radius);
  lb_document_end_stroke (document);
}

static inline LbLabel
label_at (const LbTileMap *map, LbSlicePoint point)
{
  return lb_tile_map_get (map, (int) point.u, (int) point.v, 0).label;
}

static inline guint64
pixels_of (LbDocument *document, LbLabel label)
{
  return lb_object_get_pixels (lb_document_find_object (document, label));
}

static inline guint
count_objects (LbDocument *document)
{
  return g_list_model_get_n_items (lb_document_get_objects (document));
}

static inline gboolean
is_on (gpointer object, const char *property)
{
  gboolean value;
  g_object_get (object, property, &value, NULL);
  return value;
}

#define WAIT_UNTIL(condition)                                                                      \
  for (gint64 deadline = g_get_monotonic_time () + 120 * G_TIME_SPAN_SECOND; !(condition);)        \
    {                                                                                              \
      g_assert_cmpint (g_get_monotonic_time (), <, deadline);                                      \
      if (!g_main_context_iteration (NULL, FALSE))                                                 \
        g_usleep (200);                                                                            \
    }

static inline void
assert_phi_fits (LbDocument *document)
{
  const LbTileMap *labels = lb_document_get_labels (document),
                  *phi = lb_document_get_phi (document);
  for (int z = 0; z < labels->extent.depth; z++)
    for (int y = 0; y < HEIGHT; y++)
      for (int x = 0; x < WIDTH; x++)
        g_assert_true ((lb_tile_map_get (phi, x, y, z).value > 0)
                       == (lb_tile_map_get (labels, x, y, z).label != 0));
}

static inline void
note_message (gpointer source, const char *message, GString *log)
{
  g_string_append_printf (log, "%s\n", message);
}

static inline void
relabel_one (LbDocument *document, LbLabel from, LbLabel into)
{
  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  lb_document_relabel (document, g_array_append_val (labels, from), into);
}
