#pragma once

#include <levelbrush/device.h>
#include <levelbrush/image.h>
#include <levelbrush/operation.h>

G_BEGIN_DECLS

/**
 * LbNetworkUse:
 * @LB_NETWORK_DEFAULT: off, except to find objects
 * @LB_NETWORK_OFF: never
 * @LB_NETWORK_AUTO: if its weights are on this machine; they are never downloaded
 * @LB_NETWORK_ON: and fail without them
 */
typedef enum
{
  LB_NETWORK_DEFAULT,
  LB_NETWORK_OFF,
  LB_NETWORK_AUTO,
  LB_NETWORK_ON,
} LbNetworkUse;

#define LB_TYPE_JOB (lb_job_get_type ())
LB_PUBLIC
G_DECLARE_FINAL_TYPE (LbJob, lb_job, LB, JOB, GObject)

LB_PUBLIC LbJob *lb_job_new (LbDevice *device);
LB_PUBLIC void lb_job_set_memory_limit (LbJob *self, guint64 bytes);
LB_PUBLIC void lb_job_set_network_use (LbJob *self, LbNetworkUse use);
LB_PUBLIC LbImage *lb_job_run (LbJob *self, LbOperation *operation, LbImage *input, GError **error);
LB_PUBLIC void lb_job_cancel (LbJob *self);
LB_PUBLIC double lb_job_get_progress (LbJob *self);
LB_PUBLIC LbDevice *lb_job_get_device (LbJob *self);
LB_PUBLIC char **lb_job_take_warnings (LbJob *self);

G_END_DECLS
