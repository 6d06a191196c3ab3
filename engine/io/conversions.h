/* From samples as files store them to samples as people mean them. */
#pragma once

#include "core/image.h"

/* Copies @count items of @size bytes; the strides are in bytes too. */
void lb_copy_strided (guint8 *to, gssize to_stride, const guint8 *from, gssize from_stride,
                      gsize size, gsize count);

/* @palette has red, green and blue for every value of the type of @indices, uint8 or uint16. */
LbImage *lb_expand_palette (const LbImage *indices, const guint8 *palette, GError **error);

/* Turns and mirrors every slice as EXIF's @orientation says; 1 and unknown ones change nothing. */
LbImage *lb_turn_upright (LbImage *image, int orientation, GError **error);
LbImageInfo lb_upright_info (const LbImageInfo *stored, int orientation);
/* The orientation in an EXIF block, which starts with a TIFF header; 1 where it has none. */
int lb_exif_orientation (const guint8 *exif, gsize size);

/* From four channels of ink, uint8 or uint16, which Adobe's JPEG files store @inverted. */
LbImage *lb_cmyk_to_rgb (const LbImage *cmyk, gboolean inverted, GError **error);

typedef struct
{
  double slope, intercept;
} LbRescale;

/* The image consists of @count equal parts, each with its own rescale. The result has the smallest
 * type that keeps the values. */
LbImage *lb_rescale (LbImage *image, const LbRescale *rescales, gsize count, GError **error);

/* A type that holds every value of both. */
LbSampleType lb_common_sample_type (LbSampleType a, LbSampleType b);
/* @type must hold the values. */
LbImage *lb_convert_samples (LbImage *image, LbSampleType type, GError **error);
