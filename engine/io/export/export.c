#include "core/file-errors.h"
#include "io/export/writers.h"
#include "io/image-file.h"

enum
{
  PNG,
  TIFF,
  NIFTI,
  NIFTI_GZ,
  NRRD,
  METAIMAGE,
  GEOJSON,
  SVG,
  COCO,
  ROI_SET,
  CSV,
  STL,
  PLY,
  SLICER,
  DICOM_SEG,
  RTSTRUCT,
  CTC,
  N_FORMATS,
};

static const LbExportFormat formats[N_FORMATS + 1] = {
  /* ending, title, and whether it holds volumes, flat images and films, and needs DICOM */
  [PNG] = { ".png", N_ ("Labels (PNG)"), FALSE, TRUE, FALSE },
  [TIFF] = { ".tif", N_ ("Labels (TIFF)"), TRUE, TRUE, TRUE },
  [NIFTI] = { ".nii", N_ ("Labels (NIfTI)"), TRUE, TRUE, TRUE },
  [NIFTI_GZ] = { ".nii.gz", N_ ("Labels (Compressed NIfTI)"), TRUE, TRUE, TRUE },
  [NRRD] = { ".nrrd", N_ ("Labels (NRRD)"), TRUE, TRUE, TRUE },
  [METAIMAGE] = { ".mha", N_ ("Labels (MetaImage)"), TRUE, TRUE, TRUE },
  [GEOJSON] = { ".geojson", N_ ("Outlines (GeoJSON)"), TRUE, TRUE, TRUE },
  [SVG] = { ".svg", N_ ("Outlines (SVG)"), FALSE, TRUE, FALSE },
  [COCO] = { ".coco.json", N_ ("Outlines (COCO)"), TRUE, TRUE, TRUE },
  [ROI_SET] = { ".roi.zip", N_ ("Outlines (ImageJ ROI Set)"), TRUE, TRUE, TRUE },
  [CSV] = { ".csv", N_ ("Measurements (CSV)"), TRUE, TRUE, TRUE },
  [STL] = { ".stl", N_ ("Surfaces (STL)"), TRUE, FALSE, FALSE },
  [PLY] = { ".ply", N_ ("Surfaces (PLY)"), TRUE, FALSE, FALSE },
  [SLICER] = { ".seg.nrrd", N_ ("Segmentation (3D Slicer)"), TRUE, TRUE, FALSE },
  [DICOM_SEG] = { ".seg.dcm", N_ ("Segmentation (DICOM SEG)"), TRUE, TRUE, TRUE, TRUE },
  [RTSTRUCT] = { ".rtstruct.dcm", N_ ("Outlines (DICOM RTSTRUCT)"), TRUE, TRUE, FALSE, TRUE },
  [CTC] = { ".ctc.zip", N_ ("Tracks (Cell Tracking Challenge)"), TRUE, TRUE, TRUE,
            .needs_film = TRUE },
};

/* The formats without one are images. */
static const LbWriter writers[N_FORMATS] = {
  [GEOJSON] = lb_write_geojson,   [SVG] = lb_write_svg,       [COCO] = lb_write_coco,
  [ROI_SET] = lb_write_roi_set,   [CSV] = lb_write_csv,       [STL] = lb_write_stl,
  [PLY] = lb_write_ply,           [SLICER] = lb_write_slicer, [DICOM_SEG] = lb_write_dicom_seg,
  [RTSTRUCT] = lb_write_rtstruct, [CTC] = lb_write_ctc,
};

const LbExportFormat *
lb_export_formats (void)
{
  return formats;
}

const LbExportFormat *
lb_export_find_format (const char *path)
{
  g_autofree char *lower = g_ascii_strdown (path, -1);
  const LbExportFormat *found = g_str_has_suffix (lower, ".tiff") ? &formats[TIFF] : NULL;
  for (const LbExportFormat *format = formats; format->ending != NULL; format++)
    if (g_str_has_suffix (lower, format->ending))
      found = format; /* the last, since .seg.nrrd comes after .nrrd */
  return found;
}

gboolean
lb_export_check_ending (const char *path, GError **error)
{
  if (lb_export_find_format (path) != NULL)
    return TRUE;

  g_autoptr (GString) endings = g_string_new (NULL);
  for (const LbExportFormat *format = formats; format->ending != NULL; format++)
    g_string_append_printf (endings, format == formats ? "%s" : " %s", format->ending);
  g_autofree char *name = g_filename_display_name (path);
  return lb_fail (error, LB_ERROR_FORMAT, _ ("“%s” has no known ending. Use one of these: %s"),
                  name, endings->str);
}

gboolean
lb_export_check_fits (const char *path, LbExtent extent, int n_time_points, GError **error)
{
  if (!lb_export_check_ending (path, error))
    return FALSE;

  const LbExportFormat *format = lb_export_find_format (path);
  g_autofree char *name = g_filename_display_name (path);
  if (extent.depth > 1 && !format->holds_volumes)
    return lb_fail (error, LB_ERROR_FORMAT,
                    _ ("“%s” cannot hold a volume. Use .tif, .nii, .nrrd or .geojson instead"),
                    name);
  if (extent.depth == 1 && !format->holds_flat_images)
    return lb_fail (error, LB_ERROR_FORMAT,
                    _ ("“%s” holds the surfaces of a volume, but this image has only one slice"),
                    name);
  if (n_time_points > 1 && !format->holds_film)
    return lb_fail (error, LB_ERROR_FORMAT,
                    _ ("“%s” cannot hold a time series. Use .tif, .nii, .nrrd or .geojson instead"),
                    name);

  if (n_time_points == 1 && format->needs_film)
    return lb_fail (error, LB_ERROR_FORMAT,
                    _ ("“%s” holds tracks, but there is only one time point"), name);

  LbImageInfo info = lb_image_info (extent, 1, LB_SAMPLE_UINT8);
  info.n_time_points = n_time_points;
  return writers[format - formats] != NULL || lb_check_image_fits (&info, path, error);
}

gboolean
lb_export_check_source (const char *path, const char *image_path, const char *series,
                        GError **error)
{
  const LbExportFormat *format = lb_export_find_format (path);
  return format == NULL || !format->needs_dicom
         || lb_check_dicom_source (image_path, series, format == &formats[RTSTRUCT], error)
         || lb_blame_writing (error, path);
}

static gboolean
holds_outlines (const LbExportFormat *format)
{
  return format >= &formats[GEOJSON] && format <= &formats[ROI_SET];
}

gboolean
lb_export_check_portion (const char *path, gboolean is_slide, GError **error)
{
  const LbExportFormat *format = lb_export_find_format (path);
  g_autofree char *name = g_filename_display_name (path);
  if (!is_slide)
    return !format->needs_dicom
           || lb_fail (error, LB_ERROR_FORMAT, _ ("“%s” cannot refer to a region of an image"),
                       name);
  return holds_outlines (format) || format == &formats[CSV] || format == &formats[TIFF]
         || lb_fail (error, LB_ERROR_FORMAT,
                     _ ("“%s” cannot hold a whole slide. Use .tif or .geojson instead, or choose a "
                        "region"),
                     name);
}

static LbWriting
begin_writing (const LbExport *source, LbJob *job)
{
  LbWriting self = { source, lb_film_extent (source->labels, source->n_time_points),
                     LB_GEOMETRY_INIT, job };
  if (source->geometry != NULL)
    self.geometry = *source->geometry;
  else if (source->image != NULL)
    self.geometry = source->image->info.geometry;
  return self;
}

static gboolean
check_target (const LbExport *self, const char *path, GError **error)
{
  LbExtent extent = lb_film_extent (self->labels, self->n_time_points);
  return lb_export_check_fits (path, extent, self->n_time_points, error)
         && lb_check_labels_on_image (extent, self->n_time_points, self->image, error)
         && (self->whole == NULL
             || lb_export_check_portion (path, self->footprints != NULL, error));
}

gboolean
lb_export_stage (const LbExport *self, LbStaging *staging, const char *path, LbJob *job,
                 GError **error)
{
  if (!check_target (self, path, error))
    return FALSE;

  LbWriting writing = begin_writing (self, job);
  LbWriter writer = writers[lb_export_find_format (path) - formats];
  if (self->footprints != NULL || holds_outlines (lb_export_find_format (path)))
    writing.extent = lb_export_get_outlined_extent (self);
  if (self->footprints != NULL && writer == NULL)
    writer = lb_write_pyramid;
  if (writer == NULL)
    {
      g_autoptr (LbImage) image =
          lb_film_to_image (self->labels, self->n_time_points, &writing.geometry, error);
      return image && lb_stage_image (staging, path, image, LB_CONTENT_LABELS, job, error);
    }

  writing.file = lb_staging_open_file (staging, path, error);
  if (writing.file == NULL)
    return FALSE;
  g_autoptr (GString) rest = g_string_new (NULL);
  return (writer (&writing, rest, error) && lb_writing_write (&writing, rest, NULL, 0, error))
         || lb_blame_writing (error, path);
}

gboolean
lb_export_stage_outline (const LbExport *self, LbStaging *staging, const char *path, LbJob *job,
                         GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  if (!lb_is_image_ending (path))
    return lb_fail (error, LB_ERROR_FORMAT,
                    _ ("“%s” is not the name of an image. End it in .png or .tif"), name);

  g_autoptr (GPtrArray) maps = g_ptr_array_new_with_free_func ((GDestroyNotify) lb_tile_map_unref);
  LbExtent extent = lb_film_extent (self->labels, self->n_time_points);
  for (int time_point = 0; time_point < self->n_time_points; time_point++)
    {
      const LbTileMap *labels = self->labels[time_point];
      LbTileMap *map =
          labels ? lb_labels_try_outline (labels, error) : lb_tile_map_new_labels (extent);
      if (map == NULL)
        return lb_blame_writing (error, path);
      g_ptr_array_add (maps, map);
    }
  LbExport outlines = *self;
  outlines.labels = (LbTileMap *const *) maps->pdata;
  return lb_export_stage (&outlines, staging, path, job, error);
}
