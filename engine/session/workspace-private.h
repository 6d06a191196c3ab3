/* The inside of a workspace. workspace.c calls workspace-save.c, which calls workspace-open.c. */
#pragma once

#include "session/open-documents.h"
#include "session/workspace.h"

struct _LbWorkspace
{
  GObject parent_instance;
  char *recovery_root;
  LbOpenDocuments *documents;

  LbJob *opening, *listing;
  GStrv siblings;    /* the images in the present one's folder */
  int position;      /* among them, of the last one asked for; -1 for none */
  GQueue saves;      /* of GTask; the first is under way */
  GQueue held_saves; /* of GTask, from lb_workspace_save_all_async(): they wait for edits to end */
};

/* Brings a document that was put aside on show again. */
void lb_workspace_reopen_async (LbWorkspace *self, const LbOpenDocument *entry,
                                GAsyncReadyCallback callback, gpointer user_data);
void lb_workspace_list_siblings (LbWorkspace *self);

/* Starts the held saves, unless a document is still busy. */
void lb_workspace_release_saves (LbWorkspace *self);
