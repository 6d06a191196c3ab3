/* The OME-XML of a TIFF: the sizes, order and spacing of the first image that lies in the file. */
#include "io/calibration.h"
#include "io/formats/tiff.h"

typedef enum
{
  AXIS_Z,
  AXIS_C,
  AXIS_T,
  N_AXES,
} Axis;

/* A TiffData element: @count planes from @first on lie in the pages from @page on. */
typedef struct
{
  guint first[N_AXES];
  guint page, count;
  gboolean is_elsewhere;
} Run;

typedef struct
{
  int n_images;
  char *uuid;
  guint sizes[N_AXES];
  char order[N_AXES + 1]; /* such as "CZT", the fastest first */
  LbGeometry geometry;
  GArray *runs;
} Ome;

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

static void
parse_spacing (Attributes attributes, LbGeometry *geometry)
{
  const char *unit = get_text (attributes, "PhysicalSizeXUnit", "um");
  for (int axis = 0; axis < 3; axis++)
    {
      g_autofree char *size_key = g_strdup_printf ("PhysicalSize%c", 'X' + axis);
      g_autofree char *unit_key = g_strconcat (size_key, "Unit", NULL);
      double size = g_ascii_strtod (get_text (attributes, size_key, "0"), NULL);
      double own = lb_unit_in_meters (get_text (attributes, unit_key, "um"));
      if (own > 0 && lb_unit_in_meters (unit) > 0)
        size *= own / lb_unit_in_meters (unit);
      if (lb_geometry_set_spacing (geometry, axis, size))
        lb_geometry_set_unit (geometry, unit);
    }

  double interval = g_ascii_strtod (get_text (attributes, "TimeIncrement", "0"), NULL);
  if (g_str_equal (get_text (attributes, "TimeIncrementUnit", "s"), "s") && isfinite (interval))
    geometry->frame_interval = fabs (interval);
}

static const char *
without_prefix (const char *element)
{
  const char *colon = strchr (element, ':');
  return colon ? colon + 1 : element;
}

static guint
count_runs_elsewhere (const Ome *ome)
{
  guint count = 0;
  for (guint r = 0; r < ome->runs->len; r++)
    count += g_array_index (ome->runs, Run, r).is_elsewhere;
  return count;
}

/* Each file of a set, such as one for each stage position, describes the images of all. */
static gboolean
begin_image (Ome *ome)
{
  if (ome->n_images == 1 && ome->runs->len > 0 && count_runs_elsewhere (ome) == ome->runs->len)
    g_array_set_size (ome->runs, 0);
  else
    ome->n_images++;
  return ome->n_images == 1;
}

static void
on_start (GMarkupParseContext *context, const char *element, const char **names,
          const char **values, gpointer data, GError **error)
{
  Ome *ome = data;
  Attributes attributes = { names, values };
  element = without_prefix (element);
  if (g_str_equal (element, "OME") && ome->uuid == NULL)
    ome->uuid = g_strdup (get_text (attributes, "UUID", NULL));
  else if (g_str_equal (element, "Pixels") && begin_image (ome))
    {
      ome->sizes[AXIS_Z] = get_count (attributes, "SizeZ", 1);
      ome->sizes[AXIS_C] = get_count (attributes, "SizeC", 1);
      ome->sizes[AXIS_T] = get_count (attributes, "SizeT", 1);
      const char *order = get_text (attributes, "DimensionOrder", "");
      if (strlen (order) == 5 && strchr (order + 2, 'Z') && strchr (order + 2, 'C')
          && strchr (order + 2, 'T'))
        memcpy (ome->order, order + 2, N_AXES);
      parse_spacing (attributes, &ome->geometry);
    }
  else if (g_str_equal (element, "TiffData") && ome->n_images == 1)
    {
      Run run = {
        .first = { get_count (attributes, "FirstZ", 0), get_count (attributes, "FirstC", 0),
                   get_count (attributes, "FirstT", 0) },
        .page = get_count (attributes, "IFD", 0),
        .count =
            get_count (attributes, "PlaneCount", get_text (attributes, "IFD", NULL) ? 1 : G_MAXINT),
      };
      g_array_append_val (ome->runs, run);
    }
}

static void
on_text (GMarkupParseContext *context, const char *text, gsize length, gpointer data,
         GError **error)
{
  Ome *ome = data;
  if (ome->n_images == 1 && ome->runs->len > 0 && ome->uuid != NULL && length > 0
      && g_str_equal (without_prefix (g_markup_parse_context_get_element (context)), "UUID"))
    g_array_index (ome->runs, Run, ome->runs->len - 1).is_elsewhere =
        g_strstr_len (text, (gssize) length, ome->uuid) == NULL;
}

static Axis
axis_at (const Ome *ome, int place)
{
  return ome->order[place] == 'Z' ? AXIS_Z : ome->order[place] == 'C' ? AXIS_C : AXIS_T;
}

/* The number of planes that this file holds; @pages gets their pages, in our order of planes. */
static guint
place_runs (const Ome *ome, guint n_pages, guint *pages, guint n_planes)
{
  guint placed = 0;
  for (guint r = 0; r < ome->runs->len && placed < n_planes; r++)
    {
      const Run *run = &g_array_index (ome->runs, Run, r);
      guint64 plane = 0;
      for (int place = N_AXES - 1; place >= 0; place--)
        plane = plane * ome->sizes[axis_at (ome, place)] + run->first[axis_at (ome, place)];

      for (guint i = 0;
           !run->is_elsewhere && i < run->count && run->page + i < n_pages && plane + i < n_planes;
           i++)
        {
          guint at[N_AXES] = { 0 }, rest = plane + i;
          for (int place = 0; place < N_AXES; place++)
            {
              Axis axis = axis_at (ome, place);
              at[axis] = rest % ome->sizes[axis];
              rest /= ome->sizes[axis];
            }
          pages[(at[AXIS_T] * ome->sizes[AXIS_Z] + at[AXIS_Z]) * ome->sizes[AXIS_C] + at[AXIS_C]] =
              run->page + i;
          placed++;
        }
    }
  return placed;
}

static gboolean
arrange (Ome *ome, int samples, guint n_pages, LbTiffStack *stack)
{
  /* SizeC counts the samples of an RGB page too. */
  if (ome->sizes[AXIS_C] % samples == 0)
    ome->sizes[AXIS_C] /= samples;
  if (ome->runs->len == 0)
    g_array_append_vals (ome->runs, &(Run){ .count = G_MAXINT }, 1);
  stack->is_partial = count_runs_elsewhere (ome) > 0;

  double n_planes = (double) ome->sizes[AXIS_Z] * ome->sizes[AXIS_C] * ome->sizes[AXIS_T];
  if (stack->is_partial || n_planes < 1)
    return TRUE;
  /* A single page is more likely taken from a stack, description and all, than what is left of one.
   */
  if (n_planes > n_pages)
    return n_pages == 1;

  g_autofree guint *pages = g_new0 (guint, (gsize) n_planes);
  if (place_runs (ome, n_pages, pages, (guint) n_planes) < n_planes)
    return TRUE;

  memcpy (stack->pages->data, pages, (gsize) n_planes * sizeof *pages);
  stack->depth = (int) ome->sizes[AXIS_Z];
  stack->channels = (int) ome->sizes[AXIS_C];
  stack->frames = (int) ome->sizes[AXIS_T];
  return TRUE;
}

gboolean
lb_ome_describe_stack (const char *xml, int samples, guint n_pages, LbTiffStack *stack)
{
  if (strstr (xml, "OME") == NULL)
    return TRUE;

  static const GMarkupParser parser = { .start_element = on_start, .text = on_text };
  g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (Run));
  Ome ome = { .order = "ZCT", .geometry = LB_GEOMETRY_INIT, .runs = runs };
  g_autoptr (GMarkupParseContext) context = g_markup_parse_context_new (&parser, 0, &ome, NULL);
  /* Whatever came before a flaw in the XML still counts. Some programs write it in Latin-1. */
  g_autofree char *text = g_utf8_validate (xml, -1, NULL)
                              ? g_strdup (xml)
                              : g_convert (xml, -1, "UTF-8", "ISO-8859-1", NULL, NULL, NULL);
  if (text != NULL)
    g_markup_parse_context_parse (context, text, -1, NULL);
  g_free (ome.uuid);
  if (ome.n_images == 0)
    return TRUE;

  if (lb_geometry_is_calibrated (&ome.geometry))
    stack->geometry = ome.geometry;
  return arrange (&ome, samples, n_pages, stack);
}
