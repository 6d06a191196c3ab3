/* The classes of the objects page. Its actions are "assign" (string: a class from 1, or 0 for
 * none), "add" and "propose". */
#pragma once

#include "window-state.h"

#define LB_TYPE_CLASSES_GROUP (lb_classes_group_get_type ())
G_DECLARE_FINAL_TYPE (LbClassesGroup, lb_classes_group, LB, CLASSES_GROUP, GtkBox)

GtkWidget *lb_classes_group_new (LbWindowState *state);
GActionGroup *lb_classes_group_get_actions (LbClassesGroup *self);
