/* The documents of one window: the one on show, and those that were put aside. One that is aside
 * stays in memory only until its work is in a file, its project or its recovery copy, so a long
 * folder costs what a short one does.
 *
 * Signals: "shown" () when another is on show, "changed" () after any change to one of them, and
 * "message" (const char *). */
#pragma once

#include "session/document-private.h"
#include "session/recovery.h"

typedef struct
{
  char *copy;           /* its recovery copy, whose path also tells one from another */
  LbDocument *document; /* NULL while it lives in a file; the rest then describes it */
  guint n_shown;        /* how often it has come on show */

  char *title, *image_path, *series;
  char *image_id; /* from lb_path_identify(), to know the file after a folder is renamed */
  LbKnownFile project;
  gboolean is_saved;
  gboolean has_no_objects; /* FALSE where that is not known */

  LbSegmentation *copied; /* what the copy holds, or is about to, while there is a document */
} LbOpenDocument;

#define LB_TYPE_OPEN_DOCUMENTS (lb_open_documents_get_type ())
G_DECLARE_FINAL_TYPE (LbOpenDocuments, lb_open_documents, LB, OPEN_DOCUMENTS, GObject)

struct _LbOpenDocuments
{
  GObject parent_instance;
  GPtrArray *all; /* of LbOpenDocument, the latest shown last */
  LbOpenDocument *present;
  LbRecovery *recovery;
  int holds; /* while above 0, no document leaves memory */

  /*< private >*/
  guint copy_source;
};

LbOpenDocuments *lb_open_documents_new (const char *recovery_root);
/* Removes every recovery copy. It is of no use afterwards. */
void lb_open_documents_close (LbOpenDocuments *self);

/* Adds one that lives in a file, as @document describes it. */
LbOpenDocument *lb_open_documents_add (LbOpenDocuments *self, LbDocument *document);
/* Puts the present one aside, and shows @entry as @document. */
void lb_open_documents_show (LbOpenDocuments *self, LbOpenDocument *entry, LbDocument *document);
/* Brings the descriptions up to date, follows renamed folders, and frees what need not be held. */
void lb_open_documents_refresh (LbOpenDocuments *self);

/* These give NULL for none. A NULL @series is any. */
LbOpenDocument *lb_open_documents_find (LbOpenDocuments *self, const char *copy);
LbOpenDocument *lb_open_documents_find_file (LbOpenDocuments *self, const char *path,
                                             const char *series);

/* @saved is the state that went to @project; NULL where it came from the copy, when @entry had been
 * shown @n_shown times. */
void lb_open_documents_note_saved (LbOpenDocuments *self, LbOpenDocument *entry,
                                   const LbKnownFile *project, LbSegmentation *saved,
                                   guint n_shown);
gboolean lb_open_documents_are_busy (LbOpenDocuments *self);
