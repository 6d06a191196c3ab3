/* The switch for the network, or where its weights are missing, the offer to download them. */
#pragma once

#include "window-state.h"

#define LB_TYPE_NETWORK_ROW (lb_network_row_get_type ())
G_DECLARE_FINAL_TYPE (LbNetworkRow, lb_network_row, LB, NETWORK_ROW, AdwActionRow)

GtkWidget *lb_network_row_new (LbWindowState *state);
