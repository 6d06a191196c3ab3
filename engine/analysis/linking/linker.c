#include "analysis/linking/linker.h"

#include "analysis/float-box.h"
#include "analysis/linking/steps.h"
#include "core/labels.h"

/* No one sighting is surer than this, in log odds, either way. */
#define MOST_EVIDENCE 3.0
/* Lesser doubts are not worth the user's time. */
#define LEAST_DOUBT 0.15f
#define BYTES_PER_SPOT 1024.0

struct _LbLinker
{
  LbExtent extent;
  double steps[3];
  int n_time_points, n_added;
  GPtrArray *crowds; /* those added and not taken */
  LbHabits habits;
  LbLabel last_track;
};

LbLinker *
lb_linker_new (LbExtent extent, const double *spacing, int n_time_points)
{
  LbLinker *self = g_new (LbLinker, 1);
  *self = (LbLinker){ extent, .n_time_points = n_time_points,
                      .crowds = g_ptr_array_new_with_free_func ((GDestroyNotify) lb_crowd_free) };
  lb_relative_steps (spacing, extent, self->steps);
  return self;
}

void
lb_linker_free (LbLinker *self)
{
  g_ptr_array_unref (self->crowds);
  g_free (self);
}

static gboolean
add_spots (LbLinker *self, LbCrowd *crowd, const LbTileMap *labels, LbSpotOrigin origin,
           const float *odds, GError **error)
{
  if (labels == NULL)
    return TRUE;
  g_autoptr (GPtrArray) regions =
      lb_regions_try_in_box (labels, lb_box_whole (self->extent), error);
  if (regions == NULL || !lb_memory_check (BYTES_PER_SPOT * regions->len, error))
    return FALSE;

  g_ptr_array_set_free_func (regions, NULL);
  for (guint i = 0; i < regions->len; i++)
    {
      LbSpot *spot = lb_crowd_add (crowd, regions->pdata[i], origin, self->n_added);
      LbLabel label = spot->region->label;
      spot->evidence =
          odds ? CLAMP (logf (odds[label - 1]), -MOST_EVIDENCE, MOST_EVIDENCE) : MOST_EVIDENCE;
      if (origin == LB_SPOT_GIVEN && self->n_added == 0)
        self->last_track = spot->track = label;
    }
  return TRUE;
}

gboolean
lb_linker_add (LbLinker *self, const LbSighting *sighting, GError **error)
{
  g_assert (self->n_added < self->n_time_points);

  LbCrowd *crowd = lb_crowd_new (self->extent, self->steps, sighting->image);
  g_ptr_array_add (self->crowds, crowd);
  if (!add_spots (self, crowd, sighting->given, LB_SPOT_GIVEN, NULL, error)
      || !add_spots (self, crowd, sighting->proposed, LB_SPOT_FOUND, sighting->odds, error))
    return FALSE;
  self->n_added++;
  lb_crowd_sift (crowd);
  return lb_crowds_link (self->crowds, &self->habits, error);
}

gboolean
lb_linker_can_take (const LbLinker *self)
{
  return self->crowds->len > (self->n_added < self->n_time_points ? LB_LOOKAHEAD : 0);
}

void
lb_linked_free (LbLinked *self)
{
  lb_tile_map_unref (self->labels);
  g_array_unref (self->begun);
  g_array_unref (self->ended);
  g_array_unref (self->doubts);
  g_free (self);
}

static void
doubt (LbLinked *linked, const LbSpot *spot, LbDoubtKind kind, float weight)
{
  if (weight < LEAST_DOUBT || spot->region->pixels == 0)
    return;
  LbRun run = lb_region_runs (spot->region)[spot->region->runs->len / 2];
  g_array_append_vals (linked->doubts,
                       &(LbDoubt){ kind, { run.x + run.length / 2, run.y, run.z }, weight }, 1);
}

static void
list_doubts (const LbLinker *self, const LbSpot *spot, LbLinked *linked)
{
  gboolean is_inside = !spot->is_at_border;
  if (spot->has_past && !lb_spot_was_seen (spot))
    doubt (linked, spot, LB_DOUBT_GUESSED, spot->doubt);
  else if (spot->has_past)
    doubt (linked, spot, spot->parent != 0 ? LB_DOUBT_DIVISION : LB_DOUBT_LINK, spot->doubt);
  else if (is_inside && spot->time_point > 0)
    doubt (linked, spot, LB_DOUBT_APPEARS, 0.6f);
  if (is_inside && spot->after[0] == NULL && spot->time_point + 1 < self->n_time_points)
    doubt (linked, spot, LB_DOUBT_VANISHES, 0.6f);
}

/* The spot is about to go, so its successors take what they need of it. */
static void
hand_on (LbSpot *spot, LbLinked *linked)
{
  gboolean divides = spot->after[1] != NULL;
  if (divides || spot->after[0] == NULL)
    g_array_append_val (linked->ended, spot->track);
  for (int k = 0; k < 2 && spot->after[k] != NULL; k++)
    {
      LbSpot *next = spot->after[k];
      *(divides ? &next->parent : &next->track) = spot->track;
      next->before = NULL;
      /* A row of guesses is doubted once. */
      if (!lb_spot_was_seen (next))
        next->doubt = lb_spot_was_seen (spot) ? 0.2f : 0;
    }
}

LbLinked *
lb_linker_take (LbLinker *self, GError **error)
{
  g_assert (lb_linker_can_take (self));

  g_autoptr (LbLinked) linked = g_new (LbLinked, 1);
  *linked =
      (LbLinked){ self->n_added - (int) self->crowds->len, lb_tile_map_new_labels (self->extent),
                  g_array_new (FALSE, FALSE, sizeof (LbTrack)),
                  g_array_new (FALSE, FALSE, sizeof (LbLabel)),
                  g_array_new (FALSE, FALSE, sizeof (LbDoubt)) };
  lb_crowds_judge_oldest (self->crowds, self->n_time_points);
  const LbCrowd *crowd = self->crowds->pdata[0];
  for (guint i = 0; i < crowd->spots->len; i++)
    {
      LbSpot *spot = lb_crowd_spot (crowd, i);
      if (!spot->has_past && spot->region->pixels == 0)
        {
          /* It was dismissed, so nothing will point to it once it is freed. */
          g_assert (spot->after[0] == NULL);
          continue;
        }
      if (spot->track == 0 && self->last_track + 1 == LB_LABEL_BACKGROUND)
        {
          lb_fail (error, LB_ERROR_TOO_LARGE, _ ("There are no numbers left for new tracks"));
          return NULL;
        }
      gboolean begins = spot->track == 0 || spot->time_point == 0;
      spot->track = spot->track != 0 ? spot->track : ++self->last_track;
      if (begins)
        g_array_append_vals (linked->begun, &(LbTrack){ spot->track, spot->parent }, 1);
      lb_region_paint (spot->region, linked->labels, spot->track);
      list_doubts (self, spot, linked);
      hand_on (spot, linked);
    }
  g_array_sort (linked->begun, lb_compare_labels);
  g_ptr_array_remove_index (self->crowds, 0);
  return g_steal_pointer (&linked);
}
