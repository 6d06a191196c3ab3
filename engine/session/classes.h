/* The list of classes for a document's folder. An object holds only its class's name and colour,
 * so a class that a project or an import brings joins the list. Main thread only.
 *
 * Signals:
 *   "changed" ()               the list, or the number of objects in a class
 *   "message" (const char *)   a failure, in words for the user */
#pragma once

#include "analysis/class-proposal.h"
#include "session/document.h"

typedef struct
{
  char *name;
  LbColor color;
  guint count; /* of objects that have pixels */
} LbClass;

#define LB_TYPE_CLASS_LIST (lb_class_list_get_type ())
G_DECLARE_FINAL_TYPE (LbClassList, lb_class_list, LB, CLASS_LIST, GObject)

LbClassList *lb_class_list_new (void);
void lb_class_list_set_document (LbClassList *self, LbDocument *document);

int lb_class_list_get_length (LbClassList *self);
const LbClass *lb_class_list_get (LbClassList *self, int index);
/* LB_NO_CLASS where there is none, or @name is NULL. */
int lb_class_list_find (LbClassList *self, const char *name);

/* These three change the document's objects too. A name that is empty or taken is refused. */
void lb_class_list_add (LbClassList *self);
void lb_class_list_change (LbClassList *self, int index, const char *name, LbColor color);
void lb_class_list_remove (LbClassList *self, int index);

/* Gives the selected objects a class, or LB_NO_CLASS. */
void lb_class_list_assign (LbClassList *self, int index);
/* Classes the objects that the user has not, after those that the user has. @measurements are of
 * the document. */
void lb_class_list_propose (LbClassList *self, const LbMeasurements *measurements);
