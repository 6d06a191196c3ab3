#include "analysis/find/perceptron.h"

#define BATCH 32
#define RATE 0.02f
#define DECAY 0.05f
#define MAX_SIZE LB_PERCEPTRON_SIZE (LB_PERCEPTRON_MAX_INPUTS, LB_PERCEPTRON_MAX_OUTPUTS)

typedef float Units[LB_HIDDEN_UNITS];

static inline void
add_scaled (float *restrict sum, const float *restrict row, float factor)
{
#pragma GCC unroll 24
  for (int h = 0; h < LB_HIDDEN_UNITS; h++)
    sum[h] += factor * row[h];
}

static inline gsize
output_row (int n_inputs, int output)
{
  return (gsize) LB_PERCEPTRON_SIZE (n_inputs, output);
}

static inline void
forward (const float *weights, int n_inputs, int n_outputs, const float *inputs, Units hidden,
         float *logits)
{
  Units sums;
  memcpy (sums, weights + (gsize) n_inputs * LB_HIDDEN_UNITS, sizeof sums);
  for (gsize i = 0; i < (gsize) n_inputs; i++)
    add_scaled (sums, weights + i * LB_HIDDEN_UNITS, inputs[i]);
  for (int h = 0; h < LB_HIDDEN_UNITS; h++)
    hidden[h] = (sums[h] + fabsf (sums[h])) / 2;
  for (int o = 0; o < n_outputs; o++)
    {
      const float *row = weights + output_row (n_inputs, o);
      float logit = row[LB_HIDDEN_UNITS];
      for (int h = 0; h < LB_HIDDEN_UNITS; h++)
        logit += row[h] * hidden[h];
      logits[o] = logit;
    }
}

void
lb_perceptron_run (const float *weights, int n_inputs, int n_outputs, const float *inputs,
                   float *logits)
{
  Units hidden;
  forward (weights, n_inputs, n_outputs, inputs, hidden, logits);
}

typedef struct
{
  float mean[LB_PERCEPTRON_MAX_INPUTS], gain[LB_PERCEPTRON_MAX_INPUTS];
  float mean_weight;
} Standard;

static Standard
standardize (const LbLesson *lesson)
{
  Standard standard = { 0 };
  int width = lesson->n_inputs + lesson->n_outputs + 1;
  double sums[LB_PERCEPTRON_MAX_INPUTS] = { 0 }, squares[LB_PERCEPTRON_MAX_INPUTS] = { 0 };
  double total = 0;
  for (gsize r = 0; r < (gsize) lesson->n_rows; r++)
    {
      const float *row = lesson->rows + r * width;
      double weight = row[width - 1];
      total += weight;
      for (int i = 0; i < lesson->n_inputs; i++)
        sums[i] += weight * row[i], squares[i] += weight * row[i] * row[i];
    }
  for (int i = 0; i < lesson->n_inputs; i++)
    {
      double mean = sums[i] / total, variance = squares[i] / total - mean * mean;
      standard.mean[i] = (float) mean;
      standard.gain[i] = variance > 1e-10 ? (float) (1 / sqrt (variance)) : 0;
    }
  standard.mean_weight = (float) (total / lesson->n_rows);
  return standard;
}

/* From -1 to 1. GRand takes five times as long, and would be most of the training. */
static inline float
next_random (guint64 *state)
{
  *state = *state * G_GUINT64_CONSTANT (6364136223846793005) + 1;
  return (float) (gint32) (*state >> 32) / 2147483648.0f;
}

static void
add_gradient (const float *weights, const LbLesson *lesson, const Standard *standard,
              guint64 *random, float *gradient)
{
  int n_inputs = lesson->n_inputs, n_outputs = lesson->n_outputs;
  next_random (random);
  const float *row = lesson->rows + (*random >> 33) % lesson->n_rows * (n_inputs + n_outputs + 1);
  float inputs[LB_PERCEPTRON_MAX_INPUTS + 1], logits[LB_PERCEPTRON_MAX_OUTPUTS];
  for (int i = 0; i < n_inputs; i++)
    inputs[i] = (row[i] - standard->mean[i]) * standard->gain[i]
                + sqrtf (3) * lesson->noise * next_random (random);
  inputs[n_inputs] = 1;

  Units hidden, blame = { 0 };
  forward (weights, n_inputs, n_outputs, inputs, hidden, logits);
  for (int o = 0; o < n_outputs; o++)
    {
      float miss = (lb_sigmoid (CLAMP (logits[o], -20, 20)) - row[n_inputs + o])
                   * row[n_inputs + n_outputs] / standard->mean_weight;
      add_scaled (blame, weights + output_row (n_inputs, o), miss);
      add_scaled (gradient + output_row (n_inputs, o), hidden, miss);
      gradient[output_row (n_inputs, o) + LB_HIDDEN_UNITS] += miss;
    }
  for (int h = 0; h < LB_HIDDEN_UNITS; h++)
    blame[h] = hidden[h] > 0 ? blame[h] : 0;
  for (gsize i = 0; i <= (gsize) n_inputs; i++)
    add_scaled (gradient + i * LB_HIDDEN_UNITS, blame, inputs[i]);
}

/* Adam with decaying weights (Loshchilov and Hutter, 2019), on the cross-entropy. */
void
lb_perceptron_train (float *weights, const LbLesson *lesson)
{
  g_assert (lesson->n_rows > 0 && lesson->n_inputs <= LB_PERCEPTRON_MAX_INPUTS);
  int size = LB_PERCEPTRON_SIZE (lesson->n_inputs, lesson->n_outputs);
  Standard standard = standardize (lesson);
  guint64 random = 1;
  for (int i = 0; i < size; i++)
    weights[i] = 0.2f * next_random (&random);

  float speed[MAX_SIZE] = { 0 }, power[MAX_SIZE] = { 0 };
  for (int step = 0; step < lesson->n_steps; step++)
    {
      float gradient[MAX_SIZE] = { 0 };
      for (int b = 0; b < BATCH; b++)
        add_gradient (weights, lesson, &standard, &random, gradient);
      float rate = RATE * (1 - (float) step / (float) lesson->n_steps);
      float fresh = MAX (0.01f, 1.0f / (float) (step + 1));
      for (int i = 0; i < size; i++)
        {
          /* The addends keep an idle unit's numbers clear of the denormal ones, which are slow. */
          speed[i] += 0.1f * (gradient[i] + 1e-12f - speed[i]);
          power[i] += fresh * (gradient[i] * gradient[i] + 1e-12f - power[i]);
          weights[i] -= rate * (speed[i] / sqrtf (power[i]) + DECAY * weights[i]);
        }
    }

  /* The first layer takes over the standardizing. */
  float *biases = weights + (gsize) lesson->n_inputs * LB_HIDDEN_UNITS;
  for (int i = 0; i < lesson->n_inputs; i++)
    for (int h = 0; h < LB_HIDDEN_UNITS; h++)
      {
        weights[i * LB_HIDDEN_UNITS + h] *= standard.gain[i];
        biases[h] -= weights[i * LB_HIDDEN_UNITS + h] * standard.mean[i];
      }
}
