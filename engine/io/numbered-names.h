/* What the numbers in the names of a folder's files stand for. */
#pragma once

#include "core/common.h"

/* The same text for names that differ only in their numbers. */
char *lb_name_pattern (const char *path);

/* Files that make one image. */
typedef struct
{
  int n_time_points, depth, channels; /* in files */
  GPtrArray *paths;                   /* borrowed; ordered [time point][z][channel] */
  gboolean has_gaps;                  /* in the numbers of the slices */
} LbNumberedSet;

/* Sorts @paths, which have one pattern, into LbNumberedSet. They are slices in the order of their
 * numbers, unless a word before a number says otherwise, as in "pos1_t003_z12_ch0.tif". */
GPtrArray *lb_arrange_numbered (GPtrArray *paths);
