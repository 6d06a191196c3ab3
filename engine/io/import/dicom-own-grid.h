/* The grid that a SEG's frames or an RTSTRUCT's contours make up by themselves. */
#pragma once

#include "io/dicom-objects.h"

/* From the patient's system in mm. FALSE where the point is absurdly far away. */
gboolean lb_dicom_to_voxel (const LbGeometry *geometry, const double point[3], double voxel[3]);

/* One slice with no position, and every time point. There must be a plane. */
LbImageInfo lb_dicom_start_grid (const LbDicomObjects *objects);

/* These give that grid its slices and its place. */
gboolean lb_dicom_fit_grid_to_frames (const LbDicomObjects *objects, LbImageInfo *grid,
                                      GError **error);
/* Contours have no pixels, so they get those of @image. @is_coarse says whether their slices are
 * thicker than its. There must be a contour. */
gboolean lb_dicom_fit_grid_to_contours (const LbDicomObjects *objects, const LbGeometry *image,
                                        LbImageInfo *grid, gboolean *is_coarse, GError **error);
