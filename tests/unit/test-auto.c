/* Corrections to accepted work, and the snapshots of a run, which only the window asks for; and
 * that every run ends. */
#include "ops/auto/morph.h"
#include "random-runs.h"

#define WIDTH 300
#define HEIGHT 160

typedef struct
{
  int x, y, radius;
} Disc;

/* Two that overlap, and one apart. */
static const Disc left = { 60, 80, 40 }, middle = { 125, 80, 34 }, right = { 240, 80, 36 };

static gboolean
holds (Disc disc, int x, int y)
{
  return (x - disc.x) * (x - disc.x) + (y - disc.y) * (y - disc.y) <= disc.radius * disc.radius;
}

static void
paint (LbTileMap *map, Disc disc, LbLabel label)
{
  for (int i = 0; i < WIDTH * HEIGHT; i++)
    if (holds (disc, i % WIDTH, i / WIDTH))
      lb_tile_map_set (map, i % WIDTH, i / WIDTH, 0, (LbCell){ label });
}

static void
dab (LbProblem *problem, Disc disc, LbLabel label)
{
  paint (problem->strokes, (Disc){ disc.x, disc.y, 4 }, label);
}

static double
share_of (const LbTileMap *labels, Disc disc, LbLabel label)
{
  double found = 0, all = 0;
  for (int i = 0; i < WIDTH * HEIGHT; i++)
    if (holds (disc, i % WIDTH, i / WIDTH))
      {
        all++;
        found += lb_tile_map_get (labels, i % WIDTH, i / WIDTH, 0).label == label;
      }
  return found / all;
}

static void
make_problem (LbProblem *problem)
{
  LbImageInfo info = lb_image_info ((LbExtent){ WIDTH, HEIGHT, 1 }, 1, LB_SAMPLE_UINT8);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  guint8 *samples;

  problem->image = lb_image_alloc (&info, (gpointer *) &samples, NULL);
  problem->strokes = lb_tile_map_new_labels (info.extent);
  for (int i = 0; i < WIDTH * HEIGHT; i++)
    {
      int x = i % WIDTH, y = i / WIDTH;
      samples[i] = (holds (left, x, y) || holds (right, x, y) ? 180
                    : holds (middle, x, y)                    ? 150
                                                              : 60)
                   + g_rand_int_range (random, -8, 9);
    }
}

/* Runs the model, and accepts its result. */
static void
solve (LbProblem *problem)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (LbOperation) model = lb_operation_new ("auto", NULL);
  g_autoptr (LbJob) job = lb_job_new (lb_device_get_cpu ());
  g_autoptr (LbEvolution) evolution = lb_evolution_new (LB_MODEL (model), problem);
  g_autoptr (LbSnapshot) snapshot = lb_evolution_run (evolution, job, &error);

  g_assert_no_error (error);
  for (int x = 0; x < WIDTH; x++)
    for (int y = 0; y < HEIGHT; y++)
      g_assert_cmpint (lb_tile_map_get (snapshot->phi, x, y, 0).value > 0, ==,
                       lb_tile_map_get (snapshot->labels, x, y, 0).label != 0);
  g_clear_pointer (&problem->accepted, lb_tile_map_unref);
  g_clear_pointer (&problem->accepted_phi, lb_tile_map_unref);
  g_clear_pointer (&problem->solved_strokes, lb_tile_map_unref);
  problem->accepted = lb_tile_map_copy (snapshot->labels);
  problem->accepted_phi = lb_tile_map_copy (snapshot->phi);
  problem->solved_strokes = lb_tile_map_copy (problem->strokes);
}

static void
test_new_object_leaves_edits (void)
{
  g_auto (LbProblem) problem = { 0 };
  const Disc bite = { 240, 50, 12 }, speck = { 200, 140, 6 };

  make_problem (&problem);
  dab (&problem, right, 1);
  solve (&problem);
  paint (problem.accepted, bite, 0);
  paint (problem.accepted, speck, 1);
  g_autoptr (LbTileMap) before = lb_tile_map_copy (problem.accepted);

  dab (&problem, left, 1);
  solve (&problem);
  g_assert_cmpfloat (share_of (problem.accepted, left, 1), >, 0.99);
  for (int x = 192; x < WIDTH; x += LB_TILE_SIDE)
    for (int y = 0; y < HEIGHT; y += LB_TILE_SIDE)
      g_assert_true (problem.accepted->tiles[lb_tile_map_index (before, x, y, 0)]
                     == before->tiles[lb_tile_map_index (before, x, y, 0)]);
}

/* The accepted object has leaked over both discs, and been edited far from the second. */
static void
correct_leak (LbLabel stroke, gboolean has_stroke)
{
  g_auto (LbProblem) problem = { 0 };
  const Disc bite = { 30, 80, 8 }, bump = { 40, 42, 10 }, core = { 131, 80, 27 };

  make_problem (&problem);
  if (has_stroke)
    dab (&problem, left, 1);
  problem.solved_strokes = lb_tile_map_copy (problem.strokes);
  problem.accepted = lb_tile_map_new_labels (problem.image->info.extent);
  paint (problem.accepted, left, 1);
  paint (problem.accepted, middle, 1);
  paint (problem.accepted, bump, 1);
  paint (problem.accepted, bite, 0);

  dab (&problem, middle, stroke);
  solve (&problem);
  g_assert_cmpfloat (share_of (problem.accepted, core, stroke == LB_LABEL_BACKGROUND ? 0 : stroke),
                     >, 0.98);
  g_assert_cmpfloat (share_of (problem.accepted, (Disc){ 65, 80, 25 }, 1), ==, 1);
  g_assert_cmpfloat (share_of (problem.accepted, bite, 0), ==, 1);
  g_assert_cmpfloat (share_of (problem.accepted, bump, 1), ==, 1);
}

static void
test_background_removes_a_leak (void)
{
  correct_leak (LB_LABEL_BACKGROUND, TRUE);
  correct_leak (LB_LABEL_BACKGROUND, FALSE);
}

static void
test_second_object_takes_its_part (void)
{
  correct_leak (2, TRUE);
  correct_leak (2, FALSE);
}

static void
test_mask_is_refined (void)
{
  g_auto (LbProblem) problem = { 0 };
  const Disc rough = { 246, 84, 36 };

  make_problem (&problem);
  problem.start = lb_tile_map_new_labels (problem.image->info.extent);
  paint (problem.start, rough, 3);
  problem.accepted = lb_tile_map_copy (problem.start);
  problem.solved_strokes = lb_tile_map_copy (problem.strokes);
  solve (&problem);
  g_assert_cmpfloat (share_of (problem.accepted, right, 3), >, 0.995);
  g_assert_cmpfloat (share_of (problem.accepted, (Disc){ 277, 99, 3 }, 0), ==, 1);
}

static void
test_growth_is_replayed (void)
{
  g_auto (LbProblem) problem = { 0 };
  g_autoptr (LbOperation) operation = lb_operation_new ("auto", NULL);
  g_autoptr (LbJob) job = lb_job_new (lb_device_get_cpu ());
  LbModel *model = LB_MODEL (operation);
  const LbModelClass *klass = LB_MODEL_GET_CLASS (model);
  double covered = 0;
  int growths = 0;

  make_problem (&problem);
  dab (&problem, right, 1);
  LbSolver *solver = klass->start (model, model, job, &problem, NULL);
  while (!solver->done)
    {
      g_autoptr (LbSnapshot) snapshot = lb_snapshot_new ();
      g_assert_true (klass->advance (solver, 1, NULL) && klass->snapshot (solver, snapshot, NULL));
      growths += share_of (snapshot->labels, right, 1) > covered;
      covered = share_of (snapshot->labels, right, 1);
    }
  klass->free (solver);
  g_assert_cmpint (growths, >=, 15);
  g_assert_cmpfloat (covered, >, 0.995);
}

/* Each step shows a slice more each way, so the run can be stopped part of the way along. */
static void
test_tube_grows_outwards (void)
{
  LbImageInfo info = lb_image_info ((LbExtent){ 32, 32, 41 }, 1, LB_SAMPLE_UINT8);
  guint8 *samples;
  g_auto (LbProblem) problem = { lb_image_alloc (&info, (gpointer *) &samples, NULL),
                                 lb_tile_map_new_labels (info.extent) };
  g_autoptr (LbOperation) operation = lb_operation_new ("auto", NULL);
  g_autoptr (LbJob) job = lb_job_new (lb_device_get_cpu ());
  LbModel *model = LB_MODEL (operation);
  const LbModelClass *klass = LB_MODEL_GET_CLASS (model);

  for (int i = 0; i < 32 * 32 * 41; i++)
    samples[i] = holds ((Disc){ 16, 16, 7 }, i % 32, i / 32 % 32) ? 180 : 60;
  lb_tile_map_set (problem.strokes, 16, 16, 20, (LbCell){ 1 });
  LbSolver *solver = klass->start (model, model, job, &problem, NULL);
  for (int reach = 0; !solver->done; reach = MIN (reach + 1, 20))
    {
      g_autoptr (LbSnapshot) snapshot = lb_snapshot_new ();
      g_assert_true (klass->advance (solver, 1, NULL) && klass->snapshot (solver, snapshot, NULL));

      LbBox shown = lb_tile_map_bounds (snapshot->labels);
      g_assert_cmpint (shown.z, ==, 20 - reach);
      g_assert_cmpint (shown.depth, ==, 2 * reach + 1);
      g_assert_cmpint (ABS (shown.width - 14), <=, 1);
    }
  g_assert_cmpint (solver->steps, >, 20);
  klass->free (solver);
}

static void
test_contour_morphs (void)
{
  g_auto (LbProblem) problem = { 0 };
  LbAutoResult shown, target;

  make_problem (&problem);
  lb_auto_result_init (&shown, &problem, &(LbAutoPrompts){ 0 });
  lb_auto_result_init (&target, &problem, &(LbAutoPrompts){ 0 });
  paint (shown.labels, left, 1);
  paint (target.labels, middle, 1);
  for (int step = 1; step <= 80; step++)
    {
      lb_auto_morph_step (&shown, &target);
      if (step == 10)
        {
          g_assert_cmpfloat_with_epsilon (share_of (shown.labels, left, 1), 0.5, 0.2);
          g_assert_cmpfloat_with_epsilon (share_of (shown.labels, middle, 1), 0.3, 0.2);
        }
    }
  g_assert_cmpfloat (share_of (shown.labels, middle, 1), ==, 1);
  g_assert_cmpfloat (share_of (shown.labels, (Disc){ 50, 80, 30 }, 0), ==, 1);
  lb_auto_result_clear (&shown);
  lb_auto_result_clear (&target);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/auto/new-object-leaves-edits", test_new_object_leaves_edits);
  g_test_add_func ("/auto/background-removes-a-leak", test_background_removes_a_leak);
  g_test_add_func ("/auto/second-object-takes-its-part", test_second_object_takes_its_part);
  g_test_add_func ("/auto/mask-is-refined", test_mask_is_refined);
  g_test_add_func ("/auto/growth-is-replayed", test_growth_is_replayed);
  g_test_add_func ("/auto/tube-grows-outwards", test_tube_grows_outwards);
  g_test_add_func ("/auto/contour-morphs", test_contour_morphs);
  g_test_add_data_func ("/auto/random-runs", &(RandomRuns){ "auto", TRUE, 12 }, test_random_runs);
  return g_test_run ();
}
