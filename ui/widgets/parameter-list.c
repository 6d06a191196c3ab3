#include "widgets/parameter-list.h"

#include "ops/model.h"
#include "widgets/widgets.h"

/* A few settings get sliders; a long list of them is easier to read as numbers alone. */
#define MAX_SLIDERS 3
#define MAX_SLIDER_SPAN 10000
#define MAX_LINEAR_SPAN 20

struct _LbParameterList
{
  AdwBin parent_instance;
};

G_DEFINE_FINAL_TYPE (LbParameterList, lb_parameter_list, ADW_TYPE_BIN)

static double
span_of (GtkAdjustment *number)
{
  return gtk_adjustment_get_upper (number) - gtk_adjustment_get_lower (number);
}

/* Over a wide range, such as a radius up to 1000, most of the slider goes to the small values. */
static double
slider_power (GtkAdjustment *number)
{
  return gtk_adjustment_get_lower (number) >= 0 && span_of (number) > MAX_LINEAR_SPAN ? 3 : 1;
}

static gboolean
number_to_slider (GBinding *binding, const GValue *from, GValue *to, gpointer number)
{
  double share = (g_value_get_double (from) - gtk_adjustment_get_lower (number)) / span_of (number);
  g_value_set_double (to, pow (share, 1 / slider_power (number)));
  return TRUE;
}

static gboolean
slider_to_number (GBinding *binding, const GValue *from, GValue *to, gpointer number)
{
  double value = gtk_adjustment_get_lower (number)
                 + span_of (number) * pow (g_value_get_double (from), slider_power (number));
  double step = gtk_adjustment_get_step_increment (number);
  g_value_set_double (to, round (value / step) * step);
  return TRUE;
}

static GtkWidget *
slider_new (GtkAdjustment *number, const char *title)
{
  GtkWidget *slider = gtk_scale_new_with_range (GTK_ORIENTATION_HORIZONTAL, 0, 1, 0.02);
  gtk_range_set_round_digits (GTK_RANGE (slider), -1);
  if (gtk_adjustment_get_lower (number) == -gtk_adjustment_get_upper (number))
    {
      gtk_scale_set_has_origin (GTK_SCALE (slider), FALSE);
      gtk_scale_add_mark (GTK_SCALE (slider), 0.5, GTK_POS_BOTTOM, NULL);
    }
  g_object_bind_property_full (number, "value", gtk_range_get_adjustment (GTK_RANGE (slider)),
                               "value", G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE,
                               number_to_slider, slider_to_number, number, NULL);
  lb_widget_set_name (slider, title);
  return slider;
}

static gboolean
show_automatic (GtkSpinButton *spin)
{
  if (gtk_spin_button_get_value (spin) >= 0)
    return FALSE;
  gtk_editable_set_text (GTK_EDITABLE (spin), _ ("Auto"));
  return TRUE;
}

static int
read_automatic (GtkSpinButton *spin, double *value)
{
  if (strpbrk (gtk_editable_get_text (GTK_EDITABLE (spin)), "0123456789") != NULL)
    return FALSE;
  gtk_spin_button_get_range (spin, value, NULL);
  return TRUE;
}

static GtkWidget *
spin_button_new (GParamSpec *spec)
{
  double min, max, usual, step = 1;
  if (G_IS_PARAM_SPEC_INT (spec))
    {
      const GParamSpecInt *range = G_PARAM_SPEC_INT (spec);
      min = range->minimum, max = range->maximum, usual = range->default_value;
    }
  else
    {
      const GParamSpecDouble *range = G_PARAM_SPEC_DOUBLE (spec);
      min = range->minimum, max = range->maximum, usual = range->default_value;
      step = max - min <= 2 || usual < 0 ? 0.01 : 0.1;
    }

  /* A default that is the negative minimum leaves the value to the operation. Here that is one
   * step below zero. */
  gboolean may_be_automatic = min < 0 && usual == min;
  GtkWidget *spin = gtk_spin_button_new_with_range (may_be_automatic ? -step : min, max, step);
  gtk_spin_button_set_digits (GTK_SPIN_BUTTON (spin), G_IS_PARAM_SPEC_INT (spec) ? 0 : 2);
  if (may_be_automatic)
    {
      gtk_spin_button_set_numeric (GTK_SPIN_BUTTON (spin), FALSE);
      g_signal_connect (spin, "output", G_CALLBACK (show_automatic), NULL);
      g_signal_connect (spin, "input", G_CALLBACK (read_automatic), NULL);
    }
  return spin;
}

/* The values of an enum setting count from 0, so each is its own place in the list. */
static GtkWidget *
drop_down_new (GParamSpec *spec)
{
  GtkStringList *names = gtk_string_list_new (NULL);
  for (GEnumValue *choice = G_PARAM_SPEC_ENUM (spec)->enum_class->values; choice->value_name;
       choice++)
    gtk_string_list_append (names, _ (choice->value_name));
  return gtk_drop_down_new (G_LIST_MODEL (names), NULL);
}

static gboolean
is_number (GParamSpec *spec)
{
  return G_IS_PARAM_SPEC_INT (spec) || G_IS_PARAM_SPEC_DOUBLE (spec);
}

/* Says in @property where the widget holds the value. */
static GtkWidget *
control_new (GParamSpec *spec, const char **property)
{
  if (is_number (spec))
    return *property = "value", spin_button_new (spec);
  if (G_IS_PARAM_SPEC_ENUM (spec))
    return *property = "selected", drop_down_new (spec);
  if (G_IS_PARAM_SPEC_STRING (spec))
    return *property = "text", gtk_entry_new ();
  return *property = "active", gtk_switch_new ();
}

static gboolean
to_control (GBinding *binding, const GValue *from, GValue *to, gpointer data)
{
  if (!G_VALUE_HOLDS_STRING (from) || g_value_get_string (from) != NULL)
    return g_value_transform (from, to);
  g_value_set_static_string (to, "");
  return TRUE;
}

static gboolean
from_control (GBinding *binding, const GValue *from, GValue *to, gpointer data)
{
  if (G_VALUE_HOLDS_ENUM (to))
    g_value_set_enum (to, (int) g_value_get_uint (from));
  else if (!G_VALUE_HOLDS_STRING (from) || *g_value_get_string (from) != '\0')
    return g_value_transform (from, to);
  return TRUE;
}

static GtkWidget *
row_new (LbOperation *operation, GParamSpec *spec, gboolean wants_slider)
{
  const char *title = _ (g_param_spec_get_nick (spec));
  const char *property;
  GtkWidget *control = control_new (spec, &property);
  gtk_widget_set_valign (control, GTK_ALIGN_CENTER);
  lb_widget_set_name (control, title);
  g_object_bind_property_full (operation, spec->name, control, property,
                               G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE, to_control,
                               from_control, NULL, NULL);

  GtkWidget *grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 6, NULL);
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "label", title, "xalign", 0.0, "hexpand", TRUE, "vexpand", TRUE,
                    "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);
  gtk_widget_add_css_class (grid, "parameter");
  gtk_grid_attach (GTK_GRID (grid), label, 0, 0, 1, 1);
  gtk_grid_attach (GTK_GRID (grid), control, 1, 0, 1, 1);

  if (is_number (spec))
    {
      GtkAdjustment *number = gtk_spin_button_get_adjustment (GTK_SPIN_BUTTON (control));
      gtk_editable_set_width_chars (GTK_EDITABLE (control), 5);
      gtk_editable_set_max_width_chars (GTK_EDITABLE (control), 5);
      if (wants_slider && span_of (number) <= MAX_SLIDER_SPAN)
        gtk_grid_attach (GTK_GRID (grid), slider_new (number, title), 0, 1, 2, 1);
    }

  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", grid, "activatable", FALSE,
                                 "focusable", FALSE, "vexpand", FALSE, NULL);
  gtk_widget_set_tooltip_text (row, _ (g_param_spec_get_blurb (spec)));
  return row;
}

void
lb_parameter_list_set_operation (LbParameterList *self, LbOperation *operation)
{
  g_autofree GParamSpec **specs = operation != NULL ? lb_operation_list_settings (operation) : NULL;
  int count = 0, numbers = 0;
  /* What all models share describes their strokes, and here those come from the document. */
  for (int i = 0; specs != NULL && specs[i] != NULL; i++)
    if (specs[i]->owner_type != LB_TYPE_MODEL && !(specs[i]->flags & LB_PARAM_SET_BY_CALLER))
      {
        numbers += is_number (specs[i]);
        specs[count++] = specs[i];
      }

  GtkWidget *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  gtk_widget_add_css_class (list, "boxed-list");
  for (int i = 0; i < count; i++)
    gtk_list_box_append (GTK_LIST_BOX (list),
                         row_new (operation, specs[i], numbers <= MAX_SLIDERS));
  lb_widget_prepare (list);

  /* The window would keep the focus on a piece of a row that is gone. */
  if (gtk_widget_get_focus_child (GTK_WIDGET (self)) != NULL)
    gtk_root_set_focus (gtk_widget_get_root (GTK_WIDGET (self)), NULL);
  adw_bin_set_child (ADW_BIN (self), list);
  gtk_widget_set_visible (GTK_WIDGET (self), count > 0);
}

static void
lb_parameter_list_class_init (LbParameterListClass *klass)
{
}

static void
lb_parameter_list_init (LbParameterList *self)
{
}
