#include "ops/auto/pass.h"

#include "ops/auto/crumbs.h"

static void
close_crop (LbAutoPass *self)
{
  g_clear_pointer (&self->crop, lb_auto_crop_free);
  g_clear_pointer (&self->blocks, g_array_unref);
  lb_auto_level_set_clear (&self->level_set);
  lb_auto_change_mask_clear (&self->changes);
}

/* Blocks are whole tiles, and larger on a GPU, where each costs a round trip. */
static GArray *
lay_blocks (const LbAutoPass *self)
{
  LbQueue *queue = lb_job_get_queue (self->task->job);
  gboolean is_large = lb_queue_get_traits (queue)->is_gpu && lb_queue_get_room (queue) > 256 << 20;
  gboolean is_volume = self->task->problem->image->info.extent.depth > 1;
  int side = LB_TILE_SIDE * (is_volume ? (is_large ? 4 : 1) : (is_large ? 16 : 2)),
      depth = is_large ? 64 : 32;
  LbBox box = self->changes.box;
  GArray *blocks = g_array_new (FALSE, FALSE, sizeof (LbBox));

  for (int z = box.z; z < box.z + box.depth; z += depth)
    for (int y = box.y / LB_TILE_SIDE * LB_TILE_SIDE; y < box.y + box.height; y += side)
      for (int x = box.x / LB_TILE_SIDE * LB_TILE_SIDE; x < box.x + box.width; x += side)
        {
          LbBox block = lb_box_intersect ((LbBox){ x, y, z, side, side, depth }, box);
          g_array_append_val (blocks, block);
        }
  return blocks;
}

static gboolean
open_crop (LbAutoPass *self, GError **error)
{
  LbAutoGrid grid;
  g_autoptr (GArray) requests = lb_auto_plan_take (&self->plan, &grid);
  /* In a crowd, the slight gain of further predictions is not worth their time. */
  int n_predictions = self->plan.crowd_side > 0 ? 1 : LB_AUTO_PARTITIONS;

  self->crop = lb_auto_crop_new (self->task->job, self->task->problem->image, self->task->clipping,
                                 &self->task->prompts, &grid, error);
  if (self->crop == NULL || !lb_auto_crop_add_proposals (self->crop, self->proposals, error)
      || !lb_auto_crop_classify (self->crop, self->task->job, n_predictions, error)
      || !lb_auto_settle_cells (self->crop, self->task->job, self->task->style, &self->level_set,
                                error)
      || !lb_auto_change_mask_init (&self->changes, self->task->problem, &self->task->prompts,
                                    self->crop, &self->level_set, requests, &self->plan,
                                    fabs (self->task->style.grow), error))
    return FALSE;
  self->blocks = lay_blocks (self);
  self->replayed =
      lb_box_is_empty (self->changes.box) || self->proposals != NULL ? LB_AUTO_REPLAY_STEPS : 0;
  return TRUE;
}

static gboolean
settle_block (LbAutoPass *self, GError **error)
{
  LbBox block = g_array_index (self->blocks, LbBox, self->blocks->len - 1);
  LbBox front = lb_auto_change_mask_find_front (&self->changes, &self->level_set, block,
                                                fabs (self->task->style.grow));
  g_auto (LbAutoLevelSet) fine = { 0 };

  if (!lb_box_is_empty (front)
      && !lb_auto_settle_pixels (self->crop, self->task->job, self->task->style, front, &fine,
                                 error))
    return FALSE;
  lb_auto_result_write (&self->result, &self->level_set, &self->changes, block, G_MAXINT, &fine,
                        front);
  g_array_set_size (self->blocks, self->blocks->len - 1);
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
  close_crop (self);
  g_clear_pointer (&self->proposals, g_array_unref);
  lb_auto_plan_clear (&self->plan);
  lb_auto_result_clear (&self->result);
}

int
lb_auto_pass_advance (LbAutoPass *self, int max_steps, GError **error)
{
  const LbAutoTask *task = self->task;
  int steps = 1;

  if (self->crop == NULL && self->plan.waiting->len > 0)
    {
      if (!open_crop (self, error))
        return 0;
    }
  else if (self->crop != NULL && self->replayed < LB_AUTO_REPLAY_STEPS)
    {
      steps = MIN (max_steps, LB_AUTO_REPLAY_STEPS - self->replayed);
      self->replayed += steps;
    }
  else if (self->crop != NULL && !settle_block (self, error))
    return 0;

  if (self->crop != NULL && self->blocks->len == 0)
    close_crop (self);
  self->done = self->crop == NULL && self->plan.waiting->len == 0;
  if (!self->done)
    return steps;

  lb_auto_result_enforce_strokes (&self->result, task->problem);
  return lb_auto_remove_crumbs (&self->result, task->problem, &task->prompts, error) ? steps : 0;
}

LbAutoResult
lb_auto_pass_show (const LbAutoPass *self)
{
  LbAutoResult shown = lb_auto_result_copy (&self->result);

  for (guint i = 0; self->blocks != NULL && i < self->blocks->len; i++)
    lb_auto_result_write (
        &shown, &self->level_set, &self->changes, g_array_index (self->blocks, LbBox, i),
        self->changes.last_arrival * self->replayed / LB_AUTO_REPLAY_STEPS, NULL, (LbBox){ 0 });
  lb_auto_result_enforce_strokes (&shown, self->task->problem);
  return shown;
}
