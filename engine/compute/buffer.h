/* Making buffers, and counting what a queue holds. */
#pragma once

#include "compute/backend.h"

#include <stdatomic.h>

/* A reference-counted box, since a buffer may outlive the queue that it is charged to. */
struct _LbLedger
{
  atomic_size_t held;
};

/* @ledger is NULL for memory that does not count against the device. */
LbBuffer *lb_buffer_new (LbDevice *device, gsize size, gboolean is_pinned, LbLedger *ledger,
                         GError **error);
LbBuffer *lb_buffer_borrow (LbDevice *device, gpointer host, gsize size);

/* What the device could still give, spare buffers included. */
guint64 lb_device_get_free_memory (LbDevice *device);
