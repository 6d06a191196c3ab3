#include "ops/filters/colors.h"

#include "ops/filters/mask.h"

LbImage *
lb_colors_new (GByteArray *bytes)
{
  LbImageInfo info = lb_image_info ((LbExtent){ (int) (bytes->len / 3), 1, 1 }, 3, LB_SAMPLE_UINT8);
  g_autoptr (GBytes) samples = g_byte_array_free_to_bytes (bytes);
  return lb_image_wrap (&info, samples);
}

gboolean
lb_colors_check_image (const LbImage *image, GError **error)
{
  const LbImageInfo *info = &image->info;
  if (info->channels == 3 && info->type == LB_SAMPLE_UINT8)
    return TRUE;
  return lb_fail (
      error, LB_ERROR_INVALID,
      g_dngettext (GETTEXT_PACKAGE,
                   "Color classes need an 8-bit RGB image, but this one has %d channel of %s",
                   "Color classes need an 8-bit RGB image, but this one has %d channels of %s",
                   info->channels),
      info->channels, lb_sample_name (info->type));
}

LbImage *
lb_colors_pick (const LbImage *image, const LbImage *mask, GError **error)
{
  g_auto (LbMask) marked = { 0 };
  if (!lb_colors_check_image (image, error) || !lb_mask_init (&marked, mask, image, error))
    return NULL;
  if (lb_box_is_empty (marked.bounds))
    {
      lb_fail (error, LB_ERROR_INVALID, _ ("Nothing is painted to take colors from"));
      return NULL;
    }

  /* The list may come to hold every colour, and doubles as it grows. */
  gsize most = MIN (lb_extent_count (lb_box_extent (marked.bounds)), 1 << 24);
  if (!lb_memory_check (3.0 * 3 * most + (1 << 24) / 8.0, error))
    return NULL;

  GByteArray *colors = g_byte_array_new ();
  g_autofree guint8 *seen = g_malloc0 ((1 << 24) / 8);
  const guint8 *pixels = image->data, *flags = marked.flags->data;
  for (gsize i = 0, end = 3 * lb_extent_count (image->info.extent); i < end; i += 3)
    if (flags[i])
      {
        guint color = pixels[i] | pixels[i + 1] << 8 | pixels[i + 2] << 16;
        if (!(seen[color / 8] >> color % 8 & 1))
          g_byte_array_append (colors, pixels + i, 3);
        seen[color / 8] |= 1 << color % 8;
      }
  return lb_colors_new (colors);
}
