/* What a file format offers, and what its reader and writer are given. */
#pragma once

#include "core/slide.h"
#include "io/source.h"

/* The most that deflate can shrink data by, which bounds what a file can hold. */
#define LB_DEFLATE_RATIO 1032

typedef struct
{
  FILE *file;
  const char *ending; /* one of the format's own */
  const LbImage *image;
  LbContent content;
  LbJob *job;
} LbSink;

/* Errors give the cause alone; the caller adds the file's name. */
typedef struct
{
  gboolean (*sniff) (const guint8 *data, gsize size);
  LbImage *(*read) (const LbSource *source, GError **error);

  const char *endings[3];                                     /* those that it writes */
  gboolean (*fits) (const LbImageInfo *info, GError **error); /* NULL where every image does */
  gboolean (*write) (const LbSink *sink, GError **error);

  /* A format has one of these two, which read no pixels; else listing has to read the image. With
   * @list, a file may hold several images: it appends at least one LbSeries, and @read minds the
   * source's series. */
  gboolean (*describe) (const LbSource *source, LbImageInfo *info, GError **error);
  gboolean (*list) (const LbSource *source, GPtrArray *series, GError **error);
  gboolean (*sniff_folder) (const char *path); /* for a format whose files are folders */
  /* For one whose header may name other files of the image: their paths, or NULL. */
  GStrv (*list_data_files) (const LbSource *source);
  /* For one that can be read by tiles. @access stays zeroed where this very file cannot. */
  gboolean (*open_slide) (const LbSource *source, LbPyramid *pyramid, LbSlideAccess *access,
                          GError **error);
} LbFormat;

extern const LbFormat lb_format_png, lb_format_jpeg, lb_format_tiff, lb_format_pnm,
    lb_format_python, lb_format_video, lb_format_openslide, lb_format_desktop;

/* These return NULL where there is none. */
const LbFormat *lb_format_for_content (const guint8 *data, gsize size);
const LbFormat *lb_format_for_path (const char *path, const char **ending);
const LbFormat *lb_format_for_folder (const char *path);

gboolean lb_sink_write (const LbSink *sink, gconstpointer data, gsize size, GError **error);

static inline gboolean
lb_has_magic (const guint8 *data, gsize size, gsize offset, const char *magic, gsize length)
{
  return size >= offset + length && memcmp (data + offset, magic, length) == 0;
}

/* An unsigned number of 1 to 8 bytes. */
static inline guint64
lb_read_uint (const guint8 *bytes, int size, gboolean big_endian)
{
  guint64 value = 0;
  for (int i = 0; i < size; i++)
    value = value << 8 | bytes[big_endian ? i : size - 1 - i];
  return value;
}
