/* The likeliest smooth outline round each stroke, found along rays from its middle. */
#pragma once

#include "ops/auto/graph.h"

typedef struct _LbAutoStars LbAutoStars;

/* @owner is the stroke that each node is measured from. */
LbAutoStars *lb_auto_stars_new (const LbAutoGraph *graph, const gint32 *owner);
void lb_auto_stars_free (LbAutoStars *stars);

/* How well an outline fits between an inner and an outer node, from about -1 to 1. */
typedef struct
{
  enum
  {
    LB_AUTO_FIT_FALL,           /* of the values */
    LB_AUTO_FIT_CHANGE,         /* of the descriptor, against the contrast */
    LB_AUTO_FIT_DOUBTED_CHANGE, /* that, where the values, being probabilities, are near a half */
  } kind;
  const float *values;
  float contrast;
} LbAutoStarFit;

/* Fills two rows of a value to a node: its probability to lie inside, and its side times the mean
 * fit of its stroke's outline. With @has_toll, two more follow for an outline that pays for the
 * best fit that it encloses, which favours the innermost. */
void lb_auto_stars_trace (const LbAutoStars *stars, LbAutoStarFit fit, gboolean has_toll,
                          float *rows);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbAutoStars, lb_auto_stars_free)
