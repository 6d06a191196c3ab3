/* Reads the desktop's formats through GdkPixbuf.
 *
 * GdkPixbuf gives only RGB, and accepts a truncated file. So the length is first checked here,
 * and the palette of a BMP or GIF swapped for a grey ramp, which makes the decoded colours the
 * indices. */
#include "io/color-map.h"
#include "io/formats/tga.h"
#include "io/helpers/helper.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

/* LZW's best, which is beyond that of the other formats too for all but blank pictures. */
#define BEST_RATIO 4096

typedef struct
{
  guint8 *data;
  gsize size;
  LbHelperReply *reply;
  gboolean is_refused, is_lossy;
  gboolean has_palette;
  guint8 palette[256][3];
} Picture;

static gboolean
holds (Picture *picture, double end)
{
  return end <= picture->size || lb_helper_refuse (picture->reply, LB_HELPER_TRUNCATED, NULL);
}

static void
swap_palette (Picture *picture, gsize offset, gsize count, gsize entry_size, gboolean is_bgr)
{
  picture->has_palette = TRUE;
  for (gsize i = 0; i < count; i++)
    {
      guint8 *entry = picture->data + offset + i * entry_size;
      for (int c = 0; c < 3; c++)
        picture->palette[i][c] = entry[is_bgr ? 2 - c : c];
      memset (entry, (int) i, 3);
    }
}

static guint64
get_number (const Picture *picture, gsize offset, int size)
{
  return lb_read_uint (picture->data + offset, size, FALSE);
}

static gboolean
prepare_bmp (Picture *picture)
{
  if (!holds (picture, 26) || !holds (picture, 14.0 + get_number (picture, 14, 4)))
    return FALSE;
  gsize start = get_number (picture, 10, 4), header = get_number (picture, 14, 4);
  gboolean is_os2 = header == 12;
  if (!is_os2 && header < 40)
    return lb_helper_refuse (picture->reply, LB_HELPER_DAMAGED, NULL);

  double width = is_os2 ? get_number (picture, 18, 2) : get_number (picture, 18, 4);
  double height =
      is_os2 ? get_number (picture, 20, 2) : fabs ((double) (gint32) get_number (picture, 22, 4));
  gsize bits = get_number (picture, is_os2 ? 24 : 28, 2),
        coding = is_os2 ? 0 : get_number (picture, 30, 4);
  if (coding == 4 || coding == 5)
    return lb_helper_refuse (picture->reply, LB_HELPER_UNSUPPORTED,
                             coding == 4 ? "JPEG compression" : "PNG compression");
  gboolean has_runs = coding == 1 || coding == 2;
  double stored = has_runs ? get_number (picture, 34, 4) : ceil (width * bits / 32) * 4 * height;
  if (!holds (picture, start + stored))
    return FALSE;

  /* GdkPixbuf allocates for as many colours as the header claims; 0 claims the usual number. */
  if (!is_os2 && get_number (picture, 46, 4) > 256)
    memset (picture->data + 46, 0, 4);

  gsize entry_size = is_os2 ? 3 : 4;
  if (bits <= 8 && start > 14 + header)
    swap_palette (picture, 14 + header, MIN ((start - 14 - header) / entry_size, (gsize) 1 << bits),
                  entry_size, TRUE);
  return TRUE;
}

/* These two return the offset after what they pass, which may lie beyond the file. */
static gsize
pass_gif_palette (Picture *picture, gsize at, guint8 flags, gboolean is_used)
{
  gsize count = flags & 0x80 ? 2 << (flags & 7) : 0;
  if (is_used && count > 0 && at + 3 * count <= picture->size)
    swap_palette (picture, at, count, 3, FALSE);
  return at + 3 * count;
}

static gsize
pass_gif_blocks (const Picture *picture, gsize at)
{
  while (at < picture->size && picture->data[at] != 0)
    at += picture->data[at] + 1;
  return at + 1;
}

static gboolean
prepare_gif (Picture *picture)
{
  if (!holds (picture, 13))
    return FALSE;

  guint8 *data = picture->data;
  gsize at = pass_gif_palette (picture, 13, data[10], TRUE), first_end = 0;
  while (at < picture->size && (data[at] == '!' || data[at] == ','))
    if (!holds (picture, at + (data[at] == ',' ? 10 : 3)))
      return FALSE;
    else if (data[at] == ',')
      {
        at = pass_gif_blocks (
            picture, pass_gif_palette (picture, at + 10, data[at + 9], first_end == 0) + 1);
        picture->reply->is_animation = first_end > 0;
        first_end = first_end ? first_end : at;
      }
    else
      {
        /* A transparent index is an index all the same. */
        if (data[at + 1] == 0xf9 && at + 3 < picture->size)
          data[at + 3] &= ~1;
        at = pass_gif_blocks (picture, at + 2);
      }
  if (!holds (picture, first_end ? (double) at : INFINITY))
    return FALSE;

  /* Only the first frame is wanted. The string's final NUL leaves room for the trailer. */
  data[first_end] = ';';
  picture->size = first_end + 1;
  return TRUE;
}

static gboolean
prepare_tga (Picture *picture)
{
  const guint8 *data = picture->data;
  gsize at = 18 + data[0] + (data[1] ? get_number (picture, 5, 2) * LB_CEIL_DIV (data[7], 8) : 0);
  gsize pixels = get_number (picture, 12, 2) * get_number (picture, 14, 2), size = data[16] / 8;
  if (!(data[2] & 8))
    return holds (picture, at + pixels * size);

  for (gsize done = 0; done < pixels;)
    {
      if (!holds (picture, at + 1))
        return FALSE;
      gsize run = (data[at] & 0x7f) + 1;
      at += 1 + (data[at] & 0x80 ? 1 : run) * size;
      done += run;
    }
  return holds (picture, at);
}

static void
on_size (GdkPixbufLoader *loader, int width, int height, Picture *picture)
{
  picture->reply->info = lb_image_info ((LbExtent){ width, height, 1 }, 3, LB_SAMPLE_UINT8);
  picture->is_refused = !lb_helper_check (picture->reply, (double) width * height,
                                          (double) picture->size * BEST_RATIO);
  /* This tells a loader to stop before it allocates. */
  if (picture->is_refused)
    gdk_pixbuf_loader_set_size (loader, 0, 0);
}

static GdkPixbuf *
decode (Picture *picture, const char *type)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GdkPixbufLoader) loader =
      type ? gdk_pixbuf_loader_new_with_type (type, &error) : gdk_pixbuf_loader_new ();
  if (loader != NULL)
    {
      g_signal_connect (loader, "size-prepared", G_CALLBACK (on_size), picture);
      if (gdk_pixbuf_loader_write (loader, picture->data, picture->size, &error)
          && gdk_pixbuf_loader_close (loader, &error) && !picture->is_refused
          && gdk_pixbuf_loader_get_pixbuf (loader) != NULL)
        return g_object_ref (gdk_pixbuf_loader_get_pixbuf (loader));
    }

  if (g_error_matches (error, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_UNKNOWN_TYPE))
    lb_helper_refuse (picture->reply, LB_HELPER_UNSUPPORTED, "GdkPixbuf has no loader for it");
  else if (!picture->is_refused)
    lb_helper_refuse (picture->reply, LB_HELPER_DAMAGED, error ? error->message : NULL);
  return NULL;
}

static gboolean
is_grey (const guint8 *colors, gsize count)
{
  for (const guint8 *color = colors; color < colors + 3 * count; color += 3)
    if (color[0] != color[1] || color[0] != color[2])
      return FALSE;
  return TRUE;
}

/* Programs fill the rest of a grey picture's palette with anything. */
static gboolean
uses_only_greys (const Picture *picture, const guint8 *indices, gsize count)
{
  for (gsize i = 0; i < count; i++)
    if (!is_grey (picture->palette[indices[i]], 1))
      return FALSE;
  return TRUE;
}

static gboolean
send_picture (Picture *picture, GdkPixbuf *pixbuf, gboolean may_be_grey)
{
  LbHelperReply *reply = picture->reply;
  LbExtent extent = { gdk_pixbuf_get_width (pixbuf), gdk_pixbuf_get_height (pixbuf), 1 };
  gsize count = lb_extent_count (extent);
  g_autofree guint8 *samples = lb_helper_alloc (reply, 3 * count);
  if (samples == NULL)
    return FALSE;
  for (gsize y = 0; y < (gsize) extent.height; y++)
    lb_copy_strided (samples + 3 * y * extent.width, 3,
                     gdk_pixbuf_read_pixels (pixbuf) + y * gdk_pixbuf_get_rowstride (pixbuf),
                     gdk_pixbuf_get_n_channels (pixbuf), 3, extent.width);

  int channels = picture->has_palette || (may_be_grey && is_grey (samples, count)) ? 1 : 3;
  for (gsize i = 0; channels == 1 && i < count; i++)
    samples[i] = samples[3 * i];
  reply->info = lb_image_info (extent, channels, LB_SAMPLE_UINT8);

  /* BMP and GIF have no other way to store grey than with a palette of greys. */
  if (picture->has_palette && !lb_color_map_is_ramp (picture->palette[0], 256)
      && uses_only_greys (picture, samples, count))
    for (gsize i = 0; i < count; i++)
      samples[i] = picture->palette[samples[i]][0];
  else
    reply->info.display.is_indexed = picture->has_palette;

  reply->info.display.is_lossy = picture->is_lossy;
  return lb_helper_accept (reply)
         && lb_helper_send (picture->palette, lb_helper_palette_size (&reply->info))
         && lb_helper_send (samples, count * channels);
}

gboolean
lb_helper_read (const char *path, gboolean wants_samples, LbHelperReply *reply)
{
  g_autofree char *content = NULL;
  Picture picture = { .reply = reply };
  if (!g_file_get_contents (path, &content, &picture.size, NULL))
    return lb_helper_refuse (reply, LB_HELPER_DAMAGED, NULL);
  picture.data = (guint8 *) content;

  gboolean is_bmp = g_str_has_prefix (content, "BM"), is_gif = g_str_has_prefix (content, "GIF8");
  gboolean is_tga = lb_is_tga (picture.data, picture.size);
  gboolean is_webp = lb_has_magic (picture.data, picture.size, 8, "WEBP", 4);
  picture.is_lossy = lb_has_magic (picture.data, picture.size, 8, "WEBPVP8 ", 8);
  if ((is_bmp && !prepare_bmp (&picture)) || (is_gif && !prepare_gif (&picture))
      || (is_tga && !prepare_tga (&picture))
      || (is_webp && !holds (&picture, 8.0 + get_number (&picture, 4, 4))))
    return FALSE;

  g_autoptr (GdkPixbuf) pixbuf = decode (&picture, is_bmp   ? "bmp"
                                                   : is_gif ? "gif"
                                                   : is_tga ? "tga"
                                                            : NULL);
  return pixbuf != NULL && send_picture (&picture, pixbuf, is_tga && (content[2] & 7) != 2);
}
