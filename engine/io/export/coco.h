/* One COCO file for many images, which pass through it one at a time. */
#pragma once

#include "io/export/export.h"

typedef struct _LbCocoSet LbCocoSet;

/* @file stays the caller's. The errors below give the cause alone. */
LbCocoSet *lb_coco_set_new (FILE *file);
void lb_coco_set_free (LbCocoSet *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbCocoSet, lb_coco_set_free)

/* Gives it the next id, whether or not any object is of it. */
void lb_coco_set_add_category (LbCocoSet *self, const char *name);
/* @name is the image's path within the data set, in UTF-8. @job may be NULL. */
gboolean lb_coco_set_add (LbCocoSet *self, const LbExport *source, const char *name, LbJob *job,
                          GError **error);
gboolean lb_coco_set_finish (LbCocoSet *self, GError **error);
