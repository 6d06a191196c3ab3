/* Reads NRRD through Teem: first the header alone, to see whether the file can hold its claim. */
#include "io/calibration.h"
#include "io/helpers/helper.h"

#include <teem/nrrd.h>

/* Runs of one value, coded in blocks of 900 kB, make bzip2 shrink data by more than a million. */
#define BZIP2_RATIO 2e6

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Nrrd, nrrdNuke)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NrrdIoState, nrrdIoStateNix)

/* The file's axes in the order of our samples. */
typedef struct
{
  int channel, space[3], time; /* -1 where there is none */
} Axes;

/* The last line of Teem's report is the cause, after the names of a library and a function. */
static gboolean
refuse_as_teem_says (LbHelperReply *reply)
{
  g_autofree char *report = g_strchomp (biffGetDone (NRRD));
  const char *line = strrchr (report, '\n') ? strrchr (report, '\n') : report;
  const char *cause = strstr (line, ": ");
  return lb_helper_refuse (reply, LB_HELPER_DAMAGED, cause ? cause + 2 : NULL);
}

/* 3D Slicer's sequences put their time points first, where other files have channels. */
static gboolean
is_sequence (const Nrrd *nrrd, int axis)
{
  g_autofree char *key = g_strdup_printf ("axis %d index values", axis);
  g_autofree char *values = nrrdKeyValueGet (nrrd, key);
  return values != NULL;
}

static gboolean
assign_axes (const Nrrd *nrrd, Axes *axes)
{
  *axes = (Axes){ -1, { -1, -1, -1 }, -1 };
  int n_spatial = 0;
  for (int i = 0; i < (int) nrrd->dim; i++)
    {
      int kind = nrrd->axis[i].kind;
      gboolean is_spatial = nrrd->spaceDim > 0 ? isfinite (nrrd->axis[i].spaceDirection[0]) : FALSE;
      if (nrrd->spaceDim == 0 || kind == nrrdKindDomain || kind == nrrdKindSpace)
        is_spatial = kind == nrrdKindUnknown || nrrdKindIsDomain (kind);

      if (is_spatial && kind != nrrdKindTime && n_spatial < 3)
        axes->space[n_spatial++] = i;
      else if (axes->time < 0
               && (kind == nrrdKindTime || is_sequence (nrrd, i)
                   || (n_spatial > 0
                       && (kind == nrrdKindUnknown || kind == nrrdKindList || is_spatial))))
        axes->time = i;
      else if (axes->channel < 0)
        axes->channel = i;
      else
        return FALSE;
    }
  return n_spatial > 0;
}

static int
size_along (const Nrrd *nrrd, int axis)
{
  return axis < 0 ? 1 : (int) MIN (nrrd->axis[axis].size, G_MAXINT);
}

static const char *
unit_of (const Nrrd *nrrd, const Axes *axes, int index)
{
  const char *unit = nrrd->spaceUnits[index];
  if (unit == NULL && axes->space[index] >= 0)
    unit = nrrd->axis[axes->space[index]].units;
  return unit != NULL && *unit != '\0' ? unit : NULL;
}

/* Each coordinate may have a unit of its own; this takes one to the unit of the first. */
static double
find_scale (const Nrrd *nrrd, const Axes *axes, int index)
{
  const char *first = unit_of (nrrd, axes, 0), *own = unit_of (nrrd, axes, index);
  double to = first ? lb_unit_in_meters (first) : 0, from = own ? lb_unit_in_meters (own) : 0;
  return to > 0 && from > 0 ? from / to : 1;
}

static double
read_interval (const Nrrd *nrrd, const NrrdAxisInfo *axis)
{
  gboolean is_in_space = nrrd->spaceDim == 4 && isfinite (axis->spaceDirection[3]);
  double step = fabs (is_in_space ? axis->spaceDirection[3] : axis->spacing);
  const char *unit = is_in_space ? nrrd->spaceUnits[3] : axis->units;
  static const struct
  {
    const char *spellings[5];
    double seconds;
  } clocks[] = {
    { { "s", "sec", "second", "seconds" }, 1 },
    { { "ms", "msec", "millisecond", "milliseconds" }, 1e-3 },
    { { "min", "minute", "minutes" }, 60 },
    { { "h", "hour", "hours" }, 3600 },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (clocks) && unit != NULL && step < 1e30; i++)
    if (g_strv_contains (clocks[i].spellings, unit))
      return step * clocks[i].seconds;
  return 0;
}

static void
read_geometry (const Nrrd *nrrd, const Axes *axes, LbGeometry *geometry)
{
  int space = nrrd->space;
  gboolean is_ras =
      space == nrrdSpaceRightAnteriorSuperior || space == nrrdSpaceRightAnteriorSuperiorTime;
  gboolean is_las =
      space == nrrdSpaceLeftAnteriorSuperior || space == nrrdSpaceLeftAnteriorSuperiorTime;
  gboolean is_lps =
      space == nrrdSpaceLeftPosteriorSuperior || space == nrrdSpaceLeftPosteriorSuperiorTime;
  double to_lps[3] = { is_ras ? -1 : 1, is_ras || is_las ? -1 : 1, 1 };
  int rank = MIN (nrrd->spaceDim, 3);
  geometry->has_orientation = is_ras || is_las || is_lps;
  for (int i = 0; i < rank; i++)
    {
      to_lps[i] *= find_scale (nrrd, axes, i);
      geometry->origin[i] =
          fabs (nrrd->spaceOrigin[i]) < 1e30 ? nrrd->spaceOrigin[i] * to_lps[i] : 0;
    }

  for (int a = 0; a < 3 && axes->space[a] >= 0; a++)
    {
      const NrrdAxisInfo *axis = &nrrd->axis[axes->space[a]];
      double step[3] = { 0 };
      for (int i = 0; i < rank; i++)
        step[i] = axis->spaceDirection[i] * to_lps[i];
      if (!lb_geometry_set_step (geometry, a, step))
        lb_geometry_set_spacing (geometry, a, fabs (axis->spacing) * find_scale (nrrd, axes, a));
    }
  if (axes->space[2] < 0 && rank == 3)
    lb_geometry_complete_axes (geometry);

  /* A patient's space is in mm unless the file says otherwise. */
  const char *unit = unit_of (nrrd, axes, 0);
  gboolean is_scan =
      geometry->has_orientation || space == nrrdSpaceScannerXYZ || space == nrrdSpaceScannerXYZTime;
  lb_geometry_set_unit (geometry, unit ? unit : is_scan ? "mm" : "px");
  if (axes->time >= 0)
    geometry->frame_interval = read_interval (nrrd, &nrrd->axis[axes->time]);
}

static gboolean
describe (const Nrrd *nrrd, Axes *axes, LbHelperReply *reply)
{
  static const LbSampleType types[] = {
    [nrrdTypeChar] = LB_SAMPLE_INT8,     [nrrdTypeUChar] = LB_SAMPLE_UINT8,
    [nrrdTypeShort] = LB_SAMPLE_INT16,   [nrrdTypeUShort] = LB_SAMPLE_UINT16,
    [nrrdTypeInt] = LB_SAMPLE_INT32,     [nrrdTypeUInt] = LB_SAMPLE_UINT32,
    [nrrdTypeLLong] = LB_SAMPLE_FLOAT64, [nrrdTypeULLong] = LB_SAMPLE_FLOAT64,
    [nrrdTypeFloat] = LB_SAMPLE_FLOAT32, [nrrdTypeDouble] = LB_SAMPLE_FLOAT64,
  };
  if (nrrd->type == nrrdTypeBlock)
    return lb_helper_refuse (reply, LB_HELPER_UNSUPPORTED, "type: block");
  if (!assign_axes (nrrd, axes))
    return lb_helper_refuse (reply, LB_HELPER_UNSUPPORTED, "kinds");

  int kind = axes->channel < 0 ? nrrdKindUnknown : nrrd->axis[axes->channel].kind;
  LbExtent extent = { size_along (nrrd, axes->space[0]), size_along (nrrd, axes->space[1]),
                      size_along (nrrd, axes->space[2]) };
  reply->info = lb_image_info (
      extent, kind == nrrdKindRGBAColor ? 3 : size_along (nrrd, axes->channel), types[nrrd->type]);
  reply->info.n_time_points = size_along (nrrd, axes->time);
  /* ITK calls the colours of an RGB image a vector. */
  reply->info.display.is_color &= kind == nrrdKindRGBColor || kind == nrrdKindRGBAColor
                                  || kind == nrrdKind3Color || nrrd->type == nrrdTypeUChar;
  read_geometry (nrrd, axes, &reply->info.geometry);
  return TRUE;
}

static gboolean
check_size (const char *path, const Nrrd *nrrd, const NrrdIoState *state, LbHelperReply *reply)
{
  if (state->dataFNFormat != NULL)
    return lb_helper_refuse (reply, LB_HELPER_UNSUPPORTED, "numbered data files");

  double held = state->dataFNArr->len > 0 ? 0 : lb_file_size (path);
  for (guint i = 0; i < state->dataFNArr->len; i++)
    {
      const char *name = state->dataFN[i];
      g_autofree char *data_path =
          g_path_is_absolute (name) ? g_strdup (name) : g_build_filename (state->path, name, NULL);
      if (lb_file_size (data_path) < 0)
        return lb_helper_refuse (reply, LB_HELPER_NO_DATA_FILE, name);
      held += lb_file_size (data_path);
    }

  double bytes = state->encoding == nrrdEncodingAscii ? 1 : nrrdElementSize (nrrd);
  for (guint i = 0; i < nrrd->dim; i++)
    bytes *= (double) nrrd->axis[i].size;
  double ratio = state->encoding == nrrdEncodingBzip2 ? BZIP2_RATIO
                 : state->encoding->isCompression     ? LB_DEFLATE_RATIO
                                                      : 1;
  return lb_helper_check (reply, bytes, held * ratio);
}

static gboolean
send_samples (Nrrd *nrrd, const Axes *axes, LbHelperReply *reply)
{
  int wanted[] = { axes->channel, axes->space[0], axes->space[1], axes->space[2], axes->time };
  guint order[NRRD_DIM_MAX], rank = 0;
  for (gsize i = 0; i < G_N_ELEMENTS (wanted); i++)
    if (wanted[i] >= 0)
      order[rank++] = wanted[i];

  gsize stored_pixel = nrrdElementSize (nrrd) * size_along (nrrd, axes->channel);
  if (nrrdAxesPermute (nrrd, nrrd, order) != 0)
    return refuse_as_teem_says (reply);
  if (nrrd->type == nrrdTypeLLong || nrrd->type == nrrdTypeULLong)
    lb_helper_widen (nrrd->data, nrrdElementNumber (nrrd), nrrd->type == nrrdTypeLLong);

  guint8 *samples = nrrd->data;
  gsize pixel = nrrdElementSize (nrrd) * reply->info.channels,
        size = lb_image_info_bytes (&reply->info);
  for (gsize i = 0; pixel < stored_pixel && i < size / pixel; i++)
    memmove (samples + i * pixel, samples + i * stored_pixel, pixel);
  return lb_helper_accept (reply) && lb_helper_send (samples, size);
}

gboolean
lb_helper_read (const char *path, gboolean wants_samples, LbHelperReply *reply)
{
  /* To Teem, "-" is standard input. */
  g_autofree char *explicit =
      g_path_is_absolute (path) ? g_strdup (path) : g_build_filename (".", path, NULL);
  g_autoptr (Nrrd) header = nrrdNew ();
  g_autoptr (NrrdIoState) state = nrrdIoStateNew ();
  state->skipData = AIR_TRUE;
  if (nrrdLoad (header, explicit, state) != 0)
    return refuse_as_teem_says (reply);

  Axes axes = { 0 };
  if (!describe (header, &axes, reply) || !check_size (path, header, state, reply))
    return FALSE;
  if (!wants_samples)
    return lb_helper_accept (reply);

  g_autoptr (Nrrd) nrrd = nrrdNew ();
  if (nrrdLoad (nrrd, explicit, NULL) != 0)
    return refuse_as_teem_says (reply);
  return nrrd->type == header->type && nrrdSameSize (nrrd, header, AIR_FALSE)
         && send_samples (nrrd, &axes, reply);
}
