#include "ops/auto/seeds.h"

#include "ops/auto/paths.h"

#include <math.h>

/* A stray part is at most this share of its stroke, and this much less like it, in log odds. */
#define STRAY_SHARE 0.3F
#define STRAY_DROP 1.2F
/* A mask's seeds are the nodes that score at least this share of their mask's best. */
#define SEED_SHARE 0.75F

/* Lists the nodes that touch @first through nodes of its seed, and returns their count. */
static int
collect_stroke (const LbAutoGraph *graph, int first, guint8 *seen, int *members)
{
  int count = 0;

  members[count++] = first;
  seen[first] = TRUE;
  for (int next = 0; next < count; next++)
    LB_AUTO_FOR_EDGES (graph, members[next], edge)
      {
        int other = graph->to[edge];
        if (!seen[other] && graph->nodes[other].seed == graph->nodes[first].seed)
          {
            seen[other] = TRUE;
            members[count++] = other;
          }
      }
  return count;
}

/* @logits says how much more a node resembles its kind of stroke than the other side. */
static void
trim_stroke (LbAutoGraph *graph, const int *members, int count, const float *logits)
{
  float painted = 0, mean = 0, strayed = 0;

  for (int i = 0; i < count; i++)
    {
      painted += graph->nodes[members[i]].painted;
      mean += graph->nodes[members[i]].painted * logits[members[i]];
    }
  float limit = MIN (mean / painted - STRAY_DROP, 0);
  for (int i = 0; i < count; i++)
    strayed += logits[members[i]] < limit ? graph->nodes[members[i]].painted : 0;
  for (int i = 0; i < count && strayed <= STRAY_SHARE * painted; i++)
    if (logits[members[i]] < limit)
      graph->nodes[members[i]].seed = 0;
}

void
lb_auto_drop_stray_seeds (LbAutoGraph *graph, const LbAutoAppearance *appearance)
{
  const gsize n = graph->n_nodes;
  g_autofree float *weight = g_new (float, 4 * n);
  float *object = weight + n, *background = object + n, *logits = background + n;
  g_autofree guint8 *seen = g_new0 (guint8, n);
  g_autofree int *members = g_new (int, n);

  LB_AUTO_FOR_NODES (graph, i)
    weight[i] = graph->nodes[i].seed > 0 ? graph->nodes[i].painted : 0;
  lb_auto_appearance_density (appearance, weight, object);
  LB_AUTO_FOR_NODES (graph, i)
    weight[i] = graph->nodes[i].seed < 0 ? graph->nodes[i].painted : 0;
  lb_auto_appearance_density (appearance, weight, background);
  LB_AUTO_FOR_NODES (graph, i)
    weight[i] = graph->nodes[i].volume;
  lb_auto_appearance_density (appearance, weight, logits);
  LB_AUTO_FOR_NODES (graph, i)
    logits[i] = graph->nodes[i].seed > 0 ? object[i] - logits[i] : background[i] - object[i] + 1;

  LB_AUTO_FOR_NODES (graph, i)
    if (graph->nodes[i].seed != 0 && !seen[i])
      trim_stroke (graph, members, collect_stroke (graph, i, seen, members), logits);
}

/* How far each node is from the outline of its mask, or the border. */
static void
measure_depth (const LbAutoGraph *graph, float *depth)
{
  LB_AUTO_FOR_NODES (graph, i)
    {
      const LbAutoNode *node = &graph->nodes[i];
      gboolean outermost = node->in_mask < 1 || node->border > 0;

      LB_AUTO_FOR_EDGES (graph, i, edge)
        outermost |= graph->nodes[graph->to[edge]].mask != node->mask;
      depth[i] = outermost ? node->in_mask * node->width / 2 : LB_AUTO_UNREACHED;
    }
  lb_auto_find_paths (graph, graph->length, LB_AUTO_PATH_SUM, depth, NULL, NULL);
}

/* Notes which masks hold a stroke of their own, and measures the way to the strokes that
 * contradict one: those of the background or another object. */
static void
find_contradictions (const LbAutoGraph *graph, guint8 *has_own, guint8 *has_other, float *distance)
{
  LB_AUTO_FOR_NODES (graph, i)
    {
      const LbAutoNode *node = &graph->nodes[i];
      gboolean is_own =
          node->seed > 0 && graph->strokes[node->seed].label == graph->strokes[node->mask].label;
      gboolean is_other = node->seed != 0 && !is_own && node->in_mask > 0.5F;

      has_own[node->mask] |= is_own;
      has_other[node->mask] |= is_other;
      distance[i] = is_other ? 0 : LB_AUTO_UNREACHED;
    }
  lb_auto_find_paths (graph, graph->length, LB_AUTO_PATH_SUM, distance, NULL, NULL);
}

void
lb_auto_seed_masks (LbAutoGraph *graph, const LbAutoAppearance *appearance)
{
  const gsize n = graph->n_nodes;
  g_autofree float *weight = g_new (float, 5 * n);
  float *depth = weight + n, *score = depth + n, *outside = score + n, *apart = outside + n;
  g_autofree float *best = g_new0 (float, graph->n_strokes + 1);
  g_autofree guint8 *has_own = g_new0 (guint8, graph->n_strokes + 1);
  g_autofree guint8 *has_other = g_new0 (guint8, graph->n_strokes + 1);

  measure_depth (graph, depth);
  find_contradictions (graph, has_own, has_other, apart);
  LB_AUTO_FOR_NODES (graph, i)
    weight[i] = graph->nodes[i].in_mask * graph->nodes[i].volume * depth[i];
  lb_auto_appearance_density (appearance, weight, score);
  LB_AUTO_FOR_NODES (graph, i)
    weight[i] =
        (1 - graph->nodes[i].in_mask + 0.1F * graph->nodes[i].border) * graph->nodes[i].width;
  lb_auto_appearance_density (appearance, weight, outside);

  LB_AUTO_FOR_NODES (graph, i)
    {
      const LbAutoNode *node = &graph->nodes[i];
      float probability = 1 / (1 + expf (outside[i] - score[i]));

      score[i] = node->seed != 0 ? 0
                                 : probability * probability * sqrtf (depth[i])
                                       * (has_other[node->mask] ? apart[i] : 1);
      best[node->mask] = MAX (best[node->mask], score[i]);
    }
  LB_AUTO_FOR_NODES (graph, i)
    {
      LbAutoNode *node = &graph->nodes[i];

      if (node->mask > 0 && node->seed == 0 && !has_own[node->mask]
          && score[i] >= SEED_SHARE * best[node->mask])
        {
          node->seed = node->mask;
          node->painted = node->volume;
        }
      /* A contradicted mask is known to be wrong, so its outline tells nothing. */
      if (has_other[node->mask])
        node->in_mask = 0;
    }
}
