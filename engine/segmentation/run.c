#include "segmentation/run.h"

#include "analysis/maps.h"
#include "analysis/pixel-counts.h"
#include "ops/job-network.h"
#include "segmentation/tracking.h"

struct _LbModelRun
{
  int index, channel;
  LbTimePoint *time_point;
  LbImage *image;           /* with all its channels; NULL where it is missing */
  LbImage *neighbour_image; /* when tracking, what the first contour was found on */
  LbLabeledImage origin;    /* and where the user last marked it; no image if that is the same */
  LbImage *input;           /* what the model sees, once that has been picked out */
  GObject *cache;           /* shared with the runs that share the input */
  LbModel *model;
  LbProblem problem;
  LbEvolution *evolution;
  char *network; /* its name, once the run has ended with its help */
};

static gboolean
is_same_picture (const LbImage *a, const LbImage *b)
{
  if (a == NULL || b == NULL)
    return a == b;

  const double *first = a->info.geometry.spacing, *second = b->info.geometry.spacing;
  return a->data == b->data && lb_extent_equal (a->info.extent, b->info.extent)
         && first[0] == second[0] && first[1] == second[1] && first[2] == second[2];
}

static void
look_back (LbModelRun *self, const LbSegmentation *segmentation)
{
  int way = self->time_point->follows, neighbour = self->index + way, origin = neighbour;

  while (segmentation->time_points[origin]->follows == way
         && lb_map_is_blank (segmentation->time_points[origin]->maps[LB_MAP_STROKES]))
    origin += way;
  self->neighbour_image = lb_segmentation_working_image (segmentation, neighbour);
  self->origin.labels = lb_tile_map_ref (segmentation->time_points[origin]->maps[LB_MAP_LABELS]);
  if (origin != neighbour)
    self->origin.image = lb_segmentation_working_image (segmentation, origin);
}

LbModelRun *
lb_model_run_new (const LbSegmentation *segmentation, int time_point, LbModel *model,
                  const LbModelRun *earlier)
{
  LbModelRun *self = g_new (LbModelRun, 1);
  *self = (LbModelRun){ time_point, segmentation->settings.channel,
                        lb_time_point_ref (segmentation->time_points[time_point]),
                        lb_segmentation_working_image (segmentation, time_point),
                        .model = g_object_ref (model) };
  if (earlier != NULL && earlier->input != NULL && earlier->channel == self->channel
      && is_same_picture (earlier->image, self->image))
    self->input = lb_image_ref (earlier->input);
  self->cache =
      self->input != NULL ? g_object_ref (earlier->cache) : g_object_new (G_TYPE_OBJECT, NULL);
  if (self->time_point->pending == LB_PENDING_RERUN && self->time_point->follows != 0)
    look_back (self, segmentation);

  g_autoptr (GArray) locked = lb_segmentation_list_locked (segmentation, FALSE);
  if (lb_time_point_make_problem (self->time_point, locked, &self->problem))
    self->evolution = lb_evolution_new (model, NULL);
  return self;
}

void
lb_model_run_free (LbModelRun *self)
{
  lb_time_point_unref (self->time_point);
  g_clear_pointer (&self->image, lb_image_unref);
  g_clear_pointer (&self->neighbour_image, lb_image_unref);
  g_clear_pointer (&self->origin.image, lb_image_unref);
  g_clear_pointer (&self->origin.labels, lb_tile_map_unref);
  g_clear_pointer (&self->input, lb_image_unref);
  g_clear_pointer (&self->evolution, lb_evolution_unref);
  lb_problem_clear (&self->problem);
  g_object_unref (self->cache);
  g_object_unref (self->model);
  g_free (self->network);
  g_free (self);
}

LbEvolution *
lb_model_run_get_evolution (const LbModelRun *self)
{
  return self->evolution;
}

int
lb_model_run_get_time_point (const LbModelRun *self)
{
  return self->index;
}

gboolean
lb_model_run_is_current (const LbModelRun *self, const LbSegmentation *segmentation, int channel)
{
  if (self->index >= segmentation->n_time_points
      || self->time_point != segmentation->time_points[self->index] || self->channel != channel)
    return FALSE;

  g_autoptr (LbImage) image = lb_segmentation_working_image (segmentation, self->index);
  g_autoptr (GArray) locked = lb_segmentation_list_locked (segmentation, FALSE);
  return is_same_picture (self->image, image)
         && lb_label_lists_equal (self->problem.locked, locked);
}

static gboolean
prepare (LbModelRun *self, LbProblem *problem, LbJob *job, GError **error)
{
  if (self->image == NULL)
    return lb_fail_without_source (error);
  if (self->input == NULL && !(self->input = lb_pick_channel (self->image, self->channel, error)))
    return FALSE;

  LbProblem whole = self->problem;
  whole.image = self->input;
  whole.cache = self->cache;
  lb_problem_copy (&whole, problem);
  if (self->neighbour_image == NULL)
    return TRUE;

  g_autoptr (LbImage) neighbour = lb_pick_channel (self->neighbour_image, self->channel, error);
  if (neighbour == NULL)
    return FALSE;

  g_autoptr (LbImage) origin = self->origin.image
                                   ? lb_pick_channel (self->origin.image, self->channel, error)
                                   : lb_image_ref (neighbour);
  return origin != NULL
         && lb_tracking_guide (self->model, problem, neighbour,
                               &(LbLabeledImage){ origin, self->origin.labels }, job, error);
}

static void
warn_of_vanished (const LbModelRun *self, const LbTileMap *labels, LbJob *job)
{
  g_autoptr (LbPixelCounts) counts = lb_pixel_counts_new ();
  g_autoptr (GHashTable) marked = g_hash_table_new (NULL, NULL);
  const LbTileMap *maps[] = { self->problem.strokes, self->problem.start };
  guint n_vanished = 0;
  lb_pixel_counts_update (counts, labels);
  for (gsize m = 0; m < G_N_ELEMENTS (maps) && maps[m] != NULL; m++)
    {
      g_autoptr (GArray) objects = lb_map_list_objects (maps[m]);
      for (guint i = 0; i < objects->len; i++)
        {
          LbLabel label = g_array_index (objects, LbLabel, i);
          n_vanished += g_hash_table_add (marked, GUINT_TO_POINTER (label))
                        && lb_pixel_counts_get (counts, label) == 0;
        }
    }
  if (n_vanished > 0)
    lb_job_warn (
        job,
        ngettext (
            "The contour of %u object vanished, of %u that were marked. Paint more of it.",
            "The contours of %u objects vanished, of %u that were marked. Paint more of them.",
            n_vanished),
        n_vanished, g_hash_table_size (marked));
}

LbSnapshot *
lb_model_run_execute (LbModelRun *self, LbJob *job, GError **error)
{
  g_assert (self->evolution != NULL);

  LbMemoryMark mark = lb_memory_mark ();
  g_auto (LbProblem) problem = { 0 };
  if (!prepare (self, &problem, job, error) || !lb_memory_check_since (mark, error))
    return NULL;

  lb_evolution_set_problem (self->evolution, &problem);
  LbSnapshot *result = lb_evolution_run (self->evolution, job, error);
  if (result != NULL)
    warn_of_vanished (self, result->labels, job);
  g_atomic_pointer_set (&self->network, g_strdup (lb_job_get_network_name (job)));
  return result;
}

void
lb_model_run_accept (const LbModelRun *self, const LbSnapshot *result, LbSegmentation *segmentation)
{
  g_assert (segmentation->time_points[self->index] == self->time_point);

  LbTimePoint *time_point = lb_segmentation_edit_time_point (segmentation, self->index);
  lb_segmentation_note_network (segmentation, g_atomic_pointer_get ((char **) &self->network));
  if (result != NULL)
    lb_time_point_accept (time_point, result->labels, result->phi);
  else
    {
      g_autoptr (LbTileMap) none = lb_tile_map_new_labels (segmentation->extent);
      lb_time_point_accept (time_point, self->problem.accepted ? self->problem.accepted : none,
                            self->problem.accepted_phi);
    }
}
