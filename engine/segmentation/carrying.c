#include "segmentation/carrying.h"

#include "analysis/linking/spot.h"
#include "analysis/maps.h"
#include "segmentation/motion.h"
#include "segmentation/solve.h"

/* Outlines agree from this intersection over union on. */
#define AGREEMENT 0.9
/* An object that keeps less than this of its pixels, or of its relief, is lost. */
#define LEAST_KEPT 0.5

typedef struct
{
  LbSegmentation *segmentation;
  const LbTracks *tracks;
  GArray *labels;    /* those that are still carried */
  LbCrowd *examples; /* as the user left them */
  int origin;
} Carrying;

static LbTileMap *
pick (const LbTileMap *map, const GArray *labels)
{
  LbTileMap *picked = lb_tile_map_new_labels (map->extent);
  lb_map_overlay (picked, map, labels);
  return picked;
}

static LbImage *
get_image (const LbSegmentation *segmentation, int time_point, GError **error)
{
  g_autoptr (LbImage) whole = lb_segmentation_working_image (segmentation, time_point);
  return lb_pick_channel (whole, segmentation->settings.channel, error);
}

static LbCrowd *
measure (const Carrying *self, const LbTileMap *map, LbImage *image)
{
  g_autoptr (LbTileMap) picked = pick (map, self->labels);
  g_autoptr (GPtrArray) regions = lb_regions_from_labels (picked);
  LbCrowd *crowd = lb_crowd_new (map->extent, (double[]){ 1, 1, 1 }, image);
  g_ptr_array_set_free_func (regions, NULL);
  for (guint i = 0; i < regions->len; i++)
    lb_crowd_add (crowd, regions->pdata[i], LB_SPOT_GIVEN, 0);
  return crowd;
}

static const LbSpot *
find_spot (const LbCrowd *crowd, LbLabel label)
{
  for (guint i = 0; i < crowd->spots->len; i++)
    if (lb_crowd_spot (crowd, i)->region->label == label)
      return lb_crowd_spot (crowd, i);
  return NULL;
}

/* A track that ends later keeps its end; one that is carried from its end goes on. */
static void
drop_ended (Carrying *self, int time_point)
{
  const GArray *objects = self->segmentation->objects;
  LbTileMap *const *maps = self->segmentation->time_points[time_point]->maps;
  g_autoptr (GArray) barred = lb_map_list_objects (maps[LB_MAP_STROKES]);
  g_autoptr (GArray) drawn = lb_map_list_objects (maps[LB_MAP_DRAWN]);
  g_array_append_vals (barred, drawn->data, drawn->len);
  for (guint i = 0; i < self->tracks->spans->len; i++)
    {
      LbTrackSpan span = g_array_index (self->tracks->spans, LbTrackSpan, i);
      if (span.first == time_point)
        g_array_append_val (barred, span.parent);
      if (span.last > self->origin && span.last + 1 == time_point
          && lb_object_list_find (objects, span.label)->end == time_point)
        g_array_append_val (barred, span.label);
    }
  for (guint i = self->labels->len; i-- > 0;)
    if (lb_labels_contain (barred, g_array_index (self->labels, LbLabel, i)))
      g_array_remove_index (self->labels, i);
}

/* Drops those that @map has too little of, or shows on bare ground; says whether there were any. */
static gboolean
drop_lost (Carrying *self, const LbTileMap *map, LbImage *image)
{
  g_autoptr (LbCrowd) crowd = measure (self, map, image);
  guint count = self->labels->len;
  for (guint i = count; i-- > 0;)
    {
      LbLabel label = g_array_index (self->labels, LbLabel, i);
      const LbSpot *spot = find_spot (crowd, label), *example = find_spot (self->examples, label);
      if (spot == NULL || example == NULL || spot->pixels < LEAST_KEPT * example->pixels
          || spot->relief < LEAST_KEPT * example->relief)
        g_array_remove_index (self->labels, i);
    }
  return self->labels->len < count;
}

/* The labels of @time_point with the carried objects moved there, and all others locked. */
static LbTileMap *
move_on (const Carrying *self, int time_point, LbJob *job, GError **error)
{
  g_autoptr (LbSegmentation) trial = lb_segmentation_copy (self->segmentation);
  for (guint i = 0; i < trial->objects->len; i++)
    {
      LbObjectInfo *object = &g_array_index (trial->objects, LbObjectInfo, i);
      object->locked = !lb_labels_contain (self->labels, object->label);
    }
  g_autoptr (LbTileMap) others = lb_tile_map_copy (lb_segmentation_labels_at (trial, time_point));
  g_autoptr (LbTileMap) start =
      pick (lb_segmentation_labels_at (trial, time_point - 1), self->labels);
  lb_map_replace (others, self->labels, 0);
  LbTimePoint *edited = lb_segmentation_edit_time_point (trial, time_point);
  lb_time_point_adopt (edited, others);
  lb_time_point_follow (edited, start, -1);

  /* Its warning of an object that vanished would ask for strokes. */
  g_autoptr (LbJob) quiet = lb_job_new_child (job, 0);
  if (!lb_segmentation_solve_pending (trial, time_point, quiet, error))
    return NULL;
  LbTileMap *moved = lb_tile_map_copy (others);
  lb_map_overlay (moved, lb_segmentation_labels_at (trial, time_point), self->labels);
  return moved;
}

/* Those that would land on another object are lost before they can squeeze past it. */
static gboolean
drop_blocked (Carrying *self, int time_point, LbImage *image, GError **error)
{
  const LbSegmentation *segmentation = self->segmentation;
  g_autoptr (LbImage) before = get_image (segmentation, time_point - 1, error);
  if (before == NULL)
    return FALSE;
  g_autoptr (LbTileMap) start =
      pick (lb_segmentation_labels_at (segmentation, time_point - 1), self->labels);
  g_autoptr (LbTileMap) moved = lb_labels_follow (start, before, image);
  g_autoptr (LbTileMap) others =
      lb_tile_map_copy (lb_segmentation_labels_at (segmentation, time_point));
  lb_map_replace (others, self->labels, 0);
  lb_map_overlay (moved, others, NULL);
  drop_lost (self, moved, image);
  return TRUE;
}

static gboolean
agree (const Carrying *self, const LbTileMap *a, const LbTileMap *b)
{
  g_autoptr (LbCrowd) first = measure (self, a, NULL), second = measure (self, b, NULL);
  for (guint i = 0; i < first->spots->len; i++)
    {
      const LbSpot *spot = lb_crowd_spot (first, i), *old = find_spot (second, spot->region->label);
      double common = old ? (double) lb_regions_count_common (spot->region, old->region, 0, 0) : 0;
      if (old == NULL || common < AGREEMENT * (spot->pixels + old->pixels - common))
        return FALSE;
    }
  return TRUE;
}

/* Leaves no labels to carry where it changes nothing. */
static gboolean
carry_into (Carrying *self, int time_point, LbJob *job, GError **error)
{
  LbSegmentation *segmentation = self->segmentation;
  g_autoptr (LbImage) image = get_image (segmentation, time_point, error);
  g_autoptr (LbTileMap) moved = NULL;
  drop_ended (self, time_point);
  if (image == NULL || !drop_blocked (self, time_point, image, error))
    return FALSE;
  while (self->labels->len > 0 && moved == NULL)
    {
      if ((moved = move_on (self, time_point, job, error)) == NULL)
        return FALSE;
      if (drop_lost (self, moved, image))
        g_clear_pointer (&moved, lb_tile_map_unref);
    }
  if (moved == NULL || agree (self, moved, lb_segmentation_labels_at (segmentation, time_point)))
    {
      g_array_set_size (self->labels, 0);
      return TRUE;
    }

  lb_time_point_adopt (lb_segmentation_edit_time_point (segmentation, time_point), moved);
  for (guint i = 0; i < self->labels->len; i++)
    {
      LbObjectInfo *object =
          lb_object_list_edit (segmentation->objects, g_array_index (self->labels, LbLabel, i));
      object->end = object->end != 0 ? MAX (object->end, time_point + 1) : 0;
    }
  return TRUE;
}

gboolean
lb_segmentation_carry (LbSegmentation *self, const LbTracks *tracks, const GArray *labels,
                       LbJob *job, GError **error)
{
  int origin = self->settings.time_point, reached = origin;
  if (self->source == NULL)
    return lb_fail_without_source (error);
  g_autoptr (LbImage) image = get_image (self, origin, error);
  if (image == NULL)
    return FALSE;

  g_autoptr (GArray) carried = g_array_copy ((GArray *) labels);
  Carrying carrying = { self, tracks, carried, .origin = origin };
  g_autoptr (LbCrowd) examples = carrying.examples =
      measure (&carrying, lb_segmentation_labels_at (self, origin), image);
  if (examples->spots->len == 0)
    return lb_fail (error, LB_ERROR_INVALID, _ ("There is no outline at this time point to carry"));

  while (carried->len > 0 && reached + 1 < self->n_time_points)
    {
      if (!carry_into (&carrying, reached + 1, job, error))
        return FALSE;
      reached += carried->len > 0;
      lb_job_set_progress (job, (double) (reached - origin) / (self->n_time_points - origin));
    }
  if (reached == origin)
    return lb_fail (error, LB_ERROR_INVALID,
                    _ ("Nothing changed: at the next time point the outline is right already, or "
                       "the object is gone or lies in another. To part two, select both"));
  lb_job_warn (job, _ ("The outline was carried up to time point %d."), reached + 1);
  return TRUE;
}
