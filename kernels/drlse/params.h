/* What the host and the DRLSE kernels agree on. */
#pragma once

/* Phi and the edge map have padded rows, and a lead before the first. The edge map's padding
 * repeats the nearest pixel, on both sides. */
#define DRLSE_LEAD 16

/* A pass takes a few steps on each live tile, which reads a halo of two pixels for every step. */
typedef struct
{
  int width, height, depth, pitch;
  int tile_width, tile_height, tile_depth, halo;
  int tiles_x, tiles_y, tiles_z, tiles;
  int marks; /* the words in a set of a tile's marks; 0 but in a narrow band */
} DrlseLayout;

/* The weights of the three terms, with dt and the formulas' constant factors folded in. */
typedef struct
{
  float regular, length, area;
  float epsilon, per_epsilon_squared;
} DrlseForces;

typedef struct
{
  DrlseLayout layout;
  DrlseForces forces;
  int steps;
  int phase;     /* the number of the pass, modulo DRLSE_PHASES */
  int may_sleep; /* else every tile is live, and the schedule is not used */
  /* A tile sleeps once a pass changes it by no more than these, near the contour and elsewhere. */
  float near_tolerance, far_tolerance;
  int margin; /* a greater change this close to a side wakes the tile beyond it */
} DrlsePass;

/* The schedule is one buffer of ints. Each pass works through one list of tiles and draws up the
 * other; it reads one count, adds to the next and zeroes the one after that. */
#define DRLSE_PHASES 4
#define DRLSE_COUNT(phase) ((phase) % DRLSE_PHASES)
#define DRLSE_LIST(layout, phase) (DRLSE_PHASES + (phase) % 2 * (layout).tiles)
#define DRLSE_ORDERS(layout, phase) (DRLSE_PHASES + (2 + (phase) % 2) * (layout).tiles)

/* In a narrow band, each tile also has three sets of marks, with a bit for every 2×2 pixels. Two
 * take turns to say what a pass has moved; the third says what it has evolved. */
#define DRLSE_MARKS(layout, which) (DRLSE_PHASES + (4 + (which) * (layout).marks) * (layout).tiles)
#define DRLSE_MOVED(layout, phase) DRLSE_MARKS (layout, (phase) % 2)
#define DRLSE_EVOLVED(layout) DRLSE_MARKS (layout, 2)
#define DRLSE_SCHEDULE_SIZE(layout) DRLSE_MARKS (layout, 3)

/* A tile's orders. One that falls asleep is copied once, so that both copies of phi agree. */
#define DRLSE_EVOLVE 1
#define DRLSE_COPY 2

/* A survey sums up each 64×64 square of each slice. */
#define DRLSE_SQUARE 64
#define DRLSE_AREA_UNIT 1024
#define DRLSE_SURVEY_THREADS DRLSE_SQUARE

typedef struct
{
  int is_fresh;      /* else phi has not changed since the last survey, and the rest is not set */
  int area;          /* the sum of phi + 1 clamped to 0 and 2, in DRLSE_AREA_UNITs */
  int contour;       /* the pixels where |phi| < 1 */
  unsigned int peak; /* the bits of the largest |phi|, which put NaN above infinity */
} DrlseSummary;

/* A bit for every fourth pixel of a square along each axis: whether it lies inside. A survey leaves
 * those of a square that is not fresh as they are. */
#define DRLSE_SAMPLE_STRIDE 4

typedef struct
{
  unsigned short rows[DRLSE_SQUARE / DRLSE_SAMPLE_STRIDE];
} DrlseSamples;

/* A narrow band's tile on the CPU: whole strips for every vector's width, and a word of marks high.
 */
#define DRLSE_STRIPS_WIDTH 168
#define DRLSE_STRIPS_HEIGHT 64

#define DRLSE_MARCH_THREADS 128
#define DRLSE_BAND_THREADS 128
#define DRLSE_VOLUME_THREADS (18 * 14)
