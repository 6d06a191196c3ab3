#include "core/geometry.h"

char *
lb_extent_to_string (LbExtent extent)
{
  if (extent.depth == 1)
    return g_strdup_printf ("%d×%d", extent.width, extent.height);
  return g_strdup_printf ("%d×%d×%d", extent.width, extent.height, extent.depth);
}

LbBox
lb_box_intersect (LbBox a, LbBox b)
{
  LbBox box = { MAX (a.x, b.x), MAX (a.y, b.y), MAX (a.z, b.z) };
  box.width = MIN (a.x + a.width, b.x + b.width) - box.x;
  box.height = MIN (a.y + a.height, b.y + b.height) - box.y;
  box.depth = MIN (a.z + a.depth, b.z + b.depth) - box.z;
  return lb_box_is_empty (box) ? (LbBox){ 0 } : box;
}

LbBox
lb_box_union (LbBox a, LbBox b)
{
  if (lb_box_is_empty (a) || lb_box_is_empty (b))
    return lb_box_is_empty (a) ? b : a;

  LbBox box = { MIN (a.x, b.x), MIN (a.y, b.y), MIN (a.z, b.z) };
  box.width = MAX (a.x + a.width, b.x + b.width) - box.x;
  box.height = MAX (a.y + a.height, b.y + b.height) - box.y;
  box.depth = MAX (a.z + a.depth, b.z + b.depth) - box.z;
  return box;
}

LbBox
lb_box_grow (LbBox box, int margin, LbExtent within)
{
  if (lb_box_is_empty (box))
    return box;

  LbBox grown = { box.x - margin,         box.y - margin,          box.z - margin,
                  box.width + 2 * margin, box.height + 2 * margin, box.depth + 2 * margin };
  return lb_box_intersect (grown, lb_box_whole (within));
}
