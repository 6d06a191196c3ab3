/* One way to write a kernel for CUDA, OpenCL and the CPU.
 *
 *   ITEM_KERNEL (scale, ScaleParams, IN (float, source), OUT (float, target))
 *   {
 *     size_t i = (size_t) y * p.width + x;
 *     target[i] = source[i] * p.gain;
 *   }
 *
 * Every body sees x, y, z and its parameters p, a struct of 32-bit fields shared with the host.
 *
 * ITEM_KERNEL (name, Params, buffers...) runs everywhere, once for each independent item.
 * GROUP_KERNEL (name, Params, threads, buffers...) runs on CUDA and OpenCL, inside #ifndef ON_CPU.
 *   After GROUP_POSITION, x, y, z number the group; it has THREAD, LOCAL memory and BARRIER ().
 *   One that begins with AWAIT_EARLIER_LAUNCH () can be launched with may_start_early.
 * TASK_KERNEL (name, Params, buffers...) is a group kernel's twin for the CPU, in kernels/cpu/.
 *   One thread runs the whole of task x, y, z.
 *
 * Maths has its C names (sqrtf, fminf). Helpers are INLINE, and mark buffer pointers GLOBAL. */
#pragma once

#if defined(__CUDACC__)
#include "dialect/cuda.h"
#elif defined(__OPENCL_VERSION__)
#include "dialect/opencl.h"
#else
#include "dialect/cpu.h"
#endif

#define IN(type, name) (const type, name)
#define OUT(type, name) (type, name)

/* FOR_BUFFERS (f, a, b) is f (2, a), f (1, b). */
#define JOIN(a, b) JOIN_NOW (a, b)
#define JOIN_NOW(a, b) a##b
#define ELEVENTH(a, b, c, d, e, f, g, h, i, j, k, ...) k
#define COUNT_OF(...) ELEVENTH (__VA_ARGS__, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define FOR_BUFFERS(f, ...) JOIN (FOR_, COUNT_OF (__VA_ARGS__)) (f, __VA_ARGS__)
#define FOR_1(f, a) f (1, a)
#define FOR_2(f, a, ...) f (2, a), FOR_1 (f, __VA_ARGS__)
#define FOR_3(f, a, ...) f (3, a), FOR_2 (f, __VA_ARGS__)
#define FOR_4(f, a, ...) f (4, a), FOR_3 (f, __VA_ARGS__)
#define FOR_5(f, a, ...) f (5, a), FOR_4 (f, __VA_ARGS__)
#define FOR_6(f, a, ...) f (6, a), FOR_5 (f, __VA_ARGS__)
#define FOR_7(f, a, ...) f (7, a), FOR_6 (f, __VA_ARGS__)
#define FOR_8(f, a, ...) f (8, a), FOR_7 (f, __VA_ARGS__)
#define FOR_9(f, a, ...) f (9, a), FOR_8 (f, __VA_ARGS__)
#define FOR_10(f, a, ...) f (10, a), FOR_9 (f, __VA_ARGS__)

#define BUFFER_DECLARATION(type, name) GLOBAL type *RESTRICT name
#define BUFFER_NAME(type, name) name
#define DECLARE_BUFFER(n, buffer) BUFFER_DECLARATION buffer
#define PASS_BUFFER(n, buffer) BUFFER_NAME buffer

/* Buffers are restrict: one that is written must not be passed twice. */
#define KERNEL_BODY(name, Params, ...)                                                             \
  INLINE void name##_body (int x, int y, int z, const Params p,                                    \
                           FOR_BUFFERS (DECLARE_BUFFER, __VA_ARGS__))

#ifndef ON_CPU
/* The items of one launch: x from 0, y and z from first_y and first_z. */
typedef struct
{
  int width, height, first_y, first_z;
} ItemRange;

#define ITEM_KERNEL(name, Params, ...)                                                             \
  KERNEL_BODY (name, Params, __VA_ARGS__);                                                         \
  ENTRY void name (FOR_BUFFERS (DECLARE_BUFFER, __VA_ARGS__), Params p, ItemRange range)           \
  {                                                                                                \
    int x = GLOBAL_ID (x, 0), y = range.first_y + GLOBAL_ID (y, 1);                                \
    if (x < range.width && y < range.height)                                                       \
      name##_body (x, y, range.first_z + GROUP_ID (z, 2), p,                                       \
                   FOR_BUFFERS (PASS_BUFFER, __VA_ARGS__));                                        \
  }                                                                                                \
  KERNEL_BODY (name, Params, __VA_ARGS__)

/* OpenCL allows local memory only in the entry point itself, so a group kernel has no wrapper,
 * and begins with GROUP_POSITION to declare x, y and z. */
#define GROUP_KERNEL(name, Params, threads, ...)                                                   \
  ENTRY void GROUP_SIZE (threads) name (FOR_BUFFERS (DECLARE_BUFFER, __VA_ARGS__), Params p)
#define GROUP_POSITION const int x = GROUP_ID (x, 0), y = GROUP_ID (y, 1), z = GROUP_ID (z, 2)
#endif

INLINE int
clampi (int value, int low, int high)
{
  return value < low ? low : value > high ? high : value;
}

INLINE float
clampf (float value, float low, float high)
{
  return fminf (fmaxf (value, low), high);
}
