/* Asks the network about one subject, in several ways and at one zoom or more, and rates its masks.
 */
#pragma once

#include "ops/auto/candidate.h"

typedef struct
{
  const LbAutoViewer *viewer;
  const LbAutoSubject *subject;
  GPtrArray *views;
  GArray *candidates; /* of LbAutoCandidate, the best first; may be empty */
  int n_prompts;
} LbAutoInquiry;

/* Clear it after a failure too. */
gboolean lb_auto_inquire (LbAutoInquiry *self, const LbAutoViewer *viewer,
                          const LbAutoSubject *subject, GError **error);
void lb_auto_inquiry_clear (LbAutoInquiry *self);

static inline LbAutoCandidate *
lb_auto_inquiry_get (const LbAutoInquiry *self, guint rank)
{
  return &g_array_index (self->candidates, LbAutoCandidate, rank);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LbAutoInquiry, lb_auto_inquiry_clear)
