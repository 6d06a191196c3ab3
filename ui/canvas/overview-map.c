#include "overview-map.h"

#include "core/statistics.h"
#include "guide-drawing.h"

#define SIZE 160
#define EDGE 8
#define LEAST_FRAME 6
#define FRAME_COLOR 0xe01b24

struct _LbOverviewMap
{
  GtkWidget parent_instance;
  LbScene *scene;
  LbSliceView *view;
  GdkTexture *texture; /* NULL until it is needed */
};

G_DEFINE_FINAL_TYPE (LbOverviewMap, lb_overview_map, GTK_TYPE_WIDGET)

/* How many of the slide's pixels make one of the map's. */
static double
get_scale (LbOverviewMap *self)
{
  LbExtent whole = lb_slice_view_get_viewport (self->view)->whole;
  return MAX (MAX (whole.width, whole.height), 1) / (double) SIZE;
}

/* Channels that are no colours show as the brightest of them. */
static GdkTexture *
make_texture (const LbImage *overview)
{
  const LbImageInfo *info = &overview->info;
  int step = LB_CEIL_DIV (MAX (info->extent.width, info->extent.height), 2 * SIZE);
  int width = LB_CEIL_DIV (info->extent.width, step),
      height = LB_CEIL_DIV (info->extent.height, step);
  gboolean is_color = info->display.is_color && info->channels == 3;
  double range[2] = { 0, 255 };
  if (!is_color || info->type != LB_SAMPLE_UINT8)
    lb_image_quantiles (overview, LB_ALL_CHANNELS, (double[]){ 0.002, 0.998 }, 2, range);

  guint8 *rgb = g_malloc0_n ((gsize) width * height, 3), *to = rgb;
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++, to += 3)
      for (int c = 0; c < MIN (info->channels, LB_MAX_SHOWN_CHANNELS); c++)
        {
          double value = lb_image_value (overview, x * step, y * step, 0, c);
          guint8 light =
              (guint8) fmin (fmax (255 * (value - range[0]) / (range[1] - range[0]), 0), 255);
          if (is_color)
            to[c] = light;
          else
            memset (to, MAX (*to, light), 3);
        }
  g_autoptr (GBytes) bytes = g_bytes_new_take (rgb, to - rgb);
  return gdk_memory_texture_new (width, height, GDK_MEMORY_R8G8B8, bytes, (gsize) 3 * width);
}

static void
lb_overview_map_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  LbOverviewMap *self = LB_OVERVIEW_MAP (widget);
  LbBackdrop *backdrop = lb_scene_get_backdrop (self->scene);
  const LbViewport *viewport = lb_slice_view_get_viewport (self->view);
  if (backdrop == NULL || viewport->portion.scale == 0)
    return;

  LbImage *overview = lb_backdrop_get_overview (backdrop);
  LbScreenPoint end = { gtk_widget_get_width (widget), gtk_widget_get_height (widget) };
  if (self->texture == NULL && overview != NULL)
    self->texture = make_texture (overview);
  if (self->texture != NULL)
    gtk_snapshot_append_texture (snapshot, self->texture, &GRAPHENE_RECT_INIT (0, 0, end.x, end.y));
  lb_guide_frame (snapshot, (LbScreenPoint){ 0 }, end, FALSE, LB_WHITE);

  LbBox seen = lb_viewport_get_seen (viewport).box;
  double scale = get_scale (self);
  double x = (seen.x + seen.width / 2.0) / scale, dx = MAX (seen.width / scale, LEAST_FRAME) / 2;
  double y = (seen.y + seen.height / 2.0) / scale, dy = MAX (seen.height / scale, LEAST_FRAME) / 2;
  lb_guide_frame (snapshot, (LbScreenPoint){ x - dx, y - dy }, (LbScreenPoint){ x + dx, y + dy },
                  FALSE, FRAME_COLOR);
}

static void
update (LbOverviewMap *self)
{
  const LbViewport *viewport = lb_slice_view_get_viewport (self->view);
  gboolean is_wanted =
      lb_scene_get_backdrop (self->scene) != NULL && viewport->portion.scale > 0
      && !lb_box_contains (lb_viewport_get_seen (viewport).box, lb_box_whole (viewport->whole));

  /* The view changes during layout too, when no widget may come or go. */
  gtk_widget_set_opacity (GTK_WIDGET (self), is_wanted);
  gtk_widget_set_can_target (GTK_WIDGET (self), is_wanted);
  if (is_wanted)
    gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
reset (LbOverviewMap *self)
{
  LbExtent whole = lb_slice_view_get_viewport (self->view)->whole;
  g_clear_object (&self->texture);
  gtk_widget_set_size_request (GTK_WIDGET (self), (int) ceil (whole.width / get_scale (self)),
                               (int) ceil (whole.height / get_scale (self)));
  gtk_widget_set_visible (GTK_WIDGET (self), lb_scene_get_backdrop (self->scene) != NULL);
  update (self);
}

static void
dragged (LbOverviewMap *self, double dx, double dy, GtkGestureDrag *gesture)
{
  double x, y;
  if (gtk_gesture_drag_get_start_point (gesture, &x, &y))
    lb_slice_view_center_on (
        self->view, (LbSlicePoint){ (x + dx) * get_scale (self), (y + dy) * get_scale (self) });
}

static void
pressed (LbOverviewMap *self, double x, double y, GtkGestureDrag *gesture)
{
  dragged (self, 0, 0, gesture);
}

GtkWidget *
lb_overview_map_new (LbScene *scene, LbSliceView *view)
{
  LbOverviewMap *self =
      g_object_new (LB_TYPE_OVERVIEW_MAP, "halign", GTK_ALIGN_END, "valign", GTK_ALIGN_END,
                    "margin-end", EDGE, "margin-bottom", EDGE, NULL);
  self->scene = g_object_ref (scene);
  self->view = view;
  g_signal_connect_object (scene, "reset", G_CALLBACK (reset), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (scene, "maps-changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (view, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  reset (self);
  return GTK_WIDGET (self);
}

static void
lb_overview_map_finalize (GObject *object)
{
  g_clear_object (&LB_OVERVIEW_MAP (object)->texture);
  g_object_unref (LB_OVERVIEW_MAP (object)->scene);
  G_OBJECT_CLASS (lb_overview_map_parent_class)->finalize (object);
}

static void
lb_overview_map_class_init (LbOverviewMapClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lb_overview_map_finalize;
  GTK_WIDGET_CLASS (klass)->snapshot = lb_overview_map_snapshot;
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void
lb_overview_map_init (LbOverviewMap *self)
{
  GtkGesture *drag = gtk_gesture_drag_new ();
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (pressed), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (dragged), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (drag));
  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), "pointer");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Overview"), -1);
}
