/* Puts finding within reach of tests/find/finding.py, and collects the rankers' lessons. */
#include "analysis/assignment.h"
#include "analysis/find/find.h"
#include "analysis/find/rankers.h"
#include "analysis/linking/linker.h"
#include "core/labels.h"

/* Its arrays hold, for each ranker, rows of the inputs and then the best IoU with a true object. */
static struct
{
  GMutex mutex;
  const gint32 *truth; /* negative where it is not known */
  const gint64 *areas;
  LbExtent extent;
  GArray *rows[LB_N_RANKERS];
} lessons;

static float
measure_iou (const LbRegion *region, LbExtent grid)
{
  LbExtent image = lessons.extent;
  gint32 leader = 0;
  double lead = 0, common = 0, known = 0;
  /* Boyer and Moore's vote finds the object that holds most of the region, if there is one. */
  for (int pass = 0; pass < 2; pass++)
    for (guint r = 0; r < region->runs->len; r++)
      {
        LbRun run = lb_region_runs (region)[r];
        gsize row = (gsize) ((run.z + 0.5) * image.depth / grid.depth) * image.height
                    + (gsize) ((run.y + 0.5) * image.height / grid.height);
        for (int x = run.x; x < run.x + run.length; x++)
          {
            gint32 label =
                lessons
                    .truth[row * image.width + (2 * (gsize) x + 1) * image.width / grid.width / 2];
            if (pass == 1)
              known += label >= 0, common += label == leader;
            else if (label > 0 && lead == 0)
              leader = label, lead = 1;
            else if (label > 0)
              lead += label == leader ? 1 : -1;
          }
      }
  if (2 * known < (double) region->pixels)
    return NAN;
  double area = (double) lessons.areas[leader] * (double) lb_extent_count (grid)
                / (double) lb_extent_count (image);
  return leader == 0 ? 0 : (float) (common / (known + area - common));
}

static void
observe (LbRanker ranker, const LbRegion *region, LbExtent extent, const float *inputs)
{
  float iou = measure_iou (region, extent);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lessons.mutex);
  g_array_append_vals (lessons.rows[ranker], inputs,
                       ranker == LB_RANKER_NETWORK ? LB_NETWORK_RANKER_INPUTS : LB_RANKER_INPUTS);
  g_array_append_val (lessons.rows[ranker], iou);
}

LB_PUBLIC LbRankers *lb_probe_rankers (void);
LB_PUBLIC GArray **lb_probe_start_lessons (const gint32 *truth, const gint64 *areas,
                                           LbImage *image);

/* A copy of the built-in ones, to change. */
LbRankers *
lb_probe_rankers (void)
{
  static LbRankers rankers;
  if (rankers.observe == NULL)
    rankers = lb_fitted_rankers, rankers.observe = observe;
  return &rankers;
}

GArray **
lb_probe_start_lessons (const gint32 *truth, const gint64 *areas, LbImage *image)
{
  lessons.truth = truth, lessons.areas = areas, lessons.extent = image->info.extent;
  for (int r = 0; r < LB_N_RANKERS; r++)
    lessons.rows[r] = lessons.rows[r] ? g_array_set_size (lessons.rows[r], 0)
                                      : g_array_new (FALSE, FALSE, sizeof (float));
  return lessons.rows;
}

/* clang-format off */
#define FUNCTIONS(X) \
  X (lb_finder_learn) X (lb_finder_find) X (lb_finder_unref) X (lb_finder_to_json) \
  X (lb_finder_from_json) X (lb_proposals_count_alike) X (lb_proposals_accept) \
  X (lb_proposals_free) X (lb_perceptron_train) X (lb_labels_from_image) X (lb_labels_to_image) \
  X (lb_tile_map_unref) X (lb_network_open) X (lb_assign) X (lb_linker_new) X (lb_linker_add) \
  X (lb_linker_can_take) X (lb_linker_take) X (lb_linker_free) X (lb_linked_free)

/* clang-format on */

#define EXPORT(name) LB_PUBLIC __typeof__ (name) *const probe_find_##name = name;
FUNCTIONS (EXPORT)
