/* A crop as the host sees it: colours and seeds on a grid of cells. */
#pragma once

#include <glib.h>
#include <math.h>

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

typedef struct
{
  guint32 label;
  float center[3];
  float length;    /* end to end */
  float cells;     /* 0 for a mask */
  gboolean is_box; /* a mask that fills its bounds tells where its object is, but not its shape */
} LbAutoStroke;

#define LB_AUTO_FINEST_WIDTH 2.0F /* of a superpixel */

/* Strokes and masks share one numbering, from 1. Lengths are in units of the finest pitch. */
typedef struct
{
  int size[3];
  float pitch[3];
  const float *color;    /* LB_AUTO_COLORS to a cell, lightly smoothed */
  const float *gradient; /* one to a cell */
  gint32 *seeds;         /* 0, LB_AUTO_BACKGROUND, or the number of a connected stroke */
  gint32 *masks;         /* 0, or the number of a connected part of the first contour; nullable */
  LbAutoAdvice *advice;  /* one to a cell; nullable */
  int n_strokes;         /* strokes and masks together */
  const guint32 *labels; /* the object of each number */

  /* The measures, which all partitions share. */
  LbAutoStroke *strokes; /* by number */
  float *widths;         /* that a superpixel may have, at each cell */
  float mean_gradient;
} LbAutoRaster;

/* Fills in the measures, once all else is there. */
void lb_auto_raster_measure (LbAutoRaster *self);

/* A colour, or a place. */
typedef float LbAutoVector
    __attribute__ ((vector_size (4 * sizeof (float)), aligned (4), may_alias));

static inline float
lb_auto_square (float value)
{
  return value * value;
}

/* Keeps the sign and, near 0, the slope; stays within 1. */
static inline float
lb_auto_squash (float value)
{
  return value / (1 + fabsf (value));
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

/* The cells from @low up to @high, along the last axis that has more than one. */
typedef struct
{
  int low[3], high[3];
} LbAutoBand;

static inline int
lb_auto_band_first_cell (LbAutoBand band)
{
  return (band.low[2] * band.high[1] + band.low[1]) * band.high[0];
}

#define LB_AUTO_FOR_BAND(band, at, cell)                                                           \
  for (int at[3] = { 0, 0, (band).low[2] }, cell = lb_auto_band_first_cell (band);                 \
       at[2] < (band).high[2]; at[2]++)                                                            \
    for (at[1] = (band).low[1]; at[1] < (band).high[1]; at[1]++)                                   \
      for (at[0] = 0; at[0] < (band).high[0]; at[0]++, cell++)
