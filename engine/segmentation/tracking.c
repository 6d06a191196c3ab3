#include "segmentation/tracking.h"

#include "analysis/edit.h"
#include "analysis/float-box.h"
#include "analysis/maps.h"
#include "core/labels.h"
#include "segmentation/motion.h"

/* An outline may change by this share of its object's depth from one time point to the next, or by
 * this many pixels. With more freedom it drifts off weak edges, as each result teaches the next. */
#define BAND_SHARE 0.2
#define LEAST_BAND 3.0
/* The network has found the outline already, and it only settles on the pixels. */
#define RECALLED_BAND_SHARE 0.05
/* A contour that is pushed outwards starts this deep. */
#define CORE_SHARE 0.5

/* Each piece without its outer @share, and in @band, how wide that is for a typical pixel. */
static LbTileMap *
find_cores (const LbTileMap *labels, const double *spacing, double share, double *band)
{
  double steps[3], depths = 0, pixels = 0;
  lb_relative_steps (spacing, labels->extent, steps);
  LbTileMap *cores = lb_tile_map_new_labels (labels->extent);
  g_autoptr (GPtrArray) regions = lb_regions_from_labels (labels);
  for (guint i = 0; i < regions->len; i++)
    {
      g_autoptr (GPtrArray) pieces = lb_region_split (regions->pdata[i], LB_TOUCH_CORNERS);
      for (guint p = 0; p < pieces->len; p++)
        {
          const LbRegion *piece = pieces->pdata[p];
          depths += (double) piece->pixels
                    * lb_region_paint_core (piece, steps, share, LEAST_BAND - 0.5, cores);
          pixels += (double) piece->pixels;
        }
    }
  *band = MAX (LEAST_BAND, share * depths / MAX (pixels, 1));
  return cores;
}

/* Strokes on both sides of the old outline. Background ones would fence in the user's own. */
static LbTileMap *
draw_guides (const LbProblem *problem, const double *spacing, double share)
{
  double band;
  LbTileMap *strokes = find_cores (problem->start, spacing, share, &band);
  if (problem->strokes == NULL || lb_map_is_blank (problem->strokes))
    {
      g_autoptr (LbTileMap) near =
          lb_labels_grow (problem->start, &(LbEditScope){ .spacing = spacing }, band);
      lb_labels_paint_where (strokes, near, FALSE, LB_LABEL_BACKGROUND);
    }
  if (problem->accepted != NULL)
    lb_labels_paint_where (strokes, problem->accepted, TRUE, 0);
  if (problem->strokes != NULL)
    lb_map_overlay (strokes, problem->strokes, NULL);
  return strokes;
}

static void
replace (LbTileMap **map, LbTileMap *value)
{
  g_clear_pointer (map, lb_tile_map_unref);
  *map = value;
}

gboolean
lb_tracking_guide (LbModel *model, LbProblem *problem, LbImage *before,
                   const LbLabeledImage *origin, LbJob *job, GError **error)
{
  if (problem->start == NULL)
    return TRUE;

  g_autoptr (LbTileMap) last = lb_tile_map_ref (problem->start);
  g_autoptr (LbTileMap) moved = lb_labels_follow (last, before, problem->image);
  replace (&problem->start, lb_tile_map_copy (lb_map_is_blank (moved) ? last : moved));

  const double *spacing = problem->image->info.geometry.spacing;
  if (LB_MODEL_GET_CLASS (model)->get_push == NULL)
    {
      gboolean is_recalled;
      if (!lb_recall_objects (origin, &(LbLabeledImage){ before, last },
                              &(LbLabeledImage){ problem->image, problem->start }, &is_recalled,
                              job, error))
        return FALSE;
      replace (&problem->strokes,
               draw_guides (problem, spacing, is_recalled ? RECALLED_BAND_SHARE : BAND_SHARE));
      return TRUE;
    }

  /* A contour that is pushed one way never comes back over an edge that has passed it, so it must
   * start well on the near side. */
  double push = LB_MODEL_GET_CLASS (model)->get_push (model), band;
  if (push > 0)
    replace (&problem->start, find_cores (problem->start, spacing, CORE_SHARE, &band));
  else if (push < 0)
    replace (&problem->start, lb_labels_grow (problem->start, NULL, 2 * LEAST_BAND));
  return TRUE;
}
