/* Kernel density over a palette of descriptors, which a tree of splits finds once for the graph. */
#include "ops/auto/appearance.h"

#include "core/parallel.h"
#include "core/vectors.h"

#include <math.h>

#define N_ENTRIES 128
#define LANES 8
#define NODES_IN_PIECE 256
/* The kernel's width, as a multiple of the error that the palette leaves. */
#define BANDWIDTH 2.0F

struct _LbAutoAppearance
{
  int n_nodes;
  guint8 *entry;   /* of each node */
  float *likeness; /* N_ENTRIES to a node */
};

typedef struct
{
  int first, count, axis;
  float mean[LB_AUTO_DESCRIPTOR];
  float error;
} Leaf;

LB_VECTORIZED static void
measure_leaf (const LbAutoGraph *graph, const int *members, Leaf *leaf)
{
  double sums[LB_AUTO_DESCRIPTOR] = { 0 }, squares[LB_AUTO_DESCRIPTOR] = { 0 }, widest = -1;

  for (int i = leaf->first; i < leaf->first + leaf->count; i++)
    for (int t = 0; t < LB_AUTO_DESCRIPTOR; t++)
      {
        double value = graph->nodes[members[i]].descriptor[t];

        sums[t] += value;
        squares[t] += value * value;
      }
  leaf->error = 0;
  for (int t = 0; t < LB_AUTO_DESCRIPTOR; t++)
    {
      double mean = sums[t] / MAX (leaf->count, 1), error = MAX (squares[t] - mean * sums[t], 0);

      leaf->mean[t] = (float) mean;
      leaf->error += (float) error;
      if (error > widest)
        {
          widest = error;
          leaf->axis = t;
        }
    }
}

static void
split_leaf (const LbAutoGraph *graph, int *members, Leaf *leaf, Leaf *added)
{
  int low = leaf->first, end = leaf->first + leaf->count;

  for (int i = leaf->first; i < end; i++)
    {
      int member = members[i];

      members[i] = members[low];
      members[low] = member;
      low += graph->nodes[member].descriptor[leaf->axis] <= leaf->mean[leaf->axis];
    }
  *added = (Leaf){ .first = low, .count = end - low };
  leaf->count -= added->count;
  measure_leaf (graph, members, leaf);
  measure_leaf (graph, members, added);
}

typedef struct
{
  const LbAutoGraph *graph;
  float (*palette)[N_ENTRIES];
  float sharpness;
  float *likeness;
} Comparison;

LB_VECTORIZED static void
compare_nodes (gpointer data, gsize begin, gsize end)
{
  const Comparison task = *(Comparison *) data;

  for (gsize i = begin; i < end; i++)
    {
      float *restrict row = task.likeness + i * N_ENTRIES;
      const LbAutoNode node = task.graph->nodes[i];

      for (int entry = 0; entry < N_ENTRIES; entry++)
        {
          float distance = 0, near;

          for (int t = 0; t < LB_AUTO_DESCRIPTOR; t++)
            distance += lb_auto_square (node.descriptor[t] - task.palette[t][entry]);
          near = 1 / (1 + task.sharpness * distance);
          row[entry] = near * near * near;
        }
    }
}

LbAutoAppearance *
lb_auto_appearance_new (const LbAutoGraph *graph)
{
  LbAutoAppearance *appearance = g_new (LbAutoAppearance, 1);
  g_autofree int *members = g_new (int, graph->n_nodes);
  Leaf leaves[N_ENTRIES] = { { .count = graph->n_nodes } };
  float palette[LB_AUTO_DESCRIPTOR][N_ENTRIES], error = 0, sharpness;

  for (int i = 0; i < graph->n_nodes; i++)
    members[i] = i;
  measure_leaf (graph, members, &leaves[0]);
  for (int count = 1; count < N_ENTRIES; count++)
    {
      Leaf *worst = leaves;

      for (Leaf *leaf = leaves; leaf < leaves + count; leaf++)
        if (leaf->error > worst->error)
          worst = leaf;
      split_leaf (graph, members, worst, &leaves[count]);
    }

  appearance->n_nodes = graph->n_nodes;
  appearance->entry = g_new (guint8, graph->n_nodes);
  appearance->likeness = g_new (float, (gsize) graph->n_nodes *N_ENTRIES);
  for (int entry = 0; entry < N_ENTRIES; entry++)
    {
      error += leaves[entry].error;
      for (int t = 0; t < LB_AUTO_DESCRIPTOR; t++)
        palette[t][entry] = leaves[entry].mean[t];
      for (int i = 0; i < leaves[entry].count; i++)
        appearance->entry[members[leaves[entry].first + i]] = (guint8) entry;
    }
  sharpness = 1 / (BANDWIDTH * BANDWIDTH * error / (float) graph->n_nodes + 0.02F);

  lb_parallel_for (graph->n_nodes, NODES_IN_PIECE, compare_nodes,
                   &(Comparison){ graph, palette, sharpness, appearance->likeness });
  return appearance;
}

void
lb_auto_appearance_free (LbAutoAppearance *appearance)
{
  g_free (appearance->entry);
  g_free (appearance->likeness);
  g_free (appearance);
}

typedef struct
{
  const float *likeness;
  float *density;
  float shares[N_ENTRIES], total;
} Estimate;

LB_VECTORIZED static void
estimate_nodes (gpointer data, gsize begin, gsize end)
{
  const Estimate *task = data;

  for (gsize i = begin; i < end; i++)
    {
      const float *row = task->likeness + i * N_ENTRIES;
      float lanes[LANES] = { 0 }, sum = 0;

      for (int entry = 0; entry < N_ENTRIES; entry += LANES)
        LB_VECTOR_LOOP
      for (int lane = 0; lane < LANES; lane++)
        lanes[lane] += task->shares[entry + lane] * row[entry + lane];
      for (int lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
      task->density[i] = sum;
    }
  for (gsize i = begin; i < end; i++)
    task->density[i] = logf (task->density[i] / task->total + 1e-5F);
}

void
lb_auto_appearance_density (const LbAutoAppearance *appearance, const float *weight, float *density)
{
  Estimate task = { appearance->likeness, density, .total = 1e-20F };

  for (int i = 0; i < appearance->n_nodes; i++)
    {
      task.shares[appearance->entry[i]] += weight[i];
      task.total += weight[i];
    }
  lb_parallel_for (appearance->n_nodes, 2 * NODES_IN_PIECE, estimate_nodes, &task);
}
