/* A crop as the host sees it: colours and seeds on a grid of cells. */
#pragma once

#include <glib.h>

#define LB_AUTO_COLORS 4        /* planes of colour; unused ones hold 0 */
#define LB_AUTO_BACKGROUND (-1) /* the seed of a background stroke */

#define LB_AUTO_CERTAIN 8.0F /* the largest logit */

/* What the network says of a cell or a superpixel. */
typedef struct
{
  float logit;
  float trust; /* its share beside the classifier's; 0 without the network */
  guint32 label;
} LbAutoAdvice;

/* Strokes and masks share one numbering, from 1. Lengths are in units of the finest pitch. */
typedef struct
{
  int size[3];
  float pitch[3];
  float *color;          /* LB_AUTO_COLORS to a cell, lightly smoothed */
  float *gradient;       /* one to a cell */
  gint32 *seeds;         /* 0, LB_AUTO_BACKGROUND, or the number of a connected stroke */
  gint32 *masks;         /* 0, or the number of a connected part of the first contour; nullable */
  LbAutoAdvice *advice;  /* one to a cell; nullable */
  int n_strokes;         /* strokes and masks together */
  const guint32 *labels; /* the object of each number */
} LbAutoRaster;

typedef struct
{
  guint32 label;
  float center[3];
  float length;    /* end to end */
  float cells;     /* 0 for a mask */
  gboolean is_box; /* a mask that fills its bounds tells where its object is, but not its shape */
} LbAutoStroke;

static inline float
lb_auto_square (float value)
{
  return value * value;
}

static inline float
lb_auto_distance2 (const float *a, const float *b, int n)
{
  float sum = 0;

  for (int i = 0; i < n; i++)
    sum += lb_auto_square (a[i] - b[i]);
  return sum;
}

static inline gsize
lb_auto_count_cells (const int size[3])
{
  return (gsize) size[0] * size[1] * size[2];
}
