#include "results.h"

/* The default name is in the user's language, which files must not depend on. */
static char *
given_name (LbObject *object)
{
  g_autofree char *usual = lb_palette_display_name (lb_object_get_label (object));
  const char *name = lb_object_get_name (object);
  return g_str_equal (name, usual) ? NULL : g_strdup (name);
}

LbExport *
lb_results_new (LbDocument *document)
{
  int n_frames = lb_document_get_n_time_points (document);
  LbTileMap **labels = g_new (LbTileMap *, n_frames);
  for (int i = 0; i < n_frames; i++)
    {
      LbTileMap *map = lb_document_get_labels_at (document, i);
      labels[i] = map != NULL ? lb_tile_map_copy (map) : NULL;
    }

  GListModel *objects = lb_document_get_objects (document);
  guint n_styles = g_list_model_get_n_items (objects);
  LbObjectStyle *styles = g_new (LbObjectStyle, n_styles);
  for (guint i = 0; i < n_styles; i++)
    {
      g_autoptr (LbObject) object = g_list_model_get_item (objects, i);
      styles[i] = (LbObjectStyle){ lb_object_get_label (object), given_name (object),
                                   lb_object_get_color (object) };
    }

  LbExport results = { labels,
                       n_frames,
                       styles,
                       n_styles,
                       .image = lb_image_ref (lb_document_get_series (document)),
                       .image_path = g_strdup (lb_document_get_image_path (document)) };
  return g_memdup2 (&results, sizeof results);
}

void
lb_results_free (LbExport *self)
{
  for (int i = 0; i < self->n_frames; i++)
    if (self->labels[i] != NULL)
      lb_tile_map_unref (self->labels[i]);
  for (guint i = 0; i < self->n_styles; i++)
    g_free ((char *) self->styles[i].name);
  g_free ((gpointer) self->labels);
  g_free ((gpointer) self->styles);
  g_free ((gpointer) self->image_path);
  lb_image_unref (self->image);
  g_free (self);
}

gboolean
lb_results_fit (LbDocument *document, const LbExportFormat *format)
{
  gboolean is_volume = lb_document_get_image (document)->info.extent.depth > 1;
  return (is_volume ? format->holds_volumes : format->holds_flat_images)
         && (format->holds_series || lb_document_get_n_time_points (document) == 1);
}
