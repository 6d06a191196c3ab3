/* NIfTI: read by a helper, and written here, which takes only the layout of its headers. */
#include "io/calibration.h"
#include "io/formats/scans/scans.h"
#include "io/helper-client.h"
#include "io/packer.h"

#include <nifti1.h>
#include <nifti2.h>
#include <zlib.h>

/* Starts the comment that says what the header cannot; it is the file's first extension. */
#define NOTE_PREFIX "Levelbrush geometry: "
#define NOTE_CODE 6
#define MAX_NOTE_SIZE (1 << 20)

static gboolean
is_header (const guint8 *data, gsize size)
{
  for (int big_endian = 0; big_endian < 2 && size >= 48; big_endian++)
    {
      guint64 length = lb_read_uint (data, 4, big_endian),
              rank = lb_read_uint (data + 40, 2, big_endian);
      if ((length == sizeof (nifti_1_header) && rank >= 1 && rank <= 7)
          || (length == sizeof (nifti_2_header) && data[4] == 'n'))
        return TRUE;
    }
  return FALSE;
}

/* Copies or unpacks the start of a file, and returns how many bytes that gave. */
static gsize
unpack_start (const guint8 *data, gsize size, guint8 *start, gsize room)
{
  if (!lb_has_magic (data, size, 0, "\x1f\x8b", 2))
    {
      memcpy (start, data, MIN (size, room));
      return MIN (size, room);
    }

  z_stream stream = {
    .next_in = (Bytef *) data, .avail_in = size, .next_out = start, .avail_out = room
  };
  if (inflateInit2 (&stream, 16 + MAX_WBITS) != Z_OK)
    return 0;
  inflate (&stream, Z_SYNC_FLUSH);
  inflateEnd (&stream);
  return room - stream.avail_out;
}

static gboolean
sniff (const guint8 *data, gsize size)
{
  guint8 start[64];
  return is_header (start, unpack_start (data, size, start, sizeof start));
}

static void
read_note (const LbSource *source, LbImageInfo *info)
{
  guint8 first[sizeof (nifti_2_header) + 64];
  gsize size = unpack_start (source->start, MIN (source->size, LB_SNIFF_SIZE), first, sizeof first);
  const guint8 *found = memmem (first, size, NOTE_PREFIX, strlen (NOTE_PREFIX));
  if (found == NULL)
    return;

  gsize stored = MIN (source->size, MAX_NOTE_SIZE);
  g_autofree guint8 *packed = g_malloc (stored), *start = g_malloc0 (MAX_NOTE_SIZE + 1);
  if (lb_source_read (source, 0, packed, stored, NULL))
    unpack_start (packed, stored, start, MAX_NOTE_SIZE);
  lb_geometry_refine (&info->geometry, info->extent.depth,
                      (const char *) start + (found - first) + strlen (NOTE_PREFIX));
}

static LbImage *
read_nifti (const LbSource *source, GError **error)
{
  return lb_apply_note (lb_helper_read_image ("nifti", "NIfTI", source, error), source, read_note);
}

static gboolean
describe_nifti (const LbSource *source, LbImageInfo *info, GError **error)
{
  if (!lb_helper_describe_image ("nifti", "NIfTI", source, info, error))
    return FALSE;
  read_note (source, info);
  return TRUE;
}

/* NIfTI knows three units, so any other length is converted. */
static int
choose_unit (LbGeometry *geometry)
{
  double meters = lb_unit_in_meters (geometry->unit);
  if (meters == 0)
    return NIFTI_UNITS_UNKNOWN;
  lb_geometry_convert_unit (geometry, meters >= 1 ? "m" : meters <= 1e-6 ? "um" : "mm");
  return meters >= 1 ? NIFTI_UNITS_METER : meters <= 1e-6 ? NIFTI_UNITS_MICRON : NIFTI_UNITS_MM;
}

/* From our LPS to NIfTI's RAS. */
static double
to_ras (const double vector[3], int i)
{
  return (i < 2 ? -vector[i] : vector[i]) + 0.0;
}

/* The axes of @geometry are at right angles. */
static void
set_qform (nifti_2_header *header, const LbGeometry *geometry)
{
  const double (*direction)[3] = geometry->direction;
  LbGeometry right_handed = *geometry;
  lb_geometry_complete_axes (&right_handed);
  double r[3][3];
  header->pixdim[0] = lb_dot (right_handed.direction[2], direction[2]) < 0 ? -1 : 1;
  for (int i = 0; i < 3; i++)
    for (int axis = 0; axis < 3; axis++)
      r[i][axis] = to_ras (right_handed.direction[axis], i);

  /* Row i is the quaternion times four times its part i, so the largest is the most exact. */
  double rows[4][4] = {
    { 1 + r[0][0] + r[1][1] + r[2][2], r[2][1] - r[1][2], r[0][2] - r[2][0], r[1][0] - r[0][1] },
    { r[2][1] - r[1][2], 1 + r[0][0] - r[1][1] - r[2][2], r[0][1] + r[1][0], r[0][2] + r[2][0] },
    { r[0][2] - r[2][0], r[0][1] + r[1][0], 1 - r[0][0] + r[1][1] - r[2][2], r[1][2] + r[2][1] },
    { r[1][0] - r[0][1], r[0][2] + r[2][0], r[1][2] + r[2][1], 1 - r[0][0] - r[1][1] + r[2][2] },
  };
  int best = 0;
  for (int i = 1; i < 4; i++)
    if (rows[i][i] > rows[best][best])
      best = i;

  const double *q = rows[best];
  double scale = (q[0] < 0 ? -1 : 1) / sqrt (q[0] * q[0] + lb_dot (q + 1, q + 1));
  header->quatern_b = q[1] * scale;
  header->quatern_c = q[2] * scale;
  header->quatern_d = q[3] * scale;
  header->qoffset_x = to_ras (geometry->origin, 0);
  header->qoffset_y = to_ras (geometry->origin, 1);
  header->qoffset_z = to_ras (geometry->origin, 2);
}

static void
set_sform (nifti_2_header *header, const LbGeometry *geometry)
{
  LbAffine affine = lb_geometry_affine (geometry);
  double rows[3][4];
  for (int i = 0; i < 3; i++)
    {
      for (int axis = 0; axis < 3; axis++)
        rows[i][axis] = to_ras (affine.steps[axis], i);
      rows[i][3] = to_ras (affine.origin, i);
    }
  memcpy (header->srow_x, rows[0], sizeof rows[0]);
  memcpy (header->srow_y, rows[1], sizeof rows[1]);
  memcpy (header->srow_z, rows[2], sizeof rows[2]);
}

static void
set_geometry (nifti_2_header *header, const LbGeometry *geometry)
{
  LbGeometry second = lb_geometry_by_qform (geometry);
  memcpy (header->pixdim + 1, second.spacing, sizeof second.spacing);
  if (geometry->frame_interval > 0)
    {
      header->xyzt_units |= NIFTI_UNITS_SEC;
      header->pixdim[4] = geometry->frame_interval;
    }
  if (!lb_geometry_is_placed (geometry))
    return;

  /* A qform cannot shear, and ITK opens no sheared file without one. */
  const LbNiftiForms *forms = &geometry->forms;
  int space = geometry->nifti_space > 0 ? geometry->nifti_space : NIFTI_XFORM_SCANNER_ANAT;
  header->sform_code = forms->is_known ? forms->sform_code : space;
  header->qform_code =
      forms->is_known && (forms->qform_code > 0 || !lb_geometry_is_sheared (geometry))
          ? forms->qform_code
          : space;
  second = lb_geometry_squared (&second);
  set_sform (header, geometry);
  set_qform (header, &second);
}

/* The extender, and a note where the header would lose uneven slices or invent a patient. */
static GByteArray *
make_extensions (const LbGeometry *geometry)
{
  gboolean is_scan = geometry->has_orientation && lb_unit_in_meters (geometry->unit) > 0;
  gboolean has_note = geometry->uneven != NULL || (lb_geometry_is_placed (geometry) && !is_scan);
  GByteArray *bytes = g_byte_array_append (g_byte_array_new (), (guint8[4]){ has_note }, 4);
  if (!has_note)
    return bytes;

  g_autofree char *line = lb_geometry_to_text (geometry);
  g_autofree char *note = g_strconcat (NOTE_PREFIX, line, NULL);
  gsize length = strlen (note), size = LB_CEIL_DIV (8 + length + 1, 16) * 16;
  gint32 head[] = { (gint32) size, NOTE_CODE };
  g_byte_array_append (bytes, (const guint8 *) head, sizeof head);
  g_byte_array_append (bytes, (const guint8 *) note, length);
  return g_byte_array_append (bytes, (guint8[16]){ 0 }, size - sizeof head - length);
}

static nifti_2_header
make_header (const LbSink *sink, gboolean is_rgb)
{
  static const int datatypes[] = {
    [LB_SAMPLE_UINT8] = DT_UINT8,     [LB_SAMPLE_INT8] = DT_INT8,
    [LB_SAMPLE_UINT16] = DT_UINT16,   [LB_SAMPLE_INT16] = DT_INT16,
    [LB_SAMPLE_UINT32] = DT_UINT32,   [LB_SAMPLE_INT32] = DT_INT32,
    [LB_SAMPLE_FLOAT32] = DT_FLOAT32, [LB_SAMPLE_FLOAT64] = DT_FLOAT64,
  };
  const LbImageInfo *info = &sink->image->info;
  int channels = is_rgb ? 1 : info->channels;
  int rank = channels > 1                                               ? 5
             : info->n_time_points > 1                                  ? 4
             : info->extent.depth > 1 || info->geometry.has_orientation ? 3
                                                                        : 2;
  nifti_2_header header = {
    .sizeof_hdr = sizeof header,
    .magic = "n+2\0\r\n\032\n",
    .datatype = is_rgb ? DT_RGB24 : datatypes[info->type],
    .bitpix = is_rgb ? 24 : 8 * lb_sample_size (info->type),
    .dim = { rank, info->extent.width, info->extent.height, info->extent.depth, info->n_time_points,
             channels, 1, 1 },
    .pixdim = { 1, 1, 1, 1, 1, 1, 1, 1 },
    .scl_slope = 1,
    .intent_code = channels > 1                         ? NIFTI_INTENT_VECTOR
                   : sink->content == LB_CONTENT_LABELS ? NIFTI_INTENT_LABEL
                                                        : NIFTI_INTENT_NONE,
  };
  return header;
}

/* More programs read version 1, but its sizes have 16 bits. */
static gboolean
narrow_header (const nifti_2_header *wide, nifti_1_header *header)
{
  *header = (nifti_1_header){
    .sizeof_hdr = sizeof *header,
    .regular = 'r',
    .intent_code = wide->intent_code,
    .datatype = wide->datatype,
    .bitpix = wide->bitpix,
    .vox_offset = (float) (wide->vox_offset - sizeof *wide + sizeof *header),
    .scl_slope = 1,
    .xyzt_units = wide->xyzt_units,
    .qform_code = wide->qform_code,
    .sform_code = wide->sform_code,
    .quatern_b = wide->quatern_b,
    .quatern_c = wide->quatern_c,
    .quatern_d = wide->quatern_d,
    .qoffset_x = wide->qoffset_x,
    .qoffset_y = wide->qoffset_y,
    .qoffset_z = wide->qoffset_z,
    .magic = "n+1",
  };
  for (int i = 0; i < 4; i++)
    {
      header->srow_x[i] = wide->srow_x[i];
      header->srow_y[i] = wide->srow_y[i];
      header->srow_z[i] = wide->srow_z[i];
    }
  for (int i = 0; i < 8; i++)
    {
      if (wide->dim[i] > G_MAXINT16)
        return FALSE;
      header->dim[i] = wide->dim[i];
      header->pixdim[i] = wide->pixdim[i];
    }
  return TRUE;
}

static gboolean
write_nifti (const LbSink *sink, GError **error)
{
  const LbImageInfo *info = &sink->image->info;
  gboolean is_rgb = info->channels == 3 && info->display.is_color && info->type == LB_SAMPLE_UINT8;
  nifti_2_header wide = make_header (sink, is_rgb);
  nifti_1_header narrow;
  LbGeometry geometry = info->geometry;
  wide.xyzt_units = choose_unit (&geometry);
  set_geometry (&wide, &geometry);
  g_autoptr (GByteArray) extensions = make_extensions (&geometry);
  wide.vox_offset = (gint64) (sizeof wide + extensions->len);

  g_autoptr (LbPacker) packer = lb_packer_new (sink, g_str_has_suffix (sink->ending, ".gz"));
  return (narrow_header (&wide, &narrow) ? lb_packer_write (packer, &narrow, sizeof narrow, error)
                                         : lb_packer_write (packer, &wide, sizeof wide, error))
         && lb_packer_write (packer, extensions->data, extensions->len, error)
         && lb_packer_finish (packer, !is_rgb, error);
}

const LbFormat lb_format_nifti = { sniff, read_nifti,  { ".nii", ".nii.gz" },
                                   NULL,  write_nifti, .describe = describe_nifti };
