#include "results.h"

#include "analysis/maps.h"
#include "core/labels.h"
#include "io/image-file.h"
#include "ops/evolution.h"
#include "segmentation/tracking.h"

typedef struct
{
  Cli *cli;
  LbModel *model;
  LbProject *project; /* without its image, unless it is to be written */
  LbImage *image;     /* the time points to segment */
  int first, count;   /* which those are */
  gint64 steps;
  double seconds;
} Run;

static void
clear_run (Run *run)
{
  g_clear_object (&run->model);
  g_clear_pointer (&run->project, lb_project_free);
  g_clear_pointer (&run->image, lb_image_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, clear_run)

static gboolean
check_usage (Run *run, GError **error)
{
  Cli *cli = run->cli;
  const char *name = cli_has (cli, "model") ? cli_value (cli, "model") : "auto";
  const char *phi = cli_value (cli, "phi");
  if (!g_strv_contains (cli->command->operations, name))
    return cli_misuse (error, _ ("--model needs auto or drlse, not “%s”"), name);
  if (!cli_has (cli, "seeds") && !cli_has (cli, "init"))
    return cli_misuse (error, _ ("There is nothing to start from: give --seeds, --init or both"));
  if ((phi == NULL && !cli->json && !cli_require (cli, "output", error))
      || !cli_check_result_endings (cli_values (cli, "output"), error)
      || !cli_check_image_endings ((const char *[]){ phi, NULL }, error))
    return FALSE;

  run->model = (LbModel *) cli_operation (cli, name, error);
  if (run->model == NULL)
    return FALSE;

  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_strv_builder_addv (builder, (const char **) cli_values (cli, "output"));
  g_strv_builder_addv (builder, (const char *[]){ phi, NULL });
  g_auto (GStrv) outputs = g_strv_builder_end (builder);
  return cli_check_outputs (cli, (const char *const *) outputs, error);
}

static gboolean
read_image (Run *run, GError **error)
{
  Cli *cli = run->cli;
  const char *path = cli->operands[0];
  gboolean tracks = cli_has (cli, "track");
  g_autoptr (LbImage) source = lb_read_image (path, NULL, cli->job, error);
  if (source == NULL)
    return FALSE;

  gboolean is_film = tracks && source->info.n_time_points == 1 && source->info.extent.depth > 1;
  g_autoptr (LbImage) all =
      is_film ? lb_image_slices_as_time_points (source) : lb_image_ref (source);
  if (!cli_check_selection (cli, all, path, error))
    return FALSE;
  if (!tracks && cli->time_point < 0 && all->info.n_time_points > 1)
    cli_warn (_ ("“%s” has several time points; using the first. See --frame and --track."), path);

  g_autoptr (LbSegmentation) segmentation =
      lb_segmentation_new (all->info.extent, all->info.n_time_points);
  segmentation->is_film = is_film;
  run->project = lb_project_new (source, path, segmentation);
  run->project->model = lb_operation_copy (LB_OPERATION (run->model));
  run->project->time_point = MAX (cli->time_point, 0);
  cli_note_choices (cli, run->project);
  if (!cli_wants_project (cli))
    g_clear_pointer (&run->project->image, lb_image_unref);

  Cli selection = *cli;
  selection.time_point = tracks ? -1 : run->project->time_point;
  run->first = MAX (selection.time_point, 0);
  run->count = tracks ? all->info.n_time_points : 1;
  run->image = cli_select (&selection, all, path, error);
  return run->image != NULL;
}

static LbImageInfo
phi_info (const Run *run)
{
  return lb_image_info_like (run->image, 1, LB_SAMPLE_FLOAT32);
}

static gboolean
check_fits (Run *run, GError **error)
{
  const char *phi = cli_value (run->cli, "phi");
  LbImageInfo info = phi_info (run);
  return cli_check_results_fit (cli_values (run->cli, "output"), info.extent, run->count, error)
         && (phi == NULL || lb_check_image_fits (&info, phi, error));
}

/* Gives each time point its own plane of a file that has as many; FALSE for any other file. */
static gboolean
read_series_of_maps (Run *run, const char *path, LbMap map)
{
  LbSegmentation *segmentation = run->project->segmentation;
  g_autoptr (LbImage) file =
      segmentation->n_time_points > 1 ? lb_read_label_image (path, NULL) : NULL;
  if (file == NULL)
    return FALSE;

  g_autoptr (LbImage) series =
      segmentation->extent.depth == 1 ? lb_image_slices_as_time_points (file) : lb_image_ref (file);
  if (series->info.n_time_points != segmentation->n_time_points
      || !lb_extent_equal (series->info.extent, segmentation->extent))
    return FALSE;

  /* Whether it is a plain mask is a matter of the whole file, so it is converted as one stack. */
  LbImageInfo info = series->info;
  info.extent.depth *= info.n_time_points;
  info.n_time_points = 1;
  g_autoptr (LbImage) stack = lb_image_wrap (&info, series->bytes);
  g_autoptr (LbTileMap) all = map == LB_MAP_STROKES
                                  ? lb_strokes_from_image (stack, !info.display.is_indexed, NULL)
                                  : lb_start_from_image (stack, NULL);
  for (int t = run->first; all != NULL && t < run->first + run->count; t++)
    lb_map_share_slices (
        lb_time_point_edit (lb_segmentation_edit_time_point (segmentation, t), map), 0, all,
        t * segmentation->extent.depth, segmentation->extent.depth);
  return all != NULL;
}

static gboolean
read_map (Run *run, const char *flag, LbMap map, GError **error)
{
  LbSegmentation *segmentation = run->project->segmentation;
  const char *path = cli_value (run->cli, flag);
  if (path == NULL || read_series_of_maps (run, path, map))
    return TRUE;

  g_autoptr (LbTileMap) value = map == LB_MAP_STROKES
                                    ? lb_read_seeds (path, &segmentation->extent, error)
                                    : lb_read_start (path, &segmentation->extent, error);
  if (value != NULL)
    lb_time_point_set (lb_segmentation_edit_time_point (segmentation, run->project->time_point),
                       map, value);
  return value != NULL;
}

/* Tracking sets out from the first time point with an object, unless --frame names one. */
static gboolean
find_beginning (Run *run, GError **error)
{
  LbProject *project = run->project;
  int last = run->cli->time_point < 0 ? run->first + run->count - 1 : project->time_point;
  for (; project->time_point <= last; project->time_point++)
    if (lb_time_point_marks_object (project->segmentation->time_points[project->time_point]))
      return TRUE;

  const char *seeds = cli_value (run->cli, "seeds");
  if (seeds == NULL)
    return lb_fail (error, LB_ERROR_INVALID, _ ("The first contour “%s” is empty"),
                    cli_value (run->cli, "init"));
  if (lb_map_is_blank (project->segmentation->time_points[last]->maps[LB_MAP_STROKES]))
    return lb_fail (error, LB_ERROR_INVALID, _ ("The seeds “%s” are empty: nothing is painted"),
                    seeds);
  return lb_fail (error, LB_ERROR_INVALID,
                  _ ("The seeds “%s” have background strokes only: no object is painted"), seeds);
}

/* @neighbour is the time point whose result starts this one; itself for none. */
static gboolean
solve (Run *run, int time_point, int neighbour, GError **error)
{
  LbSegmentation *segmentation = run->project->segmentation;
  LbTimePoint *sheet = lb_segmentation_edit_time_point (segmentation, time_point);
  sheet->pending = LB_PENDING_RERUN;
  if (neighbour != time_point)
    lb_time_point_follow (sheet, segmentation->time_points[neighbour]->maps[LB_MAP_LABELS],
                          neighbour - time_point);

  g_auto (LbProblem) problem = { lb_image_select_time_point (run->image, time_point - run->first) };
  if (!lb_time_point_make_problem (sheet, NULL, &problem))
    {
      sheet->pending = LB_PENDING_NOTHING;
      return TRUE;
    }

  g_autoptr (LbImage) before = lb_image_select_time_point (run->image, neighbour - run->first);
  if (neighbour != time_point)
    lb_tracking_guide (run->model, &problem, before);

  g_autoptr (LbEvolution) evolution = lb_evolution_new (run->model, &problem);
  g_autoptr (LbSnapshot) snapshot = lb_evolution_run (evolution, run->cli->job, error);
  if (snapshot == NULL)
    return FALSE;

  run->steps += snapshot->steps;
  run->seconds += snapshot->seconds;
  lb_time_point_set (sheet, LB_MAP_LABELS, snapshot->labels);
  lb_time_point_accept (sheet, snapshot->labels, cli_has (run->cli, "phi") ? snapshot->phi : NULL);
  return TRUE;
}

static gboolean
solve_all (Run *run, GError **error)
{
  int beginning = run->project->time_point;
  if (cli_has (run->cli, "split"))
    lb_time_point_split (lb_segmentation_edit_time_point (run->project->segmentation, beginning));

  lb_job_set_progress (run->cli->job, 0);
  gboolean done = solve (run, beginning, beginning, error);
  for (int t = beginning + 1; done && t < run->first + run->count; t++)
    done = solve (run, t, t - 1, error);
  for (int t = beginning - 1; done && t >= run->first; t--)
    done = solve (run, t, t + 1, error);

  /* The model may have cached as much memory as the outputs are about to need. */
  g_clear_object (&run->model);
  return done;
}

static gboolean
stage_phi (Run *run, LbStaging *staging, const char *path, GError **error)
{
  LbImageInfo info = phi_info (run);
  gpointer samples;
  g_autoptr (LbImage) phi = lb_image_alloc (&info, &samples, error);
  for (int i = 0; phi != NULL && i < run->count; i++)
    lb_tile_map_read (run->project->segmentation->time_points[run->first + i]->maps[LB_MAP_PHI],
                      lb_box_whole (info.extent),
                      (float *) samples + i * lb_extent_count (info.extent));
  return phi != NULL && lb_stage_image (staging, path, phi, LB_CONTENT_VALUES, NULL, error);
}

static gboolean
write_outputs (Run *run, GError **error)
{
  const char *phi = cli_value (run->cli, "phi");
  g_autoptr (LbStaging) staging = lb_staging_new ();
  return (phi == NULL || stage_phi (run, staging, phi, error))
         && cli_stage_results (run->cli, staging, run->project, run->first, run->count, run->image,
                               error)
         && lb_job_check (run->cli->job, error) && lb_staging_commit (staging, error);
}

static void
report (Run *run)
{
  const char *device = lb_device_get_id (lb_job_get_device (run->cli->job));
  g_autoptr (JsonObject) object = json_object_new ();
  json_object_set_string_member (object, "device", device);
  json_object_set_int_member (object, "steps", run->steps);
  cli_count_results (run->project->segmentation, run->first, run->count, object);
  json_object_set_double_member (object, "seconds", run->seconds);
  json_object_set_int_member (object, "device_bytes",
                              (gint64) lb_job_get_device_bytes (run->cli->job));

  int objects = (int) json_object_get_int_member (object, "objects");
  if (objects == 0)
    cli_warn ("%s", _ ("Warning: the contour vanished, so the result is empty."));
  if (run->cli->json)
    cli_print_object (object);
  else
    cli_print (_ ("Objects: %d; pixels inside: %lld; steps: %lld; %.3f s on %s"), objects,
               (long long) json_object_get_int_member (object, "inside"), (long long) run->steps,
               run->seconds, device);
}

static gboolean
run_segment (Cli *cli, GError **error)
{
  g_auto (Run) run = { cli };
  if (!check_usage (&run, error) || !read_image (&run, error) || !check_fits (&run, error)
      || !read_map (&run, "seeds", LB_MAP_STROKES, error)
      || !read_map (&run, "init", LB_MAP_START, error) || !find_beginning (&run, error)
      || !solve_all (&run, error) || !write_outputs (&run, error))
    return FALSE;

  report (&run);
  return TRUE;
}

static const CliFlag segment_flags[] = {
  { "seeds", "SEEDS",
    N_ ("The strokes, as an image: 0 is unpainted, 1 and up are objects, and the type’s largest "
        "value is background") },
  { "init", "MASK", N_ ("A first contour, such as a box or an old mask") },
  { "output", "OUT", N_ ("A file to write, in the format of its ending; may repeat"), 'o' },
  { "model", "MODEL", N_ ("The model: auto (the default) or drlse") },
  { "split", NULL, N_ ("Make each connected stroke an object of its own") },
  { "track", NULL, N_ ("Take a stack as a time series, each result starting the next") },
  { "phi", "OUT", N_ ("Also write the level set function, as 32-bit floats") },
  { NULL },
};

const CliCommand cli_segment_command = {
  .name = "segment",
  .synopsis = "IMAGE [--seeds SEEDS] [--init MASK] -o OUT...",
  .summary = N_ ("Outline the objects that strokes or a first contour mark"),
  .min_operands = 1,
  .max_operands = 1,
  .computes = TRUE,
  .flags = segment_flags,
  .operations = (const char *const[]){ "auto", "drlse", NULL },
  .run = run_segment,
};
