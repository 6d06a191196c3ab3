#include "canvas.h"

#include "mosaic.h"

/* Where OpenGL is software, a moving contour rests this many times as long as it took to draw. */
#define REST_FACTOR 4
#define MAX_REST (400 * G_TIME_SPAN_MILLISECOND)

struct _LbCanvas
{
  GtkGLArea parent_instance;
  LbScene *scene;
  const LbViewport *viewport;
  LbRenderer *renderer;
  LbMosaic mosaic; /* only where GTK draws with Cairo */
  guint refine_source;

  GSignalGroup *clock_signals; /* has a target only where OpenGL is software */
  gint64 paint_start;
};

G_DEFINE_FINAL_TYPE (LbCanvas, lb_canvas, GTK_TYPE_GL_AREA)

GdkGLContext *
lb_gl_area_create_context (GtkGLArea *area)
{
  g_autoptr (GError) error = NULL;
  GdkSurface *surface = gtk_native_get_surface (gtk_widget_get_native (GTK_WIDGET (area)));
  g_autoptr (GdkGLContext) context = gdk_surface_create_gl_context (surface, &error);
  if (context != NULL && gdk_gl_context_realize (context, &error))
    return g_steal_pointer (&context);
  gtk_gl_area_set_error (area, error);
  return NULL;
}

gboolean
lb_gl_area_activate (GtkGLArea *area)
{
  if (!gtk_widget_get_realized (GTK_WIDGET (area)) || gtk_gl_area_get_context (area) == NULL)
    return FALSE;
  gtk_gl_area_make_current (area);
  return gtk_gl_area_get_error (area) == NULL;
}

void
lb_canvas_invalidate (LbCanvas *self)
{
  if (self->renderer != NULL)
    lb_renderer_invalidate (self->renderer);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* The textures of a closed image would otherwise keep it alive while the canvas is hidden. */
static void
drop_renderer (LbCanvas *self)
{
  lb_mosaic_clear (&self->mosaic);
  if (self->renderer != NULL)
    {
      gtk_gl_area_make_current (GTK_GL_AREA (self));
      g_clear_pointer (&self->renderer, lb_renderer_free);
    }
}

static void
refine (gpointer data)
{
  LbCanvas *self = data;
  self->refine_source = 0;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static gboolean
is_drawn_with_cairo (LbCanvas *self)
{
  return GSK_IS_CAIRO_RENDERER (
      gtk_native_get_renderer (gtk_widget_get_native (GTK_WIDGET (self))));
}

static gboolean
render (LbCanvas *self, const LbCanvasDrawing *drawing, GError **error)
{
  if (!is_drawn_with_cairo (self))
    return lb_renderer_draw (self->renderer, self->viewport, drawing, error);

  LbBox damage;
  if (!lb_renderer_update (self->renderer, self->viewport, drawing, &damage, error))
    return FALSE;
  lb_mosaic_update (&self->mosaic, self->renderer, self->viewport, damage);
  return TRUE;
}

static gboolean
draw (LbCanvas *self, GError **error)
{
  if (self->renderer == NULL && (self->renderer = lb_renderer_new (error)) == NULL)
    return FALSE;

  LbCanvasDrawing drawing = lb_scene_get_drawing (self->scene);
  LbBackdrop *backdrop = lb_scene_get_backdrop (self->scene);
  if (backdrop != NULL)
    drawing.slide = lb_backdrop_follow (backdrop, self->viewport);
  if (!lb_scene_get_state (self->scene)->show_objects)
    drawing.slide.objects = NULL;
  if (render (self, &drawing, error))
    return TRUE;
  if (drawing.device_snapshot == NULL)
    return FALSE;

  /* The next frame comes by the host. */
  g_clear_error (error);
  g_object_set (lb_scene_get_controller (self->scene), "share-snapshots", FALSE, NULL);
  drawing.device_snapshot = NULL;
  return render (self, &drawing, error);
}

static gboolean
lb_canvas_render (GtkGLArea *area, GdkGLContext *context)
{
  LbCanvas *self = LB_CANVAS (area);
  g_autoptr (GError) error = NULL;
  if (lb_scene_get_document (self->scene) == NULL)
    lb_gl_clear_to_ground (0);
  else if (!draw (self, &error))
    lb_scene_fail (self->scene, error);
  else if (lb_renderer_has_drafts (self->renderer) && self->refine_source == 0)
    self->refine_source = g_idle_add_once (refine, self);
  return TRUE;
}

static void
lb_canvas_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  LbCanvas *self = LB_CANVAS (widget);
  if (!is_drawn_with_cairo (self))
    GTK_WIDGET_CLASS (lb_canvas_parent_class)->snapshot (widget, snapshot);
  else if (lb_scene_get_document (self->scene) != NULL && lb_gl_area_activate (GTK_GL_AREA (self)))
    {
      lb_canvas_render (GTK_GL_AREA (self), NULL);
      lb_mosaic_snapshot (&self->mosaic, snapshot);
    }
}

static void
lb_canvas_realize (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (lb_canvas_parent_class)->realize (widget);
  GError *error = gtk_gl_area_get_error (GTK_GL_AREA (widget));
  if (error != NULL)
    lb_scene_fail (LB_CANVAS (widget)->scene, error);
}

static void
paint_began (LbCanvas *self)
{
  self->paint_start = g_get_monotonic_time ();
}

/* The whole frame counts, since GTK's part of it is software too. */
static void
paint_ended (LbCanvas *self)
{
  if (self->paint_start > 0)
    lb_scene_rest (self->scene,
                   MIN (REST_FACTOR * (g_get_monotonic_time () - self->paint_start), MAX_REST));
}

static void
lb_canvas_map (GtkWidget *widget)
{
  LbCanvas *self = LB_CANVAS (widget);
  GTK_WIDGET_CLASS (lb_canvas_parent_class)->map (widget);
  self->paint_start = 0;
  if (lb_gl_area_activate (GTK_GL_AREA (self)) && lb_gl_is_software ())
    g_signal_group_set_target (self->clock_signals, gtk_widget_get_frame_clock (widget));
}

static void
lb_canvas_unmap (GtkWidget *widget)
{
  LbCanvas *self = LB_CANVAS (widget);
  g_signal_group_set_target (self->clock_signals, NULL);
  g_clear_handle_id (&self->refine_source, g_source_remove);
  drop_renderer (self);
  GTK_WIDGET_CLASS (lb_canvas_parent_class)->unmap (widget);
}

static void
lb_canvas_finalize (GObject *object)
{
  g_object_unref (LB_CANVAS (object)->clock_signals);
  g_object_unref (LB_CANVAS (object)->scene);
  G_OBJECT_CLASS (lb_canvas_parent_class)->finalize (object);
}

static void
lb_canvas_class_init (LbCanvasClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lb_canvas_finalize;
  GTK_WIDGET_CLASS (klass)->realize = lb_canvas_realize;
  GTK_WIDGET_CLASS (klass)->snapshot = lb_canvas_snapshot;
  GTK_WIDGET_CLASS (klass)->map = lb_canvas_map;
  GTK_WIDGET_CLASS (klass)->unmap = lb_canvas_unmap;
  GTK_GL_AREA_CLASS (klass)->render = lb_canvas_render;
  GTK_GL_AREA_CLASS (klass)->create_context = lb_gl_area_create_context;
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_PRESENTATION);
}

static void
lb_canvas_init (LbCanvas *self)
{
  gtk_widget_set_can_target (GTK_WIDGET (self), FALSE);
  self->clock_signals = g_signal_group_new (GDK_TYPE_FRAME_CLOCK);
  g_signal_group_connect_swapped (self->clock_signals, "before-paint", G_CALLBACK (paint_began),
                                  self);
  g_signal_group_connect_swapped (self->clock_signals, "after-paint", G_CALLBACK (paint_ended),
                                  self);
}

LbCanvas *
lb_canvas_new (LbScene *scene, const LbViewport *viewport)
{
  LbCanvas *self = g_object_new (LB_TYPE_CANVAS, NULL);
  self->scene = g_object_ref (scene);
  self->viewport = viewport;
  g_signal_connect_object (scene, "maps-changed", G_CALLBACK (gtk_widget_queue_draw), self,
                           G_CONNECT_SWAPPED);
  return self;
}
