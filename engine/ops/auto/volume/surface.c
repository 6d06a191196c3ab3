#include "ops/auto/volume/surface.h"

#include "core/parallel.h"
#include "core/vectors.h"
#include "ops/auto/raster.h"
#include "ops/auto/volume/edges.h"

#include "auto-types.h"

/* Pixels are settled in bricks that stay in the cache. A step's pull falls off so fast with
 * distance that a thin margin hides the seams. */
#define BRICK_SIDE 32
#define BRICK_DEPTH 16
#define MARGIN 2
#define MOST_SIDE (BRICK_SIDE + 2 * MARGIN)
/* Beyond this score, pixels have no say. */
#define SURE 0.9F

#define FIRM_SCORE 0.4F
#define STEPS 2
/* How much a clear edge counts beside a sure score. */
#define EDGE_GAIN 10
/* The blur of the shape, in cells, and the share of it that is left out to keep detail. */
#define BLUR 0.8
#define DETAIL 0.5F
#define NOISE_REACH 12

typedef struct
{
  const LbAutoTarget *target;
  LbAutoField scores; /* from -1 to 1 */
  const LbAutoEdge *edges;
  LbTileMap *solid;
  LbBox box;     /* of pixels */
  LbBox columns; /* the tiles and the layers of bricks that hold them */
} Surface;

/* By the slopes round the stroke, most of which are noise alone. */
static float
measure_noise (const LbAutoTarget *target)
{
  const LbAutoMark *mark = target->mark;
  const LbImage *image = target->contrast->image;
  LbBox middle = { mark->box.x + mark->box.width / 2,
                   mark->box.y + mark->box.height / 2,
                   mark->box.z + mark->box.depth / 2,
                   1,
                   1,
                   1 };
  LbBox near = lb_auto_box_surround (image, middle, NOISE_REACH, mark->task->bounds);
  LbAutoGrid grid =
      lb_auto_grid_new (image, lb_auto_box_slab (near, mark->axis, mark->place, 1), 1);

  grid.pitch[0] = grid.pitch[1] = grid.pitch[2] = 1;
  g_auto (LbAutoField) tones = lb_auto_read_tones (target->contrast, &grid);
  g_auto (LbAutoField) slope = lb_auto_field_slope (&tones, mark->axis);
  g_auto (LbAutoField) all = lb_auto_field_new (&grid, 1);
  /* The median slope of Gaussian noise in a plane is 0.83 of its deviation. */
  return lb_auto_square (lb_auto_field_quantile (&slope, &all, 0.5) / 0.83F);
}

static inline float
saturate (float value)
{
  float v = MAX (MIN (value, 3), -3);

  return AUTO_SATURATE (v);
}

/* Where a pixel lies among the cells along one axis. */
typedef struct
{
  int before, after, nearest;
  float part;
} Between;

static Between
place_pixel (const LbAutoGrid *grid, int axis, int pixel)
{
  float place = ((float) (pixel - grid->origin[axis]) + 0.5F) / (float) grid->factor[axis] - 0.5F;
  int last = grid->size[axis] - 1, before = (int) CLAMP (place, 0, last);

  return (Between){ before, MIN (before + 1, last),
                    (pixel - grid->origin[axis]) / grid->factor[axis],
                    CLAMP (place - (float) before, 0, 1) };
}

/* Turns a row of tones into the forces on its pixels, and sets their scores. */
static void
find_forces (const Surface *self, const Between *columns, int count, Between y, Between z,
             float *restrict row, float *restrict fine_scores)
{
  const LbAutoGrid *grid = &self->scores.grid;
  int first = columns[0].before, n_cells = columns[count - 1].after + 1 - first;
  const float *scores = self->scores.values + first;
  const float *a = scores + lb_auto_grid_index (grid, 0, y.before, z.before),
              *b = scores + lb_auto_grid_index (grid, 0, y.after, z.before),
              *c = scores + lb_auto_grid_index (grid, 0, y.before, z.after),
              *d = scores + lb_auto_grid_index (grid, 0, y.after, z.after);
  const LbAutoEdge *edges = self->edges + lb_auto_grid_index (grid, 0, y.nearest, z.nearest);
  float line[MOST_SIDE + 2];

  for (int i = 0; i < n_cells; i++)
    line[i] =
        (1 - z.part) * (a[i] + y.part * (b[i] - a[i])) + z.part * (c[i] + y.part * (d[i] - c[i]));
  for (int x = 0; x < count; x++)
    {
      float before = line[columns[x].before - first];
      float score = before + columns[x].part * (line[columns[x].after - first] - before);
      float force = score;

      if (fabsf (score) < SURE)
        force += MIN (4 * (SURE - fabsf (score)), 1) * EDGE_GAIN
                 * lb_auto_edge_side (&edges[columns[x].nearest], row[x]);
      row[x] = force;
      fine_scores[x] = score;
    }
}

/* The mean of each value and its two neighbours along an axis. The border repeats. */
LB_VECTORIZED static void
average_along (const LbAutoGrid *grid, int axis, const float *restrict from, float *restrict to)
{
  int stride = axis == 0 ? 1 : axis == 1 ? grid->size[0] : grid->size[0] * grid->size[1];
  int span = stride * grid->size[axis], count = (int) lb_auto_grid_count (grid);
  int inward = grid->size[axis] > 1 ? stride : 0;
  float side = 1 / (lb_auto_square (grid->pitch[axis]) + 2), own = 1 - 2 * side;

  for (int i = stride; i < count - stride; i++)
    to[i] = own * from[i] + side * (from[i - stride] + from[i + stride]);
  for (int start = 0; start < count; start += span)
    for (int i = start, j = start + span - stride; i < start + stride; i++, j++)
      {
        to[i] = from[i] + side * (from[i + inward] - from[i]);
        to[j] = from[j] + side * (from[j - inward] - from[j]);
      }
}

enum
{
  FIRM,
  LOOSE,
  HELD, /* it was loose, and hangs on a firm pixel of its side */
};

/* Removes the specks and pinholes: the patches of loose pixels that touch neither a firm pixel of
 * their side nor the border, beyond which they may. */
static void
remove_islands (LbAutoField *phi, guint8 *states)
{
  g_autofree int *queue = g_new (int, phi->count);
  const guint8 *end = states + phi->count;
  int count = 0, most = 0, neighbours[6], at[3];

  for (int axis = 0; axis < 3; axis++)
    most += MIN (phi->grid.size[axis] - 1, 2);
  for (guint8 *state = states; (state = memchr (state, LOOSE, end - state)) != NULL; state++)
    {
      int pixel = (int) (state - states),
          n = lb_auto_grid_neighbours (&phi->grid, pixel, neighbours, at);
      gboolean is_held = n < most;

      for (int i = 0; i < n && !is_held; i++)
        is_held = states[neighbours[i]] != LOOSE
                  && (phi->values[neighbours[i]] > 0) == (phi->values[pixel] > 0);
      if (is_held)
        states[queue[count++] = pixel] = HELD;
    }
  if (memchr (states, LOOSE, phi->count) == NULL)
    return;

  for (int next = 0; next < count; next++)
    for (int i = lb_auto_grid_neighbours (&phi->grid, queue[next], neighbours, at); i-- > 0;)
      if (states[neighbours[i]] == LOOSE
          && (phi->values[neighbours[i]] > 0) == (phi->values[queue[next]] > 0))
        states[queue[count++] = neighbours[i]] = HELD;
  for (guint8 *state = states; (state = memchr (state, LOOSE, end - state)) != NULL; state++)
    phi->values[state - states] = phi->values[state - states] > 0 ? LB_AUTO_OUTSIDE : 1;
}

/* Returns phi on the pixels of @grid. */
LB_VECTORIZED static LbAutoField
evolve (const Surface *self, const LbAutoGrid *grid)
{
  g_auto (LbAutoField) forces = lb_auto_read_tones (self->target->contrast, grid);
  const LbAutoGrid *cells = &self->scores.grid;
  g_autofree float *scores = g_new (float, forces.count);
  Between columns[MOST_SIDE], rows[MOST_SIDE];

  for (int x = 0; x < grid->size[0]; x++)
    columns[x] = place_pixel (cells, 0, grid->origin[0] + x);
  for (int y = 0; y < grid->size[1]; y++)
    rows[y] = place_pixel (cells, 1, grid->origin[1] + y);
  for (int z = 0; z < grid->size[2]; z++)
    for (int y = 0; y < grid->size[1]; y++)
      find_forces (self, columns, grid->size[0], rows[y],
                   place_pixel (cells, 2, grid->origin[2] + z),
                   forces.values + lb_auto_grid_index (grid, 0, y, z),
                   scores + lb_auto_grid_index (grid, 0, y, z));

  LbAutoField phi = { *grid, forces.count, g_new (float, forces.count) };
  g_autofree float *mean = g_new (float, forces.count);
  LB_AUTO_FOR_CELLS (&phi, i)
  phi.values[i] = saturate (forces.values[i]);
  for (int step = 0; step < STEPS && self->target->mark->task->style.smooth > 0; step++)
    {
      average_along (grid, 0, phi.values, mean);
      average_along (grid, 1, mean, phi.values);
      average_along (grid, 2, phi.values, mean);
      LB_AUTO_FOR_CELLS (&phi, i)
      phi.values[i] = saturate (AUTO_COHESION * mean[i] + forces.values[i]);
    }

  /* A pixel is firm on the side that its score gives. Within a cell that takes more than a hint. */
  g_autofree guint8 *states = g_new (guint8, phi.count);
  float least = lb_auto_grid_is_coarse (cells) ? FIRM_SCORE : 0;
  LB_AUTO_FOR_CELLS (&phi, i)
  states[i] = (phi.values[i] > 0 ? scores[i] : -scores[i]) >= least ? FIRM : LOOSE;
  remove_islands (&phi, states);
  return phi;
}

/* The box of the pixels in @brick that the surface may pass near. The others have their cell's
 * side. */
static LbBox
find_front (const Surface *self, LbBox brick, gboolean *has_inside)
{
  const LbAutoGrid *grid = &self->scores.grid;
  LbBox front = { 0 };
  int low[3], high[3];

  lb_auto_grid_cells (grid, brick, low, high);
  LbBox cells = lb_box_grow (lb_auto_box (low, high), 1, lb_auto_grid_extent (grid));
  LB_AUTO_FOR_BOX (cells, u, v, w)
    {
      float score = self->scores.values[lb_auto_grid_index (grid, u, v, w)];

      *has_inside |= score > 0;
      if (fabsf (score) < SURE)
        front = lb_box_union (front, (LbBox){ u, v, w, 1, 1, 1 });
    }
  if (lb_box_is_empty (front))
    return front;
  lb_auto_box_corners (front, low, high);
  return lb_box_intersect (lb_auto_grid_pixels (grid, low, high), brick);
}

static void
settle_brick (const Surface *self, LbBox brick)
{
  const LbAutoGrid *cells = &self->scores.grid;
  gboolean has_inside = FALSE;
  LbBox front = find_front (self, brick, &has_inside);
  if (!has_inside && lb_box_is_empty (front))
    return;

  g_auto (LbAutoField) phi = { 0 };
  if (!lb_box_is_empty (front))
    {
      LbBox padded = lb_box_intersect (lb_box_grow (front, MARGIN, self->solid->extent), self->box);
      LbAutoGrid grid = lb_auto_grid_new (self->target->contrast->image, padded, 1);
      phi = evolve (self, &grid);
    }

  float slice[BRICK_SIDE * BRICK_SIDE];
  int columns[BRICK_SIDE];
  for (int x = 0; x < brick.width; x++)
    columns[x] = (brick.x + x - cells->origin[0]) / cells->factor[0];
  for (int z = brick.z; z < brick.z + brick.depth; z++)
    {
      for (int y = brick.y; y < brick.y + brick.height; y++)
        {
          const float *scores =
              self->scores.values + lb_auto_grid_locate (cells, cells->origin[0], y, z);
          float *row = slice + (y - brick.y) * brick.width;
          gboolean is_crossed = phi.count > 0 && y >= front.y && y < front.y + front.height
                                && z >= front.z && z < front.z + front.depth;
          int from = is_crossed ? front.x - brick.x : 0, to = is_crossed ? from + front.width : 0;

          for (int x = 0; x < from; x++)
            row[x] = scores[columns[x]] > 0 ? 1 : LB_AUTO_OUTSIDE;
          for (int x = to; x < brick.width; x++)
            row[x] = scores[columns[x]] > 0 ? 1 : LB_AUTO_OUTSIDE;

          const float *fine =
              is_crossed ? phi.values + lb_auto_grid_locate (&phi.grid, front.x, y, z) : NULL;
          for (int x = from; x < to; x++)
            row[x] = MAX (MIN (fine[x - from] / SURE, 1), LB_AUTO_OUTSIDE);
        }
      lb_tile_map_write (self->solid, lb_auto_box_slab (brick, 2, z, 1), slice);
    }
}

/* Threads may not share a tile, so each takes a tile's width of bricks. */
static void
settle_columns (gpointer data, gsize begin, gsize end)
{
  const Surface *self = data;
  LbBox all = self->columns;

  for (int i = (int) begin; i < (int) end && lb_job_check (self->target->mark->task->job, NULL);
       i++)
    for (int y = 0; y < LB_TILE_SIDE; y += BRICK_SIDE)
      for (int x = 0; x < LB_TILE_SIDE; x += BRICK_SIDE)
        {
          LbBox brick = { (all.x + i % all.width) * LB_TILE_SIDE + x,
                          (all.y + i / all.width % all.height) * LB_TILE_SIDE + y,
                          all.z + i / all.width / all.height * BRICK_DEPTH,
                          BRICK_SIDE,
                          BRICK_SIDE,
                          BRICK_DEPTH };

          brick = lb_box_intersect (brick, self->box);
          if (!lb_box_is_empty (brick))
            settle_brick (self, brick);
        }
}

LbTileMap *
lb_auto_settle_surface (const LbAutoTarget *target, const LbAutoField *shape,
                        const LbAutoField *tones, gboolean keeps_detail, GError **error)
{
  g_autoptr (LbTileMap) solid = lb_auto_solid_new (target->taken->extent);
  g_auto (LbAutoField) scores = lb_auto_field_copy (shape);

  lb_auto_field_blur (&scores, BLUR);
  for (int cell = 0; keeps_detail && cell < scores.count; cell++)
    scores.values[cell] += DETAIL * (shape->values[cell] - scores.values[cell]);

  g_autofree LbAutoEdge *edges = lb_auto_find_edges (&scores, tones, measure_noise (target));
  Surface self = { target, scores, edges, solid, lb_auto_grid_box (&shape->grid) };

  self.columns = lb_auto_tiles_of (self.box);
  self.columns.depth = LB_CEIL_DIV (self.box.depth, BRICK_DEPTH);
  lb_parallel_for (lb_extent_count (lb_box_extent (self.columns)), 1, settle_columns, &self);
  return lb_job_check (target->mark->task->job, error) ? g_steal_pointer (&solid) : NULL;
}
