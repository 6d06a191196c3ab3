#pragma once

#include "compute/stream.h"

gboolean lb_batch_prepare (LbBatch *self, LbStream *stream, GError **error);
gboolean lb_batch_run (LbBatch *self, LbStream *stream, GError **error);
LbBatch *lb_batch_ref (LbBatch *self);
