/* The connected pieces of a map's objects, as runs of cells. Diagonals connect. */
#pragma once

#include "core/tile-map.h"

typedef struct
{
  int x, end, y, z;
  LbLabel label;
  LbLabel piece; /* from 1 in reading order; background strokes all have LB_LABEL_BACKGROUND */
} LbPieceRun;

typedef struct
{
  LbExtent extent;
  LbLabel count;
  guint32 n_runs;
  LbPieceRun *runs; /* in reading order */
  guint32 *rows;    /* the first run of each row of each slice, and then the end of the last */
} LbPieces;

/* Without memory it finds none: see lb_memory_mark(). */
LbPieces lb_pieces_find (const LbTileMap *labels);
/* For runs found in another way: sets their pieces, and the count. */
void lb_pieces_number (LbPieces *self);
void lb_pieces_clear (LbPieces *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LbPieces, lb_pieces_clear)

#define LB_FOR_PIECE_RUNS(pieces, run)                                                             \
  for (const LbPieceRun *run = (pieces)->runs;                                                     \
       run != NULL && run < (pieces)->runs + (pieces)->n_runs; run++)

static inline LbBox
lb_piece_run_box (const LbPieceRun *run)
{
  return (LbBox){ run->x, run->y, run->z, run->end - run->x, 1, 1 };
}

/* A map of each cell's piece. */
LbTileMap *lb_pieces_draw (const LbPieces *self);

void lb_labels_fill_run (LbTileMap *map, int x, int end, int y, int z, LbLabel label);

/* The first cell after @x that differs from it, or @end. */
static inline int
lb_cells_end_of_run (const LbCell *row, int x, int end)
{
  LbLabel label = row[x].label;

  for (guint64 pair = label * 0x100000001ULL, next[4]; x + 8 <= end; x += 8)
    {
      memcpy (next, row + x, sizeof next);
      if (((next[0] ^ pair) | (next[1] ^ pair) | (next[2] ^ pair) | (next[3] ^ pair)) != 0)
        break;
    }
  while (x < end && row[x].label == label)
    x++;
  return x;
}
