#include "ops/auto/ensemble.h"

#include "core/parallel.h"
#include "ops/auto/classifier.h"
#include "ops/auto/context-features.h"
#include "ops/auto/masks.h"
#include "ops/auto/owners.h"
#include "ops/auto/stroke-features.h"

#include <math.h>
#include <string.h>

/* Neighbours whose scores differ by less than this need no blending. */
#define AGREEMENT 0.03F
#define EDGE_REACH 6 /* rounds of blur */

/* The stages allocate with g_new(), after a check for the most that they hold at once: to make a
 * graph, and then to classify it with all its groups of features in work. */
#define BYTES_PER_CELL 100
#define BYTES_PER_NODE 1800
#define BYTES_PER_EDGE 200

static void
describe_nodes (LbAutoPrediction *self)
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

          agreed &= fabsf (other->score - described->score) < AGREEMENT
                    && other->label == described->label;
          width += graph->nodes[graph->to[edge]].width;
          variance += graph->nodes[graph->to[edge]].variance;
          count++;
        }
      memcpy (described->color, node->descriptor, sizeof described->color);
      memcpy (described->position, node->position, sizeof described->position);
      described->sharpness = 0.4F / lb_auto_square (width / count);
      described->color_sharpness = 1 / (3 * variance / count + 1e-3F);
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
describe_edges (LbAutoPrediction *self)
{
  const LbAutoGraph *graph = self->graph;
  g_autofree Side *sides = g_new0 (Side, 2 * (gsize) graph->n_nodes);

  self->edges = g_new0 (AutoEdge, graph->n_nodes);
  LB_AUTO_FOR_NODES (graph, i)
    {
      const LbAutoNode *node = &graph->nodes[i];
      gboolean inside = self->nodes[i].score > 0;
      Side *side = &sides[2 * i + inside];

      side->weight = lb_auto_square (self->nodes[i].score) + 1e-3F;
      LB_AUTO_FOR_EDGES (graph, i, edge)
        if ((self->nodes[graph->to[edge]].score > 0) != inside)
          side->weight = MIN (side->weight, 0.05F);
      side->squares = side->weight * node->variance;
      for (int c = 0; c < LB_AUTO_COLORS; c++)
        {
          side->color[c] = side->weight * node->descriptor[c];
          side->squares += side->color[c] * node->descriptor[c];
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

/* The predictions are made side by side. */
typedef struct
{
  const LbAutoRaster *raster;
  LbAutoGrowth (*growths)[LB_AUTO_MOST_BANDS];
  LbAutoPrediction *predictions;
  int first, count;                             /* of the partitions */
  LbAutoFeatures *features[LB_AUTO_PARTITIONS]; /* NULL where no object is seeded */
  float *logits[LB_AUTO_PARTITIONS];
} Ensemble;

static void
make_graph (gpointer data, gsize index, gsize end)
{
  Ensemble *ensemble = data;
  int partition = ensemble->first + (int) index;

  ensemble->predictions[index] = (LbAutoPrediction){ lb_auto_graph_new (
      ensemble->raster, partition, ensemble->growths ? ensemble->growths[partition] : NULL) };
}

static void
classify (gpointer data, gsize index, gsize end)
{
  Ensemble *ensemble = data;
  LbAutoGraph *graph = ensemble->predictions[index].graph;
  LbAutoFeatures *features = ensemble->features[index] = lb_auto_features_new (graph);
  float *logits = ensemble->logits[index] = g_new (float, graph->n_nodes);
  if (features == NULL)
    return;

  lb_auto_add_stroke_features (features);
  lb_auto_classify (features, 0, logits);
  lb_auto_add_context_features (features, logits);
  lb_auto_classify (features, 1, logits);
}

/* One partition's word is enough: a faint edge shows only where the superpixels suit its width. */
static void
hold_masks (Ensemble *ensemble)
{
  g_autofree guint8 *is_abandoned = g_new0 (guint8, ensemble->raster->n_strokes + 1);

  for (int index = 0; index < ensemble->count; index++)
    if (ensemble->features[index] != NULL)
      lb_auto_find_abandoned_masks (ensemble->features[index], ensemble->logits[index],
                                    is_abandoned);
  for (int index = 0; index < ensemble->count; index++)
    if (ensemble->features[index] != NULL)
      lb_auto_hold_masks (ensemble->features[index], is_abandoned, ensemble->logits[index]);
}

static gboolean
has_one_label (const LbAutoRaster *raster)
{
  for (int number = 2; number <= raster->n_strokes; number++)
    if (raster->labels[number] != raster->labels[1])
      return FALSE;
  return TRUE;
}

/* The first prediction alone gives the labels. */
static void
label_nodes (const Ensemble *ensemble, gsize index)
{
  const LbAutoPrediction *self = &ensemble->predictions[index];
  const LbAutoFeatures *features = index == 0 ? ensemble->features[0] : NULL;
  g_autofree gint32 *owner = NULL;

  if (features != NULL && !has_one_label (ensemble->raster))
    lb_auto_find_owners (features, ensemble->logits[0],
                         owner = g_new (gint32, self->graph->n_nodes));
  LB_AUTO_FOR_NODES (self->graph, i)
    {
      const LbAutoNode *node = &self->graph->nodes[i];
      self->nodes[i].label =
          node->advice.logit > 0 && node->seed == 0
              ? node->advice.label
              : ensemble->raster->labels[owner != NULL ? owner[i] : features != NULL];
    }
}

static void
score_nodes (gpointer data, gsize index, gsize end)
{
  Ensemble *ensemble = data;
  LbAutoPrediction *self = &ensemble->predictions[index];

  self->nodes = g_new0 (AutoNode, self->graph->n_nodes);
  LB_AUTO_FOR_NODES (self->graph, i)
    self->nodes[i].score =
        ensemble->features[index] != NULL ? 2 * logistic (ensemble->logits[index][i]) - 1 : -1;
}

/* A task for each partition, and one more for the edges of the first. */
static void
conclude (gpointer data, gsize task, gsize end)
{
  Ensemble *ensemble = data;

  if (task == (gsize) ensemble->count)
    {
      describe_edges (&ensemble->predictions[0]);
      return;
    }
  label_nodes (ensemble, task);
  describe_nodes (&ensemble->predictions[task]);
  g_clear_pointer (&ensemble->features[task], lb_auto_features_free);
  g_free (ensemble->logits[task]);
}

gboolean
lb_auto_ensemble_predict (LbAutoPrediction *predictions, LbAutoPartitions partitions,
                          const LbAutoRaster *raster, LbAutoGrowth (*growths)[LB_AUTO_MOST_BANDS],
                          LbJob *job, GError **error)
{
  int count = partitions.count;
  Ensemble ensemble = { raster, growths, predictions, partitions.first, count };
  double bytes = 0;

  if (!lb_memory_check ((double) lb_auto_count_cells (raster->size) * count * BYTES_PER_CELL,
                        error))
    return FALSE;
  lb_parallel_for (count, 1, make_graph, &ensemble);
  for (int index = 0; index < count; index++)
    bytes += (double) predictions[index].graph->n_nodes * BYTES_PER_NODE
             + (double) predictions[index].graph->n_edges * BYTES_PER_EDGE;
  if (!lb_job_check (job, error) || !lb_memory_check (bytes, error))
    {
      for (int index = 0; index < count; index++)
        lb_auto_prediction_clear (&predictions[index]);
      return FALSE;
    }

  lb_parallel_for (count, 1, classify, &ensemble);
  if (raster->masks != NULL)
    hold_masks (&ensemble);
  lb_parallel_for (count, 1, score_nodes, &ensemble);
  lb_parallel_for (count + 1, 1, conclude, &ensemble);
  return TRUE;
}

void
lb_auto_prediction_clear (LbAutoPrediction *self)
{
  g_clear_pointer (&self->graph, lb_auto_graph_free);
  g_clear_pointer (&self->nodes, g_free);
  g_clear_pointer (&self->edges, g_free);
}
