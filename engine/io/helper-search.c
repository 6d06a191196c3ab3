/* Finds a reader helper, also where an installation or a build folder has been moved. */
#include "config.h"
#include "io/helper-client.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <sys/stat.h>

#define BUILT_HELPERS "engine/io/helpers"
#define MAX_LEVELS 3

/* The library or program that this code is part of. */
static char *
find_own_file (void)
{
  Dl_info symbol;
  struct link_map *object = NULL;
  dladdr1 ((void *) find_own_file, &symbol, (void **) &object, RTLD_DL_LINKMAP);
  return realpath (object && object->l_name[0] ? object->l_name : "/proc/self/exe", NULL);
}

/* The folders above ours may be shared, like /tmp, so only a file of the same owner will do. */
static char *
try_folder (const char *top, const char *folder, const char *file, uid_t owner)
{
  g_autofree char *path = g_build_filename (top, folder, file, NULL);
  struct stat status;
  return stat (path, &status) == 0 && status.st_uid == owner ? g_steal_pointer (&path) : NULL;
}

static char *
find_nearby (const char *file)
{
  g_autofree char *own = find_own_file ();
  struct stat status;
  if (own == NULL || stat (own, &status) != 0)
    return NULL;

  char *found = NULL;
  for (int level = 0; found == NULL && level < MAX_LEVELS && strchr (own, '/') != NULL; level++)
    {
      *strrchr (own, '/') = '\0';
      found = try_folder (own, "/" BUILT_HELPERS, file, status.st_uid);
      /* Any tail of the installed path may be what lies below a moved prefix. */
      for (const char *tail = LB_HELPER_DIR; found == NULL && tail != NULL;
           tail = strchr (tail + 1, '/'))
        found = try_folder (own, tail, file, status.st_uid);
    }
  return found;
}

char *
lb_helper_find (const char *name)
{
  g_autofree char *file = g_strconcat ("levelbrush-read-", name, NULL);
  const char *chosen = g_getenv ("LEVELBRUSH_MODULE_DIR");
  g_autofree char *path = chosen ? NULL : find_nearby (file);
  if (path == NULL)
    path = g_build_filename (chosen ? chosen : LB_HELPER_DIR, file, NULL);
  return g_file_test (path, G_FILE_TEST_IS_EXECUTABLE) ? g_steal_pointer (&path) : NULL;
}
