/* Asks the network about each stroke, on a thread of its own: an encoding takes far longer than a
 * solver may go without looking up. */
#pragma once

#include "ops/auto/proposal.h"

typedef struct _LbAutoConsultation LbAutoConsultation;

/* @strokes has the numbers to ask about, and @found is the classifier's labels. It keeps both; the
 * other arguments must outlive it. */
LbAutoConsultation *lb_auto_consultation_start (LbJob *job, const LbImage *image,
                                                const LbAutoClipping *clipping,
                                                const LbAutoLayer *layer, GArray *strokes,
                                                LbTileMap *found, GError **error);
/* Waits a moment at most. Returns the share that is done, which is 1 once it has ended. */
double lb_auto_consultation_wait (LbAutoConsultation *self);
/* After its end: an LbAutoProposal for each stroke. */
GArray *lb_auto_consultation_finish (LbAutoConsultation *self, GError **error);
/* Cancels it, if need be. */
void lb_auto_consultation_free (LbAutoConsultation *self);
