#include "clipmap.h"

/* Slots beyond the need of the moment, so that zooming seldom makes a new texture. */
#define SPARE_SLOTS 3

void
lb_clipmap_clear (LbClipmap *self)
{
  g_free (self->blocks);
  *self = (LbClipmap){ 0 };
}

void
lb_clipmap_invalidate (LbClipmap *self)
{
  for (int i = 0; i < self->slots[0] * self->slots[1]; i++)
    self->blocks[i].state = LB_BLOCK_STALE;
}

static LbBlock *
slot_of (const LbClipmap *self, int x, int y)
{
  return &self->blocks[y % self->slots[1] * self->slots[0] + x % self->slots[0]];
}

static int
choose_step (const LbViewport *viewport, int axis, int visible, double least_size)
{
  double size = lb_viewport_pixel_size (viewport, axis) * viewport->density;
  int room = lb_gl_max_texture_size () - (SPARE_SLOTS + 3) * LB_BLOCK_SIDE;
  int step = 1;
  while ((size * step < least_size && step < LB_MAX_SIDE) || visible / step > room)
    step *= 2;
  return step;
}

static gboolean
make_room (LbClipmap *self)
{
  if (self->window.width <= self->slots[0] && self->window.height <= self->slots[1])
    return FALSE;

  const int needed[] = { self->window.width, self->window.height };
  for (int i = 0; i < 2; i++)
    {
      int most = LB_CEIL_DIV (self->viewport.size[i], LB_BLOCK_SIDE);
      self->slots[i] = MAX (self->slots[i], MIN (needed[i] + SPARE_SLOTS, most));
    }
  self->blocks = g_renew (LbBlock, self->blocks, self->slots[0] * self->slots[1]);
  return TRUE;
}

gboolean
lb_clipmap_place (LbClipmap *self, const LbViewport *viewport, double least_size)
{
  LbBox visible = lb_viewport_visible (viewport);
  int step_u = choose_step (viewport, 0, visible.width, least_size);
  int step_v = choose_step (viewport, 1, visible.height, least_size);
  gboolean is_same = step_u == self->step[0] && step_v == self->step[1]
                     && viewport->slice.axis == self->viewport.slice.axis
                     && viewport->slice.index == self->viewport.slice.index;

  self->viewport = *viewport;
  self->step[0] = step_u;
  self->step[1] = step_v;
  self->texels = (LbExtent){ LB_CEIL_DIV (viewport->size[0], step_u),
                             LB_CEIL_DIV (viewport->size[1], step_v), 1 };
  self->window = lb_clipmap_blocks_near (self, visible, LB_SHADER_REACH);

  gboolean has_grown = make_room (self);

  /* A block that leaves the window hears of no more changes, so it is forgotten. */
  for (int i = 0; i < self->slots[0] * self->slots[1]; i++)
    if (has_grown || !is_same || !lb_clipmap_find (self, self->blocks[i].x, self->blocks[i].y))
      self->blocks[i] = (LbBlock){ .x = -1 };
  for (int y = self->window.y; y < self->window.y + self->window.height; y++)
    for (int x = self->window.x; x < self->window.x + self->window.width; x++)
      if (slot_of (self, x, y)->x < 0)
        *slot_of (self, x, y) = (LbBlock){ x, y };
  return has_grown;
}

int
lb_clipmap_count (const LbClipmap *self)
{
  return self->window.width * self->window.height;
}

LbBlock *
lb_clipmap_nth (const LbClipmap *self, int n)
{
  return slot_of (self, self->window.x + n % self->window.width,
                  self->window.y + n / self->window.width);
}

LbBlock *
lb_clipmap_find (const LbClipmap *self, int x, int y)
{
  LbBox window = self->window;
  if (x < window.x || y < window.y || x >= window.x + window.width || y >= window.y + window.height)
    return NULL;
  return slot_of (self, x, y);
}

int
lb_clipmap_slot_origin (const LbClipmap *self, const LbBlock *block, int axis)
{
  return (axis == 0 ? block->x : block->y) % self->slots[axis] * LB_BLOCK_SIDE;
}

static LbBox
scale_box (LbBox box, int across, int down, LbExtent within)
{
  LbBox scaled = { box.x * across, box.y * down, 0, box.width * across, box.height * down, 1 };
  return lb_box_intersect (scaled, lb_box_whole (within));
}

/* The coarser cells that cover @box. */
static LbBox
divide_box (LbBox box, int across, int down)
{
  int x = box.x / across, y = box.y / down;
  return (LbBox){ x,
                  y,
                  0,
                  LB_CEIL_DIV (box.x + box.width, across) - x,
                  LB_CEIL_DIV (box.y + box.height, down) - y,
                  1 };
}

LbBox
lb_clipmap_block_texels (const LbClipmap *self, const LbBlock *block)
{
  return scale_box ((LbBox){ block->x, block->y, 0, 1, 1, 1 }, LB_BLOCK_SIDE, LB_BLOCK_SIDE,
                    self->texels);
}

LbBox
lb_clipmap_to_pixels (const LbClipmap *self, LbBox texels)
{
  const int *size = self->viewport.size;
  return scale_box (texels, self->step[0], self->step[1], (LbExtent){ size[0], size[1], 1 });
}

LbBox
lb_clipmap_blocks_near (const LbClipmap *self, LbBox pixels, int margin)
{
  LbBox texels = divide_box (pixels, self->step[0], self->step[1]);
  return divide_box (lb_box_grow (texels, margin, self->texels), LB_BLOCK_SIDE, LB_BLOCK_SIDE);
}

LbBox
lb_clipmap_window_texels (const LbClipmap *self)
{
  return scale_box (self->window, LB_BLOCK_SIDE, LB_BLOCK_SIDE, self->texels);
}

/* Shaders count texels from the window's corner, which keeps floats exact at any zoom. */
static void
bind_placement (const LbClipmap *self)
{
  const LbViewport *viewport = &self->viewport;
  LbBox window = lb_clipmap_window_texels (self);
  LbSlicePoint corner = { window.x * self->step[0], window.y * self->step[1] };
  LbScreenPoint at = lb_viewport_to_screen (viewport, corner);
  double to_x = 2.0 / viewport->width, to_y = -2.0 / viewport->height;

  float to_clip[3][2] = { [2] = { at.x * to_x - 1, at.y * to_y + 1 } };
  float texel_size[2], sample_place[2];
  for (int i = 0; i < 2; i++)
    {
      double length = viewport->aspect[i] * viewport->scale * self->step[i];
      int screen_axis = viewport->transposed ? 1 - i : i;
      to_clip[i][screen_axis] = length * (screen_axis == 0 ? to_x : to_y);
      texel_size[i] = fabs (length) * viewport->density;
      sample_place[i] = self->step[i] == 1 ? 0.5 : 0.5 + 0.5 / self->step[i];
    }
  to_clip[1][viewport->transposed] =
      to_clip[0][viewport->transposed] * viewport->shear * self->step[1] / self->step[0];
  glUniformMatrix3x2fv (lb_uniform ("to_clip"), 1, GL_FALSE, to_clip[0]);
  glUniform2fv (lb_uniform ("mean_texel_size"), 1, texel_size);
  glUniform2fv (lb_uniform ("sample_place"), 1, sample_place);
  glUniform2i (lb_uniform ("last_texel"), window.width - 1, window.height - 1);
}

void
lb_clipmap_bind (const LbClipmap *self)
{
  const LbBlock *first = lb_clipmap_nth (self, 0);
  bind_placement (self);
  glUniform2i (lb_uniform ("stride"), 1, 1);
  glUniform2i (lb_uniform ("shift"), lb_clipmap_slot_origin (self, first, 0),
               lb_clipmap_slot_origin (self, first, 1));
  glUniform2i (lb_uniform ("wrap"), self->slots[0] * LB_BLOCK_SIDE, self->slots[1] * LB_BLOCK_SIDE);
  glUniform2i (lb_uniform ("last_address"), G_MAXINT, G_MAXINT);
}

void
lb_clipmap_bind_whole (const LbClipmap *self)
{
  const int *step = self->step, *size = self->viewport.size;
  LbBox window = lb_clipmap_window_texels (self);
  bind_placement (self);
  glUniform2iv (lb_uniform ("stride"), 1, step);
  glUniform2i (lb_uniform ("shift"), window.x * step[0] + step[0] / 2,
               window.y * step[1] + step[1] / 2);
  glUniform2iv (lb_uniform ("wrap"), 1, size);
  glUniform2i (lb_uniform ("last_address"), size[0] - 1, size[1] - 1);
}

/* An instance of blocks.vert. */
typedef struct
{
  float rectangle[4];
  float heights[2];
} Strip;

/* Between the middles of two uneven slices the picture is stretched evenly, so a box is cut there.
 */
static void
append_strips (const LbClipmap *self, LbBox box, GArray *strips)
{
  const LbSlicePlaces *uneven = self->viewport.uneven;
  LbBox window = lb_clipmap_window_texels (self);
  double step = self->step[1], base = lb_slices_depth (uneven, window.y * step);
  double right = MIN (box.x + box.width, (double) self->viewport.size[0] / self->step[0]);
  double end = MIN ((box.y + box.height) * step, self->viewport.size[1]);
  for (double top = box.y * step, bottom; top < end; top = bottom)
    {
      bottom = uneven ? MIN (floor (top + 0.5) + 0.5, end) : end;
      Strip strip = {
        { box.x - window.x, top / step - window.y, right - window.x, bottom / step - window.y },
        { (lb_slices_depth (uneven, top) - base) / step,
          (lb_slices_depth (uneven, bottom) - base) / step },
      };
      g_array_append_val (strips, strip);
    }
}

void
lb_clipmap_draw (const LbClipmap *self, const LbBox *boxes, guint count)
{
  g_autoptr (GArray) strips = g_array_sized_new (FALSE, FALSE, sizeof (Strip), count);
  for (guint i = 0; i < count; i++)
    append_strips (self, boxes[i], strips);
  if (strips->len == 0)
    return;

  GLuint array, buffer;
  glGenVertexArrays (1, &array);
  glBindVertexArray (array);
  glGenBuffers (1, &buffer);
  glBindBuffer (GL_ARRAY_BUFFER, buffer);
  glBufferData (GL_ARRAY_BUFFER, strips->len * sizeof (Strip), strips->data, GL_STREAM_DRAW);
  for (GLuint i = 0; i < 2; i++)
    {
      glEnableVertexAttribArray (i);
      glVertexAttribPointer (i, i == 0 ? 4 : 2, GL_FLOAT, GL_FALSE, sizeof (Strip),
                             GSIZE_TO_POINTER (i * offsetof (Strip, heights)));
      glVertexAttribDivisor (i, 1);
    }
  glDrawArraysInstanced (GL_TRIANGLE_STRIP, 0, 4, strips->len);
  glDeleteBuffers (1, &buffer);
  glDeleteVertexArrays (1, &array);
}

void
lb_clipmap_draw_window (const LbClipmap *self)
{
  LbBox window = lb_clipmap_window_texels (self);
  lb_clipmap_draw (self, &window, 1);
}
