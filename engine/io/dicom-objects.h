/* A DICOM SEG or RTSTRUCT in plain arrays, as it passes between the engine and the helper
 * "objects", which alone knows the tags.
 *
 * To a path the helper answers with an LbHelperReply and one of these: with "headers" one plane
 * that has the UIDs of any image, with "samples" the file's objects. Given one of these as content
 * in memory, it answers with an LbHelperReply, the size of the DICOM file as a guint64, and that
 * file. */
#pragma once

#include "analysis/region.h"
#include "core/palette.h"

#define LB_SEG_CLASS_UID "1.2.840.10008.5.1.4.1.1.66.4"
#define LB_LABEL_MAP_CLASS_UID "1.2.840.10008.5.1.4.1.1.66.7"
#define LB_RTSTRUCT_CLASS_UID "1.2.840.10008.5.1.4.1.1.481.3"

typedef char LbUid[65];

/* A slice or frame of an image; of a SEG's frame or a contour, the one that it was drawn on. Each
 * UID is empty where it is unknown. */
typedef struct
{
  LbUid study, series, frame_of_reference, sop_class, instance;
  int frame; /* from 1; 0 where the instance has no frames */
  int time_point, z;
  int x, y; /* of a tile, in a slide */

  gboolean has_position;
  double position[3], axes[2][3];
  double spacing[3];    /* along x, y and the normal; 0 where unknown */
  gboolean states_step; /* else the last is the thickness of the slice */
} LbSourcePlane;

typedef struct
{
  LbLabel label;
  gboolean has_color;
  LbColor color;
  guint name, class_name; /* places in the texts */
  gboolean has_open_contours;
} LbDicomSegment;

/* A segment's runs in one plane, or one closed contour. */
typedef struct
{
  guint segment, plane;
  guint first, count; /* of the runs or the points */
} LbDicomShape;

typedef struct
{
  double at[3]; /* in the patient's system, in mm */
} LbDicomPoint;

typedef struct
{
  gboolean has_contours; /* an RTSTRUCT, whose shapes have points */
  gboolean is_fractional;
  int width, height;
  guint source_path; /* the place of a text: the file to take the patient and the study from */
} LbDicomSummary;

typedef struct
{
  LbDicomSummary header;
  GArray *planes, *segments, *shapes, *runs, *points;
  GArray *texts; /* in UTF-8, each ended by a NUL; the first is empty */
} LbDicomObjects;

#define lb_dicom_plane(self, index) (&g_array_index ((self)->planes, LbSourcePlane, index))
#define lb_dicom_segment(self, index) (&g_array_index ((self)->segments, LbDicomSegment, index))
#define lb_dicom_shape(self, index) (&g_array_index ((self)->shapes, LbDicomShape, index))
#define lb_dicom_run(self, index) (&g_array_index ((self)->runs, LbRun, index))
#define lb_dicom_point(self, index) (g_array_index ((self)->points, LbDicomPoint, index).at)
#define lb_dicom_string(self, place) (&g_array_index ((self)->texts, char, place))

LbDicomObjects *lb_dicom_objects_new (void);
void lb_dicom_objects_free (LbDicomObjects *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbDicomObjects, lb_dicom_objects_free)

/* @text may be NULL. */
gboolean lb_dicom_objects_add_text (LbDicomObjects *self, const char *text, guint *place,
                                    GError **error);

/* Moves @size bytes to or from @data. */
typedef gboolean (*LbTransferFunc) (gpointer channel, gpointer data, gsize size, GError **error);

gboolean lb_dicom_objects_send (LbDicomObjects *self, LbTransferFunc send, gpointer channel,
                                GError **error);
/* Every index and text in the result is sound, whatever came. */
LbDicomObjects *lb_dicom_objects_receive (LbTransferFunc receive, gpointer channel, GError **error);
