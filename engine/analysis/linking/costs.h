/* What a link or a division costs, as negative log odds. The film itself says what is usual. */
#pragma once

#include "analysis/linking/spot.h"

/* The typical change along a track from one time point to the next. */
typedef struct
{
  double stride;             /* from where a spot was expected */
  double size, shape, light; /* as ratios */
  double contrast;           /* of a typical spot, to compare faint ones by */
  double inertia, herding;   /* how much of its own last step, and of its neighbours', it repeats */
  guint n_links;             /* that these rest on */
} LbHabits;

/* Sets @now's drift, and first values where @habits rests on nothing yet. Needs no links. */
void lb_habits_guess (LbHabits *self, const LbCrowd *before, LbCrowd *now);
/* Takes in the links between the two, and sets the drift by them. */
void lb_habits_learn (LbHabits *self, const LbCrowd *before, LbCrowd *now);
/* Sets where each spot of @before is expected, by @now's drift and the links there are. */
void lb_habits_predict (const LbHabits *self, const LbCrowd *before, const LbCrowd *now);

/* @expected is where @from should be by then. */
double lb_cost_of_link (const LbHabits *self, const LbSpot *from, const double expected[3],
                        const LbSpot *to);
double lb_cost_of_division (const LbHabits *self, const LbSpot *mother, const LbSpot *first,
                            const LbSpot *second);
/* Of a track that begins at @spot for no known reason. */
double lb_cost_of_appearing (const LbSpot *spot);
/* Of @from's track ending and @to's beginning. */
double lb_cost_of_break (const LbSpot *from, const LbSpot *to);
