/* From a portion of a slide to the level and the tiles that hold it. */
#include "core/parallel.h"
#include "core/slide.h"

/* Of the level's pixels that are held at a time. */
#define CHUNK_WIDTH 4096
#define CHUNK_HEIGHT 512

gboolean
lb_pyramid_is_large (const LbPyramid *self)
{
  return lb_extent_count (self->info.extent) > LB_LARGE_PIXELS * (self->n_levels > 1 ? 1 : 16);
}

/* Writers round a level's size up or down, so a whole number that explains it is the true scale. */
static double
exact_scale (const LbPyramid *self, int level, int axis)
{
  LbExtent full = self->info.extent;
  const LbSlideLevel *own = &self->levels[level];
  double ratio = (double) MAX (full.width, full.height) / MAX (own->width, own->height);
  const double guesses[] = { exp2 (round (log2 (ratio))), round (ratio) };
  for (gsize i = 0; i < G_N_ELEMENTS (guesses); i++)
    if (fabs (full.width / guesses[i] - own->width) < 2
        && fabs (full.height / guesses[i] - own->height) < 2)
      return guesses[i];
  return axis == 0 ? (double) full.width / own->width : (double) full.height / own->height;
}

int
lb_pyramid_get_scale (const LbPyramid *self, int level)
{
  int stored = MIN (level, self->n_levels - 1);
  return (int) MIN (ldexp (round (exact_scale (self, stored, 0)), level - stored), LB_MAX_SIDE);
}

static int
choose_level (const LbPyramid *self, int scale)
{
  int level = self->n_levels - 1;
  while (level > 0 && exact_scale (self, level, 0) > 1.01 * scale)
    level--;
  return level;
}

LbPortion
lb_pyramid_place (const LbPyramid *self, LbBox region, int level)
{
  int grid = lb_pyramid_get_scale (self, MIN (level, self->n_levels - 1));
  region.x -= region.x % grid;
  region.y -= region.y % grid;
  return (LbPortion){ region, lb_pyramid_get_scale (self, level) };
}

/* The level's pixels, along one axis, that make one of the result. */
typedef struct
{
  int first, end;
} Span;

static Span *
list_spans (int start, int length, int scale, double level_scale, int level_size, GError **error)
{
  int count = LB_CEIL_DIV (length, scale);
  Span *spans = lb_try_new (Span, count, error);
  for (int i = 0; spans != NULL && i < count; i++)
    {
      int first = MIN ((int) ((start + (double) i * scale) / level_scale), level_size - 1);
      double end = i + 1 < count ? (start + (i + 1.0) * scale) / level_scale
                                 : ceil ((start + length) / level_scale);
      spans[i] = (Span){ first, CLAMP ((int) end, first + 1, level_size) };
    }
  return spans;
}

/* One chunk of the result, and the level's pixels under it. */
typedef struct
{
  LbSlide *slide;
  int level;
  GCancellable *cancellable;
  const Span *across, *down;
  const LbImageInfo *info;
  guint8 *samples;

  LbBox chunk;
  LbBox source, tiles;
  guint8 *pixels; /* of source */
  gsize pitch;
  GError *error; /* the first; atomic */
} Reading;

static gsize
pixel_size (const Reading *reading)
{
  return reading->info->channels * lb_sample_size (reading->info->type);
}

static gboolean
copy_tile (const Reading *reading, int column, int row, GError **error)
{
  const LbSlideLevel *level = &lb_slide_get_pyramid (reading->slide)->levels[reading->level];
  if (g_cancellable_set_error_if_cancelled (reading->cancellable, error))
    return FALSE;
  g_autoptr (GBytes) tile = lb_slide_get_tile (reading->slide, reading->level, column, row, error);
  if (tile == NULL)
    return FALSE;

  LbBox box = { column * level->tile_width, row * level->tile_height, 0,
                level->tile_width,          level->tile_height,       1 };
  LbBox source = reading->source, part = lb_box_intersect (box, source);
  const guint8 *from = g_bytes_get_data (tile, NULL);
  gsize size = pixel_size (reading);
  for (int y = part.y; y < part.y + part.height; y++)
    memcpy (reading->pixels + (y - source.y) * reading->pitch + (part.x - source.x) * size,
            from + ((gsize) (y - box.y) * box.width + part.x - box.x) * size, part.width * size);
  return TRUE;
}

static void
copy_tiles (gpointer data, gsize begin, gsize end)
{
  Reading *reading = data;
  LbBox tiles = reading->tiles;
  for (int i = (int) begin; i < (int) end && g_atomic_pointer_get (&reading->error) == NULL; i++)
    {
      GError *error = NULL;
      if (!copy_tile (reading, tiles.x + i % tiles.width, tiles.y + i / tiles.width, &error)
          && !g_atomic_pointer_compare_and_exchange (&reading->error, NULL, error))
        g_error_free (error);
    }
}

static guint8 *
find_result (const Reading *reading, int y)
{
  return reading->samples
         + ((gsize) y * reading->info->extent.width + reading->chunk.x) * pixel_size (reading);
}

#define DEFINE_AVERAGE(name, Sample, Sum, rounded)                                                 \
  static void name (gpointer data, gsize begin, gsize end)                                         \
  {                                                                                                \
    const Reading *r = data;                                                                       \
    gsize channels = r->info->channels, length = r->source.width * channels;                       \
    g_autofree Sum *sums = g_new (Sum, length);                                                    \
    for (int y = r->chunk.y + (int) begin; y < r->chunk.y + (int) end; y++)                        \
      {                                                                                            \
        Span rows = r->down[y];                                                                    \
        memset (sums, 0, length * sizeof *sums);                                                   \
        for (int v = rows.first; v < rows.end; v++)                                                \
          {                                                                                        \
            const Sample *from = (gconstpointer) (r->pixels + (v - r->source.y) * r->pitch);       \
            for (gsize i = 0; i < length; i++)                                                     \
              sums[i] += from[i];                                                                  \
          }                                                                                        \
        Sample *to = (gpointer) find_result (r, y);                                                \
        for (const Span *span = r->across + r->chunk.x;                                            \
             span < r->across + r->chunk.x + r->chunk.width; span++)                               \
          for (gsize c = 0; c < channels; c++)                                                     \
            {                                                                                      \
              double mean = 0;                                                                     \
              for (int u = span->first; u < span->end; u++)                                        \
                mean += (double) sums[(u - r->source.x) * channels + c];                           \
              mean /= (double) (span->end - span->first) * (rows.end - rows.first);                \
              *to++ = (Sample) (rounded);                                                          \
            }                                                                                      \
      }                                                                                            \
  }

DEFINE_AVERAGE (average_uint8, guint8, guint32, rint (mean))
DEFINE_AVERAGE (average_int8, gint8, gint32, rint (mean))
DEFINE_AVERAGE (average_uint16, guint16, double, rint (mean))
DEFINE_AVERAGE (average_int16, gint16, double, rint (mean))
DEFINE_AVERAGE (average_uint32, guint32, double, rint (mean))
DEFINE_AVERAGE (average_int32, gint32, double, rint (mean))
DEFINE_AVERAGE (average_float32, float, double, mean)
DEFINE_AVERAGE (average_float64, double, double, mean)

static const LbParallelFunc averagers[] = {
  [LB_SAMPLE_UINT8] = average_uint8,     [LB_SAMPLE_INT8] = average_int8,
  [LB_SAMPLE_UINT16] = average_uint16,   [LB_SAMPLE_INT16] = average_int16,
  [LB_SAMPLE_UINT32] = average_uint32,   [LB_SAMPLE_INT32] = average_int32,
  [LB_SAMPLE_FLOAT32] = average_float32, [LB_SAMPLE_FLOAT64] = average_float64,
};

static gboolean
is_one_to_one (const Span *spans, int count)
{
  for (int i = 0; i < count; i++)
    if (spans[i].first != spans[0].first + i || spans[i].end != spans[i].first + 1)
      return FALSE;
  return TRUE;
}

static void
read_chunk (Reading *reading)
{
  const LbSlideLevel *level = &lb_slide_get_pyramid (reading->slide)->levels[reading->level];
  LbBox chunk = reading->chunk;
  const Span *across = reading->across + chunk.x, *down = reading->down + chunk.y;
  int right = across[chunk.width - 1].end, bottom = down[chunk.height - 1].end;
  int column = across->first / level->tile_width, row = down->first / level->tile_height;
  reading->source =
      (LbBox){ across->first, down->first, 0, right - across->first, bottom - down->first, 1 };
  reading->tiles = (LbBox){ column, row, .width = LB_CEIL_DIV (right, level->tile_width) - column,
                            .height = LB_CEIL_DIV (bottom, level->tile_height) - row };

  gboolean is_plain = is_one_to_one (across, chunk.width) && is_one_to_one (down, chunk.height);
  reading->pitch =
      (is_plain ? reading->info->extent.width : reading->source.width) * pixel_size (reading);
  g_autofree guint8 *scratch =
      is_plain ? NULL
               : lb_try_new (guint8, reading->pitch * reading->source.height, &reading->error);
  reading->pixels = is_plain ? find_result (reading, chunk.y) : scratch;
  if (reading->pixels != NULL)
    lb_parallel_for ((gsize) reading->tiles.width * reading->tiles.height, 1, copy_tiles, reading);
  if (!is_plain && reading->error == NULL)
    lb_parallel_for (chunk.height, 16, averagers[reading->info->type], reading);
}

LbImage *
lb_slide_read (LbSlide *self, LbPortion portion, GCancellable *cancellable, GError **error)
{
  const LbPyramid *pyramid = lb_slide_get_pyramid (self);
  LbBox box = portion.box;
  g_assert (portion.scale >= 1 && !lb_box_is_empty (box)
            && lb_box_contains (lb_box_whole (pyramid->info.extent), box));

  int level = choose_level (pyramid, portion.scale);
  LbImageInfo info = lb_portion_describe (portion, &pyramid->info);
  Reading reading = { self, level, cancellable, .info = &info };
  g_autoptr (LbImage) image = lb_image_alloc (&info, (gpointer *) &reading.samples, error);
  g_autofree Span *across =
      image ? list_spans (box.x, box.width, portion.scale, exact_scale (pyramid, level, 0),
                          pyramid->levels[level].width, error)
            : NULL;
  g_autofree Span *down =
      across ? list_spans (box.y, box.height, portion.scale, exact_scale (pyramid, level, 1),
                           pyramid->levels[level].height, error)
             : NULL;
  if (down == NULL)
    return NULL;

  reading.across = across;
  reading.down = down;
  int width = MAX (CHUNK_WIDTH / (across->end - across->first), 1);
  int height = MAX (CHUNK_HEIGHT / (down->end - down->first), 1);
  for (int y = 0; y < info.extent.height && reading.error == NULL; y += height)
    for (int x = 0; x < info.extent.width && reading.error == NULL; x += width)
      {
        reading.chunk =
            lb_box_intersect ((LbBox){ x, y, 0, width, height, 1 }, lb_box_whole (info.extent));
        read_chunk (&reading);
      }
  if (reading.error == NULL)
    return g_steal_pointer (&image);
  g_propagate_error (error, reading.error);
  return NULL;
}
