#include "ops/auto/graph.h"

#include <math.h>
#include <string.h>

/* How much a doubling of texture counts beside a difference in colour. */
#define TEXTURE_WEIGHT 0.35F

typedef struct
{
  gint32 to;
  gint32 next;
  float contact;
  float gradient;
} Link;

#define FOR_CELLS(size, at, cell)                                                                  \
  for (int at[3] = { 0 }, cell = 0; at[2] < (size)[2]; at[2]++)                                    \
    for (at[1] = 0; at[1] < (size)[1]; at[1]++)                                                    \
      for (at[0] = 0; at[0] < (size)[0]; at[0]++, cell++)

static LbAutoStroke *
measure_strokes (const LbAutoRaster *raster)
{
  typedef struct
  {
    double count, sum[3], squares;
    int low[3], high[3];
  } Moments;
  g_autofree Moments *moments = g_new0 (Moments, raster->n_strokes + 1);
  LbAutoStroke *strokes = g_new0 (LbAutoStroke, raster->n_strokes + 1);

  FOR_CELLS (raster->size, at, cell)
    {
      gint32 seed = raster->seeds[cell];

      if (seed > 0)
        strokes[seed].cells++;
      else if (raster->masks != NULL)
        seed = raster->masks[cell];
      if (seed <= 0)
        continue;
      moments[seed].count++;
      for (int axis = 0; axis < 3; axis++)
        {
          double place = (double) at[axis] * raster->pitch[axis];

          moments[seed].sum[axis] += place;
          moments[seed].squares += place * place;
          moments[seed].low[axis] =
              moments[seed].count > 1 ? MIN (moments[seed].low[axis], at[axis]) : at[axis];
          moments[seed].high[axis] = MAX (moments[seed].high[axis], at[axis] + 1);
        }
    }
  for (int seed = 1; seed <= raster->n_strokes; seed++)
    {
      double count = MAX (moments[seed].count, 1), variance = moments[seed].squares / count,
             bounds = 1;

      for (int axis = 0; axis < 3; axis++)
        {
          double mean = moments[seed].sum[axis] / count;

          strokes[seed].center[axis] = (float) mean;
          variance -= mean * mean;
          bounds *= moments[seed].high[axis] - moments[seed].low[axis];
        }
      strokes[seed].is_box = count > 0.95 * bounds;
      strokes[seed].label = raster->labels[seed];
      strokes[seed].length = (float) sqrt (12 * MAX (variance, 0) + 1);
      /* A mask stands for the stroke that one would draw in it. */
      if (strokes[seed].cells == 0)
        strokes[seed].length /= 3;
    }
  return strokes;
}

static void
describe_nodes (LbAutoGraph *graph, const LbAutoRaster *raster)
{
  float cell_volume = raster->pitch[0] * raster->pitch[1] * raster->pitch[2];
  double typical = 0;
  float floor;

  FOR_CELLS (raster->size, at, cell)
    {
      LbAutoNode *node = &graph->nodes[graph->node_at[cell]];

      node->volume++;
      node->gradient += raster->gradient[cell];
      for (int c = 0; c < LB_AUTO_COLORS; c++)
        {
          float value = raster->color[(gsize) cell * LB_AUTO_COLORS + c];

          node->descriptor[c] += value;
          node->variance += value * value;
        }
      for (int axis = 0; axis < graph->dimensions; axis++)
        {
          node->position[axis] += (float) at[axis] * raster->pitch[axis];
          if (at[axis] == 0 || at[axis] == raster->size[axis] - 1)
            node->border += cell_volume / raster->pitch[axis];
        }
      if (raster->seeds[cell] != 0)
        {
          node->seed = raster->seeds[cell];
          node->painted++;
        }
      if (raster->masks != NULL && raster->masks[cell] != 0)
        {
          node->mask = raster->masks[cell];
          node->in_mask++;
        }
      if (raster->advice != NULL)
        {
          const LbAutoAdvice *advice = &raster->advice[cell];

          node->advice.logit += (advice->logit - node->advice.logit) / node->volume;
          node->advice.trust += (advice->trust - node->advice.trust) / node->volume;
          node->advice.label = advice->logit > 0 ? advice->label : node->advice.label;
        }
    }

  for (LbAutoNode *node = graph->nodes; node < graph->nodes + graph->n_nodes; node++)
    {
      float share = 1 / MAX (node->volume, 1);

      typical += node->gradient;
      node->gradient *= share;
      node->in_mask *= share;
      node->variance *= share;
      for (int c = 0; c < LB_AUTO_COLORS; c++)
        {
          node->descriptor[c] *= share;
          node->variance -= lb_auto_square (node->descriptor[c]);
        }
      node->variance = MAX (node->variance, 0);
      for (int axis = 0; axis < 3; axis++)
        node->position[axis] *= share;
      node->volume = cell_volume / share;
      node->width = graph->dimensions == 3 ? cbrtf (node->volume) : sqrtf (node->volume);
    }
  floor = 0.3F * (float) (typical / (double) lb_auto_count_cells (raster->size)) + 0.01F;
  for (LbAutoNode *node = graph->nodes; node < graph->nodes + graph->n_nodes; node++)
    node->descriptor[LB_AUTO_COLORS] = TEXTURE_WEIGHT * logf (node->gradient + floor);
}

/* Lists each pair of touching nodes once, under the lower of the two. */
static GArray *
find_links (LbAutoGraph *graph, const LbAutoRaster *raster, gint32 *heads)
{
  const int strides[3] = { 1, raster->size[0], raster->size[0] * raster->size[1] };
  float cell_volume = raster->pitch[0] * raster->pitch[1] * raster->pitch[2];
  GArray *links = g_array_new (FALSE, FALSE, sizeof (Link));

  memset (heads, -1, graph->n_nodes * sizeof *heads);
  FOR_CELLS (raster->size, at, cell)
    for (int axis = 0; axis < graph->dimensions; axis++)
      {
        gint32 a = graph->node_at[cell], b, index;
        float face;
        Link *link;

        if (at[axis] + 1 == raster->size[axis] || (b = graph->node_at[cell + strides[axis]]) == a)
          continue;
        index = heads[MIN (a, b)];
        while (index >= 0 && g_array_index (links, Link, index).to != MAX (a, b))
          index = g_array_index (links, Link, index).next;
        if (index < 0)
          {
            Link added = { .to = MAX (a, b), .next = heads[MIN (a, b)] };

            heads[MIN (a, b)] = index = (gint32) links->len;
            g_array_append_val (links, added);
            graph->first[a + 1]++;
            graph->first[b + 1]++;
          }
        link = &g_array_index (links, Link, index);
        face = cell_volume / raster->pitch[axis];
        link->contact += face;
        link->gradient +=
            face * (raster->gradient[cell] + raster->gradient[cell + strides[axis]]) / 2;
      }
  return links;
}

static void
connect_nodes (LbAutoGraph *graph, const LbAutoRaster *raster)
{
  g_autofree gint32 *heads = g_new (gint32, graph->n_nodes);
  g_autoptr (GArray) links = find_links (graph, raster, heads);
  g_autofree int *filled = NULL;

  for (int i = 0; i < graph->n_nodes; i++)
    graph->first[i + 1] += graph->first[i];
  filled = g_memdup2 (graph->first, graph->n_nodes * sizeof (int));
  graph->n_edges = graph->first[graph->n_nodes];
  graph->to = g_new0 (int, graph->n_edges + 1);
  graph->length = g_new (float, graph->n_edges + 1);
  graph->contact = g_new (float, graph->n_edges + 1);
  graph->gradient = g_new (float, graph->n_edges + 1);

  for (int i = 0; i < graph->n_nodes; i++)
    for (gint32 index = heads[i]; index >= 0; index = g_array_index (links, Link, index).next)
      {
        const Link *link = &g_array_index (links, Link, index);
        const int ends[2] = { i, link->to };
        float length = sqrtf (
            lb_auto_distance2 (graph->nodes[i].position, graph->nodes[link->to].position, 3));

        for (int end = 0; end < 2; end++)
          {
            int edge = filled[ends[end]]++;

            graph->to[edge] = ends[1 - end];
            graph->length[edge] = MAX (length, 1);
            graph->contact[edge] = link->contact;
            graph->gradient[edge] = link->gradient / link->contact;
          }
      }
}

/* The second measure of texture is the first, over the neighbours of like colour. */
static void
widen_texture (LbAutoGraph *graph)
{
  for (int i = 0; i < graph->n_nodes; i++)
    {
      LbAutoNode *node = &graph->nodes[i];
      float sum = node->descriptor[LB_AUTO_COLORS], total = 1;

      LB_AUTO_FOR_EDGES (graph, i, edge)
        {
          const LbAutoNode *other = &graph->nodes[graph->to[edge]];
          float weight =
              1 / (1 + 4 * lb_auto_distance2 (node->descriptor, other->descriptor, LB_AUTO_COLORS));

          sum += weight * other->descriptor[LB_AUTO_COLORS];
          total += weight;
        }
      node->descriptor[LB_AUTO_COLORS + 1] = 1.5F * sum / total;
    }
}

LbAutoGraph *
lb_auto_graph_new (const LbAutoRaster *raster, int partition)
{
  LbAutoGraph *graph = g_new0 (LbAutoGraph, 1);

  memcpy (graph->size, raster->size, sizeof graph->size);
  memcpy (graph->pitch, raster->pitch, sizeof graph->pitch);
  graph->dimensions = raster->size[2] > 1 ? 3 : 2;
  graph->has_masks = raster->masks != NULL;
  graph->n_strokes = raster->n_strokes;
  graph->strokes = measure_strokes (raster);
  graph->node_at = g_new (gint32, lb_auto_count_cells (raster->size));
  graph->n_nodes = lb_auto_find_superpixels (raster, graph->strokes, partition, graph->node_at);
  graph->nodes = g_new0 (LbAutoNode, graph->n_nodes);
  graph->first = g_new0 (int, graph->n_nodes + 1);
  describe_nodes (graph, raster);
  connect_nodes (graph, raster);
  widen_texture (graph);
  return graph;
}

void
lb_auto_graph_free (LbAutoGraph *graph)
{
  g_free (graph->nodes);
  g_free (graph->strokes);
  g_free (graph->node_at);
  g_free (graph->first);
  g_free (graph->to);
  g_free (graph->length);
  g_free (graph->contact);
  g_free (graph->gradient);
  g_free (graph);
}
