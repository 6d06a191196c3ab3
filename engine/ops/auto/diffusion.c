#include "ops/auto/diffusion.h"

#include "core/parallel.h"
#include "core/vectors.h"

#include <string.h>

#define DIFFUSION_ROUNDS 50
#define LANES 4
#define MOST_SORTED_DEGREE 31
#define SLICES_IN_PIECE 96

typedef LbAutoVector Vector;

/* One edge of each node of a slice. */
typedef struct
{
  gint32 to[LANES];
  Vector weight;
} Edges;

/* The weights between nodes, which are ranked by their number of edges and taken in slices, a node
 * to a lane. Those of a slice then have about as many, and loops over them end where expected. */
typedef struct
{
  int n_slices;
  int *rank;  /* of each node */
  int *first; /* slice i has edges[first[i]] to edges[first[i + 1]] */
  Edges *edges;
} Matrix;

static int
degree (const LbAutoGraph *graph, int node)
{
  return graph->first[node + 1] - graph->first[node];
}

static Matrix
make_matrix (const LbAutoGraph *graph, const float *weight)
{
  int n_slices = (graph->n_nodes + LANES - 1) / LANES, starts[MOST_SORTED_DEGREE + 2] = { 0 };
  Matrix self = { n_slices, g_new (int, graph->n_nodes), g_new0 (int, n_slices + 1) };

  LB_AUTO_FOR_NODES (graph, i)
    starts[MIN (degree (graph, i), MOST_SORTED_DEGREE) + 1]++;
  for (int i = 0; i < MOST_SORTED_DEGREE; i++)
    starts[i + 1] += starts[i];
  LB_AUTO_FOR_NODES (graph, i)
    {
      self.rank[i] = starts[MIN (degree (graph, i), MOST_SORTED_DEGREE)]++;
      int *most = &self.first[self.rank[i] / LANES + 1];
      *most = MAX (*most, degree (graph, i));
    }
  for (int slice = 0; slice < n_slices; slice++)
    self.first[slice + 1] += self.first[slice];

  self.edges = g_new0 (Edges, self.first[n_slices] + 1);
  LB_AUTO_FOR_NODES (graph, i)
    {
      Edges *edges = self.edges + self.first[self.rank[i] / LANES];

      LB_AUTO_FOR_EDGES (graph, i, edge)
        {
          edges->to[self.rank[i] % LANES] = self.rank[graph->to[edge]];
          edges++->weight[self.rank[i] % LANES] = weight[edge];
        }
    }
  return self;
}

static void
clear_matrix (Matrix *self)
{
  g_free (self->rank);
  g_free (self->first);
  g_free (self->edges);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Matrix, clear_matrix)

/* The weighted sum of @values, which are by rank, over the neighbours of each node of a slice. */
G_ALWAYS_INLINE static inline Vector
sum_neighbours (const Matrix *matrix, int slice, const Vector *values)
{
  const float *at = (const float *) values;
  Vector sum = { 0 };

  for (const Edges *edges = matrix->edges + matrix->first[slice];
       edges < matrix->edges + matrix->first[slice + 1]; edges++)
    sum += edges->weight
           * (Vector){ at[edges->to[0]], at[edges->to[1]], at[edges->to[2]], at[edges->to[3]] };
  return sum;
}

static inline Vector
sum_weights (const Matrix *matrix, int slice)
{
  Vector sum = { 0 };

  for (int i = matrix->first[slice]; i < matrix->first[slice + 1]; i++)
    sum += matrix->edges[i].weight;
  return sum;
}

static inline float
sum_lanes (Vector lanes)
{
  return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}

/* Conjugate gradients, with the diagonal as preconditioner. */
LB_VECTORIZED static void
solve (const Matrix *matrix, const Vector *diagonal, Vector *residual, Vector *value)
{
  const int n = matrix->n_slices;
  g_autofree Vector *direction = g_new0 (Vector, 3 * (gsize) n);
  Vector *product = direction + n, *scaled = product + n;
  float previous = 1, step = 1;

  for (int i = 0; i < n; i++)
    product[i] = diagonal[i] * value[i] - sum_neighbours (matrix, i, value);
  for (int round = 0;; round++)
    {
      Vector energies = { 0 }, curvatures = { 0 };

      for (int i = 0; i < n; i++)
        {
          value[i] += step * direction[i];
          residual[i] -= step * product[i];
          scaled[i] = residual[i] / diagonal[i];
          energies += residual[i] * scaled[i];
        }
      float energy = sum_lanes (energies), turn = energy / previous;
      if (energy < 1e-10F || round == DIFFUSION_ROUNDS)
        return;
      for (int i = 0; i < n; i++)
        direction[i] = scaled[i] + turn * direction[i];
      for (int i = 0; i < n; i++)
        {
          product[i] = diagonal[i] * direction[i] - sum_neighbours (matrix, i, direction);
          curvatures += direction[i] * product[i];
        }
      if (!(sum_lanes (curvatures) > 0))
        return;
      step = energy / sum_lanes (curvatures);
      previous = energy;
    }
}

void
lb_auto_diffuse (const LbAutoGraph *graph, const float *conductance, const float *pull,
                 const float *target, float *value)
{
  g_auto (Matrix) matrix = make_matrix (graph, conductance);
  g_autofree Vector *diagonal = g_new0 (Vector, 3 * (gsize) matrix.n_slices);
  Vector *residual = diagonal + matrix.n_slices, *ranked = residual + matrix.n_slices;

  LB_AUTO_FOR_NODES (graph, i)
    {
      ((float *) diagonal)[matrix.rank[i]] = pull[i];
      ((float *) residual)[matrix.rank[i]] = pull[i] * target[i];
      ((float *) ranked)[matrix.rank[i]] = value[i];
    }
  for (int i = 0; i < matrix.n_slices; i++)
    diagonal[i] += 1e-9F + sum_weights (&matrix, i);
  solve (&matrix, diagonal, residual, ranked);
  LB_AUTO_FOR_NODES (graph, i)
    value[i] = ((float *) ranked)[matrix.rank[i]];
}

/* A node's own weight among its neighbours, and the share of it that a round leaves alone. */
#define OWN_WEIGHT 1e-3F
#define KEPT_SHARE 0.25F

typedef struct
{
  const Matrix *matrix;
  const Vector *before;
  Vector *after;
} Round;

LB_VECTORIZED static void
blur_single (Round round)
{
  for (int i = 0; i < round.matrix->n_slices; i++)
    round.after[i] =
        (1 - KEPT_SHARE) / (OWN_WEIGHT + sum_weights (round.matrix, i))
            * (OWN_WEIGHT * round.before[i] + sum_neighbours (round.matrix, i, round.before))
        + KEPT_SHARE * round.before[i];
}

LB_VECTORIZED static void
blur_wide (gpointer data, gsize begin, gsize end)
{
  const Matrix *matrix = ((Round *) data)->matrix;
  const Vector *before = ((Round *) data)->before;
  Vector *after = ((Round *) data)->after;
  enum
  {
    WIDTH = LB_AUTO_WIDE_BLUR / LANES
  };

  for (int slice = (int) begin; slice < (int) end; slice++)
    {
      const Vector *own = before + slice * LANES * WIDTH;
      Vector sums[LANES * WIDTH],
          share = (1 - KEPT_SHARE) / (OWN_WEIGHT + sum_weights (matrix, slice));

      for (int k = 0; k < LANES * WIDTH; k++)
        sums[k] = OWN_WEIGHT * own[k];
      for (const Edges *edges = matrix->edges + matrix->first[slice];
           edges < matrix->edges + matrix->first[slice + 1]; edges++)
        for (int k = 0; k < LANES * WIDTH; k++)
          sums[k] += edges->weight[k / WIDTH] * before[edges->to[k / WIDTH] * WIDTH + k % WIDTH];
      for (int k = 0; k < LANES * WIDTH; k++)
        after[slice * LANES * WIDTH + k] = share[k / WIDTH] * sums[k] + KEPT_SHARE * own[k];
    }
}

void
lb_auto_blur (const LbAutoGraph *graph, const float *weight, float *values, int width, int rounds)
{
  g_auto (Matrix) matrix = make_matrix (graph, weight);
  gsize count = (gsize) matrix.n_slices * width;
  g_autofree Vector *storage = g_new0 (Vector, 2 * count);
  Vector *ranked[2] = { storage, storage + count };

  g_assert (width == 1 || width == LB_AUTO_WIDE_BLUR);
  LB_AUTO_FOR_NODES (graph, i)
    for (int k = 0; k < width; k++)
      ((float *) storage)[matrix.rank[i] * width + k] = values[i * width + k];
  for (int i = 0; i < rounds; i++)
    {
      Round round = { &matrix, ranked[i % 2], ranked[1 - i % 2] };

      if (width == 1)
        blur_single (round);
      else
        lb_parallel_for (matrix.n_slices, SLICES_IN_PIECE, blur_wide, &round);
    }
  LB_AUTO_FOR_NODES (graph, i)
    for (int k = 0; k < width; k++)
      values[i * width + k] = ((float *) ranked[rounds % 2])[matrix.rank[i] * width + k];
}
