/* One object in the list. */
#pragma once

#include "panels/object-facts.h"

#define LB_TYPE_OBJECT_ROW (lb_object_row_get_type ())
G_DECLARE_FINAL_TYPE (LbObjectRow, lb_object_row, LB, OBJECT_ROW, GtkBox)

GtkListItemFactory *lb_object_row_factory_new (LbObjectFacts *facts);
