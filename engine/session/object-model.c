#include "session/object-model.h"

#include "analysis/footprint.h"
#include "analysis/pixel-counts.h"

struct _LbObjectModel
{
  GListStore *objects;
  GPtrArray *rows; /* the same, borrowed, since the store is slow to walk through */
  LbPixelCounts *counts, *lent_counts;
  LbObjectWriter write;
  gpointer data;
  guint n_updates;
};

LbObjectModel *
lb_object_model_new (LbObjectWriter write, gpointer data)
{
  LbObjectModel *self = g_new (LbObjectModel, 1);
  *self = (LbObjectModel){ g_list_store_new (LB_TYPE_OBJECT),
                           g_ptr_array_new (),
                           lb_pixel_counts_new (),
                           lb_pixel_counts_new (),
                           write,
                           data };
  return self;
}

GListModel *
lb_object_model_get_rows (LbObjectModel *self)
{
  return G_LIST_MODEL (self->objects);
}

static guint
count_objects (LbObjectModel *self)
{
  return self->rows->len;
}

/* Borrowed from the list. */
static LbObject *
object_at (LbObjectModel *self, guint position)
{
  return self->rows->pdata[position];
}

LbObject *
lb_object_model_find (LbObjectModel *self, LbLabel label)
{
  guint low = 0, high = count_objects (self);
  while (low < high)
    {
      guint middle = low + (high - low) / 2;
      LbObject *object = object_at (self, middle);
      if (lb_object_get_label (object) == label)
        return object;
      if (lb_object_get_label (object) < label)
        low = middle + 1;
      else
        high = middle;
    }
  return NULL;
}

static gboolean
matches (LbObjectModel *self, guint position, GArray *infos, guint index)
{
  return lb_object_get_label (object_at (self, position))
         == g_array_index (infos, LbObjectInfo, index).label;
}

/* One splice of what lies between the ends that agree, so that a list view keeps its place. */
static gboolean
sync_rows (LbObjectModel *self, GArray *infos)
{
  guint first = 0, old_end = count_objects (self), new_end = infos->len;
  while (first < MIN (old_end, new_end) && matches (self, first, infos, first))
    first++;
  while (first < MIN (old_end, new_end) && matches (self, old_end - 1, infos, new_end - 1))
    old_end--, new_end--;
  if (first == old_end && first == new_end)
    return FALSE;

  g_autoptr (GPtrArray) rows = g_ptr_array_new_with_free_func (g_object_unref);
  for (guint i = first; i < old_end; i++)
    lb_object_set_writer (object_at (self, i), NULL, NULL);
  for (guint i = first; i < new_end; i++)
    {
      const LbObjectInfo *info = &g_array_index (infos, LbObjectInfo, i);
      LbObject *object = lb_object_model_find (self, info->label);
      object = object ? g_object_ref (object) : lb_object_new (info);
      lb_object_set_writer (object, self->write, self->data);
      g_ptr_array_add (rows, object);
    }

  GPtrArray *all = g_ptr_array_sized_new (infos->len);
  for (guint i = 0; i < infos->len; i++)
    g_ptr_array_add (all, i < first     ? object_at (self, i)
                          : i < new_end ? rows->pdata[i - first]
                                        : object_at (self, i - new_end + old_end));
  g_ptr_array_unref (self->rows);
  self->rows = all;
  g_list_store_splice (self->objects, first, old_end - first, rows->pdata, rows->len);
  return TRUE;
}

/* In the whole image's pixels. @next goes through a slide's footprints, in step with the objects.
 */
static guint64
count_pixels (LbObjectModel *self, const LbSegmentation *held, LbLabel label, guint *next)
{
  guint64 cell = MAX ((guint64) held->portion.scale * held->portion.scale, 1);
  LbFootprint *const *all = held->footprints ? (LbFootprint **) held->footprints->pdata : NULL;
  while (all != NULL && *next < held->footprints->len && all[*next]->label < label)
    ++*next;
  guint64 present = cell * lb_pixel_counts_get (self->counts, label);
  if (all == NULL || *next == held->footprints->len || all[*next]->label != label)
    return present;

  guint64 stored = lb_footprint_get_area (all[*next]);
  guint64 lent = cell * lb_pixel_counts_get (self->lent_counts, label);
  return present == lent ? stored : stored - MIN (lent, stored) + present;
}

gboolean
lb_object_model_update (LbObjectModel *self, LbSegmentation *segmentation, int time_point)
{
  g_autoptr (LbSegmentation) held = lb_segmentation_ref (segmentation);
  guint update = ++self->n_updates;
  lb_pixel_counts_set_slices (
      self->counts, held->extent.depth > 1 ? lb_segmentation_geometry (held).uneven : NULL);
  lb_pixel_counts_update (self->counts, lb_segmentation_labels_at (held, time_point));
  lb_pixel_counts_update (self->lent_counts, held->lent);
  gboolean has_changed = sync_rows (self, held->objects);

  /* A handler that changes the document has updated everything by the time that it returns. */
  for (guint i = 0, next = 0; i < held->objects->len && self->n_updates == update; i++)
    {
      const LbObjectInfo *info = &g_array_index (held->objects, LbObjectInfo, i);
      guint64 pixels = count_pixels (self, held, info->label, &next);
      double size = held->footprints ? (double) pixels
                                     : pow (MAX (held->portion.scale, 1), 2)
                                           * lb_pixel_counts_get_size (self->counts, info->label);
      has_changed |= lb_object_update (object_at (self, i), info, pixels, size);
    }
  return has_changed;
}

void
lb_object_model_free (LbObjectModel *self)
{
  for (guint i = 0; i < count_objects (self); i++)
    lb_object_set_writer (object_at (self, i), NULL, NULL);
  g_object_unref (self->objects);
  g_ptr_array_unref (self->rows);
  lb_pixel_counts_free (self->counts);
  lb_pixel_counts_free (self->lent_counts);
  g_free (self);
}
