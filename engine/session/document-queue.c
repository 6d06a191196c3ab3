/* Computes a document's edits on another thread, one at a time. */
#include "session/document-private.h"

/* One go at the first edit of the queue. */
typedef struct
{
  LbDocumentEdit *edit;
  LbSegmentation *before; /* as the document has it */
  LbSegmentation *copy;   /* for the worker to change */
  GWeakRef document;
} Attempt;

static void
clear_edit (gpointer data)
{
  LbDocumentEdit *edit = data;
  g_free (edit->path);
  g_free (edit->network);
  g_free (edit->points);
  g_clear_pointer (&edit->labels, g_array_unref);
  g_clear_pointer (&edit->image, lb_image_unref);
  g_clear_pointer (&edit->map, lb_tile_map_unref);
  g_clear_pointer (&edit->footprints, g_ptr_array_unref);
  g_clear_object (&edit->operation);
  g_clear_pointer (&edit->import, lb_import_free);
}

static void
release_edit (gpointer edit)
{
  g_atomic_rc_box_release_full (edit, clear_edit);
}

static void
free_attempt (Attempt *attempt)
{
  release_edit (attempt->edit);
  lb_segmentation_unref (attempt->before);
  lb_segmentation_unref (attempt->copy);
  g_weak_ref_clear (&attempt->document);
  g_free (attempt);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Attempt, free_attempt)

static gpointer
compute (LbJob *job, gpointer data, GError **error)
{
  Attempt *attempt = data;
  LbMemoryMark mark = lb_memory_mark ();
  attempt->copy->settings.time_point = attempt->edit->time_point;
  return attempt->edit->func (attempt->edit, attempt->copy, job, error)
                 && lb_memory_check_since (mark, error)
             ? lb_segmentation_ref (attempt->copy)
             : NULL;
}

static void
conclude_move (LbDocument *self, const LbDocumentEdit *edit, LbSegmentation *moved)
{
  if (self->saved == self->segmentation)
    {
      lb_segmentation_unref (self->saved);
      self->saved = lb_segmentation_ref (moved);
    }
  lb_document_commit (self, moved, LB_TAG_AMEND);
  if (edit->drops_active && self->active_label == edit->label)
    lb_document_set_active_label (self, 0);
}

static void
on_computed (GObject *job, GAsyncResult *result, gpointer data)
{
  g_autoptr (Attempt) attempt = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (LbSegmentation) segmentation = lb_job_finish (LB_JOB (job), result, &error);
  g_autoptr (LbDocument) self = g_weak_ref_get (&attempt->document);
  if (self == NULL || self->edit_job != LB_JOB (job))
    return;

  g_auto (GStrv) warnings = lb_job_take_warnings (self->edit_job);
  g_clear_object (&self->edit_job);
  if (segmentation == NULL || (self->segmentation == attempt->before && self->stroke == NULL))
    {
      release_edit (g_queue_pop_head (&self->edits));
      if (segmentation != NULL && attempt->edit->is_move)
        conclude_move (self, attempt->edit, segmentation);
      else if (segmentation != NULL)
        lb_document_commit (self, segmentation, attempt->edit->tag);
      else
        lb_document_say (self, "%s", error->message);
      if (segmentation != NULL && attempt->edit->selects)
        lb_document_set_active_label (self, attempt->edit->label);
    }
  for (char **warning = warnings; *warning != NULL; warning++)
    lb_document_say (self, "%s", *warning);
  lb_document_run_edits (self);
  lb_document_announce (self);
}

void
lb_document_run_edits (LbDocument *self)
{
  LbDocumentEdit *edit = g_queue_peek_head (&self->edits);
  if (edit == NULL || self->edit_job != NULL || self->stroke != NULL)
    return;

  Attempt *attempt = g_new (Attempt, 1);
  *attempt = (Attempt){ g_atomic_rc_box_acquire (edit), lb_segmentation_ref (self->segmentation),
                        lb_document_copy_segmentation (self) };
  g_weak_ref_init (&attempt->document, self);
  self->edit_job = lb_job_new (edit->device);
  lb_job_set_network_use (self->edit_job, edit->network_use);
  lb_job_start (self->edit_job, compute, attempt, NULL, (GDestroyNotify) lb_segmentation_unref,
                on_computed, attempt);
}

void
lb_document_queue_edit (LbDocument *self, LbDocumentEdit edit)
{
  g_assert (self->stroke == NULL);

  edit.time_point = self->settings.time_point;
  if (edit.tag == LB_TAG_AMEND)
    edit.tag = lb_document_new_tag (self);
  g_queue_push_tail (&self->edits, g_atomic_rc_box_dup (sizeof edit, &edit));
  lb_document_run_edits (self);
  lb_document_announce (self);
}

void
lb_document_cancel_edits (LbDocument *self)
{
  if (self->edit_job != NULL)
    lb_job_cancel (self->edit_job);
  g_clear_object (&self->edit_job);
  g_queue_clear_full (&self->edits, release_edit);
}
