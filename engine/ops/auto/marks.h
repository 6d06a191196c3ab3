/* The problem's strokes and first contour, as connected marks, and which of them need an answer. */
#pragma once

#include "ops/auto/grid.h"
#include "ops/model.h"

typedef struct
{
  LbLabel label; /* or LB_LABEL_BACKGROUND */
  LbBox box;
} LbAutoMark;

/* A map whose cells number its marks from 1; background strokes keep LB_LABEL_BACKGROUND. */
typedef struct
{
  LbTileMap *map;
  GArray *marks; /* of LbAutoMark, by number */
} LbAutoLayer;

typedef struct
{
  LbAutoLayer strokes;
  LbAutoLayer pieces; /* the first contour, and corrected objects that have no stroke */

  /* The rest is for a correction, and otherwise NULL. */
  LbTileMap *news;     /* the new strokes; an erased object stroke counts as background */
  GArray *corrected;   /* of LbAutoMark: the accepted pieces under them */
  GHashTable *mutable; /* the labels that may lose pixels */
} LbAutoMarks;

void lb_auto_marks_init (LbAutoMarks *self, const LbProblem *problem);
void lb_auto_marks_clear (LbAutoMarks *self);

static inline const LbAutoMark *
lb_auto_layer_get (const LbAutoLayer *layer, guint number)
{
  return &g_array_index (layer->marks, LbAutoMark, number);
}

/* The columns, rows and slices of the tiles that @box touches. */
static inline LbBox
lb_auto_tiles_of (LbBox box)
{
  int low[3] = { box.x / LB_TILE_SIDE, box.y / LB_TILE_SIDE, box.z };
  int high[3] = { LB_CEIL_DIV (box.x + box.width, LB_TILE_SIDE),
                  LB_CEIL_DIV (box.y + box.height, LB_TILE_SIDE), box.z + box.depth };
  return lb_auto_box (low, high);
}

/* Calls @func on every pixel of @box that is not 0 in @map, which may be NULL. */
typedef void (*LbAutoPixelFunc) (gpointer data, int x, int y, int z, LbLabel value);
void lb_auto_visit (const LbTileMap *map, LbBox box, LbAutoPixelFunc func, gpointer data);
