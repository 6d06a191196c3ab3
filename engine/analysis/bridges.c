/* A flood spreads from all parts at once over the lost pixels. Where those of two parts meet that
 * are not joined yet, both ways back are a bridge. */
#include "analysis/bridges.h"

#include "analysis/disjoint-sets.h"

/* A lost pixel. */
typedef struct
{
  int x, y, z;
  guint part; /* whose flood has reached it, from 1; or 0 */
  guint from; /* the pixel before it on that way, from 1; 0 beside the part */
  int ring;   /* 1 on a bridge, one more for each step beside it; or 0 */
} Pixel;

typedef struct
{
  LbBox box;
  int reach;     /* the most axes along which a step moves */
  gint32 *cells; /* a part's number, minus a lost pixel's, or 0 */
  Pixel *pixels; /* from 1 */
  guint n_pixels;
  guint *queue, n_queued;
  guint *parents; /* of the parts, as sets */
} Flood;

static void
clear_flood (Flood *self)
{
  g_free (self->cells);
  g_free (self->pixels);
  g_free (self->queue);
  g_free (self->parents);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Flood, clear_flood)

/* The cells beside @pixel that are not 0. Returns their count. */
static int
list_neighbours (const Flood *self, const Pixel *pixel, gint32 found[27])
{
  int count = 0;
  for (int i = 0; i < 27; i++)
    {
      int dx = i % 3 - 1, dy = i / 3 % 3 - 1, dz = i / 9 - 1;
      int x = pixel->x + dx, y = pixel->y + dy, z = pixel->z + dz;
      if (ABS (dx) + ABS (dy) + ABS (dz) <= self->reach && lb_box_has_pixel (self->box, x, y, z))
        count += (found[count] = self->cells[lb_box_offset (self->box, x, y, z)]) != 0;
    }
  return count;
}

static void
number_cells (Flood *self, GPtrArray *parts, const LbRegion *piece)
{
  for (guint p = 0; p <= parts->len; p++)
    {
      const LbRegion *region = p < parts->len ? parts->pdata[p] : piece;
      self->parents[p] = p;
      for (guint i = 0; i < region->runs->len; i++)
        {
          LbRun run = lb_region_runs (region)[i];
          gint32 *row = self->cells + lb_box_offset (self->box, run.x, run.y, run.z);
          for (int x = 0; x < run.length; x++)
            if (p < parts->len)
              row[x] = (gint32) p + 1;
            else if (row[x] == 0)
              {
                self->pixels[++self->n_pixels] = (Pixel){ run.x + x, run.y, run.z };
                row[x] = -(gint32) self->n_pixels;
              }
        }
    }
}

static void
reach_pixel (Flood *self, guint index, guint part, guint from)
{
  self->pixels[index].part = part;
  self->pixels[index].from = from;
  self->queue[self->n_queued++] = index;
}

static void
mark_way_back (Flood *self, guint index)
{
  for (; index != 0 && self->pixels[index].ring == 0; index = self->pixels[index].from)
    self->pixels[index].ring = 1;
}

static void
spread (Flood *self)
{
  gint32 cells[27];
  for (guint i = 1; i <= self->n_pixels; i++)
    for (int n = list_neighbours (self, &self->pixels[i], cells); n-- > 0;)
      if (cells[n] > 0 && self->pixels[i].part == 0)
        reach_pixel (self, i, cells[n], 0);

  for (guint next = 0; next < self->n_queued; next++)
    {
      guint here = self->queue[next], part = self->pixels[here].part;
      for (int n = list_neighbours (self, &self->pixels[here], cells); n-- > 0;)
        {
          guint there = cells[n] < 0 ? -cells[n] : 0;
          guint other = there != 0 ? self->pixels[there].part : (guint) cells[n];
          if (other == 0)
            reach_pixel (self, there, part, here);
          else if (lb_sets_find_root (self->parents, other)
                   != lb_sets_find_root (self->parents, part))
            {
              self->parents[lb_sets_find_root (self->parents, other)] =
                  lb_sets_find_root (self->parents, part);
              mark_way_back (self, here);
              mark_way_back (self, there);
            }
        }
    }
}

static void
widen (Flood *self, int ring)
{
  gint32 cells[27];
  for (guint i = 1; i <= self->n_pixels; i++)
    for (int n = self->pixels[i].ring == ring ? list_neighbours (self, &self->pixels[i], cells) : 0;
         n-- > 0;)
      if (cells[n] < 0 && self->pixels[-cells[n]].ring == 0)
        self->pixels[-cells[n]].ring = ring + 1;
}

void
lb_rebuild_bridges (const LbRegion *piece, LbFloatBox *kept, LbTouch touch, int width)
{
  g_autoptr (LbRegion) whole = lb_float_box_above (kept, 0, piece->label);
  g_autoptr (GPtrArray) parts = lb_region_split (whole, touch);
  if (parts->len < 2)
    return;

  /* Pages of the lists that are never written cost nothing. */
  g_auto (Flood) self = { kept->box, touch == LB_TOUCH_SIDES ? 1 : 3 };
  self.cells = piece->pixels < G_MAXINT32 ? lb_try_new (gint32, kept->count, NULL) : NULL;
  self.pixels = lb_try_new (Pixel, piece->pixels + 1, NULL);
  self.queue = lb_try_new (guint, piece->pixels, NULL);
  self.parents = lb_try_new (guint, parts->len + 1, NULL);
  if (self.cells == NULL || self.pixels == NULL || self.queue == NULL || self.parents == NULL)
    {
      lb_memory_note_loss ();
      return;
    }

  number_cells (&self, parts, piece);
  spread (&self);
  self.reach = 1;
  for (int ring = 1; ring <= width; ring++)
    widen (&self, ring);
  for (const Pixel *pixel = self.pixels + 1; pixel <= self.pixels + self.n_pixels; pixel++)
    if (pixel->ring > 0)
      kept->values[lb_box_offset (kept->box, pixel->x, pixel->y, pixel->z)] = 1;
}
