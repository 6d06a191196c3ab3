#include "ops/auto/judge.h"

#include <string.h>

#define CERTAIN 8.0F

void
lb_auto_weigh (const LbAutoGraph *graph, const LbAutoCues *cues, int round, int first, int end,
               float *odds)
{
  const LbAutoWeights *weights = &lb_auto_weights[round];
  const float *table = lb_auto_cues_get_table (cues);
  int n_cues = round == 0 ? LB_AUTO_FIRST_CUES : LB_AUTO_CUES;

  for (int i = first; i < end; i++)
    {
      float hidden[LB_AUTO_HIDDEN];

      memcpy (hidden, weights->bias, sizeof hidden);
      for (int cue = 0; cue < n_cues; cue++)
        {
          float value = table[(gsize) cue * graph->n_nodes + i];
          for (int k = 0; k < LB_AUTO_HIDDEN; k++)
            hidden[k] += value * weights->input[cue][k];
        }
      odds[i] = weights->output_bias;
      for (int k = 0; k < LB_AUTO_HIDDEN; k++)
        odds[i] += MAX (hidden[k], 0) * weights->output[k];
      odds[i] = CLAMP (odds[i], -CERTAIN, CERTAIN);
      if (graph->nodes[i].mark != 0)
        odds[i] = graph->nodes[i].mark > 0 ? CERTAIN : -CERTAIN;
    }
}
