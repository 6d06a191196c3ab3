/* Lets train.py read the cues of the automatic model, and try weights without a rebuild. */
#include "ops/auto/judge.h"
#include "ops/auto/patch.h"
#include "ops/auto/plan.h"

/* train.py mirrors this. */
typedef struct
{
  int origin[3], end[3], factor[3], size[3];
  int n_nodes, n_first_cues, n_cues;
  const gint32 *node_at;
  const float *table;
  LbAutoGraph *graph;
  LbAutoCues *cues;
} LbStudy;

LB_PUBLIC gboolean lb_study_open (LbStudy *study, LbModel *model, LbImage *image, int layout,
                                  GError **error);
LB_PUBLIC void lb_study_close (LbStudy *study);
LB_PUBLIC void lb_study_read_marks (LbStudy *study, gint32 *marks);
LB_PUBLIC void lb_study_revise (LbStudy *study, const float *verdict);
LB_PUBLIC void lb_study_use_weights (const LbAutoWeights *weights);

/* Takes the cues of the first window. */
gboolean
lb_study_open (LbStudy *study, LbModel *model, LbImage *image, int layout, GError **error)
{
  g_auto (LbProblem) problem = { 0 };
  LbAutoMarks marks;
  LbAutoPlan plan;
  LbAutoGrid window;

  if (!lb_model_make_problem (model, image, &problem, error))
    return FALSE;
  lb_auto_marks_init (&marks, &problem);
  lb_auto_plan_init (&plan, &problem, &marks);
  g_array_unref (lb_auto_plan_take (&plan, &window));
  g_autoptr (LbJob) job = lb_job_new (lb_device_get_cpu ());
  g_autoptr (LbAutoPatch) patch = lb_auto_patch_new (job, image, &marks, &window, error);
  lb_auto_plan_clear (&plan);
  lb_auto_marks_clear (&marks);
  if (patch == NULL)
    return FALSE;

  memcpy (study, &window, G_STRUCT_OFFSET (LbAutoGrid, pitch));
  study->graph = lb_auto_graph_new (&patch->raster, layout % LB_AUTO_LAYOUTS);
  study->cues = lb_auto_cues_new (study->graph);
  for (int group = 0; group < LB_AUTO_GROUPS; group++)
    lb_auto_cues_gather (study->cues, group);
  study->n_nodes = study->graph->n_nodes;
  study->n_first_cues = LB_AUTO_FIRST_CUES;
  study->n_cues = LB_AUTO_CUES;
  study->node_at = study->graph->node_at;
  study->table = lb_auto_cues_get_table (study->cues);
  return TRUE;
}

void
lb_study_close (LbStudy *study)
{
  lb_auto_cues_free (study->cues);
  lb_auto_graph_free (study->graph);
}

void
lb_study_read_marks (LbStudy *study, gint32 *marks)
{
  LB_AUTO_FOR_NODES (study->graph, i)
    marks[i] = study->graph->nodes[i].mark;
}

void
lb_study_revise (LbStudy *study, const float *verdict)
{
  lb_auto_cues_set_verdict (study->cues, verdict);
  for (int group = 0; group < LB_AUTO_GROUPS; group++)
    lb_auto_cues_revise (study->cues, group);
}

void
lb_study_use_weights (const LbAutoWeights *weights)
{
  lb_auto_weights = weights;
}
