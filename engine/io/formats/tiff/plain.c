/* A TIFF whose tags name no axes: pages that are alike are the slices of one image. */
#include "io/formats/tiff/instruments.h"
#include "io/formats/tiff/series.h"

#define MAX_THUMBNAIL_SIDE 256
/* Beyond so many kinds of page, only the latest are looked through for a page's own. */
#define KINDS_TO_SEARCH 64

static const LbTiffPage *
first_of (const LbTiffFile *file, const GArray *group)
{
  return lb_tiff_file_page (file, g_array_index (group, guint, 0));
}

static GPtrArray *
group_pages (const LbTiffFile *file)
{
  GPtrArray *groups = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  for (guint i = 0; i < file->pages->len; i++)
    {
      const LbTiffPage *page = lb_tiff_file_page (file, i);
      GArray *group = NULL;
      if (page->is_preview)
        continue;
      for (guint g = groups->len; group == NULL && g-- > 0 && groups->len - g <= KINDS_TO_SEARCH;)
        if (lb_tiff_layouts_agree (&first_of (file, groups->pdata[g])->layout, &page->layout))
          group = groups->pdata[g];
      if (group == NULL)
        g_ptr_array_add (groups, group = g_array_new (FALSE, FALSE, sizeof (guint)));
      g_array_append_val (group, i);
    }
  if (groups->len == 0)
    g_ptr_array_add (groups, lb_tiff_main_pages (file));
  return groups;
}

/* Many programs do not mark their thumbnails, nor the levels of their pyramids. */
static gboolean
is_reduced_copy (const LbTiffFile *file, const GArray *group, const LbTiffPage *largest)
{
  const LbTiffLayout *small = &first_of (file, group)->layout, *large = &largest->layout;
  double scale = (double) small->width / large->width;
  if (scale > 0.75
      || fabs (large->height * scale - small->height) > 1.0 + (double) small->height / small->width)
    return FALSE;
  return largest->is_tiled
         || (group->len == 1 && small->bits <= 8 && scale <= 1 / 3.0
             && MAX (small->width, small->height) <= MAX_THUMBNAIL_SIDE);
}

static double
area (const LbTiffPage *page)
{
  return (double) page->layout.width * page->layout.height;
}

static void
mark_previews (LbTiffFile *file, gboolean is_slide)
{
  /* A slide has its levels in tiles; its thumbnail, label and overview are in strips. */
  LbTiffPage *first = lb_tiff_file_page (file, 0);
  for (guint i = 1; is_slide && first->is_tiled && i < file->pages->len; i++)
    lb_tiff_file_page (file, i)->is_preview |= !lb_tiff_file_page (file, i)->is_tiled;

  /* Olympus puts a rendering before the data, for programs that show only the first page. */
  LbTiffTag tag;
  if (file->pages->len > 1 && first->layout.bits == 8 && area (first) == area (first + 1)
      && !lb_tiff_layouts_agree (&first->layout, &first[1].layout) && !first[1].is_preview
      && lb_tiff_find_tag (file, 1, LB_TIFF_TAG_OLYMPUS_SIS, &tag))
    first->is_preview = TRUE;
}

gboolean
lb_tiff_list_plain (LbTiffFile *file, GPtrArray *list, GError **error)
{
  g_autofree char *description = lb_tiff_tag_text (file, 0, TIFFTAG_IMAGEDESCRIPTION);
  gboolean is_akoya = description && strstr (description, "PerkinElmer-QPI") != NULL;
  mark_previews (file, is_akoya || (description && g_str_has_prefix (description, "Aperio")));

  g_autoptr (GPtrArray) groups = group_pages (file);
  const LbTiffPage *largest = first_of (file, groups->pdata[0]);
  for (guint g = 1; g < groups->len; g++)
    if (area (first_of (file, groups->pdata[g])) > area (largest))
      largest = first_of (file, groups->pdata[g]);

  for (guint g = 0; g < groups->len; g++)
    {
      const GArray *group = groups->pdata[g];
      const guint *pages = (const guint *) group->data;
      LbTiffAxes axes = { { is_akoya ? 'C' : 'Z' }, { group->len } };
      if (!is_reduced_copy (file, group, largest)
          && !lb_tiff_series_lay_out (list, file, pages[0], &axes, pages, 1, error))
        return FALSE;
    }
  return TRUE;
}
