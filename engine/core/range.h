/* The values between two limits. */
#pragma once

#include "core/common.h"

typedef struct
{
  double low, high; /* both belong to it; NaN never does */
} LbRange;

static inline gboolean
lb_range_holds (LbRange range, double value)
{
  return value >= range.low && value <= range.high;
}
