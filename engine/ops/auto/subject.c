#include "ops/auto/subject.h"

#include "ops/auto/raster.h"

#define LEAST_BOX_SIDE 4
#define LEAST_BOX_FILL 0.95

typedef struct
{
  LbLabel number;
  float count;
} Count;

static void
count_pixel (gpointer data, int x, int y, int z, LbLabel number)
{
  Count *count = data;
  count->count += (float) (number == count->number);
}

static float
count_pixels (const LbAutoLayer *layer, LbLabel number)
{
  Count count = { number };

  lb_auto_visit (layer->map, lb_auto_layer_get (layer, number)->box, count_pixel, &count);
  return count.count;
}

static gboolean
is_dab (const LbAutoLayer *strokes, LbLabel number)
{
  LbBox box = lb_auto_layer_get (strokes, number)->box;
  return lb_auto_square ((float) MAX (box.width, box.height))
         <= 2.5F * count_pixels (strokes, number);
}

gboolean
lb_auto_is_subject (const LbAutoPrompts *prompts, const LbAutoRequest *request)
{
  LbBox box = request->prompt;

  return request->kind == LB_AUTO_REQUEST_STROKE
         || (request->kind == LB_AUTO_REQUEST_MASK && MIN (box.width, box.height) >= LEAST_BOX_SIDE
             && count_pixels (&prompts->masks, request->number)
                    > LEAST_BOX_FILL * box.width * box.height);
}

typedef struct
{
  LbLabel number;
  LbBox box;
  int n_points;
  LbPromptPoint *points;
  float misses[LB_AUTO_STROKE_POINTS]; /* how far each is from where it should be */
} Placing;

/* Points are spread evenly along the longer side of the stroke's box, and keep off its ends. */
static void
place_points (gpointer data, int x, int y, int z, LbLabel number)
{
  Placing *placing = data;
  LbBox box = placing->box;
  float u = ((float) (x - box.x) + 0.5F) / (float) box.width,
        v = ((float) (y - box.y) + 0.5F) / (float) box.height;
  float along = box.width > box.height ? u : v, across = box.width > box.height ? v : u;

  for (int i = 0; i < placing->n_points && number == placing->number; i++)
    {
      float miss = fabsf (along - ((float) i + 0.5F) / (float) placing->n_points)
                   + 0.05F * fabsf (across - 0.5F);
      if (miss < placing->misses[i])
        {
          placing->misses[i] = miss;
          placing->points[i] = (LbPromptPoint){ (float) x + 0.5F, (float) y + 0.5F };
        }
    }
}

static void
add_points (LbAutoSubject *self, LbLabel number, int count)
{
  Placing placing = { number,
                      lb_auto_layer_get (self->strokes, number)->box,
                      count,
                      self->points + self->n_points,
                      { G_MAXFLOAT, G_MAXFLOAT, G_MAXFLOAT } };

  lb_auto_visit (self->strokes->map, placing.box, place_points, &placing);
  self->n_points += count;
}

int
lb_auto_subject_demand (const LbAutoSubject *self, int x, int y, LbLabel number)
{
  if (number == LB_LABEL_BACKGROUND
      || lb_auto_layer_get (self->strokes, number)->label != self->label)
    return -1;
  return number == self->number
         || (self->object != 0
             && lb_tile_map_get (self->objects->map, x, y, 0).label == self->object);
}

typedef struct
{
  const LbAutoSubject *subject;
  LbLabel numbers[LB_AUTO_SUBJECT_POINTS - LB_AUTO_STROKE_POINTS];
  int count;
} Siblings;

static void
note_sibling (gpointer data, int x, int y, int z, LbLabel number)
{
  Siblings *siblings = data;
  gboolean is_new = number != siblings->subject->number;

  for (int i = 0; i < siblings->count; i++)
    is_new &= siblings->numbers[i] != number;
  if (is_new && siblings->count < (int) G_N_ELEMENTS (siblings->numbers)
      && lb_auto_subject_demand (siblings->subject, x, y, number) > 0)
    siblings->numbers[siblings->count++] = number;
}

LbAutoSubject
lb_auto_describe_subject (const LbAutoPrompts *prompts, const LbAutoLayer *objects,
                          const LbAutoRequest *request)
{
  LbBox box = request->prompt;
  LbAutoSubject self = { LB_AUTO_SUBJECT_BOX, request->label, box, &prompts->strokes,
                         .objects = objects };

  if (request->kind == LB_AUTO_REQUEST_STROKE)
    {
      self.number = request->number;
      self.pixels = count_pixels (self.strokes, self.number);
      self.kind = is_dab (self.strokes, self.number) ? LB_AUTO_SUBJECT_DAB : LB_AUTO_SUBJECT_STROKE;
      add_points (&self, self.number, self.kind == LB_AUTO_SUBJECT_DAB ? 1 : LB_AUTO_STROKE_POINTS);
    }
  else
    self.points[self.n_points++] = (LbPromptPoint){ (float) box.x + (float) box.width / 2,
                                                    (float) box.y + (float) box.height / 2 };
  self.n_own_points = self.n_points;

  LbPromptPoint middle = self.points[self.n_points / 2];
  LbLabel object = lb_tile_map_get (objects->map, (int) middle.x, (int) middle.y, 0).label;
  if (lb_auto_layer_get (objects, object)->label != self.label)
    return self;
  self.object = object;
  self.object_pixels = count_pixels (objects, object);

  Siblings siblings = { &self };
  lb_auto_visit (self.strokes->map, lb_auto_layer_get (objects, object)->box, note_sibling,
                 &siblings);
  for (int i = 0; i < siblings.count; i++)
    {
      add_points (&self, siblings.numbers[i], 1);
      /* A dab beside a stroke corrects that stroke's object, and does not ask for another. */
      if (self.kind == LB_AUTO_SUBJECT_DAB && !is_dab (self.strokes, siblings.numbers[i]))
        self.kind = LB_AUTO_SUBJECT_STROKE;
    }
  return self;
}

LbBox
lb_auto_subject_bounds (const LbAutoSubject *self)
{
  return lb_box_union (self->box, lb_auto_layer_get (self->objects, self->object)->box);
}
