#include "ops/drlse/rest.h"

#include "core/memory.h"

#include <stdlib.h>

#define INFINITY_BITS 0x7f800000u
#define DOUBLING_BITS 0x00800000u

/* Progress is a change of this much in phi, on average along a square's contour, or roughly that
 * many pixels of motion; plus a little, so that a speck does not count. */
#define PROGRESS_ALONG_CONTOUR (DRLSE_AREA_UNIT / 16)
#define LEAST_PROGRESS (DRLSE_AREA_UNIT / 2)
/* From this many reversals on, each doubles what counts as progress. So every run ends. */
#define FREE_REVERSALS 2

typedef struct
{
  DrlseSummary latest;
  int area;      /* at its last progress */
  int direction; /* of that progress; 0 before the first */
  int reversals;
} Square;

struct _LbRest
{
  int count;
  Square *squares;
  guint32 peak, peak_at_progress;
};

LbRest *
lb_rest_new (int squares, GError **error)
{
  LbRest rest = { squares, lb_try_new (Square, squares, error) };
  return rest.squares != NULL ? g_memdup2 (&rest, sizeof rest) : NULL;
}

void
lb_rest_free (LbRest *self)
{
  g_free (self->squares);
  g_free (self);
}

gboolean
lb_rest_record (LbRest *self, const DrlseSummary *summaries)
{
  for (int i = 0; i < self->count; i++)
    if (summaries[i].is_fresh)
      {
        self->squares[i].latest = summaries[i];
        self->peak = MAX (self->peak, summaries[i].peak);
      }
  return self->peak < INFINITY_BITS;
}

static gboolean
has_progressed (Square *square)
{
  int change = square->latest.area - square->area, direction = change > 0 ? 1 : -1;
  gint64 enough = LEAST_PROGRESS + square->latest.contour * PROGRESS_ALONG_CONTOUR;
  if (abs (change) <= enough << MAX (square->reversals - FREE_REVERSALS, 0))
    return FALSE;

  /* A square that is first seen late was level ground, and is only now being approached. */
  gboolean is_first = square->direction == 0;
  square->reversals += direction == -square->direction;
  square->direction = direction;
  square->area = square->latest.area;
  return !is_first || square->latest.contour > 0;
}

gboolean
lb_rest_find_progress (LbRest *self)
{
  /* An unstable run is no run at rest: let it go on until it fails. */
  gboolean found = self->peak > self->peak_at_progress + DOUBLING_BITS;
  if (found)
    self->peak_at_progress = self->peak;

  for (int i = 0; i < self->count; i++)
    found |= has_progressed (&self->squares[i]);
  return found;
}
