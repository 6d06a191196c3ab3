/* NIfTI: read by a helper, and written here, which takes only the layout of its headers. */
#include "io/calibration.h"
#include "io/formats/scans/scans.h"
#include "io/helper-client.h"
#include "io/packer.h"

#include <nifti1.h>
#include <nifti2.h>
#include <zlib.h>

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

static gboolean
sniff (const guint8 *data, gsize size)
{
  if (!lb_has_magic (data, size, 0, "\x1f\x8b", 2))
    return is_header (data, size);

  guint8 start[64];
  z_stream stream = {
    .next_in = (Bytef *) data, .avail_in = size, .next_out = start, .avail_out = sizeof start
  };
  if (inflateInit2 (&stream, 16 + MAX_WBITS) != Z_OK)
    return FALSE;
  inflate (&stream, Z_SYNC_FLUSH);
  inflateEnd (&stream);
  return is_header (start, sizeof start - stream.avail_out);
}

static LbImage *
read_nifti (const LbSource *source, GError **error)
{
  return lb_helper_read_image ("nifti", "NIfTI", source, error);
}

/* NIfTI knows three units; @factor converts any other into one of them. */
static int
choose_unit (const char *unit, double *factor)
{
  double meters = lb_unit_in_meters (unit);
  *factor = meters == 0 || meters == 1 ? 1 : meters <= 1e-6 ? meters / 1e-6 : meters / 1e-3;
  return meters == 0      ? NIFTI_UNITS_UNKNOWN
         : meters == 1    ? NIFTI_UNITS_METER
         : meters <= 1e-6 ? NIFTI_UNITS_MICRON
                          : NIFTI_UNITS_MM;
}

/* From our LPS to NIfTI's RAS. */
static double
to_ras (const double vector[3], int i)
{
  return (i < 2 ? -vector[i] : vector[i]) + 0.0;
}

/* Says the directions as a quaternion too, which only perpendicular axes allow. */
static gboolean
set_quaternion (nifti_2_header *header, const LbGeometry *geometry)
{
  const double (*direction)[3] = geometry->direction;
  for (int i = 0; i < 3; i++)
    if (fabs (lb_dot (direction[i], direction[(i + 1) % 3])) > 1e-4)
      return FALSE;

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
  return TRUE;
}

static void
set_geometry (nifti_2_header *header, const LbGeometry *geometry)
{
  double factor;
  header->xyzt_units = choose_unit (geometry->unit, &factor);
  for (int axis = 0; axis < 3; axis++)
    header->pixdim[axis + 1] = geometry->spacing[axis] * factor;
  if (geometry->frame_interval > 0)
    {
      header->xyzt_units |= NIFTI_UNITS_SEC;
      header->pixdim[4] = geometry->frame_interval;
    }
  if (!lb_geometry_is_placed (geometry))
    return;

  double rows[3][4];
  for (int i = 0; i < 3; i++)
    {
      for (int axis = 0; axis < 3; axis++)
        rows[i][axis] = to_ras (geometry->direction[axis], i) * header->pixdim[axis + 1];
      rows[i][3] = to_ras (geometry->origin, i) * factor;
    }
  memcpy (header->srow_x, rows[0], sizeof rows[0]);
  memcpy (header->srow_y, rows[1], sizeof rows[1]);
  memcpy (header->srow_z, rows[2], sizeof rows[2]);
  header->qoffset_x = rows[0][3];
  header->qoffset_y = rows[1][3];
  header->qoffset_z = rows[2][3];
  header->sform_code = geometry->nifti_space > 0 ? geometry->nifti_space : NIFTI_XFORM_SCANNER_ANAT;
  if (set_quaternion (header, geometry))
    header->qform_code = header->sform_code;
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
    .vox_offset = sizeof header + sizeof (nifti1_extender),
    .scl_slope = 1,
    .intent_code = channels > 1                         ? NIFTI_INTENT_VECTOR
                   : sink->content == LB_CONTENT_LABELS ? NIFTI_INTENT_LABEL
                                                        : NIFTI_INTENT_NONE,
  };
  set_geometry (&header, &info->geometry);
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
    .vox_offset = sizeof *header + sizeof (nifti1_extender),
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

  g_autoptr (LbPacker) packer = lb_packer_new (sink, g_str_has_suffix (sink->ending, ".gz"));
  return (narrow_header (&wide, &narrow) ? lb_packer_write (packer, &narrow, sizeof narrow, error)
                                         : lb_packer_write (packer, &wide, sizeof wide, error))
         && lb_packer_write (packer, &(nifti1_extender){ 0 }, sizeof (nifti1_extender), error)
         && lb_packer_finish (packer, !is_rgb, error);
}

const LbFormat lb_format_nifti = { sniff, read_nifti, { ".nii", ".nii.gz" }, NULL, write_nifti };
