/* Reads NIfTI-1, NIfTI-2 and Analyze. libnifti2 makes sense of the header. The voxels are read
 * here, since the library goes by endings, accepts a truncated file and turns NaN into 0. */
#include "io/calibration.h"
#include "io/helpers/helper.h"

#include <nifti2_io.h>
#include <zlib.h>

#define CHUNK_VOXELS (1 << 16)

G_DEFINE_AUTOPTR_CLEANUP_FUNC (nifti_image, nifti_image_free)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (gzFile, gzclose, NULL)

static nifti_image *
read_header (gzFile file, gboolean *has_data, gint64 *least_offset)
{
  union
  {
    nifti_1_header one;
    nifti_2_header two;
  } header;
  int size = gzread (file, &header, sizeof header);
  int version = size < (int) sizeof header.one ? -1 : nifti_header_version ((char *) &header, size);
  if (version < 0 || (version == 2 && size < (int) sizeof header.two))
    return NULL;

  /* The library runs through as many axes as a version 2 header claims. */
  if (version == 2 && lb_read_uint ((guint8 *) header.two.dim, 8, *(guint8 *) &header == 0) > 7)
    return NULL;

  *has_data = version > 0 && (version == 2 ? header.two.magic : header.one.magic)[1] == '+';
  *least_offset =
      *has_data ? (version == 2 ? sizeof header.two : sizeof header.one) + sizeof (nifti1_extender)
                : 0;
  return version == 2 ? nifti_convert_n2hdr2nim (header.two, NULL)
                      : nifti_convert_n1hdr2nim (header.one, NULL);
}

static gboolean
choose_type (int datatype, LbSampleType *type)
{
  static const struct
  {
    int datatype;
    LbSampleType type;
  } types[] = {
    { DT_UINT8, LB_SAMPLE_UINT8 },     { DT_INT8, LB_SAMPLE_INT8 },
    { DT_UINT16, LB_SAMPLE_UINT16 },   { DT_INT16, LB_SAMPLE_INT16 },
    { DT_UINT32, LB_SAMPLE_UINT32 },   { DT_INT32, LB_SAMPLE_INT32 },
    { DT_UINT64, LB_SAMPLE_FLOAT64 },  { DT_INT64, LB_SAMPLE_FLOAT64 },
    { DT_FLOAT32, LB_SAMPLE_FLOAT32 }, { DT_FLOAT64, LB_SAMPLE_FLOAT64 },
    { DT_RGB24, LB_SAMPLE_UINT8 },     { DT_RGBA32, LB_SAMPLE_UINT8 },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    if (types[i].datatype == datatype)
      {
        *type = types[i].type;
        return TRUE;
      }
  return FALSE;
}

static double
as_written (double value)
{
  return fabs (value) < FLT_MAX && (float) value == value ? lb_float_as_written ((float) value)
                                                          : value;
}

/* From NIfTI's RAS to our LPS. */
static LbAffine
to_lps (const nifti_dmat44 *form)
{
  LbAffine affine;
  for (int i = 0; i < 3; i++)
    {
      double sign = i < 2 ? -1 : 1;
      affine.origin[i] = fabs (form->m[i][3]) < 1e30 ? sign * form->m[i][3] + 0.0 : 0;
      for (int axis = 0; axis < 3; axis++)
        affine.steps[axis][i] = sign * form->m[i][axis];
    }
  return affine;
}

/* Leaves @geometry alone unless the form spans a volume. A picture's may lack the third axis. */
static gboolean
take_form (const nifti_dmat44 *form, int code, LbGeometry *geometry)
{
  LbAffine affine = to_lps (form), inverse;
  LbGeometry placed = *geometry;
  if (code <= 0 || !lb_geometry_set_step (&placed, 0, affine.steps[0])
      || !lb_geometry_set_step (&placed, 1, affine.steps[1])
      || !(lb_geometry_set_step (&placed, 2, affine.steps[2])
           || lb_geometry_complete_axes (&placed)))
    return FALSE;

  memcpy (placed.origin, affine.origin, sizeof placed.origin);
  for (int axis = 0; axis < 3; axis++)
    if (fabs (placed.spacing[axis] / geometry->spacing[axis] - 1) < 1e-6)
      placed.spacing[axis] = geometry->spacing[axis];
  affine = lb_geometry_affine (&placed);
  if (!lb_affine_invert (&affine, &inverse))
    return FALSE;

  *geometry = placed;
  geometry->has_orientation = TRUE;
  geometry->nifti_space = MIN (code, G_MAXINT16);
  return TRUE;
}

/* Without a code the library makes the qform of pixdim alone, which is worth keeping too: ITK takes
 * its spacing from there, whichever form it believes. */
static void
read_placement (const nifti_image *header, LbGeometry *geometry)
{
  LbGeometry second = *geometry;
  gboolean has_sform = take_form (&header->sto_xyz, header->sform_code, geometry);
  if ((!has_sform && !take_form (&header->qto_xyz, header->qform_code, geometry))
      || !take_form (&header->qto_xyz, 1, &second))
    return;

  if (header->qform_code <= 0)
    {
      memcpy (second.origin, geometry->origin, sizeof second.origin);
      memcpy (second.direction, geometry->direction, sizeof second.direction);
    }
  LbAffine own = lb_geometry_affine (geometry), qform = lb_geometry_affine (&second), inverse;
  lb_affine_invert (&own, &inverse);
  geometry->forms = (LbNiftiForms){ TRUE, has_sform ? geometry->nifti_space : 0,
                                    CLAMP (header->qform_code, 0, G_MAXINT16),
                                    lb_affine_compose (&inverse, &qform) };
}

static void
read_geometry (const nifti_image *header, gboolean is_analyze, LbGeometry *geometry)
{
  for (int axis = 0; axis < 3; axis++)
    lb_geometry_set_spacing (geometry, axis, as_written (fabs (header->pixdim[axis + 1])));
  read_placement (header, geometry);

  /* A patient's space is in mm unless the file says otherwise, and Analyze knows no other unit. */
  int unit = header->xyz_units, clock = header->time_units;
  gboolean is_scan = geometry->has_orientation || is_analyze;
  lb_geometry_set_unit (geometry, unit == NIFTI_UNITS_MICRON          ? "um"
                                  : unit == NIFTI_UNITS_METER         ? "m"
                                  : unit == NIFTI_UNITS_MM || is_scan ? "mm"
                                                                      : "px");

  double seconds = clock == NIFTI_UNITS_SEC    ? 1
                   : clock == NIFTI_UNITS_MSEC ? 1e-3
                   : clock == NIFTI_UNITS_USEC ? 1e-6
                                               : 0;
  if (header->ndim >= 4 && isfinite (header->dt))
    geometry->frame_interval = as_written (fabs (header->dt)) * seconds;
}

static int
size_along (const nifti_image *header, int first, int last)
{
  double size = 1;
  for (int axis = first; axis <= MIN (last, header->ndim); axis++)
    size *= (double) header->dim[axis];
  return (int) CLAMP (size, 0, G_MAXINT);
}

static gboolean
describe (const nifti_image *header, LbHelperReply *reply)
{
  LbSampleType type;
  gboolean is_color = header->datatype == DT_RGB24 || header->datatype == DT_RGBA32;
  if (!choose_type (header->datatype, &type) || (is_color && size_along (header, 5, 7) != 1))
    return lb_helper_refuse (reply, LB_HELPER_UNSUPPORTED,
                             nifti_datatype_string (header->datatype));

  LbExtent extent = { size_along (header, 1, 1), size_along (header, 2, 2),
                      size_along (header, 3, 3) };
  reply->info = lb_image_info (extent, is_color ? 3 : size_along (header, 5, 7), type);
  reply->info.n_time_points = size_along (header, 4, 4);
  reply->info.display.is_color = is_color;
  read_geometry (header, header->nifti_type == NIFTI_FTYPE_ANALYZE, &reply->info.geometry);
  if (!is_color && header->scl_slope != 0 && isfinite (header->scl_slope + header->scl_inter))
    reply->rescale = (LbRescale){ header->scl_slope, header->scl_inter };
  return TRUE;
}

/* Reads up to CHUNK_VOXELS. After the last, it reads on so that zlib checks its checksum. */
static gboolean
read_chunk (gzFile file, const nifti_image *header, guint8 *chunk, gsize count, gboolean is_last)
{
  int size = (int) count * header->nbyper, problem = Z_OK;
  if (gzread (file, chunk, size) != size)
    return FALSE;
  if (is_last && gzgetc (file) < 0)
    gzerror (file, &problem);

  if (header->swapsize > 1 && header->byteorder != nifti_short_order ())
    nifti_swap_Nbytes ((gint64) count, header->swapsize, chunk);
  if (header->datatype == DT_INT64 || header->datatype == DT_UINT64)
    lb_helper_widen (chunk, count, header->datatype == DT_INT64);
  for (gsize i = 0; header->datatype == DT_RGBA32 && i < count; i++)
    memmove (chunk + 3 * i, chunk + 4 * i, 3);
  return problem == Z_OK;
}

/* Channels come one after another, so they must all be here before any is sent. */
static gboolean
send_voxels (gzFile file, const nifti_image *header, LbHelperReply *reply)
{
  const LbImageInfo *info = &reply->info;
  gsize passes = size_along (header, 5, 7),
        count = lb_extent_count (info->extent) * info->n_time_points;
  gsize size = lb_image_info_bytes (info) / count / passes;
  g_autofree guint8 *chunk = g_malloc ((gsize) CHUNK_VOXELS * header->nbyper);
  g_autofree guint8 *whole = lb_helper_alloc (reply, passes > 1 ? lb_image_info_bytes (info) : 0);
  if (whole == NULL || !lb_helper_accept (reply))
    return FALSE;

  for (gsize pass = 0; pass < passes; pass++)
    for (gsize first = 0; first < count; first += CHUNK_VOXELS)
      {
        gsize run = MIN (CHUNK_VOXELS, count - first);
        if (!read_chunk (file, header, chunk, run, pass + 1 == passes && first + run == count))
          return FALSE;
        if (passes > 1)
          lb_copy_strided (whole + (first * passes + pass) * size, passes * size, chunk, size, size,
                           run);
        else if (!lb_helper_send (chunk, run * size))
          return FALSE;
      }
  return passes == 1 || lb_helper_send (whole, lb_image_info_bytes (info));
}

static char *
find_data_file (const char *path, LbHelperReply *reply)
{
  char *found = nifti_findimgname (path, NIFTI_FTYPE_NIFTI1_2);
  if (found != NULL)
    return found;

  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *stem = nifti_makebasename (name);
  g_autofree char *wanted = g_strconcat (stem, ".img", NULL);
  lb_helper_refuse (reply, LB_HELPER_NO_DATA_FILE, wanted);
  return NULL;
}

gboolean
lb_helper_read (const char *path, gboolean wants_samples, LbHelperReply *reply)
{
  gboolean has_data;
  gint64 offset;
  g_auto (gzFile) header_file = gzopen (path, "rb");
  g_autoptr (nifti_image) header =
      header_file ? read_header (header_file, &has_data, &offset) : NULL;
  if (header == NULL)
    return lb_helper_refuse (reply, LB_HELPER_DAMAGED, NULL);
  if (!describe (header, reply))
    return FALSE;

  g_autofree char *data_path = has_data ? g_strdup (path) : find_data_file (path, reply);
  g_auto (gzFile) file = data_path ? gzopen (data_path, "rb") : NULL;
  if (file == NULL)
    return FALSE;
  gzbuffer (file, 1 << 18);

  offset = MAX (offset, header->iname_offset);
  double bytes = header->nbyper;
  for (int axis = 1; axis <= 7; axis++)
    bytes *= size_along (header, axis, axis);
  double capacity = lb_file_size (data_path) * (gzdirect (file) ? 1 : LB_DEFLATE_RATIO);
  if (!lb_helper_check (reply, bytes + offset, capacity))
    return FALSE;
  return wants_samples
             ? gzseek (file, offset, SEEK_SET) == offset && send_voxels (file, header, reply)
             : lb_helper_accept (reply);
}
