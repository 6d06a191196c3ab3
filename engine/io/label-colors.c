#include "io/label-colors.h"

#include "core/palette.h"
#include "io/conversions.h"
#include "io/source.h"

#include <stdlib.h>

#define WHITE 0xffffff
#define MAX_COLORS (G_MAXUINT16 - 1)
/* In a channel: how much JPEG ripples within an object, and how far objects must lie apart. */
#define RIPPLE 24
#define LEAST_CONTRAST 48
/* Fewer colours without an inside than this are thin objects, not the blends of edges. */
#define LEAST_BLENDS 12
#define MAX_SOLID_COLORS 1024
/* An edge's pixel joins an object that lies within so many pixels. */
#define EDGE_WIDTH 3

typedef struct
{
  LbColor color;
  gsize n_inside; /* pixels like their four neighbours */
  gsize n_pixels, n_between, n_on_border;
  guint16 label;
} Shade;

typedef struct
{
  const guint8 *samples;
  int channels, tolerance;
  gsize width, height, count;
  GHashTable *by_color;
  GPtrArray *shades;  /* in the order in which they appear */
  GPtrArray *objects; /* the shades that are no blends, the background too */
  gsize n_inside;
} Picture;

static void
clear_picture (Picture *self)
{
  g_hash_table_unref (self->by_color);
  g_ptr_array_unref (self->shades);
  g_ptr_array_unref (self->objects);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Picture, clear_picture)

static LbColor
color_at (const Picture *self, gsize i)
{
  const guint8 *pixel = self->samples + i * self->channels;
  return self->channels == 1 ? pixel[0] * 0x010101U
                             : (LbColor) (pixel[0] << 16 | pixel[1] << 8 | pixel[2]);
}

static int
contrast (LbColor a, LbColor b)
{
  int red = abs (LB_COLOR_RED (a) - LB_COLOR_RED (b));
  int green = abs (LB_COLOR_GREEN (a) - LB_COLOR_GREEN (b));
  int blue = abs (LB_COLOR_BLUE (a) - LB_COLOR_BLUE (b));
  return MAX (red, MAX (green, blue));
}

/* Of the colours round pixel @i that are unlike its own: 0, 1, or 2 for more. */
static int
count_other_colors (const Picture *self, gsize i, gsize x, gsize y)
{
  gsize around[] = { i - (x > 0), i + (x + 1 < self->width), i - (y > 0) * self->width,
                     i + (y + 1 < self->height) * self->width };
  LbColor own = color_at (self, i), other = own;
  for (gsize n = 0; n < G_N_ELEMENTS (around); n++)
    {
      LbColor color = color_at (self, around[n]);
      if (color == own || contrast (color, own) <= self->tolerance)
        continue;
      if (other != own && other != color)
        return 2;
      other = color;
    }
  return other != own;
}

static Shade *
find_shade (const Picture *self, Shade *last, LbColor color)
{
  return last && last->color == color
             ? last
             : g_hash_table_lookup (self->by_color, GUINT_TO_POINTER (color));
}

/* FALSE where there are too many. */
static gboolean
count_shades (Picture *self)
{
  Shade *shade = NULL;
  for (gsize row = 0, i = 0; i < self->count; row++)
    for (gsize x = 0, y = row % self->height; x < self->width; x++, i++)
      {
        int others = count_other_colors (self, i, x, y);
        LbColor color = color_at (self, i);
        if (self->tolerance > 0 && others > 0)
          continue;
        if ((shade = find_shade (self, shade, color)) == NULL)
          {
            if (self->shades->len == MAX_COLORS)
              return FALSE;
            shade = g_memdup2 (&(Shade){ color }, sizeof *shade);
            g_ptr_array_add (self->shades, shade);
            g_hash_table_insert (self->by_color, GUINT_TO_POINTER (color), shade);
          }
        shade->n_pixels++;
        shade->n_inside += others == 0;
        shade->n_between += others == 2;
        shade->n_on_border += x == 0 || y == 0 || x + 1 == self->width || y + 1 == self->height;
        self->n_inside += others == 0;
      }
  return TRUE;
}

/* A blend has no inside, and lies between two other colours, as a small object seldom does. */
static gboolean
has_blends (const Picture *self)
{
  gsize n_thin = 0, n_pixels = 0, n_between = 0;
  for (guint i = 0; i < self->shades->len; i++)
    {
      const Shade *shade = self->shades->pdata[i];
      if (shade->n_inside > 0)
        continue;
      n_thin++;
      n_pixels += shade->n_pixels;
      n_between += shade->n_between;
    }
  return n_thin >= LEAST_BLENDS && 2 * n_thin > self->shades->len && 10 * n_between > 8 * n_pixels;
}

static Shade *
nearest_object (const Picture *self, LbColor color)
{
  Shade *nearest = NULL;
  for (guint i = 0; i < self->objects->len; i++)
    {
      Shade *object = self->objects->pdata[i];
      if (nearest == NULL || contrast (object->color, color) < contrast (nearest->color, color))
        nearest = object;
    }
  return nearest;
}

static int
by_frequency (gconstpointer a, gconstpointer b)
{
  const Shade *p = *(Shade *const *) a, *q = *(Shade *const *) b;
  return (p->n_inside < q->n_inside) - (p->n_inside > q->n_inside);
}

/* The commonest of each cluster stands for it. */
static void
choose_lossy_objects (Picture *self)
{
  g_ptr_array_sort (self->shades, by_frequency);
  for (guint i = 0; i < self->shades->len; i++)
    {
      Shade *shade = self->shades->pdata[i], *nearest = nearest_object (self, shade->color);
      if (nearest == NULL
          || (contrast (nearest->color, shade->color) > LEAST_CONTRAST && shade->n_inside > 1))
        g_ptr_array_add (self->objects, shade);
      else
        nearest->n_on_border += shade->n_on_border;
    }
}

static LbColor
without_ripple (const Picture *self, LbColor color)
{
  return contrast (color, 0) <= self->tolerance       ? 0
         : contrast (color, WHITE) <= self->tolerance ? WHITE
                                                      : color;
}

/* Black, unless there is none or white surrounds the objects; then what lies along the border. */
static const Shade *
find_background (const Picture *self)
{
  const Shade *black = NULL, *outer = self->objects->pdata[0];
  for (guint i = 0; i < self->objects->len; i++)
    {
      const Shade *object = self->objects->pdata[i];
      black = without_ripple (self, object->color) == 0 ? object : black;
      outer = object->n_on_border > outer->n_on_border ? object : outer;
    }
  return black == NULL || without_ripple (self, outer->color) == WHITE ? outer : black;
}

/* The object of a pixel that lies inside one; else NULL. */
static const Shade *
object_around (const Picture *self, gsize i, gsize x, gsize y)
{
  return count_other_colors (self, i, x, y) == 0 ? nearest_object (self, color_at (self, i)) : NULL;
}

/* A blend of red and black may look like a brown object elsewhere, so only those nearby count. */
static const Shade *
object_at_edge (const Picture *self, gsize i, gsize x, gsize y)
{
  LbColor color = color_at (self, i);
  const Shade *best = NULL, *overall = nearest_object (self, color);
  for (gsize v = y - MIN (y, EDGE_WIDTH); v <= y + EDGE_WIDTH && v < self->height; v++)
    for (gsize u = x - MIN (x, EDGE_WIDTH); u <= x + EDGE_WIDTH && u < self->width; u++)
      {
        const Shade *object = object_around (self, i + (v - y) * self->width + u - x, u, v);
        if (object == overall)
          return overall;
        if (object && (!best || contrast (object->color, color) < contrast (best->color, color)))
          best = object;
      }
  /* Thin parts of an object have no inside nearby. */
  return best == NULL || contrast (overall->color, color) <= self->tolerance / 2 ? overall : best;
}

static LbImage *
paint (const Picture *self, const LbImage *model, gboolean is_exact, GError **error)
{
  guint16 *labels;
  LbImageInfo info = lb_image_info_like (model, 1, LB_SAMPLE_UINT16);
  info.display.is_indexed = self->channels > 1;
  g_autoptr (LbImage) image = lb_image_alloc (&info, (gpointer *) &labels, error);
  if (image == NULL)
    return NULL;

  Shade *shade = NULL;
  for (gsize row = 0, i = 0; i < self->count; row++)
    for (gsize x = 0, y = row % self->height; x < self->width; x++, i++)
      {
        shade = find_shade (self, shade, color_at (self, i));
        const Shade *object = is_exact || (shade && shade->n_inside > 0 && self->tolerance == 0)
                                  ? shade
                                  : object_around (self, i, x, y);
        labels[i] = (object ? object : object_at_edge (self, i, x, y))->label;
      }
  return lb_convert_samples (
      image, self->objects->len < G_MAXUINT8 ? LB_SAMPLE_UINT8 : LB_SAMPLE_UINT16, error);
}

static LbImage *
clean_greys (Picture *self, LbImage *image, gboolean is_mask_like, LbJob *job, GError **error)
{
  if (self->tolerance == 0)
    {
      if (is_mask_like && has_blends (self))
        lb_warn (job,
                 _ ("The mask has %u gray values, most of them along edges, as after smoothing, "
                    "resizing or saving as JPEG. Each counts as an object."),
                 self->shades->len);
      return lb_image_ref (image);
    }

  choose_lossy_objects (self);
  if (!is_mask_like || self->objects->len < 2)
    {
      lb_warn (
          job,
          _ ("The mask was saved lossily, as JPEG is, which changed its values; they were taken as "
             "they are. Save masks as PNG or TIFF."));
      return lb_image_ref (image);
    }
  for (guint i = 0; i < self->objects->len; i++)
    {
      Shade *object = self->objects->pdata[i];
      object->label = LB_COLOR_BLUE (without_ripple (self, object->color));
    }
  lb_warn (job,
           _ ("The mask was saved lossily, as JPEG is, which changed its values; they were rounded "
              "to the %u "
              "main ones. Save masks as PNG or TIFF."),
           self->objects->len);
  return paint (self, image, FALSE, error);
}

/* Far quicker than counting shades, and most masks end here. */
static gboolean
has_many_greys (const LbImage *image)
{
  guint8 is_used[256] = { 0 };
  int count = 0;
  for (gsize i = 0, size = lb_image_info_bytes (&image->info); i < size; i++)
    is_used[((const guint8 *) image->data)[i]] = TRUE;
  for (gsize value = 0; value < G_N_ELEMENTS (is_used); value++)
    count += is_used[value];
  return count > LEAST_BLENDS;
}

LbImage *
lb_labels_from_picture (LbImage *image, LbJob *job, GError **error)
{
  const LbImageInfo *info = &image->info;
  gboolean is_lossy = info->display.is_lossy;
  if (info->channels == 1 && !is_lossy && (job == NULL || !has_many_greys (image)))
    return lb_image_ref (image);

  g_auto (Picture) self = { image->data,
                            info->channels,
                            is_lossy ? RIPPLE : 0,
                            info->extent.width,
                            info->extent.height,
                            lb_image_info_bytes (info) / info->channels,
                            g_hash_table_new (NULL, NULL),
                            g_ptr_array_new_with_free_func (g_free),
                            g_ptr_array_new () };
  gboolean is_counted = count_shades (&self), is_mask_like = 2 * self.n_inside > self.count;
  if (info->channels == 1)
    return clean_greys (&self, image, is_mask_like, job, error);

  gboolean is_exact = !is_lossy && !has_blends (&self);
  if (is_lossy)
    choose_lossy_objects (&self);
  for (guint i = 0; !is_lossy && i < self.shades->len; i++)
    if (is_exact || ((Shade *) self.shades->pdata[i])->n_inside > 0)
      g_ptr_array_add (self.objects, self.shades->pdata[i]);
  if (!is_counted || (!is_exact && (!is_mask_like || self.objects->len > MAX_SOLID_COLORS)))
    {
      lb_fail (
          error, LB_ERROR_INVALID,
          _ ("Seeds and labels must be gray, indexed or in flat colors, but this image has the "
             "colors of a photograph"));
      return NULL;
    }

  const Shade *background = find_background (&self);
  guint count = 0;
  for (guint i = 0; i < self.objects->len; i++)
    ((Shade *) self.objects->pdata[i])->label = self.objects->pdata[i] == background ? 0 : ++count;
  lb_warn (job,
           _ ("The mask is in color: #%06x was taken as background, and each other color (%u) as "
              "an object."),
           background->color, count);
  if (!is_exact)
    lb_warn (
        job,
        is_lossy
            ? _ ("The mask was saved lossily, as JPEG is, which blurred its edges; similar colors "
                 "count as one. Save masks as PNG or TIFF.")
            : _ ("The mask’s edges were smoothed; their pixels went to the nearest color."));
  return paint (&self, image, is_exact, error);
}

LbImage *
lb_flatten_painted_layer (const LbImage *layer, LbJob *job, GError **error)
{
  gsize channels = layer->info.channels - 1, count = lb_extent_count (layer->info.extent);
  const guint8 *from = layer->data;
  guint8 *to, least = G_MAXUINT8, most = 0;
  gboolean has_one_color = TRUE;
  for (gsize i = 0, shown = count; i < count; i++)
    {
      const guint8 *pixel = from + i * (channels + 1);
      least = MIN (least, pixel[channels]);
      most = MAX (most, pixel[channels]);
      shown = shown == count && pixel[channels] > 0 ? i : shown;
      has_one_color &=
          pixel[channels] == 0 || memcmp (pixel, from + shown * (channels + 1), channels) == 0;
    }

  gboolean has_gaps = least == 0 && most > 0;
  LbImageInfo info = lb_image_info_like (layer, (int) channels, LB_SAMPLE_UINT8);
  LbImage *flat = lb_image_alloc (&info, (gpointer *) &to, error);
  for (gsize i = 0; flat != NULL && i < count; i++, from += channels + 1, to += channels)
    if (!has_gaps || from[channels] > (has_one_color ? most / 2 : 0))
      {
        gboolean is_black = from[0] == 0 && memcmp (from, from + 1, channels - 1) == 0;
        memcpy (to, has_gaps && has_one_color && is_black ? (const guint8 *) "\xff\xff\xff" : from,
                channels);
      }
  if (has_gaps)
    lb_warn (job, _ ("What is transparent in the mask was taken as background."));
  return flat;
}
