/* Labels into any kind of result file. The ending of the name picks the format. */
#pragma once

#include "analysis/measure.h"
#include "core/object-list.h"
#include "io/atomic-file.h"

/* Everything is borrowed. Only labels and n_time_points are needed. */
typedef struct
{
  /* One map for each time point. A NULL map has no objects, but one at least must be given. */
  LbTileMap *const *labels;
  int n_time_points;

  const GArray *objects; /* their names, colours and classes; see core/object-list.h */

  LbImage *image;             /* unfiltered, for intensities; map i lies on its time point i */
  const LbGeometry *geometry; /* defaults to the image's */
  const char *image_path;     /* named in COCO files, and referred to by DICOM */
  const char *series;         /* which image of that path, for DICOM to refer to; may be NULL */
  int first_time_point;       /* which of that image's the first map lies on */
  /* QuPath and ImageJ open the film as slices, as they do a plain stack. */
  gboolean time_points_are_slices;
  gboolean is_untracked; /* so no object has a speed */

  /* Where the maps cover only a portion of an image, both of these. Outlines and tables are then in
   * the coordinates of the whole. */
  LbPortion portion;
  const LbImageInfo *whole;
  /* A slide's LbFootprints stand in for the maps, and the slide, unless NULL, for the image. */
  const GPtrArray *footprints;
  LbSlide *slide;
  int channel; /* of the slide; or LB_ALL_CHANNELS */
} LbExport;

typedef struct
{
  const char *ending; /* with its dot */
  const char *title;  /* marked with N_() */
  gboolean holds_volumes, holds_flat_images, holds_film;
  gboolean needs_dicom, needs_film;
} LbExportFormat;

/* For a file chooser. Ends with a NULL ending. */
const LbExportFormat *lb_export_formats (void);
/* The format that a name asks for, or NULL. */
const LbExportFormat *lb_export_find_format (const char *path);

/* For asking before the work starts: whether the ending is known (a wrong usage if not), */
gboolean lb_export_check_ending (const char *path, GError **error);
/* and whether its format holds labels of this size. */
gboolean lb_export_check_fits (const char *path, LbExtent extent, int n_time_points,
                               GError **error);
/* And whether it can do with the image at @image_path, which may be NULL: DICOM refers to DICOM. */
gboolean lb_export_check_source (const char *path, const char *image_path, const char *series,
                                 GError **error);

/* And whether it holds the objects of a whole slide, or those of a portion of an image. */
gboolean lb_export_check_portion (const char *path, gboolean is_slide, GError **error);

/* The size of what outlines lie on. */
LbExtent lb_export_get_outlined_extent (const LbExport *self);

/* Adds one file to @staging; commit it when all are there. @job may be NULL. */
gboolean lb_export_stage (const LbExport *self, LbStaging *staging, const char *path, LbJob *job,
                          GError **error);

/* Adds the objects' outlines alone, as an image: their numbers on their outermost pixels. */
gboolean lb_export_stage_outline (const LbExport *self, LbStaging *staging, const char *path,
                                  LbJob *job, GError **error);
