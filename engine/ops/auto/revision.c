/* The cues that learn from an earlier verdict. */
#include "ops/auto/evidence.h"

/* The verdict of a node's neighbourhood: plain, and within edges. */
static void
add_consensus (LbAutoCues *cues)
{
  const LbAutoGraph *graph = cues->graph;
  const float *chance = cues->chance;
  gsize bytes = graph->n_nodes * sizeof (float);
  g_autofree float *conductance = lb_auto_new_conductance (cues);
  g_autofree float *pull = new_node_values (graph);
  float *near = add_row (cues), *wide = add_row (cues), *within = add_row (cues),
        *spread = add_row (cues);

  lb_auto_blur (graph, graph->contact, memcpy (near, chance, bytes), 1, 2);
  lb_auto_blur (graph, graph->contact, memcpy (wide, near, bytes), 1, 10);
  lb_auto_blur (graph, conductance, memcpy (within, chance, bytes), 1, 4);
  LB_AUTO_FOR_NODES (graph, i)
    pull[i] = (graph->nodes[i].mark != 0 ? 1 : 0.02F * lb_auto_square (2 * chance[i] - 1) + 1e-4F)
              * graph->nodes[i].volume / lb_auto_square (graph->nodes[i].width);
  lb_auto_diffuse (graph, conductance, pull, chance, memcpy (spread, within, bytes));
}

/* Whether a node's colour is nearer to that of the object or of the background around it. */
static void
add_local_colors (LbAutoCues *cues)
{
  enum
  {
    HALF = LB_AUTO_COLORS + 1,
    WIDTH = 12
  };
  const LbAutoGraph *graph = cues->graph;
  const float *chance = cues->chance;
  g_autofree float *sums = g_new0 (float, (gsize) graph->n_nodes *WIDTH);
  float *side = add_row (cues), *clear = add_row (cues);

  LB_AUTO_FOR_NODES (graph, i)
    for (int k = 0; k < 2 * HALF; k++)
      sums[(gsize) i * WIDTH + k] =
          lb_auto_square (k < HALF ? chance[i] : 1 - chance[i])
          * (k % HALF < LB_AUTO_COLORS ? graph->nodes[i].traits[k % HALF] : 1);
  lb_auto_blur (graph, graph->contact, sums, WIDTH, 8);
  LB_AUTO_FOR_NODES (graph, i)
    {
      float *in = sums + (gsize) i * WIDTH, *out = in + HALF;

      for (int c = 0; c < LB_AUTO_COLORS; c++)
        {
          in[c] /= in[LB_AUTO_COLORS] + 1e-12F;
          out[c] /= out[LB_AUTO_COLORS] + 1e-12F;
        }
      side[i] = balance (sqrtf (lb_auto_distance2 (graph->nodes[i].traits, out, LB_AUTO_COLORS)),
                         sqrtf (lb_auto_distance2 (graph->nodes[i].traits, in, LB_AUTO_COLORS)));
      clear[i] =
          side[i]
          * squash (sqrtf (lb_auto_distance2 (in, out, LB_AUTO_COLORS)) / (3 * cues->contrast));
    }
}

/* Whether a node is cut off from the strokes, or shut in by the object. */
static void
add_connection (LbAutoCues *cues)
{
  const LbAutoGraph *graph = cues->graph;
  const float *chance = cues->chance;
  g_autofree float *cost = new_edge_values (graph);
  g_autofree int *order = g_new (int, graph->n_nodes);
  g_autofree int *origin = g_new (int, graph->n_nodes);
  g_autofree float *joined = NULL;
  g_autofree float *enclosed = NULL;

  for (int edge = 0; edge < graph->n_edges; edge++)
    cost[edge] = 1 - chance[graph->to[edge]];
  joined = lb_auto_measure_from (cues, FROM_OBJECT, cost, LB_AUTO_PATH_HIGHEST, origin, order);
  for (int edge = 0; edge < graph->n_edges; edge++)
    cost[edge] = chance[graph->to[edge]];
  enclosed = lb_auto_measure_from (cues, FROM_REMOTE, cost, LB_AUTO_PATH_HIGHEST, NULL, NULL);
  LB_AUTO_FOR_NODES (graph, i)
    {
      enclosed[i] = MIN (enclosed[i], 1);
      origin[i] = graph->nodes[origin[i]].mark;
    }
  memcpy (add_row (cues), joined, graph->n_nodes * sizeof (float));
  memcpy (add_row (cues), enclosed, graph->n_nodes * sizeof (float));
  lb_auto_add_outlines (cues, order, origin, cues->strength);
}

static void
add_learnt_looks (LbAutoCues *cues)
{
  const LbAutoGraph *graph = cues->graph;
  const float *chance = cues->chance;
  g_autofree float *weight = new_node_values (graph);
  g_autofree float *others = new_node_values (graph);
  float *alike = add_row (cues);

  LB_AUTO_FOR_NODES (graph, i)
    weight[i] = lb_auto_square (chance[i]) * graph->nodes[i].width;
  lb_auto_looks_density (cues->looks, weight, alike);
  LB_AUTO_FOR_NODES (graph, i)
    weight[i] = lb_auto_square (lb_auto_square (1 - chance[i])) * graph->nodes[i].width;
  lb_auto_looks_density (cues->looks, weight, others);
  LB_AUTO_FOR_NODES (graph, i)
    {
      weight[i] = logistic (alike[i] - others[i]);
      alike[i] = squash ((alike[i] - others[i]) / 2);
    }
  lb_auto_add_paths_over_chance (cues, weight);
  lb_auto_add_star_over_chance (cues, weight);
}

/* Lets the sure nodes of both sides compete for the doubtful ones, which moves the outline to the
 * strongest edge between them. */
static void
add_contest (LbAutoCues *cues)
{
  const LbAutoGraph *graph = cues->graph;
  const float *chance = cues->chance;
  g_autofree float *cost = new_edge_values (graph);
  g_autofree float *outer = new_node_values (graph);
  float *inner = add_row (cues);

  for (int edge = 0; edge < graph->n_edges; edge++)
    cost[edge] = lb_auto_square (cues->strength[edge]) + 0.003F;
  LB_AUTO_FOR_NODES (graph, i)
    {
      inner[i] = chance[i] > 0.9F ? 0 : LB_AUTO_UNREACHED;
      outer[i] = chance[i] < 0.04F ? 0 : LB_AUTO_UNREACHED;
    }
  lb_auto_find_paths (graph, cost, LB_AUTO_PATH_SUM, inner, NULL, NULL);
  lb_auto_find_paths (graph, cost, LB_AUTO_PATH_SUM, outer, NULL, NULL);
  LB_AUTO_FOR_NODES (graph, i)
    inner[i] = balance (outer[i] + 0.02F, inner[i] + 0.02F);
}

/* How sharp the outline of a node's stroke is as a whole: a vague one is likely to be wrong. */
static void
add_sharpness (LbAutoCues *cues)
{
  const LbAutoGraph *graph = cues->graph;
  const float *chance = cues->chance;
  g_autofree float *strength = g_new0 (float, graph->n_strokes + 1);
  g_autofree float *area = g_new0 (float, graph->n_strokes + 1);
  float *sharpness = add_row (cues);

  LB_AUTO_FOR_NODES (graph, i)
    LB_AUTO_FOR_EDGES (graph, i, edge)
      {
        float share = graph->contact[edge] * MAX (chance[i] - chance[graph->to[edge]], 0);

        strength[cues->owner[i]] += share * cues->strength[edge];
        area[cues->owner[i]] += share;
      }
  LB_AUTO_FOR_NODES (graph, i)
    sharpness[i] = strength[cues->owner[i]] / (area[cues->owner[i]] + 1e-3F);
}

static void
add_outline (LbAutoCues *cues)
{
  add_contest (cues);
  add_sharpness (cues);
  lb_auto_measure_depth (cues, cues->chance, add_row (cues));
}

static float
fit_near_outline (const LbAutoGraph *graph, int inner, int outer, const void *data)
{
  const LbAutoCues *cues = data;
  float middle = (cues->chance[inner] + cues->chance[outer]) / 2;

  return lb_auto_fit_change (graph, inner, outer, cues) * 2.5F * sqrtf (middle * (1 - middle));
}

static void
add_star_near_outline (LbAutoCues *cues)
{
  lb_auto_add_star (cues, fit_near_outline, cues);
}

void
lb_auto_cues_set_verdict (LbAutoCues *cues, const float *verdict)
{
  cues->n_rows = LB_AUTO_FIRST_CUES;

  float *odds = add_row (cues), *chance = add_row (cues);
  LB_AUTO_FOR_NODES (cues->graph, i)
    {
      odds[i] = verdict[i] / 4;
      chance[i] = logistic (verdict[i]);
    }
  cues->chance = chance;
}

void
lb_auto_cues_revise (const LbAutoCues *cues, int group)
{
  static const LbAutoGroup groups[LB_AUTO_GROUPS] = {
    { add_consensus, 4 },    { add_local_colors, 2 }, { add_connection, 4 },
    { add_learnt_looks, 8 }, { add_outline, 3 },      { add_star_near_outline, 2 },
  };

  lb_auto_fill_group (cues, groups, group, LB_AUTO_CUES);
}
