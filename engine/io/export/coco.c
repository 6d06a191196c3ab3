/* COCO's polygons cannot hold a hole, so an object with one is written as run lengths. */
#include "io/export/writers.h"
#include "io/image-file.h"

typedef struct
{
  GString *out;
  LbExtent extent;
  guint n_annotations;
  GHashTable *categories; /* from name to id */
  GString *category_list;
} Coco;

static gboolean
has_hole (const LbShape *shape)
{
  for (guint i = 0; i < shape->polygons->len; i++)
    if (((LbPolygon *) shape->polygons->pdata[i])->rings->len > 1)
      return TRUE;
  return FALSE;
}

static void
append_polygons (GString *out, const LbShape *shape)
{
  for (guint p = 0; p < shape->polygons->len; p++)
    {
      GArray *shell = ((LbPolygon *) shape->polygons->pdata[p])->rings->pdata[0];
      g_string_append (out, p == 0 ? "[[" : ",[");
      for (guint i = 0; i < shell->len; i++)
        {
          LbCorner corner = g_array_index (shell, LbCorner, i);
          g_string_append_printf (out, "%d,%d%c", corner.x, corner.y,
                                  i + 1 < shell->len ? ',' : ']');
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
list_crossings (const LbShape *shape, int height)
{
  GArray *places = g_array_new (FALSE, FALSE, sizeof (guint64));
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
                g_array_append_vals (places, &(guint64){ (guint64) x * height + from.y }, 1);
            }
        }
    }
  g_array_sort (places, compare_places);
  return places;
}

static void
append_run_lengths (GString *out, const LbShape *shape, LbExtent extent)
{
  g_autoptr (GArray) crossings = list_crossings (shape, extent.height);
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
}

/* Objects of one name share a category, and so do all that were never named. */
static guint
find_category (Coco *coco, const LbShape *shape)
{
  g_autofree char *unnamed = lb_palette_name (shape->label);
  const char *name = g_str_equal (shape->name, unnamed) ? "object" : shape->name;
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

static void
append_annotation (const LbShape *shape, gpointer data)
{
  Coco *coco = data;
  GString *out = coco->out;
  LbBox box = shape->region->box;
  guint id = ++coco->n_annotations;
  g_string_append_printf (
      out,
      "%s\n{\"id\":%u,\"image_id\":%d,\"category_id\":%u,\"label\":%u,\"name\":", id > 1 ? "," : "",
      id, shape->time_point * coco->extent.depth + shape->z + 1, find_category (coco, shape),
      shape->label);
  lb_append_json_string (out, shape->name);
  g_string_append_printf (
      out, ",\"area\":%" G_GUINT64_FORMAT ",\"bbox\":[%d,%d,%d,%d],\"iscrowd\":0,\"segmentation\":",
      shape->region->pixels, box.x, box.y, box.width, box.height);
  if (has_hole (shape))
    append_run_lengths (out, shape, coco->extent);
  else
    append_polygons (out, shape);
  g_string_append_c (out, '}');
}

/* DICOM files and their folders are often named after the patient or the study. */
static char *
name_image (const char *path)
{
  if (path == NULL || g_file_test (path, G_FILE_TEST_IS_DIR) || lb_looks_like_dicom (path))
    return g_strdup ("image");
  return g_filename_display_basename (path);
}

static void
append_images (const LbWriting *writing, GString *out)
{
  g_autofree char *name = name_image (writing->source->image_path);
  LbExtent extent = writing->extent;
  for (int i = 0; i < extent.depth * writing->source->n_time_points; i++)
    {
      g_string_append_printf (out, "%s\n{\"id\":%d,\"width\":%d,\"height\":%d,\"file_name\":",
                              i > 0 ? "," : "", i + 1, extent.width, extent.height);
      lb_append_json_string (out, name);
      if (extent.depth > 1)
        g_string_append_printf (out, ",\"slice\":%d", i % extent.depth + 1);
      if (writing->source->n_time_points > 1)
        g_string_append_printf (out, ",\"frame\":%d", i / extent.depth + 1);
      g_string_append_c (out, '}');
    }
}

gboolean
lb_write_coco (const LbWriting *writing, GString *out, GError **error)
{
  g_autoptr (GHashTable) categories = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) category_list = g_string_new (NULL);
  Coco coco = { out, writing->extent, 0, categories, category_list };

  g_string_append (out, "{\"info\":{\"description\":\"Levelbrush\"},\"licenses\":[],\"images\":[");
  append_images (writing, out);
  g_string_append (out, "\n],\"annotations\":[");
  if (!lb_writing_for_each_shape (writing, append_annotation, &coco, error))
    return FALSE;
  g_string_append_printf (out, "\n],\"categories\":[%s\n]}\n", category_list->str);
  return TRUE;
}
