/* JPEG, through libjpeg, turned upright as its EXIF block says. */
#include "io/conversions.h"
#include "io/format.h"

#include <jpeglib.h>
#include <setjmp.h>

/* Needs jpeglib.h first. */
#include <jerror.h>

#define EXIF_MARKER (JPEG_APP0 + 1)
#define ROWS_PER_REPORT 256
/* Real files have about ten. Each costs a pass over the image, however short it is. */
#define MAX_SCANS 500

/* libjpeg fails by longjmp, so whatever must be freed lives here, outside the jumping function. */
typedef struct
{
  struct jpeg_decompress_struct jpeg;
  struct jpeg_error_mgr errors;
  struct jpeg_progress_mgr progress;
  jmp_buf escape;
  GError *error;
  const LbSource *source;
  gboolean may_lack_end;
  LbImageInfo info; /* as stored */
  LbImage *image;
} Decoder;

/* For steps that have set decoder->error themselves. */
static void
require (Decoder *decoder, gboolean succeeded)
{
  if (!succeeded)
    longjmp (decoder->escape, 1);
}

static void
on_error (j_common_ptr jpeg)
{
  Decoder *decoder = jpeg->client_data;
  char message[JMSG_LENGTH_MAX];
  jpeg->err->format_message (jpeg, message);

  int code = jpeg->err->msg_code;
  if (code == JERR_BAD_PRECISION || code == JERR_SOF_UNSUPPORTED || code == JERR_NOT_COMPILED)
    require (decoder, lb_fail_unsupported (&decoder->error, "JPEG", message));
  require (decoder, lb_fail_damaged (&decoder->error, "JPEG", message));
}

/* libjpeg only warns where it makes up pixels. */
static void
on_message (j_common_ptr jpeg, int level)
{
  Decoder *decoder = jpeg->client_data;
  int code = jpeg->err->msg_code;
  if (code == JWRN_HIT_MARKER || (code == JWRN_JPEG_EOF && !decoder->may_lack_end))
    require (decoder, lb_fail_truncated (&decoder->error));
  if (code == JWRN_HUFF_BAD_CODE || code == JWRN_ARITH_BAD_CODE || code == JWRN_MUST_RESYNC)
    on_error (jpeg);
}

static void
on_progress (j_common_ptr jpeg)
{
  Decoder *decoder = jpeg->client_data;
  require (decoder, lb_job_check (decoder->source->job, &decoder->error));
  if (decoder->jpeg.input_scan_number > MAX_SCANS)
    require (decoder, lb_fail_damaged (&decoder->error, "JPEG", NULL));
}

static gboolean
sniff (const guint8 *data, gsize size)
{
  return lb_has_magic (data, size, 0, "\xff\xd8\xff", 3);
}

static void
decode_header (Decoder *decoder)
{
  struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
  jpeg_create_decompress (jpeg);
  jpeg->progress = &decoder->progress;
  jpeg_stdio_src (jpeg, decoder->source->file);
  jpeg_save_markers (jpeg, EXIF_MARKER, 0xffff);
  jpeg_read_header (jpeg, TRUE);
  jpeg_calc_output_dimensions (jpeg);

  /* Some cameras leave out the last marker. In one Huffman scan, missing pixels show anyway. */
  decoder->may_lack_end = !jpeg_has_multiple_scans (jpeg) && !jpeg->arith_code;

  LbExtent extent = { jpeg->output_width, jpeg->output_height, 1 };
  LbImageInfo info = lb_image_info (extent, jpeg->output_components, LB_SAMPLE_UINT8);
  info.display.is_lossy = TRUE;
  /* Huffman coding spends at least a bit on each block of 64 pixels. */
  double stored = lb_extent_count (extent) / (jpeg->arith_code ? 1e6 : 64 * 8.0);
  require (decoder, lb_source_check (decoder->source, &info, stored, &decoder->error));
  decoder->info = info;
}

/* Of a file with several scans, libjpeg holds all the coefficients at once. */
static double
count_held_bytes (struct jpeg_decompress_struct *jpeg)
{
  double blocks = 0;
  for (int c = 0; jpeg_has_multiple_scans (jpeg) && c < jpeg->num_components; c++)
    blocks += (double) jpeg->comp_info[c].width_in_blocks * jpeg->comp_info[c].height_in_blocks;
  return blocks * sizeof (JBLOCK);
}

static void
decode (Decoder *decoder)
{
  struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
  decode_header (decoder);
  LbImageInfo info = decoder->info;
  LbExtent extent = info.extent;
  guint8 *samples;
  decoder->image = lb_image_alloc (&info, (gpointer *) &samples, &decoder->error);
  require (decoder,
           decoder->image != NULL && lb_memory_check (count_held_bytes (jpeg), &decoder->error));
  jpeg_start_decompress (jpeg);
  for (gsize y = 0; y < jpeg->output_height; y++)
    {
      if (y % ROWS_PER_REPORT == 0)
        require (decoder, lb_report (decoder->source->job, y, extent.height, &decoder->error));
      JSAMPROW row = samples + y * extent.width * info.channels;
      jpeg_read_scanlines (jpeg, &row, 1);
    }
}

static gboolean
attempt (Decoder *decoder, void (*work) (Decoder *), GError **error)
{
  decoder->progress.progress_monitor = on_progress;
  decoder->jpeg.err = jpeg_std_error (&decoder->errors);
  decoder->jpeg.client_data = decoder;
  decoder->errors.error_exit = on_error;
  decoder->errors.emit_message = on_message;
  if (setjmp (decoder->escape))
    {
      g_propagate_error (error, decoder->error);
      return FALSE;
    }
  work (decoder);
  return TRUE;
}

static int
find_orientation (const struct jpeg_decompress_struct *jpeg)
{
  for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker != NULL; marker = marker->next)
    if (lb_has_magic (marker->data, marker->data_length, 0, "Exif\0\0", 6))
      return lb_exif_orientation (marker->data + 6, marker->data_length - 6);
  return 1;
}

static LbImage *
read_jpeg (const LbSource *source, GError **error)
{
  Decoder decoder = { .source = source };
  g_autoptr (LbImage) stored = NULL;
  if (attempt (&decoder, decode, error))
    stored = decoder.jpeg.out_color_space == JCS_CMYK ? lb_cmyk_to_rgb (decoder.image, TRUE, error)
                                                      : lb_image_ref (decoder.image);

  LbImage *image =
      stored ? lb_turn_upright (stored, find_orientation (&decoder.jpeg), error) : NULL;
  g_clear_pointer (&decoder.image, lb_image_unref);
  jpeg_destroy_decompress (&decoder.jpeg);
  return image;
}

static gboolean
describe (const LbSource *source, LbImageInfo *info, GError **error)
{
  Decoder decoder = { .source = source };
  gboolean has_header = attempt (&decoder, decode_header, error);
  if (has_header)
    {
      *info = lb_upright_info (&decoder.info, find_orientation (&decoder.jpeg));
      info->channels = decoder.jpeg.out_color_space == JCS_CMYK ? 3 : info->channels;
    }
  jpeg_destroy_decompress (&decoder.jpeg);
  return has_header;
}

const LbFormat lb_format_jpeg = { sniff, read_jpeg, .describe = describe };
