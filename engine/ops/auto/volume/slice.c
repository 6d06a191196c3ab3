#include "ops/auto/volume/slice.h"

/* As far as the flat model's first crop reaches, and some way beyond. */
#define LEAST_REACH 1024
#define REACH_IN_LENGTHS 12
/* The part of a stroke that a close look sees, and its least radius in pixels. */
#define MIDDLE_SHARE 0.45F
#define LEAST_MIDDLE 3

struct _LbAutoSlice
{
  const LbAutoMark *mark;
  const LbAutoSight *sight;
  LbBox box;
  int middle[3]; /* the pixel of the stroke that is nearest to its box's middle */
  float miss;    /* and how near */
  LbProblem problem;

  /* With the network, the whole model runs; without, its first pass does. */
  LbModel *model;
  LbSolver *solver;
  LbAutoTask task;
  LbAutoPass pass;
};

/* A pixel's place on the slice, whose axes are the other two in their order. */
static void
flatten (const LbAutoSlice *self, int x, int y, int z, int *u, int *v)
{
  *u = self->mark->axis == 0 ? y - self->box.y : x - self->box.x;
  *v = self->mark->axis == 2 ? y - self->box.y : z - self->box.z;
}

static LbImage *
cut_image (const LbAutoSlice *self, const LbAutoContrast *contrast, GError **error)
{
  const LbImageInfo *whole = &contrast->image->info;
  LbBox box = self->box;
  int axis = self->mark->axis;
  LbExtent extent = { axis == 0 ? box.height : box.width, axis == 2 ? box.height : box.depth, 1 };
  LbImageInfo info = lb_image_info (extent, whole->channels, LB_SAMPLE_FLOAT32);
  gpointer samples;

  info.display.is_color = whole->display.is_color;
  info.geometry.spacing[0] = whole->geometry.spacing[axis == 0 ? 1 : 0];
  info.geometry.spacing[1] = whole->geometry.spacing[axis == 2 ? 1 : 2];
  LbImage *image = lb_image_alloc (&info, &samples, error);
  if (image == NULL)
    return NULL;

  float *next = samples;
  g_autofree double *row = g_new (double, box.width);
  gsize size = lb_sample_size (whole->type);
  for (int z = box.z; z < box.z + box.depth; z++)
    for (int y = box.y; y < box.y + box.height; y++, next += box.width * whole->channels)
      for (int c = 0; c < whole->channels; c++)
        {
          double low = contrast->channels[c].low, high = contrast->channels[c].high;
          gsize first = ((gsize) z * whole->extent.height + y) * whole->extent.width + box.x;

          lb_samples_to_double (whole->type,
                                (const guint8 *) contrast->image->data
                                    + (first * whole->channels + c) * size,
                                whole->channels, box.width, row);
          for (int x = 0; x < box.width; x++)
            next[x * whole->channels + c] =
                isfinite (row[x]) ? (float) ((CLAMP (row[x], low, high) - low) / (high - low))
                                  : NAN;
        }
  return image;
}

static void
copy_stroke (gpointer data, int x, int y, int z, LbLabel stroke)
{
  LbAutoSlice *self = data;
  int u, v;

  flatten (self, x, y, z, &u, &v);
  lb_tile_map_set (self->problem.strokes, u, v, 0,
                   (LbCell){ stroke == self->mark->label ? 1 : LB_LABEL_BACKGROUND });
}

/* Another stroke of the same object is read by itself, unless this one's object takes it in. */
static void
copy_if_rival (gpointer data, int x, int y, int z, LbLabel stroke)
{
  const LbAutoSlice *self = data;

  if (self->sight->is_close ? stroke == LB_LABEL_BACKGROUND : stroke != self->mark->label)
    copy_stroke (data, x, y, z, stroke);
}

/* From a pixel to @to, in pixels of the finest axis; infinite for one off the slice. */
static float
measure_distance (const LbAutoMark *mark, int x, int y, int z, const int to[3])
{
  LbBox between = { .width = x - to[0], y - to[1], z - to[2] };

  return (int[]){ x, y, z }[mark->axis] == mark->place
             ? lb_auto_box_length (mark->task->problem->image, between, mark->axis)
             : INFINITY;
}

static void
seek_middle (gpointer data, int x, int y, int z, LbLabel number)
{
  LbAutoSlice *self = data;
  LbBox box = self->mark->box;
  float miss = measure_distance (
      self->mark, x, y, z,
      (int[]){ box.x + box.width / 2, box.y + box.height / 2, box.z + box.depth / 2 });

  if (miss < self->miss && lb_auto_sight_heeds (self->sight, x, y, z))
    {
      self->miss = miss;
      memcpy (self->middle, (int[]){ x, y, z }, sizeof self->middle);
    }
}

static void
copy_own (gpointer data, int x, int y, int z, LbLabel number)
{
  const LbAutoSlice *self = data;
  float reach = self->sight->is_close ? MAX (MIDDLE_SHARE * self->mark->length / 2, LEAST_MIDDLE)
                                      : G_MAXFLOAT;

  if (measure_distance (self->mark, x, y, z, self->middle) <= reach
      && lb_auto_sight_heeds (self->sight, x, y, z))
    copy_stroke (data, x, y, z, self->mark->label);
}

static gboolean
start_pass (LbAutoSlice *self, LbJob *job, GError **error)
{
  LbAutoTask *task = &self->task;

  task->job = job;
  task->problem = &self->problem;
  task->style = (LbAutoOutlineStyle){ .smooth = 1 };
  task->bounds = lb_box_whole (self->problem.image->info.extent);
  lb_auto_find_clipping (self->problem.image, task->clipping);
  if (!lb_auto_prompts_init (&task->prompts, &self->problem, error))
    return FALSE;
  lb_auto_pass_init (&self->pass, task, NULL);
  return TRUE;
}

LbAutoSlice *
lb_auto_slice_new (const LbAutoMark *mark, const LbAutoSight *sight, LbJob *job,
                   gboolean uses_network, GError **error)
{
  const LbAutoTask *task = mark->task;
  const LbAutoContrast *contrast = &sight->contrast;
  g_autoptr (LbAutoSlice) self = g_new0 (LbAutoSlice, 1);
  LbBox near = lb_auto_box_surround (
      contrast->image, mark->box, MAX (LEAST_REACH, REACH_IN_LENGTHS * mark->length), task->bounds);

  self->mark = mark;
  self->sight = sight;
  self->miss = INFINITY;
  self->box = lb_auto_box_slab (near, mark->axis, mark->place, 1);
  if ((self->problem.image = cut_image (self, contrast, error)) == NULL)
    return NULL;
  self->problem.strokes = lb_tile_map_new_labels (self->problem.image->info.extent);
  lb_auto_visit (task->problem->strokes, self->box, copy_if_rival, self);
  lb_auto_mark_visit (mark, seek_middle, self);
  lb_auto_mark_visit (mark, copy_own, self);
  if (!uses_network)
    return start_pass (self, job, error) ? g_steal_pointer (&self) : NULL;

  self->model = LB_MODEL (lb_operation_new ("auto", NULL));
  self->solver = LB_MODEL_GET_CLASS (self->model)
                     ->start (self->model, self->model, job, &self->problem, error);
  return self->solver != NULL ? g_steal_pointer (&self) : NULL;
}

void
lb_auto_slice_free (LbAutoSlice *self)
{
  if (self->solver != NULL)
    LB_MODEL_GET_CLASS (self->model)->free (self->solver);
  g_clear_object (&self->model);
  lb_auto_pass_clear (&self->pass);
  lb_auto_prompts_clear (&self->task.prompts);
  lb_problem_clear (&self->problem);
  g_free (self);
}

static void
draw (const LbAutoSlice *self, const LbTileMap *phi, LbTileMap *solid)
{
  for (int index = 0; index < phi->n_tiles; index++)
    if (phi->tiles[index] != NULL || phi->fill.value != solid->fill.value)
      {
        LbBox flat = lb_tile_map_tile_box (phi, index), part = self->box;
        float cells[LB_TILE_CELLS];

        /* The order of the pixels is the same in both. */
        *(self->mark->axis == 0 ? &part.y : &part.x) += flat.x;
        *(self->mark->axis == 0 ? &part.height : &part.width) = flat.width;
        *(self->mark->axis == 2 ? &part.y : &part.z) += flat.y;
        *(self->mark->axis == 2 ? &part.height : &part.depth) = flat.height;
        lb_tile_map_read (phi, flat, cells);
        lb_tile_map_write (solid, part, cells);
      }
}

gboolean
lb_auto_slice_advance (LbAutoSlice *self, LbTileMap *solid, gboolean *is_done, GError **error)
{
  if (self->solver == NULL)
    {
      if (lb_auto_pass_advance (&self->pass, G_MAXINT, error) == 0)
        return FALSE;
      if ((*is_done = self->pass.done))
        draw (self, self->pass.result.phi, solid);
      return TRUE;
    }

  LbModelClass *klass = LB_MODEL_GET_CLASS (self->model);
  if (!klass->advance (self->solver, G_MAXINT, error))
    return FALSE;
  if (!(*is_done = self->solver->done))
    return TRUE;

  g_autoptr (LbSnapshot) snapshot = lb_snapshot_new ();
  if (!klass->snapshot (self->solver, snapshot, error))
    return FALSE;
  draw (self, snapshot->phi, solid);
  return TRUE;
}
