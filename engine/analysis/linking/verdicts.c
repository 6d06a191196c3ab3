/* Hindsight: what is real lasts. */
#include "analysis/linking/steps.h"

/* Daughters may be found as one at so many time points. */
#define LONGEST_DELAY 3
/* Length over equivalent diameter: 1 for a disc, and 1.6 for two that touch. */
#define DRAWN_OUT 1.25
/* In time points at which it was seen. */
#define SHORTEST_TRACK 2
#define SHORTEST_DAUGHTER 3

/* A stretch of a track, as far as it is known. */
typedef struct
{
  int length, n_seen;
  double evidence;
  gboolean is_given;
  const LbSpot *last;
} Future;

static Future
foresee (const LbSpot *spot)
{
  Future future = { 0 };
  for (; spot != NULL; spot = spot->after[0])
    {
      future.length++;
      future.n_seen += lb_spot_was_seen (spot);
      future.evidence += spot->evidence;
      future.is_given |= spot->origin == LB_SPOT_GIVEN;
      future.last = spot;
    }
  return future;
}

/* The film's end may cut a track short. */
static gboolean
lasts (Future future, int least, int n_time_points)
{
  gboolean is_cut_short = future.last->time_point + 1 == n_time_points;
  return future.n_seen >= least || (is_cut_short && 2 * future.n_seen > future.length);
}

static gboolean
is_object (const LbSpot *spot, int n_time_points)
{
  Future future = foresee (spot);
  gboolean crosses_border = spot->is_at_border && future.last->is_at_border;
  return spot->region->pixels > 0
         && (future.is_given
             || (future.evidence >= 0
                 && lasts (future, crosses_border ? 1 : SHORTEST_TRACK, n_time_points)));
}

static gboolean
is_daughter (const LbSpot *spot, int n_time_points)
{
  Future future = foresee (spot);
  return spot->region->pixels > 0
         && (spot->origin == LB_SPOT_GIVEN
             || (future.evidence >= -0.5 * future.length
                 && (lasts (future, SHORTEST_DAUGHTER, n_time_points)
                     || future.last->is_at_border)));
}

/* The two were pieces of one object, for as long as they touch. */
static void
undo_division (GPtrArray *crowds, LbSpot *heir, LbSpot *fragment)
{
  const LbSpot *mother = heir->before;
  gboolean were_one = fabs (log ((heir->pixels + fragment->pixels) / mother->pixels))
                      < fabs (log (heir->pixels / mother->pixels));
  lb_spot_unlink (fragment);
  for (guint i = 1; were_one && heir != NULL && fragment != NULL; i++)
    {
      if (heir->after[1] != NULL || fragment->after[1] != NULL
          || !lb_crowd_absorb (crowds->pdata[i], heir, fragment))
        break;
      lb_crowd_sort (crowds->pdata[i]);
      heir = heir->after[0], fragment = fragment->after[0];
    }
}

/* What was cut from another spot goes back to it. */
static void
dismiss (const LbCrowd *crowd, LbSpot *spot)
{
  LbSpot *nearest[LB_NEIGHBOURS];
  lb_crowd_find_neighbours (crowd, spot->centre, nearest);
  for (int n = 0; n < LB_NEIGHBOURS && nearest[n] != NULL && spot->origin == LB_SPOT_PARTED; n++)
    if (nearest[n] != spot && nearest[n]->origin == LB_SPOT_PARTED
        && lb_crowd_absorb (crowd, nearest[n], spot))
      return;
  lb_crowd_reshape (crowd, spot, lb_region_new (0));
}

static gboolean
has_two_daughters (const LbSpot *spot, int n_time_points)
{
  return spot->after[1] != NULL && is_daughter (spot->after[0], n_time_points)
         && is_daughter (spot->after[1], n_time_points);
}

/* Whether @spot is drawn out along @axis as two cells side by side would be. */
static gboolean
is_drawn_out (const LbSpot *spot, const double axis[3])
{
  double along = 0;
  for (int a = 0; a < 3; a++)
    along += axis[a] * lb_dot (spot->spread[a], axis);
  return spot->origin == LB_SPOT_FOUND
         && 4 * sqrt (along / lb_dot (axis, axis)) > DRAWN_OUT * spot->diameter;
}

/* Daughters that touch are at first found as one. They were born when their mother, who was not so
 * before, became drawn out the way that they part. */
static void
date_division (GPtrArray *crowds, LbSpot *spot, int n_time_points)
{
  LbSpot *mother = spot;
  guint delay = 0;
  for (; delay < LONGEST_DELAY && mother->after[0] != NULL && mother->after[1] == NULL; delay++)
    mother = mother->after[0];
  if (!has_two_daughters (mother, n_time_points))
    return;

  double axis[3];
  for (int a = 0; a < 3; a++)
    axis[a] = mother->after[0]->centre[a] - mother->after[1]->centre[a];
  if (is_drawn_out (spot, axis))
    return;
  for (const LbSpot *later = mother; later != spot; later = later->before)
    if (!is_drawn_out (later, axis))
      return;
  while (delay > 0 && lb_crowd_divide_sooner (crowds->pdata[delay--], mother))
    mother = mother->before;
}

void
lb_crowds_judge_oldest (GPtrArray *crowds, int n_time_points)
{
  LbCrowd *crowd = crowds->pdata[0];
  for (guint i = 0; i < crowd->spots->len; i++)
    {
      LbSpot *spot = lb_crowd_spot (crowd, i), **after = spot->after;
      if (!spot->has_past && !is_object (spot, n_time_points))
        {
          dismiss (crowd, spot);
          while (after[0] != NULL)
            lb_spot_unlink (after[0]);
        }
      else if (after[1] != NULL && !has_two_daughters (spot, n_time_points))
        {
          Future first = foresee (after[0]), second = foresee (after[1]);
          int heir = second.length + second.evidence > first.length + first.evidence;
          undo_division (crowds, after[heir], after[!heir]);
        }
      else
        date_division (crowds, spot, n_time_points);
    }
}
