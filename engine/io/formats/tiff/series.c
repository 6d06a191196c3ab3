#include "io/formats/tiff/series.h"

#include "io/formats/tiff/instruments.h"

static void
free_series (gpointer data)
{
  LbTiffSeries *self = data;
  g_free (self->title);
  g_free (self->planes);
  g_free (self->warning);
  g_ptr_array_unref (self->files);
  g_free (self);
}

GPtrArray *
lb_tiff_series_list_new (void)
{
  return g_ptr_array_new_with_free_func (free_series);
}

LbTiffSeries *
lb_tiff_series_add (GPtrArray *list, LbTiffFile *file, guint model, int n_time_points, int depth,
                    int channels, GError **error)
{
  LbTiffSeries series = {
    NULL, model, n_time_points, depth, channels, .geometry = LB_GEOMETRY_INIT
  };
  series.planes = lb_try_new (LbTiffPlane, lb_tiff_series_count (&series), error);
  if (series.planes == NULL)
    return NULL;
  series.files = g_ptr_array_new_with_free_func (g_free);
  series.noted_size = lb_tiff_find_pixel_size (file, model, &series.geometry);
  g_ptr_array_add (list, g_memdup2 (&series, sizeof series));
  return list->pdata[list->len - 1];
}

double
lb_tiff_axes_size (const LbTiffAxes *self, const char *names)
{
  double size = 1;
  for (int axis = 0; self->names[axis] != '\0'; axis++)
    if (strchr (names, self->names[axis]) != NULL)
      size *= self->sizes[axis];
  return size;
}

gsize
lb_tiff_axes_place (const LbTiffAxes *self, gsize index)
{
  gsize along[LB_TIFF_MAX_AXES], count = strlen (self->names), place = 0;
  for (gsize axis = count; axis-- > 0; index /= self->sizes[axis])
    along[axis] = index % self->sizes[axis];
  for (const char *name = "PTZC"; *name != '\0'; name++)
    for (gsize axis = 0; axis < count; axis++)
      if (self->names[axis] == *name)
        place = place * self->sizes[axis] + along[axis];
  return place;
}

gboolean
lb_tiff_series_lay_out (GPtrArray *list, LbTiffFile *file, guint model, const LbTiffAxes *axes,
                        const guint *pages, guint samples, GError **error)
{
  if (lb_tiff_axes_size (axes, "PTZC") > G_MAXINT)
    return lb_fail_damaged (error, "TIFF", NULL);

  guint first = list->len;
  gsize positions = (gsize) lb_tiff_axes_size (axes, "P");
  gsize count = (gsize) lb_tiff_axes_size (axes, "TZC");
  for (gsize position = 0; position < positions; position++)
    {
      LbTiffSeries *series = lb_tiff_series_add (
          list, file, model, (int) lb_tiff_axes_size (axes, "T"),
          (int) lb_tiff_axes_size (axes, "Z"), (int) lb_tiff_axes_size (axes, "C"), error);
      if (series == NULL)
        return FALSE;
      series->is_contiguous = pages == NULL;
      series->splits_samples = samples > 1;
    }

  for (guint i = 0; i < positions * count; i++)
    {
      gsize place = lb_tiff_axes_place (axes, i);
      LbTiffSeries *series = list->pdata[first + place / count];
      series->planes[place % count] =
          (LbTiffPlane){ 0, pages ? pages[i / samples] : i, i % samples };
    }
  return TRUE;
}

GArray *
lb_tiff_main_pages (const LbTiffFile *file)
{
  GArray *pages = g_array_new (FALSE, FALSE, sizeof (guint));
  const LbTiffPage *first = NULL;
  for (guint i = 0; i < file->pages->len; i++)
    {
      const LbTiffPage *page = lb_tiff_file_page (file, i);
      if (page->is_preview)
        continue;
      first = first ? first : page;
      if (lb_tiff_layouts_agree (&page->layout, &first->layout))
        g_array_append_val (pages, i);
    }

  /* Where every page calls itself a preview, the first will have to do. */
  if (pages->len == 0)
    g_array_append_vals (pages, &(guint){ 0 }, 1);
  return pages;
}
