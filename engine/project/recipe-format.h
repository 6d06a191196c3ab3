/* The words that reading and writing a recipe share. */
#pragma once

#include "project/recipe.h"

#define LB_RECIPE_FORMAT "levelbrush-recipe"

/* By LbSeedMethod and by LbPolarity. Both end with NULL. */
extern const char *const lb_seed_method_names[];
extern const char *const lb_polarity_names[];
