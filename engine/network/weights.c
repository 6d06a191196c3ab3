#include "network/weights.h"

#include "core/file-errors.h"

static gboolean
load_layers (LbWeights *self, const char *path, LbDevice *device, GCancellable *cancellable,
             GError **error)
{
  g_autoptr (LbSafetensors) file = lb_safetensors_open (path, error);
  if (file == NULL)
    return lb_blame_reading (error, path);

  g_autoptr (LbPass) pass = lb_pass_new (device);
  LbLoader loader = { file, pass, self->tensors };
  lb_pass_begin (pass, cancellable);
  self->encoder = lb_encoder_load (&loader, &self->config);
  self->decoder = lb_decoder_load (&loader, &self->config);
  if (self->config.has_memory)
    {
      self->memory_encoder = lb_memory_encoder_load (&loader, &self->config);
      self->memory_attention = lb_memory_attention_load (&loader, &self->config);
    }
  if (loader.error == NULL)
    return lb_pass_finish (pass, error);

  g_propagate_error (error, loader.error);
  return lb_blame_reading (error, path);
}

LbWeights *
lb_weights_load (const char *folder, LbDevice *device, GCancellable *cancellable, GError **error)
{
  g_autofree char *config_path = g_build_filename (folder, LB_NETWORK_CONFIG_FILE, NULL);
  g_autofree char *path = g_build_filename (folder, LB_NETWORK_WEIGHTS_FILE, NULL);
  g_autoptr (LbWeights) self = g_new0 (LbWeights, 1);
  self->tensors = g_ptr_array_new_with_free_func ((GDestroyNotify) lb_tensor_free);
  if (!lb_network_config_read (&self->config, config_path, error))
    {
      lb_blame_reading (error, config_path);
      return NULL;
    }
  return load_layers (self, path, device, cancellable, error) ? g_steal_pointer (&self) : NULL;
}

void
lb_weights_free (LbWeights *self)
{
  g_free (self->encoder);
  g_free (self->memory_encoder);
  g_free (self->memory_attention);
  g_clear_pointer (&self->decoder, lb_decoder_free);
  g_ptr_array_unref (self->tensors);
  g_free (self);
}
