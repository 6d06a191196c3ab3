#include "ops/auto/volume/mend.h"

#include "ops/auto/volume/contrast.h"
#include "ops/auto/volume/cut.h"

#define REACH_IN_LENGTHS 2
#define LEAST_REACH 4
#define MOST_CELLS 120000
#define BYTES_PER_CELL 120
#define BLUR 0.5
#define EDGE_QUANTILE 0.8 /* of the slopes round the stroke */

/* The stroke pulls as far as it is long, and less far over edges. Where it lies deep in the error
 * it pulls further, so as to reach the outline. Past that, the labels hold. */
#define RADIUS_IN_DEPTHS 2
#define MOST_RADIUS_IN_LENGTHS 1.5F
#define MOST_RADII 1.6F /* past which nothing changes */
#define EDGE_CLIMB 2
#define HOLD 0.5F
#define LIKENESS_GAIN 0.45F
#define BLEND_SHARE 0.2F /* a stroke has none of the blends on an edge */
/* A stroke is painted about the middle of an error, which so ends this many times as deep. */
#define DEPTH_MULTIPLE 1.8F
/* One that takes from an object at under this share of its depth trims the rim. However long it is,
 * it pulls only this many times as far as it is deep. */
#define RIM_SHARE 0.7F
#define RIM_RADIUS_IN_DEPTHS 1.5F
/* A cell must lie this many times nearer to the stroke than to one that says otherwise. */
#define RIVAL_MULTIPLE 2.2F
#define MOST_AGAINST 2

/* The outline's tension is this share of the radius, or the stroke's depth if that is less. It may
 * make the lump this many times what the stroke pulls. */
#define STIFFNESS_SHARE 0.2F
#define MOST_SWELLING 2

typedef struct
{
  const LbAutoMark *mark;
  LbAutoResult *result;
  GHashTable *yielding; /* the labels that may lose pixels, and 0 where an object may gain */
  LbBox wrong;          /* round the pixels of the stroke that are to change */
} Mending;

static void
note_pixel (gpointer data, int x, int y, int z, LbLabel number)
{
  Mending *self = data;
  LbLabel label = lb_tile_map_get (self->result->labels, x, y, z).label;

  if (label != self->mark->label)
    {
      g_hash_table_add (self->yielding, GUINT_TO_POINTER (label));
      self->wrong = lb_box_union (self->wrong, (LbBox){ x, y, z, 1, 1, 1 });
    }
}

static gboolean
yields (const Mending *self, LbLabel label)
{
  return label != self->mark->label
         && (label == 0 || g_hash_table_contains (self->yielding, GUINT_TO_POINTER (label)));
}

/* What is known of the cells. */
typedef struct
{
  LbAutoField tones;
  LbAutoField open;   /* the shape that may change */
  LbAutoField stroke; /* the part of the stroke that lies in that */
  LbAutoField rivals; /* the strokes that say otherwise */
  LbAutoField depth;  /* in the open shape */
  LbLabel *labels;
  float stroke_depth, radius, edge;
} Cells;

static void
clear_cells (Cells *cells)
{
  lb_auto_field_clear (&cells->tones);
  lb_auto_field_clear (&cells->open);
  lb_auto_field_clear (&cells->stroke);
  lb_auto_field_clear (&cells->rivals);
  lb_auto_field_clear (&cells->depth);
  g_free (cells->labels);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Cells, clear_cells)

/* The shape of the part of @near on the middle slice of the stroke's wrong pixels. */
static LbAutoField
draw_slice (const Mending *self, const LbAutoGrid *grid, LbBox near)
{
  LbAutoField slice = lb_auto_field_new (grid, 0);
  int low[3], high[3], axis = self->mark->axis;

  lb_auto_box_corners (self->wrong, low, high);
  lb_auto_grid_cells (grid, lb_auto_box_slab (near, axis, (low[axis] + high[axis]) / 2, 1), low,
                      high);
  LbBox box = lb_auto_box (low, high);
  LB_AUTO_FOR_BOX (box, x, y, z)
    slice.values[lb_auto_grid_index (grid, x, y, z)] = 1;
  return slice;
}

static float
choose_radius (const LbAutoMark *mark, const Cells *cells, const LbAutoField *slice, float length)
{
  float radius =
      CLAMP (RADIUS_IN_DEPTHS * cells->stroke_depth, length, MOST_RADIUS_IN_LENGTHS * length)
      + 0.5F;
  if (mark->label != 0)
    return radius;

  /* Depths within each slice, as the user sees them. */
  LbAutoField apart = cells->open;
  apart.grid.pitch[mark->axis] = 1e3F;
  g_auto (LbAutoField) depth = lb_auto_field_depth (&apart);
  float own = lb_auto_field_quantile (&depth, &cells->stroke, 1) + 0.5F;
  gboolean is_on_rim = own < RIM_SHARE * (lb_auto_field_quantile (&depth, slice, 1) + 0.5F);
  return is_on_rim ? MIN (radius, RIM_RADIUS_IN_DEPTHS * own) : radius;
}

static void
read_cells (const Mending *self, const LbAutoGrid *grid, LbBox near, float length, Cells *cells)
{
  const LbAutoMark *mark = self->mark;
  LbAutoContrast contrast;

  lb_auto_contrast_init (&contrast, mark, FALSE);
  cells->tones = lb_auto_read_tones (&contrast, grid);
  lb_auto_field_blur (&cells->tones, BLUR);
  cells->labels = lb_auto_grid_sample (grid, self->result->labels);
  cells->open = lb_auto_field_new (grid, 0);
  cells->stroke = lb_auto_mark_draw (mark, grid);
  cells->rivals = lb_auto_draw_strokes (mark->task->problem->strokes,
                                        mark->label != 0 ? mark->label : LB_LABEL_BACKGROUND, grid);
  LB_AUTO_FOR_CELLS (&cells->open, cell)
  {
    cells->open.values[cell] = yields (self, cells->labels[cell]) ? 1 : -1;
    cells->stroke.values[cell] *= cells->open.values[cell];
    cells->rivals.values[cell] *= -1;
  }
  cells->depth = lb_auto_field_depth (&cells->open);
  cells->stroke_depth = lb_auto_field_quantile (&cells->depth, &cells->stroke, 1) + 0.5F;
  g_auto (LbAutoField) slice = draw_slice (self, grid, near);
  g_auto (LbAutoField) slope = lb_auto_field_slope (&cells->tones, mark->axis);
  cells->edge = lb_auto_field_quantile (&slope, &slice, EDGE_QUANTILE) + 1e-3F;
  cells->radius = choose_radius (mark, cells, &slice, length);
}

static LbAutoField
sum_forces (const Mending *self, const Cells *cells)
{
  float radius = cells->radius, climb = EDGE_CLIMB / cells->edge;
  g_auto (LbAutoField) distance = lb_auto_geodesic (&cells->stroke, &cells->tones, climb);
  g_auto (LbAutoField) rival_distance = lb_auto_geodesic (&cells->rivals, &cells->tones, climb);
  g_auto (LbAutoField) nearness = lb_auto_field_depth (&cells->stroke);
  g_auto (LbAutoField) around = lb_auto_field_copy (&cells->open);
  LbAutoField force = lb_auto_field_new (&cells->open.grid, 0);
  LbAutoLikeness likeness;

  LB_AUTO_FOR_CELLS (&around, cell)
  if (nearness.values[cell] > 0 || nearness.values[cell] < -MOST_RADII * radius)
    around.values[cell] = -1;
  lb_auto_likeness_init (&likeness, &cells->tones, &cells->stroke, &around, BLEND_SHARE);

  LB_AUTO_FOR_CELLS (&force, cell)
  {
    float far = distance.values[cell] / radius;
    float rivalry = 2 * (RIVAL_MULTIPLE * far - rival_distance.values[cell] / radius);
    float excess = 2 * (cells->depth.values[cell] + 0.5F - DEPTH_MULTIPLE * cells->stroke_depth)
                   / (cells->stroke_depth + 1);

    if (cells->labels[cell] == self->mark->label || cells->stroke.values[cell] > 0)
      force.values[cell] = LB_AUTO_BINDING;
    else if (around.values[cell] < 0 || cells->rivals.values[cell] > 0)
      force.values[cell] = -LB_AUTO_BINDING;
    else
      force.values[cell] = MAX (1 - far, -HOLD) - CLAMP (rivalry, 0, MOST_AGAINST)
                           - CLAMP (excess, 0, MOST_AGAINST)
                           + LIKENESS_GAIN * CLAMP (2 - far / 1.5F, 0, 1)
                                 * lb_auto_likeness_of (&likeness, cells->tones.values[cell]);
  }
  return force;
}

/* The lump that hangs together with the stroke. It overlaps the cells beside it that were right
 * already, so that no sliver stays between them. */
static LbAutoField
find_lump (const Mending *self, const Cells *cells)
{
  g_auto (LbAutoField) force = sum_forces (self, cells);
  g_auto (LbAutoField) lump = { 0 };
  int pulled = lb_auto_field_common_area (&force, &cells->open);

  /* Tension rounds the lump off, and takes a lobe up to its neck. It must not take the object. */
  for (LbAutoOutlineCost cost = { MIN (STIFFNESS_SHARE * cells->radius, cells->stroke_depth),
                                  cells->edge };
       lump.count == 0
       || (lb_auto_field_area (&lump) > MOST_SWELLING * pulled && cost.stiffness > 0.1F);
       cost.stiffness /= 3)
    {
      lb_auto_field_clear (&lump);
      lump = lb_auto_cut (&force, &cells->tones, cost);
      LB_AUTO_FOR_CELLS (&lump, cell)
      lump.values[cell] = MIN (lump.values[cell], cells->open.values[cell]);
      lb_auto_field_keep_anchored (&lump, &cells->stroke);
    }

  LbAutoField joined = lb_auto_field_copy (&lump);
  LB_AUTO_FOR_CELLS (&lump, cell)
  {
    int neighbours[6], at[3];
    int count =
        lump.values[cell] > 0 ? lb_auto_grid_neighbours (&lump.grid, cell, neighbours, at) : 0;

    for (int i = 0; i < count; i++)
      if (cells->labels[neighbours[i]] == self->mark->label)
        joined.values[neighbours[i]] = 1;
  }
  return joined;
}

static void
write_lump (const Mending *self, const LbAutoField *lump)
{
  LbBox box = lb_auto_field_bounds (lump);
  LbLabel label = self->mark->label;

  LB_AUTO_FOR_BOX (box, x, y, z)
    if (lb_auto_field_at (lump, x, y, z) > 0
        && yields (self, lb_tile_map_get (self->result->labels, x, y, z).label))
      lb_auto_result_set (self->result, x, y, z, label);
}

gboolean
lb_auto_mend (const LbAutoMark *mark, LbAutoResult *result, GError **error)
{
  const LbImage *image = mark->task->problem->image;
  g_autoptr (GHashTable) yielding = g_hash_table_new (NULL, NULL);
  Mending self = { mark, result, yielding };

  lb_auto_mark_visit (mark, note_pixel, &self);
  if (lb_box_is_empty (self.wrong))
    return TRUE;

  float length = lb_auto_box_length (image, self.wrong, mark->axis);
  LbBox box = lb_auto_box_surround (image, self.wrong, REACH_IN_LENGTHS * length + LEAST_REACH,
                                    mark->task->bounds);
  int side = 1;
  LbAutoGrid grid = lb_auto_grid_coarsen (image, box, MOST_CELLS, &side);
  if (!lb_memory_check ((double) lb_auto_grid_count (&grid) * BYTES_PER_CELL, error))
    return FALSE;

  g_auto (Cells) cells = { 0 };
  read_cells (&self, &grid, lb_auto_box_surround (image, mark->box, length + 3, box),
              length / (float) side, &cells);

  g_auto (LbAutoField) lump = find_lump (&self, &cells);
  write_lump (&self, &lump);
  return TRUE;
}
