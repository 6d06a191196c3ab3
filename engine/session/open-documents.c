#include "session/open-documents.h"

#include "io/folder.h"

/* How long after a change its recovery copy is written. */
#define COPY_DELAY_MS 1000

G_DEFINE_FINAL_TYPE (LbOpenDocuments, lb_open_documents, G_TYPE_OBJECT)

static void
set_text (char **field, const char *text)
{
  g_autofree char *old = *field;
  *field = g_strdup (text);
}

static void
drop_document (LbOpenDocuments *self, LbOpenDocument *entry)
{
  if (entry->document != NULL)
    g_signal_handlers_disconnect_by_data (entry->document, self);
  g_clear_object (&entry->document);
  g_clear_pointer (&entry->copied, lb_segmentation_unref);
}

static void
remove_entry (LbOpenDocuments *self, guint index)
{
  LbOpenDocument *entry = g_ptr_array_steal_index (self->all, index);
  drop_document (self, entry);
  lb_known_file_clear (&entry->project);
  g_free (entry->copy);
  g_free (entry->title);
  g_free (entry->image_path);
  g_free (entry->series);
  g_free (entry->image_id);
  g_free (entry);
}

static void
describe (LbOpenDocument *entry, LbDocument *document)
{
  set_text (&entry->title, document->title);
  set_text (&entry->image_path, document->image_path);
  set_text (&entry->series, document->segmentation->series);
  lb_known_file_set (&entry->project, document->project.path, document->project.digest);
  entry->is_saved = !lb_document_get_modified (document) && !lb_document_get_busy (document);
  /* Recovered work is described by a blank with no image. */
  entry->has_no_objects =
      document->segmentation->source != NULL && document->segmentation->objects->len == 0;
}

static void
store_copy (LbOpenDocuments *self, LbOpenDocument *entry)
{
  LbDocument *document = entry->document;
  LbSegmentation *unsaved = lb_document_get_modified (document) ? document->segmentation : NULL;
  if (unsaved == entry->copied)
    return;

  g_clear_pointer (&entry->copied, lb_segmentation_unref);
  entry->copied = unsaved ? lb_segmentation_ref (unsaved) : NULL;
  lb_recovery_store (self->recovery, entry->copy,
                     unsaved ? lb_document_copy_segmentation (document) : NULL, &document->project);
}

/* Lets go of the documents aside whose work is safe in a file, and forgets those with none. */
static void
release (LbOpenDocuments *self)
{
  for (guint i = self->all->len; self->holds == 0 && i-- > 0;)
    {
      LbOpenDocument *entry = self->all->pdata[i];
      if (entry == self->present
          || (entry->document != NULL && lb_document_get_busy (entry->document)))
        continue;
      if (entry->is_saved && (entry->project.path == NULL || entry->image_path == NULL))
        remove_entry (self, i);
      else if (entry->is_saved || lb_recovery_holds (self->recovery, entry->copy))
        drop_document (self, entry);
    }
}

static gboolean
on_copy_due (gpointer data)
{
  LbOpenDocuments *self = data;
  self->copy_source = 0;
  store_copy (self, self->present);
  return G_SOURCE_REMOVE;
}

static void
on_work_changed (LbOpenDocuments *self, LbDocument *changed)
{
  /* Releasing it must not end the document that is still speaking. */
  g_autoptr (LbDocument) document = g_object_ref (changed);
  for (guint i = 0; i < self->all->len; i++)
    {
      LbOpenDocument *entry = self->all->pdata[i];
      if (entry->document != document)
        continue;

      describe (entry, document);
      if (entry != self->present)
        store_copy (self, entry);
      else if (self->copy_source == 0)
        self->copy_source = g_timeout_add (COPY_DELAY_MS, on_copy_due, self);
    }
  release (self);
  g_signal_emit_by_name (self, "changed");
}

static void
say (LbOpenDocuments *self, const char *message)
{
  g_signal_emit_by_name (self, "message", message);
}

/* The window listens to the document on show by itself. */
static void
on_message (LbOpenDocuments *self, const char *message, LbDocument *document)
{
  g_autofree char *text = g_strdup_printf ("%s: %s", document->title, message);
  if (self->present == NULL || self->present->document != document)
    say (self, text);
}

LbOpenDocument *
lb_open_documents_add (LbOpenDocuments *self, LbDocument *document)
{
  LbOpenDocument *entry = g_new0 (LbOpenDocument, 1);
  describe (entry, document);
  entry->copy = lb_recovery_name_copy (self->recovery, entry->title);
  entry->image_id = entry->image_path ? lb_path_identify (entry->image_path) : NULL;
  g_ptr_array_add (self->all, entry);
  return entry;
}

static void
put_aside (LbOpenDocuments *self)
{
  LbOpenDocument *entry = self->present;
  if (entry == NULL)
    return;

  lb_document_end_stroke (entry->document);
  g_clear_handle_id (&self->copy_source, g_source_remove);
  store_copy (self, entry);
  lb_history_clear (&entry->document->history);
  self->present = NULL;
}

void
lb_open_documents_show (LbOpenDocuments *self, LbOpenDocument *entry, LbDocument *document)
{
  self->holds++;
  put_aside (self);
  if (entry->document != document)
    {
      drop_document (self, entry);
      entry->document = g_object_ref (document);
      entry->copied =
          lb_document_get_modified (document) ? lb_segmentation_ref (document->segmentation) : NULL;
      g_signal_connect_swapped (document, "work-changed", G_CALLBACK (on_work_changed), self);
      g_signal_connect_swapped (document, "message", G_CALLBACK (on_message), self);
    }

  g_ptr_array_remove (self->all, entry);
  g_ptr_array_add (self->all, entry);
  self->present = entry;
  entry->n_shown++;
  g_free (entry->image_id);
  entry->image_id = document->image_path ? lb_path_identify (document->image_path) : NULL;
  lb_document_announce (document);
  g_signal_emit_by_name (self, "shown");
  self->holds--;
  release (self);
}

/* @path as it is after the folder above @from was renamed, so that this became @to. */
static char *
rename_alike (const char *path, const char *from, const char *to)
{
  gsize old_end = strlen (from), new_end = strlen (to), i = old_end, j = new_end;
  for (; i > 0 && j > 0 && from[i - 1] == to[j - 1]; i--, j--)
    if (from[i - 1] == G_DIR_SEPARATOR)
      old_end = i, new_end = j;
  return strncmp (path, from, old_end) == 0
             ? g_strdup_printf ("%.*s%s", (int) new_end, to, path + old_end)
             : g_strdup (path);
}

static void
move_entry (LbOpenDocument *entry, const char *image_path)
{
  g_autofree char *project_path =
      entry->project.path ? rename_alike (entry->project.path, entry->image_path, image_path)
                          : NULL;
  lb_known_file_set (&entry->project, project_path, entry->project.digest);
  set_text (&entry->image_path, image_path);
  if (entry->document == NULL)
    return;

  set_text (&entry->document->image_path, image_path);
  lb_document_set_project (entry->document, &entry->project, entry->document->saved);
}

void
lb_open_documents_refresh (LbOpenDocuments *self)
{
  self->holds++;
  for (guint i = 0; i < self->all->len; i++)
    {
      LbOpenDocument *entry = self->all->pdata[i];
      g_auto (GStrv) candidates = entry->image_id ? lb_path_list_renamed (entry->image_path) : NULL;
      for (char **path = candidates; path != NULL && *path != NULL; path++)
        {
          g_autofree char *id = lb_path_identify (*path);
          if (g_strcmp0 (id, entry->image_id) == 0)
            move_entry (entry, *path);
        }
    }
  self->holds--;
  release (self);
}

LbOpenDocument *
lb_open_documents_find (LbOpenDocuments *self, const char *copy)
{
  for (guint i = 0; copy != NULL && i < self->all->len; i++)
    if (g_str_equal (((LbOpenDocument *) self->all->pdata[i])->copy, copy))
      return self->all->pdata[i];
  return NULL;
}

LbOpenDocument *
lb_open_documents_find_file (LbOpenDocuments *self, const char *path, const char *series)
{
  for (guint i = self->all->len; i-- > 0;)
    {
      LbOpenDocument *entry = self->all->pdata[i];
      if ((entry->project.path != NULL && lb_same_file (entry->project.path, path))
          || (entry->image_path != NULL && lb_same_file (entry->image_path, path)
              && (series == NULL || g_strcmp0 (series, entry->series) == 0)))
        return entry;
    }
  return NULL;
}

void
lb_open_documents_note_saved (LbOpenDocuments *self, LbOpenDocument *entry,
                              const LbKnownFile *project, LbSegmentation *saved, guint n_shown)
{
  self->holds++;
  if (entry->document != NULL)
    {
      lb_document_set_project (entry->document, project, saved);
      /* A copy that stays must name the project as it is now. */
      if (lb_document_get_modified (entry->document))
        g_clear_pointer (&entry->copied, lb_segmentation_unref);
      store_copy (self, entry);
    }
  else
    {
      lb_known_file_set (&entry->project, project->path, project->digest);
      entry->is_saved = entry->n_shown == n_shown;
      if (entry->is_saved)
        lb_recovery_store (self->recovery, entry->copy, NULL, NULL);
    }
  self->holds--;
  release (self);
}

gboolean
lb_open_documents_are_busy (LbOpenDocuments *self)
{
  for (guint i = 0; i < self->all->len; i++)
    {
      LbDocument *document = ((LbOpenDocument *) self->all->pdata[i])->document;
      if (document != NULL && lb_document_get_busy (document))
        return TRUE;
    }
  return FALSE;
}

static void
drop_all (LbOpenDocuments *self)
{
  g_clear_handle_id (&self->copy_source, g_source_remove);
  self->present = NULL;
  while (self->all->len > 0)
    remove_entry (self, self->all->len - 1);
}

void
lb_open_documents_close (LbOpenDocuments *self)
{
  drop_all (self);
  lb_recovery_close (self->recovery);
}

LbOpenDocuments *
lb_open_documents_new (const char *recovery_root)
{
  LbOpenDocuments *self = g_object_new (LB_TYPE_OPEN_DOCUMENTS, NULL);
  self->recovery = lb_recovery_new (recovery_root);
  g_signal_connect_object (self->recovery, "failed", G_CALLBACK (say), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->recovery, "stored", G_CALLBACK (release), self, G_CONNECT_SWAPPED);
  return self;
}

static void
lb_open_documents_finalize (GObject *object)
{
  LbOpenDocuments *self = LB_OPEN_DOCUMENTS (object);
  drop_all (self);
  g_ptr_array_unref (self->all);
  g_object_unref (self->recovery);
  G_OBJECT_CLASS (lb_open_documents_parent_class)->finalize (object);
}

static void
lb_open_documents_class_init (LbOpenDocumentsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lb_open_documents_finalize;
  g_signal_new ("shown", LB_TYPE_OPEN_DOCUMENTS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
  g_signal_new ("changed", LB_TYPE_OPEN_DOCUMENTS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
  g_signal_new ("message", LB_TYPE_OPEN_DOCUMENTS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
lb_open_documents_init (LbOpenDocuments *self)
{
  self->all = g_ptr_array_new ();
}
