#include "film/player.h"

/* A time lapse is not watched in its own time, and shows every time point. */
#define LONGEST_INTERVAL 1.0
#define LAPSE_INTERVAL 0.125
#define LEAST_WAIT_MS 5

struct _LbPlayer
{
  GObject parent_instance;
  LbWindowState *state;
  GSignalGroup *document_signals;
  guint timer; /* 0 unless it plays */
  gint64 due;  /* when the next time point is */
};

G_DEFINE_FINAL_TYPE (LbPlayer, lb_player, G_TYPE_OBJECT)

static GTimeSpan
get_interval (LbPlayer *self, gboolean *is_real)
{
  double seconds = lb_document_get_film (self->state->document)->info.geometry.frame_interval;
  *is_real = seconds > 0 && seconds <= LONGEST_INTERVAL;
  return MAX ((GTimeSpan) (G_USEC_PER_SEC * (*is_real ? seconds : LAPSE_INTERVAL)), 1);
}

static void advance (gpointer data);

/* Below the priority of drawing, which a slow machine would otherwise never get to. */
static void
wait_until_due (LbPlayer *self)
{
  gint64 wait = LB_CEIL_DIV (self->due - g_get_monotonic_time (), G_TIME_SPAN_MILLISECOND);
  self->timer = g_timeout_add_once (MAX (wait, LEAST_WAIT_MS), advance, self);
  g_source_set_priority (g_main_context_find_source_by_id (NULL, self->timer),
                         G_PRIORITY_DEFAULT_IDLE);
}

/* Real time is kept by leaving time points out. */
static void
advance (gpointer data)
{
  LbPlayer *self = data;
  LbDocument *document = self->state->document;
  /* A window that closes drops its document without a word. */
  self->timer = 0;
  if (document == NULL)
    return;

  gboolean is_real;
  GTimeSpan interval = get_interval (self, &is_real);
  gint64 missed = MAX (g_get_monotonic_time () - self->due, 0) / interval;
  gint64 next = lb_document_get_time_point (document) + 1 + (is_real ? missed : 0);
  self->due += (missed + 1) * interval;
  wait_until_due (self);
  g_object_set (document, "time-point", (int) (next % lb_document_get_n_time_points (document)),
                NULL);
}

static void
stop (LbPlayer *self)
{
  if (self->timer != 0)
    g_object_set (self, "playing", FALSE, NULL);
}

static void
on_document_changed (LbPlayer *self)
{
  stop (self);
  g_signal_group_set_target (self->document_signals, self->state->document);
}

LbPlayer *
lb_player_new (LbWindowState *state)
{
  LbPlayer *self = g_object_new (LB_TYPE_PLAYER, NULL);
  self->state = state;
  lb_watch (state, "document-changed", on_document_changed, self);
  lb_watch (state->controller, "notify::tracking", stop, self);
  return self;
}

static void
lb_player_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, LB_PLAYER (object)->timer != 0);
}

static void
lb_player_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  LbPlayer *self = LB_PLAYER (object);
  g_clear_handle_id (&self->timer, g_source_remove);
  if (!g_value_get_boolean (value) || self->state->document == NULL
      || lb_document_get_n_time_points (self->state->document) == 1)
    return;

  gboolean is_real;
  self->due = g_get_monotonic_time () + get_interval (self, &is_real);
  wait_until_due (self);
}

static void
lb_player_finalize (GObject *object)
{
  LbPlayer *self = LB_PLAYER (object);
  g_clear_handle_id (&self->timer, g_source_remove);
  g_object_unref (self->document_signals);
  G_OBJECT_CLASS (lb_player_parent_class)->finalize (object);
}

static void
lb_player_class_init (LbPlayerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  object_class->get_property = lb_player_get_property;
  object_class->set_property = lb_player_set_property;
  object_class->finalize = lb_player_finalize;
  g_object_class_install_property (
      object_class, 1,
      g_param_spec_boolean ("playing", NULL, NULL, FALSE,
                            G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
}

static void
lb_player_init (LbPlayer *self)
{
  self->document_signals = g_signal_group_new (LB_TYPE_DOCUMENT);
  g_signal_group_connect_swapped (self->document_signals, "painted", G_CALLBACK (stop), self);
  g_signal_group_connect_swapped (self->document_signals, "notify::is-film", G_CALLBACK (stop),
                                  self);
}
