/* The inside of the controller. controller.c is its face, and calls controller-run.c, which calls
 * the two others. */
#pragma once

#include "segmentation/run.h"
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
  gboolean uses_network;
  gboolean has_weights; /* when last looked for: the pointer asks too often for the disk */
  double pace;
  LbRange contrast; /* empty unless the user has chosen one */

  /* One run at a time has a thread: a cancelled one must end before the next starts, or the two
   * would double the memory. */
  LbLiveRun *live;
  LbModelRun *earlier; /* the last that ended, for what it has prepared */
  LbSnapshot *snapshot;
  gboolean running;
  gint64 steps;
  double steps_per_second;
  gboolean stop_asked; /* of the next run, like the steps below */
  int steps_asked;
  LbTimePoint *failed;  /* is not tried again until something changes */
  GHashTable *warnings; /* that the user has had since the last change of settings */
  gboolean is_adopting; /* a document's settings or the contrast: no reason to run */
  gboolean is_syncing, must_sync_again;

  /* The time point as the last stroke found it and as it left it; NULL after any other run. */
  LbTimePoint *asked, *answered;
  int reading;
  LbSnapshot *last_answer; /* stays on show while another reading is found */

  int tracked;     /* the time point that tracking has reached; -1 while not tracking */
  LbTag track_tag; /* the document's last tag, as long as nobody else changes it */
  int track_origin;
};

/* controller-run.c */

/* Gives the document a copy of the model, with the contrast unless a run is using the model. */
void lb_controller_note_settings (LbController *self);
/* Starts, keeps or cancels the run, so that it is the one that the document needs now. */
void lb_controller_sync (LbController *self);
/* Cancels the run; the next sync starts it again from its first contour. */
void lb_controller_abandon (LbController *self);
/* Leaves a cancelled run to end by itself. */
void lb_controller_detach (LbController *self);
/* Hands pause, pace and delivery to the run. */
void lb_controller_steer (LbController *self);
/* Makes a paused or slowed contour the document's labels at once. */
void lb_controller_settle (LbController *self);

/* controller-tracking.c */

void lb_controller_begin_tracking (LbController *self);
void lb_controller_end_tracking (LbController *self);
/* Asks for the next time point, if tracking is ready for it. */
void lb_controller_advance_tracking (LbController *self);

/* controller-readings.c */

/* The model for a run of @time_point, as a new reference. */
LbModel *lb_controller_begin_reading (LbController *self, LbTimePoint *time_point);
/* Notes the @time_point that such a run has made, which may still be changed. */
void lb_controller_end_reading (LbController *self, LbTimePoint *time_point);
void lb_controller_forget_readings (LbController *self);
