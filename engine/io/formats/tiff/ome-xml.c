#include "io/formats/tiff/ome-xml.h"

#include "core/units.h"
#include "io/settings-text.h"

typedef struct
{
  LbOme *ome;
  LbOmeImage *image; /* the one that is open */
  guint file_samples, samples;
  gboolean has_channels;        /* its axis C counts pages by now */
  double start_time, last_time; /* of the first plane of time point 0, and of... */
  guint last_time_point;        /* ...this one */
} Parser;

typedef struct
{
  const char **names, **values;
} Attributes;

static const char *
get_text (Attributes attributes, const char *name, const char *fallback)
{
  for (int i = 0; attributes.names[i] != NULL; i++)
    if (g_str_equal (attributes.names[i], name))
      return attributes.values[i];
  return fallback;
}

static guint
get_count (Attributes attributes, const char *name, guint fallback)
{
  guint64 count = fallback;
  g_ascii_string_to_unsigned (get_text (attributes, name, ""), 10, 0, G_MAXINT, &count, NULL);
  return (guint) count;
}

static double
get_number (Attributes attributes, const char *name)
{
  double number = g_ascii_strtod (get_text (attributes, name, "0"), NULL);
  return isfinite (number) ? number : 0;
}

/* Of OME's units only these two are not ASCII, so they are known even where the XML was no UTF-8.
 */
static const char *
get_length_unit (Attributes attributes, const char *name)
{
  const char *unit = get_text (attributes, name, "um");
  return g_str_equal (unit, "\ufffdm") ? "um" : g_str_equal (unit, "\ufffd") ? "Å" : unit;
}

static double
get_seconds (Attributes attributes, const char *name, const char *unit_name)
{
  return get_number (attributes, name) * lb_unit_in_seconds (get_text (attributes, unit_name, "s"));
}

static void
parse_pixels (Attributes attributes, LbOmeImage *image)
{
  const char *order = get_text (attributes, "DimensionOrder", "");
  if (strlen (order) != 5 || !strchr (order + 2, 'Z') || !strchr (order + 2, 'C')
      || !strchr (order + 2, 'T'))
    order = "XYZCT";
  for (int axis = 0; axis < 3; axis++)
    {
      image->axes.names[axis] = order[4 - axis];
      guint size = get_count (attributes, (char[]){ 'S', 'i', 'z', 'e', order[4 - axis], '\0' }, 1);
      image->axes.sizes[axis] = MAX (size, 1);
    }

  const char *unit = get_length_unit (attributes, "PhysicalSizeXUnit");
  for (int axis = 0; axis < 3; axis++)
    {
      g_autofree char *size_key = g_strdup_printf ("PhysicalSize%c", 'X' + axis);
      g_autofree char *unit_key = g_strconcat (size_key, "Unit", NULL);
      double size = get_number (attributes, size_key);
      double own = lb_unit_in_meters (get_length_unit (attributes, unit_key));
      if (own > 0 && lb_unit_in_meters (unit) > 0)
        size *= own / lb_unit_in_meters (unit);
      if (lb_geometry_set_spacing (&image->geometry, axis, fabs (size)) && axis == 0)
        {
          image->geometry.spacing[1] = image->geometry.spacing[0];
          lb_geometry_set_unit (&image->geometry, unit);
        }
    }
  image->geometry.frame_interval =
      fabs (get_seconds (attributes, "TimeIncrement", "TimeIncrementUnit"));
}

/* SizeC counts the samples of an RGB page too. The channels, which say so, come before the planes.
 */
static void
settle_channels (Parser *parser)
{
  LbTiffAxes *axes = &parser->image->axes;
  guint *size = &axes->sizes[strchr (axes->names, 'C') - axes->names];
  guint samples = parser->samples > 0 ? parser->samples : MAX (parser->file_samples, 1);
  if (!parser->has_channels && *size % samples == 0)
    *size /= samples;
  parser->has_channels = TRUE;
}

static void
parse_run (Attributes attributes, LbOmeImage *image)
{
  LbOmeRun run = {
    .page = get_count (attributes, "IFD", 0),
    .count =
        get_count (attributes, "PlaneCount", get_text (attributes, "IFD", NULL) ? 1 : G_MAXINT),
  };
  for (int axis = 0; axis < 3; axis++)
    {
      guint index = get_count (
          attributes, (char[]){ 'F', 'i', 'r', 's', 't', image->axes.names[axis], '\0' }, 0);
      if (index >= image->axes.sizes[axis])
        run.count = 0;
      run.first = run.first * image->axes.sizes[axis] + index;
    }
  g_array_append_val (image->runs, run);
}

static void
parse_plane (Attributes attributes, Parser *parser)
{
  guint time_point = get_count (attributes, "TheT", 0);
  if (get_count (attributes, "TheZ", 0) > 0 || get_count (attributes, "TheC", 0) > 0
      || get_text (attributes, "DeltaT", NULL) == NULL)
    return;
  if (time_point == 0)
    parser->start_time = get_seconds (attributes, "DeltaT", "DeltaTUnit");
  else if (time_point > parser->last_time_point)
    {
      parser->last_time = get_seconds (attributes, "DeltaT", "DeltaTUnit");
      parser->last_time_point = time_point;
    }
}

static void
end_image (Parser *parser)
{
  if (parser->image == NULL)
    return;
  settle_channels (parser);
  LbGeometry *geometry = &parser->image->geometry;
  if (geometry->frame_interval == 0 && parser->last_time > parser->start_time
      && parser->last_time_point > 0)
    geometry->frame_interval = (parser->last_time - parser->start_time) / parser->last_time_point;
  *parser = (Parser){ parser->ome, .file_samples = parser->file_samples };
}

static void
clear_run (gpointer data)
{
  LbOmeRun *run = data;
  g_free (run->file_name);
  g_free (run->uuid);
}

static void
begin_image (Parser *parser, Attributes attributes)
{
  end_image (parser);
  LbOmeImage image = { g_strdup (get_text (attributes, "Name", NULL)),
                       { "TCZ", { 1, 1, 1 } },
                       LB_GEOMETRY_INIT,
                       g_array_new (FALSE, FALSE, sizeof (LbOmeRun)) };
  g_array_set_clear_func (image.runs, clear_run);
  g_ptr_array_add (parser->ome->images, parser->image = g_memdup2 (&image, sizeof image));
}

static gboolean
is_element (const char *element, const char *name)
{
  const char *colon = strchr (element, ':');
  return g_str_equal (colon ? colon + 1 : element, name);
}

static LbOmeRun *
last_run (const Parser *parser)
{
  GArray *runs = parser->image ? parser->image->runs : NULL;
  return runs && runs->len > 0 ? &g_array_index (runs, LbOmeRun, runs->len - 1) : NULL;
}

static void
on_start (GMarkupParseContext *context, const char *element, const char **names,
          const char **values, gpointer data, GError **error)
{
  Parser *parser = data;
  LbOme *ome = parser->ome;
  Attributes attributes = { names, values };
  if (is_element (element, "OME") && ome->uuid == NULL)
    ome->uuid = g_strdup (get_text (attributes, "UUID", NULL));
  else if (is_element (element, "BinaryOnly") && ome->metadata_file == NULL)
    ome->metadata_file = g_strdup (get_text (attributes, "MetadataFile", NULL));
  else if (is_element (element, "Image"))
    begin_image (parser, attributes);
  else if (parser->image == NULL)
    return;
  else if (is_element (element, "Pixels") && parser->image->runs->len == 0)
    parse_pixels (attributes, parser->image);
  else if (is_element (element, "Channel") && parser->samples == 0)
    parser->samples = get_count (attributes, "SamplesPerPixel", 0);
  else if (is_element (element, "TiffData"))
    {
      settle_channels (parser);
      parse_run (attributes, parser->image);
    }
  else if (is_element (element, "Plane"))
    parse_plane (attributes, parser);
  else if (is_element (element, "UUID") && last_run (parser) && !last_run (parser)->file_name)
    last_run (parser)->file_name = g_strdup (get_text (attributes, "FileName", NULL));
}

static void
on_end (GMarkupParseContext *context, const char *element, gpointer data, GError **error)
{
  if (is_element (element, "Image"))
    end_image (data);
}

static void
on_text (GMarkupParseContext *context, const char *text, gsize length, gpointer data,
         GError **error)
{
  LbOmeRun *run = last_run (data);
  if (run != NULL && run->uuid == NULL && length > 0
      && is_element (g_markup_parse_context_get_element (context), "UUID"))
    run->uuid = g_strstrip (g_strndup (text, length));
}

static void
free_image (gpointer data)
{
  LbOmeImage *image = data;
  g_free (image->name);
  g_array_unref (image->runs);
  g_free (image);
}

LbOme *
lb_ome_parse (const char *xml, guint samples)
{
  static const GMarkupParser callbacks = { on_start, on_end, on_text };
  Parser parser = { g_new0 (LbOme, 1), .file_samples = samples };
  parser.ome->images = g_ptr_array_new_with_free_func (free_image);
  g_autoptr (GMarkupParseContext) context =
      g_markup_parse_context_new (&callbacks, 0, &parser, NULL);
  g_autofree char *text = g_utf8_make_valid (xml, -1);
  const char *start = strchr (text, '<');
  if (start != NULL)
    g_markup_parse_context_parse (context, start, -1, NULL);
  end_image (&parser);
  return parser.ome;
}

void
lb_ome_free (LbOme *self)
{
  g_free (self->uuid);
  g_free (self->metadata_file);
  g_ptr_array_unref (self->images);
  g_free (self);
}
