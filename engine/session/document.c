
#include "session/document-private.h"

#include <malloc.h>

#define USUAL_HISTORY_BUDGET ((gsize) 512 << 20)
/* Its tiles need room too. */
#define SLIDE_HISTORY_BUDGET ((gsize) 256 << 20)

enum
{
  /* The switches come first. */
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

G_DEFINE_FINAL_TYPE (LbDocument, lb_document, G_TYPE_OBJECT)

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
  return self->project.path;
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

double
lb_document_get_progress (LbDocument *self)
{
  return self->edit_job ? lb_job_get_progress (self->edit_job) : 0;
}

LbImage *
lb_document_get_image (LbDocument *self)
{
  return self->image;
}

LbImage *
lb_document_get_source (LbDocument *self)
{
  return self->unfiltered;
}

LbImage *
lb_document_get_film (LbDocument *self)
{
  return self->film;
}

gboolean
lb_document_has_image (LbDocument *self)
{
  return self->segmentation->source != NULL;
}

gboolean
lb_document_has_one_value (LbDocument *self)
{
  return self->image->info.channels == 1 || self->settings.channel != LB_ALL_CHANNELS;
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
  return self->settings.time_point;
}

int
lb_document_get_channel (LbDocument *self)
{
  return self->settings.channel;
}

LbTileMap *
lb_document_get_labels_at (LbDocument *self, int time_point)
{
  g_return_val_if_fail (time_point >= 0 && time_point < self->segmentation->n_time_points, NULL);
  return self->segmentation->time_points[time_point]->maps[LB_MAP_LABELS];
}

gboolean
lb_document_can_be_film (LbDocument *self)
{
  return lb_segmentation_can_be_film (self->segmentation);
}

void
lb_document_begin_group (LbDocument *self)
{
  self->group_tag = lb_document_new_tag (self);
  self->group_depth++;
}

void
lb_document_end_group (LbDocument *self)
{
  g_return_if_fail (self->group_depth > 0);
  self->group_depth--;
}

gboolean
lb_document_can_undo (LbDocument *self)
{
  return self->history.past.length > 0 || self->edits.length > 0;
}

gboolean
lb_document_can_redo (LbDocument *self)
{
  return self->history.future.length > 0;
}

/* What a search of a slide found may have taken hours, and a cancelled edit cannot be redone. */
static void
cancel_all_but_finds (LbDocument *self)
{
  g_autoptr (GArray) finds = g_array_new (FALSE, FALSE, sizeof (LbDocumentEdit));
  for (GList *link = self->edits.head; link != NULL; link = link->next)
    {
      const LbDocumentEdit *edit = link->data;
      if (edit->footprints == NULL)
        continue;
      LbDocumentEdit again = { edit->func, .network = g_strdup (edit->network),
                               .footprints = g_ptr_array_ref (edit->footprints) };
      g_array_append_val (finds, again);
    }
  lb_document_cancel_edits (self);
  for (guint i = 0; i < finds->len; i++)
    lb_document_queue_edit (self, g_array_index (finds, LbDocumentEdit, i));
}

/* What is still under way is the last thing done, so that is what goes. */
void
lb_document_undo (LbDocument *self)
{
  if (self->stroke != NULL)
    lb_document_cancel_stroke (self);
  else if (self->edits.length > 0)
    {
      cancel_all_but_finds (self);
      lb_document_announce (self);
    }
  else if (self->history.past.length > 0)
    lb_document_travel (self, FALSE);
}

void
lb_document_redo (LbDocument *self)
{
  if (self->stroke == NULL && self->edits.length == 0 && self->history.future.length > 0)
    lb_document_travel (self, TRUE);
}

void
lb_document_set_history_budget (LbDocument *self, gsize bytes)
{
  lb_history_set_budget (&self->history, bytes);
}

void
lb_document_set_time_point (LbDocument *self, int time_point)
{
  if (CLAMP (time_point, 0, self->segmentation->n_time_points - 1) == self->settings.time_point)
    return;
  lb_document_end_stroke (self);
  lb_document_show (self, self->segmentation, time_point);
}

gboolean
lb_document_get_typed_spacing (LbDocument *self, double spacing[3], const char **unit)
{
  memcpy (spacing, self->segmentation->spacing, sizeof self->segmentation->spacing);
  *unit = self->segmentation->unit;
  return spacing[0] > 0;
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

static void
set_is_film (LbDocument *self, gboolean is_film)
{
  if (is_film == self->segmentation->is_film || !lb_document_can_be_film (self))
    return;

  lb_document_end_stroke (self);
  lb_document_cancel_edits (self);
  g_autoptr (LbSegmentation) segmentation = lb_document_copy_segmentation (self);
  lb_segmentation_set_film (segmentation, is_film);
  lb_document_commit (self, segmentation, lb_document_new_tag (self));
}

static void
set_channel (LbDocument *self, int channel)
{
  if (channel == self->settings.channel || channel >= self->image->info.channels)
    return;

  self->settings.channel = channel;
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
    g_value_set_int (value,
                     id == PROP_CHANNEL ? self->settings.channel : self->settings.time_point);
  else if (id == PROP_ACTIVE_LABEL)
    g_value_set_uint (value, self->active_label);
  else
    g_value_set_string (value, id == PROP_TITLE ? self->title : self->project.path);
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

static void
add_properties (GObjectClass *klass)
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

LbDocument *
lb_document_new_full (LbSegmentation *segmentation, const LbKnownFile *project, gboolean is_saved,
                      GError **error)
{
  g_autoptr (LbDocument) self = g_object_new (LB_TYPE_DOCUMENT, NULL);
  gpointer samples;
  if (segmentation->source == NULL
      && (self->stand_in = lb_image_alloc (&segmentation->info, &samples, error)) == NULL)
    return NULL;

  if (segmentation->footprints != NULL)
    self->history.budget = SLIDE_HISTORY_BUDGET;

  GArray *objects = segmentation->objects;
  g_set_object (&self->settings.model, segmentation->settings.model);
  self->settings = segmentation->settings;
  self->image_path = g_strdup (segmentation->source_path);
  lb_document_show (self, segmentation, self->settings.time_point);
  if (objects->len > 0)
    lb_document_set_active_label (self, g_array_index (objects, LbObjectInfo, 0).label);
  lb_document_set_project (self, project, is_saved ? segmentation : NULL);
  return g_steal_pointer (&self);
}

LbDocument *
lb_document_new (LbImage *image, const char *path)
{
  g_autoptr (LbSegmentation) segmentation = lb_segmentation_new (image);
  lb_segmentation_set_source (segmentation, image, path, NULL);
  return lb_document_new_full (segmentation, &(LbKnownFile){ 0 }, TRUE, NULL);
}

static void
lb_document_finalize (GObject *object)
{
  LbDocument *self = LB_DOCUMENT (object);
  lb_document_cancel_edits (self);
  lb_document_drop_stroke (self);
  lb_document_drop_views (self);
  lb_object_model_free (self->objects);
  g_hash_table_unref (self->selection);
  lb_history_clear (&self->history);
  lb_known_file_clear (&self->project);
  g_clear_pointer (&self->segmentation, lb_segmentation_unref);
  g_clear_pointer (&self->saved, lb_segmentation_unref);
  g_clear_pointer (&self->stand_in, lb_image_unref);
  g_clear_object (&self->settings.model);
  g_free (self->image_path);
  g_free (self->title);
  /* Tiles are small, so malloc() would keep their pages, in the arena of whichever thread ran. */
  malloc_trim (0);
  G_OBJECT_CLASS (lb_document_parent_class)->finalize (object);
}

static void
lb_document_class_init (LbDocumentClass *klass)
{
  static const char *const plain_signals[] = { "image-changed",     "changed", "objects-changed",
                                               "selection-changed", "settle",  "work-changed" };
  G_OBJECT_CLASS (klass)->finalize = lb_document_finalize;
  add_properties (G_OBJECT_CLASS (klass));

  for (gsize i = 0; i < G_N_ELEMENTS (plain_signals); i++)
    g_signal_new (plain_signals[i], LB_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                  G_TYPE_NONE, 0);
  g_signal_new ("painted", LB_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_POINTER);
  g_signal_new ("message", LB_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_STRING);
}

static void
lb_document_init (LbDocument *self)
{
  self->selection = g_hash_table_new (NULL, NULL);
  self->history.budget = USUAL_HISTORY_BUDGET;
  self->next_tag = LB_FIRST_FREE_TAG;
  self->objects = lb_object_model_new (lb_document_write_object, self);
}
