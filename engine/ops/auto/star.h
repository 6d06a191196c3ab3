/* The likeliest smooth outline round each stroke, found along rays from its middle. */
#pragma once

#include "ops/auto/graph.h"

typedef struct _LbAutoStars LbAutoStars;

/* @owner is the stroke that each node is measured from. */
LbAutoStars *lb_auto_stars_new (const LbAutoGraph *graph, const gint32 *owner);
void lb_auto_stars_free (LbAutoStars *stars);

/* How well an outline fits between an inner and an outer node, from about -1 to 1. */
typedef float (*LbAutoStarFit) (const LbAutoGraph *graph, int inner, int outer, const void *data);

/* Gives each node its probability to lie inside, and the mean fit of its stroke's outline. An
 * outline pays @toll times the best fit that it encloses, so a toll favours the innermost. */
void lb_auto_stars_trace (const LbAutoStars *stars, LbAutoStarFit fit, const void *data, float toll,
                          float *inside, float *quality);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbAutoStars, lb_auto_stars_free)
