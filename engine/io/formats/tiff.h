/* What the files of the TIFF reader and writer share. */
#pragma once

#include "io/format.h"

#include <tiffio.h>

/* The line of an ImageJ description that holds what ImageJ has no place for. */
#define LB_TIFF_GEOMETRY_KEY "levelbrush_geometry"

/* Where libtiff's first complaint goes, in place of standard error. */
typedef struct
{
  char message[200];
} LbTiffLog;

TIFFOpenOptions *lb_tiff_options_new (LbTiffLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TIFFOpenOptions, TIFFOpenOptionsFree)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TIFF, TIFFClose)

/* How a page stores its pixels. Pages that agree in all of this make a stack. */
typedef struct
{
  guint32 width, height;
  guint16 samples, bits, sample_format, photometric;
} LbTiffPage;

/* What a page decodes to. */
typedef struct
{
  int channels; /* the first so many samples; alpha follows them */
  LbSampleType type;
  gboolean through_rgba; /* libtiff converts the colours */
} LbTiffPixel;

/* All of these act on libtiff's current page. */
LbTiffPage lb_tiff_page (TIFF *tiff);
gboolean lb_tiff_pixel (TIFF *tiff, LbTiffPixel *pixel, GError **error);
/* The fewest bytes that can hold the page; infinite if its strips lie beyond @file_size. */
double lb_tiff_page_least_size (TIFF *tiff, gsize file_size);
/* Decodes to @to, where pixels are @stride bytes apart. */
gboolean lb_tiff_read_page (TIFF *tiff, LbTiffLog *log, const LbTiffPixel *pixel, guint8 *to,
                            gsize stride, LbJob *job, GError **error);

/* How the pages make up an image, as the first page's tags say. */
typedef struct
{
  int depth, frames, channels; /* channels that have pages of their own */
  GArray *pages;               /* the page (guint) of each plane, ordered [frame][z][channel] */
  gboolean is_contiguous;      /* there is one page, and the other planes follow its pixels */
  gboolean is_partial;         /* other files hold more planes */
  LbGeometry geometry;
} LbTiffStack;

/* Takes the @n_pages as slices unless the tags say otherwise; FALSE if pages are missing. */
gboolean lb_tiff_describe_stack (TIFF *tiff, guint n_pages, LbTiffStack *stack);
/* Its part for OME-XML, which leaves @stack alone if @xml is something else. */
gboolean lb_ome_describe_stack (const char *xml, int samples, guint n_pages, LbTiffStack *stack);

gboolean lb_tiff_write (const LbSink *sink, GError **error);
