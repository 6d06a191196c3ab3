/* GeoJSON in QuPath's dialect: pixel coordinates, and the slice and time point as "plane". */
#include "io/export/writers.h"

static void
append_polygon (GString *out, const LbPolygon *polygon)
{
  for (guint r = 0; r < polygon->rings->len; r++)
    {
      GArray *ring = polygon->rings->pdata[r];
      g_string_append (out, r == 0 ? "[[" : ",[");
      for (guint i = 0; i <= ring->len; i++)
        {
          LbCorner corner = g_array_index (ring, LbCorner, i % ring->len);
          g_string_append_printf (out, "[%d,%d]%c", corner.x, corner.y, i < ring->len ? ',' : ']');
        }
    }
  g_string_append_c (out, ']');
}

static void
append_feature (const LbShape *shape, gpointer data)
{
  GString *out = data;
  gboolean is_multiple = shape->polygons->len > 1;
  g_string_append (out, out->str[out->len - 1] == '[' ? "\n" : ",\n");
  g_string_append_printf (out,
                          "{\"type\":\"Feature\",\"geometry\":{\"type\":\"%s\",\"coordinates\":%s",
                          is_multiple ? "MultiPolygon" : "Polygon", is_multiple ? "[" : "");
  for (guint i = 0; i < shape->polygons->len; i++)
    {
      if (i > 0)
        g_string_append_c (out, ',');
      append_polygon (out, shape->polygons->pdata[i]);
    }
  if (is_multiple)
    g_string_append_c (out, ']');
  if (shape->z > 0 || shape->time_point > 0)
    g_string_append_printf (out, ",\"plane\":{\"c\":-1,\"z\":%d,\"t\":%d}", shape->z,
                            shape->time_point);

  g_string_append (out, "},\"properties\":{\"objectType\":\"annotation\",\"name\":");
  lb_append_json_string (out, shape->name);
  g_string_append_printf (out, ",\"color\":[%d,%d,%d],\"label\":%u}}", LB_COLOR_RED (shape->color),
                          LB_COLOR_GREEN (shape->color), LB_COLOR_BLUE (shape->color),
                          shape->label);
}

gboolean
lb_write_geojson (const LbWriting *writing, GString *out, GError **error)
{
  g_string_append (out, "{\"type\":\"FeatureCollection\",\"features\":[");
  if (!lb_writing_for_each_shape (writing, append_feature, out, error))
    return FALSE;
  g_string_append (out, "\n]}\n");
  return TRUE;
}
