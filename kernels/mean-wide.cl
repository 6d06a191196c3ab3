/* The masked mean in doubles, for floats and for sums that an int cannot hold. */
#define WIDE 1
#include "mean.cl"
