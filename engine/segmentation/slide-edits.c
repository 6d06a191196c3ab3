/* Label edits on a slide: each group of neighbours is edited as a small image at its own scale. */
#include "segmentation/slide-edits.h"

#include "core/labels.h"
#include "segmentation/slide.h"

/* Objects whose corners lie in one square of this many of their pixels are a group. */
#define GROUP_SIDE 1024
/* Of the squares by which a group finds its neighbours, in full-size pixels. */
#define SQUARE_SIDE 2048

typedef struct
{
  LbSegmentation *segmentation;
  LbEdit edit;
  double amount;
  GPtrArray *all;     /* a footprint or NULL for each listed object; it grows with the list */
  GPtrArray *squares; /* row by row, a GArray of the places in that which reach there */
  gboolean has_changed;
} Editor;

static void
clear_editor (Editor *self)
{
  g_ptr_array_unref (self->all);
  g_ptr_array_unref (self->squares);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Editor, clear_editor)

static LbBox
find_squares (LbBox box)
{
  int x = box.x / SQUARE_SIDE, y = box.y / SQUARE_SIDE;
  return (LbBox){ x,
                  y,
                  0,
                  LB_CEIL_DIV (box.x + box.width, SQUARE_SIDE) - x,
                  LB_CEIL_DIV (box.y + box.height, SQUARE_SIDE) - y,
                  1 };
}

/* The @n-th of @squares, in reading order. */
static GArray *
get_square (const Editor *self, LbBox squares, int n)
{
  int across = LB_CEIL_DIV (self->segmentation->whole.extent.width, SQUARE_SIDE);
  guint index = (squares.y + n / squares.width) * across + squares.x + n % squares.width;
  while (self->squares->len <= index)
    g_ptr_array_add (self->squares, g_array_new (FALSE, FALSE, sizeof (guint)));
  return self->squares->pdata[index];
}

/* @one may be NULL. A square may list a place twice, or one that has left it. */
static void
put (Editor *self, guint place, const LbFootprint *one)
{
  g_ptr_array_set_size (self->all, (int) MAX (self->all->len, place + 1));
  g_autoptr (LbFootprint) before = self->all->pdata[place];
  self->all->pdata[place] = one ? lb_footprint_ref (one) : NULL;

  LbBox whole = lb_box_whole (self->segmentation->whole.extent);
  LbBox squares =
      one ? find_squares (lb_box_intersect (lb_footprint_get_box (one), whole)) : (LbBox){ 0 };
  for (int n = 0; n < squares.width * squares.height; n++)
    g_array_append_val (get_square (self, squares, n), place);
}

/* Whether one lies in the other, or on its rim. Two alike that overlap a little are neighbours. */
static gboolean
are_nested (const LbFootprint *a, const LbFootprint *b)
{
  if (lb_box_is_empty (lb_box_intersect (lb_footprint_get_box (a), lb_footprint_get_box (b))))
    return FALSE;
  g_autoptr (LbFootprint) shared = lb_footprint_combine (a, b, LB_FOOTPRINT_BOTH);
  guint64 smaller = MIN (lb_footprint_get_area (a), lb_footprint_get_area (b));
  return shared != NULL
         && (2 * lb_footprint_get_area (shared) >= smaller
             || lb_footprint_size_ratio (a, (double) lb_footprint_get_area (b)) > LB_NESTING_RATIO);
}

static gboolean
is_nested_with_any (const LbFootprint *one, const GPtrArray *others)
{
  for (guint i = 0; i < others->len; i++)
    if (others->pdata[i] != one && are_nested (one, others->pdata[i]))
      return TRUE;
  return FALSE;
}

/* What meets @box, but for objects nested with @members: a map has one label to a pixel, so they
 * would be holes in them, or walls round them. */
static GPtrArray *
list_near (const Editor *self, LbBox box, const GPtrArray *members)
{
  g_autoptr (GPtrArray) met = g_ptr_array_new ();
  LbBox squares = find_squares (box);
  for (int n = 0; n < squares.width * squares.height; n++)
    {
      const GArray *places = get_square (self, squares, n);
      for (guint i = 0; i < places->len; i++)
        {
          LbFootprint *one = self->all->pdata[g_array_index (places, guint, i)];
          if (one != NULL && lb_footprint_meets (one, box))
            g_ptr_array_add (met, one);
        }
    }
  g_ptr_array_sort (met, lb_compare_label_pointers);

  GPtrArray *near = lb_footprints_new ();
  for (guint i = 0; i < met->len; i++)
    if ((i == 0 || met->pdata[i] != met->pdata[i - 1])
        && !is_nested_with_any (met->pdata[i], members))
      lb_footprints_append (near, lb_footprint_ref (met->pdata[i]));
  return near;
}

static int
by_group (gconstpointer first, gconstpointer second)
{
  const LbFootprint *a = *(LbFootprint *const *) first, *b = *(LbFootprint *const *) second;
  int rows = a->box.y / GROUP_SIDE - b->box.y / GROUP_SIDE;
  return a->scale != b->scale ? a->scale - b->scale
         : rows != 0          ? rows
                              : a->box.x / GROUP_SIDE - b->box.x / GROUP_SIDE;
}

static int
by_group_and_size (gconstpointer first, gconstpointer second)
{
  const LbFootprint *a = *(LbFootprint *const *) first, *b = *(LbFootprint *const *) second;
  int order = by_group (first, second);
  return order != 0 ? order : (a->pixels > b->pixels) - (a->pixels < b->pixels);
}

/* @members and their neighbours, which are locked, with no pixels. Its list ends with the slide's
 * last object, so that new ones get free numbers. */
static LbSegmentation *
isolate (const Editor *editor, const GPtrArray *members, GError **error)
{
  const LbSegmentation *self = editor->segmentation;
  int margin =
      editor->edit == LB_EDIT_DROP_SPECKS ? 2 : (int) MIN (3 * editor->amount + 2, LB_MAX_SIDE);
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

  g_autoptr (GPtrArray) near = list_near (editor, portion.box, members);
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

static gboolean
take_back (Editor *self, const LbSegmentation *part, GError **error)
{
  GArray *objects = self->segmentation->objects;
  g_autoptr (GPtrArray) edited = lb_segmentation_gather (part, error);
  for (guint i = 0; edited != NULL && i < part->objects->len; i++)
    {
      const LbObjectInfo *object = &g_array_index (part->objects, LbObjectInfo, i);
      if (object->locked)
        continue;
      LbObjectInfo *own = lb_object_list_edit (objects, object->label);
      lb_object_info_assign (own, object);
      put (self, own - &g_array_index (objects, LbObjectInfo, 0),
           lb_footprints_find (edited, object->label));
    }
  return edited != NULL;
}

static gboolean
edit_together (Editor *self, const GPtrArray *members, GError **error)
{
  g_autoptr (LbSegmentation) part = isolate (self, members, error);
  if (part == NULL)
    return FALSE;

  /* To the edit it is an ordinary image. That it may find nothing to change there is no failure. */
  g_autoptr (GError) failure = NULL;
  GPtrArray *footprints = g_steal_pointer (&part->footprints);
  gboolean is_edited = lb_segmentation_edit_labels (part, self->edit, 0, self->amount, &failure);
  part->footprints = footprints;
  if (!is_edited && !g_error_matches (failure, LB_ERROR, LB_ERROR_INVALID))
    return lb_fail (error, LB_ERROR_TOO_LARGE, "%s", failure->message);
  self->has_changed |= is_edited;
  return !is_edited || take_back (self, part, error);
}

/* In rounds, from the inside out. @group is by rising size, and is used up. */
static gboolean
edit_group (Editor *self, GPtrArray *group, LbJob *job, GError **error)
{
  while (group->len > 0)
    {
      g_autoptr (GPtrArray) members = g_ptr_array_new ();
      int n_outer = 0;
      for (guint i = 0; i < group->len; i++)
        if (is_nested_with_any (group->pdata[i], members))
          group->pdata[n_outer++] = group->pdata[i];
        else
          g_ptr_array_add (members, group->pdata[i]);
      g_ptr_array_set_size (group, n_outer);
      if (!lb_job_check (job, error) || !edit_together (self, members, error))
        return FALSE;
    }
  return TRUE;
}

static void
release (gpointer footprint)
{
  g_autoptr (LbFootprint) held = footprint;
}

gboolean
lb_segmentation_edit_footprints (LbSegmentation *self, LbEdit edit, LbLabel label, double amount,
                                 LbJob *job, GError **error)
{
  g_autoptr (GPtrArray) before = lb_segmentation_gather (self, error);
  if (before == NULL)
    return FALSE;

  g_auto (Editor) editor = { self, edit, amount, g_ptr_array_new_with_free_func (release),
                             g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref) };
  g_autoptr (GPtrArray) chosen = g_ptr_array_new ();
  for (guint i = 0; i < self->objects->len; i++)
    {
      const LbObjectInfo *object = &g_array_index (self->objects, LbObjectInfo, i);
      const LbFootprint *one = lb_footprints_find (before, object->label);
      put (&editor, i, one);
      if (one != NULL && !object->locked && (label == 0 || label == object->label))
        g_ptr_array_add (chosen, (gpointer) one);
    }
  g_ptr_array_sort (chosen, by_group_and_size);

  for (guint first = 0, end = 0; first < chosen->len; first = end)
    {
      g_autoptr (GPtrArray) group = g_ptr_array_new ();
      for (; end < chosen->len && by_group (&chosen->pdata[first], &chosen->pdata[end]) == 0; end++)
        g_ptr_array_add (group, chosen->pdata[end]);
      if (!edit_group (&editor, group, job, error))
        return FALSE;
      lb_job_set_progress (job, (double) end / chosen->len);
    }
  if (!editor.has_changed)
    return lb_fail (error, LB_ERROR_INVALID, _ ("There was nothing to change"));

  g_autoptr (GPtrArray) after = lb_footprints_new ();
  for (guint i = 0; i < editor.all->len; i++)
    lb_footprints_append (after, g_steal_pointer (&editor.all->pdata[i]));
  return lb_segmentation_set_footprints (self, after, error);
}
