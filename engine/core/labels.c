#include "core/labels.h"

#include "core/parallel.h"
#include "core/scratch.h"

#include <stdatomic.h>

static double
largest_value (LbSampleType type)
{
  static const double largest[] = {
    [LB_SAMPLE_UINT8] = G_MAXUINT8,   [LB_SAMPLE_INT8] = G_MAXINT8,
    [LB_SAMPLE_UINT16] = G_MAXUINT16, [LB_SAMPLE_INT16] = G_MAXINT16,
    [LB_SAMPLE_UINT32] = G_MAXUINT32, [LB_SAMPLE_INT32] = G_MAXINT32,
    [LB_SAMPLE_FLOAT32] = NAN,        [LB_SAMPLE_FLOAT64] = NAN
  };
  return largest[type];
}

typedef struct
{
  const LbImage *image;
  LbTileMap *map;
  double background; /* the value that marks a background stroke, or NaN */
  atomic_bool has_bad_value;
} Import;

static gboolean
is_blank (const guint8 *bytes, gsize size)
{
  return bytes[0] == 0 && memcmp (bytes, bytes + 1, size - 1) == 0;
}

static void
import_tiles (gpointer data, gsize begin, gsize end)
{
  Import *import = data;
  const LbImageInfo *info = &import->image->info;
  gsize sample_size = lb_sample_size (info->type);
  for (int index = (int) begin; index < (int) end; index++)
    {
      LbBox box = lb_tile_map_tile_box (import->map, index);
      for (int y = 0; y < box.height; y++)
        {
          gsize first =
              ((gsize) box.z * info->extent.height + box.y + y) * info->extent.width + box.x;
          const guint8 *row = (const guint8 *) import->image->data + first * sample_size;
          if (is_blank (row, box.width * sample_size))
            continue;

          double values[LB_TILE_SIDE];
          lb_samples_to_double (info->type, row, 1, box.width, values);
          LbCell *cells = lb_tile_map_edit (import->map, index) + y * LB_TILE_SIDE;
          for (int x = 0; x < box.width; x++)
            if (values[x] == import->background)
              cells[x].label = LB_LABEL_BACKGROUND;
            else if (values[x] >= 0 && values[x] < G_MAXUINT32 && values[x] == (LbLabel) values[x])
              cells[x].label = (LbLabel) values[x];
            else
              import->has_bad_value = TRUE;
        }
    }
}

static LbTileMap *
import_image (const LbImage *image, double background, GError **error)
{
  if (image->info.channels != 1)
    {
      lb_fail (
          error, LB_ERROR_INVALID,
          _ ("Seeds, masks and labels must be gray or indexed, but this image has %d channels"),
          image->info.channels);
      return NULL;
    }

  g_autoptr (LbTileMap) map = lb_tile_map_new_labels (image->info.extent);
  Import import = { image, map, background };
  lb_parallel_for (map->n_tiles, 16, import_tiles, &import);
  if (import.has_bad_value)
    {
      lb_fail (error, LB_ERROR_INVALID,
               _ ("Seeds, masks and labels must hold whole numbers from 0 up"));
      return NULL;
    }
  return g_steal_pointer (&map);
}

LbLabel
lb_labels_only_value (const LbTileMap *map)
{
  LbLabel only = 0;
  for (int i = 0; i < map->n_tiles; i++)
    for (int c = 0; map->tiles[i] != NULL && c < LB_TILE_CELLS; c++)
      {
        LbLabel label = map->tiles[i][c].label;
        if (label != 0 && label != only)
          {
            if (only != 0)
              return 0;
            only = label;
          }
      }
  return only;
}

static void
make_object_one (LbTileMap *map)
{
  for (int i = 0; i < map->n_tiles; i++)
    {
      LbCell *cells = map->tiles[i] ? lb_tile_map_edit (map, i) : NULL;
      for (int c = 0; cells != NULL && c < LB_TILE_CELLS; c++)
        cells[c].label = cells[c].label != 0;
    }
}

LbTileMap *
lb_labels_from_image (const LbImage *image, GError **error)
{
  return import_image (image, NAN, error);
}

LbTileMap *
lb_strokes_from_image (const LbImage *image, gboolean may_be_mask, GError **error)
{
  LbTileMap *map = import_image (image, largest_value (image->info.type), error);
  if (map != NULL && may_be_mask && lb_labels_only_value (map) == LB_LABEL_BACKGROUND)
    make_object_one (map);
  return map;
}

LbTileMap *
lb_start_from_image (const LbImage *image, GError **error)
{
  LbTileMap *map = import_image (image, NAN, error);
  if (map != NULL && lb_labels_only_value (map) > 1)
    make_object_one (map);
  return map;
}

LbLabel
lb_labels_max (const LbTileMap *labels)
{
  /* Adding one wraps the background mark round to 0, so the loop needs no branch. */
  LbLabel above = 1;
  for (int i = 0; i < labels->n_tiles; i++)
    {
      const LbCell *cells = labels->tiles[i];
      if (cells != NULL)
        for (int c = 0; c < LB_TILE_CELLS; c++)
          above = MAX (above, cells[c].label + 1);
    }
  return above - 1;
}

void
lb_labels_paint_where (LbTileMap *map, const LbTileMap *mask, gboolean is_set, LbLabel value)
{
  for (int i = 0; i < map->n_tiles; i++)
    {
      const LbCell *from = mask->tiles[i];
      LbBox box = lb_tile_map_tile_box (map, i);
      LbCell *cells = from != NULL || !is_set ? lb_tile_map_edit (map, i) : NULL;
      for (int y = 0; cells != NULL && y < box.height; y++)
        for (int c = y * LB_TILE_SIDE; c < y * LB_TILE_SIDE + box.width; c++)
          if ((from != NULL && from[c].label != 0) == is_set)
            cells[c].label = value;
    }
}

/* Narrowing turns a background stroke into the type's largest value, as seed files have it. */
static void
narrow_row (const LbCell *cells, int count, LbSampleType type, gpointer samples, gsize first)
{
  if (type == LB_SAMPLE_UINT8)
    for (int x = 0; x < count; x++)
      ((guint8 *) samples)[first + x] = (guint8) cells[x].label;
  else if (type == LB_SAMPLE_UINT16)
    for (int x = 0; x < count; x++)
      ((guint16 *) samples)[first + x] = (guint16) cells[x].label;
  else
    memcpy ((guint32 *) samples + first, cells, count * sizeof *cells);
}

/* The map starts at @first among the samples. */
static void
narrow_map (const LbTileMap *labels, LbSampleType type, gpointer samples, gsize first)
{
  for (int i = 0; i < labels->n_tiles; i++)
    {
      LbBox box = lb_tile_map_tile_box (labels, i);
      for (int y = 0; labels->tiles[i] != NULL && y < box.height; y++)
        {
          gsize row = (gsize) box.z * labels->extent.height + box.y + y;
          narrow_row (labels->tiles[i] + y * LB_TILE_SIDE, box.width, type, samples,
                      first + row * labels->extent.width + box.x);
        }
    }
}

static LbImage *
alloc_image (LbExtent extent, int n_time_points, LbSampleType type, const LbGeometry *geometry,
             gpointer *samples, GError **error)
{
  LbImageInfo info = lb_image_info (extent, 1, type);
  info.n_time_points = n_time_points;
  if (geometry != NULL)
    info.geometry = *geometry;
  return lb_image_alloc (&info, samples, error);
}

LbExtent
lb_film_extent (LbTileMap *const *labels, int n_time_points)
{
  for (int time_point = 0; time_point < n_time_points; time_point++)
    if (labels[time_point] != NULL)
      return labels[time_point]->extent;
  g_return_val_if_reached (((LbExtent){ 1, 1, 1 }));
}

LbImage *
lb_film_to_image (LbTileMap *const *labels, int n_time_points, const LbGeometry *geometry,
                  GError **error)
{
  LbLabel most = 0;
  for (int time_point = 0; time_point < n_time_points; time_point++)
    {
      LbLabel here = labels[time_point] ? lb_labels_max (labels[time_point]) : 0;
      most = MAX (most, here);
      lb_scratch_trim ();
    }
  LbSampleType type = most < G_MAXUINT8    ? LB_SAMPLE_UINT8
                      : most < G_MAXUINT16 ? LB_SAMPLE_UINT16
                                           : LB_SAMPLE_UINT32;

  LbExtent extent = lb_film_extent (labels, n_time_points);
  gpointer samples;
  LbImage *image = alloc_image (extent, n_time_points, type, geometry, &samples, error);
  for (int time_point = 0; image != NULL && time_point < n_time_points; time_point++)
    if (labels[time_point] != NULL)
      {
        narrow_map (labels[time_point], type, samples, time_point * lb_extent_count (extent));
        lb_scratch_trim ();
      }
  return image;
}

GHashTable *
lb_label_set_new (const GArray *labels)
{
  GHashTable *set = g_hash_table_new (NULL, NULL);
  for (guint i = 0; labels != NULL && i < labels->len; i++)
    g_hash_table_add (set, GUINT_TO_POINTER (g_array_index (labels, LbLabel, i)));
  return set;
}

LbImage *
lb_labels_to_image (const LbTileMap *labels, const LbGeometry *geometry, GError **error)
{
  return lb_film_to_image ((LbTileMap *const[]){ (LbTileMap *) labels }, 1, geometry, error);
}

LbImage *
lb_phi_to_image (const LbTileMap *phi, const LbGeometry *geometry, GError **error)
{
  gpointer samples;
  LbImage *image = alloc_image (phi->extent, 1, LB_SAMPLE_FLOAT32, geometry, &samples, error);
  if (image != NULL)
    lb_tile_map_read (phi, lb_box_whole (phi->extent), samples);
  return image;
}

gboolean
lb_check_labels_on_image (LbExtent extent, int n_time_points, const LbImage *image, GError **error)
{
  if (image == NULL)
    return TRUE;
  if (!lb_extent_equal (extent, image->info.extent))
    {
      g_autofree char *labels_size = lb_extent_to_string (extent);
      g_autofree char *image_size = lb_extent_to_string (image->info.extent);
      return lb_fail (error, LB_ERROR_INVALID, _ ("The labels are %s pixels, but the image is %s"),
                      labels_size, image_size);
    }
  if (n_time_points > image->info.n_time_points)
    return lb_fail (error, LB_ERROR_INVALID,
                    _ ("The labels have more time points (%d) than the image (%d)"), n_time_points,
                    image->info.n_time_points);
  return TRUE;
}

int
lb_compare_labels (gconstpointer first, gconstpointer second)
{
  LbLabel a = *(const LbLabel *) first, b = *(const LbLabel *) second;
  return (a > b) - (a < b);
}

int
lb_compare_label_pointers (gconstpointer first, gconstpointer second)
{
  return lb_compare_labels (*(const gpointer *) first, *(const gpointer *) second);
}
