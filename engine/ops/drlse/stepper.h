/* What holds phi and steps it: one grid on the device, or chunks where that does not fit. */
#pragma once

#include "drlse/params.h"
#include "ops/drlse/edge-map.h"

typedef struct
{
  DrlseForces forces;
  /* The change in a step at which a pixel may sleep, near the contour and elsewhere. */
  float near_tolerance, far_tolerance;
} LbDrlseRules;

typedef struct _LbStepper LbStepper;

struct _LbStepper
{
  /* Takes @steps steps and waits for them. Unless they are all the steps there are, a count that
   * is no multiple of `stride` is slower, and shifts the moments at which tiles sleep. */
  gboolean (*step) (LbStepper *self, int steps, GError **error);
  /* Unless it @wakes everything, what sleeps by the old rules sleeps on. */
  void (*set_rules) (LbStepper *self, LbDrlseRules rules, gboolean wakes);
  /* Sets @phi to the present values; it must be the map given at the start, or the last one set. */
  gboolean (*read) (LbStepper *self, LbTileMap **phi, GError **error);
  /* NULL, or gives a new buffer of packed rows; NULL where there is no room for it. */
  LbBuffer *(*share) (LbStepper *self);
  void (*free) (LbStepper *self);

  int stride;
  /* As of the last step: one for each tile of a tile map, and whether nothing moves any more. */
  DrlseSummary *summaries;
  gboolean is_asleep;
  const DrlseSamples *samples; /* likewise; NULL where nothing ever sleeps */
};

G_STATIC_ASSERT (DRLSE_SQUARE == LB_TILE_SIDE);

static inline void
lb_stepper_free (LbStepper *self)
{
  self->free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbStepper, lb_stepper_free)
