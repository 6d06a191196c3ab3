/* Lets study.py read the features of the automatic model, and try weights without a rebuild. */
#include "ops/auto/context-features.h"
#include "ops/auto/crop.h"
#include "ops/auto/plan.h"
#include "ops/auto/stroke-features.h"
#include "ops/auto/weights.h"

/* study.py mirrors this. */
typedef struct
{
  int origin[3], end[3], factor[3], size[3];
  int n_nodes, n_stroke_features, n_features;
  const gint32 *node_at;
  const float *table;
  LbAutoGraph *graph;
  LbAutoFeatures *features;
} LbStudy;

LB_PUBLIC gboolean lb_study_open (LbStudy *study, LbModel *model, LbImage *image, int partition,
                                  GError **error);

LB_PUBLIC void lb_study_read_seeds (LbStudy *study, gint32 *seeds);
LB_PUBLIC void lb_study_add_context (LbStudy *study, const float *logits);
LB_PUBLIC void lb_study_use_weights (int partition, const LbAutoWeights *weights);

/* Takes the features of the first crop. They last as long as the process. */
gboolean
lb_study_open (LbStudy *study, LbModel *model, LbImage *image, int partition, GError **error)
{
  g_auto (LbProblem) problem = { 0 };
  LbAutoPrompts prompts;
  LbAutoClipping clipping[LB_MAX_CHANNELS];
  LbAutoPlan plan;
  LbAutoGrid grid;

  lb_auto_find_clipping (image, clipping);
  if (!lb_model_make_problem (model, image, &problem, error)
      || !lb_auto_prompts_init (&prompts, &problem, error))
    return FALSE;

  lb_auto_plan_init (&plan, &problem, &prompts, lb_box_whole (image->info.extent));
  g_array_unref (lb_auto_plan_take (&plan, &grid));
  g_autoptr (LbJob) job = lb_job_new (lb_device_get_cpu ());
  g_autoptr (LbAutoCrop) crop =
      lb_auto_crop_new (image, clipping, &prompts, &grid, lb_device_get_cpu (), NULL, error);
  lb_auto_plan_clear (&plan);
  lb_auto_prompts_clear (&prompts);
  if (crop == NULL)
    return FALSE;
  lb_auto_crop_sample (crop, lb_job_get_queue (job));
  if (!lb_job_wait (job, error))
    return FALSE;
  lb_auto_raster_measure (&crop->raster);

  memcpy (study, &grid, G_STRUCT_OFFSET (LbAutoGrid, pitch));
  study->graph = lb_auto_graph_new (&crop->raster, partition % LB_AUTO_PARTITIONS, NULL);
  study->features = lb_auto_features_new (study->graph);
  lb_auto_add_stroke_features (study->features);
  study->n_nodes = study->graph->n_nodes;
  study->n_stroke_features = LB_AUTO_STROKE_FEATURES;
  study->n_features = LB_AUTO_FEATURES;
  study->node_at = study->graph->node_at;
  study->table = study->features->table;
  return TRUE;
}

void
lb_study_read_seeds (LbStudy *study, gint32 *seeds)
{
  LB_AUTO_FOR_NODES (study->graph, i)
    seeds[i] = study->graph->nodes[i].seed;
}

void
lb_study_add_context (LbStudy *study, const float *logits)
{
  lb_auto_add_context_features (study->features, logits);
}

void
lb_study_use_weights (int partition, const LbAutoWeights *weights)
{
  static LbAutoWeights tried[LB_AUTO_ROUNDS];

  lb_auto_weights[partition] = memcpy (tried, weights, sizeof tried);
}
