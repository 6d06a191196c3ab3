/* The kernel dialect in C. Each file is built once per instruction set, with CPU_LEVEL and
 * PROGRAM defined, and lists its kernels in a linker section. */
#pragma once

#include "cpu/entry.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef uint8_t u8;
typedef int8_t i8;
typedef uint16_t u16;
typedef int16_t i16;
typedef uint32_t u32;
typedef int32_t i32;
typedef uint64_t u64;
typedef int64_t i64;

#define ON_CPU 1
#define HAVE_DOUBLE 1

#define INLINE static inline __attribute__ ((always_inline, unused))
#define GLOBAL
#define RESTRICT restrict
#define UNROLL _Pragma ("GCC unroll 32")
#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma ("GCC ivdep")
#endif

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
/* The library's forms are calls, which stop a loop from being vectorised. A NaN in either
 * argument gives the second. */
#define fminf(a, b) float_min (a, b)
#define fmaxf(a, b) float_max (a, b)

INLINE float
float_min (float a, float b)
{
  return a < b ? a : b;
}

INLINE float
float_max (float a, float b)
{
  return a > b ? a : b;
}

INLINE u32
float_bits (float value)
{
  u32 bits;
  memcpy (&bits, &value, sizeof bits);
  return bits;
}

INLINE float
bits_float (u32 bits)
{
  float value;
  memcpy (&value, &bits, sizeof value);
  return value;
}

#define fast_rsqrt(value) (1.0f / sqrtf (value))
#define fast_divide(a, b) ((a) / (b))
#define fast_exp(value) expf (value)

#define ATOMIC_ADD(pointer, value) __atomic_fetch_add (pointer, value, __ATOMIC_RELAXED)
#define ATOMIC_OR(pointer, value) __atomic_fetch_or (pointer, value, __ATOMIC_RELAXED)
#define ATOMIC_EXCHANGE(pointer, value) __atomic_exchange_n (pointer, value, __ATOMIC_RELAXED)
#define ATOMIC_MIN(pointer, value) ATOMIC_REPLACE_IF (pointer, value, <)
#define ATOMIC_MAX(pointer, value) ATOMIC_REPLACE_IF (pointer, value, >)
#define ATOMIC_REPLACE_IF(pointer, value, beats)                                                   \
  ({                                                                                               \
    __typeof__ (*(pointer)) wanted_ = (value), old_ = __atomic_load_n (pointer, __ATOMIC_RELAXED); \
    while (wanted_ beats old_                                                                      \
           && !__atomic_compare_exchange_n (pointer, &old_, wanted_, 1, __ATOMIC_RELAXED,          \
                                            __ATOMIC_RELAXED))                                     \
      ;                                                                                            \
    old_;                                                                                          \
  })

#define PICK_BUFFER(n, buffer) end[-n]

#define CPU_KERNEL(name, Params, is_task, hint, ...)                                               \
  KERNEL_BODY (name, Params, __VA_ARGS__);                                                         \
  static void name##_row (void *const *buffers, const void *params, int first, int last, int y,    \
                          int z)                                                                   \
  {                                                                                                \
    void *own[COUNT_OF (__VA_ARGS__)], **end = own + COUNT_OF (__VA_ARGS__);                       \
    memcpy (own, buffers, sizeof own);                                                             \
    const Params p = *(const Params *) params;                                                     \
    hint for (int x = first; x < last; x++)                                                        \
        name##_body (x, y, z, p, FOR_BUFFERS (PICK_BUFFER, __VA_ARGS__));                          \
  }                                                                                                \
  static const LbCpuKernel name##_entry = {                                                        \
    PROGRAM, #name, CPU_LEVEL, is_task, COUNT_OF (__VA_ARGS__), sizeof (Params), name##_row        \
  };                                                                                               \
  LB_LIST_CPU_KERNEL (name##_entry);                                                               \
  KERNEL_BODY (name, Params, __VA_ARGS__)

#define ITEM_KERNEL(name, Params, ...) CPU_KERNEL (name, Params, 0, INDEPENDENT, __VA_ARGS__)
#define TASK_KERNEL(name, Params, ...) CPU_KERNEL (name, Params, 1, , __VA_ARGS__)
