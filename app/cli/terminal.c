#include "cli.h"

#include "core/json-text.h"

#include <glib-unix.h>
#include <stdio.h>

#define TICK_MS 100
#define QUIET_TICKS 2 /* quick commands show no bar */
#define BAR_WIDTH 40

static struct
{
  LbJob *job;
  GMainContext *context;
  GThread *thread;
  int is_over;
  int signal_number;
  int ticks;
} watch;

G_LOCK_DEFINE_STATIC (screen);
static gboolean bar_is_shown;

static void
erase_bar (void)
{
  if (bar_is_shown)
    (void) fputs ("\r\033[K", stderr);
  bar_is_shown = FALSE;
}

/* Not g_print(), which turns every letter beyond ASCII into "?" under the C locale. */
G_GNUC_PRINTF (3, 0)
static void
write_line (FILE *stream, const char *prefix, const char *format, va_list arguments)
{
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  G_LOCK (screen);
  erase_bar ();
  (void) fprintf (stream, "%s%s\n", prefix, valid);
  G_UNLOCK (screen);
}

void
cli_warn (const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  write_line (stderr, CLI_PROGRAM ": ", format, arguments);
  va_end (arguments);
}

void
cli_print (const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  write_line (stdout, "", format, arguments);
  va_end (arguments);
}

void
cli_set_number (JsonObject *object, const char *key, double value)
{
  if (isfinite (value))
    json_object_set_double_member (object, key, value);
  else
    json_object_set_null_member (object, key);
}

static void
print_node (JsonNode *node)
{
  g_autofree char *text = lb_json_to_text (node, FALSE);
  cli_print ("%s", text);
  json_node_unref (node);
}

void
cli_print_object (JsonObject *object)
{
  print_node (json_node_init_object (json_node_alloc (), object));
}

void
cli_print_array (JsonArray *array)
{
  print_node (json_node_init_array (json_node_alloc (), array));
}

JsonObject *
cli_filter_report (LbDevice *device, guint64 device_bytes, double seconds)
{
  JsonObject *report = json_object_new ();
  json_object_set_string_member (report, "device", lb_device_get_id (device));
  json_object_set_int_member (report, "device_bytes", (gint64) device_bytes);
  json_object_set_double_member (report, "seconds", seconds);
  return report;
}

/* Where the end cannot be foreseen, as when a contour runs until it rests, a block goes round. */
static void
draw_bar (double fraction, int ticks)
{
  char bar[BAR_WIDTH + 1] = "";
  for (int i = 0; i < BAR_WIDTH; i++)
    {
      gboolean is_lit = fraction > 0 ? i < fraction * BAR_WIDTH
                                     : (i + BAR_WIDTH - ticks % BAR_WIDTH) % BAR_WIDTH < 4;
      bar[i] = is_lit ? '#' : '-';
    }
  G_LOCK (screen);
  if (fraction > 0)
    (void) fprintf (stderr, "\r[%s] %3d%%\033[K", bar, (int) (100 * fraction));
  else
    (void) fprintf (stderr, "\r[%s]\033[K", bar);
  bar_is_shown = TRUE;
  G_UNLOCK (screen);
}

static void
print_warnings (void)
{
  g_auto (GStrv) warnings = lb_job_take_warnings (watch.job);
  for (int i = 0; warnings != NULL && warnings[i] != NULL; i++)
    cli_warn (_ ("Warning: %s"), warnings[i]);
}

static gboolean
on_tick (gpointer data)
{
  print_warnings ();
  if (++watch.ticks > QUIET_TICKS && isatty (STDERR_FILENO)
      && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0)
    draw_bar (lb_job_get_progress (watch.job), watch.ticks);
  return G_SOURCE_CONTINUE;
}

/* Removing the source restores the default action, so a second Ctrl-C ends us at once. */
static gboolean
on_signal (gpointer number)
{
  watch.signal_number = GPOINTER_TO_INT (number);
  lb_job_cancel (watch.job);
  return G_SOURCE_REMOVE;
}

static void
attach (GSource *source, GSourceFunc callback, gpointer data)
{
  g_source_set_callback (source, callback, data, NULL);
  g_source_attach (source, watch.context);
  g_source_unref (source);
}

static gpointer
run_watch (gpointer data)
{
  while (!g_atomic_int_get (&watch.is_over))
    g_main_context_iteration (watch.context, TRUE);
  return NULL;
}

void
cli_watch_begin (LbJob *job)
{
  watch.job = job;
  watch.context = g_main_context_new ();
  attach (g_timeout_source_new (TICK_MS), on_tick, NULL);
  attach (g_unix_signal_source_new (SIGINT), on_signal, GINT_TO_POINTER (SIGINT));
  attach (g_unix_signal_source_new (SIGTERM), on_signal, GINT_TO_POINTER (SIGTERM));
  watch.thread = g_thread_try_new ("watch", run_watch, NULL, NULL);
}

int
cli_watch_end (void)
{
  g_atomic_int_set (&watch.is_over, TRUE);
  g_main_context_wakeup (watch.context);
  g_clear_pointer (&watch.thread, g_thread_join);
  g_clear_pointer (&watch.context, g_main_context_unref);
  erase_bar ();
  print_warnings ();
  return watch.signal_number;
}
