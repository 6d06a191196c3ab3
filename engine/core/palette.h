/* The colours and names that objects have until someone chooses others. */
#pragma once

#include "core/tile-map.h"

typedef guint32 LbColor; /* 0xRRGGBB */

#define LB_COLOR_RED(color) ((guint8) ((color) >> 16))
#define LB_COLOR_GREEN(color) ((guint8) ((color) >> 8))
#define LB_COLOR_BLUE(color) ((guint8) (color))

/* Object n has the colour of object n + LB_PALETTE_SIZE. */
#define LB_PALETTE_SIZE 8

/* Black for 0 and white for a background stroke; neither is an object's colour. */
LbColor lb_palette_color (LbLabel label);

/* "Object 7" in every language, because files never depend on the locale. */
char *lb_palette_name (LbLabel label);
/* The same in the user's language, for the screen only. */
char *lb_palette_display_name (LbLabel label);
