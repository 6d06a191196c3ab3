/* What the engine knows of a device beyond its name. */
#pragma once

#include "core/common.h"

#include <levelbrush/device.h>

typedef struct
{
  /* Shares the host's memory, and runs TASK_KERNELs where the others run GROUP_KERNELs. */
  gboolean is_host;
  gboolean is_gpu;
  /* Kernels do not see HAVE_DOUBLE, and work that needs a "-wide" program goes on on the CPU. */
  gboolean lacks_doubles;
  /* 32 where kernels see HAVE_WARPS (NVIDIA, through CUDA or OpenCL), else 0. */
  int warp_size;
  int compute_units;
  int max_group_size;
  gsize local_memory;
  guint64 max_buffer_size;
} LbDeviceTraits;

/* Always there, and found without loading any driver. */
LbDevice *lb_device_get_cpu (void);

/* The device for work of which a GPU would save @seconds. That is the CPU until a driver is loaded,
 * or until such savings in this process, with those foreseen to come, add up to the time that
 * loading takes. */
LbDevice *lb_device_choose (double seconds, double seconds_to_come);

/* For each graphics card that is not used, or not in the fastest way: why, and what to install.
 * Loads every driver. Free with g_strfreev(). */
char **lb_device_explain_unused (void);

/* No driver survives fork(): its threads are gone, and a call would wait for them for ever. So this
 * fails, with LB_ERROR_DEVICE, for any device but the CPU that an ancestor process found. */
gboolean lb_device_check_reachable (LbDevice *self, GError **error);
