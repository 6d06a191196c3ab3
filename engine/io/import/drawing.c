#include "io/import/drawing.h"

#include "analysis/footprint-list.h"
#include "core/labels.h"
#include "io/growth.h"
#include "io/source.h"

#include <stdlib.h>

/* One object at one time point. */
typedef struct _LbStill
{
  gint64 key; /* the object's index and the time point */
  LbDrawnObject *object;
  int time_point;
  GArray *runs;
  gboolean is_unsorted;
  guint64 pixels;
} Still;

static void
free_still (gpointer still)
{
  g_array_unref (((Still *) still)->runs);
  g_free (still);
}

static guint
hash_still (gconstpointer data)
{
  const Still *still = data;
  return (guint) ((guint64) still->key * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) >> 32);
}

static void
free_object (gpointer data)
{
  LbDrawnObject *object = data;
  lb_object_info_set_name (&object->info, NULL);
  lb_object_info_set_class (&object->info, NULL);
  g_free (object);
}

void
lb_import_free (LbImport *self)
{
  g_ptr_array_unref (self->labels);
  g_array_unref (self->objects);
  g_clear_pointer (&self->footprints, g_ptr_array_unref);
  g_free (self);
}

LbDrawing *
lb_drawing_new (const char *path, const LbImageInfo *image, const char *image_path, LbJob *job)
{
  LbImageInfo largest =
      lb_image_info ((LbExtent){ LB_MAX_SIDE, LB_MAX_SIDE, LB_MAX_SIDE }, 1, LB_SAMPLE_UINT8);
  largest.n_time_points = LB_MAX_SIDE;
  LbDrawing self = {
    .file_name = g_filename_display_name (path),
    .image = image,
    .image_path = image_path,
    .job = job,
    .grid = image ? *image : largest,
    .has_size = image != NULL,
    .objects = g_ptr_array_new_with_free_func (free_object),
    .by_label = g_hash_table_new (NULL, NULL),
    .stills = g_hash_table_new_full (hash_still, g_int64_equal, free_still, NULL),
  };
  return g_memdup2 (&self, sizeof self);
}

void
lb_drawing_free (LbDrawing *self)
{
  g_free (self->file_name);
  g_ptr_array_unref (self->objects);
  g_hash_table_unref (self->by_label);
  g_hash_table_unref (self->stills);
  g_free (self);
}

gboolean
lb_drawing_set_grid (LbDrawing *self, const LbImageInfo *grid, GError **error)
{
  self->grid = *grid;
  self->has_size = self->has_own_grid = TRUE;
  return lb_image_info_check (grid, error);
}

LbDrawnObject *
lb_drawing_get_object (LbDrawing *self, double label, GError **error)
{
  gboolean is_label = label >= 1 && label < LB_LABEL_BACKGROUND && label == floor (label);
  LbLabel number = is_label ? (LbLabel) label : 0;
  LbDrawnObject *object = g_hash_table_lookup (self->by_label, GUINT_TO_POINTER (number));
  if (object != NULL || !lb_check_growth (self->objects->len, 1, 256, error))
    return object;

  object = g_new0 (LbDrawnObject, 1);
  object->info.label = number;
  object->index = self->objects->len;
  g_ptr_array_add (self->objects, object);
  if (is_label)
    g_hash_table_insert (self->by_label, GUINT_TO_POINTER (number), object);
  return object;
}

LbDrawnObject *
lb_drawing_add_object (LbDrawing *self, LbLabel label, GError **error)
{
  gboolean is_taken = g_hash_table_contains (self->by_label, GUINT_TO_POINTER (label));
  return lb_drawing_get_object (self, is_taken ? 0 : label, error);
}

void
lb_drawn_object_set_color (LbDrawnObject *self, LbColor color)
{
  self->info.color = color & 0xffffff;
  self->has_color = TRUE;
}

static Still *
get_still (LbDrawing *self, LbDrawnObject *object, int time_point, GError **error)
{
  Still still = { (gint64) object->index << 32 | time_point, object, time_point };
  if (self->latest == NULL || self->latest->key != still.key)
    self->latest = g_hash_table_lookup (self->stills, &still);
  if (self->latest == NULL && lb_check_growth (g_hash_table_size (self->stills), 1, 256, error))
    {
      still.runs = g_array_new (FALSE, FALSE, sizeof (LbRun));
      self->latest = g_memdup2 (&still, sizeof still);
      g_hash_table_add (self->stills, self->latest);
    }
  return self->latest;
}

static int
compare_runs (gconstpointer first, gconstpointer second)
{
  const LbRun *a = first, *b = second;
  return a->z != b->z ? a->z - b->z : a->y != b->y ? a->y - b->y : a->x - b->x;
}

gboolean
lb_drawing_add_run (LbDrawing *self, LbDrawnObject *object, int time_point, LbRun run,
                    GError **error)
{
  LbExtent extent = self->grid.extent;
  int n_time_points = self->grid.n_time_points;
  if ((extent.depth == 1 && time_point == 0) || (n_time_points == 1 && run.z == 0))
    {
      int place = time_point + run.z;
      time_point = n_time_points > 1 ? place : 0;
      run.z = n_time_points > 1 ? 0 : place;
    }

  LbBox box = { 0 };
  if (time_point >= 0 && time_point < n_time_points)
    box =
        lb_box_intersect ((LbBox){ run.x, run.y, run.z, run.length, 1, 1 }, lb_box_whole (extent));
  object->sticks_out |= box.width < run.length;
  if (lb_box_is_empty (box))
    return TRUE;

  run = (LbRun){ box.x, box.y, box.z, box.width };
  Still *still = get_still (self, object, time_point, error);
  if (still == NULL)
    return FALSE;
  if (still->runs->len > 0)
    still->is_unsorted |=
        compare_runs (&g_array_index (still->runs, LbRun, still->runs->len - 1), &run) > 0;
  object->has_pixels = TRUE;
  return lb_array_append (still->runs, &run, error);
}

/* Leaves each pixel in one run, and counts them. */
static void
merge_runs (Still *still)
{
  LbRun *runs = &g_array_index (still->runs, LbRun, 0), *last = runs;
  if (still->is_unsorted)
    qsort (runs, still->runs->len, sizeof *runs, compare_runs);
  for (const LbRun *run = runs + 1; run < runs + still->runs->len; run++)
    if (run->z == last->z && run->y == last->y && run->x <= last->x + last->length)
      last->length = MAX (last->length, run->x + run->length - last->x);
    else
      *++last = *run;

  for (const LbRun *run = runs; run <= last; run++)
    still->pixels += run->length;
  g_array_set_size (still->runs, last + 1 - runs);
}

static gboolean
fit_grid (LbDrawing *self, Still *const *stills, guint count, GError **error)
{
  LbImageInfo grid = lb_image_info ((LbExtent){ 1, 1, 1 }, 1, LB_SAMPLE_UINT8);
  for (guint i = 0; i < count; i++)
    for (guint r = 0; r < stills[i]->runs->len; r++)
      {
        LbRun run = g_array_index (stills[i]->runs, LbRun, r);
        grid.extent.width = MAX (grid.extent.width, run.x + run.length);
        grid.extent.height = MAX (grid.extent.height, run.y + 1);
        grid.extent.depth = MAX (grid.extent.depth, run.z + 1);
        grid.n_time_points = MAX (grid.n_time_points, stills[i]->time_point + 1);
      }

  g_autofree char *size = lb_extent_to_string (grid.extent);
  lb_warn (self->job,
           _ ("“%s” does not state the size of its image, which is taken to be %s pixels"),
           self->file_name, size);
  return lb_drawing_set_grid (self, &grid, error);
}

/* Numbers the objects that have none yet, and hands their texts over to @list. */
static void
list_objects (LbDrawing *self, GArray *list)
{
  LbLabel next = 1;
  for (guint i = 0; i < self->objects->len; i++)
    {
      LbDrawnObject *object = self->objects->pdata[i];
      LbObjectInfo *info = &object->info;
      for (; info->label == 0; next++)
        if (g_hash_table_lookup (self->by_label, GUINT_TO_POINTER (next)) == NULL)
          info->label = next;
      g_hash_table_insert (self->by_label, GUINT_TO_POINTER (info->label), object);

      g_autofree char *default_name = lb_palette_name (info->label);
      if (g_strcmp0 (info->name, default_name) == 0)
        lb_object_info_set_name (info, NULL);
      if (!object->has_color)
        info->color = lb_palette_color (info->label);
      g_array_append_val (list, *info);
      info->name = info->class_name = NULL;
    }
  g_array_sort (list, lb_compare_labels);
}

/* The larger first, so that the smaller is painted over it. Of equals, the file's first wins. */
static int
compare_stills (gconstpointer first, gconstpointer second)
{
  const Still *a = *(Still *const *) first, *b = *(Still *const *) second;
  if (a->pixels != b->pixels)
    return a->pixels < b->pixels ? 1 : -1;
  return (a->key < b->key) - (a->key > b->key);
}

/* @run lies within one tile. FALSE where there is no memory for that. */
static gboolean
paint_in_tile (LbDrawing *self, LbDrawnObject *object, LbRun run, LbTileMap *map)
{
  int index = lb_tile_map_index (map, run.x, run.y, run.z);
  LbCell *cell = lb_tile_map_edit (map, index);
  if (map->tiles[index] == NULL)
    return FALSE;

  cell += run.y % LB_TILE_SIDE * LB_TILE_SIDE + run.x % LB_TILE_SIDE;
  LbLabel covered = 0;
  for (int i = 0; i < run.length; i++)
    {
      if (cell[i].label != 0 && cell[i].label != covered)
        {
          covered = cell[i].label;
          LbDrawnObject *other = g_hash_table_lookup (self->by_label, GUINT_TO_POINTER (covered));
          object->overlaps = other->overlaps = TRUE;
        }
      cell[i].label = object->info.label;
    }
  return TRUE;
}

static gboolean
paint_still (LbDrawing *self, const Still *still, LbTileMap *map, GError **error)
{
  LbMemoryMark mark = lb_memory_mark ();
  for (guint r = 0; r < still->runs->len; r++)
    {
      LbRun run = g_array_index (still->runs, LbRun, r);
      for (int end = run.x + run.length; run.x < end; run.x += run.length)
        {
          run.length = MIN (end - run.x, LB_TILE_SIDE - run.x % LB_TILE_SIDE);
          if (!paint_in_tile (self, still->object, run, map))
            return lb_memory_check_since (mark, error);
        }
    }
  return lb_job_check (self->job, error);
}

static gboolean
paint (LbDrawing *self, GPtrArray *maps, GError **error)
{
  guint count;
  g_autofree Still **stills = (Still **) g_hash_table_get_keys_as_array (self->stills, &count);
  double n_pixels = 0;
  for (guint i = 0; i < count; i++)
    {
      merge_runs (stills[i]);
      n_pixels += (double) stills[i]->pixels;
    }
  qsort (stills, count, sizeof (gpointer), compare_stills);
  if (!self->has_size && !fit_grid (self, stills, count, error))
    return FALSE;

  LbExtent extent = self->grid.extent;
  n_pixels = MIN (n_pixels, (double) lb_extent_count (extent) * self->grid.n_time_points);
  if (!lb_memory_check (n_pixels * sizeof (LbCell), error))
    return FALSE;

  double n_tiles = ceil (extent.width / (double) LB_TILE_SIDE)
                   * ceil (extent.height / (double) LB_TILE_SIDE) * extent.depth;
  for (int t = 0; t < self->grid.n_time_points; t++)
    {
      if (!lb_memory_check (n_tiles * sizeof (gpointer), error))
        return FALSE;
      g_ptr_array_add (maps, lb_tile_map_new_labels (extent));
    }
  for (guint i = 0; i < count; i++)
    if (!paint_still (self, stills[i], maps->pdata[stills[i]->time_point], error))
      return FALSE;
  return TRUE;
}

static int
compare_numbers (gconstpointer first, gconstpointer second)
{
  return lb_compare_labels (&(*(Still *const *) first)->object->info,
                            &(*(Still *const *) second)->object->info);
}

static gboolean
make_footprints (LbDrawing *self, GPtrArray *footprints, GError **error)
{
  if (self->has_own_grid)
    return lb_fail (error, LB_ERROR_INVALID, _ ("Only outlines can be put on a whole slide"));

  guint count;
  g_autofree Still **stills = (Still **) g_hash_table_get_keys_as_array (self->stills, &count);
  qsort (stills, count, sizeof (gpointer), compare_numbers);
  for (guint i = 0; i < count; i++)
    {
      g_autoptr (LbRegion) region = lb_region_new (stills[i]->object->info.label);
      merge_runs (stills[i]);
      for (guint r = 0; r < stills[i]->runs->len; r++)
        lb_region_add (region, g_array_index (stills[i]->runs, LbRun, r));
      lb_footprints_append (footprints, lb_footprint_new_reduced (region));
    }
  return lb_job_check (self->job, error);
}

static gboolean
report_losses (const LbDrawing *self, GError **error)
{
  guint n_cut = 0, n_overlapping = 0, n_tiny = 0;
  for (guint i = 0; i < self->objects->len; i++)
    {
      const LbDrawnObject *object = self->objects->pdata[i];
      n_cut += object->sticks_out;
      n_overlapping += object->overlaps;
      n_tiny += object->has_outline && !object->has_pixels && !object->sticks_out;
    }
  if (n_cut > 0 && g_hash_table_size (self->stills) == 0)
    return lb_fail (error, LB_ERROR_INVALID, _ ("All its objects lie outside the image"));

  if (n_overlapping > 0)
    lb_warn (self->job,
             g_dngettext (GETTEXT_PACKAGE,
                          "%u object of “%s” overlaps another: the smaller keeps the shared pixels",
                          "%u objects of “%s” overlap: the smaller keeps the shared pixels",
                          n_overlapping),
             n_overlapping, self->file_name);
  if (n_cut > 0)
    lb_warn (self->job,
             g_dngettext (GETTEXT_PACKAGE,
                          "%u object of “%s” reaches outside the image, and is cut off there",
                          "%u objects of “%s” reach outside the image, and are cut off there",
                          n_cut),
             n_cut, self->file_name);
  if (n_tiny > 0)
    lb_warn (self->job,
             g_dngettext (GETTEXT_PACKAGE, "%u outline of “%s” is too small to hold a pixel",
                          "%u outlines of “%s” are too small to hold a pixel", n_tiny),
             n_tiny, self->file_name);
  if (self->n_passed_over > 0)
    lb_warn (self->job,
             g_dngettext (GETTEXT_PACKAGE,
                          "%u point or line of “%s” encloses no area, and is left out",
                          "%u points or lines of “%s” enclose no area, and are left out",
                          self->n_passed_over),
             self->n_passed_over, self->file_name);
  return TRUE;
}

LbImport *
lb_drawing_finish (LbDrawing *self, GError **error)
{
  if (!lb_memory_check (256.0 * self->objects->len + 16.0 * g_hash_table_size (self->stills),
                        error))
    return NULL;

  g_autoptr (LbImport) import = g_new0 (LbImport, 1);
  import->labels = g_ptr_array_new_with_free_func ((GDestroyNotify) lb_tile_map_unref);
  import->objects = lb_object_list_new ();
  list_objects (self, import->objects);
  import->footprints = self->wants_footprints ? lb_footprints_new () : NULL;
  if (self->wants_footprints ? !make_footprints (self, import->footprints, error)
                             : !self->has_names_only && !paint (self, import->labels, error))
    return NULL;
  import->geometry = self->grid.geometry;
  return report_losses (self, error) ? g_steal_pointer (&import) : NULL;
}
