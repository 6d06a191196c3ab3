#pragma once

typedef struct
{
  CutoutBox area; /* to be computed */
  CutoutBox source, target;
  int source_type, target_type;
  int channels, axis, reach;

  /* The CPU's pass along y makes the one along x too, a tile to a task. */
  int reach_x, tile_width, tile_height;
} BlurParams;
