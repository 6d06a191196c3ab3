/* The outline is a radius for each ray, a Markov chain round the circle. Radii rise
 * geometrically, so that no size is favoured. A volume is cut by a fan of planes. */
#include "ops/auto/star.h"

#include "core/parallel.h"
#include "core/vectors.h"

#include <math.h>
#include <string.h>

#define N_RAYS 48
#define N_RADII 64
#define N_PLANES 6
#define FIRST_RADIUS 1.5F
#define RADIUS_STEP 0.085F /* in its logarithm */
#define SHARPNESS 2.5F     /* how much one ray's fit counts */
#define LEAD_IN 16         /* rays that a pass runs before its results count */
#define EDGE_WIDTH 2.5F    /* in cells */
#define BORDER_FIT 0.15F
/* In a crowd, the strongest outline round a stroke is often that of a whole clump. */
#define TOLL 0.8F
#define LANES 8

typedef float Samples[N_RAYS][N_RADII];

typedef struct
{
  /* The node at each radius comes one later, so that the ends can be repeated. */
  gint32 node[N_RAYS][N_RADII + 2];
  int n_within[N_RAYS]; /* the radii that lie in the raster; the others repeat the last node */
  int nearest[N_RAYS];  /* the outline lies beyond the stroke... */
  int farthest[N_RAYS]; /* ...and short of the background's */
} Fan;

struct _LbAutoStars
{
  const LbAutoGraph *graph;
  int n_planes;
  float (*centers)[3];
  int *first; /* the nodes of fan f are members[first[f]] to members[first[f + 1]] */
  int *members;
  float (*polar)[2]; /* each node's ray and radius, as fractional indices */
  float radii[N_RADII];
  float ways[N_PLANES][N_RAYS][3]; /* in cells */
  gint32 *seeds;                   /* of each node, packed close */
  int enclosed[N_RADII];           /* how many radii lie clear inside the edge at each one */
};

/* Flat images have the one plane of x and y; the planes of a volume all hold its x axis. */
static void
aim_rays (LbAutoStars *stars)
{
  const float *pitch = stars->graph->pitch;

  for (int plane = 0; plane < stars->n_planes; plane++)
    for (int ray = 0; ray < N_RAYS; ray++)
      {
        float tilt = (float) G_PI * (float) plane / (float) stars->n_planes;
        float angle = 2 * (float) G_PI * (float) ray / N_RAYS, *way = stars->ways[plane][ray];

        way[0] = cosf (angle) / pitch[0];
        way[1] = sinf (angle) * cosf (tilt) / pitch[1];
        way[2] = sinf (angle) * sinf (tilt) / pitch[2];
      }
}

LB_VECTORIZED static void
cast_rays (const LbAutoStars *stars, int stroke, int plane, Fan *fan)
{
  const LbAutoGraph *graph = stars->graph;
  const int width = graph->size[0], height = graph->size[1], depth = graph->size[2];
  float origin[3];

  for (int axis = 0; axis < 3; axis++)
    origin[axis] = stars->centers[stroke][axis] / graph->pitch[axis] + 0.5F;
  for (int ray = 0; ray < N_RAYS; ray++)
    {
      const float *way = stars->ways[plane][ray];
      gint32 cells[N_RADII], *node = fan->node[ray] + 1, last = 0;
      int n_within = 0, nearest = 0, farthest = N_RADII - 1;

      /* A ray starts in the raster, and so never comes back into it. */
      for (int r = 0; r < N_RADII; r++)
        {
          float x = origin[0] + way[0] * stars->radii[r], y = origin[1] + way[1] * stars->radii[r],
                z = origin[2] + way[2] * stars->radii[r];

          n_within += (x >= 0) & (x < (float) width) & (y >= 0) & (y < (float) height) & (z >= 0)
                      & (z < (float) depth);
          cells[r] = ((int) z * height + (int) y) * width + (int) x;
        }
      for (int r = 0; r < n_within; r++)
        node[r] = last = graph->node_at[cells[r]];
      for (int r = n_within; r <= N_RADII; r++)
        node[r] = last;
      node[-1] = node[0];
      for (int r = 0; r < n_within; r++)
        {
          if (stars->seeds[node[r]] == LB_AUTO_BACKGROUND)
            {
              farthest = r;
              break;
            }
          nearest = stars->seeds[node[r]] == stroke ? r : nearest;
        }
      fan->n_within[ray] = n_within;
      fan->nearest[ray] = MAX (nearest - 2, 0);
      fan->farthest[ray] = farthest;
    }
}

/* A bent stroke's centre of mass may lie off it, so take its node nearest to that. */
static void
find_centers (LbAutoStars *stars)
{
  const LbAutoGraph *graph = stars->graph;
  g_autofree float *nearness = g_new0 (float, graph->n_strokes + 1);

  for (const LbAutoNode *node = graph->nodes; node < graph->nodes + graph->n_nodes; node++)
    if (node->seed > 0)
      {
        const float *center = graph->strokes[node->seed].center;
        float distance = sqrtf (lb_auto_distance2 (node->position, center, 3));

        if (1 / (1 + distance) > nearness[node->seed])
          {
            nearness[node->seed] = 1 / (1 + distance);
            memcpy (stars->centers[node->seed], distance < node->width ? center : node->position,
                    sizeof node->position);
          }
      }
}

LbAutoStars *
lb_auto_stars_new (const LbAutoGraph *graph, const gint32 *owner)
{
  LbAutoStars *stars = g_new0 (LbAutoStars, 1);
  g_autofree int *fan_of = g_new (int, graph->n_nodes);
  int n_fans;

  stars->graph = graph;
  stars->n_planes = graph->dimensions == 3 ? N_PLANES : 1;
  n_fans = (graph->n_strokes + 1) * stars->n_planes;
  stars->centers = g_malloc0_n (graph->n_strokes + 1, sizeof *stars->centers);
  stars->polar = g_malloc_n (graph->n_nodes, sizeof *stars->polar);
  stars->first = g_new0 (int, n_fans + 2);
  stars->members = g_new (int, graph->n_nodes);
  stars->seeds = g_new (gint32, graph->n_nodes);
  for (int r = 0; r < N_RADII; r++)
    stars->radii[r] = FIRST_RADIUS * expf (RADIUS_STEP * (float) r);
  for (int r = 0; r < N_RADII; r++)
    while (stars->radii[stars->enclosed[r]]
           < MIN (0.8F * stars->radii[r], stars->radii[r] - EDGE_WIDTH))
      stars->enclosed[r]++;
  find_centers (stars);
  aim_rays (stars);

  for (int i = 0; i < graph->n_nodes; i++)
    {
      const float *place = graph->nodes[i].position, *center = stars->centers[owner[i]];
      float x = place[0] - center[0], y = place[1] - center[1], z = place[2] - center[2];
      float across = sqrtf (y * y + z * z),
            radius = MAX (sqrtf (x * x + across * across), FIRST_RADIUS);
      int half_plane = stars->n_planes == 1
                           ? y < 0
                           : (int) lroundf (atan2f (z, y) / (float) G_PI * N_PLANES + 2 * N_PLANES)
                                 % (2 * N_PLANES);
      float turn = atan2f (across, x) / (2 * (float) G_PI);

      stars->polar[i][0] = N_RAYS * (half_plane < stars->n_planes ? turn : 1 - turn);
      stars->polar[i][1] = MIN (logf (radius / FIRST_RADIUS) / RADIUS_STEP, N_RADII - 1.001F);
      fan_of[i] = owner[i] * stars->n_planes + half_plane % stars->n_planes;
      stars->seeds[i] = graph->nodes[i].seed;
      stars->first[fan_of[i] + 2]++;
    }
  for (int fan = 0; fan < n_fans; fan++)
    stars->first[fan + 2] += stars->first[fan + 1];
  for (int i = 0; i < graph->n_nodes; i++)
    stars->members[stars->first[fan_of[i] + 1]++] = i;
  return stars;
}

void
lb_auto_stars_free (LbAutoStars *stars)
{
  g_free (stars->centers);
  g_free (stars->polar);
  g_free (stars->first);
  g_free (stars->members);
  g_free (stars->seeds);
  g_free (stars);
}

/* Within a thousandth, for powers up to 5 either way. */
static inline float
raise_e (float power)
{
  float x = power / 16, result = 1 + x * (1 + x * (1 / 2.0F + x * (1 / 6.0F + x * (1 / 24.0F))));

  for (int i = 0; i < 4; i++)
    result *= result;
  return result;
}

G_ALWAYS_INLINE static inline void
measure_changes (const LbAutoGraph *graph, const gint32 *node, int count, float *changes)
{
  for (int r = 0; r < count; r++)
    {
      const float *inner = graph->nodes[node[r]].descriptor,
                  *outer = graph->nodes[node[r + 2]].descriptor;
      LbAutoVector color = *(const LbAutoVector *) inner - *(const LbAutoVector *) outer;

      color *= color;
      changes[r] = (color[0] + color[1]) + (color[2] + color[3])
                   + lb_auto_distance2 (inner + LB_AUTO_COLORS, outer + LB_AUTO_COLORS,
                                        LB_AUTO_DESCRIPTOR - LB_AUTO_COLORS);
    }
}

/* Where the outline may not lie, the fit is 0. */
LB_VECTORIZED static void
fit_rays (const LbAutoGraph *graph, const Fan *fan, LbAutoStarFit fit, Samples fits)
{
  for (int ray = 0; ray < N_RAYS; ray++)
    {
      float values[N_RADII + 2] = { 0 }, own[N_RADII] = { 0 };
      const int n_within = fan->n_within[ray], nearest = fan->nearest[ray],
                farthest = fan->farthest[ray];

      for (int r = 0; fit.values != NULL && r < N_RADII + 2; r++)
        values[r] = fit.values[fan->node[ray][r]];
      if (fit.kind == LB_AUTO_FIT_FALL)
        for (int r = 0; r < N_RADII; r++)
          own[r] = lb_auto_squash (values[r] - values[r + 2]);
      else
        {
          measure_changes (graph, fan->node[ray], n_within, own);
          for (int r = 0; r < N_RADII; r++)
            own[r] = sqrtf (own[r]) / (sqrtf (own[r]) + 2 * fit.contrast);
        }
      for (int r = 0; fit.kind == LB_AUTO_FIT_DOUBTED_CHANGE && r < N_RADII; r++)
        {
          float middle = (values[r] + values[r + 2]) / 2;
          own[r] *= 2.5F * sqrtf (middle * (1 - middle));
        }
      for (int r = 0; r < N_RADII; r++)
        {
          float value = MIN (r + 1, N_RADII - 1) < n_within ? own[r] : BORDER_FIT;
          fits[ray][r] = (r >= nearest) & (r <= farthest) ? value : 0;
        }
    }
}

LB_VECTORIZED static void
weigh_rays (const LbAutoStars *stars, const Fan *fan, Samples fits, float toll, Samples likelihood)
{
  for (int ray = 0; ray < N_RAYS; ray++)
    {
      float best[N_RADII + 1] = { 0 }, passed[N_RADII] = { 0 };
      const int nearest = fan->nearest[ray], farthest = fan->farthest[ray];

      for (int r = 0; toll > 0 && r < N_RADII; r++)
        best[r + 1] = MAX (best[r], fits[ray][r]);
      for (int r = 0; toll > 0 && r < N_RADII; r++)
        passed[r] = best[stars->enclosed[r]];
      for (int r = 0; r < N_RADII; r++)
        {
          float value = raise_e (SHARPNESS * (fits[ray][r] - toll * passed[r]));
          likelihood[ray][r] = (r >= nearest) & (r <= farthest) ? value : 1e-4F;
        }
    }
}

G_ALWAYS_INLINE static inline float
sum_radii (const float *values)
{
  float lanes[LANES] = { 0 };

  for (int r = 0; r < N_RADII; r += LANES)
    LB_VECTOR_LOOP
  for (int lane = 0; lane < LANES; lane++)
    lanes[lane] += values[r + lane];
  return ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6]))
         + ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]));
}

/* Passes beliefs round the circle both ways, in turns, so that neither waits for its own last step.
 * @messages gets what reaches each ray from behind and from ahead. */
LB_VECTORIZED static void
pass_round (Samples likelihood, Samples messages[2])
{
  float padded[2][N_RADII + 2 * LANES] = { 0 }, scales[2] = { 1, 1 };

  for (int r = 0; r < N_RADII; r++)
    padded[0][LANES + r] = padded[1][LANES + r] = 1;
  for (int step = -LEAD_IN; step < N_RAYS; step++)
    for (int way = 0; way < 2; way++)
      {
        int ray = ((1 - 2 * way) * step + 2 * N_RAYS) % N_RAYS;
        float *restrict message = messages[way][ray], *belief = padded[way] + LANES;

        for (int r = 0; r < N_RADII; r++)
          message[r] = scales[way]
                           * (belief[r] + 0.5F * (belief[r - 1] + belief[r + 1])
                              + 0.12F * (belief[r - 2] + belief[r + 2])
                              + 0.03F * (belief[r - 3] + belief[r + 3]))
                       + 1e-9F;
        for (int r = 0; r < N_RADII; r++)
          belief[r] = message[r] * likelihood[ray][r];
        scales[way] = 1 / sum_radii (belief);
      }
}

/* Fills @odds with how likely the outline is to lie at each sample. Returns its mean fit. */
LB_VECTORIZED static float
trace_fan (Samples fits, Samples likelihood, Samples odds)
{
  Samples messages[2];
  float quality = 0;

  pass_round (likelihood, messages);
  for (int ray = 0; ray < N_RAYS; ray++)
    {
      float own[N_RADII], fitted[N_RADII];

      for (int r = 0; r < N_RADII; r++)
        own[r] = messages[0][ray][r] * messages[1][ray][r] * likelihood[ray][r];
      float scale = 1 / sum_radii (own);
      for (int r = 0; r < N_RADII; r++)
        fitted[r] = (own[r] *= scale) * fits[ray][r];
      memcpy (odds[ray], own, sizeof own);
      quality += sum_radii (fitted) / N_RAYS;
    }
  return quality;
}

/* Turns @odds into the probability that the outline lies beyond each sample. */
static void
accumulate (Samples odds)
{
  for (int first = 0; first < N_RAYS; first += 4)
    {
      float beyond[4] = { 0 };

      for (int r = N_RADII; r-- > 0;)
        for (int i = 0; i < 4; i++)
          {
            float here = odds[first + i][r];
            odds[first + i][r] = beyond[i] + here / 2;
            beyond[i] += here;
          }
    }
}

static void
read_members (const LbAutoStars *stars, int fan, Samples beyond, float quality, float *rows)
{
  for (int member = stars->first[fan]; member < stars->first[fan + 1]; member++)
    {
      int node = stars->members[member];
      int ray = (int) stars->polar[node][0], r = (int) stars->polar[node][1];
      float turn = stars->polar[node][0] - (float) ray, out = stars->polar[node][1] - (float) r;
      const float *a = beyond[ray % N_RAYS] + r, *b = beyond[(ray + 1) % N_RAYS] + r;

      rows[node] = (1 - turn) * (a[0] + out * (a[1] - a[0])) + turn * (b[0] + out * (b[1] - b[0]));
      rows[stars->graph->n_nodes + node] = quality * (2 * rows[node] - 1);
    }
}

typedef struct
{
  const LbAutoStars *stars;
  LbAutoStarFit fit;
  gboolean has_toll;
  float *rows;
} Tracing;

static void
trace_fans (gpointer data, gsize begin, gsize end)
{
  const Tracing *task = data;
  const LbAutoStars *stars = task->stars;
  Fan fan;
  Samples fits, likelihood, odds;

  for (int index = (int) begin; index < (int) end; index++)
    {
      if (stars->first[index] == stars->first[index + 1])
        continue;
      cast_rays (stars, index / stars->n_planes, index % stars->n_planes, &fan);
      fit_rays (stars->graph, &fan, task->fit, fits);
      for (int tolled = 0; tolled <= task->has_toll; tolled++)
        {
          weigh_rays (stars, &fan, fits, tolled ? TOLL : 0, likelihood);
          float quality = trace_fan (fits, likelihood, odds);
          accumulate (odds);
          read_members (stars, index, odds, quality,
                        task->rows + (gsize) 2 * tolled * stars->graph->n_nodes);
        }
    }
}

void
lb_auto_stars_trace (const LbAutoStars *stars, LbAutoStarFit fit, gboolean has_toll, float *rows)
{
  lb_parallel_for ((gsize) (stars->graph->n_strokes + 1) * stars->n_planes, 4, trace_fans,
                   &(Tracing){ stars, fit, has_toll, rows });
}
