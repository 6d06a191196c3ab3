#include "analysis/maps.h"
#include "core/file-errors.h"
#include "core/json-text.h"
#include "core/json.h"
#include "core/labels.h"
#include "core/scratch.h"
#include "io/image-file.h"
#include "io/zip-writer.h"
#include "project/operation-json.h"
#include "project/project-reference.h"
#include "project/project-rulers.h"
#include "segmentation/slide.h"

/* An encoded map or image. Holding on to its subject keeps that address from being used again. */
typedef struct
{
  gpointer subject;
  GDestroyNotify release;
  GBytes *content;
  char *name; /* in the archive being written; NULL until it is used there */
} Part;

struct _LbProjectCache
{
  GHashTable *parts; /* by subject */
  LbImage *summed;
  char *checksum;
};

typedef struct
{
  const LbSegmentation *segmentation;
  const LbKnownFile *recovers;
  LbProjectCache *cache;
  GPtrArray *parts;
} Writer;

static void
free_part (gpointer data)
{
  Part *part = data;
  part->release (part->subject);
  g_bytes_unref (part->content);
  g_free (part->name);
  g_free (part);
}

LbProjectCache *
lb_project_cache_new (void)
{
  LbProjectCache *self = g_new0 (LbProjectCache, 1);
  self->parts = g_hash_table_new_full (NULL, NULL, NULL, free_part);
  return self;
}

void
lb_project_cache_free (LbProjectCache *self)
{
  g_hash_table_unref (self->parts);
  g_clear_pointer (&self->summed, lb_image_unref);
  g_free (self->checksum);
  g_free (self);
}

static const char *
checksum_of (LbProjectCache *cache, LbImage *image)
{
  if (cache->summed != image)
    {
      g_clear_pointer (&cache->summed, lb_image_unref);
      g_free (cache->checksum);
      cache->summed = lb_image_ref (image);
      cache->checksum = lb_image_checksum (image);
    }
  return cache->checksum;
}

static gboolean
forget_if_unused (gpointer subject, gpointer value, gpointer data)
{
  Part *part = value;
  gboolean is_unused = part->name == NULL;
  g_clear_pointer (&part->name, g_free);
  return is_unused;
}

static Part *
remember (Writer *writer, gpointer subject, GDestroyNotify release, GBytes *content)
{
  Part *part = g_new (Part, 1);
  *part = (Part){ subject, release, content };
  g_hash_table_insert (writer->cache->parts, subject, part);
  return part;
}

/* A part that is used twice is stored once, under its first name. */
static void
refer (Writer *writer, JsonObject *object, const char *key, Part *part, const char *name)
{
  if (part->name == NULL)
    {
      part->name = g_strdup (name);
      g_ptr_array_add (writer->parts, part);
    }
  json_object_set_string_member (object, key, part->name);
}

static gboolean
add_image (Writer *writer, JsonObject *object, const char *key, LbImage *image, const char *name,
           GError **error)
{
  Part *part = g_hash_table_lookup (writer->cache->parts, image);
  if (part == NULL)
    {
      GBytes *content = lb_encode_image (image, LB_CONTENT_VALUES, ".tif", error);
      if (content == NULL)
        return FALSE;
      part = remember (writer, lb_image_ref (image), (GDestroyNotify) lb_image_unref, content);
    }
  refer (writer, object, key, part, name);
  return TRUE;
}

static gboolean
add_map (Writer *writer, JsonObject *object, const char *key, LbTileMap *map, int index,
         GError **error)
{
  Part *part = g_hash_table_lookup (writer->cache->parts, map);
  if (part == NULL)
    {
      g_autoptr (LbImage) image = lb_labels_to_image (map, NULL, error);
      GBytes *content = image ? lb_encode_image (image, LB_CONTENT_LABELS, ".tif", error) : NULL;
      if (content == NULL)
        return FALSE;
      part = remember (writer, lb_tile_map_ref (map), (GDestroyNotify) lb_tile_map_unref, content);
    }
  g_autofree char *name = g_strdup_printf ("%d/%s.tif", index + 1, key);
  refer (writer, object, key, part, name);
  return TRUE;
}

static JsonArray *
describe_doubts (const GArray *doubts)
{
  JsonArray *list = json_array_new ();
  for (guint i = 0; i < doubts->len; i++)
    {
      LbDoubt doubt = g_array_index (doubts, LbDoubt, i);
      JsonObject *entry = json_object_new ();
      json_object_set_string_member (entry, "kind", lb_project_doubt_names[doubt.kind]);
      lb_json_set_numbers (entry, "pixel",
                           (double[]){ doubt.voxel[0], doubt.voxel[1], doubt.voxel[2] }, 3);
      json_object_set_int_member (entry, "percent", lroundf (100 * doubt.weight));
      json_array_add_object_element (list, entry);
    }
  return list;
}

static gboolean
is_plain (const LbObjectInfo *object)
{
  return object->name == NULL && object->class_name == NULL && !object->hidden && !object->locked
         && object->color == lb_palette_color (object->label);
}

static JsonObject *
describe_object (const LbObjectInfo *object, gboolean has_color)
{
  g_autofree char *color = g_strdup_printf ("#%06x", object->color);
  JsonObject *entry = json_object_new ();
  json_object_set_int_member (entry, "label", object->label);
  if (object->name != NULL)
    json_object_set_string_member (entry, "name", object->name);
  if (object->class_name != NULL)
    json_object_set_string_member (entry, "class", object->class_name);
  if (object->parent != 0)
    json_object_set_int_member (entry, "parent", object->parent);
  if (object->end != 0)
    json_object_set_int_member (entry, "last_frame", object->end);
  if (has_color)
    json_object_set_string_member (entry, "color", color);
  json_object_set_boolean_member (entry, "hidden", object->hidden);
  json_object_set_boolean_member (entry, "locked", object->locked);
  return entry;
}

static JsonArray *
describe_objects (const GArray *objects)
{
  JsonArray *list = json_array_new ();
  for (guint i = 0; i < objects->len; i++)
    json_array_add_object_element (
        list, describe_object (&g_array_index (objects, LbObjectInfo, i), TRUE));
  return list;
}

/* Objects that differ only in their numbers and pixels, and so share an entry. */
typedef struct
{
  JsonObject *entry;
  LbLabel last;
  GString *gaps;
} Kind;

static void
finish_kind (gpointer data)
{
  g_autofree Kind *kind = data;
  if (kind->gaps->len > 0)
    json_object_set_string_member (kind->entry, "alike", kind->gaps->str + 1);
  g_string_free (kind->gaps, TRUE);
}

static char *
name_kind (const LbObjectInfo *object, gboolean has_color)
{
  const char *name = object->name ? object->name : "";
  return g_strdup_printf ("%x %u %d %d %d %zu %s%s", has_color ? object->color : G_MAXUINT,
                          object->parent, object->end, !!object->hidden, !!object->locked,
                          strlen (name), name, object->class_name ? object->class_name : "");
}

/* A slide has too many for an entry each. Those of which its @footprints say all have none. */
static JsonArray *
describe_kinds (const GArray *objects, const GPtrArray *footprints)
{
  JsonArray *list = json_array_new ();
  g_autoptr (GHashTable) kinds =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, finish_kind);
  for (guint i = 0; i < objects->len; i++)
    {
      const LbObjectInfo *object = &g_array_index (objects, LbObjectInfo, i);
      gboolean is_drawn = lb_footprints_find (footprints, object->label) != NULL;
      if (is_drawn && is_plain (object))
        continue;

      gboolean has_color = object->color != lb_palette_color (object->label);
      g_autofree char *name = name_kind (object, has_color);
      Kind *kind = is_drawn ? g_hash_table_lookup (kinds, name) : NULL;
      if (kind != NULL)
        {
          g_string_append_printf (kind->gaps, " %u", object->label - kind->last);
          kind->last = object->label;
          continue;
        }
      Kind first = { describe_object (object, has_color), object->label, g_string_new (NULL) };
      json_array_add_object_element (list, first.entry);
      g_hash_table_insert (kinds, g_steal_pointer (&name), g_memdup2 (&first, sizeof first));
    }
  return list;
}

static gboolean
add_footprints (Writer *writer, JsonObject *index, GError **error)
{
  g_autoptr (GPtrArray) all = lb_segmentation_gather (writer->segmentation, error);
  if (all == NULL)
    return FALSE;

  Part *part = g_hash_table_lookup (writer->cache->parts, all);
  if (part == NULL)
    {
      GBytes *content = lb_footprints_encode (all, error);
      if (content == NULL)
        return FALSE;
      part = remember (writer, g_ptr_array_ref (all), (GDestroyNotify) g_ptr_array_unref, content);
    }
  refer (writer, index, "footprints", part, "footprints.bin");
  json_object_set_array_member (index, "objects",
                                describe_kinds (writer->segmentation->objects, all));
  return TRUE;
}

static gboolean
add_time_point (Writer *writer, JsonArray *list, int index, GError **error)
{
  const LbTimePoint *time_point = writer->segmentation->time_points[index];
  lb_scratch_trim ();
  if (lb_time_point_is_blank (time_point))
    return TRUE;

  JsonObject *entry = json_object_new ();
  json_array_add_object_element (list, entry);
  json_object_set_int_member (entry, "frame", index + 1);
  if (time_point->pending != LB_PENDING_NOTHING)
    json_object_set_string_member (entry, "due", lb_project_pending_names[time_point->pending]);

  if (time_point->follows != 0)
    json_object_set_int_member (entry, "follows", index + 1 + time_point->follows);
  if (time_point->doubts != NULL)
    json_object_set_array_member (entry, "doubts", describe_doubts (time_point->doubts));

  LbBox box = time_point->region;
  if (!lb_box_is_empty (box))
    lb_json_set_numbers (entry, "region",
                         (double[]){ box.x, box.y, box.z, box.width, box.height, box.depth }, 6);

  for (LbMap map = 0; map < LB_N_MAPS; map++)
    if (lb_project_map_keys[map] != NULL && !lb_map_is_blank (time_point->maps[map])
        && !add_map (writer, entry, lb_project_map_keys[map], time_point->maps[map], index, error))
      return FALSE;
  return TRUE;
}

static JsonArray *
describe_filters (const LbSegmentation *segmentation)
{
  JsonArray *list = json_array_new ();
  for (guint i = 0; i < segmentation->filters->len; i++)
    json_array_add_object_element (list, lb_operation_to_json (segmentation->filters->pdata[i]));
  return list;
}

static void
describe_choices (const LbSegmentation *segmentation, const LbKnownFile *recovers,
                  JsonObject *index)
{
  const LbSettings *settings = &segmentation->settings;
  json_object_set_boolean_member (index, "slices_are_frames", segmentation->is_film);
  json_object_set_int_member (index, "frame", settings->time_point + 1);
  if (settings->channel >= 0)
    json_object_set_int_member (index, "channel", settings->channel + 1);
  if (segmentation->spacing[0] > 0)
    {
      lb_json_set_numbers (index, "spacing", segmentation->spacing, 3);
      json_object_set_string_member (index, "unit", segmentation->unit);
    }
  if (segmentation->frame_interval > 0)
    lb_json_set_numbers (index, "frame_interval", &segmentation->frame_interval, 1);
  if (settings->model != NULL)
    json_object_set_object_member (index, "model", lb_operation_to_json (settings->model));
  if (segmentation->network != NULL)
    json_object_set_string_member (index, "network", segmentation->network);
  if (segmentation->filtered != NULL)
    json_object_set_array_member (index, "filters", describe_filters (segmentation));
  if (recovers != NULL && recovers->path != NULL)
    lb_project_set_path (index, "recovers", recovers->path);
  if (recovers != NULL && recovers->digest != NULL)
    json_object_set_string_member (index, "recovers_digest", recovers->digest);
}

static char *
make_index (Writer *writer, const char *path, GError **error)
{
  const LbSegmentation *segmentation = writer->segmentation;
  const char *checksum = segmentation->source_path == NULL ? NULL
                         : segmentation->source ? checksum_of (writer->cache, segmentation->source)
                                                : segmentation->checksum;
  g_autoptr (JsonObject) index = json_object_new ();
  JsonObject *reference = lb_reference_describe (segmentation, path, checksum);
  JsonArray *time_points = json_array_new ();
  json_object_set_string_member (index, "format", LB_PROJECT_FORMAT);
  json_object_set_int_member (index, "version", segmentation->portion.scale > 0 ? 2 : 1);
  json_object_set_string_member (index, "program", "Levelbrush " LB_VERSION);
  json_object_set_object_member (index, "image", reference);
  describe_choices (segmentation, writer->recovers, index);
  if (segmentation->footprints == NULL)
    json_object_set_array_member (index, "objects", describe_objects (segmentation->objects));
  lb_project_write_rulers (index, segmentation);
  json_object_set_array_member (index, "frames", time_points);
  if (segmentation->footprints != NULL && !add_footprints (writer, index, error))
    return NULL;

  if (segmentation->source_path == NULL
      && !add_image (writer, reference, "part", segmentation->source, "image.tif", error))
    return NULL;
  if (segmentation->filtered != NULL
      && !add_image (writer, index, "filtered", segmentation->filtered, "filtered.tif", error))
    return NULL;
  for (int i = 0; i < segmentation->n_time_points; i++)
    if (!add_time_point (writer, time_points, i, error))
      return NULL;

  g_autoptr (JsonNode) root = json_node_init_object (json_node_alloc (), index);
  return lb_json_to_text (root, TRUE);
}

static gboolean
stage_archive (LbStaging *staging, const char *path, const char *index, GPtrArray *parts,
               GError **error)
{
  if (strlen (index) > LB_PROJECT_MAX_INDEX_BYTES)
    return lb_fail (
               error, LB_ERROR_TOO_LARGE,
               _ ("A project cannot hold so many names and colors. Export the outlines instead"))
           || lb_blame_writing (error, path);

  FILE *file = lb_staging_open_file (staging, path, error);
  if (file == NULL)
    return FALSE;

  g_autoptr (GBytes) text = g_bytes_new_static (index, strlen (index));
  g_autoptr (LbZipWriter) archive = lb_zip_writer_new (error);
  gboolean done = archive != NULL
                  && lb_zip_writer_add (archive, LB_PROJECT_INDEX, text, LB_ZIP_SMALLEST, error);
  /* The images are compressed already. */
  for (guint i = 0; done && i < parts->len; i++)
    {
      const Part *part = parts->pdata[i];
      done = lb_zip_writer_add (archive, part->name, part->content, LB_ZIP_STORED, error);
    }
  return (done && lb_zip_writer_finish (archive, NULL, file, error))
         || lb_blame_writing (error, path);
}

gboolean
lb_project_stage (const LbSegmentation *segmentation, LbStaging *staging, const char *path,
                  const LbKnownFile *recovers, LbProjectCache *cache, GError **error)
{
  if (segmentation->source == NULL && segmentation->source_path == NULL)
    return lb_fail_without_source (error) || lb_blame_writing (error, path);
  g_autoptr (LbProjectCache) own_cache = cache ? NULL : lb_project_cache_new ();
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();
  Writer writer = { segmentation, recovers, cache ? cache : own_cache, parts };
  g_autofree char *index = make_index (&writer, path, error);
  gboolean done = index != NULL && stage_archive (staging, path, index, parts, error);
  g_hash_table_foreach_remove (writer.cache->parts, forget_if_unused, NULL);
  return done;
}
