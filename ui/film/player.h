/* Plays the open film in a loop. A stroke, tracking or another document stops it.
 *
 * Property: "playing" (writable) */
#pragma once

#include "window-state.h"

#define LB_TYPE_PLAYER (lb_player_get_type ())
G_DECLARE_FINAL_TYPE (LbPlayer, lb_player, LB, PLAYER, GObject)

LbPlayer *lb_player_new (LbWindowState *state);
