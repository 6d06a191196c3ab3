/* What OME-XML says of a TIFF's images. */
#pragma once

#include "io/formats/tiff/series.h"

/* A TiffData element: @count planes from number @first on lie in the pages from @page on. */
typedef struct
{
  guint64 first;
  guint page, count;
  char *file_name, *uuid; /* NULL where they are not given */
} LbOmeRun;

typedef struct
{
  char *name;
  LbTiffAxes axes; /* T, Z and C in the file's order; an RGB page is one channel */
  LbGeometry geometry;
  GArray *runs;
} LbOmeImage;

typedef struct
{
  char *uuid;
  char *metadata_file; /* where that has the images, and this text has none */
  GPtrArray *images;
} LbOme;

/* Whatever comes before a flaw in the XML still counts. @samples is that of the file's pages, for
 * images that do not state their own. */
LbOme *lb_ome_parse (const char *xml, guint samples);
void lb_ome_free (LbOme *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbOme, lb_ome_free)
