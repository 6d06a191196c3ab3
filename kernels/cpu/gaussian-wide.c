#include "gaussian.c"
