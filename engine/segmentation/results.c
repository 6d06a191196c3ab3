#include "segmentation/results.h"

#include "analysis/pixel-counts.h"
#include "core/scratch.h"
#include "io/image-file.h"
#include "segmentation/slide.h"

/* An LbExport, and what it points to. */
typedef struct
{
  LbExport export;
  LbGeometry geometry;
  LbImageInfo whole;
  LbMemoryMark mark;
} Results;

static void
clear_results (Results *self)
{
  g_free ((gpointer) self->export.labels);
  if (self->export.footprints != NULL)
    g_ptr_array_unref ((GPtrArray *) self->export.footprints);
  g_clear_pointer (&self->export.image, lb_image_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Results, clear_results)

static int
count_time_points (const LbSegmentation *self, LbSelection selection)
{
  return selection.time_point == LB_ALL_TIME_POINTS ? self->n_time_points : 1;
}

static const LbTimePoint *
selected_at (const LbSegmentation *self, LbSelection selection, int index)
{
  return self->time_points[MAX (selection.time_point, 0) + index];
}

/* In QuPath and ImageJ, as a plain stack and the frames of a DICOM file do. */
static gboolean
opens_as_slices (const LbSegmentation *self)
{
  return self->is_film || self->info.display.hides_time
         || (self->source_path != NULL && lb_looks_like_dicom (self->source_path));
}

static gboolean
gather (Results *results, const LbSegmentation *self, LbSelection selection, GError **error)
{
  int count = count_time_points (self, selection);
  LbTileMap **labels = g_new (LbTileMap *, count);
  for (int i = 0; i < count; i++)
    labels[i] = selected_at (self, selection, i)->maps[LB_MAP_LABELS];

  results->mark = lb_memory_mark ();
  results->geometry = lb_segmentation_geometry (self);
  results->export = (LbExport){ .labels = labels,
                                .n_time_points = count,
                                .objects = self->objects,
                                .geometry = &results->geometry,
                                .image_path = self->source_path,
                                .series = self->series,
                                .first_time_point = MAX (selection.time_point, 0),
                                .is_untracked = self->is_untracked,
                                .time_points_are_slices = count > 1 && opens_as_slices (self) };
  if (self->portion.scale > 0)
    {
      results->whole = self->whole;
      results->whole.geometry = lb_segmentation_whole_geometry (self);
      results->export.whole = &results->whole;
      results->export.portion = self->portion;
    }
  if (self->footprints != NULL)
    {
      results->geometry = results->whole.geometry;
      results->export.slide = self->slide;
      results->export.channel = selection.channel;
      return (results->export.footprints = lb_segmentation_gather (self, error)) != NULL;
    }
  if (self->source == NULL)
    return TRUE;

  g_autoptr (LbImage) all = lb_segmentation_get_image (self);
  g_autoptr (LbImage) image = count == 1
                                  ? lb_image_select_time_point (all, MAX (selection.time_point, 0))
                                  : lb_image_ref (all);
  results->export.image = lb_pick_channel (image, selection.channel, error);
  return results->export.image != NULL;
}

static LbImageInfo
describe_phi (const LbSegmentation *self, LbSelection selection)
{
  LbImageInfo info = lb_image_info (self->extent, 1, LB_SAMPLE_FLOAT32);
  info.n_time_points = count_time_points (self, selection);
  info.geometry = lb_segmentation_geometry (self);
  return info;
}

static gboolean
fits_portion (const LbSegmentation *self, const char *path, GError **error)
{
  return self->portion.scale == 0
         || lb_export_check_portion (path, self->footprints != NULL, error);
}

gboolean
lb_segmentation_check_result (const LbSegmentation *self, LbSelection selection, LbResult result,
                              const char *path, GError **error)
{
  LbImageInfo phi = describe_phi (self, selection);
  if (result != LB_RESULT_OBJECTS && self->footprints != NULL)
    return lb_fail_on_slide (error);
  if (result == LB_RESULT_PHI)
    return lb_check_image_fits (&phi, path, error);
  return lb_export_check_fits (path, self->extent, phi.n_time_points, error)
         && fits_portion (self, path, error)
         && lb_export_check_source (path, self->source_path, self->series, error);
}

/* A file chooser asks this, so it reads no folder. */
gboolean
lb_segmentation_fits_format (const LbSegmentation *self, const LbExportFormat *format)
{
  const char *source = self->source_path;
  return lb_export_check_fits (format->ending, self->extent, self->n_time_points, NULL)
         && fits_portion (self, format->ending, NULL)
         && (!format->needs_dicom
             || (source != NULL
                 && (g_file_test (source, G_FILE_TEST_IS_DIR) || lb_looks_like_dicom (source))));
}

static gboolean
stage_phi (const LbSegmentation *self, LbSelection selection, LbStaging *staging, const char *path,
           LbJob *job, GError **error)
{
  LbImageInfo info = describe_phi (self, selection);
  gpointer samples;
  g_autoptr (LbImage) phi = lb_image_alloc (&info, &samples, error);
  for (int i = 0; phi != NULL && i < info.n_time_points; i++)
    lb_tile_map_read (selected_at (self, selection, i)->maps[LB_MAP_PHI],
                      lb_box_whole (info.extent),
                      (float *) samples + i * lb_extent_count (info.extent));
  return phi != NULL && lb_stage_image (staging, path, phi, LB_CONTENT_VALUES, job, error);
}

gboolean
lb_segmentation_stage_result (const LbSegmentation *self, LbSelection selection, LbResult result,
                              LbStaging *staging, const char *path, LbJob *job, GError **error)
{
  if (result != LB_RESULT_OBJECTS && self->footprints != NULL)
    return lb_fail_on_slide (error);
  if (result == LB_RESULT_PHI)
    return stage_phi (self, selection, staging, path, job, error);

  /* Picking a channel out costs a copy, which a label image has no use for. */
  if (lb_is_image_ending (path))
    selection.channel = LB_ALL_CHANNELS;
  g_auto (Results) results = { 0 };
  return gather (&results, self, selection, error)
         && (result == LB_RESULT_OBJECTS ? lb_export_stage : lb_export_stage_outline) (
             &results.export, staging, path, job, error)
         && lb_memory_check_since (results.mark, error);
}

gboolean
lb_segmentation_add_to_coco (const LbSegmentation *self, LbSelection selection, LbCocoSet *set,
                             const char *name, LbJob *job, GError **error)
{
  g_auto (Results) results = { 0 };
  return gather (&results, self, selection, error)
         && lb_coco_set_add (set, &results.export, name, job, error)
         && lb_memory_check_since (results.mark, error);
}

static LbTable *
make_table (const LbSegmentation *self, LbSelection selection,
            LbTable *(*make) (const LbExport *, LbJob *, GError **), LbJob *job, GError **error)
{
  g_auto (Results) results = { 0 };
  g_autoptr (LbTable) table =
      gather (&results, self, selection, error) ? make (&results.export, job, error) : NULL;
  return table && lb_memory_check_since (results.mark, error) ? g_steal_pointer (&table) : NULL;
}

LbTable *
lb_segmentation_tabulate (const LbSegmentation *self, LbSelection selection, LbJob *job,
                          GError **error)
{
  return make_table (self, selection, lb_export_measure, job, error);
}

LbMeasurements *
lb_segmentation_get_measurements (const LbSegmentation *self, LbJob *job, GError **error)
{
  g_auto (Results) results = { 0 };

  g_autoptr (LbMeasurements) measurements =
      gather (&results, self, LB_SELECT_ALL, error)
          ? lb_export_get_measurements (&results.export, job, error)
          : NULL;
  return measurements && lb_memory_check_since (results.mark, error)
             ? g_steal_pointer (&measurements)
             : NULL;
}

/**
 * lb_segmentation_measure:
 * @self: a segmentation
 * @job: (nullable): can cancel
 * @error: where to put a failure
 *
 * Returns: (transfer full): what a .csv file gets: a row for each object and time point
 */
LbTable *
lb_segmentation_measure (const LbSegmentation *self, LbJob *job, GError **error)
{
  g_return_val_if_fail (self != NULL, NULL);
  return lb_segmentation_tabulate (self, LB_SELECT_ALL, job, error);
}

/**
 * lb_segmentation_outline:
 * @self: a segmentation
 * @job: (nullable): can cancel
 * @error: where to put a failure
 *
 * The outlines run along the pixels' edges, and pixel (0, 0) covers the square from (0, 0) to (1,
 * 1). The columns "label", "frame", "slice" and "polygon" count from 1. "ring" is 0 for a polygon's
 * shell and counts its holes. "x" and "y" are the corner.
 *
 * Returns: (transfer full): a row for each corner, ring by ring
 */
LbTable *
lb_segmentation_outline (const LbSegmentation *self, LbJob *job, GError **error)
{
  g_return_val_if_fail (self != NULL, NULL);
  return make_table (self, LB_SELECT_ALL, lb_export_list_corners, job, error);
}

/**
 * lb_segmentation_get_labels:
 * @self: a segmentation
 * @error: where to put a failure
 *
 * Returns: (transfer full): the labels of every time point, with the image's geometry
 */
LbImage *
lb_segmentation_get_labels (const LbSegmentation *self, GError **error)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_auto (Results) results = { 0 };
  if ((self->footprints != NULL && !lb_fail_on_slide (error))
      || !gather (&results, self, LB_SELECT_ALL, error))
    return NULL;
  return lb_film_to_image (results.export.labels, self->n_time_points, &results.geometry, error);
}

guint
lb_segmentation_count (const LbSegmentation *self, LbSelection selection, guint64 *pixels)
{
  g_autoptr (GHashTable) objects = g_hash_table_new (NULL, NULL);
  *pixels = 0;
  g_autoptr (GPtrArray) all = self->footprints ? lb_segmentation_gather (self, NULL) : NULL;
  for (guint i = 0; all != NULL && i < all->len; i++)
    *pixels += lb_footprint_get_area (all->pdata[i]);
  if (all != NULL)
    return all->len;

  for (int t = 0; t < count_time_points (self, selection); t++)
    {
      lb_scratch_trim ();
      g_autoptr (GArray) counts =
          lb_labels_count (selected_at (self, selection, t)->maps[LB_MAP_LABELS]);
      for (guint i = 0; i < counts->len; i++)
        {
          *pixels += g_array_index (counts, LbCount, i).pixels;
          g_hash_table_add (objects, GUINT_TO_POINTER (g_array_index (counts, LbCount, i).label));
        }
    }
  return g_hash_table_size (objects);
}
