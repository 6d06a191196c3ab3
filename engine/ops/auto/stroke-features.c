#include "ops/auto/stroke-features.h"

#include "core/parallel.h"
#include "ops/auto/seeds.h"

static void
measure_edges (LbAutoFeatures *features)
{
  const LbAutoGraph *graph = features->graph;
  double steps = 0, gradients = 0, total = 1e-9;
  float typical_gradient;

  LB_AUTO_FOR_NODES (graph, i)
    LB_AUTO_FOR_EDGES (graph, i, edge)
      {
        float weight = 1 / (1 + features->reach[i]);

        features->step[edge] = sqrtf (lb_auto_distance2 (graph->nodes[i].descriptor,
                                                         graph->nodes[graph->to[edge]].descriptor,
                                                         LB_AUTO_DESCRIPTOR));
        steps += weight * features->step[edge];
        gradients += weight * graph->gradient[edge];
        total += weight;
      }
  features->contrast = (float) (steps / total) + 1e-3F;
  typical_gradient = (float) (gradients / total) + 1e-3F;
  for (int edge = 0; edge < graph->n_edges; edge++)
    {
      float both;

      features->step[edge] /= features->contrast;
      both = lb_auto_square ((features->step[edge] + graph->gradient[edge] / typical_gradient) / 2);
      features->strength[edge] = both / (both + 3);
    }
}

typedef struct
{
  const LbAutoFeatures *features;
  int *origin;
  float *distances[2]; /* by source */
} Ranging;

static void
range_from (gpointer data, gsize source, gsize end)
{
  Ranging *task = data;

  task->distances[source] =
      lb_auto_measure_from (task->features, source, task->features->graph->length, LB_AUTO_PATH_SUM,
                            source == FROM_OBJECT ? task->origin : NULL, NULL);
}

/* Where a node lies among the strokes, the border and the first contour. */
static void
add_places (LbAutoFeatures *features)
{
  const LbAutoGraph *graph = features->graph;
  g_autofree int *origin = g_new (int, graph->n_nodes);
  Ranging ranging = { features, origin };

  lb_parallel_for (G_N_ELEMENTS (ranging.distances), 1, range_from, &ranging);
  g_autofree float *object = ranging.distances[FROM_OBJECT];
  g_autofree float *background = ranging.distances[FROM_BACKGROUND];
  g_autofree float *farthest = g_new0 (float, graph->n_strokes + 1);
  float *reach = add_row (features), *between = add_row (features), *gap = add_row (features),
        *near_border = add_row (features);
  float *has_background = add_row (features), *room = add_row (features),
        *outer = add_row (features), *volume = add_row (features);
  float *dab = add_row (features);

  LB_AUTO_FOR_NODES (graph, i)
    {
      features->owner[i] = graph->nodes[origin[i]].seed;
      farthest[features->owner[i]] = MAX (farthest[features->owner[i]], object[i]);
    }
  LB_AUTO_FOR_NODES (graph, i)
    {
      const LbAutoNode *node = &graph->nodes[i];
      const LbAutoStroke *stroke = &graph->strokes[features->owner[i]];
      float border = LB_AUTO_UNREACHED, outwards = object[i] / (farthest[features->owner[i]] + 1);

      for (int axis = 0; axis < graph->dimensions; axis++)
        border = MIN (border,
                      MIN (node->position[axis] + 1,
                           (float) graph->size[axis] * graph->pitch[axis] - node->position[axis]));
      features->reach[i] = object[i] / stroke->length;
      features->remote[i] =
          node->seed <= 0 && (outwards > 0.85F || (node->border > 0 && outwards > 0.4F));
      reach[i] = logf (MIN (features->reach[i], 20) + 0.2F);
      between[i] = features->has_background ? balance (background[i], object[i]) : 0;
      gap[i] = features->has_background ? balance (background[origin[i]], object[i]) : 0;
      near_border[i] = balance (border, object[i]);
      has_background[i] = (float) features->has_background;
      room[i] = lb_auto_squash (farthest[features->owner[i]] / stroke->length / 4);
      outer[i] = outwards;
      volume[i] = (float) (graph->dimensions == 3);
      dab[i] = stroke->cells > 0
                   ? lb_auto_squash (8 * stroke->cells / lb_auto_square (stroke->length))
                   : 0.5F;
    }
}

/* What a stroke reaches without crossing an edge is not remote, however far it lies. */
static void
spare_the_reachable (LbAutoFeatures *features, const float *barrier)
{
  const LbAutoGraph *graph = features->graph;

  g_autofree float *sum = g_new0 (float, graph->n_strokes + 1);
  g_autofree float *count = g_new0 (float, graph->n_strokes + 1);

  LB_AUTO_FOR_NODES (graph, i)
    {
      sum[features->owner[i]] += features->remote[i] * barrier[i];
      count[features->owner[i]] += features->remote[i];
    }
  LB_AUTO_FOR_NODES (graph, i)
    if (barrier[i] * count[features->owner[i]] < 0.6F * sum[features->owner[i]])
      features->remote[i] = 0;
}

static void
add_star_of_edges (LbAutoFeatures *features)
{
  lb_auto_add_star (features, (LbAutoStarFit){ LB_AUTO_FIT_CHANGE, NULL, features->contrast },
                    TRUE);
}

static void
add_edge_paths (LbAutoFeatures *features)
{
  g_autofree float *cost = new_edge_values (features->graph);

  for (int edge = 0; edge < features->graph->n_edges; edge++)
    cost[edge] = lb_auto_square (features->step[edge]) + 0.02F;
  lb_auto_add_paths (features, cost, LB_AUTO_PATH_SUM, features->strength);
}

static void
add_watershed (LbAutoFeatures *features)
{
  lb_auto_add_paths (features, features->strength, LB_AUTO_PATH_HIGHEST, features->strength);
}

/* The probability that a random walk, slowed by edges, ends on an object stroke. */
static void
add_walk (LbAutoFeatures *features)
{
  const LbAutoGraph *graph = features->graph;
  g_autofree float *conductance = lb_auto_new_conductance (features);
  g_autofree float *pull = new_node_values (graph);
  g_autofree float *target = new_node_values (graph);
  g_autofree int *order = g_new (int, graph->n_nodes);
  float *walk = add_row (features);

  LB_AUTO_FOR_NODES (graph, i)
    {
      const LbAutoNode *node = &graph->nodes[i];

      pull[i] = (node->seed != 0 ? 10 : 0.01F * features->remote[i] + 1e-4F) * node->volume
                / lb_auto_square (node->width);
      walk[i] = target[i] = (float) (node->seed > 0);
    }
  lb_auto_diffuse (graph, conductance, pull, target, walk);
  lb_auto_sort (walk, graph->n_nodes, order);
  lb_auto_add_outlines (features, order, features->owner, features->strength);
}

static void
add_star_of_departure (LbAutoFeatures *features)
{
  lb_auto_add_star (features, (LbAutoStarFit){ LB_AUTO_FIT_FALL, features->likeness }, TRUE);
}

static void
add_paths_over_departure (LbAutoFeatures *features)
{
  const LbAutoGraph *graph = features->graph;
  g_autofree float *cost = new_edge_values (graph);

  for (int edge = 0; edge < graph->n_edges; edge++)
    cost[edge] = lb_auto_squash (-features->likeness[graph->to[edge]]);
  lb_auto_add_paths (features, cost, LB_AUTO_PATH_HIGHEST, features->strength);
}

/* How far a node's colour is from that of its own stroke, the outline where that rises, and those
 * that a rising threshold on it would give. */
static void
add_departure (LbAutoFeatures *features)
{
  const LbAutoGraph *graph = features->graph;
  g_autofree LbAutoNode *means = g_new0 (LbAutoNode, graph->n_strokes + 1);
  g_autofree float *values = new_node_values (graph);
  float *departure = add_row (features);

  for (const LbAutoNode *node = graph->nodes; node < graph->nodes + graph->n_nodes; node++)
    if (node->seed > 0)
      {
        LbAutoNode *mean = &means[node->seed];

        mean->painted += node->painted;
        for (int t = 0; t < LB_AUTO_DESCRIPTOR; t++)
          mean->descriptor[t] +=
              node->painted / mean->painted * (node->descriptor[t] - mean->descriptor[t]);
      }
  LB_AUTO_FOR_NODES (graph, i)
    {
      LbAutoNode *mean = &means[features->owner[i]];
      float weight = lb_auto_squash (features->reach[i]) / (1 + features->reach[i]);

      departure[i] =
          sqrtf (lb_auto_distance2 (graph->nodes[i].descriptor, mean->descriptor, LB_AUTO_COLORS));
      values[i] = -departure[i] / (1.5F * features->contrast);
      mean->variance += weight * departure[i];
      mean->volume += weight;
    }
  LB_AUTO_FOR_NODES (graph, i)
    departure[i] = balance (departure[i], means[features->owner[i]].variance
                                              / (means[features->owner[i]].volume + 1e-6F));

  static const LbAutoGroup groups[] = { { add_star_of_departure, 4 },
                                        { add_paths_over_departure, 5 } };
  features->likeness = values;
  lb_auto_add_groups (features, groups, G_N_ELEMENTS (groups));
}

/* Whether a node resembles the object strokes, the background's, or the remote parts. */
static void
add_appearance (LbAutoFeatures *features)
{
  const LbAutoGraph *graph = features->graph;
  g_autofree float *weight = new_node_values (graph);
  g_autofree float *probability = new_node_values (graph);
  float *object = add_row (features), *background = add_row (features),
        *remote = add_row (features), *around = add_row (features);

  LB_AUTO_FOR_NODES (graph, i)
    weight[i] = graph->nodes[i].seed > 0 ? graph->nodes[i].painted : 0;
  lb_auto_appearance_density (features->appearance, weight, object);
  LB_AUTO_FOR_NODES (graph, i)
    weight[i] = graph->nodes[i].seed < 0 ? graph->nodes[i].painted : 0;
  lb_auto_appearance_density (features->appearance, weight, background);
  LB_AUTO_FOR_NODES (graph, i)
    weight[i] = features->remote[i] + 0.1F * lb_auto_square (lb_auto_squash (features->reach[i]));
  lb_auto_appearance_density (features->appearance, weight, remote);

  LB_AUTO_FOR_NODES (graph, i)
    {
      float others = features->has_background ? logf ((expf (background[i]) + expf (remote[i])) / 2)
                                              : remote[i];

      around[i] = probability[i] = logistic (0.7F * (object[i] - others) + 0.5F);
      background[i] =
          features->has_background ? lb_auto_squash ((object[i] - background[i]) / 3) : 0;
      remote[i] = lb_auto_squash ((object[i] - remote[i]) / 3);
      object[i] /= 5;
    }
  lb_auto_blur (graph, graph->contact, around, 1, 3);
  lb_auto_add_views_of_probability (features, probability);
}

/* Where a node lies in its mask, and how far that is to be trusted: an outline that rests on edges
 * was drawn with care, and a box was not. */
static void
add_masks (LbAutoFeatures *features)
{
  const LbAutoGraph *graph = features->graph;
  float *depth = add_row (features), *side = add_row (features), *shaped = add_row (features),
        *supported = add_row (features);
  if (!graph->has_masks)
    return;

  g_autofree float *values = new_node_values (graph);
  g_autofree int *origin = g_new (int, graph->n_nodes);
  g_autofree float *strength = g_new0 (float, graph->n_strokes + 1);
  g_autofree float *area = g_new0 (float, graph->n_strokes + 1);

  LB_AUTO_FOR_NODES (graph, i)
    values[i] = graph->nodes[i].in_mask;
  lb_auto_measure_depth (features, values, depth);
  LB_AUTO_FOR_NODES (graph, i)
    values[i] = graph->nodes[i].in_mask > 0 ? 0 : LB_AUTO_UNREACHED;
  lb_auto_find_paths (graph, graph->length, LB_AUTO_PATH_SUM, values, origin, NULL);
  LB_AUTO_FOR_NODES (graph, i)
    {
      const LbAutoNode *node = &graph->nodes[i], *nearest = &graph->nodes[origin[i]];

      /* A mask says nothing of another object's surroundings. */
      if (nearest->in_mask > 0
          && graph->strokes[nearest->mask].label == graph->strokes[features->owner[i]].label)
        features->mask[i] = nearest->mask;
      LB_AUTO_FOR_EDGES (graph, i, edge)
        if (graph->nodes[graph->to[edge]].mask != node->mask)
          {
            strength[node->mask] += graph->contact[edge] * features->strength[edge];
            area[node->mask] += graph->contact[edge];
          }
    }
  LB_AUTO_FOR_NODES (graph, i)
    {
      gint32 mask = features->mask[i];

      side[i] = mask_side (features, i);
      shaped[i] = graph->strokes[mask].is_box ? 0 : side[i];
      supported[i] = side[i] * strength[mask] / (area[mask] + 1e-3F);
    }
}

/* Two parts that need the places, but not each other. */
static void
prepare (gpointer data, gsize part, gsize end)
{
  LbAutoFeatures *features = data;
  const LbAutoGraph *graph = features->graph;

  if (part == 1)
    {
      features->stars = lb_auto_stars_new (graph, features->owner);
      return;
    }
  measure_edges (features);
  add_masks (features);
  g_autofree float *barrier = lb_auto_measure_from (features, FROM_OBJECT, features->strength,
                                                    LB_AUTO_PATH_HIGHEST, NULL, NULL);
  memcpy (add_row (features), barrier, graph->n_nodes * sizeof *barrier);
  spare_the_reachable (features, barrier);
}

LbAutoFeatures *
lb_auto_features_new (LbAutoGraph *graph)
{
  LbAutoFeatures *features = g_new0 (LbAutoFeatures, 1);

  features->graph = graph;
  features->table = g_new0 (float, (gsize) graph->n_nodes *LB_AUTO_FEATURES);
  features->owner = g_new (gint32, graph->n_nodes);
  features->mask = g_new0 (gint32, graph->n_nodes);
  features->reach = new_node_values (graph);
  features->remote = new_node_values (graph);
  features->step = new_edge_values (graph);
  features->strength = new_edge_values (graph);
  features->appearance = lb_auto_appearance_new (graph);
  lb_auto_drop_stray_seeds (graph, features->appearance);
  if (graph->has_masks)
    lb_auto_seed_masks (graph, features->appearance);

  gboolean has_object = FALSE;
  LB_AUTO_FOR_NODES (graph, i)
    {
      has_object |= graph->nodes[i].seed > 0;
      features->has_background |= graph->nodes[i].seed == LB_AUTO_BACKGROUND;
    }
  if (!has_object)
    {
      lb_auto_features_free (features);
      return NULL;
    }

  add_places (features);
  lb_parallel_for (2, 1, prepare, features);
  return features;
}

void
lb_auto_add_stroke_features (LbAutoFeatures *features)
{
  static const LbAutoGroup groups[] = {
    { add_edge_paths, 5 },    { add_watershed, 5 },  { add_walk, 3 },
    { add_star_of_edges, 4 }, { add_departure, 10 }, { add_appearance, 11 },
  };

  lb_auto_add_groups (features, groups, G_N_ELEMENTS (groups));
}

void
lb_auto_features_free (LbAutoFeatures *features)
{
  lb_auto_appearance_free (features->appearance);
  g_clear_pointer (&features->stars, lb_auto_stars_free);
  g_free (features->table);
  g_free (features->owner);
  g_free (features->mask);
  g_free (features->reach);
  g_free (features->remote);
  g_free (features->step);
  g_free (features->strength);
  g_free (features);
}
