/* Finding devices. A driver is loaded only when one of its devices could be the answer. */
#include "compute/backend.h"

#include <glob.h>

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
add_cpu (GPtrArray *devices)
{
  g_ptr_array_add (devices, lb_cpu_device_new ());
}

static void
add_cuda (GPtrArray *devices)
{
#if LB_HAVE_CUDA
  lb_cuda_add_devices (devices);
#endif
}

typedef struct
{
  const char *name;
  void (*add) (GPtrArray *devices);
  pthread_mutex_t lock;
  GPtrArray *devices;
} Family;

static Family cuda = { "cuda", add_cuda, PTHREAD_MUTEX_INITIALIZER };
static Family opencl = { "opencl", lb_opencl_add_devices, PTHREAD_MUTEX_INITIALIZER };
static Family cpu = { "cpu", add_cpu, PTHREAD_MUTEX_INITIALIZER };
static Family *const families[] = { &cuda, &opencl, &cpu };

static GPtrArray *
members (Family *family)
{
  pthread_mutex_lock (&family->lock);
  if (family->devices == NULL)
    family->add (family->devices = g_ptr_array_new ());
  pthread_mutex_unlock (&family->lock);
  return family->devices;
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

static void
explain_missing (const char *id, const Family *family, GError **error)
{
  if (family == &cuda && !LB_HAVE_CUDA)
    lb_fail (error, LB_ERROR_NO_DEVICE,
             _ ("There is no device “%s”: this build has no CUDA, as nvcc was not found"), id);
  else if (family->devices->len > 0)
    lb_fail (error, LB_ERROR_NO_DEVICE, _ ("There is no device “%s”: the last of its kind is “%s”"),
             id, lb_device_get_id (family->devices->pdata[family->devices->len - 1]));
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
