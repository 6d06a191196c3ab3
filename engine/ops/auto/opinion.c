#include "ops/auto/opinion.h"

#include "core/parallel.h"
#include "ops/auto/judge.h"
#include "ops/auto/paths.h"

#include <math.h>
#include <string.h>

/* Neighbours whose beliefs differ by less than this need no blending. */
#define AGREEMENT 0.03F
#define WEIGHED_PARTS 4
#define EDGE_REACH 6 /* rounds of blur */

static void
describe_nodes (LbAutoOpinion *self)
{
  const LbAutoGraph *graph = self->graph;

  LB_AUTO_FOR_NODES (graph, i)
    {
      const LbAutoNode *node = &graph->nodes[i];
      AutoNode *described = &self->nodes[i];
      float width = node->width, variance = node->variance, count = 1;
      gboolean agreed = TRUE;

      LB_AUTO_FOR_EDGES (graph, i, edge)
        {
          const AutoNode *other = &self->nodes[graph->to[edge]];

          agreed &= fabsf (other->belief - described->belief) < AGREEMENT
                    && other->label == described->label;
          width += graph->nodes[graph->to[edge]].width;
          variance += graph->nodes[graph->to[edge]].variance;
          count++;
        }
      memcpy (described->color, node->traits, sizeof described->color);
      memcpy (described->position, node->position, sizeof described->position);
      described->sharpness = 0.4F / lb_auto_square (width / count);
      described->pickiness = 1 / (3 * variance / count + 1e-3F);
      described->first_edge = graph->first[i];
      described->last_edge = graph->first[agreed ? i : i + 1];
    }
}

/* Sums of colour over the nodes on one side of the outline. */
typedef struct
{
  float color[LB_AUTO_COLORS];
  float squares, weight;
} Side;

/* Turns the sums into means, and returns the variance. */
static float
finish_side (Side *side)
{
  float variance = side->squares / (side->weight + 1e-20F);

  for (int c = 0; c < LB_AUTO_COLORS; c++)
    {
      side->color[c] /= side->weight + 1e-20F;
      variance -= lb_auto_square (side->color[c]);
    }
  return MAX (variance, 0);
}

/* The colours on both sides of the outline near each node. Nodes on it are blends: they count
 * little. */
static void
describe_edges (LbAutoOpinion *self)
{
  const LbAutoGraph *graph = self->graph;
  g_autofree Side *sides = g_new0 (Side, 2 * (gsize) graph->n_nodes);

  LB_AUTO_FOR_NODES (graph, i)
    {
      const LbAutoNode *node = &graph->nodes[i];
      gboolean inside = self->nodes[i].belief > 0;
      Side *side = &sides[2 * i + inside];

      side->weight = lb_auto_square (self->nodes[i].belief) + 1e-3F;
      LB_AUTO_FOR_EDGES (graph, i, edge)
        if ((self->nodes[graph->to[edge]].belief > 0) != inside)
          side->weight = MIN (side->weight, 0.05F);
      side->squares = side->weight * node->variance;
      for (int c = 0; c < LB_AUTO_COLORS; c++)
        {
          side->color[c] = side->weight * node->traits[c];
          side->squares += side->color[c] * node->traits[c];
        }
    }
  lb_auto_blur (graph, graph->contact, (float *) sides, 2 * sizeof (Side) / sizeof (float),
                EDGE_REACH);

  LB_AUTO_FOR_NODES (graph, i)
    {
      Side *out = &sides[2 * i], *in = out + 1;
      AutoEdge *edge = &self->edges[i];

      if (MIN (in->weight, out->weight) < 1e-8F)
        continue;
      edge->variance = (finish_side (in) + finish_side (out)) / 2;
      edge->contrast = lb_auto_distance2 (in->color, out->color, LB_AUTO_COLORS);
      for (int c = 0; c < LB_AUTO_COLORS; c++)
        {
          edge->axis[c] = 2 * (in->color[c] - out->color[c]) / (edge->contrast + 1e-6F);
          edge->middle += edge->axis[c] * (in->color[c] + out->color[c]) / 2;
        }
    }
}

/* The opinions are formed side by side, a stage at a time, so that many threads find work. */
typedef struct
{
  const LbAutoRaster *raster;
  LbAutoOpinion *opinions;
  int count, round;
  LbAutoCues *cues[LB_AUTO_LAYOUTS]; /* NULL where no object is marked */
  float *odds[LB_AUTO_LAYOUTS];
} Panel;

static void
begin (gpointer data, gsize first, gsize end)
{
  Panel *panel = data;

  for (gsize layout = first; layout < end; layout++)
    {
      LbAutoGraph *graph = lb_auto_graph_new (panel->raster, (int) layout);

      panel->opinions[layout] = (LbAutoOpinion){ graph, g_new0 (AutoNode, graph->n_nodes),
                                                 g_new0 (AutoEdge, graph->n_nodes) };
      panel->cues[layout] = lb_auto_cues_new (graph);
      panel->odds[layout] = g_new (float, graph->n_nodes);
    }
}

static void
gather (gpointer data, gsize first, gsize end)
{
  Panel *panel = data;

  for (int task = (int) first; task < (int) end; task++)
    if (panel->cues[task % panel->count] != NULL)
      (panel->round == 0 ? lb_auto_cues_gather : lb_auto_cues_revise) (
          panel->cues[task % panel->count], task / panel->count);
}

static void
weigh (gpointer data, gsize first, gsize end)
{
  Panel *panel = data;

  for (int task = (int) first; task < (int) end; task++)
    {
      int layout = task % panel->count, part = task / panel->count;
      const LbAutoGraph *graph = panel->opinions[layout].graph;

      if (panel->cues[layout] != NULL)
        lb_auto_weigh (graph, panel->cues[layout], panel->round,
                       graph->n_nodes * part / WEIGHED_PARTS,
                       graph->n_nodes * (part + 1) / WEIGHED_PARTS, panel->odds[layout]);
    }
}

static void
conclude (gpointer data, gsize first, gsize end)
{
  Panel *panel = data;

  for (gsize layout = first; layout < end; layout++)
    {
      LbAutoOpinion *self = &panel->opinions[layout];
      g_autoptr (LbAutoCues) cues = panel->cues[layout];
      g_autofree float *odds = panel->odds[layout];
      g_autofree gint32 *owner = g_new0 (gint32, self->graph->n_nodes);

      /* The first layout alone gives the labels and the edges. */
      if (cues != NULL && layout == 0)
        lb_auto_cues_find_owners (cues, odds, owner);
      LB_AUTO_FOR_NODES (self->graph, i)
        {
          self->nodes[i].belief = cues != NULL ? tanhf (odds[i] / 2) : -1;
          self->nodes[i].label = panel->raster->labels[owner[i]];
        }
      describe_nodes (self);
      if (layout == 0)
        describe_edges (self);
    }
}

void
lb_auto_opinions_form (LbAutoOpinion *opinions, int count, const LbAutoRaster *raster)
{
  Panel panel = { raster, opinions, count };

  lb_parallel_for (count, 1, begin, &panel);
  for (; panel.round < LB_AUTO_ROUNDS; panel.round++)
    {
      for (int layout = 0; layout < count && panel.round > 0; layout++)
        if (panel.cues[layout] != NULL)
          lb_auto_cues_set_verdict (panel.cues[layout], panel.odds[layout]);
      lb_parallel_for (count * LB_AUTO_GROUPS, 1, gather, &panel);
      lb_parallel_for (count * WEIGHED_PARTS, 1, weigh, &panel);
    }
  lb_parallel_for (count, 1, conclude, &panel);
}

void
lb_auto_opinion_clear (LbAutoOpinion *self)
{
  g_clear_pointer (&self->graph, lb_auto_graph_free);
  g_clear_pointer (&self->nodes, g_free);
  g_clear_pointer (&self->edges, g_free);
}
