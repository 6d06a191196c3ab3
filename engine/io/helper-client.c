#include "io/helper-client.h"

#include "io/color-map.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define PIPE_SIZE (1 << 20)
#define CANCEL_CHECK_MS 50

struct _LbHelper
{
  const char *title;
  LbJob *job;
  pid_t pid;
  int replies;
  gboolean has_answered, has_ended;
};

static void
close_fd (const int *fd)
{
  if (*fd >= 0)
    close (*fd);
}

#define AUTO_CLOSE __attribute__ ((cleanup (close_fd)))

/* Unlike a pipe, a file in memory cannot fill up, nor raise SIGPIPE when the helper dies. */
static int
memory_file (gconstpointer data, gsize size, GError **error)
{
  int fd = memfd_create ("levelbrush", MFD_CLOEXEC);
  gsize done = 0;
  for (gssize count = 1; fd >= 0 && count > 0 && done < size; done += MAX (count, 0))
    count = pwrite (fd, (const guint8 *) data + done, size - done, (off_t) done);
  if (fd >= 0 && done == size)
    return fd;

  lb_fail_errno (error, errno);
  close_fd (&fd);
  return -1;
}

/* Returns an errno value. GLib 2.74's own spawning closes a descriptor that it has just moved into
 * place, where the numbers overlap. */
static int
spawn (char **arguments, int requests, int replies, int content, pid_t *pid)
{
  const int above = LB_HELPER_CONTENT_FD + 1;
  AUTO_CLOSE int high_replies = fcntl (replies, F_DUPFD_CLOEXEC, above);
  AUTO_CLOSE int high_content = fcntl (content < 0 ? requests : content, F_DUPFD_CLOEXEC, above);
  if (high_replies < 0 || high_content < 0)
    return errno;

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init (&actions);
  posix_spawn_file_actions_adddup2 (&actions, requests, STDIN_FILENO);
  posix_spawn_file_actions_addopen (&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2 (&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_adddup2 (&actions, high_replies, LB_HELPER_REPLY_FD);
  posix_spawn_file_actions_adddup2 (&actions, high_content, LB_HELPER_CONTENT_FD);
  int failure = posix_spawn (pid, arguments[0], &actions, NULL, arguments, environ);
  posix_spawn_file_actions_destroy (&actions);
  return failure;
}

char *
lb_helper_require (const char *name, const char *title, GError **error)
{
  char *program = lb_helper_find (name);
  if (program == NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                 _ ("The reader for %s files (levelbrush-read-%s) is not installed"), title, name);
  return program;
}

/* @replies are the ends to read and to write; this takes the first. */
static LbHelper *
launch (const char *const *arguments, const char *title, int requests, const int replies[2],
        int content, LbJob *job, GError **error)
{
  LbHelper helper = { title, job, .replies = replies[0] };
  int failure = spawn ((char **) arguments, requests, replies[1], content, &helper.pid);
  if (failure == 0)
    return g_memdup2 (&helper, sizeof helper);

  close (helper.replies);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("The reader “%s” cannot start: %s"),
               arguments[0], g_strerror (failure));
  return NULL;
}

static LbHelper *
start_program (const char *const *arguments, const char *title, const char *const *paths,
               int content, LbJob *job, GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);
  for (const char *const *path = paths; *path != NULL; path++)
    g_string_append_len (list, *path, (gssize) strlen (*path) + 1);
  AUTO_CLOSE int requests = memory_file (list->str, list->len, error);
  int ends[2];
  if (requests < 0 || !g_unix_open_pipe (ends, FD_CLOEXEC, error))
    return NULL;
  AUTO_CLOSE int writing_end = ends[1];
  fcntl (writing_end, F_SETPIPE_SZ, PIPE_SIZE);
  return launch (arguments, title, requests, ends, content, job, error);
}

/* One socket goes both ways, and unlike a pipe it can be written to without a risk of SIGPIPE. */
LbHelper *
lb_helper_start_server (const char *const *arguments, const char *title, GError **error)
{
  int ends[2];
  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    {
      lb_fail_errno (error, errno);
      return NULL;
    }
  AUTO_CLOSE int its_end = ends[1];
  return launch (arguments, title, its_end, ends, -1, NULL, error);
}

LbHelper *
lb_helper_start_program (const char *const *arguments, const char *title, LbJob *job,
                         GError **error)
{
  return start_program (arguments, title, (const char *[]){ NULL }, -1, job, error);
}

static LbHelper *
start (const char *name, const char *title, const char *const *paths, int content,
       gboolean wants_samples, LbJob *job, GError **error)
{
  g_autofree char *program = lb_helper_require (name, title, error);
  const char *arguments[] = { program, LB_VERSION, wants_samples ? "samples" : "headers", NULL };
  return program ? start_program (arguments, title, paths, content, job, error) : NULL;
}

LbHelper *
lb_helper_start (const char *name, const char *title, const char *const *paths,
                 gboolean wants_samples, LbJob *job, GError **error)
{
  return start (name, title, paths, -1, wants_samples, job, error);
}

static int
copy_to_memory_file (const LbSource *source, GError **error)
{
  g_autofree guint8 *content = lb_try_new (guint8, source->size, error);
  if (content == NULL || !lb_source_read (source, 0, content, source->size, error))
    return -1;
  return memory_file (content, source->size, error);
}

static LbHelper *
start_source (const char *name, const char *title, const LbSource *source, gboolean wants_samples,
              GError **error)
{
  /* A path like /dev/stdin would mean another file to the helper. */
  gboolean has_path = source->path != NULL && !g_str_has_prefix (source->path, "/dev/")
                      && !g_str_has_prefix (source->path, "/proc/");
  AUTO_CLOSE int content = has_path ? -1 : copy_to_memory_file (source, error);
  if (!has_path && content < 0)
    return NULL;

  const char *paths[] = { has_path ? source->path : "/dev/fd/" G_STRINGIFY (LB_HELPER_CONTENT_FD),
                          NULL };
  return start (name, title, paths, content, wants_samples, source->job, error);
}

LbHelper *
lb_helper_start_source (const char *name, const char *title, const LbSource *source, GError **error)
{
  return start_source (name, title, source, TRUE, error);
}

void
lb_helper_stop (LbHelper *self)
{
  /* If the host program has reaped it already, its id may be another process's by now. */
  if (waitpid (self->pid, NULL, WNOHANG) == 0)
    {
      kill (self->pid, SIGKILL);
      while (waitpid (self->pid, NULL, 0) < 0 && errno == EINTR)
        ;
    }
  close (self->replies);
  g_free (self);
}

gboolean
lb_helper_has_ended (LbHelper *self)
{
  return self->has_ended;
}

static gboolean
fail_ended (LbHelper *self, GError **error)
{
  /* The dynamic loader ends with this status, as where an optional library was removed. */
  siginfo_t end = { 0 };
  self->has_ended = TRUE;
  if (!self->has_answered && waitid (P_PID, self->pid, &end, WEXITED | WNOWAIT) == 0
      && end.si_code == CLD_EXITED && end.si_status == 127)
    {
      g_set_error (
          error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
          _ ("The reader for %s files cannot start, as a library that it needs is not installed"),
          self->title);
      return FALSE;
    }
  return lb_job_check (self->job, error) && lb_fail_damaged (error, self->title, NULL);
}

gboolean
lb_helper_ask (LbHelper *self, gconstpointer request, gsize size, GError **error)
{
  return TEMP_FAILURE_RETRY (send (self->replies, request, size, MSG_NOSIGNAL)) == (gssize) size
         || fail_ended (self, error);
}

gboolean
lb_helper_receive (LbHelper *self, gpointer to, gsize size, GError **error)
{
  for (gsize done = 0; done < size;)
    {
      if (!lb_job_check (self->job, error))
        return FALSE;
      if (poll (&(struct pollfd){ self->replies, POLLIN }, 1, CANCEL_CHECK_MS) <= 0)
        continue;

      gssize count = read (self->replies, (guint8 *) to + done, size - done);
      if (count == 0 || (count < 0 && errno != EINTR))
        return fail_ended (self, error);
      done += MAX (count, 0);
      self->has_answered = TRUE;
    }
  return TRUE;
}

/* A library that a bad file has led astray may have scribbled on the reply. */
static gboolean
is_sound (LbHelperReply *reply)
{
  const LbImageInfo *info = &reply->info;
  reply->detail[sizeof reply->detail - 1] = '\0';
  reply->info.geometry.unit[sizeof info->geometry.unit - 1] = '\0';
  reply->info.geometry.uneven = NULL;
  return (guint) info->type <= LB_SAMPLE_FLOAT64;
}

gboolean
lb_helper_next (LbHelper *self, LbHelperReply *reply, GError **error)
{
  if (!lb_helper_receive (self, reply, sizeof *reply, error))
    {
      reply->status = LB_HELPER_DAMAGED;
      return FALSE;
    }
  if (!is_sound (reply))
    return fail_ended (self, error);

  g_autofree char *detail = g_utf8_make_valid (reply->detail, -1);
  switch (reply->status)
    {
    case LB_HELPER_OK:
      return lb_image_info_check (&reply->info, error);
    case LB_HELPER_BEYOND_LIMITS:
      return lb_image_info_check (&reply->info, error) && fail_ended (self, error);
    case LB_HELPER_TRUNCATED:
      return lb_fail_truncated (error);
    case LB_HELPER_UNSUPPORTED:
      return lb_fail_unsupported (error, self->title, detail);
    case LB_HELPER_NO_IMAGE:
      return lb_fail (error, LB_ERROR_FORMAT, _ ("The %s file holds no image"), self->title);
    case LB_HELPER_NO_DATA_FILE:
      return lb_fail (error, LB_ERROR_FORMAT, _ ("The file with its pixels, “%s”, is missing"),
                      detail);
    case LB_HELPER_NO_MEMORY:
      return lb_fail (error, LB_ERROR_TOO_LARGE, _ ("There is not enough memory for the image"));
    default:
      return lb_fail_as_told (error, self->title, detail);
    }
}

LbImage *
lb_helper_read_image (const char *name, const char *title, const LbSource *source, GError **error)
{
  g_autoptr (LbHelper) helper = lb_helper_start_source (name, title, source, error);
  LbHelperReply reply;
  if (helper == NULL || !lb_helper_next (helper, &reply, error))
    return NULL;

  gsize palette_size = lb_helper_palette_size (&reply.info),
        size = lb_image_info_bytes (&reply.info);
  g_autofree guint8 *palette = g_malloc (palette_size);
  guint8 *samples;
  g_autoptr (LbImage) image = lb_image_alloc (&reply.info, (gpointer *) &samples, error);
  if (image == NULL || !lb_helper_receive (helper, palette, palette_size, error))
    return NULL;
  for (gsize done = 0; done < size; done += PIPE_SIZE)
    if (!lb_report (source->job, done, size, error)
        || !lb_helper_receive (helper, samples + done, MIN (PIPE_SIZE, size - done), error))
      return NULL;

  if (reply.is_animation)
    lb_warn_of_animation (source->job);
  if (palette != NULL)
    return lb_apply_color_map (image, palette, palette_size / 3, source->wants_labels, error);
  return lb_rescale (image, &reply.rescale, 1, error);
}

gboolean
lb_helper_describe_image (const char *name, const char *title, const LbSource *source,
                          LbImageInfo *info, GError **error)
{
  g_autoptr (LbHelper) helper = start_source (name, title, source, FALSE, error);
  LbHelperReply reply;
  if (helper == NULL || !lb_helper_next (helper, &reply, error))
    return FALSE;

  gsize palette_size = lb_helper_palette_size (&reply.info);
  g_autofree guint8 *palette = g_malloc (palette_size);
  if (!lb_helper_receive (helper, palette, palette_size, error))
    return FALSE;
  *info =
      palette ? lb_color_mapped_info (&reply.info, palette, palette_size / 3, FALSE) : reply.info;
  return TRUE;
}
