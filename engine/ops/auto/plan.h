/* Chooses the crops in which prompts are solved. A crop has a fixed number of cells, so its
 * size is also its coarseness: an object that comes out too small or too large is requested again.
 */
#pragma once

#include "ops/auto/prompts.h"

typedef enum
{
  LB_AUTO_REQUEST_STROKE,  /* the object under a stroke */
  LB_AUTO_REQUEST_MASK,    /* the object that a mask becomes */
  LB_AUTO_REQUEST_REMOVAL, /* what new background strokes take from an accepted object */
} LbAutoRequestKind;

typedef struct
{
  LbAutoRequestKind kind;
  guint number; /* in its layer */
  LbLabel label;
  LbBox prompt;
  LbBox needed; /* what its crop must hold */
  double side;  /* of that crop, in pixels along the finest axis */
  int zoom;     /* below 0 once it has asked for a smaller crop, above 0 for a larger one */
} LbAutoRequest;

typedef struct
{
  const LbImage *image;
  LbBox bounds;     /* no crop leaves them */
  GArray *waiting;  /* of LbAutoRequest */
  GArray *deferred; /* those that are asked again once no others wait */
  guint n_requests;
  double crowd_side; /* of the first crops where there are very many prompts, else 0 */
} LbAutoPlan;

void lb_auto_plan_init (LbAutoPlan *self, const LbProblem *problem, const LbAutoPrompts *prompts,
                        LbBox bounds);
void lb_auto_plan_clear (LbAutoPlan *self);

/* Takes the requests that share the next crop, the largest first. NULL when none wait. */
GArray *lb_auto_plan_take (LbAutoPlan *self, LbAutoGrid *grid);
/* Once no requests wait, the deferred ones do. */
void lb_auto_plan_go_on (LbAutoPlan *self);

/* What a crop made of a request. */
typedef struct
{
  LbBox box;
  gsize cells;
  gboolean is_open; /* it reaches the crop's own border, or rests on no edge */
} LbAutoOutcome;

/* Returns TRUE where it has changed @request, which is then to be solved in a crop of a better
 * size. */
gboolean lb_auto_plan_reconsider (const LbAutoPlan *self, const LbAutoGrid *grid,
                                  LbAutoRequest *request, const LbAutoOutcome *outcome);
