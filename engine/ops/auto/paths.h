/* Ways to carry what the strokes say across the graph. */
#pragma once

#include "ops/auto/graph.h"

#define LB_AUTO_UNREACHED 1e9F

typedef enum
{
  LB_AUTO_PATH_SUM,     /* a path costs the sum of its edges */
  LB_AUTO_PATH_HIGHEST, /* a path costs its dearest edge */
} LbAutoPathKind;

/* @distance comes in as 0 at the sources and LB_AUTO_UNREACHED elsewhere. @origin gets each
 * node's source, and @order the nodes by distance; both are nullable. */
void lb_auto_find_paths (const LbAutoGraph *graph, const float *cost, LbAutoPathKind kind,
                         float *distance, int *origin, int *order);

/* Grows each owner's superpixel through @order, and rates every outline on the way by its mean
 * @strength. A node gets the best rating of the outlines that leave it out, and of those that
 * take it in. An owner's growth ends at its first background node. */
void lb_auto_rate_outlines (const LbAutoGraph *graph, const int *order, const gint32 *owner,
                            const float *strength, float *without, float *with);

/* The nodes by falling @values. */
void lb_auto_sort (const float *values, int count, int *order);
