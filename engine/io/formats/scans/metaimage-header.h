/* The header of ITK's MetaImage: lines of "Key = value", of which ElementDataFile is the last. */
#pragma once

#include "io/source.h"

typedef struct
{
  LbImageInfo info;
  gboolean is_wide;   /* the samples are integers of 64 bits, to become doubles */
  gboolean is_signed; /* of those */
  gboolean is_text, is_compressed, is_swapped;
  char *data_file; /* "LOCAL", "LIST", a name, or a pattern with its first, last and step */
  gsize end;       /* where the header ends */
  gint64 skipped;  /* bytes before the samples in a data file; -1 where they are its last */
} LbMetaHeader;

gboolean lb_meta_header_sniff (const guint8 *data, gsize size);
gboolean lb_meta_header_read (LbMetaHeader *self, const LbSource *source, GError **error);
void lb_meta_header_clear (LbMetaHeader *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LbMetaHeader, lb_meta_header_clear)

/* For samples that follow it in the same file: a zlib stream of @packed_size bytes, or with 0, raw.
 */
char *lb_meta_header_write (const LbImageInfo *info, gsize packed_size);
