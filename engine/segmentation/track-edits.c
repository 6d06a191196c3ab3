#include "segmentation/track-edits.h"

#include "core/scratch.h"
#include "segmentation/carrying.h"
#include "segmentation/tracks.h"

static char *
name_of (const LbSegmentation *self, LbLabel label)
{
  const LbObjectInfo *object = lb_object_list_find (self->objects, label);
  return object && object->name ? g_strdup (object->name) : lb_palette_name (label);
}

/* The user has decided these links. */
static void
confirm (LbSegmentation *self, LbLabel label, int time_point)
{
  if (time_point < 0 || self->time_points[time_point]->doubts == NULL)
    return;

  LbTimePoint *edited = lb_segmentation_edit_time_point (self, time_point);
  g_autoptr (GArray) doubts = g_array_copy (edited->doubts);
  for (guint i = doubts->len; i-- > 0;)
    if (lb_time_point_label_in_doubt (edited, g_array_index (doubts, LbDoubt, i)) == label)
      g_array_remove_index (doubts, i);
  lb_time_point_set_doubts (edited, doubts);
}

/* The time point after @last may have them as first contours. */
static void
relabel_between (LbSegmentation *self, const GArray *labels, int first, int last, LbLabel into)
{
  for (int t = first; t <= MIN (last + 1, self->n_time_points - 1); t++)
    {
      lb_time_point_relabel (lb_segmentation_edit_time_point (self, t), labels, into);
      lb_scratch_trim ();
    }
}

/* Gives a track from @first to @last to @into, and the daughters that it has in that time too. */
static void
hand_over (LbSegmentation *self, const LbTracks *tracks, LbLabel label, int first, int last,
           LbLabel into)
{
  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  relabel_between (self, g_array_append_val (labels, label), first, last, into);
  for (guint i = 0; i < self->objects->len; i++)
    {
      LbObjectInfo *object = &g_array_index (self->objects, LbObjectInfo, i);
      const LbTrackSpan *span =
          object->parent == label ? lb_tracks_find_span (tracks, object->label) : NULL;
      if (span != NULL && span->first > first)
        object->parent = into != object->label ? into : 0;
    }
}

/* Returns the new track that @span is from @time_point on. */
static LbLabel
split (LbSegmentation *self, const LbTracks *tracks, LbTrackSpan span, int time_point)
{
  LbLabel rest = lb_object_list_next_label (self->objects);
  int end = lb_object_list_find (self->objects, span.label)->end;
  lb_object_list_add_like (self->objects, rest, span.label)->end = end;
  lb_object_list_edit (self->objects, span.label)->end = time_point;
  confirm (self, span.label, time_point);
  hand_over (self, tracks, span.label, time_point, span.last, rest);
  return rest;
}

/* Their daughters stay, as tracks without a mother. */
static void
delete_from (LbSegmentation *self, const LbTracks *tracks, const GArray *spans, int time_point)
{
  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  g_autoptr (GHashTable) mothers = g_hash_table_new (NULL, NULL);
  int last = 0;
  for (guint i = 0; i < spans->len; i++)
    {
      LbTrackSpan span = g_array_index (spans, LbTrackSpan, i);
      g_array_append_val (labels, span.label);
      g_hash_table_add (mothers, GUINT_TO_POINTER (span.label));
      last = MAX (last, span.last);
      confirm (self, span.label, time_point - 1);
      if (time_point <= span.first)
        lb_object_list_remove (self->objects, span.label);
      else
        lb_object_list_edit (self->objects, span.label)->end = time_point;
    }
  relabel_between (self, labels, time_point, last, 0);
  for (guint i = 0; i < self->objects->len; i++)
    {
      LbObjectInfo *object = &g_array_index (self->objects, LbObjectInfo, i);
      const LbTrackSpan *span = lb_tracks_find_span (tracks, object->label);
      if (g_hash_table_contains (mothers, GUINT_TO_POINTER (object->parent))
          && (span == NULL || span->first >= time_point))
        object->parent = 0;
    }
}

/* Those that @edit cannot cut here are passed over, unless that is all of them. */
static gboolean
cut (LbSegmentation *self, const LbTracks *tracks, LbTrackEdit edit, GArray *spans, LbJob *job,
     GError **error)
{
  int present = self->settings.time_point, time_point = present + (edit == LB_TRACK_END);
  for (guint i = spans->len; i-- > 0;)
    {
      LbTrackSpan span = g_array_index (spans, LbTrackSpan, i);
      if (present <= span.last && (time_point > span.first || edit == LB_TRACK_DELETE))
        continue;
      if (g_array_remove_index (spans, i)->len > 0)
        continue;

      g_autofree char *name = name_of (self, span.label);
      return present > span.last
                 ? lb_fail (error, LB_ERROR_INVALID, _ ("“%s” ends before this time point"), name)
                 : lb_fail (error, LB_ERROR_INVALID, _ ("“%s” does not begin before time point %d"),
                            name, span.first + 1);
    }

  if (edit != LB_TRACK_SPLIT)
    delete_from (self, tracks, spans, time_point);
  for (guint i = 0; edit == LB_TRACK_SPLIT && i < spans->len; i++)
    {
      if (!lb_job_check (job, error))
        return FALSE;
      split (self, tracks, g_array_index (spans, LbTrackSpan, i), time_point);
    }
  return TRUE;
}

/* A mother that goes on has not divided. */
static void
disown (LbSegmentation *self, const LbTracks *tracks, LbLabel mother, int time_point)
{
  for (guint i = 0; i < tracks->spans->len; i++)
    {
      LbTrackSpan span = g_array_index (tracks->spans, LbTrackSpan, i);
      if (span.parent == mother && span.first <= time_point)
        lb_object_list_edit (self->objects, span.label)->parent = 0;
    }
}

static gboolean
join (LbSegmentation *self, const LbTracks *tracks, LbTrackSpan early, LbTrackSpan late,
      GError **error)
{
  gboolean trades = late.first <= early.last;
  int time_point = trades ? self->settings.time_point : late.first;
  if (time_point <= early.first || time_point < late.first
      || time_point > (trades ? MIN (early.last, late.last) + 1 : late.last)
      || time_point > MAX (early.last, late.last))
    return lb_fail (error, LB_ERROR_INVALID,
                    _ ("These tracks exist side by side. Go to the first time point at which one "
                       "should continue as the other, and join them there"));

  int ends[] = { lb_object_list_find (self->objects, early.label)->end,
                 lb_object_list_find (self->objects, late.label)->end };
  confirm (self, early.label, MIN (early.last, time_point - 1));
  confirm (self, early.label, time_point);
  confirm (self, late.label, time_point);
  if (early.last < time_point)
    disown (self, tracks, early.label, late.last);
  if (late.last < time_point)
    disown (self, tracks, late.label, early.last);

  LbLabel spare = lb_object_list_next_label (self->objects);
  if (early.last >= time_point)
    hand_over (self, tracks, early.label, time_point, early.last, spare);
  hand_over (self, tracks, late.label, time_point, late.last, early.label);
  if (early.last >= time_point)
    hand_over (self, tracks, spare, time_point, early.last, late.label);

  lb_object_list_edit (self->objects, early.label)->end = ends[1];
  lb_object_list_edit (self->objects, late.label)->end = ends[0];
  if (late.first == time_point && early.last < time_point)
    lb_object_list_remove (self->objects, late.label);
  return TRUE;
}

/* @spans come by birth. */
static gboolean
divide (LbSegmentation *self, const LbTracks *tracks, const LbTrackSpan *spans, guint count,
        GError **error)
{
  LbTrackSpan mother = spans[0];
  int birth = spans[1].first;
  g_autofree char *name = name_of (self, mother.label);
  if (birth == mother.first)
    return lb_fail (
        error, LB_ERROR_INVALID,
        _ ("A daughter must begin after her mother. Split her track where she is born"));
  if (mother.last >= birth && count > 2)
    return lb_fail (error, LB_ERROR_INVALID,
                    _ ("“%s” is still there when her daughters begin. End her track first"), name);

  confirm (self, mother.label, MIN (mother.last, birth - 1));
  if (mother.last >= birth)
    {
      LbLabel sister = split (self, tracks, mother, birth);
      lb_object_list_edit (self->objects, sister)->parent = mother.label;
    }
  else if (count > 2)
    disown (self, tracks, mother.label, self->n_time_points);
  lb_object_list_edit (self->objects, mother.label)->end = MIN (mother.last + 1, birth);
  for (guint i = 1; i < count; i++)
    {
      confirm (self, spans[i].label, spans[i].first);
      lb_object_list_edit (self->objects, spans[i].label)->parent = mother.label;
    }
  return TRUE;
}

static int
compare_births (gconstpointer a, gconstpointer b)
{
  return ((const LbTrackSpan *) a)->first - ((const LbTrackSpan *) b)->first;
}

static GArray *
list_spans (const LbSegmentation *self, const LbTracks *tracks, const GArray *labels,
            GError **error)
{
  g_autoptr (GArray) spans = g_array_new (FALSE, FALSE, sizeof (LbTrackSpan));
  for (guint i = 0; i < labels->len; i++)
    {
      LbLabel label = g_array_index (labels, LbLabel, i);
      const LbTrackSpan *span = lb_tracks_find_span (tracks, label);
      g_autofree char *name = name_of (self, label);
      if (span == NULL || lb_object_list_find (self->objects, label)->locked)
        {
          lb_fail (error, LB_ERROR_INVALID,
                   span ? _ ("“%s” is locked") : _ ("“%s” has no outline at any time point"), name);
          return NULL;
        }
      g_array_append_vals (spans, span, 1);
    }
  g_array_sort (spans, compare_births);
  return g_steal_pointer (&spans);
}

gboolean
lb_segmentation_edit_tracks (LbSegmentation *self, LbTrackEdit edit, const GArray *labels,
                             LbJob *job, GError **error)
{
  if (edit == LB_TRACK_CONFIRM)
    {
      for (guint i = 0; i < labels->len; i++)
        confirm (self, g_array_index (labels, LbLabel, i), self->settings.time_point);
      return TRUE;
    }
  if (edit == LB_TRACK_JOIN && labels->len != 2)
    return lb_fail (error, LB_ERROR_INVALID, _ ("Select the two tracks to join"));
  if (edit == LB_TRACK_DIVIDE && labels->len != 2 && labels->len != 3)
    return lb_fail (error, LB_ERROR_INVALID, _ ("Select the mother and her daughters"));

  g_autoptr (LbTracks) tracks = lb_tracks_new (self, NULL, job, error);
  g_autoptr (GArray) spans = tracks ? list_spans (self, tracks, labels, error) : NULL;
  if (spans == NULL)
    return FALSE;

  const LbTrackSpan *each = (const LbTrackSpan *) (gconstpointer) spans->data;
  switch (edit)
    {
    case LB_TRACK_JOIN:
      return join (self, tracks, each[0], each[1], error);
    case LB_TRACK_DIVIDE:
      return divide (self, tracks, each, spans->len, error);
    case LB_TRACK_CARRY:
      return lb_segmentation_carry (self, tracks, labels, job, error);
    default:
      return cut (self, tracks, edit, spans, job, error);
    }
}
