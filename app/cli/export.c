#include "results.h"

#include "core/labels.h"
#include "io/image-file.h"

/* Blank work in the shape of @labels, which lie on all of @image or on its time point --frame. */
static LbSegmentation *
fit_labels (Cli *cli, LbImage *labels, LbImage *image, GError **error)
{
  g_autoptr (LbImage) series = lb_image_slices_as_time_points (image);
  LbImage *shape =
      image->info.n_time_points == 1 && lb_image_info_same_size (&labels->info, &series->info)
          ? series
          : image;
  if (!lb_image_info_same_size (&labels->info, &shape->info)
      && !(labels->info.n_time_points == 1
           && lb_extent_equal (labels->info.extent, shape->info.extent)))
    {
      g_autofree char *ours = lb_extent_to_string (labels->info.extent);
      g_autofree char *theirs = lb_extent_to_string (image->info.extent);
      lb_fail (error, LB_ERROR_INVALID,
               _ ("The labels “%s” (%s; time points: %d) are not the size of the image “%s” (%s; "
                  "time points: %d)"),
               cli->operands[0], ours, labels->info.n_time_points, cli_value (cli, "image"), theirs,
               image->info.n_time_points);
      return NULL;
    }

  LbSegmentation *segmentation =
      lb_segmentation_new (shape->info.extent, shape->info.n_time_points);
  segmentation->is_film = shape->info.n_time_points != image->info.n_time_points;
  return segmentation;
}

static gboolean
fill_work (LbSegmentation *segmentation, LbImage *labels, int first, const char *path,
           GError **error)
{
  for (int t = 0; t < labels->info.n_time_points && first + t < segmentation->n_time_points; t++)
    {
      g_autoptr (LbImage) time_point = lb_image_select_time_point (labels, t);
      g_autoptr (LbTileMap) map = lb_labels_from_image (time_point, error);
      if (map == NULL)
        {
          g_prefix_error (error, _ ("Could not use “%s”: "), path);
          return FALSE;
        }
      lb_time_point_adopt (lb_segmentation_edit_time_point (segmentation, first + t), map);
    }
  return TRUE;
}

static LbProject *
read_labels (Cli *cli, GError **error)
{
  const char *path = cli->operands[0], *image_path = cli_value (cli, "image");
  g_autoptr (LbImage) labels = lb_read_label_image (path, error);
  if (labels == NULL)
    return NULL;

  g_autoptr (LbImage) image =
      image_path ? lb_read_image (image_path, NULL, cli->job, error) : lb_image_ref (labels);
  g_autoptr (LbSegmentation) segmentation = image ? fit_labels (cli, labels, image, error) : NULL;
  if (segmentation == NULL)
    return NULL;

  if (labels->info.n_time_points < segmentation->n_time_points)
    cli->time_point = MAX (cli->time_point, 0);
  if (!fill_work (segmentation, labels,
                  labels->info.n_time_points < segmentation->n_time_points ? cli->time_point : 0,
                  path, error))
    return NULL;

  LbProject *project = lb_project_new (image, image_path, segmentation);
  if (image_path == NULL)
    g_clear_pointer (&project->image, lb_image_unref);

  /* A pixel size that was typed in when the labels were made is known only to them. */
  const LbGeometry *own = &labels->info.geometry;
  if (g_str_equal (image->info.geometry.unit, "px") && !g_str_equal (own->unit, "px"))
    {
      memcpy (segmentation->spacing, own->spacing, sizeof segmentation->spacing);
      memcpy (segmentation->unit, own->unit, sizeof segmentation->unit);
    }
  return project;
}

static LbProject *
read_input (Cli *cli, GError **error)
{
  const char *path = cli->operands[0];
  if (lb_looks_like_project (path))
    return lb_project_read (path, cli_value (cli, "image"), cli_wants_project (cli), cli->job,
                            error);
  if (cli_wants_project (cli) && !cli_require (cli, "image", error))
    return NULL;
  return read_labels (cli, error);
}

static gboolean
write_outputs (Cli *cli, LbProject *project, GError **error)
{
  const char *const *outputs = cli_values (cli, "output");
  const LbSegmentation *segmentation = project->segmentation;
  int first = MAX (cli->time_point, 0),
      count = cli->time_point < 0 ? segmentation->n_time_points : 1;
  if (first >= segmentation->n_time_points)
    return lb_fail (error, LB_ERROR_INVALID,
                    ngettext ("There is no time point %d in “%s”, which has %d time point",
                              "There is no time point %d in “%s”, which has %d time points",
                              segmentation->n_time_points),
                    first + 1, cli->operands[0], segmentation->n_time_points);
  for (int i = 0; outputs[i] != NULL; i++)
    if (!cli_check_not_input (cli, outputs[i], project->image_path, error))
      return FALSE;

  const char *name = project->image_path ? project->image_path : cli->operands[0];
  g_autoptr (LbImage) all =
      project->image ? lb_segmentation_view (segmentation, project->image) : NULL;
  g_autoptr (LbImage) image = all ? cli_select (cli, all, name, error) : NULL;
  g_autoptr (LbStaging) staging = lb_staging_new ();
  if ((all != NULL && image == NULL)
      || !cli_check_results_fit (outputs, segmentation->extent, count, error)
      || !cli_stage_results (cli, staging, project, first, count, image, error)
      || !lb_job_check (cli->job, error) || !lb_staging_commit (staging, error))
    return FALSE;

  if (cli->json)
    {
      g_autoptr (JsonObject) report = json_object_new ();
      cli_count_results (segmentation, first, count, report);
      cli_print_object (report);
    }
  return TRUE;
}

static gboolean
run_export (Cli *cli, GError **error)
{
  const char *const *outputs = cli_values (cli, "output");
  if (!cli_require (cli, "output", error) || !cli_check_result_endings (outputs, error)
      || !cli_check_outputs (cli, outputs, error))
    return FALSE;

  g_autoptr (LbProject) project = read_input (cli, error);
  if (project == NULL)
    return FALSE;

  g_clear_pointer (&project->original_path, g_free);
  cli_note_choices (cli, project);
  return write_outputs (cli, project, error);
}

static const CliFlag export_flags[] = {
  { "output", "OUT", N_ ("A file to write, in the format of its ending; may repeat"), 'o' },
  { "image", "IMAGE", N_ ("The image that the labels lie on, for its values and its pixel size") },
  { NULL },
};

const CliCommand cli_export_command = {
  .name = "export",
  .synopsis = "LABELS|PROJECT [--image IMAGE] -o OUT...",
  .summary = N_ ("Turn labels or a project into outlines, tables, surfaces or other labels"),
  .min_operands = 1,
  .max_operands = 1,
  .flags = export_flags,
  .run = run_export,
};
