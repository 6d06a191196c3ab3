/* What the settings ask to have coloured over a scene's picture. */
#pragma once

#include "scene.h"

/* Needs a document. Good until the main loop runs again. */
LbTints lb_scene_get_tints (LbScene *self);
