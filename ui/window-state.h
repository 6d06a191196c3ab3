/* What the panels of one window share: the engine's objects, the viewer, and background work.
 * Signals, about whichever document is open:
 *   "document-changed" ()      another one is open
 *   "image-changed" ()         that, or another time point, channel, filter or pixel size
 *   "changed" ()               that, or its strokes, labels or objects changed
 *   "selection-changed" ()
 *   "state-changed" ()         any property of the document or the workspace changed
 *   "activity-changed" ()      see lb_window_state_get_activity()
 *   "network-changed" ()       its weights have come, or another was chosen
 *   "closing" ()               the window may close, so work that is held back must be handed in
 *   "message" (const char *)   words for the user */
#pragma once

#include "canvas/viewer.h"
#include "ops/job.h"
#include "session/classes.h"
#include "session/document-slide.h"
#include "session/proposer.h"
#include "session/workspace.h"

#define LB_TYPE_WINDOW_STATE (lb_window_state_get_type ())
G_DECLARE_FINAL_TYPE (LbWindowState, lb_window_state, LB, WINDOW_STATE, GObject)

struct _LbWindowState
{
  GObject parent_instance;
  GApplication *application;
  LbWorkspace *workspace;
  LbController *controller;
  LbProposer *proposer;
  LbClassList *classes;
  LbViewSettings *view;
  LbViewer *viewer;
  LbDocument *document; /* NULL until something is open */
  int n_opening;

  /*< private >*/
  GSignalGroup *document_signals;
  GList *tasks;
  gboolean is_closed;
};

LbWindowState *lb_window_state_new (GApplication *application);
/* Ends the work that only serves the screen. Files that are being written are finished. */
void lb_window_state_close (LbWindowState *self);

static inline gboolean
lb_window_state_has_slide (LbWindowState *self)
{
  return self->document != NULL && lb_document_get_slide (self->document) != NULL;
}

/* Calls @handler (@owner) on each @signal of @source, for as long as @owner lives. */
#define lb_watch(source, signal, handler, owner)                                                   \
  g_signal_connect_object (source, signal, G_CALLBACK (handler), owner, G_CONNECT_SWAPPED)

void lb_window_state_say (LbWindowState *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Confirms that a file was written, unless @path is NULL. */
void lb_window_state_say_saved (LbWindowState *self, const char *path);
/* Shows @error, unless it is NULL or says that the user cancelled. */
void lb_window_state_report (LbWindowState *self, const GError *error);

/* One kind of work for another thread. */
typedef struct
{
  const char *activity; /* marked with N_(); NULL for work that the user need not see */
  gboolean computes;    /* on the chosen device, not the CPU */
  gboolean writes;      /* so it outlives the window */
  LbJobFunc run;
  GDestroyNotify free_data, free_result;
  /* Borrows its arguments. After a failure, which the user has then been told of, or a cancel,
   * @result is NULL. Not called once the owner is gone or the window state closed. */
  void (*done) (gpointer owner, gpointer result, gpointer data);
} LbTaskKind;

/* The job is borrowed, and valid until done is called. */
LbJob *lb_window_state_start (LbWindowState *self, const LbTaskKind *kind, gpointer owner,
                              gpointer data);
/* Keeps the job of a task that replaces its forerunner, which it cancels. @job may be NULL. */
void lb_job_replace (LbJob **slot, LbJob *job);

/* For done: empties @slot, unless it holds a later job that is still at work. */
void lb_window_state_release (LbWindowState *self, LbJob **slot);

typedef struct
{
  const char *title; /* NULL when there is nothing to wait for */
  double progress;   /* 0 where unknown */
  gboolean can_cancel;
} LbActivity;

/* What the user is waiting for. */
LbActivity lb_window_state_get_activity (LbWindowState *self);
void lb_window_state_cancel_activity (LbWindowState *self);
/* Call it with 1 when the workspace starts to open something, and with -1 when that has ended. */
void lb_window_state_count_opening (LbWindowState *self, int change);

/* Whether the document's labels are the contour on the screen. A contour that is paused or in
 * slow motion is told to end where it stands. */
gboolean lb_window_state_settle (LbWindowState *self);
