/* One 3D DRLSE step. A group marches a sheet along z, four voxels to a thread: neighbours along z
 * stay in registers, and those within the sheet share their slopes through local memory. */
#include "dialect.h"

#ifndef ON_CPU
#define ROW_WIDTH 4
#define RESIDENT_GROUPS 2
#include "drlse/row.h"

#define ACROSS 18
#define THREADS DRLSE_VOLUME_THREADS
#define AHEAD 3 /* slices, that memory is asked for before it is needed */

/* Two slices at a time save NVIDIA's GPUs most moves between registers. */
#ifdef HAVE_WARPS
#define IN_PAIRS _Pragma ("unroll 2")
#else
#define IN_PAIRS
#endif

/* A thread's voxels of some field, and those around them. */
typedef struct
{
  Row centre, above, below, front, back;
  float left, right;
} Stencil;

typedef struct
{
  Row x, y, z;
} Flow;

/* What is known of the next phi of a slice, until the slopes of the one behind it are. */
typedef struct
{
  Row diffused; /* with the flux's divergence within the slice */
  Row bend;     /* the normal's divergence within the slice */
  Flow normal;
  Row flux_z, front_flux_z, front_normal_z;
} Slice;

/* What a thread's neighbours within the sheet need of one flow. */
typedef struct
{
  Row y[THREADS];
  float x[2 * THREADS]; /* the first of each thread's, and then the last */
} Rims;

typedef struct
{
  int columns;                   /* that lie in the image; may exceed 4 */
  int above, below, left, right; /* offsets in a field, to the nearest voxel in the image */
  int left_rim, right_rim;
  int is_ragged; /* a constant: only then may the image end within a thread's voxels */
} Place;

INLINE void
load_within_slice (Stencil *stencil, GLOBAL const float *centre, Place place)
{
  stencil->above = ROW_AT (centre + place.above);
  stencil->below = ROW_AT (centre + place.below);
  stencil->left = centre[place.left];
  stencil->right = centre[place.right];
}

INLINE ptrdiff_t
slice_size (DrlseLayout layout)
{
  return (ptrdiff_t) layout.height * layout.pitch;
}

/* @centre lies in slice @z. */
INLINE Stencil
load_stencil (GLOBAL const float *centre, int z, Place place, DrlseLayout layout)
{
  Stencil stencil;
  stencil.centre = ROW_AT (centre);
  stencil.front = ROW_AT (centre - (z > 0 ? slice_size (layout) : 0));
  stencil.back = ROW_AT (centre + (z < layout.depth - 1 ? slice_size (layout) : 0));
  load_within_slice (&stencil, centre, place);
  return stencil;
}

INLINE void
find_slopes (Stencil phi, Place place, DrlseForces forces, Row *diffused, Flow *flux, Flow *normal)
{
  if (place.is_ragged)
    phi.centre = repeat_border (phi.centre, place.columns);
  EACH_COLUMN (i)
  {
    float left = BEFORE (phi.centre, i, phi.left), right = AFTER (phi.centre, i, phi.right);
    float dx = right - left, dy = phi.below.at[i] - phi.above.at[i];
    float dz = phi.back.at[i] - phi.front.at[i];
    float q = steepness_3d (dx, dy, dz), per_length = real_rsqrt (q), rate = well (q, per_length);
    flux->x.at[i] = rounded_product (rate, dx);
    flux->y.at[i] = rounded_product (rate, dy);
    flux->z.at[i] = rounded_product (rate, dz);
    normal->x.at[i] = rounded_product (per_length, dx);
    normal->y.at[i] = rounded_product (per_length, dy);
    normal->z.at[i] = rounded_product (per_length, dz);
    float around =
        (left + right) + (phi.above.at[i] + phi.below.at[i]) + (phi.front.at[i] + phi.back.at[i]);
    diffused->at[i] = diffuse_3d (phi.centre.at[i], around, forces);
  }
  if (place.is_ragged)
    {
      flux->x = repeat_border (flux->x, place.columns);
      normal->x = repeat_border (normal->x, place.columns);
    }
}

INLINE void
share_rims (LOCAL_POINTER Rims *rims, const Flow *flow)
{
  rims->y[THREAD] = flow->y;
  rims->x[THREAD] = flow->x.at[0];
  rims->x[THREADS + THREAD] = flow->x.at[3];
}

INLINE Row
divergence_in_slice (LOCAL_POINTER const Rims *rims, Row along_x, int inner, Place place)
{
  Row above = rims->y[inner - ACROSS], below = rims->y[inner + ACROSS], sum;
  float left = rims->x[place.left_rim], right = rims->x[place.right_rim];
  EACH_COLUMN (i)
  sum.at[i] = (AFTER (along_x, i, right) - BEFORE (along_x, i, left)) + (below.at[i] - above.at[i]);
  return sum;
}

INLINE void
move_contour (Row *next, Row phi, const Slice *slice, Row normal_z, Stencil edge,
              DrlseForces forces)
{
  EACH_COLUMN (i)
  {
    float dx = AFTER (edge.centre, i, edge.right) - BEFORE (edge.centre, i, edge.left);
    float pull = dx * slice->normal.x.at[i];
    pull = mul_add (edge.below.at[i] - edge.above.at[i], slice->normal.y.at[i], pull);
    pull = mul_add (edge.back.at[i] - edge.front.at[i], slice->normal.z.at[i], pull);
    float bend = slice->bend.at[i] + (normal_z.at[i] - slice->front_normal_z.at[i]);
    next->at[i] = add_contour (next->at[i], phi.at[i], edge.centre.at[i], pull, bend, forces);
  }
}

/* Stores the next phi of slice @z, given the slopes behind it. Returns the MOVED bits along z. */
INLINE int
finish_slice (const Slice *slice, Row old, Row flux_z, Row normal_z, GLOBAL float *target,
              GLOBAL const float *edges, int z, Tile tile, Place place, DrlsePass pass)
{
  Row next;
  EACH_COLUMN (i)
  next.at[i] =
      add_well (slice->diffused.at[i], flux_z.at[i] - slice->front_flux_z.at[i], pass.forces);
  if (least_size (old) < pass.forces.epsilon)
    {
      if (z + AHEAD < pass.layout.depth)
        PREFETCH (edges + AHEAD * slice_size (pass.layout));
      move_contour (&next, old, slice, normal_z, load_stencil (edges, z, place, pass.layout),
                    pass.forces);
    }
  *(GLOBAL Row *) target = next;
  return pass.may_sleep && has_moved (next, old, place.columns, pass)
             ? sides_reached (z, z + 1, tile.first_z, tile.end_z, pass.margin, MOVED_FRONT)
             : 0;
}

/* The fields begin at the thread's voxels in the tile's first slice. Slices take turns between two
 * pairs of @rims, which saves a barrier. Returns the MOVED bits along z. */
INLINE int
march (GLOBAL const float *source, GLOBAL float *target, GLOBAL const float *edges,
       LOCAL_POINTER Rims *rims, int is_own, Tile tile, Place place, DrlsePass pass)
{
  DrlseLayout layout = pass.layout;
  ptrdiff_t size = slice_size (layout), at = 0;
  int last_z = layout.depth - 1, moved = 0, inner = clampi (THREAD, ACROSS, THREADS - ACROSS - 1);
  Row diffused;
  Flow flux, normal;
  Stencil phi = load_stencil (source, tile.first_z, place, layout);
  find_slopes (load_stencil (source - (tile.first_z > 0 ? size : 0), max (tile.first_z - 1, 0),
                             place, layout),
               place, pass.forces, &diffused, &flux, &normal);
  Slice waiting = { diffused, diffused, normal, flux.z, flux.z, normal.z };

  IN_PAIRS for (int z = tile.first_z; z < tile.end_z; z++, at += size)
  {
    LOCAL_POINTER Rims *turn = rims + 2 * (z & 1);
    find_slopes (phi, place, pass.forces, &diffused, &flux, &normal);
    share_rims (turn, &flux);
    share_rims (turn + 1, &normal);

    /* The next slice is asked for now, to arrive while the one before is finished. */
    Row old = phi.front;
    GLOBAL const float *next = source + at + (z < last_z ? size : 0);
    phi.front = phi.centre;
    phi.centre = phi.back;
    phi.back = ROW_AT (next + (z + 1 < last_z ? size : 0));
    load_within_slice (&phi, next, place);
    if (z + AHEAD + 1 < min (tile.end_z + 2, layout.depth))
      PREFETCH (next + AHEAD * size);
    if (is_own && z > tile.first_z)
      moved |= finish_slice (&waiting, old, flux.z, normal.z, target + at - size, edges + at - size,
                             z - 1, tile, place, pass);

    BARRIER ();
    Row spread = divergence_in_slice (turn, flux.x, inner, place);
    EACH_COLUMN (i)
    waiting.diffused.at[i] = add_well (diffused.at[i], spread.at[i], pass.forces);
    waiting.bend = divergence_in_slice (turn + 1, normal.x, inner, place);
    waiting.front_flux_z = waiting.flux_z;
    waiting.front_normal_z = waiting.normal.z;
    waiting.flux_z = flux.z;
    waiting.normal = normal;
  }

  /* Beyond the last slice of all, its own slopes repeat. */
  find_slopes (phi, place, pass.forces, &diffused, &flux, &normal);
  if (tile.end_z > last_z)
    {
      flux.z = waiting.flux_z;
      normal.z = waiting.normal.z;
    }
  if (is_own)
    moved |= finish_slice (&waiting, phi.front, flux.z, normal.z, target + at - size,
                           edges + at - size, tile.end_z - 1, tile, place, pass);
  return moved;
}

GROUP_KERNEL (drlse_step, DrlsePass, THREADS, IN (float, source), OUT (float, target),
              IN (float, edges), OUT (int, schedule), OUT (int, touched))
{
  LOCAL Rims rims[4];
  LOCAL int moved;
  AWAIT_EARLIER_LAUNCH ();
  DrlseLayout layout = p.layout;
  int count = count_live_tiles (p, schedule);
  if (GROUP_ID (x, 0) == 0 && THREAD == 0)
    begin_pass (p, schedule);

  for (int slot = GROUP_ID (x, 0); slot < count; slot += GROUP_COUNT (x, 0))
    {
      Tile tile = live_tile (p, schedule, slot);
      int evolves = must_evolve (p, schedule, tile), sides = 0;
      int x = tile.first_x + 4 * (THREAD % ACROSS - 1), y = tile.first_y + THREAD / ACROSS - 1;
      int is_own = x >= tile.first_x && x < tile.end_x && y >= tile.first_y && y < tile.end_y;
      if (THREAD == 0)
        moved = 0;

      /* A thread beyond the border repeats the voxels on it, slopes and all. */
      x = nearest_column (x, layout);
      y = clampi (y, 0, layout.height - 1);
      int columns = layout.width - x;
      Place place = { columns,
                      y > 0 ? -layout.pitch : 0,
                      y < layout.height - 1 ? layout.pitch : 0,
                      x > 0 ? -1 : 0,
                      min (columns - 1, 4),
                      THREAD + (x > 0 ? THREADS - 1 : 0),
                      THREAD + (columns > 4 ? 1 : THREADS),
                      0 },
            ragged = place;
      ragged.is_ragged = 1;
      size_t at = row_start (layout, y, tile.first_z) + x;
      if (!evolves)
        for (int z = tile.first_z; z < tile.end_z && is_own; z++, at += slice_size (layout))
          *(GLOBAL Row *) (target + at) = ROW_AT (source + at);
      else if (layout.width % 4 != 0 && tile.end_x + 4 > layout.width)
        sides = march (source + at, target + at, edges + at, rims, is_own, tile, ragged, p);
      else
        sides = march (source + at, target + at, edges + at, rims, is_own, tile, place, p);

      if (sides != 0)
        ATOMIC_OR (&moved,
                   sides | sides_reached (x, x + 4, tile.first_x, tile.end_x, p.margin, MOVED_LEFT)
                       | sides_reached (y, y + 1, tile.first_y, tile.end_y, p.margin, MOVED_TOP));
      BARRIER ();
      sides = moved;
      BARRIER ();
      if (p.may_sleep && THREAD < NEIGHBOURHOOD)
        pass_on (p, schedule, touched, tile, evolves, sides, THREAD);
    }
}
#endif
