#include "segmentation/lineage.h"

#include "analysis/linking/linker.h"
#include "analysis/maps.h"
#include "core/labels.h"
#include "ops/job-network.h"
#include "segmentation/slide.h"
#include "segmentation/solve.h"

/* A likeness counts as at least this far from 0 and 1, so that it has odds. */
#define SLIMMEST_CHANCE 1e-4

typedef struct
{
  const LbSegmentation *given;
  LbSegmentation *linked;
  LbLinker *linker;
  GHashTable *heirs; /* the tracks that have taken over from one of the user's objects */
  gboolean drops_phi;
} Tracking;

static void
clear_tracking (Tracking *self)
{
  lb_segmentation_unref (self->linked);
  lb_linker_free (self->linker);
  g_hash_table_unref (self->heirs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Tracking, clear_tracking)

static double
odds_of (double chance)
{
  return 1 / (1 - CLAMP (chance, SLIMMEST_CHANCE, 1 - SLIMMEST_CHANCE)) - 1;
}

/* Proposals that are not alike enough go in too: a track may vouch for them. */
static gboolean
add_time_point (Tracking *self, int time_point, const LbProposals *proposals, double likeness,
                GError **error)
{
  g_autoptr (LbImage) whole = lb_segmentation_working_image (self->given, time_point);
  g_autoptr (LbImage) image = lb_pick_channel (whole, self->given->settings.channel, error);
  g_autofree float *odds = image ? lb_try_new (float, proposals->count, error) : NULL;
  if (odds == NULL)
    return FALSE;

  guint count = 0;
  for (guint i = 0; i < proposals->count; i++)
    {
      odds[i] = (float) (odds_of (proposals->likeness[i]) / odds_of (likeness));
      count += odds[i] >= LB_LEAST_LINKED_ODDS;
    }
  g_autoptr (LbTileMap) proposed = lb_tile_map_new_labels (self->given->extent);
  lb_proposals_accept (proposals, count, 1, proposed);
  LbSighting sighting = { image, lb_segmentation_labels_at (self->given, time_point), proposed,
                          odds };
  return lb_linker_add (self->linker, &sighting, error);
}

/* A track takes the name, class and colour of the first of the user's objects that it holds. */
static void
inherit (Tracking *self, const LbTileMap *tracks, const LbTileMap *given)
{
  LbLabel last = 0;
  for (int i = 0; i < given->n_tiles; i++)
    for (int c = 0; given->tiles[i] != NULL && tracks->tiles[i] != NULL && c < LB_TILE_CELLS; c++)
      {
        LbLabel track = tracks->tiles[i][c].label;
        if (given->tiles[i][c].label == 0 || track == last || track == 0)
          continue;
        const LbObjectInfo *source =
            lb_object_list_find (self->given->objects, given->tiles[i][c].label);
        if (source != NULL && g_hash_table_add (self->heirs, GUINT_TO_POINTER (track)))
          {
            LbObjectInfo *object = lb_object_list_edit (self->linked->objects, track);
            LbObjectInfo heir = *source;
            heir.label = track, heir.parent = object->parent, heir.end = 0;
            lb_object_info_assign (object, &heir);
          }
        last = track;
      }
}

static void
adopt (Tracking *self, const LbLinked *linked)
{
  GArray *objects = self->linked->objects;
  for (guint i = 0; i < linked->begun->len; i++)
    {
      LbTrack track = g_array_index (linked->begun, LbTrack, i);
      lb_object_list_add_like (objects, track.label, track.parent)->parent = track.parent;
    }
  inherit (self, linked->labels, lb_segmentation_labels_at (self->given, linked->time_point));
  for (guint i = 0; i < linked->ended->len; i++)
    lb_object_list_edit (objects, g_array_index (linked->ended, LbLabel, i))->end =
        linked->time_point + 1;

  LbTimePoint *time_point = lb_segmentation_edit_time_point (self->linked, linked->time_point);
  lb_time_point_adopt (time_point, linked->labels);
  /* A pixel that was erased would keep its object's old number. */
  if (!lb_map_is_blank (time_point->maps[LB_MAP_DRAWN]))
    lb_labels_paint_where (lb_time_point_edit (time_point, LB_MAP_DRAWN), linked->labels, FALSE, 0);
  lb_time_point_set_doubts (time_point, linked->doubts);
  if (self->drops_phi)
    lb_time_point_drop_phi (time_point);
  lb_segmentation_shelve (self->linked, linked->time_point);
}

static gboolean
adopt_decided (Tracking *self, GError **error)
{
  while (lb_linker_can_take (self->linker))
    {
      g_autoptr (LbLinked) linked = lb_linker_take (self->linker, error);
      if (linked == NULL)
        return FALSE;
      adopt (self, linked);
    }
  return TRUE;
}

static gboolean
link_throughout (Tracking *self, LbFinding *finding, LbJob *job, GError **error)
{
  LbMemoryMark mark = lb_memory_mark ();
  int taught = self->given->settings.time_point, count = self->given->n_time_points;
  lb_job_set_stage (job, 0, 1.0 / (count + 1));
  g_autoptr (LbProposals) lesson =
      lb_segmentation_propose (self->given, taught, finding, job, error);
  if (lesson == NULL)
    return FALSE;

  finding->rejected = NULL;
  for (int t = 0; t < count; t++)
    {
      lb_job_set_stage (job, (t + 1.0) / (count + 1), (t + 2.0) / (count + 1));
      g_autoptr (LbProposals) proposals =
          t == taught ? g_steal_pointer (&lesson)
                      : lb_segmentation_propose (self->given, t, finding, job, error);
      if (proposals == NULL || !add_time_point (self, t, proposals, finding->likeness, error)
          || !adopt_decided (self, error) || !lb_memory_check_since (mark, error)
          || !lb_job_check (job, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
lb_segmentation_track_like (LbSegmentation *self, LbFinding *finding, gboolean drops_phi,
                            LbJob *job, GError **error)
{
  if (!(finding->likeness >= 0 && finding->likeness <= 1))
    return lb_fail (error, LB_ERROR_INVALID, _ ("The likeness must be from 0 to 1"));

  if (self->footprints != NULL)
    return lb_fail_on_slide (error);

  LbGeometry geometry = lb_segmentation_geometry (self);
  g_auto (Tracking) tracking = { self, lb_segmentation_copy (self),
                                 lb_linker_new (self->extent, geometry.spacing,
                                                self->n_time_points),
                                 g_hash_table_new (NULL, NULL), drops_phi };
  g_array_set_size (tracking.linked->objects, 0);
  gboolean is_linked = link_throughout (&tracking, finding, job, error);
  lb_job_set_stage (job, 0, 1);
  if (!is_linked)
    return FALSE;

  lb_segmentation_note_network (tracking.linked, lb_job_get_network_name (job));
  lb_segmentation_take_over (self, tracking.linked);
  return TRUE;
}

gboolean
lb_segmentation_find_tracks_full (LbSegmentation *self, double likeness, gboolean drops_phi,
                                  LbJob *job, GError **error)
{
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
  if (!lb_segmentation_track_like (solved, &finding, drops_phi, job, error))
    return FALSE;
  lb_segmentation_take_over (self, solved);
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
  return lb_segmentation_find_tracks_full (self, likeness, FALSE, job, error);
}
