/* Run i has two upright edges: number 2i on its left, which leads up, and 2i + 1 on its right,
 * which leads down. Linking each to the next gives the rings, without visiting a single pixel. */
#include "analysis/outline.h"

#define TRACED G_MAXUINT
/* The most that tracing takes for a run, which is when each is a piece and a polygon of its own. */
#define BYTES_PER_RUN 640.0

static inline gboolean
is_right (guint edge)
{
  return edge % 2 != 0;
}

static inline int
edge_x (const LbRun *runs, guint edge)
{
  return runs[edge / 2].x + (is_right (edge) ? runs[edge / 2].length : 0);
}

/* Where two pixels meet corner to corner the left edge comes first, so the outline keeps to the
 * same patch of background. That is what stops a ring from touching itself. */
static inline int
edge_order (const LbRun *runs, guint edge)
{
  return 2 * edge_x (runs, edge) + is_right (edge);
}

/* Links the edges that end on one grid line: those from @above up to @middle, in the row over it,
 * and those from there up to @end, in the row under it. From left to right they come in pairs. */
static void
link_rows (const LbRun *runs, guint above, guint middle, guint end, guint *next)
{
  guint below = middle;
  while (above < middle || below < end)
    {
      guint arriving = 0, leaving = 0;
      for (int i = 0; i < 2; i++)
        {
          gboolean is_above =
              below == end
              || (above < middle && edge_order (runs, above) <= edge_order (runs, below));
          guint edge = is_above ? above++ : below++;
          *(is_above == is_right (edge) ? &arriving : &leaving) = edge;
        }
      next[arriving] = leaving;
    }
}

static GArray *
trace_ring (const LbRun *runs, guint *next, guint edge)
{
  GArray *ring = g_array_new (FALSE, FALSE, sizeof (LbCorner));
  while (next[edge] != TRACED)
    {
      guint following = next[edge];
      int y = runs[edge / 2].y + is_right (edge);
      LbCorner level[] = { { edge_x (runs, edge), y }, { edge_x (runs, following), y } };
      if (level[0].x != level[1].x)
        g_array_append_vals (ring, level, 2);
      next[edge] = TRACED;
      edge = following;
    }
  return ring;
}

static LbPolygon
trace_piece (const LbRegion *piece)
{
  const LbRun *runs = lb_region_runs (piece);
  guint n_edges = 2 * piece->runs->len;
  g_autofree guint *next = g_new (guint, n_edges);
  for (guint above = 0, middle = 0, end = 0; above < n_edges; above = middle, middle = end)
    {
      while (end < n_edges && runs[end / 2].y == runs[middle / 2].y)
        end += 2;
      link_rows (runs, above, middle, end, next);
    }

  LbPolygon polygon = { piece->box.z,
                        g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref) };
  for (guint edge = 0; edge < n_edges; edge++)
    if (next[edge] != TRACED)
      g_ptr_array_add (polygon.rings, trace_ring (runs, next, edge));
  return polygon;
}

static void
free_polygon (gpointer polygon)
{
  g_ptr_array_unref (((LbPolygon *) polygon)->rings);
  g_free (polygon);
}

GPtrArray *
lb_region_try_outline (const LbRegion *region, GError **error)
{
  g_autoptr (GPtrArray) polygons = g_ptr_array_new_with_free_func (free_polygon);
  const LbRun *run = lb_region_runs (region), *end = run + region->runs->len;
  while (run < end)
    {
      const LbRun *next = run;
      while (next < end && next->z == run->z)
        next++;
      double bytes =
          BYTES_PER_RUN * (double) (next - run) + 2.0 * polygons->len * sizeof (gpointer);
      if (!lb_memory_check (bytes, error))
        return NULL;

      g_autoptr (LbRegion) slice = lb_region_new (region->label);
      while (run < next)
        lb_region_add (slice, *run++);
      g_autoptr (GPtrArray) pieces = lb_region_split (slice, LB_TOUCH_SIDES);
      for (guint i = 0; i < pieces->len; i++)
        {
          LbPolygon polygon = trace_piece (pieces->pdata[i]);
          g_ptr_array_add (polygons, g_memdup2 (&polygon, sizeof polygon));
        }
    }
  return g_steal_pointer (&polygons);
}

static gboolean
is_outermost (const LbTileMap *labels, int x, int y, int z, LbLabel label)
{
  return x == 0 || y == 0 || x == labels->extent.width - 1 || y == labels->extent.height - 1
         || lb_tile_map_get (labels, x - 1, y, z).label != label
         || lb_tile_map_get (labels, x + 1, y, z).label != label
         || lb_tile_map_get (labels, x, y - 1, z).label != label
         || lb_tile_map_get (labels, x, y + 1, z).label != label;
}

static LbTileMap *
keep_outermost (const LbTileMap *labels)
{
  LbTileMap *outline = lb_tile_map_new_labels (labels->extent);
  for (int i = 0; i < labels->n_tiles; i++)
    {
      LbBox box = lb_tile_map_tile_box (labels, i);
      for (int y = box.y; labels->tiles[i] != NULL && y < box.y + box.height; y++)
        for (int x = box.x; x < box.x + box.width; x++)
          {
            LbCell cell = lb_tile_map_get (labels, x, y, box.z);
            if (cell.label != 0 && cell.label != LB_LABEL_BACKGROUND
                && is_outermost (labels, x, y, box.z, cell.label))
              lb_tile_map_set (outline, x, y, box.z, cell);
          }
    }
  return outline;
}

LbTileMap *
lb_labels_try_outline (const LbTileMap *labels, GError **error)
{
  double bytes = 0;
  for (int i = 0; i < labels->n_tiles; i++)
    bytes += sizeof (LbCell *) + (labels->tiles[i] ? 1.01 * LB_TILE_CELLS * sizeof (LbCell) : 0);
  return lb_memory_check (bytes, error) ? keep_outermost (labels) : NULL;
}
