/* A path for each object, in pixels, with the object's name as its title. */
#include "io/export/writers.h"

/* XML has no way to write most control characters, not even escaped. */
static void
append_text (GString *out, const char *text)
{
  g_autoptr (GString) allowed = g_string_new (NULL);
  for (const char *c = text; *c != '\0'; c = g_utf8_next_char (c))
    {
      gunichar letter = g_utf8_get_char (c);
      gboolean is_control = letter < ' ' && letter != '\t' && letter != '\n' && letter != '\r';
      g_string_append_unichar (
          allowed, is_control || letter == 0xfffe || letter == 0xffff ? 0xfffd : letter);
    }
  g_autofree char *escaped = g_markup_escape_text (allowed->str, -1);
  g_string_append (out, escaped);
}

static gboolean
append_path (const LbExportShape *shape, gpointer data, GError **error)
{
  GString *out = data;
  g_string_append_printf (
      out, "<path id=\"object-%u\" fill=\"#%06x\" stroke=\"#%06x\" fill-rule=\"evenodd\" d=\"",
      shape->label, shape->color, shape->color);
  for (guint p = 0; p < shape->polygons->len; p++)
    {
      const LbPolygon *polygon = shape->polygons->pdata[p];
      for (guint r = 0; r < polygon->rings->len; r++)
        {
          GArray *ring = polygon->rings->pdata[r];
          for (guint i = 0; i < ring->len; i++)
            {
              LbCorner corner = g_array_index (ring, LbCorner, i);
              lb_append_corner (g_string_append_c (out, i == 0 ? 'M' : 'L'), corner);
              g_string_append_c (out, ' ');
            }
          g_string_append (out, "Z ");
        }
    }
  g_string_truncate (out, out->len - 1);
  g_string_append (out, "\"><title>");
  append_text (out, shape->name);
  g_string_append (out, "</title></path>\n");
  return TRUE;
}

gboolean
lb_write_svg (const LbWriting *writing, GString *out, GError **error)
{
  int width = writing->extent.width, height = writing->extent.height;
  g_string_append_printf (out,
                          "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                          "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                          "viewBox=\"0 0 %d %d\" fill-opacity=\"0.35\" stroke-width=\"0.5\">\n",
                          width, height, width, height);
  if (!lb_writing_for_each_shape (writing, out, append_path, out, error))
    return FALSE;
  g_string_append (out, "</svg>\n");
  return TRUE;
}
