/* Four 2D steps on a narrow band. A group copies the live part of its region, which is a tile and
 * its halo, to local memory, and lists the live patches there. Its threads share out that list, so
 * a tile costs as much as the contour in it, whichever way that runs.
 *
 * A row of patches is described by the bits of one word, with two bits to a patch.
 *
 * The including program defines the ROWS of patches in a region, and RESIDENT_GROUPS. */
#define ROW_WIDTH 4
#include "drlse/patch-step.h"

#define THREADS DRLSE_BAND_THREADS
#define HALO 8
#define COLUMNS 16
#define PATCHES (ROWS * COLUMNS)
#define HALO_ROWS (HALO / 2)
#define TILE_ROWS (ROWS - 2 * HALO_ROWS)
#define PATCH_BITS 0x55555555u
#define TILE_BITS 0x0ffffff0u
#define INNER_BITS 0x3ffffffcu
#define MARKS_IN_TILE 24
/* Of a region in local memory. Patches above one another then lie in different banks. */
#define PITCH 72
#define CROWDED_GROUPS 128
#define NO_UNROLL _Pragma ("unroll 1")

typedef struct
{
  Row phi[2][2 * ROWS * PITCH / 4];
  u64 moved[ROWS + 2 * HALO_ROWS]; /* by the last pass, as far as a halo around the region */
  u32 live[ROWS + 2];              /* with an empty row on either side */
  u32 stale[ROWS];                 /* asleep from now on, so the target lacks their last values */
  int moves[ROWS];                 /* of this pass */
  /* The list has the patches ring by ring. The rings' counts are fields of one int: in all, and
   * before each row. */
  u16 list[PATCHES + THREADS]; /* take_step () looks a round ahead */
  int counts, starts[ROWS];
  int sides; /* the MOVED bits of this pass */
} Region;

/* The rings are the tile, the inner half of its halo, and the outer half, which only the first of
 * four steps needs. */
#define RING_BITS 10
#define IN_RING(counts, ring) ((counts) >> RING_BITS * (ring) & ((1 << RING_BITS) - 1))

INLINE int
count_in_rings (int counts, int rings)
{
  return (rings > 0 ? IN_RING (counts, 0) : 0) + (rings > 1 ? IN_RING (counts, 1) : 0)
         + (rings > 2 ? IN_RING (counts, 2) : 0);
}

INLINE u32
tile_bits (int row)
{
  return (u32) (row - HALO_ROWS) < TILE_ROWS ? TILE_BITS : 0;
}

INLINE u32
ring_bits (int row, int ring)
{
  u32 inner = (u32) (row - HALO_ROWS / 2) < ROWS - HALO_ROWS ? INNER_BITS : 0;
  return ring == 0 ? tile_bits (row) : ring == 1 ? inner & ~tile_bits (row) : ~inner;
}

INLINE Place
find_place (int patch, Tile tile, DrlseLayout layout, int at_border)
{
  int x = tile.first_x - HALO + 4 * (patch % COLUMNS),
      y = tile.first_y - HALO + 2 * (patch / COLUMNS);
  Place place = { x, y, layout.width - x, layout.height - y, at_border };
  return place;
}

INLINE LOCAL_POINTER float *
local_patch (LOCAL_POINTER Region *region, int copy, int patch)
{
  return (LOCAL_POINTER float *) region->phi[copy] + patch / COLUMNS * 2 * PITCH
         + patch % COLUMNS * 4;
}

/* A row of marks from three tiles. Bit 0 is two halos left of the middle one. */
INLINE u64
gather_moved (GLOBAL const int *moved, int row, Tile tile, DrlseLayout layout)
{
  int down = row < 0 ? -1 : row >= TILE_ROWS;
  if ((u32) (tile.row + down) >= (u32) layout.tiles_y)
    return 0;

  moved += (tile.index + down * layout.tiles_x) * TILE_ROWS + row - down * TILE_ROWS;
  u32 left = tile.column > 0 ? moved[-TILE_ROWS] : 0, middle = moved[0];
  u32 right = tile.column < layout.tiles_x - 1 ? moved[TILE_ROWS] : 0;
  return left >> (MARKS_IN_TILE - HALO) | middle << HALO | (u64) right << (MARKS_IN_TILE + HALO);
}

/* A patch is live where a pixel within the margin has moved. The outermost rows never count, as the
 * first step spoils them. */
INLINE u32
find_live (LOCAL_POINTER const Region *region, int row, Tile tile, DrlsePass pass)
{
  Place place = find_place (row * COLUMNS, tile, pass.layout, 1);
  if (row == 0 || row == ROWS - 1 || place.y < 0 || place.rows <= 0)
    return 0;

  u64 near = region->moved[HALO_ROWS + row];
  NO_UNROLL for (int away = 1; away <= pass.margin / 2; away++) near |=
      region->moved[HALO_ROWS + row - away] | region->moved[HALO_ROWS + row + away];
  NO_UNROLL for (int away = 1; away <= pass.margin / 2; away++) near |= near << 1 | near >> 1;
  u32 live = (u32) ((near | near >> 1) >> (HALO / 2)) & PATCH_BITS;
  if (place.x < 0)
    live &= ~0u << (HALO / 2);
  return place.columns > 4 * (COLUMNS - 1) ? live : live & ((1u << (place.columns + 1) / 2) - 1);
}

INLINE void
list_patch (LOCAL_POINTER Region *region, int patch)
{
  int row = patch / COLUMNS;
  u32 bit = 1u << 2 * (patch % COLUMNS), live = region->live[1 + row];
  int ring = tile_bits (row) & bit ? 0 : ring_bits (row, 1) & bit ? 1 : 2;
  int first = count_in_rings (region->counts, ring) + IN_RING (region->starts[row], ring);
  if (live & bit)
    region->list[first + count_bits (live & ring_bits (row, ring) & (bit - 1))] = (u16) patch;
}

/* Fetches the live patches and those next to them, and copies the stale ones on the way. */
INLINE void
fill_region (LOCAL_POINTER Region *region, GLOBAL const float *source, GLOBAL float *target,
             Tile tile, DrlseLayout layout)
{
  float4 rows[PATCHES / THREADS][2];
  int is_needed[PATCHES / THREADS], shift = 2 * (THREAD % COLUMNS);
  EACH (turn, 0, PATCHES / THREADS)
  {
    int patch = turn * THREADS + THREAD, row = patch / COLUMNS;
    u32 near = region->live[row] | region->live[row + 1] | region->live[row + 2];
    Place place = find_place (patch, tile, layout, 1);
    is_needed[turn] = ((near | near << 2 | near >> 2 | region->stale[row]) >> shift & 1)
                      & ((u32) place.x < (u32) layout.width)
                      & ((u32) place.y < (u32) layout.height);
    GLOBAL const float *first = source + row_start (layout, place.y, 0) + place.x;
    EACH (j, 0, 2)
    rows[turn][j] = is_needed[turn]
                        ? *(GLOBAL const float4 *) (first + (j < place.rows ? j * layout.pitch : 0))
                        : make_float4 (0, 0, 0, 0);
  }
  EACH (turn, 0, PATCHES / THREADS)
  list_patch (region, turn * THREADS + THREAD);
  EACH (turn, 0, PATCHES / THREADS)
  if (is_needed[turn])
    {
      int patch = turn * THREADS + THREAD;
      Place place = find_place (patch, tile, layout, 1);
      EACH (j, 0, 2)
      EACH (copy, 0, 2)
      *(LOCAL_POINTER float4 *) (local_patch (region, copy, patch) + j * PITCH) = rows[turn][j];
      if (region->stale[patch / COLUMNS] >> shift & 1)
        {
          EACH (j, 0, 2)
          if (j < place.rows)
            *(GLOBAL float4 *) (target + row_start (layout, place.y + j, 0) + place.x) =
                rows[turn][j];
        }
    }
}

/* Of the first @count patches in the list. @patch is the thread's first. */
INLINE void
take_step (LOCAL_POINTER Region *region, int step, int count, int patch, GLOBAL const float *edges,
           Tile tile, int at_border, DrlsePass pass)
{
  for (int i = THREAD; i < count; i += THREADS, patch = region->list[i])
    {
      Place place = find_place (patch, tile, pass.layout, at_border);
      step_patch (local_patch (region, step & 1, patch), local_patch (region, ~step & 1, patch),
                  PITCH, edges + row_start (pass.layout, place.y, 0) + place.x, place, pass);
    }
}

/* Stores a patch, and marks where it has moved. */
INLINE void
store_patch (LOCAL_POINTER Region *region, int patch, GLOBAL const float *source,
             GLOBAL float *target, Tile tile, DrlsePass pass)
{
  Place place = find_place (patch, tile, pass.layout, 1);
  int marks = 0;
  EACH (j, 0, 2)
  {
    int row = nearest_row (j, place);
    size_t at = row_start (pass.layout, place.y + row, 0) + place.x;
    Row old = ROW_AT (source + at);
    Row phi = *(LOCAL_POINTER Row *) (local_patch (region, pass.steps & 1, patch) + row * PITCH);
    *(GLOBAL Row *) (target + at) = phi;
    EACH_COLUMN (i)
    if ((i < place.columns) & (fabsf (phi.at[i] - old.at[i]) > tolerance_at (phi.at[i], pass)))
      marks |= 1 << i / 2;
  }
  if (marks == 0)
    return;

  ATOMIC_OR (&region->moves[patch / COLUMNS], marks << (2 * (patch % COLUMNS) - HALO / 2));
  int sides =
      sides_reached (place.x + (marks & 1 ? 0 : 2), place.x + (marks & 2 ? 4 : 2), tile.first_x,
                     tile.end_x, pass.margin, MOVED_LEFT)
      | sides_reached (place.y, place.y + 2, tile.first_y, tile.end_y, pass.margin, MOVED_TOP);
  if (sides != MOVED)
    ATOMIC_OR (&region->sides, sides);
}

/* Groups take their places while the pass before still runs, so the first ones crowd onto the
 * compute units that it leaves idle. Later ones are dealt out evenly, and a short list goes to
 * those. */
INLINE int
find_first_slot (void)
{
  int slot = GROUP_ID (x, 0) - CROWDED_GROUPS;
  return GROUP_COUNT (x, 0) <= CROWDED_GROUPS ? GROUP_ID (x, 0)
         : slot < 0                           ? slot + GROUP_COUNT (x, 0)
                                              : slot;
}

GROUP_KERNEL (drlse_step, DrlsePass, THREADS, IN (float, source), OUT (float, target),
              IN (float, edges), OUT (int, schedule), OUT (int, touched))
{
  LOCAL Region region;
  int slot = find_first_slot ();
  AWAIT_EARLIER_LAUNCH ();
  p.may_sleep = 1;
  p.layout.depth = 1;
  DrlseLayout layout = p.layout;
  Tile tile = live_tile (p, schedule, slot);
  int count = count_live_tiles (p, schedule), row = THREAD;
  if (GROUP_ID (x, 0) == 0 && THREAD == 0)
    begin_pass (p, schedule);

  while (slot < count)
    {
      GLOBAL int *marks = schedule + tile.index * TILE_ROWS + row - HALO_ROWS;
      u32 evolved = tile_bits (row) ? marks[DRLSE_EVOLVED (layout)] : 0;
      if (row < ROWS + 2 * HALO_ROWS)
        region.moved[row] =
            gather_moved (schedule + DRLSE_MOVED (layout, p.phase), row - HALO, tile, layout);
      if (THREAD == 0)
        region.counts = region.live[0] = region.live[ROWS + 1] = 0;
      slot += GROUP_COUNT (x, 0);
      int upcoming = schedule[DRLSE_LIST (layout, p.phase) + min (slot, layout.tiles - 1)];
      BARRIER ();

      if (row < ROWS)
        {
          u32 live = find_live (&region, row, tile, p), own = live & tile_bits (row);
          region.live[1 + row] = live;
          region.stale[row] = evolved & ~own;
          region.moves[row] = region.sides = 0;
          region.starts[row] = ATOMIC_ADD (
              &region.counts, count_bits (own) | count_bits (live & ring_bits (row, 1)) << RING_BITS
                                  | count_bits (live & ring_bits (row, 2)) << 2 * RING_BITS);
          if (tile_bits (row))
            marks[DRLSE_EVOLVED (layout)] = own;
        }
      BARRIER ();
      fill_region (&region, source, target, tile, layout);
      int counts = region.counts, own = IN_RING (counts, 0);
      int is_inner = tile.first_x > HALO && tile.end_x + HALO < layout.width && tile.first_y > HALO
                     && tile.end_y + HALO < layout.height;
      BARRIER ();

      for (int step = 0, patch = region.list[THREAD]; step < (own > 0 ? p.steps : 0); step++)
        {
          int needed = count_in_rings (counts, 1 + (p.steps - step) / 2);
          if (step > 0)
            BARRIER ();
          if (is_inner)
            take_step (&region, step, needed, patch, edges, tile, 0, p);
          else
            take_step (&region, step, needed, patch, edges, tile, 1, p);
        }
      /* A thread stores the patches that it has just stepped. */
      for (int i = THREAD; i < own; i += THREADS)
        store_patch (&region, region.list[i], source, target, tile, p);
      BARRIER ();

      /* The last threads give the orders, while the first go on to the next tile. */
      if (tile_bits (row))
        marks[DRLSE_MOVED (layout, p.phase + 1)] = region.moves[row];
      int neighbour = ITSELF + 4 - (THREADS - 1 - THREAD);
      if (neighbour >= ITSELF - 4)
        pass_on (p, schedule, touched, tile, own > 0, region.sides, neighbour);
      tile = find_tile (layout, upcoming);
    }
}
