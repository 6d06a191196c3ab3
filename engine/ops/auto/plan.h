/* Chooses the windows in which marks are answered. A window has a fixed number of cells, so its
 * size is also its coarseness: an answer that comes out too small or too large asks again. */
#pragma once

#include "ops/auto/marks.h"

typedef enum
{
  LB_AUTO_ASK_STROKE,  /* the object under a stroke */
  LB_AUTO_ASK_PIECE,   /* the object that a piece of the first contour becomes */
  LB_AUTO_ASK_REMOVAL, /* what new background strokes take from an accepted object */
} LbAutoAsk;

typedef struct
{
  LbAutoAsk ask;
  guint number; /* in its layer */
  LbLabel label;
  LbBox mark;
  LbBox needed; /* what its window must hold */
  double side;  /* of that window, in pixels along the finest axis */
  int zoom;     /* below 0 once it has asked for a smaller window, above 0 for a larger one */
} LbAutoRequest;

typedef struct
{
  const LbImage *image;
  GArray *waiting; /* of LbAutoRequest */
  guint n_requests;
  double crowd_side; /* of the first windows where there are very many marks, else 0 */
} LbAutoPlan;

void lb_auto_plan_init (LbAutoPlan *self, const LbProblem *problem, const LbAutoMarks *marks);
void lb_auto_plan_clear (LbAutoPlan *self);

/* Takes the requests that share the next window, the largest first. NULL when none wait. */
GArray *lb_auto_plan_take (LbAutoPlan *self, LbAutoGrid *window);

/* What a window made of a request. */
typedef struct
{
  LbBox box;
  gsize cells;
  gboolean is_open; /* it reaches the window's own frame, or rests on no edge */
} LbAutoAnswer;

/* Returns TRUE where it has put @request back, to be answered in a window of a better size. */
gboolean lb_auto_plan_reconsider (LbAutoPlan *self, const LbAutoGrid *window, LbAutoRequest request,
                                  const LbAutoAnswer *answer);
