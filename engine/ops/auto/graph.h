/* The image as a graph of small regions, which is all that the model reasons about. */
#pragma once

#include <glib.h>

#define LB_AUTO_COLORS 4                    /* planes of colour; unused ones hold 0 */
#define LB_AUTO_TRAITS (LB_AUTO_COLORS + 2) /* colour, then two measures of texture */
#define LB_AUTO_BACKGROUND (-1)             /* in a raster of marks, and as a node's mark */

/* A part of the image at working size. Lengths are in units of its finest pitch. */
typedef struct
{
  int size[3];
  float pitch[3];
  float *color;    /* LB_AUTO_COLORS to a cell, lightly smoothed */
  float *gradient; /* one to a cell */
  gint32 *marks;   /* 0, LB_AUTO_BACKGROUND, or a connected stroke counted from 1 */
  gint32 *start;   /* 0, or the piece of the first contour, counted on from the strokes; nullable */
  int n_strokes;   /* strokes and pieces together */
  const guint32 *labels; /* the object of each of those */
} LbAutoRaster;

typedef struct
{
  guint32 label;
  float center[3];
  float length; /* end to end */
  float cells;  /* 0 for a piece of the first contour */
} LbAutoStroke;

typedef struct
{
  float position[3];
  float traits[LB_AUTO_TRAITS];
  float volume;
  float width;
  float frame;    /* the area that it shares with the raster's frame */
  float variance; /* of its colour */
  float gradient;
  float painted; /* cells under the stroke that marks it */
  float started; /* the share of it inside the first contour */
  gint32 piece;  /* of the first contour */
  gint32 mark;
} LbAutoNode;

/* Every edge is stored twice, once from each end. */
typedef struct
{
  int n_nodes;
  int n_edges;
  int n_strokes;
  int dimensions;
  gboolean has_start;
  int size[3];
  float pitch[3];
  LbAutoNode *nodes;
  LbAutoStroke *strokes; /* indexed by mark */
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

/* Each layout cuts the raster into other regions. */
#define LB_AUTO_LAYOUTS 3
LbAutoGraph *lb_auto_graph_new (const LbAutoRaster *raster, int layout);
void lb_auto_graph_free (LbAutoGraph *graph);

/* Fills @node_at with regions that follow edges and widen away from the strokes. Returns their
 * count. */
int lb_auto_find_regions (const LbAutoRaster *raster, const LbAutoStroke *strokes, int layout,
                          gint32 *node_at);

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

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbAutoGraph, lb_auto_graph_free)
