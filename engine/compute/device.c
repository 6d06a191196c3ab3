/* Finding devices. A driver is loaded only when one of its devices could be the answer. */
#include "compute/backend.h"
#include "compute/cards.h"
#include "config.h"

#include <glob.h>

/* To load a driver, open the card and close it again. */
#define GPU_START_SECONDS 0.4

G_DEFINE_FINAL_TYPE (LbDevice, lb_device, G_TYPE_OBJECT)

static void
lb_device_class_init (LbDeviceClass *klass)
{
}

static void
lb_device_init (LbDevice *self)
{
  pthread_mutex_init (&self->lock, NULL);
  pthread_mutex_init (&self->build_lock, NULL);
  self->programs = g_hash_table_new (NULL, NULL);
}

LbDevice *
lb_device_new (const LbBackend *backend, const char *id, const char *name, guint64 memory,
               LbDeviceTraits traits, gpointer state)
{
  LbDevice *self = g_object_new (LB_TYPE_DEVICE, NULL);
  self->backend = backend;
  self->id = g_strdup (id);
  self->name = g_strstrip (g_utf8_make_valid (name, -1));
  self->memory = memory;
  self->traits = traits;
  self->state = state;
  return self;
}

static void
add_cpu (GPtrArray *devices, GPtrArray *advice)
{
  g_ptr_array_add (devices, lb_cpu_device_new ());
}

static void
add_cuda (GPtrArray *devices, GPtrArray *advice)
{
#if LB_HAVE_CUDA
  lb_cuda_add_devices (devices, advice);
#else
  if (lb_has_card (LB_VENDOR_NVIDIA))
    g_ptr_array_add (advice,
                     g_strdup (_ ("CUDA is not used for the NVIDIA card: this build was made "
                                  "without it. Build again with nvcc on the path.")));
#endif
}

/* The devices of one driver. */
typedef struct
{
  const char *name;
  void (*add) (GPtrArray *devices, GPtrArray *advice);
  pthread_mutex_t lock;
  _Atomic gboolean is_loaded; /* or being loaded */
  gboolean is_lost;           /* in a fork; see lb_device_check_reachable() */
  GPtrArray *devices, *advice;
} Family;

static Family cuda = { "cuda", add_cuda, PTHREAD_MUTEX_INITIALIZER };
static Family opencl = { "opencl", lb_opencl_add_devices, PTHREAD_MUTEX_INITIALIZER };
static Family cpu = { "cpu", add_cpu, PTHREAD_MUTEX_INITIALIZER };
static Family *const families[] = { &cuda, &opencl, &cpu };

static GPtrArray *
members (Family *family)
{
  static GPtrArray none;
  if (family->is_lost)
    return &none;

  pthread_mutex_lock (&family->lock);
  if (family->devices == NULL)
    {
      GPtrArray *devices = g_ptr_array_new ();
      family->is_loaded = TRUE;
      family->add (devices, family->advice = g_ptr_array_new ());
      family->devices = devices;
    }
  pthread_mutex_unlock (&family->lock);
  return family->devices;
}

static gboolean
refuse_to_open (LbDevice *device, GError **error)
{
  return lb_device_check_reachable (device, error);
}

/* Runs in the child, where the threads that may have held these locks do not exist. */
static void
after_fork (void)
{
  static const LbBackend lost = { .open = refuse_to_open };
  for (gsize i = 0; i < G_N_ELEMENTS (families); i++)
    {
      Family *family = families[i];
      GPtrArray *devices = family->devices;
      pthread_mutex_init (&family->lock, NULL);
      family->is_lost = family != &cpu && family->is_loaded && (!devices || devices->len > 0);
      for (guint d = 0; devices != NULL && d < devices->len; d++)
        {
          LbDevice *device = devices->pdata[d];
          pthread_mutex_init (&device->lock, NULL);
          pthread_mutex_init (&device->build_lock, NULL);
          if (family->is_lost)
            {
              device->backend = &lost;
              device->is_open = FALSE;
              g_queue_init (&device->idle_streams);
            }
        }
    }
}

__attribute__ ((constructor)) static void
watch_forks (void)
{
  pthread_atfork (NULL, NULL, after_fork);
}

static const char *
why_lost (void)
{
  return _ ("Its driver was loaded before this process was forked, and cannot work in it. Start "
            "workers with “spawn”, or fork them before any device is listed or used.");
}

gboolean
lb_device_check_reachable (LbDevice *self, GError **error)
{
  return self->backend->open != refuse_to_open
         || lb_fail (error, LB_ERROR_DEVICE, "%s", why_lost ());
}

LbDevice *
lb_device_get_cpu (void)
{
  return members (&cpu)->pdata[0];
}

/* Listing OpenCL platforms can load a whole compiler, which is wasted where there is no GPU. */
static gboolean
has_gpu_node (void)
{
  glob_t found;
  gboolean any =
      glob ("/dev/{dri/renderD*,nvidiactl,kfd,dxg,mali*}", GLOB_BRACE, NULL, &found) == 0;
  globfree (&found);
  return any;
}

static LbDevice *
find_fastest (void)
{
  if (members (&cuda)->len > 0)
    return members (&cuda)->pdata[0];

  /* OpenCL on a processor is slower than our own vector kernels. GPUs are listed first. */
  if (has_gpu_node () && members (&opencl)->len > 0)
    {
      LbDevice *first = members (&opencl)->pdata[0];
      if (first->traits.is_gpu)
        return first;
    }
  return lb_device_get_cpu ();
}

LbDevice *
lb_device_choose (double seconds, double seconds_to_come)
{
  static _Atomic gint64 microseconds;
  microseconds += (gint64) (MIN (seconds, 1e6) * G_USEC_PER_SEC);
  gboolean is_due = (double) microseconds / G_USEC_PER_SEC + seconds_to_come > GPU_START_SECONDS;

  return is_due || cuda.is_loaded || opencl.is_loaded ? find_fastest () : lb_device_get_cpu ();
}

static int
rank (gconstpointer device)
{
  const LbDeviceTraits *traits = &(*(LbDevice *const *) device)->traits;
  return traits->is_gpu ? 0 : traits->is_host ? 1 : 2;
}

static int
compare_speed (gconstpointer a, gconstpointer b)
{
  return rank (a) - rank (b);
}

/**
 * lb_device_list:
 *
 * A forked process lacks the devices of any driver that its parent had loaded.
 *
 * Returns: (transfer container) (element-type LbDevice): every device, the fastest first
 */
GPtrArray *
lb_device_list (void)
{
  GPtrArray *all = g_ptr_array_new ();
  for (gsize i = 0; i < G_N_ELEMENTS (families); i++)
    g_ptr_array_extend (all, members (families[i]), NULL, NULL);
  g_ptr_array_sort (all, compare_speed);
  return all;
}

char **
lb_device_explain_unused (void)
{
  /* With a card at work through CUDA, a driver for the processor's own graphics gains nothing. */
  Family *const asked[] = { &cuda, members (&cuda)->len > 0 ? NULL : &opencl };
  g_autoptr (GStrvBuilder) all = g_strv_builder_new ();
  for (gsize i = 0; i < G_N_ELEMENTS (asked) && asked[i] != NULL; i++)
    {
      members (asked[i]);
      for (guint a = 0; !asked[i]->is_lost && a < asked[i]->advice->len; a++)
        g_strv_builder_add (all, asked[i]->advice->pdata[a]);
    }
  return g_strv_builder_end (all);
}

static void
explain_missing (const char *id, const Family *family, GError **error)
{
  if (family->is_lost)
    lb_fail (error, LB_ERROR_NO_DEVICE, _ ("There is no device “%s”. %s"), id, why_lost ());
  else if (family == &cuda && !LB_HAVE_CUDA)
    lb_fail (error, LB_ERROR_NO_DEVICE,
             _ ("There is no device “%s”: this build has no CUDA, as it was made without nvcc"),
             id);
  else if (family->devices->len > 0)
    lb_fail (error, LB_ERROR_NO_DEVICE, _ ("There is no device “%s”: the last of its kind is “%s”"),
             id, lb_device_get_id (family->devices->pdata[family->devices->len - 1]));
  else if (family->advice->len > 0)
    lb_fail (error, LB_ERROR_NO_DEVICE, _ ("There is no device “%s”. %s"), id,
             (const char *) family->advice->pdata[0]);
  else if (family == &cuda)
    lb_fail (error, LB_ERROR_NO_DEVICE,
             _ ("There is no device “%s”: no NVIDIA GPU with a working CUDA driver was found"), id);
  else
    lb_fail (error, LB_ERROR_NO_DEVICE, _ ("There is no device “%s”: no OpenCL driver offers one"),
             id);
}

/**
 * lb_device_find:
 * @id: "auto" for the fastest, "cpu", "opencl[:N]" or "cuda[:N]"
 * @error: where to put a failure
 *
 * Returns: (transfer none): the device, which lives as long as the process
 */
LbDevice *
lb_device_find (const char *id, GError **error)
{
  g_return_val_if_fail (id != NULL, NULL);
  if (g_str_equal (id, "auto"))
    return find_fastest ();

  for (gsize i = 0; i < G_N_ELEMENTS (families); i++)
    {
      if (!g_str_has_prefix (id, families[i]->name))
        continue;
      const char *rest = id + strlen (families[i]->name);
      guint64 index = 0;
      if (*rest != '\0'
          && (*rest != ':'
              || !g_ascii_string_to_unsigned (rest + 1, 10, 0, G_MAXINT, &index, NULL)))
        break;

      GPtrArray *devices = members (families[i]);
      if (index < devices->len)
        return devices->pdata[index];
      explain_missing (id, families[i], error);
      return NULL;
    }

  lb_fail (error, LB_ERROR_INVALID,
           _ ("“%s” is not a device: use auto, cpu, opencl[:N] or cuda[:N]"), id);
  return NULL;
}

const char *
lb_device_get_id (LbDevice *self)
{
  return self->id;
}

const char *
lb_device_get_name (LbDevice *self)
{
  return self->name;
}

/**
 * lb_device_get_memory:
 * @self: a device
 *
 * Returns: its memory in bytes
 */
guint64
lb_device_get_memory (LbDevice *self)
{
  return self->memory;
}
