#include "analysis/linking/costs.h"

/* So many spots stand for a crowd. */
#define SAMPLES 256
/* What is usual is remembered over about so many links. */
#define MEMORY 150
/* A cell that divided less than so many time points ago is unlikely to do so again. */
#define SHORTEST_CYCLE 10

#define BREAK_COST 11.0
#define ENTRY_COST 6.0
#define DIVISION_COST 2.0
#define GAP_COST 1.0

static guint
count_samples (const LbCrowd *crowd)
{
  return MIN (crowd->spots->len, SAMPLES);
}

static LbSpot *
sample (const LbCrowd *crowd, guint i)
{
  return lb_crowd_spot (crowd, (gsize) i * crowd->spots->len / count_samples (crowd));
}

/* How many of @before have a spot of their size where @drift takes them. */
static double
count_support (const LbCrowd *before, const LbCrowd *now, const double drift[3], double *stride)
{
  double support = 0, misses[SAMPLES];
  for (guint i = 0; i < count_samples (before); i++)
    {
      LbSpot *spot = sample (before, i), *nearest[LB_NEIGHBOURS];
      double at[3];
      for (int a = 0; a < 3; a++)
        at[a] = spot->centre[a] + drift[a];
      lb_crowd_find_neighbours (now, at, nearest);
      misses[i] = MIN (lb_distance (at, nearest[0]->centre), 2 * spot->diameter);
      support += exp (-pow (2 * misses[i] / spot->diameter, 2)
                      - fabs (log (nearest[0]->pixels / spot->pixels)));
    }
  *stride = lb_median (misses, count_samples (before));
  return support;
}

/* A stage that jumps moves all alike, so the steps from a few spots to their neighbours are tried
 * on the rest. A few agree with any step by chance. */
void
lb_habits_guess (LbHabits *self, const LbCrowd *before, LbCrowd *now)
{
  guint count = count_samples (before), n_tried = MIN (count, 6);
  if (count == 0 || now->spots->len == 0)
    return;

  double stride, other_stride, best = 1.2 * count_support (before, now, now->drift, &stride) + 2;
  for (guint i = 0; i < n_tried; i++)
    {
      LbSpot *spot = sample (before, (2 * i + 1) * count / (2 * n_tried)), *nearest[LB_NEIGHBOURS];
      lb_crowd_find_neighbours (now, spot->centre, nearest);
      for (int n = 0; n < LB_NEIGHBOURS && nearest[n] != NULL; n++)
        {
          double drift[3];
          for (int a = 0; a < 3; a++)
            drift[a] = nearest[n]->centre[a] - spot->centre[a];
          double support = count_support (before, now, drift, &other_stride);
          if (support > best)
            {
              best = support, stride = other_stride;
              memcpy (now->drift, drift, sizeof drift);
            }
        }
    }

  double contrasts[SAMPLES];
  for (guint i = 0; i < count; i++)
    contrasts[i] = fabs (sample (before, i)->contrast);
  if (self->n_links == 0)
    *self = (LbHabits){ stride, .size = 0.15, .shape = 0.15, .light = 0.1 };
  self->contrast = lb_median (contrasts, count);
}

static double
compare_size (const LbSpot *a, const LbSpot *b)
{
  return fabs (log (a->pixels / b->pixels));
}

static double
compare_shape (const LbSpot *a, const LbSpot *b)
{
  double traces[2] = { 0 }, squares = 0;
  for (int i = 0; i < 3; i++)
    traces[0] += a->spread[i][i], traces[1] += b->spread[i][i];
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      squares += pow (a->spread[i][j] / traces[0] - b->spread[i][j] / traces[1], 2);
  return sqrt (squares);
}

static double
compare_light (const LbHabits *self, const LbSpot *a, const LbSpot *b)
{
  double level = (fabs (a->contrast) + fabs (b->contrast)) / 2 + self->contrast / 4;
  return level > 0 ? fabs (a->contrast - b->contrast) / level : 0;
}

/* The mean step of the linked neighbours of @spot, less the drift. */
static void
measure_herd (const LbSpot *spot, const LbCrowd *before, const LbCrowd *now, double step[3])
{
  LbSpot *nearest[LB_NEIGHBOURS];
  lb_crowd_find_neighbours (before, spot->centre, nearest);
  step[0] = step[1] = step[2] = 0;
  for (int n = 0; n < LB_NEIGHBOURS && nearest[n] != NULL; n++)
    for (int a = 0; a < 3 && nearest[n] != spot && nearest[n]->after[0] != NULL; a++)
      step[a] += (nearest[n]->after[0]->centre[a] - nearest[n]->centre[a] - now->drift[a])
                 / (LB_NEIGHBOURS - 1);
}

static void
blend (double *habit, double value, double share)
{
  *habit += share * (value - *habit);
}

/* Least squares, in which a long step counts no more than a usual one. */
static void
learn_motion (LbHabits *self, const LbCrowd *before, const LbCrowd *now, LbSpot *const *linked,
              guint count, double share)
{
  double own = 1, cross = 0, herd = 1, with_own = 0, with_herd = 0;
  for (guint i = 0; i < count; i++)
    {
      const LbSpot *spot = linked[i];
      double step[3], others[3];
      measure_herd (spot, before, now, others);
      for (int a = 0; a < 3; a++)
        step[a] = spot->after[0]->centre[a] - spot->centre[a] - now->drift[a];
      double weight = 1
                      / (lb_dot (step, step) + lb_dot (spot->velocity, spot->velocity)
                         + pow (self->stride + 1, 2));
      own += weight * lb_dot (spot->velocity, spot->velocity);
      cross += weight * lb_dot (spot->velocity, others);
      herd += weight * lb_dot (others, others);
      with_own += weight * lb_dot (step, spot->velocity);
      with_herd += weight * lb_dot (step, others);
    }
  double determinant = own * herd - cross * cross;
  blend (&self->inertia, CLAMP ((with_own * herd - with_herd * cross) / determinant, 0, 1), share);
  blend (&self->herding, CLAMP ((with_herd * own - with_own * cross) / determinant, 0, 1), share);
}

void
lb_habits_learn (LbHabits *self, const LbCrowd *before, LbCrowd *now)
{
  LbSpot *linked[SAMPLES];
  double values[4][SAMPLES];
  guint count = 0;
  for (guint i = 0; i < count_samples (before); i++)
    if (sample (before, i)->after[0] != NULL && !sample (before, i)->is_at_border)
      linked[count++] = sample (before, i);

  for (int a = 0; a < 3 && count >= 5; a++)
    {
      for (guint i = 0; i < count; i++)
        values[0][i] = linked[i]->after[0]->centre[a] - linked[i]->centre[a];
      now->drift[a] = lb_median (values[0], count);
    }
  double share = count / (count + self->n_links + 5.0);
  learn_motion (self, before, now, linked, count, share);
  lb_habits_predict (self, before, now);

  for (guint i = 0; i < count; i++)
    {
      const LbSpot *from = linked[i], *to = from->after[0];
      values[0][i] = lb_distance (from->expected, to->centre);
      values[1][i] = compare_size (from, to);
      values[2][i] = compare_shape (from, to);
      values[3][i] = compare_light (self, from, to);
    }
  double *habits[] = { &self->stride, &self->size, &self->shape, &self->light };
  for (gsize h = 0; h < G_N_ELEMENTS (habits); h++)
    blend (habits[h], lb_median (values[h], count), share);
  self->n_links = MIN (self->n_links + count, MEMORY);
}

void
lb_habits_predict (const LbHabits *self, const LbCrowd *before, const LbCrowd *now)
{
  for (guint i = 0; i < before->spots->len; i++)
    {
      LbSpot *spot = lb_crowd_spot (before, i);
      double herd[3];
      measure_herd (spot, before, now, herd);
      for (int a = 0; a < 3; a++)
        spot->expected[a] = spot->centre[a] + now->drift[a] + self->inertia * spot->velocity[a]
                            + self->herding * herd[a];
    }
}

/* Cells mostly change a little and sometimes a lot, so costs grow slowly. */
static double
cost_of_change (double change, double usual)
{
  return log1p (pow (change / usual, 2));
}

/* A long cell's centre is less sure along it than across. */
static double
cost_of_move (const LbSpot *spot, const double from[3], const double to[3], double stride)
{
  double squared = 0, along = 0;
  for (int a = 0; a < 3; a++)
    {
      squared += pow (to[a] - from[a], 2);
      for (int b = 0; b < 3; b++)
        along += (to[a] - from[a]) * spot->spread[a][b] * (to[b] - from[b]);
    }
  return squared > 0 ? 2.5 * cost_of_change (sqrt (squared), stride + sqrt (along / squared)) : 0;
}

/* An object that may be none is a poor reason to bend a track. */
static double
cost_of_weakness (double evidence)
{
  return 0.5 * MAX (-evidence, 0);
}

double
lb_cost_of_link (const LbHabits *self, const LbSpot *from, const double expected[3],
                 const LbSpot *to)
{
  int span = to->time_point - from->time_point;
  /* The border cuts outlines, which then tell less. */
  double whole = from->is_at_border || to->is_at_border ? 0.4 : 1;
  return cost_of_move (from, expected, to->centre, self->stride * sqrt (span))
         + whole * 0.8 * cost_of_change (compare_size (from, to), 2 * self->size + 0.1)
         + whole * 0.4 * cost_of_change (compare_shape (from, to), 2 * self->shape + 0.05)
         + 0.6 * cost_of_change (compare_light (self, from, to), 2 * self->light + 0.05)
         + cost_of_weakness (from->trust) + cost_of_weakness (to->evidence) + GAP_COST * (span - 1);
}

/* Daughters are alike, together about as large as the mother, and lie either side of her. */
double
lb_cost_of_division (const LbHabits *self, const LbSpot *mother, const LbSpot *first,
                     const LbSpot *second)
{
  double middle[3], pixels = first->pixels + second->pixels;
  for (int a = 0; a < 3; a++)
    middle[a] = (first->centre[a] + second->centre[a]) / 2;
  double apart = lb_distance (first->centre, second->centre) / (mother->diameter + self->stride);
  return DIVISION_COST + cost_of_move (mother, mother->expected, middle, self->stride)
         + pow (apart, 2) + 3 * compare_size (first, second)
         + 2 * fabs (log (pixels / mother->pixels)) + 3 * compare_light (self, first, second)
         + cost_of_weakness (mother->trust)
         + 4 * cost_of_weakness (MIN (first->evidence, second->evidence))
         + 4 * MAX (1 - (double) mother->age / SHORTEST_CYCLE, 0);
}

double
lb_cost_of_appearing (const LbSpot *spot)
{
  return spot->is_at_border ? ENTRY_COST : BREAK_COST;
}

double
lb_cost_of_break (const LbSpot *from, const LbSpot *to)
{
  return BREAK_COST - 1.5 * (from->is_at_border + to->is_at_border);
}
