/* The side of a job that operations, the window and the commands see.
 *
 * One thread works in a job; any thread may watch or cancel it. A job started with
 * lb_job_start() emits "changed" in the starting thread's main context, through one pending idle,
 * whenever there is new progress, a warning or a snapshot. */
#pragma once

#include "compute/queue.h"
#include "core/image.h"

#include <levelbrush/job.h>

/* A job for a thread that does part of @parent's work: on its device, and cancelled with it. */
LbJob *lb_job_new_child (LbJob *parent, guint64 memory_limit);

/* Makes its progress that of @parent too, which must outlive it. */
void lb_job_share_progress (LbJob *self, LbJob *parent);

/* Announces work that takes one core about @core_seconds more than it takes a GPU. A job that was
 * given no device chooses by this, so hold no queue or buffer of it across the call. */
void lb_job_expect (LbJob *self, double core_seconds);
/* Says that about @count jobs like it will follow, so that it starts a GPU which they repay
 * together. */
void lb_job_foresee (LbJob *self, double count);
/* Whether lb_job_expect() could change its device. */
gboolean lb_job_may_choose (LbJob *self);

/* Returns NULL, and only then sets @error, on failure. */
typedef gpointer (*LbJobFunc) (LbJob *job, gpointer data, GError **error);

/* Calls @func; if its device fails or fills up, warns once and calls it again on the CPU. */
gpointer lb_job_attempt (LbJob *self, LbJobFunc func, gpointer data, GError **error);

/* Has "changed" emitted in this thread's main context, unless the job has one already. */
void lb_job_notify_here (LbJob *self);
/* Calls @func on another thread, then @callback here, with the job as its source. */
void lb_job_start (LbJob *self, LbJobFunc func, gpointer data, GDestroyNotify free_data,
                   GDestroyNotify free_result, GAsyncReadyCallback callback, gpointer user_data);
gpointer lb_job_finish (LbJob *self, GAsyncResult *result, GError **error);
/* Cancels every job that was started so, and waits for their work. FALSE if some outlasts that. */
gboolean lb_job_end_all (GTimeSpan patience);

/* For the working thread. The first three accept a NULL job. */
gboolean lb_job_check (LbJob *self, GError **error); /* FALSE once cancelled */
void lb_job_set_progress (LbJob *self, double fraction);
void lb_job_warn (LbJob *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
void lb_job_notify (LbJob *self);
LbQueue *lb_job_get_queue (LbJob *self);
/* Waits for the queue, then checks for a cancel. Call it between short batches of work. */
gboolean lb_job_wait (LbJob *self, GError **error);

/* The part of the whole progress that the present step's, from 0 to 1, stands for. */
typedef struct
{
  double begin, end;
} LbStage;

void lb_job_set_stage (LbJob *self, double begin, double end);
LbStage lb_job_get_stage (LbJob *self);

LbNetworkUse lb_job_get_network_use (LbJob *self);
GCancellable *lb_job_get_cancellable (LbJob *self);
guint64 lb_job_get_device_bytes (LbJob *self); /* the most held; the CPU holds none */
