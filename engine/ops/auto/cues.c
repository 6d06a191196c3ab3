/* The cues that come from the strokes alone. */
#include "ops/auto/evidence.h"

static void
measure_edges (LbAutoCues *cues)
{
  const LbAutoGraph *graph = cues->graph;
  double steps = 0, gradients = 0, total = 1e-9;
  float typical_gradient;

  LB_AUTO_FOR_NODES (graph, i)
    LB_AUTO_FOR_EDGES (graph, i, edge)
      {
        float weight = 1 / (1 + cues->reach[i]);

        cues->step[edge] = sqrtf (lb_auto_distance2 (
            graph->nodes[i].traits, graph->nodes[graph->to[edge]].traits, LB_AUTO_TRAITS));
        steps += weight * cues->step[edge];
        gradients += weight * graph->gradient[edge];
        total += weight;
      }
  cues->contrast = (float) (steps / total) + 1e-3F;
  typical_gradient = (float) (gradients / total) + 1e-3F;
  for (int edge = 0; edge < graph->n_edges; edge++)
    {
      float both;

      cues->step[edge] /= cues->contrast;
      both = lb_auto_square ((cues->step[edge] + graph->gradient[edge] / typical_gradient) / 2);
      cues->strength[edge] = both / (both + 3);
    }
}

/* Where a node lies among the strokes, the frame and the first contour. */
static void
add_places (LbAutoCues *cues)
{
  const LbAutoGraph *graph = cues->graph;
  g_autofree int *origin = g_new (int, graph->n_nodes);
  g_autofree float *object =
      lb_auto_measure_from (cues, FROM_OBJECT, graph->length, LB_AUTO_PATH_SUM, origin, NULL);
  g_autofree float *background =
      lb_auto_measure_from (cues, FROM_BACKGROUND, graph->length, LB_AUTO_PATH_SUM, NULL, NULL);
  g_autofree float *farthest = g_new0 (float, graph->n_strokes + 1);
  float *reach = add_row (cues), *between = add_row (cues), *gap = add_row (cues),
        *framed = add_row (cues);
  float *has_background = add_row (cues), *room = add_row (cues), *outer = add_row (cues),
        *volume = add_row (cues);
  float *dab = add_row (cues);

  LB_AUTO_FOR_NODES (graph, i)
    {
      cues->owner[i] = graph->nodes[origin[i]].mark;
      farthest[cues->owner[i]] = MAX (farthest[cues->owner[i]], object[i]);
    }
  LB_AUTO_FOR_NODES (graph, i)
    {
      const LbAutoNode *node = &graph->nodes[i];
      const LbAutoStroke *stroke = &graph->strokes[cues->owner[i]];
      float frame = LB_AUTO_UNREACHED, outwards = object[i] / (farthest[cues->owner[i]] + 1);

      for (int axis = 0; axis < graph->dimensions; axis++)
        frame = MIN (frame,
                     MIN (node->position[axis] + 1,
                          (float) graph->size[axis] * graph->pitch[axis] - node->position[axis]));
      cues->reach[i] = object[i] / stroke->length;
      cues->remote[i] =
          node->mark <= 0 && (outwards > 0.85F || (node->frame > 0 && outwards > 0.4F));
      reach[i] = logf (MIN (cues->reach[i], 20) + 0.2F);
      between[i] = cues->has_background ? balance (background[i], object[i]) : 0;
      gap[i] = cues->has_background ? balance (background[origin[i]], object[i]) : 0;
      framed[i] = balance (frame, object[i]);
      has_background[i] = (float) cues->has_background;
      room[i] = squash (farthest[cues->owner[i]] / stroke->length / 4);
      outer[i] = outwards;
      volume[i] = (float) (graph->dimensions == 3);
      dab[i] =
          stroke->cells > 0 ? squash (8 * stroke->cells / lb_auto_square (stroke->length)) : 0.5F;
    }
}

/* What a stroke reaches without crossing an edge is not remote, however far it lies. */
static void
spare_the_reachable (LbAutoCues *cues)
{
  const LbAutoGraph *graph = cues->graph;
  g_autofree float *barrier =
      lb_auto_measure_from (cues, FROM_OBJECT, cues->strength, LB_AUTO_PATH_HIGHEST, NULL, NULL);
  g_autofree float *sum = g_new0 (float, graph->n_strokes + 1);
  g_autofree float *count = g_new0 (float, graph->n_strokes + 1);

  LB_AUTO_FOR_NODES (graph, i)
    {
      sum[cues->owner[i]] += cues->remote[i] * barrier[i];
      count[cues->owner[i]] += cues->remote[i];
    }
  LB_AUTO_FOR_NODES (graph, i)
    if (barrier[i] * count[cues->owner[i]] < 0.6F * sum[cues->owner[i]])
      cues->remote[i] = 0;
}

static void
add_star_of_edges (LbAutoCues *cues)
{
  lb_auto_add_star (cues, lb_auto_fit_change, cues);
}

static void
add_edge_paths (LbAutoCues *cues)
{
  g_autofree float *cost = new_edge_values (cues->graph);

  for (int edge = 0; edge < cues->graph->n_edges; edge++)
    cost[edge] = lb_auto_square (cues->step[edge]) + 0.02F;
  lb_auto_add_paths (cues, cost, LB_AUTO_PATH_SUM, cues->strength);
}

static void
add_watershed (LbAutoCues *cues)
{
  lb_auto_add_paths (cues, cues->strength, LB_AUTO_PATH_HIGHEST, cues->strength);
}

/* The chance that a random walk, slowed by edges, ends on an object stroke. */
static void
add_walk (LbAutoCues *cues)
{
  const LbAutoGraph *graph = cues->graph;
  g_autofree float *conductance = lb_auto_new_conductance (cues);
  g_autofree float *pull = new_node_values (graph);
  g_autofree float *target = new_node_values (graph);
  g_autofree int *order = g_new (int, graph->n_nodes);
  float *walk = add_row (cues);

  LB_AUTO_FOR_NODES (graph, i)
    {
      const LbAutoNode *node = &graph->nodes[i];

      pull[i] = (node->mark != 0 ? 10 : 0.01F * cues->remote[i] + 1e-4F) * node->volume
                / lb_auto_square (node->width);
      walk[i] = target[i] = (float) (node->mark > 0);
    }
  lb_auto_diffuse (graph, conductance, pull, target, walk);
  lb_auto_sort (walk, graph->n_nodes, order);
  lb_auto_add_outlines (cues, order, cues->owner, cues->strength);
}

/* How far a node's look is from that of its own stroke, and the outline where that rises. */
static void
add_departure (LbAutoCues *cues)
{
  const LbAutoGraph *graph = cues->graph;
  g_autofree LbAutoNode *means = g_new0 (LbAutoNode, graph->n_strokes + 1);
  g_autofree float *values = new_node_values (graph);
  float *departure = add_row (cues);

  for (const LbAutoNode *node = graph->nodes; node < graph->nodes + graph->n_nodes; node++)
    if (node->mark > 0)
      {
        LbAutoNode *mean = &means[node->mark];

        mean->painted += node->painted;
        for (int t = 0; t < LB_AUTO_TRAITS; t++)
          mean->traits[t] += node->painted / mean->painted * (node->traits[t] - mean->traits[t]);
      }
  LB_AUTO_FOR_NODES (graph, i)
    {
      LbAutoNode *mean = &means[cues->owner[i]];
      float weight = squash (cues->reach[i]) / (1 + cues->reach[i]);

      departure[i] =
          sqrtf (lb_auto_distance2 (graph->nodes[i].traits, mean->traits, LB_AUTO_COLORS));
      values[i] = -departure[i] / (1.5F * cues->contrast);
      mean->variance += weight * departure[i];
      mean->volume += weight;
    }
  LB_AUTO_FOR_NODES (graph, i)
    departure[i] = balance (departure[i], means[cues->owner[i]].variance
                                              / (means[cues->owner[i]].volume + 1e-6F));
  lb_auto_add_star (cues, lb_auto_fit_fall, values);
}

/* Whether a node looks like the object strokes, the background's, or the remote parts. */
static void
add_looks (LbAutoCues *cues)
{
  const LbAutoGraph *graph = cues->graph;
  g_autofree float *weight = new_node_values (graph);
  g_autofree float *chance = new_node_values (graph);
  float *object = add_row (cues), *background = add_row (cues), *remote = add_row (cues),
        *around = add_row (cues);

  LB_AUTO_FOR_NODES (graph, i)
    weight[i] = graph->nodes[i].mark > 0 ? graph->nodes[i].painted : 0;
  lb_auto_looks_density (cues->looks, weight, object);
  LB_AUTO_FOR_NODES (graph, i)
    weight[i] = graph->nodes[i].mark < 0 ? graph->nodes[i].painted : 0;
  lb_auto_looks_density (cues->looks, weight, background);
  LB_AUTO_FOR_NODES (graph, i)
    weight[i] = cues->remote[i] + 0.1F * lb_auto_square (squash (cues->reach[i]));
  lb_auto_looks_density (cues->looks, weight, remote);

  LB_AUTO_FOR_NODES (graph, i)
    {
      float others =
          cues->has_background ? logf ((expf (background[i]) + expf (remote[i])) / 2) : remote[i];

      around[i] = chance[i] = logistic (0.7F * (object[i] - others) + 0.5F);
      background[i] = cues->has_background ? squash ((object[i] - background[i]) / 3) : 0;
      remote[i] = squash ((object[i] - remote[i]) / 3);
      object[i] /= 5;
    }
  lb_auto_blur (graph, graph->contact, around, 1, 3);
  lb_auto_add_paths_over_chance (cues, chance);
  lb_auto_add_star_over_chance (cues, chance);
}

static void
add_start (LbAutoCues *cues)
{
  g_autofree float *started = new_node_values (cues->graph);

  LB_AUTO_FOR_NODES (cues->graph, i)
    started[i] = cues->graph->nodes[i].started;
  lb_auto_measure_depth (cues, started, add_row (cues));
}

LbAutoCues *
lb_auto_cues_new (LbAutoGraph *graph)
{
  LbAutoCues *cues = g_new0 (LbAutoCues, 1);

  cues->graph = graph;
  cues->table = g_new0 (float, (gsize) graph->n_nodes *LB_AUTO_CUES);
  cues->owner = g_new (gint32, graph->n_nodes);
  cues->reach = new_node_values (graph);
  cues->remote = new_node_values (graph);
  cues->step = new_edge_values (graph);
  cues->strength = new_edge_values (graph);
  cues->looks = lb_auto_looks_new (graph);
  lb_auto_drop_strays (graph, cues->looks);
  if (graph->has_start)
    lb_auto_mark_hearts (graph, cues->looks);

  gboolean has_object = FALSE;
  LB_AUTO_FOR_NODES (graph, i)
    {
      has_object |= graph->nodes[i].mark > 0;
      cues->has_background |= graph->nodes[i].mark == LB_AUTO_BACKGROUND;
    }
  if (!has_object)
    {
      lb_auto_cues_free (cues);
      return NULL;
    }

  add_places (cues);
  add_start (cues);
  measure_edges (cues);
  spare_the_reachable (cues);
  cues->stars = lb_auto_stars_new (graph, cues->owner);
  return cues;
}

void
lb_auto_cues_gather (const LbAutoCues *cues, int group)
{
  static const LbAutoGroup groups[LB_AUTO_GROUPS] = {
    { add_edge_paths, 5 },    { add_watershed, 5 }, { add_walk, 3 },
    { add_star_of_edges, 2 }, { add_departure, 3 }, { add_looks, 11 },
  };

  lb_auto_fill_group (cues, groups, group, LB_AUTO_FIRST_CUES);
}

void
lb_auto_cues_free (LbAutoCues *cues)
{
  lb_auto_looks_free (cues->looks);
  g_clear_pointer (&cues->stars, lb_auto_stars_free);
  g_free (cues->table);
  g_free (cues->owner);
  g_free (cues->reach);
  g_free (cues->remote);
  g_free (cues->step);
  g_free (cues->strength);
  g_free (cues);
}

const float *
lb_auto_cues_get_table (const LbAutoCues *cues)
{
  return cues->table;
}
