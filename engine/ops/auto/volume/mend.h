/* A correction in a volume. It changes a lump round its stroke, and nothing further from it than
 * twice its length and four pixels along any axis. */
#pragma once

#include "ops/auto/volume/mark.h"

/* Gives @mark's object, or the background, the pixels round it that were likely missed with it. */
gboolean lb_auto_mend (const LbAutoMark *mark, LbAutoResult *result, GError **error);
