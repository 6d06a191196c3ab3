#include "core/object-list.h"

static void
set_text (char **field, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text ? text : "", -1);
  g_clear_pointer (field, g_ref_string_release);
  *field = *valid != '\0' ? g_ref_string_new (valid) : NULL;
}

void
lb_object_info_set_name (LbObjectInfo *self, const char *name)
{
  set_text (&self->name, name);
}

void
lb_object_info_set_class (LbObjectInfo *self, const char *class_name)
{
  set_text (&self->class_name, class_name);
}

void
lb_object_info_assign (LbObjectInfo *self, const LbObjectInfo *other)
{
  set_text (&self->name, other->name);
  set_text (&self->class_name, other->class_name);
  *self = (LbObjectInfo){ other->label,  self->name,    self->class_name, other->color,
                          other->hidden, other->locked, other->parent,    other->end };
}

static void
clear_info (gpointer data)
{
  LbObjectInfo *info = data;
  g_clear_pointer (&info->name, g_ref_string_release);
  g_clear_pointer (&info->class_name, g_ref_string_release);
}

GArray *
lb_object_list_new (void)
{
  GArray *self = g_array_new (FALSE, FALSE, sizeof (LbObjectInfo));
  g_array_set_clear_func (self, clear_info);
  return self;
}

GArray *
lb_object_list_copy (const GArray *self)
{
  GArray *copy = g_array_append_vals (lb_object_list_new (), self->data, self->len);
  for (guint i = 0; i < copy->len; i++)
    {
      const LbObjectInfo *info = &g_array_index (copy, LbObjectInfo, i);
      if (info->name != NULL)
        g_ref_string_acquire (info->name);
      if (info->class_name != NULL)
        g_ref_string_acquire (info->class_name);
    }
  return copy;
}

/* The index of the first entry whose label is not below @label. */
static guint
find_place (const GArray *self, LbLabel label)
{
  guint low = 0, high = self->len;
  while (low < high)
    {
      guint middle = low + (high - low) / 2;
      if (g_array_index (self, LbObjectInfo, middle).label < label)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

const LbObjectInfo *
lb_object_list_find (const GArray *self, LbLabel label)
{
  guint place = self ? find_place (self, label) : 0;
  if (self == NULL || place == self->len)
    return NULL;
  const LbObjectInfo *info = &g_array_index (self, LbObjectInfo, place);
  return info->label == label ? info : NULL;
}

LbObjectInfo *
lb_object_list_edit (GArray *self, LbLabel label)
{
  g_assert (label != 0 && label != LB_LABEL_BACKGROUND);

  guint place = find_place (self, label);
  LbObjectInfo info = { label, .color = lb_palette_color (label) };
  if (lb_object_list_find (self, label) == NULL)
    g_array_insert_val (self, place, info);
  return &g_array_index (self, LbObjectInfo, place);
}

LbObjectInfo *
lb_object_list_add_like (GArray *self, LbLabel label, LbLabel model)
{
  LbObjectInfo *object = lb_object_list_edit (self, label);
  const LbObjectInfo *like = lb_object_list_find (self, model);
  if (like != NULL && like->class_name != NULL)
    {
      lb_object_info_set_class (object, like->class_name);
      object->color = like->color;
    }
  return object;
}

void
lb_object_list_remove (GArray *self, LbLabel label)
{
  if (lb_object_list_find (self, label) != NULL)
    g_array_remove_index (self, find_place (self, label));
}

void
lb_object_list_remove_all (GArray *self, const GArray *labels)
{
  g_autofree guint8 *goes = g_malloc0 (self->len);
  for (guint i = 0; i < labels->len; i++)
    if (lb_object_list_find (self, g_array_index (labels, LbLabel, i)) != NULL)
      goes[find_place (self, g_array_index (labels, LbLabel, i))] = TRUE;

  /* Those that go gather at the end, where the array clears them. */
  LbObjectInfo *all = (gpointer) self->data;
  guint n_kept = 0;
  for (guint i = 0; i < self->len; i++)
    if (!goes[i])
      {
        LbObjectInfo kept = all[i];
        all[i] = all[n_kept];
        all[n_kept++] = kept;
      }
  g_array_set_size (self, n_kept);
}

LbLabel
lb_object_list_parent (const GArray *self, LbLabel label)
{
  const LbObjectInfo *object = lb_object_list_find (self, label);
  return object && lb_object_list_find (self, object->parent) ? object->parent : 0;
}

LbLabel
lb_object_list_next_label (const GArray *self)
{
  LbLabel last = self->len > 0 ? g_array_index (self, LbObjectInfo, self->len - 1).label : 0;
  if (last < LB_LABEL_BACKGROUND - 1)
    return last + 1;

  LbLabel unused = 1;
  while (lb_object_list_find (self, unused) != NULL)
    unused++;
  return unused;
}
