/* The writer of each format, and what they share. */
#pragma once

#include "analysis/outline.h"
#include "io/export/export.h"

/* An LbExport with its defaults filled in. */
typedef struct
{
  const LbExport *source;
  LbExtent extent;
  LbGeometry geometry;
  LbJob *job;
  FILE *file; /* NULL where the writing makes no file */
} LbWriting;

/* Moves a long @out to the file, so that a writer holds little at a time. Fails when cancelled. */
gboolean lb_writing_flush (const LbWriting *self, GString *out, GError **error);
/* Moves all of @out to the file, and @size bytes more. */
gboolean lb_writing_write (const LbWriting *self, GString *out, gconstpointer data, gsize size,
                           GError **error);

LbColor lb_writing_color (const LbWriting *self, LbLabel label);
/* Valid UTF-8, and never empty. */
char *lb_writing_name (const LbWriting *self, LbLabel label);
/* NULL for none. */
const char *lb_writing_class (const LbWriting *self, LbLabel label);
/* The LbLabel of every object that has pixels or is listed, by rising number. */
GArray *lb_writing_list_objects (const LbWriting *self, GError **error);

/* One object in one slice of one time point. */
typedef struct
{
  LbLabel label;
  int time_point, z;
  const LbRegion *region; /* its box and pixels are the whole image's, but not its runs */
  GPtrArray *polygons;    /* of LbPolygon */
  const char *name, *class_name;
  LbColor color;
} LbExportShape;

typedef gboolean (*LbExportShapeFunc) (const LbExportShape *shape, gpointer data, GError **error);

/* By time point, then slice, then number. Flushes @out after each. */
gboolean lb_writing_for_each_shape (const LbWriting *self, GString *out, LbExportShapeFunc func,
                                    gpointer data, GError **error);

/* Where QuPath and ImageJ have the shape's plane, from 0. */
typedef struct
{
  int time_point, z;
} LbPlane;

LbPlane lb_writing_plane (const LbWriting *self, int time_point, int z);

/* "x,y", many times quicker than printf. */
void lb_append_corner (GString *out, LbCorner corner);
/* @text in quotes, as JSON has it. */
void lb_append_json_string (GString *out, const char *text);

/* Each appends a file to @out, which it may flush on the way. Errors give the cause alone. */
typedef gboolean (*LbWriter) (const LbWriting *writing, GString *out, GError **error);

gboolean lb_write_geojson (const LbWriting *writing, GString *out, GError **error);
gboolean lb_write_svg (const LbWriting *writing, GString *out, GError **error);
gboolean lb_write_coco (const LbWriting *writing, GString *out, GError **error);
gboolean lb_write_roi_set (const LbWriting *writing, GString *out, GError **error);
gboolean lb_write_slicer (const LbWriting *writing, GString *out, GError **error);
gboolean lb_write_dicom_seg (const LbWriting *writing, GString *out, GError **error);
gboolean lb_write_rtstruct (const LbWriting *writing, GString *out, GError **error);
gboolean lb_write_ctc (const LbWriting *writing, GString *out, GError **error);
gboolean lb_write_pyramid (const LbWriting *writing, GString *out, GError **error);
gboolean lb_write_csv (const LbWriting *writing, GString *out, GError **error);
gboolean lb_write_stl (const LbWriting *writing, GString *out, GError **error);
gboolean lb_write_ply (const LbWriting *writing, GString *out, GError **error);

/* Whether a SEG, or an RTSTRUCT with its contours, can refer to the image at @path, which may be
 * NULL. */
gboolean lb_check_dicom_source (const char *path, const char *series, gboolean has_contours,
                                GError **error);
