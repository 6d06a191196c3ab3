/* DRLSE on an image that does not fit on the device. Phi and the edge map stay on the host, and
 * each chunk visits the device with a halo wide enough for several steps. No tile sleeps, so the
 * result is that of an exact run. */
#pragma once

#include "ops/drlse/stepper.h"

/* Chunks where they are needed, else one grid. Fails with LB_ERROR_DEVICE_MEMORY where even a chunk
 * does not fit. */
LbStepper *lb_drlse_stepper_new (LbJob *job, LbEdgeSource source, const LbTileMap *phi,
                                 LbDrlseRules rules, gboolean may_sleep, GError **error);
