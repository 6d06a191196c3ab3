/* ImageJ's calibration functions, which turn stored numbers into densities, Hounsfield units and
 * the like. */
#pragma once

#include "io/source.h"

typedef struct
{
  gboolean is_set;
  int kind; /* as ImageJ numbers them */
  double coefficients[5];
  gboolean clips_at_zero;
} LbValueFunction;

LbValueFunction lb_value_function_parse (const char *imagej_description);
/* Only unsigned samples of 8 and 16 bits have such a function. An unknown one gives a warning. */
LbImage *lb_value_function_apply (const LbValueFunction *self, LbImage *stored,
                                  const LbSource *source, GError **error);
