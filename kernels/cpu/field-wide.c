#include "field.c"
