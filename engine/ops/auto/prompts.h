/* What the user has given, as prompts: each connected stroke, and each connected part of the first
 * contour, called a mask. */
#pragma once

#include "ops/auto/grid.h"
#include "ops/model.h"

typedef struct
{
  LbLabel label; /* or LB_LABEL_BACKGROUND */
  LbBox box;
} LbAutoPrompt;

/* A map whose cells number its prompts from 1; background strokes keep LB_LABEL_BACKGROUND. */
typedef struct
{
  LbTileMap *map;
  GArray *prompts; /* of LbAutoPrompt, by number */
} LbAutoLayer;

typedef struct
{
  LbAutoLayer strokes;
  LbAutoLayer masks; /* the first contour, and corrected objects that have no stroke */

  /* The rest is for a correction, and otherwise NULL. */
  LbTileMap *new_strokes; /* the new strokes; an erased object stroke counts as background */
  GArray *corrected;      /* of LbAutoPrompt: the accepted objects under them */
  GHashTable *mutable;    /* the labels that may lose pixels */
} LbAutoPrompts;

/* Clear them after a failure too. */
gboolean lb_auto_prompts_init (LbAutoPrompts *self, const LbProblem *problem, GError **error);
void lb_auto_prompts_clear (LbAutoPrompts *self);

/* Numbers the connected parts of @labels, which may be NULL. Clear it after a failure too. */
gboolean lb_auto_layer_init (LbAutoLayer *layer, const LbTileMap *labels, GError **error);
void lb_auto_layer_clear (LbAutoLayer *layer);

static inline const LbAutoPrompt *
lb_auto_layer_get (const LbAutoLayer *layer, guint number)
{
  return &g_array_index (layer->prompts, LbAutoPrompt, number);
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
/* The same for runs of one value in a row, which end at the tiles' borders too. */
typedef void (*LbAutoRunFunc) (gpointer data, LbBox run, LbLabel value);
void lb_auto_visit_runs (const LbTileMap *map, LbBox box, LbAutoRunFunc func, gpointer data);
