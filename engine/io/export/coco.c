/* COCO's polygons cannot hold a hole, so an object with one is written as run lengths. */
#include "io/export/coco.h"

#include "io/export/writers.h"
#include "io/folder.h"
#include "io/growth.h"
#include "io/image-file.h"

typedef struct
{
  GString *out;
  LbExtent extent;
  int first_image; /* the id before that of the first plane */
  guint n_annotations;
  GHashTable *categories; /* from name to id */
  GString *category_list;
} Coco;

/* Its annotations go to the file as they come, so the lists of images and categories follow them.
 */
struct _LbCocoSet
{
  Coco coco;
  GString *image_list;
  FILE *file;
};

#define HEAD "{\"info\":{\"description\":\"Levelbrush\"},\"licenses\":[],"

static gboolean
has_hole (const LbExportShape *shape)
{
  for (guint i = 0; i < shape->polygons->len; i++)
    if (((LbPolygon *) shape->polygons->pdata[i])->rings->len > 1)
      return TRUE;
  return FALSE;
}

static void
append_polygons (GString *out, const LbExportShape *shape)
{
  for (guint p = 0; p < shape->polygons->len; p++)
    {
      GArray *shell = ((LbPolygon *) shape->polygons->pdata[p])->rings->pdata[0];
      g_string_append (out, p == 0 ? "[[" : ",[");
      for (guint i = 0; i < shell->len; i++)
        {
          LbCorner corner = g_array_index (shell, LbCorner, i);
          lb_append_corner (out, corner);
          g_string_append_c (out, i + 1 < shell->len ? ',' : ']');
        }
    }
  g_string_append_c (out, ']');
}

static int
compare_places (gconstpointer a, gconstpointer b)
{
  guint64 first = *(const guint64 *) a, second = *(const guint64 *) b;
  return (first > second) - (first < second);
}

/* COCO counts down the columns, so its runs end wherever they cross a level edge of the outline. */
static GArray *
list_crossings (const LbExportShape *shape, int height, GError **error)
{
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (guint64));
  for (guint p = 0; p < shape->polygons->len; p++)
    {
      GPtrArray *rings = ((LbPolygon *) shape->polygons->pdata[p])->rings;
      for (guint r = 0; r < rings->len; r++)
        {
          GArray *ring = rings->pdata[r];
          for (guint i = 0; i < ring->len; i++)
            {
              LbCorner from = g_array_index (ring, LbCorner, i);
              LbCorner to = g_array_index (ring, LbCorner, (i + 1) % ring->len);
              for (int x = MIN (from.x, to.x); x < MAX (from.x, to.x); x++)
                if (!lb_array_append (places, &(guint64){ (guint64) x * height + from.y }, error))
                  return NULL;
            }
        }
    }
  if (!lb_memory_check (32.0 * places->len, error)) /* for sorting them, and for their text */
    return NULL;
  g_array_sort (places, compare_places);
  return g_steal_pointer (&places);
}

static gboolean
append_run_lengths (GString *out, const LbExportShape *shape, LbExtent extent, GError **error)
{
  g_autoptr (GArray) crossings = list_crossings (shape, extent.height, error);
  if (crossings == NULL)
    return FALSE;

  const guint64 *places = &g_array_index (crossings, guint64, 0);
  guint64 previous = 0, total = (guint64) extent.width * extent.height;
  g_string_append_printf (out, "{\"size\":[%d,%d],\"counts\":[", extent.height, extent.width);
  for (guint i = 0; i < crossings->len && places[i] < total; i++)
    if (i + 1 < crossings->len && places[i] == places[i + 1])
      i++; /* the run goes on at the top of the next column */
    else
      {
        g_string_append_printf (out, "%" G_GUINT64_FORMAT ",", places[i] - previous);
        previous = places[i];
      }
  g_string_append_printf (out, "%" G_GUINT64_FORMAT "]}", total - previous);
  return TRUE;
}

static guint
list_category (Coco *coco, const char *name)
{
  guint id = GPOINTER_TO_UINT (g_hash_table_lookup (coco->categories, name));
  if (id != 0)
    return id;

  id = g_hash_table_size (coco->categories) + 1;
  g_hash_table_insert (coco->categories, g_strdup (name), GUINT_TO_POINTER (id));
  g_string_append_printf (
      coco->category_list,
      "%s\n{\"id\":%u,\"supercategory\":\"object\",\"name\":", id > 1 ? "," : "", id);
  lb_append_json_string (coco->category_list, name);
  g_string_append_c (coco->category_list, '}');
  return id;
}

/* Of the objects without a class, those of one name share a category, and so do the unnamed. */
static guint
find_category (Coco *coco, const LbExportShape *shape)
{
  g_autofree char *unnamed = lb_palette_name (shape->label);
  const char *name = shape->class_name                    ? shape->class_name
                     : g_str_equal (shape->name, unnamed) ? "object"
                                                          : shape->name;
  return list_category (coco, name);
}

static gboolean
append_annotation (const LbExportShape *shape, gpointer data, GError **error)
{
  Coco *coco = data;
  if (!lb_check_growth (g_hash_table_size (coco->categories), 1, 256, error))
    return FALSE;

  GString *out = coco->out;
  LbBox box = shape->region->box;
  guint id = ++coco->n_annotations;
  g_string_append_printf (
      out,
      "%s\n{\"id\":%u,\"image_id\":%d,\"category_id\":%u,\"label\":%u,\"name\":", id > 1 ? "," : "",
      id, coco->first_image + shape->time_point * coco->extent.depth + shape->z + 1,
      find_category (coco, shape), shape->label);
  lb_append_json_string (out, shape->name);
  if (shape->class_name != NULL)
    lb_append_json_string (g_string_append (out, ",\"class\":"), shape->class_name);
  g_string_append_printf (out, ",\"color\":[%d,%d,%d]", LB_COLOR_RED (shape->color),
                          LB_COLOR_GREEN (shape->color), LB_COLOR_BLUE (shape->color));
  g_string_append_printf (
      out, ",\"area\":%" G_GUINT64_FORMAT ",\"bbox\":[%d,%d,%d,%d],\"iscrowd\":0,\"segmentation\":",
      shape->region->pixels, box.x, box.y, box.width, box.height);
  if (!has_hole (shape))
    append_polygons (out, shape);
  else if (!append_run_lengths (out, shape, coco->extent, error))
    return FALSE;
  g_string_append_c (out, '}');
  return TRUE;
}

/* DICOM files and their folders are often named after the patient or the study. */
static char *
name_image (const char *path)
{
  if (path == NULL || g_file_test (path, G_FILE_TEST_IS_DIR) || lb_looks_like_dicom (path))
    return g_strdup ("image");
  return g_filename_display_basename (path);
}

/* The files of a stack that is a folder of pictures, one for each plane; else NULL. */
static GStrv
list_pictures (const LbExport *source, int n_planes)
{
  if (source->image_path == NULL || !g_file_test (source->image_path, G_FILE_TEST_IS_DIR))
    return NULL;
  g_auto (GStrv) paths = lb_folder_list_images (source->image_path);
  gboolean is_stack = (int) g_strv_length (paths) == n_planes && !lb_looks_like_dicom (paths[0]);
  return is_stack ? g_steal_pointer (&paths) : NULL;
}

/* CVAT knows an image by its file's name without the ending, so each plane needs its own. */
static char *
name_plane (const LbWriting *writing, const char *name, int plane)
{
  int depth = writing->extent.depth;
  g_autofree char *stem = lb_path_stem (name);
  const char *slash = strrchr (name, '/');
  GString *text = g_string_append (g_string_new_len (name, slash ? slash + 1 - name : 0), stem);
  if (writing->source->n_time_points > 1)
    g_string_append_printf (text, "_t%04d", plane / depth + 1);
  if (depth > 1)
    g_string_append_printf (text, "_z%04d", plane % depth + 1);
  return g_string_free (g_string_append (text, ".png"), FALSE);
}

/* In a data set, the pictures of a stack keep their folder's @name before their own. */
static char *
name_picture (const char *path, const char *name, gboolean is_in_set)
{
  g_autofree char *own = g_filename_display_basename (path);
  return is_in_set ? g_strconcat (name, "/", own, NULL) : g_steal_pointer (&own);
}

/* @name_in_set is NULL for an image by itself. */
static gboolean
append_images (const LbWriting *writing, const char *name_in_set, int first, GString *out,
               GError **error)
{
  LbExtent extent = writing->extent;
  int n_planes = extent.depth * writing->source->n_time_points;
  g_autofree char *name =
      name_in_set ? g_strdup (name_in_set) : name_image (writing->source->image_path);
  g_auto (GStrv) pictures = list_pictures (writing->source, n_planes);
  for (int i = 0; i < n_planes; i++)
    {
      g_autofree char *own = pictures       ? name_picture (pictures[i], name, name_in_set != NULL)
                             : n_planes > 1 ? name_plane (writing, name, i)
                                            : g_strdup (name);
      g_string_append_printf (out, "%s\n{\"id\":%d,\"width\":%d,\"height\":%d,\"file_name\":",
                              first + i > 0 ? "," : "", first + i + 1, extent.width, extent.height);
      lb_append_json_string (out, own);
      if (n_planes > 1)
        lb_append_json_string (g_string_append (out, ",\"source\":"), name);
      if (extent.depth > 1)
        g_string_append_printf (out, ",\"slice\":%d", i % extent.depth + 1);
      if (writing->source->n_time_points > 1)
        g_string_append_printf (out, ",\"frame\":%d", i / extent.depth + 1);
      g_string_append_c (out, '}');
      if (!lb_writing_flush (writing, out, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
lb_write_coco (const LbWriting *writing, GString *out, GError **error)
{
  g_autoptr (GHashTable) categories = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) category_list = g_string_new (NULL);
  Coco coco = { out, writing->extent, 0, 0, categories, category_list };

  g_string_append (out, HEAD "\"images\":[");
  if (!append_images (writing, NULL, 0, out, error))
    return FALSE;
  g_string_append (out, "\n],\"annotations\":[");
  if (!lb_writing_for_each_shape (writing, out, append_annotation, &coco, error))
    return FALSE;
  g_string_append (out, "\n],\"categories\":[");
  if (!lb_writing_write (writing, out, category_list->str, category_list->len, error))
    return FALSE;
  g_string_append (out, "\n]}\n");
  return TRUE;
}

LbCocoSet *
lb_coco_set_new (FILE *file)
{
  LbCocoSet self = {
    { .out = g_string_new (HEAD "\"annotations\":["),
      .categories = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
      .category_list = g_string_new (NULL) },
    g_string_new ("\n],\"images\":["),
    file,
  };
  return g_memdup2 (&self, sizeof self);
}

void
lb_coco_set_free (LbCocoSet *self)
{
  if (self == NULL)
    return;
  g_string_free (self->coco.out, TRUE);
  g_string_free (self->coco.category_list, TRUE);
  g_string_free (self->image_list, TRUE);
  g_hash_table_unref (self->coco.categories);
  g_free (self);
}

void
lb_coco_set_add_category (LbCocoSet *self, const char *name)
{
  list_category (&self->coco, name);
}

gboolean
lb_coco_set_add (LbCocoSet *self, const LbExport *source, const char *name, LbJob *job,
                 GError **error)
{
  Coco *coco = &self->coco;
  coco->extent = lb_export_get_outlined_extent (source);
  int n_planes = coco->extent.depth * source->n_time_points;
  LbWriting writing = { source, coco->extent, LB_GEOMETRY_INIT, job };
  if (!lb_memory_check (2.0 * ((double) self->image_list->len + 512.0 * n_planes), error)
      || !append_images (&writing, name, coco->first_image, self->image_list, error))
    return FALSE;

  writing.file = self->file;
  if (!lb_writing_for_each_shape (&writing, coco->out, append_annotation, coco, error))
    return FALSE;
  coco->first_image += n_planes;
  return TRUE;
}

gboolean
lb_coco_set_finish (LbCocoSet *self, GError **error)
{
  LbWriting writing = { .file = self->file };
  GString *out = self->coco.out, *images = self->image_list, *categories = self->coco.category_list;
  return lb_writing_write (&writing, out, images->str, images->len, error)
         && lb_writing_write (&writing, g_string_append (out, "\n],\"categories\":["),
                              categories->str, categories->len, error)
         && lb_writing_write (&writing, g_string_append (out, "\n]}\n"), NULL, 0, error);
}
