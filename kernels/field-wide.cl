/* The grey in doubles, for samples that a float cannot hold. */
#define WIDE 1
#include "field.cl"
