#pragma once

#define NOISE_THREADS 256
/* The samples that a thread takes of a single channel, whose rows are padded to a multiple. */
#define NOISE_RUN 4

typedef struct
{
  CutoutBox area; /* the centres of the windows */
  CutoutBox source;
  int channels;
  int rows;          /* of a group */
  int strips, bands; /* the groups across and down a slice */
} NoiseParams;

typedef struct
{
  int channels, parts;
} FoldParams;
