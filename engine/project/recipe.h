/* The steps from an image to its results, kept as JSON; docs/recipes.md describes the file. */
#pragma once

#include "analysis/find/find.h"
#include "analysis/threshold.h"
#include "core/statistics.h"
#include "ops/operation.h"

#define LB_RECIPE_ENDING ".json"
#define LB_RECIPE_VERSION 2

typedef enum
{
  LB_SEED_THRESHOLD,
  LB_SEED_COLORS,
  LB_SEED_FILES,
  LB_SEED_FIND,
} LbSeedMethod;

/* It owns all that it points to. */
typedef struct
{
  int version;        /* 1 has no LB_SEED_FIND and leaves nothing out */
  int channel;        /* from 0, or LB_ALL_CHANNELS */
  double spacing[3];  /* 0 for the file's */
  char *unit;         /* NULL for the file's */
  GPtrArray *filters; /* of LbOperation; their settings are kept, but not their masks */

  LbSeedMethod method;
  LbThreshold threshold; /* its min_pixels and keep_whole serve colours too */
  LbOperation *classify; /* with its colours */
  /* Paths from the image's folder; either may be NULL. "{name}" stands for the image's name without
   * its ending, and "{recipe}" for the folder of the recipe. */
  char *seeds, *init;
  gboolean split;   /* each connected stroke of those files is an object of its own */
  LbFinder *finder; /* the examples; NULL finds whatever recurs in each image */
  double likeness;
  LbBox left_out; /* where nothing is found; may be empty */

  LbOperation *model; /* NULL takes the seeding's objects as they are */
  GStrv exports;      /* endings, such as ".png"; a batch writes its table in any case */
  char *folder;       /* where the recipe was read from, or NULL */
} LbRecipe;

/* An automatic threshold, no model, and labels as ".tif". */
LbRecipe *lb_recipe_new (void);
void lb_recipe_free (LbRecipe *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbRecipe, lb_recipe_free)

/* What a batch is to do, where its user leaves the network to the recipe. */
LbNetworkUse lb_recipe_get_network_use (const LbRecipe *self);

/* Errors name the file, and the member that is wrong. */
LbRecipe *lb_recipe_load (const char *path, GError **error);
/* Replaces the file atomically. Colours go into it, so it needs no other file. */
gboolean lb_recipe_save (const LbRecipe *self, const char *path, GError **error);
char *lb_recipe_to_json (const LbRecipe *self);
