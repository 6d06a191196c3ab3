/* GeoJSON (RFC 7946) in pixels, with the properties and planes of QuPath's dialect. */
#include "io/import/json-view.h"
#include "io/import/path.h"
#include "io/import/readers.h"
#include "io/import/unpacking.h"

typedef struct
{
  LbDrawing *drawing;
  LbJson properties;
  LbDrawnObject *object; /* made when the first area is met */
  int time_point, z;
} Feature;

/* QuPath lists the parts of a derived class, which it shows as "Tumor: Positive". */
static char *
read_class (LbJson classification)
{
  g_autoptr (GString) parts = g_string_new (NULL);
  for (LbJson element = lb_json_first (lb_json_member (classification, "names")); element;
       element = lb_json_next (element))
    {
      g_autofree char *part = lb_json_text (element);
      if (part != NULL && parts->len < LB_JSON_MAX_TEXT)
        g_string_append_printf (parts, "%s%s", parts->len > 0 ? ": " : "", part);
    }
  if (parts->len > 0)
    return g_strdup (parts->str);
  return lb_json_text (lb_json_is_object (classification) ? lb_json_member (classification, "name")
                                                          : classification);
}

static gboolean
read_color (LbJson object, LbColor *color)
{
  return lb_json_color (lb_json_member (object, "color"), color)
         || lb_json_color (lb_json_member (object, "colorRGB"), color);
}

static gboolean
make_object (Feature *feature, GError **error)
{
  LbJson properties = feature->properties, label = lb_json_member (properties, "label");
  feature->object = lb_drawing_get_object (feature->drawing, lb_json_number (label), error);
  if (feature->object == NULL)
    return FALSE;

  LbJson classification = lb_json_member (properties, "classification");
  LbJson named = lb_json_member (properties, "name");
  g_autofree char *class_name = read_class (classification);
  g_autofree char *name = lb_json_text (named ? named : label);
  lb_object_info_set_name (&feature->object->info, name ? name : class_name);
  lb_object_info_set_class (&feature->object->info, class_name);

  LbColor color;
  if (read_color (properties, &color) || read_color (classification, &color))
    lb_drawn_object_set_color (feature->object, color);
  return TRUE;
}

static gboolean
fail_damaged (GError **error, const char *detail)
{
  return lb_fail_damaged (error, "GeoJSON", detail);
}

static gboolean
read_polygon (Feature *feature, LbJson rings, GError **error)
{
  if (!lb_json_is_list (rings))
    return fail_damaged (error, "coordinates");
  if (feature->object == NULL && !make_object (feature, error))
    return FALSE;

  g_auto (LbPath) path = { 0 };
  for (LbJson ring = lb_json_first (rings); ring; ring = lb_json_next (ring))
    {
      if (!lb_json_is_list (ring))
        return fail_damaged (error, "coordinates");
      for (LbJson position = lb_json_first (ring); position; position = lb_json_next (position))
        {
          LbJson x = lb_json_first (position);
          lb_path_add_point (&path, lb_json_number (x), lb_json_number (lb_json_next (x)));
        }
      lb_path_close (&path);
    }
  return lb_path_fill (&path, feature->drawing, feature->object, feature->time_point, feature->z,
                       error);
}

static gboolean
read_geometry (Feature *feature, LbJson geometry, GError **error)
{
  LbJson type = lb_json_member (geometry, "type"), plane = lb_json_member (geometry, "plane");
  LbJson coordinates = lb_json_member (geometry, "coordinates");
  feature->z = lb_json_index (lb_json_member (plane, "z"), feature->z);
  feature->time_point = lb_json_index (lb_json_member (plane, "t"), feature->time_point);

  if (lb_json_equals (type, "Polygon"))
    return read_polygon (feature, coordinates, error);

  gboolean is_collection = lb_json_equals (type, "GeometryCollection");
  if (is_collection || lb_json_equals (type, "MultiPolygon"))
    {
      LbJson parts = is_collection ? lb_json_member (geometry, "geometries") : coordinates;
      for (LbJson part = lb_json_first (parts); part; part = lb_json_next (part))
        if (!(is_collection ? read_geometry : read_polygon) (feature, part, error))
          return FALSE;
      return lb_json_is_list (parts) || fail_damaged (error, "coordinates");
    }

  feature->drawing->n_passed_over++;
  return lb_json_equals (type, "Point") || lb_json_equals (type, "MultiPoint")
         || lb_json_equals (type, "LineString") || lb_json_equals (type, "MultiLineString")
         || fail_damaged (error, "type");
}

/* A collection, a bare list of features, a feature or a geometry: QuPath writes them all. */
static gboolean
read_any (LbDrawing *drawing, LbJson value, GError **error)
{
  LbJson type = lb_json_member (value, "type"), members = value;
  if (lb_json_equals (type, "FeatureCollection"))
    {
      members = lb_json_member (value, "features");
      if (!lb_json_is_list (members))
        return fail_damaged (error, "features");
    }
  else if (lb_json_equals (type, "Feature"))
    {
      Feature feature = { drawing, lb_json_member (value, "properties") };
      LbJson geometry = lb_json_member (value, "geometry");
      if (geometry != NULL && !read_geometry (&feature, geometry, error))
        return FALSE;
      members = lb_json_member (feature.properties, "childObjects");
    }
  else if (!lb_json_is_list (value))
    return read_geometry (&(Feature){ drawing }, value, error);

  for (LbJson member = lb_json_first (members); member; member = lb_json_next (member))
    if (!read_any (drawing, member, error))
      return FALSE;
  return TRUE;
}

/* QuPath offers to pack what it exports. */
static GBytes *
unpack (const LbSource *source, GError **error)
{
  if (lb_is_gzip (source->data, source->size))
    return lb_gunzip (source->data, source->size, G_MAXSIZE, error);
  if (!lb_has_magic (source->data, source->size, 0, "PK", 2))
    return g_bytes_new_static (source->data, source->size);

  g_autoptr (zip_t) archive = lb_zip_open (source, error);
  if (archive == NULL)
    return NULL;
  zip_int64_t found = 0, count = 0;
  for (zip_int64_t i = 0; i < zip_get_num_entries (archive, 0); i++)
    {
      g_autofree char *name = lb_zip_match_entry (archive, i, ".geojson");
      found = name ? i : found;
      count += name != NULL;
    }
  if (count == 1)
    return lb_zip_read_entry (archive, found, source, error);
  lb_fail (error, LB_ERROR_FORMAT, _ ("The archive must hold exactly one GeoJSON file"));
  return NULL;
}

static gboolean
read_geojson (const LbSource *source, LbDrawing *drawing, GError **error)
{
  g_autoptr (GBytes) text = unpack (source, error);
  LbJson root =
      text ? lb_json_view (g_bytes_get_data (text, NULL), g_bytes_get_size (text), error) : NULL;
  if (root == NULL)
    return FALSE;

  LbJson size = drawing->has_size ? NULL : lb_json_member (root, "levelbrush");
  LbExtent extent = { lb_json_index (lb_json_member (size, "width"), 0),
                      lb_json_index (lb_json_member (size, "height"), 0),
                      lb_json_index (lb_json_member (size, "slices"), 1) };
  LbImageInfo grid = lb_image_info (extent, 1, LB_SAMPLE_UINT8);
  grid.n_time_points = lb_json_index (lb_json_member (size, "frames"), 1);
  return (size == NULL || lb_drawing_set_grid (drawing, &grid, error))
         && read_any (drawing, root, error);
}

static gboolean
sniff_geojson (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) start =
      lb_is_gzip (data, size) ? lb_gunzip (data, size, LB_SNIFF_SIZE, NULL) : NULL;
  if (start != NULL)
    data = g_bytes_get_data (start, &size);
  return lb_zip_mentions (data, size, ".geojson")
         || lb_json_mentions (data, size, "\"FeatureCollection\"")
         || (lb_json_mentions (data, size, "\"coordinates\"")
             && (lb_json_mentions (data, size, "\"Feature\"")
                 || lb_json_mentions (data, size, "Polygon\"")));
}

const LbObjectFormat lb_objects_geojson = { { "geojson", "geojson.gz" },
                                            sniff_geojson,
                                            read_geojson };
