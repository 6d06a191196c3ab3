/* Asking for a file to read or write. */
#pragma once

#include "session/document.h"

#include <gtk/gtk.h>

typedef void (*LbPathFunc) (gpointer parent, const char *path, gpointer data);

typedef struct
{
  const char *title;
  GtkFileChooserAction action;
  /* What is listed: the endings are without their dot, and end with NULL. Both may be NULL. */
  const char *filter_name;
  const char *const *endings;
  /* The dialog starts beside this document's image, and a new file is named after it. */
  LbDocument *document;
  const char *suffix;       /* "-mask" */
  const char *ending;       /* ".png"; also given to a name that is typed without one */
  gboolean insists;         /* and to one that is typed with another */
  GDestroyNotify free_data; /* called whatever the answer; may be NULL */
  const char *stem;         /* for a new file that is not named after the document */
} LbFileRequest;

/* Calls @func unless the user cancels. Replacing a file has then been agreed to. */
void lb_choose_file (gpointer parent, const LbFileRequest *request, LbPathFunc func, gpointer data);
