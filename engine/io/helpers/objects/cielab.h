/* Between sRGB and DICOM's colours: CIELab, each part scaled to sixteen bits. */
#pragma once

#include "core/palette.h"

void lb_color_to_cielab (LbColor color, guint16 lab[3]);
LbColor lb_color_from_cielab (const guint16 lab[3]);
