#include "panels/welcome-page.h"

#include "settings.h"
#include "widgets/widgets.h"

#define MAX_ROWS 5

struct _LbWelcomePage
{
  AdwBin parent_instance;
  AdwPreferencesGroup *recent;
};

G_DEFINE_FINAL_TYPE (LbWelcomePage, lb_welcome_page, ADW_TYPE_BIN)

static GtkWidget *
recent_row_new (const char *uri)
{
  g_autoptr (GFile) file = g_file_new_for_uri (uri);
  g_autofree char *path = g_file_get_parse_name (file);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name_markup = g_markup_escape_text (name, -1);
  g_autofree char *folder_markup = g_markup_escape_text (folder, -1);

  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", name_markup, "title-lines", 1,
                                 "subtitle", folder_markup, "subtitle-lines", 1, NULL);
  gtk_list_box_row_set_activatable (GTK_LIST_BOX_ROW (row), TRUE);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (row), "s", uri);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (row), "win.open-recent");
  return row;
}

static void
lb_welcome_page_class_init (LbWelcomePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("welcome-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbWelcomePage, recent);
}

static void
lb_welcome_page_init (LbWelcomePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));

  g_auto (GStrv) uris = g_settings_get_strv (lb_settings (), "recent-files");
  for (int i = 0; uris[i] != NULL && i < MAX_ROWS; i++)
    adw_preferences_group_add (self->recent, recent_row_new (uris[i]));
  gtk_widget_set_visible (GTK_WIDGET (self->recent), uris[0] != NULL);
}
