#include "io/color-map.h"

#include "io/conversions.h"

#include <stdlib.h>

/* A ramp has no jump beyond MAX_STEP, changes at LEAST_STEPS of its entries, and bends by more than
 * rounding does at MOST_BENDS. The colours that a quantiser picks lie in no such order. */
#define MAX_STEP 32
#define LEAST_STEPS 24
#define MOST_BENDS 40

gboolean
lb_color_map_is_ramp (const guint8 *map, gsize count)
{
  if (count != 256)
    return count > 256;

  int steps = 0, bends = 0;
  for (const guint8 *at = map + 3; at < map + 3 * count; at += 3)
    {
      int step = 0, bend = 0;
      for (int c = 0; c < 3; c++)
        {
          step = MAX (step, abs (at[c] - at[c - 3]));
          bend = MAX (bend, at == map + 3 ? 0 : abs (at[c] - 2 * at[c - 3] + at[c - 6]));
        }
      if (step > MAX_STEP)
        return FALSE;
      steps += step > 0;
      bends += bend > 2;
    }
  return steps >= LEAST_STEPS && bends <= MOST_BENDS;
}

static gboolean
is_grey (const guint8 *map, gsize count)
{
  for (const guint8 *color = map; color < map + 3 * count; color += 3)
    if (color[0] != color[1] || color[0] != color[2])
      return FALSE;
  return TRUE;
}

gboolean
lb_color_map_is_inverted (const guint8 *map, gsize count)
{
  return lb_color_map_is_ramp (map, count) && is_grey (map, count) && map[0] > map[3 * (count - 1)];
}

LbImageInfo
lb_color_mapped_info (const LbImageInfo *indices, const guint8 *map, gsize count,
                      gboolean wants_labels)
{
  LbImageInfo info = *indices;
  gboolean is_ramp = lb_color_map_is_ramp (map, count);
  info.display.is_indexed = wants_labels && !is_ramp;
  info.display.inverted = lb_color_map_is_inverted (map, count);
  if (!wants_labels && !is_ramp)
    {
      info.display.is_color = !is_grey (map, count);
      info.channels = info.display.is_color ? 3 : 1;
    }
  return info;
}

LbImage *
lb_apply_color_map (LbImage *indices, const guint8 *map, gsize count, gboolean wants_labels,
                    GError **error)
{
  LbImageInfo info = lb_color_mapped_info (&indices->info, map, count, wants_labels);
  if (wants_labels || lb_color_map_is_ramp (map, count))
    return lb_image_wrap (&info, indices->bytes);
  if (info.display.is_color)
    return lb_expand_palette (indices, map, error);

  guint8 *greys;
  LbImage *image = lb_image_alloc (&info, (gpointer *) &greys, error);
  for (gsize i = 0, size = image ? lb_image_info_bytes (&info) : 0; i < size; i++)
    greys[i] = map[3 * ((const guint8 *) indices->data)[i]];
  return image;
}
