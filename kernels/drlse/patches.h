/* Several 2D steps in one pass, for any device. A group keeps a tile and its halo in registers, a
 * patch of 2×2 pixels to a thread, and neighbours meet through local memory. Each step spoils two
 * more pixels of the halo. Nothing sleeps.
 *
 * The including program defines PATCHES_ACROSS, PATCHES_DOWN and RESIDENT_GROUPS. */
#define ROW_WIDTH 2
#include "drlse/row.h"

#define THREADS (PATCHES_ACROSS * PATCHES_DOWN)
#define EACH_ROW(j)                                                                                \
  UNROLL                                                                                           \
  for (int j = 0; j < 2; j++)

typedef struct
{
  Row rows[2];
} Patch;

typedef struct
{
  Patch x, y;
} Flow;

/* Where each side of the patches begins in an array of rims. */
#define TOPS 0
#define BOTTOMS THREADS
#define LEFTS (2 * THREADS)
#define RIGHTS (3 * THREADS)
#define RIMS (4 * THREADS)

/* The pixels around a patch. */
typedef struct
{
  Row above, below, left, right;
} Surround;

typedef struct
{
  int x, y;
  int columns, rows;             /* that lie in the image; may exceed the patch, or be negative */
  int above, below, left, right; /* among the rims; at a border, the patch's own */
} Place;

#define AT(patch, j, i) (patch).rows[j].at[i]
#define ABOVE(patch, around, j, i) (j > 0 ? AT (patch, 0, i) : (around).above.at[i])
#define BELOW(patch, around, j, i) (j < 1 ? AT (patch, 1, i) : (around).below.at[i])
#define LEFT_OF(patch, around, j, i) (i > 0 ? AT (patch, j, 0) : (around).left.at[j])
#define RIGHT_OF(patch, around, j, i) (i < 1 ? AT (patch, j, 1) : (around).right.at[j])
#define ACROSS(patch, around, j, i) (RIGHT_OF (patch, around, j, i) - LEFT_OF (patch, around, j, i))
#define DOWN(patch, around, j, i) (BELOW (patch, around, j, i) - ABOVE (patch, around, j, i))

INLINE Place
find_place (DrlseLayout layout, Tile tile)
{
  int across = THREAD % PATCHES_ACROSS, down = THREAD / PATCHES_ACROSS;
  Place place;
  place.x = tile.first_x - layout.halo + 2 * across;
  place.y = tile.first_y - layout.halo + 2 * down;
  place.columns = place.x < 0 ? 0 : layout.width - place.x;
  place.rows = place.y < 0 ? 0 : layout.height - place.y;
  place.above = THREAD + (down == 0 || place.y == 0 ? TOPS : BOTTOMS - PATCHES_ACROSS);
  place.below =
      THREAD + (down == PATCHES_DOWN - 1 || place.rows <= 2 ? BOTTOMS : TOPS + PATCHES_ACROSS);
  place.left = THREAD + (across == 0 || place.x == 0 ? LEFTS : RIGHTS - 1);
  place.right = THREAD + (across == PATCHES_ACROSS - 1 || place.columns <= 2 ? RIGHTS : LEFTS + 1);
#ifdef ON_CUDA
  /* Or the compiler works these out again in every step. */
  asm("" : "+r"(place.above), "+r"(place.below), "+r"(place.left), "+r"(place.right));
#endif
  return place;
}

/* Of @across the neighbours need the left and right, and of @down the top and bottom. */
INLINE void
share_rims (LOCAL_POINTER Row *rims, Patch *across, Patch *down, Place place)
{
  Row left, right;
  EACH_ROW (j)
  {
    across->rows[j] = repeat_border (across->rows[j], place.columns);
    left.at[j] = AT (*across, j, 0);
    right.at[j] = AT (*across, j, 1);
  }
  if (place.rows < 2)
    down->rows[1] = down->rows[0];
  rims[TOPS + THREAD] = down->rows[0];
  rims[BOTTOMS + THREAD] = down->rows[1];
  rims[LEFTS + THREAD] = left;
  rims[RIGHTS + THREAD] = right;
}

INLINE Surround
look_around (LOCAL_POINTER const Row *rims, Place place)
{
  Surround around = { rims[place.above], rims[place.below], rims[place.left], rims[place.right] };
  return around;
}

/* The first half of a step: all that needs only phi's neighbours. */
INLINE void
find_slopes (Patch phi, Surround around, DrlseForces forces, Patch *next, Flow *flux, Flow *normal)
{
  EACH_ROW (j)
  EACH_COLUMN (i)
  {
    float dx = ACROSS (phi, around, j, i), dy = DOWN (phi, around, j, i);
    float q = steepness_2d (dx, dy), per_length = real_rsqrt (q), rate = well (q, per_length);
    AT (flux->x, j, i) = rounded_product (rate, dx);
    AT (flux->y, j, i) = rounded_product (rate, dy);
    AT (normal->x, j, i) = rounded_product (per_length, dx);
    AT (normal->y, j, i) = rounded_product (per_length, dy);
    float sum = (LEFT_OF (phi, around, j, i) + RIGHT_OF (phi, around, j, i))
                + (ABOVE (phi, around, j, i) + BELOW (phi, around, j, i));
    AT (*next, j, i) = diffuse_2d (AT (phi, j, i), sum, forces);
  }
}

INLINE void
spread_well (Patch *next, Flow flux, Surround around, DrlseForces forces)
{
  EACH_ROW (j)
  EACH_COLUMN (i)
  AT (*next, j, i) = add_well (add_well (AT (*next, j, i), ACROSS (flux.x, around, j, i), forces),
                               DOWN (flux.y, around, j, i), forces);
}

INLINE void
move_contour (Patch *next, Patch phi, Patch edge, Flow slope, Flow normal, Surround around,
              DrlseForces forces)
{
  EACH_ROW (j)
  EACH_COLUMN (i)
  {
    float pull =
        mul_add (AT (slope.x, j, i), AT (normal.x, j, i), AT (slope.y, j, i) * AT (normal.y, j, i));
    float bend = ACROSS (normal.x, around, j, i) + DOWN (normal.y, around, j, i);
    AT (*next, j, i) =
        add_contour (AT (*next, j, i), AT (phi, j, i), AT (edge, j, i), pull, bend, forces);
  }
}

INLINE size_t
find_patch (Place place, DrlseLayout layout)
{
  return row_start (layout, clampi (place.y, 0, layout.height - 1), 0)
         + nearest_column (place.x, layout);
}

INLINE Patch
load_patch (GLOBAL const float *first, Place place, int pitch)
{
  Patch patch = { { ROW_AT (first), ROW_AT (first + (place.rows > 1 ? pitch : 0)) } };
  return patch;
}

INLINE Flow
find_edge_slope (GLOBAL const float *first, Patch edge, Place place, int pitch)
{
  GLOBAL const float *second = first + (place.rows > 1 ? pitch : 0);
  Surround around = { ROW_AT (first - (place.y > 0 && place.rows > 0 ? pitch : 0)),
                      ROW_AT (second + (place.rows > 2 ? pitch : 0)),
                      { { first[-1], second[-1] } },
                      { { first[2], second[2] } } };
  Flow slope;
  EACH_ROW (j)
  EACH_COLUMN (i)
  {
    AT (slope.x, j, i) = ACROSS (edge, around, j, i);
    AT (slope.y, j, i) = DOWN (edge, around, j, i);
  }
  return slope;
}

INLINE void
store_patch (GLOBAL float *first, Patch phi, Place place, Tile tile, int pitch)
{
  if (place.x < tile.first_x || place.x >= tile.end_x || place.y < tile.first_y
      || place.y >= tile.end_y)
    return;

  EACH_ROW (j)
  if (j < place.rows)
    *(GLOBAL Row *) (first + j * pitch) = phi.rows[j];
}

GROUP_KERNEL (drlse_step, DrlsePass, THREADS, IN (float, source), OUT (float, target),
              IN (float, edges), OUT (int, schedule), OUT (int, touched))
{
  LOCAL Row phi_rims[RIMS], flux_rims[RIMS], normal_rims[RIMS];
  AWAIT_EARLIER_LAUNCH ();
  int count = p.layout.tiles, pitch = p.layout.pitch;

  for (int slot = GROUP_ID (x, 0); slot < count; slot += GROUP_COUNT (x, 0))
    {
      Tile tile = find_tile (p.layout, slot);
      Place place = find_place (p.layout, tile);
      size_t first = find_patch (place, p.layout);
      Patch phi = load_patch (source + first, place, pitch);
      Patch edge = load_patch (edges + first, place, pitch);
      Flow slope = find_edge_slope (edges + first, edge, place, pitch);

      for (int reach = 2 * p.steps - 1; reach > 0; reach -= 2)
        {
          int matters = place.y + 2 > tile.first_y - reach && place.y < tile.end_y + reach;
          Patch next;
          Flow flux, normal;
          share_rims (phi_rims, &phi, &phi, place);
          BARRIER ();
          if (matters)
            {
              find_slopes (phi, look_around (phi_rims, place), p.forces, &next, &flux, &normal);
              share_rims (flux_rims, &flux.x, &flux.y, place);
              share_rims (normal_rims, &normal.x, &normal.y, place);
            }
          BARRIER ();
          if (matters)
            {
              spread_well (&next, flux, look_around (flux_rims, place), p.forces);
              if (fminf (least_size (phi.rows[0]), least_size (phi.rows[1])) < p.forces.epsilon)
                move_contour (&next, phi, edge, slope, normal, look_around (normal_rims, place),
                              p.forces);
              phi = next;
            }
        }

      store_patch (target + first, phi, place, tile, pitch);
    }
}
