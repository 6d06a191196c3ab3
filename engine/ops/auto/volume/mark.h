/* One connected stroke in a volume, and the slice that it is read on. */
#pragma once

#include "ops/auto/pass.h"
#include "ops/auto/volume/field.h"

typedef struct
{
  const LbAutoTask *task;
  const LbTileMap *map; /* in which its pixels have its number */
  LbLabel number;
  LbLabel label;   /* 0 for the background */
  LbBox box;       /* within the task's bounds */
  int axis, place; /* of its slice */
  float length;    /* in pixels of the finest axis */
} LbAutoMark;

/* The task's new strokes, as LbAutoMark, the longest first. Those on the background are numbered in
 * @removals, which must outlive them; clear it after a failure too. */
GArray *lb_auto_list_marks (const LbAutoTask *task, LbAutoLayer *removals, GError **error);
gboolean lb_auto_has_erased_stroke (const LbAutoTask *task);

/* The whole of its slice, within the task's bounds. */
static inline LbBox
lb_auto_mark_get_slice (const LbAutoMark *self)
{
  return lb_auto_box_slab (self->task->bounds, self->axis, self->place, 1);
}

/* Calls @func on each of its pixels. */
void lb_auto_mark_visit (const LbAutoMark *self, LbAutoPixelFunc func, gpointer data);
/* How many of its pixels have @label in @labels. */
gsize lb_auto_mark_count_in (const LbAutoMark *self, const LbTileMap *labels, LbLabel label);
/* The label that most of its pixels have, or 0 where there is none. */
LbLabel lb_auto_mark_find_ground (const LbAutoMark *self, const LbTileMap *labels);
/* Whether its own object comes within @distance of its box, in pixels of the finest axis. */
gboolean lb_auto_mark_is_near (const LbAutoMark *self, const LbTileMap *labels, double distance);
/* The shape of the cells that it touches. */
LbAutoField lb_auto_mark_draw (const LbAutoMark *self, const LbAutoGrid *grid);

/* 1 in the cells that a stroke of the object @label touches, else -1 where another does, else 0. */
LbAutoField lb_auto_draw_strokes (const LbTileMap *strokes, LbLabel label, const LbAutoGrid *grid);
