/* Sizes and boxes in pixels, and where the pixels lie in the world. */
#pragma once

#include "core/common.h"

typedef struct
{
  int width, height, depth;
} LbExtent;

typedef struct
{
  int x, y, z;
  int width, height, depth;
} LbBox;

/* The centre of voxel i lies at origin + sum over axes a of i[a] * spacing[a] * direction[a], in
 * DICOM's patient system (LPS). */
typedef struct
{
  double spacing[3]; /* positive; 1 where unknown */
  double origin[3];
  double direction[3][3]; /* a unit vector for each of x, y and z */
  char unit[16];          /* "mm", "um"...; "px" where unknown */
  gboolean has_orientation;
  int nifti_space;       /* NIfTI's code for the system, such as an atlas's; 0 where unknown */
  double frame_interval; /* in seconds; 0 where unknown */
} LbGeometry;

#define LB_GEOMETRY_INIT                                                                           \
  {                                                                                                \
    .spacing = { 1, 1, 1 }, .direction = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }, .unit = "px"   \
  }

static inline gsize
lb_extent_count (LbExtent extent)
{
  return (gsize) extent.width * extent.height * extent.depth;
}

static inline gboolean
lb_extent_equal (LbExtent a, LbExtent b)
{
  return a.width == b.width && a.height == b.height && a.depth == b.depth;
}

static inline LbBox
lb_box_whole (LbExtent extent)
{
  return (LbBox){ 0, 0, 0, extent.width, extent.height, extent.depth };
}

static inline LbExtent
lb_box_extent (LbBox box)
{
  return (LbExtent){ box.width, box.height, box.depth };
}

static inline gboolean
lb_box_is_empty (LbBox box)
{
  return box.width <= 0 || box.height <= 0 || box.depth <= 0;
}

/* "640×480", or "640×480×20" for a volume. */
char *lb_extent_to_string (LbExtent extent);

LbBox lb_box_intersect (LbBox a, LbBox b);
LbBox lb_box_union (LbBox a, LbBox b);
/* Grown by @margin on every side, then cut to @within. */
LbBox lb_box_grow (LbBox box, int margin, LbExtent within);
