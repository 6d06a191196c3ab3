#include "analysis/summary.h"

static void
test_summary (void)
{
  LbSummary summary = lb_summarize ((double[]){ 9, NAN, 1, 4, INFINITY, 2 }, 6);
  g_assert_cmpuint (summary.count, ==, 4);
  g_assert_cmpfloat (summary.mean, ==, 4);
  g_assert_cmpfloat (summary.median, ==, 3);
  g_assert_cmpfloat_with_epsilon (summary.deviation, sqrt (38.0 / 3), 1e-12);
  g_assert_cmpfloat_with_epsilon (summary.tenth, 1.3, 1e-12);
  g_assert_cmpfloat_with_epsilon (summary.ninetieth, 7.5, 1e-12);
  g_assert_true (isnan (lb_summarize ((double[]){ 5 }, 1).deviation));
  g_assert_true (isnan (lb_summarize (NULL, 0).mean));
}

static void
test_steps_cover_any_range (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  for (int i = 0; i < 20000; i++)
    {
      double low =
          g_rand_int_range (random, -3, 4) * pow (10, g_rand_double_range (random, -30, 30));
      double high =
          low + g_rand_int_range (random, 0, 3) * pow (10, g_rand_double_range (random, -30, 30));
      LbSteps steps = lb_choose_steps (low, high, 10, i % 2);
      g_assert_cmpint (steps.count, >, 0);
      g_assert_cmpint (steps.count, <=, 20);
      g_assert_cmpint (lb_steps_find (steps, low), <=, 1);
      g_assert_cmpint (lb_steps_find (steps, high), ==, steps.count - 1);
    }
}

static void
test_an_edge_belongs_to_the_step_above (void)
{
  LbSteps steps = lb_choose_steps (0.1, 1, 9, 0);
  g_assert_cmpint (lb_steps_find (steps, 0.3), ==, 2);
  g_assert_cmpint (lb_steps_find (steps, 0.2999), ==, 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/summary/values", test_summary);
  g_test_add_func ("/summary/steps-cover-any-range", test_steps_cover_any_range);
  g_test_add_func ("/summary/edge", test_an_edge_belongs_to_the_step_above);
  return g_test_run ();
}
