/* Several 2D steps in one pass over memory. A group keeps a tile and its halo in registers, a patch
 * of 4×PATCH_HEIGHT pixels to a thread, and only the patches' rims go through local memory. Each
 * step spoils two more pixels of the halo.
 *
 * The including program defines PATCH_HEIGHT and PATCHES_DOWN. */
#include "drlse/formulas.h"
#include "drlse/schedule.h"

#define THREADS (DRLSE_PATCHES_ACROSS * PATCHES_DOWN)
/* The region's own top and bottom have no reader, and leaving them out keeps within 48 KiB. */
#define INNER_ROWS (THREADS - DRLSE_PATCHES_ACROSS)

#ifdef ON_CUDA
/* Two groups to a multiprocessor, so that one computes while the other waits for memory. */
#undef GROUP_SIZE
#define GROUP_SIZE(threads) __launch_bounds__ (threads, 2)
#endif

#define EACH_ROW(j)                                                                                \
  UNROLL                                                                                           \
  for (int j = 0; j < PATCH_HEIGHT; j++)

typedef struct __attribute__ ((aligned (4 * PATCH_HEIGHT)))
{
  float at[PATCH_HEIGHT];
} Column;

typedef struct
{
  float at[PATCH_HEIGHT][4];
} Patch;

/* A vector field. Of x only the left and right rims are shared, and of y the top and bottom. */
typedef struct
{
  Patch x, y;
} Flow;

typedef struct
{
  Row rows[2 * INNER_ROWS];    /* bottoms, then tops */
  Column columns[2 * THREADS]; /* lefts, then rights */
} Rims;

/* The pixels around a patch. */
typedef struct
{
  Row above, below;
  Column left, right;
} Surround;

typedef struct
{
  int x, y;
  int columns, rows;             /* that lie in the image; may exceed the patch, or be negative */
  int above, below, left, right; /* where in Rims; at the image's border, the patch's own rim */
} Place;

#define ABOVE(patch, around, j, i) (j > 0 ? (patch).at[max (j - 1, 0)][i] : (around).above.at[i])
#define LEFT_OF(patch, around, j, i) (i > 0 ? (patch).at[j][max (i - 1, 0)] : (around).left.at[j])
#define RIGHT_OF(patch, around, j, i) (i < 3 ? (patch).at[j][min (i + 1, 3)] : (around).right.at[j])
#define BELOW(patch, around, j, i)                                                                 \
  (j < PATCH_HEIGHT - 1 ? (patch).at[min (j + 1, PATCH_HEIGHT - 1)][i] : (around).below.at[i])

INLINE Place
find_place (DrlseLayout layout, Tile tile)
{
  int across = THREAD % DRLSE_PATCHES_ACROSS, down = THREAD / DRLSE_PATCHES_ACROSS;
  Place place;
  place.x = tile.first_x - layout.halo + 4 * across;
  place.y = tile.first_y - layout.halo + PATCH_HEIGHT * down;
  place.columns = place.x < 0 ? 0 : layout.width - place.x;
  place.rows = place.y < 0 ? 0 : layout.height - place.y;

  int own_top = INNER_ROWS + THREAD - DRLSE_PATCHES_ACROSS;
  place.above = down == 0 ? THREAD : place.y == 0 ? own_top : THREAD - DRLSE_PATCHES_ACROSS;
  place.below = down == PATCHES_DOWN - 1     ? own_top
                : place.rows <= PATCH_HEIGHT ? THREAD
                                             : INNER_ROWS + THREAD;
  place.left = across == 0 || place.x == 0 ? THREAD : THREADS + THREAD - 1;
  place.right =
      across == DRLSE_PATCHES_ACROSS - 1 || place.columns <= 4 ? THREADS + THREAD : THREAD + 1;
  return place;
}

/* Where the image ends within a patch, every field repeats its last pixel. */
INLINE void
repeat_border (Patch *across, Patch *down, Place place)
{
  EACH_ROW (j)
  EACH_COLUMN (i)
  if (i > 0 && i >= place.columns)
    across->at[j][i] = across->at[j][max (i - 1, 0)];
  EACH_ROW (j)
  EACH_COLUMN (i)
  if (j > 0 && j >= place.rows)
    down->at[j][i] = down->at[max (j - 1, 0)][i];
}

INLINE void
share_rims (LOCAL_POINTER Rims *rims, const Patch *across, const Patch *down)
{
  Row top, bottom;
  Column left, right;
  EACH_COLUMN (i)
  {
    top.at[i] = down->at[0][i];
    bottom.at[i] = down->at[PATCH_HEIGHT - 1][i];
  }
  EACH_ROW (j)
  {
    left.at[j] = across->at[j][0];
    right.at[j] = across->at[j][3];
  }
  if (THREAD < INNER_ROWS)
    rims->rows[THREAD] = bottom;
  if (THREAD >= DRLSE_PATCHES_ACROSS)
    rims->rows[INNER_ROWS + THREAD - DRLSE_PATCHES_ACROSS] = top;
  rims->columns[THREAD] = left;
  rims->columns[THREADS + THREAD] = right;
}

INLINE Surround
look_around (LOCAL_POINTER const Rims *rims, Place place)
{
  Surround around = { rims->rows[place.above], rims->rows[place.below], rims->columns[place.left],
                      rims->columns[place.right] };
  return around;
}

/* The first half of a step: all that needs only phi's neighbours. */
INLINE void
find_slopes (const Patch *phi, Surround around, DrlseForces forces, Patch *next, Flow *flux,
             Flow *normal)
{
  EACH_ROW (j)
  EACH_COLUMN (i)
  {
    float left = LEFT_OF (*phi, around, j, i), right = RIGHT_OF (*phi, around, j, i);
    float above = ABOVE (*phi, around, j, i), below = BELOW (*phi, around, j, i);
    float dx = right - left, dy = below - above;
    float q = steepness_2d (dx, dy), per_length = real_rsqrt (q), rate = well (q, per_length);
    flux->x.at[j][i] = rounded_product (rate, dx);
    flux->y.at[j][i] = rounded_product (rate, dy);
    normal->x.at[j][i] = rounded_product (per_length, dx);
    normal->y.at[j][i] = rounded_product (per_length, dy);
    next->at[j][i] = diffuse (phi->at[j][i], (left + right) + (above + below), 4.0f, forces);
  }
}

#define DIVERGENCE(flow, around, j, i)                                                             \
  ((RIGHT_OF ((flow).x, around, j, i) - LEFT_OF ((flow).x, around, j, i))                          \
   + (BELOW ((flow).y, around, j, i) - ABOVE ((flow).y, around, j, i)))

INLINE int
meets_contour (const Patch *phi, DrlseForces forces)
{
  float nearest = forces.epsilon;
  EACH_ROW (j)
  EACH_COLUMN (i)
  nearest = fminf (nearest, fabsf (phi->at[j][i]));
  return nearest < forces.epsilon;
}

/* The edge map is read only here, so the plateaus never fetch it. */
INLINE void
move_contour (Patch *next, const Patch *phi, const Flow *normal, Surround around,
              GLOBAL const float *edges, Place place, DrlsePass pass)
{
  int pitch = pass.layout.pitch;
  GLOBAL const float *line = edges + row_start (pass.layout, place.y, 0) + place.x;
  Row above = ROW_AT (place.y > 0 ? line - pitch : line);
  Row edge = ROW_AT (line);
  EACH_ROW (j)
  {
    float before = line[-1], after = line[4];
    line += j + 1 < place.rows ? pitch : 0;
    Row below = ROW_AT (line);
    EACH_COLUMN (i)
    {
      float dx = AFTER (edge, i, after) - BEFORE (edge, i, before);
      float pull =
          mul_add (dx, normal->x.at[j][i], (below.at[i] - above.at[i]) * normal->y.at[j][i]);
      next->at[j][i] = add_contour (next->at[j][i], phi->at[j][i], edge.at[i], pull,
                                    DIVERGENCE (*normal, around, j, i), pass.forces);
    }
    above = edge;
    edge = below;
  }
}

/* A patch outside the image reads the nearest one, and is ignored. */
INLINE Patch
load_patch (GLOBAL const float *field, Place place, DrlseLayout layout)
{
  Patch patch;
  int x = clampi (place.x, 0, (layout.width - 1) & ~3), y = clampi (place.y, 0, layout.height - 1);
  GLOBAL const float *line = field + row_start (layout, y, 0) + x;
  EACH_ROW (j)
  {
    Row row = ROW_AT (line);
    line += j + 1 < place.rows ? layout.pitch : 0;
    EACH_COLUMN (i)
    patch.at[j][i] = row.at[i];
  }
  return patch;
}

INLINE void
store_patch (GLOBAL float *field, const Patch *patch, Place place, DrlseLayout layout)
{
  GLOBAL float *line = field + row_start (layout, place.y, 0) + place.x;
  EACH_ROW (j)
  {
    Row row;
    EACH_COLUMN (i)
    row.at[i] = patch->at[j][i];
    if (j < place.rows)
      *(GLOBAL Row *) (line + j * layout.pitch) = row;
  }
}

INLINE int
has_moved (const Patch *phi, Patch old, Place place, DrlsePass pass)
{
  int moved = 0;
  EACH_ROW (j)
  EACH_COLUMN (i)
  moved |= (i < place.columns) & (j < place.rows)
           & (fabsf (phi->at[j][i] - old.at[j][i]) > tolerance_at (phi->at[j][i], pass));
  return moved;
}

GROUP_KERNEL (drlse_plane, DrlsePass, THREADS, IN (float, source), OUT (float, target),
              IN (float, edges), OUT (int, schedule), OUT (int, touched))
{
  LOCAL Rims phi_rims, flux_rims, normal_rims;
  LOCAL int moved;
  int slot = GROUP_ID (x, 0), count = count_live_tiles (p, schedule);
  Tile tile = live_tile (p, schedule, slot);
  if (slot == 0 && THREAD == 0)
    begin_pass (p, schedule);

  while (slot < count)
    {
      Place place = find_place (p.layout, tile);
      Patch phi = load_patch (source, place, p.layout);
      int steps = must_evolve (p, schedule, tile) ? p.steps : 0;
      int is_inside = place.columns > 0 && place.rows > 0;
      int is_cut = is_inside && (place.columns < 4 || place.rows < PATCH_HEIGHT);
      if (THREAD == 0)
        moved = 0;

      for (int reach = 2 * steps - 1; reach > 0; reach -= 2)
        {
          int matters = is_inside && place.y + PATCH_HEIGHT > tile.first_y - reach
                        && place.y < tile.end_y + reach;
          Patch next;
          Flow flux, normal;
          if (is_cut)
            repeat_border (&phi, &phi, place);
          share_rims (&phi_rims, &phi, &phi);
          BARRIER ();
          if (matters)
            {
              find_slopes (&phi, look_around (&phi_rims, place), p.forces, &next, &flux, &normal);
              if (is_cut)
                {
                  repeat_border (&flux.x, &flux.y, place);
                  repeat_border (&normal.x, &normal.y, place);
                }
              share_rims (&flux_rims, &flux.x, &flux.y);
              share_rims (&normal_rims, &normal.x, &normal.y);
            }
          BARRIER ();
          if (matters)
            {
              Surround around = look_around (&flux_rims, place);
              EACH_ROW (j)
              EACH_COLUMN (i)
              next.at[j][i] = add_well (next.at[j][i], DIVERGENCE (flux, around, j, i), p.forces);
              if (meets_contour (&phi, p.forces))
                move_contour (&next, &phi, &normal, look_around (&normal_rims, place), edges, place,
                              p);
              phi = next;
            }
        }

      if (place.x >= tile.first_x && place.x < tile.end_x && place.y >= tile.first_y
          && place.y < tile.end_y)
        {
          store_patch (target, &phi, place, p.layout);
          /* The same address in other words, or the compiler keeps the old patch in registers. */
          GLOBAL const float *old = source + (p.may_sleep - 1);
          if (p.may_sleep && steps > 0
              && has_moved (&phi, load_patch (old, place, p.layout), place, p))
            ATOMIC_OR (&moved, sides_reached (place.x, place.x + 4, tile.first_x, tile.end_x,
                                              p.layout.halo, MOVED_LEFT)
                                   | sides_reached (place.y, place.y + PATCH_HEIGHT, tile.first_y,
                                                    tile.end_y, p.layout.halo, MOVED_TOP));
        }
      BARRIER ();
      int sides = moved;
      BARRIER ();
      if (p.may_sleep && THREAD < NEIGHBOURHOOD)
        pass_on (p, schedule, touched, tile, steps > 0, sides, THREAD);

      slot += GROUP_COUNT (x, 0);
      tile = live_tile (p, schedule, min (slot, count - 1));
    }
}
