#include "analysis/footprint-list.h"

/* Of one number, seven bits to a byte. */
#define MAX_NUMBER_BYTES 5

GPtrArray *
lb_footprints_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) lb_footprint_unref);
}

static const LbFootprint *
nth (const GPtrArray *self, guint index)
{
  return index < self->len ? self->pdata[index] : NULL;
}

void
lb_footprints_append (GPtrArray *self, LbFootprint *footprint)
{
  if (footprint == NULL)
    return;
  g_assert (self->len == 0 || nth (self, self->len - 1)->label < footprint->label);
  g_ptr_array_add (self, footprint);
}

static int
compare_with_label (gconstpointer label, gconstpointer element)
{
  LbLabel a = *(const LbLabel *) label, b = (*(LbFootprint *const *) element)->label;
  return (a > b) - (a < b);
}

const LbFootprint *
lb_footprints_find (const GPtrArray *self, LbLabel label)
{
  LbFootprint **found = self->len > 0 ? bsearch (&label, self->pdata, self->len, sizeof (gpointer),
                                                 compare_with_label)
                                      : NULL;
  return found ? *found : NULL;
}

GPtrArray *
lb_footprints_merge (const GPtrArray *self, const GPtrArray *more)
{
  GPtrArray *merged = lb_footprints_new ();
  for (guint i = 0, k = 0; i < self->len || k < more->len;)
    {
      const LbFootprint *a = nth (self, i), *b = nth (more, k);
      if (a != NULL && b != NULL && a->label != b->label)
        *(a->label < b->label ? &b : &a) = NULL;
      i += a != NULL;
      k += b != NULL;
      lb_footprints_append (merged, lb_footprint_combine (a, b, LB_FOOTPRINT_EITHER));
    }
  return merged;
}

gsize
lb_footprints_bytes_beyond (const GPtrArray *self, const GPtrArray *other)
{
  gsize bytes = 0;
  for (guint i = 0, k = 0; self != other && i < self->len; i++)
    {
      const LbFootprint *one = self->pdata[i];
      while (k < other->len && nth (other, k) != one && nth (other, k)->label < one->label)
        k++;
      bytes += sizeof (gpointer);
      if (nth (other, k) == one)
        k++;
      else
        bytes += sizeof *one + one->n_runs * sizeof (LbRun);
    }
  return bytes;
}

static int
by_falling_area (gconstpointer first, gconstpointer second)
{
  guint64 a = lb_footprint_get_area (*(LbFootprint *const *) first);
  guint64 b = lb_footprint_get_area (*(LbFootprint *const *) second);
  return (a < b) - (a > b);
}

GPtrArray *
lb_footprints_near (const GPtrArray *self, LbBox box)
{
  GPtrArray *near = g_ptr_array_new ();
  for (guint i = 0; i < self->len; i++)
    if (!lb_box_is_empty (lb_box_intersect (lb_footprint_get_box (self->pdata[i]), box)))
      g_ptr_array_add (near, self->pdata[i]);
  g_ptr_array_sort (near, by_falling_area);
  return near;
}

LbTileMap *
lb_footprints_paint (const GPtrArray *near, LbPortion portion, LbCover cover, GError **error)
{
  LbMemoryMark mark = lb_memory_mark ();
  LbExtent extent = lb_portion_extent (portion);
  g_autoptr (LbTileMap) map = lb_tile_map_new_labels (extent);
  if (near->len == 0)
    return g_steal_pointer (&map);

  g_autofree LbLabel *cells = lb_try_new (LbLabel, lb_extent_count (extent), error);
  if (cells == NULL)
    return NULL;
  for (guint i = 0; i < near->len; i++)
    lb_footprint_paint (near->pdata[i], portion, cover, (LbBox){ 0 }, cells);
  lb_tile_map_write (map, lb_box_whole (extent), cells);
  return lb_memory_check_since (mark, error) ? g_steal_pointer (&map) : NULL;
}

static guint8 *
put_number (guint8 *to, guint32 number)
{
  for (; number >= 128; number >>= 7)
    *to++ = (guint8) (number | 128);
  *to++ = (guint8) number;
  return to;
}

GBytes *
lb_footprints_encode (const GPtrArray *self, GError **error)
{
  gsize most = 0;
  for (guint i = 0; i < self->len; i++)
    most += (gsize) MAX_NUMBER_BYTES * (4 + 3 * (gsize) nth (self, i)->n_runs);
  guint8 *bytes = lb_try_new (guint8, most, error), *to = bytes;
  if (bytes == NULL)
    return NULL;

  for (guint i = 0; i < self->len; i++)
    {
      const LbFootprint *one = self->pdata[i];
      to = put_number (to, one->label);
      to = put_number (to, g_bit_nth_lsf (one->scale, -1));
      to = put_number (to, one->box.x);
      to = put_number (to, one->n_runs);
      for (const LbRun *run = one->runs; run < one->runs + one->n_runs; run++)
        {
          to = put_number (to, run->y - (run > one->runs ? run[-1].y : 0));
          to = put_number (to, run->x - one->box.x);
          to = put_number (to, run->length);
        }
    }
  gsize size = to - bytes;
  return g_bytes_new_take (g_realloc (bytes, size), size);
}

typedef struct
{
  const guint8 *next, *end;
  gboolean is_damaged;
} Decoder;

/* Gives @least where the number is missing or out of range. */
static gint64
take_number (Decoder *self, gint64 least, gint64 most)
{
  gint64 number = 0;
  for (int i = 0; i < MAX_NUMBER_BYTES && self->next < self->end; i++)
    {
      number |= (gint64) (*self->next & 127) << 7 * i;
      if (*self->next++ >= 128)
        continue;
      if (number >= least && number <= most)
        return number;
      break;
    }
  self->is_damaged = TRUE;
  return least;
}

static LbFootprint *
take_footprint (Decoder *self, LbLabel last, LbExtent whole)
{
  g_autoptr (LbRegion) region =
      lb_region_new ((LbLabel) take_number (self, last + 1, LB_LABEL_BACKGROUND - 1));
  int scale = 1 << take_number (self, 0, LB_MAX_LEVEL);
  LbExtent extent = lb_portion_extent ((LbPortion){ lb_box_whole (whole), scale });
  int left = (int) take_number (self, 0, extent.width - 1), y = 0, end = left;
  for (gint64 count = take_number (self, 1, G_MAXINT); count > 0 && !self->is_damaged; count--)
    {
      int step = (int) take_number (self, 0, extent.height - 1 - y);
      int x = left + (int) take_number (self, step > 0 ? 0 : end - left, extent.width - 1 - left);
      y += step;
      end = x + (int) take_number (self, 1, extent.width - x);
      lb_region_add (region, (LbRun){ x, y, 0, end - x });
    }
  return self->is_damaged ? NULL : lb_footprint_new (region, (LbPortion){ .scale = scale });
}

GPtrArray *
lb_footprints_decode (GBytes *bytes, LbExtent whole, GError **error)
{
  LbMemoryMark mark = lb_memory_mark ();
  g_autoptr (GPtrArray) self = lb_footprints_new ();
  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);
  Decoder decoder = { data, size > 0 ? data + size : data };
  while (decoder.next != decoder.end && !decoder.is_damaged)
    lb_footprints_append (
        self, take_footprint (&decoder, self->len ? nth (self, self->len - 1)->label : 0, whole));

  if (decoder.is_damaged)
    lb_fail (error, LB_ERROR_FORMAT, _ ("The slide’s objects are damaged"));
  return !decoder.is_damaged && lb_memory_check_since (mark, error) ? g_steal_pointer (&self)
                                                                    : NULL;
}
