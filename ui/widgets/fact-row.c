#include "widgets/fact-row.h"

struct _LbFactRow
{
  AdwActionRow parent_instance;
  GtkWidget *value;
};

G_DEFINE_FINAL_TYPE (LbFactRow, lb_fact_row, ADW_TYPE_ACTION_ROW)

void
lb_fact_row_set (LbFactRow *self, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  if (g_str_equal (text, gtk_label_get_text (GTK_LABEL (self->value))))
    return;
  gtk_label_set_text (GTK_LABEL (self->value), text);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text,
                                  -1);
}

static void
lb_fact_row_class_init (LbFactRowClass *klass)
{
}

static void
lb_fact_row_init (LbFactRow *self)
{
  self->value = g_object_new (GTK_TYPE_LABEL, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                              "xalign", 1.0, "justify", GTK_JUSTIFY_RIGHT, "width-chars", 21,
                              "max-width-chars", 21, "margin-top", 6, "margin-bottom", 6, NULL);
  gtk_widget_add_css_class (self->value, "dim-label");
  gtk_widget_add_css_class (self->value, "numeric");
  gtk_widget_add_css_class (GTK_WIDGET (self), "fact");
  adw_action_row_add_suffix (ADW_ACTION_ROW (self), self->value);
}
