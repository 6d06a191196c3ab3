#pragma once

#include "compute/stream.h"

gboolean lb_launch_list_prepare (LbLaunchList *self, LbStream *stream, GError **error);
gboolean lb_launch_list_run (LbLaunchList *self, LbStream *stream, GError **error);
LbLaunchList *lb_launch_list_ref (LbLaunchList *self);
