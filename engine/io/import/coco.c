/* COCO's instances. A file lists many images: this finds the one that is asked for, or the planes
 * that make it up, and reads their annotations. */
#include "io/folder.h"
#include "io/growth.h"
#include "io/import/coco-masks.h"
#include "io/import/path.h"
#include "io/import/readers.h"

typedef struct
{
  LbDrawing *drawing;
  GHashTable *categories; /* from id to LbJson */
  GHashTable *planes;     /* from an image's id to its Plane */
  LbImageInfo grid;
  gboolean wants_one_plane;
  guint n_boxes;
} Coco;

typedef struct
{
  int time_point, z;
} Plane;

/* Ids are numbers or, against the rules, strings. */
static char *
read_id (LbJson object, const char *key)
{
  LbJson id = lb_json_member (object, key);
  char *text = lb_json_text (id);
  return text ? text : g_strdup_printf ("%.0f", lb_json_number (id));
}

/* Our planes of a stack each have a file name of their own, and the stack's as "source". */
static char *
read_name (LbJson image, gboolean of_plane)
{
  LbJson source = of_plane ? NULL : lb_json_member (image, "source");
  gboolean is_plane = lb_json_member (image, "slice") || lb_json_member (image, "frame");
  char *name = lb_json_text (source && is_plane ? source : lb_json_member (image, "file_name"));
  return name ? g_strdelimit (name, "\\", '/') : g_strdup ("");
}

/* 0 for another file, 1 for the same but for ending or case, and more for each part of the path
 * that agrees. */
static int
rate_name (const char *name, const char *path)
{
  int rating = 1;
  for (gssize a = (gssize) strlen (name) - 1, b = (gssize) strlen (path) - 1;; a--, b--)
    {
      rating += (a < 0 || name[a] == '/') && (b < 0 || path[b] == '/');
      if (a < 0 || b < 0 || name[a] != path[b])
        break;
    }
  if (rating > 1)
    return rating;
  g_autofree char *stem = lb_path_stem (name), *wanted = lb_path_stem (path);
  return g_ascii_strcasecmp (stem, wanted) == 0;
}

static gboolean
take_image (Coco *coco, LbJson image, Plane plane, GError **error)
{
  const LbImageInfo *given = coco->drawing->image;
  LbExtent *extent = &coco->grid.extent;
  LbExtent size = { lb_json_index (lb_json_member (image, "width"), extent->width),
                    lb_json_index (lb_json_member (image, "height"), extent->height), 1 };
  if ((given != NULL || g_hash_table_size (coco->planes) > 0)
      && (size.width != extent->width || size.height != extent->height))
    {
      g_autofree char *found = lb_extent_to_string (size);
      g_autofree char *wanted =
          lb_extent_to_string ((LbExtent){ extent->width, extent->height, 1 });
      return lb_fail (error, LB_ERROR_INVALID,
                      _ ("It was made for an image of %s pixels, but this one has %s"), found,
                      wanted);
    }

  *extent = (LbExtent){ size.width, size.height, MAX (extent->depth, plane.z + 1) };
  coco->grid.n_time_points = MAX (coco->grid.n_time_points, plane.time_point + 1);
  return lb_check_growth (g_hash_table_size (coco->planes), 1, 128, error)
         && (g_hash_table_insert (coco->planes, read_id (image, "id"),
                                  g_memdup2 (&plane, sizeof plane))
             || lb_fail_damaged (error, "COCO", "id"));
}

static LbJson
find_named (const Coco *coco, LbJson image, const char *wanted)
{
  for (; image != NULL; image = lb_json_next (image))
    {
      g_autofree char *name = read_name (image, coco->wants_one_plane);
      if (g_str_equal (name, wanted))
        break;
    }
  return image;
}

static gboolean
take_named (Coco *coco, LbJson images, const char *wanted, GError **error)
{
  LbJson first = find_named (coco, lb_json_first (images), wanted);
  if (find_named (coco, lb_json_next (first), wanted) == NULL)
    return take_image (coco, first, (Plane){ 0 }, error);

  for (LbJson image = first; image; image = find_named (coco, lb_json_next (image), wanted))
    {
      Plane plane = { MAX (lb_json_index (lb_json_member (image, "frame"), 1), 1) - 1,
                      MAX (lb_json_index (lb_json_member (image, "slice"), 1), 1) - 1 };
      if (!take_image (coco, image, plane, error))
        return FALSE;
    }
  return TRUE;
}

/* Whether @path is the picture of a single plane, in place of its stack. */
static gboolean
names_plane (LbJson images, const char *path)
{
  for (LbJson image = lb_json_first (images); image; image = lb_json_next (image))
    {
      g_autofree char *own = read_name (image, TRUE), *stack = read_name (image, FALSE);
      if (rate_name (own, path) > rate_name (stack, path))
        return TRUE;
    }
  return FALSE;
}

static gboolean
fail_ambiguous (const char *name, GError **error)
{
  g_autofree char *shown = g_filename_display_basename (name);
  return lb_fail (error, LB_ERROR_INVALID, _ ("It describes several images called “%s”"), shown);
}

#define LISTED (-1)

/* A stack that is a folder of pictures may be listed picture by picture. */
static gboolean
take_folder (Coco *coco, LbJson images, const char *folder, GError **error)
{
  g_auto (GStrv) paths = lb_folder_list_images (folder);
  const LbImageInfo *stack = coco->drawing->image;
  if (stack == NULL || g_strv_length (paths) != (gsize) stack->extent.depth * stack->n_time_points)
    return TRUE;

  g_autoptr (GHashTable) places = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (int i = 0; paths[i] != NULL; i++)
    g_hash_table_insert (places, g_path_get_basename (paths[i]), GINT_TO_POINTER (i + 1));
  for (LbJson image = lb_json_first (images); image; image = lb_json_next (image))
    {
      g_autofree char *name = read_name (image, FALSE), *base = g_path_get_basename (name);
      int i = GPOINTER_TO_INT (g_hash_table_lookup (places, base)) - 1, depth = stack->extent.depth;
      if (i == LISTED - 1)
        return fail_ambiguous (base, error);
      if (i < 0)
        continue;
      g_hash_table_insert (places, g_strdup (base), GINT_TO_POINTER (LISTED));
      if (!take_image (coco, image, (Plane){ i / depth, i % depth }, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
choose_images (Coco *coco, LbJson images, GError **error)
{
  LbDrawing *drawing = coco->drawing;
  g_autofree char *path =
      drawing->image_path ? g_canonicalize_filename (drawing->image_path, NULL) : NULL;
  if (path != NULL && g_file_test (path, G_FILE_TEST_IS_DIR)
      && !take_folder (coco, images, path, error))
    return FALSE;
  if (g_hash_table_size (coco->planes) > 0)
    return TRUE;

  coco->wants_one_plane = path != NULL && names_plane (images, path);
  g_autofree char *best = NULL;
  int best_rating = -1;
  gboolean is_tied = FALSE;
  for (LbJson image = lb_json_first (images); image; image = lb_json_next (image))
    {
      g_autofree char *name = read_name (image, coco->wants_one_plane);
      int rating = path ? rate_name (name, path) : 0;
      is_tied |= rating == best_rating && !g_str_equal (name, best);
      if (rating > best_rating)
        {
          g_free (best);
          best = g_steal_pointer (&name);
          best_rating = rating;
          is_tied = FALSE;
        }
    }
  if (best == NULL)
    return lb_fail_damaged (error, "COCO", "images");

  g_autofree char *listed = g_utf8_make_valid (best, -1);
  g_autofree char *wanted = g_filename_display_basename (path ? path : "");
  if (is_tied && path == NULL)
    return lb_fail (error, LB_ERROR_INVALID,
                    _ ("It describes several images, such as “%s”. Give the one that you want"),
                    listed);
  if (is_tied && best_rating > 0)
    return fail_ambiguous (path, error);
  if (is_tied)
    return lb_fail (error, LB_ERROR_INVALID,
                    _ ("None of the images that it describes is called “%s”"), wanted);
  if (best_rating == 0 && path != NULL && !g_str_equal (best, "image"))
    lb_warn (drawing->job, _ ("“%s” was made for “%s”, and is used for “%s”"), drawing->file_name,
             listed, wanted);
  return take_named (coco, images, best, error);
}

/* We write the name, or "object", as the category of an object that has no class. */
static void
describe_object (LbDrawnObject *object, LbJson annotation, LbJson category)
{
  g_autofree char *name = lb_json_text (lb_json_member (annotation, "name"));
  g_autofree char *kind = lb_json_text (lb_json_member (category, "name"));
  gboolean stands_in = object->info.label != 0 && name != NULL
                       && lb_json_member (annotation, "class") == NULL
                       && (g_strcmp0 (kind, name) == 0 || g_strcmp0 (kind, "object") == 0);
  lb_object_info_set_name (&object->info, name ? name : kind);
  lb_object_info_set_class (&object->info, stands_in ? NULL : kind);

  LbColor color;
  if (lb_json_color (lb_json_member (annotation, "color"), &color)
      || lb_json_color (lb_json_member (category, "color"), &color))
    lb_drawn_object_set_color (object, color);
}

static gboolean
fill_box (Coco *coco, LbJson box, LbDrawnObject *object, Plane plane, GError **error)
{
  double numbers[4];
  LbJson number = lb_json_first (box);
  for (int i = 0; i < 4; i++, number = lb_json_next (number))
    numbers[i] = lb_json_number (number) + (i < 2 ? 0 : numbers[i - 2]);

  g_auto (LbPath) path = { 0 };
  for (int x = 0; x < 4; x += 2)
    lb_path_add_edge (&path, (LbPoint){ numbers[x], numbers[1] },
                      (LbPoint){ numbers[x], numbers[3] });
  coco->n_boxes++;
  return lb_path_fill (&path, coco->drawing, object, plane.time_point, plane.z, error);
}

static gboolean
read_annotation (Coco *coco, LbJson annotation, GError **error)
{
  g_autofree char *image = read_id (annotation, "image_id");
  const Plane *plane = g_hash_table_lookup (coco->planes, image);
  if (plane == NULL)
    return TRUE;

  LbJson shape = lb_json_member (annotation, "segmentation");
  LbJson box = lb_json_member (annotation, "bbox");
  gboolean has_shape = lb_json_is_object (shape) || lb_json_first (shape) != NULL;
  if (!has_shape && (lb_json_first (box) == NULL || lb_json_member (annotation, "keypoints")))
    {
      coco->drawing->n_passed_over++;
      return TRUE;
    }

  /* In other programs' files, a "label" is the number of a class. */
  LbJson label = lb_json_member (annotation, "name") ? lb_json_member (annotation, "label") : NULL;
  LbDrawnObject *object = lb_drawing_get_object (coco->drawing, lb_json_number (label), error);
  if (object == NULL)
    return FALSE;
  g_autofree char *category = read_id (annotation, "category_id");
  describe_object (object, annotation, g_hash_table_lookup (coco->categories, category));
  return has_shape ? lb_coco_fill (shape, coco->drawing, object, plane->time_point, plane->z, error)
                   : fill_box (coco, box, object, *plane, error);
}

static gboolean
read_coco (const LbSource *source, LbDrawing *drawing, GError **error)
{
  g_autoptr (GHashTable) categories = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) planes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  Coco coco = { drawing, categories, planes,
                drawing->image ? *drawing->image
                               : lb_image_info ((LbExtent){ 0, 0, 1 }, 1, LB_SAMPLE_UINT8) };
  LbJson root = lb_json_view (source->data, source->size, error);
  if (root == NULL || !choose_images (&coco, lb_json_member (root, "images"), error)
      || (drawing->image == NULL && !lb_drawing_set_grid (drawing, &coco.grid, error)))
    return FALSE;

  LbJson list = lb_json_member (root, "categories");
  for (LbJson category = lb_json_first (list); category; category = lb_json_next (category))
    {
      if (!lb_check_growth (g_hash_table_size (categories), 1, 128, error))
        return FALSE;
      g_hash_table_insert (categories, read_id (category, "id"), (gpointer) category);
    }

  list = lb_json_member (root, "annotations");
  for (LbJson annotation = lb_json_first (list); annotation; annotation = lb_json_next (annotation))
    if (!read_annotation (&coco, annotation, error))
      return FALSE;

  if (coco.n_boxes > 0)
    lb_warn (drawing->job,
             g_dngettext (GETTEXT_PACKAGE,
                          "%u object of “%s” has a box but no outline, and fills its box",
                          "%u objects of “%s” have a box but no outline, and fill their boxes",
                          coco.n_boxes),
             coco.n_boxes, drawing->file_name);
  return TRUE;
}

static gboolean
sniff_coco (const guint8 *data, gsize size)
{
  return (lb_json_mentions (data, size, "\"images\"")
          && lb_json_mentions (data, size, "\"file_name\""))
         || lb_json_mentions (data, size, "\"category_id\"");
}

const LbObjectFormat lb_objects_coco = { { "coco.json" }, sniff_coco, read_coco };
