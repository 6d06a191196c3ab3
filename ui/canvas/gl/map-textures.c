#include "map-textures.h"

#include "core/parallel.h"
#include "downsample.h"

/* Fragments are drawn within reach of a label, and read within reach of themselves. */
#define READ_MARGIN (2 * LB_SHADER_REACH)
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

static LbBox
find_ink (const LbCell *labels, LbBox texels)
{
  LbLabel columns[LB_BLOCK_SIDE] = { 0 };
  int top = LB_BLOCK_SIDE, bottom = 0;
  for (int y = 0; y < texels.height; y++)
    {
      LbLabel any = 0;
      for (int x = 0; x < LB_BLOCK_SIDE; x++)
        {
          columns[x] |= labels[y * LB_BLOCK_SIDE + x].label;
          any |= labels[y * LB_BLOCK_SIDE + x].label;
        }
      if (any != 0)
        {
          top = MIN (top, y);
          bottom = y + 1;
        }
    }

  int left = 0, right = texels.width;
  while (left < right && columns[left] == 0)
    left++;
  while (left < right && columns[right - 1] == 0)
    right--;
  return (LbBox){ texels.x + left, texels.y + top, 0, right - left, bottom - top, 1 };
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
      batch->blocks[i]->ink = find_ink (cells, texels);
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

      changed = lb_box_union (changed, lb_clipmap_block_texels (clipmap, block));
      block->ink = (LbBox){ 0 };
      block->state = is_near_labels (self, block) ? LB_BLOCK_READY : LB_BLOCK_DRAFT;
      if (block->state == LB_BLOCK_READY)
        batch.blocks[batch.count++] = block;
      if (batch.count == BATCH_BLOCKS)
        send_batch (self, &batch);
    }
  send_batch (self, &batch);
  g_free (batch.cells);

  if (lb_box_is_empty (changed))
    return changed;
  return lb_clipmap_to_pixels (clipmap, lb_box_grow (changed, LB_SHADER_REACH, clipmap->texels));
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
  if (self->last_labels != NULL
      && (labels == NULL || !lb_extent_equal (labels->extent, self->last_labels->extent)
          || (phi == NULL) != (self->last_phi == NULL)))
    {
      lb_map_textures_clear (self);
      if (labels == NULL)
        return lb_viewport_visible (viewport);
    }
  if (labels == NULL)
    return (LbBox){ 0 };

  if (lb_clipmap_place (&self->clipmap, viewport, least_size))
    make_textures (self, phi != NULL);
  follow_map (&self->clipmap, &self->last_labels, labels, TRUE);
  if (phi != NULL)
    follow_map (&self->clipmap, &self->last_phi, phi, FALSE);
  return refresh_blocks (self);
}

/* Within the block, so that no fragment is blended twice. */
static LbBox
area_to_draw (const LbClipmap *clipmap, const LbBlock *block)
{
  LbBox texels = lb_clipmap_block_texels (clipmap, block);
  LbBox area = { 0 };
  for (int i = 0; i < 9; i++)
    {
      const LbBlock *other = lb_clipmap_find (clipmap, block->x + i % 3 - 1, block->y + i / 3 - 1);
      if (other == NULL || lb_box_is_empty (other->ink))
        continue;
      LbBox reach = lb_box_grow (other->ink, LB_SHADER_REACH, clipmap->texels);
      area = lb_box_union (area, lb_box_intersect (reach, texels));
    }
  return area;
}

void
lb_map_textures_draw (const LbMapTextures *self)
{
  const LbClipmap *clipmap = &self->clipmap;
  g_autofree LbBox *areas = g_new (LbBox, lb_clipmap_count (clipmap));
  guint count = 0;
  for (int i = 0; i < lb_clipmap_count (clipmap); i++)
    {
      areas[count] = area_to_draw (clipmap, lb_clipmap_nth (clipmap, i));
      count += !lb_box_is_empty (areas[count]);
    }
  if (count == 0)
    return;

  lb_texture_bind (self->labels, 0, "labels");
  lb_texture_bind (self->phi, 1, "phi");
  lb_clipmap_bind (clipmap);
  lb_clipmap_draw (clipmap, areas, count);
}
