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
} LbWriting;

LbColor lb_writing_color (const LbWriting *self, LbLabel label);
/* Valid UTF-8, and never empty. */
char *lb_writing_name (const LbWriting *self, LbLabel label);

/* One object in one slice of one time point. */
typedef struct
{
  LbLabel label;
  int time_point, z;
  const LbRegion *region;
  GPtrArray *polygons; /* of LbPolygon */
  const char *name;
  LbColor color;
} LbShape;

typedef void (*LbShapeFunc) (const LbShape *shape, gpointer data);

/* By time point, then slice, then number. Fails only when cancelled. */
gboolean lb_writing_for_each_shape (const LbWriting *self, LbShapeFunc func, gpointer data,
                                    GError **error);

/* @text in quotes, as JSON has it. */
void lb_append_json_string (GString *out, const char *text);

/* Each appends a whole file to @out. */
typedef gboolean (*LbWriter) (const LbWriting *writing, GString *out, GError **error);

gboolean lb_write_geojson (const LbWriting *writing, GString *out, GError **error);
gboolean lb_write_svg (const LbWriting *writing, GString *out, GError **error);
gboolean lb_write_coco (const LbWriting *writing, GString *out, GError **error);
gboolean lb_write_roi_set (const LbWriting *writing, GString *out, GError **error);
gboolean lb_write_csv (const LbWriting *writing, GString *out, GError **error);
gboolean lb_write_stl (const LbWriting *writing, GString *out, GError **error);
gboolean lb_write_ply (const LbWriting *writing, GString *out, GError **error);

/* The .csv file; unless @file is NULL, it leads each row. */
gboolean lb_write_table (const LbWriting *writing, const char *file, GString *out, GError **error);
