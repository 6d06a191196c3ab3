#pragma once

/* Of the CPU's direct form for bytes. Beyond it, running sums measure as quick. */
#define MAX_DIRECT_RADIUS 3

/* Sums over the window along one axis. */
typedef struct
{
  LbBox area; /* to be computed */
  LbBox source, target;
  int source_type, channels;
  int axis, radius;
  int is_masked;  /* by a byte for each sample of the source */
  int tile_width; /* of a task on the CPU */
} SumParams;

typedef struct
{
  LbBox area;   /* to be computed */
  LbBox image;  /* all of it */
  LbBox source; /* and the mask */
  LbBox sums;   /* and the counts */
  LbBox target;
  int type, channels, radius, is_masked;
  int tile_width, tile_height; /* of a task on the CPU */
} MeanParams;
