/* Activations in plain arithmetic, which the CPU's compiler can vectorise. */
#pragma once

#include "network/params.h"

#define LEAST_SCORE (-3e38f)

/* exp (@value), for values up to 0. */
INLINE float
decay (float value)
{
#ifdef ON_CPU
  /* Adding 1.5 × 2^23 rounds to a whole number, and leaves it in the low bits. Stopping at 2^-64
   * keeps later products clear of the denormals. */
  const float rounder = 12582912.0f;
  float power = fmaxf (-64.0f, value * 1.44269504f), whole = power + rounder;
  float f = (power - (whole - rounder)) * 0.693147181f;
  float series =
      1
      + f
            * (1
               + f
                     * (0.5f
                        + f * (1 / 6.0f + f * (1 / 24.0f + f * (1 / 120.0f + f * (1 / 720.0f))))));
  return bits_float (float_bits (series) + (float_bits (whole) << 23));
#else
  return fast_exp (value);
#endif
}

/* With erfc from Abramowitz and Stegun's 7.1.26, which is right to 1.5e-7. */
INLINE float
gelu (float value)
{
  float size = fabsf (value), t = fast_divide (1.0f, 1 + 0.231641888f * size);
  float series =
      t
      * (0.127414796f
         + t * (-0.142248368f + t * (0.710706871f + t * (-0.726576014f + t * 0.530702714f))));
  return fmaxf (value, 0.0f) - size * series * decay (-0.5f * value * value);
}

INLINE float
sigmoid (float value)
{
  float small = decay (-fabsf (value));
  return (value < 0 ? small : 1) / (1 + small);
}

INLINE float
activate (float value, int activation)
{
  return activation == ACTIVATION_RELU      ? fmaxf (0.0f, value)
         : activation == ACTIVATION_GELU    ? gelu (value)
         : activation == ACTIVATION_SIGMOID ? sigmoid (value)
                                            : value;
}
