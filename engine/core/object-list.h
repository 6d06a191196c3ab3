/* What is known of each object besides its pixels. A list is a GArray of LbObjectInfo, by rising
 * label. An object that is not listed has the palette's name and colour, and no class. */
#pragma once

#include "core/palette.h"

typedef struct
{
  LbLabel label;
  char *name;       /* a GRefString of valid UTF-8, or NULL for the default */
  char *class_name; /* likewise; NULL for none */
  LbColor color;
  gboolean hidden, locked;
  LbLabel parent; /* in a film, the mother that divided; or 0 */
  int end;        /* the time point after its last, which tracking does not cross; or 0 */
} LbObjectInfo;

GArray *lb_object_list_new (void);
GArray *lb_object_list_copy (const GArray *self);

/* NULL where @label is not listed, or @self is NULL. */
const LbObjectInfo *lb_object_list_find (const GArray *self, LbLabel label);
/* The object's entry, made if need be. It is valid until the list next grows or shrinks. */
LbObjectInfo *lb_object_list_edit (GArray *self, LbLabel label);
/* The entry of a new object, with the class of @model, if that is listed. */
LbObjectInfo *lb_object_list_add_like (GArray *self, LbLabel label, LbLabel model);
void lb_object_list_remove (GArray *self, LbLabel label);
/* The same for a GArray of LbLabel, in one pass however many they are. */
void lb_object_list_remove_all (GArray *self, const GArray *labels);
/* 0 where it has none, or she has been deleted since. */
LbLabel lb_object_list_parent (const GArray *self, LbLabel label);
/* A number that no listed object has; above them all, unless none is left there. */
LbLabel lb_object_list_next_label (const GArray *self);

/* Gives @self all that @other has. */
void lb_object_info_assign (LbObjectInfo *self, const LbObjectInfo *other);
/* NULL and "" both mean the default. Bytes that are not UTF-8 are replaced. */
void lb_object_info_set_name (LbObjectInfo *self, const char *name);
void lb_object_info_set_class (LbObjectInfo *self, const char *class_name);
