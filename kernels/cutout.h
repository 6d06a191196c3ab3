/* How the filters' kernels find a sample. They work in the image's own coordinates, and are told
 * which box of it each buffer holds, so a chunk computes just what the whole image would. */
#pragma once

#include "dialect.h"

/* These two mirror the engine's box and sample type; see engine/ops/filters/cutout.h. */
typedef struct
{
  int x, y, z;
  int width, height, depth;
} CutoutBox;

enum
{
  UINT8,
  INT8,
  UINT16,
  INT16,
  UINT32,
  INT32,
  FLOAT32,
  FLOAT64,
};

#define SAMPLE_CASE(type, c_type, ...)                                                             \
  case type:                                                                                       \
    {                                                                                              \
      typedef c_type sample_t;                                                                     \
      __VA_ARGS__;                                                                                 \
    }                                                                                              \
    break;

#ifdef WIDE
typedef double real;
#define WIDE_CASES(...)                                                                            \
  SAMPLE_CASE (UINT32, u32, __VA_ARGS__) SAMPLE_CASE (FLOAT64, double, __VA_ARGS__)
#else
typedef float real;
#define WIDE_CASES(...)
#endif

/* Runs statements with sample_t as the C type of @type. Only a program that defines WIDE, and so
 * needs doubles, takes the types that neither an int nor a float can hold. */
#define WITH_SAMPLE_TYPE(type, ...)                                                                \
  do                                                                                               \
    switch (type)                                                                                  \
      {                                                                                            \
        SAMPLE_CASE (UINT8, u8, __VA_ARGS__)                                                       \
        SAMPLE_CASE (INT8, i8, __VA_ARGS__)                                                        \
        SAMPLE_CASE (UINT16, u16, __VA_ARGS__)                                                     \
        SAMPLE_CASE (INT16, i16, __VA_ARGS__)                                                      \
        SAMPLE_CASE (INT32, i32, __VA_ARGS__)                                                      \
        SAMPLE_CASE (FLOAT32, float, __VA_ARGS__)                                                  \
        WIDE_CASES (__VA_ARGS__)                                                                   \
      default:                                                                                     \
        break;                                                                                     \
      }                                                                                            \
  while (0)

#define SAMPLES(bytes) ((GLOBAL const sample_t *) (bytes))
#define WRITABLE_SAMPLES(bytes) ((GLOBAL sample_t *) (bytes))
#define IS_FLOAT(type) ((type) 0.5f != 0)

/* The index of a pixel's first sample in a buffer that holds @box. */
INLINE size_t
sample_index (CutoutBox box, int channels, int x, int y, int z)
{
  return (((size_t) (z - box.z) * box.height + (y - box.y)) * box.width + (x - box.x)) * channels;
}

/* The way through such a buffer along one axis. */
typedef struct
{
  size_t stride;
  int first, last;
} Axis;

INLINE Axis
axis_of (CutoutBox box, int channels, int which)
{
  Axis axis;
  axis.stride = (size_t) channels * (which > 0 ? box.width : 1) * (which > 1 ? box.height : 1);
  axis.first = which == 0 ? box.x : which == 1 ? box.y : box.z;
  axis.last = axis.first + (which == 0 ? box.width : which == 1 ? box.height : box.depth) - 1;
  return axis;
}

/* How much of the window around @centre lies in a line of @size pixels. */
INLINE int
window_length (int centre, int radius, int size)
{
  return min (centre + radius, size - 1) - max (centre - radius, 0) + 1;
}
