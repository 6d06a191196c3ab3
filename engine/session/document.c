#include "core/statistics.h"
#include "io/calibration.h"
#include "session/document-private.h"

#define USUAL_HISTORY_BUDGET ((gsize) 512 << 20)

G_DEFINE_FINAL_TYPE (LbDocument, lb_document, G_TYPE_OBJECT)

static void
drop_views (LbDocument *self)
{
  g_clear_pointer (&self->series, lb_image_unref);
  g_clear_pointer (&self->source_frame, lb_image_unref);
  g_clear_pointer (&self->frame, lb_image_unref);
}

static void
make_views (LbDocument *self)
{
  const LbSegmentation *segmentation = self->segmentation;
  g_autoptr (LbImage) filtered =
      segmentation->filtered ? lb_segmentation_view (segmentation, segmentation->filtered) : NULL;
  drop_views (self);
  self->series = lb_segmentation_view (segmentation, self->source);
  self->source_frame = lb_image_select_time_point (self->series, self->time_point);
  self->frame = filtered ? lb_image_select_time_point (filtered, self->time_point)
                         : lb_image_ref (self->source_frame);
}

static gboolean
shows_same_image (const LbSegmentation *a, const LbSegmentation *b)
{
  return a->filtered == b->filtered && a->is_film == b->is_film && g_str_equal (a->unit, b->unit)
         && a->spacing[0] == b->spacing[0] && a->spacing[1] == b->spacing[1]
         && a->spacing[2] == b->spacing[2];
}

/* Everything is in place before the first signal, since handlers may call anything. */
static void
show (LbDocument *self, LbSegmentation *segmentation, int time_point)
{
  g_autoptr (LbSegmentation) old = self->segmentation;
  int old_time_point = self->time_point;
  self->segmentation = lb_segmentation_ref (segmentation);
  self->time_point = CLAMP (time_point, 0, segmentation->n_time_points - 1);

  gboolean has_moved = self->time_point != old_time_point;
  gboolean has_new_image = has_moved || !shows_same_image (old, segmentation);
  gboolean has_new_maps = old->time_points[old_time_point] != lb_document_present (self);
  if (has_new_image)
    make_views (self);

  gboolean lost_channel = self->channel >= self->frame->info.channels;
  if (lost_channel)
    self->channel = LB_ALL_CHANNELS;

  if (has_new_image)
    g_signal_emit_by_name (self, "image-changed");
  if (lb_document_sync_objects (self))
    g_signal_emit_by_name (self, "objects-changed");
  if (has_new_maps || has_new_image)
    g_signal_emit_by_name (self, "changed");
  if (has_moved)
    g_object_notify (G_OBJECT (self), "time-point");
  if (lost_channel)
    g_object_notify (G_OBJECT (self), "channel");
  lb_document_announce (self);
}

LbTag
lb_document_new_tag (LbDocument *self)
{
  return self->group_depth > 0 ? self->group_tag : self->next_tag++;
}

void
lb_document_commit (LbDocument *self, LbSegmentation *segmentation, LbTag tag)
{
  if (tag == LB_TAG_AMEND || tag == self->last_tag)
    lb_history_amend (&self->history, segmentation);
  else
    {
      lb_history_push (&self->history, self->segmentation, segmentation, self->time_point);
      self->last_tag = tag;
    }
  show (self, segmentation, self->time_point);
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

static void
travel (LbDocument *self, LbSegmentation *(*step) (LbHistory *, LbSegmentation *, int *) )
{
  int time_point;
  g_autoptr (LbSegmentation) segmentation = step (&self->history, self->segmentation, &time_point);
  self->last_tag = self->next_tag++;
  show (self, segmentation, time_point);
}

/* What is still under way is the last thing done, so that is what goes. */
void
lb_document_undo (LbDocument *self)
{
  if (self->stroke != NULL)
    lb_document_cancel_stroke (self);
  else if (self->edits.length > 0)
    {
      lb_document_cancel_edits (self);
      lb_document_announce (self);
    }
  else if (self->history.past.length > 0)
    travel (self, lb_history_undo);
}

void
lb_document_redo (LbDocument *self)
{
  if (self->stroke == NULL && self->edits.length == 0 && self->history.future.length > 0)
    travel (self, lb_history_redo);
}

void
lb_document_set_history_budget (LbDocument *self, gsize bytes)
{
  lb_history_set_budget (&self->history, bytes);
}

void
lb_document_say (LbDocument *self, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_signal_emit_by_name (self, "message", message);
}

void
lb_document_set_time_point (LbDocument *self, int time_point)
{
  if (CLAMP (time_point, 0, self->segmentation->n_time_points - 1) == self->time_point)
    return;
  lb_document_end_stroke (self);
  show (self, self->segmentation, time_point);
}

gboolean
lb_document_can_be_film (LbDocument *self)
{
  return self->source->info.n_time_points == 1 && self->source->info.extent.depth > 1;
}

void
lb_document_set_spacing (LbDocument *self, const double spacing[3], const char *unit)
{
  g_autoptr (LbSegmentation) segmentation = lb_segmentation_copy (self->segmentation);
  LbGeometry geometry = self->frame->info.geometry;
  for (int axis = 0; axis < 3; axis++)
    {
      if (spacing != NULL)
        lb_geometry_set_spacing (&geometry, axis, spacing[axis]);
      segmentation->spacing[axis] = spacing ? geometry.spacing[axis] : 0;
    }
  if (unit != NULL && *unit != '\0')
    lb_geometry_set_unit (&geometry, unit);
  g_strlcpy (segmentation->unit, spacing ? geometry.unit : "", sizeof segmentation->unit);
  if (!shows_same_image (segmentation, self->segmentation))
    lb_document_commit (self, segmentation, lb_document_new_tag (self));
}

gboolean
lb_document_get_typed_spacing (LbDocument *self, double spacing[3], const char **unit)
{
  memcpy (spacing, self->segmentation->spacing, sizeof self->segmentation->spacing);
  *unit = self->segmentation->unit;
  return spacing[0] > 0;
}

static void
set_project_path (LbDocument *self, const char *path)
{
  g_autofree char *old = self->project_path;
  const char *named = path ? path : self->image_path;
  self->project_path = path ? g_canonicalize_filename (path, NULL) : NULL;
  g_free (self->title);
  self->title = named ? g_filename_display_basename (named) : g_strdup (_ ("Untitled"));
}

void
lb_document_mark_saved (LbDocument *self, const char *project_path, LbSegmentation *segmentation)
{
  g_clear_pointer (&self->saved, lb_segmentation_unref);
  self->saved = lb_segmentation_ref (segmentation);
  set_project_path (self, project_path);
  g_object_notify (G_OBJECT (self), "project-path");
  g_object_notify (G_OBJECT (self), "title");
  lb_document_announce (self);
}

LbProject *
lb_document_to_project (LbDocument *self)
{
  LbProject *project = lb_project_new (self->source, self->image_path, self->segmentation);
  project->series = g_strdup (self->series_id);
  project->model = self->model ? lb_operation_copy (self->model) : NULL;
  project->channel = self->channel;
  project->time_point = self->time_point;
  return project;
}

LbDocument *
lb_document_new_from_project (const LbProject *project, const char *project_path, gboolean is_saved)
{
  LbDocument *self = g_object_new (LB_TYPE_DOCUMENT, NULL);
  GArray *records = project->segmentation->objects;
  self->source = lb_image_ref (project->image);
  self->image_path = g_strdup (project->image_path);
  self->series_id = g_strdup (project->series);
  self->model = project->model ? lb_operation_copy (project->model) : NULL;
  self->segmentation = lb_segmentation_ref (project->segmentation);
  self->saved = is_saved ? lb_segmentation_ref (project->segmentation) : NULL;
  self->time_point = project->time_point;
  self->active_label = records->len > 0 ? g_array_index (records, LbObjectInfo, 0).label : 0;
  set_project_path (self, project_path);
  make_views (self);
  if (project->channel < self->frame->info.channels)
    self->channel = project->channel;
  lb_document_sync_objects (self);
  lb_document_announce (self);
  return self;
}

LbDocument *
lb_document_new (LbImage *image, const char *path)
{
  g_autoptr (LbProject) project = lb_project_new (image, path, NULL);
  return lb_document_new_from_project (project, NULL, TRUE);
}

static void
lb_document_finalize (GObject *object)
{
  LbDocument *self = LB_DOCUMENT (object);
  lb_document_cancel_edits (self);
  lb_document_drop_stroke (self);
  lb_document_drop_objects (self);
  lb_history_clear (&self->history);
  drop_views (self);
  lb_pixel_counts_free (self->pixel_counts);
  lb_segmentation_unref (self->segmentation);
  g_clear_pointer (&self->saved, lb_segmentation_unref);
  g_clear_object (&self->model);
  lb_image_unref (self->source);
  g_free (self->image_path);
  g_free (self->series_id);
  g_free (self->project_path);
  g_free (self->title);
  G_OBJECT_CLASS (lb_document_parent_class)->finalize (object);
}

static void
lb_document_class_init (LbDocumentClass *klass)
{
  static const char *const plain_signals[] = { "image-changed", "changed", "objects-changed",
                                               "settle", "work-changed" };
  G_OBJECT_CLASS (klass)->finalize = lb_document_finalize;
  lb_document_class_add_properties (G_OBJECT_CLASS (klass));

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
  self->history.budget = USUAL_HISTORY_BUDGET;
  self->next_tag = LB_FIRST_FREE_TAG;
  self->channel = LB_ALL_CHANNELS;
  self->objects = g_list_store_new (LB_TYPE_OBJECT);
  self->pixel_counts = lb_pixel_counts_new ();
}
