#include "tint-layer.h"

#include "downsample.h"

#define RANGE_OPACITY 0.45
#define PHI_OPACITY 0.7

typedef struct
{
  GLuint id;
  const char *sampler; /* that it was built for */
} Program;

struct _LbTintLayer
{
  LbPictureLayer *second;
  Program second_program, range_program, phi_program;

  /* All of phi that is in sight: the contour's own texture has it only near the outline. */
  LbClipmap clipmap;
  GLuint phi_texture;
  LbTileMap *last_phi;
};

LbTintLayer *
lb_tint_layer_new (void)
{
  LbTintLayer *self = g_new0 (LbTintLayer, 1);
  self->second = lb_picture_layer_new ();
  return self;
}

static void
forget_phi (LbTintLayer *self)
{
  lb_clipmap_clear (&self->clipmap);
  lb_texture_clear (&self->phi_texture);
  g_clear_pointer (&self->last_phi, lb_tile_map_unref);
}

void
lb_tint_layer_free (LbTintLayer *self)
{
  forget_phi (self);
  lb_picture_layer_free (self->second);
  glDeleteProgram (self->second_program.id);
  glDeleteProgram (self->range_program.id);
  glDeleteProgram (self->phi_program.id);
  g_free (self);
}

static gboolean
has_same_tiles (const LbTileMap *a, const LbTileMap *b)
{
  return lb_extent_equal (a->extent, b->extent) && a->fill.label == b->fill.label
         && memcmp (a->tiles, b->tiles, a->n_tiles * sizeof (LbCell *)) == 0;
}

/* Returns whether anything changed. */
static gboolean
update_phi (LbTintLayer *self, const LbViewport *viewport, const LbTileMap *phi)
{
  LbClipmap *clipmap = &self->clipmap;
  if (phi == NULL)
    {
      gboolean had_phi = self->last_phi != NULL;
      forget_phi (self);
      return had_phi;
    }

  if (lb_clipmap_place (clipmap, viewport, viewport->density))
    {
      lb_texture_clear (&self->phi_texture);
      self->phi_texture = lb_texture_new (LB_TEXELS_PHI, clipmap->slots[0] * LB_BLOCK_SIDE,
                                          clipmap->slots[1] * LB_BLOCK_SIDE, 1);
    }
  if (self->last_phi == NULL || !has_same_tiles (self->last_phi, phi))
    {
      g_clear_pointer (&self->last_phi, lb_tile_map_unref);
      self->last_phi = lb_tile_map_copy (phi);
      lb_clipmap_invalidate (clipmap);
    }

  gboolean has_changed = FALSE;
  glBindTexture (GL_TEXTURE_2D_ARRAY, self->phi_texture);
  for (int i = 0; i < lb_clipmap_count (clipmap); i++)
    {
      LbBlock *block = lb_clipmap_nth (clipmap, i);
      if (block->state == LB_BLOCK_READY)
        continue;
      LbCell cells[LB_BLOCK_TEXELS] = { 0 };
      lb_downsample_map (clipmap, lb_clipmap_block_texels (clipmap, block), phi, FALSE, cells);
      glTexSubImage3D (GL_TEXTURE_2D_ARRAY, 0, lb_clipmap_slot_origin (clipmap, block, 0),
                       lb_clipmap_slot_origin (clipmap, block, 1), 0, LB_BLOCK_SIDE, LB_BLOCK_SIDE,
                       1, GL_RED, GL_FLOAT, cells);
      block->state = LB_BLOCK_READY;
      has_changed = TRUE;
    }
  return has_changed;
}

LbBox
lb_tint_layer_update (LbTintLayer *self, const LbViewport *viewport, const LbTints *tints,
                      gint64 deadline)
{
  LbBox changed =
      lb_picture_layer_update (self->second, viewport, tints->second.image, 0, deadline);
  return update_phi (self, viewport, tints->phi) ? lb_viewport_visible (viewport) : changed;
}

gboolean
lb_tint_layer_has_drafts (const LbTintLayer *self)
{
  return lb_picture_layer_has_drafts (self->second);
}

static gboolean
use_program (Program *program, const char *kind, const char *sampler, LbRange range, double opacity,
             GError **error)
{
  if (program->id == 0 || !g_str_equal (sampler, program->sampler))
    {
      g_autofree char *defines =
          g_strdup_printf ("#define %s\n#define SAMPLER %s\n", kind, sampler);
      glDeleteProgram (program->id);
      *program =
          (Program){ lb_program_new (defines, "blocks.vert", "clipmap.glsl tint.frag", error),
                     sampler };
    }
  if (program->id == 0)
    return FALSE;

  glUseProgram (program->id);
  glUniform1f (lb_uniform ("low"), CLAMP (range.low, -G_MAXFLOAT, G_MAXFLOAT));
  glUniform1f (lb_uniform ("high"), CLAMP (range.high, -G_MAXFLOAT, G_MAXFLOAT));
  glUniform1f (lb_uniform ("opacity"), opacity);
  return TRUE;
}

static gboolean
draw_second (LbTintLayer *self, const LbViewport *viewport, const LbSecondImage *second,
             GError **error)
{
  if (!use_program (&self->second_program, "TINT_SECOND",
                    lb_picture_layer_get_sampler (self->second), second->range, second->opacity,
                    error))
    return FALSE;
  glUniform1i (lb_uniform ("color_map"), second->colors);
  lb_picture_layer_draw_values (self->second, lb_viewport_visible (viewport));
  return TRUE;
}

static gboolean
draw_range (LbTintLayer *self, const LbPictureLayer *picture, LbRange range, LbBox pixels,
            GError **error)
{
  if (!use_program (&self->range_program, "TINT_RANGE", lb_picture_layer_get_sampler (picture),
                    range, RANGE_OPACITY, error))
    return FALSE;
  lb_picture_layer_draw_values (picture, pixels);
  return TRUE;
}

static gboolean
draw_phi (LbTintLayer *self, double height, GError **error)
{
  if (!use_program (&self->phi_program, "TINT_PHI", "sampler2DArray", (LbRange){ -height, height },
                    PHI_OPACITY, error))
    return FALSE;
  glBindTexture (GL_TEXTURE_2D_ARRAY, self->phi_texture);
  lb_clipmap_bind (&self->clipmap);
  lb_clipmap_draw_window (&self->clipmap);
  return TRUE;
}

gboolean
lb_tint_layer_draw (LbTintLayer *self, const LbViewport *viewport, const LbTints *tints,
                    const LbPictureLayer *picture, GError **error)
{
  LbBox marked = lb_viewport_box_on_slice (viewport, tints->range_box);
  return (tints->second.image == NULL || draw_second (self, viewport, &tints->second, error))
         && (tints->phi == NULL || draw_phi (self, tints->phi_height, error))
         && (lb_box_is_empty (marked) || draw_range (self, picture, tints->range, marked, error));
}
