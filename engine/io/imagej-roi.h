/* The layout of ImageJ's .roi files, for their reader and their writer. Each has a header, the
 * coordinates, a second header, the name and the properties, all big-endian; texts are UTF-16. */
#pragma once

#include "core/tile-map.h"

#define LB_ROI_MAGIC "Iout"
#define LB_ROI_HEADER_SIZE 64

enum /* places in the first header */
{
  LB_ROI_AT_VERSION = 4,
  LB_ROI_AT_TYPE = 6,
  LB_ROI_AT_TOP = 8,
  LB_ROI_AT_LEFT = 10,
  LB_ROI_AT_BOTTOM = 12,
  LB_ROI_AT_RIGHT = 14,
  LB_ROI_AT_N_CORNERS = 16,
  LB_ROI_AT_FLOATS = 18, /* four, whose meaning follows the type; or a larger count of corners */
  LB_ROI_AT_PATH_LENGTH = 36,
  LB_ROI_AT_STROKE_COLOR = 40,
  LB_ROI_AT_FILL_COLOR = 44,
  LB_ROI_AT_SUBTYPE = 48,
  LB_ROI_AT_OPTIONS = 50,
  LB_ROI_AT_BREADTH = 52, /* a float, in rotated shapes */
  LB_ROI_AT_ARC_SIZE = 54,
  LB_ROI_AT_POSITION = 56,
  LB_ROI_AT_SECOND_HEADER = 60,
};

enum /* and in the second, where a text has its place and then its length */
{
  LB_ROI_AT_CHANNEL = 4,
  LB_ROI_AT_SLICE = 8,
  LB_ROI_AT_FRAME = 12,
  LB_ROI_AT_NAME = 16,
  LB_ROI_AT_GROUP = 30,
  LB_ROI_AT_PROPERTIES = 40,
};

enum /* the types that enclose an area */
{
  LB_ROI_POLYGON = 0,
  LB_ROI_RECTANGLE = 1, /* or, with a path, a composite */
  LB_ROI_OVAL = 2,
  LB_ROI_FREEHAND = 7,
  LB_ROI_TRACED = 8,
};

enum /* the steps of a composite's path, each followed by its points */
{
  LB_ROI_MOVE,
  LB_ROI_LINE,
  LB_ROI_QUADRATIC,
  LB_ROI_CUBIC,
  LB_ROI_CLOSE,
};

/* The comment of our archives: the image's width, height, slices and time points. */
#define LB_ROI_SET_COMMENT "Levelbrush "

/* The name of an ROI's entry in our archives. @position is 0 in a single image. */
char *lb_roi_name_entry (guint position, LbLabel label, const char *name);
