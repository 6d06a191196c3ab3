#include "analysis/editor.h"

#include "core/labels.h"

LbEditor
lb_editor_new (const LbTileMap *labels, const LbEditScope *scope)
{
  static const LbEditScope everything = { 0 };
  if (scope == NULL)
    scope = &everything;

  LbEditor self = { .result = lb_tile_map_copy (labels), .box = lb_box_whole (labels->extent) };
  if (!lb_box_is_empty (scope->region))
    self.box = lb_box_intersect (self.box, scope->region);
  lb_relative_steps (scope->spacing, labels->extent, self.steps);

  g_autoptr (GHashTable) chosen = lb_label_set_new (scope->objects);
  g_autoptr (GHashTable) locked = lb_label_set_new (scope->locked);
  gsize count;
  g_autoptr (GPtrArray) all = lb_regions_in_box (labels, self.box);
  g_autofree LbRegion **regions = (LbRegion **) g_ptr_array_steal (all, &count);
  self.objects = g_steal_pointer (&all);
  for (gsize i = 0; i < count; i++)
    {
      gpointer key = GUINT_TO_POINTER (regions[i]->label);
      if ((scope->objects == NULL || g_hash_table_contains (chosen, key))
          && !g_hash_table_contains (locked, key))
        g_ptr_array_add (self.objects, regions[i]);
      else
        lb_region_free (regions[i]);
    }
  return self;
}

LbTileMap *
lb_editor_finish (LbEditor *self)
{
  g_clear_pointer (&self->objects, g_ptr_array_unref);
  return g_steal_pointer (&self->result);
}

GPtrArray *
lb_editor_pieces (const LbEditor *self)
{
  GPtrArray *pieces = g_ptr_array_new_with_free_func ((GDestroyNotify) lb_region_free);
  for (guint i = 0; i < self->objects->len; i++)
    g_ptr_array_extend_and_steal (pieces,
                                  lb_region_split (self->objects->pdata[i], LB_TOUCH_CORNERS));
  return pieces;
}

void
lb_editor_claim (LbEditor *self, const LbRegion *region)
{
  for (guint i = 0; i < region->runs->len; i++)
    {
      LbRun run = lb_region_runs (region)[i];
      LbBox row = lb_box_intersect ((LbBox){ run.x, run.y, run.z, run.length, 1, 1 }, self->box);
      for (int x = row.x; !lb_box_is_empty (row) && x < row.x + row.width; x++)
        if (lb_tile_map_get (self->result, x, run.y, run.z).label == 0)
          lb_tile_map_set (self->result, x, run.y, run.z, (LbCell){ .label = region->label });
    }
}

void
lb_editor_trim (LbEditor *self, const LbRegion *piece, const LbFloatBox *field, float level)
{
  for (guint i = 0; field->values != NULL && i < piece->runs->len; i++)
    {
      LbRun run = lb_region_runs (piece)[i];
      const float *row = field->values + lb_box_offset (field->box, run.x, run.y, run.z);
      for (int x = 0; x < run.length; x++)
        if (row[x] <= level)
          lb_tile_map_set (self->result, run.x + x, run.y, run.z, (LbCell){ .label = 0 });
    }
}
