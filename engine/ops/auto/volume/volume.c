#include "ops/auto/volume/volume.h"

#include "core/parallel.h"
#include "ops/auto/crumbs.h"
#include "ops/auto/volume/carry.h"
#include "ops/auto/volume/mend.h"
#include "ops/auto/volume/outline.h"
#include "ops/auto/volume/reading.h"
#include "ops/auto/volume/sweep.h"
#include "ops/job-network.h"

/* More new objects or strokes than this are a crowd. */
#define MOST_OBJECTS 12
#define MOST_MARKS 64
/* A stroke corrects its object if that comes within this share of its length and these pixels. */
#define NEAR_SHARE 0.5
#define NEAR_PIXELS 3
/* Each way, where the growth is watched. */
#define SLICES_PER_SECOND 120

/* What one stroke has brought. */
typedef struct
{
  const LbAutoMark *mark;
  LbAutoSight sight;
  LbTileMap *solid;
  LbTileMap *shown;    /* the solid as it was last merged */
  LbLabel yielding;    /* the object under the stroke, from which it may take */
  gboolean is_settled; /* no other reading is wanted */
} Object;

/* Returns FALSE on failure. It moves on by setting the next. */
typedef gboolean (*Stage) (LbAutoVolume *self, GError **error);

struct _LbAutoVolume
{
  const LbAutoTask *task;
  gboolean uses_network;
  LbAutoLayer removals;
  GArray *marks; /* the longest first */
  GPtrArray *objects;
  LbAutoResult base, result; /* without the objects, and with them */

  Stage stage;           /* NULL once done */
  int most_steps, steps; /* that the stage may take, and has taken */
  guint index;           /* of the mark or the object in hand */
  LbAutoSlice *slice;
  LbAutoCarry *carry;
  LbAutoResult taken; /* the result before the object in hand */
  LbAutoTarget target;
  LbNetwork *network;
  LbTileMap *outline;
  LbAutoSweep *sweep;
};

static gboolean find_next (LbAutoVolume *self, GError **error);
static gboolean revise_next (LbAutoVolume *self, GError **error);

static void
free_object (Object *object)
{
  lb_tile_map_unref (object->solid);
  lb_tile_map_unref (object->shown);
  g_free (object);
}

static Object *
get_newest (const LbAutoVolume *self)
{
  return self->objects->pdata[self->objects->len - 1];
}

static void
compose_tiles (gpointer data, gsize begin, gsize end)
{
  LbAutoVolume *self = data;
  Object **objects = (Object **) self->objects->pdata;

  for (int index = (int) begin; index < (int) end; index++)
    {
      gboolean has_changed = FALSE;
      for (guint i = 0; i < self->objects->len; i++)
        has_changed |= objects[i]->solid->tiles[index] != objects[i]->shown->tiles[index];
      if (!has_changed)
        continue;

      lb_tile_map_take_tile (self->result.labels, self->base.labels, index);
      lb_tile_map_take_tile (self->result.phi, self->base.phi, index);
      for (guint i = 0; i < self->objects->len; i++)
        {
          lb_auto_solid_merge_tile (objects[i]->solid, index, objects[i]->mark->label,
                                    objects[i]->yielding, &self->result);
          lb_tile_map_take_tile (objects[i]->shown, objects[i]->solid, index);
        }
    }
}

/* Brings the result up to date, in the tiles where an object has changed. */
static void
compose (LbAutoVolume *self)
{
  lb_parallel_for (self->result.labels->n_tiles, 64, compose_tiles, self);
}

/* The last stage: the strokes that the objects do not meet. */
static gboolean
mend_next (LbAutoVolume *self, GError **error)
{
  if (self->index < self->marks->len)
    return lb_auto_mend (&g_array_index (self->marks, LbAutoMark, self->index++), &self->result,
                         error);
  self->stage = NULL;
  return TRUE;
}

/* For a failure among the network's stages that is none of the network's. Going on without it would
 * leave an object unstyled, or style one twice. */
static gboolean
fail_for_good (LbAutoVolume *self)
{
  self->uses_network = FALSE;
  return FALSE;
}

static gboolean
restyle (LbAutoVolume *self, Object *object, GError **error)
{
  return lb_auto_solid_restyle (object->solid, object->sight.contrast.image, self->task->style,
                                self->task->bounds, error)
         || fail_for_good (self);
}

/* The network's stages. */

static gboolean
sweep (LbAutoVolume *self, GError **error)
{
  if (!lb_auto_sweep_advance (self->sweep, error))
    return FALSE;
  if (!lb_auto_sweep_is_done (self->sweep))
    return TRUE;

  g_clear_pointer (&self->sweep, lb_auto_sweep_free);
  self->stage = revise_next;
  return restyle (self, self->objects->pdata[self->index++], error);
}

static gboolean
outline_with_network (LbAutoVolume *self, GError **error)
{
  Object *object = self->objects->pdata[self->index];
  gboolean is_done = FALSE;

  if (!lb_auto_slice_advance (self->slice, self->outline, &is_done, error))
    return FALSE;
  if (!is_done)
    return TRUE;

  g_clear_pointer (&self->slice, lb_auto_slice_free);
  gboolean has_leaked = lb_auto_outline_dwarfs (object->mark, self->outline, object->solid);
  self->sweep =
      lb_auto_sweep_new (object->mark, &object->sight.contrast, self->network,
                         has_leaked ? object->solid : self->outline, object->solid, error);
  g_clear_pointer (&self->outline, lb_tile_map_unref);
  self->stage = sweep;
  return self->sweep != NULL;
}

static gboolean
revise_next (LbAutoVolume *self, GError **error)
{
  if (self->index == self->objects->len)
    {
      self->index = 0;
      self->stage = mend_next;
      compose (self);
      return self->objects->len == 0
             || lb_auto_remove_crumbs (&self->result, self->task->problem, &self->task->prompts,
                                       error)
             || fail_for_good (self);
    }

  Object *object = self->objects->pdata[self->index];
  gboolean asks = self->uses_network && !object->is_settled;
  if (asks && self->network == NULL
      && !lb_job_open_network (self->task->job, &self->network, error))
    return FALSE;
  if (!asks || self->network == NULL)
    {
      self->index++;
      return restyle (self, object, error);
    }
  self->outline = lb_auto_solid_new (object->solid->extent);
  self->slice = lb_auto_slice_new (object->mark, &object->sight, self->task->job, TRUE, error);
  self->stage = outline_with_network;
  return self->slice != NULL;
}

/* The stages without the network. */

static gboolean
finish_object (LbAutoVolume *self)
{
  g_clear_pointer (&self->carry, lb_auto_carry_free);
  lb_auto_result_clear (&self->taken);
  self->stage = find_next;
  return TRUE;
}

static gboolean
read_in_3d (LbAutoVolume *self, GError **error)
{
  Object *object = get_newest (self);
  LbTileMap *solid = NULL;

  if (!lb_auto_read_in_3d (&self->target, self->carry, &solid, &object->is_settled, error))
    return FALSE;
  if (solid == NULL)
    lb_auto_carry_draw (self->carry, object->solid);
  else
    {
      lb_tile_map_unref (object->solid);
      object->solid = solid;
    }
  return finish_object (self);
}

/* What runs into an earlier part of its object is a correction, and may not dwarf that part. */
static void
check_extension (LbAutoVolume *self, Object *object)
{
  g_autoptr (LbTileMap) part = lb_auto_solid_from_result (&self->taken, object->mark->label);
  if (lb_box_is_empty (lb_auto_solid_bounds (part, self->task->bounds)))
    return;

  lb_auto_carry_draw (self->carry, object->solid);
  LbAutoOverlap overlap = lb_auto_solids_overlap (object->solid, part, self->task->bounds);
  object->is_settled = overlap.common > 0 || lb_auto_carry_has_joined (self->carry);
  if (object->is_settled && overlap.first - overlap.common > overlap.second)
    {
      lb_tile_map_unref (object->solid);
      object->solid = lb_auto_solid_new (part->extent);
    }
}

static gboolean
carry (LbAutoVolume *self, GError **error)
{
  if ((self->steps = lb_auto_carry_advance (self->carry, self->most_steps, error)) == 0)
    return FALSE;
  if (!lb_auto_carry_is_done (self->carry))
    return TRUE;

  check_extension (self, get_newest (self));
  self->stage = read_in_3d;
  return !get_newest (self)->is_settled || finish_object (self);
}

/* Whether @mark brings an object, or a part of one. Otherwise it is a correction. */
static gboolean
brings_object (const LbAutoVolume *self, const LbAutoMark *mark)
{
  if (mark->label == 0)
    return FALSE;

  /* Strokes that come together on one slice mark the unlike parts of one thing. */
  for (guint i = 0; i < self->objects->len; i++)
    {
      const LbAutoMark *other = ((Object *) self->objects->pdata[i])->mark;
      if (other->label == mark->label && other->axis == mark->axis && other->place == mark->place)
        return lb_auto_mark_count_in (mark, self->result.labels, mark->label) == 0;
    }
  return !lb_auto_mark_is_near (mark, self->result.labels, NEAR_SHARE * mark->length + NEAR_PIXELS);
}

static gboolean
find_next (LbAutoVolume *self, GError **error)
{
  const LbAutoMark *mark;

  compose (self);
  do
    {
      if (self->index == self->marks->len)
        {
          self->index = 0;
          self->stage = revise_next;
          return TRUE;
        }
      mark = &g_array_index (self->marks, LbAutoMark, self->index++);
    }
  while (!brings_object (self, mark));

  LbAutoSight sight;
  LbTileMap *solid = lb_auto_outline (mark, &sight, error);
  if (solid == NULL)
    return FALSE;

  Object *object = g_new (Object, 1);
  *object = (Object){ mark, sight, solid, lb_auto_solid_new (solid->extent),
                      lb_auto_mark_find_ground (mark, self->result.labels) };
  g_ptr_array_add (self->objects, object);
  self->taken = lb_auto_result_copy (&self->result);
  self->target =
      (LbAutoTarget){ mark, &object->sight.contrast, self->taken.labels, object->yielding };
  self->carry = lb_auto_carry_new (&self->target, solid, error);
  self->stage = carry;
  return self->carry != NULL;
}

static gboolean
is_crowd (const GArray *marks)
{
  g_autoptr (GHashTable) labels = g_hash_table_new (NULL, NULL);
  guint n_marks = 0;

  for (guint i = 0; i < marks->len; i++)
    if (g_array_index (marks, LbAutoMark, i).label != 0)
      {
        g_hash_table_add (labels, GUINT_TO_POINTER (g_array_index (marks, LbAutoMark, i).label));
        n_marks++;
      }
  return n_marks > MOST_MARKS || g_hash_table_size (labels) > MOST_OBJECTS;
}

gboolean
lb_auto_volume_start (const LbAutoTask *task, gboolean uses_network, LbAutoVolume **volume,
                      GError **error)
{
  const LbProblem *problem = task->problem;
  if (problem->image->info.extent.depth == 1 || problem->start != NULL
      || lb_auto_has_erased_stroke (task))
    return TRUE;

  g_autoptr (LbAutoVolume) self = g_new (LbAutoVolume, 1);
  *self = (LbAutoVolume){ task, uses_network,
                          .objects = g_ptr_array_new_with_free_func ((GDestroyNotify) free_object),
                          .stage = find_next };
  if ((self->marks = lb_auto_list_marks (task, &self->removals, error)) == NULL)
    return FALSE;
  if (is_crowd (self->marks))
    return TRUE;

  lb_auto_result_init (&self->base, problem, &task->prompts);
  self->result = lb_auto_result_copy (&self->base);
  *volume = g_steal_pointer (&self);
  return TRUE;
}

static void
drop_work (LbAutoVolume *self)
{
  g_clear_pointer (&self->slice, lb_auto_slice_free);
  g_clear_pointer (&self->carry, lb_auto_carry_free);
  g_clear_pointer (&self->sweep, lb_auto_sweep_free);
  g_clear_pointer (&self->network, lb_network_unref);
  g_clear_pointer (&self->outline, lb_tile_map_unref);
  lb_auto_result_clear (&self->taken);
}

void
lb_auto_volume_free (LbAutoVolume *self)
{
  drop_work (self);
  g_ptr_array_unref (self->objects);
  g_clear_pointer (&self->marks, g_array_unref);
  lb_auto_layer_clear (&self->removals);
  lb_auto_result_clear (&self->base);
  lb_auto_result_clear (&self->result);
  g_free (self);
}

static double
estimate_progress (const LbAutoVolume *self, gboolean is_revising)
{
  double revising = self->uses_network ? 0.8 : 0;

  if (self->stage == NULL || self->stage == mend_next)
    return 1;
  if (is_revising)
    return 1 - revising
           + revising * (self->index + (self->sweep ? lb_auto_sweep_get_progress (self->sweep) : 0))
                 / MAX (self->objects->len, 1);
  return (1 - revising) * (self->index - (self->carry != NULL ? 0.5 : 0))
         / MAX (self->marks->len, 1);
}

gboolean
lb_auto_volume_advance (LbAutoVolume *self, LbSolver *solver, int max_steps, GError **error)
{
  LbJob *job = self->task->job;
  LbStage whole = lb_job_get_stage (job);
  gboolean is_revising =
      self->stage == revise_next || self->stage == outline_with_network || self->stage == sweep;
  double progress = estimate_progress (self, is_revising);
  g_autoptr (GError) cause = NULL;

  /* The flat model reports its own progress, which is not ours. */
  lb_job_set_progress (job, progress);
  progress = whole.begin + progress * (whole.end - whole.begin);
  lb_job_set_stage (job, progress, progress);
  self->most_steps = max_steps;
  self->steps = self->stage != outline_with_network;
  gboolean has_worked = self->stage (self, &cause);
  solver->steps += self->steps;
  lb_job_set_stage (job, whole.begin, whole.end);

  solver->done = self->stage == NULL;
  solver->pace = self->stage == carry ? SLICES_PER_SECOND : 0;
  if (has_worked)
    return TRUE;
  if (!is_revising || !self->uses_network)
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }
  drop_work (self);
  self->uses_network = FALSE;
  self->stage = revise_next;
  return lb_job_do_without_network (job, g_steal_pointer (&cause), error);
}

LbAutoResult
lb_auto_volume_show (LbAutoVolume *self)
{
  if (self->carry != NULL)
    lb_auto_carry_draw (self->carry, get_newest (self)->solid);
  compose (self);

  LbAutoResult shown = lb_auto_result_copy (&self->result);
  lb_auto_result_enforce_strokes (&shown, self->task->problem);
  return shown;
}
