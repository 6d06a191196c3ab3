/* The picture behind "Try the Sample": made-up stained cells, the same on every run. */
#pragma once

#include "core/image.h"

LbImage *lb_sample_image_new (GError **error);
