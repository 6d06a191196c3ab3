#include "session/controller-private.h"

enum
{
  PROP_DOCUMENT = 1,
  PROP_DEVICE,
  PROP_MODEL_NAME,
  PROP_USES_NETWORK,
  PROP_PAUSED,
  PROP_PACE,
  PROP_SHARE_SNAPSHOTS,
  PROP_MODEL,
  PROP_RUNNING,
  PROP_TRACKING,
  PROP_PROGRESS,
  PROP_STEPS,
  PROP_STEPS_PER_SECOND,
  PROP_USED_DEVICE,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (LbController, lb_controller, G_TYPE_OBJECT)

LbController *
lb_controller_new (void)
{
  return g_object_new (LB_TYPE_CONTROLLER, NULL);
}

LbDocument *
lb_controller_get_document (LbController *self)
{
  return self->document;
}

LbOperation *
lb_controller_get_model (LbController *self)
{
  return self->model;
}

gboolean
lb_controller_get_running (LbController *self)
{
  return self->running;
}

static void
rerun (LbController *self, gboolean insists)
{
  if (self->document != NULL)
    lb_document_rerun (self->document, insists);
}

void
lb_controller_reset (LbController *self)
{
  lb_controller_end_tracking (self);
  lb_controller_abandon (self);
  rerun (self, TRUE);
  lb_controller_sync (self);
}

void
lb_controller_step (LbController *self)
{
  g_object_set (self, "paused", TRUE, NULL);
  self->steps_asked += self->running;
  lb_controller_steer (self);
}

void
lb_controller_stop (LbController *self)
{
  lb_controller_end_tracking (self);
  self->stop_asked = self->running;
  lb_controller_steer (self);
}

void
lb_controller_track (LbController *self)
{
  lb_controller_begin_tracking (self);
  lb_controller_sync (self);
}

void
lb_controller_set_contrast (LbController *self, const LbRange *range)
{
  LbRange contrast = range ? *range : (LbRange){ 0 };
  if (contrast.low == self->contrast.low && contrast.high == self->contrast.high)
    return;
  self->contrast = contrast;
  lb_controller_note_settings (self);
  g_signal_emit_by_name (self, "settings-changed");
}

/* A running contour takes up the new values by itself. */
static void
on_settings_changed (LbController *self, GParamSpec *spec, LbOperation *model)
{
  if (model != self->model || self->is_adopting)
    return;

  lb_controller_note_settings (self);
  g_hash_table_remove_all (self->warnings);
  g_clear_pointer (&self->failed, lb_time_point_unref);
  rerun (self, FALSE);
  lb_controller_sync (self);
  g_signal_emit_by_name (self, "settings-changed");
}

static LbOperation *
find_model (LbController *self, const char *name)
{
  LbOperation *known = g_hash_table_lookup (self->models, name);
  g_autoptr (LbOperation) model = known ? NULL : lb_operation_new (name, NULL);
  if (model == NULL || !LB_IS_MODEL (model))
    return known;

  if (LB_MODEL_GET_CLASS (model)->suit_painting != NULL)
    LB_MODEL_GET_CLASS (model)->suit_painting (LB_MODEL (model));
  g_signal_connect_object (model, "notify", G_CALLBACK (on_settings_changed), self,
                           G_CONNECT_SWAPPED);
  g_hash_table_insert (self->models, g_strdup (name), g_object_ref (model));
  return model;
}

static void
set_model (LbController *self, const char *name)
{
  LbOperation *model = name ? find_model (self, name) : NULL;
  if (model == NULL || model == self->model)
    return;

  self->model = model;
  lb_controller_abandon (self);
  on_settings_changed (self, NULL, model);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_MODEL]);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_MODEL_NAME]);
}

static void
adopt_settings (LbController *self, LbOperation *saved)
{
  self->is_adopting = TRUE;
  set_model (self, lb_operation_get_name (saved));
  g_autofree GParamSpec **settings = lb_operation_list_settings (saved);
  for (GParamSpec **spec = settings; *spec != NULL; spec++)
    {
      /* A project of segment --split has been split already, and the caller chooses the rest. */
      if ((*spec)->owner_type == LB_TYPE_MODEL || ((*spec)->flags & LB_PARAM_SET_BY_CALLER))
        continue;
      g_auto (GValue) value = G_VALUE_INIT;
      g_object_get_property (G_OBJECT (saved), (*spec)->name, &value);
      g_object_set_property (G_OBJECT (self->model), (*spec)->name, &value);
    }
  self->is_adopting = FALSE;
}

void
lb_controller_set_document (LbController *self, LbDocument *document)
{
  if (document == self->document)
    return;

  lb_controller_end_tracking (self);
  lb_controller_abandon (self);
  g_clear_pointer (&self->earlier, lb_model_run_free);
  lb_controller_forget_readings (self);
  g_autoptr (LbDocument) old = g_steal_pointer (&self->document);
  if (old != NULL)
    g_signal_handlers_disconnect_by_data (old, self);
  self->stop_asked = FALSE;

  if (document != NULL)
    {
      if (document->settings.model != NULL)
        adopt_settings (self, document->settings.model);
      self->document = g_object_ref (document);
      lb_controller_look_for_weights (self);
      lb_controller_note_settings (self);
      g_signal_connect_swapped (document, "work-changed", G_CALLBACK (lb_controller_sync), self);
      g_signal_connect_swapped (document, "settle", G_CALLBACK (lb_controller_settle), self);
    }
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_DOCUMENT]);
  lb_controller_sync (self);
}

static void
set_device (LbController *self, LbDevice *device)
{
  if (device == self->device)
    return;

  self->device = device;
  g_hash_table_remove_all (self->warnings);
  lb_controller_abandon (self);
  lb_controller_sync (self);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_DEVICE]);
}

static void
set_uses_network (LbController *self, gboolean uses_network)
{
  self->uses_network = uses_network;
  lb_controller_look_for_weights (self);
}

static double
tracking_progress (LbController *self)
{
  if (self->tracked < 0)
    return 0;
  return (double) (self->tracked - self->track_origin)
         / (self->document->segmentation->n_time_points - self->track_origin);
}

static void
lb_controller_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  LbController *self = LB_CONTROLLER (object);
  gpointer objects[N_PROPS] = { [PROP_DOCUMENT] = self->document,
                                [PROP_DEVICE] = self->device,
                                [PROP_MODEL] = self->model,
                                [PROP_USED_DEVICE] = self->used_device };
  gboolean switches[N_PROPS] = { [PROP_PAUSED] = self->paused,
                                 [PROP_SHARE_SNAPSHOTS] = self->share_snapshots,
                                 [PROP_USES_NETWORK] = self->uses_network,
                                 [PROP_RUNNING] = self->running,
                                 [PROP_TRACKING] = self->tracked >= 0 };
  if (G_VALUE_HOLDS_OBJECT (value))
    g_value_set_object (value, objects[id]);
  else if (G_VALUE_HOLDS_BOOLEAN (value))
    g_value_set_boolean (value, switches[id]);
  else if (id == PROP_MODEL_NAME)
    g_value_set_string (value, lb_operation_get_name (self->model));
  else if (id == PROP_STEPS)
    g_value_set_int64 (value, self->steps);
  else if (id == PROP_PROGRESS)
    g_value_set_double (value, tracking_progress (self));
  else
    g_value_set_double (value, id == PROP_PACE ? self->pace : self->steps_per_second);
}

static void
lb_controller_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  LbController *self = LB_CONTROLLER (object);
  if (id == PROP_DOCUMENT)
    lb_controller_set_document (self, g_value_get_object (value));
  else if (id == PROP_DEVICE)
    set_device (self, g_value_get_object (value));
  else if (id == PROP_MODEL_NAME)
    set_model (self, g_value_get_string (value));
  else if (id == PROP_USES_NETWORK)
    set_uses_network (self, g_value_get_boolean (value));
  else if (id == PROP_PAUSED)
    self->paused = g_value_get_boolean (value);
  else if (id == PROP_PACE)
    self->pace = g_value_get_double (value);
  else
    self->share_snapshots = g_value_get_boolean (value);
  lb_controller_steer (self);
}

static void
lb_controller_dispose (GObject *object)
{
  LbController *self = LB_CONTROLLER (object);
  lb_controller_set_document (self, NULL);
  lb_controller_detach (self);
  G_OBJECT_CLASS (lb_controller_parent_class)->dispose (object);
}

static void
lb_controller_finalize (GObject *object)
{
  LbController *self = LB_CONTROLLER (object);
  g_hash_table_unref (self->models);
  g_hash_table_unref (self->warnings);
  G_OBJECT_CLASS (lb_controller_parent_class)->finalize (object);
}

static void
lb_controller_class_init (LbControllerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GParamFlags plain = readable | G_PARAM_WRITABLE;
  GParamFlags writable = plain | G_PARAM_EXPLICIT_NOTIFY;
  object_class->get_property = lb_controller_get_property;
  object_class->set_property = lb_controller_set_property;
  object_class->dispose = lb_controller_dispose;
  object_class->finalize = lb_controller_finalize;

  properties[PROP_DOCUMENT] =
      g_param_spec_object ("document", NULL, NULL, LB_TYPE_DOCUMENT, writable);
  properties[PROP_DEVICE] = g_param_spec_object ("device", NULL, NULL, LB_TYPE_DEVICE, writable);
  properties[PROP_MODEL_NAME] = g_param_spec_string ("model-name", NULL, NULL, "auto", writable);
  properties[PROP_USES_NETWORK] = g_param_spec_boolean ("uses-network", NULL, NULL, FALSE, plain);
  properties[PROP_PAUSED] = g_param_spec_boolean ("paused", NULL, NULL, FALSE, plain);
  properties[PROP_PACE] = g_param_spec_double ("pace", NULL, NULL, 0, G_MAXDOUBLE, 0, plain);
  properties[PROP_SHARE_SNAPSHOTS] =
      g_param_spec_boolean ("share-snapshots", NULL, NULL, FALSE, plain);
  properties[PROP_MODEL] = g_param_spec_object ("model", NULL, NULL, LB_TYPE_OPERATION, readable);
  properties[PROP_RUNNING] = g_param_spec_boolean ("running", NULL, NULL, FALSE, readable);
  properties[PROP_TRACKING] = g_param_spec_boolean ("tracking", NULL, NULL, FALSE, readable);
  properties[PROP_PROGRESS] = g_param_spec_double ("progress", NULL, NULL, 0, 1, 0, readable);
  properties[PROP_STEPS] = g_param_spec_int64 ("steps", NULL, NULL, 0, G_MAXINT64, 0, readable);
  properties[PROP_STEPS_PER_SECOND] =
      g_param_spec_double ("steps-per-second", NULL, NULL, 0, G_MAXDOUBLE, 0, readable);
  properties[PROP_USED_DEVICE] =
      g_param_spec_object ("used-device", NULL, NULL, LB_TYPE_DEVICE, readable);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  g_signal_new ("snapshot", LB_TYPE_CONTROLLER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                0);
  g_signal_new ("settings-changed", LB_TYPE_CONTROLLER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
  g_signal_new ("message", LB_TYPE_CONTROLLER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                1, G_TYPE_STRING);
}

static void
lb_controller_init (LbController *self)
{
  self->models = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  self->warnings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->model = find_model (self, "auto");
  self->tracked = -1;
}
