#include "results.h"

#include "project/data-set.h"
#include "project/project.h"
#include "segmentation/edits.h"
#include "segmentation/import.h"

static gboolean
wants_project (Cli *cli)
{
  for (const char *const *path = cli_values (cli, "output"); *path != NULL; path++)
    if (lb_is_project_ending (*path))
      return TRUE;
  return FALSE;
}

/* Labels of a single time point lie on the one that --frame names, and only that is exported. */
static LbSegmentation *
read_labels_on_image (Cli *cli, const char *path, const char *image_path, GError **error)
{
  g_autoptr (LbSegmentation) segmentation = cli_open_image (
      cli, image_path,
      lb_is_object_file (path) ? lb_segmentation_open_choice : lb_segmentation_open_pixels, error);
  g_autoptr (LbImport) import = segmentation
                                    ? lb_segmentation_read_map (segmentation, path, LB_ROLE_LABELS,
                                                                LB_IMPORT_AS_SAVED, cli->job, error)
                                    : NULL;
  if (import == NULL)
    return NULL;

  /* A file of names alone describes the image, which is then the labels. */
  if (import->labels->len == 0 && import->footprints == NULL
      && !lb_segmentation_import_file (segmentation, image_path, LB_ROLE_LABELS, LB_IMPORT_AS_SAVED,
                                       cli->job, error))
    return NULL;
  if (import->labels->len == 1)
    cli->time_point = MAX (cli->time_point, 0);
  return lb_segmentation_set_frame (segmentation, MAX (cli->time_point, 0), error)
                 && lb_segmentation_merge (segmentation, import, LB_ROLE_LABELS, 0, error)
             ? g_steal_pointer (&segmentation)
             : NULL;
}

static gboolean
apply_region (Cli *cli, LbSegmentation *segmentation, GError **error)
{
  if (!lb_region_choice_is_set (cli->region)
      || (!lb_is_object_file (cli->operands[0])
          && lb_segmentation_take_as_region (segmentation, cli->region)))
    return TRUE;
  g_autoptr (LbSegmentation) part =
      lb_segmentation_crop (segmentation, cli->region, cli->job, error);
  if (part != NULL)
    lb_segmentation_take_over (segmentation, part);
  return part != NULL;
}

static LbSegmentation *
read_source (Cli *cli, GError **error)
{
  const char *path = cli->operands[0], *image_path = cli_value (cli, "image");
  if (lb_looks_like_project (path))
    return lb_project_read (path, image_path, NULL, cli->job, error);
  if (wants_project (cli) && !cli_require (cli, "image", error))
    return NULL;
  return image_path ? read_labels_on_image (cli, path, image_path, error)
                    : lb_segmentation_read_labels (path, cli->job, error);
}

/* Further sources bring more objects, or names for those that there are. */
static gboolean
add_sources (Cli *cli, LbSegmentation *segmentation, GError **error)
{
  for (char **path = cli->operands + 1; *path != NULL; path++)
    if (!lb_segmentation_import_file (segmentation, *path, LB_ROLE_LABELS, LB_IMPORT_RENUMBER,
                                      cli->job, error))
      return FALSE;
  return TRUE;
}

static gboolean
keep_chosen (Cli *cli, LbSegmentation *segmentation, GError **error)
{
  if (!cli_has (cli, "only"))
    return TRUE;

  g_auto (GStrv) numbers = g_strsplit (cli_value (cli, "only"), ",", -1);
  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  for (guint i = 0; i == 0 || numbers[i] != NULL; i++)
    {
      guint64 label;
      if (numbers[i] == NULL
          || !g_ascii_string_to_unsigned (numbers[i], 10, 1, G_MAXUINT32, &label, NULL))
        return cli_misuse (error, _ ("--only takes the numbers of objects, such as 1,3"));
      if (lb_object_list_find (segmentation->objects, (LbLabel) label) == NULL)
        return lb_fail (error, LB_ERROR_INVALID, _ ("“%s” has no object %s"), cli->operands[0],
                        numbers[i]);
      g_array_append_vals (labels, &(LbLabel){ (LbLabel) label }, 1);
    }
  lb_segmentation_keep_objects (segmentation, labels);
  return TRUE;
}

static gboolean
names_several_projects (Cli *cli)
{
  for (char **path = cli->operands; *path != NULL; path++)
    if (!lb_looks_like_project (*path))
      return FALSE;
  return cli->operands[1] != NULL;
}

static gboolean
apply_choices (gpointer cli, LbSegmentation *segmentation, GError **error)
{
  return cli_apply_choices (cli, segmentation, error) && apply_region (cli, segmentation, error);
}

static gboolean
export_data_set (Cli *cli, const char *const *paths, GError **error)
{
  if (cli_has (cli, "image"))
    return cli_misuse (error, _ ("--image cannot stand for the images of several projects"));
  if (cli_has (cli, "only"))
    return cli_misuse (error, _ ("--only cannot name the objects of several projects"));

  g_autoptr (LbDataSet) set = lb_data_set_new_for_projects ((const char *const *) cli->operands);
  set->selection = cli_outputs (cli, cli->time_point).selection;
  set->prepare = apply_choices;
  set->data = cli;
  if (!lb_data_set_write (set, paths, &(LbConsent){ .is_named = TRUE }, cli->job, error))
    return FALSE;

  if (cli->json)
    {
      g_autoptr (JsonObject) report = json_object_new ();
      json_object_set_int_member (report, "inside", (gint64) set->n_pixels);
      json_object_set_int_member (report, "objects", set->n_objects);
      cli_print_object (report);
    }
  return TRUE;
}

static gboolean
run_export (Cli *cli, GError **error)
{
  const char *const *paths = cli_values (cli, "output");
  if (!cli_require (cli, "output", error) || !cli_check_result_endings (paths, error)
      || !cli_check_outputs (cli, paths, error))
    return FALSE;
  if (names_several_projects (cli))
    return export_data_set (cli, paths, error);

  g_autoptr (LbSegmentation) segmentation = read_source (cli, error);
  LbOutputs outputs = cli_outputs (cli, cli->time_point);
  gboolean is_cropped = cli_has (cli, "image") && !lb_looks_like_project (cli->operands[0]);
  if (segmentation == NULL
      || !(is_cropped ? cli_apply_choices (cli, segmentation, error)
                      : apply_choices (cli, segmentation, error))
      || !add_sources (cli, segmentation, error) || !keep_chosen (cli, segmentation, error))
    return FALSE;

  if (!cli_write_results (cli, &outputs, segmentation, error))
    return FALSE;

  if (cli->json)
    {
      g_autoptr (JsonObject) report = json_object_new ();
      cli_count_results (&outputs, segmentation, report);
      cli_print_object (report);
    }
  return TRUE;
}

static const CliFlag export_flags[] = {
  { "output", "OUT", N_ ("A file to write, in the format of its ending; may repeat"), 'o' },
  { "image", "IMAGE", N_ ("The image that the labels lie on, for its values and its pixel size") },
  { "only", "N,...", N_ ("The numbers of the objects to write; the others are left out") },
  { NULL },
};

const CliCommand cli_export_command = {
  .name = "export",
  .synopsis = "SOURCE... [--image IMAGE] -o OUT...",
  .summary = N_ ("Turn labels or a project into outlines, tables, surfaces or other labels"),
  .min_operands = 1,
  .max_operands = G_MAXINT,
  .flags = export_flags,
  .run = run_export,
};
