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

/* Takes a point p to origin + sum over axes a of p[a] * steps[a]. */
typedef struct
{
  double origin[3];
  double steps[3][3];
} LbAffine;

/* Where unevenly spaced slices lie, counted in mean steps: the places ascend from 0 to count - 1.
 * A table never changes and is never freed, so a geometry is copied by assignment, and two tables
 * are equal only if they are the same. */
typedef struct
{
  int count;
  double places[];
} LbSlicePlaces;

/* A NIfTI file places its voxels twice, and programs differ in which form they believe. The
 * geometry holds the sform, if there is one, and this the rest. */
typedef struct
{
  gboolean is_known;
  int sform_code, qform_code; /* 0 for a form that the file lacks */
  LbAffine to_qform; /* from the geometry's space, so that it outlasts cropping and resampling */
} LbNiftiForms;

/* The centre of voxel i lies at origin + sum over axes a of i[a] * spacing[a] * direction[a], in
 * DICOM's patient system (LPS). With a tilted gantry, the third axis is not the slices' normal. */
typedef struct
{
  double spacing[3]; /* positive; 1 where unknown; the mean, where slices are uneven */
  double origin[3];
  double direction[3][3]; /* a unit vector for each of x, y and z */
  char unit[16];          /* "mm", "um"...; "px" where unknown */
  gboolean has_orientation;
  int nifti_space;       /* NIfTI's code for the system, such as an atlas's; 0 where unknown */
  double frame_interval; /* in seconds; 0 where unknown */
  const LbSlicePlaces *uneven; /* where it is not NULL, a slice's place stands for i[2] */
  LbNiftiForms forms;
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

static inline gboolean
lb_box_contains (LbBox outer, LbBox inner)
{
  return inner.x >= outer.x && inner.y >= outer.y && inner.z >= outer.z
         && inner.width <= outer.x + outer.width - inner.x
         && inner.height <= outer.y + outer.height - inner.y
         && inner.depth <= outer.z + outer.depth - inner.z;
}

LbBox lb_box_intersect (LbBox a, LbBox b);
LbBox lb_box_union (LbBox a, LbBox b);
/* Grown by @margin on every side, then cut to @within. */
LbBox lb_box_grow (LbBox box, int margin, LbExtent within);

static inline double
lb_dot (const double a[3], const double b[3])
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* @product is neither of the factors. */
static inline void
lb_cross (const double a[3], const double b[3], double product[3])
{
  for (int i = 0; i < 3; i++)
    product[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

/* @from and @to may be the same. */
void lb_affine_apply (const LbAffine *self, const double from[3], double to[3]);
LbAffine lb_affine_compose (const LbAffine *first, const LbAffine *then);
/* FALSE where the steps lie in one plane. */
gboolean lb_affine_invert (const LbAffine *self, LbAffine *inverse);

/* Ignores a @spacing that is not positive and finite, and says whether it was taken. */
gboolean lb_geometry_set_spacing (LbGeometry *self, int axis, double spacing);
/* Sets an axis's spacing and direction from the @step between two voxels, likewise. */
gboolean lb_geometry_set_step (LbGeometry *self, int axis, const double step[3]);
/* Makes the third axis the normal of the first two; FALSE if they are parallel. */
gboolean lb_geometry_complete_axes (LbGeometry *self);
/* Sets the slices' relative places from their @heights, in any unit and from any zero. FALSE, and
 * the slices count as even, unless the heights strictly ascend or descend. */
gboolean lb_geometry_set_slice_heights (LbGeometry *self, const double *heights, int count);

/* Whether it says anything of origin or direction, and whether anything at all. */
gboolean lb_geometry_is_placed (const LbGeometry *self);
gboolean lb_geometry_is_calibrated (const LbGeometry *self);
/* Whether any two axes are not at right angles. */
gboolean lb_geometry_is_sheared (const LbGeometry *self);
/* With the axes set at right angles and the spacing kept, which is where ITK puts a tilted series.
 * The first axis and the slices' plane stay. */
LbGeometry lb_geometry_squared (const LbGeometry *self);
/* Where NIfTI's qform puts the voxels; the geometry itself where it has none. */
LbGeometry lb_geometry_by_qform (const LbGeometry *self);
/* For a format with room for one of NIfTI's two forms: the one that ITK believes. */
LbGeometry lb_geometry_by_one_form (const LbGeometry *self);
/* The same voxels in the image's own system, where measurements are given: from the outer corner of
 * the first voxel, x along the rows, y across them in the slice, and z along the slices' normal. */
LbGeometry lb_geometry_upright (const LbGeometry *self);

/* From voxels to the patient's system, as if the slices were even. */
LbAffine lb_geometry_affine (const LbGeometry *self);
/* The place of slice @z, and back; linear between slices and beyond the ends. */
double lb_geometry_slice_place (const LbGeometry *self, double z);
double lb_geometry_slice_at (const LbGeometry *self, double place);
/* How far @z lies from the first slice's outer face, in mean steps, and back. Here slice k reaches
 * from k to k + 1, as a pixel does. @uneven may be NULL. */
double lb_slices_depth (const LbSlicePlaces *uneven, double z);
double lb_slices_at_depth (const LbSlicePlaces *uneven, double depth);
/* A slice reaches half way to each neighbour. This is measured along the slices' normal. */
double lb_geometry_slice_thickness (const LbGeometry *self, int z);

/* Between voxels and the patient's system, in the geometry's unit, for tilted and uneven slices
 * too. Here whole numbers are the voxels' centres, so take 0.5 from an outline's x and y. The two
 * arrays may be the same. The way back is FALSE where the axes lie in one plane. */
void lb_geometry_to_patient (const LbGeometry *self, const double voxel[3], double point[3]);
gboolean lb_geometry_to_voxel (const LbGeometry *self, const double point[3], double voxel[3]);
