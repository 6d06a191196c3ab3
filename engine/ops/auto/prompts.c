#include "ops/auto/prompts.h"

#include "core/labels.h"

/* For its entries here and in the plan, in arrays that double as they grow. */
#define BYTES_PER_PROMPT 400

void
lb_auto_visit (const LbTileMap *map, LbBox box, LbAutoPixelFunc func, gpointer data)
{
  if (map == NULL || lb_box_is_empty (box))
    return;

  LbBox tiles = lb_auto_tiles_of (box);
  LB_AUTO_FOR_BOX (tiles, column, row, slice)
    {
      int index = lb_tile_map_index (map, column * LB_TILE_SIDE, row * LB_TILE_SIDE, slice);
      if (map->tiles[index] == NULL)
        continue;

      LbBox part = lb_box_intersect (lb_tile_map_tile_box (map, index), box);
      LB_AUTO_FOR_BOX (part, x, y, z)
        {
          LbLabel value =
              map->tiles[index][y % LB_TILE_SIDE * LB_TILE_SIDE + x % LB_TILE_SIDE].label;
          if (value != 0)
            func (data, x, y, z, value);
        }
    }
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

typedef struct
{
  const LbTileMap *labels;
  GArray *prompts;
} Listing;

static void
list_pixel (gpointer data, int x, int y, int z, LbLabel number)
{
  Listing *listing = data;

  if (number == LB_LABEL_BACKGROUND)
    return;

  LbAutoPrompt *prompt = &g_array_index (listing->prompts, LbAutoPrompt, number);
  LbBox pixel = { x, y, z, 1, 1, 1 };
  if (prompt->label == 0)
    *prompt = (LbAutoPrompt){ label_at (listing->labels, x, y, z), pixel };
  prompt->box = lb_box_union (prompt->box, pixel);
}

gboolean
lb_auto_layer_init (LbAutoLayer *layer, const LbTileMap *labels, GError **error)
{
  layer->map = labels != NULL ? lb_labels_split (labels) : NULL;

  guint count = layer->map != NULL ? lb_labels_max (layer->map) : 0;
  if (!lb_memory_check ((double) count * BYTES_PER_PROMPT, error))
    return FALSE;
  layer->prompts = g_array_sized_new (FALSE, TRUE, sizeof (LbAutoPrompt), count + 1);
  g_array_set_size (layer->prompts, count + 1);
  visit_all (layer->map, list_pixel, &(Listing){ labels, layer->prompts });
  return TRUE;
}

void
lb_auto_layer_clear (LbAutoLayer *layer)
{
  g_clear_pointer (&layer->map, lb_tile_map_unref);
  g_clear_pointer (&layer->prompts, g_array_unref);
}

enum
{
  IS_CORRECTED = 1,
  HAS_STROKE = 2,
};

typedef struct
{
  LbAutoPrompts *prompts;
  const LbProblem *problem;
  LbTileMap *target;
  LbAutoLayer held; /* the accepted objects that may lose pixels */
  guint8 *flags;    /* of each of those */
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
copy_if_mutable (gpointer data, int x, int y, int z, LbLabel label)
{
  Correction *correction = data;

  if (g_hash_table_contains (correction->prompts->mutable, GUINT_TO_POINTER (label)))
    lb_tile_map_set (correction->target, x, y, z, (LbCell){ label });
}

static void
flag_corrected (gpointer data, int x, int y, int z, LbLabel stroke)
{
  Correction *correction = data;
  correction->flags[label_at (correction->held.map, x, y, z)] |= IS_CORRECTED;
}

static void
flag_stroked (gpointer data, int x, int y, int z, LbLabel stroke)
{
  Correction *correction = data;
  LbLabel number = label_at (correction->held.map, x, y, z);

  if (lb_auto_layer_get (&correction->held, number)->label == stroke)
    correction->flags[number] |= HAS_STROKE;
}

static void
copy_if_strokeless (gpointer data, int x, int y, int z, LbLabel number)
{
  Correction *correction = data;

  if (correction->flags[number] == IS_CORRECTED && label_at (correction->target, x, y, z) == 0)
    lb_tile_map_set (correction->target, x, y, z,
                     (LbCell){ lb_auto_layer_get (&correction->held, number)->label });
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
  visit_all (problem->strokes, note_if_new, &correction);
  visit_all (problem->solved_strokes, note_if_erased, &correction);
  visit_all (self->new_strokes, note_object_under, &correction);
  if (g_hash_table_size (self->mutable) > 0)
    visit_all (problem->accepted, copy_if_mutable, &correction);

  if (!lb_auto_layer_init (&correction.held, held, error))
    {
      lb_auto_layer_clear (&correction.held);
      return NULL;
    }
  g_autofree guint8 *flags = correction.flags = g_new0 (guint8, correction.held.prompts->len);
  visit_all (self->new_strokes, flag_corrected, &correction);
  visit_all (problem->strokes, flag_stroked, &correction);
  for (guint number = 1; number < correction.held.prompts->len; number++)
    if (flags[number] & IS_CORRECTED)
      g_array_append_vals (self->corrected, lb_auto_layer_get (&correction.held, number), 1);

  correction.target =
      problem->start != NULL ? lb_tile_map_copy (problem->start) : lb_tile_map_new_labels (extent);
  visit_all (correction.held.map, copy_if_strokeless, &correction);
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
