/* One pass of the separable Gaussian. The pass along x comes first and reads any sample type; the
 * last one writes any. */
#include "cutout.h"

#include "gaussian.h"

#ifdef WIDE
#define floor_real floor
#else
#define floor_real floorf
#endif

#define TO_SAMPLE(value) ((sample_t) (IS_FLOAT (sample_t) ? (value) : floor_real ((value) + 0.5f)))

#ifndef ON_CPU
/* An item is a sample of the area. */
ITEM_KERNEL (blur_pass, BlurParams, IN (u8, source), IN (real, taps), OUT (u8, target))
{
  y += p.area.y;
  z += p.area.z;
  Axis axis = axis_of (p.source, p.channels, p.axis);
  int centre = p.axis == 0 ? p.area.x + x / p.channels : p.axis == 1 ? y : z;
  size_t line =
      sample_index (p.source, p.channels, p.area.x, y, z) + x - (centre - axis.first) * axis.stride;

  real sum = 0;
  WITH_SAMPLE_TYPE (
      p.source_type, for (int k = 0; k <= 2 * p.reach; k++) {
        int along = clampi (centre - p.reach + k, axis.first, axis.last) - axis.first;
        sum += taps[k] * (real) SAMPLES (source)[line + along * axis.stride];
      });

  size_t index = sample_index (p.target, p.channels, p.area.x, y, z) + x;
  WITH_SAMPLE_TYPE (p.target_type, WRITABLE_SAMPLES (target)[index] = TO_SAMPLE (sum));
}
#endif
