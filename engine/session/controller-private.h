/* The inside of the controller: its face, its runs and its tracking are a file each. */
#pragma once

#include "ops/evolution.h"
#include "session/controller.h"
#include "session/document-private.h"

typedef struct _LbLiveRun LbLiveRun;

struct _LbController
{
  GObject parent_instance;
  LbDocument *document;
  GHashTable *models; /* by name */
  LbOperation *model;
  LbDevice *device, *used_device;
  gboolean paused, share_snapshots;
  double pace;

  /* One run at a time has a thread: a cancelled one must end before the next starts, or the two
   * would double the memory and contend for the model's cache. */
  LbLiveRun *run;
  LbSnapshot *snapshot;
  gboolean running;
  gint64 steps;
  double steps_per_second;
  gboolean stop_asked; /* of the next run, like the steps below */
  int steps_asked;
  LbTimePoint *failed; /* is not tried again until something changes */
  GHashTable *warnings;
  gboolean is_adopting; /* a document's settings, which is no reason to run */
  gboolean is_syncing, must_sync_again;

  /* The model's input, which stays one image from run to run so that the model's cache serves. */
  LbImage *input, *input_source;
  int input_channel;

  int tracked;     /* the time point that tracking has reached; -1 while not tracking */
  LbTag track_tag; /* the document's last tag, as long as nobody else changes it */
  int track_origin;
};

/* Starts, keeps or cancels the run, so that it is the one that the document needs now. */
void lb_controller_sync (LbController *self);
/* Cancels the run; the next sync starts it again from its first contour. */
void lb_controller_abandon (LbController *self);
/* Also lets go of the model's input. */
void lb_controller_release (LbController *self);
/* Leaves a cancelled run to end by itself. */
void lb_controller_detach (LbController *self);
/* Passes a warning on, unless the user has had it since the last change of settings. */
void lb_controller_warn (LbController *self, const char *warning);
/* Hands pause, pace and delivery to the run. */
void lb_controller_steer (LbController *self);
/* Makes a paused or slowed contour the document's labels at once. */
void lb_controller_settle (LbController *self);
/* Asks the document for a run from its base; where there is nothing since that, only @insists does.
 */
void lb_controller_rerun (LbController *self, gboolean insists);
void lb_controller_end_tracking (LbController *self);
/* Poses the next time point, if tracking is ready for it. */
void lb_controller_advance_tracking (LbController *self);
