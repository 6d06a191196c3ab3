/* Runs a model on seeded random sizes, spacings and strokes. Each run ends, and when it is
 * cancelled at a random moment it does little more. Work is counted in launches, by a device that
 * wraps the CPU. */
#pragma once

#include "compute/backend.h"
#include "ops/evolution.h"

/* The thread sanitizer is ten times slower, and a few runs show it all their threads. */
#ifdef __SANITIZE_THREAD__
#define RANDOM_RUNS 6
#else
#define RANDOM_RUNS 36
#endif
#define ENDLESS 100000 /* launches */

typedef struct
{
  const char *model;
  gboolean keeps_strokes;
  int most_late_launches; /* after a cancel */
} RandomRuns;

static struct
{
  LbJob *job;
  int launches, cancel_at;
  gsize late_items;
} counter;

static gboolean
count_launch (LbDevice *device, gpointer stream, const LbDispatch *dispatch, GError **error)
{
  if (++counter.launches == counter.cancel_at)
    lb_job_cancel (counter.job);
  if (counter.launches > counter.cancel_at)
    counter.late_items += lb_extent_count (dispatch->launch->extent);
  return lb_device_get_cpu ()->backend->launch (device, stream, dispatch, error);
}

static LbDevice *
get_counting_device (void)
{
  static LbBackend backend;
  static LbDevice *device;
  LbDevice *cpu = lb_device_get_cpu ();

  if (device == NULL)
    {
      backend = *cpu->backend;
      backend.launch = count_launch;
      device = lb_device_new (&backend, "counting", "counting", cpu->memory, cpu->traits, NULL);
    }
  return device;
}

static int
random_side (GRand *random, int most)
{
  return g_rand_int_range (random, 0, 8) == 0 ? g_rand_int_range (random, 1, 4)
                                              : g_rand_int_range (random, most / 8, most);
}

/* At either end as often as in between. */
static int
random_place (GRand *random, int side)
{
  int place = g_rand_int_range (random, -side / 2, side + side / 2);
  return CLAMP (place, 0, side - 1);
}

/* Noise, in which no outline rests on an edge, or a chequerboard in it. */
static void
make_random_problem (GRand *random, LbProblem *problem)
{
  gboolean is_volume = g_rand_boolean (random);
  LbExtent extent = { random_side (random, is_volume ? 90 : 1700),
                      random_side (random, is_volume ? 50 : 200),
                      is_volume ? random_side (random, 60) : 1 };
  LbImageInfo info = lb_image_info (extent, 1, LB_SAMPLE_UINT8);
  int square = g_rand_int_range (random, 3, 60), contrast = g_rand_boolean (random) ? 100 : 0;
  guint8 *sample;

  for (int axis = 0; axis < 3; axis++)
    info.geometry.spacing[axis] = exp (g_rand_double_range (random, -0.5, axis == 2 ? 4 : 1));
  problem->image = lb_image_alloc (&info, (gpointer *) &sample, NULL);
  for (int z = 0; z < extent.depth; z++)
    for (int y = 0; y < extent.height; y++)
      for (int x = 0; x < extent.width; x++)
        *sample++ =
            (x / square + y / square + z / square) % 2 * contrast + g_rand_int (random) % 12;

  problem->strokes = lb_tile_map_new_labels (extent);
  for (int stroke = g_rand_int_range (random, 1, 5); stroke > 0; stroke--)
    {
      LbBox box = { random_place (random, extent.width),
                    random_place (random, extent.height),
                    random_place (random, extent.depth),
                    random_side (random, 40),
                    random_side (random, 16),
                    1 };
      LbCell cell = { stroke == 3 ? LB_LABEL_BACKGROUND : (LbLabel) stroke };

      box = lb_box_intersect (box, lb_box_whole (extent));
      for (int i = 0; i < box.width * box.height; i++)
        lb_tile_map_set (problem->strokes, box.x + i % box.width, box.y + i / box.width, box.z,
                         cell);
    }
}

static LbSnapshot *
run_counting (const char *name, const LbProblem *problem, int cancel_at, GError **error)
{
  g_autoptr (LbOperation) model = lb_operation_new (name, NULL);
  g_autoptr (LbEvolution) evolution = lb_evolution_new (LB_MODEL (model), problem);
  g_autoptr (LbJob) job = counter.job = lb_job_new (get_counting_device ());

  counter.launches = 0;
  counter.late_items = 0;
  counter.cancel_at = cancel_at;
  return lb_evolution_run (evolution, job, error);
}

static void
assert_strokes_are_kept (const LbTileMap *strokes, const LbTileMap *labels)
{
  for (int i = 0; i < strokes->n_tiles; i++)
    for (int c = 0; strokes->tiles[i] != NULL && c < LB_TILE_CELLS; c++)
      {
        LbLabel stroke = strokes->tiles[i][c].label,
                found = labels->tiles[i] ? labels->tiles[i][c].label : 0;
        if (stroke != 0)
          g_assert_cmpuint (found, ==, stroke == LB_LABEL_BACKGROUND ? 0 : stroke);
      }
}

static void
test_random_runs (gconstpointer data)
{
  const RandomRuns *runs = data;
  int cut_short = 0;

  for (guint32 seed = 0; seed < RANDOM_RUNS; seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);
      g_auto (LbProblem) problem = { 0 };
      g_autoptr (GError) error = NULL;

      g_test_message ("seed %u", seed);
      make_random_problem (random, &problem);
      g_autoptr (LbSnapshot) whole = run_counting (runs->model, &problem, ENDLESS, &error);
      g_assert_no_error (error);
      if (runs->keeps_strokes)
        assert_strokes_are_kept (problem.strokes, whole->labels);

      int cancel_at = g_rand_int_range (random, 1, counter.launches / 2 + 2);
      cut_short += counter.launches - cancel_at > runs->most_late_launches;
      g_autoptr (LbSnapshot) cancelled = run_counting (runs->model, &problem, cancel_at, &error);
      g_assert_null (cancelled);
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
      g_assert_cmpint (counter.launches - cancel_at, <=, runs->most_late_launches);
      g_assert_cmpuint (counter.late_items, <=, 4000000);
    }
  g_assert_cmpint (cut_short, >=, RANDOM_RUNS / 4);
}
