#include "ops/auto/volume/reading.h"

/* The overlap with the carried object from which this reading is taken. */
#define AGREEMENT 0.8
/* Leaks are its usual fault, so where it is the larger by this factor, it must overlap more. */
#define MOST_EXCESS 1.1
#define CLOSE_AGREEMENT 0.9
/* A plain object holds this share of the carried one, and that share of its surface has the same
 * tone inside and another outside. */
#define LEAST_HELD 0.8
#define LEAST_CLARITY 0.95

#define CONTRAST_MARGIN 0.1
#define MOST_CELLS 500000
#define BYTES_PER_CELL 32
#define BLUR 0.8
/* Tones are compared this many cells from the surface. */
#define OFFSET 2
#define CLEAR_DEVIATIONS 5
#define LEAST_CONTRAST 0.01

struct _LbAutoReading
{
  LbProblem problem;
  LbAutoTask task;
  LbAutoPass pass;
};

/* Strokes are numbered anew, since two objects may share a label. */
typedef struct
{
  LbTileMap *strokes;
  const LbTileMap *solid;
  const LbAutoDraft *drafts;
  guint count;
  LbLabel number;
} Numbering;

static void
copy_if_foreign (gpointer data, int x, int y, int z, LbLabel stroke)
{
  Numbering *numbering = data;

  for (guint i = 0; i < numbering->count; i++)
    if (numbering->drafts[i].label == stroke)
      return;
  lb_tile_map_set (numbering->strokes, x, y, z, (LbCell){ LB_LABEL_BACKGROUND });
}

static void
copy_if_inside (gpointer data, int x, int y, int z, LbLabel stroke)
{
  Numbering *numbering = data;

  if (lb_tile_map_get (numbering->solid, x, y, z).value > 0)
    lb_tile_map_set (numbering->strokes, x, y, z, (LbCell){ numbering->number });
}

/* One pass serves all the objects, so it sees the values that matter to any, and some beyond. */
static void
narrow_clipping (LbAutoClipping *clipping, int channel, const LbAutoDraft *drafts, guint count)
{
  double low = INFINITY, high = -INFINITY;

  for (guint i = 0; i < count; i++)
    {
      low = MIN (low, drafts[i].contrast->channels[channel].low);
      high = MAX (high, drafts[i].contrast->channels[channel].high);
    }
  clipping->low = MAX (clipping->low, low - CONTRAST_MARGIN * (high - low));
  clipping->high = MIN (clipping->high, high + CONTRAST_MARGIN * (high - low));
}

LbAutoReading *
lb_auto_reading_new (const LbAutoTask *task, const GArray *marks, const LbAutoDraft *drafts,
                     guint count, GError **error)
{
  g_autoptr (LbAutoReading) self = g_new0 (LbAutoReading, 1);
  LbImage *image = task->problem->image;
  Numbering numbering = { lb_tile_map_new_labels (image->info.extent), NULL, drafts, count };

  lb_auto_visit (task->problem->strokes, task->bounds, copy_if_foreign, &numbering);
  for (guint i = 0; i < count; i++)
    for (guint m = 0; drafts[i].solid != NULL && m < marks->len; m++)
      if (g_array_index (marks, LbAutoMark, m).label == drafts[i].label)
        {
          numbering.solid = drafts[i].solid;
          numbering.number = i + 1;
          lb_auto_mark_visit (&g_array_index (marks, LbAutoMark, m), copy_if_inside, &numbering);
        }

  self->problem = (LbProblem){ lb_image_ref (image), numbering.strokes };
  self->task = *task;
  self->task.problem = &self->problem;
  for (int c = 0; c < image->info.channels; c++)
    narrow_clipping (&self->task.clipping[c], c, drafts, count);
  /* Whichever reading is chosen is smoothed further and grown afterwards. */
  self->task.style = (LbAutoOutlineStyle){ .smooth = MIN (task->style.smooth, 1) };
  if (!lb_auto_prompts_init (&self->task.prompts, &self->problem, error))
    return NULL;
  lb_auto_pass_init (&self->pass, &self->task, NULL);
  return g_steal_pointer (&self);
}

void
lb_auto_reading_free (LbAutoReading *self)
{
  lb_auto_pass_clear (&self->pass);
  lb_auto_prompts_clear (&self->task.prompts);
  lb_problem_clear (&self->problem);
  g_free (self);
}

gboolean
lb_auto_reading_advance (LbAutoReading *self, gboolean *is_done, GError **error)
{
  gboolean has_worked = lb_auto_pass_advance (&self->pass, G_MAXINT, error) > 0;

  *is_done = self->pass.done;
  return has_worked;
}

typedef struct
{
  double sum, squares, count;
} Moments;

static void
add_moment (Moments *self, double value)
{
  self->sum += value;
  self->squares += value * value;
  self->count++;
}

/* The share of the faces of @shape's surface that part the object's tone from a clearly other. */
static double
measure_clarity (const LbAutoField *shape, const LbAutoField *tones)
{
  const LbAutoGrid *grid = &shape->grid;
  g_auto (LbAutoField) depth = lb_auto_field_depth (shape);
  float deepest = lb_auto_field_quantile (&depth, shape, 1);
  Moments core = { 0 };
  double clear = 0, faces = 1;

  LB_AUTO_FOR_CELLS (shape, cell)
  if (depth.values[cell] >= MIN (OFFSET, deepest))
    add_moment (&core, tones->values[cell]);
  double usual = core.sum / MAX (core.count, 1);
  double noise = sqrt (MAX (core.squares / MAX (core.count, 1) - usual * usual, 0));

  for (int axis = 0, stride = 1; axis < 3; stride *= grid->size[axis++])
    LB_AUTO_FOR_CELLS (shape, cell)
  for (int way = -1; way <= 1 && shape->values[cell] > 0; way += 2)
    {
      int beyond = cell / stride % grid->size[axis] + way * OFFSET;
      if (beyond < 0 || beyond >= grid->size[axis] || shape->values[cell + way * stride] > 0)
        continue;
      faces++;
      clear += fabs (tones->values[cell + way * OFFSET * stride] - usual)
               > CLEAR_DEVIATIONS * noise + LEAST_CONTRAST;
    }
  return clear / faces;
}

static gboolean
check_plain (const LbAutoMark *mark, const LbAutoContrast *contrast, const LbTileMap *solid,
             gboolean *is_plain, GError **error)
{
  const LbImage *image = contrast->image;
  LbBox box = lb_auto_solid_bounds (solid, mark->task->bounds);
  double margin = 3 * OFFSET + lb_auto_box_length (image, box, 2) / 20;
  LbAutoGrid grid = lb_auto_grid_fit (
      image, lb_auto_box_surround (image, box, margin, mark->task->bounds), MOST_CELLS);
  if (!lb_memory_check ((double) lb_auto_grid_count (&grid) * BYTES_PER_CELL, error))
    return FALSE;

  g_auto (LbAutoField) shape = lb_auto_solid_sample (solid, &grid);
  g_auto (LbAutoField) tones = lb_auto_read_tones (contrast, &grid);
  lb_auto_field_blur (&tones, BLUR);
  *is_plain = measure_clarity (&shape, &tones) > LEAST_CLARITY;
  return TRUE;
}

gboolean
lb_auto_reading_choose (const LbAutoReading *self, guint index, const LbAutoMark *mark,
                        const LbAutoContrast *contrast, LbTileMap **solid, gboolean *is_plain,
                        GError **error)
{
  g_autoptr (LbTileMap) own = lb_auto_solid_from_result (&self->pass.result, index + 1);
  LbAutoOverlap overlap = lb_auto_solids_overlap (*solid, own, self->task.bounds);

  *is_plain = FALSE;
  if (overlap.common > LEAST_HELD * overlap.first
      && !check_plain (mark, contrast, own, is_plain, error))
    return FALSE;
  if (*is_plain
      || lb_auto_overlap_dice (overlap)
             > (overlap.second > MOST_EXCESS * overlap.first ? CLOSE_AGREEMENT : AGREEMENT))
    {
      lb_tile_map_unref (*solid);
      *solid = g_steal_pointer (&own);
    }
  return TRUE;
}
