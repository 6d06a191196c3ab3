#include "panels/ruler-list.h"

#include "canvas/readout.h"
#include "widgets/widgets.h"

#define MAX_HEIGHT 110

struct _LbRulerList
{
  GtkBox parent_instance;
  LbWindowState *state;
  GtkListBox *rows;
  GArray *listed;
};

G_DEFINE_FINAL_TYPE (LbRulerList, lb_ruler_list, GTK_TYPE_BOX)

static void
on_activated (LbRulerList *self, GtkListBoxRow *row)
{
  LbRuler ruler = g_array_index (self->listed, LbRuler, gtk_list_box_row_get_index (row));
  g_object_set (self->state->document, "time-point", ruler.time_point, NULL);
  lb_viewer_reveal_ruler (self->state->viewer, &ruler);
}

static void
on_delete (LbRulerList *self, GtkWidget *button)
{
  GtkWidget *row = gtk_widget_get_ancestor (button, GTK_TYPE_LIST_BOX_ROW);
  gtk_widget_grab_focus (GTK_WIDGET (self->state->viewer));
  lb_document_splice_rulers (self->state->document,
                             gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (row)), 1, NULL, 0);
}

static char *
describe_place (LbDocument *document, const LbRuler *ruler)
{
  const LbImageInfo *info = &lb_document_get_film (document)->info;
  GString *text = g_string_new (NULL);
  if (info->extent.depth > 1)
    g_string_printf (text, "%s %d", lb_describe_plane (&info->geometry, ruler->axis),
                     lb_ruler_get_slice (ruler) + 1);
  if (info->n_time_points > 1)
    {
      g_string_append (text, text->len > 0 ? " · " : "");
      g_string_append_printf (text, _ ("Time Point %d"), ruler->time_point + 1);
    }
  return g_string_free (text, FALSE);
}

static void
add_row (LbRulerList *self, const LbRuler *ruler)
{
  LbDocument *document = self->state->document;
  g_autofree char *length =
      lb_describe_ruler (ruler, &lb_document_get_image (document)->info.geometry);
  g_autofree char *place = describe_place (document, ruler);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "user-trash-symbolic",
                                    "has-frame", FALSE, "tooltip-text", _ ("Delete Ruler"), NULL);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (on_delete), self);

  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 8));
  gtk_box_append (box, g_object_new (GTK_TYPE_IMAGE, "icon-name", "lb-ruler-symbolic",
                                     "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
  gtk_box_append (box, gtk_label_new (length));
  gtk_box_append (box, g_object_new (GTK_TYPE_LABEL, "label", place, "hexpand", TRUE, "xalign", 1.0,
                                     "ellipsize", PANGO_ELLIPSIZE_END, "css-classes",
                                     (const char *[]){ "dim-label", "caption", NULL }, NULL));
  gtk_box_append (box, button);
  gtk_list_box_append (self->rows, GTK_WIDGET (box));
  lb_widget_set_name (gtk_widget_get_parent (GTK_WIDGET (box)), length);
  lb_widget_prepare (box);
}

static void
list_anew (LbRulerList *self)
{
  LbDocument *document = self->state->document;
  g_clear_pointer (&self->listed, g_array_unref);
  self->listed = document ? g_array_ref (lb_document_get_rulers (document)) : lb_rulers_new ();

  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index (self->rows, 0)) != NULL;)
    gtk_list_box_remove (self->rows, GTK_WIDGET (row));
  for (guint i = 0; i < self->listed->len; i++)
    add_row (self, &g_array_index (self->listed, LbRuler, i));
  gtk_widget_set_visible (GTK_WIDGET (self), self->listed->len > 0);
}

static void
update (LbRulerList *self)
{
  LbDocument *document = self->state->document;
  if (document != NULL && lb_document_get_rulers (document) != self->listed)
    list_anew (self);
}

GtkWidget *
lb_ruler_list_new (LbWindowState *state)
{
  LbRulerList *self =
      g_object_new (LB_TYPE_RULER_LIST, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
  self->state = state;
  lb_watch (state, "image-changed", list_anew, self);
  lb_watch (state, "changed", update, self);
  list_anew (self);
  return GTK_WIDGET (self);
}

static void
lb_ruler_list_finalize (GObject *object)
{
  g_array_unref (LB_RULER_LIST (object)->listed);
  G_OBJECT_CLASS (lb_ruler_list_parent_class)->finalize (object);
}

static void
lb_ruler_list_class_init (LbRulerListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lb_ruler_list_finalize;
}

static void
lb_ruler_list_init (LbRulerList *self)
{
  self->rows = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "css-classes",
                             (const char *[]){ "navigation-sidebar", "objects", NULL }, NULL);
  lb_widget_set_name (self->rows, _ ("Rulers"));
  g_signal_connect_swapped (self->rows, "row-activated", G_CALLBACK (on_activated), self);
  gtk_box_append (GTK_BOX (self), gtk_separator_new (GTK_ORIENTATION_HORIZONTAL));
  gtk_box_append (GTK_BOX (self),
                  g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->rows, "hscrollbar-policy",
                                GTK_POLICY_NEVER, "propagate-natural-height", TRUE,
                                "max-content-height", MAX_HEIGHT, NULL));
}
