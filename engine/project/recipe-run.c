#include "project/recipe-run.h"

#include "analysis/maps.h"
#include "core/labels.h"
#include "io/folder.h"
#include "io/image-file.h"
#include "ops/evolution.h"
#include "segmentation/tracking.h"

typedef struct
{
  const LbRecipe *recipe;
  const char *path;
  LbProject *project;
  LbModel *model; /* this thread's own; may be NULL */
  LbJob *job;
  int first_time_point;
  LbImage *previous; /* what the model saw of the last time point */
} Run;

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
apply_filter (LbOperation *filter, LbImage **image, LbJob *job, GError **error)
{
  g_autoptr (LbImage) input = *image;
  *image = lb_job_run (job, filter, input, error);
  return *image != NULL;
}

/* Replaces the empty @map of @sheet by the file that @pattern names, if any. */
static gboolean
read_map (const Run *run, const char *pattern, LbTimePoint *sheet, LbMap map, GError **error)
{
  g_autofree char *path = lb_recipe_find_file (run->recipe, pattern, run->path);
  const LbExtent *extent = &run->project->segmentation->extent;
  if (path == NULL)
    return TRUE;

  g_autoptr (LbTileMap) read = map == LB_MAP_STROKES ? lb_read_seeds (path, extent, error)
                                                     : lb_read_start (path, extent, error);
  if (read != NULL)
    lb_time_point_set (sheet, map, read);
  return read != NULL;
}

static gboolean
seed_from_files (const Run *run, LbTimePoint *sheet, GError **error)
{
  const LbRecipe *recipe = run->recipe;
  if (!read_map (run, recipe->seeds, sheet, LB_MAP_STROKES, error)
      || !read_map (run, recipe->init, sheet, LB_MAP_START, error))
    return FALSE;

  if (!lb_time_point_marks_object (sheet) && run->model != NULL)
    {
      g_autofree char *path =
          lb_recipe_find_file (recipe, recipe->seeds ? recipe->seeds : recipe->init, run->path);
      return lb_fail (error, LB_ERROR_INVALID, _ ("No object is painted in “%s”"), path);
    }
  if (recipe->split)
    lb_time_point_split (sheet);
  return TRUE;
}

static LbTileMap *
find_colored_blobs (const Run *run, LbImage *image, GError **error)
{
  g_autoptr (LbImage) mask = lb_job_run (run->job, run->recipe->classify, image, error);
  LbThreshold settings = run->recipe->threshold;
  settings.polarity = LB_POLARITY_BRIGHT;
  settings.has_level = TRUE;
  settings.level = 0;
  return mask ? lb_threshold_blobs (mask, &settings, run->job, error) : NULL;
}

/* @image has all its channels; @chosen only those that the model sees. */
static gboolean
seed_from_blobs (const Run *run, LbTimePoint *sheet, LbImage *image, LbImage *chosen,
                 GError **error)
{
  g_autoptr (LbTileMap) blobs =
      run->recipe->method == LB_SEED_COLORS
          ? find_colored_blobs (run, image, error)
          : lb_threshold_blobs (chosen, &run->recipe->threshold, run->job, error);
  if (blobs == NULL)
    return FALSE;

  if (run->model == NULL)
    lb_time_point_set (sheet, LB_MAP_START, blobs);
  else if (!lb_map_is_blank (blobs))
    {
      g_autoptr (LbTileMap) strokes = lb_strokes_from_blobs (blobs, image->info.geometry.spacing);
      lb_time_point_set (sheet, LB_MAP_STROKES, strokes);
    }
  return TRUE;
}

static gboolean
seed (const Run *run, int time_point, LbTimePoint *sheet, LbImage *image, LbImage *chosen,
      GError **error)
{
  if (run->recipe->method != LB_SEED_FILES)
    return seed_from_blobs (run, sheet, image, chosen, error);
  if (time_point == run->first_time_point)
    return seed_from_files (run, sheet, error);

  LbTileMap *before = run->project->segmentation->time_points[time_point - 1]->maps[LB_MAP_LABELS];
  if (run->model != NULL)
    lb_time_point_follow (sheet, before, -1);
  else
    lb_time_point_set (sheet, LB_MAP_START, before);
  return TRUE;
}

/* Without a model the objects are the first contour and the object strokes, as if drawn by hand. */
static void
take_as_it_is (LbTimePoint *sheet)
{
  g_autoptr (LbTileMap) labels = lb_tile_map_copy (sheet->maps[LB_MAP_START]);
  g_autoptr (GArray) background = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  g_array_append_vals (background, &(LbLabel){ LB_LABEL_BACKGROUND }, 1);
  lb_map_overlay (labels, sheet->maps[LB_MAP_STROKES], NULL);
  lb_map_replace (labels, background, 0);
  lb_time_point_accept (sheet, labels, NULL);
  lb_time_point_adopt (sheet, labels);
}

static gboolean
evolve (const Run *run, LbTimePoint *sheet, LbImage *image, GError **error)
{
  g_auto (LbProblem) problem = { lb_image_ref (image) };
  if (!lb_time_point_make_problem (sheet, NULL, &problem))
    return TRUE;

  if (sheet->follows != 0)
    lb_tracking_guide (run->model, &problem, run->previous);

  g_autoptr (LbEvolution) evolution = lb_evolution_new (run->model, &problem);
  g_autoptr (LbSnapshot) result = lb_evolution_run (evolution, run->job, error);
  if (result != NULL)
    lb_time_point_accept (sheet, result->labels, result->phi);
  return result != NULL;
}

static gboolean
run_time_point (Run *run, LbImage *series, int time_point, GError **error)
{
  const LbRecipe *recipe = run->recipe;
  LbSegmentation *segmentation = run->project->segmentation;
  g_autoptr (LbImage) image = lb_image_select_time_point (series, time_point);
  for (guint i = 0; i < recipe->filters->len; i++)
    {
      if (!apply_filter (recipe->filters->pdata[i], &image, run->job, error))
        return FALSE;
      if (segmentation->n_time_points == 1)
        lb_segmentation_set_filtered (segmentation, image, recipe->filters->pdata[i]);
    }

  /* A filter may have left one channel of several. */
  g_autoptr (LbImage) chosen = recipe->channel < 0 || image->info.channels == 1
                                   ? lb_image_ref (image)
                                   : lb_image_select_channel (image, recipe->channel, error);
  LbTimePoint *sheet = lb_segmentation_edit_time_point (segmentation, time_point);
  if (chosen == NULL || !seed (run, time_point, sheet, image, chosen, error))
    return FALSE;

  if (run->model == NULL)
    take_as_it_is (sheet);
  else if (!evolve (run, sheet, chosen, error))
    return FALSE;
  g_clear_pointer (&run->previous, lb_image_unref);
  run->previous = lb_image_ref (chosen);
  lb_segmentation_list_objects (segmentation, sheet->maps[LB_MAP_LABELS]);
  return lb_job_check (run->job, error);
}

static void
note_choices (const LbRecipe *recipe, LbProject *project)
{
  project->channel = recipe->channel;
  project->model = recipe->model ? lb_operation_copy (recipe->model) : NULL;
  lb_segmentation_override_spacing (project->segmentation, &project->info.geometry, recipe->spacing,
                                    recipe->unit);
}

LbProject *
lb_recipe_run (const LbRecipe *self, LbImage *image, const char *image_path, int time_point,
               LbJob *job, GError **error)
{
  if (self->channel >= image->info.channels || time_point >= image->info.n_time_points)
    {
      if (time_point >= image->info.n_time_points)
        lb_fail (error, LB_ERROR_INVALID, _ ("The image has no time point %d"), time_point + 1);
      else
        lb_fail (error, LB_ERROR_INVALID, _ ("The image has no channel %d"), self->channel + 1);
      return NULL;
    }

  g_autoptr (LbProject) project = lb_project_new (image, image_path, NULL);
  note_choices (self, project);
  project->time_point = MAX (time_point, 0);

  g_autoptr (LbOperation) model = self->model ? lb_operation_copy (self->model) : NULL;
  g_autoptr (LbImage) series = lb_segmentation_view (project->segmentation, image);
  Run run = { self, image_path, project, (LbModel *) model, job, project->time_point };
  gboolean done = TRUE;
  for (int t = run.first_time_point;
       done && t <= (time_point < 0 ? image->info.n_time_points - 1 : time_point); t++)
    done = run_time_point (&run, series, t, error);
  g_clear_pointer (&run.previous, lb_image_unref);
  return done ? g_steal_pointer (&project) : NULL;
}
