/* How a device steps an image: the kernel, and the shape of its tiles. */
#pragma once

#include "compute/queue.h"
#include "drlse/params.h"

typedef struct
{
  DrlseLayout layout;
  const char *program;
  int group_size;
  int groups; /* to launch; they share out the live tiles */
  int steps;  /* the most in one pass */
  gboolean may_sleep;
} LbDrlsePlan;

LbDrlsePlan lb_drlse_plan (const LbDeviceTraits *traits, LbExtent extent, gboolean may_sleep);

/* The bytes of one padded field. */
gsize lb_drlse_field_bytes (DrlseLayout layout);
