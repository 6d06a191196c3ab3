#include "segmentation/tracks.h"

#include "analysis/region.h"
#include "core/labels.h"

static void
clear_tracks (gpointer data)
{
  LbTracks *self = data;
  g_array_unref (self->spans);
  g_array_unref (self->doubts);
  g_ptr_array_unref (self->maps);
  g_ptr_array_unref (self->points);
}

LbTracks *
lb_tracks_ref (LbTracks *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
lb_tracks_unref (LbTracks *self)
{
  g_atomic_rc_box_release_full (self, clear_tracks);
}

static gpointer
find (const GArray *items, LbLabel label, gsize size)
{
  return items->len > 0 ? bsearch (&label, items->data, items->len, size, lb_compare_labels) : NULL;
}

const GArray *
lb_tracks_get_points (const LbTracks *self, int time_point)
{
  return self->points->pdata[time_point];
}

const LbTrackPoint *
lb_tracks_find_point (const LbTracks *self, int time_point, LbLabel label)
{
  return find (self->points->pdata[time_point], label, sizeof (LbTrackPoint));
}

const LbTrackSpan *
lb_tracks_find_span (const LbTracks *self, LbLabel label)
{
  return find (self->spans, label, sizeof (LbTrackSpan));
}

static GArray *
list_points (const LbTileMap *labels, GError **error)
{
  g_autoptr (GPtrArray) regions =
      lb_regions_try_in_box (labels, lb_box_whole (labels->extent), error);
  if (regions == NULL || !lb_memory_check (2.0 * sizeof (LbTrackPoint) * regions->len, error))
    return NULL;

  GArray *points = g_array_sized_new (FALSE, FALSE, sizeof (LbTrackPoint), regions->len);
  for (guint i = 0; i < regions->len; i++)
    {
      const LbRegion *region = regions->pdata[i];
      double sums[3] = { 0 };
      for (guint r = 0; r < region->runs->len; r++)
        {
          LbRun run = lb_region_runs (region)[r];
          sums[0] += (run.x + run.length / 2.0) * run.length;
          sums[1] += (run.y + 0.5) * run.length;
          sums[2] += (run.z + 0.5) * run.length;
        }
      LbTrackPoint point = { region->label };
      for (int a = 0; a < 3; a++)
        point.centre[a] = (float) (sums[a] / (double) region->pixels);
      g_array_append_val (points, point);
    }
  return points;
}

static void
list_spans (LbTracks *self, const GArray *objects)
{
  for (guint i = 0; i < objects->len; i++)
    {
      const LbObjectInfo *object = &g_array_index (objects, LbObjectInfo, i);
      g_array_append_vals (self->spans, &(LbTrackSpan){ object->label, object->parent, -1 }, 1);
    }
  for (int t = 0; t < self->n_time_points; t++)
    for (guint i = 0; i < lb_tracks_get_points (self, t)->len; i++)
      {
        LbLabel label = g_array_index (lb_tracks_get_points (self, t), LbTrackPoint, i).label;
        LbTrackSpan *span = find (self->spans, label, sizeof *span);
        if (span != NULL)
          span->first = span->first < 0 ? t : span->first, span->last = t;
      }

  LbTrackSpan *spans = (LbTrackSpan *) (gpointer) self->spans->data;
  guint count = 0;
  for (guint i = 0; i < self->spans->len; i++)
    if (spans[i].first >= 0)
      spans[count++] = spans[i];
  g_array_set_size (self->spans, count);

  /* This also breaks any circle of parents that a file might hold. */
  for (guint i = 0; i < count; i++)
    {
      const LbTrackSpan *mother = lb_tracks_find_span (self, spans[i].parent);
      if (mother == NULL || mother->first >= spans[i].first)
        spans[i].parent = 0;
    }
}

typedef struct
{
  LbTrackSpan *span;
  int mother;      /* an index, or -1 */
  int n_rows;      /* of her and her descendants */
  int n_daughters; /* whose rows have been summed */
  int next_row;
} Branch;

static int
compare_births (gconstpointer a, gconstpointer b, gpointer branches)
{
  return ((Branch *) branches)[*(const int *) a].span->first
         - ((Branch *) branches)[*(const int *) b].span->first;
}

/* Mothers begin before their daughters, so passes by birth need no recursion. */
static gboolean
lay_out_tree (LbTracks *self, GError **error)
{
  int count = (int) self->spans->len;
  LbTrackSpan *spans = (LbTrackSpan *) (gpointer) self->spans->data;
  g_autofree Branch *branches = lb_try_new (Branch, count, error);
  g_autofree int *order = branches ? lb_try_new (int, count, error) : NULL;
  if (order == NULL)
    return FALSE;
  for (int i = 0; i < count; i++)
    {
      const LbTrackSpan *mother = lb_tracks_find_span (self, spans[i].parent);
      branches[i] = (Branch){ &spans[i], mother ? (int) (mother - spans) : -1 };
      order[i] = i;
    }
  g_qsort_with_data (order, count, sizeof *order, compare_births, branches);

  for (int i = count - 1; i >= 0; i--)
    {
      Branch *branch = &branches[order[i]];
      branch->n_rows = MAX (branch->n_rows, 1);
      if (branch->mother >= 0)
        branches[branch->mother].n_rows += branch->n_rows;
    }
  for (int i = 0; i < count; i++)
    {
      Branch *branch = &branches[order[i]];
      int *free_row = branch->mother >= 0 ? &branches[branch->mother].next_row : &self->n_rows;
      branch->next_row = *free_row;
      *free_row += branch->n_rows;
    }
  for (int i = count - 1; i >= 0; i--)
    {
      Branch *branch = &branches[order[i]];
      branch->span->row = branch->n_daughters > 0 ? branch->span->row / (float) branch->n_daughters
                                                  : (float) branch->next_row;
      if (branch->mother >= 0)
        spans[branch->mother].row += branch->span->row, branches[branch->mother].n_daughters++;
    }
  return TRUE;
}

static int
compare_doubts (gconstpointer a, gconstpointer b)
{
  float first = ((const LbTrackDoubt *) a)->doubt.weight;
  float second = ((const LbTrackDoubt *) b)->doubt.weight;
  return (first < second) - (first > second);
}

/* An edit may have settled a doubt without naming it. */
static gboolean
still_stands (const LbTracks *self, const LbTrackDoubt *doubt)
{
  const LbTrackSpan *span = lb_tracks_find_span (self, doubt->label);
  if (span == NULL)
    return FALSE;
  switch (doubt->doubt.kind)
    {
    case LB_DOUBT_LINK:
      return span->first < doubt->time_point;
    case LB_DOUBT_DIVISION:
      return span->first == doubt->time_point && span->parent != 0;
    case LB_DOUBT_APPEARS:
      return span->first == doubt->time_point && span->parent == 0;
    case LB_DOUBT_VANISHES:
      return span->last == doubt->time_point;
    default:
      return TRUE;
    }
}

static void
list_doubts (LbTracks *self, const LbSegmentation *segmentation)
{
  for (int t = 0; t < self->n_time_points; t++)
    {
      const LbTimePoint *time_point = segmentation->time_points[t];
      for (guint i = 0; time_point->doubts != NULL && i < time_point->doubts->len; i++)
        {
          LbDoubt doubt = g_array_index (time_point->doubts, LbDoubt, i);
          LbTrackDoubt listed = { t, lb_time_point_label_in_doubt (time_point, doubt), doubt };
          if (still_stands (self, &listed))
            g_array_append_val (self->doubts, listed);
        }
    }
  g_array_sort (self->doubts, compare_doubts);
}

LbTracks *
lb_tracks_new (const LbSegmentation *segmentation, const LbTracks *earlier, LbJob *job,
               GError **error)
{
  if (!lb_memory_check (2.0 * sizeof (LbTrackSpan) * segmentation->objects->len, error))
    return NULL;

  g_autoptr (LbTracks) self = g_atomic_rc_box_new (LbTracks);
  *self = (LbTracks){ segmentation->n_time_points,
                      .spans = g_array_new (FALSE, FALSE, sizeof (LbTrackSpan)),
                      g_array_new (FALSE, FALSE, sizeof (LbTrackDoubt)),
                      g_ptr_array_new_with_free_func ((GDestroyNotify) lb_tile_map_unref),
                      g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref) };
  for (int t = 0; t < self->n_time_points; t++)
    {
      LbTileMap *labels = lb_segmentation_labels_at (segmentation, t);
      gboolean is_known =
          earlier != NULL && t < earlier->n_time_points && earlier->maps->pdata[t] == labels;
      GArray *points = !lb_job_check (job, error) ? NULL
                       : is_known                 ? g_array_ref (earlier->points->pdata[t])
                                                  : list_points (labels, error);
      if (points == NULL)
        return NULL;
      g_ptr_array_add (self->points, points);
      g_ptr_array_add (self->maps, lb_tile_map_ref (labels));
    }
  list_spans (self, segmentation->objects);
  list_doubts (self, segmentation);
  return lay_out_tree (self, error) ? g_steal_pointer (&self) : NULL;
}
