/* What a reader helper sends to the engine.
 *
 * A helper is a small program rather than a shared object. The libraries behind the helpers abort,
 * print or follow the locale on bad input, which a process of their own makes harmless, and none of
 * them is loaded until a file needs it.
 *
 * It is started as "MODULE VERSION headers|samples" and finds paths on standard input, each ended
 * by a NUL. For each it writes to LB_HELPER_REPLY_FD an LbHelperReply and, if that is LB_HELPER_OK,
 * the palette; with "samples" then the samples. The helpers of DICOM and video send more, and say
 * so. */
#pragma once

#include "io/conversions.h"

#define LB_HELPER_REPLY_FD 3
/* Content that is in memory only is open there, and its path is /dev/fd/4. */
#define LB_HELPER_CONTENT_FD 4

typedef enum
{
  LB_HELPER_OK,
  LB_HELPER_DAMAGED,
  LB_HELPER_TRUNCATED,
  LB_HELPER_UNSUPPORTED,
  LB_HELPER_NO_IMAGE,     /* a sound file of something else, such as a report */
  LB_HELPER_NO_DATA_FILE, /* a header whose data, named in the detail, is missing */
  LB_HELPER_NO_MEMORY,
  LB_HELPER_BEYOND_LIMITS, /* lb_image_info_check() tells which */
} LbHelperStatus;

typedef struct
{
  LbHelperStatus status;
  char detail[200];
  LbImageInfo info; /* with display.is_indexed, a palette for every value of the type follows */
  LbRescale rescale;
  gboolean has_uneven_times;
  gboolean is_animation; /* of which this is the first picture */
} LbHelperReply;

static inline gsize
lb_helper_palette_size (const LbImageInfo *info)
{
  return info->display.is_indexed ? (gsize) 3 << (info->type == LB_SAMPLE_UINT8 ? 8 : 16) : 0;
}
