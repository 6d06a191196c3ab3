#include "document/work.h"

#include "document/maps.h"

static void
clear_record (gpointer record)
{
  g_clear_pointer (&((LbRecord *) record)->name, g_ref_string_release);
}

void
lb_record_set_name (LbRecord *self, const char *name)
{
  g_autofree char *valid = g_utf8_make_valid (name ? name : "", -1);
  clear_record (self);
  self->name = *valid != '\0' ? g_ref_string_new (valid) : NULL;
}

static GArray *
new_records (void)
{
  GArray *records = g_array_new (FALSE, FALSE, sizeof (LbRecord));
  g_array_set_clear_func (records, clear_record);
  return records;
}

static void
append_record (GArray *records, const LbRecord *record)
{
  if (record->name != NULL)
    g_ref_string_acquire (record->name);
  g_array_append_vals (records, record, 1);
}

static void
copy_records (const LbWork *from, LbWork *to)
{
  for (guint i = 0; i < from->objects->len; i++)
    append_record (to->objects, &g_array_index (from->objects, LbRecord, i));
}

LbWork *
lb_work_new (LbExtent extent, int n_sheets)
{
  g_autoptr (LbSheet) blank = lb_sheet_new (extent);
  LbWork *self = g_atomic_rc_box_new (LbWork);
  *self = (LbWork){ extent, n_sheets, g_new (LbSheet *, n_sheets), new_records () };
  self->filters = g_ptr_array_new_with_free_func (g_object_unref);
  for (int i = 0; i < n_sheets; i++)
    self->sheets[i] = lb_sheet_ref (blank);
  return self;
}

LbWork *
lb_work_copy (const LbWork *self)
{
  LbWork *copy = g_atomic_rc_box_dup (sizeof *self, (gpointer) self);
  copy->sheets = g_new (LbSheet *, self->n_sheets);
  for (int i = 0; i < self->n_sheets; i++)
    copy->sheets[i] = lb_sheet_ref (self->sheets[i]);
  copy->objects = new_records ();
  copy_records (self, copy);
  g_ptr_array_ref (copy->filters);
  if (copy->filtered != NULL)
    lb_image_ref (copy->filtered);
  return copy;
}

LbWork *
lb_work_ref (LbWork *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_work (gpointer data)
{
  LbWork *self = data;
  for (int i = 0; i < self->n_sheets; i++)
    lb_sheet_unref (self->sheets[i]);
  g_free (self->sheets);
  g_array_unref (self->objects);
  g_ptr_array_unref (self->filters);
  g_clear_pointer (&self->filtered, lb_image_unref);
}

void
lb_work_unref (LbWork *self)
{
  g_atomic_rc_box_release_full (self, clear_work);
}

LbSheet *
lb_work_edit_sheet (LbWork *self, int index)
{
  g_autoptr (LbSheet) old = self->sheets[index];
  return self->sheets[index] = lb_sheet_copy (old);
}

static gpointer
ref_filter (gconstpointer filter, gpointer data)
{
  return g_object_ref ((gpointer) filter);
}

void
lb_work_set_filtered (LbWork *self, LbImage *image, LbOperation *filter)
{
  g_autoptr (GPtrArray) before = self->filters;
  g_clear_pointer (&self->filtered, lb_image_unref);
  self->filters = g_ptr_array_new_with_free_func (g_object_unref);
  if (image == NULL)
    return;

  self->filtered = lb_image_ref (image);
  g_ptr_array_extend (self->filters, before, ref_filter, NULL);
  g_ptr_array_add (self->filters, g_object_ref (filter));
}

LbWork *
lb_work_with_series (const LbWork *self, gboolean is_series)
{
  int count = self->extent.depth * self->n_sheets;
  LbExtent extent = { self->extent.width, self->extent.height, is_series ? 1 : count };
  LbWork *turned = lb_work_new (extent, is_series ? count : 1);
  turned->is_series = is_series;
  turned->filtered = self->filtered ? lb_image_ref (self->filtered) : NULL;
  g_ptr_array_extend (turned->filters, self->filters, ref_filter, NULL);
  memcpy (turned->spacing, self->spacing, sizeof self->spacing);
  memcpy (turned->unit, self->unit, sizeof self->unit);
  copy_records (self, turned);

  /* The labels are all that can be trusted afterwards: no model made them in this shape. */
  for (int t = 0; t < turned->n_sheets; t++)
    {
      LbSheet *sheet = lb_work_edit_sheet (turned, t);
      g_autoptr (LbTileMap) strokes = lb_tile_map_new_labels (extent);
      g_autoptr (LbTileMap) labels = lb_tile_map_new_labels (extent);
      for (int z = 0; z < extent.depth; z++)
        {
          const LbSheet *from = self->sheets[self->is_series ? t + z : 0];
          int from_z = self->is_series ? 0 : t + z;
          lb_map_share_slices (strokes, z, from->maps[LB_MAP_STROKES], from_z, 1);
          lb_map_share_slices (labels, z, from->maps[LB_MAP_LABELS], from_z, 1);
        }
      lb_sheet_adopt (sheet, labels);
      lb_sheet_set (sheet, LB_MAP_STROKES, strokes);
      lb_sheet_set (sheet, LB_MAP_ANSWERED, strokes);
      lb_sheet_set (sheet, LB_MAP_BASE_ANSWERED, strokes);
    }
  return turned;
}

LbGeometry
lb_work_geometry (const LbWork *self, const LbGeometry *source)
{
  LbGeometry geometry = *source;
  if (self->spacing[0] > 0)
    {
      memcpy (geometry.spacing, self->spacing, sizeof self->spacing);
      memcpy (geometry.unit, self->unit, sizeof self->unit);
    }
  return geometry;
}

void
lb_work_override_spacing (LbWork *self, const LbGeometry *source, const double spacing[3],
                          const char *unit)
{
  if (spacing[0] == 0 && unit == NULL)
    return;

  LbGeometry before = lb_work_geometry (self, source);
  for (int axis = 0; axis < 3; axis++)
    self->spacing[axis] = spacing[axis] > 0 ? spacing[axis] : before.spacing[axis];
  g_strlcpy (self->unit, unit ? unit : before.unit, sizeof self->unit);
}

LbImage *
lb_work_view (const LbWork *self, LbImage *image)
{
  LbImageInfo info = image->info;
  info.extent = self->extent;
  info.frames = self->n_sheets;
  info.geometry = lb_work_geometry (self, &image->info.geometry);
  return lb_image_wrap (&info, image->bytes);
}

static gsize
sheet_bytes_beyond (const LbSheet *self, const LbSheet *other)
{
  gsize bytes = 0;
  for (LbMap map = 0; self != other && map < LB_N_MAPS; map++)
    {
      gboolean is_shared = FALSE;
      for (LbMap twin = 0; twin < LB_N_MAPS; twin++)
        is_shared |= (twin < map && self->maps[twin] == self->maps[map])
                     || (other != NULL && other->maps[twin] == self->maps[map]);
      if (!is_shared)
        bytes += lb_map_bytes_beyond (self->maps[map], other ? other->maps[map] : NULL);
    }
  return bytes;
}

gsize
lb_work_bytes_beyond (const LbWork *self, const LbWork *other)
{
  gsize bytes =
      sizeof *self + self->n_sheets * sizeof (LbSheet *) + self->objects->len * sizeof (LbRecord);
  if (self->filtered != NULL && self->filtered != other->filtered)
    bytes += g_bytes_get_size (self->filtered->bytes);
  for (int i = 0; i < self->n_sheets; i++)
    bytes += sheet_bytes_beyond (self->sheets[i], i < other->n_sheets ? other->sheets[i] : NULL);
  return bytes;
}

/* The index of the first record whose label is not below @label. */
static guint
find_place (const LbWork *self, LbLabel label)
{
  guint low = 0, high = self->objects->len;
  while (low < high)
    {
      guint middle = low + (high - low) / 2;
      if (g_array_index (self->objects, LbRecord, middle).label < label)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

const LbRecord *
lb_work_find_object (const LbWork *self, LbLabel label)
{
  guint place = find_place (self, label);
  if (place == self->objects->len)
    return NULL;
  const LbRecord *record = &g_array_index (self->objects, LbRecord, place);
  return record->label == label ? record : NULL;
}

LbRecord *
lb_work_edit_object (LbWork *self, LbLabel label)
{
  guint place = find_place (self, label);
  LbRecord record = { label, .color = lb_palette_color (label) };
  if (lb_work_find_object (self, label) == NULL)
    g_array_insert_val (self->objects, place, record);
  return &g_array_index (self->objects, LbRecord, place);
}

void
lb_work_remove_object (LbWork *self, LbLabel label)
{
  if (lb_work_find_object (self, label) != NULL)
    g_array_remove_index (self->objects, find_place (self, label));
}

void
lb_work_list_objects (LbWork *self, const LbTileMap *map)
{
  g_autoptr (GArray) labels = lb_map_list_objects (map);
  for (guint i = 0; i < labels->len; i++)
    lb_work_edit_object (self, g_array_index (labels, LbLabel, i));
}

LbLabel
lb_work_next_label (const LbWork *self)
{
  guint count = self->objects->len;
  LbLabel last = count > 0 ? g_array_index (self->objects, LbRecord, count - 1).label : 0;
  if (last < LB_LABEL_BACKGROUND - 1)
    return last + 1;

  LbLabel unused = 1;
  while (lb_work_find_object (self, unused) != NULL)
    unused++;
  return unused;
}

GArray *
lb_work_list_locked (const LbWork *self, gboolean hidden_too)
{
  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  for (guint i = 0; i < self->objects->len; i++)
    {
      const LbRecord *record = &g_array_index (self->objects, LbRecord, i);
      if (record->locked || (hidden_too && record->hidden))
        g_array_append_val (labels, record->label);
    }
  return labels->len > 0 ? g_steal_pointer (&labels) : NULL;
}
