/* How the pages of a TIFF make up images. TIFF itself does not say; each program notes it in its
 * own way, and each of these dialects has a function here that appends what it finds to a list. */
#pragma once

#include "io/formats/tiff/file.h"
#include "io/formats/tiff/value-function.h"
#include "io/pixel-size.h"

/* The line of an ImageJ description that holds what ImageJ has no place for. */
#define LB_TIFF_GEOMETRY_KEY "levelbrush_geometry"

typedef struct
{
  guint file; /* 0 for the file at hand, else one more than its place in the series' files */
  guint page;
  guint sample; /* where a page's samples are planes of their own */
} LbTiffPlane;

typedef struct
{
  char *title;
  guint model;                        /* a page of this file that is like all planes */
  int n_time_points, depth, channels; /* in planes, so an RGB page is one channel here */
  LbTiffPlane *planes;                /* ordered [time point][z][channel] */
  GPtrArray *files;                   /* the paths of other files with planes */

  gboolean is_contiguous; /* a plane's page counts planes that follow the model's pixels */
  gboolean splits_samples;
  gboolean has_no_alpha;
  gboolean is_shaped;   /* only tifffile's description tells its axes */
  gboolean is_measured; /* so a palette is only for display */
  LbValueFunction function;
  LbGeometry geometry;
  LbNotedSize noted_size; /* goes before the geometry's */
  char *warning;          /* for whoever reads this series */
} LbTiffSeries;

GPtrArray *lb_tiff_series_list_new (void);
/* Appends one with room for its planes, and the model page's own pixel size. */
LbTiffSeries *lb_tiff_series_add (GPtrArray *list, LbTiffFile *file, guint model, int n_time_points,
                                  int depth, int channels, GError **error);

static inline gsize
lb_tiff_series_count (const LbTiffSeries *self)
{
  return (gsize) self->n_time_points * self->depth * self->channels;
}

#define LB_TIFF_MAX_AXES 16

/* The axes along which planes follow each other, the slowest first. A name is T, Z, C, or P for
 * positions, which are series of their own; it may repeat. */
typedef struct
{
  char names[LB_TIFF_MAX_AXES + 1];
  guint sizes[LB_TIFF_MAX_AXES];
} LbTiffAxes;

/* The product of the sizes of the axes with one of these @names. */
double lb_tiff_axes_size (const LbTiffAxes *self, const char *names);
/* Where plane number @index goes among a series' planes; those of the next position follow. */
gsize lb_tiff_axes_place (const LbTiffAxes *self, gsize index);
/* Appends a series for each position, from as many of @pages (guint) as the axes need. With
 * @samples above 1, that many planes lie in each page. Without @pages, they are contiguous. */
gboolean lb_tiff_series_lay_out (GPtrArray *list, LbTiffFile *file, guint model,
                                 const LbTiffAxes *axes, const guint *pages, guint samples,
                                 GError **error);

/* The pages (guint) that are like the first that is no preview. */
GArray *lb_tiff_main_pages (const LbTiffFile *file);

/* The files that an OME-TIFF names: that of its description, and those of its planes. Else NULL. */
GStrv lb_tiff_list_ome_files (const LbSource *source);

/* The dialects. They leave the list empty for a file that is not theirs. */
typedef gboolean (*LbTiffDialect) (LbTiffFile *file, GPtrArray *list, GError **error);
gboolean lb_tiff_list_ome (LbTiffFile *file, GPtrArray *list, GError **error);
gboolean lb_tiff_list_micro_manager (LbTiffFile *file, GPtrArray *list, GError **error);
gboolean lb_tiff_list_imagej (LbTiffFile *file, GPtrArray *list, GError **error);
gboolean lb_tiff_list_lsm (LbTiffFile *file, GPtrArray *list, GError **error);
gboolean lb_tiff_list_metamorph (LbTiffFile *file, GPtrArray *list, GError **error);
gboolean lb_tiff_list_shaped (LbTiffFile *file, GPtrArray *list, GError **error);
/* Takes any file: pages that are alike are slices. */
gboolean lb_tiff_list_plain (LbTiffFile *file, GPtrArray *list, GError **error);

/* Takes the sizes and the time interval from an ImageJ description. */
void lb_tiff_calibrate_imagej (LbTiffFile *file, const char *text, LbTiffSeries *series);
