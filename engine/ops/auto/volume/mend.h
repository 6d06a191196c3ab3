/* A correction in a volume. It changes a lump round its stroke, and nothing further from it than
 * LB_AUTO_MEND_REACH times its length and a few pixels. */
#pragma once

#include "ops/auto/volume/mark.h"

#define LB_AUTO_MEND_REACH 2

/* Gives @mark's object, or the background, the pixels round it that were likely missed with it. */
gboolean lb_auto_mend (const LbAutoMark *mark, LbAutoResult *result, GError **error);
