/* COCO works down the columns. Each form becomes a list of switches, the places where a column
 * enters or leaves the object, and those become the upright sides of a path. */
#include "io/import/coco-masks.h"

#include "core/file-errors.h"
#include "io/growth.h"
#include "io/import/path.h"

#include <stdlib.h>

/* COCO moves a polygon's corners on to a grid this much finer than the pixels, and draws its sides
 * there as digital lines. That differs from the exact polygon in a few pixels of the rim. */
#define FINE 5

typedef struct
{
  int x, y;
} Switch;

typedef struct
{
  LbDrawing *drawing;
  LbDrawnObject *object;
  int time_point, z;
  int width, height;
  GArray *ends; /* of Switch: each is listed on the grid lines to its left and to its right */
} Mask;

static gboolean
add_switch (Mask *mask, int x, int y, GError **error)
{
  return lb_array_append (mask->ends, &(Switch){ x, y }, error)
         && lb_array_append (mask->ends, &(Switch){ x + 1, y }, error);
}

static int
compare_switches (gconstpointer first, gconstpointer second)
{
  const Switch *a = first, *b = second;
  return a->x != b->x ? a->x - b->x : a->y - b->y;
}

/* Along a grid line, the two columns differ from each odd switch to the next. */
static gboolean
fill_switches (Mask *mask, GError **error)
{
  Switch *ends = (Switch *) mask->ends->data;
  g_auto (LbPath) path = { 0 };
  if (ends != NULL)
    qsort (ends, mask->ends->len, sizeof *ends, compare_switches);
  for (guint i = 0; ends != NULL && i + 1 < mask->ends->len; i += 2)
    lb_path_add_edge (&path, (LbPoint){ ends[i].x, ends[i].y },
                      (LbPoint){ ends[i].x, ends[i + 1].y });
  g_array_set_size (mask->ends, 0);
  return lb_path_fill (&path, mask->drawing, mask->object, mask->time_point, mask->z, error);
}

/* The upper of the two fine rows on which a digital line passes from fine column @x to the next. */
static double
find_passage (LbPoint a, LbPoint b, double x)
{
  gboolean is_steep = fabs (b.y - a.y) > fabs (b.x - a.x),
           is_reversed = is_steep ? a.y > b.y : a.x > b.x;
  LbPoint from = is_reversed ? b : a, to = is_reversed ? a : b;
  if (!is_steep)
    {
      double slope = (to.y - from.y) / (to.x - from.x), steps = x - from.x;
      return trunc (from.y + slope * (slope < 0 ? steps + 1 : steps) + 0.5);
    }

  double slope = (to.x - from.x) / (to.y - from.y), before = 0, after = to.y - from.y;
  while (after - before > 1)
    {
      double middle = floor ((before + after) / 2);
      gboolean is_right = trunc (from.x + slope * middle + 0.5) > x;
      *(is_right == (from.x > x) ? &before : &after) = middle;
    }
  return from.y + before;
}

static gboolean
add_side (Mask *mask, LbPoint a, LbPoint b, GError **error)
{
  /* The centre of column x lies between fine columns FINE * x + 2 and the next. */
  double first = MAX (ceil ((MIN (a.x, b.x) - 2) / FINE), 0);
  double end = MIN (ceil ((MAX (a.x, b.x) - 2) / FINE), mask->width);
  for (int x = (int) first; x < end; x++)
    {
      double y = ceil ((find_passage (a, b, FINE * x + 2) - 2) / FINE);
      if (!add_switch (mask, x, (int) CLAMP (y, 0, mask->height), error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
fail_damaged (GError **error, const char *key)
{
  return lb_fail_damaged (error, "COCO", key);
}

static gboolean
fill_polygon (Mask *mask, LbJson numbers, GError **error)
{
  LbPoint first = { 0 }, last = { 0 };
  LbJson start = lb_json_first (numbers);
  for (LbJson x = start, y; x != NULL; x = lb_json_next (y))
    {
      y = lb_json_next (x);
      LbPoint corner = { trunc (FINE * lb_json_number (x) + 0.5),
                         trunc (FINE * lb_json_number (y) + 0.5) };
      if (!(fabs (corner.x) + fabs (corner.y) < 1e9))
        return fail_damaged (error, "segmentation");
      if (x == start)
        first = corner;
      else if (!add_side (mask, last, corner, error))
        return FALSE;
      last = corner;
    }
  return (lb_json_is_list (numbers) || fail_damaged (error, "segmentation"))
         && add_side (mask, last, first, error) && fill_switches (mask, error);
}

/* Runs alternate, starting outside the object. */
typedef struct
{
  gint64 place, count, before_last, last;
} Runs;

static gboolean
add_run (Mask *mask, Runs *runs, double length, GError **error)
{
  gint64 height = mask->height, from = runs->place;
  if (!(length >= 0 && length <= (double) (mask->width * height - from)))
    return fail_damaged (error, "counts");

  *runs = (Runs){ from + (gint64) length, runs->count + 1, runs->last, (gint64) length };
  for (gint64 x = from / height; runs->count % 2 == 0 && x * height < runs->place; x++)
    if (!add_switch (mask, (int) x, (int) MAX (from - x * height, 0), error)
        || !add_switch (mask, (int) x, (int) MIN (runs->place - x * height, height), error))
      return FALSE;
  return TRUE;
}

/* A signed number has five bits in each character from '0' up, the lowest first, and a sixth that
 * says whether more follow. From the fourth on, it is the difference from the run before last. */
static gboolean
add_packed_runs (Mask *mask, Runs *runs, const char *text, GError **error)
{
  while (*text != '\0')
    {
      gint64 value = 0, weight = 1;
      for (int digit = 32; digit & 32; weight *= 32)
        {
          digit = *text++ - '0';
          if (digit < 0 || digit > 63 || weight > G_MAXINT64 / 1024)
            return fail_damaged (error, "counts");
          value += weight * ((digit & 31) - (digit >> 4 == 1 ? 32 : 0));
        }
      if (!add_run (mask, runs, (double) (value + (runs->count > 2 ? runs->before_last : 0)),
                    error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
fill_run_lengths (Mask *mask, LbJson segmentation, GError **error)
{
  LbJson counts = lb_json_member (segmentation, "counts");
  LbJson height = lb_json_first (lb_json_member (segmentation, "size"));
  if (lb_json_number (height) != mask->height
      || lb_json_number (lb_json_next (height)) != mask->width)
    return fail_damaged (error, "size");

  Runs runs = { 0 };
  g_autofree char *packed = NULL;
  if (!lb_json_long_text (counts, &packed, error)
      || (packed != NULL && !add_packed_runs (mask, &runs, packed, error)))
    return FALSE;
  for (LbJson count = lb_json_first (counts); count; count = lb_json_next (count))
    if (!add_run (mask, &runs, lb_json_number (count), error))
      return FALSE;
  return (runs.place == (gint64) mask->width * mask->height || fail_damaged (error, "counts"))
         && fill_switches (mask, error);
}

gboolean
lb_coco_fill (LbJson segmentation, LbDrawing *drawing, LbDrawnObject *object, int time_point, int z,
              GError **error)
{
  g_autoptr (GArray) ends = g_array_new (FALSE, FALSE, sizeof (Switch));
  LbExtent extent = drawing->grid.extent;
  Mask mask = { drawing, object, time_point, z, extent.width, extent.height, ends };
  if (!lb_json_is_list (segmentation))
    return fill_run_lengths (&mask, segmentation, error);

  /* Some programs leave out the list round a single polygon. */
  if (!lb_json_is_list (lb_json_first (segmentation)))
    return fill_polygon (&mask, segmentation, error);
  for (LbJson polygon = lb_json_first (segmentation); polygon; polygon = lb_json_next (polygon))
    if (!fill_polygon (&mask, polygon, error))
      return FALSE;
  return TRUE;
}
