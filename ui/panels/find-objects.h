#pragma once

#include "window-state.h"

/* Makes each blob that a threshold finds a first contour, for the model to refine. */
void lb_find_objects (LbWindowState *state);
