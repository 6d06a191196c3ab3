#include "io/import/imagej-shapes.h"

#include "io/format.h"

#define CURVE_STEPS 32
#define ELLIPSE_CORNERS 72 /* as in ImageJ */
#define FIRST_VERSION_WITH_FLOATS 222

enum
{
  SUBTYPE_TEXT = 1,
  SUBTYPE_ELLIPSE = 3,
  SUBTYPE_PICTURE = 4,
  SUBTYPE_ROTATED_RECTANGLE = 5,
};

enum
{
  OPTION_SPLINE = 1,
  OPTION_FLOATS = 128,
};

guint32
lb_roi_get (LbRoi roi, gsize place, int size)
{
  return place + size <= roi.size ? (guint32) lb_read_uint (roi.data + place, size, TRUE) : 0;
}

static double
get_float (LbRoi roi, gsize place)
{
  return (LbCell){ .label = lb_roi_get (roi, place, 4) }.value;
}

/* Sixteen bits stand for -5000 to 60535. */
static int
get_coordinate (LbRoi roi, gsize place)
{
  int value = (int) lb_roi_get (roi, place, 2);
  return value >= 65536 - 5000 ? value - 65536 : value;
}

gboolean
lb_roi_has_area (LbRoi roi)
{
  guint type = lb_roi_get (roi, LB_ROI_AT_TYPE, 1),
        subtype = lb_roi_get (roi, LB_ROI_AT_SUBTYPE, 2);
  return (type <= LB_ROI_OVAL || type == LB_ROI_FREEHAND || type == LB_ROI_TRACED)
         && subtype != SUBTYPE_TEXT && subtype != SUBTYPE_PICTURE;
}

static gboolean
has_floats (LbRoi roi, guint since)
{
  return lb_roi_get (roi, LB_ROI_AT_VERSION, 2) >= since
         && lb_roi_get (roi, LB_ROI_AT_OPTIONS, 2) & OPTION_FLOATS;
}

/* An oval is a rectangle whose corners are rounded all the way. */
static void
trace_box (LbRoi roi, int height, LbPath *path)
{
  LbPoint at = { get_coordinate (roi, LB_ROI_AT_LEFT), get_coordinate (roi, LB_ROI_AT_TOP) };
  LbPoint size = { get_coordinate (roi, LB_ROI_AT_RIGHT) - at.x,
                   get_coordinate (roi, LB_ROI_AT_BOTTOM) - at.y };
  if (has_floats (roi, FIRST_VERSION_WITH_FLOATS + 1))
    {
      at = (LbPoint){ get_float (roi, LB_ROI_AT_FLOATS), get_float (roi, LB_ROI_AT_FLOATS + 4) };
      size = (LbPoint){ get_float (roi, LB_ROI_AT_FLOATS + 8),
                        get_float (roi, LB_ROI_AT_FLOATS + 12) };
    }

  gboolean is_oval = lb_roi_get (roi, LB_ROI_AT_TYPE, 1) == LB_ROI_OVAL;
  double arc = is_oval ? INFINITY : (double) lb_roi_get (roi, LB_ROI_AT_ARC_SIZE, 2);
  LbPoint radius = { MIN (arc, size.x) / 2, MIN (arc, size.y) / 2 };
  double top = ceil (at.y - 0.5), bottom = ceil (at.y + size.y - 0.5);
  if (arc == 0 || !(top < height && bottom > 0))
    {
      lb_path_add_edge (path, at, (LbPoint){ at.x, at.y + size.y });
      lb_path_add_edge (path, (LbPoint){ at.x + size.x, at.y },
                        (LbPoint){ at.x + size.x, at.y + size.y });
      return;
    }

  for (int y = (int) MAX (top, -1); y < MIN (bottom, height + 1); y++)
    {
      double into_corner = fabs (y + 0.5 - at.y - size.y / 2) - (size.y / 2 - radius.y);
      double sine = into_corner > 0 ? MIN (into_corner / radius.y, 1) : 0;
      double inset = radius.x * (1 - sqrt (1 - sine * sine));
      lb_path_add_edge (path, (LbPoint){ at.x + inset, y }, (LbPoint){ at.x + inset, y + 1 });
      lb_path_add_edge (path, (LbPoint){ at.x + size.x - inset, y },
                        (LbPoint){ at.x + size.x - inset, y + 1 });
    }
}

/* A Bézier curve that starts at the path's last point. */
static void
trace_curve (const LbPoint *controls, int degree, LbPath *path)
{
  for (int step = 1; step <= CURVE_STEPS; step++)
    {
      LbPoint points[4];
      memcpy (points, controls, (degree + 1) * sizeof *points);
      double t = (double) step / CURVE_STEPS;
      for (int count = degree; count > 0; count--)
        for (int i = 0; i < count; i++)
          points[i] = (LbPoint){ (1 - t) * points[i].x + t * points[i + 1].x,
                                 (1 - t) * points[i].y + t * points[i + 1].y };
      lb_path_add_point (path, points[0].x, points[0].y);
    }
}

static gboolean
trace_composite (LbRoi roi, gsize length, LbPath *path, GError **error)
{
  gsize end = LB_ROI_HEADER_SIZE + 4 * length;
  if (end > roi.size)
    return lb_fail_truncated (error);

  for (gsize at = LB_ROI_HEADER_SIZE; at < end;)
    {
      double code = get_float (roi, at);
      if (!(code >= LB_ROI_MOVE && code <= LB_ROI_CLOSE))
        return lb_fail_damaged (error, "ImageJ ROI", NULL);

      int step = (int) code, n_points = step == LB_ROI_CLOSE ? 0 : MAX (step, 1);
      LbPoint points[4] = { path->last };
      at += 4;
      for (int i = 1; i <= n_points; i++, at += 8)
        points[i] = (LbPoint){ get_float (roi, at), get_float (roi, at + 4) };
      if (at > end)
        return lb_fail_truncated (error);

      if (step == LB_ROI_MOVE || step == LB_ROI_CLOSE)
        lb_path_close (path);
      if (n_points == 1)
        lb_path_add_point (path, points[1].x, points[1].y);
      else if (n_points > 1)
        trace_curve (points, n_points, path);
    }
  return TRUE;
}

typedef struct
{
  LbPoint at, velocity;
  double span; /* of the parameter, up to the next knot */
} Knot;

/* The velocity at a knot that gives the spline one curvature on both its sides. */
static double
balance (double span_before, double span, const double at[3], const double velocities[2])
{
  double rise_before = (at[1] - at[0]) / span_before, rise = (at[2] - at[1]) / span;
  return (span * (3 * rise_before - velocities[0]) + span_before * (3 * rise - velocities[1]))
         / (2 * (span_before + span));
}

/* ImageJ stores only the knots of its closed cubic spline, whose parameter grows by the root of
 * their distance. */
static void
trace_spline (Knot *knots, gsize count, LbPath *path)
{
  for (gsize i = 0; i < count; i++)
    {
      LbPoint a = knots[i].at, b = knots[(i + 1) % count].at;
      knots[i].span = MAX (sqrt (hypot (b.x - a.x, b.y - a.y)), 0.001);
    }

  /* Each sweep at least halves the error. */
  for (gsize i = 0; i < 40 * count; i++)
    {
      Knot *a = &knots[i % count], *b = &knots[(i + 1) % count], *c = &knots[(i + 2) % count];
      b->velocity.x = balance (a->span, b->span, (double[]){ a->at.x, b->at.x, c->at.x },
                               (double[]){ a->velocity.x, c->velocity.x });
      b->velocity.y = balance (a->span, b->span, (double[]){ a->at.y, b->at.y, c->at.y },
                               (double[]){ a->velocity.y, c->velocity.y });
    }

  for (gsize i = 0; i < count; i++)
    {
      Knot a = knots[i], b = knots[(i + 1) % count];
      double third = a.span / 3;
      LbPoint controls[] = { a.at,
                             { a.at.x + third * a.velocity.x, a.at.y + third * a.velocity.y },
                             { b.at.x - third * b.velocity.x, b.at.y - third * b.velocity.y },
                             b.at };
      trace_curve (controls, 3, path);
    }
}

/* An axis, and across it an ellipse's ratio of axes or a rectangle's width. */
static void
trace_rotated (LbRoi roi, gboolean is_ellipse, LbPath *path)
{
  LbPoint from = { get_float (roi, LB_ROI_AT_FLOATS), get_float (roi, LB_ROI_AT_FLOATS + 4) };
  LbPoint half = { (get_float (roi, LB_ROI_AT_FLOATS + 8) - from.x) / 2,
                   (get_float (roi, LB_ROI_AT_FLOATS + 12) - from.y) / 2 };
  double ratio = get_float (roi, LB_ROI_AT_BREADTH) / (is_ellipse ? 1 : 2 * hypot (half.x, half.y));
  int count = is_ellipse ? ELLIPSE_CORNERS : 4;
  for (int i = 0; i < count; i++)
    {
      double angle = 2 * G_PI * (is_ellipse ? i : i + 0.5) / count,
             reach = is_ellipse ? 1 : G_SQRT2;
      double along = 1 + reach * cos (angle), across = ratio * reach * sin (angle);
      lb_path_add_point (path, from.x + along * half.x - across * half.y,
                         from.y + along * half.y + across * half.x);
    }
}

static gboolean
trace_polygon (LbRoi roi, LbPath *path, GError **error)
{
  gsize count = lb_roi_get (roi, LB_ROI_AT_N_CORNERS, 2), first = LB_ROI_HEADER_SIZE;
  if (count == 0)
    count = lb_roi_get (roi, LB_ROI_AT_FLOATS, 4);
  gboolean is_precise = has_floats (roi, FIRST_VERSION_WITH_FLOATS);
  if (first + count * (is_precise ? 12 : 4) > roi.size)
    return lb_fail_truncated (error);

  g_autofree Knot *knots = lb_try_new (Knot, count, error);
  if (knots == NULL)
    return FALSE;
  int left = get_coordinate (roi, LB_ROI_AT_LEFT), top = get_coordinate (roi, LB_ROI_AT_TOP);
  for (gsize i = 0; i < count; i++)
    knots[i].at = is_precise ? (LbPoint){ get_float (roi, first + 4 * (count + i)),
                                          get_float (roi, first + 4 * (2 * count + i)) }
                             : (LbPoint){ left + get_coordinate (roi, first + 2 * i),
                                          top + get_coordinate (roi, first + 2 * (count + i)) };

  if (count > 2 && lb_roi_get (roi, LB_ROI_AT_OPTIONS, 2) & OPTION_SPLINE)
    trace_spline (knots, count, path);
  else
    for (gsize i = 0; i < count; i++)
      lb_path_add_point (path, knots[i].at.x, knots[i].at.y);
  return TRUE;
}

gboolean
lb_roi_trace (LbRoi roi, int height, LbPath *path, GError **error)
{
  guint type = lb_roi_get (roi, LB_ROI_AT_TYPE, 1);
  guint path_length = lb_roi_get (roi, LB_ROI_AT_PATH_LENGTH, 4);
  if (path_length > 0)
    return trace_composite (roi, path_length, path, error);

  /* ImageJ itself stores the corners of its rotated shapes too. */
  guint subtype = lb_roi_get (roi, LB_ROI_AT_SUBTYPE, 2);
  if (type == LB_ROI_RECTANGLE || type == LB_ROI_OVAL)
    trace_box (roi, height, path);
  else if ((subtype == SUBTYPE_ELLIPSE || subtype == SUBTYPE_ROTATED_RECTANGLE)
           && lb_roi_get (roi, LB_ROI_AT_N_CORNERS, 2) == 0)
    trace_rotated (roi, subtype == SUBTYPE_ELLIPSE, path);
  else
    return trace_polygon (roi, path, error);
  return TRUE;
}
