/* A spot is one object at one time point, and a crowd is all the spots of a time point. */
#pragma once

#include "analysis/region.h"
#include "core/statistics.h"

#define LB_NEIGHBOURS 6

typedef enum
{
  LB_SPOT_FOUND,
  LB_SPOT_GIVEN,
  LB_SPOT_PARTED,  /* cut from a spot that seemed to hold several */
  LB_SPOT_BRIDGED, /* stands in where a track was missed; it may have no pixels */
} LbSpotOrigin;

typedef struct _LbSpot LbSpot;
struct _LbSpot
{
  LbRegion *region;
  LbSpotOrigin origin;
  int time_point;
  double evidence; /* the log odds that it is an object */

  /* Lengths count pixels of the finest axis. */
  double centre[3], spread[3][3], diameter, pixels;
  double contrast; /* its mean value, less the image's median */
  double relief;   /* the root mean square of that difference */
  gboolean is_at_border;

  /* Every link spans one time point. The oldest crowd has lost its "before". */
  LbSpot *before, *after[2];
  gboolean has_past;
  double velocity[3]; /* its last step, less the drift */
  double expected[3]; /* where it should be at the next time point */
  double trust;       /* the evidence of its track of late */
  double own_pixels;  /* of its track, when that was last seen */
  int credit;         /* for how many more time points it may be cut from another spot */
  int age;            /* time points since a division made it, or G_MAXINT */
  float doubt;        /* of the link from before */

  LbLabel track, parent;
  guint index; /* in its crowd */
};

typedef struct
{
  LbExtent extent;
  double steps[3];
  LbImage *image; /* or NULL */
  double ground;
  GPtrArray *spots;    /* by rising x, once lb_crowd_sort() has been called */
  double usual_pixels; /* of a sure spot that the border does not cut; 0 if there is none */
  double drift[3];     /* of them all, since the time point before */
} LbCrowd;

LbCrowd *lb_crowd_new (LbExtent extent, const double steps[3], LbImage *image);
void lb_crowd_free (LbCrowd *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbCrowd, lb_crowd_free)

/* Takes @region. */
LbSpot *lb_crowd_add (LbCrowd *self, LbRegion *region, LbSpotOrigin origin, int time_point);
/* Gives @spot the pixels of @region, which it takes, and measures them unless there are none. */
void lb_crowd_reshape (const LbCrowd *self, LbSpot *spot, LbRegion *region);
/* Drops the found spots that lie mostly beyond the border, and sorts the rest. */
void lb_crowd_sift (LbCrowd *self);
void lb_crowd_sort (LbCrowd *self);
/* The nearest first; NULL where there are no more. */
void lb_crowd_find_neighbours (const LbCrowd *self, const double at[3],
                               LbSpot *nearest[LB_NEIGHBOURS]);

static inline LbSpot *
lb_crowd_spot (const LbCrowd *self, guint index)
{
  return self->spots->pdata[index];
}

/* The pixels of @spot with its centre moved to @centre, as far as they stay in the image. */
LbRegion *lb_spot_move (const LbSpot *spot, const LbCrowd *crowd, const double centre[3]);
/* Makes @spot the next of @before's track, or her second daughter. */
void lb_spot_link (LbSpot *spot, LbSpot *before);
void lb_spot_unlink (LbSpot *spot);

static inline gboolean
lb_spot_was_seen (const LbSpot *self)
{
  return self->origin == LB_SPOT_FOUND || self->origin == LB_SPOT_GIVEN;
}

static inline double
lb_distance (const double a[3], const double b[3])
{
  double apart[] = { a[0] - b[0], a[1] - b[1], a[2] - b[2] };
  return sqrt (lb_dot (apart, apart));
}

/* How many pixels the two have in common, once @a has moved by @dx and @dy. */
guint64 lb_regions_count_common (const LbRegion *a, const LbRegion *b, int dx, int dy);
/* Sorts @values; 0 where there are none. */
double lb_median (double *values, guint count);
