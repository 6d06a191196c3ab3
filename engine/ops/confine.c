#include "ops/confine.h"

struct _LbConfiner
{
  const LbProblem *problem;
  LbBox region;
  GHashTable *locked;
  /* The last snapshot before and after, so that unchanged tiles stay shared. */
  LbTileMap *raw_phi, *raw_labels, *phi, *labels;
};

LbConfiner *
lb_confiner_new (const LbProblem *problem)
{
  guint n_locked = problem->locked ? problem->locked->len : 0;
  if (n_locked == 0 && lb_box_is_empty (problem->region))
    return NULL;

  LbConfiner *self = g_new0 (LbConfiner, 1);
  self->problem = problem;
  self->region = lb_box_is_empty (problem->region) ? lb_box_whole (problem->image->info.extent)
                                                   : problem->region;
  self->locked = g_hash_table_new (NULL, NULL);
  for (guint i = 0; i < n_locked; i++)
    g_hash_table_add (self->locked, GUINT_TO_POINTER (g_array_index (problem->locked, LbLabel, i)));
  return self;
}

static gboolean
is_locked (LbConfiner *self, LbLabel label)
{
  return label != 0 && g_hash_table_contains (self->locked, GUINT_TO_POINTER (label));
}

static void
confine_tile (LbConfiner *self, LbTileMap *phi, LbTileMap *labels, int index)
{
  const LbTileMap *accepted = self->problem->accepted, *accepted_phi = self->problem->accepted_phi;
  if (labels->tiles[index] == (accepted ? accepted->tiles[index] : NULL))
    return;

  LbBox box = lb_tile_map_tile_box (labels, index), open = lb_box_intersect (box, self->region);
  for (int y = box.y; y < box.y + box.height; y++)
    for (int x = box.x; x < box.x + box.width; x++)
      {
        LbLabel before = accepted ? lb_tile_map_get (accepted, x, y, box.z).label : 0;
        LbLabel now = lb_tile_map_get (labels, x, y, box.z).label;
        gboolean is_open =
            x >= open.x && x < open.x + open.width && y >= open.y && y < open.y + open.height;
        if (now == before || (is_open && !is_locked (self, before) && !is_locked (self, now)))
          continue;

        float value = accepted_phi ? lb_tile_map_get (accepted_phi, x, y, box.z).value : 0;
        if (value == 0 || (value > 0) != (before != 0))
          value = before != 0 ? 1 : -1;
        lb_tile_map_set (labels, x, y, box.z, (LbCell){ .label = before });
        lb_tile_map_set (phi, x, y, box.z, (LbCell){ .value = value });
      }
}

static void
forget_last_snapshot (LbConfiner *self)
{
  g_clear_pointer (&self->raw_phi, lb_tile_map_unref);
  g_clear_pointer (&self->raw_labels, lb_tile_map_unref);
  g_clear_pointer (&self->phi, lb_tile_map_unref);
  g_clear_pointer (&self->labels, lb_tile_map_unref);
}

void
lb_confiner_apply (LbConfiner *self, LbSnapshot *snapshot)
{
  LbTileMap *phi = lb_tile_map_copy (snapshot->phi), *labels = lb_tile_map_copy (snapshot->labels);
  for (int i = 0; i < labels->n_tiles; i++)
    if (self->phi != NULL && self->raw_phi->tiles[i] == phi->tiles[i]
        && self->raw_labels->tiles[i] == labels->tiles[i])
      {
        lb_tile_map_take_tile (phi, self->phi, i);
        lb_tile_map_take_tile (labels, self->labels, i);
      }
    else
      confine_tile (self, phi, labels, i);

  forget_last_snapshot (self);
  self->raw_phi = snapshot->phi;
  self->raw_labels = snapshot->labels;
  self->phi = lb_tile_map_ref (snapshot->phi = phi);
  self->labels = lb_tile_map_ref (snapshot->labels = labels);
}

void
lb_confiner_free (LbConfiner *self)
{
  forget_last_snapshot (self);
  g_hash_table_unref (self->locked);
  g_free (self);
}
