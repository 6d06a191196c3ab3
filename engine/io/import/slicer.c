/* 3D Slicer's .seg.nrrd: a label image, in layers where segments overlap, whose header describes
 * each segment in lines such as "Segment0_Name:=ribs". The NRRD helper reads the voxels. */
#include "io/formats/scans/scans.h"
#include "io/import/readers.h"
#include "io/slicer-tags.h"

typedef struct
{
  LbDrawing *drawing;
  GHashTable *fields;  /* the header's keys and values */
  GHashTable *objects; /* by their layer and value, as a gint64 */
} Segmentation;

/* In a value, NRRD escapes only the backslash and the line break. */
static char *
unescape (const char *text)
{
  char *plain = g_strdup (text), *to = plain;
  for (const char *c = text; *c != '\0'; c++)
    {
      gboolean is_escape = c[0] == '\\' && (c[1] == 'n' || c[1] == '\\');
      c += is_escape;
      *to++ = is_escape && *c == 'n' ? '\n' : *c;
    }
  *to = '\0';
  return plain;
}

static gboolean
read_fields (FILE *file, GHashTable *fields, GError **error)
{
  g_autofree char *line = NULL;
  size_t capacity = 0;
  rewind (file);
  while (getline (&line, &capacity, file) > 0 && *line != '\n' && *line != '\r')
    {
      line[strcspn (line, "\r\n")] = '\0';
      const char *sign = strstr (line, ":=");
      if (!lb_memory_check (2.0 * (double) capacity + 64.0 * g_hash_table_size (fields), error))
        return FALSE;
      if (sign != NULL)
        g_hash_table_insert (fields, g_strndup (line, sign - line), unescape (sign + 2));
    }
  return TRUE;
}

static char *
get_field (const Segmentation *self, guint segment, const char *name)
{
  g_autofree char *key = g_strdup_printf ("Segment%u_%s", segment, name);
  return g_hash_table_lookup (self->fields, key);
}

/* Ours, or else the type in Slicer's "context~scheme^code^category~scheme^code^type~...". */
static char *
read_class (const char *tags)
{
  g_auto (GStrv) list = g_strsplit (tags ? tags : "", "|", 256);
  char *type = NULL;
  for (char **tag = list; *tag != NULL; tag++)
    if (g_str_has_prefix (*tag, LB_SLICER_CLASS_TAG))
      {
        g_free (type);
        return g_uri_unescape_string (*tag + strlen (LB_SLICER_CLASS_TAG), NULL);
      }
    else if (g_str_has_prefix (*tag, "TerminologyEntry:") && type == NULL)
      {
        g_auto (GStrv) parts = g_strsplit (*tag, "~", 4);
        const char *meaning = g_strv_length (parts) > 2 ? strrchr (parts[2], '^') : NULL;
        if (meaning != NULL && !g_str_equal (meaning + 1, "Tissue")) /* which is the default */
          type = g_strdup (meaning + 1);
      }
  return type;
}

/* The value is the object's number too, unless another layer has it already. */
static LbDrawnObject *
get_object (Segmentation *self, guint layer, double value, GError **error)
{
  if (!(value >= 1 && value < LB_LABEL_BACKGROUND && value == floor (value)))
    {
      lb_fail (error, LB_ERROR_FORMAT, _ ("Its voxels are not the whole numbers of segments"));
      return NULL;
    }

  gint64 key = (gint64) value * LB_MAX_SIDE + layer;
  LbDrawnObject *object = g_hash_table_lookup (self->objects, &key);
  if (object != NULL)
    return object;

  object = lb_drawing_add_object (self->drawing, (LbLabel) value, error);
  g_hash_table_insert (self->objects, g_memdup2 (&key, sizeof key), object);
  return object;
}

static gboolean
read_segment (Segmentation *self, guint index, GError **error)
{
  /* Before Slicer 4.11, each segment was a layer of its own, of zeros and ones. */
  const char *layer = get_field (self, index, "Layer"),
             *value = get_field (self, index, "LabelValue");
  LbDrawnObject *object = get_object (self,
                                      (layer   ? g_ascii_strtoull (layer, NULL, 10)
                                       : value ? 0
                                               : index)
                                          % LB_MAX_SIDE,
                                      value ? g_ascii_strtod (value, NULL) : 1, error);
  if (object == NULL)
    return FALSE;

  g_autofree char *class_name = read_class (get_field (self, index, "Tags"));
  lb_object_info_set_name (&object->info, get_field (self, index, "Name"));
  lb_object_info_set_class (&object->info, class_name);

  char *levels = get_field (self, index, "Color");
  LbColor color = 0;
  for (int i = 0; levels != NULL && i < 3; i++)
    {
      double level = g_ascii_strtod (levels, &levels);
      color = color << 8 | (level > 0 ? (LbColor) lround (255 * MIN (level, 1)) : 0);
    }
  if (levels != NULL)
    lb_drawn_object_set_color (object, color);
  return TRUE;
}

static gboolean
read_row (Segmentation *self, guint layer, const double *values, LbRun row, GError **error)
{
  for (int x = 0, end; x < row.length; x = end)
    {
      for (end = x + 1; end < row.length && values[end] == values[x];)
        end++;
      if (values[x] == 0)
        continue;
      LbDrawnObject *object = get_object (self, layer, values[x], error);
      if (object == NULL
          || !lb_drawing_add_run (self->drawing, object, 0, (LbRun){ x, row.y, row.z, end - x },
                                  error))
        return FALSE;
    }
  return TRUE;
}

/* Layers come as channels where their axis is the first, and as time points where it is the last.
 */
static gboolean
read_voxels (Segmentation *self, const LbImage *image, GError **error)
{
  const LbImageInfo *info = &image->info;
  LbExtent extent = info->extent;
  g_autofree double *values = g_new (double, extent.width);
  gsize size = lb_sample_size (info->type);
  const guint8 *samples = image->data;
  for (int t = 0; t < info->n_time_points; t++)
    for (int z = 0; z < extent.depth; z++)
      {
        for (int y = 0; y < extent.height; y++, samples += size * info->channels * extent.width)
          for (int c = 0; c < info->channels; c++)
            {
              lb_samples_to_double (info->type, samples + c * size, info->channels, extent.width,
                                    values);
              if (!read_row (self, t * info->channels + c, values, (LbRun){ 0, y, z, extent.width },
                             error))
                return FALSE;
            }
        if (!lb_job_check (self->drawing->job, error))
          return FALSE;
      }
  return TRUE;
}

static gboolean
read_slicer (const LbSource *source, LbDrawing *drawing, GError **error)
{
  if (!lb_format_nrrd.sniff (source->start, MIN (source->size, LB_SNIFF_SIZE)))
    return lb_fail_damaged (error, "NRRD", NULL);

  g_autoptr (GHashTable) fields = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GHashTable) objects =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  Segmentation self = { drawing, fields, objects };
  if (!read_fields (source->file, fields, error))
    return FALSE;
  for (guint i = 0; get_field (&self, i, "ID") != NULL || get_field (&self, i, "Name") != NULL; i++)
    if (!read_segment (&self, i, error))
      return FALSE;

  g_autoptr (LbImage) image = lb_format_nrrd.read (source, error);
  if (image == NULL)
    return FALSE;
  LbImageInfo grid = lb_image_info_like (image, 1, LB_SAMPLE_UINT8);
  grid.n_time_points = 1;
  return lb_drawing_set_grid (drawing, &grid, error) && read_voxels (&self, image, error);
}

static gboolean
sniff_slicer (const guint8 *data, gsize size)
{
  return lb_format_nrrd.sniff (data, size)
         && (memmem (data, size, "\nSegment0_", 10) != NULL
             || memmem (data, size, "\nSegmentation_", 14) != NULL);
}

const LbObjectFormat lb_objects_slicer = { { "seg.nrrd" }, sniff_slicer, read_slicer, TRUE };
