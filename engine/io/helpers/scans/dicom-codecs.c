/* Compressed DICOM pixel data: RLE here, the JPEG family through GDCM. */
#include "io/helpers/scans/dicom.h"

#include <dlfcn.h>
#include <sys/resource.h>

#define SYNTAX_RLE "1.2.840.10008.1.2.5"
#define SYNTAX_VIDEO_PREFIX "1.2.840.10008.1.2.4.10"
#define RLE_RATIO 64
#define RLE_HEADER_SIZE 64
/* JPEG-LS and JPEG 2000 spend next to nothing on a blank image. */
#define CODEC_RATIO 65536
/* With room for the stacks of a thread on each of many cores. */
#define CODEC_BASE_MEMORY (1e9 + 16e6 * g_get_num_processors ())
#define FRAME_MARKERS "\xc0\xc1\xc2\xc3\xc9\xca\xcb\xf7"

/* PackBits, to every @stride-th byte. */
static gboolean
expand_segment (const guint8 *from, const guint8 *end, guint8 *to, gsize stride, gsize count)
{
  for (gsize done = 0; done < count;)
    {
      if (end - from < 2)
        return FALSE;
      gsize code = *from++;
      gboolean repeats = code > 128;
      gsize run = code == 128 ? 0 : repeats ? 257 - code : code + 1, stored = repeats ? 1 : run;
      if (stored > (gsize) (end - from))
        return FALSE;
      run = MIN (run, count - done);
      lb_copy_strided (to + done * stride, stride, from, !repeats, 1, run);
      from += stored;
      done += run;
    }
  return TRUE;
}

/* GDCM scrambles RLE with colours of more than 8 bits. A frame has a segment for each byte of a
 * pixel, the highest byte of a sample first. */
static gboolean
decode_rle (LbGdcmFile *file, LbGdcmLayout *layout, guint8 *samples)
{
  gsize sample = lb_dicom_sample_size (layout), pixel = sample * layout->samples;
  gsize count = (gsize) layout->width * layout->height;
  layout->is_planar = FALSE;
  for (gsize frame = 0; frame < (gsize) layout->frames; frame++)
    {
      gsize size;
      const guint8 *data = lb_gdcm_fragment (file, frame, &size);
      if (size < RLE_HEADER_SIZE || lb_read_uint (data, 4, FALSE) != pixel)
        return FALSE;
      for (gsize segment = 0; segment < pixel; segment++)
        {
          gsize start = lb_read_uint (data + 4 + 4 * segment, 4, FALSE);
          gsize byte = G_BYTE_ORDER == G_BIG_ENDIAN ? segment : segment ^ (sample - 1);
          if (start > size
              || !expand_segment (data + start, data + size, samples + frame * count * pixel + byte,
                                  pixel, count))
            return FALSE;
        }
    }
  return TRUE;
}

/* The size that a JPEG, JPEG-LS or JPEG 2000 stream gives itself; FALSE where none is found. */
static gboolean
find_stream_size (const guint8 *data, gsize size, guint64 *width, guint64 *height)
{
  if (!lb_has_magic (data, size, 0, "\xff\xd8", 2))
    {
      const guint8 *start = size > 24 ? memmem (data, size - 20, "\xff\x4f\xff\x51", 4) : NULL;
      if (start == NULL)
        return FALSE;
      *width = lb_read_uint (start + 8, 4, TRUE) - lb_read_uint (start + 16, 4, TRUE);
      *height = lb_read_uint (start + 12, 4, TRUE) - lb_read_uint (start + 20, 4, TRUE);
      return TRUE;
    }

  for (gsize at = 2; at + 9 <= size && data[at] == 0xff;
       at += 2 + lb_read_uint (data + at + 2, 2, TRUE))
    if (data[at + 1] != 0 && strchr (FRAME_MARKERS, data[at + 1]) != NULL)
      {
        *height = lb_read_uint (data + at + 5, 2, TRUE);
        *width = lb_read_uint (data + at + 7, 2, TRUE);
        return *height > 0;
      }
  return FALSE;
}

/* The codecs allocate by either size before they compare them. */
static gboolean
stream_agrees (LbGdcmFile *file, const LbGdcmLayout *layout)
{
  gsize size;
  guint64 width, height;
  const guint8 *data = lb_gdcm_fragment (file, 0, &size);
  return !find_stream_size (data, size, &width, &height)
         || (width == (guint64) layout->width && height == (guint64) layout->height);
}

/* Streams can claim more in other ways too, and the codecs believe them. ASan reserves far more
 * than any limit. */
static void
limit_memory (double bytes)
{
  struct rlimit limit;
  if (dlsym (RTLD_DEFAULT, "__asan_init") != NULL || getrlimit (RLIMIT_DATA, &limit) != 0)
    return;
  limit.rlim_cur = MIN ((rlim_t) bytes, limit.rlim_max);
  setrlimit (RLIMIT_DATA, &limit);
}

guint8 *
lb_dicom_decompress (LbGdcmFile *file, LbGdcmLayout *layout, double file_size, LbHelperReply *reply)
{
  const char *syntax = lb_gdcm_syntax (file);
  if (g_str_has_prefix (syntax, SYNTAX_VIDEO_PREFIX) || layout->bits_allocated == 1)
    {
      lb_helper_refuse (reply, LB_HELPER_UNSUPPORTED, syntax);
      return NULL;
    }

  gsize size = lb_dicom_count_samples (layout) * lb_dicom_sample_size (layout);
  gboolean has_every_frame = lb_gdcm_count_fragments (file) >= (gsize) layout->frames;
  gboolean is_rle = g_str_equal (syntax, SYNTAX_RLE);
  double ratio = is_rle ? RLE_RATIO : CODEC_RATIO;
  if (!lb_helper_check (reply, size, has_every_frame ? file_size * ratio : 0))
    return NULL;

  if (!is_rle && !stream_agrees (file, layout))
    {
      lb_helper_refuse (reply, LB_HELPER_DAMAGED, "Rows, Columns");
      return NULL;
    }

  limit_memory (CODEC_BASE_MEMORY + 32.0 * size + 8 * file_size);
  g_autofree guint8 *samples = lb_helper_alloc (reply, size);
  if (samples == NULL
      || !(is_rle ? decode_rle (file, layout, samples)
                  : lb_gdcm_decode (file, layout, samples, size)))
    return NULL;
  return g_steal_pointer (&samples);
}
