#include "window/shortcuts.h"

#include "panels/tool-strip.h"
#include "widgets/widgets.h"

#define ROWS_ON_A_PAGE 10

/* A row with a title alone starts a group. One with no action is the picture area's own. */
typedef struct
{
  const char *title;
  const char *keys; /* alternatives, between spaces; the overview shows an action's first */
  const char *action;
  const char *target;
} Shortcut;

static const Shortcut shortcuts[] = {
  { N_ ("Painting") },
  { N_ ("Smaller Brush"), "bracketleft", "win.brush-smaller" },
  { N_ ("Larger Brush"), "bracketright", "win.brush-larger" },
  { N_ ("Undo"), "<Control>z", "win.undo" },
  { N_ ("Redo"), "<Control><Shift>z <Control>y", "win.redo" },
  { N_ ("Move the Tool"), "Left Right Up Down" },
  { N_ ("Put the Tool Down, or Lift It"), "Return" },
  { N_ ("The Same, for Background"), "<Control>Return" },
  { N_ ("Cancel the Stroke"), "Escape" },
  { N_ ("Take a Polygon’s Corner Back"), "BackSpace" },

  { N_ ("Contour") },
  { N_ ("Another Reading of the Dab"), "<Shift>r", "win.reread" },
  { N_ ("Pause"), "k", "win.paused" },
  { N_ ("One Step"), "j", "win.step" },
  { N_ ("Stop Here"), "<Shift>k", "win.stop" },
  { N_ ("Reset the Contour"), "<Control>r", "win.reset" },
  { N_ ("Slow Motion"), "s", "win.slow-motion" },

  { N_ ("Objects") },
  { N_ ("New Object"), "n", "objects.new" },
  { N_ ("New Object With Each Dab"), "d", "win.new-object-per-dab" },
  { N_ ("Find More Like These"), "<Control>f", "find.start" },
  { N_ ("Accept the Proposals"), "<Control><Shift>f", "find.accept" },
  { N_ ("Delete Object"), "Delete", "objects.delete" },
  { N_ ("Merge"), "<Shift>m", "objects.merge" },
  { N_ ("Measurements"), "<Control>m", "win.measure" },

  { N_ ("Selection and Classes") },
  { N_ ("Select All"), "<Control>a", "objects.select", "all" },
  { N_ ("Select None"), "<Control><Shift>a", "objects.select", "none" },
  { N_ ("Give a Class"), "1...9" },
  { N_ ("Take the Class Away"), "<Shift>c", "classes.assign", "0" },
  { N_ ("Class the Rest"), "<Control>k", "classes.propose" },

  { N_ ("Refining") },
  { N_ ("Grow"), "g", "objects.edit", "grow" },
  { N_ ("Shrink"), "<Shift>g", "objects.edit", "shrink" },
  { N_ ("Smooth"), "u", "objects.edit", "smooth" },
  { N_ ("Fill Holes"), "f", "objects.edit", "fill-holes" },
  { N_ ("Remove Specks"), "<Shift>f", "objects.edit", "drop-specks" },
  { N_ ("Keep the Largest Piece"), "<Control>l", "objects.edit", "keep-largest" },

  { N_ ("Files") },
  { N_ ("Open"), "<Control>o", "win.open" },
  { N_ ("Open a Folder"), "<Control><Shift>o", "win.open-folder" },
  { N_ ("Paste an Image"), "<Control>v", "win.paste" },
  { N_ ("Previous Image"), "<Alt>Left", "win.previous-image" },
  { N_ ("Next Image"), "<Alt>Right", "win.next-image" },
  { N_ ("Import a Mask"), "<Control>i", "win.import-labels" },
  { N_ ("Export the Mask"), "<Control>e", "win.export-mask" },
  { N_ ("Save the Project"), "<Control>s", "win.save" },
  { N_ ("Save the Project As"), "<Control><Shift>s", "win.save-as" },

  { N_ ("View") },
  { N_ ("Zoom In"), "plus equal KP_Add <Control>plus <Control>equal", "win.zoom-in" },
  { N_ ("Zoom Out"), "minus KP_Subtract <Control>minus", "win.zoom-out" },
  { N_ ("Fit to Window"), "0 KP_0 <Control>0", "win.zoom-fit" },
  { N_ ("Actual Size"), "<Control>1 1 KP_1", "win.zoom-actual" },
  { N_ ("Show Objects"), "t", "win.show-objects" },
  { N_ ("Show Strokes"), "<Shift>t", "win.show-strokes" },

  { N_ ("Window") },
  { N_ ("Sidebar"), "F9", "win.show-sidebar" },
  { N_ ("Contour Page"), "<Alt>1", "win.show-panel", "contour" },
  { N_ ("Objects Page"), "<Alt>2", "win.show-panel", "objects" },
  { N_ ("Image Page"), "<Alt>3", "win.show-panel", "image" },
  { N_ ("Filters Page"), "<Alt>4", "win.show-panel", "filters" },
  { N_ ("Keyboard Shortcuts"), "<Control>question", "win.shortcuts" },
  { N_ ("Quit"), "<Control>q <Control>w", "window.close" },

  { N_ ("Volumes and Time Series") },
  { N_ ("Next Slice"), "Page_Up" },
  { N_ ("Previous Slice"), "Page_Down" },
  { N_ ("Hold Corrections to the Slice"), "<Shift>h", "win.hold-to-slice" },
  { N_ ("Interpolate Between Slices"), "i", "objects.interpolate" },
  { N_ ("Previous Time Point"), "comma", "win.previous-time" },
  { N_ ("Next Time Point"), "period", "win.next-time" },
  { N_ ("Track Through Later Time Points"), "<Control>t", "win.track" },
  { N_ ("Play the Film"), "slash", "film.play" },

  { N_ ("Tracks") },
  { N_ ("Next Doubt"), "F8", "film.next-doubt" },
  { N_ ("This Is Right"), "<Shift>F8", "film.confirm" },
  { N_ ("End the Track Here"), "<Shift>e", "film.end" },
  { N_ ("Delete From Here On"), "<Shift>Delete", "film.delete" },
  { N_ ("Split the Track Here"), "<Control><Shift>j", "film.split" },
  { N_ ("Join Two Tracks"), "<Control>j", "film.join" },
  { N_ ("Mark a Mother and Her Daughters"), "<Control>d", "film.divide" },
  { N_ ("Carry This Outline Forward"), "<Control><Shift>t", "film.carry" },
};

static GArray *
list_shortcuts (void)
{
  GArray *all = g_array_new (FALSE, FALSE, sizeof (Shortcut));
  for (const LbToolInfo *tool = lb_tools; tool->nick != NULL; tool++)
    {
      Shortcut heading = { tool->group }, row = { tool->title, tool->key, "win.tool", tool->nick };
      if (tool->group != NULL)
        g_array_append_val (all, heading);
      g_array_append_val (all, row);
    }
  return g_array_append_vals (all, shortcuts, G_N_ELEMENTS (shortcuts));
}

static void
install (GtkShortcutController *controller, const Shortcut *row)
{
  /* Backwards, because a menu shows the key that was added last. */
  g_auto (GStrv) keys = g_strsplit (row->keys, " ", -1);
  for (int i = g_strv_length (keys) - 1; i >= 0; i--)
    {
      GtkShortcut *shortcut = gtk_shortcut_new (gtk_shortcut_trigger_parse_string (keys[i]),
                                                gtk_named_action_new (row->action));
      if (row->target != NULL)
        gtk_shortcut_set_arguments (shortcut, g_variant_new_string (row->target));
      gtk_shortcut_controller_add_shortcut (controller, shortcut);
    }
}

/* Unlike an application's accelerators, these come after the focused widget, so that a letter
 * typed into an entry stays a letter. */
void
lb_shortcuts_install (GtkWidget *window)
{
  GtkEventController *controller = gtk_shortcut_controller_new ();
  gtk_widget_add_controller (window, controller);

  /* First, so that 1 zooms only while there is no class. */
  for (char key[] = "1"; key[0] <= '9'; key[0]++)
    install (GTK_SHORTCUT_CONTROLLER (controller), &(Shortcut){ NULL, key, "classes.assign", key });

  g_autoptr (GArray) all = list_shortcuts ();
  for (guint i = 0; i < all->len; i++)
    if (g_array_index (all, Shortcut, i).action != NULL)
      install (GTK_SHORTCUT_CONTROLLER (controller), &g_array_index (all, Shortcut, i));
}

static gboolean
pass_on (GtkWidget *widget, GVariant *arguments, gpointer window)
{
  const char *action;
  g_autoptr (GVariant) target = NULL;
  g_variant_get (arguments, "(&sm@s)", &action, &target);
  return gtk_widget_activate_action_variant (window, action, target);
}

static void
share (GtkEventController *controller, GtkWidget *window, const char *key, const char *action,
       const char *target)
{
  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (controller),
      gtk_shortcut_new_with_arguments (gtk_shortcut_trigger_parse_string (key),
                                       gtk_callback_action_new (pass_on, window, NULL), "(sms)",
                                       action, target));
}

void
lb_shortcuts_share (GtkWidget *other, GtkWidget *window)
{
  GtkEventController *controller = gtk_shortcut_controller_new ();
  gtk_widget_add_controller (other, controller);
  share (controller, window, "Delete", "objects.delete", NULL);
  share (controller, window, "<Shift>m", "objects.merge", NULL);
  share (controller, window, "<Control>z", "win.undo", NULL);
  for (char key[] = "1"; key[0] <= '9'; key[0]++)
    share (controller, window, key, "classes.assign", key);
}

static void
open_element (GString *xml, const char *type, const Shortcut *row)
{
  g_autofree char *text = g_markup_printf_escaped (
      "<child><object class='%s'><property name='title'>%s</property>", type, _ (row->title));
  g_string_append (xml, text);
}

/* A GtkShortcutsWindow can only be filled by a GtkBuilder. */
void
lb_shortcuts_show (GtkWindow *parent)
{
  g_autoptr (GArray) all = list_shortcuts ();
  g_autoptr (GString) xml =
      g_string_new ("<interface><object class='GtkShortcutsWindow' id='window'><child>"
                    "<object class='GtkShortcutsSection' id='section'><property "
                    "name='max-height'>999</property>");

  for (guint i = 0; i < all->len; i++)
    {
      const Shortcut *row = &g_array_index (all, Shortcut, i);
      if (row->keys == NULL)
        {
          g_string_append (xml, i > 0 ? "</object></child>" : "");
          open_element (xml, "GtkShortcutsGroup", row);
          continue;
        }
      gssize length = row->action != NULL ? (gssize) strcspn (row->keys, " ") : -1;
      g_autofree char *key = g_markup_escape_text (row->keys, length);
      open_element (xml, "GtkShortcutsShortcut", row);
      g_string_append_printf (xml, "<property name='accelerator'>%s</property></object></child>",
                              key);
    }
  g_string_append (xml, "</object></child></object></child></object></interface>");

  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_string (xml->str, xml->len);
  /* Only now, because GTK shuffles the groups when it pages them anew for each one added. */
  g_object_set (gtk_builder_get_object (builder, "section"), "max-height", ROWS_ON_A_PAGE, NULL);

  GtkWindow *window = GTK_WINDOW (gtk_builder_get_object (builder, "window"));
  g_object_set (window, "transient-for", parent, "modal", TRUE, "destroy-with-parent", TRUE,
                "title", _ ("Keyboard Shortcuts"), NULL);
  gtk_window_present (window);
}
