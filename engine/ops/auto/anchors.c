#include "ops/auto/anchors.h"

#include "ops/auto/paths.h"

#include <math.h>

/* A stray part is at most this share of its stroke, and this much less like it, in log odds. */
#define STRAY_SHARE 0.3F
#define STRAY_DROP 1.2F
/* A heart is the nodes that score at least this share of their piece's best. */
#define HEART_SHARE 0.75F

/* Lists the nodes that touch @first through nodes of its mark, and returns their count. */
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
        if (!seen[other] && graph->nodes[other].mark == graph->nodes[first].mark)
          {
            seen[other] = TRUE;
            members[count++] = other;
          }
      }
  return count;
}

/* @odds says how much more a node looks like its kind of stroke than like the other side. */
static void
trim_stroke (LbAutoGraph *graph, const int *members, int count, const float *odds)
{
  float painted = 0, mean = 0, strayed = 0;

  for (int i = 0; i < count; i++)
    {
      painted += graph->nodes[members[i]].painted;
      mean += graph->nodes[members[i]].painted * odds[members[i]];
    }
  float limit = MIN (mean / painted - STRAY_DROP, 0);
  for (int i = 0; i < count; i++)
    strayed += odds[members[i]] < limit ? graph->nodes[members[i]].painted : 0;
  for (int i = 0; i < count && strayed <= STRAY_SHARE * painted; i++)
    if (odds[members[i]] < limit)
      graph->nodes[members[i]].mark = 0;
}

void
lb_auto_drop_strays (LbAutoGraph *graph, const LbAutoLooks *looks)
{
  const gsize n = graph->n_nodes;
  g_autofree float *weight = g_new (float, 4 * n);
  float *object = weight + n, *background = object + n, *odds = background + n;
  g_autofree guint8 *seen = g_new0 (guint8, n);
  g_autofree int *members = g_new (int, n);

  LB_AUTO_FOR_NODES (graph, i)
    weight[i] = graph->nodes[i].mark > 0 ? graph->nodes[i].painted : 0;
  lb_auto_looks_density (looks, weight, object);
  LB_AUTO_FOR_NODES (graph, i)
    weight[i] = graph->nodes[i].mark < 0 ? graph->nodes[i].painted : 0;
  lb_auto_looks_density (looks, weight, background);
  LB_AUTO_FOR_NODES (graph, i)
    weight[i] = graph->nodes[i].volume;
  lb_auto_looks_density (looks, weight, odds);
  LB_AUTO_FOR_NODES (graph, i)
    odds[i] = graph->nodes[i].mark > 0 ? object[i] - odds[i] : background[i] - object[i] + 1;

  LB_AUTO_FOR_NODES (graph, i)
    if (graph->nodes[i].mark != 0 && !seen[i])
      trim_stroke (graph, members, collect_stroke (graph, i, seen, members), odds);
}

/* How far each node is from the outline of its piece, or the frame. */
static void
measure_depth (const LbAutoGraph *graph, float *depth)
{
  LB_AUTO_FOR_NODES (graph, i)
    {
      const LbAutoNode *node = &graph->nodes[i];
      gboolean outermost = node->started < 1 || node->frame > 0;

      LB_AUTO_FOR_EDGES (graph, i, edge)
        outermost |= graph->nodes[graph->to[edge]].piece != node->piece;
      depth[i] = outermost ? node->started * node->width / 2 : LB_AUTO_UNREACHED;
    }
  lb_auto_find_paths (graph, graph->length, LB_AUTO_PATH_SUM, depth, NULL, NULL);
}

/* Notes which pieces hold a stroke of their own, and measures the way to the strokes that
 * contradict one: those of the background or another object. */
static void
find_contradictions (const LbAutoGraph *graph, guint8 *has_own, guint8 *has_other, float *distance)
{
  LB_AUTO_FOR_NODES (graph, i)
    {
      const LbAutoNode *node = &graph->nodes[i];
      gboolean is_own =
          node->mark > 0 && graph->strokes[node->mark].label == graph->strokes[node->piece].label;
      gboolean is_other = node->mark != 0 && !is_own && node->started > 0.5F;

      has_own[node->piece] |= is_own;
      has_other[node->piece] |= is_other;
      distance[i] = is_other ? 0 : LB_AUTO_UNREACHED;
    }
  lb_auto_find_paths (graph, graph->length, LB_AUTO_PATH_SUM, distance, NULL, NULL);
}

void
lb_auto_mark_hearts (LbAutoGraph *graph, const LbAutoLooks *looks)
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
    weight[i] = graph->nodes[i].started * graph->nodes[i].volume * depth[i];
  lb_auto_looks_density (looks, weight, score);
  LB_AUTO_FOR_NODES (graph, i)
    weight[i] =
        (1 - graph->nodes[i].started + 0.1F * graph->nodes[i].frame) * graph->nodes[i].width;
  lb_auto_looks_density (looks, weight, outside);

  LB_AUTO_FOR_NODES (graph, i)
    {
      const LbAutoNode *node = &graph->nodes[i];
      float chance = 1 / (1 + expf (outside[i] - score[i]));

      score[i] = node->mark != 0
                     ? 0
                     : chance * chance * sqrtf (depth[i]) * (has_other[node->piece] ? apart[i] : 1);
      best[node->piece] = MAX (best[node->piece], score[i]);
    }
  LB_AUTO_FOR_NODES (graph, i)
    {
      LbAutoNode *node = &graph->nodes[i];

      if (node->piece > 0 && node->mark == 0 && !has_own[node->piece]
          && score[i] >= HEART_SHARE * best[node->piece])
        {
          node->mark = node->piece;
          node->painted = node->volume;
        }
      /* A contradicted piece is known to be wrong, so its outline is no cue. */
      if (has_other[node->piece])
        node->started = 0;
    }
}
