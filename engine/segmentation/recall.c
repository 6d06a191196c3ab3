#include "segmentation/recall.h"

#include "analysis/maps.h"
#include "analysis/region.h"
#include "network/memory-bank.h"
#include "ops/auto/view.h"
#include "ops/job-network.h"

/* Each costs an encoding for every time point. */
#define MOST_OBJECTS 3

typedef struct
{
  LbNetwork *network;
  LbMemoryBank *bank;
  LbJob *job;
  LbLabel label;
} Recall;

static const LbRegion *
find_region (GPtrArray *regions, LbLabel label)
{
  for (guint i = 0; i < regions->len; i++)
    if (((const LbRegion *) regions->pdata[i])->label == label)
      return regions->pdata[i];
  return NULL;
}

/* With room for the object to move or stretch. */
static LbAutoView *
look_at (const Recall *self, const LbImage *image, LbBox object, GError **error)
{
  LbAutoClipping clipping[LB_MAX_CHANNELS];
  LbAutoViewer viewer = { self->network, image, clipping, lb_job_get_cancellable (self->job), 1 };
  LbBox room = { .width = MAX (object.width, object.height) * 5 / 4, 1, 1 };

  lb_auto_find_clipping (image, clipping);
  return lb_auto_view_new (
      &viewer, lb_auto_place_view (image->info.extent, object, lb_auto_view_side (&viewer, room)),
      error);
}

static gboolean
remember (const Recall *self, const LbLabeledImage *sighting, LbBox object, gboolean is_origin,
          GError **error)
{
  g_autoptr (LbAutoView) view = look_at (self, sighting->image, object, error);
  if (view == NULL)
    return FALSE;

  int width = view->shown.width, height = view->shown.height;
  g_autofree float *mask = lb_try_new (float, (gsize) width *height, error);
  if (mask == NULL)
    return FALSE;

  for (int i = 0; i < width * height; i++)
    {
      int u = i % width, v = i / width;
      int x = view->box.x + (int) ((u + 0.5) * view->box.width / width),
          y = view->box.y + (int) ((v + 0.5) * view->box.height / height);
      mask[i] = lb_tile_map_get (sighting->labels, x, y, 0).label == self->label;
    }
  return (is_origin ? lb_memory_bank_add_mask : lb_memory_bank_add_answer) (
      self->bank, view->encoding, mask, lb_job_get_cancellable (self->job), error);
}

static gboolean
redraw (const Recall *self, LbLabeledImage *next, LbBox guess, gboolean *is_seen, GError **error)
{
  int best;
  g_autoptr (LbAutoView) view = look_at (self, next->image, guess, error);
  g_autofree LbPrediction *found =
      view ? lb_memory_bank_follow (self->bank, view->encoding, &best,
                                    lb_job_get_cancellable (self->job), error)
           : NULL;
  gsize count = found ? lb_extent_count (lb_box_extent (view->box)) : 0, inside = 0;
  g_autofree float *logits = found ? lb_try_new (float, count, error) : NULL;
  if (logits == NULL)
    return FALSE;

  LbBox box = view->box;
  lb_prediction_stretch (found, best, logits, box.width, box.height);
  for (gsize i = 0; i < count; i++)
    inside += logits[i] > 0;
  *is_seen = found->object_score > 0 && inside > 0;
  if (!*is_seen)
    return TRUE;

  lb_map_replace_one (next->labels, self->label, 0);
  for (gsize i = 0; i < count; i++)
    if (logits[i] > 0)
      lb_tile_map_set (next->labels, box.x + (int) (i % box.width), box.y + (int) (i / box.width),
                       0, (LbCell){ self->label });
  return TRUE;
}

static gboolean
recall_all (const LbLabeledImage *origin, const LbLabeledImage *last, LbLabeledImage *next,
            gboolean *is_redrawn, LbJob *job, GError **error)
{
  g_autoptr (LbNetwork) network = NULL;
  lb_job_expect_views (job, MOST_OBJECTS);
  if (!lb_job_open_network (job, &network, error))
    return FALSE;
  if (network == NULL)
    return TRUE;

  g_autoptr (GPtrArray) firsts = lb_regions_from_labels (origin->labels);
  g_autoptr (GPtrArray) lasts = lb_regions_from_labels (last->labels);
  g_autoptr (GPtrArray) guesses = lb_regions_from_labels (next->labels);
  guint n_seen = 0;
  for (guint i = 0; i < lasts->len; i++)
    {
      const LbRegion *latest = lasts->pdata[i], *first = find_region (firsts, latest->label),
                     *guess = find_region (guesses, latest->label);
      g_autoptr (LbMemoryBank) bank = lb_memory_bank_new (network, 1, error);
      Recall self = { network, bank, job, latest->label };
      gboolean has_origin = first != NULL && origin->image != last->image, is_seen = FALSE;

      if (bank == NULL || (has_origin && !remember (&self, origin, first->box, TRUE, error))
          || !remember (&self, last, latest->box, !has_origin, error)
          || !redraw (&self, next, (guess ? guess : latest)->box, &is_seen, error))
        return FALSE;
      n_seen += is_seen;
    }
  *is_redrawn = n_seen == lasts->len;
  return TRUE;
}

gboolean
lb_recall_objects (const LbLabeledImage *origin, const LbLabeledImage *last, LbLabeledImage *next,
                   gboolean *is_redrawn, LbJob *job, GError **error)
{
  g_autoptr (GArray) objects = lb_map_list_objects (last->labels);
  GError *cause = NULL;

  *is_redrawn = FALSE;
  return objects->len > MOST_OBJECTS || next->image->info.extent.depth > 1
         || recall_all (origin, last, next, is_redrawn, job, &cause)
         || lb_job_do_without_network (job, cause, error);
}
