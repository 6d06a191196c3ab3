/* Keeps proposals for a document up to date while it is worked on: objects like those that it has,
 * or a threshold's blobs. A background stroke on a proposal rejects it. Main thread only.
 *
 * Properties, writable:
 *   "device" (LbDevice; NULL takes the fastest), "uses-network", "uses-threshold", "likeness"
 * (double, 0 to 1), "polarity" (uint: an LbPolarity), "has-level", "level" (double), "min-pixels"
 * (uint; 0 chooses), "splits" (touching blobs are parted), "refines" (the document's model finds
 * their edges)
 *
 * Signals:
 *   "changed" ()               the proposals, or whether a search is under way
 *   "progress" ()
 *   "message" (const char *)   a warning or a failure, in words for the user */
#pragma once

#include "project/recipe.h"
#include "session/document.h"

#define LB_TYPE_PROPOSER (lb_proposer_get_type ())
G_DECLARE_FINAL_TYPE (LbProposer, lb_proposer, LB, PROPOSER, GObject)

LbProposer *lb_proposer_new (void);
/* NULL ends the search. What was learnt and rejected lasts until another document comes. */
void lb_proposer_set_document (LbProposer *self, LbDocument *document);
/* An empty @box leaves nothing out. It holds for every document. */
void lb_proposer_leave_out (LbProposer *self, LbBox box);
LbBox lb_proposer_get_left_out (LbProposer *self);

gboolean lb_proposer_is_searching (LbProposer *self);
double lb_proposer_get_progress (LbProposer *self);
/* Numbered from 1, the likeliest first; NULL before the first result. A first search with the
 * network gives interim ones while it runs. */
const LbTileMap *lb_proposer_get_proposals (LbProposer *self, guint *count);
/* Makes them objects of the document, as one step to undo. */
void lb_proposer_accept (LbProposer *self);

/* Finds the like in every time point of the document, and links them into tracks. */
void lb_proposer_track (LbProposer *self);

/* Gives @recipe the seeding that was last previewed, and returns whether there was one. */
gboolean lb_proposer_describe (LbProposer *self, LbRecipe *recipe);
gboolean lb_proposer_get_refines (LbProposer *self);
