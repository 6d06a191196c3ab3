#include "analysis/footprint.h"

static LbFootprint *
allocate (LbLabel label, int scale, gsize n_runs)
{
  gsize size = sizeof (LbFootprint) + n_runs * sizeof (LbRun);
  LbFootprint *self = n_runs > 0 && lb_memory_reserve ((double) size) ? g_malloc (size) : NULL;
  if (self == NULL)
    return NULL;
  *self = (LbFootprint){ label, scale, .n_runs = (guint) n_runs };
  g_atomic_ref_count_init (&self->references);
  return self;
}

LbFootprint *
lb_footprint_new (const LbRegion *region, LbPortion portion)
{
  g_assert (portion.box.x % portion.scale == 0 && portion.box.y % portion.scale == 0);

  LbFootprint *self = allocate (region->label, portion.scale, region->runs->len);
  if (self == NULL)
    return NULL;

  int left = portion.box.x / portion.scale, top = portion.box.y / portion.scale;
  self->pixels = region->pixels;
  self->box = region->box;
  self->box.x += left;
  self->box.y += top;
  for (guint i = 0; i < self->n_runs; i++)
    {
      LbRun run = lb_region_runs (region)[i];
      self->runs[i] = (LbRun){ run.x + left, run.y + top, 0, run.length };
    }
  return self;
}

/* NULL unless enlarging the result gives @region back. */
static LbRegion *
halve (const LbRegion *region)
{
  g_autoptr (LbRegion) half = lb_region_new (region->label);
  const LbRun *runs = lb_region_runs (region);
  for (guint first = 0, count; first < region->runs->len; first += 2 * count)
    {
      for (count = 1; first + count < region->runs->len && runs[first + count].y == runs[first].y;)
        count++;
      if (first + 2 * count > region->runs->len)
        return NULL;
      for (const LbRun *run = runs + first; run < runs + first + count; run++)
        {
          if ((run->x | run->y | run->length) & 1 || run[count].y != run->y + 1
              || run[count].x != run->x || run[count].length != run->length)
            return NULL;
          lb_region_add (half, (LbRun){ run->x / 2, run->y / 2, 0, run->length / 2 });
        }
    }
  return g_steal_pointer (&half);
}

LbFootprint *
lb_footprint_new_reduced (const LbRegion *region)
{
  /* A rectangle, or a shape of a few steps, may lie on a coarse grid by chance. */
  g_autoptr (LbRegion) reduced = NULL;
  int scale = 1;
  gboolean is_telling = region->pixels < lb_extent_count (lb_box_extent (region->box));
  for (LbRegion *half; is_telling && region->runs->len >= 8 && (half = halve (region)) != NULL;
       scale *= 2)
    {
      g_clear_pointer (&reduced, lb_region_free);
      region = reduced = half;
    }
  return lb_footprint_new (region, (LbPortion){ .scale = scale });
}

LbFootprint *
lb_footprint_enclose (const LbTileMap *map, LbPortion portion)
{
  g_autoptr (GPtrArray) strokes = lb_regions_from_labels (map);
  if (strokes->len == 0)
    return NULL;

  const LbRegion *stroke = strokes->pdata[0];
  g_autoptr (GPtrArray) holes = lb_region_holes (stroke);
  const LbRegion *inside = lb_regions_largest (holes);
  if (inside != NULL && inside->pixels > stroke->pixels)
    {
      g_autoptr (LbFootprint) rim = lb_footprint_new (stroke, portion);
      g_autoptr (LbFootprint) middle = lb_footprint_new (inside, portion);
      return lb_footprint_combine (rim, middle, LB_FOOTPRINT_EITHER);
    }

  g_autoptr (LbRegion) spanned = lb_region_new (stroke->label);
  const LbRun *run = lb_region_runs (stroke), *end = run + stroke->runs->len;
  for (const LbRun *first = run; run < end; run++)
    if (run + 1 == end || run[1].y != run->y)
      {
        lb_region_add (spanned, (LbRun){ first->x, run->y, 0, run->x + run->length - first->x });
        first = run + 1;
      }
  return lb_footprint_new (spanned, portion);
}

LbFootprint *
lb_footprint_relabel (const LbFootprint *self, LbLabel label)
{
  LbFootprint *copy = allocate (label, self->scale, self->n_runs);
  if (copy == NULL)
    return NULL;
  copy->box = self->box;
  copy->pixels = self->pixels;
  memcpy (copy->runs, self->runs, self->n_runs * sizeof (LbRun));
  return copy;
}

LbFootprint *
lb_footprint_ref (const LbFootprint *self)
{
  g_atomic_ref_count_inc (&((LbFootprint *) self)->references);
  return (LbFootprint *) self;
}

void
lb_footprint_unref (LbFootprint *self)
{
  if (!g_atomic_ref_count_dec (&self->references))
    return;
  g_free (self->tallies);
  g_free (self);
}

LbRegion *
lb_footprint_to_region (const LbFootprint *self)
{
  LbRegion *region = lb_region_new (self->label);
  region->pixels = self->pixels;
  region->box = self->box;
  g_array_append_vals (region->runs, self->runs, self->n_runs);
  return region;
}

guint
lb_footprint_find_row (const LbFootprint *self, int y)
{
  guint low = 0, high = self->n_runs;
  while (low < high)
    {
      guint middle = low + (high - low) / 2;
      if (self->runs[middle].y < y)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

static LbBox
enlarge_run (const LbFootprint *self, guint index)
{
  LbRun run = self->runs[index];
  int scale = self->scale;
  return (LbBox){ run.x * scale, run.y * scale, 0, run.length * scale, scale, 1 };
}

gboolean
lb_footprint_meets (const LbFootprint *self, LbBox box)
{
  if (lb_box_is_empty (lb_box_intersect (box, lb_footprint_get_box (self))))
    return FALSE;
  for (guint i = lb_footprint_find_row (self, box.y / self->scale);
       i < self->n_runs && self->runs[i].y * self->scale < box.y + box.height; i++)
    if (!lb_box_is_empty (lb_box_intersect (box, enlarge_run (self, i))))
      return TRUE;
  return FALSE;
}

/* The ends of the runs of one row, from left to right, at a scale that may be finer. */
typedef struct
{
  const LbRun *run, *end;
  int factor;
  gboolean is_inside;
} Edges;

static Edges
list_edges (const LbFootprint *self, int y, int scale)
{
  int factor = self->scale / scale;
  return (Edges){ self->runs + lb_footprint_find_row (self, y / factor),
                  self->runs + lb_footprint_find_row (self, y / factor + 1), factor };
}

static int
next_edge (const Edges *edges)
{
  if (edges->run == edges->end)
    return G_MAXINT;
  return (edges->run->x + (edges->is_inside ? edges->run->length : 0)) * edges->factor;
}

static void
combine_row (Edges a, Edges b, LbFootprintRule rule, int y, LbRegion *result)
{
  for (int x = 0, next; (next = MIN (next_edge (&a), next_edge (&b))) < G_MAXINT; x = next)
    {
      if (rule == LB_FOOTPRINT_EITHER ? a.is_inside || b.is_inside
                                      : a.is_inside && b.is_inside == (rule == LB_FOOTPRINT_BOTH))
        lb_region_add (result, (LbRun){ x, y, 0, next - x });

      Edges *passed = next_edge (&a) == next ? &a : &b;
      passed->run += passed->is_inside;
      passed->is_inside = !passed->is_inside;
    }
}

LbFootprint *
lb_footprint_combine (const LbFootprint *first, const LbFootprint *second, LbFootprintRule rule)
{
  if (first == NULL || second == NULL)
    {
      const LbFootprint *kept = rule == LB_FOOTPRINT_BOTH                      ? NULL
                                : rule == LB_FOOTPRINT_EITHER && first == NULL ? second
                                                                               : first;
      return kept ? lb_footprint_ref (kept) : NULL;
    }

  int scale = MIN (first->scale, second->scale);
  LbBox a = lb_footprint_get_box (first), b = lb_footprint_get_box (second);
  LbBox box = rule == LB_FOOTPRINT_EITHER ? lb_box_union (a, b)
              : rule == LB_FOOTPRINT_BOTH ? lb_box_intersect (a, b)
                                          : a;
  g_autoptr (LbRegion) result = lb_region_new (first->label);
  for (int y = box.y / scale; y < (box.y + box.height) / scale; y++)
    combine_row (list_edges (first, y, scale), list_edges (second, y, scale), rule, y, result);
  return lb_footprint_new (result, (LbPortion){ .scale = scale });
}

/* The cells of @portion that @box covers. */
static LbBox
find_cells (LbPortion portion, LbBox box, LbCover cover)
{
  box = lb_box_intersect (box, portion.box);
  if (lb_box_is_empty (box))
    return (LbBox){ 0 };

  /* A last cell that is narrower goes with the portion's last pixel. */
  int scale = portion.scale, before = cover == LB_COVER_ANY ? 0 : (scale - 1) / 2;
  int after = cover == LB_COVER_ANY ? scale - 1 : before;
  int right = box.x + box.width - portion.box.x, bottom = box.y + box.height - portion.box.y;
  int x = (box.x - portion.box.x + before) / scale, y = (box.y - portion.box.y + before) / scale;
  right = (right + (right == portion.box.width ? scale - 1 : after)) / scale;
  bottom = (bottom + (bottom == portion.box.height ? scale - 1 : after)) / scale;
  return (LbBox){ x, y, 0, right - x, bottom - y, 1 };
}

static void
fill (LbLabel *cells, int width, LbBox box, LbBox spared, LbLabel label)
{
  for (int y = box.y; y < box.y + box.height; y++)
    {
      gboolean is_clear = y < spared.y || y >= spared.y + spared.height;
      for (int x = box.x; x < box.x + box.width; x++)
        if (is_clear || x < spared.x || x >= spared.x + spared.width)
          cells[(gsize) y * width + x] = label;
    }
}

void
lb_footprint_paint (const LbFootprint *self, LbPortion portion, LbCover cover, LbBox spared,
                    LbLabel *cells)
{
  int width = lb_portion_extent (portion).width;
  LbBox whole = lb_footprint_get_box (self);
  spared = find_cells (portion, spared, LB_COVER_CENTER);

  /* From far off, an object is a dot whatever its runs. */
  if (cover == LB_COVER_ANY && portion.scale > 2 * self->scale
      && MAX (whole.width, whole.height) <= portion.scale)
    {
      LbBox middle = { whole.x + whole.width / 2, whole.y + whole.height / 2, 0, 1, 1, 1 };
      fill (cells, width, find_cells (portion, middle, cover), spared, self->label);
      return;
    }

  for (guint i = lb_footprint_find_row (self, portion.box.y / self->scale);
       i < self->n_runs && self->runs[i].y * self->scale < portion.box.y + portion.box.height; i++)
    fill (cells, width, find_cells (portion, enlarge_run (self, i), cover), spared, self->label);
}
