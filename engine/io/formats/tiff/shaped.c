/* Python's tifffile notes an array's shape, and its axes if it is told them, on the first of the
 * array's pages. Unless told otherwise, it stores an axis of 3 or 4 as if that were colour. */
#include "core/json.h"
#include "io/formats/tiff/series.h"

/* An axis without a name that is no longer than this, and next to the plane, counts channels. */
#define MAX_GUESSED_CHANNELS 4

typedef struct
{
  LbTiffAxes axes; /* without y and x; '?' for one that has no name */
  guint samples;   /* the planes in each page */
  gboolean has_no_alpha, is_guessed, is_truncated;
} Shape;

static JsonObject *
parse_description (const LbTiffFile *file, guint page)
{
  g_autofree char *text = lb_tiff_tag_text (file, page, TIFFTAG_IMAGEDESCRIPTION);
  if (text == NULL || *text != '{' || strstr (text, "\"shape\"") == NULL)
    return NULL;
  g_autoptr (GBytes) bytes = g_bytes_new_static (text, strlen (text));
  return lb_json_parse (bytes, NULL);
}

static char
translate_axis (char name)
{
  switch (g_ascii_toupper (name))
    {
    case 'T':
    case 'Z':
    case 'C':
    case 'S':
      return g_ascii_toupper (name);
    case 'E': /* wavelength */
      return 'C';
    case 'R': /* region */
    case 'M': /* mosaic */
    case 'P':
      return 'P';
    default:
      return '?';
    }
}

/* Takes the last axis off if it has this @size, and returns its name; else 0. */
static char
take_axis (LbTiffAxes *axes, guint size)
{
  gsize count = strlen (axes->names);
  if (count == 0 || axes->sizes[count - 1] != size)
    return '\0';
  char name = axes->names[count - 1];
  axes->names[count - 1] = '\0';
  return name;
}

static void
name_unnamed_axes (Shape *shape, gboolean may_have_channels)
{
  LbTiffAxes *axes = &shape->axes;
  int unnamed = 0, last = (int) strlen (axes->names) - 1;
  for (int axis = 0; axis <= last; axis++)
    unnamed += axes->names[axis] == '?';
  shape->is_guessed |= unnamed > 1;

  for (int axis = last; axis >= 0; axis--)
    if (axes->names[axis] == 'S')
      axes->names[axis] = 'C';
    else if (axes->names[axis] == '?')
      {
        gboolean counts_channels = may_have_channels && unnamed > 1 && axis == last
                                   && axes->sizes[axis] <= MAX_GUESSED_CHANNELS
                                   && strchr (axes->names, 'C') == NULL;
        axes->names[axis] = counts_channels ? 'C' : strchr (axes->names, 'Z') ? 'T' : 'Z';
      }
}

static gboolean
parse_axes (JsonObject *description, LbTiffAxes *axes)
{
  JsonArray *list = lb_json_get_array (description, "shape");
  const char *names = lb_json_get_string (description, "axes");
  guint rank = list ? json_array_get_length (list) : 0;
  double sizes[LB_TIFF_MAX_AXES];
  if (rank < 2 || rank > LB_TIFF_MAX_AXES
      || !lb_json_get_numbers (description, "shape", sizes, rank))
    return FALSE;

  for (guint i = 0, count = 0; i < rank; i++)
    if (sizes[i] < 1 || sizes[i] > G_MAXINT)
      return FALSE;
    else if (sizes[i] >= 2)
      {
        axes->names[count] = translate_axis (names && strlen (names) == rank ? names[i] : '?');
        axes->sizes[count++] = (guint) sizes[i];
      }
  return TRUE;
}

static gboolean
find_shape (const LbTiffFile *file, guint page, Shape *shape)
{
  const LbTiffLayout *layout = &lb_tiff_file_page (file, page)->layout;
  g_autoptr (JsonObject) description = parse_description (file, page);
  *shape = (Shape){ .samples = 1, .is_truncated = lb_json_is_true (description, "truncated") };
  LbTiffAxes *axes = &shape->axes;
  char of_samples = 'S';
  if (!parse_axes (description, axes)
      || (layout->samples > 1 && !layout->is_planar
          && !(of_samples = take_axis (axes, layout->samples)))
      || (layout->width > 1 && !take_axis (axes, layout->width))
      || (layout->height > 1 && !take_axis (axes, layout->height))
      || (layout->is_planar && !(of_samples = take_axis (axes, layout->samples))))
    return FALSE;

  gboolean wants_labels = file->source->wants_labels;
  if (of_samples == '?' && layout->is_planar && layout->photometric == PHOTOMETRIC_RGB)
    {
      /* Labels have no channels. Three planes may well be colours; a fourth is hardly alpha. */
      shape->is_guessed = !wants_labels && layout->samples > 3;
      of_samples = wants_labels ? '?' : layout->samples > 3 ? 'C' : 'S';
    }
  else if (of_samples == '?')
    of_samples = layout->bits > 8 ? 'C' : 'S';

  shape->has_no_alpha = of_samples != 'S';
  if (layout->is_planar && of_samples != 'S')
    {
      shape->samples = layout->samples;
      axes->sizes[strlen (axes->names)] = layout->samples;
      g_strlcat (axes->names, (char[]){ of_samples, '\0' }, sizeof axes->names);
    }
  name_unnamed_axes (shape, !wants_labels && layout->samples == 1);
  return TRUE;
}

/* The @count pages from @first on, previews aside; NULL unless they are there, and alike. */
static GArray *
collect_pages (const LbTiffFile *file, guint first, double count)
{
  g_autoptr (GArray) pages = g_array_new (FALSE, FALSE, sizeof (guint));
  for (guint i = first; i < file->pages->len && pages->len < count; i++)
    {
      const LbTiffPage *page = lb_tiff_file_page (file, i);
      if (page->is_preview)
        continue;
      if (!lb_tiff_layouts_agree (&page->layout, &lb_tiff_file_page (file, first)->layout))
        return NULL;
      g_array_append_val (pages, i);
    }
  return pages->len == count ? g_steal_pointer (&pages) : NULL;
}

static void
finish_series (LbTiffSeries *series, const Shape *shape)
{
  series->is_shaped = TRUE;
  series->has_no_alpha = shape->has_no_alpha;
  if (shape->is_guessed)
    series->warning = g_strdup_printf (
        _ ("The file does not name its axes; they were taken as time points: %d, slices: %d, "
           "channels: %d."),
        series->n_time_points, series->depth, series->channels);
}

gboolean
lb_tiff_list_shaped (LbTiffFile *file, GPtrArray *list, GError **error)
{
  gboolean has_stack = FALSE;
  for (guint page = 0; page < file->pages->len; page++)
    {
      Shape shape;
      if (lb_tiff_file_page (file, page)->is_preview)
        continue;

      gboolean is_shaped = find_shape (file, page, &shape);
      double count = lb_tiff_axes_size (&shape.axes, "PTZC") / shape.samples;
      g_autoptr (GArray) pages = is_shaped ? collect_pages (file, page, count) : NULL;
      if (pages == NULL
          && !(is_shaped && shape.is_truncated
               && count <= lb_tiff_file_room_for_planes (file, page)))
        {
          g_ptr_array_set_size (list, 0);
          return TRUE;
        }

      guint first = list->len;
      if (!lb_tiff_series_lay_out (list, file, page, &shape.axes,
                                   pages ? (const guint *) pages->data : NULL, shape.samples,
                                   error))
        return FALSE;
      for (guint i = first; i < list->len; i++)
        finish_series (list->pdata[i], &shape);
      has_stack |= count > 1;
      page = pages ? g_array_index (pages, guint, pages->len - 1) : page;
    }

  /* Planes that were written one by one are meant as a stack all the same. */
  if (!has_stack && list->len > 1)
    g_ptr_array_set_size (list, 0);
  return TRUE;
}
