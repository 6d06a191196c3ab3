/* The columns that only a film has. */
#pragma once

#include "analysis/measure.h"

/* Appends "time", "speed" and "parent", unless there is only one time point. Without a
 * @frame_interval they count in time points. @objects is as core/object-list.h has it, or NULL. */
gboolean lb_measurements_add_tracks (LbMeasurements *self, double frame_interval,
                                     const GArray *objects, gboolean has_speed, GError **error);
