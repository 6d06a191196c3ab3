#include "ops/auto/pass.h"

#include "core/parallel.h"
#include "ops/auto/crumbs.h"

typedef struct
{
  LbAutoDecision *decision;
  LbBox box;
  LbBox front;
  LbAutoLevelSet fine; /* of the front, while the device has it in work */
} Block;

static Block *
block_at (const LbAutoPass *self, guint index)
{
  return &g_array_index (self->blocks, Block, index);
}

static void
close_crops (LbAutoPass *self)
{
  for (guint i = self->n_settled; self->blocks != NULL && i < self->blocks->len; i++)
    lb_auto_level_set_clear (&block_at (self, i)->fine);
  g_clear_pointer (&self->decisions, g_array_unref);
  g_clear_pointer (&self->blocks, g_array_unref);
}

static gboolean
has_large_gpu (LbJob *job)
{
  LbQueue *queue = lb_job_get_queue (job);
  return lb_queue_get_traits (queue)->is_gpu && lb_queue_get_room (queue) > 256 << 20;
}

/* Blocks are whole tiles, and larger on a GPU, where each costs a round trip. */
static void
lay_blocks (LbAutoPass *self, LbAutoDecision *decision)
{
  gboolean is_large = self->has_large_gpu;
  gboolean is_volume = self->task->problem->image->info.extent.depth > 1;
  int side = LB_TILE_SIDE * (is_volume ? (is_large ? 4 : 1) : (is_large ? 16 : 2)),
      depth = is_large ? 64 : 32;
  LbBox box = decision->changes.box;

  for (int z = box.z; z < box.z + box.depth; z += depth)
    for (int y = box.y / LB_TILE_SIDE * LB_TILE_SIDE; y < box.y + box.height; y += side)
      for (int x = box.x / LB_TILE_SIDE * LB_TILE_SIDE; x < box.x + box.width; x += side)
        {
          Block block = { decision, lb_box_intersect ((LbBox){ x, y, z, side, side, depth }, box) };
          g_array_append_val (self->blocks, block);
        }
}

static void
find_fronts (gpointer data, gsize begin, gsize end)
{
  const LbAutoPass *self = data;

  for (Block *block = block_at (self, begin); block < block_at (self, end); block++)
    block->front =
        lb_auto_change_mask_find_front (&block->decision->changes, &block->decision->level_set,
                                        block->box, fabs (self->task->style.grow));
}

static gboolean
open_crops (LbAutoPass *self, GError **error)
{
  if ((self->decisions = lb_auto_decide (self->task, &self->plan, self->proposals, error)) == NULL)
    return FALSE;
  self->blocks = g_array_new (FALSE, FALSE, sizeof (Block));
  self->n_settled = self->n_started = 0;
  self->has_large_gpu = has_large_gpu (self->task->job);
  for (guint i = 0; i < self->decisions->len; i++)
    lay_blocks (self, &g_array_index (self->decisions, LbAutoDecision, i));
  lb_parallel_for (self->blocks->len, 1, find_fronts, self);
  self->replayed = self->proposals != NULL ? LB_AUTO_REPLAY_STEPS : 0;
  return TRUE;
}

/* Gives the device the blocks before @end. */
static gboolean
start_blocks (LbAutoPass *self, guint end, GError **error)
{
  for (; self->n_started < MIN (end, self->blocks->len); self->n_started++)
    {
      Block *block = block_at (self, self->n_started);

      if (!lb_box_is_empty (block->front)
          && !lb_auto_settle_pixels (block->decision->crop, self->task->job, self->task->style,
                                     block->front, &block->fine, error))
        return FALSE;
    }
  return TRUE;
}

/* A GPU works on the next block while the host writes this one. */
static gboolean
settle_block (LbAutoPass *self, GError **error)
{
  Block *block = block_at (self, self->n_settled);

  if (!start_blocks (self, self->n_settled + 1, error) || !lb_job_wait (self->task->job, error)
      || (self->has_large_gpu && !start_blocks (self, self->n_settled + 2, error)))
    return FALSE;
  lb_auto_result_write (&self->result, &block->decision->level_set, &block->decision->changes,
                        block->box, G_MAXINT, &block->fine, block->front);
  lb_auto_level_set_clear (&block->fine);
  self->n_settled++;
  return TRUE;
}

void
lb_auto_pass_init (LbAutoPass *self, const LbAutoTask *task, GArray *proposals)
{
  *self = (LbAutoPass){ task, proposals };
  lb_auto_plan_init (&self->plan, task->problem, &task->prompts, task->bounds);
  lb_auto_result_init (&self->result, task->problem, &task->prompts);
}

void
lb_auto_pass_clear (LbAutoPass *self)
{
  close_crops (self);
  g_clear_pointer (&self->proposals, g_array_unref);
  lb_auto_plan_clear (&self->plan);
  lb_auto_result_clear (&self->result);
}

int
lb_auto_pass_advance (LbAutoPass *self, int max_steps, GError **error)
{
  const LbAutoTask *task = self->task;
  int steps = 1;

  if (self->decisions == NULL && self->plan.waiting->len > 0)
    {
      if (!open_crops (self, error))
        return 0;
    }
  else if (self->decisions != NULL && self->replayed < LB_AUTO_REPLAY_STEPS)
    {
      steps = MIN (max_steps, LB_AUTO_REPLAY_STEPS - self->replayed);
      self->replayed += steps;
    }
  else if (self->decisions != NULL && !settle_block (self, error))
    return 0;

  if (self->decisions != NULL && self->n_settled == self->blocks->len)
    close_crops (self);
  self->done = self->decisions == NULL && self->plan.waiting->len == 0;
  if (!self->done)
    return steps;

  lb_auto_result_enforce_strokes (&self->result, task->problem);
  return lb_auto_remove_crumbs (&self->result, task->problem, &task->prompts, error) ? steps : 0;
}

LbAutoResult
lb_auto_pass_show (const LbAutoPass *self)
{
  LbAutoResult shown = lb_auto_result_copy (&self->result);

  for (guint i = self->n_settled; self->blocks != NULL && i < self->blocks->len; i++)
    {
      const LbAutoDecision *decision = block_at (self, i)->decision;
      lb_auto_result_write (&shown, &decision->level_set, &decision->changes,
                            block_at (self, i)->box,
                            decision->changes.last_arrival * self->replayed / LB_AUTO_REPLAY_STEPS,
                            NULL, (LbBox){ 0 });
    }
  lb_auto_result_enforce_strokes (&shown, self->task->problem);
  return shown;
}
