#include "swatches.h"

/* These two are also in swatches.glsl. */
#define ROW_BITS 8
#define HASH_FACTOR 2654435761u

#define TEXTURE_UNIT 2

void
lb_swatch_table_clear (LbSwatchTable *self)
{
  g_clear_pointer (&self->source, g_array_unref);
  lb_texture_clear (&self->texture);
}

void
lb_swatch_table_update (LbSwatchTable *self, GArray *swatches)
{
  if (swatches == self->source)
    return;

  lb_swatch_table_clear (self);
  self->source = g_array_ref (swatches);

  /* A quarter full at most, so searches are short. Objects beyond that get the default colour. */
  guint most_bits = ROW_BITS + g_bit_storage (lb_gl_max_texture_size ()) - 1;
  self->bits = CLAMP (g_bit_storage (swatches->len) + 2, ROW_BITS, most_bits);
  guint size = 1u << self->bits;

  g_autofree LbSwatch *table = g_new0 (LbSwatch, size);
  for (guint i = 0; i < MIN (swatches->len, size / 4); i++)
    {
      LbSwatch swatch = g_array_index (swatches, LbSwatch, i);
      guint slot = swatch.label * HASH_FACTOR >> (32 - self->bits);
      while (table[slot].label != 0)
        slot = (slot + 1) % size;
      table[slot] = swatch;
    }

  LbTexelFormat format = { GL_RG32UI, GL_RG_INTEGER, GL_UNSIGNED_INT };
  self->texture = lb_texture_new (format, 1 << ROW_BITS, size >> ROW_BITS, 0);
  glTexSubImage2D (GL_TEXTURE_2D, 0, 0, 0, 1 << ROW_BITS, size >> ROW_BITS, format.format,
                   format.type, table);
}

void
lb_swatch_table_bind (const LbSwatchTable *self, LbColor default_color)
{
  lb_texture_bind (self->texture, TEXTURE_UNIT, "swatches");
  glUniform1ui (lb_uniform ("swatch_bits"), self->bits);
  glUniform1ui (lb_uniform ("default_swatch"), LB_OPAQUE (default_color));
}
