/* NRRD: read by a helper, and written here. */
#include "io/calibration.h"
#include "io/formats/scans/scans.h"
#include "io/helper-client.h"
#include "io/packer.h"

/* Starts the line that says what NRRD's own fields cannot. */
#define NOTE_PREFIX "\nlevelbrush_geometry:="
#define MAX_HEADER_SIZE (1 << 20)

static gboolean
sniff (const guint8 *data, gsize size)
{
  return lb_has_magic (data, size, 0, "NRRD00", 6);
}

static void
read_note (const LbSource *source, LbImageInfo *info)
{
  const guint8 *found = memmem (source->start, LB_SNIFF_SIZE, NOTE_PREFIX, strlen (NOTE_PREFIX));
  if (found == NULL)
    return;

  gsize offset = found - source->start + strlen (NOTE_PREFIX);
  gsize size = MIN (source->size - offset, MAX_HEADER_SIZE);
  g_autofree char *line = g_malloc0 (size + 1);
  if (lb_source_read (source, offset, line, size, NULL))
    lb_geometry_refine (&info->geometry, info->extent.depth, g_strdelimit (line, "\r\n", '\0'));
}

static LbImage *
read_nrrd (const LbSource *source, GError **error)
{
  return lb_apply_note (lb_helper_read_image ("nrrd", "NRRD", source, error), source, read_note);
}

static gboolean
describe_nrrd (const LbSource *source, LbImageInfo *info, GError **error)
{
  if (!lb_helper_describe_image ("nrrd", "NRRD", source, info, error))
    return FALSE;
  read_note (source, info);
  return TRUE;
}

static void
append_vector (GString *text, const double *vector, double scale, int rank)
{
  for (int i = 0; i < rank; i++)
    {
      g_string_append (text, i == 0 ? " (" : ",");
      lb_append_number (text, vector[i] * scale);
    }
  g_string_append_c (text, ')');
}

static void
append_space (GString *text, const LbImageInfo *info, int rank)
{
  const LbGeometry *geometry = &info->geometry;
  if (geometry->has_orientation)
    g_string_append (text, "space: left-posterior-superior\n");
  else
    g_string_append_printf (text, "space dimension: %d\n", rank);

  g_string_append (text, info->channels > 1 ? "space directions: none" : "space directions:");
  for (int axis = 0; axis < rank; axis++)
    append_vector (text, geometry->direction[axis], geometry->spacing[axis], rank);
  g_string_append (text, info->n_time_points > 1 ? " none\nspace origin:" : "\nspace origin:");
  append_vector (text, geometry->origin, 1, rank);

  if (!g_str_equal (geometry->unit, "px"))
    {
      g_autofree char *unit = g_strdelimit (g_strdup (geometry->unit), "\"\\\r\n", ' ');
      g_string_append (text, "\nspace units:");
      for (int axis = 0; axis < rank; axis++)
        g_string_append_printf (text, " \"%s\"", unit);
    }
  if (geometry->uneven != NULL || geometry->frame_interval > 0
      || (geometry->has_orientation && g_str_equal (geometry->unit, "px")))
    {
      g_autofree char *line = lb_geometry_to_text (geometry);
      g_string_append_printf (text, NOTE_PREFIX "%s", line);
    }
  g_string_append_c (text, '\n');
}

static void
append_axes (GString *text, const LbImageInfo *info, int rank)
{
  g_autoptr (GString) sizes = g_string_new (NULL);
  g_autoptr (GString) kinds = g_string_new (NULL);
  if (info->channels > 1)
    {
      g_string_append_printf (sizes, " %d", info->channels);
      g_string_append (kinds,
                       info->channels == 3 && info->display.is_color ? " RGB-color" : " vector");
    }
  int sides[] = { info->extent.width, info->extent.height, info->extent.depth };
  for (int axis = 0; axis < rank; axis++)
    {
      g_string_append_printf (sizes, " %d", sides[axis]);
      g_string_append (kinds, " domain");
    }
  if (info->n_time_points > 1)
    {
      /* ITK refuses the kind "time" unless the space has time too. */
      g_string_append_printf (sizes, " %d", info->n_time_points);
      g_string_append (kinds, " list");
    }
  g_string_append_printf (text, "dimension: %d\nsizes:%s\nkinds:%s\n",
                          rank + (info->channels > 1) + (info->n_time_points > 1), sizes->str,
                          kinds->str);
}

static gboolean
write_nrrd (const LbSink *sink, GError **error)
{
  LbImageInfo written = sink->image->info;
  written.geometry = lb_geometry_by_one_form (&written.geometry);
  const LbImageInfo *info = &written;
  const LbGeometry *geometry = &info->geometry;
  gboolean compresses = sink->content == LB_CONTENT_LABELS;
  gboolean is_flat = info->extent.depth == 1 && !geometry->has_orientation
                     && geometry->origin[2] == 0 && geometry->direction[2][2] == 1;
  const char *type = info->type == LB_SAMPLE_FLOAT32   ? "float"
                     : info->type == LB_SAMPLE_FLOAT64 ? "double"
                                                       : lb_sample_name (info->type);

  g_autoptr (GString) text = g_string_new (NULL);
  g_string_append_printf (text, "NRRD0004\ntype: %s\n", type);
  append_axes (text, info, is_flat ? 2 : 3);
  append_space (text, info, is_flat ? 2 : 3);
  g_string_append_printf (text, "endian: %s\nencoding: %s\n\n",
                          G_BYTE_ORDER == G_BIG_ENDIAN ? "big" : "little",
                          compresses ? "gzip" : "raw");

  g_autoptr (LbPacker) packer = lb_packer_new (sink, compresses);
  return lb_sink_write (sink, text->str, text->len, error)
         && lb_packer_finish (packer, FALSE, error);
}

const LbFormat lb_format_nrrd = { sniff, read_nrrd,  { ".nrrd" },
                                  NULL,  write_nrrd, .describe = describe_nrrd };
