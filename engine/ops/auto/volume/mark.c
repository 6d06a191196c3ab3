#include "ops/auto/volume/mark.h"

typedef struct
{
  LbLabel number;
  LbAutoPixelFunc func;
  gpointer data;
} Visit;

static void
visit_if_own (gpointer data, int x, int y, int z, LbLabel number)
{
  Visit *visit = data;

  if (number == visit->number)
    visit->func (visit->data, x, y, z, number);
}

void
lb_auto_mark_visit (const LbAutoMark *self, LbAutoPixelFunc func, gpointer data)
{
  lb_auto_visit (self->map, self->box, visit_if_own, &(Visit){ self->number, func, data });
}

/* Sorts the pixels that it visits by whether @map has @value there. */
typedef struct
{
  const LbTileMap *map; /* NULL has it nowhere */
  LbLabel value;
  gsize same, other;
  LbBox others;
} Tally;

static void
tally_pixel (gpointer data, int x, int y, int z, LbLabel number)
{
  Tally *tally = data;

  if (tally->map != NULL && lb_tile_map_get (tally->map, x, y, z).label == tally->value)
    tally->same++;
  else
    {
      tally->other++;
      tally->others = lb_box_union (tally->others, (LbBox){ x, y, z, 1, 1, 1 });
    }
}

static Tally
take_tally (const LbAutoMark *self, const LbTileMap *map, LbLabel value)
{
  Tally tally = { map, value };

  lb_auto_mark_visit (self, tally_pixel, &tally);
  return tally;
}

gsize
lb_auto_mark_count_in (const LbAutoMark *self, const LbTileMap *labels, LbLabel label)
{
  return take_tally (self, labels, label).same;
}

/* Boyer and Moore's vote: a value that has the majority is the last to lead. */
static void
vote (gpointer data, int x, int y, int z, LbLabel number)
{
  Tally *tally = data;
  LbLabel label = lb_tile_map_get (tally->map, x, y, z).label;

  if (tally->same == 0)
    tally->value = label;
  tally->same = label == tally->value ? tally->same + 1 : tally->same - 1;
}

LbLabel
lb_auto_mark_find_ground (const LbAutoMark *self, const LbTileMap *labels)
{
  Tally tally = { labels };

  lb_auto_mark_visit (self, vote, &tally);
  tally = take_tally (self, labels, tally.value);
  return tally.same > tally.other ? tally.value : 0;
}

static void
count_label (gpointer data, int x, int y, int z, LbLabel label)
{
  Tally *tally = data;

  tally->same += label == tally->value;
}

gboolean
lb_auto_mark_is_near (const LbAutoMark *self, const LbTileMap *labels, double distance)
{
  Tally tally = { labels, self->label };

  lb_auto_visit (labels,
                 lb_auto_box_surround (self->task->problem->image, self->box, distance,
                                       lb_box_whole (labels->extent)),
                 count_label, &tally);
  return tally.same > 0;
}

/* A stroke lies in the view along whose axis it is thinnest; a ball counts as painted on z. */
static void
choose_slice (LbAutoMark *self)
{
  int low[3], high[3], first[3], end[3], least = G_MAXINT;

  lb_auto_box_corners (self->box, low, high);
  lb_auto_box_corners (self->task->bounds, first, end);
  for (int axis = 2; axis >= 0; axis--)
    {
      int span = end[axis] - first[axis] == 1 ? 0 : high[axis] - low[axis];
      if (axis == 2 || (span <= 1 && span < least))
        {
          least = span;
          self->axis = axis;
        }
    }
  self->place = (low[self->axis] + high[self->axis]) / 2;
  self->length = lb_auto_box_length (self->task->problem->image, self->box, self->axis);
}

static void
add_marks (GArray *marks, const LbAutoTask *task, const LbAutoLayer *layer, gboolean is_background)
{
  for (guint number = 1; number < layer->prompts->len; number++)
    {
      const LbAutoPrompt *prompt = lb_auto_layer_get (layer, number);
      LbAutoMark mark = { task, layer->map, number, is_background ? 0 : prompt->label,
                          lb_box_intersect (prompt->box, task->bounds) };

      /* A new stroke that runs into an old one is as large as its own part. */
      mark.box = take_tally (&mark, task->prompts.new_strokes, 0).others;
      if (lb_box_is_empty (mark.box))
        continue;
      choose_slice (&mark);
      g_array_append_val (marks, mark);
    }
}

static void
copy_if_background (gpointer map, int x, int y, int z, LbLabel stroke)
{
  if (stroke == LB_LABEL_BACKGROUND)
    lb_tile_map_set (map, x, y, z, (LbCell){ 1 });
}

static int
compare_lengths (gconstpointer one, gconstpointer other)
{
  float first = ((const LbAutoMark *) one)->length, second = ((const LbAutoMark *) other)->length;

  return (first < second) - (first > second);
}

GArray *
lb_auto_list_marks (const LbAutoTask *task, LbAutoLayer *removals, GError **error)
{
  const LbAutoPrompts *prompts = &task->prompts;
  g_autoptr (LbTileMap) background = lb_tile_map_new_labels (task->problem->image->info.extent);

  lb_auto_visit (prompts->new_strokes ? prompts->new_strokes : task->problem->strokes, task->bounds,
                 copy_if_background, background);
  if (!lb_auto_layer_init (removals, background, error))
    return NULL;

  GArray *marks = g_array_new (FALSE, FALSE, sizeof (LbAutoMark));
  add_marks (marks, task, &prompts->strokes, FALSE);
  add_marks (marks, task, removals, TRUE);
  g_array_sort (marks, compare_lengths);
  return marks;
}

gboolean
lb_auto_has_erased_stroke (const LbAutoTask *task)
{
  Tally tally = { task->problem->strokes, 0 };

  /* Among the new strokes, it is one where nothing is painted now. */
  lb_auto_visit (task->prompts.new_strokes, task->bounds, tally_pixel, &tally);
  return tally.map != NULL ? tally.same > 0 : tally.other > 0;
}

typedef struct
{
  LbAutoField field;
  LbLabel value;
  gboolean has_others;
} Drawing;

static void
draw_pixel (gpointer data, int x, int y, int z, LbLabel value)
{
  Drawing *drawing = data;
  float *cell = &drawing->field.values[lb_auto_grid_locate (&drawing->field.grid, x, y, z)];

  if (value == drawing->value)
    *cell = 1;
  else if (drawing->has_others && *cell == 0)
    *cell = -1;
}

LbAutoField
lb_auto_mark_draw (const LbAutoMark *self, const LbAutoGrid *grid)
{
  Drawing drawing = { lb_auto_field_new (grid, 0), self->number };

  lb_auto_visit (self->map, lb_box_intersect (self->box, lb_auto_grid_box (grid)), draw_pixel,
                 &drawing);
  return drawing.field;
}

LbAutoField
lb_auto_draw_strokes (const LbTileMap *strokes, LbLabel label, const LbAutoGrid *grid)
{
  Drawing drawing = { lb_auto_field_new (grid, 0), label, TRUE };

  lb_auto_visit (strokes, lb_auto_grid_box (grid), draw_pixel, &drawing);
  return drawing.field;
}
