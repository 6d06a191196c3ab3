#include "project/recipe-run.h"

#include "io/folder.h"
#include "project/folder-scale.h"
#include "segmentation/blobs.h"
#include "segmentation/edits.h"
#include "segmentation/finding.h"
#include "segmentation/portion.h"
#include "segmentation/solve.h"

char *
lb_recipe_find_file (const LbRecipe *self, const char *pattern, const char *image_path)
{
  if (pattern == NULL)
    return NULL;

  g_autofree char *stem = lb_path_stem (image_path);
  g_autoptr (GString) path = g_string_new (NULL);
  for (const char *c = pattern; *c != '\0'; c++)
    if (g_str_has_prefix (c, "{name}") || g_str_has_prefix (c, "{recipe}"))
      {
        g_string_append (path, c[1] == 'n' ? stem : self->folder ? self->folder : ".");
        c = strchr (c, '}');
      }
    else
      g_string_append_c (path, *c);

  g_autofree char *folder = g_path_get_dirname (image_path);
  return g_path_is_absolute (path->str) ? g_strdup (path->str)
                                        : g_build_filename (folder, path->str, NULL);
}

static gboolean
import_file (const LbRecipe *self, const char *pattern, LbMapRole role,
             LbSegmentation *segmentation, LbJob *job, GError **error)
{
  g_autofree char *path = lb_recipe_find_file (self, pattern, segmentation->source_path);
  return path == NULL
         || lb_segmentation_import_file (segmentation, path, role, LB_IMPORT_PLAIN, job, error);
}

/* With nothing to move them, the objects of a lone mask stay where they are throughout a film. */
static void
repeat_lone_mask (LbSegmentation *segmentation)
{
  for (int t = 1; t < segmentation->n_time_points; t++)
    if (!lb_time_point_is_blank (segmentation->time_points[t]))
      return;
  for (int t = 1; t < segmentation->n_time_points; t++)
    lb_time_point_adopt (lb_segmentation_edit_time_point (segmentation, t),
                         lb_segmentation_labels_at (segmentation, 0));
}

static gboolean
seed_from_files (const LbRecipe *self, LbSegmentation *segmentation, gboolean tracks, LbJob *job,
                 GError **error)
{
  if (!import_file (self, self->seeds, LB_ROLE_SEEDS, segmentation, job, error)
      || !import_file (self, self->init, LB_ROLE_INIT, segmentation, job, error))
    return FALSE;

  if (self->model == NULL)
    {
      lb_segmentation_take_as_drawn (segmentation, self->split);
      if (tracks)
        repeat_lone_mask (segmentation);
      return TRUE;
    }
  if (lb_segmentation_find_marked (segmentation) < 0)
    {
      g_autofree char *path = lb_recipe_find_file (self, self->seeds ? self->seeds : self->init,
                                                   segmentation->source_path);
      return lb_fail (error, LB_ERROR_INVALID, _ ("No object is painted in “%s”"), path);
    }
  return lb_segmentation_solve_full (
      segmentation, &(LbSolving){ tracks, self->split, .drops_phi = TRUE }, job, error);
}

/* A recipe counts full-size pixels, and @segmentation may be of a region or a level. */
static LbBox
place_left_out (const LbRecipe *self, const LbSegmentation *segmentation)
{
  LbPortion portion = segmentation->portion;
  return portion.scale > 0 ? lb_portion_reduce (portion, self->left_out) : self->left_out;
}

static gboolean
seed_from_blobs (const LbRecipe *self, LbSegmentation *segmentation, gboolean takes_all, LbJob *job,
                 GError **error)
{
  LbBlobSearch search = { self->threshold, self->method == LB_SEED_COLORS ? self->classify : NULL,
                          self->model != NULL, place_left_out (self, segmentation) };
  segmentation->is_untracked = TRUE;
  int first = segmentation->settings.time_point;
  for (int t = first; t <= (takes_all ? segmentation->n_time_points - 1 : first); t++)
    {
      if (!lb_segmentation_find_blobs (segmentation, t, &search, job, error))
        return FALSE;
      lb_time_point_drop_phi (lb_segmentation_edit_time_point (segmentation, t));
    }
  return TRUE;
}

static gboolean
find_like (const LbRecipe *self, LbSegmentation *segmentation, gboolean takes_all, LbJob *job,
           GError **error)
{
  int scale = MAX (segmentation->portion.scale, 1);
  g_auto (LbFinding) finding = { self->finder ? lb_finder_rescale (self->finder, 1.0 / scale)
                                              : NULL,
                                 self->likeness, .left_out = place_left_out (self, segmentation) };
  int first = segmentation->settings.time_point;
  for (int t = first; t <= (takes_all ? segmentation->n_time_points - 1 : first); t++)
    {
      if (!lb_segmentation_find_like (segmentation, t, &finding, job, error))
        return FALSE;
      lb_time_point_drop_phi (lb_segmentation_edit_time_point (segmentation, t));
    }
  return TRUE;
}

static gboolean
apply_settings (const LbRecipe *self, LbSegmentation *segmentation, int time_point, LbJob *job,
                GError **error)
{
  if (!lb_segmentation_set_frame (segmentation, MAX (time_point, 0), error)
      || !lb_segmentation_set_channel (segmentation, self->channel, error))
    return FALSE;

  lb_segmentation_set_model (segmentation, self->model);
  lb_segmentation_set_spacing (segmentation, self->spacing[0], self->spacing[1], self->spacing[2],
                               self->unit, job);
  lb_folder_scale_apply (segmentation, job);
  return TRUE;
}

gboolean
lb_recipe_suits_slide (const LbRecipe *self)
{
  return self->method == LB_SEED_FIND && self->filters->len == 0;
}

gboolean
lb_recipe_run_on_slide (const LbRecipe *self, LbSegmentation *segmentation, LbSlideSearch search,
                        LbJob *job, GError **error)
{
  g_auto (LbFinding) finding = { self->finder ? lb_finder_ref (self->finder) : NULL, self->likeness,
                                 .left_out = self->left_out };
  search.finding = &finding;
  return apply_settings (self, segmentation, 0, job, error)
         && lb_segmentation_find_on_slide (segmentation, &search, job, error);
}

gboolean
lb_recipe_run (const LbRecipe *self, LbSegmentation *segmentation, int time_point, LbJob *job,
               GError **error)
{
  if (segmentation->footprints != NULL)
    return lb_fail_on_slide (error);
  if (!apply_settings (self, segmentation, time_point, job, error))
    return FALSE;
  for (guint i = 0; i < self->filters->len; i++)
    if (!lb_segmentation_apply_filter (segmentation, self->filters->pdata[i], job, error))
      return FALSE;
  return (self->method == LB_SEED_FILES ? seed_from_files
          : self->method == LB_SEED_FIND
              ? find_like
              : seed_from_blobs) (self, segmentation, time_point == LB_ALL_TIME_POINTS, job, error);
}
