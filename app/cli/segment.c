#include "results.h"

#include "analysis/maps.h"
#include "core/scratch.h"
#include "segmentation/lineage.h"
#include "segmentation/slide-finding.h"
#include "segmentation/solve.h"

static gboolean
has_start (Cli *cli)
{
  return cli_has (cli, "seeds") || cli_has (cli, "init") || cli_has (cli, "labels");
}

static gboolean
parse_likeness (Cli *cli, double *likeness, GError **error)
{
  const char *text = cli_value (cli, "likeness");
  char *end = NULL;
  *likeness = text ? g_ascii_strtod (text, &end) : LB_DEFAULT_LIKENESS;
  if (text != NULL && !cli_has (cli, "find"))
    return cli_misuse (error, _ ("--likeness needs --find"));
  return text == NULL || (end != text && *end == '\0' && *likeness >= 0 && *likeness <= 1)
         || cli_misuse (error, _ ("--likeness needs a number from 0 to 1, not “%s”"), text);
}

static LbOperation *
check_usage (Cli *cli, GError **error)
{
  const char *name = cli_has (cli, "model") ? cli_value (cli, "model") : "auto";
  const char *phi = cli_value (cli, "phi");
  if (!g_strv_contains (cli->command->operations, name))
    cli_misuse (error, _ ("--model needs auto or drlse, not “%s”"), name);
  else if (!has_start (cli) && !cli_has (cli, "find"))
    cli_misuse (error,
                _ ("There is nothing to start from: give --seeds, --init, --labels or --find"));
  if (*error != NULL || (phi == NULL && !cli->json && !cli_require (cli, "output", error))
      || !cli_check_result_endings (cli_values (cli, "output"), error)
      || !cli_check_image_endings ((const char *[]){ phi, NULL }, error))
    return NULL;

  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_strv_builder_addv (builder, (const char **) cli_values (cli, "output"));
  g_strv_builder_addv (builder, (const char *[]){ phi, NULL });
  g_auto (GStrv) outputs = g_strv_builder_end (builder);
  g_autoptr (LbOperation) model = cli_operation (cli, name, error);
  return model && cli_check_outputs (cli, (const char *const *) outputs, error)
             ? g_steal_pointer (&model)
             : NULL;
}

static LbSegmentation *
open_image (Cli *cli, GError **error)
{
  const char *path = cli->operands[0];
  if (cli_has (cli, "track"))
    lb_scratch_expect_films ();
  gboolean only_finds =
      cli_has (cli, "find") && !cli_has (cli, "seeds") && !cli_has (cli, "init")
      && !cli_has (cli, "track") && !cli_has (cli, "phi")
      && (!cli_has (cli, "labels") || lb_is_object_file (cli_value (cli, "labels")));
  g_autoptr (LbSegmentation) segmentation = cli_open_image (
      cli, path, only_finds ? lb_segmentation_open_to_search : lb_segmentation_open_pixels, error);
  if (segmentation == NULL)
    return NULL;

  lb_segmentation_set_film (segmentation, cli_has (cli, "track"));
  if (!cli_has (cli, "track") && cli->time_point < 0 && segmentation->n_time_points > 1)
    cli_warn (_ ("“%s” has several time points; using the first. See --frame and --track."), path);
  return cli_apply_choices (cli, segmentation, error) ? g_steal_pointer (&segmentation) : NULL;
}

static gboolean
import_flag (Cli *cli, LbSegmentation *segmentation, const char *flag, LbMapRole role,
             GError **error)
{
  const char *path = cli_value (cli, flag);
  return path == NULL
         || lb_segmentation_import_file (segmentation, path, role, LB_IMPORT_PLAIN, cli->job,
                                         error);
}

/* Tracking sets out from the first time point with an object, unless --frame names one. */
static gboolean
check_marked (Cli *cli, const LbSegmentation *segmentation, GError **error)
{
  int present = segmentation->settings.time_point,
      marked = lb_segmentation_find_marked (segmentation);
  if (marked == present || (marked >= 0 && cli_has (cli, "track") && cli->time_point < 0))
    return TRUE;

  const char *seeds = cli_value (cli, "seeds"), *init = cli_value (cli, "init");
  if (seeds == NULL)
    return lb_fail (error, LB_ERROR_INVALID,
                    init ? _ ("The first contour “%s” is empty") : _ ("The labels “%s” are empty"),
                    init ? init : cli_value (cli, "labels"));
  if (lb_map_is_blank (segmentation->time_points[present]->maps[LB_MAP_STROKES]))
    return lb_fail (error, LB_ERROR_INVALID, _ ("The seeds “%s” are empty: nothing is painted"),
                    seeds);
  return lb_fail (error, LB_ERROR_INVALID,
                  _ ("The seeds “%s” have background strokes only: no object is painted"), seeds);
}

static void
report (Cli *cli, const LbOutputs *outputs, const LbSegmentation *segmentation,
        const LbSolving *solving)
{
  const char *device = lb_device_get_id (lb_job_get_device (cli->job));
  g_autoptr (JsonObject) object = json_object_new ();
  json_object_set_string_member (object, "device", device);
  json_object_set_string_member (object, "network", lb_job_get_network_name (cli->job));
  json_object_set_int_member (object, "steps", solving->steps);
  cli_count_results (outputs, segmentation, object);
  json_object_set_double_member (object, "seconds", solving->seconds);
  json_object_set_int_member (object, "device_bytes", (gint64) lb_job_get_device_bytes (cli->job));

  int objects = (int) json_object_get_int_member (object, "objects");
  if (objects == 0)
    cli_warn ("%s", has_start (cli) ? _ ("Warning: the contour vanished, so the result is empty.")
                                    : _ ("Warning: nothing was found, so the result is empty."));
  if (cli->json)
    cli_print_object (object);
  else
    cli_print (_ ("Objects: %d; pixels inside: %lld; steps: %lld; %.3f s on %s"), objects,
               (long long) json_object_get_int_member (object, "inside"),
               (long long) solving->steps, solving->seconds, device);
}

static gboolean
search_slide (Cli *cli, LbSegmentation *segmentation, double likeness, LbSolving *solving,
              GError **error)
{
  g_autoptr (GTimer) timer = g_timer_new ();
  g_auto (LbFinding) finding = { .likeness = likeness };
  LbSlideSearch search = { &finding,
                           .scale = lb_region_choice_get_search_scale (cli->region, segmentation) };
  gboolean is_found = lb_segmentation_find_on_slide (segmentation, &search, cli->job, error);
  solving->seconds = g_timer_elapsed (timer, NULL);
  return is_found;
}

static gboolean
outline (Cli *cli, LbSegmentation *segmentation, double likeness, LbSolving *solving,
         GError **error)
{
  if (segmentation->footprints != NULL)
    return search_slide (cli, segmentation, likeness, solving, error);

  gboolean finds = cli_has (cli, "find"), links = finds && solving->tracks;
  if (has_start (cli)
      && (!check_marked (cli, segmentation, error)
          || (!links && !lb_segmentation_solve_full (segmentation, solving, cli->job, error))))
    return FALSE;
  if (!finds)
    return TRUE;

  g_autoptr (GTimer) timer = g_timer_new ();
  gboolean is_found = links ? lb_segmentation_find_tracks_full (segmentation, likeness,
                                                                solving->drops_phi, cli->job, error)
                            : lb_segmentation_find (segmentation, likeness, cli->job, error);
  solving->seconds += g_timer_elapsed (timer, NULL);
  return is_found;
}

static gboolean
run_segment (Cli *cli, GError **error)
{
  double likeness;
  g_autoptr (LbOperation) model =
      parse_likeness (cli, &likeness, error) && cli_allow_network (cli, LB_NETWORK_AUTO, error)
          ? check_usage (cli, error)
          : NULL;
  g_autoptr (LbSegmentation) segmentation = model ? open_image (cli, error) : NULL;
  if (segmentation == NULL)
    return FALSE;

  LbSolving solving = { .tracks = cli_has (cli, "track"), .drops_phi = !cli_has (cli, "phi") };
  LbOutputs outputs =
      cli_outputs (cli, solving.tracks ? LB_ALL_TIME_POINTS : segmentation->settings.time_point);
  lb_segmentation_set_model (segmentation, model);
  if (!cli_check_results (cli, &outputs, segmentation, error)
      || !import_flag (cli, segmentation, "labels", LB_ROLE_LABELS, error)
      || !import_flag (cli, segmentation, "seeds", LB_ROLE_SEEDS, error)
      || !import_flag (cli, segmentation, "init", LB_ROLE_INIT, error)
      || !outline (cli, segmentation, likeness, &solving, error)
      || !cli_write_results (cli, &outputs, segmentation, error))
    return FALSE;

  report (cli, &outputs, segmentation, &solving);
  return TRUE;
}

static const CliFlag segment_flags[] = {
  { "seeds", "SEEDS",
    N_ ("The strokes, as an image: 0 is unpainted, 1 and up are objects, and the type’s largest "
        "value is background") },
  { "init", "MASK", N_ ("A first contour, such as a box or an old mask") },
  { "labels", "OLD",
    N_ ("Objects that exist already. They change only near strokes that disagree with them") },
  { "output", "OUT", N_ ("A file to write, in the format of its ending; may repeat"), 'o' },
  { "model", "MODEL", N_ ("The model: auto (the default) or drlse") },
  { "find", NULL, N_ ("Then add every other object like those; with none, whatever recurs") },
  { "likeness", "X",
    N_ ("How alike they must be, from 0 to 1; a higher one finds fewer (default 0.5)") },
  { "network", "USE",
    N_ ("auto (the default) uses the network if its weights are here; on fails without them; "
        "off") },
  { "split", NULL, N_ ("Make each connected stroke an object of its own") },
  { "track", NULL, N_ ("Take a stack as a time series, each result starting the next") },
  { "phi", "OUT", N_ ("Also write the level set function, as 32-bit floats") },
  { NULL },
};

const CliCommand cli_segment_command = {
  .name = "segment",
  .synopsis = "IMAGE [--seeds SEEDS] [--init MASK] [--labels OLD] [--find] -o OUT...",
  .summary = N_ ("Outline the objects that strokes or a first contour mark"),
  .min_operands = 1,
  .max_operands = 1,
  .flags = segment_flags,
  .operations = (const char *const[]){ "auto", "drlse", NULL },
  .run = run_segment,
};
