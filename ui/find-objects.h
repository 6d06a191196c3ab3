#pragma once

#include "studio.h"

/* Paints a stroke in every blob that a threshold finds, as a recipe would, for the model to refine. */
void lb_find_objects (LbStudio *studio);
