#include "io/export/writers.h"

#include "io/format.h"

#define FLUSHED_SIZE 65536
/* The most that a run takes: in the list of a slice's regions, and as an outline and its text. */
#define REGION_BYTES 64
#define OUTLINE_BYTES 512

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

gboolean
lb_check_memory_for_runs (const LbTileMap *labels, int z, int depth, double bytes, GError **error)
{
  /* Counting the runs' ends too leaves room for each object's own lists. */
  double n_runs = 0;
  int first = lb_tile_map_index (labels, 0, 0, z);
  for (int t = first; t < first + labels->grid.width * labels->grid.height * depth; t++)
    {
      const LbCell *cells = labels->tiles[t];
      int count = 0;
      for (int i = 1; cells != NULL && i < LB_TILE_CELLS; i++)
        count += cells[i].label != cells[i - 1].label;
      n_runs += cells != NULL ? count + LB_TILE_SIDE : 0;
    }
  return lb_memory_check (n_runs * bytes, error);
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
visit_slice (const LbWriting *self, int time_point, int z, GString *out, LbShapeFunc func,
             gpointer data, GError **error)
{
  const LbTileMap *labels = self->source->labels[time_point];
  if (!lb_job_check (self->job, error)
      || !lb_check_memory_for_runs (labels, z, 1, REGION_BYTES, error))
    return FALSE;

  LbBox slice = { 0, 0, z, self->extent.width, self->extent.height, 1 };
  g_autoptr (GPtrArray) regions = lb_regions_in_box (labels, slice);
  for (guint i = 0; i < regions->len; i++)
    {
      const LbRegion *region = regions->pdata[i];
      if (!lb_memory_check ((double) OUTLINE_BYTES * region->runs->len, error))
        return FALSE;

      LbLabel label = region->label;
      g_autoptr (GPtrArray) polygons = lb_region_outline (region);
      g_autofree char *name = lb_writing_name (self, label);
      LbShape shape = { label,
                        time_point,
                        z,
                        region,
                        polygons,
                        name,
                        lb_writing_class (self, label),
                        lb_writing_color (self, label) };
      if (!func (&shape, data, error) || !lb_writing_flush (self, out, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
lb_writing_for_each_shape (const LbWriting *self, GString *out, LbShapeFunc func, gpointer data,
                           GError **error)
{
  for (int time_point = 0; time_point < self->source->n_time_points; time_point++)
    for (int z = 0; self->source->labels[time_point] != NULL && z < self->extent.depth; z++)
      if (!visit_slice (self, time_point, z, out, func, data, error))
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
