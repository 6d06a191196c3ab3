#include "network/fetch.h"

#include "compute/library.h"
#include "core/file-errors.h"

#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#define DEFAULT_ENDPOINT "https://huggingface.co"
#define DEFAULT_TIMEOUT_SECONDS 30
#define MAX_REDIRECTS 10
#define MAX_IDLE_TRIES 3
#define LOCK_POLL_MICROSECONDS 100000
#define HASH_BLOCK 65536

/* clang-format off */
#define CURL_FUNCTIONS(X) \
  X (curl_global_init) X (curl_easy_init) X (curl_easy_cleanup) X (curl_easy_setopt) \
  X (curl_easy_perform) X (curl_easy_getinfo) X (curl_easy_strerror)
/* clang-format on */

/* These are also macros, which check the arguments of direct calls. */
#undef curl_easy_setopt
#undef curl_easy_getinfo

typedef struct
{
#define DECLARE(name) __typeof__ (name) *name;
  CURL_FUNCTIONS (DECLARE)
#undef DECLARE
} Curl;

static Curl curl;

typedef struct
{
  const LbHubModel *model;
  const LbHubFile *file;
  FILE *partial;
  int write_errno;
  guint64 received; /* of this file */
  guint64 earlier, total;
  LbFetchProgress progress;
  gpointer data;
  GCancellable *cancellable;
} Fetch;

static gpointer
open_curl (gpointer data)
{
#define SYMBOL(name) { #name, offsetof (Curl, name) },
  static const LbSymbol symbols[] = { CURL_FUNCTIONS (SYMBOL) };
#undef SYMBOL
  return lb_library_open ("libcurl.so.4", symbols, G_N_ELEMENTS (symbols), &curl)
                 && curl.curl_global_init (CURL_GLOBAL_DEFAULT) == CURLE_OK
             ? &curl
             : NULL;
}

static const char *
get_variable (const char *name)
{
  const char *value = g_getenv (name);
  return value != NULL && *value != '\0' ? value : NULL;
}

gboolean
lb_hub_is_offline (void)
{
  static const char *const yes[] = { "1", "on", "yes", "true", NULL };
  const char *value = get_variable ("HF_HUB_OFFLINE");
  g_autofree char *lower = g_ascii_strdown (value ? value : "", -1);
  return g_strv_contains (yes, lower);
}

static gboolean
is_intact (const char *path, const LbHubFile *file)
{
  FILE *stream = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? fopen (path, "rbe") : NULL;
  if (stream == NULL)
    return FALSE;

  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autofree guchar *block = g_malloc (HASH_BLOCK);
  for (gsize size; (size = fread (block, 1, HASH_BLOCK, stream)) > 0;)
    g_checksum_update (sum, block, (gssize) size);
  fclose (stream);
  return g_str_equal (g_checksum_get_string (sum), file->sha256);
}

static void
report (const Fetch *self)
{
  if (self->progress != NULL)
    self->progress (self->earlier + self->received, self->total, self->data);
}

static size_t
receive (char *bytes, size_t one, size_t size, void *data)
{
  Fetch *self = data;
  if (size > self->file->size - self->received)
    return 0;
  if (fwrite (bytes, 1, size, self->partial) != size || fflush (self->partial) != 0)
    {
      self->write_errno = errno;
      return 0;
    }
  self->received += size;
  report (self);
  return size;
}

static int
is_cancelled (void *data, curl_off_t to_get, curl_off_t got, curl_off_t to_send, curl_off_t sent)
{
  return g_cancellable_is_cancelled (data);
}

static void
set_options (CURL *request, Fetch *self, const char *url)
{
  const char *patience = get_variable ("HF_HUB_DOWNLOAD_TIMEOUT");
  long seconds = patience ? (long) g_ascii_strtoll (patience, NULL, 10) : 0;
  seconds = seconds > 0 ? MIN (seconds, 86400) : DEFAULT_TIMEOUT_SECONDS;
#define SET(option, value) curl.curl_easy_setopt (request, CURLOPT_##option, value)
  SET (URL, url);
  SET (PROTOCOLS_STR, "https,http");
  SET (FOLLOWLOCATION, 1L);
  SET (MAXREDIRS, (long) MAX_REDIRECTS);
  SET (FAILONERROR, 1L);
  SET (NOSIGNAL, 1L);
  SET (CONNECTTIMEOUT, seconds);
  SET (LOW_SPEED_LIMIT, 1L);
  SET (LOW_SPEED_TIME, seconds);
  SET (RESUME_FROM_LARGE, (curl_off_t) self->received);
  SET (WRITEFUNCTION, receive);
  SET (WRITEDATA, self);
  SET (NOPROGRESS, 0L);
  SET (XFERINFOFUNCTION, is_cancelled);
  SET (XFERINFODATA, self->cancellable);
  if (get_variable ("SSL_CERT_FILE") != NULL)
    SET (CAINFO, get_variable ("SSL_CERT_FILE"));
#undef SET
}

/* One request for the rest of the file. */
static CURLcode
request_rest (Fetch *self, const char *url, long *status)
{
  CURL *request = curl.curl_easy_init ();
  if (request == NULL)
    return CURLE_OUT_OF_MEMORY;
  set_options (request, self, url);
  CURLcode code = curl.curl_easy_perform (request);
  curl.curl_easy_getinfo (request, CURLINFO_RESPONSE_CODE, status);
  curl.curl_easy_cleanup (request);
  return code;
}

static gboolean
start_again (Fetch *self)
{
  self->received = 0;
  if (ftruncate (fileno (self->partial), 0) != 0)
    self->write_errno = errno;
  return self->write_errno == 0;
}

static gboolean
fail_to_write (GError **error, const char *path, int code)
{
  lb_fail_errno (error, code);
  return lb_blame_writing (error, path);
}

/* Asks again for as long as each answer brings more. What has come stays for the next call. */
static gboolean
fill_partial (Fetch *self, const char *path, GError **error)
{
  const char *endpoint = get_variable ("HF_ENDPOINT");
  g_autofree char *url =
      g_build_path ("/", endpoint ? endpoint : DEFAULT_ENDPOINT, self->model->repository, "resolve",
                    self->model->revision, self->file->name, NULL);
  CURLcode code = CURLE_OK;
  long status = 0;
  guint64 furthest = self->received;
  for (int tries = 0; self->received < self->file->size && tries < MAX_IDLE_TRIES; tries++)
    {
      code = request_rest (self, url, &status);
      if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
        return FALSE;
      if (self->write_errno != 0 || (code == CURLE_RANGE_ERROR && !start_again (self)))
        return fail_to_write (error, path, self->write_errno);
      /* A whole answer, or too long a one: the checksum will tell. */
      if (code == CURLE_OK || code == CURLE_WRITE_ERROR)
        return TRUE;
      if (self->received > furthest)
        tries = -1;
      furthest = MAX (furthest, self->received);
    }
  if (self->received == self->file->size)
    return TRUE;

  /* Not the whole address, which may hold a mirror's password. */
  g_autofree char *host = NULL;
  g_uri_split_network (url, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL);
  g_autofree char *cause = code == CURLE_HTTP_RETURNED_ERROR
                               ? g_strdup_printf ("HTTP %ld", status)
                               : g_strdup (curl.curl_easy_strerror (code));
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("Cannot download %s from %s: %s"),
               self->file->name, host ? host : "HF_ENDPOINT", cause);
  return FALSE;
}

static gboolean
download (Fetch *self, const char *blob, GError **error)
{
  static GOnce once = G_ONCE_INIT;
  if (lb_hub_is_offline ())
    return lb_fail (error, LB_ERROR_INVALID,
                    _ ("The network cannot be downloaded while HF_HUB_OFFLINE is set"));
  if (g_once (&once, open_curl, NULL) == NULL)
    return lb_fail_library (error, "libcurl");

  g_autofree char *path = g_strconcat (blob, ".incomplete", NULL);
  if ((self->partial = fopen (path, "abe")) == NULL)
    return fail_to_write (error, path, errno);
  self->received = MIN ((guint64) ftello (self->partial), self->file->size);

  gboolean was_begun = self->received > 0, is_filled = fill_partial (self, path, error);
  gboolean is_right = is_filled && is_intact (path, self->file);
  /* The fault may lie in what an earlier try left. */
  if (is_filled && !is_right && was_begun && start_again (self))
    is_right = (is_filled = fill_partial (self, path, error)) && is_intact (path, self->file);
  int code =
      is_right && (g_fsync (fileno (self->partial)) != 0 || g_rename (path, blob) != 0) ? errno : 0;
  fclose (self->partial);
  if (is_right || !is_filled)
    return code == 0 ? is_right : fail_to_write (error, blob, code);

  g_unlink (path);
  return lb_fail (error, LB_ERROR_FORMAT,
                  _ ("The downloaded %s has the wrong checksum, and was deleted"),
                  self->file->name);
}

static gboolean
make_parent (const char *path, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (path);
  return g_mkdir_with_parents (parent, 0777) == 0 || fail_to_write (error, parent, errno);
}

/* The lock that the hub's own clients take on a blob, or -1. A file system may have no locks. */
static int
lock_blob (Fetch *self, const char *folder, GError **error)
{
  g_autofree char *cache = g_path_get_dirname (folder), *model = g_path_get_basename (folder);
  g_autofree char *path = g_strdup_printf ("%s/.locks/%s/%s.lock", cache, model, self->file->blob);
  if (!make_parent (path, error))
    return -1;
  int lock = g_open (path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock < 0)
    fail_to_write (error, path, errno);
  while (lock >= 0 && flock (lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    {
      if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
        {
          close (lock);
          return -1;
        }
      g_usleep (LOCK_POLL_MICROSECONDS);
    }
  return lock;
}

/* A snapshot links to its blobs, or holds them itself where the file system has no links. */
static gboolean
link_blob (const LbHubFile *file, const char *blob, const char *path, GError **error)
{
  g_autofree char *target = g_build_filename ("..", "..", "blobs", file->blob, NULL);
  g_unlink (path);
  return symlink (target, path) == 0 || g_rename (blob, path) == 0
         || fail_to_write (error, path, errno);
}

static gboolean
fetch_file (Fetch *self, GError **error)
{
  const LbHubFile *file = self->file;
  g_autofree char *folder = lb_hub_get_folder (self->model);
  g_autofree char *snapshot = lb_hub_get_snapshot (self->model);
  g_autofree char *path = g_build_filename (snapshot, file->name, NULL);
  g_autofree char *blob = g_build_filename (folder, "blobs", file->blob, NULL);
  if (is_intact (path, file))
    return TRUE;

  int lock = lock_blob (self, folder, error);
  if (lock < 0)
    return FALSE;
  gboolean is_here = make_parent (blob, error) && make_parent (path, error)
                     && (is_intact (blob, file) || download (self, blob, error))
                     && link_blob (file, blob, path, error);
  close (lock);
  return is_here;
}

gboolean
lb_hub_fetch (const LbHubModel *model, LbFetchProgress progress, gpointer data,
              GCancellable *cancellable, GError **error)
{
  Fetch self = { model, .progress = progress, .data = data, .cancellable = cancellable };
  for (gsize i = 0; i < G_N_ELEMENTS (model->files); i++)
    self.total += model->files[i].size;
  for (gsize i = 0; i < G_N_ELEMENTS (model->files); i++)
    {
      self.file = &model->files[i];
      if (g_cancellable_set_error_if_cancelled (cancellable, error) || !fetch_file (&self, error))
        return FALSE;
      self.earlier += self.file->size;
      self.received = 0;
      report (&self);
    }
  return TRUE;
}
