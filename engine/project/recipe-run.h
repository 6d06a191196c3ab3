/* Following a recipe on one image. */
#pragma once

#include "project/project.h"
#include "project/recipe.h"

#define LB_ALL_TIME_POINTS (-1)

/* The file that @pattern, the recipe's seeds or init, names for an image; NULL for a NULL pattern.
 */
char *lb_recipe_find_file (const LbRecipe *self, const char *pattern, const char *image_path);

/* Finds the objects at one time point, or at all. Any thread may call it, each with its own job.
 * Seed files serve the first time point, and each result starts the next; the other ways of seeding
 * take every time point by itself. */
LbProject *lb_recipe_run (const LbRecipe *self, LbImage *image, const char *image_path,
                          int time_point, LbJob *job, GError **error);
