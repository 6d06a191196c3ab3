/* The outline is a radius for each ray, a Markov chain round the circle. Radii rise
 * geometrically, so that no size is favoured. A volume is cut by a fan of planes. */
#include "ops/auto/star.h"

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
#define OFF_BORDER (-1)

typedef struct
{
  gint32 node[N_RAYS][N_RADII];
  guint8 nearest[N_RAYS];  /* the outline lies beyond the stroke... */
  guint8 farthest[N_RAYS]; /* ...and short of the background's */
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
  int enclosed[N_RADII]; /* how many radii lie clear inside the edge at each one */
};

/* Flat images have the one plane of x and y; the planes of a volume all hold its x axis. */
static void
cast_rays (const LbAutoStars *stars, int stroke, int plane, Fan *fan)
{
  const LbAutoGraph *graph = stars->graph;
  float tilt = (float) G_PI * (float) plane / (float) stars->n_planes, origin[3];

  for (int axis = 0; axis < 3; axis++)
    origin[axis] = stars->centers[stroke][axis] / graph->pitch[axis] + 0.5F;
  for (int ray = 0; ray < N_RAYS; ray++)
    {
      float angle = 2 * (float) G_PI * (float) ray / N_RAYS;
      float way[3] = { cosf (angle) / graph->pitch[0], sinf (angle) * cosf (tilt) / graph->pitch[1],
                       sinf (angle) * sinf (tilt) / graph->pitch[2] };

      fan->nearest[ray] = 0;
      fan->farthest[ray] = N_RADII - 1;
      for (int r = 0; r < N_RADII; r++)
        {
          gint32 cell = 0, seed;

          for (int axis = 2; axis >= 0 && cell != OFF_BORDER; axis--)
            {
              float place = origin[axis] + way[axis] * stars->radii[r];

              cell = place < 0 || place >= (float) graph->size[axis]
                         ? OFF_BORDER
                         : cell * graph->size[axis] + (int) place;
            }
          fan->node[ray][r] = cell == OFF_BORDER ? OFF_BORDER : graph->node_at[cell];
          if (cell == OFF_BORDER || r > fan->farthest[ray])
            continue;
          seed = graph->nodes[fan->node[ray][r]].seed;
          if (seed == LB_AUTO_BACKGROUND)
            fan->farthest[ray] = (guint8) r;
          else if (seed == stroke)
            fan->nearest[ray] = (guint8) MAX (r - 2, 0);
        }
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
  for (int r = 0; r < N_RADII; r++)
    stars->radii[r] = FIRST_RADIUS * expf (RADIUS_STEP * (float) r);
  for (int r = 0; r < N_RADII; r++)
    while (stars->radii[stars->enclosed[r]]
           < MIN (0.8F * stars->radii[r], stars->radii[r] - EDGE_WIDTH))
      stars->enclosed[r]++;
  find_centers (stars);

  for (int i = 0; i < graph->n_nodes; i++)
    {
      const float *place = graph->nodes[i].position, *center = stars->centers[owner[i]];
      float x = place[0] - center[0], y = place[1] - center[1], z = place[2] - center[2];
      float across = hypotf (y, z), radius = MAX (hypotf (x, across), FIRST_RADIUS);
      int half_plane = (int) lroundf (atan2f (z, y) / (float) G_PI * (float) stars->n_planes
                                      + 2 * (float) stars->n_planes)
                       % (2 * stars->n_planes);
      float turn = atan2f (across, x) / (2 * (float) G_PI);

      stars->polar[i][0] = N_RAYS * (half_plane < stars->n_planes ? turn : 1 - turn);
      stars->polar[i][1] = MIN (logf (radius / FIRST_RADIUS) / RADIUS_STEP, N_RADII - 1.001F);
      fan_of[i] = owner[i] * stars->n_planes + half_plane % stars->n_planes;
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
  g_free (stars);
}

/* Passes beliefs once round the circle; @messages gets what reaches each ray from behind. */
static void
pass_round (float likelihood[N_RAYS][N_RADII], int direction, float messages[N_RAYS][N_RADII])
{
  float padded[N_RADII + 6] = { 0 }, *belief = padded + 3;

  for (int r = 0; r < N_RADII; r++)
    belief[r] = 1;
  for (int step = -LEAD_IN; step < N_RAYS; step++)
    {
      int ray = (direction * step + 2 * N_RAYS) % N_RAYS;
      float *message = messages[ray], lanes[8] = { 0 }, total = 0;

      for (int r = 0; r < N_RADII; r++)
        message[r] = belief[r] + 0.5F * (belief[r - 1] + belief[r + 1])
                     + 0.12F * (belief[r - 2] + belief[r + 2])
                     + 0.03F * (belief[r - 3] + belief[r + 3]) + 1e-9F;
      for (int r = 0; r < N_RADII; r += 8)
        for (int lane = 0; lane < 8; lane++)
          lanes[lane] += belief[r + lane] = message[r + lane] * likelihood[ray][r + lane];
      for (int lane = 0; lane < 8; lane++)
        total += lanes[lane];
      total = 1 / total;
      for (int r = 0; r < N_RADII; r++)
        belief[r] *= total;
    }
}

/* Fills @inside with the probability that the outline lies beyond each sample. Returns its mean
 * fit. */
static float
trace_fan (const LbAutoStars *stars, const Fan *fan, LbAutoStarFit fit, const void *data,
           float toll, float inside[N_RAYS][N_RADII])
{
  float fits[N_RAYS][N_RADII] = { 0 }, likelihood[N_RAYS][N_RADII], forward[N_RAYS][N_RADII],
        backward[N_RAYS][N_RADII];
  float quality = 0;

  for (int ray = 0; ray < N_RAYS; ray++)
    {
      int last_inner = -1, last_outer = -1, passed = 0;
      float last_fit = 0, last_likelihood = 1, best_passed = 0, discount = 1;

      for (int r = 0; r < N_RADII; r++)
        {
          int inner = fan->node[ray][MAX (r - 1, 0)],
              outer = fan->node[ray][MIN (r + 1, N_RADII - 1)];

          likelihood[ray][r] = 1e-4F;
          if (r < fan->nearest[ray] || r > fan->farthest[ray])
            continue;
          if (inner != last_inner || outer != last_outer)
            {
              last_fit = outer == OFF_BORDER ? 0.15F
                         : inner == outer    ? 0
                                             : fit (stars->graph, inner, outer, data);
              last_likelihood = expf (SHARPNESS * last_fit);
              last_inner = inner;
              last_outer = outer;
            }
          for (; toll > 0 && passed < stars->enclosed[r]; passed++)
            if (fits[ray][passed] > best_passed)
              {
                best_passed = fits[ray][passed];
                discount = expf (-SHARPNESS * toll * best_passed);
              }
          fits[ray][r] = last_fit;
          likelihood[ray][r] = last_likelihood * discount;
        }
    }
  pass_round (likelihood, 1, forward);
  pass_round (likelihood, -1, backward);

  for (int ray = 0; ray < N_RAYS; ray++)
    {
      float beyond = 0, fitted = 0;

      for (int r = N_RADII; r-- > 0;)
        {
          float probability = forward[ray][r] * backward[ray][r] * likelihood[ray][r];

          inside[ray][r] = beyond + probability / 2;
          beyond += probability;
          fitted += probability * fits[ray][r];
        }
      for (int r = 0; r < N_RADII; r++)
        inside[ray][r] /= beyond;
      quality += fitted / beyond / N_RAYS;
    }
  return quality;
}

void
lb_auto_stars_trace (const LbAutoStars *stars, LbAutoStarFit fit, const void *data, float toll,
                     float *inside, float *quality)
{
  for (int index = 0; index < (stars->graph->n_strokes + 1) * stars->n_planes; index++)
    {
      Fan fan;
      float probabilities[N_RAYS][N_RADII], fitted;

      if (stars->first[index] == stars->first[index + 1])
        continue;
      cast_rays (stars, index / stars->n_planes, index % stars->n_planes, &fan);
      fitted = trace_fan (stars, &fan, fit, data, toll, probabilities);
      for (int member = stars->first[index]; member < stars->first[index + 1]; member++)
        {
          int node = stars->members[member];
          int ray = (int) stars->polar[node][0], r = (int) stars->polar[node][1];
          float turn = stars->polar[node][0] - (float) ray, out = stars->polar[node][1] - (float) r;
          const float *a = probabilities[ray % N_RAYS] + r,
                      *b = probabilities[(ray + 1) % N_RAYS] + r;

          inside[node] =
              (1 - turn) * (a[0] + out * (a[1] - a[0])) + turn * (b[0] + out * (b[1] - b[0]));
          quality[node] = fitted;
        }
    }
}
