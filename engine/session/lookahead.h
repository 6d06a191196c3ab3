/* Uses the time before a stroke: tries a dab where the pointer rests, on a copy of the work, and
 * has the network encode what is on the screen. It rests unless the controller uses the network on
 * a flat image, and gives way to any run. Main thread only.
 *
 * Signals:
 *   "changed" ()   lb_lookahead_get_outline() has */
#pragma once

#include "session/controller.h"

#define LB_TYPE_LOOKAHEAD (lb_lookahead_get_type ())
G_DECLARE_FINAL_TYPE (LbLookahead, lb_lookahead, LB, LOOKAHEAD, GObject)

LbLookahead *lb_lookahead_new (LbController *controller);
/* The part of the image that is on the screen. */
void lb_lookahead_set_view (LbLookahead *self, LbBox view);
/* Where the object brush is, and its radius; NULL where it is not over the picture. */
void lb_lookahead_hover (LbLookahead *self, const LbSlicePoint *point, double radius);
/* What a dab there would add, as rings, each a GArray of LbSlicePoint; or NULL. */
const GPtrArray *lb_lookahead_get_outline (LbLookahead *self);
