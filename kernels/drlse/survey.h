/* Summing up phi, square by square. The host uses these too. */
#pragma once

#include "drlse/params.h"

/* Written without calls, so that it reads the same in every dialect. @bits are @phi's. */
#define DRLSE_SUM_UP(area, contour, peak, phi, bits)                                               \
  do                                                                                               \
    {                                                                                              \
      float clamped_ = (phi) > -1.0f ? (phi) : -1.0f;                                              \
      unsigned int size_ = (bits) &0x7fffffffu;                                                    \
      (area) += (int) ((clamped_ < 1.0f ? clamped_ : 1.0f) * DRLSE_AREA_UNIT) + DRLSE_AREA_UNIT;   \
      (contour) += size_ < 0x3f800000u;                                                            \
      (peak) = size_ > (peak) ? size_ : (peak);                                                    \
    }                                                                                              \
  while (0)
