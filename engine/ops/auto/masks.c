#include "ops/auto/masks.h"

#define MOST_GROWTH 2
/* A mask is kept where the result differs from it, yet has a vague outline whose edges are not much
 * stronger than its own. One that overlaps the result less than the least only pointed at it. */
#define SAME_OVERLAP 0.95F
#define LEAST_OVERLAP 0.5F
#define CLEAR_STRENGTH 0.55F
#define STRENGTH_GAIN 2.2F
/* A mask follows an edge where the mean slope across its outline, in which noise cancels out, is
 * this many times the usual slope inside it, and the mean one just beyond it. */
#define EDGE_RATIO 1.6F

typedef struct
{
  float color[LB_AUTO_COLORS]; /* summed with its sign */
  float size, area;
} Slope;

typedef struct
{
  float strength, area;
} Outline;

typedef struct
{
  Slope inside, across, beyond;
  float drawn, found, common;
  Outline drawn_outline, found_outline;
} Sums;

static void
add_slope (Slope *slope, const LbAutoGraph *graph, int node, int edge)
{
  const float *from = graph->nodes[node].descriptor, *to = graph->nodes[graph->to[edge]].descriptor;

  for (int c = 0; c < LB_AUTO_COLORS; c++)
    slope->color[c] += graph->contact[edge] * (to[c] - from[c]);
  slope->size += graph->contact[edge] * sqrtf (lb_auto_distance2 (from, to, LB_AUTO_COLORS));
  slope->area += graph->contact[edge] * graph->length[edge];
}

static float
mean_slope (const Slope *slope)
{
  static const float zero[LB_AUTO_COLORS];
  return sqrtf (lb_auto_distance2 (slope->color, zero, LB_AUTO_COLORS)) / (slope->area + 1e-3F);
}

static gboolean
has_outgrown_its_edge (const Sums *sums)
{
  float usual = MAX (sums->inside.size / (sums->inside.area + 1e-3F), mean_slope (&sums->beyond));
  return sums->found > MOST_GROWTH * sums->drawn && mean_slope (&sums->across) > EDGE_RATIO * usual;
}

static gboolean
has_changed_for_nothing (const Sums *sums)
{
  float drawn = sums->drawn_outline.strength / (sums->drawn_outline.area + 1e-3F);
  float found = sums->found_outline.strength / (sums->found_outline.area + 1e-3F);
  float overlap = 2 * sums->common / (sums->drawn + sums->found + 1e-3F);

  return overlap > LEAST_OVERLAP && overlap < SAME_OVERLAP
         && found < MIN (CLEAR_STRENGTH, STRENGTH_GAIN * drawn);
}

static void
add_outline (Outline *outline, const LbAutoFeatures *features, int edge)
{
  outline->strength += features->graph->contact[edge] * features->strength[edge];
  outline->area += features->graph->contact[edge];
}

void
lb_auto_find_abandoned_masks (const LbAutoFeatures *features, const float *logits,
                              guint8 *is_abandoned)
{
  const LbAutoGraph *graph = features->graph;
  g_autofree Sums *all = g_new0 (Sums, graph->n_strokes + 1);
  g_autofree guint8 *is_beside = g_new0 (guint8, graph->n_nodes);

  LB_AUTO_FOR_NODES (graph, i)
    LB_AUTO_FOR_EDGES (graph, i, edge)
      is_beside[i] |= graph->nodes[graph->to[edge]].in_mask > 0;
  LB_AUTO_FOR_NODES (graph, i)
    {
      const LbAutoNode *node = &graph->nodes[i];
      Sums *sums = &all[features->mask[i]];

      sums->found += logits[i] > 0 ? node->volume : 0;
      sums->drawn += node->in_mask * node->volume;
      sums->common += logits[i] > 0 ? node->in_mask * node->volume : 0;
      LB_AUTO_FOR_EDGES (graph, i, edge)
        {
          if (node->in_mask > 0 && graph->nodes[graph->to[edge]].mask != node->mask)
            add_outline (&sums->drawn_outline, features, edge);
          if (logits[i] > 0 && logits[graph->to[edge]] <= 0)
            add_outline (&sums->found_outline, features, edge);
        }
      LB_AUTO_FOR_EDGES (graph, i, edge)
        if (node->in_mask > 0)
          add_slope (graph->nodes[graph->to[edge]].mask == node->mask ? &sums->inside
                                                                      : &sums->across,
                     graph, i, edge);
        else if (is_beside[i] && !is_beside[graph->to[edge]])
          add_slope (&sums->beyond, graph, i, edge);
    }
  for (int mask = 1; mask <= graph->n_strokes; mask++)
    is_abandoned[mask] |=
        !graph->strokes[mask].is_box
        && (has_outgrown_its_edge (&all[mask]) || has_changed_for_nothing (&all[mask]));
}

void
lb_auto_hold_masks (const LbAutoFeatures *features, const guint8 *is_abandoned, float *logits)
{
  /* What a stroke has brought is no growth of the mask. */
  LB_AUTO_FOR_NODES (features->graph, i)
    if (is_abandoned[features->mask[i]] && features->owner[i] == features->mask[i]
        && features->graph->nodes[i].seed == 0)
      logits[i] = LB_AUTO_CERTAIN * mask_side (features, i);
}
