#include "film/time-bar.h"
#include "panels/activity-pill.h"
#include "panels/classes-group.h"
#include "panels/contour-panel.h"
#include "panels/control-bar.h"
#include "panels/find-panel.h"
#include "panels/image-panel.h"
#include "panels/objects-panel.h"
#include "panels/tool-strip.h"
#include "panels/welcome-page.h"
#include "settings.h"
#include "widgets/focus.h"
#include "window/shortcuts.h"
#include "window/window-private.h"

/* A toast stays long enough to read it. */
#define TOAST_SECONDS 4
#define CHARACTERS_READ_IN_A_SECOND 15

G_DEFINE_FINAL_TYPE (LbWindow, lb_window, ADW_TYPE_APPLICATION_WINDOW)

/* A new toast replaces the last, so it repeats what there has been no time to read. */
static char *
join_to_unread (LbWindow *self, const char *text)
{
  gint64 now = g_get_monotonic_time ();
  if (self->toast == NULL || now - self->toast_time > G_USEC_PER_SEC / 4)
    {
      self->toast_time = now;
      return g_strdup (text);
    }
  const char *unread = gtk_label_get_text (GTK_LABEL (adw_toast_get_custom_title (self->toast)));
  return strstr (unread, text) != NULL ? g_strdup (unread) : g_strjoin ("\n", unread, text, NULL);
}

/* A toast's own title is markup on a single line, which would cut off the cause of an error. */
AdwToast *
lb_window_show_message (LbWindow *self, const char *text)
{
  g_autofree char *fresh = g_utf8_make_valid (text, -1);
  g_autofree char *valid = join_to_unread (self, fresh);
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "label", valid, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                    "max-width-chars", 70, "lines", 6, "ellipsize", PANGO_ELLIPSIZE_END, "xalign",
                    0.0, "margin-top", 4, "margin-bottom", 4, NULL);
  guint seconds = TOAST_SECONDS + g_utf8_strlen (valid, -1) / CHARACTERS_READ_IN_A_SECOND;
  AdwToast *toast = g_object_new (ADW_TYPE_TOAST, "custom-title", label, "timeout", seconds, NULL);

  if (self->toast != NULL)
    adw_toast_dismiss (self->toast);
  g_set_weak_pointer (&self->toast, toast);
  adw_toast_overlay_add_toast (self->toasts, toast);
  return toast;
}

static void
update_title (LbWindow *self)
{
  LbDocument *document = self->state->document;
  if (document == NULL)
    return;

  const char *name = lb_document_get_title (document);
  g_autofree char *marked =
      g_strconcat (lb_document_get_modified (document) ? "• " : "", name, NULL);
  g_autofree char *title = g_strdup_printf ("%s – Levelbrush", marked);
  if (g_strcmp0 (title, gtk_window_get_title (GTK_WINDOW (self))) == 0)
    return;

  adw_window_title_set_title (self->title, marked);
  gtk_window_set_title (GTK_WINDOW (self), title);
}

void
lb_window_update_page (LbWindow *self)
{
  LbDocument *document = self->state->document;
  gboolean is_opening = self->state->n_opening > 0 || self->preparation != NULL;
  const char *page = document != NULL ? "editor" : is_opening ? "opening" : "welcome";

  gtk_stack_set_visible_child_name (self->pages, page);
  gtk_widget_set_visible (self->history_buttons, document != NULL);
  gtk_widget_set_visible (self->folder_buttons,
                          document != NULL && lb_document_get_image_path (document) != NULL);
}

static void
on_document_changed (LbWindow *self)
{
  lb_window_update_page (self);
  if (self->state->document != NULL)
    {
      g_settings_bind (lb_settings (), "new-object-per-dab", self->state->document,
                       "new-object-per-dab", G_SETTINGS_BIND_GET | G_SETTINGS_BIND_NO_SENSITIVITY);
      gtk_widget_grab_focus (GTK_WIDGET (self->state->viewer));
    }
}

void
lb_window_need_document (LbWindow *self, const char *const *names)
{
  for (int i = 0; names[i] != NULL; i++)
    lb_action_set_enabled (self, names[i], self->state->document != NULL);
}

static GtkWidget *
add_panel (LbWindow *self, GtkWidget *panel, const char *name, const char *title, const char *icon)
{
  adw_view_stack_add_titled_with_icon (self->panels, panel, name, title, icon);
  lb_widget_prepare_page (panel);
  return panel;
}

static void
show_objects (LbWindow *self)
{
  adw_view_stack_set_visible_child_name (self->panels, "objects");
  gtk_widget_grab_focus (GTK_WIDGET (self->state->viewer));
}

/* The next dab is then one more example, and no correction of the last. */
static void
find_objects (GtkWidget *widget, const char *action, GVariant *parameter)
{
  LbWindow *self = LB_WINDOW (widget);
  if (self->state->document == NULL)
    return;

  g_settings_set_boolean (lb_settings (), "new-object-per-dab", TRUE);
  gtk_widget_set_visible (self->sidebar, TRUE);
  adw_view_stack_set_visible_child_name (self->panels, "find");
  gtk_widget_grab_focus (GTK_WIDGET (self->state->viewer));
}

static void
accept_proposals (GtkWidget *widget, const char *action, GVariant *parameter)
{
  lb_find_panel_accept (
      LB_FIND_PANEL (adw_view_stack_get_child_by_name (LB_WINDOW (widget)->panels, "find")));
}

static void
offer_filters (LbWindow *self)
{
  adw_view_stack_page_set_visible (
      adw_view_stack_get_page (self->panels, GTK_WIDGET (self->filter_panel)),
      !lb_window_state_has_slide (self->state));
}

static void
add_editor_widgets (LbWindow *self)
{
  LbWindowState *state = self->state;
  lb_tool_strip_follow (LB_TOOL_STRIP (self->tool_strip), state);
  gtk_widget_set_vexpand (GTK_WIDGET (state->viewer), TRUE);
  gtk_box_append (self->picture_column, GTK_WIDGET (state->viewer));
  gtk_box_append (self->picture_column, lb_time_bar_new (state, GTK_WIDGET (self)));
  gtk_box_append (self->picture_column, lb_control_bar_new (state));
  gtk_overlay_add_overlay (self->overlay, lb_activity_pill_new (state));

  add_panel (self, lb_contour_panel_new (state), "contour", _ ("Contour"), "lb-contour-symbolic");
  GtkWidget *classes = lb_classes_group_new (state);
  GtkWidget *objects = add_panel (self, lb_objects_panel_new (state, classes), "objects",
                                  _ ("Objects"), "lb-objects-symbolic");
  GtkWidget *find =
      add_panel (self, lb_find_panel_new (state), "find", _ ("Find"), "edit-find-symbolic");
  lb_watch (find, "done", show_objects, self);
  add_panel (self, lb_image_panel_new (state), "image", _ ("Image"), "lb-contrast-symbolic");
  self->filter_panel = LB_FILTER_PANEL (add_panel (self, lb_filter_panel_new (state), "filters",
                                                   _ ("Filters"), "lb-filter-symbolic"));
  lb_watch (state, "document-changed", offer_filters, self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "classes",
                                  lb_classes_group_get_actions (LB_CLASSES_GROUP (classes)));
  gtk_widget_insert_action_group (GTK_WIDGET (self), "objects",
                                  lb_objects_panel_get_actions (LB_OBJECTS_PANEL (objects)));
}

static void
remember (gpointer object, const char *property, const char *key)
{
  g_settings_bind (lb_settings (), key, object, property, G_SETTINGS_BIND_NO_SENSITIVITY);
}

static void
restore_state (LbWindow *self)
{
  /* No search starts unasked. */
  g_autofree char *panel = g_settings_get_string (lb_settings (), "panel");
  if (g_str_equal (panel, "find"))
    g_settings_set_string (lb_settings (), "panel", "objects");
  remember (self, "default-width", "window-width");
  remember (self, "default-height", "window-height");
  remember (self, "maximized", "window-maximized");
  remember (self->sidebar, "visible", "show-sidebar");
  remember (self->panels, "visible-child-name", "panel");
  remember (self->state->view, "fill-opacity", "fill-opacity");
  remember (self->state->view, "show-strokes", "show-strokes");
  remember (self->state->view, "show-scale-bar", "show-scale-bar");
}

static gboolean
lb_window_close_request (GtkWindow *window)
{
  LbWindow *self = LB_WINDOW (window);
  if (!self->may_close && lb_window_ask_before_closing (self))
    return TRUE;

  self->may_close = TRUE;
  /* Taking the widgets apart changes these. */
  g_settings_unbind (self->panels, "visible-child-name");
  g_settings_unbind (self->sidebar, "visible");
  lb_window_state_close (self->state);
  return GTK_WINDOW_CLASS (lb_window_parent_class)->close_request (window);
}

static void
lb_window_finalize (GObject *object)
{
  LbWindow *self = LB_WINDOW (object);
  g_clear_weak_pointer (&self->toast);
  g_clear_object (&self->preparation);
  g_object_unref (self->state);
  g_free (self->seeds);
  G_OBJECT_CLASS (lb_window_parent_class)->finalize (object);
}

static void
lb_window_class_init (LbWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  G_OBJECT_CLASS (klass)->finalize = lb_window_finalize;
  GTK_WINDOW_CLASS (klass)->close_request = lb_window_close_request;

  gtk_widget_class_install_action (widget_class, "find.start", NULL, find_objects);
  gtk_widget_class_install_action (widget_class, "find.accept", NULL, accept_proposals);

  g_type_ensure (LB_TYPE_TOOL_STRIP);
  g_type_ensure (LB_TYPE_WELCOME_PAGE);
  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("window.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbWindow, title);
  gtk_widget_class_bind_template_child (widget_class, LbWindow, folder_buttons);
  gtk_widget_class_bind_template_child (widget_class, LbWindow, folder_toggle);
  gtk_widget_class_bind_template_child (widget_class, LbWindow, history_buttons);
  gtk_widget_class_bind_template_child (widget_class, LbWindow, sidebar);
  gtk_widget_class_bind_template_child (widget_class, LbWindow, tool_strip);
  gtk_widget_class_bind_template_child (widget_class, LbWindow, overlay);
  gtk_widget_class_bind_template_child (widget_class, LbWindow, toasts);
  gtk_widget_class_bind_template_child (widget_class, LbWindow, pages);
  gtk_widget_class_bind_template_child (widget_class, LbWindow, picture_column);
  gtk_widget_class_bind_template_child (widget_class, LbWindow, panels);
  gtk_widget_class_bind_template_child (widget_class, LbWindow, recent_section);
  gtk_widget_class_bind_template_child (widget_class, LbWindow, formats_section);
}

static void
lb_window_init (LbWindow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (adw_application_window_get_content (ADW_APPLICATION_WINDOW (self)));
}

LbWindow *
lb_window_new (GtkApplication *application)
{
  LbWindow *self = g_object_new (LB_TYPE_WINDOW, "application", application, NULL);
  self->state = lb_window_state_new (G_APPLICATION (application));
  add_editor_widgets (self);
  restore_state (self);

  lb_watch (self->state, "message", lb_window_show_message, self);
  lb_watch (self->state, "document-changed", on_document_changed, self);
  lb_watch (self->state, "state-changed", update_title, self);

  lb_window_init_editing (self);
  lb_window_init_opening (self);
  lb_window_init_importing (self);
  lb_window_init_saving (self);
  lb_window_init_exporting (self);
  lb_window_init_folder (self);
  lb_window_init_scaling (self);
  lb_window_init_network (self);
  lb_shortcuts_install (GTK_WIDGET (self));
  lb_window_keep_focus (GTK_WINDOW (self), GTK_WIDGET (self->state->viewer));
  return self;
}
