#include "map-textures.h"

#include "core/parallel.h"
#include "downsample.h"

/* A block is summed up in patches: the one label that each holds, or MIXED. The square between the
 * centres of four equal patches is out of reach of any outline, so it needs no search for one. */
#define PATCH_SIDE (LB_BLOCK_SIDE / LB_BLOCK_PATCHES)
#define MIXED (LB_LABEL_BACKGROUND - 2)
G_STATIC_ASSERT (PATCH_SIDE / 2 >= LB_SHADER_REACH);

/* How far from a label a shader may read. */
#define READ_MARGIN (2 * PATCH_SIDE)
#define BATCH_BLOCKS 128

typedef struct
{
  const LbMapTextures *textures;
  LbBlock *blocks[BATCH_BLOCKS];
  int count;
  int n_maps;
  LbCell *cells; /* each block's labels, then its phi */
} Batch;

void
lb_map_textures_clear (LbMapTextures *self)
{
  lb_clipmap_clear (&self->clipmap);
  lb_texture_clear (&self->labels);
  lb_texture_clear (&self->phi);
  glDeleteBuffers (1, &self->pixel_buffer);
  self->pixel_buffer = 0;
  g_clear_pointer (&self->last_labels, lb_tile_map_unref);
  g_clear_pointer (&self->last_phi, lb_tile_map_unref);
}

static void
mark_stale (LbClipmap *clipmap, LbBox pixels, int margin, LbBlockState state)
{
  LbBox blocks =
      lb_box_intersect (lb_clipmap_blocks_near (clipmap, pixels, margin), clipmap->window);
  for (int y = blocks.y; y < blocks.y + blocks.height; y++)
    for (int x = blocks.x; x < blocks.x + blocks.width; x++)
      {
        LbBlock *block = lb_clipmap_find (clipmap, x, y);
        if (block->state == state)
          block->state = LB_BLOCK_STALE;
      }
}

/* Holding the old tiles makes their writers copy them, so a change always shows in the pointer. */
static void
follow_map (LbClipmap *clipmap, LbTileMap **last, const LbTileMap *map, gboolean is_labels)
{
  if (*last == NULL || (*last)->fill.label != map->fill.label)
    {
      g_clear_pointer (last, lb_tile_map_unref);
      *last = lb_tile_map_copy (map);
      lb_clipmap_invalidate (clipmap);
      return;
    }

  for (int i = 0; i < map->n_tiles; i++)
    {
      if ((*last)->tiles[i] == map->tiles[i])
        continue;
      lb_tile_map_take_tile (*last, map, i);
      LbBox pixels = lb_viewport_box_on_slice (&clipmap->viewport, lb_tile_map_tile_box (map, i));
      if (lb_box_is_empty (pixels))
        continue;
      mark_stale (clipmap, pixels, 0, LB_BLOCK_READY);
      if (is_labels)
        mark_stale (clipmap, pixels, READ_MARGIN, LB_BLOCK_DRAFT);
    }
}

static gboolean
is_near_labels (const LbMapTextures *self, const LbBlock *block)
{
  const LbClipmap *clipmap = &self->clipmap;
  LbBox texels =
      lb_box_grow (lb_clipmap_block_texels (clipmap, block), READ_MARGIN, clipmap->texels);
  LbBox box = lb_viewport_box_in_image (&clipmap->viewport, lb_clipmap_to_pixels (clipmap, texels));

  for (int z = box.z; z < box.z + box.depth; z++)
    for (int y = box.y - box.y % LB_TILE_SIDE; y < box.y + box.height; y += LB_TILE_SIDE)
      for (int x = box.x - box.x % LB_TILE_SIDE; x < box.x + box.width; x += LB_TILE_SIDE)
        if (self->last_labels->tiles[lb_tile_map_index (self->last_labels, x, y, z)] != NULL)
          return TRUE;
  return FALSE;
}

static void
sum_up (LbBlock *block, const LbCell *labels, LbBox texels)
{
  for (int top = 0; top < texels.height; top += PATCH_SIDE)
    {
      const LbCell *first_row = labels + top * LB_BLOCK_SIDE;
      LbLabel changes[LB_BLOCK_SIDE] = { 0 };
      for (int y = 1; y < MIN (PATCH_SIDE, texels.height - top); y++)
        for (int x = 0; x < LB_BLOCK_SIDE; x++)
          changes[x] |= first_row[y * LB_BLOCK_SIDE + x].label ^ first_row[x].label;

      LbLabel *patches = block->patches[top / PATCH_SIDE];
      for (int x = 0; x < texels.width; x++)
        {
          LbLabel *patch = &patches[x / PATCH_SIDE];
          gboolean is_first = x % PATCH_SIDE == 0;
          gboolean is_same = changes[x] == 0 && (is_first || *patch == first_row[x].label);
          *patch = is_same ? first_row[x].label : MIXED;
        }
    }
}

static void
fill_blocks (gpointer data, gsize begin, gsize end)
{
  const Batch *batch = data;
  const LbMapTextures *self = batch->textures;
  for (gsize i = begin; i < end; i++)
    {
      LbBox texels = lb_clipmap_block_texels (&self->clipmap, batch->blocks[i]);
      LbCell *cells = batch->cells + i * batch->n_maps * LB_BLOCK_TEXELS;
      if (texels.width < LB_BLOCK_SIDE || texels.height < LB_BLOCK_SIDE)
        memset (cells, 0, batch->n_maps * LB_BLOCK_TEXELS * sizeof *cells);

      lb_downsample_map (&self->clipmap, texels, self->last_labels, self->last_phi == NULL, cells);
      if (self->last_phi != NULL)
        lb_downsample_map (&self->clipmap, texels, self->last_phi, FALSE, cells + LB_BLOCK_TEXELS);
      sum_up (batch->blocks[i], cells, texels);
    }
}

static void
send_batch (LbMapTextures *self, Batch *batch)
{
  const gsize block_bytes = LB_BLOCK_TEXELS * sizeof (LbCell);
  gsize size = batch->count * batch->n_maps * block_bytes;
  if (size == 0)
    return;

  /* The first batch is the largest. */
  if (batch->cells == NULL)
    batch->cells = g_malloc (size);
  lb_parallel_for (batch->count, 16, fill_blocks, batch);

  glBindBuffer (GL_PIXEL_UNPACK_BUFFER, self->pixel_buffer);
  glBufferData (GL_PIXEL_UNPACK_BUFFER, size, batch->cells, GL_STREAM_DRAW);
  for (int map = 0; map < batch->n_maps; map++)
    {
      LbTexelFormat format = map == 0 ? LB_TEXELS_LABELS : LB_TEXELS_PHI;
      glBindTexture (GL_TEXTURE_2D, map == 0 ? self->labels : self->phi);
      for (int i = 0; i < batch->count; i++)
        glTexSubImage2D (GL_TEXTURE_2D, 0,
                         lb_clipmap_slot_origin (&self->clipmap, batch->blocks[i], 0),
                         lb_clipmap_slot_origin (&self->clipmap, batch->blocks[i], 1),
                         LB_BLOCK_SIDE, LB_BLOCK_SIDE, format.format, format.type,
                         GSIZE_TO_POINTER ((i * batch->n_maps + map) * block_bytes));
    }
  glBindBuffer (GL_PIXEL_UNPACK_BUFFER, 0);
  self->uploaded_blocks += batch->count;
  batch->count = 0;
}

/* The pixels whose look depends on these texels. */
static LbBox
reach_of (const LbClipmap *clipmap, LbBox texels)
{
  if (lb_box_is_empty (texels))
    return texels;
  return lb_clipmap_to_pixels (clipmap, lb_box_grow (texels, LB_SHADER_REACH, clipmap->texels));
}

static LbBox
find_drawn (const LbClipmap *clipmap)
{
  LbBox drawn = { 0 };
  for (int i = 0; i < lb_clipmap_count (clipmap); i++)
    if (lb_clipmap_nth (clipmap, i)->is_drawn)
      drawn = lb_box_union (drawn, lb_clipmap_block_texels (clipmap, lb_clipmap_nth (clipmap, i)));
  return reach_of (clipmap, drawn);
}

/* A block that was empty and stays so changes nothing on the screen. */
static LbBox
refresh_blocks (LbMapTextures *self)
{
  const LbClipmap *clipmap = &self->clipmap;
  Batch batch = { self, .n_maps = self->last_phi ? 2 : 1 };
  LbBox changed = { 0 };
  for (int i = 0; i < lb_clipmap_count (clipmap); i++)
    {
      LbBlock *block = lb_clipmap_nth (clipmap, i);
      if (block->state != LB_BLOCK_STALE)
        continue;

      gboolean was_drawn = block->is_drawn;
      memset (block->patches, 0, sizeof block->patches);
      block->is_drawn = is_near_labels (self, block);
      block->state = block->is_drawn ? LB_BLOCK_READY : LB_BLOCK_DRAFT;
      if (was_drawn || block->is_drawn)
        changed = lb_box_union (changed, lb_clipmap_block_texels (clipmap, block));
      if (block->is_drawn)
        batch.blocks[batch.count++] = block;
      if (batch.count == BATCH_BLOCKS)
        send_batch (self, &batch);
    }
  send_batch (self, &batch);
  g_free (batch.cells);
  return reach_of (clipmap, changed);
}

static void
make_textures (LbMapTextures *self, gboolean has_phi)
{
  int width = self->clipmap.slots[0] * LB_BLOCK_SIDE;
  int height = self->clipmap.slots[1] * LB_BLOCK_SIDE;
  lb_texture_clear (&self->labels);
  lb_texture_clear (&self->phi);
  self->labels = lb_texture_new (LB_TEXELS_LABELS, width, height, 0);
  if (has_phi)
    self->phi = lb_texture_new (LB_TEXELS_PHI, width, height, 0);
  if (self->pixel_buffer == 0)
    glGenBuffers (1, &self->pixel_buffer);
}

LbBox
lb_map_textures_update (LbMapTextures *self, const LbViewport *viewport, double least_size,
                        const LbTileMap *labels, const LbTileMap *phi)
{
  LbBox gone = { 0 };
  if (self->last_labels != NULL
      && (labels == NULL || !lb_extent_equal (labels->extent, self->last_labels->extent)
          || (phi == NULL) != (self->last_phi == NULL)))
    {
      gone = find_drawn (&self->clipmap);
      lb_map_textures_clear (self);
    }
  if (labels == NULL)
    return gone;

  if (lb_clipmap_place (&self->clipmap, viewport, least_size))
    make_textures (self, phi != NULL);
  follow_map (&self->clipmap, &self->last_labels, labels, TRUE);
  if (phi != NULL)
    follow_map (&self->clipmap, &self->last_phi, phi, FALSE);
  return lb_box_union (gone, refresh_blocks (self));
}

/* Beyond the window, the nearest patch, as in the shaders. */
static LbLabel
patch_at (const LbClipmap *clipmap, LbBox window, int x, int y)
{
  x = CLAMP (x, window.x, window.x + window.width - 1);
  y = CLAMP (y, window.y, window.y + window.height - 1);
  const LbBlock *block = lb_clipmap_find (clipmap, x / LB_BLOCK_SIDE, y / LB_BLOCK_SIDE);
  return block->patches[y % LB_BLOCK_SIDE / PATCH_SIDE][x % LB_BLOCK_SIDE / PATCH_SIDE];
}

/* Adds the runs of @area in the row of squares whose middles lie at @y. */
static void
list_runs (const LbClipmap *clipmap, LbBox window, int y, LbArea area, GArray *runs)
{
  LbLabel left = patch_at (clipmap, window, window.x, y);
  LbBox run = { 0 };
  for (int x = window.x; x - PATCH_SIDE / 2 < window.x + window.width; x += PATCH_SIDE)
    {
      LbLabel right = patch_at (clipmap, window, x, y);
      if (right != patch_at (clipmap, window, x, y - 1))
        right = MIXED;
      LbArea found = left != right || left == MIXED ? LB_AREA_BORDER
                     : left != 0                    ? LB_AREA_SOLID
                                                    : LB_AREA_EMPTY;
      left = right;

      LbBox square = { x - PATCH_SIDE / 2, y - PATCH_SIDE / 2, 0, PATCH_SIDE, PATCH_SIDE, 1 };
      if (found == area)
        run = lb_box_union (run, lb_box_intersect (square, window));
      else if (run.width > 0)
        {
          g_array_append_val (runs, run);
          run = (LbBox){ 0 };
        }
    }
  if (run.width > 0)
    g_array_append_val (runs, run);
}

static gboolean
has_labels (const LbClipmap *clipmap)
{
  for (int i = 0; i < lb_clipmap_count (clipmap); i++)
    if (lb_clipmap_nth (clipmap, i)->state == LB_BLOCK_READY)
      return TRUE;
  return FALSE;
}

void
lb_map_textures_draw (const LbMapTextures *self, LbArea area)
{
  const LbClipmap *clipmap = &self->clipmap;
  if (!has_labels (clipmap))
    return;

  LbBox window = lb_clipmap_window_texels (clipmap);
  g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (LbBox));
  for (int y = window.y; y - PATCH_SIDE / 2 < window.y + window.height; y += PATCH_SIDE)
    list_runs (clipmap, window, y, area, runs);

  lb_texture_bind (self->labels, 0, "labels");
  lb_texture_bind (self->phi, 1, "phi");
  lb_clipmap_bind (clipmap);
  lb_clipmap_draw (clipmap, (const LbBox *) runs->data, runs->len);
}
