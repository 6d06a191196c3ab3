#include "ops/auto/volume/sweep.h"

#include "network/memory-bank.h"
#include "ops/auto/volume/loft.h"

#define VIEW_SIZE 256
#define RECENT_SLICES 2
#define MOST_SLICES 24 /* each way */
/* A view is this many times as wide as the first outline, and has that room round later ones. */
#define FIRST_ZOOM 2.0F
#define LEAST_ZOOM 1.5F
#define LEAST_VIEW 48

/* Slices start this share of the radius apart. While outlines stay alike the stride grows. */
#define STRIDE_SHARE 0.28F
#define MOST_STRIDES 3
#define ALIKE 0.9
#define UNLIKE 0.8

/* The network's object score that suffices where the other reading agrees, where it differs, and
 * where it has ended. */
#define AGREEMENT 0.5
#define SCORE_IF_AGREED 0
#define SCORE_IF_DISPUTED 4
#define SCORE_IF_ALONE 5.5F
/* What narrows to this share of its widest slice and then widens by this much is the next object.
 */
#define NECK 0.6
#define WIDENING 1.3

/* The other reading's share of the outline. The network has the casting vote. */
#define OTHER_SHARE 0.49F

#define BYTES_PER_CELL 60

struct _LbAutoSweep
{
  const LbAutoMark *mark;
  const LbAutoContrast *contrast;
  LbNetwork *network;
  LbMemoryBank *bank;
  LbTileMap *solid;
  LbTileMap *swept; /* the network's own reading */
  LbAutoSection first;
  float view; /* the least side of one, in pixels of the finest axis */
  int least_stride;

  /* The rest is of the way in hand. */
  int way; /* 1, then -1, and 0 once done */
  LbAutoSection last;
  int stride, n_slices;
  double widest, narrowest; /* areas: the second is since the first */
};

/* A square on the slice at @place, with room round @outline, as far as the bounds have it. */
static LbAutoGrid
lay_view (const LbAutoSweep *self, LbBox outline, float zoom, int place, float *scale)
{
  const LbImage *image = self->contrast->image;
  int low[3], high[3], first[3], end[3], axis = self->mark->axis;
  float pitch[3], side = self->view;

  lb_auto_pixel_pitch (image, pitch);
  lb_auto_box_corners (outline, low, high);
  lb_auto_box_corners (self->mark->task->bounds, first, end);
  for (int a = 0; a < 3; a++)
    side = MAX (side, a != axis ? zoom * (float) (high[a] - low[a]) * pitch[a] : 0);
  for (int a = 0; a < 3; a++)
    {
      int span = MIN ((int) ceilf (side / pitch[a]), end[a] - first[a]);
      low[a] = CLAMP ((low[a] + high[a] - span) / 2, first[a], end[a] - span);
      high[a] = low[a] + span;
    }
  *scale = ceilf (side / VIEW_SIZE);
  return lb_auto_grid_new (image, lb_auto_box_slab (lb_auto_box (low, high), axis, place, 1),
                           (int) *scale);
}

static LbEncoding *
encode (const LbAutoSweep *self, const LbAutoGrid *grid, GError **error)
{
  int channels = self->contrast->image->info.channels, count = (int) lb_auto_grid_count (grid);
  int width = grid->size[self->mark->axis == 0 ? 1 : 0];
  if (!lb_memory_check ((double) count * BYTES_PER_CELL, error))
    return NULL;

  /* Channels take turns at red, green and blue, and the brightest shows. One alone is grey. */
  g_autofree float *rgb = g_new0 (float, 3 * (gsize) count);
  for (int c = 0; c < channels; c++)
    {
      g_auto (LbAutoField) channel = lb_auto_read_channel (self->contrast, c, grid);
      LB_AUTO_FOR_CELLS (&channel, cell)
      for (int plane = c % 3; plane < 3; plane += channels == 1 ? 1 : 3)
        rgb[3 * cell + plane] = MAX (rgb[3 * cell + plane], channel.values[cell]);
    }
  return lb_network_encode (self->network, &(LbNetworkView){ rgb, width, count / width, VIEW_SIZE },
                            lb_job_get_cancellable (self->mark->task->job), error);
}

static double
measure_area (const LbAutoSection *section, int axis)
{
  const float *pitch = section->depth.grid.pitch;

  return (double) lb_auto_field_area (&section->depth) * section->scale * section->scale * pitch[0]
         * pitch[1] * pitch[2] / pitch[axis];
}

/* Puts the outline on one slice half way between the two readings. */
static void
blend_slice (LbAutoSweep *self, int place)
{
  const LbImage *image = self->contrast->image;
  int axis = self->mark->axis;
  LbBox slice = lb_auto_box_slab (self->mark->task->bounds, axis, place, 1);
  LbBox ours = lb_auto_solid_bounds (self->swept, slice);
  if (lb_box_is_empty (ours))
    return;

  LbBox box = lb_box_union (ours, lb_auto_solid_bounds (self->solid, slice));
  int side = (int) ceilf (lb_auto_box_length (image, box, axis) / VIEW_SIZE);
  LbAutoGrid grid =
      lb_auto_grid_new (image, lb_auto_box_surround (image, box, 2 * side, slice), side);
  g_auto (LbAutoField) swept = lb_auto_solid_sample (self->swept, &grid);
  g_auto (LbAutoField) found = lb_auto_solid_sample (self->solid, &grid);
  g_auto (LbAutoField) depth = lb_auto_field_depth (&swept);

  if (lb_auto_field_common_area (&swept, &found) > 0)
    {
      g_auto (LbAutoField) other = lb_auto_field_depth (&found);
      LB_AUTO_FOR_CELLS (&depth, cell)
      depth.values[cell] += OTHER_SHARE * (other.values[cell] - depth.values[cell]);
    }

  lb_auto_solid_draw (self->solid, axis, &(LbAutoSection){ place, depth, (float) side });
}

static void
set_out (LbAutoSweep *self, int way)
{
  lb_auto_field_clear (&self->last.depth);
  lb_memory_bank_rewind (self->bank);
  self->way = way;
  self->last = self->first;
  self->last.depth = lb_auto_field_copy (&self->first.depth);
  self->stride = self->least_stride;
  self->n_slices = 0;
  self->widest = self->narrowest = measure_area (&self->first, self->mark->axis);
}

LbAutoSweep *
lb_auto_sweep_new (const LbAutoMark *mark, const LbAutoContrast *contrast, LbNetwork *network,
                   const LbTileMap *outline, LbTileMap *solid, GError **error)
{
  g_autoptr (LbAutoSweep) self = g_new (LbAutoSweep, 1);
  LbBox box = lb_auto_solid_bounds (outline, lb_auto_mark_get_slice (mark));
  float pitch[3];

  *self = (LbAutoSweep){
    mark,      contrast, network, NULL, solid, lb_auto_solid_new (solid->extent), { mark->place },
    LEAST_VIEW
  };
  if (lb_box_is_empty (box))
    return g_steal_pointer (&self);
  if ((self->bank = lb_memory_bank_new (network, RECENT_SLICES, error)) == NULL)
    return NULL;

  LbAutoGrid grid = lay_view (self, box, FIRST_ZOOM, mark->place, &self->first.scale);
  g_autoptr (LbEncoding) encoding = encode (self, &grid, error);
  if (encoding == NULL)
    return NULL;

  g_auto (LbAutoField) mask = lb_auto_solid_sample (outline, &grid);
  self->first.depth = lb_auto_field_depth (&mask);
  LB_AUTO_FOR_CELLS (&mask, cell)
  mask.values[cell] = mask.values[cell] > 0;
  if (!lb_memory_bank_add_mask (self->bank, encoding, mask.values,
                                lb_job_get_cancellable (mark->task->job), error))
    return NULL;

  lb_auto_pixel_pitch (contrast->image, pitch);
  for (int a = 0; a < 3; a++)
    self->view = MAX (self->view, a != mark->axis ? (grid.end[a] - grid.origin[a]) * pitch[a] : 0);
  double radius = sqrt (measure_area (&self->first, mark->axis) / G_PI);
  self->least_stride = MAX ((int) lround (STRIDE_SHARE * radius / pitch[mark->axis]), 1);
  lb_auto_solid_draw (self->swept, mark->axis, &self->first);
  blend_slice (self, mark->place);
  set_out (self, radius > 0 ? 1 : 0);
  return g_steal_pointer (&self);
}

void
lb_auto_sweep_free (LbAutoSweep *self)
{
  g_clear_pointer (&self->bank, lb_memory_bank_free);
  lb_tile_map_unref (self->swept);
  lb_auto_field_clear (&self->first.depth);
  lb_auto_field_clear (&self->last.depth);
  g_free (self);
}

/* Sets @shape to the network's outline on @grid, and @score to how sure it is that there is one. */
static gboolean
follow (LbAutoSweep *self, const LbAutoGrid *grid, LbAutoField *shape, float *score, GError **error)
{
  const LbAutoMark *mark = self->mark;
  int best;
  g_autoptr (LbEncoding) encoding = encode (self, grid, error);
  g_autofree LbPrediction *prediction =
      encoding ? lb_memory_bank_follow (self->bank, encoding, &best,
                                        lb_job_get_cancellable (mark->task->job), error)
               : NULL;
  if (prediction == NULL)
    return FALSE;

  LbNetworkView view = lb_encoding_get_view (encoding);
  *shape = lb_auto_field_new (grid, 0);
  *score = prediction->object_score;
  lb_prediction_stretch (prediction, best, shape->values, view.width, view.height);
  return TRUE;
}

static gboolean
is_believed (const LbAutoSweep *self, const LbAutoSection *next, float score)
{
  g_auto (LbAutoField) found = lb_auto_solid_sample (self->solid, &next->depth.grid);
  double area = measure_area (next, self->mark->axis);

  if (lb_auto_field_dice (&next->depth, &found) > AGREEMENT)
    return score > SCORE_IF_AGREED;
  if (area == 0 || (self->narrowest < NECK * self->widest && area > WIDENING * self->narrowest))
    return FALSE;
  return score > (lb_auto_field_area (&found) > 0 ? SCORE_IF_DISPUTED : SCORE_IF_ALONE);
}

/* Takes @next. */
static void
accept (LbAutoSweep *self, LbAutoSection *next, double likeness)
{
  double area = measure_area (next, self->mark->axis);

  lb_auto_solid_loft (self->swept, self->mark->axis, &self->last, next);
  for (int place = self->last.place; place != next->place; place += self->way)
    blend_slice (self, place + self->way);
  lb_auto_field_take (&self->last.depth, &next->depth);
  self->last.place = next->place;
  self->last.scale = next->scale;
  self->narrowest = area >= self->widest ? area : MIN (self->narrowest, area);
  self->widest = MAX (self->widest, area);
  if (likeness > ALIKE)
    self->stride = MIN (self->stride + self->least_stride, MOST_STRIDES * self->least_stride);
  else if (likeness < UNLIKE)
    self->stride = self->least_stride;
}

/* Sets @goes_on unless the object has ended this way. */
static gboolean
step (LbAutoSweep *self, gboolean *goes_on, GError **error)
{
  int axis = self->mark->axis, first[3], end[3];

  lb_auto_box_corners (self->mark->task->bounds, first, end);
  LbAutoSection next = { CLAMP (self->last.place + self->way * self->stride, first[axis],
                                end[axis] - 1) };
  if (next.place == self->last.place || self->n_slices++ == MOST_SLICES)
    return TRUE;

  LbAutoGrid grid = lay_view (self, lb_auto_field_bounds (&self->last.depth), LEAST_ZOOM,
                              next.place, &next.scale);
  g_auto (LbAutoField) shape = { 0 };
  float score;
  if (!follow (self, &grid, &shape, &score, error))
    return FALSE;

  g_auto (LbAutoField) last = lb_auto_field_move (&self->last.depth, axis, &grid, -1);
  lb_auto_field_keep_anchored (&shape, &last);
  next.depth = lb_auto_field_depth (&shape);
  *goes_on = is_believed (self, &next, score);
  if (*goes_on)
    accept (self, &next, lb_auto_field_dice (&shape, &last));
  lb_auto_field_clear (&next.depth);
  return TRUE;
}

gboolean
lb_auto_sweep_advance (LbAutoSweep *self, GError **error)
{
  gboolean goes_on = FALSE;

  if (self->way == 0)
    return TRUE;
  if (!step (self, &goes_on, error))
    return FALSE;
  if (!goes_on)
    set_out (self, self->way > 0 ? -1 : 0);
  return TRUE;
}

/* Nobody knows where the object will end; most take a few slices each way. */
double
lb_auto_sweep_get_progress (const LbAutoSweep *self)
{
  return ((self->way < 0) + self->n_slices / (self->n_slices + 4.0)) / 2;
}

gboolean
lb_auto_sweep_is_done (const LbAutoSweep *self)
{
  return self->way == 0;
}
