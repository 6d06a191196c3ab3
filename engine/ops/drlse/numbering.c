#include "ops/drlse/numbering.h"

#include "core/parallel.h"
#include "ops/drlse/growth.h"

#define UNNUMBERED LB_LABEL_BACKGROUND

/* Numbers spread over the ground where the edge map is above each of these in turn: a watershed. */
static const float flood_levels[] = { 0.2f, 0.05f, 0.01f, 0.002f };

typedef struct
{
  int x, y, z;
} Point;

typedef struct
{
  const LbTileMap *phi, *earlier, *earlier_phi, *edges;
  LbLabel newcomer;
  LbTileMap *labels;
  guint8 *is_open; /* for each tile: it may hold unnumbered pixels */
  GError *error;   /* once set, nothing spreads any further */
} Numbering;

LbLabel
lb_sole_label (const LbTileMap *labels)
{
  LbLabel lowest = G_MAXUINT32, highest = 0;
  for (int i = 0; i < labels->n_tiles; i++)
    for (int c = 0; labels->tiles[i] != NULL && c < LB_TILE_CELLS; c++)
      {
        lowest = MIN (lowest, labels->tiles[i][c].label - 1);
        highest = MAX (highest, labels->tiles[i][c].label);
      }
  return lowest + 1 == highest ? highest : 0;
}

static void
mark_inside (gpointer data, gsize begin, gsize end)
{
  static const LbCell empty[LB_TILE_CELLS];
  Numbering *self = data;
  for (int i = (int) begin; i < (int) end; i++)
    {
      const LbCell *phi = self->phi->tiles[i];
      const LbCell *earlier = self->earlier->tiles[i] ? self->earlier->tiles[i] : empty;
      if (self->earlier_phi != NULL && phi == self->earlier_phi->tiles[i])
        continue;

      LbCell cells[LB_TILE_CELLS];
      LbLabel any = 0;
      for (int c = 0; phi != NULL && c < LB_TILE_CELLS; c++)
        {
          LbLabel inside = earlier[c].label ? earlier[c].label : self->newcomer;
          any |= cells[c].label = phi[c].value > 0 ? inside : 0;
        }
      if (any == 0)
        lb_tile_map_take_tile (self->labels, NULL, i);
      else if (memcmp (&cells->label, &earlier->label, sizeof cells) != 0)
        {
          memcpy (lb_tile_map_edit (self->labels, i), cells, sizeof cells);
          self->is_open[i] = self->newcomer == UNNUMBERED;
        }
    }
}

/* The cell on one of six sides of @at, which moves there; NULL where there is none. */
static inline LbCell *
step_aside (const LbTileMap *map, Point *at, int side)
{
  int *along = side < 2 ? &at->x : side < 4 ? &at->y : &at->z;
  int length = side < 2 ? map->extent.width : side < 4 ? map->extent.height : map->extent.depth;
  *along += side % 2 ? 1 : -1;
  if (*along < 0 || *along >= length)
    return NULL;

  LbCell *tile = map->tiles[lb_tile_map_index (map, at->x, at->y, at->z)];
  return tile ? tile + at->y % LB_TILE_SIDE * LB_TILE_SIDE + at->x % LB_TILE_SIDE : NULL;
}

static GArray *
new_points (void)
{
  return g_array_new (FALSE, FALSE, sizeof (Point));
}

static void
add_point (Numbering *self, GArray *points, Point at)
{
  if (self->error == NULL)
    lb_try_append (points, &at, &self->error);
}

/* Spreads the numbers of @front, ring by ring, and uses it up. Unless @held is NULL it stops at
 * edges below @level, and adds the pixels beside them to it. Unnumbered cells are in tiles of our
 * own. */
static void
spread (Numbering *self, GArray *front, float level, GArray *held)
{
  for (guint ring = front->len; ring > 0; ring = front->len)
    {
      for (guint i = 0; i < ring; i++)
        {
          Point from = g_array_index (front, Point, i);
          LbCell own = lb_tile_map_get (self->labels, from.x, from.y, from.z);
          gboolean is_held = FALSE;
          for (int side = 0; side < 6; side++)
            {
              Point to = from;
              LbCell *cell = step_aside (self->labels, &to, side);
              if (cell == NULL || cell->label != UNNUMBERED)
                continue;
              if (held != NULL && lb_tile_map_get (self->edges, to.x, to.y, to.z).value < level)
                is_held = TRUE;
              else
                {
                  *cell = own;
                  add_point (self, front, to);
                }
            }
          if (is_held)
            add_point (self, held, from);
        }
      g_array_remove_range (front, 0, ring);
    }
}

static void
each_unnumbered (Numbering *self, void (*visit) (Numbering *, Point, gpointer), gpointer data)
{
  for (int i = 0; i < self->labels->n_tiles; i++)
    if (self->is_open[i])
      {
        LbBox box = lb_tile_map_tile_box (self->labels, i);
        for (int c = 0; c < LB_TILE_CELLS && self->error == NULL; c++)
          if (self->labels->tiles[i][c].label == UNNUMBERED)
            visit (self, (Point){ box.x + c % LB_TILE_SIDE, box.y + c / LB_TILE_SIDE, box.z },
                   data);
      }
}

static void
add_numbered_neighbours (Numbering *self, Point at, gpointer front)
{
  for (int side = 0; side < 6; side++)
    {
      Point to = at;
      const LbCell *cell = step_aside (self->labels, &to, side);
      if (cell != NULL && cell->label != 0 && cell->label != UNNUMBERED)
        add_point (self, front, to);
    }
}

static gint64
squared_distance (LbBox box, Point at)
{
  gint64 dx = at.x - CLAMP (at.x, box.x, box.x + box.width - 1);
  gint64 dy = at.y - CLAMP (at.y, box.y, box.y + box.height - 1), dz = at.z - box.z;
  return dx * dx + dy * dy + dz * dz;
}

/* A part that has broken off, or left its stroke behind, goes to the nearest first contour. */
static void
adopt (Numbering *self, Point at, gpointer first_contour)
{
  const LbTileMap *map = first_contour;
  LbCell nearest = { .label = 1 };
  gint64 least = G_MAXINT64;
  for (int i = 0; i < map->n_tiles; i++)
    {
      LbBox box = lb_tile_map_tile_box (map, i);
      if (map->tiles[i] == NULL || squared_distance (box, at) >= least)
        continue;
      for (int c = 0; c < LB_TILE_CELLS; c++)
        {
          LbBox pixel = { box.x + c % LB_TILE_SIDE, box.y + c / LB_TILE_SIDE, box.z, 1, 1, 1 };
          if (map->tiles[i][c].label != 0 && squared_distance (pixel, at) < least)
            {
              least = squared_distance (pixel, at);
              nearest = map->tiles[i][c];
            }
        }
    }

  g_autoptr (GArray) front = new_points ();
  lb_tile_map_set (self->labels, at.x, at.y, at.z, nearest);
  g_array_append_val (front, at);
  spread (self, front, 0, NULL);
}

LbTileMap *
lb_number_inside (const LbTileMap *phi, LbNumberingBasis basis, GError **error)
{
  g_autofree guint8 *is_open = lb_try_new (guint8, phi->n_tiles, error);
  if (is_open == NULL)
    return NULL;
  Numbering self = { phi,
                     basis.earlier,
                     basis.earlier_phi,
                     basis.edges,
                     basis.sole ? basis.sole : UNNUMBERED,
                     lb_tile_map_copy (basis.earlier),
                     is_open };
  lb_parallel_for (phi->n_tiles, 32, mark_inside, &self);

  g_autoptr (GArray) front = new_points ();
  each_unnumbered (&self, add_numbered_neighbours, front);
  for (gsize i = 0; basis.edges != NULL && i < G_N_ELEMENTS (flood_levels); i++)
    {
      g_autoptr (GArray) used = front;
      front = new_points ();
      spread (&self, used, flood_levels[i], front);
    }
  spread (&self, front, 0, NULL);
  each_unnumbered (&self, adopt, (gpointer) basis.first_contour);
  if (self.error == NULL)
    return self.labels;
  g_propagate_error (error, self.error);
  lb_tile_map_unref (self.labels);
  return NULL;
}
