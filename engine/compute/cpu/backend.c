/* The CPU as a device. Every call has finished when it returns. */
#include "compute/backend.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "cpu/entry.h"

#include <setjmp.h>
#include <stdio.h>
#include <unistd.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#define ITEMS_IN_PIECE 8192
#define BYTES_IN_PIECE (1 << 20)

extern const LbCpuKernel *const __start_lb_cpu_kernels[], *const __stop_lb_cpu_kernels[];

static const char *const level_names[] = { "baseline", "AVX2", "AVX-512" };

/* LEVELBRUSH_CPU=baseline or avx2 lowers it, so that one machine tests them all. */
static LbCpuLevel
best_level (void)
{
  LbCpuLevel level = LB_CPU_BASELINE;
#ifdef __x86_64__
  if (__builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma")
      && __builtin_cpu_supports ("bmi2"))
    level = LB_CPU_AVX2;
  if (level == LB_CPU_AVX2 && __builtin_cpu_supports ("avx512vl")
      && __builtin_cpu_supports ("avx512bw") && __builtin_cpu_supports ("avx512dq"))
    level = LB_CPU_AVX512;
#endif
  const char *cap = g_getenv ("LEVELBRUSH_CPU");
  for (LbCpuLevel lower = 0; cap != NULL && lower < level; lower++)
    if (g_ascii_strcasecmp (cap, level_names[lower]) == 0)
      return lower;
  return level;
}

/* A kernel cannot fail, so one that gets no scratch is left by a jump. It holds nothing to free. */
static _Thread_local struct
{
  jmp_buf exit;
  GError *error;
} shortage;

void *
lb_cpu_scratch (size_t size)
{
  static GPrivate owner = G_PRIVATE_INIT (lb_pixels_free);
  static _Thread_local gsize capacity;
  if (size > capacity)
    {
      gpointer memory = lb_pixels_alloc (size, &shortage.error);
      if (memory == NULL)
        longjmp (shortage.exit, 1);
      g_private_replace (&owner, memory);
      capacity = size;
    }
  return g_private_get (&owner);
}

static gboolean
cpu_open (LbDevice *device, GError **error)
{
  return TRUE;
}

static guint64
cpu_free_memory (LbDevice *device)
{
  return device->memory;
}

/* A stream is just the instruction set that its kernels use. */
static gpointer
cpu_new_stream (LbDevice *device, GError **error)
{
  return g_memdup2 (&(LbCpuLevel){ best_level () }, sizeof (LbCpuLevel));
}

static void
cpu_free_stream (LbDevice *device, gpointer stream)
{
  g_free (stream);
}

static gboolean
cpu_allocate (LbBuffer *buffer, GError **error)
{
  buffer->handle = buffer->host = lb_pixels_alloc_unset (buffer->size, error);
  return buffer->host != NULL;
}

static void
cpu_release (LbBuffer *buffer)
{
  lb_pixels_free (buffer->host);
}

typedef struct
{
  guint8 *to;
  const guint8 *from;
} Span;

static void
copy_span (gpointer data, gsize begin, gsize end)
{
  Span *span = data;
  memcpy (span->to + begin, span->from + begin, end - begin);
}

static gboolean
copy_rows (guint8 *to, gsize to_pitch, const guint8 *from, gsize from_pitch, LbRows rows)
{
  if (to == from && to_pitch == from_pitch)
    return TRUE;
  for (gsize row = 0; row < rows.rows; row++)
    lb_parallel_for (rows.row_bytes, BYTES_IN_PIECE, copy_span,
                     &(Span){ to + row * to_pitch, from + row * from_pitch });
  return TRUE;
}

static gboolean
cpu_write (gpointer stream, LbBuffer *buffer, LbRows rows, gconstpointer host, gboolean block,
           GError **error)
{
  return copy_rows ((guint8 *) buffer->host + rows.offset, rows.pitch, host, rows.host_pitch, rows);
}

static gboolean
cpu_read (gpointer stream, LbBuffer *buffer, LbRows rows, gpointer host, gboolean block,
          GError **error)
{
  return copy_rows (host, rows.host_pitch, (guint8 *) buffer->host + rows.offset, rows.pitch, rows);
}

static gboolean
cpu_copy (gpointer stream, LbBuffer *to, gsize to_offset, LbBuffer *from, gsize from_offset,
          gsize size, GError **error)
{
  return copy_rows ((guint8 *) to->host + to_offset, size, (guint8 *) from->host + from_offset,
                    size, (LbRows){ .row_bytes = size, .rows = 1 });
}

static gpointer
cpu_build (LbDevice *device, const LbProgram *program, GError **error)
{
  return (gpointer) program;
}

static gpointer
cpu_new_kernel (LbDevice *device, gpointer stream, gpointer built, const char *name, GError **error)
{
  const char *program = ((const LbProgram *) built)->name;
  for (const LbCpuKernel *const *entry = __start_lb_cpu_kernels; entry < __stop_lb_cpu_kernels;
       entry++)
    if ((*entry)->level == *(LbCpuLevel *) stream && g_str_equal ((*entry)->name, name)
        && g_str_equal ((*entry)->program, program))
      return (gpointer) *entry;

  lb_fail (error, LB_ERROR_DEVICE, "%s has no CPU kernel %s", program, name);
  return NULL;
}

typedef struct
{
  const LbCpuKernel *kernel;
  const LbLaunch *launch;
  void *buffers[LB_MAX_KERNEL_BUFFERS];
  GError *error;
} Call;

static void
run_rows (const Call *call, gsize begin, gsize end)
{
  LbExtent extent = call->launch->extent;
  while (begin < end)
    {
      gsize row = begin / extent.width;
      int first = (int) (begin % extent.width);
      int count = (int) MIN (end - begin, (gsize) (extent.width - first));
      call->kernel->run_row (call->buffers, call->launch->params, first, first + count,
                             (int) (row % extent.height), (int) (row / extent.height));
      begin += count;
    }
}

static void
run_items (gpointer data, gsize begin, gsize end)
{
#ifdef __x86_64__
  /* Phi's plateau decays through the denormals, each of which would stall for some 150 cycles. */
  const guint flush_denormals = 0x8040, saved = _mm_getcsr ();
  _mm_setcsr (saved | flush_denormals);
#endif
  Call *call = data;
  if (setjmp (shortage.exit) == 0)
    run_rows (call, begin, end);
  else if (g_atomic_pointer_compare_and_exchange (&call->error, NULL, shortage.error))
    shortage.error = NULL;
  else
    g_clear_error (&shortage.error);
#ifdef __x86_64__
  _mm_setcsr (saved);
#endif
}

static gboolean
cpu_launch (LbDevice *device, gpointer stream, const LbDispatch *dispatch, GError **error)
{
  Call call = { dispatch->kernel, dispatch->launch };
  g_assert (call.kernel->n_buffers == dispatch->n_buffers);
  g_assert (call.kernel->params_size == call.launch->params_size);
  for (int i = 0; i < dispatch->n_buffers; i++)
    call.buffers[i] = call.launch->buffers[i]->host;

  /* Pieces of whole rows keep vector loops long; a small launch is still shared out. */
  gsize count = lb_extent_count (call.launch->extent), width = call.launch->extent.width;
  gsize grain = CLAMP (count / 16, 256, ITEMS_IN_PIECE);
  if (width <= ITEMS_IN_PIECE && count > width)
    grain = LB_CEIL_DIV (grain, width) * width;
  lb_parallel_for (count, call.kernel->is_task ? 1 : grain, run_items, &call);
  if (call.error != NULL)
    g_propagate_error (error, call.error);
  return call.error == NULL;
}

static gboolean
cpu_wait (LbDevice *device, gpointer stream, GError **error)
{
  return TRUE;
}

static const LbBackend backend = {
  .open = cpu_open,
  .free_memory = cpu_free_memory,
  .new_stream = cpu_new_stream,
  .free_stream = cpu_free_stream,
  .allocate = cpu_allocate,
  .release = cpu_release,
  .write = cpu_write,
  .read = cpu_read,
  .copy = cpu_copy,
  .build = cpu_build,
  .new_kernel = cpu_new_kernel,
  .launch = cpu_launch,
  .wait = cpu_wait,
  .products = &lb_cpu_products,
};

static char *
processor_name (void)
{
  char line[256];
  char *name = NULL;
  FILE *info = fopen ("/proc/cpuinfo", "re");
  while (info != NULL && name == NULL && fgets (line, sizeof line, info))
    if (g_str_has_prefix (line, "model name") && strchr (line, ':'))
      name = g_strdup (g_strstrip (strchr (line, ':') + 1));
  if (info != NULL)
    fclose (info);
  return name ? name : g_strdup ("CPU");
}

LbDevice *
lb_cpu_device_new (void)
{
  g_autofree char *processor = processor_name ();
  g_autofree char *name = g_strdup_printf ("%s (%s)", processor, level_names[best_level ()]);
  guint64 memory = (guint64) sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE);
  LbDeviceTraits traits = { .is_host = TRUE,
                            .compute_units = (int) g_get_num_processors (),
                            .max_buffer_size = G_MAXUINT64 };
  return lb_device_new (&backend, "cpu", name, memory, traits, NULL);
}
