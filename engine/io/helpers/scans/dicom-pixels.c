/* From a DICOM file's pixel data to grey values, indices or interleaved RGB. */
#include "io/helpers/scans/dicom.h"

#define SYNTAX_BIG_ENDIAN "1.2.840.10008.1.2.2"

static const guint8 *
find_floats (const LbGdcmSet *root, gsize *size)
{
  const guint8 *floats = lb_gdcm_value (root, TAG_FLOAT_PIXEL_DATA, size);
  return floats ? floats : lb_gdcm_value (root, TAG_DOUBLE_PIXEL_DATA, size);
}

static gboolean
choose_type (const LbGdcmSet *root, const LbGdcmLayout *layout, gboolean is_indexed,
             LbSampleType *type)
{
  gsize size;
  int bits = layout->bits_allocated;
  gboolean is_signed = layout->is_signed && !is_indexed;
  if (find_floats (root, &size) != NULL)
    {
      *type = bits == 64 ? LB_SAMPLE_FLOAT64 : LB_SAMPLE_FLOAT32;
      return (bits == 32 || bits == 64) && layout->samples == 1 && !is_indexed;
    }

  g_autofree guint16 *table = is_indexed ? NULL : lb_dicom_read_modality_table (root, layout);
  *type = table != NULL            ? LB_SAMPLE_UINT16
          : bits == 32             ? (is_signed ? LB_SAMPLE_INT32 : LB_SAMPLE_UINT32)
          : bits == 16             ? (is_signed ? LB_SAMPLE_INT16 : LB_SAMPLE_UINT16)
          : bits == 8 && is_signed ? LB_SAMPLE_INT8
                                   : LB_SAMPLE_UINT8;
  return bits == 8 || bits == 16
         || (!is_indexed && (bits == 32 || (bits == 1 && layout->samples == 1)));
}

gboolean
lb_dicom_describe_pixels (LbGdcmFile *file, LbGdcmLayout *layout, LbHelperReply *reply)
{
  const LbGdcmSet *root = lb_gdcm_root (file);
  double frames = lb_dicom_number (root, TAG_FRAMES, 1);
  int bits = lb_dicom_short (root, TAG_BITS_ALLOCATED, 0, 0),
      stored = lb_dicom_short (root, TAG_BITS_STORED, 0, 0);
  *layout = (LbGdcmLayout){
    .width = lb_dicom_short (root, TAG_COLUMNS, 0, 0),
    .height = lb_dicom_short (root, TAG_ROWS, 0, 0),
    .frames = (int) CLAMP (frames, 1, G_MAXINT),
    .samples = lb_dicom_short (root, TAG_SAMPLES, 0, 1),
    /* Some call 12 bits what they store in 16. */
    .bits_allocated = bits == 12 ? 16 : bits,
    .bits_stored = stored > 0 && stored < bits ? stored : bits,
    .is_signed = lb_dicom_short (root, TAG_SIGNED, 0, 0) == 1,
    .is_planar = lb_dicom_short (root, TAG_PLANAR, 0, 0) == 1,
  };
  if (layout->width == 0 || layout->height == 0 || bits == 0)
    return lb_helper_refuse (reply, LB_HELPER_NO_IMAGE, NULL);

  g_autofree char *photometric = lb_dicom_text (root, TAG_PHOTOMETRIC);
  g_strlcpy (layout->photometric, *photometric ? photometric : "RGB", sizeof layout->photometric);
  gboolean is_indexed = layout->samples == 1 && g_str_has_prefix (photometric, "PALETTE");
  LbSampleType type;
  if (!choose_type (root, layout, is_indexed, &type)
      || (layout->samples != 1 && layout->samples != 3))
    {
      g_autofree char *detail =
          g_strdup_printf ("SamplesPerPixel = %d, BitsAllocated = %d", layout->samples, bits);
      return lb_helper_refuse (reply, LB_HELPER_UNSUPPORTED, detail);
    }

  reply->info = lb_image_info ((LbExtent){ layout->width, layout->height, layout->frames },
                               layout->samples, type);
  reply->info.display.is_indexed = is_indexed;
  reply->info.display.inverted = g_str_equal (photometric, "MONOCHROME1");
  return lb_helper_check (reply, 0, 0);
}

static guint8 *
unpack (LbGdcmFile *file, LbGdcmLayout *layout, LbHelperReply *reply)
{
  gsize held, count = lb_dicom_count_samples (layout), size = count * lb_dicom_sample_size (layout);
  const guint8 *floats = find_floats (lb_gdcm_root (file), &held);
  const guint8 *data =
      floats ? floats : lb_gdcm_value (lb_gdcm_root (file), LB_DICOM_PIXEL_DATA, &held);
  gboolean shares_colors = layout->samples == 3 && layout->bits_allocated == 8 && held < size
                           && count % 2 == 0 && g_str_has_suffix (layout->photometric, "_422");
  gsize needed = layout->bits_allocated == 1 ? LB_CEIL_DIV (count, 8)
                 : shares_colors             ? size / 3 * 2
                                             : size;
  guint8 *samples = lb_helper_check (reply, needed, held) ? lb_helper_alloc (reply, size) : NULL;
  if (samples == NULL)
    return NULL;

  if (layout->bits_allocated == 1)
    for (gsize i = 0; i < count; i++)
      samples[i] = data[i / 8] >> i % 8 & 1 ? G_MAXUINT8 : 0;
  else if (shares_colors)
    for (gsize i = 0; i < count / 3; i++)
      {
        const guint8 *pair = data + i / 2 * 4;
        memcpy (samples + 3 * i, (guint8[]){ pair[i % 2], pair[2], pair[3] }, 3);
      }
  else
    memcpy (samples, data, size);
  layout->is_planar &= !shares_colors;

  /* GDCM has swapped the bytes of each word, but not the two words of a 32-bit value. */
  if (floats == NULL && layout->bits_allocated == 32
      && g_str_equal (lb_gdcm_syntax (file), SYNTAX_BIG_ENDIAN))
    for (guint32 *value = (guint32 *) samples; value < (guint32 *) samples + count; value++)
      *value = *value << 16 | *value >> 16;
  return samples;
}

static gboolean
interleave (guint8 *samples, const LbGdcmLayout *layout, LbHelperReply *reply)
{
  gsize size = lb_dicom_sample_size (layout), count = (gsize) layout->width * layout->height;
  g_autofree guint8 *planes = lb_helper_alloc (reply, 3 * count * size);
  for (gsize frame = 0; planes != NULL && frame < (gsize) layout->frames; frame++)
    {
      guint8 *pixels = samples + frame * 3 * count * size;
      memcpy (planes, pixels, 3 * count * size);
      for (gsize c = 0; c < 3; c++)
        lb_copy_strided (pixels + c * size, 3 * size, planes + c * count * size, size, size, count);
    }
  return planes != NULL;
}

/* The other bits of a sample may hold anything, such as an overlay. */
static void
keep_stored_bits (guint8 *samples, const LbGdcmLayout *layout, int high_bit)
{
  int low_bit =
      CLAMP (high_bit + 1, layout->bits_stored, layout->bits_allocated) - layout->bits_stored;
  guint32 mask = (1u << layout->bits_stored) - 1, sign = layout->is_signed ? mask / 2 + 1 : 0;
  gsize count = lb_dicom_count_samples (layout);

#define KEEP(type)                                                                                 \
  for (gsize i = 0; i < count; i++)                                                                \
  ((type *) samples)[i] = ((((type *) samples)[i] >> low_bit & mask) ^ sign) - sign

  if (layout->bits_allocated == 8)
    KEEP (guint8);
  else if (layout->bits_allocated == 16)
    KEEP (guint16);
  else
    KEEP (guint32);
#undef KEEP
}

static void
ybr_to_rgb (guint8 *samples, const LbGdcmLayout *layout)
{
  gboolean is_wide = layout->bits_allocated == 16,
           is_partial = strstr (layout->photometric, "PARTIAL") != NULL;
  guint16 *wide = (guint16 *) samples;
  float top = (float) ((1 << layout->bits_stored) - 1), middle = (top + 1) / 2;
  float black = is_partial ? middle / 8 : 0, y_gain = is_partial ? 255 / 219.0f : 1,
        gain = is_partial ? 255 / 224.0f : 1;
  for (gsize i = 0, count = lb_dicom_count_samples (layout); i < count; i += 3)
    {
      float y = ((is_wide ? wide[i] : samples[i]) - black) * y_gain;
      float blue = ((is_wide ? wide[i + 1] : samples[i + 1]) - middle) * gain;
      float red = ((is_wide ? wide[i + 2] : samples[i + 2]) - middle) * gain;
      float rgb[3] = { y + 1.402f * red, y - 0.344136f * blue - 0.714136f * red,
                       y + 1.772f * blue };
      for (int c = 0; c < 3; c++)
        if (is_wide)
          wide[i + c] = (guint16) CLAMP (rgb[c] + 0.5f, 0, top);
        else
          samples[i + c] = (guint8) CLAMP (rgb[c] + 0.5f, 0, top);
    }
}

static guint8 *
apply_table (const guint8 *samples, const LbGdcmLayout *layout, const guint16 *table,
             LbHelperReply *reply)
{
  gsize count = lb_dicom_count_samples (layout);
  guint16 *values = lb_helper_alloc (reply, count * sizeof *values);
  for (gsize i = 0; values != NULL && i < count; i++)
    values[i] = table[layout->bits_allocated == 8 ? samples[i] : ((const guint16 *) samples)[i]];
  return (guint8 *) values;
}

guint8 *
lb_dicom_read_pixels (LbGdcmFile *file, LbGdcmLayout layout, double file_size, LbHelperReply *reply)
{
  const LbGdcmSet *root = lb_gdcm_root (file);
  gboolean is_float = lb_sample_is_float (reply->info.type);
  gboolean is_compressed = !is_float && lb_gdcm_count_fragments (file) > 0;
  g_autofree guint8 *samples = is_compressed ? lb_dicom_decompress (file, &layout, file_size, reply)
                                             : unpack (file, &layout, reply);
  if (samples == NULL
      || (layout.samples == 3 && layout.is_planar && !interleave (samples, &layout, reply)))
    return NULL;

  if (!is_float && layout.bits_stored < layout.bits_allocated)
    keep_stored_bits (samples, &layout,
                      is_compressed ? 0 : lb_dicom_short (root, TAG_HIGH_BIT, 0, 0));
  /* The codec of JPEG 2000 has undone its own colour transforms, YBR_ICT and YBR_RCT. */
  if (layout.samples == 3 && layout.bits_allocated <= 16
      && (g_str_has_prefix (layout.photometric, "YBR_FULL")
          || g_str_has_prefix (layout.photometric, "YBR_PARTIAL")))
    ybr_to_rgb (samples, &layout);

  g_autofree guint16 *table =
      reply->info.display.is_indexed ? NULL : lb_dicom_read_modality_table (root, &layout);
  return table ? apply_table (samples, &layout, table, reply) : g_steal_pointer (&samples);
}
