/* A plain object has one tone, and a clearly other one all round it. Such an object can be followed
 * wherever it goes, as a vessel that forks or turns back. */
#pragma once

#include "ops/auto/volume/field.h"

/* Adds to @shape what has its tone and hangs together with it, if it is then plain, and returns
 * whether it is. The tone is learnt where @depth is great. Nothing is added beyond a neck, nor what
 * touches the shape @barred. Along @axis the shape may have ended too soon. */
gboolean lb_auto_add_branches (LbAutoField *shape, const LbAutoField *depth,
                               const LbAutoField *tones, const LbAutoField *barred, int axis);
