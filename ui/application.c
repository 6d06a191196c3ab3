#include "application.h"

#include "canvas/gl/program.h"
#include "settings.h"
#include "widgets/stray-motion.h"
#include "widgets/widgets.h"
#include "window/window.h"

#include <stdlib.h>

#define EXIT_USAGE 2

struct _LbApplication
{
  AdwApplication parent_instance;
  char **files;
  char *seeds;
  gboolean wants_sample, wants_version;
};

G_DEFINE_FINAL_TYPE (LbApplication, lb_application, ADW_TYPE_APPLICATION)

static void
show_about (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  /* clang-format off */
  adw_show_about_window (gtk_application_get_active_window (application),
                         "application-name", "Levelbrush",
                         "application-icon", LB_APP_ID,
                         "version", LB_VERSION,
                         "comments", _("Outline objects in images with a dab of the brush."),
                         "license-type", GTK_LICENSE_MIT_X11,
                         NULL);
  /* clang-format on */
}

static void
apply_color_scheme (LbApplication *self)
{
  adw_style_manager_set_color_scheme (adw_application_get_style_manager (ADW_APPLICATION (self)),
                                      g_settings_get_enum (lb_settings (), "color-scheme"));
}

/* Where OpenGL is emulated, as in a virtual machine or a remote desktop, GTK's own OpenGL renderer
 * repaints the whole window for each move of the pointer. Cairo repaints only what has changed. */
static void
choose_renderer (GdkDisplay *display)
{
  if (g_getenv ("GSK_RENDERER") != NULL)
    return;

  g_autoptr (GdkGLContext) context = gdk_display_create_gl_context (display, NULL);
  if (context == NULL || !gdk_gl_context_realize (context, NULL))
    return;

  gdk_gl_context_make_current (context);
  if (lb_gl_is_software ())
    g_object_set_data (G_OBJECT (display), "gsk-renderer", "cairo");
  gdk_gl_context_clear_current ();
}

static void
lb_application_startup (GApplication *application)
{
  static const GActionEntry entries[] = { { "about", show_about } };

  G_APPLICATION_CLASS (lb_application_parent_class)->startup (application);
  gtk_window_set_default_icon_name (LB_APP_ID);
  choose_renderer (gdk_display_get_default ());
  lb_drop_stray_motions ();

  /* GTK 4.8 names its accessible objects after the default application's path on the session bus,
   * and crashes where there is a screen reader but no such bus. */
  if (g_application_get_dbus_object_path (application) == NULL)
    g_application_set_default (NULL);

  GActionMap *actions = G_ACTION_MAP (application);
  g_autoptr (GAction) color_scheme = g_settings_create_action (lb_settings (), "color-scheme");
  g_action_map_add_action_entries (actions, entries, G_N_ELEMENTS (entries), application);
  g_action_map_add_action (actions, color_scheme);

  g_signal_connect_object (lb_settings (), "changed::color-scheme", G_CALLBACK (apply_color_scheme),
                           application, G_CONNECT_SWAPPED);
  apply_color_scheme (LB_APPLICATION (application));
}

static void
lb_application_shutdown (GApplication *application)
{
  lb_settings_save ();
  G_APPLICATION_CLASS (lb_application_parent_class)->shutdown (application);
}

static int
refuse_usage (const char *reason)
{
  g_printerr ("levelbrush: %s\n", reason);
  return EXIT_USAGE;
}

static int
lb_application_handle_local_options (GApplication *application, GVariantDict *options)
{
  LbApplication *self = LB_APPLICATION (application);
  guint n_images = (self->files != NULL ? g_strv_length (self->files) : 0) + self->wants_sample;

  if (self->wants_version)
    {
      g_print ("levelbrush %s\n", LB_VERSION);
      return EXIT_SUCCESS;
    }
  if (n_images > 1)
    return refuse_usage (_ ("Give one image; the window steps through the rest of its folder."));
  if (self->seeds != NULL && n_images == 0)
    return refuse_usage (_ ("--seeds needs an image to go with it."));
  if (!gtk_init_check ())
    {
      g_printerr ("levelbrush: %s\n",
                  _ ("No display was found. levelbrush-cli works without one."));
      return EXIT_FAILURE;
    }
  return -1;
}

static void
lb_application_activate (GApplication *application)
{
  LbApplication *self = LB_APPLICATION (application);
  LbWindow *window = lb_window_new (GTK_APPLICATION (self));

  if (self->wants_sample)
    lb_window_open_sample (window, self->seeds);
  else if (self->files != NULL)
    {
      g_autoptr (GFile) file = g_file_new_for_commandline_arg (self->files[0]);
      lb_window_open (window, file, self->seeds);
    }
  gtk_window_present (GTK_WINDOW (window));
  lb_window_offer_recovery (window);
}

static void
lb_application_finalize (GObject *object)
{
  g_strfreev (LB_APPLICATION (object)->files);
  g_free (LB_APPLICATION (object)->seeds);
  G_OBJECT_CLASS (lb_application_parent_class)->finalize (object);
}

static void
lb_application_class_init (LbApplicationClass *klass)
{
  GApplicationClass *application_class = G_APPLICATION_CLASS (klass);
  G_OBJECT_CLASS (klass)->finalize = lb_application_finalize;
  application_class->startup = lb_application_startup;
  application_class->shutdown = lb_application_shutdown;
  application_class->handle_local_options = lb_application_handle_local_options;
  application_class->activate = lb_application_activate;
}

static void
lb_application_init (LbApplication *self)
{
  const GOptionEntry options[] = {
    { "seeds", 0, 0, G_OPTION_ARG_FILENAME, &self->seeds,
      N_ ("Start from the strokes in this file"), N_ ("SEEDS") },
    { "sample", 0, 0, G_OPTION_ARG_NONE, &self->wants_sample, N_ ("Open the built-in sample") },
    { "version", 0, 0, G_OPTION_ARG_NONE, &self->wants_version, N_ ("Print the version") },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->files, NULL, N_ ("[FILE]") },
    { NULL },
  };
  g_application_add_main_option_entries (G_APPLICATION (self), options);
  g_application_set_option_context_summary (
      G_APPLICATION (self), _ ("Outline objects in an image, a folder of slices or a project."));
}

/* Each start is a process of its own, so that one image's trouble never costs another's work. */
GApplication *
lb_application_new (void)
{
  g_set_application_name ("Levelbrush");
  return g_object_new (LB_TYPE_APPLICATION, "application-id", LB_APP_ID, "flags",
                       G_APPLICATION_NON_UNIQUE, NULL);
}
