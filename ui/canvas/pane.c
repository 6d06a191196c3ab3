#include "pane.h"

#include "readout.h"

struct _LbPane
{
  GtkBox parent_instance;
  LbScene *scene;
  LbLayout place;
  GtkWidget *view, *bar, *title, *number, *button;
  GtkAdjustment *slice; /* counts from 1; NULL for the surface */
  gboolean is_updating;
};

G_DEFINE_FINAL_TYPE (LbPane, lb_pane, GTK_TYPE_BOX)

static const char *
choose_title (LbPane *self, const LbGeometry *geometry)
{
  return self->place == LB_LAYOUT_SURFACE ? _ ("3D")
                                          : lb_describe_plane (geometry, (LbAxis) self->place);
}

static void
update_slider (LbPane *self)
{
  if (self->slice == NULL || !lb_scene_is_volume (self->scene))
    return;

  LbExtent extent = lb_scene_get_image (self->scene)->info.extent;
  int count = ((int[]){ extent.width, extent.height, extent.depth })[self->place];
  int number = lb_scene_get_crosshair (self->scene)[self->place] + 1;
  self->is_updating = TRUE;
  gtk_adjustment_configure (self->slice, number, 1, count, 1, 10, 0);
  self->is_updating = FALSE;

  /* As wide as it ever gets, so that the slider does not shift under the pointer. */
  g_autofree char *widest = g_strdup_printf ("%d/%d", count, count);
  g_autofree char *text = g_strdup_printf ("%d/%d", number, count);
  gtk_label_set_width_chars (GTK_LABEL (self->number), strlen (widest));
  gtk_label_set_text (GTK_LABEL (self->number), text);
}

static void
update (LbPane *self)
{
  gboolean is_volume = lb_scene_is_volume (self->scene);
  LbLayout layout = is_volume ? lb_scene_get_state (self->scene)->layout : LB_LAYOUT_Z;
  gboolean is_alone = layout == self->place;
  gtk_widget_set_visible (GTK_WIDGET (self), is_alone || layout == LB_LAYOUT_ALL);
  gtk_widget_set_visible (self->bar, is_volume);
  if (!is_volume)
    return;

  const char *action = is_alone ? _ ("Show All Views") : _ ("Show This View Alone");
  gtk_button_set_icon_name (GTK_BUTTON (self->button),
                            is_alone ? "view-restore-symbolic" : "view-fullscreen-symbolic");
  gtk_widget_set_tooltip_text (self->button, action);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  action, -1);
  gtk_label_set_text (GTK_LABEL (self->title),
                      choose_title (self, &lb_scene_get_image (self->scene)->info.geometry));
  update_slider (self);
}

static void
toggle_alone (LbPane *self)
{
  gboolean is_alone = lb_scene_get_state (self->scene)->layout == self->place;
  g_object_set (lb_scene_get_settings (self->scene), "layout",
                is_alone ? LB_LAYOUT_ALL : self->place, NULL);
  gtk_widget_grab_focus (self->view);
}

static void
slider_moved (LbPane *self)
{
  if (self->is_updating)
    return;
  int voxel[3];
  memcpy (voxel, lb_scene_get_crosshair (self->scene), sizeof voxel);
  voxel[self->place] = (int) round (gtk_adjustment_get_value (self->slice)) - 1;
  lb_scene_set_crosshair (self->scene, voxel);
}

static void
add_slider (LbPane *self)
{
  static const char *const names[] = { N_ ("X Position"), N_ ("Y Position"), N_ ("Z Position") };
  self->slice = gtk_adjustment_new (1, 1, 1, 1, 10, 0);
  g_signal_connect_swapped (self->slice, "value-changed", G_CALLBACK (slider_moved), self);

  GtkWidget *slider = g_object_new (GTK_TYPE_SCALE, "adjustment", self->slice, "round-digits", 0,
                                    "has-origin", FALSE, "hexpand", TRUE, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (slider), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ (names[self->place]), -1);
  gtk_box_append (GTK_BOX (self->bar), slider);

  self->number = g_object_new (GTK_TYPE_LABEL, "xalign", 1.0, "css-classes",
                               (const char *[]){ "caption", "numeric", NULL }, NULL);
  gtk_box_append (GTK_BOX (self->bar), self->number);
}

static void
add_selection_toggle (LbPane *self)
{
  const char *title = _ ("Show Only the Selected Objects");
  GtkWidget *toggle = g_object_new (GTK_TYPE_TOGGLE_BUTTON, "icon-name", "lb-select-symbolic",
                                    "has-frame", FALSE, "tooltip-text", title, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (toggle), GTK_ACCESSIBLE_PROPERTY_LABEL, title,
                                  -1);
  g_object_bind_property (lb_scene_get_settings (self->scene), "selected-surfaces", toggle,
                          "active", G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
  gtk_widget_set_hexpand (self->title, TRUE);
  gtk_box_append (GTK_BOX (self->bar), toggle);
}

static void
lb_pane_finalize (GObject *object)
{
  g_object_unref (LB_PANE (object)->scene);
  G_OBJECT_CLASS (lb_pane_parent_class)->finalize (object);
}

static void
lb_pane_class_init (LbPaneClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lb_pane_finalize;
}

static void
lb_pane_init (LbPane *self)
{
  self->bar = g_object_new (GTK_TYPE_BOX, "spacing", 2, "margin-start", 8, NULL);
  self->title = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END,
                              "css-classes", (const char *[]){ "caption-heading", NULL }, NULL);
  gtk_box_append (GTK_BOX (self->bar), self->title);
  self->button = g_object_new (GTK_TYPE_BUTTON, "has-frame", FALSE, NULL);
  g_signal_connect_swapped (self->button, "clicked", G_CALLBACK (toggle_alone), self);
}

GtkWidget *
lb_pane_new (LbScene *scene, LbLayout place, GtkWidget *view)
{
  LbPane *self = g_object_new (LB_TYPE_PANE, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
  self->scene = g_object_ref (scene);
  self->place = place;
  self->view = view;
  if (place == LB_LAYOUT_SURFACE)
    add_selection_toggle (self);
  else
    add_slider (self);
  gtk_box_append (GTK_BOX (self->bar), self->button);
  gtk_box_append (GTK_BOX (self), view);
  gtk_box_append (GTK_BOX (self), self->bar);

  g_signal_connect_object (scene, "reset", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (scene, "crosshair-moved", G_CALLBACK (update_slider), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (lb_scene_get_settings (scene), "notify::layout", G_CALLBACK (update),
                           self, G_CONNECT_SWAPPED);
  update (self);
  return GTK_WIDGET (self);
}
