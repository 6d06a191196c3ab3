#pragma once

#define STRIP_THREADS 128
/* A thread's pixels. Buffers are a multiple of this wide, so their rows load as aligned words. */
#define STRIP_RUN 8

typedef struct
{
  CutoutBox source, target; /* the same columns */
  int top, bottom;          /* the rows to be computed */
  int width, height;        /* of the image */
  int radius;
  int runs, rows; /* that a group writes */
} StripParams;
