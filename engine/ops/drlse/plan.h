/* How a device steps an image: the kernel, and the shape of its tiles. */
#pragma once

#include "compute/queue.h"
#include "core/tile-map.h"
#include "drlse/params.h"

/* How many tiles a run will keep live. Unless it is all, they may sleep. */
typedef enum
{
  LB_DRLSE_ALL_LIVE,
  LB_DRLSE_MANY_LIVE,
  LB_DRLSE_FEW_LIVE,
} LbDrlseLoad;

typedef struct
{
  DrlseLayout layout;
  const char *program;
  int group_size;
  int groups; /* to launch; they share out the live tiles */
  int steps;  /* the most in one pass */
  gboolean may_sleep;
} LbDrlsePlan;

LbDrlseLoad lb_drlse_guess_load (const LbDeviceTraits *traits, const LbTileMap *phi,
                                 gboolean may_sleep);
LbDrlsePlan lb_drlse_plan (const LbDeviceTraits *traits, LbExtent extent, LbDrlseLoad load);

/* The bytes of one padded field. */
gsize lb_drlse_field_bytes (DrlseLayout layout);
