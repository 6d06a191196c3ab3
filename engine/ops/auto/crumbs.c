#include "ops/auto/crumbs.h"

#include "core/pieces.h"

/* The share of its object's largest piece that a loose one needs; less where it lies in a mask. */
#define LEAST_SHARE 0.25
#define LEAST_SHARE_IN_MASK 0.05
#define BYTES_PER_TABLE_ENTRY 64

typedef struct
{
  LbLabel label;
  guint8 is_kept, is_in_mask;
  gsize pixels;
} Piece;

typedef struct
{
  Piece *pieces; /* by number; the first stands for none */
  LbLabel *largest_in_mask;
  LbLabel number; /* of the piece in hand */
} Survey;

static void
note_mask (gpointer data, LbBox run, LbLabel mask)
{
  Survey *survey = data;
  Piece *piece = &survey->pieces[survey->number];

  piece->is_in_mask = TRUE;
  if (piece->pixels > survey->pieces[survey->largest_in_mask[mask]].pixels)
    survey->largest_in_mask[mask] = survey->number;
}

static void
hold (gpointer data, LbBox run, LbLabel label)
{
  Piece *piece = data;
  piece->is_kept |= piece->label == label;
}

static void
keep_large (Piece *pieces, LbLabel count)
{
  g_autoptr (GHashTable) largest = g_hash_table_new (NULL, NULL);

  for (Piece *piece = pieces + 1; piece <= pieces + count; piece++)
    if (piece->pixels
        > GPOINTER_TO_SIZE (g_hash_table_lookup (largest, GUINT_TO_POINTER (piece->label))))
      g_hash_table_insert (largest, GUINT_TO_POINTER (piece->label),
                           GSIZE_TO_POINTER (piece->pixels));
  for (Piece *piece = pieces + 1; piece <= pieces + count; piece++)
    {
      gsize most =
          GPOINTER_TO_SIZE (g_hash_table_lookup (largest, GUINT_TO_POINTER (piece->label)));

      piece->is_kept |= (double) piece->pixels
                        >= (double) most * (piece->is_in_mask ? LEAST_SHARE_IN_MASK : LEAST_SHARE);
    }
}

/* Of the tiles that have changed. */
static LbPieces
find_pieces (const LbTileMap *labels, const LbTileMap *accepted)
{
  g_autoptr (LbTileMap) changed = lb_tile_map_copy (labels);

  for (int i = 0; accepted != NULL && i < changed->n_tiles; i++)
    if (changed->tiles[i] == accepted->tiles[i])
      lb_tile_map_take_tile (changed, NULL, i);
  return lb_pieces_find (changed);
}

gboolean
lb_auto_remove_crumbs (LbAutoResult *result, const LbProblem *problem, const LbAutoPrompts *prompts,
                       GError **error)
{
  g_auto (LbPieces) found = find_pieces (result->labels, problem->accepted);
  guint n_masks = prompts->masks.prompts->len;
  g_autofree Piece *pieces = lb_try_new (Piece, (gsize) found.count + 1, error);
  g_autofree LbLabel *largest_in_mask = pieces ? lb_try_new (LbLabel, n_masks, error) : NULL;
  if (largest_in_mask == NULL
      || !lb_memory_check ((double) found.count * BYTES_PER_TABLE_ENTRY, error))
    return FALSE;

  LB_FOR_PIECE_RUNS (&found, run)
    {
      pieces[run->piece].label = run->label;
      pieces[run->piece].pixels += run->end - run->x;
    }
  if (n_masks > 1)
    LB_FOR_PIECE_RUNS (&found, run)
      lb_auto_visit_runs (prompts->masks.map, lb_piece_run_box (run), note_mask,
                          &(Survey){ pieces, largest_in_mask, run->piece });
  for (guint mask = 1; mask < n_masks; mask++)
    pieces[largest_in_mask[mask]].is_kept = TRUE;
  keep_large (pieces, found.count);

  LB_FOR_PIECE_RUNS (&found, run)
    if (!pieces[run->piece].is_kept)
      {
        lb_auto_visit_runs (problem->strokes, lb_piece_run_box (run), hold, &pieces[run->piece]);
        lb_auto_visit_runs (problem->accepted, lb_piece_run_box (run), hold, &pieces[run->piece]);
      }
  LB_FOR_PIECE_RUNS (&found, run)
    for (int x = run->x; !pieces[run->piece].is_kept && x < run->end; x++)
      lb_auto_result_set (result, x, run->y, run->z, 0);
  return TRUE;
}
