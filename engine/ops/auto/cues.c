/* Every cue is a ratio, so that none depends on the image's values or on its size. */
#include "ops/auto/cues.h"

#include "ops/auto/anchors.h"
#include "ops/auto/paths.h"
#include "ops/auto/star.h"

#include <math.h>
#include <string.h>

struct _LbAutoCues
{
  const LbAutoGraph *graph;
  LbAutoLooks *looks;
  LbAutoStars *stars;
  float *table;
  int n_rows;
  gboolean has_background;
  float contrast; /* the typical difference between neighbours */

  /* For each node. */
  gint32 *owner; /* the nearest object stroke */
  float *reach;  /* the distance to it, in lengths of that stroke */
  float *remote; /* 1 where it is taken for background until more is known */

  /* For each edge. */
  float *step;     /* the difference across it, in units of the contrast */
  float *strength; /* from 0 to 1 */
};

static float *
add_row (LbAutoCues *cues)
{
  g_assert (cues->n_rows < LB_AUTO_CUES);
  return cues->table + (gsize) cues->n_rows++ * cues->graph->n_nodes;
}

static float *
new_node_values (const LbAutoGraph *graph)
{
  return g_new0 (float, graph->n_nodes);
}

static float *
new_edge_values (const LbAutoGraph *graph)
{
  return g_new0 (float, graph->n_edges + 1);
}

static inline float
logistic (float odds)
{
  return 1 / (1 + expf (-odds));
}

/* Keeps the sign and, near 0, the slope; stays within 1. */
static inline float
squash (float value)
{
  return value / (1 + fabsf (value));
}

static inline float
balance (float a, float b)
{
  return (a - b) / (a + b + 1e-6F);
}

typedef enum
{
  FROM_OBJECT,
  FROM_BACKGROUND,
  FROM_REMOTE,
} Source;

static float *
measure_from (const LbAutoCues *cues, Source source, const float *cost, LbAutoPathKind kind,
              int *origin, int *order)
{
  const LbAutoGraph *graph = cues->graph;
  float *distance = new_node_values (graph);

  LB_AUTO_FOR_NODES (graph, i)
  {
    gint32 mark = graph->nodes[i].mark;
    gboolean starts = source == FROM_OBJECT ? mark > 0
                                            : mark == LB_AUTO_BACKGROUND
                                                  || (source == FROM_REMOTE && cues->remote[i] > 0);

    distance[i] = starts ? 0 : LB_AUTO_UNREACHED;
  }
  lb_auto_find_paths (graph, cost, kind, distance, origin, order);
  return distance;
}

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
      measure_from (cues, FROM_OBJECT, graph->length, LB_AUTO_PATH_SUM, origin, NULL);
  g_autofree float *background =
      measure_from (cues, FROM_BACKGROUND, graph->length, LB_AUTO_PATH_SUM, NULL, NULL);
  g_autofree float *farthest = g_new0 (float, graph->n_strokes + 1);
  float *reach = add_row (cues), *between = add_row (cues), *gap = add_row (cues),
        *framed = add_row (cues);
  float *has_background = add_row (cues), *crowded = add_row (cues), *outer = add_row (cues),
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
      frame =
          MIN (frame, MIN (node->position[axis] + 1,
                           (float) graph->size[axis] * graph->pitch[axis] - node->position[axis]));
    cues->reach[i] = object[i] / stroke->length;
    cues->remote[i] = node->mark <= 0 && (outwards > 0.85F || (node->frame > 0 && outwards > 0.4F));
    reach[i] = logf (MIN (cues->reach[i], 20) + 0.2F);
    between[i] = cues->has_background ? balance (background[i], object[i]) : 0;
    gap[i] = cues->has_background ? balance (background[origin[i]], object[i]) : 0;
    framed[i] = balance (frame, object[i]);
    has_background[i] = (float) cues->has_background;
    crowded[i] = 1 / sqrtf ((float) graph->n_strokes);
    outer[i] = outwards;
    volume[i] = (float) (graph->dimensions == 3);
    dab[i] =
        stroke->cells > 0 ? squash (8 * stroke->cells / lb_auto_square (stroke->length)) : 0.5F;
  }
}

static void
add_outlines (LbAutoCues *cues, const int *order, const gint32 *owner, const float *strength)
{
  float *better = add_row (cues), *passed = add_row (cues);

  lb_auto_rate_outlines (cues->graph, order, owner, strength, passed, better);
  LB_AUTO_FOR_NODES (cues->graph, i)
  better[i] = squash (6 * (better[i] - passed[i]));
}

/* Which strokes a node is nearer to over @cost, and whether a closed edge lies between. */
static void
add_paths (LbAutoCues *cues, const float *cost, LbAutoPathKind kind, const float *strength)
{
  const LbAutoGraph *graph = cues->graph;
  g_autofree int *origin = g_new (int, graph->n_nodes);
  g_autofree int *order = g_new (int, graph->n_nodes);
  g_autofree float *object = measure_from (cues, FROM_OBJECT, cost, kind, origin, order);
  g_autofree float *background = measure_from (cues, FROM_BACKGROUND, cost, kind, NULL, NULL);
  g_autofree float *remote = measure_from (cues, FROM_REMOTE, cost, kind, NULL, NULL);
  float *to_background = add_row (cues), *to_remote = add_row (cues), *far = add_row (cues);

  LB_AUTO_FOR_NODES (graph, i)
  {
    to_background[i] = cues->has_background ? balance (background[i], object[i]) : 0;
    to_remote[i] = balance (remote[i], object[i]);
    far[i] = balance (object[i], remote[origin[i]]);
    origin[i] = graph->nodes[origin[i]].mark;
  }
  add_outlines (cues, order, origin, strength);
}

/* Paths that pay for every change of @chance. */
static void
add_paths_over_chance (LbAutoCues *cues, const float *chance)
{
  const LbAutoGraph *graph = cues->graph;
  g_autofree float *cost = new_edge_values (graph);
  g_autofree float *strength = new_edge_values (graph);

  LB_AUTO_FOR_NODES (graph, i)
  LB_AUTO_FOR_EDGES (graph, i, edge)
  {
    float change = fabsf (chance[i] - chance[graph->to[edge]]);

    cost[edge] = change + 0.03F * cues->strength[edge] + 0.002F;
    strength[edge] = sqrtf (change * cues->strength[edge]);
  }
  add_paths (cues, cost, LB_AUTO_PATH_SUM, strength);
}

static void
add_edge_paths (LbAutoCues *cues)
{
  g_autofree float *cost = new_edge_values (cues->graph);

  for (int edge = 0; edge < cues->graph->n_edges; edge++)
    cost[edge] = lb_auto_square (cues->step[edge]) + 0.02F;
  add_paths (cues, cost, LB_AUTO_PATH_SUM, cues->strength);
  add_paths (cues, cues->strength, LB_AUTO_PATH_HIGHEST, cues->strength);
}

static float *
new_conductance (const LbAutoCues *cues)
{
  const LbAutoGraph *graph = cues->graph;
  float *conductance = new_edge_values (graph);

  LB_AUTO_FOR_NODES (graph, i)
  LB_AUTO_FOR_EDGES (graph, i, edge)
  {
    float open = expf (-7 * cues->strength[edge]);

    conductance[edge] = open * graph->contact[edge] / graph->length[edge];
  }
  return conductance;
}

/* The chance that a random walk, slowed by edges, ends on an object stroke. */
static void
add_walk (LbAutoCues *cues)
{
  const LbAutoGraph *graph = cues->graph;
  g_autofree float *conductance = new_conductance (cues);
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
  add_outlines (cues, order, cues->owner, cues->strength);
}

static float
fit_fall (const LbAutoGraph *graph, int inner, int outer, const void *data)
{
  const float *values = data;

  return squash (values[inner] - values[outer]);
}

static float
fit_change (const LbAutoGraph *graph, int inner, int outer, const void *data)
{
  const LbAutoCues *cues = data;

  return squash (sqrtf (lb_auto_distance2 (graph->nodes[inner].traits, graph->nodes[outer].traits,
                                           LB_AUTO_TRAITS))
                 / (2 * cues->contrast));
}

static void
add_star (LbAutoCues *cues, LbAutoStarFit fit, const void *data)
{
  float *inside = add_row (cues), *trusted = add_row (cues);

  lb_auto_stars_trace (cues->stars, fit, data, inside, trusted);
  LB_AUTO_FOR_NODES (cues->graph, i)
  trusted[i] *= 2 * inside[i] - 1;
}

static void
add_star_over_chance (LbAutoCues *cues, const float *chance)
{
  g_autofree float *values = new_node_values (cues->graph);

  LB_AUTO_FOR_NODES (cues->graph, i)
  values[i] = 3 * chance[i];
  add_star (cues, fit_fall, values);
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

    departure[i] = sqrtf (lb_auto_distance2 (graph->nodes[i].traits, mean->traits, LB_AUTO_COLORS));
    values[i] = -departure[i] / (1.5F * cues->contrast);
    mean->variance += weight * departure[i];
    mean->volume += weight;
  }
  LB_AUTO_FOR_NODES (graph, i)
  departure[i] = balance (departure[i],
                          means[cues->owner[i]].variance / (means[cues->owner[i]].volume + 1e-6F));
  add_star (cues, fit_fall, values);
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
  add_paths_over_chance (cues, chance);
  add_star_over_chance (cues, chance);
}

/* The signed distance to the outline of the nodes whose @share is over a half, squashed. */
static void
measure_depth (const LbAutoCues *cues, const float *share, float *depth)
{
  const LbAutoGraph *graph = cues->graph;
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
    deepest[cues->owner[i]] = MAX (deepest[cues->owner[i]], depth[i]);
  LB_AUTO_FOR_NODES (graph, i)
  depth[i] = deepest[cues->owner[i]] > 0
                 ? squash ((share[i] > 0.5F ? 3 : -3) * depth[i] / deepest[cues->owner[i]])
                 : 0;
}

static void
add_start (LbAutoCues *cues)
{
  g_autofree float *started = new_node_values (cues->graph);

  LB_AUTO_FOR_NODES (cues->graph, i)
  started[i] = cues->graph->nodes[i].started;
  measure_depth (cues, started, add_row (cues));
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
  cues->stars = lb_auto_stars_new (graph, cues->owner);
  add_edge_paths (cues);
  add_walk (cues);
  add_star (cues, fit_change, cues);
  add_departure (cues);
  add_looks (cues);
  g_assert (cues->n_rows == LB_AUTO_FIRST_CUES);
  return cues;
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

/* The verdict of a node's neighbourhood: plain, and within edges. */
static void
add_consensus (LbAutoCues *cues, const float *chance)
{
  const LbAutoGraph *graph = cues->graph;
  gsize bytes = graph->n_nodes * sizeof (float);
  g_autofree float *conductance = new_conductance (cues);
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
add_local_colors (LbAutoCues *cues, const float *chance)
{
  enum
  {
    HALF = LB_AUTO_COLORS + 1,
    WIDTH = 12
  };
  const LbAutoGraph *graph = cues->graph;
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
add_connection (LbAutoCues *cues, const float *chance)
{
  const LbAutoGraph *graph = cues->graph;
  g_autofree float *cost = new_edge_values (graph);
  g_autofree int *order = g_new (int, graph->n_nodes);
  g_autofree int *origin = g_new (int, graph->n_nodes);
  g_autofree float *joined = NULL;
  g_autofree float *enclosed = NULL;

  for (int edge = 0; edge < graph->n_edges; edge++)
    cost[edge] = 1 - chance[graph->to[edge]];
  joined = measure_from (cues, FROM_OBJECT, cost, LB_AUTO_PATH_HIGHEST, origin, order);
  for (int edge = 0; edge < graph->n_edges; edge++)
    cost[edge] = chance[graph->to[edge]];
  enclosed = measure_from (cues, FROM_REMOTE, cost, LB_AUTO_PATH_HIGHEST, NULL, NULL);
  LB_AUTO_FOR_NODES (graph, i)
  {
    enclosed[i] = MIN (enclosed[i], 1);
    origin[i] = graph->nodes[origin[i]].mark;
  }
  memcpy (add_row (cues), joined, graph->n_nodes * sizeof (float));
  memcpy (add_row (cues), enclosed, graph->n_nodes * sizeof (float));
  add_outlines (cues, order, origin, cues->strength);
}

static void
add_learnt_looks (LbAutoCues *cues, const float *chance)
{
  const LbAutoGraph *graph = cues->graph;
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
  add_paths_over_chance (cues, weight);
  add_star_over_chance (cues, weight);
}

typedef struct
{
  const LbAutoCues *cues;
  const float *chance;
} Guided;

static float
fit_guided (const LbAutoGraph *graph, int inner, int outer, const void *data)
{
  const Guided *guided = data;
  float middle = (guided->chance[inner] + guided->chance[outer]) / 2;

  return fit_change (graph, inner, outer, guided->cues) * 2.5F * sqrtf (middle * (1 - middle));
}

void
lb_auto_cues_revise (LbAutoCues *cues, const float *verdict)
{
  const LbAutoGraph *graph = cues->graph;
  float *odds, *chance;

  cues->n_rows = LB_AUTO_FIRST_CUES;
  odds = add_row (cues);
  chance = add_row (cues);
  LB_AUTO_FOR_NODES (graph, i)
  {
    odds[i] = CLAMP (verdict[i], -8, 8) / 4;
    chance[i] = logistic (4 * odds[i]);
  }
  add_consensus (cues, chance);
  add_local_colors (cues, chance);
  add_connection (cues, chance);
  add_learnt_looks (cues, chance);
  measure_depth (cues, chance, add_row (cues));
  add_star (cues, fit_guided, &(Guided){ cues, chance });
  g_assert (cues->n_rows == LB_AUTO_CUES);
}

const float *
lb_auto_cues_get_table (const LbAutoCues *cues)
{
  return cues->table;
}

void
lb_auto_cues_find_owners (const LbAutoCues *cues, const float *verdict, gint32 *owner)
{
  const LbAutoGraph *graph = cues->graph;
  g_autofree float *depth = new_node_values (graph);
  g_autofree float *cost = new_edge_values (graph);

  LB_AUTO_FOR_NODES (graph, i)
  depth[i] = verdict[i] > 0 ? LB_AUTO_UNREACHED : 0;
  lb_auto_find_paths (graph, graph->length, LB_AUTO_PATH_SUM, depth, NULL, NULL);
  LB_AUTO_FOR_NODES (graph, i)
  LB_AUTO_FOR_EDGES (graph, i, edge)
  {
    int other = graph->to[edge];
    float barrier = 0.1F + cues->strength[edge] + (float) (verdict[other] <= 0);

    cost[edge] =
        graph->length[edge] * barrier * barrier / (2 + MIN (depth[i] + depth[other], 1e4F));
  }
  g_free (measure_from (cues, FROM_OBJECT, cost, LB_AUTO_PATH_SUM, owner, NULL));
  LB_AUTO_FOR_NODES (graph, i)
  owner[i] = graph->nodes[owner[i]].mark;
}
