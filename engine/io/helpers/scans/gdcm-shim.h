/* GDCM's parser and codecs, for C. Making sense of the tags is left to the caller. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct _LbGdcmFile LbGdcmFile;
typedef struct _LbGdcmSet LbGdcmSet;

/* Tags are written 0xGGGGEEEE. */
#define LB_DICOM_PIXEL_DATA 0x7fe00010

/* NULL if the file cannot be parsed. */
LbGdcmFile *lb_gdcm_open (const char *path, gboolean with_pixels, gboolean *is_truncated);
void lb_gdcm_close (LbGdcmFile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbGdcmFile, lb_gdcm_close)

const LbGdcmSet *lb_gdcm_root (LbGdcmFile *self);
const char *lb_gdcm_syntax (LbGdcmFile *self);

/* These accept a NULL @set, and give NULL for what is absent or empty. All that they return lives
 * as long as the file. Binary values are in the machine's byte order. */
const LbGdcmSet *lb_gdcm_item (const LbGdcmSet *set, guint32 tag, int index);
const guint8 *lb_gdcm_value (const LbGdcmSet *set, guint32 tag, gsize *size);

/* The pieces of compressed pixel data; 0 where it is not compressed. */
gsize lb_gdcm_count_fragments (LbGdcmFile *self);
const guint8 *lb_gdcm_fragment (LbGdcmFile *self, gsize index, gsize *size);

typedef struct
{
  int width, height, frames;
  int samples, bits_allocated, bits_stored;
  gboolean is_signed, is_planar;
  char photometric[20];
} LbGdcmLayout;

/* Decompresses every frame to @size bytes, and updates @layout to what the codec made. */
gboolean lb_gdcm_decode (LbGdcmFile *self, LbGdcmLayout *layout, guint8 *to, gsize size);

G_END_DECLS
