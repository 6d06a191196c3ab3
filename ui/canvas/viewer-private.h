/* The inside of a viewer. viewer.c is the widget, viewer-navigation.c moves its views, and
 * viewer-area.c hands the painted area in and out. */
#pragma once

#include "slice-view.h"
#include "surface-view.h"
#include "viewer.h"

struct _LbViewer
{
  AdwBin parent_instance;
  LbController *controller;
  LbViewSettings *settings;
  LbScene *scene;

  LbSliceView *slices[3];
  LbSurfaceView *surface;
  LbLayout last_used;

  char *renderer;
  char *failure;
  guint failure_source, status_source;
};

/* viewer-navigation.c */

/* The view that fills the area, or else the one that was last used. */
LbLayout lb_viewer_get_active_place (LbViewer *self);
/* That view; the XY slice in place of the surface. */
LbSliceView *lb_viewer_get_active_slice (LbViewer *self);
double lb_viewer_get_zoom (LbViewer *self);
