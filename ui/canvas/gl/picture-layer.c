#include "picture-layer.h"

#include "core/statistics.h"
#include "downsample.h"

/* Four blended texels of this size or more show no aliasing. */
#define LEAST_TEXEL_SIZE 0.66

typedef float Tint[3];

struct _LbPictureLayer
{
  LbImage *image;
  int first_channel, n_channels;
  LbClipmap clipmap;
  gboolean has_drafts;
  GLuint texture;
  GLuint program;
  char *defines; /* that it was built with */
};

static const struct
{
  GLenum one, four, type;
  const char *sampler;
} formats[] = {
  [LB_SAMPLE_UINT8] = { GL_R8UI, GL_RGBA8UI, GL_UNSIGNED_BYTE, "usampler2DArray" },
  [LB_SAMPLE_INT8] = { GL_R8I, GL_RGBA8I, GL_BYTE, "isampler2DArray" },
  [LB_SAMPLE_UINT16] = { GL_R16UI, GL_RGBA16UI, GL_UNSIGNED_SHORT, "usampler2DArray" },
  [LB_SAMPLE_INT16] = { GL_R16I, GL_RGBA16I, GL_SHORT, "isampler2DArray" },
  [LB_SAMPLE_UINT32] = { GL_R32UI, GL_RGBA32UI, GL_UNSIGNED_INT, "usampler2DArray" },
  [LB_SAMPLE_INT32] = { GL_R32I, GL_RGBA32I, GL_INT, "isampler2DArray" },
  [LB_SAMPLE_FLOAT32] = { GL_R32F, GL_RGBA32F, GL_FLOAT, "sampler2DArray" },
};

LbPictureLayer *
lb_picture_layer_new (void)
{
  return g_new0 (LbPictureLayer, 1);
}

static void
forget_image (LbPictureLayer *self)
{
  g_clear_pointer (&self->image, lb_image_unref);
  lb_clipmap_clear (&self->clipmap);
  lb_texture_clear (&self->texture);
}

void
lb_picture_layer_free (LbPictureLayer *self)
{
  forget_image (self);
  glDeleteProgram (self->program);
  g_free (self->defines);
  g_free (self);
}

static LbSampleType
sample_type (const LbPictureLayer *self)
{
  return lb_texel_sample_type (self->image->info.type);
}

static int
count_layers (const LbPictureLayer *self)
{
  return LB_CEIL_DIV (self->n_channels, 4);
}

static LbTexelFormat
texel_format (const LbPictureLayer *self)
{
  LbSampleType type = sample_type (self);
  gboolean is_float = lb_sample_is_float (type);
  if (self->n_channels == 1)
    return (LbTexelFormat){ formats[type].one, is_float ? GL_RED : GL_RED_INTEGER,
                            formats[type].type };
  return (LbTexelFormat){ formats[type].four, is_float ? GL_RGBA : GL_RGBA_INTEGER,
                          formats[type].type };
}

static void
upload_block (LbPictureLayer *self, LbBlock *block, gboolean is_draft, guint8 *scratch)
{
  const LbClipmap *clipmap = &self->clipmap;
  LbTexelFormat format = texel_format (self);
  LbBox texels = lb_clipmap_block_texels (clipmap, block);
  gsize sample_size = lb_sample_size (sample_type (self));
  int components = self->n_channels == 1 ? 1 : 4;

  for (int i = 0; i < self->n_channels; i++)
    lb_downsample_image (clipmap, texels, self->image, self->first_channel + i, is_draft,
                         components, scratch + (i / 4 * 4 * LB_BLOCK_TEXELS + i % 4) * sample_size);
  glTexSubImage3D (GL_TEXTURE_2D_ARRAY, 0, lb_clipmap_slot_origin (clipmap, block, 0),
                   lb_clipmap_slot_origin (clipmap, block, 1), 0, LB_BLOCK_SIDE, LB_BLOCK_SIDE,
                   count_layers (self), format.format, format.type, scratch);
  block->state = is_draft ? LB_BLOCK_DRAFT : LB_BLOCK_READY;
}

static LbBox
upload_blocks (LbPictureLayer *self, gint64 deadline)
{
  const LbClipmap *clipmap = &self->clipmap;
  gboolean is_reduced = clipmap->step[0] > 1 || clipmap->step[1] > 1;
  g_autofree guint8 *scratch = NULL;
  LbBox changed = { 0 };

  glBindTexture (GL_TEXTURE_2D_ARRAY, self->texture);
  for (int i = 0; i < lb_clipmap_count (clipmap); i++)
    {
      LbBlock *block = lb_clipmap_nth (clipmap, i);
      if (block->state == LB_BLOCK_READY)
        continue;

      /* The first is never late, so every call makes progress. */
      gboolean is_late = is_reduced && scratch != NULL && g_get_monotonic_time () > deadline;
      self->has_drafts |= is_late;
      if (is_late && block->state == LB_BLOCK_DRAFT)
        continue;

      if (scratch == NULL)
        scratch = g_malloc0 (LB_BLOCK_TEXELS * LB_MAX_SHOWN_CHANNELS * sizeof (float));
      upload_block (self, block, is_late, scratch);
      changed = lb_box_union (changed, lb_clipmap_block_texels (clipmap, block));
    }
  if (lb_box_is_empty (changed))
    return changed;
  return lb_clipmap_to_pixels (clipmap, lb_box_grow (changed, 1, clipmap->texels));
}

LbBox
lb_picture_layer_update (LbPictureLayer *self, const LbViewport *viewport, LbImage *image,
                         int channel, gint64 deadline)
{
  self->has_drafts = FALSE;
  if (image == NULL)
    {
      forget_image (self);
      return (LbBox){ 0 };
    }

  gboolean shows_all = channel == LB_ALL_CHANNELS || channel >= image->info.channels;
  int first_channel = shows_all ? 0 : channel;
  int n_channels = shows_all ? MIN (image->info.channels, LB_MAX_SHOWN_CHANNELS) : 1;
  if (image != self->image || first_channel != self->first_channel
      || n_channels != self->n_channels)
    {
      forget_image (self);
      self->image = lb_image_ref (image);
      self->first_channel = first_channel;
      self->n_channels = n_channels;
    }

  if (lb_clipmap_place (&self->clipmap, viewport, LEAST_TEXEL_SIZE))
    {
      lb_texture_clear (&self->texture);
      self->texture = lb_texture_new (texel_format (self), self->clipmap.slots[0] * LB_BLOCK_SIDE,
                                      self->clipmap.slots[1] * LB_BLOCK_SIDE, count_layers (self));
    }
  return upload_blocks (self, deadline);
}

gboolean
lb_picture_layer_has_drafts (const LbPictureLayer *self)
{
  return self->has_drafts;
}

static void
bind_tints (const LbPictureLayer *self)
{
  static const Tint grey[] = { { 1, 1, 1 } };
  static const Tint color[] = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } };
  /* Green and magenta come first: the colour-blind tell them apart, and together they are white. */
  static const Tint composite[LB_MAX_SHOWN_CHANNELS] = { { 0, 1, 0 },    { 1, 0, 1 },
                                                         { 0, 0.5f, 1 }, { 1, 0.7f, 0 },
                                                         { 1, 0.1f, 0 }, { 0, 0.8f, 0.7f },
                                                         { 0.5f, 0, 1 }, { 0.5f, 0.5f, 0.5f } };

  gboolean is_color = self->n_channels == 3 && self->image->info.display.is_color;
  const Tint *chosen = self->n_channels == 1 ? grey : is_color ? color : composite;
  Tint tints[LB_MAX_SHOWN_CHANNELS] = { 0 };
  memcpy (tints, chosen, self->n_channels * sizeof (Tint));
  glUniformMatrix4x3fv (lb_uniform ("tints"), count_layers (self), GL_FALSE, tints[0]);
}

static void
bind_contrast (const LbPictureLayer *self, LbContrast contrast)
{
  float black[LB_MAX_SHOWN_CHANNELS] = { 0 }, gain[LB_MAX_SHOWN_CHANNELS] = { 0 };
  for (int i = 0; i < self->n_channels; i++)
    {
      LbRange range = lb_contrast_for_channel (contrast, i);
      double slope = 1 / (range.high - range.low);
      black[i] = CLAMP (range.low, -G_MAXFLOAT, G_MAXFLOAT);
      gain[i] = CLAMP (slope, -1e30, 1e30);
    }
  glUniform4fv (lb_uniform ("black"), count_layers (self), black);
  glUniform4fv (lb_uniform ("gain"), count_layers (self), gain);
  glUniform1i (lb_uniform ("inverted"), contrast.inverted);
}

static gboolean
use_program (LbPictureLayer *self, GError **error)
{
  g_autofree char *defines =
      g_strdup_printf ("#define SAMPLER %s\n#define LAYERS %d\n",
                       formats[sample_type (self)].sampler, count_layers (self));
  if (self->program == 0 || !g_str_equal (defines, self->defines))
    {
      glDeleteProgram (self->program);
      self->program = lb_program_new (defines, "blocks.vert", "clipmap.glsl picture.frag", error);
      g_free (self->defines);
      self->defines = g_steal_pointer (&defines);
    }
  glUseProgram (self->program);
  return self->program != 0;
}

gboolean
lb_picture_layer_draw (LbPictureLayer *self, LbContrast contrast, GError **error)
{
  if (self->image == NULL)
    return TRUE;
  if (!use_program (self, error))
    return FALSE;

  bind_contrast (self, contrast);
  bind_tints (self);
  glBindTexture (GL_TEXTURE_2D_ARRAY, self->texture);
  lb_clipmap_bind (&self->clipmap);
  lb_clipmap_draw_window (&self->clipmap);
  return TRUE;
}

const char *
lb_picture_layer_get_sampler (const LbPictureLayer *self)
{
  return formats[sample_type (self)].sampler;
}

void
lb_picture_layer_draw_values (const LbPictureLayer *self, LbBox pixels)
{
  const int *step = self->clipmap.step;
  int left = pixels.x / step[0], top = pixels.y / step[1];
  LbBox texels = { left,
                   top,
                   0,
                   LB_CEIL_DIV (pixels.x + pixels.width, step[0]) - left,
                   LB_CEIL_DIV (pixels.y + pixels.height, step[1]) - top,
                   1 };
  texels = lb_box_intersect (texels, lb_clipmap_window_texels (&self->clipmap));
  glBindTexture (GL_TEXTURE_2D_ARRAY, self->texture);
  lb_clipmap_bind (&self->clipmap);
  lb_clipmap_draw (&self->clipmap, &texels, !lb_box_is_empty (texels));
}
