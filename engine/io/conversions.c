#include "io/conversions.h"

#include "io/format.h"

#define EXIF_ORIENTATION 0x0112

void
lb_copy_strided (guint8 *to, gssize to_stride, const guint8 *from, gssize from_stride, gsize size,
                 gsize count)
{
  if (to_stride == (gssize) size && from_stride == (gssize) size)
    {
      memcpy (to, from, size * count);
      return;
    }

/* With a constant size, the compiler needs no call for each item. */
#define COPY(bytes)                                                                                \
  for (gssize i = 0; i < (gssize) count; i++)                                                      \
  memcpy (to + i * to_stride, from + i * from_stride, bytes)

  if (size == 1)
    COPY (1);
  else if (size == 2)
    COPY (2);
  else if (size == 3)
    COPY (3);
  else if (size == 4)
    COPY (4);
  else
    COPY (size);
#undef COPY
}

static gsize
count_pixels (const LbImageInfo *info)
{
  return lb_extent_count (info->extent) * info->n_time_points;
}

LbImage *
lb_expand_palette (const LbImage *indices, const guint8 *palette, GError **error)
{
  LbImageInfo info = lb_image_info_like (indices, 3, LB_SAMPLE_UINT8);
  guint8 *rgb;
  LbImage *image = lb_image_alloc (&info, (gpointer *) &rgb, error);
  gboolean is_wide = indices->info.type == LB_SAMPLE_UINT16;
  for (gsize i = 0, count = image ? count_pixels (&info) : 0; i < count; i++)
    {
      gsize index =
          is_wide ? ((const guint16 *) indices->data)[i] : ((const guint8 *) indices->data)[i];
      memcpy (rgb + 3 * i, palette + 3 * index, 3);
    }
  return image;
}

LbImageInfo
lb_upright_info (const LbImageInfo *stored, int orientation)
{
  LbImageInfo info = *stored;
  if (orientation >= 5 && orientation <= 8)
    {
      info.extent = (LbExtent){ stored->extent.height, stored->extent.width, info.extent.depth };
      info.geometry.spacing[0] = stored->geometry.spacing[1];
      info.geometry.spacing[1] = stored->geometry.spacing[0];
    }
  return info;
}

LbImage *
lb_turn_upright (LbImage *image, int orientation, GError **error)
{
  if (orientation < 2 || orientation > 8)
    return lb_image_ref (image);

  /* From the bottom, or the right, of the stored picture. */
  gboolean from_right =
      orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  gboolean from_bottom =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  gboolean transposed = orientation >= 5;

  LbImageInfo info = lb_upright_info (&image->info, orientation);
  gssize width = image->info.extent.width, height = image->info.extent.height;
  guint8 *to;
  LbImage *upright = lb_image_alloc (&info, (gpointer *) &to, error);
  if (upright == NULL)
    return NULL;

  gssize pixel = (gssize) lb_sample_size (info.type) * info.channels, row = width * pixel;
  gssize across = from_right ? -pixel : pixel, down = from_bottom ? -row : row;
  gssize corner = (from_right ? row - pixel : 0) + (from_bottom ? (height - 1) * row : 0);
  for (gssize plane = 0; plane < (gssize) info.extent.depth * info.n_time_points; plane++)
    for (gssize y = 0; y < info.extent.height; y++, to += info.extent.width * pixel)
      {
        gssize start = plane * height * row + corner + y * (transposed ? across : down);
        lb_copy_strided (to, pixel, (const guint8 *) image->data + start,
                         transposed ? down : across, pixel, info.extent.width);
      }
  return upright;
}

int
lb_exif_orientation (const guint8 *exif, gsize size)
{
  if (size < 8)
    return 1;
  gboolean big_endian = exif[0] == 'M';
  gsize at = lb_read_uint (exif + 4, 4, big_endian);
  if (at > size - 2)
    return 1;

  gsize entries = lb_read_uint (exif + at, 2, big_endian);
  for (at += 2; entries > 0 && at + 12 <= size; entries--, at += 12)
    if (lb_read_uint (exif + at, 2, big_endian) == EXIF_ORIENTATION)
      {
        gboolean is_long = lb_read_uint (exif + at + 2, 2, big_endian) == 4;
        return (int) (lb_read_uint (exif + at + 8, is_long ? 4 : 2, big_endian) & 0xffff);
      }
  return 1;
}

LbImage *
lb_cmyk_to_rgb (const LbImage *cmyk, gboolean inverted, GError **error)
{
  LbImageInfo info = lb_image_info_like (cmyk, 3, cmyk->info.type);
  gpointer rgb;
  LbImage *image = lb_image_alloc (&info, &rgb, error);

#define CONVERT(type, full)                                                                        \
  for (gsize i = 0, count = count_pixels (&info); i < count; i++)                                  \
    for (int c = 0; c < 3; c++)                                                                    \
      {                                                                                            \
        const type *ink = (const type *) cmyk->data + 4 * i;                                       \
        guint32 flip = inverted ? 0 : full;                                                        \
        ((type *) rgb)[3 * i + c] = ((ink[c] ^ flip) * (ink[3] ^ flip) + full / 2) / full;         \
      }

  if (image != NULL && info.type == LB_SAMPLE_UINT8)
    CONVERT (guint8, G_MAXUINT8)
  else if (image != NULL)
    CONVERT (guint16, G_MAXUINT16)
#undef CONVERT
  return image;
}

#define RUN 1024

/* Rescales up to RUN samples from number @first on, within one part, and returns how many. */
static gsize
rescale_run (const LbImage *image, const LbRescale *rescales, gsize part_size, gsize first,
             double *values)
{
  LbSampleType type = image->info.type;
  LbRescale rescale = rescales[first / part_size];
  gsize count = MIN (RUN, part_size - first % part_size);
  lb_samples_to_double (type, (const guint8 *) image->data + first * lb_sample_size (type), 1,
                        count, values);
  for (gsize i = 0; i < count; i++)
    values[i] = values[i] * rescale.slope + rescale.intercept;
  return count;
}

static LbSampleType
type_for_range (double low, double high, gboolean is_whole, LbSampleType stored)
{
  if (is_whole && low >= G_MININT16 && high <= G_MAXINT16)
    return LB_SAMPLE_INT16;
  if (is_whole && low >= 0 && high <= G_MAXUINT16)
    return LB_SAMPLE_UINT16;
  if (is_whole && low >= G_MININT32 && high <= G_MAXINT32)
    return LB_SAMPLE_INT32;
  if (stored == LB_SAMPLE_FLOAT32)
    return LB_SAMPLE_FLOAT32;

  /* From 2^14 on, float32 no longer keeps three decimals. */
  gboolean is_small = lb_sample_size (stored) <= 2 && MAX (-low, high) < 1 << 14;
  return is_small ? LB_SAMPLE_FLOAT32 : LB_SAMPLE_FLOAT64;
}

static void
store_run (const double *values, gsize count, LbSampleType type, gpointer samples, gsize first)
{
#define STORE(ctype)                                                                               \
  for (gsize i = 0; i < count; i++)                                                                \
  ((ctype *) samples)[first + i] = (ctype) values[i]

  if (type == LB_SAMPLE_UINT8)
    STORE (guint8);
  else if (type == LB_SAMPLE_INT8)
    STORE (gint8);
  else if (type == LB_SAMPLE_UINT32)
    STORE (guint32);
  else if (type == LB_SAMPLE_INT16)
    STORE (gint16);
  else if (type == LB_SAMPLE_UINT16)
    STORE (guint16);
  else if (type == LB_SAMPLE_INT32)
    STORE (gint32);
  else if (type == LB_SAMPLE_FLOAT32)
    STORE (float);
  else
    STORE (double);
#undef STORE
}

LbImage *
lb_rescale (LbImage *image, const LbRescale *rescales, gsize count, GError **error)
{
  LbImageInfo info = image->info;
  gboolean is_identity = TRUE, is_whole = !lb_sample_is_float (info.type);
  for (const LbRescale *rescale = rescales; rescale < rescales + count; rescale++)
    {
      is_identity &= rescale->slope == 1 && rescale->intercept == 0;
      is_whole &= fmod (rescale->slope, 1) == 0 && fmod (rescale->intercept, 1) == 0;
    }
  if (is_identity)
    return lb_image_ref (image);

  gsize total = count_pixels (&info) * info.channels;
  double values[RUN], low = 0, high = 0;
  for (gsize first = 0, run; first < total; first += run)
    {
      run = rescale_run (image, rescales, total / count, first, values);
      for (gsize i = 0; i < run; i++)
        {
          low = MIN (values[i], low);
          high = MAX (values[i], high);
        }
    }

  info.type = type_for_range (low, high, is_whole, info.type);
  gpointer samples;
  LbImage *rescaled = lb_image_alloc (&info, &samples, error);
  for (gsize first = 0, run; rescaled != NULL && first < total; first += run)
    {
      run = rescale_run (image, rescales, total / count, first, values);
      store_run (values, run, info.type, samples, first);
    }
  return rescaled;
}

LbSampleType
lb_common_sample_type (LbSampleType a, LbSampleType b)
{
  LbSampleType narrow = lb_sample_size (a) < lb_sample_size (b) ? a : b;
  LbSampleType wide = narrow == a ? b : a;
  gboolean is_unsigned = narrow == LB_SAMPLE_UINT8 || narrow == LB_SAMPLE_UINT16;
  if (a == b || (is_unsigned && lb_sample_size (narrow) < lb_sample_size (wide)))
    return wide;
  return lb_sample_size (wide) <= 2 ? LB_SAMPLE_INT32 : LB_SAMPLE_FLOAT64;
}

LbImage *
lb_convert_samples (LbImage *image, LbSampleType type, GError **error)
{
  if (type == image->info.type)
    return lb_image_ref (image);

  LbImageInfo info = image->info;
  info.type = type;
  gpointer samples;
  LbImage *converted = lb_image_alloc (&info, &samples, error);
  gsize total = count_pixels (&info) * info.channels;
  double values[RUN];
  for (gsize first = 0, run; converted != NULL && first < total; first += run)
    {
      run = rescale_run (image, &(LbRescale){ 1, 0 }, total, first, values);
      store_run (values, run, type, samples, first);
    }
  return converted;
}
