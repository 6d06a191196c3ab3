#include "document/tracking.h"

LbTileMap *
lb_tracking_start (LbModel *model, const LbTileMap *labels)
{
  return lb_tile_map_copy (labels);
}
