#include "panels/class-row.h"

#include "widgets/widgets.h"
#include "window-state.h"

struct _LbClassRow
{
  GtkBox parent_instance;
  LbClassList *classes;
  int index;
  GtkButton *assign_button;
  GtkColorChooser *color_button;
  GtkEditable *name_entry;
  GtkLabel *count;
  char *shown_name;
};

G_DEFINE_FINAL_TYPE (LbClassRow, lb_class_row, GTK_TYPE_BOX)

static const LbClass *
get_class (LbClassRow *self)
{
  return self->index < lb_class_list_get_length (self->classes)
             ? lb_class_list_get (self->classes, self->index)
             : NULL;
}

static void
update (LbClassRow *self)
{
  const LbClass *class = get_class (self);
  if (class == NULL)
    return;

  /* A name that is being typed outlasts a change of the count. */
  if (g_strcmp0 (self->shown_name, class->name) != 0)
    gtk_editable_set_text (self->name_entry, class->name);
  g_free (self->shown_name);
  self->shown_name = g_strdup (class->name);

  GdkRGBA color = lb_color_to_rgba (class->color);
  g_autofree char *count = g_strdup_printf ("%u", class->count);
  g_autofree char *tip = g_strdup_printf (_ ("Class the Selected Objects as “%s”"), class->name);
  gtk_color_chooser_set_rgba (self->color_button, &color);
  gtk_label_set_text (self->count, count);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->assign_button), tip);
  lb_widget_set_name (self->assign_button, tip);
}

static void
commit (LbClassRow *self)
{
  GdkRGBA color;
  g_autofree char *name = g_strdup (gtk_editable_get_text (self->name_entry));
  gtk_color_chooser_get_rgba (self->color_button, &color);
  g_clear_pointer (&self->shown_name, g_free);
  if (get_class (self) != NULL)
    lb_class_list_change (self->classes, self->index, name, lb_color_from_rgba (&color));
}

static void
on_name_activated (LbClassRow *self)
{
  commit (self);
  gtk_root_set_focus (gtk_widget_get_root (GTK_WIDGET (self)), NULL);
}

static void
on_remove (LbClassRow *self)
{
  lb_class_list_remove (self->classes, self->index);
}

void
lb_class_row_edit_name (LbClassRow *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->name_entry));
}

GtkWidget *
lb_class_row_new (LbClassList *classes, int index)
{
  LbClassRow *self = g_object_new (LB_TYPE_CLASS_ROW, NULL);
  self->classes = g_object_ref (classes);
  self->index = index;

  g_autofree char *number = g_strdup_printf ("%d", index + 1);
  gtk_button_set_label (self->assign_button, number);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (self->assign_button), "s", number);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (self->assign_button), "classes.assign");
  lb_watch (classes, "changed", update, self);
  update (self);
  return GTK_WIDGET (self);
}

static void
lb_class_row_finalize (GObject *object)
{
  LbClassRow *self = LB_CLASS_ROW (object);
  g_object_unref (self->classes);
  g_free (self->shown_name);
  G_OBJECT_CLASS (lb_class_row_parent_class)->finalize (object);
}

static void
lb_class_row_class_init (LbClassRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  G_OBJECT_CLASS (klass)->finalize = lb_class_row_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("class-row.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbClassRow, assign_button);
  gtk_widget_class_bind_template_child (widget_class, LbClassRow, color_button);
  gtk_widget_class_bind_template_child (widget_class, LbClassRow, name_entry);
  gtk_widget_class_bind_template_child (widget_class, LbClassRow, count);
  gtk_widget_class_bind_template_callback (widget_class, commit);
  gtk_widget_class_bind_template_callback (widget_class, on_name_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_remove);
}

static void
lb_class_row_init (LbClassRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
