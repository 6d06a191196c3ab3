#include "session/lookahead.h"

#include "ops/job-network.h"
#include "session/trial.h"

/* A pointer or a view that moves on sooner than this was only passing. */
#define DWELL_MILLISECONDS 80

struct _LbLookahead
{
  GObject parent_instance;
  LbController *controller;
  GSignalGroup *document_signals;
  guint dwell_source;

  gboolean is_hovering, wants_trial;
  LbSlicePoint point;
  double radius;
  LbJob *trial_job;
  LbTrial *tried, *shown;

  LbBox view;
  int n_encoded; /* of the views nearest to the centre; -1 once there are no more */
  LbSlicePoint centre;
  LbJob *encoding_job;
};

typedef struct
{
  LbSegmentation *segmentation;
  LbPreparation preparation;
} Encoding;

G_DEFINE_FINAL_TYPE (LbLookahead, lb_lookahead, G_TYPE_OBJECT)

static void go_on (LbLookahead *self);

static gboolean
may_work (LbLookahead *self)
{
  LbDocument *document = lb_controller_get_document (self->controller);
  return document != NULL && lb_controller_consults_network (self->controller)
         && !lb_controller_get_running (self->controller) && !lb_document_get_busy (document)
         && lb_document_get_image (document)->info.extent.depth == 1;
}

static LbJob *
new_job (LbLookahead *self)
{
  g_autoptr (LbDevice) device = NULL;
  g_object_get (self->controller, "device", &device, NULL);
  LbJob *job = lb_job_new (device);
  lb_job_set_network_use (job, LB_NETWORK_ON);
  return job;
}

static void
show (LbLookahead *self, LbTrial *trial)
{
  g_autoptr (LbTrial) old = self->shown;
  self->shown = trial;
  if (old != trial)
    g_signal_emit_by_name (self, "changed");
}

/* Failures here go unsaid: a real stroke meets the same one, and tells. */
static gboolean
has_succeeded (LbJob *job, GAsyncResult *outcome)
{
  return lb_job_finish (job, outcome, NULL) != NULL && lb_job_check (job, NULL);
}

static void
on_tried (GObject *source, GAsyncResult *outcome, gpointer data)
{
  g_autoptr (LbLookahead) self = data;
  g_autoptr (LbJob) job = g_steal_pointer (&self->trial_job);
  g_autoptr (LbTrial) trial = g_steal_pointer (&self->tried);
  if (has_succeeded (job, outcome) && self->is_hovering && may_work (self)
      && (!self->wants_trial || lb_trial_covers (trial, self->point)))
    show (self, g_steal_pointer (&trial));
  go_on (self);
}

static void
start_trial (LbLookahead *self)
{
  self->wants_trial = FALSE;
  self->tried =
      lb_trial_new (lb_controller_get_document (self->controller), self->point, self->radius);
  if (self->tried == NULL)
    return;
  self->trial_job = new_job (self);
  lb_job_start (self->trial_job, lb_trial_run, self->tried, NULL, NULL, on_tried,
                g_object_ref (self));
}

static void
free_encoding (gpointer data)
{
  lb_segmentation_unref (((Encoding *) data)->segmentation);
  g_free (data);
}

static gpointer
encode (LbJob *job, gpointer data, GError **error)
{
  const Encoding *encoding = data;
  const LbSettings *settings = &encoding->segmentation->settings;
  LbModel *model = LB_MODEL (settings->model);
  g_autoptr (LbImage) image =
      lb_segmentation_working_image (encoding->segmentation, settings->time_point);
  g_autoptr (LbImage) input = image ? lb_pick_channel (image, settings->channel, NULL) : NULL;
  if (input != NULL
      && LB_MODEL_GET_CLASS (model)->prepare (model, input, &encoding->preparation, job, NULL))
    return job;
  lb_fail (error, LB_ERROR_INVALID, "No more views");
  return NULL;
}

static void
on_encoded (GObject *source, GAsyncResult *outcome, gpointer data)
{
  g_autoptr (LbLookahead) self = data;
  g_autoptr (LbJob) job = g_steal_pointer (&self->encoding_job);
  gboolean has_encoded = has_succeeded (job, outcome);
  if (lb_job_check (job, NULL))
    self->n_encoded = has_encoded ? self->n_encoded + 1 : -1;
  go_on (self);
}

static void
start_encoding (LbLookahead *self)
{
  LbBox view = self->view;
  if (self->n_encoded == 0)
    self->centre = self->is_hovering
                       ? self->point
                       : (LbSlicePoint){ view.x + view.width / 2.0, view.y + view.height / 2.0 };

  Encoding encoding = {
    lb_document_copy_segmentation (lb_controller_get_document (self->controller)),
    { view, self->centre.u, self->centre.v, self->n_encoded },
  };
  self->encoding_job = new_job (self);
  lb_job_start (self->encoding_job, encode, g_memdup2 (&encoding, sizeof encoding), free_encoding,
                NULL, on_encoded, g_object_ref (self));
}

/* One view at a time, so that a trial never waits for more than one. */
static void
go_on (LbLookahead *self)
{
  if (self->dwell_source != 0 || self->trial_job != NULL || !may_work (self))
    return;
  if (self->is_hovering && self->wants_trial)
    start_trial (self);
  if (self->trial_job == NULL && self->encoding_job == NULL && self->n_encoded >= 0
      && !lb_box_is_empty (self->view))
    start_encoding (self);
}

static void
end_dwell (gpointer data)
{
  LbLookahead *self = data;
  self->dwell_source = 0;
  go_on (self);
}

static void
dwell (LbLookahead *self)
{
  g_clear_handle_id (&self->dwell_source, g_source_remove);
  self->dwell_source = g_timeout_add_once (DWELL_MILLISECONDS, end_dwell, self);
}

static void
cancel (LbJob *job)
{
  if (job != NULL)
    lb_job_cancel (job);
}

static void
on_work_changed (LbLookahead *self)
{
  cancel (self->trial_job);
  if (!may_work (self))
    cancel (self->encoding_job);
  self->wants_trial = TRUE;
  show (self, NULL);
  dwell (self);
}

static void
on_picture_changed (LbLookahead *self)
{
  cancel (self->encoding_job);
  self->n_encoded = 0;
  on_work_changed (self);
}

static void
on_document_changed (LbLookahead *self)
{
  g_signal_group_set_target (self->document_signals, lb_controller_get_document (self->controller));
  on_picture_changed (self);
}

void
lb_lookahead_set_view (LbLookahead *self, LbBox view)
{
  if (memcmp (&view, &self->view, sizeof view) == 0)
    return;
  self->view = view;
  cancel (self->encoding_job);
  self->n_encoded = 0;
  dwell (self);
}

void
lb_lookahead_hover (LbLookahead *self, const LbSlicePoint *point, double radius)
{
  if (point == NULL ? !self->is_hovering
                    : self->is_hovering && point->u == self->point.u && point->v == self->point.v
                          && radius == self->radius)
    return;

  /* A trial nearby goes on, since it is encoding the very view that the next one needs. */
  if (point != NULL && hypot (point->u - self->point.u, point->v - self->point.v) > 2 * radius)
    cancel (self->trial_job);
  if (self->shown != NULL && (point == NULL || !lb_trial_covers (self->shown, *point)))
    show (self, NULL);
  self->is_hovering = self->wants_trial = point != NULL;
  self->point = point ? *point : self->point;
  self->radius = radius;
  dwell (self);
}

const GPtrArray *
lb_lookahead_get_outline (LbLookahead *self)
{
  return self->shown ? self->shown->rings : NULL;
}

LbLookahead *
lb_lookahead_new (LbController *controller)
{
  static const struct
  {
    const char *signal;
    void (*handler) (LbLookahead *self);
  } handlers[] = {
    { "notify::document", on_document_changed }, { "notify::running", on_work_changed },
    { "notify::device", on_picture_changed },    { "notify::uses-network", on_picture_changed },
    { "settings-changed", on_picture_changed },
  };
  LbLookahead *self = g_object_new (LB_TYPE_LOOKAHEAD, NULL);
  self->controller = g_object_ref (controller);
  for (guint i = 0; i < G_N_ELEMENTS (handlers); i++)
    g_signal_connect_object (controller, handlers[i].signal, G_CALLBACK (handlers[i].handler), self,
                             G_CONNECT_SWAPPED);
  on_document_changed (self);
  return self;
}

static void
lb_lookahead_finalize (GObject *object)
{
  LbLookahead *self = LB_LOOKAHEAD (object);
  g_clear_handle_id (&self->dwell_source, g_source_remove);
  g_clear_pointer (&self->shown, lb_trial_free);
  g_object_unref (self->document_signals);
  g_object_unref (self->controller);
  G_OBJECT_CLASS (lb_lookahead_parent_class)->finalize (object);
}

static void
lb_lookahead_class_init (LbLookaheadClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lb_lookahead_finalize;
  g_signal_new ("changed", LB_TYPE_LOOKAHEAD, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                0);
}

static void
lb_lookahead_init (LbLookahead *self)
{
  static const char *const of_picture[] = { "image-changed", "notify::channel" };
  static const char *const of_work[] = { "changed", "objects-changed", "selection-changed",
                                         "notify::new-object-per-dab", "notify::busy" };
  self->document_signals = g_signal_group_new (LB_TYPE_DOCUMENT);
  for (guint i = 0; i < G_N_ELEMENTS (of_picture); i++)
    g_signal_group_connect_swapped (self->document_signals, of_picture[i],
                                    G_CALLBACK (on_picture_changed), self);
  for (guint i = 0; i < G_N_ELEMENTS (of_work); i++)
    g_signal_group_connect_swapped (self->document_signals, of_work[i],
                                    G_CALLBACK (on_work_changed), self);
}
