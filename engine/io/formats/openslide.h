/* The scanners' formats that only OpenSlide reads, in a helper that serves tile after tile.
 *
 * It is started as "PROGRAM VERSION PATH", and sends an LbHelperReply that describes a tile, then
 * an LbPyramid. To each LbTileRequest on standard input it answers with a reply and the samples. */
#pragma once

#include "io/format.h"

#define LB_OPENSLIDE_TILE 512

typedef struct
{
  int level, column, row;
} LbTileRequest;

/* For an open source, whose content may well pass for a plain TIFF or JPEG. */
gboolean lb_needs_openslide (const LbSource *source);
