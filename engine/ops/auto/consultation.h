/* Asks the network about each stroke or box, on a thread of its own: an encoding takes far longer
 * than a solver may go without looking up. */
#pragma once

#include "ops/auto/pass.h"

typedef struct _LbAutoConsultation LbAutoConsultation;

/* @requests has the LbAutoRequests to ask about, and @found is the classifier's labels. It keeps
 * both; @task must outlive it. @reading is for the newest request, that of the highest label. */
LbAutoConsultation *lb_auto_consultation_start (const LbAutoTask *task, GArray *requests,
                                                int reading, LbTileMap *found, GError **error);
/* Waits a moment at most. Returns the share that is done, which is 1 once it has ended. */
double lb_auto_consultation_wait (LbAutoConsultation *self);
/* After its end: an LbAutoProposal for each request. */
GArray *lb_auto_consultation_finish (LbAutoConsultation *self, GError **error);
/* Cancels it, if need be. */
void lb_auto_consultation_free (LbAutoConsultation *self);
