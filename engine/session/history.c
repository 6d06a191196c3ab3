#include "session/history.h"

typedef struct
{
  LbSegmentation *segmentation;
  int time_point;
  gsize bytes; /* that it holds and its neighbour towards the present does not */
} Step;

static void
weigh (LbHistory *self, Step *step, const LbSegmentation *neighbour)
{
  if (step == NULL)
    return;
  self->bytes -= step->bytes;
  step->bytes = lb_segmentation_bytes_beyond (step->segmentation, neighbour);
  self->bytes += step->bytes;
}

static void
add_step (LbHistory *self, GQueue *queue, LbSegmentation *segmentation,
          const LbSegmentation *neighbour, int time_point)
{
  Step *step = g_new (Step, 1);
  *step = (Step){ lb_segmentation_ref (segmentation), time_point };
  weigh (self, step, neighbour);
  g_queue_push_head (queue, step);
}

static void
free_step (LbHistory *self, Step *step)
{
  self->bytes -= step->bytes;
  lb_segmentation_unref (step->segmentation);
  g_free (step);
}

static void
trim (LbHistory *self)
{
  while (self->bytes > self->budget && self->past.length > 1)
    free_step (self, g_queue_pop_tail (&self->past));
}

void
lb_history_forget_future (LbHistory *self)
{
  while (self->future.length > 0)
    free_step (self, g_queue_pop_head (&self->future));
}

void
lb_history_clear (LbHistory *self)
{
  lb_history_forget_future (self);
  while (self->past.length > 0)
    free_step (self, g_queue_pop_head (&self->past));
}

void
lb_history_set_budget (LbHistory *self, gsize bytes)
{
  self->budget = bytes;
  trim (self);
}

void
lb_history_push (LbHistory *self, LbSegmentation *before, const LbSegmentation *after,
                 int time_point)
{
  lb_history_forget_future (self);
  add_step (self, &self->past, before, after, time_point);
  trim (self);
}

void
lb_history_amend (LbHistory *self, const LbSegmentation *segmentation)
{
  weigh (self, g_queue_peek_head (&self->past), segmentation);
  weigh (self, g_queue_peek_head (&self->future), segmentation);
  trim (self);
}

static LbSegmentation *
travel (LbHistory *self, GQueue *from, GQueue *to, LbSegmentation *present, int *time_point)
{
  Step *step = g_queue_pop_head (from);
  LbSegmentation *segmentation = lb_segmentation_ref (step->segmentation);
  *time_point = step->time_point;
  add_step (self, to, present, segmentation, step->time_point);
  free_step (self, step);
  return segmentation;
}

LbSegmentation *
lb_history_undo (LbHistory *self, LbSegmentation *present, int *time_point)
{
  return travel (self, &self->past, &self->future, present, time_point);
}

LbSegmentation *
lb_history_redo (LbHistory *self, LbSegmentation *present, int *time_point)
{
  return travel (self, &self->future, &self->past, present, time_point);
}
