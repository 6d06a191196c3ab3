#include "io/export/keyhole.h"

/* A hole, and the point on another ring from which the cut leads down to its first corner. */
typedef struct
{
  LbCorner mouth;
  const GArray *ring;
  guint top; /* the index of its top left corner */
} Hole;

/* How far a ring has been walked. */
typedef struct
{
  Hole hole;
  guint n_sides_done;
  LbCorner at;
} Walk;

static guint
hash_corner (gconstpointer data)
{
  const LbCorner *corner = data;
  return (guint) corner->x * 0x9e3779b1U + (guint) corner->y;
}

static gboolean
equal_corners (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, sizeof (LbCorner)) == 0;
}

static LbCorner
get_corner (const Hole *hole, guint index)
{
  return g_array_index (hole->ring, LbCorner, (hole->top + index) % hole->ring->len);
}

/* The cut goes up from the hole's top, so it ends on a ring that reaches higher, and in the end
 * every hole hangs from the shell. */
static Hole
cut_upwards (const GArray *ring, int z, const LbTileMap *labels, LbLabel label)
{
  Hole hole = { g_array_index (ring, LbCorner, 0), ring };
  for (guint i = 1; i < ring->len; i++)
    {
      LbCorner corner = g_array_index (ring, LbCorner, i);
      if (corner.y < hole.mouth.y || (corner.y == hole.mouth.y && corner.x < hole.mouth.x))
        hole = (Hole){ corner, ring, i };
    }

  LbCorner *at = &hole.mouth;
  while (at->y > 0 && lb_tile_map_get (labels, at->x - 1, at->y - 1, z).label == label
         && lb_tile_map_get (labels, at->x, at->y - 1, z).label == label)
    at->y--;
  return hole;
}

static void
add_corner (GArray *joined, LbCorner corner)
{
  if (joined->len == 0
      || !equal_corners (&corner, &g_array_index (joined, LbCorner, joined->len - 1)))
    g_array_append_val (joined, corner);
}

static void
begin_walk (GArray *walks, Hole hole, GArray *joined)
{
  g_array_append_vals (walks, &(Walk){ hole, 0, get_corner (&hole, 0) }, 1);
  add_corner (joined, hole.mouth);
  add_corner (joined, get_corner (&hole, 0));
}

GArray *
lb_polygon_join_holes (const LbPolygon *polygon, const LbTileMap *labels, LbLabel label)
{
  GArray *shell = polygon->rings->pdata[0];
  if (polygon->rings->len == 1)
    return g_array_ref (shell);

  g_autoptr (GHashTable) waiting = g_hash_table_new (hash_corner, equal_corners);
  g_autofree Hole *holes = g_new (Hole, polygon->rings->len);
  for (guint i = 1; i < polygon->rings->len; i++)
    {
      holes[i] = cut_upwards (polygon->rings->pdata[i], polygon->z, labels, label);
      g_hash_table_add (waiting, &holes[i]);
    }

  GArray *joined = g_array_new (FALSE, FALSE, sizeof (LbCorner));
  g_autoptr (GArray) walks = g_array_new (FALSE, FALSE, sizeof (Walk));
  begin_walk (walks, (Hole){ g_array_index (shell, LbCorner, 0), shell }, joined);
  while (walks->len > 0)
    {
      Walk *walk = &g_array_index (walks, Walk, walks->len - 1);
      if (walk->n_sides_done == walk->hole.ring->len)
        {
          add_corner (joined, walk->hole.mouth);
          g_array_set_size (walks, walks->len - 1);
          continue;
        }

      LbCorner next = get_corner (&walk->hole, walk->n_sides_done + 1);
      walk->at.x += CLAMP (next.x - walk->at.x, -1, 1);
      walk->at.y += CLAMP (next.y - walk->at.y, -1, 1);
      if (equal_corners (&walk->at, &next))
        {
          add_corner (joined, next);
          walk->n_sides_done++;
        }
      Hole *hole;
      if (g_hash_table_steal_extended (waiting, &walk->at, (gpointer *) &hole, NULL))
        begin_walk (walks, *hole, joined);
    }
  return g_array_set_size (joined, joined->len - 1); /* the last is the first again */
}
