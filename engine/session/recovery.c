#include "session/recovery.h"

#include "compute/device.h"
#include "io/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#define MAX_TITLE_LETTERS 40

typedef struct
{
  LbSegmentation *segmentation; /* NULL to remove the file */
  LbKnownFile project;
} Copy;

struct _LbRecovery
{
  GObject parent_instance;
  char *folder;
  int lock; /* a descriptor of the folder, or -1 until it is needed */
  guint n_named;
  GHashTable *waiting; /* a Copy for each path */
  GHashTable *held;    /* the paths whose files are as last asked for */
  LbProjectCache *cache;
  gboolean is_closed, has_failed;

  /* The write under way. */
  char *path;
  Copy *copy;
};

G_DEFINE_FINAL_TYPE (LbRecovery, lb_recovery, G_TYPE_OBJECT)

/* The system drops the lock when its holder dies, in whatever way. Gives -1 if it is held. */
static int
lock_folder (const char *folder, int kind)
{
  int descriptor = open (folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor >= 0 && flock (descriptor, kind | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    {
      close (descriptor);
      return -1;
    }
  return descriptor;
}

static void
remove_folder (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      g_unlink (path);
    }
  g_rmdir (folder);
}

static void
make_folder (LbRecovery *self)
{
  if (self->lock < 0 && g_mkdir_with_parents (self->folder, 0700) == 0)
    self->lock = lock_folder (self->folder, LOCK_EX);
}

char *
lb_recovery_name_copy (LbRecovery *self, const char *title)
{
  g_autofree char *brief =
      g_utf8_substring (title, 0, MIN (g_utf8_strlen (title, -1), MAX_TITLE_LETTERS));
  return g_strdup_printf ("%s/%u-%s" LB_PROJECT_ENDING, self->folder, ++self->n_named,
                          g_strdelimit (brief, "/", '-'));
}

char *
lb_recovery_get_title (const char *copy)
{
  g_autofree char *name = g_path_get_basename (copy);
  const char *dash = strchr (name, '-'), *title = dash ? dash + 1 : name;
  return g_utf8_make_valid (title, (gssize) (strlen (title) - strlen (LB_PROJECT_ENDING)));
}

static void
free_copy (gpointer data)
{
  Copy *copy = data;
  g_clear_pointer (&copy->segmentation, lb_segmentation_unref);
  lb_known_file_clear (&copy->project);
  g_free (copy);
}

static gpointer
write_copy (LbJob *job, gpointer data, GError **error)
{
  LbRecovery *self = data;
  g_autoptr (LbStaging) staging = lb_staging_new ();
  if (self->copy->segmentation == NULL)
    g_unlink (self->path);
  else if (!lb_project_stage (self->copy->segmentation, staging, self->path, &self->copy->project,
                              self->cache, error)
           || !lb_staging_commit (staging, error))
    return NULL;
  return self;
}

static void write_next (LbRecovery *self);

static void
on_written (GObject *job, GAsyncResult *result, gpointer data)
{
  g_autoptr (LbRecovery) self = data;
  g_autoptr (GError) error = NULL;
  lb_job_finish (LB_JOB (job), result, &error);
  if (error == NULL && self->copy->segmentation != NULL
      && !g_hash_table_contains (self->waiting, self->path))
    g_hash_table_add (self->held, g_steal_pointer (&self->path));
  g_clear_pointer (&self->path, g_free);
  g_clear_pointer (&self->copy, free_copy);
  if (self->is_closed)
    {
      remove_folder (self->folder);
      return;
    }

  if (error != NULL && !self->has_failed)
    {
      g_autofree char *message = g_strdup_printf (
          _ ("Your work would not survive a crash, so save it soon. %s"), error->message);
      self->has_failed = TRUE;
      g_signal_emit_by_name (self, "failed", message);
    }
  write_next (self);
  g_signal_emit_by_name (self, "stored");
}

static void
write_next (LbRecovery *self)
{
  GHashTableIter iter;
  g_hash_table_iter_init (&iter, self->waiting);
  if (self->path != NULL
      || !g_hash_table_iter_next (&iter, (gpointer *) &self->path, (gpointer *) &self->copy))
    return;

  g_hash_table_iter_steal (&iter);
  if (self->copy->segmentation != NULL)
    make_folder (self);
  g_autoptr (LbJob) job = lb_job_new (lb_device_get_cpu ());
  lb_job_start (job, write_copy, self, NULL, NULL, on_written, g_object_ref (self));
}

void
lb_recovery_store (LbRecovery *self, const char *path, LbSegmentation *segmentation,
                   const LbKnownFile *project)
{
  g_return_if_fail (!self->is_closed);

  Copy *copy = g_new0 (Copy, 1);
  copy->segmentation = segmentation;
  if (project != NULL)
    lb_known_file_set (&copy->project, project->path, project->digest);
  g_hash_table_remove (self->held, path);
  g_hash_table_replace (self->waiting, g_strdup (path), copy);
  write_next (self);
}

gboolean
lb_recovery_holds (LbRecovery *self, const char *path)
{
  return g_hash_table_contains (self->held, path);
}

void
lb_recovery_close (LbRecovery *self)
{
  self->is_closed = TRUE;
  g_hash_table_remove_all (self->waiting);
  remove_folder (self->folder);
}

static void
add_copies (GPtrArray *copies, const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    if (g_ascii_isdigit (name[0]) && g_str_has_suffix (name, LB_PROJECT_ENDING))
      g_ptr_array_add (copies, g_build_filename (folder, name, NULL));
}

GStrv
lb_recovery_list_orphans (const char *root)
{
  GPtrArray *copies = g_ptr_array_new ();
  g_autoptr (GDir) dir = g_dir_open (root, 0, NULL);
  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *folder = g_build_filename (root, name, NULL);
      int lock = g_uuid_string_is_valid (name) ? lock_folder (folder, LOCK_SH) : -1;
      if (lock >= 0)
        {
          add_copies (copies, folder);
          close (lock);
        }
    }
  g_ptr_array_sort (copies, lb_compare_paths_by_age);
  g_ptr_array_add (copies, NULL);
  return (GStrv) g_ptr_array_free (copies, FALSE);
}

static void
remove_folder_if_spent (const char *orphan)
{
  g_autofree char *folder = g_path_get_dirname (orphan);
  g_autoptr (GPtrArray) rest = g_ptr_array_new_with_free_func (g_free);
  add_copies (rest, folder);
  if (rest->len == 0)
    remove_folder (folder);
}

void
lb_recovery_discard (const char *orphan)
{
  g_unlink (orphan);
  remove_folder_if_spent (orphan);
}

void
lb_recovery_adopt (LbRecovery *self, const char *orphan, char **path)
{
  make_folder (self);
  if (g_rename (orphan, *path) == 0)
    remove_folder_if_spent (orphan);
  else
    {
      g_free (*path);
      *path = g_strdup (orphan);
    }
  g_hash_table_add (self->held, g_strdup (*path));
}

LbRecovery *
lb_recovery_new (const char *root)
{
  LbRecovery *self = g_object_new (LB_TYPE_RECOVERY, NULL);
  g_autofree char *name = g_uuid_string_random ();
  self->folder = g_build_filename (root, name, NULL);
  return self;
}

static void
lb_recovery_finalize (GObject *object)
{
  LbRecovery *self = LB_RECOVERY (object);
  if (self->lock >= 0)
    {
      g_rmdir (self->folder);
      close (self->lock);
    }
  g_hash_table_unref (self->waiting);
  g_hash_table_unref (self->held);
  lb_project_cache_free (self->cache);
  g_free (self->folder);
  G_OBJECT_CLASS (lb_recovery_parent_class)->finalize (object);
}

static void
lb_recovery_class_init (LbRecoveryClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lb_recovery_finalize;
  g_signal_new ("stored", LB_TYPE_RECOVERY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("failed", LB_TYPE_RECOVERY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_STRING);
}

static void
lb_recovery_init (LbRecovery *self)
{
  self->lock = -1;
  self->waiting = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_copy);
  self->held = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->cache = lb_project_cache_new ();
}
