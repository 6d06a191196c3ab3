#include "gl/shared-textures.h"
#include "overview-map.h"
#include "pane.h"
#include "readout.h"
#include "viewer-private.h"

/* A smaller picture is exported enlarged; a larger one gets thicker lines for each multiple. */
#define EXPORT_SIZE 1024

enum
{
  PROP_CONTROLLER = 1,
  PROP_SETTINGS,
  PROP_ZOOM,
  PROP_IS_VOLUME,
  PROP_HAS_AREA,
  PROP_POINTER_TEXT,
  PROP_ROUTE,
  PROP_RENDERER,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];
static guint area_changed_signal, measured_signal;

G_DEFINE_FINAL_TYPE (LbViewer, lb_viewer, ADW_TYPE_BIN)

GtkWidget *
lb_viewer_new (LbController *controller, LbViewSettings *settings)
{
  return g_object_new (LB_TYPE_VIEWER, "controller", controller, "settings", settings, NULL);
}

static void
notify (LbViewer *self, int property)
{
  g_object_notify_by_pspec (G_OBJECT (self), properties[property]);
}

void
lb_viewer_set_proposals (LbViewer *self, const LbTileMap *proposals)
{
  lb_scene_set_proposals (self->scene, proposals);
}

static gboolean
activate_gl (LbViewer *self)
{
  for (int axis = 0; axis < 3 && self->failure == NULL; axis++)
    if (lb_slice_view_activate_gl (self->slices[axis]))
      return TRUE;
  return FALSE;
}

LbOverlay *
lb_viewer_take_overlay (LbViewer *self, GError **error)
{
  g_return_val_if_fail (lb_scene_get_document (self->scene) != NULL, NULL);
  if (!activate_gl (self))
    {
      lb_fail (error, LB_ERROR_DEVICE, _ ("The overlay cannot be drawn without OpenGL."));
      return NULL;
    }

  LbViewport viewport = *lb_slice_view_get_viewport (lb_viewer_get_active_slice (self));
  lb_viewport_enclose (&viewport, EXPORT_SIZE);
  LbCanvasDrawing drawing = lb_scene_get_drawing (self->scene);
  if (drawing.device_snapshot != NULL)
    {
      drawing.phi = lb_document_get_phi (lb_scene_get_document (self->scene));
      drawing.labels = lb_document_get_labels (lb_scene_get_document (self->scene));
    }
  LbOverlay *overlay =
      lb_overlay_new (gtk_widget_get_display (GTK_WIDGET (self)), &viewport, &drawing,
                      lb_scene_get_state (self->scene)->show_scale_bar, error);
  LbDocument *document = lb_scene_get_document (self->scene);
  if (overlay != NULL && lb_scene_get_state (self->scene)->show_objects)
    lb_overlay_set_rulers (overlay, lb_document_get_rulers (document),
                           lb_document_get_time_point (document));
  return overlay;
}

static void
choose_route (LbViewer *self)
{
  if (self->renderer == NULL && activate_gl (self))
    {
      self->renderer = g_strdup ((const char *) glGetString (GL_RENDERER));
      notify (self, PROP_RENDERER);
    }

  g_autoptr (LbDevice) device = NULL;
  g_object_get (self->controller, "used-device", &device, NULL);
  LbImage *image = lb_scene_get_image (self->scene);
  gboolean shares = device != NULL && image != NULL && !lb_scene_get_state (self->scene)->show_phi
                    && lb_scene_get_backdrop (self->scene) == NULL && activate_gl (self)
                    && lb_route_probe (device, image->info.extent) == LB_ROUTE_CUDA;
  g_object_set (self->controller, "share-snapshots", shares, NULL);
}

static void
route_changed (LbViewer *self)
{
  notify (self, PROP_ROUTE);
}

static void
show_failure (gpointer data)
{
  LbViewer *self = data;
  self->failure_source = 0;
  g_autofree char *description = g_markup_printf_escaped (
      _ ("Levelbrush needs OpenGL 3.3 or OpenGL ES 3.0 to show images. Install or update the "
         "graphics driver, or install Mesa (the package libgl1-mesa-dri) and start Levelbrush with "
         "LIBGL_ALWAYS_SOFTWARE=1. The command levelbrush-cli works without OpenGL.\n\n%s"),
      self->failure);
  adw_bin_set_child (ADW_BIN (self),
                     g_object_new (ADW_TYPE_STATUS_PAGE, "icon-name", "dialog-warning-symbolic",
                                   "title", _ ("OpenGL Is Not Working"), "description", description,
                                   "hexpand", TRUE, "vexpand", TRUE, NULL));
}

/* This comes in mid-frame, when widgets must stay as they are. */
static void
failed (LbViewer *self, const char *message)
{
  if (self->failure != NULL)
    return;
  self->failure = g_strdup (message);
  self->failure_source = g_idle_add_once (show_failure, self);
}

static void
report_status (gpointer data)
{
  LbViewer *self = data;
  self->status_source = 0;
  notify (self, PROP_ZOOM);
  notify (self, PROP_POINTER_TEXT);
}

/* Views change during layout too, when labels must not. */
static void
status_changed (LbViewer *self)
{
  if (self->status_source == 0)
    self->status_source = g_timeout_add_once (0, report_status, self);
}

static void
view_entered (LbViewer *self, GtkEventController *controller)
{
  GtkWidget *view = gtk_event_controller_get_widget (controller);
  self->last_used = LB_IS_SLICE_VIEW (view)
                        ? (LbLayout) lb_slice_view_get_viewport (LB_SLICE_VIEW (view))->slice.axis
                        : LB_LAYOUT_SURFACE;
  status_changed (self);
}

static char *
describe_pointer (LbViewer *self)
{
  int voxel[3];
  for (int axis = 0; axis < 3; axis++)
    if (lb_slice_view_get_pointed_voxel (self->slices[axis], voxel))
      {
        g_autofree char *place = lb_describe_voxel (self->scene, voxel);
        g_autofree char *length = lb_slice_view_describe_ruler (self->slices[axis]);
        return length ? g_strdup_printf ("%s   ↔ %s", place, length) : g_steal_pointer (&place);
      }
  return g_strdup ("");
}

static void
scene_reset (LbViewer *self)
{
  self->last_used = LB_LAYOUT_Z;
  choose_route (self);
  notify (self, PROP_IS_VOLUME);
}

static void
measured (LbViewer *self)
{
  g_signal_emit (self, measured_signal, 0);
}

static void
area_changed (LbViewer *self)
{
  notify (self, PROP_HAS_AREA);
  g_signal_emit (self, area_changed_signal, 0);
}

static void
follow (LbViewer *self, gpointer source, const char *signal, GCallback handler)
{
  g_signal_connect_object (source, signal, handler, self, G_CONNECT_SWAPPED);
}

static void
attach_view (LbViewer *self, GtkGrid *grid, gpointer view, LbLayout place, int column, int row)
{
  GtkEventController *focus = gtk_event_controller_focus_new ();
  follow (self, focus, "enter", G_CALLBACK (view_entered));
  gtk_widget_add_controller (g_object_ref (view), focus);
  gtk_grid_attach (grid, lb_pane_new (self->scene, place, view), column, row, 1, 1);
}

static void
build_views (LbViewer *self)
{
  if (self->controller == NULL || self->settings == NULL || self->scene != NULL)
    return;

  self->scene = lb_scene_new (self->controller, self->settings);
  for (int axis = 0; axis < 3; axis++)
    {
      self->slices[axis] = lb_slice_view_new (self->scene, axis);
      follow (self, self->slices[axis], "changed", G_CALLBACK (status_changed));
      follow (self, self->slices[axis], "measured", G_CALLBACK (measured));
    }
  self->surface = lb_surface_view_new (self->scene);

  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "row-homogeneous", TRUE, "column-homogeneous", TRUE,
                                "column-spacing", 3, NULL);
  attach_view (self, grid, self->slices[LB_AXIS_Z], LB_LAYOUT_Z, 0, 0);
  attach_view (self, grid, self->slices[LB_AXIS_X], LB_LAYOUT_X, 1, 0);
  attach_view (self, grid, self->slices[LB_AXIS_Y], LB_LAYOUT_Y, 0, 1);
  attach_view (self, grid, self->surface, LB_LAYOUT_SURFACE, 1, 1);
  GtkOverlay *overlay = g_object_new (GTK_TYPE_OVERLAY, "child", grid, NULL);
  gtk_overlay_add_overlay (overlay, lb_overview_map_new (self->scene, self->slices[LB_AXIS_Z]));
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (overlay));

  follow (self, self->scene, "reset", G_CALLBACK (scene_reset));
  follow (self, self->scene, "area-changed", G_CALLBACK (area_changed));
  follow (self, self->scene, "failed", G_CALLBACK (failed));
  follow (self, self->settings, "notify::show-phi", G_CALLBACK (choose_route));
  follow (self, self->controller, "notify::used-device", G_CALLBACK (choose_route));
  follow (self, self->controller, "notify::share-snapshots", G_CALLBACK (route_changed));
  follow (self, self->controller, "notify::running", G_CALLBACK (status_changed));
}

static gboolean
lb_viewer_grab_focus (GtkWidget *widget)
{
  LbViewer *self = LB_VIEWER (widget);
  if (self->scene == NULL || self->failure != NULL)
    return FALSE;
  return gtk_widget_grab_focus (lb_viewer_get_active_place (self) == LB_LAYOUT_SURFACE
                                    ? GTK_WIDGET (self->surface)
                                    : GTK_WIDGET (lb_viewer_get_active_slice (self)));
}

static void
lb_viewer_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (lb_viewer_parent_class)->map (widget);
  if (LB_VIEWER (widget)->scene != NULL)
    choose_route (LB_VIEWER (widget));
}

static const char *
describe_route (LbViewer *self)
{
  gboolean shares;
  g_object_get (self->controller, "share-snapshots", &shares, NULL);
  return lb_route_describe (shares ? LB_ROUTE_CUDA : LB_ROUTE_HOST);
}

static void
lb_viewer_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  LbViewer *self = LB_VIEWER (object);
  if (id == PROP_CONTROLLER || id == PROP_SETTINGS)
    g_value_set_object (value,
                        id == PROP_CONTROLLER ? (gpointer) self->controller : self->settings);
  else if (self->scene == NULL)
    g_param_value_set_default (pspec, value);
  else if (id == PROP_ZOOM)
    g_value_set_double (value, lb_viewer_get_zoom (self));
  else if (id == PROP_IS_VOLUME)
    g_value_set_boolean (value, lb_scene_is_volume (self->scene));
  else if (id == PROP_HAS_AREA)
    g_value_set_boolean (
        value, lb_scene_get_area (self->scene) != NULL
                   && !lb_box_is_empty (lb_tile_map_bounds (lb_scene_get_area (self->scene))));
  else if (id == PROP_POINTER_TEXT)
    g_value_take_string (value, describe_pointer (self));
  else if (id == PROP_ROUTE)
    g_value_set_string (value, describe_route (self));
  else
    g_value_set_string (value, self->renderer ? self->renderer : "");
}

static void
lb_viewer_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  LbViewer *self = LB_VIEWER (object);
  if (id == PROP_CONTROLLER)
    g_set_object (&self->controller, g_value_get_object (value));
  else
    g_set_object (&self->settings, g_value_get_object (value));
  build_views (self);
}

static void
lb_viewer_dispose (GObject *object)
{
  LbViewer *self = LB_VIEWER (object);
  G_OBJECT_CLASS (lb_viewer_parent_class)->dispose (object);
  for (int axis = 0; axis < 3; axis++)
    g_clear_object (&self->slices[axis]);
  g_clear_object (&self->surface);
  g_clear_object (&self->scene);
  g_clear_object (&self->controller);
  g_clear_object (&self->settings);
  g_clear_pointer (&self->renderer, g_free);
  g_clear_pointer (&self->failure, g_free);
  g_clear_handle_id (&self->failure_source, g_source_remove);
  g_clear_handle_id (&self->status_source, g_source_remove);
}

static void
lb_viewer_class_init (LbViewerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  object_class->get_property = lb_viewer_get_property;
  object_class->set_property = lb_viewer_set_property;
  object_class->dispose = lb_viewer_dispose;
  widget_class->grab_focus = lb_viewer_grab_focus;
  widget_class->map = lb_viewer_map;

  GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  properties[PROP_CONTROLLER] = g_param_spec_object ("controller", NULL, NULL, LB_TYPE_CONTROLLER,
                                                     readable | G_PARAM_WRITABLE);
  properties[PROP_SETTINGS] = g_param_spec_object ("settings", NULL, NULL, LB_TYPE_VIEW_SETTINGS,
                                                   readable | G_PARAM_WRITABLE);
  properties[PROP_ZOOM] = g_param_spec_double ("zoom", NULL, NULL, 0, G_MAXDOUBLE, 1, readable);
  properties[PROP_IS_VOLUME] = g_param_spec_boolean ("is-volume", NULL, NULL, FALSE, readable);
  properties[PROP_HAS_AREA] = g_param_spec_boolean ("has-area", NULL, NULL, FALSE, readable);
  properties[PROP_POINTER_TEXT] = g_param_spec_string ("pointer-text", NULL, NULL, "", readable);
  properties[PROP_ROUTE] = g_param_spec_string ("route", NULL, NULL, "", readable);
  properties[PROP_RENDERER] = g_param_spec_string ("renderer", NULL, NULL, "", readable);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  measured_signal = g_signal_new ("measured", LB_TYPE_VIEWER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
  area_changed_signal = g_signal_new ("area-changed", LB_TYPE_VIEWER, G_SIGNAL_RUN_LAST, 0, NULL,
                                      NULL, NULL, G_TYPE_NONE, 0);
}

static void
lb_viewer_init (LbViewer *self)
{
  self->last_used = LB_LAYOUT_Z;
}
