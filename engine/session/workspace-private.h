/* The inside of a workspace: workspace.c keeps the work, and two more files open and save it. */
#pragma once

#include "session/document-private.h"
#include "session/recovery.h"
#include "session/workspace.h"

/* One image's work, on show or put aside. */
typedef struct
{
  char *copy; /* its recovery copy, whose path also tells one piece from another */
  char *title, *project_path;
  LbProject *project;    /* while put aside; without its image, if a file has that */
  LbDocument *finishing; /* while put aside with edits still being computed */
  gboolean is_saved;
  gboolean
      is_passing; /* a step read its project, and can read it again as long as it is unchanged */
} LbOpenDocument;

struct _LbWorkspace
{
  GObject parent_instance;
  LbDocument *document;
  LbOpenDocument *present;
  GPtrArray *aside; /* of LbOpenDocument, the latest last */

  char *recovery_root;
  LbRecovery *recovery;
  guint copy_source;
  LbSegmentation *copied; /* what the present piece's copy holds; NULL if there is none */

  LbJob *opening, *listing;
  GStrv siblings;    /* the images in the present one's folder */
  int position;      /* among them, of the last one asked for; -1 for none */
  GQueue saves;      /* of GTask; the first is under way */
  GQueue held_saves; /* of GTask, from lb_workspace_save_all_async(): they wait for edits to end */
};

/* Takes @project. */
LbOpenDocument *lb_open_document_new (LbWorkspace *workspace, LbProject *project,
                                      const char *project_path, gboolean is_saved);
void lb_open_document_free (LbOpenDocument *open_document);

/* Puts the present document aside, if it is worth keeping. */
void lb_workspace_put_aside (LbWorkspace *self);
/* After that, takes @open_document, whose project has its image, and makes it the present document.
 */
void lb_workspace_show (LbWorkspace *self, LbOpenDocument *open_document);
/* Brings the present piece's recovery copy up to date now. */
void lb_workspace_copy_now (LbWorkspace *self);
void lb_workspace_pass_on_warnings (LbWorkspace *self, LbJob *job);

/* Starts the held saves, unless a document is still busy. */
void lb_workspace_release_saves (LbWorkspace *self);

void lb_workspace_list_siblings (LbWorkspace *self);
/* The project that belongs beside an image: a.levelbrush first, then a.png.levelbrush, and so on.
 */
char *lb_project_beside (const char *image_path, int choice);
