#include "ops/auto/crumbs.h"

#include "core/labels.h"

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
  LbTileMap *numbers; /* of the pieces, in the tiles that have changed */
  Piece *pieces;      /* by number; the first stands for none */
  LbLabel *largest_in_mask;
} Survey;

static void
hold_pixel (gpointer data, int x, int y, int z, LbLabel label)
{
  Survey *survey = data;
  Piece *piece = &survey->pieces[lb_tile_map_get (survey->numbers, x, y, z).label];

  piece->is_kept |= piece->label == label;
}

static void
note_mask_pixel (gpointer data, int x, int y, int z, LbLabel mask)
{
  Survey *survey = data;
  LbLabel number = lb_tile_map_get (survey->numbers, x, y, z).label;

  survey->pieces[number].is_in_mask = TRUE;
  if (survey->pieces[number].pixels > survey->pieces[survey->largest_in_mask[mask]].pixels)
    survey->largest_in_mask[mask] = number;
}

static void
survey_tile (Survey *survey, const LbTileMap *labels, const LbProblem *problem, int index)
{
  const LbCell *numbers = survey->numbers->tiles[index];
  LbBox box = lb_tile_map_tile_box (labels, index);

  for (int c = 0; c < LB_TILE_CELLS; c++)
    if (numbers[c].label != 0)
      {
        survey->pieces[numbers[c].label].label = labels->tiles[index][c].label;
        survey->pieces[numbers[c].label].pixels++;
      }
  lb_auto_visit (problem->strokes, box, hold_pixel, survey);
  lb_auto_visit (problem->accepted, box, hold_pixel, survey);
}

/* Returns whether any piece is to go. */
static gboolean
keep_large (Piece *pieces, LbLabel count)
{
  g_autoptr (GHashTable) largest = g_hash_table_new (NULL, NULL);
  gboolean has_crumbs = FALSE;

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
      has_crumbs |= !piece->is_kept;
    }
  return has_crumbs;
}

typedef struct
{
  LbAutoResult *result;
  const Piece *pieces;
} Sweep;

static void
sweep_pixel (gpointer data, int x, int y, int z, LbLabel number)
{
  Sweep *sweep = data;

  if (!sweep->pieces[number].is_kept)
    lb_auto_result_set (sweep->result, x, y, z, 0);
}

gboolean
lb_auto_remove_crumbs (LbAutoResult *result, const LbProblem *problem, const LbAutoPrompts *prompts,
                       GError **error)
{
  LbBox whole = lb_box_whole (result->labels->extent);
  g_autoptr (LbTileMap) changed = lb_tile_map_copy (result->labels);

  for (int i = 0; problem->accepted != NULL && i < changed->n_tiles; i++)
    if (changed->tiles[i] == problem->accepted->tiles[i])
      lb_tile_map_take_tile (changed, NULL, i);

  g_autoptr (LbTileMap) numbers = lb_labels_split (changed);
  LbLabel count = lb_labels_max (numbers);
  guint n_masks = prompts->masks.prompts->len;
  g_autofree Piece *pieces = lb_try_new (Piece, (gsize) count + 1, error);
  g_autofree LbLabel *largest_in_mask = pieces ? lb_try_new (LbLabel, n_masks, error) : NULL;
  Survey survey = { numbers, pieces, largest_in_mask };
  if (largest_in_mask == NULL || !lb_memory_check ((double) count * BYTES_PER_TABLE_ENTRY, error))
    return FALSE;

  for (int i = 0; i < numbers->n_tiles; i++)
    if (numbers->tiles[i] != NULL && changed->tiles[i] != NULL)
      survey_tile (&survey, changed, problem, i);
  lb_auto_visit (prompts->masks.map, whole, note_mask_pixel, &survey);
  for (guint mask = 1; mask < n_masks; mask++)
    pieces[largest_in_mask[mask]].is_kept = TRUE;
  if (keep_large (pieces, count))
    lb_auto_visit (numbers, whole, sweep_pixel, &(Sweep){ result, pieces });
  return TRUE;
}
