#include "segmentation/solve.h"

#include "analysis/maps.h"
#include "core/labels.h"
#include "segmentation/run.h"

int
lb_segmentation_find_marked (const LbSegmentation *self)
{
  for (int t = self->settings.time_point; t < self->n_time_points; t++)
    if (lb_time_point_marks_object (self->time_points[t])
        || !lb_map_is_blank (lb_segmentation_labels_at (self, t)))
      return t;
  return -1;
}

/* Numbers that only served to mark the strokes are no objects. */
static void
unlist_spent (LbSegmentation *self, const LbTileMap *strokes, LbLabel last)
{
  g_autoptr (GArray) numbers = lb_map_list_objects (strokes);
  for (guint i = numbers->len; self->n_time_points == 1 && i-- > 0;)
    if (g_array_index (numbers, LbLabel, i) > last)
      lb_object_list_remove (self->objects, g_array_index (numbers, LbLabel, i));
}

static void
split (LbSegmentation *self)
{
  LbTimePoint *time_point = lb_segmentation_edit_time_point (self, self->settings.time_point);
  LbMap map = lb_labels_max (time_point->maps[LB_MAP_STROKES]) > 0 ? LB_MAP_STROKES : LB_MAP_START;
  LbLabel last = lb_labels_max (time_point->maps[LB_MAP_LABELS]);
  g_autoptr (LbTileMap) pieces = lb_labels_split (time_point->maps[map]);
  lb_map_shift_labels (pieces, last);
  unlist_spent (self, time_point->maps[map], last);
  lb_time_point_set (time_point, map, pieces);
  lb_segmentation_list_objects (self, pieces);
  lb_segmentation_list_objects (self, time_point->maps[LB_MAP_START]);
}

/* Where a track was split or divides, no neighbour hands on those that begin in its place. */
static void
add_successors (LbTileMap *labels, const LbTileMap *present)
{
  g_autoptr (GArray) going_on = lb_map_list_objects (labels);
  g_autoptr (LbTileMap) successors = lb_tile_map_copy (present);
  if (going_on->len > 0)
    lb_map_replace (successors, going_on, 0);
  lb_map_overlay (labels, successors, NULL);
}

void
lb_segmentation_follow (LbSegmentation *self, int time_point, int neighbour)
{
  g_assert (ABS (neighbour - time_point) == 1);
  g_autoptr (GArray) ended = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  for (guint i = 0; neighbour < time_point && i < self->objects->len; i++)
    if (g_array_index (self->objects, LbObjectInfo, i).end == time_point)
      g_array_append_val (ended, g_array_index (self->objects, LbObjectInfo, i).label);

  g_autoptr (LbTileMap) labels = lb_tile_map_copy (lb_segmentation_labels_at (self, neighbour));
  if (ended->len > 0)
    {
      add_successors (labels, lb_segmentation_labels_at (self, time_point));
      lb_map_replace (labels, ended, 0);
    }
  lb_time_point_follow (lb_segmentation_edit_time_point (self, time_point), labels,
                        neighbour - time_point);
}

gboolean
lb_segmentation_ask_rerun (LbSegmentation *self, int time_point, gboolean insists)
{
  g_autoptr (GArray) locked = lb_segmentation_list_locked (self, FALSE);
  LbTimePoint *edited = lb_segmentation_edit_time_point (self, time_point);
  if (insists && !lb_time_point_can_rerun (edited))
    lb_time_point_forget_edits (edited, locked);
  if (edited->pending != LB_PENDING_NOTHING || !lb_time_point_can_rerun (edited))
    return FALSE;

  edited->pending = LB_PENDING_RERUN;
  return TRUE;
}

static gboolean
solve_at (LbSegmentation *self, int time_point, LbModel *model, LbSolving *solving, LbJob *job,
          GError **error)
{
  g_autoptr (LbModelRun) run = lb_model_run_new (self, time_point, model, NULL);
  g_autoptr (LbSnapshot) result = NULL;
  if (lb_model_run_get_evolution (run) != NULL
      && (result = lb_model_run_execute (run, job, error)) == NULL)
    return FALSE;

  lb_model_run_accept (run, result, self);
  solving->steps += result ? result->steps : 0;
  solving->seconds += result ? result->seconds : 0;
  if (solving->drops_phi)
    lb_time_point_drop_phi (self->time_points[time_point]);
  if (solving->tracks)
    lb_segmentation_shelve (self, time_point);
  return lb_job_check (job, error);
}

static LbModel *
make_model (const LbSegmentation *self)
{
  LbOperation *chosen = self->settings.model;
  return LB_MODEL (chosen ? lb_operation_copy (chosen) : lb_operation_new ("auto", NULL));
}

gboolean
lb_segmentation_solve_pending (LbSegmentation *self, int time_point, LbJob *job, GError **error)
{
  g_autoptr (LbModel) model = make_model (self);
  return solve_at (self, time_point, model, &(LbSolving){ 0 }, job, error);
}

static gboolean
solve_outwards (LbSegmentation *self, LbModel *model, LbSolving *solving, LbJob *job,
                GError **error)
{
  int first = self->settings.time_point;
  if (!solve_at (self, first, model, solving, job, error))
    return FALSE;

  for (int step = 1; solving->tracks && step >= -1; step -= 2)
    for (int t = first + step; t >= 0 && t < self->n_time_points; t += step)
      {
        lb_segmentation_follow (self, t, t - step);
        if (!solve_at (self, t, model, solving, job, error))
          return FALSE;
      }
  return TRUE;
}

gboolean
lb_segmentation_solve_full (LbSegmentation *self, LbSolving *solving, LbJob *job, GError **error)
{
  int marked = lb_segmentation_find_marked (self);
  if (marked < 0 || (marked != self->settings.time_point && !solving->tracks))
    return lb_fail_without_object (error);

  LbMemoryMark mark = lb_memory_mark ();
  g_autoptr (LbModel) model = make_model (self);
  g_autoptr (LbSegmentation) solved = lb_segmentation_copy (self);
  solved->settings.time_point = marked;
  if (model->split || solving->splits)
    split (solved);

  lb_job_set_progress (job, 0);
  if (!solve_outwards (solved, model, solving, job, error) || !lb_memory_check_since (mark, error))
    return FALSE;
  lb_segmentation_take_over (self, solved);
  return TRUE;
}

/**
 * lb_segmentation_solve:
 * @self: a segmentation
 * @job: where to compute
 * @error: where to put a failure
 *
 * Answers the new strokes and first contours of the present time point, and blocks until the
 * contour rests. Labels that were there change only near those. If the model's "split" is set, each
 * connected stroke first becomes an object of its own.
 *
 * Returns: whether it worked
 */
gboolean
lb_segmentation_solve (LbSegmentation *self, LbJob *job, GError **error)
{
  g_return_val_if_fail (self != NULL && LB_IS_JOB (job), FALSE);
  return lb_segmentation_solve_full (self, &(LbSolving){ 0 }, job, error);
}

/**
 * lb_segmentation_track:
 * @self: a segmentation
 * @job: where to compute
 * @error: where to put a failure
 *
 * Solves the first time point that has an object, from the present one on, and carries its objects
 * through all the others.
 *
 * Returns: whether it worked
 */
gboolean
lb_segmentation_track (LbSegmentation *self, LbJob *job, GError **error)
{
  g_return_val_if_fail (self != NULL && LB_IS_JOB (job), FALSE);
  return lb_segmentation_solve_full (self, &(LbSolving){ .tracks = TRUE }, job, error);
}

/* The first contour and the object strokes, as if they had been drawn as labels. */
static void
take_as_drawn (LbTimePoint *time_point)
{
  g_autoptr (LbTileMap) labels = lb_tile_map_copy (time_point->maps[LB_MAP_START]);
  lb_map_overlay (labels, time_point->maps[LB_MAP_STROKES], NULL);
  lb_map_replace_one (labels, LB_LABEL_BACKGROUND, 0);
  lb_time_point_accept (time_point, labels, NULL);
  lb_time_point_adopt (time_point, labels);
}

void
lb_segmentation_take_as_drawn (LbSegmentation *self, gboolean splits)
{
  if (splits)
    split (self);
  for (int t = 0; t < self->n_time_points; t++)
    if (self->time_points[t]->pending != LB_PENDING_NOTHING)
      take_as_drawn (lb_segmentation_edit_time_point (self, t));
}
