/* One 3D DRLSE step. A group marches a sheet along z, four voxels to a thread: neighbours along z
 * stay in registers, and those within the sheet share their slopes through local memory. */
#include "dialect.h"

#ifndef ON_CPU
#define ROW_WIDTH 4
#define RESIDENT_GROUPS 2
#include "drlse/row.h"

#define ACROSS 16
#define THREADS DRLSE_VOLUME_THREADS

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

/* What a step needs from the voxels' own slice. */
typedef struct
{
  Row diffused; /* with the flux's divergence within the slice */
  Row bend;     /* the normal's divergence within the slice */
  Flow normal;
  Row flux_z;
} Slice;

typedef struct
{
  Row y[THREADS];
  float first_x[THREADS], last_x[THREADS];
} Rims;

typedef struct
{
  int x, y;
  int columns;      /* that lie in the image; may exceed 4 */
  int above, below; /* offsets, or 0 at the image's border */
} Place;

INLINE void
load_within_slice (Stencil *stencil, GLOBAL const float *centre, Place place)
{
  stencil->above = ROW_AT (centre + place.above);
  stencil->below = ROW_AT (centre + place.below);
  stencil->left = centre[place.x > 0 ? -1 : 0];
  stencil->right = centre[min (place.columns - 1, 4)];
}

INLINE void
find_slopes (Stencil phi, Place place, DrlseForces forces, Row *diffused, Flow *flux, Flow *normal)
{
  if (place.columns < 4)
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
  if (place.columns < 4)
    {
      flux->x = repeat_border (flux->x, place.columns);
      normal->x = repeat_border (normal->x, place.columns);
    }
}

INLINE void
share_rims (LOCAL_POINTER Rims *rims, const Flow *flow)
{
  rims->y[THREAD] = flow->y;
  rims->first_x[THREAD] = flow->x.at[0];
  rims->last_x[THREAD] = flow->x.at[3];
}

INLINE Row
divergence_in_slice (LOCAL_POINTER const Rims *rims, Row along_x, Place place)
{
  Row above = rims->y[THREAD - ACROSS], below = rims->y[THREAD + ACROSS], sum;
  float left = place.x > 0 ? rims->last_x[THREAD - 1] : along_x.at[0];
  float right = place.columns > 4 ? rims->first_x[THREAD + 1] : along_x.at[3];
  EACH_COLUMN (i)
  sum.at[i] = (AFTER (along_x, i, right) - BEFORE (along_x, i, left)) + (below.at[i] - above.at[i]);
  return sum;
}

INLINE void
move_contour (Row *next, Row phi, const Slice *slice, Row bend_z, Stencil edge, DrlseForces forces)
{
  EACH_COLUMN (i)
  {
    float dx = AFTER (edge.centre, i, edge.right) - BEFORE (edge.centre, i, edge.left);
    float pull = dx * slice->normal.x.at[i];
    pull = mul_add (edge.below.at[i] - edge.above.at[i], slice->normal.y.at[i], pull);
    pull = mul_add (edge.back.at[i] - edge.front.at[i], slice->normal.z.at[i], pull);
    next->at[i] = add_contour (next->at[i], phi.at[i], edge.centre.at[i], pull,
                               slice->bend.at[i] + bend_z.at[i], forces);
  }
}

GROUP_KERNEL (drlse_step, DrlsePass, THREADS, IN (float, source), OUT (float, target),
              IN (float, edges), OUT (int, schedule), OUT (int, touched))
{
  /* Slices take turns between two copies, which saves a barrier. */
  LOCAL Rims flux_rims[2], normal_rims[2];
  LOCAL int moved;
  AWAIT_EARLIER_LAUNCH ();
  DrlseLayout layout = p.layout;
  ptrdiff_t slice = (ptrdiff_t) layout.height * layout.pitch;
  int count = count_live_tiles (p, schedule), last_z = layout.depth - 1;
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
      Place place = { x, y, layout.width - x, y > 0 ? -layout.pitch : 0,
                      y < layout.height - 1 ? layout.pitch : 0 };
      int first_z = max (tile.first_z - 1, 0);
      ptrdiff_t at = row_start (layout, y, first_z) + x;
      Stencil phi;
      phi.front = ROW_AT (source + (first_z > 0 ? at - slice : at));
      phi.centre = ROW_AT (source + at);
      phi.back = ROW_AT (source + at + slice);
      load_within_slice (&phi, source + at, place);

      Slice waiting = { 0 };
      Row older_flux_z = { 0 }, older_normal_z = { 0 };
      for (int z = tile.first_z - 1; z <= tile.end_z; z++)
        {
          Row diffused;
          Flow flux, normal;
          find_slopes (phi, place, p.forces, &diffused, &flux, &normal);
          share_rims (&flux_rims[z & 1], &flux);
          share_rims (&normal_rims[z & 1], &normal);

          /* The next slice is asked for now, to arrive while the one before is finished. */
          Row old = z > last_z ? phi.centre : phi.front;
          ptrdiff_t finished = z > last_z ? at : at - slice;
          if (z >= 0 && z < last_z)
            {
              at += slice;
              phi.front = phi.centre;
              phi.centre = phi.back;
              phi.back = ROW_AT (source + (z + 1 < last_z ? at + slice : at));
              load_within_slice (&phi, source + at, place);
            }

          if (is_own && z > tile.first_z)
            {
              Row next, bend_z;
              EACH_COLUMN (i)
              {
                next.at[i] =
                    add_well (waiting.diffused.at[i], flux.z.at[i] - older_flux_z.at[i], p.forces);
                bend_z.at[i] = normal.z.at[i] - older_normal_z.at[i];
              }
              if (least_size (old) < p.forces.epsilon)
                {
                  Stencil edge;
                  edge.centre = ROW_AT (edges + finished);
                  edge.front = ROW_AT (edges + (z > 1 ? finished - slice : finished));
                  edge.back = ROW_AT (edges + (z > last_z ? finished : finished + slice));
                  load_within_slice (&edge, edges + finished, place);
                  move_contour (&next, old, &waiting, bend_z, edge, p.forces);
                }
              if (!evolves)
                next = old;
              *(GLOBAL Row *) (target + finished) = next;
              if (p.may_sleep && has_moved (next, old, place.columns, p))
                sides |= sides_reached (z - 1, z, tile.first_z, tile.end_z, p.margin, MOVED_FRONT);
            }

          older_flux_z = waiting.flux_z;
          older_normal_z = waiting.normal.z;
          waiting.flux_z = flux.z;
          waiting.normal = normal;
          BARRIER ();
          if (is_own)
            {
              Row spread = divergence_in_slice (&flux_rims[z & 1], flux.x, place);
              EACH_COLUMN (i)
              waiting.diffused.at[i] = add_well (diffused.at[i], spread.at[i], p.forces);
              waiting.bend = divergence_in_slice (&normal_rims[z & 1], normal.x, place);
            }
        }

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
