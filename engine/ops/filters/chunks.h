/* Cuts a filter's work into chunks that fit the device's memory, and launches into bands short
 * enough for a cancel to act at once and a screen on the same GPU to stay alive. */
#pragma once

#include "ops/job.h"

/* Fewer than this to a thread would leave its vectors, or a GPU's loads, half empty. */
#define LB_LEAST_COLUMNS 64

typedef struct
{
  LbBox area;        /* to be computed */
  LbExtent within;   /* the image */
  int halo;          /* how far a result reaches into the source */
  gboolean is_flat;  /* it does not reach into other slices */
  int margin;        /* pixels that buffers may have on every side, beyond the halo */
  int padding;       /* columns that they may have beyond the image */
  gsize pixel_bytes; /* held for each pixel of a chunk and its halo */
  gsize fixed_bytes; /* and beside those */
  gsize pixels;      /* a good size for a chunk, where the memory and the halo allow it */
} LbChunkPlan;

/* Computes @area from @reach, which is @area with its halo. */
typedef gboolean (*LbChunkFunc) (LbJob *job, LbBox area, LbBox reach, gpointer data,
                                 GError **error);

/* Waits and reports progress after each chunk. Fails with LB_ERROR_DEVICE_MEMORY where the halos
 * would leave no room for the work. */
gboolean lb_for_each_chunk (LbJob *job, const LbChunkPlan *plan, LbChunkFunc func, gpointer data,
                            GError **error);

/* A size for chunks: @per_thread for each of the CPU's threads, or @on_gpu. */
gsize lb_chunk_size (LbQueue *queue, gsize per_thread, gsize on_gpu);

/* The length, @wanted at most, that cuts @length into pieces of about one size. */
int lb_even_piece (int length, gsize wanted);

/* The parts of an area for a pass along an axis: cut across that axis, each a few milliseconds. */
typedef struct
{
  LbBox area;
  int axis, step, next;
} LbBands;

/* @cost counts the arithmetic operations for a pixel. */
LbBands lb_bands_new (LbQueue *queue, LbBox area, int pass_axis, double cost);
gboolean lb_bands_next (LbBands *self, LbBox *band);
/* Waits if another band follows. */
gboolean lb_bands_pause (const LbBands *self, LbJob *job, GError **error);
