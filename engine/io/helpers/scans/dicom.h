/* What the files of the DICOM helper share. */
#pragma once

#include "io/helpers/helper.h"
#include "io/helpers/scans/gdcm-shim.h"

/* The tags that are ever read. None of them identifies a patient. */
enum
{
  TAG_CHARACTER_SET = 0x00080005,
  TAG_MODALITY = 0x00080060,
  TAG_SERIES_DESCRIPTION = 0x0008103e,
  TAG_SLICE_THICKNESS = 0x00180050,
  TAG_SPACING_BETWEEN_SLICES = 0x00180088,
  TAG_FRAME_TIME = 0x00181063,
  TAG_IMAGER_PIXEL_SPACING = 0x00181164,
  TAG_SCANNED_PIXEL_SPACING = 0x00182010,
  TAG_ULTRASOUND_REGIONS = 0x00186011,
  TAG_REGION_UNITS_X = 0x00186024,
  TAG_REGION_UNITS_Y = 0x00186026,
  TAG_REGION_DELTA_X = 0x0018602c,
  TAG_REGION_DELTA_Y = 0x0018602e,
  TAG_SERIES_UID = 0x0020000e,
  TAG_SERIES_NUMBER = 0x00200011,
  TAG_INSTANCE_NUMBER = 0x00200013,
  TAG_POSITION = 0x00200032,
  TAG_ORIENTATION = 0x00200037,
  TAG_POSITION_GROUP = 0x00209113,
  TAG_ORIENTATION_GROUP = 0x00209116,
  TAG_SAMPLES = 0x00280002,
  TAG_PHOTOMETRIC = 0x00280004,
  TAG_PLANAR = 0x00280006,
  TAG_FRAMES = 0x00280008,
  TAG_ROWS = 0x00280010,
  TAG_COLUMNS = 0x00280011,
  TAG_PIXEL_SPACING = 0x00280030,
  TAG_BITS_ALLOCATED = 0x00280100,
  TAG_BITS_STORED = 0x00280101,
  TAG_HIGH_BIT = 0x00280102,
  TAG_SIGNED = 0x00280103,
  TAG_WINDOW_CENTER = 0x00281050,
  TAG_WINDOW_WIDTH = 0x00281051,
  TAG_RESCALE_INTERCEPT = 0x00281052,
  TAG_RESCALE_SLOPE = 0x00281053,
  TAG_RED_DESCRIPTOR = 0x00281101, /* green and blue follow each of these three */
  TAG_RED_TABLE = 0x00281201,
  TAG_RED_SEGMENTS = 0x00281221,
  TAG_MODALITY_TABLES = 0x00283000,
  TAG_TABLE_DESCRIPTOR = 0x00283002,
  TAG_TABLE = 0x00283006,
  TAG_MEASURES_GROUP = 0x00289110,
  TAG_WINDOW_GROUP = 0x00289132,
  TAG_RESCALE_GROUP = 0x00289145,
  TAG_FRAME_OFFSETS = 0x3004000c,
  TAG_SHARED_GROUPS = 0x52009229,
  TAG_FRAME_GROUPS = 0x52009230,
  TAG_FLOAT_PIXEL_DATA = 0x7fe00008,
  TAG_DOUBLE_PIXEL_DATA = 0x7fe00009,
};

/* Without padding; empty where absent. */
char *lb_dicom_text (const LbGdcmSet *set, guint32 tag);
/* Reads up to @most finite numbers that are stored as text, and returns how many. */
int lb_dicom_numbers (const LbGdcmSet *set, guint32 tag, double *numbers, int most);
double lb_dicom_number (const LbGdcmSet *set, guint32 tag, double fallback);
/* Value number @index of a binary unsigned short. */
int lb_dicom_short (const LbGdcmSet *set, guint32 tag, gsize index, int fallback);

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
guint16 *lb_dicom_read_modality_table (const LbGdcmSet *root, const LbGdcmLayout *layout);
