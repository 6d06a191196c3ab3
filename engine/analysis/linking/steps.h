/* The steps of a linker. Each takes the crowds that it still holds, the oldest first. */
#pragma once

#include "analysis/linking/costs.h"

/* A track may be missed at so many time points in a row. */
#define LB_LONGEST_GAP 2
/* A time point is decided once so many later ones are known. */
#define LB_LOOKAHEAD 7

/* assigning.c */

/* Links the newest crowd to those before it. */
gboolean lb_crowds_link (GPtrArray *crowds, LbHabits *habits, GError **error);

/* mending.c */

/* Cuts up the spots of @now that tracks of @before have run into, and links the parts. */
void lb_crowd_part_merged (const LbCrowd *before, LbCrowd *now);
/* Makes @mother two daughters of the spot before her, each of which one of her own continues. FALSE
 * where she does not fall into such halves. */
gboolean lb_crowd_divide_sooner (LbCrowd *crowd, LbSpot *mother);
/* Links @from to @to through a new spot in each of the crowds @between them. */
void lb_crowds_bridge (LbCrowd *const *between, LbSpot *from, LbSpot *to);
/* Gives @spot the pixels of @fragment if the two touch, and says whether they do. */
gboolean lb_crowd_absorb (const LbCrowd *crowd, LbSpot *spot, LbSpot *fragment);

/* verdicts.c */

/* Takes back what the later crowds do not bear out in the oldest: a spot that is no object loses
 * its pixels, and a mother that is none loses a daughter. */
void lb_crowds_judge_oldest (GPtrArray *crowds, int n_time_points);
