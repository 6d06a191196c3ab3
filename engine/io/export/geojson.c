/* GeoJSON in QuPath's dialect: pixel coordinates, and the slice and time point as "plane". */
#include "io/export/writers.h"

typedef struct
{
  const LbWriting *writing;
  GString *out;
  gboolean has_features;
} Collection;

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
          lb_append_corner (g_string_append_c (out, '['), corner);
          g_string_append_c (g_string_append_c (out, ']'), i < ring->len ? ',' : ']');
        }
    }
  g_string_append_c (out, ']');
}

static gboolean
append_feature (const LbExportShape *shape, gpointer data, GError **error)
{
  Collection *collection = data;
  GString *out = collection->out;
  gboolean is_multiple = shape->polygons->len > 1;
  g_string_append (out, collection->has_features ? ",\n" : "\n");
  collection->has_features = TRUE;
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
  LbPlane plane = lb_writing_plane (collection->writing, shape->time_point, shape->z);
  if (plane.z > 0 || plane.time_point > 0)
    g_string_append_printf (out, ",\"plane\":{\"c\":-1,\"z\":%d,\"t\":%d}", plane.z,
                            plane.time_point);

  g_string_append (out, "},\"properties\":{\"objectType\":\"annotation\",\"name\":");
  lb_append_json_string (out, shape->name);
  if (shape->class_name != NULL)
    {
      lb_append_json_string (g_string_append (out, ",\"classification\":{\"name\":"),
                             shape->class_name);
      g_string_append_c (out, '}');
    }
  g_string_append_printf (out, ",\"color\":[%d,%d,%d],\"label\":%u}}", LB_COLOR_RED (shape->color),
                          LB_COLOR_GREEN (shape->color), LB_COLOR_BLUE (shape->color),
                          shape->label);
  return TRUE;
}

gboolean
lb_write_geojson (const LbWriting *writing, GString *out, GError **error)
{
  g_string_append (out, "{\"type\":\"FeatureCollection\",\"features\":[");
  if (!lb_writing_for_each_shape (writing, out, append_feature, &(Collection){ writing, out },
                                  error))
    return FALSE;

  LbExtent extent = writing->extent;
  g_string_append_printf (
      out, "\n],\"levelbrush\":{\"width\":%d,\"height\":%d,\"slices\":%d,\"frames\":%d}}\n",
      extent.width, extent.height, extent.depth, writing->source->n_time_points);
  return TRUE;
}
