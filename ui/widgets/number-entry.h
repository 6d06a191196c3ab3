/* An entry for a "value" of any magnitude. It emits "typed" when the user has changed that. */
#pragma once

#include <gtk/gtk.h>

#define LB_TYPE_NUMBER_ENTRY (lb_number_entry_get_type ())
G_DECLARE_FINAL_TYPE (LbNumberEntry, lb_number_entry, LB, NUMBER_ENTRY, GtkEntry)

double lb_number_entry_get_value (LbNumberEntry *self);
