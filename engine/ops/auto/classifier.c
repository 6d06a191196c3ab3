#include "ops/auto/classifier.h"

#include <string.h>

void
lb_auto_classify (const LbAutoFeatures *features, int round, int first, int end, float *logits)
{
  const LbAutoWeights *weights = &lb_auto_weights[round];
  const LbAutoGraph *graph = features->graph;
  int n_features = round == 0 ? LB_AUTO_STROKE_FEATURES : LB_AUTO_FEATURES;

  for (int i = first; i < end; i++)
    {
      float hidden[LB_AUTO_HIDDEN];

      memcpy (hidden, weights->bias, sizeof hidden);
      for (int feature = 0; feature < n_features; feature++)
        {
          float value = features->table[(gsize) feature * graph->n_nodes + i];
          for (int k = 0; k < LB_AUTO_HIDDEN; k++)
            hidden[k] += value * weights->input[feature][k];
        }
      logits[i] = weights->output_bias;
      for (int k = 0; k < LB_AUTO_HIDDEN; k++)
        logits[i] += MAX (hidden[k], 0) * weights->output[k];
      logits[i] = CLAMP (logits[i], -LB_AUTO_CERTAIN, LB_AUTO_CERTAIN);
      logits[i] += graph->nodes[i].advice.trust * (graph->nodes[i].advice.logit - logits[i]);
      if (graph->nodes[i].seed != 0)
        logits[i] = graph->nodes[i].seed > 0 ? LB_AUTO_CERTAIN : -LB_AUTO_CERTAIN;
    }
}
