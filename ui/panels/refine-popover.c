#include "panels/refine-popover.h"

#include "core/units.h"
#include "settings.h"
#include "widgets/widgets.h"

#define MAX_PIXELS 500

struct _LbRefinePopover
{
  GtkPopover parent_instance;
  LbWindowState *state;
  GtkGrid *buttons;
  GtkLabel *distance_label;
  GtkSpinButton *distance_button;
  GtkAdjustment *distance, *speck_size;
  double millimeters; /* of a pixel, where the distance is in those; else 0 */
  gboolean is_updating;
};

G_DEFINE_FINAL_TYPE (LbRefinePopover, lb_refine_popover, GTK_TYPE_POPOVER)

/* The first ones stand two to a row. */
#define N_PAIRED 8

static const struct
{
  const char *name;
  LbEdit edit;
  const char *title, *help;
} edits[] = {
  { "grow", LB_EDIT_GROW, N_ ("Grow") },
  { "shrink", LB_EDIT_SHRINK, N_ ("Shrink") },
  { "close", LB_EDIT_CLOSE, N_ ("Close Gaps"), N_ ("Morphological closing: grow, then shrink") },
  { "open", LB_EDIT_OPEN, N_ ("Remove Spurs"), N_ ("Morphological opening: shrink, then grow") },
  { "smooth", LB_EDIT_SMOOTH, N_ ("Smooth") },
  { "fill-holes", LB_EDIT_FILL_HOLES, N_ ("Fill Holes") },
  { "drop-specks", LB_EDIT_DROP_SPECKS, N_ ("Remove Specks") },
  { "keep-largest", LB_EDIT_KEEP_LARGEST, N_ ("Keep Largest"),
    N_ ("Keep the largest piece of each object") },
  { "split", LB_EDIT_SPLIT, N_ ("Split Into Pieces"),
    N_ ("Make each piece that touches no other an object of its own") },
  { "separate", LB_EDIT_SEPARATE, N_ ("Separate Into Objects"),
    N_ ("Make each blob of a mask an object of its own") },
};

gboolean
lb_refine_popover_find_edit (LbRefinePopover *self, const char *name, LbEdit *edit, double *amount)
{
  guint i = 0;
  while (i < G_N_ELEMENTS (edits) && !g_str_equal (edits[i].name, name))
    i++;
  if (i == G_N_ELEMENTS (edits))
    return FALSE;

  *edit = edits[i].edit;
  *amount = *edit == LB_EDIT_DROP_SPECKS ? gtk_adjustment_get_value (self->speck_size)
                                         : gtk_adjustment_get_value (self->distance)
                                               / (self->millimeters > 0 ? self->millimeters : 1);
  return TRUE;
}

static const char *
distance_key (LbRefinePopover *self)
{
  return self->millimeters > 0 ? "edit-millimeters" : "edit-distance";
}

static void
on_distance_changed (LbRefinePopover *self)
{
  if (!self->is_updating)
    g_settings_set_double (lb_settings (), distance_key (self),
                           gtk_adjustment_get_value (self->distance));
}

/* Less than a pixel would change nothing, so an image with large ones raises the distance. */
static void
update (LbRefinePopover *self)
{
  LbImage *image = self->state->document ? lb_document_get_image (self->state->document) : NULL;
  self->millimeters = image && lb_image_is_scan (image)
                          ? lb_finest_millimeters (&image->info.geometry, image->info.extent)
                          : 0;
  gboolean is_metric = self->millimeters > 0;
  double least = is_metric ? ceil (10 * self->millimeters - 1e-4) / 10 : 1;
  double most = is_metric ? ceil (MAX_PIXELS * self->millimeters) : MAX_PIXELS;
  double distance = g_settings_get_double (lb_settings (), distance_key (self));
  const char *help = is_metric ? _ ("Millimeters to Grow, Shrink or Smooth By")
                               : _ ("Pixels to Grow, Shrink or Smooth By");

  self->is_updating = TRUE;
  gtk_adjustment_configure (self->distance, CLAMP (distance, least, most), least, most, 1, 5, 0);
  gtk_spin_button_set_digits (self->distance_button, is_metric);
  self->is_updating = FALSE;
  gtk_label_set_text (self->distance_label, is_metric ? _ ("Distance in mm") : _ ("Distance"));
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->distance_button), help);
  lb_widget_set_name (self->distance_button, help);
}

LbRefinePopover *
lb_refine_popover_new (LbWindowState *state)
{
  LbRefinePopover *self = g_object_new (LB_TYPE_REFINE_POPOVER, NULL);
  self->state = state;
  g_settings_bind (lb_settings (), "speck-size", self->speck_size, "value",
                   G_SETTINGS_BIND_DEFAULT);
  g_signal_connect_swapped (self->distance, "value-changed", G_CALLBACK (on_distance_changed),
                            self);
  lb_watch (state, "image-changed", update, self);
  update (self);
  return self;
}

static void
lb_refine_popover_class_init (LbRefinePopoverClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("refine-popover.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbRefinePopover, buttons);
  gtk_widget_class_bind_template_child (widget_class, LbRefinePopover, distance_label);
  gtk_widget_class_bind_template_child (widget_class, LbRefinePopover, distance_button);
  gtk_widget_class_bind_template_child (widget_class, LbRefinePopover, distance);
  gtk_widget_class_bind_template_child (widget_class, LbRefinePopover, speck_size);
}

static void
lb_refine_popover_init (LbRefinePopover *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  for (guint i = 0; i < G_N_ELEMENTS (edits); i++)
    {
      GtkWidget *button = gtk_button_new_with_label (_ (edits[i].title));
      gtk_widget_set_tooltip_text (button, edits[i].help ? _ (edits[i].help) : NULL);
      gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "s", edits[i].name);
      gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "objects.edit");
      gtk_grid_attach (self->buttons, button, i < N_PAIRED ? i % 2 : 0,
                       i < N_PAIRED ? i / 2 : i - N_PAIRED / 2, i < N_PAIRED ? 1 : 2, 1);
    }
  lb_widget_prepare (self);
}
