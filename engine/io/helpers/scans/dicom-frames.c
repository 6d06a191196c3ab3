/* What each frame of a DICOM file is: where it lies, when it was taken, and of what contrast. */
#include "io/helpers/scans/dicom.h"

/* Modalities whose several frames are a clip, and those whose files are each a view of their own.
 */
#define MOVING "US IVUS XA RF ES XC GM"
#define VIEWING MOVING " CR DX MG IO PX RG OP SM RTIMAGE NM RTDOSE"
#define CLASS_PARAMETRIC_MAP "1.2.840.10008.5.1.4.1.1.30"

/* From "HHMMSS.FFFFFF", after a date of @skipped digits; 0 where there is none. */
static double
read_clock (const LbGdcmSet *set, guint32 tag, gsize skipped)
{
  g_autofree char *text = lb_dicom_text (set, tag);
  if (strspn (text, G_CSET_DIGITS) != skipped + 6)
    return 0;
  double time = g_ascii_strtod (text + skipped, NULL);
  return time < 240000
             ? floor (time / 1e4) * 3600 + fmod (floor (time / 100), 100) * 60 + fmod (time, 100)
             : 0;
}

static void
read_time (const LbGdcmSet *root, int number, LbDicomFrame *frame)
{
  const LbGdcmSet *content = lb_dicom_group (root, TAG_CONTENT_GROUP, number);
  frame->time_index =
      lb_dicom_long (content, TAG_TEMPORAL_INDEX, lb_dicom_integer (root, TAG_TEMPORAL_POSITION));
  frame->acquisition = lb_dicom_short (content, TAG_FRAME_ACQUISITION_NUMBER, 0,
                                       lb_dicom_integer (root, TAG_ACQUISITION_NUMBER));

  double delay =
      lb_dicom_number (root, TAG_TRIGGER_TIME, lb_dicom_number (root, TAG_PET_FRAME_TIME, 0));
  delay =
      lb_dicom_double (lb_dicom_group (root, TAG_CARDIAC_GROUP, number), TAG_TRIGGER_DELAY, delay);
  frame->trigger = lb_dicom_double (lb_dicom_group (root, TAG_TEMPORAL_GROUP, number),
                                    TAG_TIME_OFFSET, delay / 1000);

  double clocks[] = { read_clock (content, TAG_FRAME_REFERENCE_TIME, 8),
                      read_clock (content, TAG_FRAME_ACQUISITION_TIME, 8),
                      read_clock (root, TAG_ACQUISITION_TIME, 0),
                      read_clock (root, TAG_CONTENT_TIME, 0) };
  for (gsize i = 0; i < G_N_ELEMENTS (clocks) && frame->clock == 0; i++)
    frame->clock = clocks[i];
}

/* A type's first two values, such as DERIVED, may differ between the time points of one film. */
static void
read_kind (const LbGdcmSet *root, int number, LbDicomFrame *frame)
{
  const LbGdcmSet *group = lb_dicom_group (root, TAG_MR_TYPE_GROUP, number);
  if (group == root)
    group = lb_dicom_group (root, TAG_CT_TYPE_GROUP, number);
  g_autofree char *type = lb_dicom_text (group, group == root ? TAG_IMAGE_TYPE : TAG_FRAME_TYPE);
  g_autofree char *component = lb_dicom_text (group, TAG_COMPLEX_COMPONENT);
  g_autofree char *kernel = lb_dicom_text (root, TAG_KERNEL);
  g_auto (GStrv) values = g_strsplit (type, "\\", 3);
  g_autofree char *kind =
      g_strjoin (" ", component, g_strv_length (values) == 3 ? values[2] : "", kernel, NULL);
  frame->traits[LB_TRAIT_KIND] = g_str_hash (kind);
  g_strcanon (kind, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_", ' ');
  g_strlcpy (frame->kind, g_strstrip (kind), sizeof frame->kind);
}

static void
read_traits (const LbGdcmSet *root, int number, LbDicomFrame *frame)
{
  double *traits = frame->traits;
  read_kind (root, number, frame);
  traits[LB_TRAIT_ECHO_TIME] =
      lb_dicom_double (lb_dicom_group (root, TAG_ECHO_GROUP, number), TAG_EFFECTIVE_ECHO_TIME,
                       lb_dicom_number (root, TAG_ECHO_TIME, 0));
  traits[LB_TRAIT_ECHO] = lb_dicom_number (root, TAG_ECHO_NUMBER, 0);
  traits[LB_TRAIT_DIFFUSION] =
      lb_dicom_double (lb_dicom_group (root, TAG_DIFFUSION_GROUP, number), TAG_B_VALUE, 0);
  if (lb_dicom_is_one_of (root, TAG_MODALITY, "CT"))
    traits[LB_TRAIT_VOLTAGE] =
        lb_dicom_number (lb_dicom_group (root, TAG_X_RAY_GROUP, number), TAG_VOLTAGE, 0);
  traits[LB_TRAIT_ENERGY_WINDOW] = lb_dicom_short (root, TAG_ENERGY_WINDOW_VECTOR, number, 0);
  traits[LB_TRAIT_DETECTOR] = lb_dicom_short (root, TAG_DETECTOR_VECTOR, number, 0);
  /* A gamma camera's file has one of these at most. */
  traits[LB_TRAIT_PHASE] = lb_dicom_short (root, TAG_PHASE_VECTOR, number, 0)
                           + lb_dicom_short (root, TAG_ROTATION_VECTOR, number, 0)
                           + lb_dicom_short (root, TAG_HEARTBEAT_VECTOR, number, 0);
  traits[LB_TRAIT_SEGMENT] =
      lb_dicom_short (lb_dicom_group (root, TAG_SEGMENT_GROUP, number), TAG_SEGMENT_NUMBER, 0, 0);
}

static LbRescale
read_rescale (const LbGdcmSet *root, int number)
{
  const LbGdcmSet *group = lb_dicom_group (root, TAG_RESCALE_GROUP, number);
  LbRescale rescale = { lb_dicom_number (group, TAG_RESCALE_SLOPE, 1),
                        lb_dicom_number (group, TAG_RESCALE_INTERCEPT, 0) };
  if (lb_dicom_is_one_of (root, TAG_CLASS_UID, CLASS_PARAMETRIC_MAP))
    {
      group = lb_dicom_group (root, TAG_REAL_VALUE_GROUP, number);
      rescale = (LbRescale){ lb_dicom_double (group, TAG_REAL_VALUE_SLOPE, rescale.slope),
                             lb_dicom_double (group, TAG_REAL_VALUE_INTERCEPT, rescale.intercept) };
    }

  /* Some programs state a dose's scaling twice, the second time as a slope. */
  double dose = lb_dicom_number (root, TAG_DOSE_SCALING, 0);
  if (dose > 0)
    return (LbRescale){ dose, 0 };
  return (LbRescale){ rescale.slope != 0 ? rescale.slope : 1, rescale.intercept };
}

static gboolean
read_position (const LbGdcmSet *set, double position[3])
{
  double numbers[3];
  if (lb_dicom_numbers (set, TAG_POSITION, numbers, 3) < 3)
    return FALSE;
  memcpy (position, numbers, sizeof numbers);
  return TRUE;
}

/* The position that the functional groups give a frame; ultrasound volumes have their own tag. */
static gboolean
read_own_position (const LbGdcmSet *root, int number, double position[3])
{
  const LbGdcmSet *group = lb_dicom_group (root, TAG_POSITION_GROUP, number);
  if (group != root)
    return read_position (group, position);

  gsize size;
  double numbers[3] = { NAN };
  const guint8 *value = lb_gdcm_value (lb_dicom_group (root, TAG_VOLUME_POSITION_GROUP, number),
                                       TAG_VOLUME_POSITION, &size);
  if (size == sizeof numbers)
    memcpy (numbers, value, size);
  if (!(lb_dot (numbers, numbers) < 1e60))
    return FALSE;
  memcpy (position, numbers, sizeof numbers);
  return TRUE;
}

static void
move_along_normal (LbDicomFrame *frame, double distance)
{
  double normal[3];
  lb_cross (frame->axes[0], frame->axes[1], normal);
  for (int i = 0; i < 3; i++)
    frame->position[i] += distance * normal[i];
  frame->has_position = TRUE;
}

/* A gamma camera's file says in vectors what each frame is (PS3.3, C.8.4.8). The position is the
 * first slice's, and the sign of the spacing tells on which side the others lie. */
static void
place_camera_frames (const LbGdcmSet *root, LbDicomFrame *frames, int count, LbDicomHeader *header)
{
  g_autofree char *type = lb_dicom_text (root, TAG_IMAGE_TYPE);
  double between = lb_dicom_number (root, TAG_SPACING_BETWEEN_SLICES, 0);
  gboolean has_vector = lb_dicom_short (root, TAG_SLICE_VECTOR, 0, 0) > 0;
  gboolean is_planar = lb_dicom_short (root, TAG_FRAME_POINTER, 0, 0) == TAG_DETECTORS >> 16
                           ? !has_vector
                           : between == 0 && frames->spacing[2] == 0 && strstr (type, "DYNAMIC");
  is_planar &= strstr (type, "RECON") == NULL;
  header->layout = is_planar ? LB_DICOM_TIME_POINTS : LB_DICOM_SLICES;

  const LbGdcmSet *gate = lb_gdcm_item (lb_gdcm_item (root, TAG_GATES, 0), TAG_GATE_DATA, 0);
  for (int i = 0; i < count; i++)
    {
      LbDicomFrame *frame = &frames[i];
      int detector = MAX (lb_dicom_short (root, TAG_DETECTOR_VECTOR, i, 1), 1);
      gboolean is_placed =
          read_position (lb_gdcm_item (root, TAG_DETECTORS, detector - 1), frame->position)
          || read_position (root, frame->position);
      frame->has_position = is_placed && (is_planar || count == 1);
      double step = between != 0 ? between : frame->spacing[2];
      if (!is_planar && step != 0 && (count > 1 || is_placed))
        move_along_normal (frame, step * (lb_dicom_short (root, TAG_SLICE_VECTOR, i, i + 1) - 1));

      int slot = lb_dicom_short (root, TAG_TIME_SLOT_VECTOR, i, 0);
      int slice = lb_dicom_short (root, TAG_TIME_SLICE_VECTOR, i, 0);
      const LbGdcmSet *phase = lb_gdcm_item (
          root, TAG_PHASES, MAX (lb_dicom_short (root, TAG_PHASE_VECTOR, i, 1), 1) - 1);
      frame->time_index = slot + slice + lb_dicom_short (root, TAG_ANGLE_VECTOR, i, 0);
      frame->trigger = (slot * lb_dicom_number (gate, TAG_FRAME_TIME, 0)
                        + slice * lb_dicom_number (phase, TAG_FRAME_DURATION, 0))
                       / 1000;
    }
}

static int
find_optical_path (const LbGdcmSet *root, int number)
{
  g_autofree char *wanted =
      lb_dicom_text (lb_dicom_group (root, TAG_OPTICAL_PATH_GROUP, number), TAG_OPTICAL_PATH_ID);
  const LbGdcmSet *path;
  for (int i = 0; (path = lb_gdcm_item (root, TAG_OPTICAL_PATHS, i)) != NULL; i++)
    {
      g_autofree char *id = lb_dicom_text (path, TAG_OPTICAL_PATH_ID);
      if (g_str_equal (id, wanted))
        return i + 1;
    }
  return (int) CLAMP (g_ascii_strtod (wanted, NULL), 1, G_MAXINT16);
}

/* Tiles without a place of their own run along rows, then focal planes, then optical paths
 * (PS3.3, C.7.6.17.3). A position here only tells focal planes apart. */
static void
place_tiles (const LbGdcmSet *root, LbDicomFrame *frames, int count, LbDicomHeader *header)
{
  int width = lb_dicom_short (root, TAG_COLUMNS, 0, 1),
      height = lb_dicom_short (root, TAG_ROWS, 0, 1);
  gint64 across = LB_CEIL_DIV ((gint64) header->matrix[0], width);
  gint64 in_plane = across * LB_CEIL_DIV ((gint64) header->matrix[1], height);
  int stated = lb_dicom_long (root, TAG_FOCAL_PLANES, 0), depth = MAX (stated, 1);
  gboolean has_depth = stated > 1 || (stated == 0 && count > in_plane);
  gint64 first = MAX (lb_dicom_long (root, TAG_CONCATENATION_OFFSET, 0), 0);
  header->layout = LB_DICOM_TILES;
  for (int i = 0; i < count; i++)
    {
      LbDicomFrame *frame = &frames[i];
      const LbGdcmSet *own = lb_dicom_group (root, TAG_SLIDE_POSITION_GROUP, i);
      gint64 plane = (first + i) / in_plane, tile = (first + i) % in_plane,
             path = plane / depth + 1;
      gint64 x =
          own == root ? tile % across * width : lb_dicom_long (own, TAG_TILE_COLUMN, 1) - 1LL;
      gint64 y = own == root ? tile / across * height : lb_dicom_long (own, TAG_TILE_ROW, 1) - 1LL;
      frame->tile[0] = (int) CLAMP (x, -LB_MAX_SIDE, LB_MAX_SIDE);
      frame->tile[1] = (int) CLAMP (y, -LB_MAX_SIDE, LB_MAX_SIDE);
      frame->traits[LB_TRAIT_OPTICAL_PATH] =
          own == root ? (double) path : find_optical_path (root, i);
      if (own == root)
        move_along_normal (frame, (double) (plane % depth)
                                      * (frame->spacing[2] > 0 ? frame->spacing[2] : 1));
      else
        move_along_normal (frame, has_depth ? lb_dicom_number (own, TAG_SLIDE_Z, 0) / 1000 : 0);
    }
}

/* In ms; 0 where the file says nothing of it. */
static double
read_frame_time (const LbGdcmSet *root)
{
  double rate = lb_dicom_number (root, TAG_CINE_RATE, lb_dicom_number (root, TAG_DISPLAY_RATE, 0));
  double time = fabs (lb_dicom_number (root, TAG_FRAME_TIME, 0));
  return time > 0 ? time : rate > 1e-6 ? 1000 / rate : 0;
}

static gboolean
is_clip (const LbGdcmSet *root, gboolean has_times)
{
  guint32 pointer = (guint32) lb_dicom_short (root, TAG_FRAME_POINTER, 0, 0) << 16
                    | lb_dicom_short (root, TAG_FRAME_POINTER, 1, 0);
  gboolean has_spacing = lb_dicom_number (root, TAG_SPACING_BETWEEN_SLICES, 0) != 0;
  return pointer == TAG_FRAME_TIME || pointer == TAG_FRAME_TIME_VECTOR
         || (!has_spacing && (has_times || lb_dicom_is_one_of (root, TAG_MODALITY, MOVING)));
}

/* For frames that share the file's one position, if it has any. @numbers has room for @count. */
static void
place_plain_frames (const LbGdcmSet *root, LbDicomFrame *frames, int count, double *numbers,
                    LbDicomHeader *header)
{
  gboolean is_placed = FALSE;
  for (int i = 0; i < count; i++)
    is_placed = read_position (root, frames[i].position);
  frames->has_position = is_placed && count == 1;
  if (count == 1)
    return;

  if (lb_dicom_numbers (root, TAG_FRAME_OFFSETS, numbers, count) == count
      || lb_dicom_numbers (root, TAG_SLICE_LOCATION_VECTOR, numbers, count) == count)
    {
      for (int i = 0; i < count; i++)
        move_along_normal (&frames[i], numbers[i] - numbers[0]);
      return;
    }

  gboolean has_vector = lb_dicom_numbers (root, TAG_FRAME_TIME_VECTOR, numbers, count) == count;
  double interval = read_frame_time (root), time = 0;
  if (!is_clip (root, has_vector || interval > 0))
    return;
  header->layout = LB_DICOM_TIME_POINTS;
  for (int i = 0; i < count; i++)
    {
      time = has_vector ? time + (i > 0 ? fabs (numbers[i]) : 0) : i * interval;
      frames[i].has_position = is_placed;
      frames[i].time_index = i;
      frames[i].trigger = time / 1000;
    }
}

gboolean
lb_dicom_read_frames (const LbGdcmSet *root, LbDicomFrame *frames, int count, LbDicomHeader *header)
{
  g_autofree double *numbers = lb_try_new (double, count, NULL);
  if (numbers == NULL)
    return FALSE;

  header->matrix[0] = lb_dicom_long (root, TAG_MATRIX_COLUMNS, 0);
  header->matrix[1] = lb_dicom_long (root, TAG_MATRIX_ROWS, 0);
  gboolean is_tiled = header->matrix[0] > 0 && header->matrix[1] > 0, are_placed = !is_tiled;
  for (int i = 0; i < count; i++)
    {
      lb_dicom_read_scale (root, i, &frames[i], header);
      read_time (root, i, &frames[i]);
      read_traits (root, i, &frames[i]);
      frames[i].rescale = read_rescale (root, i);
      are_placed = are_placed && read_own_position (root, i, frames[i].position);
    }

  for (int i = 0; i < count; i++)
    frames[i].has_position = are_placed;
  if (is_tiled)
    place_tiles (root, frames, count, header);
  else if (!are_placed && lb_dicom_is_one_of (root, TAG_MODALITY, "NM"))
    place_camera_frames (root, frames, count, header);
  else if (!are_placed)
    place_plain_frames (root, frames, count, numbers, header);

  g_autofree char *concatenation = lb_dicom_text (root, TAG_CONCATENATION_UID);
  gboolean is_slice = count == 1 && !frames->has_position
                      && isfinite (lb_dicom_number (root, TAG_SLICE_LOCATION, NAN));
  header->stands_alone =
      *concatenation == '\0' && !is_slice
      && (lb_dicom_is_one_of (root, TAG_MODALITY, VIEWING) || header->layout != LB_DICOM_SLICES
          || (count > 1 && !frames->has_position));
  return TRUE;
}
