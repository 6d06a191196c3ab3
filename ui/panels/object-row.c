#include "panels/object-row.h"

#include "core/units.h"
#include "widgets/widgets.h"

struct _LbObjectRow
{
  GtkBox parent_instance;
  LbWindowState *state;
  LbObjectFacts *facts;
  LbObject *object;
  GtkWidget *swatch;
  GtkLabel *name, *area, *details;
  GtkToggleButton *hide_button, *lock_button;
};

G_DEFINE_FINAL_TYPE (LbObjectRow, lb_object_row, GTK_TYPE_BOX)

/* The area, or a volume's volume. */
static char *
describe_size (LbObjectRow *self)
{
  const LbImageInfo whole = lb_document_get_whole_info (self->state->document), *info = &whole;
  LbGeometry upright = lb_geometry_upright (&info->geometry);
  LbAffine cell = lb_geometry_affine (&upright);
  gboolean is_volume = info->extent.depth > 1;
  gboolean has_unit = !g_str_equal (info->geometry.unit, "px");
  double pixel = cell.steps[0][0] * cell.steps[1][1] * (is_volume ? cell.steps[2][2] : 1);

  gboolean is_in_milliliters = is_volume && lb_finest_millimeters (&upright, info->extent) > 0;
  if (is_in_milliliters)
    pixel *= pow (100 * lb_unit_in_meters (info->geometry.unit), 3);

  g_autofree char *number = lb_format_number (lb_object_get_size (self->object) * pixel, 3);
  g_autofree char *unit = lb_format_unit (info->geometry.unit, !has_unit ? 1 : is_volume ? 3 : 2);
  return g_strdup_printf ("%s %s", number, is_in_milliliters ? "mL" : unit);
}

static char *
describe_facts (const LbFacts *facts, const LbImageInfo *info)
{
  g_autofree char *mean = lb_format_number (facts->mean, 3);
  g_autofree char *longest = lb_format_number (facts->diameters.longest.length, 3);
  g_autofree char *across = lb_format_number (facts->diameters.perpendicular.length, 3);
  g_autofree char *unit = lb_format_unit (info->geometry.unit, 1);
  GString *text = g_string_new (NULL);
  if (!isnan (facts->mean))
    {
      g_string_printf (text, _ ("Mean %s"), mean);
      g_string_append (text, info->display.is_ct ? " HU · " : " · ");
    }
  g_string_append_printf (text, "%s × %s %s", longest, across, unit);
  return g_string_free (text, FALSE);
}

static void
update_facts (LbObjectRow *self)
{
  if (self->object == NULL || self->state->document == NULL)
    return;

  LbImage *image = lb_document_get_source (self->state->document);
  const LbFacts *facts = lb_object_facts_get (self->facts, lb_object_get_label (self->object));
  g_autofree char *text = facts ? describe_facts (facts, &image->info) : g_strdup ("");
  gtk_label_set_text (self->details, text);
  gtk_widget_set_visible (GTK_WIDGET (self->details), lb_image_is_scan (image));
}

static void
update (LbObjectRow *self)
{
  if (self->object == NULL || self->state->document == NULL)
    return;

  g_autofree char *size = describe_size (self);
  g_autofree char *title = g_strjoin (" · ", lb_object_get_name (self->object),
                                      lb_object_get_class_name (self->object), NULL);
  gtk_label_set_text (self->name, title);
  gtk_label_set_text (self->area, size);
  gtk_toggle_button_set_active (self->hide_button, lb_object_get_hidden (self->object));
  gtk_toggle_button_set_active (self->lock_button, lb_object_get_locked (self->object));
  gtk_widget_queue_draw (self->swatch);
  update_facts (self);

  GtkWidget *list_item = gtk_widget_get_parent (GTK_WIDGET (self));
  if (list_item != NULL)
    lb_widget_set_name (list_item, lb_object_get_name (self->object));
}

static void
on_toggled (LbObjectRow *self, GtkToggleButton *button)
{
  const char *property = button == self->hide_button ? "hidden" : "locked";
  gboolean was_on, is_on = gtk_toggle_button_get_active (button);
  g_object_get (self->object, property, &was_on, NULL);
  if (is_on != was_on)
    g_object_set (self->object, property, is_on, NULL);
}

static void
draw_swatch (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer row)
{
  LbObjectRow *self = row;
  GdkRGBA color = lb_color_to_rgba (self->object != NULL ? lb_object_get_color (self->object) : 0);
  gdk_cairo_set_source_rgba (cr, &color);
  cairo_arc (cr, width / 2.0, height / 2.0, MIN (width, height) / 2.0, 0, 2 * G_PI);
  cairo_fill (cr);
}

static void
setup_item (LbObjectFacts *facts, GtkListItem *item)
{
  LbObjectRow *self = g_object_new (LB_TYPE_OBJECT_ROW, NULL);
  self->state = lb_object_facts_get_state (facts);
  self->facts = facts;
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self->swatch), draw_swatch, self, NULL);
  lb_watch (self->state, "image-changed", update, self);
  lb_watch (facts, "changed", update_facts, self);
  gtk_list_item_set_child (item, GTK_WIDGET (self));
}

static void
bind_item (GtkListItemFactory *factory, GtkListItem *item)
{
  LbObjectRow *self = LB_OBJECT_ROW (gtk_list_item_get_child (item));
  self->object = g_object_ref (gtk_list_item_get_item (item));
  lb_watch (self->object, "notify", update, self);
  update (self);
}

static void
unbind_item (GtkListItemFactory *factory, GtkListItem *item)
{
  LbObjectRow *self = LB_OBJECT_ROW (gtk_list_item_get_child (item));
  g_signal_handlers_disconnect_by_data (self->object, self);
  g_clear_object (&self->object);
}

GtkListItemFactory *
lb_object_row_factory_new (LbObjectFacts *facts)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_object_set_data_full (G_OBJECT (factory), "facts", g_object_ref (facts), g_object_unref);
  g_signal_connect_swapped (factory, "setup", G_CALLBACK (setup_item), facts);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_item), NULL);
  g_signal_connect (factory, "unbind", G_CALLBACK (unbind_item), NULL);
  return factory;
}

static void
lb_object_row_class_init (LbObjectRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("object-row.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbObjectRow, swatch);
  gtk_widget_class_bind_template_child (widget_class, LbObjectRow, name);
  gtk_widget_class_bind_template_child (widget_class, LbObjectRow, area);
  gtk_widget_class_bind_template_child (widget_class, LbObjectRow, details);
  gtk_widget_class_bind_template_child (widget_class, LbObjectRow, hide_button);
  gtk_widget_class_bind_template_child (widget_class, LbObjectRow, lock_button);
  gtk_widget_class_bind_template_callback (widget_class, on_toggled);
}

static void
lb_object_row_init (LbObjectRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
