#include "analysis/maps.h"
#include "core/labels.h"
#include "core/statistics.h"
#include "io/image-file.h"
#include "io/json.h"
#include "project/operation-json.h"
#include "project/project-format.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <zip.h>

#define MAX_INDEX_BYTES (256 << 20)

G_DEFINE_AUTOPTR_CLEANUP_FUNC (zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (zip_file_t, zip_fclose)

typedef struct
{
  zip_t *archive;
  JsonObject *index;
  LbProject *project;
  LbJob *job;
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
  g_autofree char *content = file ? g_try_malloc (status.size + 1) : NULL;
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
  const LbImageInfo *source = &reader->project->info;
  guint64 limit = count_pixels (source) * LB_MAX_CHANNELS * sizeof (double) + MAX_INDEX_BYTES;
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
  if (reader->project->image != NULL && info.channels == source->channels
      && info.type == source->type)
    info.display = source->display;
  return lb_image_wrap (&info, image->bytes);
}

static LbTileMap *
read_map (Reader *reader, const char *name, LbMap map, GError **error)
{
  LbExtent extent = reader->project->segmentation->extent;
  guint64 limit = 2 * lb_extent_count (extent) * sizeof (LbCell) + MAX_INDEX_BYTES;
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
read_maps (Reader *reader, JsonObject *entry, LbTimePoint *sheet, GError **error)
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
      g_autoptr (LbTileMap) value = twin < map ? lb_tile_map_ref (sheet->maps[twin])
                                               : read_map (reader, names[map], map, error);
      if (value == NULL)
        return FALSE;
      lb_time_point_set (sheet, map, value);
      if (twin == map)
        lb_segmentation_list_objects (reader->project->segmentation, value);
    }

  lb_phi_mend (lb_time_point_edit (sheet, LB_MAP_PHI), NULL, sheet->maps[LB_MAP_LABELS]);
  lb_time_point_set (sheet, LB_MAP_BASE_PHI, sheet->maps[LB_MAP_PHI]);
  lb_phi_mend (lb_time_point_edit (sheet, LB_MAP_BASE_PHI), sheet->maps[LB_MAP_LABELS],
               sheet->maps[LB_MAP_BASE_LABELS]);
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

static gboolean
read_sheets (Reader *reader, GError **error)
{
  LbSegmentation *segmentation = reader->project->segmentation;
  JsonArray *list = lb_json_get_array (reader->index, "frames");
  if (list == NULL)
    return lb_project_damaged (error, "frames");

  for (guint i = 0, last = 0; i < json_array_get_length (list); i++)
    {
      JsonObject *entry = lb_json_object_at (list, i);
      last = (guint) lb_json_get_integer (entry, "frame", last + 1, segmentation->n_time_points, 0);
      if (last == 0)
        return lb_project_damaged (error, "frame");

      LbTimePoint *sheet = lb_segmentation_edit_time_point (segmentation, (int) last - 1);
      for (LbPending pending = 0; pending <= LB_PENDING_RERUN; pending++)
        if (g_strcmp0 (lb_json_get_string (entry, "due"), lb_project_pending_names[pending]) == 0)
          sheet->pending = pending;
      int follows =
          (int) (lb_json_get_integer (entry, "follows", 1, segmentation->n_time_points, last)
                 - last);
      sheet->follows = ABS (follows) == 1 ? follows : 0;
      sheet->region = read_region (entry, segmentation->extent);
      if (!lb_job_check (reader->job, error) || !read_maps (reader, entry, sheet, error))
        return FALSE;
    }
  return TRUE;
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

      LbObjectInfo *record = lb_object_list_edit (segmentation->objects, label);
      const char *color = lb_json_get_string (entry, "color");
      guint64 value;
      if (color != NULL && color[0] == '#'
          && g_ascii_string_to_unsigned (color + 1, 16, 0, 0xffffff, &value, NULL))
        record->color = (LbColor) value;
      lb_object_info_set_name (record, lb_json_get_string (entry, "name"));
      record->hidden = lb_json_is_true (entry, "hidden");
      record->locked = lb_json_is_true (entry, "locked");
    }
}

/* The labels and the filtered image stand whatever made them, so an operation that is not
 * understood is passed over. */
static void
read_operations (JsonObject *index, LbProject *project)
{
  JsonObject *entry = lb_json_get_object (index, "model");
  project->model = entry ? lb_operation_from_json (entry, NULL) : NULL;
  if (project->model != NULL && !LB_IS_MODEL (project->model))
    g_clear_object (&project->model);

  JsonArray *filters = lb_json_get_array (index, "filters");
  for (guint i = 0; filters != NULL && i < json_array_get_length (filters); i++)
    {
      entry = lb_json_object_at (filters, i);
      LbOperation *filter = entry ? lb_operation_from_json (entry, NULL) : NULL;
      if (filter != NULL)
        g_ptr_array_add (project->segmentation->filters, filter);
    }
}

static gboolean
read_work (Reader *reader, GError **error)
{
  LbProject *project = reader->project;
  JsonObject *index = reader->index;
  LbExtent extent = project->info.extent;
  gboolean is_film =
      lb_json_is_true (index, "slices_are_frames") && project->info.n_time_points == 1;
  LbSegmentation *segmentation =
      is_film ? lb_segmentation_new ((LbExtent){ extent.width, extent.height, 1 }, extent.depth)
              : lb_segmentation_new (extent, project->info.n_time_points);
  segmentation->is_film = is_film;
  project->segmentation = segmentation;

  int channels = project->image ? project->info.channels : LB_MAX_CHANNELS;
  const char *filtered = lb_json_get_string (index, "filtered");
  if (filtered != NULL && (segmentation->filtered = read_image (reader, filtered, error)) == NULL)
    return FALSE;

  project->channel = (int) lb_json_get_integer (index, "channel", 1, channels, 0) - 1;
  project->time_point =
      (int) lb_json_get_integer (index, "frame", 1, segmentation->n_time_points, 1) - 1;
  read_operations (index, project);
  project->original_path = g_uri_unescape_string (lb_json_get_string (index, "recovers"), NULL);
  lb_project_read_spacing (index, segmentation->spacing, segmentation->unit);
  read_objects (lb_json_get_array (index, "objects"), segmentation);
  return read_sheets (reader, error);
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
find_image (Reader *reader, const char *path, const char *image_path, gboolean needs_image,
            GError **error)
{
  LbProject *project = reader->project;
  JsonObject *reference = lb_json_get_object (reader->index, "image");
  const char *part = lb_json_get_string (reference, "part");
  if (!lb_reference_parse (reference, project, error))
    return FALSE;
  if (part != NULL && image_path == NULL)
    {
      project->image = read_image (reader, part, error);
      if (project->image != NULL)
        project->info = project->image->info;
      return project->image != NULL;
    }

  g_autoptr (GError) failure = NULL;
  if (lb_reference_resolve (reference, path, image_path, project, reader->job, &failure))
    return TRUE;
  if (needs_image || image_path != NULL
      || g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  if (reader->job != NULL)
    lb_job_warn (reader->job, _ ("Going on without the image of “%s”: %s"), path, failure->message);
  return TRUE;
}

LbProject *
lb_project_read (const char *path, const char *image_path, gboolean needs_image, LbJob *job,
                 GError **error)
{
  g_autoptr (zip_t) archive = open_archive (path, error);
  g_autoptr (GBytes) text =
      archive ? read_entry (archive, LB_PROJECT_INDEX, MAX_INDEX_BYTES, error) : NULL;
  g_autoptr (JsonObject) index = text ? lb_json_parse (text, error) : NULL;
  g_autoptr (LbProject) project = g_new0 (LbProject, 1);
  Reader reader = { archive, index, project, job };
  if (index != NULL && check_version (index, error)
      && find_image (&reader, path, image_path, needs_image, error) && read_work (&reader, error))
    return g_steal_pointer (&project);

  g_autofree char *name = g_filename_display_name (path);
  g_prefix_error (error, _ ("Could not open the project “%s”: "), name);
  return NULL;
}
