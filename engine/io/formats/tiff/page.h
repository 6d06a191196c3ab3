/* libtiff's complaints, and the pixels of its current page. */
#pragma once

#include "io/format.h"

#include <tiffio.h>

/* Where libtiff's first complaint goes, in place of standard error. */
typedef struct
{
  char message[200];
} LbTiffLog;

TIFFOpenOptions *lb_tiff_options_new (LbTiffLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TIFFOpenOptions, TIFFOpenOptionsFree)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TIFF, TIFFClose)

/* For a client whose file someone else closes. */
int lb_tiff_close_nothing (thandle_t handle);
/* Tells by the complaint whether the file is damaged, or of a kind that libtiff lacks. */
gboolean lb_tiff_fail (const LbTiffLog *log, GError **error);

/* How a page stores its pixels. */
typedef struct
{
  guint32 width, height;
  guint16 samples, bits, sample_format, photometric;
  gboolean is_planar; /* several samples, each in a plane of its own */
} LbTiffLayout;

/* Whether two pages can lie in one image. */
gboolean lb_tiff_layouts_agree (const LbTiffLayout *a, const LbTiffLayout *b);

/* What a page decodes to. */
typedef struct
{
  int channels; /* so many samples from the first on; alpha follows them */
  LbSampleType type;
  gboolean through_rgba; /* libtiff converts the colours */
  int first;
} LbTiffPixel;

LbTiffLayout lb_tiff_layout (TIFF *tiff);
gboolean lb_tiff_pixel (TIFF *tiff, gboolean may_have_alpha, LbTiffPixel *pixel, GError **error);
/* The fewest bytes that can hold the page; infinite if its strips lie beyond @file_size. */
double lb_tiff_page_least_size (TIFF *tiff, gsize file_size);
/* Decodes to @to, which is zeroed, and where pixels are @stride bytes apart. */
gboolean lb_tiff_read_page (TIFF *tiff, LbTiffLog *log, const LbTiffPixel *pixel, guint8 *to,
                            gsize stride, LbJob *job, GError **error);
/* The same for one tile, at its full width, of a page that needs no conversion through RGBA. */
gboolean lb_tiff_read_tile (TIFF *tiff, LbTiffLog *log, const LbTiffPixel *pixel, int column,
                            int row, guint8 *to, gsize stride, GError **error);
