#include "panels/tool-strip.h"

#include "widgets/widgets.h"

struct _LbToolStrip
{
  AdwBin parent_instance;
  LbWindowState *state;
  GPtrArray *buttons; /* one for each of lb_tools, or NULL */
};

G_DEFINE_FINAL_TYPE (LbToolStrip, lb_tool_strip, ADW_TYPE_BIN)

static gboolean
is_volume (const LbImage *image)
{
  return image->info.extent.depth > 1;
}

static gboolean
has_fine_values (const LbImage *image)
{
  return lb_image_is_scan (image)
         || (lb_sample_size (image->info.type) > 1 && !image->info.display.is_color);
}

const LbToolInfo lb_tools[] = {
  { "brush", "b", N_ ("Object Brush"), "lb-brush-symbolic", N_ ("Strokes") },
  { "background", "x", N_ ("Background Brush"), "lb-background-symbolic" },
  { "eraser", "e", N_ ("Stroke Eraser"), "lb-eraser-symbolic" },
  { "box", "<Shift>b", N_ ("Bounding Box"), "lb-box-symbolic", .suits = is_volume },
  { "rectangle", "r", N_ ("Rectangle"), "lb-rectangle-symbolic", N_ ("First Contours") },
  { "ellipse", "o", N_ ("Ellipse"), "lb-ellipse-symbolic" },
  { "lasso", "l", N_ ("Lasso"), "lb-lasso-symbolic" },
  { "label-brush", "p", N_ ("Paint Label"), "lb-pencil-symbolic", N_ ("Direct Edits") },
  { "label-eraser", "<Shift>p", N_ ("Erase Label"), "lb-pencil-erase-symbolic" },
  { "polygon", "<Shift>l", N_ ("Polygon"), "lb-polygon-symbolic", .suits = lb_image_is_scan },
  { "cut", "c", N_ ("Cut Along a Line"), "lb-cut-symbolic" },
  { "select", "v", N_ ("Select"), "lb-select-symbolic", N_ ("Other Tools") },
  { "ruler", "m", N_ ("Ruler"), "lb-ruler-symbolic" },
  { "contrast", "w", N_ ("Drag the Contrast"), "lb-contrast-symbolic", .suits = has_fine_values },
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
update (LbToolStrip *self)
{
  LbDocument *document = self->state->document;
  g_autoptr (GEnumClass) tools = g_type_class_ref (LB_TYPE_TOOL);
  const char *in_hand =
      g_enum_get_value (tools, lb_view_settings_get (self->state->view)->tool)->value_nick;
  for (guint i = 0; document != NULL && i < self->buttons->len; i++)
    if (lb_tools[i].suits != NULL)
      gtk_widget_set_visible (self->buttons->pdata[i],
                              lb_tools[i].suits (lb_document_get_source (document))
                                  || g_str_equal (in_hand, lb_tools[i].nick));
}

void
lb_tool_strip_follow (LbToolStrip *self, LbWindowState *state)
{
  self->state = state;
  lb_watch (state, "image-changed", update, self);
  lb_watch (state->view, "notify::tool", update, self);
}

static void
lb_tool_strip_finalize (GObject *object)
{
  g_ptr_array_unref (LB_TOOL_STRIP (object)->buttons);
  G_OBJECT_CLASS (lb_tool_strip_parent_class)->finalize (object);
}

static void
lb_tool_strip_class_init (LbToolStripClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lb_tool_strip_finalize;
}

static void
lb_tool_strip_init (LbToolStrip *self)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 3);
  gtk_widget_add_css_class (box, "tool-strip");
  self->buttons = g_ptr_array_new ();
  for (const LbToolInfo *tool = lb_tools; tool->nick != NULL; tool++)
    {
      if (tool->group != NULL && tool != lb_tools)
        gtk_box_append (GTK_BOX (box), gtk_separator_new (GTK_ORIENTATION_HORIZONTAL));
      GtkWidget *button = tool->icon ? button_new (tool) : NULL;
      g_ptr_array_add (self->buttons, button);
      if (button != NULL)
        gtk_box_append (GTK_BOX (box), button);
    }
  adw_bin_set_child (ADW_BIN (self), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", box,
                                                   "hscrollbar-policy", GTK_POLICY_NEVER, NULL));
}
