#include "settings.h"

#include "project-names.h"

#define G_SETTINGS_ENABLE_BACKEND
#include <gio/gsettingsbackend.h>

#define MAX_RECENT_FILES 8

/* A program in build/app finds the schema in build/ui; an installed one, under its prefix. */
static GSettingsSchema *
find_schema (void)
{
  static const char *const folders[] = { "../ui", "../share/glib-2.0/schemas" };
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *home = g_path_get_dirname (program != NULL ? program : ".");

  for (guint i = 0; i < G_N_ELEMENTS (folders); i++)
    {
      g_autofree char *folder = g_build_filename (home, folders[i], NULL);
      g_autoptr (GSettingsSchemaSource) source =
          g_settings_schema_source_new_from_directory (folder, NULL, FALSE, NULL);
      GSettingsSchema *schema =
          source != NULL ? g_settings_schema_source_lookup (source, LB_APP_ID, FALSE) : NULL;
      if (schema != NULL)
        return schema;
    }

  GSettingsSchemaSource *system = g_settings_schema_source_get_default ();
  return system != NULL ? g_settings_schema_source_lookup (system, LB_APP_ID, TRUE) : NULL;
}

GSettings *
lb_settings (void)
{
  static GSettings *settings;
  if (settings != NULL)
    return settings;

  g_autoptr (GSettingsSchema) schema = find_schema ();
  if (schema == NULL)
    g_error ("The settings schema %s is not installed", LB_APP_ID);

  /* A key file, unlike dconf, also works with no session bus, as over SSH or in a container. */
  g_autofree char *path =
      g_build_filename (g_get_user_config_dir (), "levelbrush", "settings.ini", NULL);
  g_autoptr (GSettingsBackend) backend =
      g_keyfile_settings_backend_new (path, g_settings_schema_get_path (schema), "Levelbrush");
  settings = g_settings_new_full (schema, backend, NULL);
  g_settings_delay (settings);
  return settings;
}

void
lb_settings_save (void)
{
  g_settings_apply (lb_settings ());
}

/* Stored as URIs, because a path need not be UTF-8. */
void
lb_settings_add_recent (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autofree char *uri = g_file_get_uri (file);
  g_auto (GStrv) older = g_settings_get_strv (lb_settings (), "recent-files");

  const char *recent[MAX_RECENT_FILES + 1] = { uri };
  for (int i = 0, count = 1; older[i] != NULL && count < MAX_RECENT_FILES; i++)
    if (!g_str_equal (older[i], uri))
      recent[count++] = older[i];
  g_settings_set_strv (lb_settings (), "recent-files", recent);
}
