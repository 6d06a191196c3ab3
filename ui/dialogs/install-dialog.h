/* The offer to download something optional. */
#pragma once

#include "window-state.h"

/* Asks first. If the user agrees, starts @kind as lb_window_state_start() does, with @parent, a
 * widget, as its owner. Takes @data either way. */
void lb_offer_installation (gpointer parent, LbWindowState *state, const char *heading,
                            const char *body, const LbTaskKind *kind, gpointer data);
