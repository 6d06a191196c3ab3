#include "analysis/region.h"

#include "analysis/disjoint-sets.h"
#include "core/labels.h"

/* With its array, its places in a list and a table, and malloc's own bytes. */
#define REGION_BYTES 256.0
/* An array that doubles is there twice for a moment. */
#define RUN_BYTES (3.0 * sizeof (LbRun))
#define RUNS_PER_CHECK 4096

LbRegion *
lb_region_new (LbLabel label)
{
  LbRegion *self = g_new0 (LbRegion, 1);
  self->label = label;
  self->runs = g_array_new (FALSE, FALSE, sizeof (LbRun));
  return self;
}

void
lb_region_free (LbRegion *self)
{
  g_array_unref (self->runs);
  g_free (self);
}

static GPtrArray *
new_region_list (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) lb_region_free);
}

void
lb_region_add (LbRegion *self, LbRun run)
{
  if (run.length <= 0)
    return;
  self->pixels += run.length;
  self->box = lb_box_union (self->box, (LbBox){ run.x, run.y, run.z, run.length, 1, 1 });

  LbRun *last = self->runs->len ? &g_array_index (self->runs, LbRun, self->runs->len - 1) : NULL;
  if (last != NULL && last->x + last->length == run.x && last->y == run.y && last->z == run.z)
    last->length += run.length;
  else if (self->runs->len % RUNS_PER_CHECK != RUNS_PER_CHECK - 1
           || lb_memory_reserve (RUN_BYTES * self->runs->len))
    g_array_append_val (self->runs, run);
}

void
lb_region_paint (const LbRegion *self, LbTileMap *labels, LbLabel label)
{
  for (guint i = 0; i < self->runs->len; i++)
    {
      LbRun run = lb_region_runs (self)[i];
      for (int x = run.x; x < run.x + run.length; x++)
        lb_tile_map_set (labels, x, run.y, run.z, (LbCell){ .label = label });
    }
}

/* The rest of the region's box. */
static LbRegion *
invert (const LbRegion *self)
{
  LbRegion *rest = lb_region_new (self->label);
  const LbRun *run = lb_region_runs (self), *end = run + self->runs->len;
  LbBox box = self->box;
  for (int z = box.z; z < box.z + box.depth; z++)
    for (int y = box.y; y < box.y + box.height; y++)
      {
        int x = box.x;
        for (; run < end && run->y == y && run->z == z; x = run->x + run->length, run++)
          lb_region_add (rest, (LbRun){ x, y, z, run->x - x });
        lb_region_add (rest, (LbRun){ x, y, z, box.x + box.width - x });
      }
  return rest;
}

typedef struct
{
  GPtrArray *regions;
  GHashTable *by_label;
  LbRegion *latest;
  gsize n_runs;
  gboolean is_full;
} Collector;

static void
collect_run (Collector *collector, LbLabel label, LbRun run)
{
  gsize count = collector->n_runs++;
  if (count % RUNS_PER_CHECK == 0 && !collector->is_full)
    collector->is_full = !lb_memory_reserve (RUN_BYTES * (double) count);
  if (collector->is_full)
    return;

  if (collector->latest == NULL || collector->latest->label != label)
    collector->latest = g_hash_table_lookup (collector->by_label, GUINT_TO_POINTER (label));
  if (collector->latest == NULL)
    {
      collector->latest = lb_region_new (label);
      g_hash_table_insert (collector->by_label, GUINT_TO_POINTER (label), collector->latest);
      g_ptr_array_add (collector->regions, collector->latest);
    }
  lb_region_add (collector->latest, run);
}

/* @cells are the pixels of @span. */
static void
collect_cells (Collector *collector, const LbCell *cells, LbRun span)
{
  gboolean is_uniform = memcmp (cells, cells + 1, (span.length - 1) * sizeof *cells) == 0;
  for (int first = 0, end; first < span.length; first = end)
    {
      LbLabel label = cells[first].label;
      end = is_uniform ? span.length : first + 1;
      while (end < span.length && cells[end].label == label)
        end++;
      if (label != 0 && label != LB_LABEL_BACKGROUND)
        collect_run (collector, label, (LbRun){ span.x + first, span.y, span.z, end - first });
    }
}

/* @band lies in one row of tiles; @columns is room for the x of each. */
static void
collect_band (Collector *collector, const LbTileMap *labels, LbBox band, int *columns)
{
  int right = band.x + band.width, n_columns = 0;
  for (int x = band.x; x < right; x += LB_TILE_SIDE - x % LB_TILE_SIDE)
    if (labels->tiles[lb_tile_map_index (labels, x, band.y, band.z)] != NULL)
      columns[n_columns++] = x;

  for (int y = band.y; n_columns > 0 && y < band.y + band.height; y++)
    for (int i = 0; i < n_columns; i++)
      {
        int x = columns[i], in_tile = x % LB_TILE_SIDE;
        const LbCell *tile = labels->tiles[lb_tile_map_index (labels, x, y, band.z)];
        collect_cells (collector, tile + y % LB_TILE_SIDE * LB_TILE_SIDE + in_tile,
                       (LbRun){ x, y, band.z, MIN (LB_TILE_SIDE - in_tile, right - x) });
      }
}

GPtrArray *
lb_regions_in_box (const LbTileMap *labels, LbBox box)
{
  g_autoptr (GHashTable) by_label = g_hash_table_new (NULL, NULL);
  g_autofree int *columns = g_new (int, labels->grid.width);
  g_autoptr (GPtrArray) regions = new_region_list ();
  Collector collector = { regions, by_label };

  box = lb_box_intersect (box, lb_box_whole (labels->extent));
  for (int z = box.z; z < box.z + box.depth; z++)
    for (int y = box.y, rows; y < box.y + box.height; y += rows)
      {
        rows = MIN (LB_TILE_SIDE - y % LB_TILE_SIDE, box.y + box.height - y);
        collect_band (&collector, labels, (LbBox){ box.x, y, z, box.width, rows, 1 }, columns);
      }
  if (collector.is_full)
    g_ptr_array_set_size (regions, 0);
  g_ptr_array_sort (regions, lb_compare_label_pointers);
  return g_steal_pointer (&regions);
}

static GPtrArray *
unless_lost (GPtrArray *regions, LbMemoryMark mark, GError **error)
{
  if (!lb_memory_check_since (mark, error))
    g_clear_pointer (&regions, g_ptr_array_unref);
  return regions;
}

GPtrArray *
lb_regions_try_in_box (const LbTileMap *labels, LbBox box, GError **error)
{
  LbMemoryMark mark = lb_memory_mark ();
  return unless_lost (lb_regions_in_box (labels, box), mark, error);
}

GPtrArray *
lb_regions_from_labels (const LbTileMap *labels)
{
  return lb_regions_in_box (labels, lb_box_whole (labels->extent));
}

static inline gboolean
ends_before (LbRun a, LbRun b)
{
  return a.z != b.z ? a.z < b.z : a.y != b.y ? a.y < b.y : a.x + a.length <= b.x;
}

typedef void (*MeetFunc) (gpointer data, guint moved, guint met, int shared_pixels);

/* Adds @change to each run in turn, and calls @func for the runs that it then lies on. Moving
 * keeps the reading order, so one sweep finds them all. */
static inline void
for_each_meeting (const LbRun *runs, guint count, LbRun change, MeetFunc func, gpointer data)
{
  guint first = 0;
  for (guint i = 0; i < count; i++)
    {
      LbRun moved = { runs[i].x + change.x, runs[i].y + change.y, runs[i].z + change.z,
                      runs[i].length + change.length };
      while (first < count && ends_before (runs[first], moved))
        first++;
      for (guint j = first; j < count && !ends_before (moved, runs[j]); j++)
        func (data, i, j,
              MIN (moved.x + moved.length, runs[j].x + runs[j].length) - MAX (moved.x, runs[j].x));
    }
}

static void
add_shared (gpointer data, guint moved, guint met, int shared_pixels)
{
  *(guint64 *) data += shared_pixels;
}

guint64
lb_runs_overlap (const LbRun *runs, guint count, int dx, int dy, int dz)
{
  guint64 total = 0;
  for_each_meeting (runs, count, (LbRun){ dx, dy, dz }, add_shared, &total);
  return total;
}

/* The earlier run becomes the root, so a piece's root is its first run. */
static void
join_runs (gpointer parents, guint moved, guint met, int shared_pixels)
{
  guint a = lb_sets_find_root (parents, moved), b = lb_sets_find_root (parents, met);
  ((guint *) parents)[MAX (a, b)] = MIN (a, b);
}

GPtrArray *
lb_region_split (const LbRegion *self, LbTouch touch)
{
  static const LbRun sides[] = { { 0, 1, 0, 0 }, { 0, 0, 1, 0 } };
  static const LbRun corners[] = {
    { -1, 1, 0, 2 }, { -1, -1, 1, 2 }, { -1, 0, 1, 2 }, { -1, 1, 1, 2 }
  };
  const LbRun *changes = touch == LB_TOUCH_SIDES ? sides : corners;
  int n_changes = touch == LB_TOUCH_SIDES ? G_N_ELEMENTS (sides) : G_N_ELEMENTS (corners);

  guint count = self->runs->len;
  if (!lb_memory_reserve ((double) count * sizeof (guint)))
    return new_region_list ();
  g_autofree guint *parents = g_new (guint, count);
  for (guint i = 0; i < count; i++)
    parents[i] = i;
  for (int i = 0; i < (self->box.depth > 1 ? n_changes : 1); i++)
    for_each_meeting (lb_region_runs (self), count, changes[i], join_runs, parents);

  double bytes = count * (RUN_BYTES + sizeof (LbRegion *));
  for (guint i = 0; i < count; i++)
    bytes += parents[i] == i ? REGION_BYTES : 0;
  if (!lb_memory_reserve (bytes))
    return new_region_list ();

  GPtrArray *pieces = new_region_list ();
  g_autofree LbRegion **piece_of_root = g_new (LbRegion *, count);
  for (guint i = 0; i < count; i++)
    {
      guint root = lb_sets_find_root (parents, i);
      if (root == i)
        g_ptr_array_add (pieces, piece_of_root[i] = lb_region_new (self->label));
      lb_region_add (piece_of_root[root], lb_region_runs (self)[i]);
    }
  return pieces;
}

GPtrArray *
lb_region_try_split (const LbRegion *self, LbTouch touch, GError **error)
{
  LbMemoryMark mark = lb_memory_mark ();
  return unless_lost (lb_region_split (self, touch), mark, error);
}

/* Along an axis where the piece is one pixel thick it is a drawing in a slice, with no way out. */
static gboolean
is_enclosed (int start, int size, int outer_start, int outer_size)
{
  return outer_size == 1 || (start > outer_start && start + size < outer_start + outer_size);
}

GPtrArray *
lb_region_holes (const LbRegion *piece)
{
  g_autoptr (LbRegion) rest = invert (piece);
  GPtrArray *gaps = lb_region_split (rest, LB_TOUCH_SIDES);
  for (guint i = gaps->len; i-- > 0;)
    {
      LbBox gap = ((LbRegion *) gaps->pdata[i])->box, box = piece->box;
      if (!is_enclosed (gap.x, gap.width, box.x, box.width)
          || !is_enclosed (gap.y, gap.height, box.y, box.height)
          || !is_enclosed (gap.z, gap.depth, box.z, box.depth))
        g_ptr_array_remove_index_fast (gaps, i);
    }
  return gaps;
}

const LbRegion *
lb_regions_largest (GPtrArray *regions)
{
  const LbRegion *largest = NULL;
  for (guint i = 0; i < regions->len; i++)
    if (largest == NULL || ((LbRegion *) regions->pdata[i])->pixels > largest->pixels)
      largest = regions->pdata[i];
  return largest;
}
