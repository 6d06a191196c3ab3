#include "surface-view.h"

#include "canvas.h"
#include "gl/surface-renderer.h"
#include "guide-drawing.h"
#include "mesher.h"

#define RADIANS_PER_UNIT 0.01
#define KEY_STEP 15
#define ZOOM_PER_NOTCH 1.2
#define MIN_ZOOM 0.5
#define MAX_ZOOM 100.0
/* Beyond this, fitting would lose sight of where in the volume the objects lie. */
#define MAX_FITTED_ZOOM 4.0
#define COMPASS_RADIUS 26

struct _LbSurfaceView
{
  GtkGLArea parent_instance;
  LbScene *scene;
  LbMesher *mesher;
  LbSurfaceRenderer *renderer;
  LbCamera camera;
  gboolean is_fitted;
  LbScreenPoint dragged;
  double pinch_scale;
};

G_DEFINE_FINAL_TYPE (LbSurfaceView, lb_surface_view, GTK_TYPE_GL_AREA)

static void
aim_at_objects (LbSurfaceView *self)
{
  gtk_widget_queue_draw (GTK_WIDGET (self));
  if (!lb_scene_is_volume (self->scene)
      || lb_controller_get_running (lb_scene_get_controller (self->scene)))
    return;

  const LbImageInfo *info = &lb_scene_get_image (self->scene)->info;
  const double *spacing = info->geometry.spacing;
  LbBox whole = lb_box_whole (info->extent), box = lb_mesher_get_bounds (self->mesher);
  if (lb_box_is_empty (box))
    box = whole;

  double middle[] = { box.x + box.width / 2.0, box.y + box.height / 2.0, box.z + box.depth / 2.0 };
  lb_surface_point (&info->geometry, middle, self->camera.focus);
  double ratio =
      hypot (hypot (whole.width * spacing[0], whole.height * spacing[1]), whole.depth * spacing[2])
      / hypot (hypot (box.width * spacing[0], box.height * spacing[1]), box.depth * spacing[2]);
  if (self->is_fitted)
    self->camera.zoom = CLAMP (0.8 * ratio, 1, MAX_FITTED_ZOOM);
}

void
lb_surface_view_fit (LbSurfaceView *self)
{
  self->camera = (LbCamera){ .yaw = 0.5, .pitch = 0.4, .zoom = 1 };
  self->is_fitted = TRUE;
  aim_at_objects (self);
}

void
lb_surface_view_zoom_by (LbSurfaceView *self, double factor)
{
  self->camera.zoom = CLAMP (self->camera.zoom * factor, MIN_ZOOM, MAX_ZOOM);
  self->is_fitted = FALSE;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
turn (LbSurfaceView *self, double dx, double dy)
{
  self->camera.yaw -= dx * RADIANS_PER_UNIT;
  self->camera.pitch = CLAMP (self->camera.pitch + dy * RADIANS_PER_UNIT, -G_PI_2, G_PI_2);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
pressed (LbSurfaceView *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self));
  self->dragged = (LbScreenPoint){ 0 };
}

static void
dragged (LbSurfaceView *self, double x, double y)
{
  turn (self, x - self->dragged.x, y - self->dragged.y);
  self->dragged = (LbScreenPoint){ x, y };
}

static gboolean
scrolled (LbSurfaceView *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  lb_surface_view_zoom_by (self, pow (ZOOM_PER_NOTCH, -lb_scroll_notches (controller, dy)));
  return TRUE;
}

static void
pinch_began (LbSurfaceView *self)
{
  self->pinch_scale = 1;
}

static void
pinched (LbSurfaceView *self, double scale)
{
  lb_surface_view_zoom_by (self, scale / self->pinch_scale);
  self->pinch_scale = scale;
}

static gboolean
key_pressed (LbSurfaceView *self, guint key, guint code, GdkModifierType modifiers)
{
  int dx = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
  int dy = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
  if ((dx == 0 && dy == 0) || modifiers & GDK_ALT_MASK)
    return FALSE;
  turn (self, dx * KEY_STEP, dy * KEY_STEP);
  return TRUE;
}

static void
draw_meshes (LbSurfaceView *self, GPtrArray *meshes)
{
  lb_surface_renderer_set_meshes (self->renderer, meshes);
  for (guint i = 0; i < meshes->len; i++)
    {
      const LbMesh *mesh = meshes->pdata[i];
      LbObject *object = lb_document_find_object (lb_scene_get_document (self->scene), mesh->label);
      if (object != NULL && !lb_object_get_hidden (object))
        lb_surface_renderer_draw_mesh (self->renderer, i, lb_object_get_color (object));
    }
}

static gboolean
lb_surface_view_render (GtkGLArea *area, GdkGLContext *context)
{
  LbSurfaceView *self = LB_SURFACE_VIEW (area);
  g_autoptr (GError) error = NULL;
  if (self->renderer == NULL && (self->renderer = lb_surface_renderer_new (&error)) == NULL)
    lb_scene_fail (self->scene, error);
  if (self->renderer == NULL || !lb_scene_is_volume (self->scene))
    return TRUE;

  GtkWidget *widget = GTK_WIDGET (self);
  const LbImageInfo *info = &lb_scene_get_image (self->scene)->info;
  double aspect = (double) gtk_widget_get_width (widget) / gtk_widget_get_height (widget);
  lb_surface_renderer_begin (self->renderer, info, &self->camera, aspect,
                             lb_scene_get_crosshair (self->scene));
  if (lb_mesher_get_meshes (self->mesher) != NULL)
    draw_meshes (self, lb_mesher_get_meshes (self->mesher));
  return TRUE;
}

static void
request_meshes (LbSurfaceView *self)
{
  if (!gtk_widget_get_mapped (GTK_WIDGET (self)) || !lb_scene_is_volume (self->scene))
    return;

  LbController *controller = lb_scene_get_controller (self->scene);
  LbSnapshot *snapshot = lb_controller_get_snapshot (controller);
  LbTileMap *labels =
      snapshot ? snapshot->labels : lb_document_get_labels (lb_scene_get_document (self->scene));
  const LbImageInfo *info = &lb_scene_get_image (self->scene)->info;
  g_autoptr (GArray) only = NULL;
  if (lb_scene_get_state (self->scene)->selected_surfaces
      && lb_document_count_selected (lb_scene_get_document (self->scene)) > 0)
    only = lb_document_list_selected (lb_scene_get_document (self->scene));
  if (labels != NULL)
    lb_mesher_request (self->mesher, labels, only, &info->geometry, snapshot != NULL);
}

static void
restyled (LbSurfaceView *self)
{
  request_meshes (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
reset (LbSurfaceView *self)
{
  lb_mesher_clear (self->mesher);
  lb_surface_view_fit (self);
  request_meshes (self);
}

/* For each axis, the end that is nearer the eye. */
static void
draw_compass (LbSurfaceView *self, GtkSnapshot *snapshot)
{
  static const char *const plain[] = { "x", "y", "z" };
  GtkWidget *widget = GTK_WIDGET (self);
  gboolean is_anatomical = lb_scene_get_image (self->scene)->info.geometry.has_orientation;
  LbScreenPoint hub = { 1.7 * COMPASS_RADIUS,
                        gtk_widget_get_height (widget) - 1.7 * COMPASS_RADIUS };
  double eye[3][3];
  lb_camera_get_axes (&self->camera, eye);

  for (int axis = 0; axis < 3; axis++)
    {
      gboolean reversed = is_anatomical && eye[2][axis] < 0;
      double length = reversed ? -COMPASS_RADIUS : COMPASS_RADIUS;
      LbScreenPoint tip = { hub.x + length * eye[0][axis], hub.y - length * eye[1][axis] };
      double direction[3] = { 0 };
      direction[axis] = 1;
      lb_guide_path (widget, snapshot, (LbScreenPoint[]){ hub, tip }, 2, LB_WHITE);
      lb_guide_text (widget, snapshot,
                     is_anatomical ? lb_anatomical_letter (direction, reversed) : plain[axis],
                     (LbScreenPoint){ tip.x + (tip.x - hub.x) / 3, tip.y + (tip.y - hub.y) / 3 },
                     0.5, 0.5);
    }
}

static void
lb_surface_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  LbSurfaceView *self = LB_SURFACE_VIEW (widget);
  GTK_WIDGET_CLASS (lb_surface_view_parent_class)->snapshot (widget, snapshot);
  if (lb_scene_is_volume (self->scene))
    draw_compass (self, snapshot);
  lb_guide_focus (widget, snapshot);
}

static void
lb_surface_view_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (lb_surface_view_parent_class)->map (widget);
  request_meshes (LB_SURFACE_VIEW (widget));
}

static void
lb_surface_view_unmap (GtkWidget *widget)
{
  if (lb_gl_area_activate (GTK_GL_AREA (widget)))
    g_clear_pointer (&LB_SURFACE_VIEW (widget)->renderer, lb_surface_renderer_free);
  GTK_WIDGET_CLASS (lb_surface_view_parent_class)->unmap (widget);
}

static void
lb_surface_view_finalize (GObject *object)
{
  LbSurfaceView *self = LB_SURFACE_VIEW (object);
  lb_mesher_clear (self->mesher);
  g_object_unref (self->mesher);
  g_object_unref (self->scene);
  G_OBJECT_CLASS (lb_surface_view_parent_class)->finalize (object);
}

static void
lb_surface_view_class_init (LbSurfaceViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  G_OBJECT_CLASS (klass)->finalize = lb_surface_view_finalize;
  widget_class->snapshot = lb_surface_view_snapshot;
  widget_class->map = lb_surface_view_map;
  widget_class->unmap = lb_surface_view_unmap;
  GTK_GL_AREA_CLASS (klass)->render = lb_surface_view_render;
  GTK_GL_AREA_CLASS (klass)->create_context = lb_gl_area_create_context;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static gpointer
add_controller (LbSurfaceView *self, gpointer controller, const char *signal, GCallback handler)
{
  g_signal_connect_swapped (controller, signal, handler, self);
  gtk_widget_add_controller (GTK_WIDGET (self), controller);
  return controller;
}

static void
lb_surface_view_init (LbSurfaceView *self)
{
  g_object_set (self, "has-depth-buffer", TRUE, "focusable", TRUE, "hexpand", TRUE, "vexpand", TRUE,
                NULL);
  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), "grab");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Surface"), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  _ ("The arrow keys turn the volume."), -1);

  GtkGesture *drag =
      add_controller (self, gtk_gesture_drag_new (), "drag-update", G_CALLBACK (dragged));
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (pressed), self);
  GtkGesture *pinch =
      add_controller (self, gtk_gesture_zoom_new (), "scale-changed", G_CALLBACK (pinched));
  g_signal_connect_swapped (pinch, "begin", G_CALLBACK (pinch_began), self);
  add_controller (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_VERTICAL),
                  "scroll", G_CALLBACK (scrolled));
  add_controller (self, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (key_pressed));

  self->mesher = lb_mesher_new ();
  g_signal_connect_object (self->mesher, "changed", G_CALLBACK (aim_at_objects), self,
                           G_CONNECT_SWAPPED);
}

LbSurfaceView *
lb_surface_view_new (LbScene *scene)
{
  LbSurfaceView *self = g_object_new (LB_TYPE_SURFACE_VIEW, NULL);
  self->scene = g_object_ref (scene);
  g_signal_connect_object (scene, "reset", G_CALLBACK (reset), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (scene, "restyled", G_CALLBACK (restyled), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (scene, "maps-changed", G_CALLBACK (request_meshes), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (scene, "crosshair-moved", G_CALLBACK (gtk_widget_queue_draw), self,
                           G_CONNECT_SWAPPED);
  reset (self);
  return self;
}
