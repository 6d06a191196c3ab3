#include "ops/auto/morph.h"

static gboolean
has_neighbour (const LbTileMap *labels, int x, int y, int z, LbLabel label)
{
  LbBox around = lb_box_grow ((LbBox){ x, y, z, 1, 1, 1 }, 1, labels->extent);

  LB_AUTO_FOR_BOX (around, u, v, w)
    if (lb_tile_map_get (labels, u, v, w).label == label)
      return TRUE;
  return FALSE;
}

void
lb_auto_morph_step (LbAutoResult *shown, const LbAutoResult *target)
{
  g_autoptr (LbTileMap) before = lb_tile_map_copy (shown->labels);

  for (int i = 0; i < before->n_tiles; i++)
    {
      if (before->tiles[i] == target->labels->tiles[i])
        continue;

      LbBox box = lb_tile_map_tile_box (before, i);
      LB_AUTO_FOR_BOX (box, x, y, z)
        {
          LbLabel label = lb_tile_map_get (target->labels, x, y, z).label;
          if (lb_tile_map_get (before, x, y, z).label != label
              && has_neighbour (before, x, y, z, label))
            lb_auto_result_set (shown, x, y, z, label);
        }
    }
}
