#include "io/python-readers.h"

#include "io/helper-client.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* The versions that the helper was tested with, and later ones that should keep their interface. */
#define REQUIREMENTS                                                                               \
  "liffile==2026.2.16 mrcfile~=1.5 nd2~=0.12.0 pylibCZIrw~=6.1 rosettasciio~=0.16.0 zarr~=3.1"
/* With what they need; only progress depends on it. */
#define N_PACKAGES 41
/* Written last, so that an installation that broke off does not count. */
#define STAMP "levelbrush-requirements.txt"
#define LOCK_RETRY_US 100000

char *
lb_python_readers_folder (void)
{
  const char *chosen = g_getenv ("LEVELBRUSH_READERS_DIR");
  return chosen && *chosen
             ? g_canonicalize_filename (chosen, NULL)
             : g_build_filename (g_get_user_data_dir (), "levelbrush", "readers", NULL);
}

/* The environment is a folder within, since making it anew empties it. */
static char *
environment_path (const char *name)
{
  g_autofree char *folder = lb_python_readers_folder ();
  return g_build_filename (folder, "python-environment", name, NULL);
}

char *
lb_python_readers_interpreter (void)
{
  return environment_path ("bin/python");
}

gboolean
lb_python_readers_installed (void)
{
  g_autofree char *path = environment_path (STAMP), *stamp = NULL;
  g_autofree char *python = lb_python_readers_interpreter ();
  return g_file_get_contents (path, &stamp, NULL, NULL) && g_str_equal (stamp, REQUIREMENTS)
         && g_file_test (python, G_FILE_TEST_IS_EXECUTABLE);
}

/* Runs a step to its end. If it fails, its last line, or pip's first complaint, is the cause. */
static gboolean
run (const char *const *arguments, LbJob *job, GError **error)
{
  g_autoptr (GSubprocess) process = g_subprocess_newv (
      arguments, G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE, error);
  if (process == NULL)
    return FALSE;

  GCancellable *cancellable = job ? lb_job_get_cancellable (job) : NULL;
  g_autoptr (GDataInputStream) output =
      g_data_input_stream_new (g_subprocess_get_stdout_pipe (process));
  g_autofree char *cause = g_strdup (arguments[0]);
  int collected = 0;
  for (char *line; (line = g_data_input_stream_read_line (output, NULL, cancellable, NULL));
       g_free (line))
    {
      if (g_str_has_prefix (line, "Collecting") && collected < N_PACKAGES)
        lb_job_set_progress (job, 0.1 + 0.6 * ++collected / N_PACKAGES);
      if (*g_strstrip (line) != '\0' && !g_str_has_prefix (cause, "ERROR"))
        {
          g_free (cause);
          cause = g_utf8_make_valid (line, -1);
        }
    }

  if (!lb_job_check (job, NULL))
    g_subprocess_force_exit (process);
  g_subprocess_wait (process, NULL, NULL);
  if (!lb_job_check (job, error))
    return FALSE;
  if (!g_subprocess_get_successful (process))
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, cause);
  return g_subprocess_get_successful (process);
}

static gboolean
make_environment (LbJob *job, GError **error)
{
  g_autofree char *folder = environment_path (NULL);
  g_autoptr (GError) failure = NULL;
  if (run ((const char *[]){ "python3", "-I", "-m", "venv", "--clear", folder, NULL }, job,
           &failure))
    return TRUE;
  if (lb_job_check (job, error))
    g_set_error (
        error, G_IO_ERROR, G_IO_ERROR_FAILED,
        _ ("Python 3.11 or later is needed, with its venv module (python3-venv on Debian): %s"),
        failure->message);
  return FALSE;
}

static gboolean
install (LbJob *job, GError **error)
{
  g_autofree char *python = lb_python_readers_interpreter (), *stamp = environment_path (STAMP);
  g_autofree char *helper = lb_helper_require ("python", "CZI, ND2, LIF, DM, MRC, OME-Zarr", error);
  const char *check[] = { python, "-I", helper, NULL };
  if (helper == NULL)
    return FALSE;
  if (lb_python_readers_installed () && run (check, job, NULL))
    return TRUE;

  /* Only wheels: nothing is compiled, and no package's own script runs. */
  g_auto (GStrv) pip =
      g_strsplit ("python -I -m pip install --only-binary=:all: --no-compile --no-input "
                  "--disable-pip-version-check --progress-bar=off " REQUIREMENTS,
                  " ", -1);
  g_free (pip[0]);
  pip[0] = g_strdup (python);
  if (!lb_job_check (job, error) || !make_environment (job, error)
      || !run ((const char *const *) pip, job, error))
    return FALSE;
  lb_job_set_progress (job, 0.9);
  return run (check, job, error) && g_file_set_contents (stamp, REQUIREMENTS, -1, error);
}

static gboolean
wait_for_lock (int fd, LbJob *job, GError **error)
{
  while (flock (fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    {
      if (!lb_job_check (job, error))
        return FALSE;
      g_usleep (LOCK_RETRY_US);
    }
  return TRUE;
}

gboolean
lb_python_readers_install (LbJob *job, GError **error)
{
  g_autofree char *folder = lb_python_readers_folder ();
  int fd = g_mkdir_with_parents (folder, 0755) == 0 ? open (folder, O_RDONLY | O_CLOEXEC) : -1;
  gboolean is_done = fd < 0 ? lb_fail_errno (error, errno)
                            : wait_for_lock (fd, job, error) && install (job, error);
  if (fd >= 0)
    close (fd);

  g_autofree char *name = g_filename_display_name (folder);
  if (is_done)
    lb_job_set_progress (job, 1);
  else if (lb_job_check (job, NULL))
    /* Translators: the cause follows. */
    g_prefix_error (error, _ ("Cannot install the optional readers in “%s”: "), name);
  return is_done;
}
