#include "ops/auto/classifier.h"

#include "core/parallel.h"
#include "core/vectors.h"

#include <string.h>

#define NODES_IN_BLOCK 16
#define UNITS_IN_BLOCK 4

G_STATIC_ASSERT (LB_AUTO_HIDDEN % UNITS_IN_BLOCK == 0);

const LbAutoWeights *lb_auto_weights[] = { lb_auto_fitted_0, lb_auto_fitted_1, lb_auto_fitted_2 };

typedef struct
{
  const LbAutoFeatures *features;
  const LbAutoWeights *weights;
  float *logits;
} Task;

/* A node to a lane. The sums of a block of nodes and hidden units fit the registers. */
LB_VECTORIZED static void
classify_block (const LbAutoWeights *weights, int n_features, float (*inputs)[NODES_IN_BLOCK],
                float *restrict logits)
{
  for (int i = 0; i < NODES_IN_BLOCK; i++)
    logits[i] = weights->output_bias;
  for (int first = 0; first < LB_AUTO_HIDDEN; first += UNITS_IN_BLOCK)
    {
      float hidden[UNITS_IN_BLOCK][NODES_IN_BLOCK];

      for (int k = 0; k < UNITS_IN_BLOCK; k++)
        for (int i = 0; i < NODES_IN_BLOCK; i++)
          hidden[k][i] = weights->bias[first + k];
      for (int feature = 0; feature < n_features; feature++)
        for (int k = 0; k < UNITS_IN_BLOCK; k++)
          LB_VECTOR_LOOP
      for (int i = 0; i < NODES_IN_BLOCK; i++)
        hidden[k][i] += inputs[feature][i] * weights->input[feature][first + k];
      for (int k = 0; k < UNITS_IN_BLOCK; k++)
        LB_VECTOR_LOOP
      for (int i = 0; i < NODES_IN_BLOCK; i++)
        logits[i] += MAX (hidden[k][i], 0) * weights->output[first + k];
    }
}

static void
classify_nodes (gpointer data, gsize begin, gsize end)
{
  const Task *task = data;
  const LbAutoFeatures *features = task->features;
  const LbAutoGraph *graph = features->graph;
  float inputs[LB_AUTO_FEATURES][NODES_IN_BLOCK] = { 0 }, logits[NODES_IN_BLOCK];

  for (gsize first = begin; first < end; first += NODES_IN_BLOCK)
    {
      gsize count = MIN (NODES_IN_BLOCK, end - first);

      for (int feature = 0; feature < features->n_rows; feature++)
        {
          const float *row = features->table + (gsize) feature * graph->n_nodes + first;
          if (count == NODES_IN_BLOCK)
            memcpy (inputs[feature], row, sizeof inputs[feature]);
          else
            memcpy (inputs[feature], row, count * sizeof *row);
        }
      classify_block (task->weights, features->n_rows, inputs, logits);
      for (gsize i = 0; i < count; i++)
        {
          const LbAutoNode *node = &graph->nodes[first + i];
          float logit = CLAMP (logits[i], -LB_AUTO_CERTAIN, LB_AUTO_CERTAIN);

          logit += node->advice.trust * (node->advice.logit - logit);
          task->logits[first + i] = node->seed == 0  ? logit
                                    : node->seed > 0 ? LB_AUTO_CERTAIN
                                                     : -LB_AUTO_CERTAIN;
        }
    }
}

void
lb_auto_classify (const LbAutoFeatures *features, int round, float *logits)
{
  g_assert (features->n_rows == (round == 0 ? LB_AUTO_STROKE_FEATURES : LB_AUTO_FEATURES));
  lb_parallel_for (
      features->graph->n_nodes, 16 * NODES_IN_BLOCK, classify_nodes,
      &(Task){ features, &lb_auto_weights[features->graph->partition][round], logits });
}
