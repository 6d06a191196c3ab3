#include "ops/auto/feature-table.h"

#include "core/parallel.h"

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
    better[i] = lb_auto_squash (6 * (better[i] - passed[i]));
}

typedef struct
{
  LbAutoFeatures *features;
  const float *cost, *strength;
  LbAutoPathKind kind;
  int *origin;
  float *distances[3]; /* by source */
} Search;

static void
search_from (gpointer data, gsize source, gsize end)
{
  Search *search = data;
  const LbAutoGraph *graph = search->features->graph;
  gboolean is_object = source == FROM_OBJECT;
  g_autofree int *order = is_object ? g_new (int, 2 * (gsize) graph->n_nodes) : NULL;

  search->distances[source] =
      lb_auto_measure_from (search->features, source, search->cost, search->kind,
                            is_object ? search->origin : NULL, order);
  if (!is_object)
    return;

  gint32 *owner = order + graph->n_nodes;
  LB_AUTO_FOR_NODES (graph, i)
    owner[i] = MAX (graph->nodes[search->origin[i]].seed, 0);
  lb_auto_add_outlines (search->features, order, owner, search->strength);
}

void
lb_auto_add_paths (LbAutoFeatures *features, const float *cost, LbAutoPathKind kind,
                   const float *strength)
{
  const LbAutoGraph *graph = features->graph;
  g_autofree int *origin = g_new (int, graph->n_nodes);
  float *to_background = add_row (features), *to_remote = add_row (features),
        *far = add_row (features);
  Search search = { features, cost, strength, kind, origin };

  lb_parallel_for (G_N_ELEMENTS (search.distances), 1, search_from, &search);
  g_autofree float *object = search.distances[FROM_OBJECT];
  g_autofree float *background = search.distances[FROM_BACKGROUND];
  g_autofree float *remote = search.distances[FROM_REMOTE];
  LB_AUTO_FOR_NODES (graph, i)
    {
      to_background[i] = features->has_background ? balance (background[i], object[i]) : 0;
      to_remote[i] = balance (remote[i], object[i]);
      far[i] = balance (object[i], remote[origin[i]]);
    }
}

static void
add_paths_over_probability (LbAutoFeatures *features)
{
  const LbAutoGraph *graph = features->graph;
  const float *probability = features->probability;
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

static void
add_star_over_probability (LbAutoFeatures *features)
{
  g_autofree float *values = new_node_values (features->graph);

  LB_AUTO_FOR_NODES (features->graph, i)
    values[i] = 3 * features->probability[i];
  lb_auto_add_star (features, (LbAutoStarFit){ LB_AUTO_FIT_FALL, values }, FALSE);
}

void
lb_auto_add_views_of_probability (LbAutoFeatures *features, const float *probability)
{
  static const LbAutoGroup groups[] = { { add_paths_over_probability, 5 },
                                        { add_star_over_probability, 2 } };
  const float *own = features->probability;

  features->probability = probability;
  lb_auto_add_groups (features, groups, G_N_ELEMENTS (groups));
  features->probability = own;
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

void
lb_auto_add_star (LbAutoFeatures *features, LbAutoStarFit fit, gboolean has_toll)
{
  float *rows = add_row (features);

  for (int more = has_toll ? 3 : 1; more > 0; more--)
    add_row (features);
  lb_auto_stars_trace (features->stars, fit, has_toll, rows);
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
    depth[i] =
        deepest[features->owner[i]] > 0
            ? lb_auto_squash ((share[i] > 0.5F ? 3 : -3) * depth[i] / deepest[features->owner[i]])
            : 0;
}

typedef struct
{
  const LbAutoFeatures *features;
  const LbAutoGroup *groups;
} Filling;

static void
fill_group (gpointer data, gsize group, gsize end)
{
  const LbAutoGroup *groups = ((Filling *) data)->groups;
  LbAutoFeatures own = *((Filling *) data)->features;

  for (gsize earlier = 0; earlier < group; earlier++)
    own.n_rows += groups[earlier].n_rows;
  int end_row = own.n_rows + groups[group].n_rows;
  groups[group].add (&own);
  g_assert (own.n_rows == end_row);
}

void
lb_auto_add_groups (LbAutoFeatures *features, const LbAutoGroup *groups, int count)
{
  lb_parallel_for (count, 1, fill_group, &(Filling){ features, groups });
  for (int group = 0; group < count; group++)
    features->n_rows += groups[group].n_rows;
}
