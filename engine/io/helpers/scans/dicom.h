/* What the files of the DICOM helper share. */
#pragma once

#include "io/helpers/helper.h"
#include "io/helpers/scans/dicom-protocol.h"
#include "io/helpers/scans/dicom-tags.h"

/* Sets the frame's orientation and spacing, and adds to the header's doubts. */
void lb_dicom_read_scale (const LbGdcmSet *root, int number, LbDicomFrame *frame,
                          LbDicomHeader *header);
/* Fills in @count frames, and what the header says of their layout. */
gboolean lb_dicom_read_frames (const LbGdcmSet *root, LbDicomFrame *frames, int count,
                               LbDicomHeader *header);

static inline gsize
lb_dicom_count_samples (const LbGdcmLayout *layout)
{
  return (gsize) layout->width * layout->height * layout->frames * layout->samples;
}

static inline gsize
lb_dicom_sample_size (const LbGdcmLayout *layout)
{
  return LB_CEIL_DIV (layout->bits_allocated, 8);
}

/* Fills in the size and sample type, and says whether the pixels can be read at all. */
gboolean lb_dicom_describe_pixels (LbGdcmFile *file, LbGdcmLayout *layout, LbHelperReply *reply);
/* Grey values, indices or interleaved RGB, to g_free(). The file can hold @file_size bytes. */
guint8 *lb_dicom_read_pixels (LbGdcmFile *file, LbGdcmLayout layout, double file_size,
                              LbHelperReply *reply);

/* Its part for compressed data, which updates @layout to what the codec made. */
guint8 *lb_dicom_decompress (LbGdcmFile *file, LbGdcmLayout *layout, double file_size,
                             LbHelperReply *reply);

/* Lookup tables, with an entry for each stored value, as its bits read without sign. */
gboolean lb_dicom_read_palette (const LbGdcmSet *root, const LbGdcmLayout *layout, guint8 *palette);
/* Whether the palette only tints values for display, as a camera's "hot iron" does. */
gboolean lb_dicom_palette_is_ramp (const LbGdcmSet *root, const LbGdcmLayout *layout,
                                   const guint8 *palette, gboolean *is_inverted);
guint16 *lb_dicom_read_modality_table (const LbGdcmSet *root, const LbGdcmLayout *layout);
