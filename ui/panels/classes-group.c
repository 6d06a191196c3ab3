#include "panels/classes-group.h"

#include "panels/class-row.h"
#include "segmentation/results.h"
#include "widgets/widgets.h"

struct _LbClassesGroup
{
  GtkBox parent_instance;
  LbWindowState *state;
  GtkBox *rows;
  GSimpleActionGroup *actions;
  LbJob *job;
};

G_DEFINE_FINAL_TYPE (LbClassesGroup, lb_classes_group, GTK_TYPE_BOX)

/* Rows stay where they can, since one may hold the focus. */
static void
update (LbClassesGroup *self)
{
  int length = lb_class_list_get_length (self->state->classes), index = 0;
  for (GtkWidget *row = gtk_widget_get_first_child (GTK_WIDGET (self->rows)), *next; row != NULL;
       row = next)
    {
      next = gtk_widget_get_next_sibling (row);
      if (index++ >= length)
        gtk_box_remove (self->rows, row);
    }
  for (; index < length; index++)
    gtk_box_append (self->rows, lb_class_row_new (self->state->classes, index));

  lb_action_set_enabled (self->actions, "add", self->state->document != NULL);
  lb_action_set_enabled (self->actions, "assign", length > 0);
  lb_action_set_enabled (self->actions, "propose", length > 1);
}

static void
add (GSimpleAction *action, GVariant *parameter, gpointer group)
{
  LbClassesGroup *self = group;
  lb_class_list_add (self->state->classes);
  lb_class_row_edit_name (LB_CLASS_ROW (gtk_widget_get_last_child (GTK_WIDGET (self->rows))));
}

static void
assign (GSimpleAction *action, GVariant *number, gpointer group)
{
  LbWindowState *state = LB_CLASSES_GROUP (group)->state;
  int index = (int) g_ascii_strtoll (g_variant_get_string (number, NULL), NULL, 10) - 1;
  if (index >= LB_NO_CLASS && index < lb_class_list_get_length (state->classes))
    lb_class_list_assign (state->classes, index);
}

static gpointer
measure (LbJob *job, gpointer segmentation, GError **error)
{
  return lb_segmentation_get_measurements (segmentation, job, error);
}

static void
on_measured (gpointer group, gpointer measurements, gpointer data)
{
  if (measurements != NULL)
    lb_class_list_propose (LB_CLASSES_GROUP (group)->state->classes, measurements);
}

static void
propose (GSimpleAction *action, GVariant *parameter, gpointer group)
{
  static const LbTaskKind kind = { .activity = N_ ("Measuring…"),
                                   .run = measure,
                                   .free_data = (GDestroyNotify) lb_segmentation_unref,
                                   .free_result = (GDestroyNotify) lb_measurements_free,
                                   .done = on_measured };
  LbClassesGroup *self = group;
  lb_job_replace (&self->job,
                  lb_window_state_start (self->state, &kind, self,
                                         lb_document_copy_segmentation (self->state->document)));
}

static void
on_document_changed (LbClassesGroup *self)
{
  lb_job_replace (&self->job, NULL);
}

GActionGroup *
lb_classes_group_get_actions (LbClassesGroup *self)
{
  return G_ACTION_GROUP (self->actions);
}

GtkWidget *
lb_classes_group_new (LbWindowState *state)
{
  static const GActionEntry entries[] = { { "add", add },
                                          { "assign", assign, "s" },
                                          { "propose", propose } };
  LbClassesGroup *self = g_object_new (LB_TYPE_CLASSES_GROUP, NULL);
  self->state = state;
  self->actions = g_simple_action_group_new ();
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries),
                                   self);
  lb_watch (state->classes, "changed", update, self);
  lb_watch (state, "document-changed", on_document_changed, self);
  update (self);
  return GTK_WIDGET (self);
}

static void
lb_classes_group_dispose (GObject *object)
{
  LbClassesGroup *self = LB_CLASSES_GROUP (object);
  lb_job_replace (&self->job, NULL);
  g_clear_object (&self->actions);
  G_OBJECT_CLASS (lb_classes_group_parent_class)->dispose (object);
}

static void
lb_classes_group_class_init (LbClassesGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  G_OBJECT_CLASS (klass)->dispose = lb_classes_group_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("classes-group.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbClassesGroup, rows);
}

static void
lb_classes_group_init (LbClassesGroup *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
