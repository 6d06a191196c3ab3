/* What a back end supplies. Arguments are checked, and errors kept, above it in the queue. */
#pragma once

#include "compute/matrix.h"
#include "compute/programs.h"

#include <pthread.h>

typedef struct _LbBackend LbBackend;
typedef struct _LbLedger LbLedger;

struct _LbDevice
{
  GObject parent_instance;
  const LbBackend *backend;
  char *id, *name;
  guint64 memory;
  LbDeviceTraits traits;
  gpointer state; /* the back end's own */

  pthread_mutex_t lock;
  gboolean is_open;
  GQueue idle_streams;
  GQueue spare_buffers; /* freed, and kept because allocating stalls a GPU */
  guint64 spare_bytes;

  pthread_mutex_t build_lock;
  GHashTable *programs; /* LbProgram → what build() gave */
};

struct _LbBuffer
{
  gatomicrefcount references;
  LbDevice *device;
  gsize size, capacity;
  gpointer handle;
  gpointer host;
  gboolean is_pinned, is_borrowed;
  LbLedger *ledger;
};

/* One kernel call, with the grid worked out. */
typedef struct
{
  gpointer kernel;
  const LbLaunch *launch;
  int n_buffers;
  LbExtent groups;
  int group_width, group_height;
  gboolean has_range; /* an item kernel's last argument, on CUDA and OpenCL */
  int range[4];
} LbDispatch;

typedef gboolean (*LbRecordFunc) (gpointer data, GError **error);

/* A back end's library of matrix products. */
typedef struct
{
  gboolean (*open) (GError **error);
  /* @state is the stream's own, and starts as NULL. A factor that serves all has a stride of 0. */
  gboolean (*multiply) (LbDevice *device, gpointer stream, gpointer *state,
                        const LbProduct *product, GError **error);
  void (*free_state) (LbDevice *device, gpointer state);
} LbProductBackend;

extern const LbProductBackend lb_cpu_products, lb_cuda_products, lb_opencl_products;

struct _LbBackend
{
  gboolean (*open) (LbDevice *device, GError **error);
  guint64 (*free_memory) (LbDevice *device);
  gpointer (*new_stream) (LbDevice *device, GError **error);
  void (*free_stream) (LbDevice *device, gpointer stream);

  gboolean (*allocate) (LbBuffer *buffer, GError **error);
  void (*release) (LbBuffer *buffer);
  /* With @block, these return only when done with @host. */
  gboolean (*write) (gpointer stream, LbBuffer *buffer, LbRows rows, gconstpointer host,
                     gboolean block, GError **error);
  gboolean (*read) (gpointer stream, LbBuffer *buffer, LbRows rows, gpointer host, gboolean block,
                    GError **error);
  gboolean (*copy) (gpointer stream, LbBuffer *to, gsize to_offset, LbBuffer *from,
                    gsize from_offset, gsize size, GError **error);

  /* Called once per device and program. */
  gpointer (*build) (LbDevice *device, const LbProgram *program, GError **error);
  /* Called once per stream and kernel, so that no two threads share a kernel object. */
  gpointer (*new_kernel) (LbDevice *device, gpointer stream, gpointer built, const char *name,
                          GError **error);
  GDestroyNotify free_kernel;
  gboolean (*launch) (LbDevice *device, gpointer stream, const LbDispatch *dispatch,
                      GError **error);
  gboolean (*wait) (LbDevice *device, gpointer stream, GError **error);
  const LbProductBackend *products;

  /* Optional: turns the launches that @record makes into one replayable graph. */
  gpointer (*new_graph) (LbDevice *device, gpointer stream, LbRecordFunc record, gpointer data,
                         GError **error);
  gboolean (*launch_graph) (LbDevice *device, gpointer stream, gpointer graph, GError **error);
  void (*free_graph) (LbDevice *device, gpointer graph);

  /* Optional: see compute/share.h. */
  gpointer (*share) (LbDevice *device, guint texture, GError **error);
  gboolean (*update_shared) (gpointer stream, gpointer shared, LbBuffer *source, LbRows rows,
                             GError **error);
  void (*unshare) (LbDevice *device, gpointer shared);
};

/* Devices live as long as the process. Takes a copy of @name. */
LbDevice *lb_device_new (const LbBackend *backend, const char *id, const char *name, guint64 memory,
                         LbDeviceTraits traits, gpointer state);

LbDevice *lb_cpu_device_new (void);
/* Each appends the devices it finds. A missing driver is no error, but where that leaves a card
 * idle, @advice gets a string that says why, and what would help. */
void lb_cuda_add_devices (GPtrArray *devices, GPtrArray *advice);
void lb_opencl_add_devices (GPtrArray *devices, GPtrArray *advice);
