/* A segmentation's objects as a GListModel of LbObject, for the window's list. */
#pragma once

#include "segmentation/segmentation.h"
#include "session/object.h"

typedef struct _LbObjectModel LbObjectModel;

/* @write hears of the user's changes to a row, which show once they come back by an update. */
LbObjectModel *lb_object_model_new (LbObjectWriter write, gpointer data);
void lb_object_model_free (LbObjectModel *self);

GListModel *lb_object_model_get_rows (LbObjectModel *self);
LbObject *lb_object_model_find (LbObjectModel *self, LbLabel label);
/* Brings the rows in line, and says whether more than pixel counts changed. */
gboolean lb_object_model_update (LbObjectModel *self, LbSegmentation *segmentation, int time_point);
