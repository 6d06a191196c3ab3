#include "widgets/number-entry.h"

#include "widgets/widgets.h"

#define DIGITS 6

struct _LbNumberEntry
{
  GtkEntry parent_instance;
  double value;
};

G_DEFINE_FINAL_TYPE (LbNumberEntry, lb_number_entry, GTK_TYPE_ENTRY)

static guint typed_signal;

double
lb_number_entry_get_value (LbNumberEntry *self)
{
  return self->value;
}

static void
show_value (LbNumberEntry *self)
{
  g_autofree char *text = lb_format_number (self->value, DIGITS);
  gtk_editable_set_text (GTK_EDITABLE (self), text);
}

static void
commit (LbNumberEntry *self)
{
  /* The text is rounded, so reading it back untouched would change the value. */
  g_autofree char *shown = lb_format_number (self->value, DIGITS);
  g_autofree char *text = g_strdup (gtk_editable_get_text (GTK_EDITABLE (self)));
  if (g_str_equal (text, shown))
    return;

  char *end;
  double value = g_ascii_strtod (g_strdelimit (g_strstrip (text), ",", '.'), &end);
  if (end == text || *end != '\0' || !isfinite (value))
    {
      gtk_widget_error_bell (GTK_WIDGET (self));
      show_value (self);
      return;
    }
  g_object_set (self, "value", value, NULL);
  g_signal_emit (self, typed_signal, 0);
}

static void
lb_number_entry_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_double (value, LB_NUMBER_ENTRY (object)->value);
}

static void
lb_number_entry_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  LB_NUMBER_ENTRY (object)->value = g_value_get_double (value);
  show_value (LB_NUMBER_ENTRY (object));
}

static void
lb_number_entry_class_init (LbNumberEntryClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  object_class->get_property = lb_number_entry_get_property;
  object_class->set_property = lb_number_entry_set_property;
  g_object_class_install_property (
      object_class, 1,
      g_param_spec_double ("value", NULL, NULL, -G_MAXDOUBLE, G_MAXDOUBLE, 0,
                           G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
  typed_signal = g_signal_new ("typed", LB_TYPE_NUMBER_ENTRY, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 0);
}

static void
lb_number_entry_init (LbNumberEntry *self)
{
  g_object_set (self, "input-purpose", GTK_INPUT_PURPOSE_NUMBER, "width-chars", 9,
                "max-width-chars", 9, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self), "numeric");

  GtkEventController *focus = gtk_event_controller_focus_new ();
  g_signal_connect_swapped (focus, "leave", G_CALLBACK (commit), self);
  g_signal_connect (self, "activate", G_CALLBACK (commit), NULL);
  gtk_widget_add_controller (GTK_WIDGET (self), focus);
}
