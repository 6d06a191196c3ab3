/* A small neural network with one hidden layer, as a plain array of weights. */
#pragma once

#include "core/common.h"

#define LB_HIDDEN_UNITS 24
#define LB_PERCEPTRON_MAX_INPUTS 64
#define LB_PERCEPTRON_MAX_OUTPUTS 2
/* A row for each input and one of biases; then for each output a row and a bias. */
#define LB_PERCEPTRON_SIZE(inputs, outputs)                                                        \
  (((inputs) + 1) * LB_HIDDEN_UNITS + (outputs) * (LB_HIDDEN_UNITS + 1))

typedef struct
{
  /* Each row has the inputs, then a target from 0 to 1 for each output, then the row's weight. */
  const float *rows;
  int n_rows, n_inputs, n_outputs;
  int n_steps;
  float noise; /* added to the inputs, in standard deviations, so that no detail is relied on */
} LbLesson;

static inline float
lb_sigmoid (float logit)
{
  return 1 / (1 + expf (-logit));
}

void lb_perceptron_run (const float *weights, int n_inputs, int n_outputs, const float *inputs,
                        float *logits);
void lb_perceptron_train (float *weights, const LbLesson *lesson);
