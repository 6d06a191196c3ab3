#pragma once

/* A GPU's item is this many pixels, and its buffers are padded to a multiple of it. */
#define CLASSIFY_ITEM 4
#define CLASSIFY_TASK 16384

typedef struct
{
  int pixels;
} ClassifyParams;
