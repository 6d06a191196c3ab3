#pragma once

/* Of the CPU's direct form for bytes. Beyond it, running sums measure as quick. */
#define MAX_DIRECT_RADIUS 3

/* Sums over the window along one axis. */
typedef struct
{
  CutoutBox area; /* to be computed */
  CutoutBox source, target;
  int source_type, channels;
  int axis, radius;
  int is_masked;  /* by a byte for each sample of the source */
  int tile_width; /* of a task on the CPU */
} SumParams;

typedef struct
{
  CutoutBox area;   /* to be computed */
  CutoutBox image;  /* all of it */
  CutoutBox source; /* and the mask */
  CutoutBox sums;   /* and the counts */
  CutoutBox target;
  int type, channels, radius, is_masked;
  int tile_width, tile_height; /* of a task on the CPU */
} MeanParams;
