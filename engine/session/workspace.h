/* The documents of one window: opens images and projects, steps through a folder keeping each
 * image's work, saves, and keeps copies from which work comes back after a crash.
 *
 * Properties, read-only: "document" (NULL until something is open), "has-next", "has-previous",
 * "progress" (double, of the opening that is under way).
 * Signal: "message" (const char *), a warning in words for the user. */
#pragma once

#include "project/project.h"
#include "session/document.h"

#define LB_TYPE_WORKSPACE (lb_workspace_get_type ())
G_DECLARE_FINAL_TYPE (LbWorkspace, lb_workspace, LB, WORKSPACE, GObject)

/* Recovery copies go to @recovery_folder; NULL is the usual one, in the user's state folder. */
LbWorkspace *lb_workspace_new (const char *recovery_folder);
LbDocument *lb_workspace_get_document (LbWorkspace *self);

/* Every asynchronous call below ends with this. An opening that another overtakes is cancelled. */
gboolean lb_workspace_finish (LbWorkspace *self, GAsyncResult *result, GError **error);

/* Opens a project, or an image with the project that lies beside it. @series is an id from
 * lb_list_series(), or NULL. The work on the document that it replaces is kept, and comes back when
 * that image is opened again. */
void lb_workspace_open_async (LbWorkspace *self, const char *path, const char *series,
                              GAsyncReadyCallback callback, gpointer user_data);
/* Gives up the opening that is under way. */
void lb_workspace_cancel (LbWorkspace *self);
/* Shows an image that has no file, such as a pasted one. */
void lb_workspace_open_image (LbWorkspace *self, LbImage *image);
/* Opens the next (@offset 1), the previous (-1) or a farther image of the folder. */
void lb_workspace_step_async (LbWorkspace *self, int offset, GAsyncReadyCallback callback,
                              gpointer user_data);

/* Saves the present document under a @path that the user has named, or with NULL, to its own
 * project. If that has changed since it was opened or saved, this gives G_IO_ERROR_EXISTS. */
void lb_workspace_save_async (LbWorkspace *self, const char *path, GAsyncReadyCallback callback,
                              gpointer user_data);
/* The titles of the documents with unsaved work, the present one and those kept. An edit that is
 * still being computed counts. */
GStrv lb_workspace_list_unsaved (LbWorkspace *self);
/* Saves each to its project, or to a new one beside its image. The first that cannot be saved
 * becomes the present document, so that it can be given a name, and the call fails. It first waits
 * for the edits that are being computed. */
void lb_workspace_save_all_async (LbWorkspace *self, GAsyncReadyCallback callback,
                                  gpointer user_data);
/* Drops every document and its recovery copy: call it when the user has agreed to close. */
void lb_workspace_close (LbWorkspace *self);

/* The titles of the work that programs which are no longer running left behind, newest first. */
GStrv lb_workspace_list_recoverable (LbWorkspace *self);
/* Takes all of it in as unsaved work, and opens the newest. */
void lb_workspace_recover_async (LbWorkspace *self, GAsyncReadyCallback callback,
                                 gpointer user_data);
void lb_workspace_discard_recoverable (LbWorkspace *self);
