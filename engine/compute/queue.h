/* A queue runs copies and kernels on one device, in order. One thread uses it at a time.
 *
 * Failure is sticky: after the first, calls do nothing and allocations give NULL, until
 * lb_queue_wait() reports it. So allocate and launch freely, and check once. */
#pragma once

#include "compute/device.h"
#include "core/geometry.h"

#define LB_MAX_KERNEL_BUFFERS 10

typedef struct _LbQueue LbQueue;
/* Device memory. It may outlive its queue, and serve any queue of its device. */
typedef struct _LbBuffer LbBuffer;
/* Launches recorded once and replayed with little overhead: a graph, on CUDA. */
typedef struct _LbLaunchList LbLaunchList;

typedef struct
{
  const char *program; /* the file in kernels/, without its ending */
  const char *kernel;
  LbExtent extent; /* items of an ITEM_KERNEL; groups of a GROUP_KERNEL; tasks of a TASK_KERNEL */
  int group_size;  /* as a GROUP_KERNEL declares it; else 0 */
  LbBuffer *buffers[LB_MAX_KERNEL_BUFFERS]; /* no gaps: repeat one where a kernel ignores another */
  gconstpointer params;
  gsize params_size;
  gboolean may_start_early; /* the kernel begins with AWAIT_EARLIER_LAUNCH () */
} LbLaunch;

#define LB_PARAMS(value) .params = &(value), .params_size = sizeof (value)

/* A block of rows in a buffer and in host memory, in bytes. */
typedef struct
{
  gsize offset, pitch; /* in the buffer */
  gsize host_pitch;
  gsize row_bytes, rows;
} LbRows;

/* @memory_limit of 0 leaves the device's own. The CPU has none. */
LbQueue *lb_queue_new (LbDevice *device, guint64 memory_limit);
void lb_queue_free (LbQueue *self);
LbDevice *lb_queue_get_device (LbQueue *self);
const LbDeviceTraits *lb_queue_get_traits (LbQueue *self);
/* The bytes that may still be allocated: plan chunks by it. */
guint64 lb_queue_get_room (LbQueue *self);
guint64 lb_queue_get_peak_bytes (LbQueue *self);

/* The contents are undefined. Going over the room fails with LB_ERROR_DEVICE_MEMORY. */
LbBuffer *lb_queue_alloc (LbQueue *self, gsize size);
/* A read-only buffer with @host's contents. The CPU uses @host itself, so keep it alive. */
LbBuffer *lb_queue_upload (LbQueue *self, gconstpointer host, gsize size);
/* The same as a copy on every device, so @host may go at once. */
LbBuffer *lb_queue_send (LbQueue *self, gconstpointer host, gsize size);
/* A buffer for results bound for @host. The CPU writes there directly, and skips the read. */
LbBuffer *lb_queue_alloc_for (LbQueue *self, gpointer host, gsize size);

/* These have finished with @host when they return. Wait before trusting what was read. */
void lb_queue_write (LbQueue *self, LbBuffer *buffer, gsize offset, gconstpointer host, gsize size);
void lb_queue_read (LbQueue *self, LbBuffer *buffer, gsize offset, gpointer host, gsize size);
void lb_queue_write_rows (LbQueue *self, LbBuffer *buffer, LbRows rows, gconstpointer host);
void lb_queue_read_rows (LbQueue *self, LbBuffer *buffer, LbRows rows, gpointer host);

/* Either side may be pinned, and the copy then overlaps with the host's work until the next wait.
 */
void lb_queue_copy (LbQueue *self, LbBuffer *to, gsize to_offset, LbBuffer *from, gsize from_offset,
                    gsize size);
/* A buffer whose host memory holds @buffer's contents after the next wait: a pinned copy, or on the
 * CPU @buffer itself. */
LbBuffer *lb_queue_fetch (LbQueue *self, LbBuffer *buffer);
/* Sets every 32-bit word of the buffer. */
void lb_queue_fill (LbQueue *self, LbBuffer *buffer, guint32 word);
void lb_queue_launch (LbQueue *self, const LbLaunch *launch);
gboolean lb_queue_wait (LbQueue *self, GError **error);

/* Builds a program now rather than at its first launch, to keep that out of a timing. */
void lb_queue_prepare (LbQueue *self, const char *program);

LbLaunchList *lb_launch_list_new (void);
/* Copies the parameters and holds the buffers. Add nothing after the first replay. */
void lb_launch_list_add (LbLaunchList *self, const LbLaunch *launch);
void lb_launch_list_free (LbLaunchList *self);
/* Does now what the first replay would have to do: build its programs and its graph. */
void lb_queue_prepare_list (LbQueue *self, LbLaunchList *list);
void lb_queue_replay (LbQueue *self, LbLaunchList *list);

/* Pinned host memory, which crosses the bus at full speed. Kernels cannot take it. */
LbBuffer *lb_queue_alloc_pinned (LbQueue *self, gsize size);

LbBuffer *lb_buffer_ref (LbBuffer *self);
void lb_buffer_unref (LbBuffer *self);
gsize lb_buffer_get_size (const LbBuffer *self);
LbDevice *lb_buffer_get_device (const LbBuffer *self);
/* NULL unless the buffer is pinned or on the CPU. */
gpointer lb_buffer_get_host (const LbBuffer *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbQueue, lb_queue_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbBuffer, lb_buffer_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbLaunchList, lb_launch_list_free)
