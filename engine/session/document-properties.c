#include "core/statistics.h"
#include "session/document-private.h"

enum
{
  /* The switches that follow from the work come first. */
  PROP_MODIFIED = 1,
  PROP_CAN_UNDO,
  PROP_CAN_REDO,
  PROP_IS_FILTERED,
  PROP_BUSY,
  PROP_IS_FILM,

  PROP_NEW_OBJECT_PER_DAB,
  PROP_HOLD_TO_SLICE,
  PROP_TIME_POINT,
  PROP_CHANNEL,
  PROP_ACTIVE_LABEL,
  PROP_TITLE,
  PROP_PROJECT_PATH,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

const char *
lb_document_get_title (LbDocument *self)
{
  return self->title;
}

const char *
lb_document_get_image_path (LbDocument *self)
{
  return self->image_path;
}

const char *
lb_document_get_project_path (LbDocument *self)
{
  return self->project_path;
}

gboolean
lb_document_get_modified (LbDocument *self)
{
  return self->segmentation != self->saved;
}

gboolean
lb_document_get_busy (LbDocument *self)
{
  return self->edits.length > 0;
}

LbImage *
lb_document_get_image (LbDocument *self)
{
  return self->frame;
}

LbImage *
lb_document_get_source (LbDocument *self)
{
  return self->source_frame;
}

LbImage *
lb_document_get_film (LbDocument *self)
{
  return self->series;
}

GPtrArray *
lb_document_get_filters (LbDocument *self)
{
  return self->segmentation->filters;
}

int
lb_document_get_n_time_points (LbDocument *self)
{
  return self->segmentation->n_time_points;
}

int
lb_document_get_time_point (LbDocument *self)
{
  return self->time_point;
}

int
lb_document_get_channel (LbDocument *self)
{
  return self->channel;
}

LbTileMap *
lb_document_get_strokes (LbDocument *self)
{
  return lb_document_get_map (self, LB_MAP_STROKES);
}

LbTileMap *
lb_document_get_start (LbDocument *self)
{
  return lb_document_get_map (self, LB_MAP_START);
}

LbTileMap *
lb_document_get_labels (LbDocument *self)
{
  return lb_document_get_map (self, LB_MAP_LABELS);
}

LbTileMap *
lb_document_get_phi (LbDocument *self)
{
  return lb_document_get_map (self, LB_MAP_PHI);
}

LbTileMap *
lb_document_get_labels_at (LbDocument *self, int time_point)
{
  g_return_val_if_fail (time_point >= 0 && time_point < self->segmentation->n_time_points, NULL);
  return self->segmentation->time_points[time_point]->maps[LB_MAP_LABELS];
}

static gboolean
get_switch (LbDocument *self, guint id)
{
  const gboolean values[] = {
    [PROP_MODIFIED] = lb_document_get_modified (self),
    [PROP_CAN_UNDO] = lb_document_can_undo (self),
    [PROP_CAN_REDO] = lb_document_can_redo (self),
    [PROP_IS_FILTERED] = self->segmentation->filtered != NULL,
    [PROP_BUSY] = lb_document_get_busy (self),
    [PROP_IS_FILM] = self->segmentation->is_film,
    [PROP_NEW_OBJECT_PER_DAB] = self->new_object_per_dab,
    [PROP_HOLD_TO_SLICE] = self->hold_to_slice,
  };
  return values[id];
}

void
lb_document_announce (LbDocument *self)
{
  /* First, so that those who hear "busy" end find the controller running already. */
  g_signal_emit_by_name (self, "work-changed");
  for (guint id = PROP_MODIFIED; id <= PROP_IS_FILM; id++)
    if (get_switch (self, id) != (gboolean) (self->shown_flags >> id & 1))
      {
        self->shown_flags ^= 1U << id;
        g_object_notify_by_pspec (G_OBJECT (self), properties[id]);
      }
}

static void
set_is_film (LbDocument *self, gboolean is_film)
{
  if (is_film == self->segmentation->is_film || !lb_document_can_be_film (self))
    return;

  lb_document_end_stroke (self);
  lb_document_cancel_edits (self);
  g_autoptr (LbSegmentation) segmentation = lb_segmentation_with_film (self->segmentation, is_film);
  lb_document_commit (self, segmentation, lb_document_new_tag (self));
}

static void
set_channel (LbDocument *self, int channel)
{
  if (channel == self->channel || channel >= self->frame->info.channels)
    return;

  self->channel = channel;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_CHANNEL]);
  lb_document_announce (self);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  LbDocument *self = LB_DOCUMENT (object);
  if (id <= PROP_HOLD_TO_SLICE)
    g_value_set_boolean (value, get_switch (self, id));
  else if (id == PROP_TIME_POINT || id == PROP_CHANNEL)
    g_value_set_int (value, id == PROP_CHANNEL ? self->channel : self->time_point);
  else if (id == PROP_ACTIVE_LABEL)
    g_value_set_uint (value, self->active_label);
  else
    g_value_set_string (value, id == PROP_TITLE ? self->title : self->project_path);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  LbDocument *self = LB_DOCUMENT (object);
  if (id == PROP_IS_FILM)
    set_is_film (self, g_value_get_boolean (value));
  else if (id == PROP_NEW_OBJECT_PER_DAB)
    self->new_object_per_dab = g_value_get_boolean (value);
  else if (id == PROP_HOLD_TO_SLICE)
    self->hold_to_slice = g_value_get_boolean (value);
  else if (id == PROP_TIME_POINT)
    lb_document_set_time_point (self, g_value_get_int (value));
  else if (id == PROP_CHANNEL)
    set_channel (self, g_value_get_int (value));
  else
    lb_document_set_active_label (self, g_value_get_uint (value));
}

void
lb_document_class_add_properties (GObjectClass *klass)
{
  GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GParamFlags plain = readable | G_PARAM_WRITABLE;
  GParamFlags writable = plain | G_PARAM_EXPLICIT_NOTIFY;
  klass->get_property = get_property;
  klass->set_property = set_property;

  properties[PROP_MODIFIED] = g_param_spec_boolean ("modified", NULL, NULL, FALSE, readable);
  properties[PROP_CAN_UNDO] = g_param_spec_boolean ("can-undo", NULL, NULL, FALSE, readable);
  properties[PROP_CAN_REDO] = g_param_spec_boolean ("can-redo", NULL, NULL, FALSE, readable);
  properties[PROP_IS_FILTERED] = g_param_spec_boolean ("is-filtered", NULL, NULL, FALSE, readable);
  properties[PROP_BUSY] = g_param_spec_boolean ("busy", NULL, NULL, FALSE, readable);
  properties[PROP_IS_FILM] = g_param_spec_boolean ("is-film", NULL, NULL, FALSE, writable);
  properties[PROP_NEW_OBJECT_PER_DAB] =
      g_param_spec_boolean ("new-object-per-dab", NULL, NULL, FALSE, plain);
  properties[PROP_HOLD_TO_SLICE] = g_param_spec_boolean ("hold-to-slice", NULL, NULL, FALSE, plain);
  properties[PROP_TIME_POINT] =
      g_param_spec_int ("time-point", NULL, NULL, 0, G_MAXINT, 0, writable);
  properties[PROP_CHANNEL] = g_param_spec_int ("channel", NULL, NULL, LB_ALL_CHANNELS,
                                               LB_MAX_CHANNELS, LB_ALL_CHANNELS, writable);
  properties[PROP_ACTIVE_LABEL] =
      g_param_spec_uint ("active-label", NULL, NULL, 0, G_MAXUINT, 0, writable);
  properties[PROP_TITLE] = g_param_spec_string ("title", NULL, NULL, NULL, readable);
  properties[PROP_PROJECT_PATH] = g_param_spec_string ("project-path", NULL, NULL, NULL, readable);
  g_object_class_install_properties (klass, N_PROPS, properties);
}
