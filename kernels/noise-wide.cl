/* The noise estimate in doubles, for floats and 32-bit integers. */
#define WIDE 1
#include "noise.cl"
