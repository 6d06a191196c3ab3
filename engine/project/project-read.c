#include "analysis/maps.h"
#include "core/json.h"
#include "core/labels.h"
#include "core/statistics.h"
#include "io/image-file.h"
#include "io/import/unpacking.h"
#include "project/operation-json.h"
#include "project/project-reference.h"
#include "project/project-rulers.h"
#include "segmentation/slide.h"

#include <errno.h>
#include <glib/gstdio.h>

typedef struct
{
  zip_t *archive;
  JsonObject *index;
  LbSegmentation *segmentation;
  LbJob *job;
  gboolean wants_image;
} Reader;

static zip_t *
open_archive (const char *path, GError **error)
{
  zip_t *archive = zip_open (path, ZIP_RDONLY, NULL);
  if (archive != NULL)
    return archive;

  if (g_access (path, R_OK) != 0)
    g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (errno), g_strerror (errno));
  else
    lb_fail (error, LB_ERROR_FORMAT, _ ("It is not a project, or it is cut short"));
  return NULL;
}

static GBytes *
read_entry (zip_t *archive, const char *name, guint64 limit, GError **error)
{
  zip_stat_t status;
  gboolean exists = zip_stat (archive, name, 0, &status) == 0 && status.size <= limit;
  g_autoptr (zip_file_t) file = exists ? zip_fopen (archive, name, 0) : NULL;

  /* Asking for a byte more reaches the end, where libzip checks the CRC. */
  g_autofree char *content = file ? lb_try_new (char, status.size + 1, error) : NULL;
  if (file != NULL && content == NULL)
    return NULL;

  char beyond;
  if (content == NULL || zip_fread (file, content, status.size) != (zip_int64_t) status.size
      || zip_fread (file, &beyond, 1) != 0)
    {
      lb_project_damaged (error, name);
      return NULL;
    }
  return g_bytes_new_take (g_steal_pointer (&content), status.size);
}

static guint64
count_pixels (const LbImageInfo *info)
{
  return lb_extent_count (info->extent) * info->n_time_points;
}

/* An image of the source's size, however its file shares the planes between slices and time points.
 */
static LbImage *
read_image (Reader *reader, const char *name, GError **error)
{
  const LbImageInfo *source = &reader->segmentation->info;
  guint64 limit =
      count_pixels (source) * LB_MAX_CHANNELS * sizeof (double) + LB_PROJECT_MAX_INDEX_BYTES;
  g_autoptr (GBytes) content = read_entry (reader->archive, name, limit, error);
  g_autoptr (LbImage) image = content ? lb_decode_image (content, error) : NULL;
  if (image == NULL)
    return NULL;
  if (image->info.extent.width != source->extent.width
      || image->info.extent.height != source->extent.height
      || count_pixels (&image->info) != count_pixels (source))
    {
      lb_project_damaged (error, name);
      return NULL;
    }

  LbImageInfo info = image->info;
  info.extent = source->extent;
  info.n_time_points = source->n_time_points;
  info.geometry = source->geometry;
  if (reader->segmentation->source != NULL && info.channels == source->channels
      && info.type == source->type)
    info.display = source->display;
  return lb_image_wrap (&info, image->bytes);
}

static LbTileMap *
read_map (Reader *reader, const char *name, LbMap map, GError **error)
{
  LbExtent extent = reader->segmentation->extent;
  guint64 limit = 2 * lb_extent_count (extent) * sizeof (LbCell) + LB_PROJECT_MAX_INDEX_BYTES;
  g_autoptr (GBytes) content = read_entry (reader->archive, name, limit, error);
  g_autoptr (LbImage) image = content ? lb_decode_label_image (content, error) : NULL;
  if (image == NULL)
    return NULL;
  if (!lb_extent_equal (image->info.extent, extent))
    {
      lb_project_damaged (error, name);
      return NULL;
    }
  return lb_map_holds_strokes (map) ? lb_strokes_from_image (image, FALSE, error)
                                    : lb_labels_from_image (image, error);
}

static gboolean
read_maps (Reader *reader, JsonObject *entry, LbTimePoint *time_point, GError **error)
{
  const char *names[LB_N_MAPS] = { NULL };
  for (LbMap map = 0; map < LB_N_MAPS; map++)
    {
      const char *key = lb_project_map_keys[map];
      if (key == NULL || !json_object_has_member (entry, key))
        continue;
      names[map] = lb_json_get_string (entry, key);
      if (names[map] == NULL)
        return lb_project_damaged (error, key);

      LbMap twin = 0;
      while (g_strcmp0 (names[twin], names[map]) != 0
             || lb_map_holds_strokes (twin) != lb_map_holds_strokes (map))
        twin++;
      g_autoptr (LbTileMap) value = twin < map ? lb_tile_map_ref (time_point->maps[twin])
                                               : read_map (reader, names[map], map, error);
      if (value == NULL)
        return FALSE;
      lb_time_point_set (time_point, map, value);
      /* That one may outlast an object that was erased. */
      if (twin == map && map != LB_MAP_DRAWN)
        lb_segmentation_list_objects (reader->segmentation, value);
    }

  lb_phi_mend (lb_time_point_edit (time_point, LB_MAP_PHI), NULL, time_point->maps[LB_MAP_LABELS]);
  lb_time_point_set (time_point, LB_MAP_BASE_PHI, time_point->maps[LB_MAP_PHI]);
  lb_phi_mend (lb_time_point_edit (time_point, LB_MAP_BASE_PHI), time_point->maps[LB_MAP_LABELS],
               time_point->maps[LB_MAP_BASE_LABELS]);
  return TRUE;
}

static LbBox
read_region (JsonObject *entry, LbExtent extent)
{
  double numbers[6] = { 0 };
  int whole[6];
  lb_json_get_numbers (entry, "region", numbers, 6);
  for (int i = 0; i < 6; i++)
    whole[i] = (int) CLAMP (numbers[i], 0, LB_MAX_SIDE);
  LbBox box = { whole[0], whole[1], whole[2], whole[3], whole[4], whole[5] };
  return lb_box_intersect (box, lb_box_whole (extent));
}

/* They are only advice, so one that is not understood is passed over. */
static void
read_doubts (JsonArray *list, LbExtent extent, LbTimePoint *time_point)
{
  g_autoptr (GArray) doubts = g_array_new (FALSE, FALSE, sizeof (LbDoubt));
  for (guint i = 0; list != NULL && i < json_array_get_length (list); i++)
    {
      JsonObject *entry = lb_json_object_at (list, i);
      double at[3];
      if (!lb_json_get_numbers (entry, "pixel", at, 3) || MIN (MIN (at[0], at[1]), at[2]) < 0
          || at[0] >= extent.width || at[1] >= extent.height || at[2] >= extent.depth)
        continue;

      LbDoubt doubt = { 0,
                        { (int) at[0], (int) at[1], (int) at[2] },
                        (float) lb_json_get_integer (entry, "percent", 0, 100, 0) / 100 };
      for (; doubt.kind < LB_N_DOUBT_KINDS; doubt.kind++)
        if (g_strcmp0 (lb_json_get_string (entry, "kind"), lb_project_doubt_names[doubt.kind]) == 0)
          g_array_append_val (doubts, doubt);
    }
  lb_time_point_set_doubts (time_point, doubts);
}

static gboolean
read_time_points (Reader *reader, GError **error)
{
  LbSegmentation *segmentation = reader->segmentation;
  JsonArray *list = lb_json_get_array (reader->index, "frames");
  if (list == NULL)
    return lb_project_damaged (error, "frames");

  for (guint i = 0, last = 0; i < json_array_get_length (list); i++)
    {
      JsonObject *entry = lb_json_object_at (list, i);
      last = (guint) lb_json_get_integer (entry, "frame", last + 1, segmentation->n_time_points, 0);
      if (last == 0)
        return lb_project_damaged (error, "frame");

      LbTimePoint *time_point = lb_segmentation_edit_time_point (segmentation, (int) last - 1);
      for (LbPending pending = 0; pending <= LB_PENDING_RERUN; pending++)
        if (g_strcmp0 (lb_json_get_string (entry, "due"), lb_project_pending_names[pending]) == 0)
          time_point->pending = pending;
      int follows =
          (int) (lb_json_get_integer (entry, "follows", 1, segmentation->n_time_points, last)
                 - last);
      time_point->follows = ABS (follows) == 1 ? follows : 0;
      time_point->region = read_region (entry, segmentation->extent);
      read_doubts (lb_json_get_array (entry, "doubts"), segmentation->extent, time_point);
      if (!lb_job_check (reader->job, error) || !read_maps (reader, entry, time_point, error))
        return FALSE;
      lb_segmentation_shelve (segmentation, (int) last - 1);
    }
  return TRUE;
}

/* @gaps lead from @label to the objects that are like it, which the footprints have listed. */
static void
copy_to_alike (GArray *objects, LbLabel label, const char *gaps, gboolean has_color)
{
  const LbObjectInfo *model = lb_object_list_find (objects, label);
  for (char *end; gaps != NULL; gaps = end)
    {
      guint64 gap = g_ascii_strtoull (gaps, &end, 10);
      if (gap == 0 || gap >= LB_LABEL_BACKGROUND - label)
        return;
      label += gap;
      if (lb_object_list_find (objects, label) == NULL)
        continue;

      LbObjectInfo *object = lb_object_list_edit (objects, label), like = *model;
      like.label = label;
      like.color = has_color ? like.color : object->color;
      lb_object_info_assign (object, &like);
    }
}

static void
read_alike (JsonArray *list, GArray *objects)
{
  for (guint i = 0; list != NULL && i < json_array_get_length (list); i++)
    {
      JsonObject *entry = lb_json_object_at (list, i);
      LbLabel label = (LbLabel) lb_json_get_integer (entry, "label", 1, LB_LABEL_BACKGROUND - 1, 0);
      if (label != 0)
        copy_to_alike (objects, label, lb_json_get_string (entry, "alike"),
                       lb_json_get_string (entry, "color") != NULL);
    }
}

static void
read_objects (JsonArray *list, LbSegmentation *segmentation)
{
  for (guint i = 0; list != NULL && i < json_array_get_length (list); i++)
    {
      JsonObject *entry = lb_json_object_at (list, i);
      LbLabel label = (LbLabel) lb_json_get_integer (entry, "label", 1, LB_LABEL_BACKGROUND - 1, 0);
      if (label == 0)
        continue;

      LbObjectInfo *object = lb_object_list_edit (segmentation->objects, label);
      const char *color = lb_json_get_string (entry, "color");
      guint64 value;
      if (color != NULL && color[0] == '#'
          && g_ascii_string_to_unsigned (color + 1, 16, 0, 0xffffff, &value, NULL))
        object->color = (LbColor) value;
      lb_object_info_set_name (object, lb_json_get_string (entry, "name"));
      lb_object_info_set_class (object, lb_json_get_string (entry, "class"));
      object->parent =
          (LbLabel) lb_json_get_integer (entry, "parent", 1, LB_LABEL_BACKGROUND - 1, 0);
      object->end = (int) lb_json_get_integer (entry, "last_frame", 1, G_MAXINT, 0);
      object->hidden = lb_json_is_true (entry, "hidden");
      object->locked = lb_json_is_true (entry, "locked");
    }
}

/* The labels and the filtered image stand whatever made them, so an operation that is not
 * understood is passed over. */
static void
read_operations (JsonObject *index, LbSegmentation *segmentation)
{
  JsonObject *entry = lb_json_get_object (index, "model");
  g_autoptr (LbOperation) model = entry ? lb_operation_from_json (entry, NULL) : NULL;
  if (LB_IS_MODEL (model))
    lb_segmentation_set_model (segmentation, model);
  lb_segmentation_note_network (segmentation, lb_json_get_string (index, "network"));

  JsonArray *filters = lb_json_get_array (index, "filters");
  for (guint i = 0; filters != NULL && i < json_array_get_length (filters); i++)
    {
      entry = lb_json_object_at (filters, i);
      LbOperation *filter = entry ? lb_operation_from_json (entry, NULL) : NULL;
      if (filter != NULL)
        g_ptr_array_add (segmentation->filters, filter);
    }
}

static GPtrArray *
read_footprints (Reader *reader, const char *name, GError **error)
{
  const LbSegmentation *segmentation = reader->segmentation;
  LbPortion portion = segmentation->portion;
  LbExtent whole = segmentation->whole.extent;
  if (portion.scale == 0 || (portion.scale & (portion.scale - 1)) != 0 || whole.depth > 1
      || segmentation->n_time_points > 1 || segmentation->filtered != NULL
      || !lb_portion_equal (portion, lb_portion_around (portion.box, portion.scale, whole)))
    {
      lb_project_damaged (error, "region");
      return NULL;
    }
  g_autoptr (GBytes) content = read_entry (reader->archive, name, G_MAXUINT32, error);
  return content ? lb_footprints_decode (content, whole, error) : NULL;
}

static gboolean
read_content (Reader *reader, GError **error)
{
  LbSegmentation *segmentation = reader->segmentation;
  LbSettings *settings = &segmentation->settings;
  JsonObject *index = reader->index;
  lb_segmentation_set_film (segmentation, lb_json_is_true (index, "slices_are_frames"));

  int channels = segmentation->source ? segmentation->info.channels : LB_MAX_CHANNELS;
  const char *filtered = lb_json_get_string (index, "filtered");
  if (filtered != NULL && (segmentation->filtered = read_image (reader, filtered, error)) == NULL)
    return FALSE;

  settings->channel = (int) lb_json_get_integer (index, "channel", 1, channels, 0) - 1;
  settings->time_point =
      (int) lb_json_get_integer (index, "frame", 1, segmentation->n_time_points, 1) - 1;
  read_operations (index, segmentation);
  lb_project_read_spacing (index, segmentation->spacing, segmentation->unit);
  lb_json_get_numbers (index, "frame_interval", &segmentation->frame_interval, 1);
  read_objects (lb_json_get_array (index, "objects"), segmentation);
  if (!lb_project_read_rulers (index, segmentation, error) || !read_time_points (reader, error))
    return FALSE;

  const char *name = lb_json_get_string (index, "footprints");
  g_autoptr (GPtrArray) footprints = name ? read_footprints (reader, name, error) : NULL;
  if (footprints != NULL)
    {
      lb_segmentation_adopt_footprints (segmentation, footprints);
      read_alike (lb_json_get_array (index, "objects"), segmentation->objects);
    }
  else
    g_clear_pointer (&segmentation->slide, lb_slide_unref);
  return name == NULL || footprints != NULL;
}

/* Moves the work to the axes that its image is read with today. */
static void
correct_axes (LbSegmentation *segmentation, int n_time_points)
{
  lb_segmentation_share_out (segmentation, n_time_points);
  segmentation->is_film = FALSE;
  segmentation->info.extent = segmentation->extent;
  segmentation->info.n_time_points = n_time_points;
  g_autoptr (LbImage) source = lb_image_wrap (&segmentation->info, segmentation->source->bytes);
  lb_segmentation_set_source (segmentation, source, segmentation->source_path,
                              segmentation->series);
}

static gboolean
check_version (JsonObject *index, GError **error)
{
  gint64 version = lb_json_get_integer (index, "version", 1, G_MAXINT, 0);
  const char *program = lb_json_get_string (index, "program");
  if (g_strcmp0 (lb_json_get_string (index, "format"), LB_PROJECT_FORMAT) != 0)
    return lb_project_damaged (error, "format");
  if (version == 0)
    return lb_project_damaged (error, "version");
  if (version > LB_PROJECT_VERSION)
    return lb_fail (error, LB_ERROR_FORMAT,
                    _ ("It has the newer format version %d, written by %s; this is Levelbrush %s, "
                       "which reads up to version %d"),
                    (int) version, program ? program : "Levelbrush", LB_VERSION,
                    LB_PROJECT_VERSION);
  return TRUE;
}

static gboolean
find_image (Reader *reader, const char *path, const char *image_path, int *n_time_points,
            GError **error)
{
  JsonObject *reference = lb_json_get_object (reader->index, "image");
  const char *part = lb_json_get_string (reference, "part");
  if (part != NULL && image_path == NULL)
    {
      g_autoptr (LbImage) image = read_image (reader, part, error);
      lb_segmentation_set_source (reader->segmentation, image, NULL, NULL);
      return image != NULL;
    }

  g_autoptr (GError) failure = NULL;
  if (!reader->wants_image
      || lb_reference_resolve (reference, path, image_path, reader->segmentation, n_time_points,
                               reader->job, &failure))
    return TRUE;
  if (image_path != NULL || reader->segmentation->source_path == NULL
      || g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED)
      || g_error_matches (failure, LB_ERROR, LB_ERROR_TOO_LARGE))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  lb_job_warn (reader->job, _ ("Going on without the image of “%s”: %s"), path, failure->message);
  return TRUE;
}

static JsonObject *
read_index (zip_t *archive, GError **error)
{
  g_autoptr (GBytes) text =
      archive ? read_entry (archive, LB_PROJECT_INDEX, LB_PROJECT_MAX_INDEX_BYTES, error) : NULL;
  return text ? lb_json_parse (text, error) : NULL;
}

static void
blame (GError **error, const char *path)
{
  g_autofree char *name = g_filename_display_name (path);
  g_prefix_error (error, _ ("Could not open the project “%s”: "), name);
}

static LbSegmentation *
read_project (const char *path, const char *image_path, gboolean wants_image, LbKnownFile *recovers,
              LbJob *job, GError **error)
{
  LbMemoryMark mark = lb_memory_mark ();
  g_autoptr (zip_t) archive = open_archive (path, error);
  g_autoptr (JsonObject) index = read_index (archive, error);
  g_autoptr (LbSegmentation) segmentation =
      index && check_version (index, error)
          ? lb_reference_parse (lb_json_get_object (index, "image"), path, error)
          : NULL;
  Reader reader = { archive, index, segmentation, job, wants_image };
  int n_time_points = 0;
  gboolean is_read = segmentation != NULL
                     && find_image (&reader, path, image_path, &n_time_points, error)
                     && read_content (&reader, error);
  if (is_read && n_time_points > 0)
    correct_axes (segmentation, n_time_points);
  if (!is_read || !lb_memory_check_since (mark, error))
    {
      blame (error, path);
      return NULL;
    }

  g_autofree char *recovered = lb_project_get_path (index, "recovers");
  if (recovers != NULL)
    lb_known_file_set (recovers, recovered, lb_json_get_string (index, "recovers_digest"));
  return g_steal_pointer (&segmentation);
}

LbSegmentation *
lb_project_read (const char *path, const char *image_path, LbKnownFile *recovers, LbJob *job,
                 GError **error)
{
  return read_project (path, image_path, TRUE, recovers, job, error);
}

LbSegmentation *
lb_project_read_without_image (const char *path, LbJob *job, GError **error)
{
  return read_project (path, NULL, FALSE, NULL, job, error);
}

gboolean
lb_project_names_image (const char *path, const char *image_path, const char *series,
                        GError **error)
{
  g_autoptr (zip_t) archive = open_archive (path, error);
  g_autoptr (JsonObject) index = read_index (archive, error);
  g_autoptr (LbSegmentation) blank =
      index && check_version (index, error)
          ? lb_reference_parse (lb_json_get_object (index, "image"), path, error)
          : NULL;
  if (blank == NULL)
    blame (error, path);
  if (blank == NULL || blank->source_path == NULL
      || (series != NULL && blank->series != NULL && !g_str_equal (series, blank->series)))
    return FALSE;

  /* A project that was moved here with its image may still point to where they were. */
  g_autofree char *stored = g_path_get_basename (blank->source_path);
  g_autofree char *wanted = g_path_get_basename (image_path);
  return lb_same_file (blank->source_path, image_path)
         || (g_str_equal (stored, wanted) && !g_file_test (blank->source_path, G_FILE_TEST_EXISTS));
}
