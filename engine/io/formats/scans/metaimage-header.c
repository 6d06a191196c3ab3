#include "io/formats/scans/metaimage-header.h"

#include "io/calibration.h"

#define FORMAT "MetaImage"
#define MAX_HEADER_SIZE (1 << 20)
#define MAX_RANK 4
/* Numbered keys hold what the format cannot say, in pieces, since ITK reads no long line. */
#define NOTE_KEY "LevelbrushGeometry"
#define NOTE_PIECE 400

/* A type's first entry is the one that is written. A "long" has four bytes here. */
static const struct
{
  const char *name;
  LbSampleType type;
} types[] = {
  { "MET_UCHAR", LB_SAMPLE_UINT8 },        { "MET_CHAR", LB_SAMPLE_INT8 },
  { "MET_USHORT", LB_SAMPLE_UINT16 },      { "MET_SHORT", LB_SAMPLE_INT16 },
  { "MET_UINT", LB_SAMPLE_UINT32 },        { "MET_INT", LB_SAMPLE_INT32 },
  { "MET_FLOAT", LB_SAMPLE_FLOAT32 },      { "MET_DOUBLE", LB_SAMPLE_FLOAT64 },
  { "MET_ULONG", LB_SAMPLE_UINT32 },       { "MET_LONG", LB_SAMPLE_INT32 },
  { "MET_ULONG_LONG", LB_SAMPLE_FLOAT64 }, { "MET_LONG_LONG", LB_SAMPLE_FLOAT64 },
};

gboolean
lb_meta_header_sniff (const guint8 *data, gsize size)
{
  /* Any fields may come before the one that every file has. */
  g_autofree char *text = g_strndup ((const char *) data, size);
  for (char *rest = text, *line; (line = strsep (&rest, "\n")) != NULL;)
    {
      gsize length = strspn (g_strchug (line), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
      if (*line != '\0' && (length == 0 || line[length + strspn (line + length, " \t")] != '='))
        return FALSE;
      if (length == strlen ("NDims") && g_str_has_prefix (line, "NDims"))
        return TRUE;
    }
  return FALSE;
}

/* The fields up to the last, or NULL. */
static GHashTable *
read_fields (const LbSource *source, gsize *end, GError **error)
{
  gsize size = MIN (source->size, MAX_HEADER_SIZE);
  g_autofree char *text = g_malloc0 (size + 1);
  if (!lb_source_read (source, 0, text, size, error))
    return NULL;

  g_autoptr (GHashTable) fields = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  for (*end = 0; *end < size && text[*end] != '\0';)
    {
      char *line = text + *end;
      gsize length = strcspn (line, "\n");
      *end = MIN (*end + length + 1, size);
      line[length] = '\0';
      char *equals = strchr (line, '=');
      if (equals == NULL)
        continue;
      *equals = '\0';
      g_hash_table_insert (fields, g_strdup (g_strstrip (line)),
                           g_strdup (g_strstrip (equals + 1)));
      if (g_str_equal (line, "ElementDataFile"))
        return g_steal_pointer (&fields);
    }
  lb_fail_damaged (error, FORMAT, "ElementDataFile");
  return NULL;
}

/* The value of the first of the @keys that is there; they are synonyms, which spaces divide. */
static const char *
find (GHashTable *fields, const char *keys)
{
  g_auto (GStrv) names = g_strsplit (keys, " ", -1);
  const char *value = NULL;
  for (char **name = names; *name != NULL && value == NULL; name++)
    value = g_hash_table_lookup (fields, *name);
  return value;
}

static gboolean
get_flag (GHashTable *fields, const char *keys, gboolean fallback)
{
  const char *value = find (fields, keys);
  return value != NULL && *value != '\0' ? strchr ("Tt1", *value) != NULL : fallback;
}

/* Leaves @numbers alone unless all @count are there. */
static gboolean
get_numbers (GHashTable *fields, const char *keys, double *numbers, int count)
{
  const char *at = find (fields, keys);
  double found[MAX_RANK * MAX_RANK];
  for (int i = 0; at != NULL && i < count; i++)
    {
      char *end;
      found[i] = g_ascii_strtod (at, &end);
      at = end > at && fabs (found[i]) < 1e30 ? end : NULL;
    }
  if (at != NULL)
    memcpy (numbers, found, count * sizeof *found);
  return at != NULL;
}

/* The matrix lists each axis's direction in turn, in LPS. */
static void
read_geometry (GHashTable *fields, int rank, LbImageInfo *info)
{
  LbGeometry *geometry = &info->geometry;
  double spacing[MAX_RANK] = { 1, 1, 1 }, origin[MAX_RANK] = { 0 },
         matrix[MAX_RANK * MAX_RANK] = { 0 };
  for (int axis = 0; axis < rank; axis++)
    matrix[axis * rank + axis] = 1;
  gboolean is_stated = get_numbers (fields, "ElementSpacing ElementSize", spacing, rank);
  is_stated |= get_numbers (fields, "Offset Position Origin", origin, rank);
  is_stated |= get_numbers (fields, "TransformMatrix Rotation Orientation", matrix, rank * rank);

  memcpy (geometry->origin, origin, sizeof geometry->origin);
  for (int axis = 0; axis < MIN (rank, 3); axis++)
    {
      double direction[3] = { 0 };
      for (int i = 0; i < MIN (rank, 3); i++)
        direction[i] = matrix[axis * rank + i] * copysign (1, spacing[axis]);
      lb_geometry_set_step (geometry, axis, direction);
      geometry->spacing[axis] = 1;
      lb_geometry_set_spacing (geometry, axis, fabs (spacing[axis]));
    }

  /* ITK takes every volume for a patient's, in mm. */
  const char *unit = find (fields, "DistanceUnits");
  geometry->has_orientation = rank >= 3 && is_stated;
  lb_geometry_set_unit (geometry, unit != NULL && *unit != '?' ? unit
                                  : geometry->has_orientation  ? "mm"
                                                               : "px");

  g_autoptr (GString) note = g_string_new (NULL);
  const char *piece = "";
  for (int i = 1; piece != NULL; i++)
    {
      g_autofree char *key = g_strdup_printf (NOTE_KEY "%d", i);
      g_string_append (note, piece);
      piece = g_hash_table_lookup (fields, key);
    }
  lb_geometry_refine (geometry, info->extent.depth, g_strdelimit (note->str, "|", ' '));
}

static gboolean
read_type (GHashTable *fields, LbMetaHeader *self, LbSampleType *type, GError **error)
{
  g_autoptr (GString) name = g_string_new (find (fields, "ElementType"));
  g_string_replace (name, "_ARRAY", "", 1);
  self->is_wide = g_str_has_suffix (name->str, "LONG_LONG");
  self->is_signed = g_str_equal (name->str, "MET_LONG_LONG");
  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    if (g_str_equal (name->str, types[i].name))
      {
        *type = types[i].type;
        return TRUE;
      }
  return lb_fail_unsupported (error, FORMAT, "ElementType");
}

static int
as_size (double number)
{
  return (int) CLAMP (number, 0, G_MAXINT);
}

gboolean
lb_meta_header_read (LbMetaHeader *self, const LbSource *source, GError **error)
{
  g_autoptr (GHashTable) fields = read_fields (source, &self->end, error);
  LbSampleType type = LB_SAMPLE_UINT8;
  if (fields == NULL || !read_type (fields, self, &type, error))
    return FALSE;

  double rank = 0, sizes[MAX_RANK] = { 1, 1, 1, 1 }, channels = 1, skipped = 0;
  get_numbers (fields, "NDims", &rank, 1);
  if (rank < 1 || rank > MAX_RANK)
    return lb_fail_unsupported (error, FORMAT, "NDims");
  if (!get_numbers (fields, "DimSize", sizes, (int) rank))
    return lb_fail_damaged (error, FORMAT, "DimSize");
  get_numbers (fields, "ElementNumberOfChannels", &channels, 1);
  get_numbers (fields, "HeaderSize", &skipped, 1);

  LbExtent extent = { as_size (sizes[0]), as_size (sizes[1]), as_size (sizes[2]) };
  self->info = lb_image_info (extent, as_size (channels), type);
  self->info.n_time_points = as_size (sizes[3]);
  self->info.display.is_color &= type == LB_SAMPLE_UINT8;
  read_geometry (fields, (int) rank, &self->info);

  self->is_text = !get_flag (fields, "BinaryData", TRUE);
  self->is_compressed = get_flag (fields, "CompressedData", FALSE) && !self->is_text;
  self->is_swapped = get_flag (fields, "BinaryDataByteOrderMSB ElementByteOrderMSB", FALSE)
                     != (G_BYTE_ORDER == G_BIG_ENDIAN);
  self->skipped = (gint64) CLAMP (skipped, -1, 1e18);
  self->data_file = g_strdup (find (fields, "ElementDataFile"));
  return lb_image_info_check (&self->info, error);
}

void
lb_meta_header_clear (LbMetaHeader *self)
{
  g_clear_pointer (&self->data_file, g_free);
}

static void
append_numbers (GString *text, const char *key, const double *numbers, int count)
{
  g_string_append_printf (text, "%s =", key);
  for (int i = 0; i < count; i++)
    lb_append_number (g_string_append_c (text, ' '), numbers[i]);
  g_string_append_c (text, '\n');
}

static void
append_geometry (GString *text, const LbGeometry *geometry, int rank)
{
  double spacing[MAX_RANK] = { [3] = geometry->frame_interval > 0 ? geometry->frame_interval : 1 };
  double origin[MAX_RANK] = { 0 }, matrix[MAX_RANK * MAX_RANK];
  memcpy (spacing, geometry->spacing, sizeof geometry->spacing);
  memcpy (origin, geometry->origin, sizeof geometry->origin);
  for (int axis = 0; axis < rank; axis++)
    for (int i = 0; i < rank; i++)
      matrix[axis * rank + i] = axis < 3 && i < 3 ? geometry->direction[axis][i] : axis == i;
  append_numbers (text, "TransformMatrix", matrix, rank * rank);
  append_numbers (text, "Offset", origin, rank);
  append_numbers (text, "ElementSpacing", spacing, rank);
  if (lb_unit_in_meters (geometry->unit) > 0)
    g_string_append_printf (text, "DistanceUnits = %s\n", geometry->unit);

  /* Spaces would be lost at the ends of the pieces. */
  g_autofree char *note = g_strdelimit (lb_geometry_to_text (geometry), " ", '|');
  for (gsize at = 0, length = strlen (note); at < length; at += NOTE_PIECE)
    g_string_append_printf (text, NOTE_KEY "%zu = %.*s\n", at / NOTE_PIECE + 1, NOTE_PIECE,
                            note + at);
}

char *
lb_meta_header_write (const LbImageInfo *info, gsize packed_size)
{
  LbGeometry geometry = lb_geometry_by_one_form (&info->geometry);
  gboolean is_flat = info->extent.depth == 1 && !geometry.has_orientation && geometry.origin[2] == 0
                     && geometry.direction[2][2] == 1;
  int rank = info->n_time_points > 1 ? 4 : is_flat ? 2 : 3;
  gsize type = 0;
  while (types[type].type != info->type)
    type++;

  GString *text = g_string_new (NULL);
  g_string_append_printf (text,
                          "ObjectType = Image\nNDims = %d\nBinaryData = True\n"
                          "BinaryDataByteOrderMSB = %s\nCompressedData = %s\n",
                          rank, G_BYTE_ORDER == G_BIG_ENDIAN ? "True" : "False",
                          packed_size > 0 ? "True" : "False");
  if (packed_size > 0)
    g_string_append_printf (text, "CompressedDataSize = %zu\n", packed_size);
  if (lb_geometry_is_calibrated (&geometry) || geometry.frame_interval > 0)
    append_geometry (text, &geometry, rank);
  append_numbers (text, "DimSize",
                  (double[]){ info->extent.width, info->extent.height, info->extent.depth,
                              info->n_time_points },
                  rank);
  if (info->channels > 1)
    g_string_append_printf (text, "ElementNumberOfChannels = %d\n", info->channels);
  g_string_append_printf (text, "ElementType = %s\nElementDataFile = LOCAL\n", types[type].name);
  return g_string_free (text, FALSE);
}
