#include "io/import/placing.h"

#include "core/labels.h"
#include "core/placement.h"
#include "io/source.h"

static LbImage *
place_film (const LbImport *import, const LbDrawing *drawing, GError **error)
{
  LbPlacement placement;
  g_autoptr (LbImage) own = lb_film_to_image ((LbTileMap *const *) import->labels->pdata,
                                              (int) import->labels->len, &import->geometry, error);
  g_autoptr (LbImage) placed = own ? lb_place_map (own, drawing->image, &placement, error) : NULL;
  if (placed == NULL)
    return NULL;
  if (placed->info.n_time_points > drawing->image->n_time_points)
    {
      lb_fail (error, LB_ERROR_INVALID, _ ("It has more time points than the image"));
      return NULL;
    }

  g_autofree char *warning = lb_placement_describe (&placement, drawing->file_name);
  if (warning != NULL)
    lb_warn (drawing->job, "%s", warning);
  return g_steal_pointer (&placed);
}

gboolean
lb_import_place (LbImport *import, const LbDrawing *drawing, GError **error)
{
  const LbImageInfo *image = drawing->image;
  if (image == NULL || !drawing->has_own_grid)
    return TRUE;

  /* The grid of a file with no pixels means nothing: Slicer makes it one voxel, anywhere. */
  gboolean is_blank = g_hash_table_size (drawing->stills) == 0;
  g_autoptr (LbImage) placed = is_blank ? NULL : place_film (import, drawing, error);
  if (placed == NULL && !is_blank)
    return FALSE;

  import->geometry = image->geometry;
  g_ptr_array_set_size (import->labels, 0);
  for (int t = 0; t < image->n_time_points; t++)
    {
      g_autoptr (LbImage) still =
          placed && t < placed->info.n_time_points ? lb_image_select_time_point (placed, t) : NULL;
      LbTileMap *map =
          still ? lb_labels_from_image (still, error) : lb_tile_map_new_labels (image->extent);
      if (map == NULL)
        return FALSE;
      g_ptr_array_add (import->labels, map);
    }
  return TRUE;
}
