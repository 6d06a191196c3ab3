#include "ops/auto/feature-table.h"

float *
lb_auto_measure_from (const LbAutoFeatures *features, Source source, const float *cost,
                      LbAutoPathKind kind, int *origin, int *order)
{
  const LbAutoGraph *graph = features->graph;
  float *distance = new_node_values (graph);

  LB_AUTO_FOR_NODES (graph, i)
    {
      gint32 seed = graph->nodes[i].seed;
      gboolean starts =
          source == FROM_OBJECT
              ? seed > 0
              : seed == LB_AUTO_BACKGROUND || (source == FROM_REMOTE && features->remote[i] > 0);

      distance[i] = starts ? 0 : LB_AUTO_UNREACHED;
    }
  lb_auto_find_paths (graph, cost, kind, distance, origin, order);
  return distance;
}

void
lb_auto_add_outlines (LbAutoFeatures *features, const int *order, const gint32 *owner,
                      const float *strength)
{
  float *better = add_row (features), *passed = add_row (features);

  lb_auto_rate_outlines (features->graph, order, owner, strength, passed, better);
  LB_AUTO_FOR_NODES (features->graph, i)
    better[i] = squash (6 * (better[i] - passed[i]));
}

void
lb_auto_add_paths (LbAutoFeatures *features, const float *cost, LbAutoPathKind kind,
                   const float *strength)
{
  const LbAutoGraph *graph = features->graph;
  g_autofree int *origin = g_new (int, graph->n_nodes);
  g_autofree int *order = g_new (int, graph->n_nodes);
  g_autofree float *object =
      lb_auto_measure_from (features, FROM_OBJECT, cost, kind, origin, order);
  g_autofree float *background =
      lb_auto_measure_from (features, FROM_BACKGROUND, cost, kind, NULL, NULL);
  g_autofree float *remote = lb_auto_measure_from (features, FROM_REMOTE, cost, kind, NULL, NULL);
  float *to_background = add_row (features), *to_remote = add_row (features),
        *far = add_row (features);

  LB_AUTO_FOR_NODES (graph, i)
    {
      to_background[i] = features->has_background ? balance (background[i], object[i]) : 0;
      to_remote[i] = balance (remote[i], object[i]);
      far[i] = balance (object[i], remote[origin[i]]);
      origin[i] = MAX (graph->nodes[origin[i]].seed, 0);
    }
  lb_auto_add_outlines (features, order, origin, strength);
}

void
lb_auto_add_paths_over_probability (LbAutoFeatures *features, const float *probability)
{
  const LbAutoGraph *graph = features->graph;
  g_autofree float *cost = new_edge_values (graph);
  g_autofree float *strength = new_edge_values (graph);

  LB_AUTO_FOR_NODES (graph, i)
    LB_AUTO_FOR_EDGES (graph, i, edge)
      {
        float change = fabsf (probability[i] - probability[graph->to[edge]]);

        cost[edge] = change + 0.03F * features->strength[edge] + 0.002F;
        strength[edge] = sqrtf (change * features->strength[edge]);
      }
  lb_auto_add_paths (features, cost, LB_AUTO_PATH_SUM, strength);
}

float *
lb_auto_new_conductance (const LbAutoFeatures *features)
{
  const LbAutoGraph *graph = features->graph;
  float *conductance = new_edge_values (graph);

  LB_AUTO_FOR_NODES (graph, i)
    LB_AUTO_FOR_EDGES (graph, i, edge)
      {
        float open = expf (-7 * features->strength[edge]);

        conductance[edge] = open * graph->contact[edge] / graph->length[edge];
      }
  return conductance;
}

float
lb_auto_fit_fall (const LbAutoGraph *graph, int inner, int outer, const void *data)
{
  const float *values = data;

  return squash (values[inner] - values[outer]);
}

float
lb_auto_fit_change (const LbAutoGraph *graph, int inner, int outer, const void *data)
{
  const LbAutoFeatures *features = data;

  return squash (sqrtf (lb_auto_distance2 (graph->nodes[inner].descriptor,
                                           graph->nodes[outer].descriptor, LB_AUTO_DESCRIPTOR))
                 / (2 * features->contrast));
}

void
lb_auto_add_star (LbAutoFeatures *features, LbAutoStarFit fit, const void *data, float toll)
{
  float *inside = add_row (features), *trusted = add_row (features);

  lb_auto_stars_trace (features->stars, fit, data, toll, inside, trusted);
  LB_AUTO_FOR_NODES (features->graph, i)
    trusted[i] *= 2 * inside[i] - 1;
}

void
lb_auto_add_star_over_probability (LbAutoFeatures *features, const float *probability)
{
  g_autofree float *values = new_node_values (features->graph);

  LB_AUTO_FOR_NODES (features->graph, i)
    values[i] = 3 * probability[i];
  lb_auto_add_star (features, lb_auto_fit_fall, values, 0);
}

void
lb_auto_measure_depth (const LbAutoFeatures *features, const float *share, float *depth)
{
  const LbAutoGraph *graph = features->graph;
  g_autofree float *deepest = g_new0 (float, graph->n_strokes + 1);

  LB_AUTO_FOR_NODES (graph, i)
    {
      depth[i] = LB_AUTO_UNREACHED;
      LB_AUTO_FOR_EDGES (graph, i, edge)
        if ((share[i] > 0.5F) != (share[graph->to[edge]] > 0.5F))
          depth[i] = MIN (depth[i], graph->length[edge] / 2);
    }
  lb_auto_find_paths (graph, graph->length, LB_AUTO_PATH_SUM, depth, NULL, NULL);
  LB_AUTO_FOR_NODES (graph, i)
    if (share[i] > 0.5F)
      deepest[features->owner[i]] = MAX (deepest[features->owner[i]], depth[i]);
  LB_AUTO_FOR_NODES (graph, i)
    depth[i] = deepest[features->owner[i]] > 0
                   ? squash ((share[i] > 0.5F ? 3 : -3) * depth[i] / deepest[features->owner[i]])
                   : 0;
}

void
lb_auto_fill_group (const LbAutoFeatures *features, const LbAutoGroup *groups, int group,
                    int end_row)
{
  LbAutoFeatures own = *features;

  for (int later = group + 1; later < LB_AUTO_GROUPS; later++)
    end_row -= groups[later].n_rows;
  own.n_rows = end_row - groups[group].n_rows;
  groups[group].add (&own);
  g_assert (own.n_rows == end_row);
}
