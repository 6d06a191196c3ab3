#include "io/export/writers.h"

#include "analysis/footprint.h"
#include "core/labels.h"
#include "io/format.h"
#include "io/growth.h"

#define FLUSHED_SIZE 65536
/* The most that the text of an outline takes for each run of pixels, in a string that doubles. */
#define TEXT_BYTES 192

gboolean
lb_writing_write (const LbWriting *self, GString *out, gconstpointer data, gsize size,
                  GError **error)
{
  LbSink sink = { self->file };
  gboolean is_written = lb_sink_write (&sink, out->str, out->len, error)
                        && (size == 0 || lb_sink_write (&sink, data, size, error));
  g_string_truncate (out, 0);
  return is_written;
}

gboolean
lb_writing_flush (const LbWriting *self, GString *out, GError **error)
{
  if (self->file == NULL || out->len < FLUSHED_SIZE)
    return TRUE;
  return lb_job_check (self->job, error) && lb_writing_write (self, out, NULL, 0, error);
}

LbColor
lb_writing_color (const LbWriting *self, LbLabel label)
{
  const LbObjectInfo *object = lb_object_list_find (self->source->objects, label);
  return object ? object->color & 0xffffff : lb_palette_color (label);
}

char *
lb_writing_name (const LbWriting *self, LbLabel label)
{
  const LbObjectInfo *object = lb_object_list_find (self->source->objects, label);
  if (object == NULL || object->name == NULL || *object->name == '\0')
    return lb_palette_name (label);
  return g_utf8_make_valid (object->name, -1);
}

const char *
lb_writing_class (const LbWriting *self, LbLabel label)
{
  const LbObjectInfo *object = lb_object_list_find (self->source->objects, label);
  return object ? object->class_name : NULL;
}

static gboolean
list_once (GHashTable *seen, GArray *list, LbLabel label, GError **error)
{
  return label == 0 || label == LB_LABEL_BACKGROUND
         || g_hash_table_contains (seen, GUINT_TO_POINTER (label))
         || (lb_check_growth (list->len, 1, 64, error)
             && g_hash_table_add (seen, GUINT_TO_POINTER (label))
             && g_array_append_val (list, label) != NULL);
}

GArray *
lb_writing_list_objects (const LbWriting *self, GError **error)
{
  const LbExport *source = self->source;
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) list = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  for (guint i = 0; source->objects != NULL && i < source->objects->len; i++)
    if (!list_once (seen, list, g_array_index (source->objects, LbObjectInfo, i).label, error))
      return NULL;

  for (int time_point = 0; time_point < source->n_time_points; time_point++)
    for (int t = 0; source->labels[time_point] && t < source->labels[time_point]->n_tiles; t++)
      {
        const LbCell *cells = source->labels[time_point]->tiles[t];
        for (int i = 0; cells != NULL && i < LB_TILE_CELLS; i++)
          if ((i == 0 || cells[i].label != cells[i - 1].label)
              && !list_once (seen, list, cells[i].label, error))
            return NULL;
      }
  g_array_sort (list, lb_compare_labels);
  return g_steal_pointer (&list);
}

LbExtent
lb_export_get_outlined_extent (const LbExport *self)
{
  LbExtent extent = lb_film_extent (self->labels, self->n_time_points);
  if (self->whole == NULL)
    return extent;
  return (LbExtent){ self->whole->extent.width, self->whole->extent.height, extent.depth };
}

static void
enlarge_outline (GPtrArray *polygons, LbPortion portion)
{
  LbBox box = portion.box;
  for (guint p = 0; p < polygons->len; p++)
    for (guint r = 0; r < ((LbPolygon *) polygons->pdata[p])->rings->len; r++)
      {
        GArray *ring = ((LbPolygon *) polygons->pdata[p])->rings->pdata[r];
        for (guint i = 0; i < ring->len; i++)
          {
            LbCorner *corner = &g_array_index (ring, LbCorner, i);
            *corner = (LbCorner){ box.x + MIN (corner->x * portion.scale, box.width),
                                  box.y + MIN (corner->y * portion.scale, box.height) };
          }
      }
}

typedef struct
{
  const LbWriting *writing;
  GString *out;
  LbExportShapeFunc func;
  gpointer data;
} Visit;

static gboolean
visit_region (const Visit *visit, LbRegion *region, int time_point, LbPortion portion,
              GError **error)
{
  const LbWriting *self = visit->writing;
  g_autoptr (GPtrArray) polygons = lb_region_try_outline (region, error);
  if (polygons == NULL || !lb_memory_check ((double) TEXT_BYTES * region->runs->len, error))
    return FALSE;
  if (portion.scale > 0)
    {
      enlarge_outline (polygons, portion);
      region->box = lb_portion_enlarge (portion, region->box);
      region->pixels *= (guint64) portion.scale * portion.scale;
    }

  LbLabel label = region->label;
  g_autofree char *name = lb_writing_name (self, label);
  LbExportShape shape = { label,
                          time_point,
                          region->box.z,
                          region,
                          polygons,
                          name,
                          lb_writing_class (self, label),
                          lb_writing_color (self, label) };
  return visit->func (&shape, visit->data, error) && lb_writing_flush (self, visit->out, error);
}

static gboolean
visit_slice (const Visit *visit, int time_point, int z, GError **error)
{
  const LbExport *source = visit->writing->source;
  const LbTileMap *labels = source->labels[time_point];
  LbBox slice = { 0, 0, z, labels->extent.width, labels->extent.height, 1 };
  g_autoptr (GPtrArray) regions = lb_regions_try_in_box (labels, slice, error);
  if (regions == NULL || !lb_job_check (visit->writing->job, error))
    return FALSE;

  for (guint i = 0; i < regions->len; i++)
    if (!visit_region (visit, regions->pdata[i], time_point, source->portion, error))
      return FALSE;
  return TRUE;
}

static gboolean
visit_footprints (const Visit *visit, GError **error)
{
  const LbExport *source = visit->writing->source;
  for (guint i = 0; i < source->footprints->len; i++)
    {
      const LbFootprint *footprint = source->footprints->pdata[i];
      g_autoptr (LbRegion) region = lb_footprint_to_region (footprint);
      if (!visit_region (visit, region, 0,
                         (LbPortion){ lb_box_whole (source->whole->extent), footprint->scale },
                         error))
        return FALSE;
    }
  return TRUE;
}

gboolean
lb_writing_for_each_shape (const LbWriting *self, GString *out, LbExportShapeFunc func,
                           gpointer data, GError **error)
{
  Visit visit = { self, out, func, data };
  if (self->source->footprints != NULL)
    return visit_footprints (&visit, error);

  for (int time_point = 0; time_point < self->source->n_time_points; time_point++)
    for (int z = 0; self->source->labels[time_point] != NULL && z < self->extent.depth; z++)
      if (!visit_slice (&visit, time_point, z, error))
        return FALSE;
  return TRUE;
}

LbPlane
lb_writing_plane (const LbWriting *self, int time_point, int z)
{
  if (self->source->time_points_are_slices && self->extent.depth == 1)
    return (LbPlane){ 0, time_point };
  return (LbPlane){ time_point, z };
}

static char *
prepend_digits (char *at, int number)
{
  do
    *--at = (char) ('0' + number % 10);
  while ((number /= 10) > 0);
  return at;
}

void
lb_append_corner (GString *out, LbCorner corner)
{
  char text[24], *end = text + sizeof text, *at = prepend_digits (end, corner.y);
  *--at = ',';
  at = prepend_digits (at, corner.x);
  g_string_append_len (out, at, end - at);
}

void
lb_append_json_string (GString *out, const char *text)
{
  g_string_append_c (out, '"');
  for (const char *c = text; *c != '\0'; c++)
    if (*c == '"' || *c == '\\')
      g_string_append_printf (out, "\\%c", *c);
    else if ((guchar) *c < ' ')
      g_string_append_printf (out, "\\u%04x", *c);
    else
      g_string_append_c (out, *c);
  g_string_append_c (out, '"');
}
