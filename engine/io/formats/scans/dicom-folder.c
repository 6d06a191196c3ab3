/* Finds the DICOM series in a folder. */
#include "io/formats/scans/dicom.h"

#include "io/formats/scans/dicom-assembly.h"
#include "io/formats/scans/dicom-former.h"
#include "io/formats/scans/dicom-series.h"

#include <errno.h>

/* Discs have their files under patient, study and series. */
#define MAX_LEVELS 5

typedef struct
{
  LbJob *job;
  GPtrArray *files; /* of LbDicomFile */
  LbDicomStacks *found;
  GError *damage; /* of the first file that could not be read */
  guint n_copies;
} Scan;

static void
clear_scan (Scan *scan)
{
  g_clear_pointer (&scan->found, lb_dicom_stacks_free);
  g_clear_pointer (&scan->files, g_ptr_array_unref);
  g_clear_error (&scan->damage);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Scan, clear_scan)

static gboolean
collect_paths (const char *folder, int levels, GPtrArray *paths, LbJob *job, GError **error)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  if (entries == NULL)
    return levels < MAX_LEVELS || lb_fail_errno (error, errno);

  for (const char *name; (name = g_dir_read_name (entries)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      if (!lb_job_check (job, error))
        return FALSE;
      if (name[0] == '.' || g_str_has_prefix (name, "DICOMDIR"))
        continue;
      if (lb_looks_like_dicom (path))
        g_ptr_array_add (paths, g_steal_pointer (&path));
      else if (levels > 1 && g_file_test (path, G_FILE_TEST_IS_DIR)
               && !g_file_test (path, G_FILE_TEST_IS_SYMLINK)
               && !collect_paths (path, levels - 1, paths, job, error))
        return FALSE;
    }
  return TRUE;
}

/* Segmentations count as images only in a folder that has no others. A copy of a file counts for
 * nothing, where it has enough tags to be told from another file of a careless program. */
static GPtrArray *
choose_images (Scan *scan)
{
  gboolean has_images = FALSE;
  for (guint i = 0; i < scan->files->len; i++)
    has_images |= !((LbDicomFile *) scan->files->pdata[i])->header.is_segmentation;

  GPtrArray *images = g_ptr_array_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new (lb_dicom_file_hash, lb_dicom_file_equal);
  for (guint i = 0; i < scan->files->len; i++)
    {
      LbDicomFile *file = scan->files->pdata[i];
      if (has_images && file->header.is_segmentation)
        continue;
      if (*file->header.identity != '\0' && file->header.instance != 0
          && !g_hash_table_add (seen, file))
        scan->n_copies++;
      else
        g_ptr_array_add (images, file);
    }
  return images;
}

static gboolean
read_headers (Scan *scan, const char *const *paths, gsize count, GError **error)
{
  g_autoptr (LbHelper) helper = NULL;
  for (gsize i = 0; i < count; i++)
    {
      if (helper == NULL
          && (helper = lb_helper_start ("dicom", "DICOM", paths + i, FALSE, scan->job, error))
                 == NULL)
        return FALSE;

      LbHelperStatus status;
      g_autoptr (GError) refusal = NULL;
      LbDicomFile *file = lb_dicom_file_receive (helper, paths[i], &status, &refusal);
      if (file != NULL)
        g_ptr_array_add (scan->files, file);
      else if (status == LB_HELPER_NO_MEMORY)
        {
          g_propagate_error (error, g_steal_pointer (&refusal));
          return FALSE;
        }
      else if (status != LB_HELPER_NO_IMAGE && scan->damage == NULL)
        {
          lb_blame_reading (&refusal, paths[i]);
          scan->damage = g_steal_pointer (&refusal);
        }

      if (lb_helper_has_ended (helper))
        g_clear_pointer (&helper, lb_helper_stop);
      if (!lb_report (scan->job, i, count, error))
        return FALSE;
    }
  return TRUE;
}

static int
by_name (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

/* Reads the headers of a folder's files, or of a single file. */
static gboolean
scan_files (Scan *scan, const char *path, GError **error)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  scan->files = g_ptr_array_new_with_free_func ((GDestroyNotify) lb_dicom_file_free);
  if (lb_looks_like_dicom (path))
    g_ptr_array_add (paths, g_strdup (path));
  else if (!collect_paths (path, MAX_LEVELS, paths, scan->job, error))
    return FALSE;
  g_ptr_array_sort (paths, by_name);
  return read_headers (scan, (const char *const *) paths->pdata, paths->len, error);
}

static gboolean
scan_folder (Scan *scan, const char *folder, GError **error)
{
  if (!scan_files (scan, folder, error))
    return lb_blame_reading (error, folder);

  g_autoptr (GPtrArray) images = choose_images (scan);
  gboolean is_mixed = FALSE;
  if (images->len > 0)
    {
      scan->found = lb_dicom_divide ((LbDicomFile **) images->pdata, images->len, error);
      if (scan->found == NULL)
        return lb_blame_reading (error, folder);
      is_mixed = scan->found->stacks->len > 1;
    }

  /* Beside a single series, a damaged file is most likely one of its slices. */
  if (scan->damage != NULL && !is_mixed)
    {
      g_propagate_error (error, g_steal_pointer (&scan->damage));
      return FALSE;
    }
  if (scan->found != NULL)
    return TRUE;
  lb_fail (error, LB_ERROR_FORMAT, _ ("The folder holds no DICOM images"));
  return lb_blame_reading (error, folder);
}

LbImage *
lb_dicom_read_folder (const char *folder, const char *series, gboolean wants_labels, LbJob *job,
                      GError **error)
{
  g_auto (Scan) scan = { job };
  if (!scan_folder (&scan, folder, error))
    return NULL;
  if (scan.damage != NULL)
    lb_warn (job, "%s", scan.damage->message);
  if (scan.n_copies > 0)
    lb_warn (job, _ ("Files whose tags repeat another’s were left out as copies: %u."),
             scan.n_copies);
  if (series == NULL && scan.found->stacks->len > 1)
    lb_warn (job, _ ("The folder holds several series; “%s”, which has most slices, was read."),
             lb_dicom_stacks_get (scan.found, 0)->title);

  for (guint i = 0; i < scan.found->stacks->len; i++)
    {
      const LbDicomStack *stack = lb_dicom_stacks_get (scan.found, i);
      if (series == NULL || g_str_equal (series, stack->id))
        return lb_dicom_read_stack (stack, wants_labels, job, error);
    }
  lb_fail (error, LB_ERROR_INVALID, _ ("The folder does not hold the chosen series"));
  lb_blame_reading (error, folder);
  return NULL;
}

GPtrArray *
lb_dicom_list_folder (const char *folder, LbJob *job, GError **error)
{
  g_auto (Scan) scan = { job };
  if (!scan_folder (&scan, folder, error))
    return NULL;

  GPtrArray *list = lb_series_list_new ();
  for (guint i = 0; i < scan.found->stacks->len; i++)
    {
      const LbDicomStack *stack = lb_dicom_stacks_get (scan.found, i);
      LbSeries *series = lb_dicom_stack_list (stack, list);
      g_free (series->id);
      series->id = g_strdup (stack->id);
    }
  return list;
}

LbImage *
lb_dicom_read_as_formerly (const char *path, const LbImageInfo *wanted, guint attempt, LbJob *job)
{
  g_auto (Scan) scan = { job };
  return scan_files (&scan, path, NULL)
             ? lb_dicom_stack_as_formerly (scan.files, wanted, attempt, job, NULL)
             : NULL;
}
