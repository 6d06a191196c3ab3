#include "analysis/find/finder.h"

#include "core/json.h"

/* Raise it when the pixel features or the profile change their meaning. */
#define METHOD 1

#define MEMBER(key, member)                                                                        \
  {                                                                                                \
    key, offsetof (LbFinder, member), sizeof (((LbFinder *) 0)->member) / (sizeof (float))         \
  }

static const struct
{
  const char *key;
  gsize offset, count;
} members[] = {
  MEMBER ("channels", channels),       MEMBER ("dimensions", dimensions),
  MEMBER ("sample_type", sample_type), MEMBER ("levels", levels),
  MEMBER ("diameter", diameter),       MEMBER ("classifier", classifier),
  MEMBER ("reference", reference),     MEMBER ("uses_network", uses_network),
  MEMBER ("appearance", appearance),
};

LbFinder *
lb_finder_new (void)
{
  return g_atomic_rc_box_new0 (LbFinder);
}

LbFinder *
lb_finder_ref (LbFinder *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
lb_finder_unref (LbFinder *self)
{
  g_atomic_rc_box_release (self);
}

gboolean
lb_finder_uses_network (const LbFinder *self)
{
  return self->uses_network != 0;
}

double
lb_finder_get_diameter (const LbFinder *self)
{
  return self->diameter;
}

LbFinder *
lb_finder_rescale (const LbFinder *self, double factor)
{
  LbFinder *copy = g_atomic_rc_box_dup (sizeof *self, (gpointer) self);
  copy->diameter = self->diameter > 0 ? fmaxf (self->diameter * (float) factor, 1) : 0;
  return copy;
}

/* Each member is a text of numbers, so that a recipe stays a few lines long. Nine digits give a
 * float back exactly, and zeros at the end are left out. */
JsonObject *
lb_finder_to_json (const LbFinder *self)
{
  JsonObject *object = json_object_new ();
  json_object_set_int_member (object, "method", METHOD);
  for (gsize m = 0; m < G_N_ELEMENTS (members); m++)
    {
      const float *values = G_STRUCT_MEMBER_P (self, members[m].offset);
      gsize count = members[m].count;
      while (count > 1 && values[count - 1] == 0)
        count--;
      g_autoptr (GString) text = g_string_new (NULL);
      char number[G_ASCII_DTOSTR_BUF_SIZE];
      for (gsize i = 0; i < count; i++)
        g_string_append_printf (text, i ? " %s" : "%s",
                                g_ascii_formatd (number, sizeof number, "%.9g", values[i]));
      json_object_set_string_member (object, members[m].key, text->str);
    }
  return object;
}

static gboolean
parse_numbers (const char *text, float *values, gsize count)
{
  if (text == NULL)
    return FALSE;
  for (gsize i = 0; i < count && *text != '\0'; i++)
    {
      char *end;
      double value = g_ascii_strtod (text, &end);
      if (end == text || !(fabs (value) <= 1e38))
        return FALSE;
      values[i] = (float) value, text = end;
    }
  return *text == '\0';
}

static gboolean
is_within (float value, float least, float most)
{
  return value >= least && value <= most;
}

static gboolean
is_sound (const LbFinder *self)
{
  for (int c = 0; c < 3; c++)
    if (!is_within (self->levels.channels[c], 0, self->channels - 1))
      return FALSE;
  return is_within (self->channels, 1, LB_MAX_CHANNELS) && is_within (self->dimensions, 2, 3)
         && (self->diameter == 0 || is_within (self->diameter, 0.5f, 1e9f))
         && is_within (self->reference.n_rejected, 0, LB_MAX_REJECTED);
}

LbFinder *
lb_finder_from_json (JsonObject *object, GError **error)
{
  gint64 method = lb_json_get_integer (object, "method", 1, G_MAXINT, 0);
  if (method > METHOD)
    {
      lb_fail (error, LB_ERROR_FORMAT, _ ("The examples were learnt by a newer Levelbrush"));
      return NULL;
    }
  g_autoptr (LbFinder) self = lb_finder_new ();
  gboolean ok = method == METHOD;
  for (gsize m = 0; ok && m < G_N_ELEMENTS (members); m++)
    ok = parse_numbers (lb_json_get_string (object, members[m].key),
                        G_STRUCT_MEMBER_P (self, members[m].offset), members[m].count);
  if (ok && is_sound (self))
    return g_steal_pointer (&self);
  lb_fail (error, LB_ERROR_FORMAT, _ ("What was learnt from the examples is damaged"));
  return NULL;
}

const LbRankers *
lb_search_rankers (const LbSearch *search)
{
  return search->rankers ? search->rankers : &lb_fitted_rankers;
}

gboolean
lb_search_check (const LbSearch *search, GError **error)
{
  const LbTileMap *maps[] = { search->labels, search->rejected, search->excluded };
  for (gsize m = 0; m < G_N_ELEMENTS (maps); m++)
    if (maps[m] != NULL && !lb_extent_equal (maps[m]->extent, search->image->info.extent))
      {
        g_autofree char *own = lb_extent_to_string (maps[m]->extent);
        g_autofree char *other = lb_extent_to_string (search->image->info.extent);
        return lb_fail (error, LB_ERROR_INVALID, _ ("The examples are %s, but the image is %s"),
                        own, other);
      }
  return TRUE;
}

guint8 *
lb_search_mark_taken (const LbSearch *search, GError **error)
{
  LbExtent extent = search->image->info.extent;
  guint8 *taken = lb_try_new (guint8, lb_extent_count (extent), error);
  const LbTileMap *maps[] = { search->labels, search->rejected, search->excluded };
  for (gsize m = 0; taken != NULL && m < G_N_ELEMENTS (maps); m++)
    for (int t = 0; maps[m] != NULL && t < maps[m]->n_tiles; t++)
      {
        LbBox box = lb_tile_map_tile_box (maps[m], t);
        for (int y = box.y; y < box.y + box.height; y++)
          for (int x = box.x; x < box.x + box.width; x++)
            if (lb_tile_map_get (maps[m], x, y, box.z).label != 0)
              taken[lb_box_offset (lb_box_whole (extent), x, y, box.z)] = TRUE;
      }
  return taken;
}

guint8 *
lb_taken_on_grid (const guint8 *taken, const LbScaleSpace *space, GError **error)
{
  LbExtent grid = space->extent, image = space->image_extent;
  guint8 *plane = lb_try_new (guint8, space->count, error), *at = plane;
  for (int z = 0; plane != NULL && z < grid.depth; z++)
    for (int y = 0; y < grid.height; y++)
      for (int x = 0; x < grid.width; x++)
        *at++ =
            taken[lb_box_offset (lb_box_whole (image), (int) ((x + 0.5) * image.width / grid.width),
                                 (int) ((y + 0.5) * image.height / grid.height),
                                 (int) ((z + 0.5) * image.depth / grid.depth))];
  return plane;
}
