#include "readout.h"

#include "core/statistics.h"

#define MAX_LISTED_CHANNELS 6
#define GAP "   "

static void
append_values (GString *text, const LbImage *image, int channel, const int voxel[3])
{
  gboolean shows_all = channel == LB_ALL_CHANNELS || channel >= image->info.channels;
  int count = shows_all ? image->info.channels : 1;
  for (int i = 0; i < MIN (count, MAX_LISTED_CHANNELS); i++)
    {
      double value = lb_image_value (image, voxel[0], voxel[1], voxel[2], shows_all ? i : channel);
      g_string_append_printf (text, lb_sample_is_float (image->info.type) ? "%s%.6g" : "%s%.0f",
                              i > 0 ? " · " : "", value);
    }
  if (count > MAX_LISTED_CHANNELS)
    g_string_append (text, " …");
  if (image->info.display.is_ct)
    g_string_append (text, " HU");
}

/* Where the second image is clear, its value may be mere padding. */
static void
append_tints (GString *text, LbTints tints, const int voxel[3])
{
  const LbImage *second = tints.second.image;
  if (second != NULL
      && lb_image_value (second, voxel[0], voxel[1], voxel[2], 0) > tints.second.range.low)
    {
      g_string_append (text, " | ");
      append_values (text, second, 0, voxel);
    }
  if (tints.phi != NULL)
    g_string_append_printf (text, GAP "φ %.3g",
                            lb_tile_map_get (tints.phi, voxel[0], voxel[1], voxel[2]).value);
}

char *
lb_describe_ruler (const LbRuler *ruler, const LbGeometry *geometry)
{
  double length = lb_ruler_get_length (ruler, geometry);
  return g_strdup_printf (length < 1000 ? "%.4g %s" : "%.0f %s", length,
                          g_str_equal (geometry->unit, "um") ? "µm" : geometry->unit);
}

const char *
lb_describe_plane (const LbGeometry *geometry, LbAxis axis)
{
  static const char *const planes[] = { "YZ", "XZ", "XY" };
  static const char *const anatomical[] = { N_ ("Sagittal"), N_ ("Coronal"), N_ ("Axial") };
  return geometry->has_orientation ? _ (anatomical[lb_main_axis (geometry->direction[axis])])
                                   : planes[axis];
}

/* Only a picture at full size has the pixel's own value. */
static void
append_slide_values (GString *text, LbScene *scene, const int voxel[3])
{
  int own[3] = { voxel[0], voxel[1] }, scale;
  LbImage *picture = lb_backdrop_find_pixel (lb_scene_get_backdrop (scene), own, &scale);
  if (picture == NULL)
    return;
  g_string_append (text, scale == 1 ? GAP "= " : GAP "≈ ");
  append_values (text, picture, lb_document_get_channel (lb_scene_get_document (scene)), own);
}

char *
lb_describe_voxel (LbScene *scene, const int voxel[3])
{
  LbDocument *document = lb_scene_get_document (scene);
  GString *text = g_string_new (NULL);
  g_string_printf (text, "x %d  y %d", voxel[0], voxel[1]);
  if (lb_scene_is_volume (scene))
    g_string_append_printf (text, "  z %d", voxel[2]);
  gboolean is_slide = lb_scene_get_backdrop (scene) != NULL;
  if (is_slide)
    append_slide_values (text, scene, voxel);
  else
    {
      g_string_append (text, GAP "= ");
      append_values (text, lb_scene_get_image (scene), lb_document_get_channel (document), voxel);
      append_tints (text, lb_scene_get_tints (scene), voxel);
    }

  LbLabel label =
      is_slide ? lb_document_pick (document, voxel[0], voxel[1])
               : lb_tile_map_get (lb_scene_get_labels (scene), voxel[0], voxel[1], voxel[2]).label;
  LbObject *object = label != 0 ? lb_document_find_object (document, label) : NULL;
  if (object != NULL && !lb_object_get_hidden (object))
    g_string_append_printf (text, GAP "%s", lb_object_get_name (object));
  return g_string_free (text, FALSE);
}

typedef struct
{
  double sum[3], count;
  double least_distance;
  int nearest[3];
} Search;

static void
add_voxel (Search *search, const int voxel[3])
{
  for (int i = 0; i < 3; i++)
    search->sum[i] += voxel[i];
  search->count++;
}

static void
try_voxel (Search *search, const int voxel[3])
{
  double distance = 0;
  for (int i = 0; i < 3; i++)
    distance += pow (voxel[i] - search->sum[i] / search->count, 2);
  if (distance < search->least_distance)
    {
      search->least_distance = distance;
      memcpy (search->nearest, voxel, sizeof search->nearest);
    }
}

static inline void
visit_object (const LbTileMap *labels, LbLabel label, Search *search,
              void (*visit) (Search *search, const int voxel[3]))
{
  for (int tile = 0; tile < labels->n_tiles; tile++)
    {
      const LbCell *cells = labels->tiles[tile];
      LbBox box = lb_tile_map_tile_box (labels, tile);
      for (int i = 0; cells != NULL && i < LB_TILE_CELLS; i++)
        if (cells[i].label == label)
          visit (search, (int[]){ box.x + i % LB_TILE_SIDE, box.y + i / LB_TILE_SIDE, box.z });
    }
}

gboolean
lb_find_object_voxel (const LbTileMap *labels, LbLabel label, int voxel[3])
{
  Search search = { .least_distance = G_MAXDOUBLE };
  if (label != 0)
    visit_object (labels, label, &search, add_voxel);
  if (search.count == 0)
    return FALSE;

  /* The centroid of a ring is not in it. */
  visit_object (labels, label, &search, try_voxel);
  memcpy (voxel, search.nearest, sizeof search.nearest);
  return TRUE;
}

LbImage *
lb_mask_from_map (const LbTileMap *map, const LbImage *model, GError **error)
{
  LbImageInfo info = lb_image_info_like (model, 1, LB_SAMPLE_UINT8);
  gpointer samples;
  LbImage *image = lb_image_alloc (&info, &samples, error);
  for (int tile = 0; image != NULL && tile < map->n_tiles; tile++)
    {
      LbBox box = lb_tile_map_tile_box (map, tile);
      for (int y = 0; map->tiles[tile] != NULL && y < box.height; y++)
        {
          gsize first =
              ((gsize) box.z * info.extent.height + box.y + y) * info.extent.width + box.x;
          for (int x = 0; x < box.width; x++)
            ((guint8 *) samples)[first + x] = map->tiles[tile][y * LB_TILE_SIDE + x].label != 0;
        }
    }
  return image;
}
