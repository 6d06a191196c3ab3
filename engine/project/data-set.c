#include "project/data-set.h"

#include "core/file-errors.h"
#include "io/export/coco.h"
#include "io/folder.h"
#include "ops/job.h"
#include "project/beside.h"
#include "project/folder-notes.h"
#include "project/folder-scale.h"

typedef struct
{
  char *image_path; /* NULL for the one that the project names */
  LbSegmentation *segmentation;
  char *project;
} Member;

/* What gathers while the members pass. */
typedef struct
{
  const char *const *paths;
  GPtrArray *cocos;           /* for each path; NULL for a table */
  GPtrArray *tables, *titles; /* for each image */
  GHashTable *images, *stems;
} Writing;

static void
clear_member (gpointer data)
{
  Member *member = data;
  g_free (member->image_path);
  g_free (member->project);
  g_clear_pointer (&member->segmentation, lb_segmentation_unref);
}

static GArray *
new_members (void)
{
  GArray *members = g_array_new (FALSE, FALSE, sizeof (Member));
  g_array_set_clear_func (members, clear_member);
  return members;
}

LbDataSet *
lb_data_set_new (const char *root)
{
  LbDataSet self = { g_canonicalize_filename (root, NULL), new_members (), LB_SELECT_ALL };
  return g_memdup2 (&self, sizeof self);
}

void
lb_data_set_free (LbDataSet *self)
{
  g_array_unref (self->members);
  g_free (self->root);
  g_free (self);
}

/* NULL where @path is not below @root. */
static char *
path_below (const char *root, const char *path)
{
  g_autoptr (GFile) parent = g_file_new_for_path (root), file = g_file_new_for_path (path);
  return g_file_get_relative_path (parent, file);
}

LbDataSet *
lb_data_set_new_for_projects (const char *const *paths)
{
  LbDataSet *self = lb_data_set_new (paths[0]);
  for (; *paths != NULL; paths++)
    {
      g_autofree char *below = NULL;
      while ((below = path_below (self->root, *paths)) == NULL && self->root[1] != '\0')
        {
          g_autofree char *child = self->root;
          self->root = g_path_get_dirname (child);
        }
      lb_data_set_add (self, NULL, NULL, *paths);
    }
  return self;
}

void
lb_data_set_add (LbDataSet *self, const char *image_path, LbSegmentation *segmentation,
                 const char *project)
{
  Member member = { g_strdup (image_path), segmentation ? lb_segmentation_ref (segmentation) : NULL,
                    g_strdup (project) };
  g_array_append_val (self->members, member);
}

static int
compare_members (gconstpointer a, gconstpointer b)
{
  return lb_compare_paths_by_name (&((const Member *) a)->image_path,
                                   &((const Member *) b)->image_path);
}

gboolean
lb_data_set_add_folder (LbDataSet *self, LbJob *job, GError **error)
{
  g_auto (GStrv) images = lb_folder_list_images (self->root);
  for (char **image = images; *image != NULL; image++)
    {
      g_auto (GStrv) projects = lb_project_list_beside (*image, error);
      if (projects == NULL || !lb_job_check (job, error))
        return FALSE;
      for (char **project = projects; *project != NULL; project++)
        lb_data_set_add (self, *image, NULL, *project);
    }
  g_array_sort (self->members, compare_members); /* which is stable */
  return TRUE;
}

static char *
name_in_set (const LbDataSet *self, const char *path)
{
  g_autofree char *below = path_below (self->root, path);
  return below ? g_filename_display_name (below) : g_filename_display_basename (path);
}

/* An image that comes twice, as the series of one file do, is told apart by a number. */
static char *
choose_title (const LbDataSet *self, Writing *writing, const char *path, LbJob *job)
{
  g_autofree char *name = name_in_set (self, path), *base = g_path_get_basename (name);
  g_autofree char *stem = lb_path_stem (name);
  int length = (int) (strlen (name) - strlen (base) + strlen (stem));
  char *title = g_strdup (name);
  for (int n = 2; g_ptr_array_find_with_equal_func (writing->titles, title, g_str_equal, NULL); n++)
    {
      g_free (title);
      title = g_strdup_printf ("%.*s#%d%s", length, name, n, name + length);
    }

  if (!g_str_equal (title, name))
    lb_job_warn (job, _ ("“%s” comes more than once, and is also listed as “%s”."), name, title);
  else if (!g_hash_table_add (writing->stems, g_strndup (name, length)))
    lb_job_warn (job, _ ("“%s” differs from another image only by its ending, which CVAT ignores."),
                 name);
  return title;
}

static gboolean
write_objects (const LbDataSet *self, Writing *writing, const LbSegmentation *segmentation,
               const char *title, LbJob *job, GError **error)
{
  gboolean wants_table = FALSE;
  for (guint i = 0; i < writing->cocos->len; i++)
    if (writing->cocos->pdata[i] == NULL)
      wants_table = TRUE;
    else if (!lb_segmentation_add_to_coco (segmentation, self->selection, writing->cocos->pdata[i],
                                           title, job, error))
      return lb_blame_writing (error, writing->paths[i]);
  if (!wants_table)
    return TRUE;

  LbTable *table = lb_segmentation_tabulate (segmentation, self->selection, job, error);
  if (table != NULL)
    g_ptr_array_add (writing->tables, table);
  return table != NULL;
}

static gboolean
write_member (LbDataSet *self, Writing *writing, const Member *member, LbJob *job, GError **error)
{
  g_autoptr (LbSegmentation) segmentation =
      member->segmentation
          ? lb_segmentation_ref (member->segmentation)
          : lb_project_read (member->project, member->image_path, NULL, job, error);
  if (segmentation == NULL)
    return FALSE;

  const char *path = segmentation->source_path ? segmentation->source_path : member->project;
  if (!g_hash_table_add (writing->images, g_strconcat (path, "\n", segmentation->series, NULL))
      && member->image_path != NULL)
    return TRUE;

  if (self->prepare != NULL && !self->prepare (self->data, segmentation, error))
    {
      g_autofree char *name = name_in_set (self, path);
      g_prefix_error (error, "%s: ", name);
      return FALSE;
    }
  lb_folder_scale_apply (segmentation, job);

  guint64 pixels;
  self->n_objects += lb_segmentation_count (segmentation, self->selection, &pixels);
  self->n_pixels += pixels;
  self->n_images++;
  char *title = choose_title (self, writing, path, job);
  g_ptr_array_add (writing->titles, title);
  return write_objects (self, writing, segmentation, title, job, error);
}

/* The folder's classes come first, so that every part of it numbers them alike. Their notes are a
 * colour, a space and the name. */
static LbCocoSet *
begin_coco (const LbDataSet *self, FILE *file)
{
  LbCocoSet *coco = lb_coco_set_new (file);
  g_auto (GStrv) classes = lb_folder_notes_get (self->root, "classes");
  for (char **line = classes; line != NULL && *line != NULL; line++)
    {
      const char *space = strchr (*line, ' ');
      if (space != NULL && space[1] != '\0')
        lb_coco_set_add_category (coco, space + 1);
    }
  return coco;
}

static gboolean
begin_file (const LbDataSet *self, Writing *writing, LbStaging *staging, const char *path,
            GError **error)
{
  const LbExportFormat *format = lb_export_find_format (path);
  const char *ending = format ? format->ending : "";
  if (g_str_equal (ending, ".csv"))
    {
      g_ptr_array_add (writing->cocos, NULL);
      return lb_check_writable (path, error);
    }

  g_autofree char *name = g_filename_display_name (path);
  if (!g_str_equal (ending, ".coco.json"))
    return lb_fail (error, LB_ERROR_FORMAT,
                    _ ("“%s” cannot hold several images. Use .csv or .coco.json instead"), name);
  FILE *file = lb_staging_open_file (staging, path, error);
  if (file != NULL)
    g_ptr_array_add (writing->cocos, begin_coco (self, file));
  return file != NULL;
}

static gboolean
finish_file (Writing *writing, LbStaging *staging, guint index, GError **error)
{
  const char *path = writing->paths[index];
  if (writing->cocos->pdata[index] != NULL)
    return lb_coco_set_finish (writing->cocos->pdata[index], error)
           || lb_blame_writing (error, path);

  g_autoptr (GString) text = g_string_new (NULL);
  return lb_tables_append_csv ((LbTable *const *) writing->tables->pdata,
                               (const char *const *) writing->titles->pdata, writing->tables->len,
                               text, error)
         && lb_staging_add (staging, path, text->str, text->len, error);
}

gboolean
lb_data_set_write (LbDataSet *self, const char *const *paths, const LbConsent *consent, LbJob *job,
                   GError **error)
{
  if (self->members->len == 0)
    return lb_fail (error, LB_ERROR_INVALID, _ ("No image of this folder has been worked on yet."));

  g_autoptr (LbStaging) staging = lb_staging_new ();
  g_autoptr (GPtrArray) cocos = g_ptr_array_new_with_free_func ((GDestroyNotify) lb_coco_set_free);
  g_autoptr (GPtrArray) tables = g_ptr_array_new_with_free_func ((GDestroyNotify) lb_table_unref);
  g_autoptr (GPtrArray) titles = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) images = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) stems = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Writing writing = { paths, cocos, tables, titles, images, stems };
  for (guint i = 0; paths[i] != NULL; i++)
    if (!lb_consent_check (consent, paths[i], error)
        || !begin_file (self, &writing, staging, paths[i], error))
      return FALSE;

  for (guint i = 0; i < self->members->len; i++)
    {
      lb_job_set_progress (job, (double) i / self->members->len);
      if (!write_member (self, &writing, &g_array_index (self->members, Member, i), job, error))
        return FALSE;
    }

  for (guint i = 0; paths[i] != NULL; i++)
    if (!finish_file (&writing, staging, i, error))
      return FALSE;
  return lb_job_check (job, error) && lb_staging_commit (staging, error);
}
