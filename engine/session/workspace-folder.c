#include "session/workspace-folder.h"

#include "session/workspace-private.h"

const char *const *
lb_workspace_get_images (LbWorkspace *self)
{
  return (const char *const *) self->siblings;
}

int
lb_workspace_get_position (LbWorkspace *self)
{
  return self->position;
}

/* An image that was only given a scale must not pass for one that holds nothing. */
static gboolean
has_work (const LbOpenDocument *entry)
{
  return entry->image_path != NULL
         && ((!entry->is_saved && !entry->has_no_objects) || entry->project.path != NULL);
}

GHashTable *
lb_workspace_list_worked_on (LbWorkspace *self)
{
  GHashTable *paths = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < self->documents->all->len; i++)
    {
      const LbOpenDocument *entry = self->documents->all->pdata[i];
      if (has_work (entry))
        g_hash_table_add (paths, g_strdup (entry->image_path));
    }
  return paths;
}

LbDataSet *
lb_workspace_gather (LbWorkspace *self, const char *folder)
{
  if (lb_open_documents_are_busy (self->documents))
    return NULL;

  /* Where an image has several documents, the latest shown comes first, and is the one that counts.
   */
  LbDataSet *set = lb_data_set_new (folder);
  for (guint i = self->documents->all->len; i-- > 0;)
    {
      const LbOpenDocument *entry = self->documents->all->pdata[i];
      g_autofree char *parent = has_work (entry) ? g_path_get_dirname (entry->image_path) : NULL;
      if (parent == NULL || !lb_same_file (parent, folder))
        continue;

      g_autofree char *name = g_path_get_basename (entry->image_path);
      g_autofree char *path = g_build_filename (set->root, name, NULL);
      g_autoptr (LbSegmentation) segmentation =
          entry->document ? lb_document_copy_segmentation (entry->document) : NULL;
      if (segmentation != NULL)
        lb_segmentation_set_source (segmentation, segmentation->source, path, entry->series);
      lb_data_set_add (set, path, segmentation,
                       entry->is_saved ? entry->project.path : entry->copy);
    }
  return set;
}
