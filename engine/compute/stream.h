/* A back end's own queue, with its own kernel objects. Devices keep idle ones for the next job. */
#pragma once

#include "compute/backend.h"

typedef struct
{
  LbDevice *device;
  gpointer native;
  GHashTable *kernels;
  gboolean has_products; /* their library is open */
  gpointer product_state;
} LbStream;

/* Opens the device on first use. */
LbStream *lb_stream_acquire (LbDevice *device, GError **error);
/* The stream must be idle. One that has failed is not kept. */
void lb_stream_release (LbStream *self, gboolean has_failed);

/* Builds the program unless this process has already. */
gpointer lb_stream_build (LbStream *self, const char *program, GError **error);
gboolean lb_stream_launch (LbStream *self, const LbLaunch *launch, GError **error);
gpointer lb_stream_find_kernel (LbStream *self, const LbLaunch *launch, GError **error);
