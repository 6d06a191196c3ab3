/* Two assignments for each time point, after Jaqaman and others (2008): its spots to those of the
 * one before; then those left over to tracks that were lost, or to mothers. */
#include "analysis/assignment.h"
#include "analysis/linking/steps.h"

/* In log odds. A track with less has no future, and a spot with less gets only what is left over.
 */
#define LEAST_TRUST (-1.0)
#define TRUST_RATE 0.3
/* A doubtful spot continues a track only if it stands out this much as well. */
#define LEAST_RELIEF 0.7
#define GIVEN_CREDIT 6
#define NEWBORN_CREDIT 2
#define MOST_CREDIT 12

typedef struct
{
  GPtrArray *crowds;
  const LbHabits *habits;
  LbCrowd *now;
} Scene;

typedef enum
{
  PLAIN,    /* to the time point before */
  LEFTOVER, /* over gaps, and to mothers */
} Round;

static LbCrowd *
look_back (const Scene *scene, int back)
{
  return scene->crowds->pdata[scene->crowds->len - 1 - back];
}

/* What linking @spot to @source would save, as a negative cost; 0 where that is out of question. */
static double
weigh (const Scene *scene, Round round, const LbSpot *source, const LbSpot *spot,
       const double drift[3])
{
  const LbSpot *sister = source->after[0];
  int span = spot->time_point - source->time_point;
  if (source->after[1] != NULL || (sister != NULL && (round == PLAIN || span > 1)))
    return 0;
  if (source->trust < LEAST_TRUST
      || (spot->evidence < 0 && spot->relief < LEAST_RELIEF * source->relief)
      || (round == PLAIN && spot->evidence < LEAST_TRUST))
    return 0;

  /* A division replaces the link that she has, which may have been a poor one. */
  if (sister != NULL)
    return lb_cost_of_division (scene->habits, source, sister, spot)
           - lb_cost_of_link (scene->habits, source, source->expected, sister) / 2
           - lb_cost_of_appearing (spot);

  double expected[3];
  for (int a = 0; a < 3; a++)
    expected[a] = span == 1 ? source->expected[a] : source->centre[a] + drift[a];
  return lb_cost_of_link (scene->habits, source, expected, spot) - lb_cost_of_break (source, spot);
}

/* The doubt of a choice is the share of the odds that the others have. To take another source, a
 * spot must hand its own to the one that loses that. */
static void
doubt_choices (const LbPairing *pairings, guint count, const guint *holders, const guint *firsts,
               const LbCrowd *now)
{
  for (guint i = 0; i < count; i++)
    {
      if (!pairings[i].is_chosen)
        continue;
      guint row = pairings[i].row;
      double odds = exp (pairings[i].cost);
      for (guint j = firsts[row]; j < firsts[row + 1]; j++)
        {
          guint held = holders[pairings[j].column];
          double change = pairings[j].cost - pairings[i].cost;
          if (j != i && held > 0)
            {
              const LbPairing *lost = &pairings[held - 1];
              change -= lost->cost;
              for (guint k = firsts[lost->row]; k < firsts[lost->row + 1]; k++)
                change += pairings[k].column == pairings[i].column ? pairings[k].cost : 0;
            }
          odds += j != i ? exp (-change) : 0;
        }
      lb_crowd_spot (now, row)->doubt = (float) (odds / (1 + odds));
    }
}

static gboolean
assign (const Scene *scene, Round round, GError **error)
{
  const LbCrowd *now = scene->now;
  int depth = round == PLAIN ? 1 : MIN (LB_LONGEST_GAP + 1, (int) scene->crowds->len - 1);
  guint n_rows = now->spots->len, n_columns = 0, count = 0;
  for (int back = 1; back <= depth; back++)
    n_columns += look_back (scene, back)->spots->len;
  gsize room = (gsize) n_rows * depth * LB_NEIGHBOURS;
  g_autofree LbPairing *pairings = lb_try_new (LbPairing, room, error);
  g_autofree LbSpot **sources = pairings ? lb_try_new (LbSpot *, room, error) : NULL;
  g_autofree guint *firsts = sources ? lb_try_new (guint, n_rows + 1, error) : NULL;
  g_autofree guint *holders = firsts ? lb_try_new (guint, n_columns, error) : NULL;
  if (holders == NULL)
    return FALSE;

  for (guint row = 0; row < n_rows; firsts[++row] = count)
    {
      LbSpot *spot = lb_crowd_spot (now, row), *nearest[LB_NEIGHBOURS];
      double drift[3] = { 0 }, origin[3];
      guint first_column = 0;
      for (int back = 1; back <= depth && spot->before == NULL; back++)
        {
          for (int a = 0; a < 3; a++)
            {
              drift[a] += look_back (scene, back - 1)->drift[a];
              origin[a] = spot->centre[a] - drift[a];
            }
          lb_crowd_find_neighbours (look_back (scene, back), origin, nearest);
          for (int n = 0; n < LB_NEIGHBOURS && nearest[n] != NULL; n++)
            {
              double cost = weigh (scene, round, nearest[n], spot, drift);
              sources[count] = nearest[n];
              pairings[count] = (LbPairing){ row, first_column + nearest[n]->index, cost };
              count += cost < 0;
            }
          first_column += look_back (scene, back)->spots->len;
        }
    }
  if (!lb_assign (pairings, count, n_rows, n_columns, error))
    return FALSE;

  for (guint i = 0; i < count; i++)
    if (pairings[i].is_chosen)
      {
        LbSpot *spot = lb_crowd_spot (now, pairings[i].row);
        guint span = spot->time_point - sources[i]->time_point;
        holders[pairings[i].column] = i + 1;
        lb_crowds_bridge ((LbCrowd **) scene->crowds->pdata + scene->crowds->len - span, sources[i],
                          spot);
      }
  doubt_choices (pairings, count, holders, firsts, now);
  for (int back = 1; back < depth; back++)
    lb_crowd_sort (look_back (scene, back));
  return TRUE;
}

/* Hands on to @spot what its track has come to know. */
static void
inherit (LbSpot *spot, const LbCrowd *now)
{
  const LbSpot *before = spot->before;
  spot->trust = spot->evidence;
  spot->own_pixels = before == NULL || lb_spot_was_seen (spot) ? spot->pixels : before->own_pixels;
  spot->credit = spot->origin == LB_SPOT_GIVEN ? GIVEN_CREDIT : 0;
  if (before == NULL)
    return;

  spot->trust = before->trust + TRUST_RATE * (spot->evidence - before->trust);
  if (before->after[1] != NULL)
    {
      spot->age = 0, spot->credit = MAX (spot->credit, NEWBORN_CREDIT);
      return;
    }
  spot->age = MIN (before->age, G_MAXINT - 1) + 1;
  int earned = lb_spot_was_seen (spot) ? spot->evidence > 0 : -1;
  spot->credit = MAX (spot->credit, MIN (before->credit + earned, MOST_CREDIT));
  for (int a = 0; a < 3; a++)
    spot->velocity[a] = spot->centre[a] - before->centre[a] - now->drift[a];
}

gboolean
lb_crowds_link (GPtrArray *crowds, LbHabits *habits, GError **error)
{
  Scene scene = { crowds, habits, crowds->pdata[crowds->len - 1] };
  LbCrowd *now = scene.now;
  if (crowds->len > 1)
    {
      /* A trial tells how this crowd moves. */
      LbCrowd *before = look_back (&scene, 1);
      lb_habits_guess (habits, before, now);
      lb_habits_predict (habits, before, now);
      if (!assign (&scene, PLAIN, error))
        return FALSE;
      lb_habits_learn (habits, before, now);
      for (guint i = 0; i < now->spots->len; i++)
        lb_spot_unlink (lb_crowd_spot (now, i));

      if (!assign (&scene, PLAIN, error))
        return FALSE;
      lb_crowd_part_merged (before, now);
      /* Twice, since a mother may be found only over a gap. */
      for (int again = 0; again < 2; again++)
        if (!assign (&scene, LEFTOVER, error))
          return FALSE;
    }
  for (guint i = 0; i < now->spots->len; i++)
    inherit (lb_crowd_spot (now, i), now);
  return TRUE;
}
