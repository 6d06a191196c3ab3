#include "renderer.h"

#include "map-textures.h"
#include "picture-layer.h"
#include "shared-textures.h"
#include "slide-layers.h"

/* In the view's units. The widest line must stay within LB_SHADER_REACH of the least texel. */
#define LEAST_TEXEL_SIZE 0.8
#define SELECTED_LINE_WIDTH 2.4

#define UPLOAD_BUDGET (12 * G_TIME_SPAN_MILLISECOND)
#define EXPORT_TILE 1024

typedef enum
{
  PROGRAM_CONTOUR,
  PROGRAM_SOLE_CONTOUR,
  PROGRAM_SKETCH,
  PROGRAM_SOLID,
  N_PROGRAMS,
} Program;

typedef struct
{
  double line_width, line_brightness, fill_opacity;
  LbLabel selected;
} Style;

#define PROPOSAL_COLOR 0x00e5ff

static const Style sketch_styles[LB_N_SKETCHES] = {
  [LB_SKETCH_PROPOSALS] = { 1.4, 1, 0.08 },
  [LB_SKETCH_START] = { 1, 1, 0.15 },
  /* The dark rim shows a stroke on a ground of its own colour. */
  [LB_SKETCH_STROKES] = { 1, 0.3, 0.8 },
  [LB_SKETCH_AREA] = { 1.2, 1, 0.2 },
};

struct _LbRenderer
{
  LbPictureLayer *picture, *preview;
  LbTintLayer *tints;
  LbMapTextures contour, sketches[LB_N_SKETCHES];
  LbSlideLayers slide;
  LbSharedTextures shared;
  LbSwatchTable swatches;
  GLuint programs[N_PROGRAMS];

  GLuint framebuffer, canvas;
  int width, height;
  gboolean is_valid;
  LbBox damage; /* of the last drawing, as find_damage() gives it */
};

LbRenderer *
lb_renderer_new (GError **error)
{
  if (!lb_gl_check (error))
    return NULL;

  LbRenderer *self = g_new0 (LbRenderer, 1);
  self->picture = lb_picture_layer_new ();
  self->preview = lb_picture_layer_new ();
  self->tints = lb_tint_layer_new ();
  glGenFramebuffers (1, &self->framebuffer);
  return self;
}

void
lb_renderer_free (LbRenderer *self)
{
  lb_picture_layer_free (self->picture);
  lb_picture_layer_free (self->preview);
  lb_tint_layer_free (self->tints);
  lb_map_textures_clear (&self->contour);
  for (int i = 0; i < LB_N_SKETCHES; i++)
    lb_map_textures_clear (&self->sketches[i]);
  lb_slide_layers_clear (&self->slide);
  lb_shared_textures_clear (&self->shared);
  lb_swatch_table_clear (&self->swatches);
  for (int i = 0; i < N_PROGRAMS; i++)
    glDeleteProgram (self->programs[i]);
  glDeleteFramebuffers (1, &self->framebuffer);
  lb_texture_clear (&self->canvas);
  g_free (self);
}

void
lb_renderer_invalidate (LbRenderer *self)
{
  self->is_valid = FALSE;
}

gboolean
lb_renderer_has_drafts (const LbRenderer *self)
{
  return lb_picture_layer_has_drafts (self->picture) || lb_picture_layer_has_drafts (self->preview)
         || lb_tint_layer_has_drafts (self->tints) || lb_slide_layers_have_drafts (&self->slide);
}

static void
bind_canvas (LbRenderer *self, int width, int height)
{
  glBindFramebuffer (GL_FRAMEBUFFER, self->framebuffer);
  glViewport (0, 0, width, height);
  if (width == self->width && height == self->height)
    return;

  lb_texture_clear (&self->canvas);
  LbTexelFormat format = { GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE };
  self->canvas = lb_texture_new (format, width, height, 0);
  glFramebufferTexture2D (GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, self->canvas, 0);
  self->width = width;
  self->height = height;
  self->is_valid = FALSE;
}

/* Returns the pixels of the slice that changed. */
static LbBox
update_layers (LbRenderer *self, const LbViewport *viewport, const LbCanvasDrawing *drawing,
               gint64 deadline)
{
  double least_size = LEAST_TEXEL_SIZE * viewport->density;
  if (lb_slide_layers_update (&self->slide, viewport, &drawing->slide, drawing->channel, least_size,
                              deadline))
    self->is_valid = FALSE;

  LbImage *image = viewport->portion.scale > 0 ? NULL : drawing->image;
  LbBox changed = lb_box_union (
      lb_picture_layer_update (self->preview, viewport, drawing->preview, drawing->channel,
                               deadline),
      lb_picture_layer_update (self->picture, viewport, image, drawing->channel, deadline));
  changed = lb_box_union (changed,
                          lb_tint_layer_update (self->tints, viewport, &drawing->tints, deadline));
  changed = lb_box_union (changed, lb_map_textures_update (&self->contour, viewport, least_size,
                                                           drawing->labels, drawing->phi));
  for (int i = 0; i < LB_N_SKETCHES; i++)
    changed =
        lb_box_union (changed, lb_map_textures_update (&self->sketches[i], viewport, least_size,
                                                       drawing->sketches[i], NULL));
  lb_swatch_table_update (&self->swatches, drawing->swatches);
  return changed;
}

static gboolean
update_shared (LbRenderer *self, const LbCanvasDrawing *drawing, GError **error)
{
  if (drawing->device_snapshot == self->shared.snapshot)
    return TRUE;

  self->is_valid = FALSE;
  if (drawing->device_snapshot == NULL)
    {
      lb_shared_textures_clear (&self->shared);
      return TRUE;
    }

  g_autoptr (GError) cause = NULL;
  return lb_shared_textures_update (&self->shared, drawing->device_snapshot,
                                    drawing->image->info.extent, &cause)
         || lb_fail (error, LB_ERROR_DEVICE_MEMORY, "%s", cause->message);
}

/* In the framebuffer's pixels, whose rows count from the bottom. */
static LbBox
find_damage (const LbRenderer *self, const LbViewport *viewport, LbBox changed)
{
  LbBox whole = { 0, 0, 0, self->width, self->height, 1 };
  if (!self->is_valid)
    return whole;
  if (lb_box_is_empty (changed))
    return changed;

  LbScreenPoint low, high;
  lb_viewport_frame (viewport, changed, &low, &high);
  int density = viewport->density;
  int left = (int) CLAMP (low.x * density, 0, self->width);
  int right = (int) CLAMP (high.x * density + 1, 0, self->width);
  int top = (int) CLAMP (low.y * density, 0, self->height);
  int bottom = (int) CLAMP (high.y * density + 1, 0, self->height);
  return (LbBox){ left, self->height - bottom, 0, right - left, bottom - top, 1 };
}

static void
clip_to (LbBox box)
{
  glScissor (box.x, box.y, MAX (box.width, 0), MAX (box.height, 0));
}

static gboolean
draw_pictures (LbRenderer *self, const LbCanvasDrawing *drawing, LbBox damage, GError **error)
{
  int split = drawing->preview ? (int) round (drawing->split * self->width) : self->width;
  clip_to (lb_box_intersect (damage, (LbBox){ 0, 0, 0, split, self->height, 1 }));
  if (!lb_slide_layers_draw (&self->slide, drawing->contrast, error)
      || !lb_picture_layer_draw (self->picture, drawing->contrast, error))
    return FALSE;
  clip_to (lb_box_intersect (damage, (LbBox){ split, 0, 0, self->width - split, self->height, 1 }));
  return lb_picture_layer_draw (self->preview, drawing->preview_contrast, error);
}

static gboolean
use_style (LbRenderer *self, Program program, Style style, const LbViewport *viewport,
           const LbCanvasDrawing *drawing, GError **error)
{
  static const char *const defines[N_PROGRAMS] = {
    [PROGRAM_CONTOUR] = "#define HAVE_PHI\n#define HAVE_LABELS\n",
    [PROGRAM_SOLE_CONTOUR] = "#define HAVE_PHI\n",
    [PROGRAM_SKETCH] = "#define HAVE_LABELS\n",
    [PROGRAM_SOLID] = "#define HAVE_LABELS\n#define IS_SOLID\n",
  };
  if (self->programs[program] == 0)
    self->programs[program] = lb_program_new (defines[program], "blocks.vert",
                                              "clipmap.glsl swatches.glsl regions.frag", error);
  if (self->programs[program] == 0)
    return FALSE;

  double widest = style.selected != 0 ? SELECTED_LINE_WIDTH : style.line_width;
  glUseProgram (self->programs[program]);
  lb_swatch_table_bind (&self->swatches, drawing->default_color);
  glUniform1ui (lb_uniform ("selected"), style.selected);
  glUniform1f (lb_uniform ("half_width"), style.line_width * viewport->density / 2);
  glUniform1f (lb_uniform ("selected_half_width"), widest * viewport->density / 2);
  glUniform1f (lb_uniform ("line_brightness"), style.line_brightness);
  glUniform1f (lb_uniform ("fill_opacity"), style.fill_opacity);
  return TRUE;
}

static gboolean
draw_map (LbRenderer *self, const LbMapTextures *map, Style style, const LbViewport *viewport,
          const LbCanvasDrawing *drawing, GError **error)
{
  Program for_borders = map == &self->contour ? PROGRAM_CONTOUR : PROGRAM_SKETCH;
  if (!use_style (self, for_borders, style, viewport, drawing, error))
    return FALSE;
  lb_map_textures_draw (map, LB_AREA_BORDER);
  if (!use_style (self, PROGRAM_SOLID, style, viewport, drawing, error))
    return FALSE;
  lb_map_textures_draw (map, LB_AREA_SOLID);
  return TRUE;
}

static gboolean
draw_contour (LbRenderer *self, const LbViewport *viewport, const LbCanvasDrawing *drawing,
              GError **error)
{
  const LbSnapshot *snapshot = self->shared.snapshot;
  Style style = { 1.6, 1, drawing->fill_opacity, drawing->selected };
  if (snapshot == NULL)
    return draw_map (self, &self->contour, style, viewport, drawing, error);

  Program program = snapshot->device_labels ? PROGRAM_CONTOUR : PROGRAM_SOLE_CONTOUR;
  if (!use_style (self, program, style, viewport, drawing, error))
    return FALSE;
  lb_shared_textures_draw (&self->shared, viewport, LEAST_TEXEL_SIZE * viewport->density);
  return TRUE;
}

static gboolean
draw_regions (LbRenderer *self, const LbViewport *viewport, const LbCanvasDrawing *drawing,
              GError **error)
{
  Style style = { 1.6, 1, drawing->fill_opacity, drawing->selected };
  gboolean drawn = (drawing->slide.objects == NULL
                    || draw_map (self, &self->slide.objects, style, viewport, drawing, error))
                   && draw_contour (self, viewport, drawing, error);
  LbCanvasDrawing proposed = *drawing;
  proposed.default_color = PROPOSAL_COLOR;
  for (int i = 0; drawn && i < LB_N_SKETCHES; i++)
    drawn = draw_map (self, &self->sketches[i], sketch_styles[i], viewport,
                      i == LB_SKETCH_PROPOSALS ? &proposed : drawing, error);
  return drawn;
}

static gboolean
draw_canvas (LbRenderer *self, const LbViewport *viewport, const LbCanvasDrawing *drawing,
             gint64 deadline, GError **error)
{
  bind_canvas (self, viewport->width * viewport->density, viewport->height * viewport->density);
  if (!update_shared (self, drawing, error))
    return FALSE;
  LbBox damage = self->damage =
      find_damage (self, viewport, update_layers (self, viewport, drawing, deadline));
  if (lb_box_is_empty (damage))
    return TRUE;

  glDisable (GL_DEPTH_TEST);
  glDisable (GL_BLEND);
  glEnable (GL_SCISSOR_TEST);
  clip_to (damage);
  lb_gl_clear_to_ground (0);
  self->is_valid = draw_pictures (self, drawing, damage, error);

  clip_to (damage);
  glEnable (GL_BLEND);
  glBlendFunc (GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  self->is_valid =
      self->is_valid
      && lb_tint_layer_draw (self->tints, viewport, &drawing->tints, self->picture, error)
      && draw_regions (self, viewport, drawing, error);
  glDisable (GL_BLEND);
  glDisable (GL_SCISSOR_TEST);
  return self->is_valid;
}

gboolean
lb_renderer_draw (LbRenderer *self, const LbViewport *viewport, const LbCanvasDrawing *drawing,
                  GError **error)
{
  GLint target;
  glGetIntegerv (GL_DRAW_FRAMEBUFFER_BINDING, &target);
  gboolean drawn =
      draw_canvas (self, viewport, drawing, g_get_monotonic_time () + UPLOAD_BUDGET, error);

  glBindFramebuffer (GL_DRAW_FRAMEBUFFER, target);
  glBlitFramebuffer (0, 0, self->width, self->height, 0, 0, self->width, self->height,
                     GL_COLOR_BUFFER_BIT, GL_NEAREST);
  glBindFramebuffer (GL_FRAMEBUFFER, target);
  return drawn;
}

/* Between the view's rows, which count from the top, and the framebuffer's. */
static LbBox
flip (const LbRenderer *self, LbBox box)
{
  box.y = self->height - box.y - box.height;
  return box;
}

gboolean
lb_renderer_update (LbRenderer *self, const LbViewport *viewport, const LbCanvasDrawing *drawing,
                    LbBox *damage, GError **error)
{
  if (!draw_canvas (self, viewport, drawing, g_get_monotonic_time () + UPLOAD_BUDGET, error))
    return FALSE;
  *damage = flip (self, self->damage);
  return TRUE;
}

void
lb_renderer_read (LbRenderer *self, LbBox box, guint32 *argb)
{
  /* The one format that OpenGL ES is sure to read. */
  g_autofree guint32 *rgba = g_new (guint32, (gsize) box.width * box.height);
  glBindFramebuffer (GL_READ_FRAMEBUFFER, self->framebuffer);
  glReadPixels (box.x, flip (self, box).y, box.width, box.height, GL_RGBA, GL_UNSIGNED_BYTE, rgba);
  for (int row = 0; row < box.height; row++)
    {
      const guint32 *from = rgba + (gsize) (box.height - 1 - row) * box.width;
      for (int column = 0; column < box.width; column++)
        *argb++ = GUINT32_FROM_BE (from[column]) << 24 | GUINT32_FROM_BE (from[column]) >> 8;
    }
}

/* The part of @whole that starts at a screen pixel. */
static LbViewport
crop_viewport (const LbViewport *whole, int x, int y)
{
  LbViewport part = *whole;
  part.scale /= whole->density;
  part.width = LB_CEIL_DIV (MIN (EXPORT_TILE, whole->width - x), whole->density);
  part.height = LB_CEIL_DIV (MIN (EXPORT_TILE, whole->height - y), whole->density);
  LbScreenPoint middle = { x + part.width * whole->density / 2.0,
                           y + part.height * whole->density / 2.0 };
  part.centre = lb_viewport_straighten (whole, lb_viewport_to_slice (whole, middle));
  return part;
}

static void
copy_canvas (LbRenderer *self, LbExtent extent, int x, int y, guint8 *rgb)
{
  int width = MIN (self->width, extent.width - x), height = MIN (self->height, extent.height - y);
  g_autofree guint32 *argb = g_new (guint32, (gsize) width * height);
  lb_renderer_read (self, (LbBox){ 0, 0, 0, width, height, 1 }, argb);
  for (int row = 0; row < height; row++)
    {
      guint8 *to = rgb + ((gsize) (y + row) * extent.width + x) * 3;
      for (int column = 0; column < width; column++)
        for (int shift = 16; shift >= 0; shift -= 8)
          *to++ = argb[row * width + column] >> shift;
    }
}

int
lb_count_export_tiles (const LbViewport *viewport)
{
  return LB_CEIL_DIV (viewport->width, EXPORT_TILE) * LB_CEIL_DIV (viewport->height, EXPORT_TILE);
}

gboolean
lb_renderer_export_tile (LbRenderer *self, const LbViewport *viewport,
                         const LbCanvasDrawing *drawing, int tile, guint8 *rgb, GError **error)
{
  int columns = LB_CEIL_DIV (viewport->width, EXPORT_TILE);
  int x = tile % columns * EXPORT_TILE, y = tile / columns * EXPORT_TILE;
  LbViewport part = crop_viewport (viewport, x, y);
  lb_renderer_invalidate (self);
  if (!draw_canvas (self, &part, drawing, G_MAXINT64, error))
    return FALSE;
  copy_canvas (self, (LbExtent){ viewport->width, viewport->height, 1 }, x, y, rgb);
  return TRUE;
}
