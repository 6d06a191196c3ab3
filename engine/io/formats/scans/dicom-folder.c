/* Finds the DICOM series in a folder. */
#include "io/formats/scans/dicom.h"

#include <errno.h>

/* Discs have their files under patient, study and series. */
#define MAX_LEVELS 5

typedef struct
{
  char *id;
  GPtrArray *files; /* of LbDicomFile */
  gsize n_planes;
} Group;

typedef struct
{
  GPtrArray *groups;
  GError *damage; /* of the first file that could not be read */
  LbJob *job;
} Scan;

static void
free_group (gpointer data)
{
  Group *group = data;
  g_free (group->id);
  g_ptr_array_unref (group->files);
  g_free (group);
}

static void
clear_scan (Scan *scan)
{
  g_clear_pointer (&scan->groups, g_ptr_array_unref);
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

/* A series may hold more than one stack, such as a localizer's three directions. */
static void
add_file (Scan *scan, LbDicomFile *file)
{
  Group *group = NULL;
  int siblings = 0;
  for (guint i = scan->groups->len; group == NULL && i-- > 0;)
    {
      Group *other = scan->groups->pdata[i];
      if (lb_dicom_files_match (other->files->pdata[0], file))
        group = other;
      siblings += g_str_has_prefix (other->id, file->header.series);
    }

  if (group == NULL)
    {
      group = g_new0 (Group, 1);
      group->id = siblings ? g_strdup_printf ("%s-%d", file->header.series, siblings + 1)
                           : g_strdup (file->header.series);
      group->files = g_ptr_array_new_with_free_func ((GDestroyNotify) lb_dicom_file_free);
      g_ptr_array_add (scan->groups, group);
    }
  g_ptr_array_add (group->files, file);
  group->n_planes += file->header.n_planes;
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
        add_file (scan, file);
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

static int
by_size (gconstpointer a, gconstpointer b)
{
  const Group *p = *(Group *const *) a, *q = *(Group *const *) b;
  return (p->n_planes < q->n_planes) - (p->n_planes > q->n_planes);
}

static gboolean
scan_folder (Scan *scan, const char *folder, GError **error)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  scan->groups = g_ptr_array_new_with_free_func (free_group);
  if (!collect_paths (folder, MAX_LEVELS, paths, scan->job, error))
    return lb_blame_reading (error, folder);
  g_ptr_array_sort (paths, by_name);
  if (!read_headers (scan, (const char *const *) paths->pdata, paths->len, error))
    return lb_blame_reading (error, folder);
  g_ptr_array_sort (scan->groups, by_size);

  /* Beside a single series, a damaged file is most likely one of its slices. */
  if (scan->damage != NULL && scan->groups->len <= 1)
    {
      g_propagate_error (error, g_steal_pointer (&scan->damage));
      return FALSE;
    }
  if (scan->groups->len > 0)
    return TRUE;
  lb_fail (error, LB_ERROR_FORMAT, _ ("The folder holds no DICOM images"));
  return lb_blame_reading (error, folder);
}

static void
warn_of_choice (const Scan *scan)
{
  const LbDicomFile *first = ((Group *) scan->groups->pdata[0])->files->pdata[0];
  g_autofree char *title = g_utf8_make_valid (first->header.title, -1);
  lb_job_warn (scan->job,
               _ ("The folder holds several series; “%s”, which has most slices, was read."),
               title);
}

LbImage *
lb_dicom_read_folder (const char *folder, const char *series, gboolean wants_labels, LbJob *job,
                      GError **error)
{
  g_auto (Scan) scan = { .job = job };
  if (!scan_folder (&scan, folder, error))
    return NULL;
  if (job != NULL && scan.damage != NULL)
    lb_job_warn (job, "%s", scan.damage->message);
  if (job != NULL && series == NULL && scan.groups->len > 1)
    warn_of_choice (&scan);

  for (guint i = 0; i < scan.groups->len; i++)
    {
      const Group *group = scan.groups->pdata[i];
      if (series == NULL || g_str_equal (series, group->id))
        return lb_dicom_read_files (group->files, wants_labels, job, error);
    }
  lb_fail (error, LB_ERROR_INVALID, _ ("The folder does not hold the chosen series"));
  lb_blame_reading (error, folder);
  return NULL;
}

static void
free_series (gpointer data)
{
  LbSeries *series = data;
  g_free (series->id);
  g_free (series->title);
  g_strfreev (series->files);
  g_free (series);
}

static LbSeries *
describe_group (const Group *group)
{
  LbDicomFile **files = (LbDicomFile **) group->files->pdata;
  g_auto (LbDicomStack) stack;
  lb_dicom_stack_init (&stack, files, group->files->len);

  /* Each file stands where its first plane does. */
  char **paths = g_new0 (char *, group->n_planes + 1);
  for (gsize i = 0, plane = 0; i < group->files->len; plane += files[i++]->header.n_planes)
    paths[stack.places[plane]] = g_strdup (files[i]->path);
  for (gsize from = 0, to = 0; from < group->n_planes; from++)
    if (paths[from] != NULL)
      {
        char *path = g_steal_pointer (&paths[from]);
        paths[to++] = path;
      }

  LbSeries series = { g_strdup (group->id),
                      g_utf8_make_valid (files[0]->header.title, -1),
                      stack.info.extent,
                      stack.info.n_time_points,
                      paths,
                      stack.info };
  return g_memdup2 (&series, sizeof series);
}

GPtrArray *
lb_dicom_list_folder (const char *folder, LbJob *job, GError **error)
{
  g_auto (Scan) scan = { .job = job };
  if (!scan_folder (&scan, folder, error))
    return NULL;

  GPtrArray *list = g_ptr_array_new_with_free_func (free_series);
  for (guint i = 0; i < scan.groups->len; i++)
    g_ptr_array_add (list, describe_group (scan.groups->pdata[i]));
  return list;
}
