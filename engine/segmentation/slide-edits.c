/* Label edits on a slide: each group of neighbours is edited as a small image at its own scale. */
#include "segmentation/slide-edits.h"

#include "segmentation/slide.h"

/* Objects whose corners lie in one square of this many of their pixels are a group. */
#define GROUP_SIDE 1024

static int
by_group (gconstpointer first, gconstpointer second)
{
  const LbFootprint *a = *(LbFootprint *const *) first, *b = *(LbFootprint *const *) second;
  int rows = a->box.y / GROUP_SIDE - b->box.y / GROUP_SIDE;
  return a->scale != b->scale ? a->scale - b->scale
         : rows != 0          ? rows
                              : a->box.x / GROUP_SIDE - b->box.x / GROUP_SIDE;
}

/* @members and their neighbours, which are locked, with no pixels. Its list ends with the slide's
 * last object, so that new ones get free numbers. */
static LbSegmentation *
isolate (const LbSegmentation *self, const GPtrArray *all, const GPtrArray *members, int margin,
         GError **error)
{
  int scale = ((LbFootprint *) members->pdata[0])->scale;
  LbBox box = { 0 };
  for (guint i = 0; i < members->len; i++)
    box = lb_box_union (box, lb_footprint_get_box (members->pdata[i]));
  int reach = (int) MIN ((gint64) margin * scale, LB_MAX_SIDE);
  LbPortion portion =
      lb_portion_around (lb_box_grow (box, reach, self->whole.extent), scale, self->whole.extent);
  if (lb_extent_count (lb_portion_extent (portion)) > LB_LARGE_PIXELS)
    {
      lb_fail (error, LB_ERROR_TOO_LARGE, _ ("An object is too large or too scattered for this"));
      return NULL;
    }

  g_autoptr (GPtrArray) near = lb_footprints_new ();
  for (guint i = 0; i < all->len; i++)
    if (all->pdata[i] != NULL && lb_footprint_meets (all->pdata[i], portion.box))
      lb_footprints_append (near, lb_footprint_ref (all->pdata[i]));

  LbImageInfo info = lb_portion_describe (portion, &self->whole);
  g_autoptr (LbSegmentation) part = lb_segmentation_new_sized (&info);
  part->portion = portion;
  part->whole = self->whole;
  part->whole.geometry = lb_segmentation_whole_geometry (self);
  if (!lb_segmentation_set_footprints (part, near, error))
    return NULL;

  lb_object_list_edit (part->objects, lb_object_list_next_label (self->objects) - 1);
  for (guint i = 0; i < part->objects->len; i++)
    g_array_index (part->objects, LbObjectInfo, i).locked = TRUE;
  for (guint i = 0; i < members->len; i++)
    {
      LbLabel label = ((LbFootprint *) members->pdata[i])->label;
      lb_object_info_assign (lb_object_list_edit (part->objects, label),
                             lb_object_list_find (self->objects, label));
    }
  return g_steal_pointer (&part);
}

/* @all has a place for each listed object, and grows with the list. */
static gboolean
take_back (LbSegmentation *self, GPtrArray *all, const LbSegmentation *part, GError **error)
{
  g_autoptr (GPtrArray) edited = lb_segmentation_gather (part, error);
  for (guint i = 0; edited != NULL && i < part->objects->len; i++)
    {
      const LbObjectInfo *object = &g_array_index (part->objects, LbObjectInfo, i);
      if (object->locked)
        continue;
      LbObjectInfo *own = lb_object_list_edit (self->objects, object->label);
      lb_object_info_assign (own, object);
      g_ptr_array_set_size (all, (int) self->objects->len);

      gpointer *place = &all->pdata[own - &g_array_index (self->objects, LbObjectInfo, 0)];
      const LbFootprint *now = lb_footprints_find (edited, object->label);
      g_autoptr (LbFootprint) before = *place;
      *place = now ? lb_footprint_ref (now) : NULL;
    }
  return edited != NULL;
}

static void
release (gpointer footprint)
{
  g_autoptr (LbFootprint) held = footprint;
}

gboolean
lb_segmentation_edit_footprints (LbSegmentation *self, LbEdit edit, LbLabel label, double amount,
                                 GError **error)
{
  g_autoptr (GPtrArray) before = lb_segmentation_gather (self, error);
  if (before == NULL)
    return FALSE;

  g_autoptr (GPtrArray) all = g_ptr_array_new_with_free_func (release);
  g_autoptr (GPtrArray) chosen = g_ptr_array_new ();
  for (guint i = 0; i < self->objects->len; i++)
    {
      const LbObjectInfo *object = &g_array_index (self->objects, LbObjectInfo, i);
      const LbFootprint *one = lb_footprints_find (before, object->label);
      g_ptr_array_add (all, one ? lb_footprint_ref (one) : NULL);
      if (one != NULL && !object->locked && (label == 0 || label == object->label))
        g_ptr_array_add (chosen, (gpointer) one);
    }
  g_ptr_array_sort (chosen, by_group);

  gboolean has_changed = FALSE;
  int margin = edit == LB_EDIT_DROP_SPECKS ? 2 : (int) MIN (3 * amount + 2, LB_MAX_SIDE);
  for (guint first = 0, end = 0; first < chosen->len; first = end)
    {
      g_autoptr (GPtrArray) members = g_ptr_array_new ();
      for (; end < chosen->len && by_group (&chosen->pdata[first], &chosen->pdata[end]) == 0; end++)
        g_ptr_array_add (members, chosen->pdata[end]);
      g_autoptr (LbSegmentation) part = isolate (self, all, members, margin, error);
      if (part == NULL)
        return FALSE;

      /* To the edit it is an ordinary image. That it may find nothing to change there is no
       * failure. */
      g_autoptr (GError) failure = NULL;
      GPtrArray *footprints = g_steal_pointer (&part->footprints);
      gboolean is_edited = lb_segmentation_edit_labels (part, edit, 0, amount, &failure);
      part->footprints = footprints;
      if (!is_edited && !g_error_matches (failure, LB_ERROR, LB_ERROR_INVALID))
        return lb_fail (error, LB_ERROR_TOO_LARGE, "%s", failure->message);
      if (is_edited && !take_back (self, all, part, error))
        return FALSE;
      has_changed |= is_edited;
    }
  if (!has_changed)
    return lb_fail (error, LB_ERROR_INVALID, _ ("There was nothing to change"));

  g_autoptr (GPtrArray) after = lb_footprints_new ();
  for (guint i = 0; i < all->len; i++)
    lb_footprints_append (after, g_steal_pointer (&all->pdata[i]));
  return lb_segmentation_set_footprints (self, after, error);
}
