#include "ops/drlse/smallest.h"

#include "core/memory.h"
#include "core/pieces.h"

#include <math.h>

#define SIDE (DRLSE_SQUARE / DRLSE_SAMPLE_STRIDE)

static gboolean
is_empty (const DrlseSamples *square)
{
  return memcmp (square, &(DrlseSamples){ { 0 } }, sizeof *square) == 0;
}

/* Adds the runs of one row, which meets objects only in the squares at @columns. Until there is
 * room for them, it only counts. */
static void
scan_row (LbPieces *pieces, const DrlseSamples *squares, const int *columns, int count, int y,
          int z)
{
  int last_end = -1;
  for (int i = 0; i < count; i++)
    for (guint bits = squares[columns[i]].rows[y % SIDE]; bits != 0;)
      {
        guint carried = bits + (bits & -bits);
        int x = columns[i] * SIDE + __builtin_ctz (bits);
        gboolean is_new = x != last_end;
        last_end = columns[i] * SIDE + __builtin_ctz (carried);
        bits &= carried;
        pieces->n_runs += is_new;
        if (pieces->runs == NULL)
          continue;
        if (is_new)
          pieces->runs[pieces->n_runs - 1] = (LbPieceRun){ x, 0, y, z, 1 };
        pieces->runs[pieces->n_runs - 1].end = last_end;
      }
}

static void
scan (LbPieces *pieces, const DrlseSamples *squares, int *columns)
{
  int across = pieces->extent.width / SIDE, down = pieces->extent.height / SIDE;
  guint32 *row = pieces->rows;
  pieces->n_runs = 0;
  for (int z = 0; z < pieces->extent.depth; z++)
    for (int strip = 0; strip < down; strip++)
      {
        const DrlseSamples *first =
            squares + ((gsize) z * DRLSE_SAMPLE_STRIDE * down + strip) * across;
        int count = 0;
        for (int column = 0; column < across; column++)
          if (!is_empty (first + column))
            columns[count++] = column;
        for (int y = strip * SIDE; y < (strip + 1) * SIDE; y++)
          {
            scan_row (pieces, first, columns, count, y, z);
            *++row = pieces->n_runs;
          }
      }
}

/* In samples. */
static double
find_least_size (const LbPieces *pieces)
{
  g_autofree double *sizes = lb_try_new (double, pieces->count + 1, NULL);
  if (sizes == NULL)
    return 0;

  double least = INFINITY;
  LB_FOR_PIECE_RUNS (pieces, run)
    sizes[run->piece] += run->end - run->x;
  for (LbLabel piece = 1; piece <= pieces->count; piece++)
    least = MIN (least, sizes[piece]);
  return least;
}

double
lb_drlse_measure_smallest (const DrlseSamples *samples, LbExtent image)
{
  g_auto (LbPieces) pieces = { { LB_CEIL_DIV (image.width, DRLSE_SQUARE) * SIDE,
                                 LB_CEIL_DIV (image.height, DRLSE_SQUARE) * SIDE,
                                 LB_CEIL_DIV (image.depth, DRLSE_SAMPLE_STRIDE) } };
  g_autofree int *columns = lb_try_new (int, pieces.extent.width / SIDE, NULL);
  pieces.rows = lb_try_new (guint32, (gsize) pieces.extent.height * pieces.extent.depth + 1, NULL);
  if (columns == NULL || pieces.rows == NULL)
    return 0;

  scan (&pieces, samples, columns);
  if (!(pieces.runs = lb_try_new (LbPieceRun, pieces.n_runs + 1, NULL)))
    return 0;
  scan (&pieces, samples, columns);
  lb_pieces_number (&pieces);

  double size = find_least_size (&pieces);
  return DRLSE_SAMPLE_STRIDE
         * (image.depth > 1 ? cbrt (size * 3 / (4 * G_PI)) / 3 : sqrt (size / G_PI) / 2);
}
