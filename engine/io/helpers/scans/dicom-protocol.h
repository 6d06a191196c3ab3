/* What the DICOM helper sends after its LbHelperReply, whose depth counts the file's frames: an
 * LbDicomHeader, an LbDicomFrame for each frame and, with "samples", the palette and the samples.
 */
#pragma once

#include "io/helpers/protocol.h"

/* What planes without a position are to each other. */
typedef enum
{
  LB_DICOM_SLICES,
  LB_DICOM_TIME_POINTS,
  LB_DICOM_TILES,
} LbDicomLayout;

/* What a user should be warned of. */
typedef enum
{
  LB_DICOM_SCALES_DIFFER = 1 << 0,
  LB_DICOM_SCALE_IS_STALE = 1 << 1,
  LB_DICOM_MOSAIC = 1 << 2,
  /* The engine finds the rest. */
  LB_DICOM_UNEVEN = 1 << 3,
  LB_DICOM_OUT_OF_LINE = 1 << 4,
  LB_DICOM_NO_SLICE_SPACING = 1 << 5,
  LB_DICOM_NO_PIXEL_SPACING = 1 << 6,
  LB_DICOM_UNEVEN_IN_TIME = 1 << 7,
  LB_DICOM_RAGGED = 1 << 8,
  LB_DICOM_TILES_MISSING = 1 << 9,
} LbDicomDoubt;

typedef struct
{
  char series[17], identity[17]; /* digests of the UIDs; the identity is empty without one */
  char title[100];
  int instance;
  LbDicomLayout layout;
  gboolean stands_alone; /* a view or a clip, which is no time point of another file's image */
  gboolean is_segmentation;
  gboolean may_interleave; /* MR takes a volume's odd and even slices in separate acquisitions */
  int matrix[2];           /* the width and height of the plane that tiles make up */
  LbDicomDoubt doubts;
} LbDicomHeader;

/* Planes that lie at one position and differ in one of these are not each other's time points. */
typedef enum
{
  LB_TRAIT_KIND, /* a digest of the frame's kind */
  LB_TRAIT_ECHO_TIME,
  LB_TRAIT_ECHO,
  LB_TRAIT_DIFFUSION,
  LB_TRAIT_VOLTAGE,
  LB_TRAIT_THICKNESS,
  LB_TRAIT_ENERGY_WINDOW,
  LB_TRAIT_DETECTOR,
  LB_TRAIT_PHASE,
  LB_TRAIT_OPTICAL_PATH,
  LB_TRAIT_SEGMENT,
  LB_N_TRAITS,
} LbDicomTrait;

/* Lengths are in mm and times in seconds. What the file does not say is 0, and all is finite. */
typedef struct
{
  gboolean has_orientation, has_position;
  double axes[2][3];
  double position[3]; /* without @has_position, still the origin if this is the first slice */
  double spacing[3];
  int tile[2]; /* its corner in the matrix */

  char kind[32]; /* such as "P ND" for a phase image */
  double traits[LB_N_TRAITS];
  int time_index, acquisition;
  double trigger, clock; /* since the heartbeat or the injection, and since midnight */
  LbRescale rescale;
} LbDicomFrame;
