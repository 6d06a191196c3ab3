/* Moves the contour of a document whenever it has strokes that its labels do not yet answer, and
 * hands it the result. Anything may happen to the document in mid-run. Main thread only.
 *
 * Properties, writable:
 *   "document", "device" (LbDevice; NULL takes the fastest), "model-name" ("auto" or "drlse"),
 *   "uses-network" (if its weights are here; from the next run on),
 *   "paused", "pace" (double: steps a second in slow motion; 0 is full speed),
 *   "share-snapshots" (snapshots may stay on the device; see ops/snapshot.h)
 * and read-only:
 *   "model" (the LbOperation; change its parameters freely, in mid-run or at rest),
 *   "running" (also while paused in mid-run), "tracking", "progress" (double, of tracking),
 *   "steps" (int64), "steps-per-second" (double), "used-device" (LbDevice; NULL before a run)
 *
 * Signals:
 *   "snapshot" ()                 lb_controller_get_snapshot() has changed
 *   "settings-changed" ()      the model, its parameters or the contrast
 *   "message" (const char *)   a warning or a failure, in words for the user */
#pragma once

#include "ops/snapshot.h"
#include "session/document.h"

#define LB_TYPE_CONTROLLER (lb_controller_get_type ())
G_DECLARE_FINAL_TYPE (LbController, lb_controller, LB, CONTROLLER, GObject)

/* One controller serves a window for its life, and keeps each model's settings. */
LbController *lb_controller_new (void);
void lb_controller_set_document (LbController *self, LbDocument *document);
LbDocument *lb_controller_get_document (LbController *self);
LbOperation *lb_controller_get_model (LbController *self);
gboolean lb_controller_get_running (LbController *self);
/* Whether the next run will: the model can, the user wants it, and the weights are here. */
gboolean lb_controller_consults_network (LbController *self);
/* Call it when they may have come or gone. Setting a document or "uses-network" does. */
void lb_controller_look_for_weights (LbController *self);

/* The contrast that the user has chosen, or NULL. It holds from the next run on, and starts none.
 */
void lb_controller_set_contrast (LbController *self, const LbRange *range);

/* The moving contour, or NULL at rest, when the document's phi and labels are the ones to draw.
 * Call it when about to draw: the solver makes the next snapshot only once this one is taken. */
LbSnapshot *lb_controller_get_snapshot (LbController *self);

/* Pauses, and takes one step. */
void lb_controller_step (LbController *self);
/* Starts again from the strokes and first contours made since labels were last edited directly,
 * or if there are none, from all the strokes. */
void lb_controller_reset (LbController *self);
/* Ends the run, or the tracking, where it stands; that contour becomes the labels. */
void lb_controller_stop (LbController *self);

/* Replaces what the last stroke gave by the network's next reading of it: the part, the whole, the
 * clump. That is possible until the maps change otherwise. */
void lb_controller_reread (LbController *self);

/* Carries the labels of the present time point through the later ones, each starting the next.
 * Where the active object is a track that has been linked or ended, this is LB_TRACK_CARRY. */
void lb_controller_track (LbController *self);
