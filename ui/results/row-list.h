/* Measurements as a GListModel. A slide may have a million, so an item is made only when asked for.
 */
#pragma once

#include "analysis/measure.h"

#define LB_TYPE_ROW_LIST (lb_row_list_get_type ())
G_DECLARE_FINAL_TYPE (LbRowList, lb_row_list, LB, ROW_LIST, GObject)

LbRowList *lb_row_list_new (void);
/* @rows, of LbMeasurement, may be NULL. */
void lb_row_list_set (LbRowList *self, GPtrArray *rows);
const LbMeasurement *lb_row_list_get (LbRowList *self, guint position);
const LbMeasurement *lb_row_of_item (gconstpointer item);
