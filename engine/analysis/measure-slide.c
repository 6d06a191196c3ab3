/* Measurements in a whole image's coordinates, of a portion's objects or of a slide's. */
#include "analysis/footprint.h"
#include "analysis/measure-private.h"
#include "core/parallel.h"

/* The side of what is read from a slide at a time, and of the squares that are gone through. */
#define BLOCK 1024

static gboolean
counts_pixels (const LbColumn *column)
{
  return g_str_equal (column->key, "pixels") || g_str_has_prefix (column->key, "sum");
}

static void
enlarge_counts (const GArray *columns, LbMeasurement *row, int scale)
{
  for (guint c = 0; scale > 1 && c < columns->len; c++)
    if (counts_pixels (&g_array_index (columns, LbColumn, c)))
      row->values[c] *= (double) scale * scale;
}

void
lb_measurements_place (LbMeasurements *self, LbPortion portion, const LbGeometry *whole)
{
  static const char *const keys[][2] = { { "centroid_x", "bbox_x" }, { "centroid_y", "bbox_y" } };
  LbGeometry upright = lb_geometry_upright (whole);
  double corner[3], first[3];
  lb_geometry_to_patient (&upright, (double[]){ portion.box.x, portion.box.y, 0 }, corner);
  lb_geometry_to_patient (&upright, (double[]){ 0, 0, 0 }, first);

  for (guint c = 0; c < self->columns->len; c++)
    for (int k = 0; k < 4; k++)
      if (g_str_equal (g_array_index (self->columns, LbColumn, c).key, keys[k / 2][k % 2]))
        for (guint i = 0; i < self->rows->len; i++)
          ((LbMeasurement *) self->rows->pdata[i])->values[c] += corner[k / 2] - first[k / 2];
  for (guint i = 0; i < self->rows->len; i++)
    enlarge_counts (self->columns, self->rows->pdata[i], portion.scale);
}

typedef struct
{
  const LbFootprint *footprint;
  LbMeasurement *row;
} Task;

typedef struct
{
  const LbImageInfo *whole;
  LbSlide *slide;
  int first_channel, channels;
  LbJob *job;
  const GArray *columns;
  LbLattice *lattices[LB_MAX_LEVEL + 1];
  Task *tasks;
  GError *error; /* the first; atomic */
} Survey;

/* @block is in the footprint's own pixels. */
static gboolean
tally_block (const Survey *survey, const LbFootprint *one, LbBox block, LbTally *tallies,
             GError **error)
{
  LbPortion all = { lb_box_whole (survey->whole->extent), one->scale };
  LbPortion portion = { lb_portion_enlarge (all, block), one->scale };
  if (!lb_footprint_meets (one, portion.box))
    return TRUE;
  g_autoptr (LbImage) pixels = lb_job_check (survey->job, error)
                                   ? lb_slide_read (survey->slide, portion, NULL, error)
                                   : NULL;
  if (pixels == NULL)
    return FALSE;

  for (const LbRun *run = one->runs + lb_footprint_find_row (one, block.y);
       run < one->runs + one->n_runs && run->y < block.y + block.height; run++)
    {
      int left = MAX (run->x - block.x, 0),
          right = MIN (run->x + run->length - block.x, block.width);
      for (int c = 0; c < pixels->info.channels; c++)
        lb_tally_run (&tallies[c], pixels, c, (LbRun){ left, run->y - block.y, 0, right - left });
    }
  return TRUE;
}

/* Of every channel. They stay with the footprint. */
static const LbTally *
get_tallies (const Survey *survey, const LbFootprint *one, GError **error)
{
  gpointer *known = &((LbFootprint *) one)->tallies;
  if (g_atomic_pointer_get (known) != NULL)
    return g_atomic_pointer_get (known);

  g_autofree LbTally *tallies = lb_try_new (LbTally, survey->whole->channels, error);
  LbBox box = one->box;
  for (int y = box.y; y < box.y + box.height; y += BLOCK)
    for (int x = box.x; x < box.x + box.width; x += BLOCK)
      if (tallies == NULL
          || !tally_block (survey, one, lb_box_intersect ((LbBox){ x, y, 0, BLOCK, BLOCK, 1 }, box),
                           tallies, error))
        return NULL;
  return g_atomic_pointer_compare_and_exchange (known, NULL, tallies)
             ? g_steal_pointer (&tallies)
             : g_atomic_pointer_get (known);
}

static gboolean
measure_footprint (const Survey *survey, Task task, GError **error)
{
  const LbFootprint *one = task.footprint;
  const LbTally *tallies = survey->slide ? get_tallies (survey, one, error) : NULL;
  if (survey->slide != NULL && tallies == NULL)
    return FALSE;

  g_autoptr (LbRegion) region = lb_footprint_to_region (one);
  LbExtent extent =
      lb_portion_extent ((LbPortion){ lb_box_whole (survey->whole->extent), one->scale });
  if (!lb_measurement_fill (
          task.row, region, extent, survey->lattices[g_bit_nth_lsf (one->scale, -1)], NULL,
          tallies ? tallies + survey->first_channel : NULL, survey->channels, error))
    return FALSE;
  enlarge_counts (survey->columns, task.row, one->scale);
  return TRUE;
}

static void
measure_footprints (gpointer data, gsize begin, gsize end)
{
  Survey *survey = data;
  for (gsize i = begin; i < end && g_atomic_pointer_get (&survey->error) == NULL; i++)
    {
      GError *error = NULL;
      if (!measure_footprint (survey, survey->tasks[i], &error)
          && !g_atomic_pointer_compare_and_exchange (&survey->error, NULL, error))
        g_error_free (error);
    }
}

/* Neighbours follow each other, so that a tile is decoded about once. */
static int
by_place (gconstpointer first, gconstpointer second)
{
  const LbFootprint *a = ((const Task *) first)->footprint, *b = ((const Task *) second)->footprint;
  if (a->scale != b->scale)
    return a->scale - b->scale;
  int rows = a->box.y / BLOCK - b->box.y / BLOCK;
  return rows != 0 ? rows : a->box.x - b->box.x;
}

static gboolean
add_rows (LbMeasurements *self, Survey *survey, const GPtrArray *footprints, GError **error)
{
  gsize row_size = sizeof (LbMeasurement) + self->columns->len * sizeof (double);
  if (!lb_memory_check (footprints->len * (row_size + 40.0), error))
    return FALSE;

  for (guint i = 0; i < footprints->len; i++)
    {
      const LbFootprint *one = footprints->pdata[i];
      survey->tasks[i] = (Task){ one, g_malloc0 (row_size) };
      survey->tasks[i].row->label = one->label;
      g_ptr_array_add (self->rows, survey->tasks[i].row);

      LbLattice **lattice = &survey->lattices[g_bit_nth_lsf (one->scale, -1)];
      if (*lattice != NULL)
        continue;
      LbImageInfo info = lb_portion_describe (
          (LbPortion){ lb_box_whole (survey->whole->extent), one->scale }, survey->whole);
      if ((*lattice = lb_lattice_new (&info.geometry, 1, error)) == NULL)
        return FALSE;
    }
  qsort (survey->tasks, footprints->len, sizeof (Task), by_place);
  return TRUE;
}

LbMeasurements *
lb_measure_footprints (const GPtrArray *footprints, const LbImageInfo *whole, LbSlide *slide,
                       int channel, LbJob *job, GError **error)
{
  enum
  {
    ROUND = 2048
  }; /* of objects, between two reports */
  gboolean takes_all = channel < 0 || channel >= whole->channels;
  int channels = slide == NULL ? 0 : takes_all ? whole->channels : 1;
  g_autoptr (LbMeasurements) self = lb_measurements_new (FALSE, channels, 1, whole->geometry.unit);
  g_autofree Task *tasks = lb_try_new (Task, footprints->len, error);
  Survey survey = { whole, slide,         takes_all ? 0 : channel, channels,
                    job,   self->columns, .tasks = tasks };
  gboolean is_sound = tasks != NULL && add_rows (self, &survey, footprints, error);
  for (guint first = 0; is_sound && first < footprints->len; first += ROUND)
    {
      survey.tasks = tasks + first;
      lb_parallel_for (MIN (ROUND, footprints->len - first), 16, measure_footprints, &survey);
      if (survey.error != NULL)
        g_propagate_error (error, survey.error);
      is_sound = survey.error == NULL && lb_job_check (job, error);
      lb_job_set_progress (job, (double) first / footprints->len);
    }

  for (gsize i = 0; i < G_N_ELEMENTS (survey.lattices); i++)
    g_clear_pointer (&survey.lattices[i], lb_lattice_free);
  return is_sound ? g_steal_pointer (&self) : NULL;
}
