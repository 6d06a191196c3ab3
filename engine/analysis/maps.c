#include "analysis/maps.h"

#include "analysis/pixel-counts.h"
#include "core/labels.h"

#define TILE_BYTES (LB_TILE_CELLS * sizeof (LbCell))

static const LbCell zeros[LB_TILE_CELLS];

gboolean
lb_labels_contain (const GArray *labels, LbLabel label)
{
  for (guint i = 0; labels != NULL && i < labels->len; i++)
    if (g_array_index (labels, LbLabel, i) == label)
      return TRUE;
  return FALSE;
}

gboolean
lb_label_lists_equal (const GArray *a, const GArray *b)
{
  if (a == NULL || b == NULL)
    return a == b;
  return a->len == b->len && memcmp (a->data, b->data, a->len * sizeof (LbLabel)) == 0;
}

static gboolean
are_same_tiles (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, TILE_BYTES) == 0;
}

static const LbCell *
label_cells (const LbTileMap *map, int index)
{
  return map->tiles[index] ? map->tiles[index] : zeros;
}

gboolean
lb_map_is_blank (const LbTileMap *self)
{
  for (int i = 0; i < self->n_tiles; i++)
    if (self->tiles[i] != NULL && !are_same_tiles (self->tiles[i], zeros))
      return FALSE;
  return TRUE;
}

gboolean
lb_map_equal (const LbTileMap *a, const LbTileMap *b)
{
  for (int i = 0; a != b && i < a->n_tiles; i++)
    if (a->tiles[i] != b->tiles[i] && !are_same_tiles (label_cells (a, i), label_cells (b, i)))
      return FALSE;
  return TRUE;
}

gsize
lb_map_bytes_beyond (const LbTileMap *self, const LbTileMap *other)
{
  if (self == other)
    return 0;

  gboolean is_alike = other != NULL && lb_extent_equal (self->extent, other->extent);
  gsize bytes = self->n_tiles * sizeof (LbCell *);
  for (int i = 0; i < self->n_tiles; i++)
    if (self->tiles[i] != NULL && !(is_alike && self->tiles[i] == other->tiles[i]))
      bytes += TILE_BYTES;
  return bytes;
}

/* Labels come in runs, so the last answer nearly always serves again. */
typedef struct
{
  GHashTable *labels;
  LbLabel last;
  gboolean answer;
} Membership;

static gboolean
is_member (Membership *set, LbLabel label)
{
  if (label != 0 && label != set->last)
    {
      set->last = label;
      set->answer = g_hash_table_contains (set->labels, GUINT_TO_POINTER (label));
    }
  return label != 0 && set->answer;
}

void
lb_map_overlay (LbTileMap *self, const LbTileMap *source, const GArray *only)
{
  g_autoptr (GHashTable) members = lb_label_set_new (only);
  Membership set = { members };
  for (int i = 0; i < self->n_tiles; i++)
    {
      const LbCell *from = source->tiles[i];
      if (from == NULL || from == self->tiles[i])
        continue;
      if (self->tiles[i] == NULL && only == NULL)
        {
          lb_tile_map_take_tile (self, source, i);
          continue;
        }

      LbCell *cells = NULL;
      for (int c = 0; c < LB_TILE_CELLS; c++)
        if (only ? is_member (&set, from[c].label) : from[c].label != 0)
          {
            cells = cells ? cells : lb_tile_map_edit (self, i);
            cells[c] = from[c];
          }
    }
}

void
lb_map_replace (LbTileMap *self, const GArray *labels, LbLabel into)
{
  g_autoptr (GHashTable) members = lb_label_set_new (labels);
  Membership set = { members };
  for (int i = 0; i < self->n_tiles; i++)
    {
      LbCell *cells = NULL;
      for (int c = 0; self->tiles[i] != NULL && c < LB_TILE_CELLS; c++)
        if (is_member (&set, self->tiles[i][c].label))
          {
            cells = cells ? cells : lb_tile_map_edit (self, i);
            cells[c].label = into;
          }
      if (cells != NULL && are_same_tiles (cells, zeros))
        lb_tile_map_take_tile (self, NULL, i);
    }
}

void
lb_map_replace_one (LbTileMap *self, LbLabel from, LbLabel into)
{
  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  lb_map_replace (self, g_array_append_val (labels, from), into);
}

void
lb_map_shift_labels (LbTileMap *self, LbLabel offset)
{
  for (int i = 0; offset != 0 && i < self->n_tiles; i++)
    {
      LbCell *cells = self->tiles[i] ? lb_tile_map_edit (self, i) : NULL;
      for (int c = 0; cells != NULL && c < LB_TILE_CELLS; c++)
        if (cells[c].label != 0 && cells[c].label != LB_LABEL_BACKGROUND)
          cells[c].label += offset;
    }
}

void
lb_map_share_slices (LbTileMap *self, int z, const LbTileMap *source, int source_z, int count)
{
  /* These views begin at the two slices, so one index serves both. */
  int per_slice = self->grid.width * self->grid.height;
  LbTileMap to = { .tiles = self->tiles + (gsize) z * per_slice };
  LbTileMap from = { .tiles = source->tiles + (gsize) source_z * per_slice };
  for (int i = 0; i < count * per_slice; i++)
    lb_tile_map_take_tile (&to, &from, i);
}

GArray *
lb_map_list_objects (const LbTileMap *self)
{
  g_autoptr (GArray) counts = lb_labels_count (self);
  GArray *labels = g_array_sized_new (FALSE, FALSE, sizeof (LbLabel), counts->len);
  for (guint i = 0; i < counts->len; i++)
    if (g_array_index (counts, LbCount, i).label != LB_LABEL_BACKGROUND)
      g_array_append_val (labels, g_array_index (counts, LbCount, i).label);
  return labels;
}

LbTileMap *
lb_map_new_prism (LbExtent extent, LbBox box, LbLabel label)
{
  LbTileMap *self = lb_tile_map_new_labels (extent);
  box.z = 0;
  box.depth = extent.depth;
  for (int i = 0; i < self->n_tiles; i++)
    {
      LbBox part = lb_box_intersect (box, lb_tile_map_tile_box (self, i));
      LbCell *tile = lb_box_is_empty (part) ? NULL : lb_tile_map_edit (self, i);
      for (int y = part.y; tile != NULL && y < part.y + part.height; y++)
        for (int x = part.x; x < part.x + part.width; x++)
          tile[y % LB_TILE_SIDE * LB_TILE_SIDE + x % LB_TILE_SIDE].label = label;
    }
  return self;
}

/* Labels that @table lacks become 0. */
static void
translate (LbTileMap *self, GHashTable *table)
{
  LbLabel from = 0, into = 0;
  for (int i = 0; i < self->n_tiles; i++)
    {
      LbCell cells[LB_TILE_CELLS];
      LbBox box = lb_tile_map_tile_box (self, i);
      if (self->tiles[i] == NULL)
        continue;

      lb_tile_map_read (self, box, cells);
      for (int c = 0; c < box.width * box.height; c++)
        {
          if (cells[c].label != from)
            into = GPOINTER_TO_UINT (
                g_hash_table_lookup (table, GUINT_TO_POINTER (from = cells[c].label)));
          cells[c].label = into;
        }
      lb_tile_map_write (self, box, cells);
    }
}

LbTileMap *
lb_map_select (const LbTileMap *self, const LbTileMap *other, LbLabel label, gboolean touching)
{
  g_autoptr (GArray) objects = touching ? NULL : lb_map_list_objects (self);
  g_autoptr (GHashTable) kept = lb_label_set_new (objects);

  for (int i = 0; i < self->n_tiles; i++)
    for (int c = 0; self->tiles[i] != NULL && other->tiles[i] != NULL && c < LB_TILE_CELLS; c++)
      {
        LbLabel own = self->tiles[i][c].label, met = other->tiles[i][c].label;
        if (own == 0 || (label != 0 ? met != label : met == 0))
          continue;
        if (touching)
          g_hash_table_add (kept, GUINT_TO_POINTER (own));
        else
          g_hash_table_remove (kept, GUINT_TO_POINTER (own));
      }

  LbTileMap *selection = lb_tile_map_copy (self);
  translate (selection, kept);
  return selection;
}

guint
lb_map_renumber (LbTileMap *self, LbLabel first)
{
  g_autoptr (GArray) objects = lb_map_list_objects (self);
  g_autoptr (GHashTable) numbers = g_hash_table_new (NULL, NULL);
  for (guint i = 0; i < objects->len; i++)
    g_hash_table_insert (numbers, GUINT_TO_POINTER (g_array_index (objects, LbLabel, i)),
                         GUINT_TO_POINTER (first + i));
  translate (self, numbers);
  return objects->len;
}

LbTileMap *
lb_phi_new (LbExtent extent)
{
  return lb_tile_map_new (extent, (LbCell){ .value = -LB_PLAIN_PHI });
}

void
lb_phi_mend (LbTileMap *phi, const LbTileMap *before, const LbTileMap *labels)
{
  for (int i = 0; i < labels->n_tiles; i++)
    {
      if (labels->tiles[i] == (before ? before->tiles[i] : NULL))
        continue;

      const LbCell *from = label_cells (labels, i);
      LbCell *cells = lb_tile_map_edit (phi, i);
      for (int c = 0; c < LB_TILE_CELLS; c++)
        if ((cells[c].value > 0) != (from[c].label != 0))
          cells[c].value = from[c].label != 0 ? LB_PLAIN_PHI : -LB_PLAIN_PHI;
    }
}
