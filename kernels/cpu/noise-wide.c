#include "noise.c"
