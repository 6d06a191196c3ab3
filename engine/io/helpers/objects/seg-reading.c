/* Segmentations (PS3.3 A.51): binary, fractional and label maps, of scans and of tiled slides. */
#include "io/helpers/objects/cielab.h"
#include "io/helpers/objects/reading.h"

/* No codec is expected to shrink a mask by more. */
#define MAX_RATIO 1e5

typedef struct
{
  LbDicomReading *reading;
  LbGdcmLayout layout;
  const guint8 *pixels;
  gboolean is_label_map;
  int background; /* in a label map */
  int threshold;  /* elsewhere */
} Seg;

static int
get_long (const LbGdcmSet *set, guint32 tag)
{
  int number = lb_dicom_long (set, tag, 0);
  return number > 0 && number <= LB_MAX_SIDE ? number : 0;
}

static char *
read_class (const LbGdcmSet *root, const LbGdcmSet *item)
{
  const LbGdcmSet *type = lb_gdcm_item (item, DCM_SEGMENTED_PROPERTY_TYPE_CODE, 0);
  g_autofree char *code = lb_dicom_text (type, DCM_CODE_VALUE);
  g_autofree char *meaning = lb_dicom_text (type, DCM_CODE_MEANING);
  gboolean is_plain = g_str_equal (code, TISSUE_CODE) || g_str_equal (code, OLD_TISSUE_CODE);
  return is_plain ? NULL : lb_dicom_decode (root, meaning);
}

static gboolean
read_segments (Seg *seg)
{
  LbDicomReading *self = seg->reading;
  const LbGdcmSet *item;
  for (int i = 0; (item = lb_gdcm_item (self->root, DCM_SEGMENTS, i)) != NULL; i++)
    {
      int number = lb_dicom_short (item, DCM_SEGMENT_NUMBER, 0, i + 1);
      if (seg->is_label_map && number == seg->background)
        continue;

      g_autofree char *class_name = read_class (self->root, item);
      if (!lb_reading_add_segment (self, item, number, DCM_SEGMENT_LABEL, class_name))
        return FALSE;

      guint16 lab[3];
      for (int part = 0; part < 3; part++)
        lab[part] = lb_dicom_short (item, DCM_RECOMMENDED_DISPLAY_CIELAB_VALUE, part, 0);
      LbDicomSegment *segment = lb_dicom_segment (self->objects, self->objects->segments->len - 1);
      segment->has_color = lb_dicom_short (item, DCM_RECOMMENDED_DISPLAY_CIELAB_VALUE, 2, -1) >= 0;
      segment->color = lb_color_from_cielab (lab);
    }
  return TRUE;
}

/* Single bits run on from row to row and from frame to frame, the lowest of a byte first. */
static inline int
get_value (const Seg *seg, gsize index)
{
  int bits = seg->layout.bits_allocated;
  int value = bits == 1   ? seg->pixels[index / 8] >> index % 8 & 1
              : bits == 8 ? seg->pixels[index]
                          : (int) lb_read_uint (seg->pixels + 2 * index, 2, FALSE);
  return seg->is_label_map ? value : value >= seg->threshold;
}

static gboolean
add_run (Seg *seg, int number, int frame, LbRun run)
{
  LbDicomObjects *objects = seg->reading->objects;
  LbDicomShape shape = { .plane = frame, .first = objects->runs->len };
  if (lb_reading_find_segment (seg->reading, number, &shape.segment) == NULL)
    return lb_reading_refuse (seg->reading, "SegmentSequence");

  const LbDicomShape *last =
      objects->shapes->len > 0 ? lb_dicom_shape (objects, objects->shapes->len - 1) : NULL;
  if ((last == NULL || last->plane != shape.plane || last->segment != shape.segment)
      && !lb_reading_append (seg->reading, objects->shapes, &shape))
    return FALSE;
  lb_dicom_shape (objects, objects->shapes->len - 1)->count++;
  return lb_reading_append (seg->reading, objects->runs, &run);
}

/* A tile may reach beyond the slide, so only @width and @height of it count. */
static gboolean
read_runs (Seg *seg, int frame, int number, int width, int height)
{
  int blank = seg->is_label_map ? seg->background : 0;
  for (int y = 0; y < height; y++)
    {
      gsize row = ((gsize) frame * seg->layout.height + y) * seg->layout.width;
      for (int x = 0, end; x < width; x = end)
        {
          int value = get_value (seg, row + x);
          gboolean skips_bytes = seg->layout.bits_allocated == 1 && value == 0;
          for (end = x + 1; end < width && get_value (seg, row + end) == value;)
            end += skips_bytes && (row + end) % 8 == 0 && seg->pixels[(row + end) / 8] == 0 ? 8 : 1;
          if (value != blank
              && !add_run (seg, seg->is_label_map ? value : number, frame,
                           (LbRun){ x, y, 0, end - x }))
            return FALSE;
        }
    }
  return TRUE;
}

static LbSourcePlane
locate_frame (const LbGdcmSet *root, int frame)
{
  LbSourcePlane plane = { 0 };
  lb_dicom_uid (root, DCM_FRAME_OF_REFERENCE_UID, plane.frame_of_reference);

  const LbGdcmSet *measures = lb_dicom_group (root, DCM_PIXEL_MEASURES, frame);
  double distances[2] = { 0 }, axes[6] = { 0 };
  lb_dicom_numbers (measures, DCM_PIXEL_SPACING, distances, 2);
  plane.spacing[0] = MAX (distances[1], 0);
  plane.spacing[1] = MAX (distances[0], 0);
  double step = fabs (lb_dicom_number (measures, DCM_SPACING_BETWEEN_SLICES, 0));
  plane.states_step = step > 0;
  plane.spacing[2] = step > 0 ? step : fabs (lb_dicom_number (measures, DCM_SLICE_THICKNESS, 0));

  const LbGdcmSet *place = lb_dicom_group (root, DCM_PLANE_POSITION, frame);
  const LbGdcmSet *orientation = lb_dicom_group (root, DCM_PLANE_ORIENTATION, frame);
  plane.has_position =
      lb_dicom_numbers (place, DCM_IMAGE_POSITION_PATIENT, plane.position, 3) == 3
      && lb_dicom_numbers (orientation, DCM_IMAGE_ORIENTATION_PATIENT, axes, 6) == 6
      && plane.spacing[0] > 0 && plane.spacing[1] > 0;
  memcpy (plane.axes, axes, sizeof axes);
  return plane;
}

static gboolean
read_frame (Seg *seg, int frame)
{
  LbDicomReading *self = seg->reading;
  const LbGdcmSet *root = self->root;
  const LbDicomSummary *whole = &self->objects->header;
  int width = seg->layout.width, height = seg->layout.height;

  LbSourcePlane plane = locate_frame (root, frame);
  const LbGdcmSet *derivation = lb_dicom_group (root, DCM_DERIVATION_IMAGE, frame);
  lb_read_reference (lb_gdcm_item (derivation, DCM_SOURCE_IMAGES, 0), &plane);
  const LbGdcmSet *content = lb_dicom_group (root, DCM_FRAME_CONTENT, frame);
  plane.time_point = MAX (get_long (content, DCM_TEMPORAL_POSITION_INDEX) - 1, 0);
  int number = lb_dicom_short (lb_dicom_group (root, DCM_SEGMENT_IDENTIFICATION, frame),
                               DCM_REFERENCED_SEGMENT_NUMBER, 0, 0);

  g_autofree char *order = lb_dicom_text (root, DCM_DIMENSION_ORGANIZATION_TYPE);
  const LbGdcmSet *tile = lb_dicom_group (root, DCM_PLANE_POSITION_SLIDE, frame);
  plane.x = MAX (get_long (tile, DCM_COLUMN_POSITION_IN_TOTAL_MATRIX) - 1, 0);
  plane.y = MAX (get_long (tile, DCM_ROW_POSITION_IN_TOTAL_MATRIX) - 1, 0);
  if (g_str_equal (order, "TILED_FULL"))
    {
      /* The frames then say nothing: they go along the rows, down the slide, and by segment. */
      int across = LB_CEIL_DIV (whole->width, width), down = LB_CEIL_DIV (whole->height, height);
      plane.x = frame % across * width;
      plane.y = frame / across % down * height;
      number = frame / across / down + 1;
    }
  if (get_long (root, DCM_TOTAL_PIXEL_MATRIX_COLUMNS) > 0)
    plane.frame = 0; /* it would be the number of a tile */

  return lb_reading_append (self, self->objects->planes, &plane)
         && read_runs (seg, frame, number, MIN (width, whole->width - plane.x),
                       MIN (height, whole->height - plane.y));
}

/* Sets @decoded where the pixels had to be decompressed. */
static gboolean
find_pixels (Seg *seg, guint8 **decoded)
{
  LbDicomReading *self = seg->reading;
  LbGdcmLayout layout = seg->layout;
  double size =
      ceil ((double) layout.width * layout.height * layout.frames * layout.bits_allocated / 8);
  if (lb_gdcm_count_fragments (self->file) == 0)
    {
      gsize held;
      seg->pixels = lb_gdcm_value (self->root, LB_DICOM_PIXEL_DATA, &held);
      return size <= (double) held || lb_helper_refuse (self->reply, LB_HELPER_TRUNCATED, NULL);
    }

  if (layout.bits_allocated == 1)
    return lb_helper_refuse (self->reply, LB_HELPER_UNSUPPORTED, "compressed single bits");
  if (size > MIN (self->file_size * MAX_RATIO, G_MAXUINT32))
    return lb_helper_refuse (self->reply, LB_HELPER_TRUNCATED, NULL);
  seg->pixels = *decoded = lb_helper_alloc (self->reply, (gsize) size);
  return *decoded != NULL
         && (lb_gdcm_decode (self->file, &layout, *decoded, (gsize) size)
             || lb_reading_refuse (self, "PixelData"));
}

gboolean
lb_read_seg (LbDicomReading *self)
{
  const LbGdcmSet *root = self->root;
  g_autofree char *type = lb_dicom_text (root, DCM_SEGMENTATION_TYPE);
  int bits = lb_dicom_short (root, DCM_BITS_ALLOCATED, 0, 0);
  Seg seg = {
    self,
    { .width = lb_dicom_short (root, DCM_COLUMNS, 0, 0),
      .height = lb_dicom_short (root, DCM_ROWS, 0, 0),
      .frames = MAX (lb_dicom_integer (root, DCM_NUMBER_OF_FRAMES), 1),
      .samples = 1,
      .bits_allocated = bits,
      .bits_stored = bits },
    .is_label_map = g_str_equal (type, "LABELMAP"),
    .background = lb_dicom_short (root, DCM_PIXEL_PADDING_VALUE, 0, 0),
    .threshold = 1,
  };
  if (seg.layout.width == 0 || seg.layout.height == 0 || (bits != 1 && bits != 8 && bits != 16))
    return lb_reading_refuse (self, "Rows, Columns or BitsAllocated");

  LbDicomSummary *header = &self->objects->header;
  header->is_fractional = g_str_equal (type, "FRACTIONAL");
  if (header->is_fractional && bits > 1)
    seg.threshold = MAX ((lb_dicom_short (root, DCM_MAXIMUM_FRACTIONAL_VALUE, 0, 255) + 1) / 2, 1);
  header->width = get_long (root, DCM_TOTAL_PIXEL_MATRIX_COLUMNS);
  header->height = get_long (root, DCM_TOTAL_PIXEL_MATRIX_ROWS);
  if (header->width == 0 || header->height == 0)
    {
      header->width = seg.layout.width;
      header->height = seg.layout.height;
    }

  g_autofree guint8 *decoded = NULL;
  if (!read_segments (&seg) || !find_pixels (&seg, &decoded))
    return FALSE;
  for (int frame = 0; frame < seg.layout.frames; frame++)
    if (!read_frame (&seg, frame))
      return FALSE;
  return TRUE;
}
