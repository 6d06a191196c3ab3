/* The OpenGL surface under a slice view. */
#pragma once

#include "scene.h"

#include <gtk/gtk.h>

#define LB_TYPE_CANVAS (lb_canvas_get_type ())
G_DECLARE_FINAL_TYPE (LbCanvas, lb_canvas, LB, CANVAS, GtkGLArea)

/* @viewport is its owner's, who calls lb_canvas_invalidate() after changing it. */
LbCanvas *lb_canvas_new (LbScene *scene, const LbViewport *viewport);
void lb_canvas_invalidate (LbCanvas *self);

/* GtkGLArea's own insists on desktop OpenGL; this takes OpenGL ES too. */
GdkGLContext *lb_gl_area_create_context (GtkGLArea *area);
/* Makes a realized area's context current; FALSE where it has none that works. */
gboolean lb_gl_area_activate (GtkGLArea *area);

/* How far a touchpad scrolls, or the picture pans, for one notch of a wheel. */
#define LB_NOTCH_LENGTH 30.0

static inline double
lb_scroll_notches (GtkEventControllerScroll *controller, double delta)
{
  gboolean is_wheel = gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL;
  return is_wheel ? delta : delta / LB_NOTCH_LENGTH;
}
