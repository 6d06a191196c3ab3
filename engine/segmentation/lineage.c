/* Tracking by finding the objects of each time point, and linking them. */
#include "analysis/linking.h"
#include "analysis/maps.h"
#include "segmentation/finding.h"
#include "segmentation/solve.h"

/* The examples' time point teaches, and every other is searched alike. */
static gboolean
find_throughout (LbSegmentation *self, LbFinding *finding, LbJob *job, GError **error)
{
  int taught = self->settings.time_point, count = self->n_time_points;
  for (int i = 0; i < count; i++)
    {
      lb_job_set_stage (job, (double) i / count, (i + 1.0) / count);
      if (!lb_segmentation_find_like (self, (taught + i) % count, finding, job, error))
        return FALSE;
      finding->rejected = NULL;
    }
  return TRUE;
}

/* A track takes the name, class and colour of the first of the user's objects that it holds. */
static void
inherit (GArray *objects, const LbTileMap *tracks, const LbTileMap *given,
         const GArray *given_objects)
{
  LbLabel last = 0;
  for (int i = 0; i < given->n_tiles; i++)
    for (int c = 0; given->tiles[i] != NULL && tracks->tiles[i] != NULL && c < LB_TILE_CELLS; c++)
      {
        LbLabel track = tracks->tiles[i][c].label;
        if (given->tiles[i][c].label == 0 || track == last)
          continue;
        const LbObjectInfo *source = lb_object_list_find (given_objects, given->tiles[i][c].label);
        if (source != NULL && lb_object_list_find (objects, track) == NULL)
          {
            LbObjectInfo heir = *source;
            heir.label = track;
            lb_object_info_assign (lb_object_list_edit (objects, track), &heir);
          }
        last = track;
      }
}

static void
adopt_lineage (LbSegmentation *self, const LbSegmentation *given, const LbLineage *lineage)
{
  g_array_unref (self->objects);
  self->objects = lb_object_list_new ();
  for (int t = 0; t < self->n_time_points; t++)
    {
      LbTileMap *labels = lineage->labels->pdata[t];
      inherit (self->objects, labels, lb_segmentation_labels_at (given, t), given->objects);
      lb_time_point_adopt (lb_segmentation_edit_time_point (self, t), labels);
    }
  for (guint i = 0; i < lineage->tracks->len; i++)
    {
      LbTrack track = g_array_index (lineage->tracks, LbTrack, i);
      lb_object_list_edit (self->objects, track.label)->parent = track.parent;
    }
}

gboolean
lb_segmentation_track_like (LbSegmentation *self, LbFinding *finding, LbJob *job, GError **error)
{
  LbMemoryMark mark = lb_memory_mark ();
  g_autoptr (LbSegmentation) found = lb_segmentation_copy (self);
  gboolean is_found = find_throughout (found, finding, job, error);
  lb_job_set_stage (job, 1, 1);

  g_autofree LbTileMap **film = g_new (LbTileMap *, self->n_time_points);
  for (int t = 0; t < self->n_time_points; t++)
    film[t] = lb_segmentation_labels_at (found, t);
  LbGeometry geometry = lb_segmentation_geometry (self);
  g_autoptr (LbLineage) lineage =
      is_found ? lb_link_objects (film, self->n_time_points, geometry.spacing, job, error) : NULL;
  lb_job_set_stage (job, 0, 1);
  if (lineage == NULL)
    return FALSE;

  adopt_lineage (found, self, lineage);
  if (!lb_memory_check_since (mark, error))
    return FALSE;
  lb_segmentation_take_over (self, found);
  return TRUE;
}

/**
 * lb_segmentation_find_tracks:
 * @self: a segmentation
 * @likeness: as for lb_segmentation_find()
 * @job: where to compute
 * @error: where to put a failure
 *
 * Solves the first time point that has an object, from the present one on, finds the like of its
 * objects in every time point, and links them. The first time point keeps its numbers; objects that
 * enter, and the daughters of a division, get new ones.
 *
 * Returns: whether it worked
 */
gboolean
lb_segmentation_find_tracks (LbSegmentation *self, double likeness, LbJob *job, GError **error)
{
  g_return_val_if_fail (self != NULL && LB_IS_JOB (job), FALSE);
  g_auto (LbFinding) finding = { .likeness = likeness };
  g_autoptr (LbSegmentation) solved = lb_segmentation_copy (self);
  int taught = MAX (lb_segmentation_find_marked (self), self->settings.time_point);
  for (int t = 0; t < self->n_time_points; t++)
    {
      solved->settings.time_point = t;
      if (lb_time_point_marks_object (self->time_points[t])
          && !lb_segmentation_solve (solved, job, error))
        return FALSE;
    }

  solved->settings.time_point = taught;
  if (!lb_segmentation_track_like (solved, &finding, job, error))
    return FALSE;
  lb_segmentation_take_over (self, solved);
  return TRUE;
}
