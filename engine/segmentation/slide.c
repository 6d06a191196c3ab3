#include "segmentation/slide.h"

#include "analysis/maps.h"
#include "segmentation/portion.h"

/* Of the squares by which objects find their neighbours, in pixels of their scale. */
#define CELL_SIDE 256

gboolean
lb_fail_on_slide (GError **error)
{
  return lb_fail (error, LB_ERROR_INVALID,
                  _ ("This cannot be done to a whole slide at once, only to a region of it"));
}

static void
set_footprints (LbSegmentation *self, GPtrArray *footprints)
{
  g_autoptr (GPtrArray) old = self->footprints;
  self->footprints = g_ptr_array_ref (footprints);
}

static void
set_lent (LbSegmentation *self, LbTileMap *lent)
{
  g_autoptr (LbTileMap) old = self->lent;
  self->lent = lb_tile_map_ref (lent);
}

/* One pass over both lists, since inserting into the middle would move the rest each time. */
static void
list_objects (LbSegmentation *self)
{
  GArray *old = self->objects;
  const GPtrArray *all = self->footprints;
  self->objects = lb_object_list_new ();
  for (guint i = 0, k = 0; i < old->len || k < all->len;)
    {
      LbLabel listed = i < old->len ? g_array_index (old, LbObjectInfo, i).label : G_MAXUINT32;
      LbLabel drawn = k < all->len ? ((LbFootprint *) all->pdata[k])->label : G_MAXUINT32;
      LbObjectInfo info = { drawn, .color = lb_palette_color (drawn) };
      if (listed <= drawn)
        info = g_array_index (old, LbObjectInfo, i++);
      k += drawn <= listed;
      g_array_append_val (self->objects, info);
    }
  g_array_set_clear_func (old, NULL);
  g_array_unref (old);
}

void
lb_segmentation_adopt_footprints (LbSegmentation *self, GPtrArray *footprints)
{
  set_footprints (self, footprints);
  set_lent (self, lb_segmentation_labels_at (self, 0));
  list_objects (self);
}

LbSegmentation *
lb_segmentation_new_slide (LbSlide *slide, LbJob *job, GError **error)
{
  const LbPyramid *pyramid = lb_slide_get_pyramid (slide);
  LbSegmentation *self = lb_segmentation_read_portion (
      slide, lb_portion_overview (pyramid->info.extent, LB_OVERVIEW_SIZE), job, error);
  if (self == NULL)
    return NULL;

  if (pyramid->n_levels == 1)
    lb_job_warn (job, _ ("The slide has no pyramid of smaller copies, so zooming out is slow."));
  g_autoptr (GPtrArray) none = lb_footprints_new ();
  self->slide = lb_slide_ref (slide);
  lb_segmentation_adopt_footprints (self, none);
  return self;
}

static gboolean
have_same_runs (const LbRegion *a, const LbRegion *b)
{
  return a != NULL && b != NULL && a->runs->len == b->runs->len
         && memcmp (a->runs->data, b->runs->data, a->runs->len * sizeof (LbRun)) == 0;
}

static LbFootprint *
cover_portion (LbPortion portion)
{
  LbExtent extent = lb_portion_extent (portion);
  g_autoptr (LbRegion) all = lb_region_new (1);
  for (int y = 0; y < extent.height; y++)
    lb_region_add (all, (LbRun){ 0, y, 0, extent.width });
  return lb_footprint_new (all, portion);
}

/* A coarse object's last cells may reach beyond the slide. Combined with a finer one, it would have
 * pixels there. */
static gboolean
sticks_out (const LbFootprint *one, LbExtent whole)
{
  LbBox box = lb_footprint_get_box (one);
  return box.x + box.width - one->scale >= whole.width
         || box.y + box.height - one->scale >= whole.height;
}

static LbFootprint *
clip (const LbFootprint *one, LbExtent whole)
{
  if (one == NULL || !sticks_out (one, whole))
    return one ? lb_footprint_ref (one) : NULL;
  LbBox inside = lb_box_intersect (lb_footprint_get_box (one), lb_box_whole (whole));
  g_autoptr (LbFootprint) cover =
      lb_box_is_empty (inside) ? NULL : cover_portion ((LbPortion){ inside, one->scale });
  return lb_footprint_combine (one, cover, LB_FOOTPRINT_BOTH);
}

static GPtrArray *
clip_all (GPtrArray *all, LbExtent whole)
{
  guint n_inside = 0;
  while (n_inside < all->len && !sticks_out (all->pdata[n_inside], whole))
    n_inside++;
  if (n_inside == all->len)
    return g_ptr_array_ref (all);

  GPtrArray *clipped = lb_footprints_new ();
  for (guint i = 0; i < all->len; i++)
    lb_footprints_append (clipped, clip (all->pdata[i], whole));
  return clipped;
}

/* @one and the same, moved by so many of its pixels. Takes @one. */
static LbFootprint *
smear (LbFootprint *one, int dx, int dy)
{
  g_autoptr (LbFootprint) still = one;
  g_autoptr (LbFootprint) moved = one ? lb_footprint_relabel (one, one->label) : NULL;
  if (moved == NULL)
    return NULL;
  moved->box.x += dx;
  moved->box.y += dy;
  for (LbRun *run = moved->runs; run < moved->runs + moved->n_runs; run++)
    *run = (LbRun){ run->x + dx, run->y + dy, 0, run->length };
  return lb_footprint_combine (still, moved, LB_FOOTPRINT_EITHER);
}

/* An object finer than @portion also has pixels in cells that went to others. Those beside what it
 * has @lost would stay as crumbs; the rest lie under objects that are nested in it. */
static LbFootprint *
add_crumbs (const LbFootprint *lost, const LbFootprint *is, LbPortion portion)
{
  g_autoptr (LbFootprint) all = cover_portion (portion);
  if (is == NULL || lost == NULL)
    return lost ? g_steal_pointer (&all) : NULL;
  g_autoptr (LbFootprint) wider =
      smear (smear (smear (smear (lb_footprint_ref (lost), 1, 0), -1, 0), 0, 1), 0, -1);
  g_autoptr (LbFootprint) within = lb_footprint_combine (wider, all, LB_FOOTPRINT_BOTH);
  return lb_footprint_combine (within, is, LB_FOOTPRINT_ONLY_FIRST);
}

/* @old, which was lent as @before and is @after now. Any of the three may be NULL. */
static LbFootprint *
revise (const LbFootprint *old, const LbRegion *before, const LbRegion *after, LbPortion portion,
        LbExtent whole)
{
  g_autoptr (LbFootprint) was = before ? lb_footprint_new (before, portion) : NULL;
  g_autoptr (LbFootprint) is = after ? lb_footprint_new (after, portion) : NULL;
  g_autoptr (LbFootprint) gained = lb_footprint_combine (is, was, LB_FOOTPRINT_ONLY_FIRST);
  g_autoptr (LbFootprint) lost = lb_footprint_combine (was, is, LB_FOOTPRINT_ONLY_FIRST);
  gboolean is_finer = old != NULL && old->scale < portion.scale;
  g_autoptr (LbFootprint) swept =
      is_finer ? add_crumbs (lost, is, portion) : g_steal_pointer (&lost);
  g_autoptr (LbFootprint) kept = lb_footprint_combine (old, swept, LB_FOOTPRINT_ONLY_FIRST);
  g_autoptr (LbFootprint) now = lb_footprint_combine (kept, gained, LB_FOOTPRINT_EITHER);
  return clip (now, whole);
}

/* Lists by rising number, of things that start with theirs. */
typedef struct
{
  const GPtrArray *list;
  guint next;
} Cursor;

G_STATIC_ASSERT (offsetof (LbFootprint, label) == 0 && offsetof (LbRegion, label) == 0);

static LbLabel
peek (const Cursor *cursor)
{
  return cursor->next < cursor->list->len ? *(LbLabel *) cursor->list->pdata[cursor->next]
                                          : LB_LABEL_BACKGROUND;
}

static gconstpointer
take (Cursor *cursor, LbLabel label)
{
  return peek (cursor) == label ? cursor->list->pdata[cursor->next++] : NULL;
}

GPtrArray *
lb_segmentation_gather (const LbSegmentation *self, GError **error)
{
  const LbTileMap *labels = lb_segmentation_labels_at (self, 0);
  if (lb_map_equal (labels, self->lent))
    return g_ptr_array_ref (self->footprints);

  LbMemoryMark mark = lb_memory_mark ();
  g_autoptr (GPtrArray) lent = lb_regions_from_labels (self->lent);
  g_autoptr (GPtrArray) present = lb_regions_from_labels (labels);
  g_autoptr (GPtrArray) all = lb_footprints_new ();
  Cursor stored = { self->footprints }, was = { lent }, is = { present };
  for (LbLabel label;
       (label = MIN (peek (&stored), MIN (peek (&was), peek (&is)))) != LB_LABEL_BACKGROUND;)
    {
      const LbFootprint *old = take (&stored, label);
      const LbRegion *before = take (&was, label), *after = take (&is, label);
      gboolean is_untouched = old != NULL && (before == after || have_same_runs (before, after));
      lb_footprints_append (
          all, is_untouched ? lb_footprint_ref (old)
                            : revise (old, before, after, self->portion, self->whole.extent));
    }
  return lb_memory_check_since (mark, error) ? g_steal_pointer (&all) : NULL;
}

static void
move_rulers (LbSegmentation *self, LbPortion to)
{
  LbPortion from = self->portion;
  GArray *moved = lb_rulers_splice (self->rulers, 0, 0, NULL, 0);
  for (guint i = 0; i < 2 * moved->len; i++)
    {
      double *end = g_array_index (moved, LbRuler, i / 2).ends[i % 2];
      end[0] = (from.box.x + end[0] * from.scale - to.box.x) / to.scale;
      end[1] = (from.box.y + end[1] * from.scale - to.box.y) / to.scale;
    }
  lb_segmentation_take_rulers (self, moved);
}

static gboolean
lend (LbSegmentation *self, GPtrArray *given, LbPortion portion, GError **error)
{
  g_autoptr (GPtrArray) footprints = clip_all (given, self->whole.extent);
  g_autoptr (GPtrArray) near = lb_footprints_near (footprints, portion.box);
  g_autoptr (GPtrArray) alike = g_ptr_array_new ();
  for (guint i = 0; i < near->len; i++)
    if (lb_scales_agree (((LbFootprint *) near->pdata[i])->scale, portion.scale))
      g_ptr_array_add (alike, near->pdata[i]);
  g_autoptr (LbTileMap) lent = lb_footprints_paint (alike, portion, LB_COVER_ANY, error);
  if (lent == NULL)
    return FALSE;

  if (!lb_portion_equal (portion, self->portion))
    {
      move_rulers (self, portion);
      self->portion = portion;
      self->info = lb_portion_describe (portion, &self->whole);
      self->extent = self->info.extent;
      lb_time_point_unref (self->time_points[0]);
      self->time_points[0] = lb_time_point_new (self->extent);
    }
  lb_time_point_adopt (lb_segmentation_edit_time_point (self, 0), lent);
  set_footprints (self, footprints);
  set_lent (self, lent);
  return TRUE;
}

gboolean
lb_segmentation_set_footprints (LbSegmentation *self, GPtrArray *footprints, GError **error)
{
  if (!lend (self, footprints, self->portion, error))
    return FALSE;
  list_objects (self);
  return TRUE;
}

gboolean
lb_segmentation_move (LbSegmentation *self, LbPortion portion, LbJob *job, GError **error)
{
  g_autoptr (LbImage) pixels = NULL;
  GCancellable *cancellable = job ? lb_job_get_cancellable (job) : NULL;
  if (self->slide != NULL && !(pixels = lb_slide_read (self->slide, portion, cancellable, error)))
    return FALSE;

  g_autoptr (GPtrArray) all = lb_segmentation_gather (self, error);
  if (all == NULL || !lend (self, all, portion, error))
    return FALSE;
  g_clear_pointer (&self->checksum, g_ref_string_release);
  lb_segmentation_set_source (self, pixels, self->source_path, self->series);
  return TRUE;
}

LbTileMap *
lb_segmentation_paint_unlent (const LbSegmentation *self, LbPortion portion, GError **error)
{
  LbExtent extent = lb_portion_extent (portion);
  g_autoptr (GPtrArray) near = lb_footprints_near (self->footprints, portion.box);
  g_autofree LbLabel *cells =
      lb_try_new (LbLabel, near->len > 0 ? lb_extent_count (extent) : 0, error);
  if (cells == NULL)
    return NULL;

  for (guint i = 0; i < near->len; i++)
    {
      const LbFootprint *one = near->pdata[i];
      gboolean is_lent = lb_scales_agree (one->scale, self->portion.scale);
      if (!is_lent || !lb_box_contains (self->portion.box, lb_footprint_get_box (one)))
        lb_footprint_paint (one, portion, LB_COVER_ANY, is_lent ? self->portion.box : (LbBox){ 0 },
                            cells);
    }
  LbTileMap *map = lb_tile_map_new_labels (extent);
  if (near->len > 0)
    lb_tile_map_write (map, lb_box_whole (extent), cells);
  return map;
}

void
lb_segmentation_clear_footprints (LbSegmentation *self)
{
  g_autoptr (GPtrArray) all = lb_segmentation_gather (self, NULL);
  g_autoptr (GPtrArray) kept = lb_footprints_new ();
  for (guint i = 0; all != NULL && i < all->len; i++)
    {
      const LbFootprint *one = all->pdata[i];
      const LbObjectInfo *object = lb_object_list_find (self->objects, one->label);
      if (object != NULL && object->locked)
        lb_footprints_append (kept, lb_footprint_ref (one));
    }
  if (all == NULL || !lend (self, kept, self->portion, NULL))
    lb_memory_note_loss ();
}

/* Halves are joined first, so that merging thousands does not copy the growing whole each time. */
static LbFootprint *
join (LbFootprint *const *all, guint count)
{
  if (count <= 1)
    return count > 0 ? lb_footprint_ref (all[0]) : NULL;
  g_autoptr (LbFootprint) first = join (all, count / 2);
  g_autoptr (LbFootprint) second = join (all + count / 2, count - count / 2);
  return lb_footprint_combine (first, second, LB_FOOTPRINT_EITHER);
}

void
lb_segmentation_relabel_footprints (LbSegmentation *self, const GArray *from, LbLabel into)
{
  g_autoptr (GPtrArray) all = lb_segmentation_gather (self, NULL);
  g_autoptr (GPtrArray) kept = lb_footprints_new ();
  g_autoptr (GPtrArray) gone = g_ptr_array_new ();
  g_autoptr (GHashTable) numbers = g_hash_table_new (NULL, NULL);
  for (guint i = 0; i < from->len; i++)
    g_hash_table_add (numbers, GUINT_TO_POINTER (g_array_index (from, LbLabel, i)));
  for (guint i = 0; all != NULL && i < all->len; i++)
    if (g_hash_table_contains (numbers, GUINT_TO_POINTER (((LbFootprint *) all->pdata[i])->label)))
      g_ptr_array_add (gone, all->pdata[i]);
    else
      lb_footprints_append (kept, lb_footprint_ref (all->pdata[i]));

  g_autoptr (LbFootprint) joined = join ((LbFootprint **) gone->pdata, into != 0 ? gone->len : 0);
  g_autoptr (GPtrArray) given = lb_footprints_new ();
  lb_footprints_append (given, joined ? lb_footprint_relabel (joined, into) : NULL);
  g_autoptr (GPtrArray) merged = lb_footprints_merge (kept, given);
  if (all == NULL || !lend (self, merged, self->portion, NULL))
    lb_memory_note_loss ();
}

static gpointer
name_cell (int x, int y)
{
  return GSIZE_TO_POINTER ((gsize) y * (LB_MAX_SIDE / CELL_SIDE + 1) + x);
}

static LbBox
find_cells (const LbFootprint *footprint, int scale)
{
  LbBox box = lb_footprint_get_box (footprint);
  int side = CELL_SIDE * scale, x = box.x / side, y = box.y / side;
  return (LbBox){ x, y, .width = LB_CEIL_DIV (box.x + box.width, side) - x,
                  .height = LB_CEIL_DIV (box.y + box.height, side) - y };
}

/* For each square of that @scale, the objects of up to @area pixels whose boxes reach into it. */
static GHashTable *
index_objects (const GPtrArray *all, int scale, guint64 area)
{
  GHashTable *index = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
  for (guint i = 0; i < all->len; i++)
    {
      const LbFootprint *one = all->pdata[i];
      LbBox cells = lb_footprint_get_area (one) <= area ? find_cells (one, scale) : (LbBox){ 0 };
      for (int n = 0; n < cells.width * cells.height; n++)
        {
          gpointer key = name_cell (cells.x + n % cells.width, cells.y + n / cells.width);
          if (!g_hash_table_contains (index, key))
            g_hash_table_insert (index, key, g_ptr_array_new ());
          g_ptr_array_add (g_hash_table_lookup (index, key), (gpointer) one);
        }
    }
  return index;
}

static gboolean
overlaps_any (GHashTable *index, const LbFootprint *one)
{
  LbBox cells = find_cells (one, one->scale);
  for (int n = 0; n < cells.width * cells.height; n++)
    {
      const GPtrArray *near = g_hash_table_lookup (
          index, name_cell (cells.x + n % cells.width, cells.y + n / cells.width));
      for (guint i = 0; near != NULL && i < near->len; i++)
        if (lb_footprint_size_ratio (near->pdata[i], (double) lb_footprint_get_area (one))
                <= LB_NESTING_RATIO
            && lb_footprint_meets (near->pdata[i], lb_footprint_get_box (one)))
          {
            g_autoptr (LbFootprint) shared =
                lb_footprint_combine (one, near->pdata[i], LB_FOOTPRINT_BOTH);
            if (shared != NULL)
              return TRUE;
          }
    }
  return FALSE;
}

gboolean
lb_segmentation_add_footprints (LbSegmentation *self, const GPtrArray *found, GError **error)
{
  LbMemoryMark mark = lb_memory_mark ();
  g_autoptr (GPtrArray) all = lb_segmentation_gather (self, error);
  if (all == NULL || found->len == 0)
    return all != NULL;

  GArray *objects = self->objects;
  LbLabel last =
      objects->len > 0 ? g_array_index (objects, LbObjectInfo, objects->len - 1).label : 0;
  if (found->len >= LB_LABEL_BACKGROUND - last)
    return lb_fail (error, LB_ERROR_TOO_LARGE,
                    _ ("The objects’ numbers are too large to add more"));

  guint64 largest = 0;
  for (guint i = 0; i < found->len; i++)
    largest = MAX (largest, lb_footprint_get_area (found->pdata[i]));
  g_autoptr (GHashTable) index =
      index_objects (all, ((LbFootprint *) found->pdata[0])->scale, LB_NESTING_RATIO * largest);
  g_autoptr (GPtrArray) added = lb_footprints_new ();
  for (guint i = 0; i < found->len; i++)
    if (!overlaps_any (index, found->pdata[i]))
      lb_footprints_append (added, lb_footprint_relabel (found->pdata[i], ++last));
  g_autoptr (GPtrArray) merged = lb_footprints_merge (all, added);
  return lb_memory_check_since (mark, error)
         && lb_segmentation_set_footprints (self, merged, error);
}
