/* An open TIFF file: its pages, and their tags. */
#pragma once

#include "io/formats/tiff/page.h"

typedef struct
{
  guint64 offset; /* of its directory */
  LbTiffLayout layout;
  double least_size;
  gboolean is_preview, is_tiled;
} LbTiffPage;

typedef struct
{
  const LbSource *source;
  guint64 position;
  LbTiffLog log;
  TIFF *tiff;
  GArray *pages; /* never empty */
} LbTiffFile;

gboolean lb_tiff_sniff (const guint8 *data, gsize size);

/* @source must outlive the file. */
LbTiffFile *lb_tiff_file_open (const LbSource *source, GError **error);
/* These list one page alone: the first, unless the file is damaged, or the directory at @offset. */
LbTiffFile *lb_tiff_file_glance (const LbSource *source);
LbTiffFile *lb_tiff_file_open_at (const LbSource *source, guint64 offset, GError **error);
void lb_tiff_file_free (LbTiffFile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbTiffFile, lb_tiff_file_free)

static inline LbTiffPage *
lb_tiff_file_page (const LbTiffFile *self, guint page)
{
  return &g_array_index (self->pages, LbTiffPage, page);
}

/* Makes it libtiff's current page. */
gboolean lb_tiff_file_go_to (LbTiffFile *self, guint page, GError **error);
/* Pixels to the unit, and the unit, as the page's tags say; FALSE where they do not. */
gboolean lb_tiff_file_resolution (LbTiffFile *self, guint page, double per_unit[2], guint16 *unit);
/* How many planes like the page's would fit between its start and the file's end, if it is stored
 * so plainly that others can follow it with no directories; else 0. */
double lb_tiff_file_room_for_planes (LbTiffFile *self, guint page);

/* Tags are read here, not by libtiff, which gives private ones differently in each version, and
 * has to load a whole directory for one. */
typedef struct
{
  TIFFDataType type;
  guint64 count;
  guint64 offset; /* of the values */
} LbTiffTag;

gboolean lb_tiff_find_tag (const LbTiffFile *self, guint page, int code, LbTiffTag *tag);
/* As lb_settings_read() gives it; NULL where there is none. */
char *lb_tiff_tag_text (const LbTiffFile *self, guint page, int code);
/* Numbers in the file's byte order; 0 beyond its end. */
guint64 lb_tiff_uint_at (const LbTiffFile *self, guint64 offset, int size);
double lb_tiff_double_at (const LbTiffFile *self, guint64 offset);
