/* Rates a subject's candidates against each other. */
#pragma once

#include "ops/auto/candidate.h"

/* Sets their ratings, and sorts them, the best first. */
void lb_auto_rank (GArray *candidates);
