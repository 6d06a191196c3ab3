/* Edits, thresholds and exports on label images, for the Python tests. */
#include "analysis/edit.h"
#include "analysis/threshold.h"
#include "core/labels.h"
#include "io/export/export.h"
#include "io/image-file.h"
#include "io/import/import.h"

typedef struct
{
  LbLabel label;
  const char *name, *class_name;
  LbColor color;
} Style;

typedef enum
{
  NO_FILM,
  FILM,
  FILM_FROM_STACK,
} Film;

typedef struct
{
  const LbLabel *objects, *locked; /* each ends with 0; objects may be NULL */
  LbBox region;
  double amount;
  int axis, n_points;
  const LbCutPoint *points;
} EditRequest;

LB_PUBLIC LbImage *lb_probe_edit (LbImage *image, const char *edit, const EditRequest *request,
                                  GError **error);
LB_PUBLIC LbImage *lb_probe_threshold (LbImage *image, const LbThreshold *settings,
                                       gboolean as_strokes, GError **error);
LB_PUBLIC gboolean lb_probe_export (LbImage *image, Film film, const char *source_path,
                                    const Style *styles, int n_styles, const char *const *paths,
                                    gboolean outline, GError **error);
LB_PUBLIC LbImage *lb_probe_import (const char *path, LbImage *image, gboolean is_film,
                                    const char *image_path, LbJob *job, GArray **objects,
                                    GError **error);
LB_PUBLIC gboolean lb_probe_is_object_file (const char *path);

static GArray *
list_labels (const LbLabel *labels)
{
  GArray *list = labels ? g_array_new (FALSE, FALSE, sizeof (LbLabel)) : NULL;
  for (; labels != NULL && *labels != 0; labels++)
    g_array_append_vals (list, labels, 1);
  return list;
}

static LbTileMap *
apply_edit (const LbTileMap *labels, const char *edit, const LbEditScope *scope,
            const EditRequest *request)
{
  LbLabel next = lb_labels_max (labels) + 1;
  if (g_str_equal (edit, "fill_holes"))
    return lb_labels_fill_holes (labels, scope);
  if (g_str_equal (edit, "drop_specks"))
    return lb_labels_drop_specks (labels, scope, (guint64) request->amount);
  if (g_str_equal (edit, "grow"))
    return lb_labels_grow (labels, scope, request->amount);
  if (g_str_equal (edit, "shrink"))
    return lb_labels_shrink (labels, scope, request->amount);
  if (g_str_equal (edit, "keep_largest"))
    return lb_labels_keep_largest (labels, scope);
  if (g_str_equal (edit, "close"))
    return lb_labels_close (labels, scope, request->amount);
  if (g_str_equal (edit, "open"))
    return lb_labels_open (labels, scope, request->amount);
  if (g_str_equal (edit, "smooth"))
    return lb_labels_smooth (labels, scope, request->amount);
  if (g_str_equal (edit, "cut"))
    return lb_labels_cut (labels, scope, request->axis, request->points, request->n_points, &next);
  g_assert_cmpstr (edit, ==, "interpolate");
  return lb_labels_interpolate (labels, scope, request->axis);
}

LbImage *
lb_probe_edit (LbImage *image, const char *edit, const EditRequest *request, GError **error)
{
  g_autoptr (LbTileMap) labels = lb_labels_from_image (image, error);
  if (labels == NULL)
    return NULL;

  g_autoptr (GArray) objects = list_labels (request->objects);
  g_autoptr (GArray) locked = list_labels (request->locked);
  LbEditScope scope = { objects, locked, request->region, image->info.geometry.spacing };
  g_autoptr (LbTileMap) edited = apply_edit (labels, edit, &scope, request);
  return lb_labels_to_image (edited, NULL, error);
}

LbImage *
lb_probe_threshold (LbImage *image, const LbThreshold *settings, gboolean as_strokes,
                    GError **error)
{
  g_autoptr (LbTileMap) blobs = lb_threshold_blobs (image, settings, NULL, error);
  if (blobs == NULL)
    return NULL;
  g_autoptr (LbTileMap) strokes =
      as_strokes ? lb_strokes_from_blobs (blobs, image->info.geometry.spacing) : NULL;
  return lb_labels_to_image (strokes ? strokes : blobs, NULL, error);
}

gboolean
lb_probe_export (LbImage *image, Film film, const char *source_path, const Style *styles,
                 int n_styles, const char *const *paths, gboolean outline, GError **error)
{
  g_autoptr (LbImage) source = source_path ? lb_read_image (source_path, NULL, NULL, error) : NULL;
  if (source_path != NULL && source == NULL)
    return FALSE;

  if (source != NULL && film == FILM_FROM_STACK)
    {
      g_autoptr (LbImage) stack = source;
      source = lb_image_slices_as_time_points (stack);
    }

  LbMemoryMark mark = lb_memory_mark ();
  g_autoptr (LbImage) series =
      film != NO_FILM ? lb_image_slices_as_time_points (image) : lb_image_ref (image);
  g_autoptr (GPtrArray) maps = g_ptr_array_new_with_free_func ((GDestroyNotify) lb_tile_map_unref);
  for (int time_point = 0; time_point < series->info.n_time_points; time_point++)
    {
      g_autoptr (LbImage) still = lb_image_select_time_point (series, time_point);
      LbTileMap *map = lb_labels_from_image (still, error);
      if (map == NULL)
        return FALSE;
      g_ptr_array_add (maps, map);
    }

  g_autoptr (GArray) objects = lb_object_list_new ();
  for (int i = 0; i < n_styles; i++)
    {
      LbObjectInfo *object = lb_object_list_edit (objects, styles[i].label);
      lb_object_info_set_name (object, styles[i].name);
      lb_object_info_set_class (object, styles[i].class_name);
      object->color = styles[i].color;
    }

  LbExport export = {
    .labels = (LbTileMap *const *) maps->pdata,
    .n_time_points = (int) maps->len,
    .objects = objects,
    .image = source,
    .geometry = source ? NULL : &image->info.geometry,
    .image_path = source_path,
    .time_points_are_slices = film == FILM_FROM_STACK,
  };
  g_autoptr (LbStaging) staging = lb_staging_new ();
  for (; *paths != NULL; paths++)
    if (!lb_export_check_source (*paths, source_path, NULL, error)
        || !(outline ? lb_export_stage_outline : lb_export_stage) (&export, staging, *paths, NULL,
                                                                   error))
      return FALSE;
  return lb_memory_check_since (mark, error) && lb_staging_commit (staging, error);
}

/* NULL without an error where the file has names alone. */
LbImage *
lb_probe_import (const char *path, LbImage *image, gboolean is_film, const char *image_path,
                 LbJob *job, GArray **objects, GError **error)
{
  g_autoptr (LbImage) film = is_film ? lb_image_slices_as_time_points (image) : NULL;
  const LbImageInfo *info = film ? &film->info : image ? &image->info : NULL;
  g_autoptr (LbImport) import = lb_import_objects (path, info, image_path, job, error);
  if (import == NULL)
    return NULL;

  *objects = g_array_ref (import->objects);
  if (import->labels->len == 0)
    return NULL;
  return lb_film_to_image ((LbTileMap *const *) import->labels->pdata, (int) import->labels->len,
                           &import->geometry, error);
}

gboolean
lb_probe_is_object_file (const char *path)
{
  return lb_is_object_file (path);
}
