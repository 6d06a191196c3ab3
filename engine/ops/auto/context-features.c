#include "ops/auto/context-features.h"

/* The probability in a node's neighbourhood. */
static void
add_consensus (LbAutoFeatures *features)
{
  const LbAutoGraph *graph = features->graph;
  gsize bytes = graph->n_nodes * sizeof (float);
  float *near = add_row (features), *wide = add_row (features);

  lb_auto_blur (graph, graph->contact, memcpy (near, features->probability, bytes), 1, 2);
  lb_auto_blur (graph, graph->contact, memcpy (wide, near, bytes), 1, 10);
}

/* The same within edges. */
static void
add_bounded_consensus (LbAutoFeatures *features)
{
  const LbAutoGraph *graph = features->graph;
  const float *probability = features->probability;
  gsize bytes = graph->n_nodes * sizeof (float);
  g_autofree float *conductance = lb_auto_new_conductance (features);
  g_autofree float *pull = new_node_values (graph);
  float *within = add_row (features), *spread = add_row (features);

  lb_auto_blur (graph, conductance, memcpy (within, probability, bytes), 1, 4);
  LB_AUTO_FOR_NODES (graph, i)
    pull[i] =
        (graph->nodes[i].seed != 0 ? 1 : 0.02F * lb_auto_square (2 * probability[i] - 1) + 1e-4F)
        * graph->nodes[i].volume / lb_auto_square (graph->nodes[i].width);
  lb_auto_diffuse (graph, conductance, pull, probability, memcpy (spread, within, bytes));
}

/* Whether a node's colour is nearer to that of the object or of the background around it. */
static void
add_local_colors (LbAutoFeatures *features)
{
  enum
  {
    HALF = LB_AUTO_COLORS + 1,
    WIDTH = LB_AUTO_WIDE_BLUR
  };
  const LbAutoGraph *graph = features->graph;
  const float *probability = features->probability;
  g_autofree float *sums = g_new0 (float, (gsize) graph->n_nodes *WIDTH);
  float *side = add_row (features), *clear = add_row (features);

  LB_AUTO_FOR_NODES (graph, i)
    for (int k = 0; k < 2 * HALF; k++)
      sums[(gsize) i * WIDTH + k] =
          lb_auto_square (k < HALF ? probability[i] : 1 - probability[i])
          * (k % HALF < LB_AUTO_COLORS ? graph->nodes[i].descriptor[k % HALF] : 1);
  lb_auto_blur (graph, graph->contact, sums, WIDTH, 8);
  LB_AUTO_FOR_NODES (graph, i)
    {
      float *in = sums + (gsize) i * WIDTH, *out = in + HALF;

      for (int c = 0; c < LB_AUTO_COLORS; c++)
        {
          in[c] /= in[LB_AUTO_COLORS] + 1e-12F;
          out[c] /= out[LB_AUTO_COLORS] + 1e-12F;
        }
      side[i] =
          balance (sqrtf (lb_auto_distance2 (graph->nodes[i].descriptor, out, LB_AUTO_COLORS)),
                   sqrtf (lb_auto_distance2 (graph->nodes[i].descriptor, in, LB_AUTO_COLORS)));
      clear[i] = side[i]
                 * lb_auto_squash (sqrtf (lb_auto_distance2 (in, out, LB_AUTO_COLORS))
                                   / (3 * features->contrast));
    }
}

/* How narrow the way is from the strokes to the bulge that a node is in. Objects that touch with no
 * edge between them meet at such a neck. */
static void
add_neck (LbAutoFeatures *features)
{
  const LbAutoGraph *graph = features->graph;
  g_autofree float *depth = new_node_values (graph);
  g_autofree float *narrowest = new_node_values (graph);
  g_autofree float *cost = new_edge_values (graph);
  g_autofree int *order = g_new (int, graph->n_nodes);
  g_autofree int *origin = g_new (int, graph->n_nodes);
  float *neck = add_row (features);

  LB_AUTO_FOR_NODES (graph, i)
    depth[i] = features->probability[i] > 0.3F ? LB_AUTO_UNREACHED : 0;
  lb_auto_find_paths (graph, graph->length, LB_AUTO_PATH_SUM, depth, NULL, NULL);
  lb_auto_sort (depth, graph->n_nodes, order);
  float deepest = depth[order[0]];
  if (deepest >= LB_AUTO_UNREACHED)
    return;

  LB_AUTO_FOR_NODES (graph, i)
    narrowest[i] = graph->nodes[i].seed > 0 ? deepest - depth[i] : LB_AUTO_UNREACHED;
  for (int edge = 0; edge < graph->n_edges; edge++)
    cost[edge] = deepest - depth[graph->to[edge]];
  lb_auto_find_paths (graph, cost, LB_AUTO_PATH_HIGHEST, narrowest, origin, NULL);

  /* A bulge's deepest node hands its value down the steepest slopes. */
  for (int rank = 0; rank < graph->n_nodes; rank++)
    {
      int i = order[rank];
      float steepest = 0, width = MIN (depth[i], depth[origin[i]]);

      neck[i] = MAX (width - (deepest - narrowest[i]), 0) / (width + 1);
      LB_AUTO_FOR_EDGES (graph, i, edge)
        {
          float slope = (depth[graph->to[edge]] - depth[i]) / graph->length[edge];
          if (slope > steepest)
            {
              steepest = slope;
              neck[i] = neck[graph->to[edge]];
            }
        }
    }
}

/* Whether a node is cut off from the strokes, or shut in by the object. */
static void
add_connection (LbAutoFeatures *features)
{
  const LbAutoGraph *graph = features->graph;
  const float *probability = features->probability;
  g_autofree float *cost = new_edge_values (graph);
  g_autofree int *order = g_new (int, graph->n_nodes);
  g_autofree int *origin = g_new (int, graph->n_nodes);
  g_autofree float *joined = NULL;
  g_autofree float *enclosed = NULL;

  for (int edge = 0; edge < graph->n_edges; edge++)
    cost[edge] = 1 - probability[graph->to[edge]];
  joined = lb_auto_measure_from (features, FROM_OBJECT, cost, LB_AUTO_PATH_HIGHEST, origin, order);
  for (int edge = 0; edge < graph->n_edges; edge++)
    cost[edge] = probability[graph->to[edge]];
  enclosed = lb_auto_measure_from (features, FROM_REMOTE, cost, LB_AUTO_PATH_HIGHEST, NULL, NULL);
  LB_AUTO_FOR_NODES (graph, i)
    {
      enclosed[i] = MIN (enclosed[i], 1);
      origin[i] = MAX (graph->nodes[origin[i]].seed, 0);
    }
  memcpy (add_row (features), joined, graph->n_nodes * sizeof (float));
  memcpy (add_row (features), enclosed, graph->n_nodes * sizeof (float));
  lb_auto_add_outlines (features, order, origin, features->strength);
}

static void
add_learnt_appearance (LbAutoFeatures *features)
{
  const LbAutoGraph *graph = features->graph;
  const float *probability = features->probability;
  g_autofree float *weight = new_node_values (graph);
  g_autofree float *others = new_node_values (graph);
  float *alike = add_row (features);

  LB_AUTO_FOR_NODES (graph, i)
    weight[i] = lb_auto_square (probability[i]) * graph->nodes[i].width;
  lb_auto_appearance_density (features->appearance, weight, alike);
  LB_AUTO_FOR_NODES (graph, i)
    weight[i] = lb_auto_square (lb_auto_square (1 - probability[i])) * graph->nodes[i].width;
  lb_auto_appearance_density (features->appearance, weight, others);
  LB_AUTO_FOR_NODES (graph, i)
    {
      weight[i] = logistic (alike[i] - others[i]);
      alike[i] = lb_auto_squash ((alike[i] - others[i]) / 2);
    }
  lb_auto_add_views_of_probability (features, weight);
}

/* Lets the sure nodes of both sides compete for the doubtful ones, which moves the outline to the
 * strongest edge between them. */
static void
add_contest (LbAutoFeatures *features)
{
  const LbAutoGraph *graph = features->graph;
  const float *probability = features->probability;
  g_autofree float *cost = new_edge_values (graph);
  g_autofree float *outer = new_node_values (graph);
  float *inner = add_row (features);

  for (int edge = 0; edge < graph->n_edges; edge++)
    cost[edge] = lb_auto_square (features->strength[edge]) + 0.003F;
  LB_AUTO_FOR_NODES (graph, i)
    {
      inner[i] = probability[i] > 0.9F ? 0 : LB_AUTO_UNREACHED;
      outer[i] = probability[i] < 0.04F ? 0 : LB_AUTO_UNREACHED;
    }
  lb_auto_find_paths (graph, cost, LB_AUTO_PATH_SUM, inner, NULL, NULL);
  lb_auto_find_paths (graph, cost, LB_AUTO_PATH_SUM, outer, NULL, NULL);
  LB_AUTO_FOR_NODES (graph, i)
    inner[i] = balance (outer[i] + 0.02F, inner[i] + 0.02F);
}

/* How sharp the outline of a node's stroke is as a whole: a vague one is likely to be wrong. */
static void
add_sharpness (LbAutoFeatures *features)
{
  const LbAutoGraph *graph = features->graph;
  const float *probability = features->probability;
  g_autofree float *strength = g_new0 (float, graph->n_strokes + 1);
  g_autofree float *area = g_new0 (float, graph->n_strokes + 1);
  float *sharpness = add_row (features);

  LB_AUTO_FOR_NODES (graph, i)
    LB_AUTO_FOR_EDGES (graph, i, edge)
      {
        float share = graph->contact[edge] * MAX (probability[i] - probability[graph->to[edge]], 0);

        strength[features->owner[i]] += share * features->strength[edge];
        area[features->owner[i]] += share;
      }
  LB_AUTO_FOR_NODES (graph, i)
    sharpness[i] = strength[features->owner[i]] / (area[features->owner[i]] + 1e-3F);
}

/* How large the object of a node's stroke has come out, and how well it agrees with its mask. */
static void
add_extent (LbAutoFeatures *features)
{
  typedef struct
  {
    float owned, found, drawn, common;
  } Volumes;
  const LbAutoGraph *graph = features->graph;
  g_autofree Volumes *volumes = g_new0 (Volumes, graph->n_strokes + 1);
  float *size = add_row (features), *agreement = add_row (features);

  LB_AUTO_FOR_NODES (graph, i)
    {
      const LbAutoNode *node = &graph->nodes[i];
      float found = node->volume * lb_auto_square (features->probability[i]);

      volumes[features->owner[i]].owned += found;
      volumes[features->mask[i]].found += found;
      volumes[features->mask[i]].drawn += node->in_mask * node->volume;
      volumes[features->mask[i]].common += node->in_mask * found;
    }
  LB_AUTO_FOR_NODES (graph, i)
    {
      const Volumes *mask = &volumes[features->mask[i]];
      float owned = volumes[features->owner[i]].owned;

      size[i] = balance (graph->dimensions == 3 ? cbrtf (owned) : sqrtf (owned),
                         3 * graph->strokes[features->owner[i]].length);
      agreement[i] = mask_side (features, i)
                     * lb_auto_square (2 * mask->common / (mask->found + mask->drawn + 1e-3F));
    }
}

static void
add_outline (LbAutoFeatures *features)
{
  add_sharpness (features);
  add_extent (features);
  lb_auto_measure_depth (features, features->probability, add_row (features));
}

static void
add_star_near_outline (LbAutoFeatures *features)
{
  LbAutoStarFit fit = { LB_AUTO_FIT_DOUBTED_CHANGE, features->probability, features->contrast };
  lb_auto_add_star (features, fit, FALSE);
}

void
lb_auto_add_context_features (LbAutoFeatures *features, const float *logits)
{
  static const LbAutoGroup groups[] = {
    { add_consensus, 2 },
    { add_bounded_consensus, 2 },
    { add_local_colors, 2 },
    { add_connection, 4 },
    { add_neck, 1 },
    { add_learnt_appearance, 8 },
    { add_contest, 1 },
    { add_outline, 4 },
    { add_star_near_outline, 2 },
  };

  features->n_rows = LB_AUTO_STROKE_FEATURES;
  float *scaled = add_row (features), *probability = add_row (features);
  LB_AUTO_FOR_NODES (features->graph, i)
    {
      scaled[i] = logits[i] / 4;
      probability[i] = logistic (logits[i]);
    }
  features->probability = probability;
  lb_auto_add_groups (features, groups, G_N_ELEMENTS (groups));
}
