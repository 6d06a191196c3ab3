#include "panels/tool-strip.h"

#include "widgets/widgets.h"

struct _LbToolStrip
{
  AdwBin parent_instance;
};

G_DEFINE_FINAL_TYPE (LbToolStrip, lb_tool_strip, ADW_TYPE_BIN)

const LbToolInfo lb_tools[] = {
  { "brush", "b", N_ ("Object Brush"), "lb-brush-symbolic", N_ ("Strokes") },
  { "background", "x", N_ ("Background Brush"), "lb-background-symbolic" },
  { "eraser", "e", N_ ("Stroke Eraser"), "lb-eraser-symbolic" },
  { "rectangle", "r", N_ ("Rectangle"), "lb-rectangle-symbolic", N_ ("First Contours") },
  { "ellipse", "o", N_ ("Ellipse"), "lb-ellipse-symbolic" },
  { "lasso", "l", N_ ("Lasso"), "lb-lasso-symbolic" },
  { "label-brush", "p", N_ ("Paint Label"), "lb-pencil-symbolic", N_ ("Direct Edits") },
  { "label-eraser", "<Shift>p", N_ ("Erase Label"), "lb-pencil-erase-symbolic" },
  { "cut", "c", N_ ("Cut Along a Line"), "lb-cut-symbolic" },
  { "select", "v", N_ ("Select"), "lb-select-symbolic", N_ ("Other Tools") },
  { "ruler", "m", N_ ("Ruler"), "lb-ruler-symbolic" },
  { "pan", "h", N_ ("Pan"), "lb-pan-symbolic" },
  { "mark", "a", N_ ("Paint an Area or Color Samples") },
  { NULL },
};

static GtkWidget *
button_new (const LbToolInfo *tool)
{
  guint key;
  GdkModifierType modifiers;
  gtk_accelerator_parse (tool->key, &key, &modifiers);
  g_autofree char *key_name = gtk_accelerator_get_label (key, modifiers);
  g_autofree char *tooltip = g_strdup_printf ("%s (%s)", _ (tool->title), key_name);

  GtkWidget *button = g_object_new (GTK_TYPE_TOGGLE_BUTTON, "icon-name", tool->icon, "has-frame",
                                    FALSE, "focus-on-click", FALSE, "tooltip-text", tooltip, NULL);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "s", tool->nick);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "win.tool");
  return button;
}

static void
lb_tool_strip_class_init (LbToolStripClass *klass)
{
}

static void
lb_tool_strip_init (LbToolStrip *self)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 3);
  gtk_widget_add_css_class (box, "tool-strip");
  for (const LbToolInfo *tool = lb_tools; tool->nick != NULL; tool++)
    {
      if (tool->group != NULL && tool != lb_tools)
        gtk_box_append (GTK_BOX (box), gtk_separator_new (GTK_ORIENTATION_HORIZONTAL));
      if (tool->icon != NULL)
        gtk_box_append (GTK_BOX (box), button_new (tool));
    }
  adw_bin_set_child (ADW_BIN (self), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", box,
                                                   "hscrollbar-policy", GTK_POLICY_NEVER, NULL));
}
