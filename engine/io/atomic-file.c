#include "io/atomic-file.h"

#include "core/file-errors.h"
#include "io/overwrite.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_LINKS 40
/* A hidden file is locked for as long as its program lives, so one that is not was left behind. */
#define HIDDEN_NAMES "^\\.levelbrush-[0-9a-f]{16}\\.tmp$"

typedef struct
{
  char *path;      /* as the user gave it */
  char *target;    /* with links followed */
  char *temporary; /* NULL while the new file has no name */
  char *backup;    /* the old file, until every rename has worked */
  FILE *file;
  int backup_lock;    /* a descriptor, or -1 */
  gboolean is_device; /* or a pipe: written in place, since it must not be replaced */
  gboolean is_placed;
} Staged;

struct _LbStaging
{
  GPtrArray *files;
};

static gboolean
fail (const char *path, int code, GError **error)
{
  lb_fail_errno (error, code);
  return lb_blame_writing (error, path);
}

/* Like realpath(), but the last part need not exist. */
static char *
resolve (const char *path)
{
  g_autofree char *current = g_strdup (path);
  for (int i = 0; i < MAX_LINKS; i++)
    {
      g_autofree char *link = g_file_read_link (current, NULL);
      if (link == NULL)
        break;
      g_autofree char *folder = g_path_get_dirname (current);
      g_free (current);
      current = g_path_is_absolute (link) ? g_strdup (link) : g_build_filename (folder, link, NULL);
    }

  g_autofree char *folder = g_path_get_dirname (current);
  g_autofree char *name = g_path_get_basename (current);
  g_autofree char *real = realpath (folder, NULL);
  return real ? g_build_filename (real, name, NULL) : g_strdup (current);
}

static char *
hidden_name_beside (const char *target)
{
  g_autofree char *folder = g_path_get_dirname (target);
  return g_strdup_printf ("%s/.levelbrush-%08x%08x.tmp", folder, g_random_int (), g_random_int ());
}

/* A file without a name leaves nothing behind even after kill -9. Not all file systems have them,
 * and naming one later needs /proc. */
static int
create_beside (Staged *staged)
{
  g_autofree char *folder = g_path_get_dirname (staged->target);
  int fd = access ("/proc/self/fd", X_OK) == 0 ? open (folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666)
                                               : -1;
  if (fd >= 0)
    return fd;

  staged->temporary = hidden_name_beside (staged->target);
  return open (staged->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
}

/* This and the like return an errno value, or 0. */
static int
open_staged (Staged *staged)
{
  struct stat old;
  gboolean exists = stat (staged->path, &old) == 0;
  if (!exists && (errno != ENOENT || *staged->path == '\0'))
    return errno;
  if ((exists && S_ISDIR (old.st_mode)) || g_str_has_suffix (staged->path, "/"))
    return EISDIR;
  if (exists && access (staged->path, W_OK) != 0)
    return errno;

  staged->is_device = exists && !S_ISREG (old.st_mode);
  int fd = staged->is_device ? open (staged->path, O_WRONLY | O_CLOEXEC) : create_beside (staged);
  if (fd < 0)
    return errno;
  if (!staged->is_device)
    flock (fd, LOCK_SH | LOCK_NB);
  if (exists && !staged->is_device)
    fchmod (fd, old.st_mode & 0777);

  staged->file = fdopen (fd, staged->is_device ? "wb" : "w+b");
  if (staged->file != NULL)
    return 0;
  close (fd);
  return ENOMEM;
}

static int
finish_staged (Staged *staged)
{
  if (fflush (staged->file) != 0)
    return errno;
  if (ferror (staged->file))
    return EIO;
  if (staged->is_device)
    return 0;
  if (fsync (fileno (staged->file)) != 0 && errno != EINVAL && errno != ENOTSUP)
    return errno;
  return 0;
}

static char *
readable_name (const Staged *staged)
{
  return staged->temporary ? g_strdup (staged->temporary)
                           : g_strdup_printf ("/proc/self/fd/%d", fileno (staged->file));
}

static int
name_staged (Staged *staged)
{
  if (staged->temporary != NULL)
    return 0;

  g_autofree char *nameless = readable_name (staged);
  staged->temporary = hidden_name_beside (staged->target);
  return linkat (AT_FDCWD, nameless, AT_FDCWD, staged->temporary, AT_SYMLINK_FOLLOW) ? errno : 0;
}

static int
place_staged (Staged *staged, gboolean keep_old)
{
  if (staged->is_device)
    return 0;

  int code = name_staged (staged);
  if (code != 0)
    return code;
  if (keep_old && g_file_test (staged->target, G_FILE_TEST_IS_REGULAR))
    {
      staged->backup_lock = open (staged->target, O_RDONLY | O_CLOEXEC);
      flock (staged->backup_lock, LOCK_SH | LOCK_NB);
      staged->backup = hidden_name_beside (staged->target);
      /* FAT and some network file systems have no hard links. */
      if (link (staged->target, staged->backup) != 0
          && rename (staged->target, staged->backup) != 0)
        return errno;
    }
  if (rename (staged->temporary, staged->target) != 0)
    return errno;

  g_clear_pointer (&staged->temporary, g_free);
  staged->is_placed = TRUE;
  return 0;
}

static void
restore_old (Staged *staged)
{
  if (staged->backup == NULL && staged->is_placed)
    unlink (staged->target);
  /* An old file that cannot move back is better kept under its hidden name than removed. */
  else if (staged->backup != NULL && rename (staged->backup, staged->target) != 0)
    g_clear_pointer (&staged->backup, g_free);
}

static void
sync_folder (const Staged *staged)
{
  g_autofree char *folder = g_path_get_dirname (staged->target);
  int fd = open (folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd >= 0)
    {
      fsync (fd);
      close (fd);
    }
}

static void
free_staged (gpointer data)
{
  Staged *staged = data;
  if (staged->backup_lock >= 0)
    close (staged->backup_lock);
  g_clear_pointer (&staged->file, fclose);
  if (staged->temporary != NULL)
    unlink (staged->temporary);
  if (staged->backup != NULL)
    unlink (staged->backup);
  g_free (staged->temporary);
  g_free (staged->backup);
  g_free (staged->target);
  g_free (staged->path);
  g_free (staged);
}

LbStaging *
lb_staging_new (void)
{
  LbStaging *self = g_new (LbStaging, 1);
  self->files = g_ptr_array_new_with_free_func (free_staged);
  return self;
}

void
lb_staging_free (LbStaging *self)
{
  g_ptr_array_unref (self->files);
  g_free (self);
}

static Staged *
stage (LbStaging *self, const char *path, GError **error)
{
  Staged *staged = g_new0 (Staged, 1);
  staged->path = g_strdup (path);
  staged->target = resolve (path);
  staged->backup_lock = -1;

  int code = open_staged (staged);
  if (code != 0)
    {
      free_staged (staged);
      fail (path, code, error);
      return NULL;
    }
  g_ptr_array_add (self->files, staged);
  return staged;
}

FILE *
lb_staging_open_file (LbStaging *self, const char *path, GError **error)
{
  Staged *staged = stage (self, path, error);
  return staged ? staged->file : NULL;
}

gboolean
lb_staging_add (LbStaging *self, const char *path, gconstpointer data, gsize size, GError **error)
{
  FILE *file = lb_staging_open_file (self, path, error);
  if (file == NULL)
    return FALSE;
  return size == 0 || fwrite (data, 1, size, file) == size || fail (path, errno, error);
}

char *
lb_staging_digest (LbStaging *self, const char *path)
{
  for (guint i = 0; i < self->files->len; i++)
    {
      Staged *staged = self->files->pdata[i];
      g_autofree char *name = readable_name (staged);
      if (g_str_equal (staged->path, path))
        return fflush (staged->file) == 0 ? lb_file_digest (name) : NULL;
    }
  return NULL;
}

gboolean
lb_staging_commit (LbStaging *self, GError **error)
{
  Staged **files = (Staged **) self->files->pdata;
  int count = (int) self->files->len;
  for (int i = 0; i < count; i++)
    {
      int code = finish_staged (files[i]);
      if (code != 0)
        return fail (files[i]->path, code, error);
    }

  for (int i = 0; i < count; i++)
    {
      int code = place_staged (files[i], i + 1 < count);
      if (code != 0)
        {
          for (int undo = i; undo >= 0; undo--)
            restore_old (files[undo]);
          return fail (files[i]->path, code, error);
        }
    }

  for (int i = 0; i < count; i++)
    sync_folder (files[i]);
  g_ptr_array_set_size (self->files, 0);
  return TRUE;
}

gboolean
lb_write_atomically (const char *path, gconstpointer data, gsize size, GError **error)
{
  g_autoptr (LbStaging) staging = lb_staging_new ();
  return lb_staging_add (staging, path, data, size, error) && lb_staging_commit (staging, error);
}

gboolean
lb_check_writable (const char *path, GError **error)
{
  /* Opening and closing a pipe would tell its reader that all is over. */
  struct stat status;
  if (stat (path, &status) == 0 && S_ISFIFO (status.st_mode))
    return TRUE;

  g_autoptr (LbStaging) trial = lb_staging_new ();
  return stage (trial, path, error) != NULL;
}

gboolean
lb_same_file (const char *a, const char *b)
{
  struct stat first, second;
  if (stat (a, &first) == 0 && stat (b, &second) == 0)
    return first.st_dev == second.st_dev && first.st_ino == second.st_ino;

  g_autofree char *first_target = resolve (a);
  g_autofree char *second_target = resolve (b);
  return g_str_equal (first_target, second_target);
}

void
lb_remove_leftovers (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    if (name[0] == '.' && g_regex_match_simple (HIDDEN_NAMES, name, G_REGEX_RAW, 0))
      {
        g_autofree char *path = g_build_filename (folder, name, NULL);
        int fd = open (path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
        if (fd >= 0 && flock (fd, LOCK_EX | LOCK_NB) == 0)
          unlink (path);
        if (fd >= 0)
          close (fd);
      }
}
