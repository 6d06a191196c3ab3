#include "document/tracking.h"

#include "analysis/edit.h"
#include "analysis/threshold.h"
#include "document/maps.h"

/* How far an object may move, in pixels, under a contour that only shrinks. */
#define MARGIN 6

static LbTileMap *
find_cores (const LbTileMap *labels)
{
  LbTileMap *strokes = lb_strokes_from_blobs (labels, NULL);
  g_autoptr (GArray) background = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  g_array_append_vals (background, &(LbLabel){ LB_LABEL_BACKGROUND }, 1);
  lb_map_replace (strokes, background, 0);
  return strokes;
}

/* A contour that is pushed one way never comes back over an edge that has passed it, so it must
 * start well on the near side. A model without such a push finds its way from the old outline. */
LbTileMap *
lb_tracking_start (LbModel *model, const LbTileMap *labels)
{
  double push = 0;
  if (g_object_class_find_property (G_OBJECT_GET_CLASS (model), "alpha") != NULL)
    g_object_get (model, "alpha", &push, NULL);

  if (push > 0)
    return find_cores (labels);
  return push < 0 ? lb_labels_grow (labels, NULL, MARGIN) : lb_tile_map_copy (labels);
}
