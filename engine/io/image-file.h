/* Images and labels, from and to files and memory.
 *
 * Reading tells the format by content; writing, by the name's ending. Every error about a path
 * names it. Every @job may be NULL; one that is given gets progress and warnings, and can cancel.
 * Any thread may call these. */
#pragma once

#include "core/slide.h"
#include "core/tile-map.h"
#include "io/atomic-file.h"

#include <levelbrush/job.h>

/* @path is a file, or a folder of DICOM files or of numbered images. @series picks one of its
 * images by the id that lb_list_series() gives; NULL picks the first, with a warning if there are
 * others. A picture's palette is applied, a display's colour map is not, and alpha is dropped. */
LbImage *lb_read_image (const char *path, const char *series, LbJob *job, GError **error);
/* A @series that any TIFF has, unlisted: the pages that are like its first, as slices. Release 1.0
 * read many files so, and its projects may need that. */
#define LB_SERIES_OF_PAGES "pages"
/* Reads no pixels. *@slide is NULL for an image that is not flat and in tiles. */
gboolean lb_open_slide (const char *path, const char *series, LbSlide **slide, LbJob *job,
                        GError **error);
/* The first image in a file's content, such as a pasted picture. */
LbImage *lb_decode_image (GBytes *bytes, GError **error);

/* An image whose values are object numbers: one channel, every time point, with palette indices
 * kept (then display.is_indexed is set). Grey that is stored as RGB is taken as grey. Colours
 * become objects, and the errors of JPEG and of floats are rounded away, each with a warning. */
LbImage *lb_read_labels (const char *path, const char *series, LbJob *job, GError **error);
LbImage *lb_decode_label_image (GBytes *bytes, GError **error);

/* One channel of uint8: 1 where any sample of the file is not 0, else 0. Unless @extent is NULL, a
 * file of another size is refused, and the error gives both sizes. */
LbImage *lb_read_mask (const char *path, const LbExtent *extent, GError **error);

/* A quick look at a file's first bytes, for walking through a folder. FALSE for a folder, unless
 * it is one image, as OME-Zarr is. */
gboolean lb_looks_like_image (const char *path);
gboolean lb_looks_like_dicom (const char *path);
/* The endings that readable files usually have, without the dot, for a file chooser. */
const char *const *lb_readable_endings (void);

/* One image of a file or folder. */
typedef struct
{
  char *id;         /* identifies no patient, so a project may store it */
  char *title;      /* such as "3: CT Thorax"; free text, to be shown but never stored */
  char **files;     /* in the order of the slices */
  LbImageInfo info; /* by the headers: a rescale may yet change the type of the samples */
} LbSeries;

/* The LbSeries at @path, found without reading pixels; never empty. A file's are in its own order;
 * of a folder's, those with most planes come first. */
GPtrArray *lb_list_series (const char *path, LbJob *job, GError **error);
/* The info of one of them. */
gboolean lb_read_image_info (const char *path, const char *series, LbImageInfo *info, LbJob *job,
                             GError **error);

typedef enum
{
  LB_CONTENT_VALUES, /* a filter's result, phi or a picture: the sample type is kept */
  LB_CONTENT_LABELS, /* as lb_labels_to_image() makes them, with any number of time points */
} LbContent;

/* Whether @path ends in .png, .tif, .tiff, .nii, .nii.gz, .nrrd or .mha, in any case. */
gboolean lb_is_image_ending (const char *path);
/* Whether the format of @path can hold such an image; a PNG holds no volume, for example. */
gboolean lb_check_image_fits (const LbImageInfo *info, const char *path, GError **error);

gboolean lb_stage_image (LbStaging *staging, const char *path, LbImage *image, LbContent content,
                         LbJob *job, GError **error);
/* The content of a file with the given @ending, such as ".tif", which holds any image. */
GBytes *lb_encode_image (LbImage *image, LbContent content, const char *ending, GError **error);
