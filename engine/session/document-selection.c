#include "session/document-private.h"
#include "session/document-slide.h"

gboolean
lb_document_is_selected (LbDocument *self, LbLabel label)
{
  return g_hash_table_contains (self->selection, GUINT_TO_POINTER (label));
}

guint
lb_document_count_selected (LbDocument *self)
{
  return g_hash_table_size (self->selection);
}

GArray *
lb_document_list_selected (LbDocument *self)
{
  const GArray *objects = self->segmentation->objects;
  GArray *labels = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  for (guint i = 0; i < objects->len; i++)
    if (lb_document_is_selected (self, g_array_index (objects, LbObjectInfo, i).label))
      g_array_append_val (labels, g_array_index (objects, LbObjectInfo, i).label);
  return labels;
}

/* The active object stays so for as long as it is selected. */
static void
announce (LbDocument *self)
{
  LbLabel before = self->active_label;
  if (!lb_document_is_selected (self, before))
    {
      g_autoptr (GArray) labels = lb_document_list_selected (self);
      self->active_label = labels->len > 0 ? g_array_index (labels, LbLabel, 0) : 0;
    }
  if (self->active_label != before)
    g_object_notify (G_OBJECT (self), "active-label");
  g_signal_emit_by_name (self, "selection-changed");
}

static gboolean
has_gone (gpointer label, gpointer value, gpointer self)
{
  return lb_document_find_object (self, GPOINTER_TO_UINT (label)) == NULL;
}

void
lb_document_prune_selection (LbDocument *self)
{
  if (g_hash_table_foreach_remove (self->selection, has_gone, self) > 0)
    announce (self);
}

void
lb_document_select (LbDocument *self, const GArray *labels, LbSelectionMode mode)
{
  if (mode == LB_SELECTION_REPLACE)
    g_hash_table_remove_all (self->selection);
  for (guint i = 0; i < labels->len; i++)
    {
      gpointer label = GUINT_TO_POINTER (g_array_index (labels, LbLabel, i));
      if (!has_gone (label, NULL, self) && !g_hash_table_add (self->selection, label)
          && mode == LB_SELECTION_TOGGLE)
        g_hash_table_remove (self->selection, label);
    }
  announce (self);
}

void
lb_document_set_active_label (LbDocument *self, LbLabel label)
{
  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  if (label != self->active_label || lb_document_count_selected (self) > 1)
    lb_document_select (self, g_array_append_val (labels, label), LB_SELECTION_REPLACE);
}

static void
select_shown (LbDocument *self, GHashTable *only, LbSelectionMode mode)
{
  const GArray *objects = self->segmentation->objects;
  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  for (guint i = 0; i < objects->len; i++)
    {
      const LbObjectInfo *object = &g_array_index (objects, LbObjectInfo, i);
      if (!object->hidden
          && (only == NULL || g_hash_table_contains (only, GUINT_TO_POINTER (object->label))))
        g_array_append_val (labels, object->label);
    }
  lb_document_select (self, labels, mode);
}

static void
collect (LbDocument *self, LbBox box, GHashTable *found)
{
  if (lb_document_get_slide (self) != NULL)
    {
      lb_document_collect_on_slide (self, box, found);
      return;
    }

  const LbTileMap *labels = lb_document_present (self)->maps[LB_MAP_LABELS];
  LbLabel last = 0;
  box = lb_box_intersect (box, lb_box_whole (labels->extent));
  for (int z = box.z; z < box.z + box.depth; z++)
    for (int y = box.y; y < box.y + box.height; y++)
      for (int x = box.x; x < box.x + box.width; x++)
        {
          LbLabel label = lb_tile_map_get (labels, x, y, z).label;
          if (label != last)
            g_hash_table_add (found, GUINT_TO_POINTER (last = label));
        }
}

void
lb_document_select_box (LbDocument *self, LbBox box, LbSelectionMode mode)
{
  g_autoptr (GHashTable) found = g_hash_table_new (NULL, NULL);
  collect (self, box, found);
  select_shown (self, found, mode);
}

void
lb_document_select_at_border (LbDocument *self)
{
  const LbSegmentation *all = self->segmentation;
  LbExtent extent = all->footprints ? all->whole.extent : all->extent;
  int width = extent.width, height = extent.height, depth = extent.depth;
  const LbBox sides[] = {
    { 0, 0, 0, 1, height, depth }, { width - 1, 0, 0, 1, height, depth },
    { 0, 0, 0, width, 1, depth },  { 0, height - 1, 0, width, 1, depth },
    { 0, 0, 0, width, height, 1 }, { 0, 0, depth - 1, width, height, 1 },
  };
  g_autoptr (GHashTable) found = g_hash_table_new (NULL, NULL);
  for (int i = 0; i < (depth > 1 ? 6 : 4); i++)
    collect (self, sides[i], found);
  select_shown (self, found, LB_SELECTION_REPLACE);
}

void
lb_document_select_all (LbDocument *self, LbSelectionMode mode)
{
  select_shown (self, NULL, mode);
}
