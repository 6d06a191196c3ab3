/* Keeps track of a texture that holds the visible part of a slice, at about the screen's
 * resolution. So neither the cost of a frame nor the texture's size depends on the image's size.
 *
 * A texel stands for step × step pixels. The texture is a grid of slots, and block (x, y) lives in
 * slot (x, y) modulo the grid, so panning fills only the blocks that come into sight. */
#pragma once

#include "program.h"
#include "viewport.h"

#define LB_BLOCK_SIDE 64
#define LB_BLOCK_TEXELS (LB_BLOCK_SIDE * LB_BLOCK_SIDE)
#define LB_BLOCK_PATCHES 8 /* along each side */
/* How far beyond a fragment's own texel a shader may read. */
#define LB_SHADER_REACH 3

typedef enum
{
  LB_BLOCK_STALE,
  LB_BLOCK_DRAFT, /* filled in haste, or not at all because nothing reads it */
  LB_BLOCK_READY,
} LbBlockState;

typedef struct
{
  int x, y;
  LbBlockState state;
  gboolean is_drawn; /* whether a map had anything near it when it was last filled */
  LbLabel patches[LB_BLOCK_PATCHES][LB_BLOCK_PATCHES]; /* a map's summary; see map-textures.c */
} LbBlock;

/* Arrays of two are for u and v. */
typedef struct
{
  LbViewport viewport;
  int step[2];
  LbExtent texels; /* of the whole slice */
  LbBox window;    /* the blocks in sight */
  int slots[2];
  LbBlock *blocks;
} LbClipmap;

void lb_clipmap_clear (LbClipmap *self);

/* Follows @viewport, with texels at least @least_size screen pixels wide. Returns TRUE where the
 * texture has to be made anew, with LB_BLOCK_SIDE texels to a slot. */
gboolean lb_clipmap_place (LbClipmap *self, const LbViewport *viewport, double least_size);
void lb_clipmap_invalidate (LbClipmap *self);

/* The blocks of the window, by row. */
int lb_clipmap_count (const LbClipmap *self);
LbBlock *lb_clipmap_nth (const LbClipmap *self, int n);
/* NULL outside the window. */
LbBlock *lb_clipmap_find (const LbClipmap *self, int x, int y);
/* Where a block starts in the texture, along u (0) or v (1). */
int lb_clipmap_slot_origin (const LbClipmap *self, const LbBlock *block, int axis);

LbBox lb_clipmap_window_texels (const LbClipmap *self);
LbBox lb_clipmap_block_texels (const LbClipmap *self, const LbBlock *block);
LbBox lb_clipmap_to_pixels (const LbClipmap *self, LbBox texels);
/* The blocks that hold any of @pixels, or a texel within @margin of them. */
LbBox lb_clipmap_blocks_near (const LbClipmap *self, LbBox pixels, int margin);

/* Sets the uniforms of blocks.vert and clipmap.glsl. */
void lb_clipmap_bind (const LbClipmap *self);
/* The same for a texture that holds the whole slice, pixel for pixel. */
void lb_clipmap_bind_whole (const LbClipmap *self);
/* Draws boxes of texels, which are cut to the slice. */
void lb_clipmap_draw (const LbClipmap *self, const LbBox *boxes, guint count);
void lb_clipmap_draw_window (const LbClipmap *self);
