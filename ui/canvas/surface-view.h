/* A volume's objects in 3D, turned by dragging or the arrows, and zoomed by scrolling. */
#pragma once

#include "scene.h"

#include <gtk/gtk.h>

#define LB_TYPE_SURFACE_VIEW (lb_surface_view_get_type ())
G_DECLARE_FINAL_TYPE (LbSurfaceView, lb_surface_view, LB, SURFACE_VIEW, GtkGLArea)

LbSurfaceView *lb_surface_view_new (LbScene *scene);
void lb_surface_view_zoom_by (LbSurfaceView *self, double factor);
/* Goes back to the first camera, which closes in on the objects whenever they come to rest. */
void lb_surface_view_fit (LbSurfaceView *self);
