#include "core/scratch.h"
#include "segmentation/solve.h"
#include "session/document-private.h"

void
lb_document_drop_views (LbDocument *self)
{
  g_clear_pointer (&self->film, lb_image_unref);
  g_clear_pointer (&self->unfiltered, lb_image_unref);
  g_clear_pointer (&self->image, lb_image_unref);
}

static void
make_views (LbDocument *self)
{
  const LbSegmentation *segmentation = self->segmentation;
  int time_point = self->settings.time_point;
  lb_document_drop_views (self);
  lb_scratch_trim ();

  /* A slide that is missing has portions too, which are small. */
  LbImageInfo info = segmentation->info;
  if (self->stand_in != NULL && !lb_image_info_same_size (&self->stand_in->info, &info))
    {
      g_autoptr (GBytes) blank =
          g_bytes_new_take (g_malloc0 (lb_image_info_bytes (&info)), lb_image_info_bytes (&info));
      lb_image_unref (self->stand_in);
      self->stand_in = lb_image_wrap (&info, blank);
    }
  self->film = lb_segmentation_view (segmentation,
                                     segmentation->source ? segmentation->source : self->stand_in);
  self->unfiltered = lb_image_select_time_point (self->film, time_point);
  self->image = segmentation->filtered ? lb_segmentation_working_image (segmentation, time_point)
                                       : lb_image_ref (self->unfiltered);
}

static gboolean
shows_same_image (const LbSegmentation *a, const LbSegmentation *b)
{
  return a->filtered == b->filtered && a->is_film == b->is_film && g_str_equal (a->unit, b->unit)
         && a->spacing[0] == b->spacing[0] && a->spacing[1] == b->spacing[1]
         && a->spacing[2] == b->spacing[2] && a->frame_interval == b->frame_interval
         && lb_portion_equal (a->portion, b->portion);
}

/* Everything is in place before the first signal, since handlers may call anything. */
void
lb_document_show (LbDocument *self, LbSegmentation *segmentation, int time_point)
{
  LbSettings *settings = &self->settings;
  g_autoptr (LbSegmentation) old = self->segmentation;
  int old_time_point = settings->time_point;
  self->segmentation = lb_segmentation_ref (segmentation);
  settings->time_point = CLAMP (time_point, 0, segmentation->n_time_points - 1);

  gboolean has_moved = settings->time_point != old_time_point;
  gboolean has_new_image = old == NULL || has_moved || !shows_same_image (old, segmentation);
  gboolean has_new_maps = has_new_image
                          || old->time_points[old_time_point] != lb_document_present (self)
                          || old->rulers != segmentation->rulers;
  if (has_new_image)
    make_views (self);

  gboolean lost_channel = settings->channel >= self->image->info.channels;
  if (lost_channel)
    settings->channel = LB_ALL_CHANNELS;

  if (has_new_image)
    g_signal_emit_by_name (self, "image-changed");
  gboolean has_new_objects =
      lb_object_model_update (self->objects, self->segmentation, settings->time_point);
  lb_document_prune_selection (self);
  if (has_new_objects)
    g_signal_emit_by_name (self, "objects-changed");
  if (has_new_maps)
    g_signal_emit_by_name (self, "changed");
  if (has_moved)
    g_object_notify (G_OBJECT (self), "time-point");
  if (lost_channel)
    g_object_notify (G_OBJECT (self), "channel");
  lb_document_announce (self);
}

LbSegmentation *
lb_document_copy_segmentation (LbDocument *self)
{
  LbSegmentation *copy = lb_segmentation_copy (self->segmentation);
  g_set_object (&copy->settings.model, self->settings.model);
  copy->settings = self->settings;
  lb_segmentation_set_source (copy, copy->source, self->image_path, copy->series);
  return copy;
}

LbTag
lb_document_new_tag (LbDocument *self)
{
  return self->group_depth > 0 ? self->group_tag : self->next_tag++;
}

/* Most steps leave the objects alone, and a slide's list would fill the history's budget. A copy
 * shares its texts, so equal lists have equal bytes. */
static void
share_objects (LbSegmentation *later, const LbSegmentation *earlier)
{
  g_autoptr (GArray) own = g_steal_pointer (&later->objects);
  gboolean is_same =
      own->len == earlier->objects->len && own->len > 0
      && memcmp (own->data, earlier->objects->data, own->len * sizeof (LbObjectInfo)) == 0;
  later->objects = g_array_ref (is_same ? earlier->objects : own);
}

void
lb_document_commit (LbDocument *self, LbSegmentation *segmentation, LbTag tag)
{
  share_objects (segmentation, self->segmentation);
  if (tag == LB_TAG_AMEND || tag == self->last_tag)
    lb_history_amend (&self->history, segmentation);
  else
    {
      lb_history_push (&self->history, self->segmentation, segmentation, self->settings.time_point);
      self->last_tag = tag;
    }
  lb_document_show (self, segmentation, self->settings.time_point);
}

void
lb_document_travel (LbDocument *self, gboolean is_redo)
{
  int time_point;
  g_autoptr (LbSegmentation) segmentation = (is_redo ? lb_history_redo : lb_history_undo) (
      &self->history, self->segmentation, &time_point);
  self->last_tag = self->next_tag++;
  lb_document_show (self, segmentation, time_point);
}

void
lb_document_rerun (LbDocument *self, gboolean insists)
{
  g_autoptr (LbSegmentation) segmentation = lb_document_copy_segmentation (self);
  if (lb_segmentation_ask_rerun (segmentation, self->settings.time_point, insists))
    lb_document_commit (self, segmentation, LB_TAG_RERUN);
}

void
lb_document_set_spacing (LbDocument *self, const double spacing[3], const char *unit)
{
  g_autoptr (LbSegmentation) segmentation = lb_document_copy_segmentation (self);
  g_autoptr (LbJob) job = lb_job_new (NULL);
  if (spacing != NULL)
    lb_segmentation_set_spacing (segmentation, spacing[0], spacing[1], spacing[2],
                                 unit != NULL && *unit != '\0' ? unit : NULL, job);
  else
    {
      memset (segmentation->spacing, 0, sizeof segmentation->spacing);
      segmentation->unit[0] = '\0';
    }
  if (shows_same_image (segmentation, self->segmentation))
    return;

  gboolean has_new_unit = !g_str_equal (segmentation->unit, self->segmentation->unit);
  g_auto (GStrv) warnings = lb_job_take_warnings (job);
  lb_document_commit (self, segmentation, lb_document_new_tag (self));
  if (warnings[0] != NULL && has_new_unit)
    lb_document_say (self, "%s", warnings[0]);
}

void
lb_document_set_frame_interval (LbDocument *self, double seconds)
{
  g_return_if_fail (seconds >= 0 && isfinite (seconds));

  g_autoptr (LbSegmentation) segmentation = lb_document_copy_segmentation (self);
  segmentation->frame_interval = seconds;
  if (!shows_same_image (segmentation, self->segmentation))
    lb_document_commit (self, segmentation, lb_document_new_tag (self));
}

void
lb_document_set_project (LbDocument *self, const LbKnownFile *project, LbSegmentation *saved)
{
  g_autoptr (LbSegmentation) old = self->saved;
  self->saved = saved ? lb_segmentation_ref (saved) : NULL;
  lb_known_file_set (&self->project, project->path, project->digest);

  const char *named = self->project.path ? self->project.path : self->image_path;
  g_free (self->title);
  self->title = named ? g_filename_display_basename (named) : g_strdup (_ ("Untitled"));
  g_object_notify (G_OBJECT (self), "project-path");
  g_object_notify (G_OBJECT (self), "title");
  lb_document_announce (self);
}

void
lb_document_announce (LbDocument *self)
{
  static const char *const switches[] = { "modified",    "can-undo", "can-redo",
                                          "is-filtered", "busy",     "is-film" };

  /* First, so that those who hear "busy" end find the controller running already. */
  g_signal_emit_by_name (self, "work-changed");
  for (guint i = 0; i < G_N_ELEMENTS (switches); i++)
    {
      gboolean is_on;
      g_object_get (self, switches[i], &is_on, NULL);
      if (is_on != (gboolean) (self->shown_flags >> i & 1))
        {
          self->shown_flags ^= 1U << i;
          g_object_notify (G_OBJECT (self), switches[i]);
        }
    }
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
