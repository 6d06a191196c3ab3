#include "ops/auto/volume/edges.h"

#include "core/parallel.h"
#include "ops/auto/raster.h"

/* The blur that gathers the cells near each. */
#define REACH 1.5
/* An edge is half clear where its contrast squared is these many times the variances. */
#define GRAIN_WEIGHT 4
#define NOISE_WEIGHT 8
#define CELLS_IN_PIECE 4096

enum
{
  INNER_WEIGHT,
  INNER_SUM,
  OUTER_WEIGHT,
  OUTER_SUM,
  SQUARES,
  N_MOMENTS
};

typedef struct
{
  const LbAutoField *scores, *tones;
  float noise;
  LbAutoField moments[N_MOMENTS];
  LbAutoEdge *edges;
} Survey;

/* Cells on the surface are blends, and count little. */
static void
gather_moments (gpointer data, gsize begin, gsize end)
{
  Survey *self = data;

  for (int kind = (int) begin; kind < (int) end; kind++)
    {
      LbAutoField moment = lb_auto_field_copy (self->scores);
      int side = kind == SQUARES ? 0 : kind < OUTER_WEIGHT ? 1 : -1;
      int power = kind == SQUARES ? 2 : kind % 2;

      LB_AUTO_FOR_CELLS (&moment, cell)
      {
        float score = moment.values[cell], tone = self->tones->values[cell];
        float weight = score * (float) side >= 0 ? lb_auto_square (score * score) : 0;

        moment.values[cell] = weight * (power > 0 ? tone : 1) * (power > 1 ? tone : 1);
      }
      lb_auto_field_blur (&moment, REACH);
      self->moments[kind] = moment;
    }
}

static void
describe_edges (gpointer data, gsize begin, gsize end)
{
  const Survey *self = data;

  for (gsize cell = begin; cell < end; cell++)
    {
      float inner_weight = self->moments[INNER_WEIGHT].values[cell] + 1e-12F;
      float outer_weight = self->moments[OUTER_WEIGHT].values[cell] + 1e-12F;
      float inner = self->moments[INNER_SUM].values[cell] / inner_weight;
      float outer = self->moments[OUTER_SUM].values[cell] / outer_weight;
      float spread = self->moments[SQUARES].values[cell] - inner_weight * inner * inner
                     - outer_weight * outer * outer;
      float variance = MAX (spread / (inner_weight + outer_weight), 0);
      float contrast = lb_auto_square (inner - outer) + 1e-12F;
      float clarity =
          contrast / (contrast + GRAIN_WEIGHT * variance + NOISE_WEIGHT * self->noise + 1e-6F);
      float slope = 2 * (inner - outer) / contrast;

      self->edges[cell] =
          (LbAutoEdge){ slope, slope * (inner + outer) / 2,
                        MIN (inner_weight, outer_weight) > 1e-6F ? clarity * clarity : 0 };
    }
}

LbAutoEdge *
lb_auto_find_edges (const LbAutoField *scores, const LbAutoField *tones, float noise)
{
  Survey self = { scores, tones, noise, .edges = g_new (LbAutoEdge, scores->count) };

  lb_parallel_for (N_MOMENTS, 1, gather_moments, &self);
  lb_parallel_for (scores->count, CELLS_IN_PIECE, describe_edges, &self);
  for (int kind = 0; kind < N_MOMENTS; kind++)
    lb_auto_field_clear (&self.moments[kind]);
  return self.edges;
}
