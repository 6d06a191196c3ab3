#include "segmentation/time-point.h"

#include "analysis/maps.h"
#include "core/labels.h"

LbTimePoint *
lb_time_point_new (LbExtent extent)
{
  g_autoptr (LbTileMap) blank = lb_tile_map_new_labels (extent);
  g_autoptr (LbTileMap) phi = lb_phi_new (extent);
  LbTimePoint *self = g_atomic_rc_box_new0 (LbTimePoint);
  for (LbMap map = 0; map < LB_N_MAPS; map++)
    self->maps[map] = lb_tile_map_ref (lb_map_is_phi (map) ? phi : blank);
  return self;
}

LbTimePoint *
lb_time_point_copy (const LbTimePoint *self)
{
  LbTimePoint *copy = g_atomic_rc_box_dup (sizeof *self, (gpointer) self);
  for (LbMap map = 0; map < LB_N_MAPS; map++)
    lb_tile_map_ref (copy->maps[map]);
  if (copy->doubts != NULL)
    g_array_ref (copy->doubts);
  return copy;
}

LbTimePoint *
lb_time_point_ref (LbTimePoint *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_time_point (gpointer self)
{
  for (LbMap map = 0; map < LB_N_MAPS; map++)
    lb_tile_map_unref (((LbTimePoint *) self)->maps[map]);
  lb_time_point_set_doubts (self, NULL);
}

void
lb_time_point_unref (LbTimePoint *self)
{
  g_atomic_rc_box_release_full (self, clear_time_point);
}

void
lb_time_point_set (LbTimePoint *self, LbMap map, LbTileMap *value)
{
  LbTileMap *old = self->maps[map];
  self->maps[map] = lb_tile_map_ref (value);
  lb_tile_map_unref (old);
}

void
lb_time_point_set_doubts (LbTimePoint *self, GArray *doubts)
{
  g_autoptr (GArray) old = self->doubts;
  self->doubts = doubts != NULL && doubts->len > 0 ? g_array_ref (doubts) : NULL;
}

LbTileMap *
lb_time_point_edit (LbTimePoint *self, LbMap map)
{
  g_autoptr (LbTileMap) copy = lb_tile_map_copy (self->maps[map]);
  lb_time_point_set (self, map, copy);
  return self->maps[map];
}

static void
blank_map (LbTimePoint *self, LbMap map)
{
  if (lb_map_is_blank (self->maps[map]))
    return;
  g_autoptr (LbTileMap) blank = lb_tile_map_new_labels (self->maps[map]->extent);
  lb_time_point_set (self, map, blank);
}

gboolean
lb_time_point_is_blank (const LbTimePoint *self)
{
  for (LbMap map = 0; map < LB_N_MAPS; map++)
    if (!lb_map_is_phi (map) && map != LB_MAP_DRAWN && !lb_map_is_blank (self->maps[map]))
      return FALSE;
  return TRUE;
}

gboolean
lb_time_point_marks_object (const LbTimePoint *self)
{
  return lb_labels_max (self->maps[LB_MAP_STROKES]) > 0
         || !lb_map_is_blank (self->maps[LB_MAP_START]);
}

void
lb_time_point_ask_correction (LbTimePoint *self, LbBox region)
{
  if (self->pending == LB_PENDING_NOTHING)
    {
      self->pending = LB_PENDING_CORRECTION;
      self->region = region;
    }
  else if (lb_box_is_empty (region) || lb_box_is_empty (self->region))
    self->region = (LbBox){ 0 };
  else
    self->region = lb_box_union (self->region, region);
}

gboolean
lb_time_point_can_rerun (const LbTimePoint *self)
{
  return !lb_map_equal (self->maps[LB_MAP_STROKES], self->maps[LB_MAP_BASE_SOLVED_STROKES])
         || !lb_map_is_blank (self->maps[LB_MAP_BASE_START])
         || !lb_map_is_blank (self->maps[LB_MAP_START]);
}

void
lb_time_point_forget_edits (LbTimePoint *self, const GArray *locked)
{
  g_autoptr (LbTileMap) before = lb_tile_map_ref (self->maps[LB_MAP_BASE_LABELS]);
  g_autoptr (GArray) stroked = lb_map_list_objects (self->maps[LB_MAP_STROKES]);
  for (guint i = stroked->len; i-- > 0;)
    if (lb_labels_contain (locked, g_array_index (stroked, LbLabel, i)))
      g_array_remove_index_fast (stroked, i);

  lb_map_replace (lb_time_point_edit (self, LB_MAP_BASE_LABELS), stroked, 0);
  lb_map_replace (lb_time_point_edit (self, LB_MAP_BASE_SOLVED_STROKES), stroked, 0);
  lb_phi_mend (lb_time_point_edit (self, LB_MAP_BASE_PHI), before, self->maps[LB_MAP_BASE_LABELS]);
}

/* The base, with the locked objects as they are now and without the strokes since erased. */
static void
make_rerun_problem (const LbTimePoint *self, GArray *locked, LbProblem *problem)
{
  problem->start = lb_tile_map_copy (self->maps[LB_MAP_BASE_START]);
  lb_map_overlay (problem->start, self->maps[LB_MAP_START], NULL);

  problem->accepted = lb_tile_map_copy (self->maps[LB_MAP_BASE_LABELS]);
  problem->solved_strokes = lb_tile_map_copy (self->maps[LB_MAP_BASE_SOLVED_STROKES]);
  problem->accepted_phi = lb_tile_map_copy (self->maps[LB_MAP_BASE_PHI]);
  if (locked == NULL)
    return;

  lb_map_replace (problem->start, locked, 0);
  lb_map_replace (problem->accepted, locked, 0);
  lb_map_overlay (problem->accepted, self->maps[LB_MAP_LABELS], locked);
  lb_map_overlay (problem->solved_strokes, self->maps[LB_MAP_STROKES], locked);
  lb_phi_mend (problem->accepted_phi, self->maps[LB_MAP_BASE_LABELS], problem->accepted);
}

static gboolean
has_new_strokes (const LbTileMap *strokes, const LbTileMap *solved_strokes)
{
  g_autoptr (LbTileMap) both = lb_tile_map_copy (solved_strokes);
  lb_map_overlay (both, strokes, NULL);
  return !lb_map_equal (both, solved_strokes);
}

gboolean
lb_time_point_make_problem (const LbTimePoint *self, GArray *locked, LbProblem *problem)
{
  problem->strokes = lb_tile_map_ref (self->maps[LB_MAP_STROKES]);
  problem->locked = locked ? g_array_ref (locked) : NULL;
  if (self->pending == LB_PENDING_RERUN)
    make_rerun_problem (self, locked, problem);
  else
    {
      problem->start = lb_tile_map_ref (self->maps[LB_MAP_START]);
      problem->accepted = lb_tile_map_ref (self->maps[LB_MAP_LABELS]);
      problem->solved_strokes = lb_tile_map_ref (self->maps[LB_MAP_SOLVED_STROKES]);
      problem->accepted_phi = lb_tile_map_ref (self->maps[LB_MAP_PHI]);
      problem->region = self->region;
    }

  if (lb_map_is_blank (problem->start))
    g_clear_pointer (&problem->start, lb_tile_map_unref);
  if (!lb_map_is_blank (problem->accepted))
    return problem->start != NULL || has_new_strokes (problem->strokes, problem->solved_strokes);

  g_clear_pointer (&problem->accepted, lb_tile_map_unref);
  g_clear_pointer (&problem->solved_strokes, lb_tile_map_unref);
  g_clear_pointer (&problem->accepted_phi, lb_tile_map_unref);
  return problem->start != NULL || lb_labels_max (problem->strokes) > 0;
}

static void
rebase (LbTimePoint *self)
{
  lb_time_point_set (self, LB_MAP_BASE_LABELS, self->maps[LB_MAP_LABELS]);
  lb_time_point_set (self, LB_MAP_BASE_PHI, self->maps[LB_MAP_PHI]);
  lb_time_point_set (self, LB_MAP_BASE_SOLVED_STROKES, self->maps[LB_MAP_SOLVED_STROKES]);
  blank_map (self, LB_MAP_BASE_START);
  self->follows = 0;
}

void
lb_time_point_accept (LbTimePoint *self, LbTileMap *labels, LbTileMap *phi)
{
  if (phi != NULL)
    lb_time_point_set (self, LB_MAP_PHI, phi);
  else
    lb_phi_mend (lb_time_point_edit (self, LB_MAP_PHI), self->maps[LB_MAP_LABELS], labels);
  lb_time_point_set (self, LB_MAP_LABELS, labels);
  lb_time_point_set (self, LB_MAP_SOLVED_STROKES, self->maps[LB_MAP_STROKES]);

  if (!lb_map_is_blank (self->maps[LB_MAP_START]))
    lb_map_overlay (lb_time_point_edit (self, LB_MAP_BASE_START), self->maps[LB_MAP_START], NULL);
  blank_map (self, LB_MAP_START);

  /* A rerun would carry a correction out of its slice, so it counts as work done by hand. */
  if (self->pending == LB_PENDING_CORRECTION && !lb_box_is_empty (self->region))
    rebase (self);
  self->pending = LB_PENDING_NOTHING;
  self->region = (LbBox){ 0 };
}

static void
move_strokes (LbTileMap *strokes, const LbTileMap *before, const LbTileMap *after)
{
  for (int i = 0; i < strokes->n_tiles; i++)
    {
      if (strokes->tiles[i] == NULL || before->tiles[i] == after->tiles[i])
        continue;
      for (int c = 0; c < LB_TILE_CELLS; c++)
        {
          LbLabel was = before->tiles[i] ? before->tiles[i][c].label : 0;
          LbLabel is = after->tiles[i] ? after->tiles[i][c].label : 0;
          LbLabel stroke = strokes->tiles[i][c].label;
          if (was != is && stroke == (was != 0 ? was : LB_LABEL_BACKGROUND))
            lb_tile_map_edit (strokes, i)[c].label = was != 0 ? is : 0;
        }
    }
}

void
lb_time_point_adopt (LbTimePoint *self, LbTileMap *labels)
{
  const LbTileMap *before = self->maps[LB_MAP_LABELS];
  gboolean was_solved = self->maps[LB_MAP_SOLVED_STROKES] == self->maps[LB_MAP_STROKES];
  move_strokes (lb_time_point_edit (self, LB_MAP_STROKES), before, labels);
  if (was_solved)
    lb_time_point_set (self, LB_MAP_SOLVED_STROKES, self->maps[LB_MAP_STROKES]);
  else
    move_strokes (lb_time_point_edit (self, LB_MAP_SOLVED_STROKES), before, labels);

  if (!lb_map_is_blank (self->maps[LB_MAP_DRAWN]))
    move_strokes (lb_time_point_edit (self, LB_MAP_DRAWN), before, labels);

  lb_phi_mend (lb_time_point_edit (self, LB_MAP_PHI), before, labels);
  lb_time_point_set (self, LB_MAP_LABELS, labels);
  rebase (self);
}

void
lb_time_point_follow (LbTimePoint *self, const LbTileMap *labels, int follows)
{
  g_autoptr (GArray) settled = lb_map_list_objects (self->maps[LB_MAP_BASE_LABELS]);
  g_autoptr (LbTileMap) rest = lb_tile_map_copy (labels);
  if (settled->len > 0)
    lb_map_replace (rest, settled, 0);
  lb_time_point_set (self, LB_MAP_BASE_START, rest);
  self->follows = follows;
  self->pending = LB_PENDING_RERUN;
}

void
lb_time_point_relabel (LbTimePoint *self, const GArray *from, LbLabel into)
{
  g_autoptr (LbTimePoint) old = lb_time_point_copy (self);

  for (LbMap map = 0; map < LB_N_MAPS; map++)
    {
      LbMap twin = 0;
      while (old->maps[twin] != old->maps[map])
        twin++;

      if (lb_map_is_phi (map))
        lb_phi_mend (lb_time_point_edit (self, map), old->maps[map - 1], self->maps[map - 1]);
      else if (twin < map)
        lb_time_point_set (self, map, self->maps[twin]);
      else
        lb_map_replace (lb_time_point_edit (self, map), from, into);
    }
}

void
lb_time_point_note_agreement (LbTimePoint *self)
{
  static const LbMap pairs[][2] = { { LB_MAP_LABELS, LB_MAP_SOLVED_STROKES },
                                    { LB_MAP_BASE_LABELS, LB_MAP_BASE_SOLVED_STROKES } };
  const LbTileMap *strokes = self->maps[LB_MAP_STROKES];
  for (gsize p = 0; p < G_N_ELEMENTS (pairs); p++)
    {
      const LbTileMap *labels = self->maps[pairs[p][0]];
      LbTileMap *solved = lb_map_is_blank (labels) ? NULL : lb_time_point_edit (self, pairs[p][1]);
      for (int i = 0; solved != NULL && i < strokes->n_tiles; i++)
        {
          LbCell *cells = strokes->tiles[i] ? lb_tile_map_edit (solved, i) : NULL;
          for (int c = 0; cells != NULL && c < LB_TILE_CELLS; c++)
            {
              LbLabel label = labels->tiles[i] ? labels->tiles[i][c].label : 0;
              if (strokes->tiles[i][c].label == (label != 0 ? label : LB_LABEL_BACKGROUND))
                cells[c] = strokes->tiles[i][c];
            }
        }
    }
}

void
lb_time_point_drop_phi (LbTimePoint *self)
{
  g_autoptr (LbTileMap) none = lb_phi_new (self->maps[LB_MAP_PHI]->extent);
  lb_time_point_set (self, LB_MAP_PHI, none);
  lb_time_point_set (self, LB_MAP_BASE_PHI, none);
}

gsize
lb_time_point_bytes_beyond (const LbTimePoint *self, const LbTimePoint *other)
{
  gsize bytes = 0;
  for (LbMap map = 0; self != other && map < LB_N_MAPS; map++)
    {
      gboolean is_shared = FALSE;
      for (LbMap twin = 0; twin < LB_N_MAPS; twin++)
        is_shared |= (twin < map && self->maps[twin] == self->maps[map])
                     || (other != NULL && other->maps[twin] == self->maps[map]);
      if (!is_shared)
        bytes += lb_map_bytes_beyond (self->maps[map], other ? other->maps[map] : NULL);
    }
  return bytes;
}
