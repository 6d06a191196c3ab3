/* A vector of floats as wide as the instruction set allows, with C's own operators. */
#pragma once

#include "dialect.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#if defined(__AVX512DQ__)
#define LANES 16
#define COUNT_FROM(n)                                                                              \
  n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, n + 8, n + 9, n + 10, n + 11, n + 12,        \
      n + 13, n + 14, n + 15
#elif defined(__AVX2__)
#define LANES 8
#define COUNT_FROM(n) n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7
#else
#define LANES 4
#define COUNT_FROM(n) n, n + 1, n + 2, n + 3
#endif

typedef float Real __attribute__ ((vector_size (4 * LANES), aligned (4), may_alias));
typedef u32 RealBits __attribute__ ((vector_size (4 * LANES)));

#define LANE_NUMBERS ((Real){ COUNT_FROM (0) })
#define REAL_AT(pointer) (*(Real *) (pointer))
#define mul_add(a, b, c) ((a) * (b) + (c))

/* The LANES values from lane @first of @low on, running over into @high. */
#ifdef __AVX512DQ__
#define lanes_from(low, high, first)                                                               \
  ((Real) _mm512_alignr_epi32 ((__m512i) (high), (__m512i) (low), first))
#else
#define lanes_from(low, high, first) __builtin_shufflevector (low, high, COUNT_FROM (first))
#endif

INLINE Real
splat (float value)
{
  return value - (Real){ 0 };
}

/* A product that the compiler will not fuse with a later sum. */
INLINE Real
rounded_product (Real a, Real b)
{
  Real product = a * b;
#if defined(__x86_64__)
  __asm__("" : "+v"(product));
#elif defined(__aarch64__)
  __asm__("" : "+w"(product));
#else
  __asm__("" : "+m"(product));
#endif
  return product;
}

INLINE Real
if_less (Real a, Real b, Real then, Real otherwise)
{
#if defined(__AVX512DQ__)
  return _mm512_mask_blend_ps (_mm512_cmp_ps_mask (a, b, _CMP_LT_OQ), otherwise, then);
#elif defined(__AVX2__)
  return _mm256_blendv_ps (otherwise, then, (Real) (a < b));
#else
  RealBits less = (RealBits) (a < b);
  return (Real) ((less & (RealBits) then) | (~less & (RealBits) otherwise));
#endif
}

/* A bit for each lane, the first lowest, in which @a < @b. */
INLINE u32
lanes_less (Real a, Real b)
{
#if defined(__AVX512DQ__)
  return _mm512_cmp_ps_mask (a, b, _CMP_LT_OQ);
#elif defined(__AVX2__)
  return (u32) _mm256_movemask_ps ((Real) (a < b));
#elif defined(__x86_64__)
  return (u32) _mm_movemask_ps ((Real) (a < b));
#else
  RealBits bits = (RealBits) (a < b) & (RealBits){ 1, 2, 4, 8 };
  return (u32) (bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

INLINE Real
real_abs (Real value)
{
  return (Real) ((RealBits) value & 0x7fffffff);
}

/* The first and last lanes of @outer, and the others of @inner. */
INLINE Real
inner_lanes (Real inner, Real outer)
{
#if LANES == 16
  return _mm512_mask_blend_ps (0x8001, inner, outer);
#elif LANES == 8
  return _mm256_blend_ps (inner, outer, 0x81);
#else
  return __builtin_shufflevector (inner, outer, 4, 1, 2, 7);
#endif
}

/* The second where either is NaN. */
INLINE Real
real_max (Real a, Real b)
{
#if defined(__AVX512DQ__)
  return _mm512_max_ps (a, b);
#elif defined(__AVX2__)
  return _mm256_max_ps (a, b);
#elif defined(__x86_64__)
  return _mm_max_ps (a, b);
#else
  return if_less (b, a, a, b);
#endif
}

/* The smaller of |@a| and |@b|. */
INLINE Real
least_size (Real a, Real b)
{
#if defined(__AVX512DQ__)
  return _mm512_range_ps (a, b, 10);
#elif defined(__AVX2__)
  return _mm256_min_ps (real_abs (a), real_abs (b));
#elif defined(__x86_64__)
  return _mm_min_ps (real_abs (a), real_abs (b));
#else
  return if_less (real_abs (a), real_abs (b), real_abs (a), real_abs (b));
#endif
}

/* The processor's estimate and one Newton step, which come within a few units of the last place. */
INLINE Real
real_rsqrt (Real value)
{
#if defined(__AVX512DQ__)
  Real guess = _mm512_rsqrt14_ps (value);
#elif defined(__AVX2__)
  Real guess = _mm256_rsqrt_ps (value);
#elif defined(__x86_64__)
  Real guess = _mm_rsqrt_ps (value);
#else
  Real guess =
      1.0f / (Real){ sqrtf (value[0]), sqrtf (value[1]), sqrtf (value[2]), sqrtf (value[3]) };
#endif
  return guess * (1.5f - (0.5f * value) * guess * guess);
}
