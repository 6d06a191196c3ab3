/* Where each object of a film has lately been, and a ring round each that is in doubt. */
#pragma once

#include "scene.h"

#include <gtk/gtk.h>

#define LB_DOUBT_COLOR 0xf6d32d

/* The last drawing, which serves until the scene is restyled or the view moves. */
typedef struct
{
  GskRenderNode *node;
  LbViewport viewport;
} LbTrails;

void lb_trails_clear (LbTrails *self);
void lb_trails_snapshot (LbTrails *self, LbScene *scene, const LbViewport *viewport,
                         GtkSnapshot *snapshot);
