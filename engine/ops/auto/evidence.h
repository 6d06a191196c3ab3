/* What the files that gather cues share. Every cue is a ratio, so that none depends on the
 * image's values or on its size. */
#pragma once

#include "ops/auto/anchors.h"
#include "ops/auto/cues.h"
#include "ops/auto/paths.h"
#include "ops/auto/star.h"

#include <math.h>
#include <string.h>

struct _LbAutoCues
{
  const LbAutoGraph *graph;
  LbAutoLooks *looks;
  LbAutoStars *stars;
  float *table;
  int n_rows;
  gboolean has_background;
  float contrast; /* the typical difference between neighbours */

  /* For each node. */
  const float *chance; /* by the last verdict */
  gint32 *owner;       /* the nearest object stroke */
  float *reach;        /* the distance to it, in lengths of that stroke */
  float *remote;       /* 1 where it is taken for background until more is known */

  /* For each edge. */
  float *step;     /* the difference across it, in units of the contrast */
  float *strength; /* from 0 to 1 */
};

typedef enum
{
  FROM_OBJECT,
  FROM_BACKGROUND,
  FROM_REMOTE,
} Source;

static inline float *
add_row (LbAutoCues *cues)
{
  g_assert (cues->n_rows < LB_AUTO_CUES);
  return cues->table + (gsize) cues->n_rows++ * cues->graph->n_nodes;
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
logistic (float odds)
{
  return 1 / (1 + expf (-odds));
}

/* Keeps the sign and, near 0, the slope; stays within 1. */
static inline float
squash (float value)
{
  return value / (1 + fabsf (value));
}

static inline float
balance (float a, float b)
{
  return (a - b) / (a + b + 1e-6F);
}

float *lb_auto_measure_from (const LbAutoCues *cues, Source source, const float *cost,
                             LbAutoPathKind kind, int *origin, int *order);
void lb_auto_add_outlines (LbAutoCues *cues, const int *order, const gint32 *owner,
                           const float *strength);
/* Which strokes a node is nearer to over @cost, and whether a closed edge lies between. */
void lb_auto_add_paths (LbAutoCues *cues, const float *cost, LbAutoPathKind kind,
                        const float *strength);
/* Paths that pay for every change of @chance. */
void lb_auto_add_paths_over_chance (LbAutoCues *cues, const float *chance);
float *lb_auto_new_conductance (const LbAutoCues *cues);
float lb_auto_fit_fall (const LbAutoGraph *graph, int inner, int outer, const void *data);
float lb_auto_fit_change (const LbAutoGraph *graph, int inner, int outer, const void *data);
void lb_auto_add_star (LbAutoCues *cues, LbAutoStarFit fit, const void *data);
void lb_auto_add_star_over_chance (LbAutoCues *cues, const float *chance);
/* The signed distance to the outline of the nodes whose @share is over a half, squashed. */
void lb_auto_measure_depth (const LbAutoCues *cues, const float *share, float *depth);

typedef struct
{
  void (*add) (LbAutoCues *cues);
  int n_rows;
} LbAutoGroup;

/* Fills the rows of one of @groups, which together end at @end_row. */
void lb_auto_fill_group (const LbAutoCues *cues, const LbAutoGroup *groups, int group, int end_row);
