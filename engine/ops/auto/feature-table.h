/* A table with a row for each feature and a column for each node, and the kinds of row that both
 * rounds add. Every feature is a ratio, so that none depends on the image's values or size.
 *
 * The weights are fitted to these rows in this order: after any change, fit them again. */
#pragma once

#include "ops/auto/appearance.h"
#include "ops/auto/diffusion.h"
#include "ops/auto/paths.h"
#include "ops/auto/star.h"

#include <math.h>
#include <string.h>

#define LB_AUTO_STROKE_FEATURES 52 /* those of the first round */
#define LB_AUTO_FEATURES 80        /* with those of the second */

typedef struct
{
  const LbAutoGraph *graph;
  LbAutoAppearance *appearance;
  LbAutoStars *stars;
  float *table;
  int n_rows;
  gboolean has_background;
  float contrast; /* the typical difference between neighbours */

  /* For each node. */
  const float *probability; /* by the first round, or by what a group of rows is about */
  const float *likeness;    /* to its stroke in colour, from 0 down; only for the rows about that */
  gint32 *owner;            /* the nearest object stroke */
  float *reach;             /* the distance to it, in lengths of that stroke */
  float *remote;            /* 1 where it is taken for background until more is known */
  gint32 *mask;             /* the nearest mask that no stroke contradicts, or 0 */

  /* For each edge. */
  float *step;     /* the difference across it, in units of the contrast */
  float *strength; /* from 0 to 1 */
} LbAutoFeatures;

typedef enum
{
  FROM_OBJECT,
  FROM_BACKGROUND,
  FROM_REMOTE,
} Source;

static inline float *
add_row (LbAutoFeatures *features)
{
  g_assert (features->n_rows < LB_AUTO_FEATURES);
  return features->table + (gsize) features->n_rows++ * features->graph->n_nodes;
}

static inline float *
new_node_values (const LbAutoGraph *graph)
{
  return g_new0 (float, graph->n_nodes);
}

static inline float *
new_edge_values (const LbAutoGraph *graph)
{
  return g_new0 (float, graph->n_edges + 1);
}

static inline float
logistic (float logits)
{
  return 1 / (1 + expf (-logits));
}

static inline float
balance (float a, float b)
{
  return (a - b) / (a + b + 1e-6F);
}

/* 1 in a mask, -1 outside it, and 0 where there is none. */
static inline float
mask_side (const LbAutoFeatures *features, int node)
{
  return features->mask[node] > 0 ? 2 * features->graph->nodes[node].in_mask - 1 : 0;
}

float *lb_auto_measure_from (const LbAutoFeatures *features, Source source, const float *cost,
                             LbAutoPathKind kind, int *origin, int *order);
void lb_auto_add_outlines (LbAutoFeatures *features, const int *order, const gint32 *owner,
                           const float *strength);
/* Which strokes a node is nearer to over @cost, and whether a closed edge lies between. */
void lb_auto_add_paths (LbAutoFeatures *features, const float *cost, LbAutoPathKind kind,
                        const float *strength);
/* Seven rows of a probability: paths that pay for its every change, and the star where it falls. */
void lb_auto_add_views_of_probability (LbAutoFeatures *features, const float *probability);
float *lb_auto_new_conductance (const LbAutoFeatures *features);
void lb_auto_add_star (LbAutoFeatures *features, LbAutoStarFit fit, gboolean has_toll);
/* The signed distance to the outline of the nodes whose @share is over a half, squashed. */
void lb_auto_measure_depth (const LbAutoFeatures *features, const float *share, float *depth);

typedef struct
{
  void (*add) (LbAutoFeatures *features);
  int n_rows;
} LbAutoGroup;

/* Adds the groups' rows in their order, but works on all at once. Each gets a copy of @features. */
void lb_auto_add_groups (LbAutoFeatures *features, const LbAutoGroup *groups, int count);
