#pragma once

#include <glib.h>

/* The values that map to black and to white. */
typedef struct
{
  double black, white;
  gboolean inverted;
} LbContrast;
