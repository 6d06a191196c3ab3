/* What only the window asks of DRLSE: corrections, changed settings and live snapshots. */
#include "random-runs.h"

#define EXTENT ((LbExtent){ 200, 90, 1 })

/* Two bright rooms in a dark image. */
static const LbBox left_room = { 10, 15, 0, 70, 60, 1 }, right_room = { 120, 15, 0, 70, 60, 1 };

typedef struct
{
  LbJob *job;
  LbModel *model;
  LbProblem problem;
} Fixture;

static void
paint (LbTileMap *map, LbBox box, LbLabel label)
{
  for (int y = box.y; y < box.y + box.height; y++)
    for (int x = box.x; x < box.x + box.width; x++)
      lb_tile_map_set (map, x, y, 0, (LbCell){ .label = label });
}

static int
count (const LbTileMap *labels, LbBox box, LbLabel label)
{
  int found = 0;
  for (int y = box.y; y < box.y + box.height; y++)
    for (int x = box.x; x < box.x + box.width; x++)
      found += lb_tile_map_get (labels, x, y, 0).label == label;
  return found;
}

static gboolean
fills (const LbSnapshot *snapshot, LbBox room, LbLabel label)
{
  return count (snapshot->labels, room, label) > 0.95 * room.width * room.height;
}

static void
assert_labels_match_phi (const LbSnapshot *snapshot)
{
  for (int y = 0; y < EXTENT.height; y++)
    for (int x = 0; x < EXTENT.width; x++)
      g_assert_cmpint (lb_tile_map_get (snapshot->labels, x, y, 0).label != 0, ==,
                       lb_tile_map_get (snapshot->phi, x, y, 0).value > 0);
}

static void
set_up (Fixture *self, gconstpointer device)
{
  guint8 *pixels;
  LbImageInfo info = lb_image_info (EXTENT, 1, LB_SAMPLE_UINT8);
  self->problem.image = lb_image_alloc (&info, (gpointer *) &pixels, NULL);
  for (int y = left_room.y; y < left_room.y + left_room.height; y++)
    {
      memset (pixels + (gsize) y * EXTENT.width + left_room.x, 120, left_room.width);
      memset (pixels + (gsize) y * EXTENT.width + right_room.x, 120, right_room.width);
    }
  self->problem.strokes = lb_tile_map_new_labels (EXTENT);
  paint (self->problem.strokes, (LbBox){ 40, 40, 0, 9, 9, 1 }, 1);
  self->job = lb_job_new ((LbDevice *) device);
  self->model = LB_MODEL (lb_operation_new ("drlse", NULL));
}

static void
tear_down (Fixture *self, gconstpointer device)
{
  g_assert_true (lb_job_get_device (self->job) == device);
  g_object_unref (self->job);
  g_object_unref (self->model);
  lb_problem_clear (&self->problem);
}

static LbSnapshot *
evolve (Fixture *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (LbEvolution) evolution = lb_evolution_new (self->model, &self->problem);
  LbSnapshot *snapshot = lb_evolution_run (evolution, self->job, &error);
  g_assert_no_error (error);
  assert_labels_match_phi (snapshot);
  return snapshot;
}

/* Accepts a run of @steps, and leaves the next to go to rest. */
static void
accept_run (Fixture *self, int steps)
{
  g_object_set (self->model, "steps", steps, NULL);
  g_autoptr (LbSnapshot) snapshot = evolve (self);
  g_object_set (self->model, "steps", -1, NULL);
  self->problem.accepted = lb_tile_map_ref (snapshot->labels);
  self->problem.accepted_phi = lb_tile_map_ref (snapshot->phi);
  self->problem.solved_strokes = lb_tile_map_copy (self->problem.strokes);
}

static void
test_new_object_leaves_others (Fixture *self, gconstpointer device)
{
  accept_run (self, 30);
  int before = count (self->problem.accepted, left_room, 1);
  paint (self->problem.strokes, (LbBox){ 150, 40, 0, 9, 9, 1 }, 2);
  paint (self->problem.strokes, (LbBox){ 14, 20, 0, 9, 9, 1 }, 3);
  g_autoptr (LbSnapshot) snapshot = evolve (self);
  g_assert_true (fills (snapshot, right_room, 2));
  g_assert_cmpint (count (snapshot->labels, left_room, 3), >, 2000);
  g_assert_cmpint (count (snapshot->labels, left_room, 1), ==, before);
}

static void
test_later_stroke_continues (Fixture *self, gconstpointer device)
{
  accept_run (self, 60);
  int before = count (self->problem.accepted, left_room, 1);
  paint (self->problem.strokes, (LbBox){ 150, 40, 0, 9, 9, 1 }, 1);
  g_object_set (self->model, "steps", 10, NULL);
  g_autoptr (LbSnapshot) snapshot = evolve (self);
  g_assert_cmpint (count (snapshot->labels, left_room, 1), >, before);
  g_assert_cmpint (count (snapshot->labels, right_room, 1), >, 81);
}

static void
test_background_stroke_holds (Fixture *self, gconstpointer device)
{
  accept_run (self, -1);
  LbBox erased = { 55, 30, 0, 15, 30, 1 };
  paint (self->problem.strokes, erased, LB_LABEL_BACKGROUND);
  g_autoptr (LbSnapshot) snapshot = evolve (self);
  g_assert_cmpint (count (snapshot->labels, lb_box_grow (erased, -1, EXTENT), 1), ==, 0);
  g_assert_true (fills (snapshot, (LbBox){ 12, 17, 0, 40, 56, 1 }, 1));
}

static LbSnapshot *
advance (Fixture *self, LbSolver *solver, int steps)
{
  LbModelClass *klass = LB_MODEL_GET_CLASS (self->model);
  gint64 end = solver->steps + steps;
  while (solver->steps < end && !solver->done)
    g_assert_true (klass->advance (solver, (int) (end - solver->steps), NULL));

  LbSnapshot *snapshot = lb_snapshot_new ();
  g_assert_true (klass->snapshot (solver, snapshot, NULL));
  assert_labels_match_phi (snapshot);
  return snapshot;
}

static void
test_settings_act_at_once (Fixture *self, gconstpointer device)
{
  LbModelClass *klass = LB_MODEL_GET_CLASS (self->model);
  paint (self->problem.strokes, (LbBox){ 150, 40, 0, 9, 9, 1 }, 2);
  LbSolver *solver = klass->start (self->model, self->model, self->job, &self->problem, NULL);
  g_autoptr (LbSnapshot) grown = advance (self, solver, 61);

  g_object_set (self->model, "alpha", -3.0, NULL);
  g_assert_true (klass->retune (solver, self->model, NULL));
  g_autoptr (LbSnapshot) shrunk = advance (self, solver, 9);
  g_assert_cmpint (count (shrunk->labels, right_room, 2), <, count (grown->labels, right_room, 2));
  g_assert_cmpint (count (shrunk->labels, right_room, 2), >, 200);

  g_object_set (self->model, "alpha", 3.0, "sigma", 0.8, "c0", 2.5, "exact", TRUE, NULL);
  g_assert_true (klass->retune (solver, self->model, NULL));
  g_autoptr (LbSnapshot) rested = advance (self, solver, 5000);
  g_assert_true (solver->done);
  g_assert_true (fills (rested, left_room, 1) && fills (rested, right_room, 2));
  g_assert_cmpfloat_with_epsilon (lb_tile_map_get (rested->phi, 100, 0, 0).value, -2.5, 0.05);
  klass->free (solver);
}

static void
test_shared_snapshot (Fixture *self, gconstpointer device)
{
  LbModelClass *klass = LB_MODEL_GET_CLASS (self->model);
  LbSolver *solver = klass->start (self->model, self->model, self->job, &self->problem, NULL);
  g_autoptr (LbSnapshot) snapshot = advance (self, solver, 21);
  g_assert_cmpint (klass->share (solver, snapshot), ==, device != lb_device_get_cpu ());
  if (snapshot->device_phi != NULL)
    {
      gsize size = lb_extent_count (EXTENT) * sizeof (float);
      g_autofree float *shared = g_malloc (size);
      g_autofree float *wanted = g_malloc (size);
      lb_queue_read (lb_job_get_queue (self->job), snapshot->device_phi, 0, shared, size);
      g_assert_true (lb_job_wait (self->job, NULL));
      lb_tile_map_read (snapshot->phi, lb_box_whole (EXTENT), wanted);
      g_assert_cmpmem (shared, size, wanted, size);
    }
  klass->free (solver);
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*run) (Fixture *self, gconstpointer device);
  } tests[] = {
    { "new-object-leaves-others", test_new_object_leaves_others },
    { "later-stroke-continues", test_later_stroke_continues },
    { "background-stroke-holds", test_background_stroke_holds },
    { "settings-act-at-once", test_settings_act_at_once },
    { "shared-frame", test_shared_snapshot },
  };

  g_test_init (&argc, &argv, NULL);
  g_autoptr (GPtrArray) devices = lb_device_list ();
  for (guint d = 0; d < devices->len; d++)
    for (gsize i = 0; i < G_N_ELEMENTS (tests); i++)
      {
        g_autofree char *path =
            g_strdup_printf ("/drlse/%s/%s", lb_device_get_id (devices->pdata[d]), tests[i].name);
        g_test_add (path, Fixture, devices->pdata[d], set_up, tests[i].run, tear_down);
      }
  /* Its strokes only start the contour. It looks for a cancel every 64 steps at least. */
  g_test_add_data_func ("/drlse/random-runs", &(RandomRuns){ "drlse", FALSE, 66 },
                        test_random_runs);
  return g_test_run ();
}
