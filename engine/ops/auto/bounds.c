#include "ops/auto/bounds.h"

/* Four numbers stand for a box through all the slices. */
static gboolean
parse_box (const char *text, int depth, LbBox *box)
{
  g_auto (GStrv) parts = g_strsplit (text, ",", 7);
  guint count = g_strv_length (parts);
  gint64 n[6];

  if (count != 4 && count != 6)
    return FALSE;
  for (guint i = 0; i < count; i++)
    if (!g_ascii_string_to_signed (g_strstrip (parts[i]), 10, i < count / 2 ? -LB_MAX_SIDE : 1,
                                   LB_MAX_SIDE, &n[i], NULL))
      return FALSE;
  *box = count == 4 ? (LbBox){ n[0], n[1], 0, n[2], n[3], depth }
                    : (LbBox){ n[0], n[1], n[2], n[3], n[4], n[5] };
  return TRUE;
}

gboolean
lb_auto_parse_box (const char *text, int depth, LbBox *box, GError **error)
{
  return parse_box (text, depth, box)
         || lb_fail (error, LB_ERROR_INVALID,
                     _ ("box must be a corner and a size in whole pixels, as X,Y,W,H or "
                        "X,Y,Z,W,H,D, not “%s”"),
                     text);
}

gboolean
lb_auto_choose_bounds (const LbProblem *problem, const char *box, LbBox *bounds, GError **error)
{
  LbExtent extent = problem->image->info.extent;
  LbBox given = lb_box_whole (extent);

  if (box != NULL && !lb_auto_parse_box (box, extent.depth, &given, error))
    return FALSE;

  *bounds = lb_box_intersect (given, lb_box_whole (extent));
  if (lb_box_is_empty (*bounds))
    return lb_fail (error, LB_ERROR_INVALID, _ ("The box %s lies outside the image"), box);
  if (!lb_box_is_empty (problem->region))
    *bounds = lb_box_intersect (*bounds, problem->region);
  return TRUE;
}
