#include "ops/auto/candidate.h"

#define RING 3.0F          /* the cells outside that the inside is compared with */
#define OVERLAP_SAMPLES 32 /* along each side */

/* A candidate's surroundings, in the cells of its sketch. */
typedef struct
{
  LbAutoCandidate *candidate;
  const LbAutoSubject *subject;
  LbBox cells;
  float width, height; /* of one, in pixels */
  float *depth;        /* to the nearest cell of the other side: negative outside */
} Survey;

void
lb_auto_candidate_clear (LbAutoCandidate *self)
{
  g_clear_pointer (&self->sketch.logits, g_free);
}

static int
locate (const LbAutoSketch *sketch, LbPromptPoint point)
{
  int side = sketch->side;
  int u = (int) ((point.x - (float) sketch->box.x) * (float) side / (float) sketch->box.width),
      v = (int) ((point.y - (float) sketch->box.y) * (float) side / (float) sketch->box.height);

  return CLAMP (v, 0, side - 1) * side + CLAMP (u, 0, side - 1);
}

static LbPromptPoint
middle_of (const Survey *survey, int u, int v)
{
  LbBox box = survey->candidate->sketch.box;
  return (LbPromptPoint){ (float) box.x + ((float) u + 0.5F) * survey->width,
                          (float) box.y + ((float) v + 0.5F) * survey->height };
}

/* Returns the bounds of the cells that are left. A box keeps all its pieces. */
static LbBox
drop_loose_pieces (LbAutoCandidate *self, const LbAutoSubject *subject)
{
  int side = self->sketch.side, count = 0, loose = 0;
  float *logits = self->sketch.logits;
  g_autofree guint8 *is_held = g_new0 (guint8, (gsize) side * side);
  g_autofree int *queue = g_new (int, (gsize) side *side);
  LbBox bounds = { 0 };

  for (int next = -subject->n_points; next < count; next++)
    {
      int cell = next < 0 ? locate (&self->sketch, subject->points[-next - 1]) : queue[next];

      for (int v = MAX (cell / side - 1, 0); v <= MIN (cell / side + 1, side - 1); v++)
        for (int u = MAX (cell % side - 1, 0); u <= MIN (cell % side + 1, side - 1); u++)
          if (logits[v * side + u] > 0 && !is_held[v * side + u])
            is_held[queue[count++] = v * side + u] = TRUE;
    }
  for (int cell = 0; cell < side * side; cell++)
    if (logits[cell] > 0)
      {
        loose += !is_held[cell];
        if (is_held[cell] || subject->kind == LB_AUTO_SUBJECT_BOX)
          bounds = lb_box_union (bounds, (LbBox){ cell % side, cell / side, 0, 1, 1, 1 });
        else
          logits[cell] = -1 - logits[cell];
      }
  self->traits[LB_TRAIT_LOOSE_SHARE] = sqrtf ((float) loose / (float) (loose + count + 1));
  return bounds;
}

/* By two sweeps over the eight neighbours. */
static void
measure_depth (Survey *survey)
{
  const LbAutoSketch *sketch = &survey->candidate->sketch;
  LbBox cells = survey->cells;
  int side = sketch->side, count = cells.width * cells.height;
  static const int before[4][2] = { { -1, 0 }, { 0, -1 }, { -1, -1 }, { 1, -1 } };

  for (int cell = 0; cell < side * side; cell++)
    survey->depth[cell] = sketch->logits[cell] > 0 ? (float) side : (float) -side;
  for (int way = 1; way >= -1; way -= 2)
    for (int i = way > 0 ? 0 : count - 1; i >= 0 && i < count; i += way)
      for (int k = 0; k < 4; k++)
        {
          int u = cells.x + i % cells.width, v = cells.y + i / cells.width;
          float *own = &survey->depth[v * side + u];
          float other = survey->depth[CLAMP (v + way * before[k][1], 0, side - 1) * side
                                      + CLAMP (u + way * before[k][0], 0, side - 1)];
          float far = (k < 2 ? 1 : (float) G_SQRT2) + (*own * other > 0 ? fabsf (other) : 0);

          *own = copysignf (MIN (fabsf (*own), far), *own);
        }
}

static void
measure_shape (const Survey *survey, LbExtent extent)
{
  LbAutoCandidate *self = survey->candidate;
  const LbAutoSubject *subject = survey->subject;
  LbBox view = self->sketch.box;
  int side = self->sketch.side, last = side - 1;
  double n = 0, su = 0, sv = 0, suu = 0, suv = 0, svv = 0;
  float sure = 0, possible = 0, rim = 1, cut = 0, deepest = 1, *traits = self->traits;

  LB_AUTO_FOR_BOX (survey->cells, u, v, w)
    {
      float logit = self->sketch.logits[v * side + u], depth = survey->depth[v * side + u];

      sure += (float) (logit > 1);
      possible += (float) (logit > -1);
      if (logit <= 0)
        continue;
      n++, su += u, sv += v, suu += u * u, suv += u * v, svv += v * v;
      rim += (float) (depth == 1);
      deepest = MAX (deepest, depth);
      cut += (float) ((u == 0 && view.x > 0) || (v == 0 && view.y > 0)
                      || (u == last && view.x + view.width < extent.width)
                      || (v == last && view.y + view.height < extent.height));
    }
  su /= n, sv /= n;
  suu = suu / n - su * su + 1.0 / 12, suv = suv / n - su * sv, svv = svv / n - sv * sv + 1.0 / 12;
  double spread = suu * svv - suv * suv;

  self->pixels = (float) n * survey->width * survey->height;
  traits[LB_TRAIT_STABILITY] = sure / (possible + 1);
  traits[LB_TRAIT_BLUR] = logf (0.1F + (possible - sure) / rim);
  traits[LB_TRAIT_CELLS] = logf ((float) n / 200) / 2;
  traits[LB_TRAIT_CUT] = sqrtf (MIN (cut / sqrtf ((float) n), 1));
  traits[LB_TRAIT_ELLIPSE_FILL] = sqrtf (MAX (1 - (float) (n / (4 * G_PI * sqrt (spread))), 0));
  traits[LB_TRAIT_RAGGEDNESS] = logf (rim / (float) (8 * sqrt (suu + svv)));

  double du = 0, dv = 0, count = subject->n_own_points;
  for (int i = 0; i < subject->n_own_points; i++)
    {
      int cell = locate (&self->sketch, subject->points[i]), row = cell / side;

      traits[LB_TRAIT_DEPTH_OF_STROKE] += MAX (survey->depth[cell], 0) / deepest / (float) count;
      du += (cell % side - su) / count;
      dv += (row - sv) / count;
    }
  traits[LB_TRAIT_OFF_CENTRE] =
      (float) MIN (sqrt ((svv * du * du - 2 * suv * du * dv + suu * dv * dv) / spread) / 2, 1.5);
}

static void
measure_agreement (const Survey *survey)
{
  LbAutoCandidate *self = survey->candidate;
  const LbAutoSubject *subject = survey->subject;
  float common = 0, others = 0, cell = survey->width * survey->height;

  LB_AUTO_FOR_BOX (survey->cells, u, v, w)
    if (self->sketch.logits[v * self->sketch.side + u] > 0)
      {
        LbPromptPoint at = middle_of (survey, u, v);
        LbLabel object = lb_tile_map_get (subject->objects->map, (int) at.x, (int) at.y, 0).label;

        if (object != 0)
          *(object == subject->object ? &common : &others) += cell;
      }
  common = MIN (common, subject->object_pixels);
  self->traits[LB_TRAIT_QUICK_OVERLAP] = common / (self->pixels + subject->object_pixels - common);
  self->traits[LB_TRAIT_IN_QUICK] = common / self->pixels;
  self->traits[LB_TRAIT_HOLDS_QUICK] = common / (subject->object_pixels + 1);
  self->traits[LB_TRAIT_IN_OTHERS] = sqrtf (others / self->pixels);
}

/* The mean colour of the view's pixels under a cell. */
static void
read_color (const LbAutoCandidate *self, int u, int v, float color[3])
{
  const LbNetworkView *shown = &self->view->shown;
  int side = self->sketch.side;

  u = CLAMP (u, 0, side - 1), v = CLAMP (v, 0, side - 1);
  color[0] = color[1] = color[2] = 0;
  for (int tap = 0; tap < 4; tap++)
    {
      int x = (4 * u + 1 + 2 * (tap % 2)) * shown->width / (4 * side),
          y = (4 * v + 1 + 2 * (tap / 2)) * shown->height / (4 * side);

      for (int c = 0; c < 3; c++)
        color[c] += shown->rgb[3 * (y * shown->width + x) + c] / 4;
    }
}

static float
read_slope (const LbAutoCandidate *self, int u, int v)
{
  float around[4][3];

  for (int i = 0; i < 4; i++)
    read_color (self, u + (i == 0) - (i == 1), v + (i == 2) - (i == 3), around[i]);
  return sqrtf (lb_auto_distance2 (around[0], around[1], 3)
                + lb_auto_distance2 (around[2], around[3], 3));
}

static void
measure_appearance (const Survey *survey)
{
  enum
  {
    INSIDE,
    OUTSIDE,
    RIM,
  };
  LbAutoCandidate *self = survey->candidate;
  float colors[2][3] = { 0 }, squares[2] = { 0 }, counts[3] = { 1e-3F, 1e-3F, 1e-3F };
  float inner_slope = 0, rim_slope = 0, rim_roots = 0;
  static const float black[3];

  LB_AUTO_FOR_BOX (survey->cells, u, v, w)
    {
      float depth = survey->depth[v * self->sketch.side + u], color[3];
      if (depth < -RING)
        continue;

      int zone = depth > 0 ? INSIDE : OUTSIDE;
      float slope = read_slope (self, u, v) + 0.01F;
      read_color (self, u, v, color);
      for (int c = 0; c < 3; c++)
        colors[zone][c] += color[c];
      squares[zone] += lb_auto_distance2 (color, black, 3);
      counts[zone]++;
      inner_slope += zone == INSIDE ? slope : 0;
      if (fabsf (depth) == 1)
        rim_slope += slope, rim_roots += sqrtf (slope), counts[RIM]++;
    }

  float variance = 1e-3F;
  for (int zone = INSIDE; zone <= OUTSIDE; zone++)
    {
      for (int c = 0; c < 3; c++)
        colors[zone][c] /= counts[zone];
      variance +=
          MAX (squares[zone] / counts[zone] - lb_auto_distance2 (colors[zone], black, 3), 0);
    }
  rim_slope = rim_slope / counts[RIM] + 1e-3F;
  self->traits[LB_TRAIT_EDGE] = logf (rim_slope / (inner_slope / counts[INSIDE]));
  self->traits[LB_TRAIT_WEAK_EDGE] =
      sqrtf (MAX (1 - lb_auto_square (rim_roots / counts[RIM]) / rim_slope, 0));
  self->traits[LB_TRAIT_CONTRAST] =
      log1pf (lb_auto_distance2 (colors[INSIDE], colors[OUTSIDE], 3) / variance) / 2;
}

/* Pixels of strokes. */
typedef struct
{
  const Survey *survey;
  float own_held, siblings, siblings_held, crossed;
} Obedience;

static void
weigh_stroke_pixel (gpointer data, int x, int y, int z, LbLabel number)
{
  Obedience *sums = data;
  const LbAutoSubject *subject = sums->survey->subject;
  int demand = lb_auto_subject_demand (subject, x, y, number);
  float held = (float) (lb_auto_sketch_logit (&sums->survey->candidate->sketch, (float) x + 0.5F,
                                              (float) y + 0.5F)
                        > 0);

  if (number == subject->number)
    sums->own_held += held;
  else if (demand > 0)
    sums->siblings++, sums->siblings_held += held;
  else if (demand < 0)
    sums->crossed += held;
}

static void
measure_obedience (const Survey *survey)
{
  LbAutoCandidate *self = survey->candidate;
  const LbAutoSubject *subject = survey->subject;
  LbBox box = subject->box;
  Obedience sums = { survey };
  float length = hypotf ((float) box.width, (float) box.height), *traits = self->traits;

  lb_auto_visit (subject->strokes->map,
                 lb_box_union (self->bounds, lb_auto_subject_bounds (subject)), weigh_stroke_pixel,
                 &sums);
  traits[LB_TRAIT_MISSED] = sqrtf ((subject->pixels - sums.own_held) / (subject->pixels + 1));
  traits[LB_TRAIT_MISSED_SIBLINGS] =
      sqrtf ((sums.siblings - sums.siblings_held) / (sums.siblings + 1));
  traits[LB_TRAIT_CROSSED] =
      sqrtf (sums.crossed / (sums.crossed + subject->pixels + sums.siblings + 1));
  if (subject->kind != LB_AUTO_SUBJECT_DAB)
    traits[LB_TRAIT_SIZE_TO_STROKE] = logf (sqrtf (self->pixels) / length);
  if (subject->kind == LB_AUTO_SUBJECT_BOX)
    traits[LB_TRAIT_BOX_FIT] =
        (float) lb_extent_count (lb_box_extent (lb_box_intersect (box, self->bounds)))
        / (float) lb_extent_count (lb_box_extent (lb_box_union (box, self->bounds)));
}

gboolean
lb_auto_candidate_measure (LbAutoCandidate *self, const LbAutoSubject *subject, LbExtent extent)
{
  LbBox view = self->sketch.box, cells = drop_loose_pieces (self, subject);
  if (lb_box_is_empty (cells))
    return FALSE;

  int side = self->sketch.side;
  g_autofree float *depth = g_new (float, (gsize) side *side);
  Survey survey = { self,
                    subject,
                    lb_box_grow (cells, (int) RING, (LbExtent){ side, side, 1 }),
                    (float) view.width / (float) side,
                    (float) view.height / (float) side,
                    depth };
  int low[3] = { view.x + (int) ((float) cells.x * survey.width),
                 view.y + (int) ((float) cells.y * survey.height) };
  int high[3] = { view.x + (int) ceilf ((float) (cells.x + cells.width) * survey.width),
                  view.y + (int) ceilf ((float) (cells.y + cells.height) * survey.height), 1 };

  self->bounds = lb_box_intersect (lb_auto_box (low, high), view);
  self->traits[LB_TRAIT_OF_DAB] = (float) (subject->kind == LB_AUTO_SUBJECT_DAB);
  self->traits[LB_TRAIT_OF_BOX] = (float) (subject->kind == LB_AUTO_SUBJECT_BOX);
  measure_depth (&survey);
  measure_shape (&survey, extent);
  measure_agreement (&survey);
  measure_appearance (&survey);
  measure_obedience (&survey);
  return TRUE;
}

float
lb_auto_candidate_overlap (const LbAutoCandidate *a, const LbAutoCandidate *b)
{
  LbBox box = lb_box_intersect (a->bounds, b->bounds);
  float width = (float) box.width / OVERLAP_SAMPLES, height = (float) box.height / OVERLAP_SAMPLES;
  float common = 0;

  for (int v = 0; v < OVERLAP_SAMPLES && !lb_box_is_empty (box); v++)
    for (int u = 0; u < OVERLAP_SAMPLES; u++)
      {
        float x = (float) box.x + ((float) u + 0.5F) * width,
              y = (float) box.y + ((float) v + 0.5F) * height;

        if (lb_auto_sketch_logit (&a->sketch, x, y) > 0
            && lb_auto_sketch_logit (&b->sketch, x, y) > 0)
          common += width * height;
      }
  common = MIN (common, MIN (a->pixels, b->pixels));
  return common / (a->pixels + b->pixels - common);
}
