/* Saves the window's filters and model as a recipe, with a way to seed and the exports to write. */
#pragma once

#include "window-state.h"

#define LB_TYPE_RECIPE_DIALOG (lb_recipe_dialog_get_type ())
G_DECLARE_FINAL_TYPE (LbRecipeDialog, lb_recipe_dialog, LB, RECIPE_DIALOG, AdwWindow)

/* @classifier may be NULL. */
GtkWindow *lb_recipe_dialog_new (GtkWindow *parent, LbWindowState *state, LbOperation *classifier);
