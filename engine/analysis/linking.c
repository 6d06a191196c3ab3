/* Two assignments for each time point, after Jaqaman and others (2008): its objects to those of the
 * one before; then those left over to tracks that were lost, or to mothers. */
#include "analysis/linking.h"

#include "analysis/assignment.h"
#include "analysis/maps.h"
#include "analysis/region-tools.h"
#include "core/labels.h"
#include "core/statistics.h"

#define NEIGHBOURS 6
#define LONGEST_GAP 2
/* A daughter that is gone within so many time points was a fragment. */
#define SHORTEST_DAUGHTER 3
/* Costs are negative log odds. This is that of one track ending and another beginning. */
#define BREAK_COST 9.0
#define GAP_COST 1.0
#define DIVISION_COST 2.0

typedef struct _Spot Spot;
struct _Spot
{
  double centre[3], diameter, pixels;
  int time_point;
  LbLabel track;
  Spot *before, *after[2];
  double odds, own_odds; /* of all the ways in which it may have come about, and of that chosen */
};

/* The spots of a time point, by rising label and by rising x. */
typedef struct
{
  Spot *spots, **by_x;
  guint count;
} Crowd;

static void
crowd_clear (Crowd *self)
{
  g_free (self->spots);
  g_free (self->by_x);
}

static int
compare_x (gconstpointer a, gconstpointer b)
{
  const Spot *first = *(Spot *const *) a, *second = *(Spot *const *) b;
  if (first->centre[0] != second->centre[0])
    return first->centre[0] < second->centre[0] ? -1 : 1;
  return (first > second) - (first < second);
}

static GPtrArray *
list_regions (const LbTileMap *labels, GError **error)
{
  return labels ? lb_regions_try_in_box (labels, lb_box_whole (labels->extent), error)
                : g_ptr_array_new ();
}

static gboolean
measure_crowd (Crowd *self, const LbTileMap *labels, int time_point, const double steps[3],
               GError **error)
{
  g_autoptr (GPtrArray) regions = list_regions (labels, error);
  if (regions == NULL || (self->spots = lb_try_new (Spot, regions->len, error)) == NULL
      || (self->by_x = lb_try_new (Spot *, regions->len, error)) == NULL)
    return FALSE;
  for (; self->count < regions->len; self->count++)
    {
      const LbRegion *region = regions->pdata[self->count];
      Spot *spot = self->by_x[self->count] = &self->spots[self->count];
      *spot = (Spot){ .pixels = (double) region->pixels,
                      .time_point = time_point,
                      .track = time_point == 0 ? region->label : 0,
                      .odds = 1 };
      spot->diameter =
          lb_equivalent_diameter (spot->pixels, steps, labels->extent.depth > 1 ? 3 : 2);
      for (guint r = 0; r < region->runs->len; r++)
        {
          LbRun run = lb_region_runs (region)[r];
          double middle[] = { run.x + (run.length - 1) / 2.0, run.y, run.z };
          for (int a = 0; a < 3; a++)
            spot->centre[a] += middle[a] * steps[a] * run.length / spot->pixels;
        }
    }
  qsort (self->by_x, self->count, sizeof (Spot *), compare_x);
  return TRUE;
}

static double
measure_distance (const double a[3], const double b[3])
{
  double apart[] = { a[0] - b[0], a[1] - b[1], a[2] - b[2] };
  return sqrt (lb_dot (apart, apart));
}

/* The nearest of @crowd, the nearest first; NULL where there are no more. */
static void
find_neighbours (const Crowd *crowd, const Spot *spot, Spot *nearest[NEIGHBOURS])
{
  double distances[NEIGHBOURS];
  for (int n = 0; n < NEIGHBOURS; n++)
    nearest[n] = NULL, distances[n] = INFINITY;
  gssize low = 0, high = crowd->count;
  while (low < high)
    if (crowd->by_x[(low + high) / 2]->centre[0] < spot->centre[0])
      low = (low + high) / 2 + 1;
    else
      high = (low + high) / 2;

  for (int way = -1; way <= 1; way += 2)
    for (gssize i = way < 0 ? low - 1 : low; i >= 0 && i < crowd->count; i += way)
      {
        Spot *other = crowd->by_x[i];
        if (fabs (other->centre[0] - spot->centre[0]) >= distances[NEIGHBOURS - 1])
          break;
        double distance = measure_distance (other->centre, spot->centre);
        for (int n = NEIGHBOURS - 1; n >= 0 && distance < distances[n]; n--)
          {
            if (n + 1 < NEIGHBOURS)
              nearest[n + 1] = nearest[n], distances[n + 1] = distances[n];
            nearest[n] = other, distances[n] = distance;
          }
      }
}

/* How far objects typically move from @before to @now. */
static double
measure_stride (const Crowd *before, const Crowd *now)
{
  double strides[256];
  guint count = before->count > 0 ? MIN (now->count, G_N_ELEMENTS (strides)) : 0;
  for (guint i = 0; i < count; i++)
    {
      Spot *nearest[NEIGHBOURS], *spot = &now->spots[(gsize) i * now->count / count];
      find_neighbours (before, spot, nearest);
      strides[i] = MIN (measure_distance (spot->centre, nearest[0]->centre), 2 * spot->diameter);
    }
  lb_sort_doubles (strides, count);
  return count > 0 ? strides[(count - 1) / 2] : 0;
}

/* Cells mostly creep and sometimes jump, so the cost grows slowly. */
static double
cost_of_move (const Spot *from, const double to[3], double stride)
{
  return 2.5 * log1p (pow (measure_distance (from->centre, to) / (stride + from->diameter / 4), 2));
}

static double
cost_of_link (const Spot *from, const Spot *to, double stride)
{
  int gap = to->time_point - from->time_point - 1;
  return cost_of_move (from, to->centre, stride * sqrt (gap + 1))
         + 2 * fabs (log (to->pixels / from->pixels)) + GAP_COST * gap;
}

/* Daughters are alike, together about as large as the mother, and lie either side of her. The link
 * that she has already is given up, so its cost is saved. */
static double
cost_of_division (const Spot *mother, const Spot *daughter, double stride)
{
  const Spot *sister = mother->after[0];
  double middle[3];
  for (int a = 0; a < 3; a++)
    middle[a] = (daughter->centre[a] + sister->centre[a]) / 2;
  double apart = measure_distance (daughter->centre, sister->centre) / (mother->diameter + stride);
  return DIVISION_COST + cost_of_move (mother, middle, stride) + pow (apart, 2)
         + 4 * fabs (log (daughter->pixels / sister->pixels))
         + 2 * fabs (log ((daughter->pixels + sister->pixels) / mother->pixels))
         - cost_of_link (mother, sister, stride) / 2;
}

/* Links the spots of time point @t that have no past yet. */
static gboolean
assign (Crowd *crowds, int t, double stride, gboolean is_second, GError **error)
{
  Crowd *now = &crowds[t];
  int depth = is_second ? MIN (LONGEST_GAP + 1, t) : 1;
  gsize room = (gsize) now->count * depth * NEIGHBOURS;
  g_autofree LbPairing *pairings = lb_try_new (LbPairing, room, error);
  g_autofree Spot **sources = pairings ? lb_try_new (Spot *, room, error) : NULL;
  if (sources == NULL)
    return FALSE;

  guint count = 0, n_columns = 0;
  for (guint row = 0; row < now->count; row++)
    {
      Spot *spot = &now->spots[row], *nearest[NEIGHBOURS];
      guint first_column = 0;
      for (int back = 1; back <= depth && spot->before == NULL;
           first_column += crowds[t - back++].count)
        {
          find_neighbours (&crowds[t - back], spot, nearest);
          for (int n = 0; n < NEIGHBOURS && nearest[n] != NULL; n++)
            {
              Spot *source = nearest[n];
              gboolean divides = source->after[0] != NULL;
              if (is_second && divides != (back == 1))
                continue;
              double cost = (divides ? cost_of_division : cost_of_link) (source, spot, stride);
              guint column = first_column + (guint) (source - crowds[t - back].spots);
              spot->odds += exp (BREAK_COST - cost);
              n_columns = MAX (n_columns, column + 1);
              sources[count] = source;
              pairings[count++] = (LbPairing){ row, column, cost - BREAK_COST };
            }
        }
    }
  if (!lb_assign (pairings, count, now->count, n_columns, error))
    return FALSE;

  for (guint i = 0; i < count; i++)
    if (pairings[i].is_chosen)
      {
        Spot *spot = &now->spots[pairings[i].row], *source = sources[i];
        spot->before = source, spot->own_odds = exp (-pairings[i].cost);
        source->after[source->after[0] != NULL] = spot;
      }
  return TRUE;
}

static gboolean
is_fragment (const Spot *spot, int n_time_points)
{
  for (int n = 1; n < SHORTEST_DAUGHTER; n++, spot = spot->after[0])
    if (spot->after[0] == NULL)
      return spot->time_point + 1 < n_time_points;
  return FALSE;
}

static void
undo_false_divisions (Crowd *crowd, int n_time_points)
{
  for (Spot *spot = crowd->spots; spot < crowd->spots + crowd->count; spot++)
    for (int k = 1; k >= 0 && spot->after[1] != NULL; k--)
      if (is_fragment (spot->after[k], n_time_points))
        {
          spot->after[k]->before = NULL;
          spot->after[0] = spot->after[1 - k], spot->after[1] = NULL;
        }
}

static gboolean
number_tracks (LbLineage *self, Crowd *crowd, GError **error)
{
  if (!lb_memory_check (64.0 * (crowd->count + self->links->len + self->tracks->len), error))
    return FALSE;
  for (Spot *spot = crowd->spots; spot < crowd->spots + crowd->count; spot++)
    {
      const Spot *before = spot->before;
      GArray *tracks = self->tracks;
      LbLabel last = tracks->len ? g_array_index (tracks, LbTrack, tracks->len - 1).label : 0;
      if (before != NULL && before->after[1] == NULL)
        spot->track = before->track;
      else if (last + 1 == LB_LABEL_BACKGROUND)
        return lb_fail (error, LB_ERROR_TOO_LARGE, _ ("There are no numbers left for new tracks"));
      else
        {
          spot->track = MAX (spot->track, last + 1);
          g_array_append_vals (tracks, &(LbTrack){ spot->track, before ? before->track : 0 }, 1);
        }
      if (before == NULL)
        continue;
      LbLink link = { spot->time_point, before->time_point, before->track, spot->track,
                      (float) (1 - spot->own_odds / spot->odds) };
      g_array_append_val (self->links, link);
    }
  return TRUE;
}

static gboolean
paint_tracks (LbTileMap *tracks, const LbTileMap *labels, const Crowd *crowd, GError **error)
{
  g_autoptr (GPtrArray) regions = list_regions (labels, error);
  if (regions == NULL
      || (labels && !lb_memory_check ((double) lb_map_bytes_beyond (labels, NULL), error)))
    return FALSE;
  for (guint i = 0; i < crowd->count; i++)
    lb_region_paint (regions->pdata[i], tracks, crowd->spots[i].track);
  return TRUE;
}

void
lb_lineage_free (LbLineage *self)
{
  g_ptr_array_unref (self->labels);
  g_array_unref (self->tracks);
  g_array_unref (self->links);
  g_free (self);
}

LbLineage *
lb_link_objects (LbTileMap *const *labels, int n_time_points, const double *spacing, LbJob *job,
                 GError **error)
{
  LbExtent extent = lb_film_extent (labels, n_time_points);
  double steps[3];
  lb_relative_steps (spacing, extent, steps);
  g_autoptr (GArray) film = g_array_new (FALSE, TRUE, sizeof (Crowd));
  g_array_set_clear_func (film, (GDestroyNotify) crowd_clear);
  Crowd *crowds = &g_array_index (g_array_set_size (film, n_time_points), Crowd, 0);
  for (int t = 0; t < n_time_points; t++)
    {
      lb_job_set_progress (job, 0.5 * t / n_time_points);
      if (!lb_job_check (job, error) || !measure_crowd (&crowds[t], labels[t], t, steps, error))
        return NULL;
      double stride = t > 0 ? measure_stride (&crowds[t - 1], &crowds[t]) : 0;
      if (t > 0
          && !(assign (crowds, t, stride, FALSE, error) && assign (crowds, t, stride, TRUE, error)))
        return NULL;
    }

  g_autoptr (LbLineage) self = g_new (LbLineage, 1);
  *self = (LbLineage){ g_ptr_array_new_with_free_func ((GDestroyNotify) lb_tile_map_unref),
                       g_array_new (FALSE, FALSE, sizeof (LbTrack)),
                       g_array_new (FALSE, FALSE, sizeof (LbLink)) };
  for (int t = 0; t < n_time_points; t++)
    {
      undo_false_divisions (&crowds[t], n_time_points);
      g_ptr_array_add (self->labels, lb_tile_map_new_labels (extent));
      if (!lb_job_check (job, error) || !number_tracks (self, &crowds[t], error)
          || !paint_tracks (self->labels->pdata[t], labels[t], &crowds[t], error))
        return NULL;
      lb_job_set_progress (job, 0.5 + 0.5 * (t + 1) / n_time_points);
    }
  return g_steal_pointer (&self);
}
