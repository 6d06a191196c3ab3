/* Kernel density over a palette of looks, which a tree of splits finds once for the graph. */
#include "ops/auto/looks.h"

#include <math.h>

#define N_ENTRIES 128
#define LANES 8
/* The kernel's width, as a multiple of the error that the palette leaves. */
#define BANDWIDTH 2.0F

struct _LbAutoLooks
{
  int n_nodes;
  guint8 *entry;   /* of each node */
  float *likeness; /* N_ENTRIES to a node */
};

typedef struct
{
  int first, count, axis;
  float mean[LB_AUTO_TRAITS];
  float error;
} Leaf;

static void
measure_leaf (const LbAutoGraph *graph, const int *members, Leaf *leaf)
{
  double sums[LB_AUTO_TRAITS] = { 0 }, squares[LB_AUTO_TRAITS] = { 0 }, widest = -1;

  for (int i = leaf->first; i < leaf->first + leaf->count; i++)
    for (int t = 0; t < LB_AUTO_TRAITS; t++)
      {
        double value = graph->nodes[members[i]].traits[t];

        sums[t] += value;
        squares[t] += value * value;
      }
  leaf->error = 0;
  for (int t = 0; t < LB_AUTO_TRAITS; t++)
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
    if (graph->nodes[members[i]].traits[leaf->axis] <= leaf->mean[leaf->axis])
      {
        int member = members[i];

        members[i] = members[low];
        members[low++] = member;
      }
  *added = (Leaf){ .first = low, .count = end - low };
  leaf->count -= added->count;
  measure_leaf (graph, members, leaf);
  measure_leaf (graph, members, added);
}

LbAutoLooks *
lb_auto_looks_new (const LbAutoGraph *graph)
{
  LbAutoLooks *looks = g_new (LbAutoLooks, 1);
  g_autofree int *members = g_new (int, graph->n_nodes);
  Leaf leaves[N_ENTRIES] = { { .count = graph->n_nodes } };
  float palette[LB_AUTO_TRAITS][N_ENTRIES], error = 0, sharpness;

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

  looks->n_nodes = graph->n_nodes;
  looks->entry = g_new (guint8, graph->n_nodes);
  looks->likeness = g_new (float, (gsize) graph->n_nodes *N_ENTRIES);
  for (int entry = 0; entry < N_ENTRIES; entry++)
    {
      error += leaves[entry].error;
      for (int t = 0; t < LB_AUTO_TRAITS; t++)
        palette[t][entry] = leaves[entry].mean[t];
      for (int i = 0; i < leaves[entry].count; i++)
        looks->entry[members[leaves[entry].first + i]] = (guint8) entry;
    }
  sharpness = 1 / (BANDWIDTH * BANDWIDTH * error / (float) graph->n_nodes + 0.02F);

  for (int i = 0; i < graph->n_nodes; i++)
    {
      float *restrict row = looks->likeness + (gsize) i * N_ENTRIES;
      const LbAutoNode node = graph->nodes[i];

      for (int entry = 0; entry < N_ENTRIES; entry++)
        {
          float distance = 0, near;

          for (int t = 0; t < LB_AUTO_TRAITS; t++)
            distance += lb_auto_square (node.traits[t] - palette[t][entry]);
          near = 1 / (1 + sharpness * distance);
          row[entry] = near * near * near;
        }
    }
  return looks;
}

void
lb_auto_looks_free (LbAutoLooks *looks)
{
  g_free (looks->entry);
  g_free (looks->likeness);
  g_free (looks);
}

void
lb_auto_looks_density (const LbAutoLooks *looks, const float *weight, float *density)
{
  float shares[N_ENTRIES] = { 0 }, total = 1e-20F;

  for (int i = 0; i < looks->n_nodes; i++)
    {
      shares[looks->entry[i]] += weight[i];
      total += weight[i];
    }
  for (int i = 0; i < looks->n_nodes; i++)
    {
      const float *row = looks->likeness + (gsize) i * N_ENTRIES;
      float lanes[LANES] = { 0 }, sum = 0;

      for (int entry = 0; entry < N_ENTRIES; entry += LANES)
        for (int lane = 0; lane < LANES; lane++)
          lanes[lane] += shares[entry + lane] * row[entry + lane];
      for (int lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
      density[i] = logf (sum / total + 1e-5F);
    }
}
