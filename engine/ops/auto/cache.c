#include "ops/auto/cache.h"

#define SAMPLES_KEY "lb-auto-samples"
#define CLIPPING_KEY "lb-auto-clipping"
/* An overview, a closer crop, and one for a removal: up to 9 MB each, and on a GPU their samples.
 */
#define MOST_CROPS 3

/* A run that was cancelled may still be ending while the next begins. */
G_LOCK_DEFINE_STATIC (caches);

void
lb_auto_cache_find_clipping (GObject *cache, const LbImage *image, LbAutoClipping *clipping)
{
  gsize bytes = image->info.channels * sizeof *clipping;

  G_LOCK (caches);
  const LbAutoClipping *kept = cache != NULL ? g_object_get_data (cache, CLIPPING_KEY) : NULL;
  if (kept != NULL)
    memcpy (clipping, kept, bytes);
  else
    lb_auto_find_clipping (image, clipping);
  if (kept == NULL && cache != NULL)
    g_object_set_data_full (cache, CLIPPING_KEY, g_memdup2 (clipping, bytes), g_free);
  G_UNLOCK (caches);
}

void
lb_auto_samples_free (LbAutoSamples *self)
{
  LbBuffer *buffers[] = { self->raw_colors, self->colors, self->color_memory,
                          self->gradient_memory };

  for (gsize i = 0; i < G_N_ELEMENTS (buffers); i++)
    g_clear_pointer (&buffers[i], lb_buffer_unref);
  for (int partition = 0; partition < LB_AUTO_PARTITIONS; partition++)
    for (int band = 0; band < LB_AUTO_MOST_BANDS; band++)
      lb_auto_growth_clear (&self->growths[partition][band]);
  lb_auto_sampler_clear (&self->sampler);
  lb_image_unref (self->image);
  g_free (self);
}

static gboolean
suits (gconstpointer kept, gconstpointer sought)
{
  const LbAutoSamples *samples = kept;
  const LbAutoSampling *sampling = sought;

  /* The grid's other fields follow from these. */
  return samples->image == sampling->image && samples->device == sampling->device
         && memcmp (&samples->grid, sampling->grid, G_STRUCT_OFFSET (LbAutoGrid, size)) == 0
         && lb_auto_sampler_suits (&samples->sampler, sampling->clipping, sampling->prompt_pixels);
}

LbAutoSamples *
lb_auto_cache_take (GObject *cache, const LbAutoSampling *sampling)
{
  LbAutoSamples *samples = NULL;
  guint index;

  G_LOCK (caches);
  GPtrArray *kept = cache != NULL ? g_object_get_data (cache, SAMPLES_KEY) : NULL;
  if (kept != NULL && g_ptr_array_find_with_equal_func (kept, sampling, suits, &index))
    samples = g_ptr_array_steal_index (kept, index);
  G_UNLOCK (caches);
  if (samples != NULL)
    return samples;

  samples = g_new (LbAutoSamples, 1);
  *samples = (LbAutoSamples){ lb_image_ref (sampling->image), sampling->device, *sampling->grid };
  lb_auto_sampler_init (&samples->sampler, sampling->image, sampling->clipping,
                        lb_auto_grid_box (sampling->grid), sampling->prompt_pixels);
  return samples;
}

void
lb_auto_cache_put (GObject *cache, LbAutoSamples *samples)
{
  G_LOCK (caches);
  GPtrArray *kept = g_object_get_data (cache, SAMPLES_KEY);
  if (kept == NULL)
    {
      kept = g_ptr_array_new_with_free_func ((GDestroyNotify) lb_auto_samples_free);
      g_object_set_data_full (cache, SAMPLES_KEY, kept, (GDestroyNotify) g_ptr_array_unref);
    }
  if (kept->len == MOST_CROPS)
    g_ptr_array_remove_index (kept, 0);
  g_ptr_array_add (kept, samples);
  G_UNLOCK (caches);
}
