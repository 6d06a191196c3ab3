#include "analysis/threshold.h"

#include "analysis/edit.h"
#include "analysis/threshold-level.h"
#include "analysis/watershed.h"
#include "core/image-region.h"
#include "core/labels.h"

/* Unless told, blobs are dropped below this many pixels, or this share of the typical one. */
#define LEAST_PIXELS 9
#define LEAST_SHARE 0.05

#define CORE_SHARE 0.5f /* of a blob's depth */
#define LEAST_CLEARANCE 3.0

#define BAND_ROWS 64 /* that are read at a time */

/* Returns the end of what it has written to @grey. */
static float *
average_band (const LbImage *band, double *row, float *grey)
{
  const LbImageInfo *info = &band->info;
  gsize width = info->extent.width, samples = width * info->channels;
  for (int y = 0; y < info->extent.height; y++)
    {
      lb_samples_to_double (info->type,
                            (const guint8 *) band->data + y * samples * lb_sample_size (info->type),
                            1, samples, row);
      for (gsize x = 0; x < width; x++)
        {
          double sum = 0;
          for (int c = 0; c < info->channels; c++)
            sum += row[x * info->channels + c];
          *grey++ = (float) (sum / info->channels);
        }
    }
  return grey;
}

static gboolean
average_channels (LbImage *image, float *grey, GError **error)
{
  const LbImageInfo *info = &image->info;
  g_autofree double *row = lb_try_new (double, (gsize) info->extent.width * info->channels, error);
  for (int z = 0; row != NULL && z < info->extent.depth; z++)
    for (int top = 0; top < info->extent.height; top += BAND_ROWS)
      {
        LbBox box = {
          0, top, z, info->extent.width, MIN (BAND_ROWS, info->extent.height - top), 1
        };
        g_autoptr (LbImage) band = lb_image_read_region (image, box, 0, error);
        if (band == NULL)
          return FALSE;
        grey = average_band (band, row, grey);
      }
  return row != NULL;
}

static LbRegion *
find_foreground (LbImage *image, const LbThreshold *settings, const double steps[3], GError **error)
{
  LbFloatBox grey = { lb_box_whole (image->info.extent), lb_extent_count (image->info.extent) };
  grey.values = lb_pixels_alloc (grey.count * sizeof (float), error);
  if (grey.values == NULL)
    return NULL;

  LbRegion *foreground =
      average_channels (image, grey.values, error)
          ? lb_float_box_above (&grey, lb_find_threshold (&grey, settings, steps), 1)
          : NULL;
  lb_pixels_free (grey.values);
  return foreground;
}

static int
compare_sizes (gconstpointer a, gconstpointer b)
{
  guint64 first = *(const guint64 *) a, second = *(const guint64 *) b;
  return (first > second) - (first < second);
}

/* The median size of the regions that have at least @least pixels; 0 where there are none. */
static guint64
typical_size (GPtrArray *regions, guint64 least)
{
  g_autoptr (GArray) sizes = g_array_new (FALSE, FALSE, sizeof (guint64));
  for (guint i = 0; i < regions->len; i++)
    if (((LbRegion *) regions->pdata[i])->pixels >= least)
      g_array_append_val (sizes, ((LbRegion *) regions->pdata[i])->pixels);
  g_array_sort (sizes, compare_sizes);
  return sizes->len > 0 ? g_array_index (sizes, guint64, sizes->len / 2) : 0;
}

/* A small hole would shatter its blob into bulges. A large one is a ring's, or the space between
 * several blobs, and stays. */
static GPtrArray *
list_solid_pieces (const LbRegion *foreground, LbExtent extent)
{
  g_autoptr (LbTileMap) mask = lb_tile_map_new_labels (extent);
  g_autoptr (GPtrArray) pieces = lb_region_split (foreground, LB_TOUCH_CORNERS);
  guint64 typical = typical_size (pieces, LEAST_PIXELS);
  lb_region_paint (foreground, mask, 1);
  for (guint i = 0; i < pieces->len; i++)
    {
      g_autoptr (GPtrArray) holes = lb_region_holes (pieces->pdata[i]);
      for (guint h = 0; h < holes->len; h++)
        if (((LbRegion *) holes->pdata[h])->pixels < typical)
          lb_region_paint (holes->pdata[h], mask, 1);
    }

  g_autoptr (GPtrArray) solid = lb_regions_from_labels (mask);
  return lb_region_split (solid->len > 0 ? solid->pdata[0] : foreground, LB_TOUCH_CORNERS);
}

static GPtrArray *
part_blobs (const LbRegion *foreground, LbExtent extent, const double steps[3], LbJob *job,
            GError **error)
{
  g_autoptr (GPtrArray) pieces = list_solid_pieces (foreground, extent);
  g_autoptr (GPtrArray) blobs = g_ptr_array_new_with_free_func ((GDestroyNotify) lb_region_free);
  for (guint i = 0; i < pieces->len; i++)
    {
      if (!lb_job_check (job, error))
        return NULL;
      g_ptr_array_extend_and_steal (
          blobs, lb_region_part_at_necks (pieces->pdata[i], lb_box_whole (extent), steps));
    }
  return g_steal_pointer (&blobs);
}

LbTileMap *
lb_threshold_blobs (LbImage *image, const LbThreshold *settings, LbJob *job, GError **error)
{
  LbExtent extent = image->info.extent;
  double steps[3];
  lb_relative_steps (image->info.geometry.spacing, extent, steps);
  g_autoptr (LbRegion) foreground = find_foreground (image, settings, steps, error);
  if (foreground == NULL)
    return NULL;

  g_autoptr (GPtrArray) blobs = settings->keep_whole
                                    ? lb_region_split (foreground, LB_TOUCH_CORNERS)
                                    : part_blobs (foreground, extent, steps, job, error);
  if (blobs == NULL)
    return NULL;

  double least = (double) settings->min_pixels;
  if (least == 0)
    least = fmax (LEAST_PIXELS, LEAST_SHARE * (double) typical_size (blobs, LEAST_PIXELS));
  LbTileMap *labels = lb_tile_map_new_labels (extent);
  for (guint i = 0, count = 0; i < blobs->len; i++)
    if ((double) ((LbRegion *) blobs->pdata[i])->pixels >= least)
      lb_region_paint (blobs->pdata[i], labels, ++count);
  return labels;
}

LbTileMap *
lb_strokes_from_blobs (const LbTileMap *blobs, const double *spacing)
{
  double steps[3], depths = 0;
  lb_relative_steps (spacing, blobs->extent, steps);
  LbTileMap *strokes = lb_tile_map_new_labels (blobs->extent);
  g_autoptr (GPtrArray) regions = lb_regions_from_labels (blobs);
  for (guint i = 0; i < regions->len; i++)
    depths += lb_region_paint_core (regions->pdata[i], steps, CORE_SHARE, 0, strokes);

  double clearance = fmax (LEAST_CLEARANCE, CORE_SHARE * depths / MAX (regions->len, 1));
  g_autoptr (LbTileMap) near =
      lb_labels_grow (blobs, &(LbEditScope){ .spacing = spacing }, clearance);
  lb_labels_paint_where (strokes, near, FALSE, LB_LABEL_BACKGROUND);
  return strokes;
}
