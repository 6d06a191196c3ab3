#include "io/export/writers.h"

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

static void
visit_slice (const LbWriting *self, int time_point, int z, LbShapeFunc func, gpointer data)
{
  LbBox slice = { 0, 0, z, self->extent.width, self->extent.height, 1 };
  g_autoptr (GPtrArray) regions = lb_regions_in_box (self->source->labels[time_point], slice);
  for (guint i = 0; i < regions->len; i++)
    {
      const LbRegion *region = regions->pdata[i];
      g_autoptr (GPtrArray) polygons = lb_region_outline (region);
      g_autofree char *name = lb_writing_name (self, region->label);
      LbColor color = lb_writing_color (self, region->label);
      func (&(LbShape){ region->label, time_point, z, region, polygons, name, color }, data);
    }
}

gboolean
lb_writing_for_each_shape (const LbWriting *self, LbShapeFunc func, gpointer data, GError **error)
{
  for (int time_point = 0; time_point < self->source->n_time_points; time_point++)
    for (int z = 0; self->source->labels[time_point] != NULL && z < self->extent.depth; z++)
      {
        if (!lb_job_check (self->job, error))
          return FALSE;
        visit_slice (self, time_point, z, func, data);
      }
  return TRUE;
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
