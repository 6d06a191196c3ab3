#include "ops/auto/owners.h"

/* A stroke's core is the part of its share that lies at least this deep, of the deepest. */
#define CORE_DEPTH 0.85F

/* Narrow places cost more by @power of their width, so that fronts meet in them. */
static void
share_out (const LbAutoFeatures *features, const float *logits, const float *depth, int power,
           gint32 *owner)
{
  const LbAutoGraph *graph = features->graph;
  g_autofree float *cost = new_edge_values (graph);
  g_autofree float *distance = new_node_values (graph);
  g_autofree int *origin = g_new (int, graph->n_nodes);

  LB_AUTO_FOR_NODES (graph, i)
    {
      distance[i] = owner[i] > 0 ? 0 : LB_AUTO_UNREACHED;
      LB_AUTO_FOR_EDGES (graph, i, edge)
        {
          int other = graph->to[edge];
          float barrier = 0.1F + features->strength[edge] + (float) (logits[other] <= 0);

          cost[edge] = graph->length[edge] * barrier * barrier;
          for (int k = 0; k < power; k++)
            cost[edge] /= 2 + MIN (depth[i] + depth[other], 1e4F);
        }
    }
  lb_auto_find_paths (graph, cost, LB_AUTO_PATH_SUM, distance, origin, NULL);
  LB_AUTO_FOR_NODES (graph, i)
    owner[i] = owner[origin[i]];
}

void
lb_auto_find_owners (const LbAutoFeatures *features, const float *logits, gint32 *owner)
{
  const LbAutoGraph *graph = features->graph;
  g_autofree float *depth = new_node_values (graph);
  g_autofree float *deepest = g_new0 (float, graph->n_strokes + 1);

  LB_AUTO_FOR_NODES (graph, i)
    {
      depth[i] = logits[i] > 0 ? LB_AUTO_UNREACHED : 0;
      owner[i] = MAX (graph->nodes[i].seed, 0);
    }
  lb_auto_find_paths (graph, graph->length, LB_AUTO_PATH_SUM, depth, NULL, NULL);
  share_out (features, logits, depth, 1, owner);

  /* Starting again from the cores makes the result the same wherever in them the strokes lie. */
  LB_AUTO_FOR_NODES (graph, i)
    deepest[owner[i]] = MAX (deepest[owner[i]], depth[i]);
  LB_AUTO_FOR_NODES (graph, i)
    if (graph->nodes[i].seed <= 0
        && !(depth[i] > CORE_DEPTH * deepest[owner[i]] && deepest[owner[i]] < LB_AUTO_UNREACHED))
      owner[i] = 0;
  share_out (features, logits, depth, 3, owner);
}
