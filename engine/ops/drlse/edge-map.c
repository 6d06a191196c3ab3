#include "ops/drlse/edge-map.h"

#define LARGEST_PART ((LbExtent){ 256, 256, 32 })
/* A part takes at most this share of the room, which leaves the filters enough to work in. */
#define ROOM_SHARE 4

static void
raise_walls (const LbTileMap *walls, LbBox box, float *edges)
{
  for (int z = box.z; walls != NULL && z < box.z + box.depth; z++)
    for (int y = box.y; y < box.y + box.height; y++)
      for (int x = box.x; x < box.x + box.width; x++, edges++)
        if (lb_tile_map_get (walls, x, y, z).label != 0)
          *edges = 0;
}

/* Rewrites, a tile at a time, the parts of the packed @edges that hold walls. */
static void
raise_walls_on_device (LbQueue *queue, const LbTileMap *walls, LbBuffer *edges)
{
  for (int i = 0; walls != NULL && i < walls->n_tiles; i++)
    if (walls->tiles[i] != NULL)
      {
        float cells[LB_TILE_CELLS];
        LbBox box = lb_tile_map_tile_box (walls, i);
        gsize pitch = walls->extent.width * sizeof *cells, row_bytes = box.width * sizeof *cells;
        LbRows rows = { ((gsize) box.z * walls->extent.height + box.y) * pitch
                            + box.x * sizeof *cells,
                        pitch, row_bytes, row_bytes, box.height };
        lb_queue_read_rows (queue, edges, rows, cells);
        raise_walls (walls, box, cells);
        lb_queue_write_rows (queue, edges, rows, cells);
      }
}

LbBuffer *
lb_edge_map_on_device (LbJob *job, LbEdgeSource source, GError **error)
{
  LbBuffer *edges = lb_edge_indicator (job, source.image, lb_box_whole (source.image->info.extent),
                                       source.scale, source.sigma, error);
  if (edges != NULL)
    raise_walls_on_device (lb_job_get_queue (job), source.walls, edges);
  return edges;
}

float *
lb_edge_map_of_box (LbJob *job, LbEdgeSource source, LbBox box, GError **error)
{
  g_autoptr (LbBuffer) buffer =
      lb_edge_indicator (job, source.image, box, source.scale, source.sigma, error);
  if (buffer == NULL)
    return NULL;

  gsize count = lb_extent_count (lb_box_extent (box));
  g_autofree float *edges = lb_try_new (float, count, error);
  if (edges == NULL)
    return NULL;
  lb_queue_read (lb_job_get_queue (job), buffer, 0, edges, count * sizeof *edges);
  if (!lb_job_wait (job, error))
    return NULL;
  raise_walls (source.walls, box, edges);
  return g_steal_pointer (&edges);
}

static LbExtent
choose_part (LbJob *job, LbBox whole)
{
  LbExtent part = lb_box_extent (lb_box_intersect (whole, lb_box_whole (LARGEST_PART)));
  guint64 most = lb_queue_get_room (lb_job_get_queue (job)) / ROOM_SHARE / sizeof (float);
  while (lb_extent_count (part) > MAX (most, 1))
    {
      int *longest = part.depth >= part.height ? &part.depth : &part.height;
      longest = *longest >= part.width ? longest : &part.width;
      *longest = LB_CEIL_DIV (*longest, 2);
    }
  return part;
}

LbTileMap *
lb_edge_map_on_host (LbJob *job, LbEdgeSource source, const LbTileMap *wanted, GError **error)
{
  g_autoptr (LbTileMap) map = lb_tile_map_new (source.image->info.extent, (LbCell){ .value = 1 });
  LbBox whole = lb_box_whole (map->extent);
  LbExtent part = choose_part (job, whole);
  for (int z = 0; z < whole.depth; z += part.depth)
    for (int y = 0; y < whole.height; y += part.height)
      for (int x = 0; x < whole.width; x += part.width)
        {
          LbBox box =
              lb_box_intersect (whole, (LbBox){ x, y, z, part.width, part.height, part.depth });
          if (wanted != NULL && !lb_tile_map_has_tile_in (wanted, box))
            continue;

          g_autofree float *edges = lb_edge_map_of_box (job, source, box, error);
          if (edges == NULL)
            return NULL;
          lb_tile_map_write (map, box, edges);
        }
  return g_steal_pointer (&map);
}
