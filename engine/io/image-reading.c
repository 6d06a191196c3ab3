/* From a path to the reader of a file, of a folder of DICOM files or of a folder of other images.
 */
#include "io/image-reading.h"

#include "io/formats/scans/dicom.h"
#include "io/image-folder.h"

/* Discs have their files under patient, study and series. */
#define DICOM_LEVELS 5

static gboolean
is_plain_folder (const char *path)
{
  return g_file_test (path, G_FILE_TEST_IS_DIR) && lb_format_for_folder (path) == NULL;
}

/* A folder that cannot be opened counts too, as the DICOM reader says why. */
static gboolean
holds_dicom (const char *folder, int levels, LbJob *job)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  if (entries == NULL)
    return levels == DICOM_LEVELS;

  for (const char *name; lb_job_check (job, NULL) && (name = g_dir_read_name (entries)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      if (name[0] != '.'
          && (lb_looks_like_dicom (path)
              || (levels > 1 && is_plain_folder (path)
                  && !g_file_test (path, G_FILE_TEST_IS_SYMLINK)
                  && holds_dicom (path, levels - 1, job))))
        return TRUE;
    }
  return FALSE;
}

LbImage *
lb_read_path (const char *path, const char *series, gboolean wants_labels, LbJob *job,
              GError **error)
{
  LbSource request = { path, series, wants_labels, job };
  if (!is_plain_folder (path))
    return lb_read_file (&request, error);
  if (holds_dicom (path, DICOM_LEVELS, job))
    return lb_dicom_read_folder (path, series, wants_labels, job, error);
  return lb_read_image_folder (&request, error);
}

GPtrArray *
lb_list_series (const char *path, LbJob *job, GError **error)
{
  if (!is_plain_folder (path))
    return lb_list_file (path, job, error);
  if (holds_dicom (path, DICOM_LEVELS, job))
    return lb_dicom_list_folder (path, job, error);
  return lb_list_image_folder (path, job, error);
}

gboolean
lb_read_image_info (const char *path, const char *series, LbImageInfo *info, LbJob *job,
                    GError **error)
{
  g_autoptr (GPtrArray) list = lb_list_series (path, job, error);
  if (list == NULL)
    return FALSE;
  for (guint i = 0; i < list->len; i++)
    {
      const LbSeries *listed = list->pdata[i];
      if (series == NULL || g_str_equal (series, listed->id))
        {
          *info = listed->info;
          return TRUE;
        }
    }
  lb_fail (error, LB_ERROR_INVALID, _ ("The file does not hold the chosen series"));
  return lb_blame_reading (error, path);
}

LbImage *
lb_read_image (const char *path, const char *series, LbJob *job, GError **error)
{
  return lb_read_path (path, series, FALSE, job, error);
}

LbImage *
lb_decode_image (GBytes *bytes, GError **error)
{
  return lb_read_bytes (bytes, FALSE, NULL, error);
}

/**
 * lb_image_load:
 * @path: (type filename): an image file, or a folder that holds a DICOM series or numbered images
 * @error: where to put a failure
 *
 * Reads an image, telling its format by its content. Samples keep their type.
 *
 * Returns: (transfer full): the image
 */
LbImage *
lb_image_load (const char *path, GError **error)
{
  g_return_val_if_fail (path != NULL, NULL);
  return lb_read_image (path, NULL, NULL, error);
}
