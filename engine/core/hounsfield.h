/* Telling a CT by its values, where the file does not say. */
#pragma once

#include "core/image.h"

/* Whether the file says so, or the values gather where air, fat and soft tissue lie in Hounsfield
 * units. It is a guess, good for offering presets but not for naming a unit. The cost does not grow
 * with the image. */
gboolean lb_image_looks_like_ct (const LbImage *image);
