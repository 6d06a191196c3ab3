/* DRLSE's formulas for one pixel, or on the CPU for a vector of them.
 *
 * Differences are taken across two pixels and not halved. Sums pair opposite neighbours first, and
 * a product that is later differenced is rounded first: on a ridge the normal is the sign of a
 * difference, so a symmetric shape has to stay exactly symmetric. */
#pragma once

#include "dialect.h"
#include "drlse/params.h"

#ifdef ON_CPU
#include "cpu/lanes.h"
#else
typedef float Real;
#define splat(value) (value)
#define real_rsqrt(value) fast_rsqrt (value)
#define real_abs(value) fabsf (value)
#define real_max(a, b) fmaxf (a, b)
#ifdef ON_CUDA
#define saturate(value) __saturatef (value)
#define mul_add(a, b, c) fmaf (a, b, c)
#define rounded_product(a, b) __fmul_rn (a, b)
#else
#pragma OPENCL FP_CONTRACT OFF
#define saturate(value) clamp (value, 0.0f, 1.0f)
#define mul_add(a, b, c) mad (a, b, c)
#define rounded_product(a, b) ((a) * (b))
#endif

/* A function, so that both values are found and the choice is no branch. */
INLINE Real
if_less (Real a, Real b, Real then, Real otherwise)
{
  return a < b ? then : otherwise;
}
#endif

/* The squared length of a difference. Its floor makes the normal of flat ground zero. */
INLINE Real
steepness_2d (Real dx, Real dy)
{
  return mul_add (dx, dx, mul_add (dy, dy, splat (4e-20f)));
}

INLINE Real
steepness_3d (Real dx, Real dy, Real dz)
{
  return mul_add (dz, dz, steepness_2d (dx, dy));
}

/* well () is half of the double well's diffusion rate less one. @q is 4 s² at a slope s, and
 * @per_length its reciprocal root. Up to s = 1 the rate is sinc (2 s), and beyond it is 1 - 1 / s.
 */
#ifdef HAVE_WARPS
/* NVIDIA's sine takes one instruction, and is precise enough over the first turn. */
INLINE Real
well (Real q, Real per_length)
{
  Real slope = saturate (0.5f * (q * per_length));
  return mul_add (fast_sin (6.28318531f * slope), 0.159154943f, -slope) * per_length;
}
#else
/* Up to a steepness of GENTLE the fit below is a cubic, which spares the plateaus most of it. */
#define GENTLE 0.1f
#define GENTLE_TAIL (-0.094036f)

INLINE Real
cubic_well (Real q, Real tail)
{
  return q * mul_add (q, mul_add (q, tail, splat (0.4058494905f)), splat (-0.822463685f));
}

/* The fit is within 3e-7. */
INLINE Real
well_tail (Real q)
{
  Real tail = mul_add (q, splat (-1.949287785e-6f), splat (6.52663075e-5f));
  tail = mul_add (q, tail, splat (-1.144778165e-3f));
  tail = mul_add (q, tail, splat (1.30239234e-2f));
  tail = mul_add (q, tail, splat (-0.095328164f));
  return real_max (tail, splat (GENTLE_TAIL));
}

/* On either side of s = 1, the branch that holds is the greater. */
INLINE Real
well_from_tail (Real q, Real per_length, Real tail)
{
  return real_max (cubic_well (q, tail), -per_length);
}

INLINE Real
well (Real q, Real per_length)
{
  return well_from_tail (q, per_length, well_tail (q));
}
#endif

/* Phi after the Laplacian's share of a step. @around is the sum of its neighbours. */
INLINE Real
diffuse_2d (Real phi, Real around, DrlseForces forces)
{
  return mul_add (splat (forces.regular), mul_add (splat (-4.0f), phi, around), phi);
}

INLINE Real
diffuse_3d (Real phi, Real around, DrlseForces forces)
{
  return mul_add (splat (forces.regular), around - rounded_product (splat (6.0f), phi), phi);
}

/* Adds the well's share. @spread is the divergence of well () times the difference. */
INLINE Real
add_well (Real sum, Real spread, DrlseForces forces)
{
  return mul_add (splat (0.5f * forces.regular), spread, sum);
}

/* Adds the length and area terms, which act where |phi| < epsilon. @pull is the edge map's
 * difference along the normal, and @bend the normal's divergence. */
INLINE Real
add_contour (Real sum, Real phi, Real edge, Real pull, Real bend, DrlseForces forces)
{
  /* The Dirac function is cos² (pi phi / 2 epsilon) / epsilon; this fit is within 6e-8. */
  Real depth = mul_add (phi * -forces.per_epsilon_squared, phi, splat (1.0f));
#ifndef ON_CPU
  depth = saturate (depth);
#endif
  Real cosine = mul_add (depth, splat (8.5670159e-4f), splat (1.73811843e-2f));
  cosine = mul_add (depth, cosine, splat (0.196365553f));
  cosine = depth * mul_add (depth, cosine, splat (0.785396508f));
  Real force = mul_add (splat (forces.length), mul_add (edge, bend, pull),
                        rounded_product (splat (forces.area), edge));
  Real moved = mul_add (cosine * cosine, force, sum);
#ifdef ON_CPU
  /* Lanes away from the contour have no valid normals. */
  moved = if_less (splat (0.0f), depth, moved, sum);
#endif
  return moved;
}

/* How much a pass may change a pixel that is at rest. */
INLINE Real
tolerance_at (Real phi, DrlsePass pass)
{
  return if_less (real_abs (phi), splat (pass.forces.epsilon), splat (pass.near_tolerance),
                  splat (pass.far_tolerance));
}
