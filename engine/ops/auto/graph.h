/* The image as a graph of superpixels, which is all that the classifier sees of it. */
#pragma once

#include "ops/auto/superpixels.h"

#define LB_AUTO_DESCRIPTOR (LB_AUTO_COLORS + 2) /* colour, then two measures of texture */

typedef struct
{
  float position[3];
  float descriptor[LB_AUTO_DESCRIPTOR];
  float volume;
  float width;
  float border;   /* the area that it shares with the raster's border */
  float variance; /* of its colour */
  float gradient;
  float painted; /* cells under its stroke */
  float in_mask; /* the share of it inside a mask */
  gint32 mask;   /* its number, or 0 */
  gint32 seed;   /* the stroke or mask that it is sure to be of, LB_AUTO_BACKGROUND, or 0 */
  LbAutoAdvice advice;
} LbAutoNode;

/* Every edge is stored twice, once from each end. */
typedef struct
{
  int partition;
  int n_nodes;
  int n_edges;
  int n_strokes;
  int dimensions;
  gboolean has_masks;
  int size[3];
  float pitch[3];
  LbAutoNode *nodes;
  LbAutoStroke *strokes; /* indexed by seed */
  gint32 *node_at;       /* for each cell of the raster */
  int *first;            /* node i has the edges first[i] to first[i + 1] */
  int *to;
  float *length;   /* between the centres */
  float *contact;  /* the area shared */
  float *gradient; /* its mean along the contact */
} LbAutoGraph;

#define LB_AUTO_FOR_NODES(graph, node) for (int node = 0; node < (graph)->n_nodes; node++)
#define LB_AUTO_FOR_EDGES(graph, node, edge)                                                       \
  for (int edge = (graph)->first[node]; edge < (graph)->first[(node) + 1]; edge++)

/* @growths, unless NULL, has one for each band. */
LbAutoGraph *lb_auto_graph_new (const LbAutoRaster *raster, int partition, LbAutoGrowth *growths);
void lb_auto_graph_free (LbAutoGraph *graph);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbAutoGraph, lb_auto_graph_free)
