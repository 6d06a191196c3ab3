#include "io/export/writers.h"

LbColor
lb_writing_color (const LbWriting *self, LbLabel label)
{
  const LbObjectStyle *style = g_hash_table_lookup (self->styles, GUINT_TO_POINTER (label));
  return style ? style->color & 0xffffff : lb_palette_color (label);
}

char *
lb_writing_name (const LbWriting *self, LbLabel label)
{
  const LbObjectStyle *style = g_hash_table_lookup (self->styles, GUINT_TO_POINTER (label));
  if (style == NULL || style->name == NULL || *style->name == '\0')
    return lb_palette_name (label);
  return g_utf8_make_valid (style->name, -1);
}

static void
visit_slice (const LbWriting *self, int frame, int z, LbShapeFunc func, gpointer data)
{
  LbBox slice = { 0, 0, z, self->extent.width, self->extent.height, 1 };
  g_autoptr (GPtrArray) regions = lb_regions_in_box (self->source->labels[frame], slice);
  for (guint i = 0; i < regions->len; i++)
    {
      const LbRegion *region = regions->pdata[i];
      g_autoptr (GPtrArray) polygons = lb_region_outline (region);
      g_autofree char *name = lb_writing_name (self, region->label);
      LbColor color = lb_writing_color (self, region->label);
      func (&(LbShape){ region->label, frame, z, region, polygons, name, color }, data);
    }
}

gboolean
lb_writing_for_each_shape (const LbWriting *self, LbShapeFunc func, gpointer data, GError **error)
{
  for (int frame = 0; frame < self->source->n_frames; frame++)
    for (int z = 0; self->source->labels[frame] != NULL && z < self->extent.depth; z++)
      {
        if (!lb_job_check (self->job, error))
          return FALSE;
        visit_slice (self, frame, z, func, data);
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
