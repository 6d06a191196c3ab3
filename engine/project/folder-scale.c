#include "project/folder-scale.h"

#include "ops/job.h"
#include "project/folder-notes.h"

#define KEY_PREFIX "scale-"

/* The note holds a pixel's width, its height and their unit. */
static char *
name_key (LbExtent extent)
{
  return g_strdup_printf (KEY_PREFIX "%dx%d", extent.width, extent.height);
}

gboolean
lb_folder_scale_keep (const char *image_path, LbExtent extent, const LbGeometry *geometry,
                      GError **error)
{
  g_autofree char *folder = g_path_get_dirname (image_path), *key = name_key (extent);
  if (geometry == NULL)
    return lb_folder_notes_set (folder, key, NULL, error);

  char x[G_ASCII_DTOSTR_BUF_SIZE], y[G_ASCII_DTOSTR_BUF_SIZE];
  const char *values[] = { g_ascii_dtostr (x, sizeof x, geometry->spacing[0]),
                           g_ascii_dtostr (y, sizeof y, geometry->spacing[1]), geometry->unit,
                           NULL };
  return lb_folder_notes_set (folder, key, values, error);
}

gboolean
lb_folder_scale_find (const char *image_path, LbExtent extent, LbGeometry *geometry)
{
  if (image_path == NULL || extent.depth > 1)
    return FALSE;

  g_autofree char *folder = g_path_get_dirname (image_path), *key = name_key (extent);
  g_auto (GStrv) values = lb_folder_notes_get (folder, key);
  *geometry = (LbGeometry) LB_GEOMETRY_INIT;
  return values != NULL && g_strv_length (values) == 3
         && lb_geometry_set_spacing (geometry, 0, g_ascii_strtod (values[0], NULL))
         && lb_geometry_set_spacing (geometry, 1, g_ascii_strtod (values[1], NULL))
         && g_strlcpy (geometry->unit, values[2], sizeof geometry->unit) < sizeof geometry->unit;
}

void
lb_folder_scale_apply (LbSegmentation *segmentation, LbJob *job)
{
  LbGeometry kept;
  if (segmentation->spacing[0] > 0
      || lb_geometry_is_calibrated (&lb_segmentation_whole_info (segmentation)->geometry)
      || !lb_folder_scale_find (segmentation->source_path,
                                segmentation->portion.scale > 0 ? segmentation->whole.extent
                                                                : segmentation->extent,
                                &kept))
    return;

  lb_segmentation_set_spacing (segmentation, kept.spacing[0], kept.spacing[1], 0, kept.unit, job);
  g_autofree char *name = g_filename_display_basename (segmentation->source_path);
  lb_job_warn (job, _ ("“%s” takes the scale of its folder: a pixel is %.4g %s wide."), name,
               kept.spacing[0], g_str_equal (kept.unit, "um") ? "µm" : kept.unit);
}

void
lb_folder_scale_describe (const char *image_path, GString *text)
{
  g_autofree char *folder = g_path_get_dirname (image_path);
  lb_folder_notes_describe (folder, KEY_PREFIX, text);
}
