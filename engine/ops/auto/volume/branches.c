#include "ops/auto/volume/branches.h"

#include "core/statistics.h"

/* Tones are compared this many cells from the surface. */
#define OFFSET 2
#define CLEAR_DEVIATIONS 5
#define LEAST_CONTRAST 0.01
/* The share of a plain object's surface that is clear, and that which makes it worth a search. */
#define LEAST_CLARITY 0.95
#define PROMISING_CLARITY 0.6
/* A blur quietens the noise, but hides thin branches. It is left out from this share on. */
#define SHARP_CLARITY 0.9
#define BLUR 0.7
/* The edge's contrast is that which this share of the clear faces stay under. */
#define FAINT_SHARE 0.1
/* A branch is another thing if its tone is off by this share of that contrast, or if it gets this
 * much thicker than where it joins, and these cells more. */
#define MOST_UNLIKENESS 0.35F
#define WIDENING 1.3F
#define WIDENING_CELLS 1

typedef struct
{
  const LbAutoField *tones;
  float usual;
  float clear; /* the least difference from that which is no noise */
} Tone;

static Tone
learn_tone (const LbAutoField *shape, const LbAutoField *depth, const LbAutoField *tones)
{
  double sum = 0, squares = 0, count = 0;
  float core = 0;

  for (int cell = 0; cell < shape->count && core < OFFSET; cell++)
    if (shape->values[cell] > 0)
      core = CLAMP (depth->values[cell], core, OFFSET);
  LB_AUTO_FOR_CELLS (shape, cell)
  if (depth->values[cell] >= core && shape->values[cell] > 0)
    {
      sum += tones->values[cell];
      squares += tones->values[cell] * (double) tones->values[cell];
      count++;
    }

  double usual = sum / MAX (count, 1);
  double noise = sqrt (MAX (squares / MAX (count, 1) - usual * usual, 0));
  return (Tone){ tones, (float) usual, (float) (CLEAR_DEVIATIONS * noise + LEAST_CONTRAST) };
}

/* The share of the faces of @shape's surface that have a clearly other tone outside. @contrasts
 * gets their differences, as doubles. Faces across the axis @skipped do not count. */
static double
measure_clarity (const LbAutoField *shape, Tone tone, int skipped, GArray *contrasts)
{
  const int *size = shape->grid.size;
  double faces = 1;

  g_array_set_size (contrasts, 0);
  for (int axis = 0, stride = 1; axis < 3; stride *= size[axis++])
    for (int cell = 0; axis != skipped && cell + stride < shape->count; cell++)
      {
        gboolean is_inside = shape->values[cell] > 0;
        if (is_inside == (shape->values[cell + stride] > 0))
          continue;

        int at = cell / stride % size[axis], step = is_inside ? OFFSET : 1 - OFFSET;
        if (at + 1 == size[axis] || at + step < 0 || at + step >= size[axis])
          continue;

        double contrast = fabsf (tone.tones->values[cell + step * stride] - tone.usual);
        faces++;
        if (contrast > tone.clear)
          g_array_append_val (contrasts, contrast);
      }
  return contrasts->len / faces;
}

typedef struct
{
  LbAutoField *whole;
  const LbAutoField *trunk, *barred;
  Tone tone;
  float contrast;
  LbAutoField depth;  /* in the whole */
  guint8 *is_waiting; /* the cells beyond the trunk that are yet to be judged */
  int *piece;
} Pruning;

/* Takes away the piece beyond the trunk that holds @start, unless it is a branch. */
static void
judge_piece (const Pruning *self, int start)
{
  double unlikeness = 0, weights = 0;
  float deepest = 0, joint = 0;
  gboolean is_barred = FALSE;
  int count = 0;

  self->is_waiting[self->piece[count++] = start] = FALSE;
  for (int next = 0; next < count; next++)
    {
      int cell = self->piece[next], neighbours[6], at[3];
      float depth = self->depth.values[cell];

      deepest = MAX (deepest, depth);
      is_barred |= self->barred->values[cell] > 0;
      unlikeness += depth * depth * (self->tone.tones->values[cell] - self->tone.usual);
      weights += depth * depth;
      for (int i = lb_auto_grid_neighbours (&self->whole->grid, cell, neighbours, at); i-- > 0;)
        if (self->trunk->values[neighbours[i]] > 0)
          joint = MAX (joint, depth);
        else if (self->is_waiting[neighbours[i]])
          self->is_waiting[self->piece[count++] = neighbours[i]] = FALSE;
    }
  if (is_barred || fabs (unlikeness) > MOST_UNLIKENESS * self->contrast * weights
      || deepest > WIDENING * joint + WIDENING_CELLS)
    while (count-- > 0)
      self->whole->values[self->piece[count]] = self->trunk->values[self->piece[count]];
}

static void
prune (LbAutoField *whole, const LbAutoField *trunk, const LbAutoField *barred, Tone tone,
       float contrast)
{
  g_auto (LbAutoField) depth = lb_auto_field_depth (whole);
  g_autofree guint8 *is_waiting = g_new (guint8, whole->count);
  g_autofree int *piece = g_new (int, whole->count);
  const Pruning pruning = { whole, trunk, barred, tone, contrast, depth, is_waiting, piece };

  LB_AUTO_FOR_CELLS (whole, cell)
  is_waiting[cell] = (whole->values[cell] > 0) & (trunk->values[cell] <= 0);
  LB_AUTO_FOR_CELLS (whole, cell)
  if (is_waiting[cell])
    judge_piece (&pruning, cell);
}

gboolean
lb_auto_add_branches (LbAutoField *shape, const LbAutoField *depth, const LbAutoField *tones,
                      const LbAutoField *barred, int axis)
{
  g_autoptr (GArray) contrasts = g_array_new (FALSE, FALSE, sizeof (double));
  g_auto (LbAutoField) blurred = { 0 };
  Tone tone = learn_tone (shape, depth, tones);

  if (measure_clarity (shape, tone, axis, contrasts) < SHARP_CLARITY)
    {
      blurred = lb_auto_field_copy (tones);
      lb_auto_field_blur (&blurred, BLUR);
      tone = learn_tone (shape, depth, &blurred);
      if (measure_clarity (shape, tone, axis, contrasts) < PROMISING_CLARITY)
        return FALSE;
    }

  float contrast = (float) lb_select_double ((double *) contrasts->data, contrasts->len,
                                             (gsize) (FAINT_SHARE * contrasts->len));
  g_auto (LbAutoField) whole = lb_auto_field_copy (shape);
  LB_AUTO_FOR_CELLS (shape, cell)
  whole.values[cell] =
      fabsf (tone.tones->values[cell] - tone.usual) < contrast / 2 ? 1 : shape->values[cell];
  lb_auto_field_keep_anchored (&whole, shape);
  if (lb_auto_field_area (&whole) > lb_auto_field_area (shape))
    prune (&whole, shape, barred, tone, contrast);
  if (measure_clarity (&whole, tone, -1, contrasts) <= LEAST_CLARITY)
    return FALSE;
  lb_auto_field_take (shape, &whole);
  return TRUE;
}
