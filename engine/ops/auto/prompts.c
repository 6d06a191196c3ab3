#include "ops/auto/prompts.h"

#include "core/pieces.h"

/* For its entries here and in the plan, in arrays that double as they grow. */
#define BYTES_PER_PROMPT 400

void
lb_auto_visit_runs (const LbTileMap *map, LbBox box, LbAutoRunFunc func, gpointer data)
{
  if (map == NULL || lb_box_is_empty (box))
    return;

  LbBox tiles = lb_auto_tiles_of (box);
  LB_AUTO_FOR_BOX (tiles, column, row, z)
    {
      int left = column * LB_TILE_SIDE,
          index = lb_tile_map_index (map, left, row * LB_TILE_SIDE, z);
      if (map->tiles[index] == NULL)
        continue;

      LbBox part = lb_box_intersect (lb_tile_map_tile_box (map, index), box);
      for (int y = part.y; y < part.y + part.height; y++)
        for (int x = part.x - left, last = x + part.width, end; x < last; x = end)
          {
            const LbCell *cells = map->tiles[index] + y % LB_TILE_SIDE * LB_TILE_SIDE;

            end = lb_cells_end_of_run (cells, x, last);
            if (cells[x].label != 0)
              func (data, (LbBox){ left + x, y, z, end - x, 1, 1 }, cells[x].label);
          }
    }
}

typedef struct
{
  LbAutoPixelFunc func;
  gpointer data;
} Visit;

static void
visit_pixels (gpointer data, LbBox run, LbLabel value)
{
  const Visit *visit = data;

  for (int x = run.x; x < run.x + run.width; x++)
    visit->func (visit->data, x, run.y, run.z, value);
}

void
lb_auto_visit (const LbTileMap *map, LbBox box, LbAutoPixelFunc func, gpointer data)
{
  lb_auto_visit_runs (map, box, visit_pixels, &(Visit){ func, data });
}

static void
visit_all (const LbTileMap *map, LbAutoPixelFunc func, gpointer data)
{
  if (map != NULL)
    lb_auto_visit (map, lb_box_whole (map->extent), func, data);
}

static LbLabel
label_at (const LbTileMap *map, int x, int y, int z)
{
  return map != NULL ? lb_tile_map_get (map, x, y, z).label : 0;
}

static const LbCell *
tile_at (const LbTileMap *map, int index)
{
  return map != NULL ? map->tiles[index] : NULL;
}

gboolean
lb_auto_layer_init (LbAutoLayer *layer, const LbTileMap *labels, GError **error)
{
  g_auto (LbPieces) pieces = labels != NULL ? lb_pieces_find (labels) : (LbPieces){ 0 };

  layer->map = labels != NULL ? lb_pieces_draw (&pieces) : NULL;
  if (!lb_memory_check ((double) pieces.count * BYTES_PER_PROMPT, error))
    return FALSE;
  layer->prompts = g_array_sized_new (FALSE, TRUE, sizeof (LbAutoPrompt), pieces.count + 1);
  g_array_set_size (layer->prompts, pieces.count + 1);
  LB_FOR_PIECE_RUNS (&pieces, run)
    if (run->piece != LB_LABEL_BACKGROUND)
      {
        LbAutoPrompt *prompt = &g_array_index (layer->prompts, LbAutoPrompt, run->piece);
        *prompt = (LbAutoPrompt){ run->label, lb_box_union (prompt->box, lb_piece_run_box (run)) };
      }
  return TRUE;
}

void
lb_auto_layer_clear (LbAutoLayer *layer)
{
  g_clear_pointer (&layer->map, lb_tile_map_unref);
  g_clear_pointer (&layer->prompts, g_array_unref);
}

typedef struct
{
  LbAutoPrompts *prompts;
  const LbProblem *problem;
  LbTileMap *target;
  LbAutoLayer held;     /* the accepted objects that may lose pixels */
  guint8 *is_corrected; /* for each of those */
  LbLabel number;       /* of the one in hand */
  gboolean has_stroke;
} Correction;

static void
note_if_new (gpointer data, int x, int y, int z, LbLabel stroke)
{
  Correction *correction = data;

  if (label_at (correction->problem->solved_strokes, x, y, z) != stroke)
    lb_tile_map_set (correction->prompts->new_strokes, x, y, z, (LbCell){ stroke });
}

static void
note_if_erased (gpointer data, int x, int y, int z, LbLabel stroke)
{
  Correction *correction = data;

  if (stroke != LB_LABEL_BACKGROUND && label_at (correction->problem->strokes, x, y, z) == 0)
    lb_tile_map_set (correction->prompts->new_strokes, x, y, z, (LbCell){ LB_LABEL_BACKGROUND });
}

static void
note_object_under (gpointer data, int x, int y, int z, LbLabel value)
{
  Correction *correction = data;
  LbLabel label = label_at (correction->problem->accepted, x, y, z);

  if (label != 0 && label != value)
    g_hash_table_add (correction->prompts->mutable, GUINT_TO_POINTER (label));
}

static void
copy_if_mutable (gpointer data, LbBox run, LbLabel label)
{
  Correction *correction = data;

  if (g_hash_table_contains (correction->prompts->mutable, GUINT_TO_POINTER (label)))
    lb_labels_fill_run (correction->target, run.x, run.x + run.width, run.y, run.z, label);
}

static void
flag_corrected (gpointer data, int x, int y, int z, LbLabel stroke)
{
  Correction *correction = data;
  correction->is_corrected[label_at (correction->held.map, x, y, z)] = TRUE;
}

static void
note_if_held (gpointer data, LbBox run, LbLabel number)
{
  Correction *correction = data;
  correction->has_stroke |= number == correction->number;
}

static void
note_own_stroke (gpointer data, LbBox run, LbLabel stroke)
{
  Correction *correction = data;

  if (!correction->has_stroke
      && stroke == lb_auto_layer_get (&correction->held, correction->number)->label)
    lb_auto_visit_runs (correction->held.map, run, note_if_held, correction);
}

static void
copy_held (gpointer data, LbBox run, LbLabel number)
{
  Correction *correction = data;

  for (int x = run.x; number == correction->number && x < run.x + run.width; x++)
    if (label_at (correction->target, x, run.y, run.z) == 0)
      lb_tile_map_set (correction->target, x, run.y, run.z,
                       (LbCell){ lb_auto_layer_get (&correction->held, number)->label });
}

/* Lists the object in hand, and makes a mask of it unless it has a stroke. */
static void
add_corrected (Correction *correction)
{
  const LbAutoPrompt *object = lb_auto_layer_get (&correction->held, correction->number);

  g_array_append_vals (correction->prompts->corrected, object, 1);
  correction->has_stroke = FALSE;
  lb_auto_visit_runs (correction->problem->strokes, object->box, note_own_stroke, correction);
  if (!correction->has_stroke)
    lb_auto_visit_runs (correction->held.map, object->box, copy_held, correction);
}

/* Returns the first contour, with the corrected objects that no stroke would hold in place. */
static LbTileMap *
find_corrected (LbAutoPrompts *self, const LbProblem *problem, GError **error)
{
  LbExtent extent = problem->image->info.extent;
  g_autoptr (LbTileMap) held = lb_tile_map_new_labels (extent);
  Correction correction = { self, problem, held };

  self->new_strokes = lb_tile_map_new_labels (extent);
  self->mutable = g_hash_table_new (NULL, NULL);
  self->corrected = g_array_new (FALSE, FALSE, sizeof (LbAutoPrompt));
  for (int i = 0; i < held->n_tiles; i++)
    if (tile_at (problem->strokes, i) != tile_at (problem->solved_strokes, i))
      {
        LbBox tile = lb_tile_map_tile_box (held, i);
        lb_auto_visit (problem->strokes, tile, note_if_new, &correction);
        lb_auto_visit (problem->solved_strokes, tile, note_if_erased, &correction);
      }
  visit_all (self->new_strokes, note_object_under, &correction);
  if (g_hash_table_size (self->mutable) > 0)
    lb_auto_visit_runs (problem->accepted, lb_box_whole (extent), copy_if_mutable, &correction);

  if (!lb_auto_layer_init (&correction.held, held, error))
    {
      lb_auto_layer_clear (&correction.held);
      return NULL;
    }
  g_autofree guint8 *is_corrected = correction.is_corrected =
      g_new0 (guint8, correction.held.prompts->len);
  visit_all (self->new_strokes, flag_corrected, &correction);
  correction.target =
      problem->start != NULL ? lb_tile_map_copy (problem->start) : lb_tile_map_new_labels (extent);
  for (correction.number = 1; correction.number < correction.held.prompts->len; correction.number++)
    if (is_corrected[correction.number])
      add_corrected (&correction);
  lb_auto_layer_clear (&correction.held);
  return correction.target;
}

gboolean
lb_auto_prompts_init (LbAutoPrompts *self, const LbProblem *problem, GError **error)
{
  *self = (LbAutoPrompts){ 0 };
  if (!lb_auto_layer_init (&self->strokes, problem->strokes, error))
    return FALSE;
  if (problem->accepted == NULL)
    return lb_auto_layer_init (&self->masks, problem->start, error);

  g_autoptr (LbTileMap) start = find_corrected (self, problem, error);
  if (start == NULL || !lb_auto_layer_init (&self->masks, start, error))
    return FALSE;
  for (guint number = 1; number < self->masks.prompts->len; number++)
    g_hash_table_add (self->mutable,
                      GUINT_TO_POINTER (lb_auto_layer_get (&self->masks, number)->label));
  return TRUE;
}

void
lb_auto_prompts_clear (LbAutoPrompts *self)
{
  lb_auto_layer_clear (&self->strokes);
  lb_auto_layer_clear (&self->masks);
  g_clear_pointer (&self->new_strokes, lb_tile_map_unref);
  g_clear_pointer (&self->corrected, g_array_unref);
  g_clear_pointer (&self->mutable, g_hash_table_unref);
}
