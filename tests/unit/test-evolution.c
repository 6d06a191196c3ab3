/* The evolution driver, with a model that paints one more pixel of a row at each step. */
#include "ops/evolution.h"

#define WIDTH 100

G_DECLARE_FINAL_TYPE (Crawl, crawl, TEST, CRAWL, LbModel)

struct _Crawl
{
  LbModel parent_instance;
  int label;
  int meddling_step; /* unless 0, the label is changed while this step is being taken */
  double pace;       /* that its solver asks for */
  int steps_offered; /* to its last advance */
};

G_DEFINE_FINAL_TYPE (Crawl, crawl, LB_TYPE_MODEL)

typedef struct
{
  LbSolver base;
  Crawl *settings;
  LbTileMap *phi, *labels;
  Crawl *model;
} Crawler;

static LbSolver *
crawl_start (LbModel *self, LbModel *settings, LbJob *job, const LbProblem *problem, GError **error)
{
  LbExtent extent = problem->image->info.extent;
  Crawler crawler = { { .pace = TEST_CRAWL (self)->pace },
                      TEST_CRAWL (settings),
                      lb_tile_map_new (extent, (LbCell){ .value = -1 }),
                      lb_tile_map_new_labels (extent),
                      TEST_CRAWL (self) };
  return g_memdup2 (&crawler, sizeof crawler);
}

static gboolean
crawl_advance (LbSolver *solver, int max_steps, GError **error)
{
  Crawler *self = (Crawler *) solver;
  lb_tile_map_set (self->phi, (int) solver->steps, 0, 0, (LbCell){ .value = 1 });
  lb_tile_map_set (self->labels, (int) solver->steps, 0, 0, (LbCell){ self->settings->label });
  self->model->steps_offered = max_steps;
  solver->done = ++solver->steps == WIDTH;
  if (solver->steps == self->model->meddling_step)
    g_object_set (self->model, "label", 2, NULL);
  return TRUE;
}

static gboolean
crawl_retune (LbSolver *solver, LbModel *settings, GError **error)
{
  ((Crawler *) solver)->settings = TEST_CRAWL (settings);
  return TRUE;
}

static gboolean
crawl_snapshot (LbSolver *solver, LbSnapshot *snapshot, GError **error)
{
  snapshot->phi = lb_tile_map_copy (((Crawler *) solver)->phi);
  snapshot->labels = lb_tile_map_copy (((Crawler *) solver)->labels);
  return TRUE;
}

static void
crawl_free (LbSolver *solver)
{
  lb_tile_map_unref (((Crawler *) solver)->phi);
  lb_tile_map_unref (((Crawler *) solver)->labels);
  g_free (solver);
}

static void
crawl_class_init (CrawlClass *klass)
{
  LbModelClass *model = LB_MODEL_CLASS (klass);
  model->start = crawl_start;
  model->advance = crawl_advance;
  model->retune = crawl_retune;
  model->snapshot = crawl_snapshot;
  model->free = crawl_free;
  lb_operation_class_add (klass, offsetof (Crawl, label),
                          g_param_spec_int ("label", NULL, NULL, 1, 9, 1, LB_PARAM_FLAGS));
}

static void
crawl_init (Crawl *self)
{
}

typedef struct
{
  LbModel *model;
  LbProblem problem;
  LbEvolution *evolution;
  LbJob *job;
  gboolean has_ended;
  LbSnapshot *result;
  GError *error;
} Fixture;

static void
set_up (Fixture *f, gconstpointer unused)
{
  LbImageInfo info = lb_image_info ((LbExtent){ WIDTH, 1, 1 }, 1, LB_SAMPLE_UINT8);
  gpointer samples;
  f->problem.image = lb_image_alloc (&info, &samples, NULL);
  f->problem.strokes = lb_tile_map_new_labels (info.extent);
  lb_tile_map_set (f->problem.strokes, 0, 0, 0, (LbCell){ 1 });
  f->model = g_object_new (crawl_get_type (), NULL);
  f->job = lb_job_new (lb_device_get_cpu ());
}

static void
tear_down (Fixture *f, gconstpointer unused)
{
  g_object_unref (f->model);
  g_object_unref (f->job);
  lb_problem_clear (&f->problem);
  lb_evolution_unref (f->evolution);
  g_clear_pointer (&f->result, lb_snapshot_unref);
  g_clear_error (&f->error);
}

static gpointer
evolve (LbJob *job, gpointer evolution, GError **error)
{
  return lb_evolution_run (evolution, job, error);
}

static void
on_ended (GObject *job, GAsyncResult *result, gpointer data)
{
  Fixture *f = data;
  f->result = lb_job_finish (f->job, result, &f->error);
  f->has_ended = TRUE;
}

static void
await_step (Fixture *f, int steps)
{
  for (;; g_main_context_iteration (NULL, TRUE))
    {
      g_autoptr (LbSnapshot) snapshot = lb_evolution_take_snapshot (f->evolution);
      if (snapshot != NULL && snapshot->steps == steps)
        return;
      g_assert_false (f->has_ended);
    }
}

static void
start_paused (Fixture *f)
{
  f->evolution = lb_evolution_new (f->model, &f->problem);
  lb_evolution_set_delivery (f->evolution, LB_SNAPSHOTS_ON_HOST);
  lb_evolution_set_paused (f->evolution, TRUE);
  lb_job_start (f->job, evolve, f->evolution, NULL, (GDestroyNotify) lb_snapshot_unref, on_ended,
                f);
  await_step (f, 0);
}

static void
await_end (Fixture *f)
{
  while (!f->has_ended)
    g_main_context_iteration (NULL, TRUE);
}

static LbLabel
label_at (Fixture *f, int x)
{
  LbLabel label = lb_tile_map_get (f->result->labels, x, 0, 0).label;
  g_assert_cmpint (lb_tile_map_get (f->result->phi, x, 0, 0).value > 0, ==, label != 0);
  return label;
}

static void
test_step_and_retune (Fixture *f, gconstpointer unused)
{
  start_paused (f);
  lb_evolution_step (f->evolution);
  await_step (f, 1);
  g_object_set (f->model, "label", 4, NULL);
  lb_evolution_set_paused (f->evolution, FALSE);
  await_end (f);
  g_assert_true (f->result->is_final);
  g_assert_cmpuint (label_at (f, 0), ==, 1);
  g_assert_cmpuint (label_at (f, 1), ==, 4);
  g_assert_cmpuint (label_at (f, WIDTH - 1), ==, 4);
}

static void
test_stop_keeps_the_contour (Fixture *f, gconstpointer unused)
{
  start_paused (f);
  lb_evolution_step (f->evolution);
  await_step (f, 1);
  lb_evolution_stop (f->evolution);
  await_end (f);
  g_assert_cmpuint (label_at (f, 0), ==, 1);
  g_assert_cmpuint (label_at (f, 1), ==, 0);
}

static void
test_cancel_while_paused (Fixture *f, gconstpointer unused)
{
  start_paused (f);
  lb_job_cancel (f->job);
  await_end (f);
  g_assert_error (f->error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_ending_all_jobs (Fixture *f, gconstpointer unused)
{
  start_paused (f);
  g_assert_true (lb_job_end_all (G_TIME_SPAN_MINUTE));
  g_assert_true (lb_job_end_all (0));
  await_end (f);
  g_assert_error (f->error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_locks_and_region (Fixture *f, gconstpointer unused)
{
  f->problem.accepted = lb_tile_map_new_labels (f->problem.image->info.extent);
  lb_tile_map_set (f->problem.accepted, 5, 0, 0, (LbCell){ 2 });
  lb_tile_map_set (f->problem.accepted, 6, 0, 0, (LbCell){ 3 });
  f->problem.locked =
      g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (LbLabel)), &(LbLabel){ 2 }, 1);
  f->problem.region = (LbBox){ 0, 0, 0, 70, 1, 1 };
  f->evolution = lb_evolution_new (f->model, &f->problem);
  f->result = lb_evolution_run (f->evolution, f->job, NULL);
  g_assert_cmpuint (label_at (f, 5), ==, 2);
  g_assert_cmpuint (label_at (f, 6), ==, 1);
  g_assert_cmpuint (label_at (f, 69), ==, 1);
  g_assert_cmpuint (label_at (f, 70), ==, 0);
}

static void
test_snapshot_tells_a_missed_change (Fixture *f, gconstpointer unused)
{
  f->evolution = lb_evolution_new (f->model, &f->problem);
  for (int step = WIDTH - 1; step <= WIDTH; step++)
    {
      TEST_CRAWL (f->model)->meddling_step = step;
      g_autoptr (LbSnapshot) snapshot = lb_evolution_run (f->evolution, f->job, NULL);
      g_assert_cmpint (snapshot->settings_changes != LB_OPERATION (f->model)->changes, ==,
                       step == WIDTH);
    }
}

static void
test_own_pace_needs_a_screen_that_keeps_up (Fixture *f, gconstpointer unused)
{
  TEST_CRAWL (f->model)->pace = 1000;
  f->evolution = lb_evolution_new (f->model, &f->problem);
  lb_evolution_set_delivery (f->evolution, LB_SNAPSHOTS_ON_HOST);
  lb_snapshot_unref (lb_evolution_run (f->evolution, f->job, NULL));
  g_assert_cmpint (TEST_CRAWL (f->model)->steps_offered, ==, G_MAXINT);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/evolution/step-and-retune", Fixture, NULL, set_up, test_step_and_retune, tear_down);
  g_test_add ("/evolution/stop", Fixture, NULL, set_up, test_stop_keeps_the_contour, tear_down);
  g_test_add ("/evolution/cancel", Fixture, NULL, set_up, test_cancel_while_paused, tear_down);
  g_test_add ("/evolution/end-all", Fixture, NULL, set_up, test_ending_all_jobs, tear_down);
  g_test_add ("/evolution/confine", Fixture, NULL, set_up, test_locks_and_region, tear_down);
  g_test_add ("/evolution/frame-tells-a-missed-change", Fixture, NULL, set_up,
              test_snapshot_tells_a_missed_change, tear_down);
  g_test_add ("/evolution/own-pace", Fixture, NULL, set_up,
              test_own_pace_needs_a_screen_that_keeps_up, tear_down);
  return g_test_run ();
}
