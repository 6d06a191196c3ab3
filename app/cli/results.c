#include "results.h"

#include "analysis/pixel-counts.h"
#include "io/export/export.h"

gboolean
cli_check_result_endings (const char *const *outputs, GError **error)
{
  for (; *outputs != NULL; outputs++)
    if (!lb_is_project_ending (*outputs) && !lb_export_check_ending (*outputs, error))
      return cli_blame_usage (error);
  return TRUE;
}

gboolean
cli_check_results_fit (const char *const *outputs, LbExtent extent, int n_time_points,
                       GError **error)
{
  for (; *outputs != NULL; outputs++)
    if (!lb_is_project_ending (*outputs)
        && !lb_export_check_fits (*outputs, extent, n_time_points, error))
      return FALSE;
  return TRUE;
}

gboolean
cli_wants_project (Cli *cli)
{
  for (const char *const *path = cli_values (cli, "output"); *path != NULL; path++)
    if (lb_is_project_ending (*path))
      return TRUE;
  return FALSE;
}

void
cli_note_choices (Cli *cli, LbProject *project)
{
  if (cli->channel >= 0)
    project->channel = cli->channel;
  lb_segmentation_override_spacing (project->segmentation, &project->info.geometry, cli->spacing,
                                    *cli->unit ? cli->unit : NULL);
}

gboolean
cli_stage_results (Cli *cli, LbStaging *staging, const LbProject *project, int first, int count,
                   LbImage *image, GError **error)
{
  const LbSegmentation *segmentation = project->segmentation;
  g_autofree LbTileMap **labels = g_new (LbTileMap *, count);
  for (int i = 0; i < count; i++)
    labels[i] = segmentation->time_points[first + i]->maps[LB_MAP_LABELS];

  LbGeometry geometry = lb_segmentation_geometry (segmentation, &project->info.geometry);
  LbExport export = { .labels = labels,
                      .n_time_points = count,
                      .objects = segmentation->objects,
                      .image = image,
                      .geometry = &geometry,
                      .image_path = project->image_path,
                      .may_replace_image = cli_has (cli, "force") };
  for (const char *const *path = cli_values (cli, "output"); *path != NULL; path++)
    if (lb_is_project_ending (*path) ? !lb_project_stage (project, staging, *path, NULL, error)
                                     : !lb_export_stage (&export, staging, *path, cli->job, error))
      return FALSE;
  return TRUE;
}

void
cli_count_results (const LbSegmentation *segmentation, int first, int count, JsonObject *report)
{
  g_autoptr (GHashTable) objects = g_hash_table_new (NULL, NULL);
  guint64 inside = 0;
  for (int t = first; t < first + count; t++)
    {
      g_autoptr (GArray) counts =
          lb_labels_count (segmentation->time_points[t]->maps[LB_MAP_LABELS]);
      for (guint i = 0; i < counts->len; i++)
        {
          inside += g_array_index (counts, LbCount, i).pixels;
          g_hash_table_add (objects, GUINT_TO_POINTER (g_array_index (counts, LbCount, i).label));
        }
    }
  json_object_set_int_member (report, "inside", (gint64) inside);
  json_object_set_int_member (report, "objects", g_hash_table_size (objects));
}
