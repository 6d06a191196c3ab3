/* A row of a document's object list.
 *
 * Properties: "name" (string), "color" (uint, 0xRRGGBB), "hidden" and "locked" are writable, and
 * writing one is an undoable change to the document. "class" (string), "label" (uint) and "pixels"
 * (uint64, at the present time point) are read-only. */
#pragma once

#include "core/object-list.h"

#define LB_TYPE_OBJECT (lb_object_get_type ())
G_DECLARE_FINAL_TYPE (LbObject, lb_object, LB, OBJECT, GObject)

LbLabel lb_object_get_label (LbObject *self);
const char *lb_object_get_name (LbObject *self);
const char *lb_object_get_class_name (LbObject *self); /* NULL for none */
guint32 lb_object_get_color (LbObject *self);
gboolean lb_object_get_hidden (LbObject *self);
gboolean lb_object_get_locked (LbObject *self);
guint64 lb_object_get_pixels (LbObject *self);
/* In voxels of the mean thickness, so the pixel count unless the slices are uneven. */
double lb_object_get_size (LbObject *self);

/* For the list that holds it. */

typedef void (*LbObjectWriter) (const LbObjectInfo *wanted, gpointer data);

LbObject *lb_object_new (const LbObjectInfo *info);
/* Returns whether more than the pixel count changed. */
gboolean lb_object_update (LbObject *self, const LbObjectInfo *info, guint64 pixels, double size);
/* Where writes to its properties go; NULL once it has left the list. */
void lb_object_set_writer (LbObject *self, LbObjectWriter write, gpointer data);
