#include "ops/auto/graph.h"

#include "core/parallel.h"

#include <math.h>
#include <string.h>

/* How much a doubling of texture counts beside a difference in colour. */
#define TEXTURE_WEIGHT 0.35F

/* A pair of touching nodes, listed under the lower of the two. */
typedef struct
{
  gint32 to;
  gint32 next;
  float contact;
  float gradient;
} Link;

/* Each stage works on all bands at once, and a band writes only to its own nodes. */
typedef struct
{
  const LbAutoRaster *raster;
  LbAutoGraph *graph;
  LbAutoGrowth *growths;
  int n_bands;
  LbAutoBand bands[LB_AUTO_MOST_BANDS];
  int first_node[LB_AUTO_MOST_BANDS + 1];
  GArray *links[LB_AUTO_MOST_BANDS];
  gint32 *heads; /* each node's last link, among those of its band */
} Builder;

static void
cut_band (gpointer data, gsize band, gsize end)
{
  Builder *builder = data;

  builder->first_node[band + 1] = lb_auto_find_superpixels (
      builder->raster, builder->bands[band], builder->graph->partition,
      builder->growths ? &builder->growths[band] : NULL, builder->graph->node_at);
}

typedef struct
{
  LbAutoVector color, squares;
  LbAutoVector place; /* and last the count */
  float gradient;
} Sums;

static void
note_prompts (LbAutoNode *node, const LbAutoRaster *raster, int cell, float count)
{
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

      node->advice.logit += (advice->logit - node->advice.logit) / count;
      node->advice.trust += (advice->trust - node->advice.trust) / count;
      node->advice.label = advice->logit > 0 ? advice->label : node->advice.label;
    }
}

static void
finish_node (LbAutoNode *node, const Sums *sums, const LbAutoRaster *raster)
{
  float share = 1 / MAX (sums->place[3], 1);

  node->gradient = sums->gradient * share;
  node->in_mask *= share;
  for (int c = 0; c < LB_AUTO_COLORS; c++)
    {
      node->descriptor[c] = sums->color[c] * share;
      node->variance += sums->squares[c] * share - lb_auto_square (node->descriptor[c]);
    }
  node->variance = MAX (node->variance, 0);
  for (int axis = 0; axis < 3; axis++)
    node->position[axis] = sums->place[axis] * share * raster->pitch[axis];
  node->volume = raster->pitch[0] * raster->pitch[1] * raster->pitch[2] / share;
  node->width = raster->size[2] > 1 ? cbrtf (node->volume) : sqrtf (node->volume);
  node->descriptor[LB_AUTO_COLORS] =
      TEXTURE_WEIGHT * logf (node->gradient + 0.3F * raster->mean_gradient + 0.01F);
}

/* Also numbers the band's nodes among all. */
static void
describe_nodes (gpointer data, gsize band, gsize end)
{
  const Builder *builder = data;
  const LbAutoRaster own = *builder->raster, *raster = &own;
  const LbAutoBand cells = builder->bands[band];
  const int first = builder->first_node[band], count = builder->first_node[band + 1] - first;
  const int dimensions = builder->graph->dimensions;
  const float cell_volume = raster->pitch[0] * raster->pitch[1] * raster->pitch[2];
  gint32 *node_at = builder->graph->node_at;
  LbAutoNode *nodes = memset (builder->graph->nodes + first, 0, count * sizeof *nodes);
  g_autofree Sums *all = g_new0 (Sums, count);

  LB_AUTO_FOR_BAND (cells, at, cell)
    {
      int node = node_at[cell];
      LbAutoVector color = ((const LbAutoVector *) raster->color)[cell];

      node_at[cell] = first + node;
      all[node].color += color;
      all[node].squares += color * color;
      all[node].place += (LbAutoVector){ (float) at[0], (float) at[1], (float) at[2], 1 };
      all[node].gradient += raster->gradient[cell];
      for (int axis = 0; axis < 3; axis++)
        if (axis < dimensions && (at[axis] == 0 || at[axis] == raster->size[axis] - 1))
          nodes[node].border += cell_volume / raster->pitch[axis];
      note_prompts (&nodes[node], raster, cell, all[node].place[3]);
    }
  for (int node = 0; node < count; node++)
    {
      finish_node (&nodes[node], &all[node], raster);
      builder->heads[first + node] = -1;
    }
}

static inline Link *
find_link (GArray *links, gint32 *head, gint32 to)
{
  for (gint32 index = *head; index >= 0; index = g_array_index (links, Link, index).next)
    if (g_array_index (links, Link, index).to == to)
      return &g_array_index (links, Link, index);

  Link added = { .to = to, .next = *head };
  *head = (gint32) links->len;
  g_array_append_val (links, added);
  return &g_array_index (links, Link, *head);
}

static void
find_links (gpointer data, gsize band, gsize end)
{
  Builder *builder = data;
  const LbAutoRaster *raster = builder->raster;
  const LbAutoBand cells = builder->bands[band];
  const gint32 *node_at = builder->graph->node_at;
  const int width = raster->size[0], strides[3] = { 1, width, width * raster->size[1] };
  const float cell_volume = raster->pitch[0] * raster->pitch[1] * raster->pitch[2];
  GArray *links = builder->links[band] = g_array_new (FALSE, FALSE, sizeof (Link));
  g_autofree int *borders = g_new (int, width + 1);

  for (int z = cells.low[2], first = lb_auto_band_first_cell (cells); z < cells.high[2]; z++)
    for (int y = cells.low[1]; y < cells.high[1]; y++, first += width)
      for (int axis = 0; axis < 3; axis++)
        {
          const int stride = strides[axis];
          const float face = cell_volume / raster->pitch[axis];
          int count = 0;

          if (axis > 0 && (axis == 1 ? y : z) + 1 == raster->size[axis])
            continue;
          /* Listed first, as a branch on each would be guessed wrong. */
          for (int cell = first; cell < first + width - (axis == 0); cell++)
            {
              borders[count] = cell;
              count += node_at[cell] != node_at[cell + stride];
            }
          for (int i = 0; i < count; i++)
            {
              int cell = borders[i], a = node_at[cell], b = node_at[cell + stride];
              Link *link = find_link (links, &builder->heads[MIN (a, b)], MAX (a, b));

              link->contact += face;
              link->gradient +=
                  face * (raster->gradient[cell] + raster->gradient[cell + stride]) / 2;
            }
        }
}

static void
add_edges (LbAutoGraph *graph, int node, const Link *link, int *filled)
{
  const int ends[2] = { node, link->to };
  float length =
      sqrtf (lb_auto_distance2 (graph->nodes[node].position, graph->nodes[link->to].position, 3));

  for (int end = 0; end < 2; end++)
    {
      int edge = filled[ends[end]]++;

      graph->to[edge] = ends[1 - end];
      graph->length[edge] = MAX (length, 1);
      graph->contact[edge] = link->contact;
      graph->gradient[edge] = link->gradient / link->contact;
    }
}

#define FOR_LINKS(builder, node, link)                                                             \
  for (int band = 0, node = 0; band < (builder)->n_bands; band++)                                  \
    for (const Link *links = (Link *) (builder)->links[band]->data, *link;                         \
         node < (builder)->first_node[band + 1]; node++)                                           \
      for (gint32 index = (builder)->heads[node]; index >= 0 && (link = links + index);            \
           index = link->next)

static void
connect_nodes (const Builder *builder)
{
  LbAutoGraph *graph = builder->graph;

  graph->first = g_new0 (int, graph->n_nodes + 1);
  FOR_LINKS (builder, node, link)
    {
      graph->first[node + 1]++;
      graph->first[link->to + 1]++;
    }
  LB_AUTO_FOR_NODES (graph, i)
    graph->first[i + 1] += graph->first[i];

  g_autofree int *filled = g_memdup2 (graph->first, graph->n_nodes * sizeof (int));
  graph->n_edges = graph->first[graph->n_nodes];
  graph->to = g_new0 (int, graph->n_edges + 1);
  graph->length = g_new (float, graph->n_edges + 1);
  graph->contact = g_new (float, graph->n_edges + 1);
  graph->gradient = g_new (float, graph->n_edges + 1);
  FOR_LINKS (builder, node, link)
    add_edges (graph, node, link, filled);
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
lb_auto_graph_new (const LbAutoRaster *raster, int partition, LbAutoGrowth *growths)
{
  LbAutoGraph *graph = g_new0 (LbAutoGraph, 1);
  Builder builder = { raster, graph, growths };

  memcpy (graph->size, raster->size, sizeof graph->size);
  memcpy (graph->pitch, raster->pitch, sizeof graph->pitch);
  graph->partition = partition;
  graph->dimensions = raster->size[2] > 1 ? 3 : 2;
  graph->has_masks = raster->masks != NULL;
  graph->n_strokes = raster->n_strokes;
  graph->strokes = g_memdup2 (raster->strokes, (raster->n_strokes + 1) * sizeof *raster->strokes);
  graph->node_at = g_new (gint32, lb_auto_count_cells (raster->size));

  builder.n_bands = lb_auto_cut_bands (raster, partition, builder.bands);
  lb_parallel_for (builder.n_bands, 1, cut_band, &builder);
  for (int band = 0; band < builder.n_bands; band++)
    graph->n_nodes = builder.first_node[band + 1] += builder.first_node[band];
  graph->nodes = g_new (LbAutoNode, graph->n_nodes);
  g_autofree gint32 *heads = builder.heads = g_new (gint32, graph->n_nodes);
  lb_parallel_for (builder.n_bands, 1, describe_nodes, &builder);
  lb_parallel_for (builder.n_bands, 1, find_links, &builder);
  connect_nodes (&builder);
  for (int band = 0; band < builder.n_bands; band++)
    g_array_unref (builder.links[band]);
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
