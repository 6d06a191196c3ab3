#include "dialogs/results.h"

#include "session/document-private.h"

LbExport *
lb_results_new (LbDocument *document)
{
  int n_time_points = lb_document_get_n_time_points (document);
  LbTileMap **labels = g_new (LbTileMap *, n_time_points);
  for (int i = 0; i < n_time_points; i++)
    {
      LbTileMap *map = lb_document_get_labels_at (document, i);
      labels[i] = map != NULL ? lb_tile_map_copy (map) : NULL;
    }

  LbExport results = { labels, n_time_points, lb_object_list_copy (document->segmentation->objects),
                       .image = lb_image_ref (lb_document_get_film (document)),
                       .image_path = g_strdup (lb_document_get_image_path (document)) };
  return g_memdup2 (&results, sizeof results);
}

void
lb_results_free (LbExport *self)
{
  for (int i = 0; i < self->n_time_points; i++)
    if (self->labels[i] != NULL)
      lb_tile_map_unref (self->labels[i]);
  g_free ((gpointer) self->labels);
  g_array_unref ((GArray *) self->objects);
  g_free ((gpointer) self->image_path);
  lb_image_unref (self->image);
  g_free (self);
}

gboolean
lb_results_fit (LbDocument *document, const LbExportFormat *format)
{
  gboolean is_volume = lb_document_get_image (document)->info.extent.depth > 1;
  return (is_volume ? format->holds_volumes : format->holds_flat_images)
         && (format->holds_film || lb_document_get_n_time_points (document) == 1);
}
