/* Following a recipe on one image. */
#pragma once

#include "project/recipe.h"
#include "segmentation/slide-finding.h"

/* The file that @pattern, the recipe's seeds or init, names for an image; NULL for a NULL pattern.
 */
char *lb_recipe_find_file (const LbRecipe *self, const char *pattern, const char *image_path);

/* Finds the objects of a blank @segmentation at one time point, or at LB_ALL_TIME_POINTS. Any
 * thread may call it, each with its own job. Seed files are tracked through a film; the other ways
 * of seeding take every time point by itself. */
gboolean lb_recipe_run (const LbRecipe *self, LbSegmentation *segmentation, int time_point,
                        LbJob *job, GError **error);

/* Whether it can go through a whole slide tile by tile, as only finding can. */
gboolean lb_recipe_suits_slide (const LbRecipe *self);
/* Does that. The recipe fills in @search's finding. */
gboolean lb_recipe_run_on_slide (const LbRecipe *self, LbSegmentation *segmentation,
                                 LbSlideSearch search, LbJob *job, GError **error);
