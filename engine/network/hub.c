#include "network/hub.h"

#define WEIGHTS_SHA256 "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7"

const LbHubModel lb_default_network = {
  "facebook/sam2.1-hiera-tiny",
  "de431c4043854a71d8101e17995dfe596bf101a5",
  { { LB_NETWORK_CONFIG_FILE, "e8fa1e6d6d31299bba32d2f5759c2d156c8a6bd1",
      "860aff9751b139d83a4ad7df1e5535416fded533e0ead02625edbefcb9953cce", 5695 },
    { LB_NETWORK_WEIGHTS_FILE, WEIGHTS_SHA256, WEIGHTS_SHA256, 155908064 } },
};

/* The variable's path, with a leading ~ expanded as the hub's clients do; NULL if it is empty. */
static char *
path_from (const char *variable, const char *child)
{
  const char *value = g_getenv (variable);
  if (value == NULL || *value == '\0')
    return NULL;
  if (g_str_equal (value, "~") || g_str_has_prefix (value, "~/"))
    return g_build_filename (g_get_home_dir (), value + 1, child, NULL);
  return g_build_filename (value, child, NULL);
}

char *
lb_hub_get_folder (const LbHubModel *model)
{
  static const char *const places[][2] = { { "HF_HUB_CACHE", NULL },
                                           { "HUGGINGFACE_HUB_CACHE", NULL },
                                           { "HF_HOME", "hub" },
                                           { "XDG_CACHE_HOME", "huggingface/hub" } };
  g_autofree char *cache = NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (places) && cache == NULL; i++)
    cache = path_from (places[i][0], places[i][1]);
  if (cache == NULL)
    cache = g_build_filename (g_get_home_dir (), ".cache", "huggingface", "hub", NULL);

  g_autoptr (GString) name = g_string_new ("models/");
  g_string_append (name, model->repository);
  g_string_replace (name, "/", "--", 0);
  return g_build_filename (cache, name->str, NULL);
}

char *
lb_hub_get_snapshot (const LbHubModel *model)
{
  g_autofree char *folder = lb_hub_get_folder (model);
  return g_build_filename (folder, "snapshots", model->revision, NULL);
}

G_LOCK_DEFINE_STATIC (usual_folder);
static char *usual_folder;

void
lb_network_set_folder (const char *folder)
{
  G_LOCK (usual_folder);
  g_free (usual_folder);
  usual_folder = g_strdup (folder);
  G_UNLOCK (usual_folder);
}

static char *
find_chosen_folder (void)
{
  G_LOCK (usual_folder);
  char *folder = g_strdup (usual_folder);
  G_UNLOCK (usual_folder);
  return folder ? folder : path_from ("LEVELBRUSH_NETWORK", NULL);
}

LbNetworkLocation *
lb_network_locate (const char *folder)
{
  const LbHubModel *model = &lb_default_network;
  g_autofree char *chosen = folder ? g_strdup (folder) : find_chosen_folder ();
  g_autofree char *path = chosen ? g_strdup (chosen) : lb_hub_get_snapshot (model);

  LbNetworkLocation *self = g_new0 (LbNetworkLocation, 1);
  self->path = g_canonicalize_filename (path, NULL);
  self->name = chosen ? g_filename_display_basename (self->path) : g_strdup (model->repository);
  self->is_chosen = chosen != NULL;
  self->is_present = TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (model->files); i++)
    {
      g_autofree char *file = g_build_filename (self->path, model->files[i].name, NULL);
      self->is_present &= g_file_test (file, G_FILE_TEST_IS_REGULAR);
      self->download_size += self->is_chosen ? 0 : model->files[i].size;
    }
  return self;
}

void
lb_network_location_free (LbNetworkLocation *self)
{
  g_free (self->name);
  g_free (self->path);
  g_free (self);
}
