#pragma once

#include "studio.h"

/* Makes each blob that a threshold finds a first contour, for the model to refine. */
void lb_find_objects (LbStudio *studio);
