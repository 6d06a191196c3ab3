#include "segmentation/segmentation.h"

#include "analysis/footprint-list.h"
#include "analysis/maps.h"
#include "core/scratch.h"

G_DEFINE_BOXED_TYPE (LbSegmentation, lb_segmentation, lb_segmentation_ref, lb_segmentation_unref)

static void
make_time_points (LbSegmentation *self, LbExtent extent, int count)
{
  g_autoptr (LbTimePoint) blank = lb_time_point_new (extent);
  self->extent = extent;
  self->n_time_points = count;
  self->time_points = g_new (LbTimePoint *, count);
  for (int t = 0; t < count; t++)
    self->time_points[t] = lb_time_point_ref (blank);
}

static void
drop_time_points (LbSegmentation *self)
{
  for (int t = 0; t < self->n_time_points; t++)
    lb_time_point_unref (self->time_points[t]);
  g_free (self->time_points);
}

LbSegmentation *
lb_segmentation_new_sized (const LbImageInfo *info)
{
  LbSegmentation *self = g_atomic_rc_box_new0 (LbSegmentation);
  self->info = *info;
  self->objects = lb_object_list_new ();
  self->rulers = lb_rulers_new ();
  self->filters = g_ptr_array_new_with_free_func (g_object_unref);
  self->settings.channel = LB_ALL_CHANNELS;
  make_time_points (self, info->extent, info->n_time_points);
  return self;
}

/**
 * lb_segmentation_new:
 * @image: what to segment
 *
 * Returns: (transfer full): a segmentation with nothing marked
 */
LbSegmentation *
lb_segmentation_new (LbImage *image)
{
  g_return_val_if_fail (image != NULL, NULL);

  LbSegmentation *self = lb_segmentation_new_sized (&image->info);
  self->source = lb_image_ref (image);
  return self;
}

static void
set_text (char **field, const char *text)
{
  char *copy = text ? g_ref_string_new (text) : NULL;
  g_clear_pointer (field, g_ref_string_release);
  *field = copy;
}

static void
set_image (LbImage **field, LbImage *image)
{
  g_autoptr (LbImage) old = *field;
  *field = image ? lb_image_ref (image) : NULL;
}

void
lb_segmentation_set_source (LbSegmentation *self, LbImage *source, const char *path,
                            const char *series)
{
  g_assert (source == NULL || lb_image_info_same_size (&source->info, &self->info));

  g_autofree char *absolute = path ? g_canonicalize_filename (path, NULL) : NULL;
  set_text (&self->source_path, absolute);
  set_text (&self->series, series);
  set_image (&self->source, source);
  if (source != NULL)
    self->info = source->info;
}

/**
 * lb_segmentation_copy:
 * @self: a segmentation
 *
 * Returns: (transfer full): another, which shares the pixels until either changes them
 */
LbSegmentation *
lb_segmentation_copy (const LbSegmentation *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  LbSegmentation *copy = g_atomic_rc_box_dup (sizeof *self, (gpointer) self);
  copy->time_points = g_new (LbTimePoint *, self->n_time_points);
  for (int t = 0; t < self->n_time_points; t++)
    copy->time_points[t] = lb_time_point_ref (self->time_points[t]);
  copy->objects = lb_object_list_copy (self->objects);
  g_array_ref (copy->rulers);
  g_ptr_array_ref (copy->filters);

  char *texts[] = { copy->source_path, copy->series, copy->checksum, copy->network };
  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    if (texts[i] != NULL)
      g_ref_string_acquire (texts[i]);
  if (copy->source != NULL)
    lb_image_ref (copy->source);
  if (copy->filtered != NULL)
    lb_image_ref (copy->filtered);
  if (copy->slide != NULL)
    lb_slide_ref (copy->slide);
  if (copy->footprints != NULL)
    {
      g_ptr_array_ref (copy->footprints);
      lb_tile_map_ref (copy->lent);
    }
  if (copy->settings.model != NULL)
    g_object_ref (copy->settings.model);
  return copy;
}

/**
 * lb_segmentation_copy_blank:
 * @self: a segmentation
 *
 * Returns: (transfer full): one of the same image, with its time points and pixel size, and nothing
 * marked
 */
LbSegmentation *
lb_segmentation_copy_blank (const LbSegmentation *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  LbSegmentation *blank = lb_segmentation_new_sized (&self->info);
  lb_segmentation_set_source (blank, self->source, self->source_path, self->series);
  lb_segmentation_set_film (blank, self->is_film);
  memcpy (blank->spacing, self->spacing, sizeof self->spacing);
  memcpy (blank->unit, self->unit, sizeof self->unit);
  blank->frame_interval = self->frame_interval;
  blank->portion = self->portion;
  blank->whole = self->whole;
  blank->slide = self->slide ? lb_slide_ref (self->slide) : NULL;
  if (self->footprints != NULL)
    {
      blank->footprints = g_ptr_array_new ();
      blank->lent = lb_tile_map_ref (lb_segmentation_labels_at (blank, 0));
    }
  return blank;
}

void
lb_segmentation_take_over (LbSegmentation *self, LbSegmentation *changed)
{
  LbSegmentation old = *self;
  *self = *changed;
  *changed = old;
}

LbSegmentation *
lb_segmentation_ref (LbSegmentation *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_segmentation (gpointer data)
{
  LbSegmentation *self = data;
  drop_time_points (self);
  lb_segmentation_set_source (self, NULL, NULL, NULL);
  set_text (&self->checksum, NULL);
  set_text (&self->network, NULL);
  set_image (&self->filtered, NULL);
  g_clear_pointer (&self->slide, lb_slide_unref);
  g_clear_pointer (&self->footprints, g_ptr_array_unref);
  g_clear_pointer (&self->lent, lb_tile_map_unref);
  g_array_unref (self->objects);
  g_array_unref (self->rulers);
  g_ptr_array_unref (self->filters);
  g_clear_object (&self->settings.model);
}

void
lb_segmentation_unref (LbSegmentation *self)
{
  g_atomic_rc_box_release_full (self, clear_segmentation);
}

void
lb_segmentation_note_network (LbSegmentation *self, const char *name)
{
  if (name != NULL)
    set_text (&self->network, name);
}

void
lb_segmentation_take_rulers (LbSegmentation *self, GArray *rulers)
{
  g_array_unref (self->rulers);
  self->rulers = rulers;
}

LbTimePoint *
lb_segmentation_edit_time_point (LbSegmentation *self, int index)
{
  g_assert (index >= 0 && index < self->n_time_points);

  g_autoptr (LbTimePoint) old = self->time_points[index];
  return self->time_points[index] = lb_time_point_copy (old);
}

void
lb_segmentation_shelve (LbSegmentation *self, int index)
{
  gsize bytes = sizeof (LbCell) * lb_extent_count (self->extent) * self->n_time_points;
  if (!lb_scratch_suits (1, self->n_time_points, bytes))
    return;

  LbTimePoint *time_point = lb_segmentation_edit_time_point (self, index);
  static const LbMap dense[] = { LB_MAP_LABELS, LB_MAP_PHI };
  for (gsize i = 0; i < G_N_ELEMENTS (dense); i++)
    {
      g_autoptr (LbTileMap) old = lb_tile_map_ref (time_point->maps[dense[i]]);
      g_autoptr (LbTileMap) shelved = lb_tile_map_shelve (old);
      for (LbMap map = 0; map < LB_N_MAPS; map++)
        if (time_point->maps[map] == old)
          lb_time_point_set (time_point, map, shelved);
    }
}

/**
 * lb_segmentation_set_model:
 * @self: a segmentation
 * @model: (nullable): the operation "auto" or "drlse", whose settings are copied; %NULL for the
 * default
 */
void
lb_segmentation_set_model (LbSegmentation *self, LbOperation *model)
{
  g_return_if_fail (self != NULL && (model == NULL || LB_IS_MODEL (model)));

  g_autoptr (LbOperation) old = self->settings.model;
  self->settings.model = model ? lb_operation_copy (model) : NULL;
}

/**
 * lb_segmentation_set_channel:
 * @self: a segmentation
 * @channel: the one that the model sees, from 0; -1 for all
 * @error: where to put a failure
 *
 * Returns: whether the image has it
 */
gboolean
lb_segmentation_set_channel (LbSegmentation *self, int channel, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);

  if (self->source != NULL
      && !lb_image_info_check_choice (&self->info, channel, 0, self->source_path, error))
    return FALSE;
  self->settings.channel = MAX (channel, LB_ALL_CHANNELS);
  return TRUE;
}

/**
 * lb_segmentation_set_frame:
 * @self: a segmentation
 * @frame: the time point, from 0, that is solved and that takes a map of a single time point
 * @error: where to put a failure
 *
 * Returns: whether the image has it
 */
gboolean
lb_segmentation_set_frame (LbSegmentation *self, int frame, GError **error)
{
  g_return_val_if_fail (self != NULL && frame >= 0, FALSE);

  LbImageInfo info = { .n_time_points = self->n_time_points };
  if (!lb_image_info_check_choice (&info, LB_ALL_CHANNELS, frame, self->source_path, error))
    return FALSE;
  self->settings.time_point = frame;
  return TRUE;
}

gboolean
lb_segmentation_can_be_film (const LbSegmentation *self)
{
  return self->info.n_time_points == 1 && self->info.extent.depth > 1;
}

/* The strokes and labels are all that can be trusted afterwards: no model saw this shape. */
static void
take_planes (LbSegmentation *self, const LbSegmentation *other)
{
  for (int t = 0; t < self->n_time_points; t++)
    {
      g_autoptr (LbTileMap) strokes = lb_tile_map_new_labels (self->extent);
      g_autoptr (LbTileMap) labels = lb_tile_map_new_labels (self->extent);
      for (int z = 0; z < self->extent.depth; z++)
        {
          int plane = t * self->extent.depth + z;
          LbTileMap *const *maps = other->time_points[plane / other->extent.depth]->maps;
          lb_map_share_slices (strokes, z, maps[LB_MAP_STROKES], plane % other->extent.depth, 1);
          lb_map_share_slices (labels, z, maps[LB_MAP_LABELS], plane % other->extent.depth, 1);
        }
      if (lb_map_is_blank (strokes) && lb_map_is_blank (labels))
        continue;

      LbTimePoint *time_point = lb_segmentation_edit_time_point (self, t);
      lb_time_point_adopt (time_point, labels);
      lb_time_point_set (time_point, LB_MAP_STROKES, strokes);
      lb_time_point_set (time_point, LB_MAP_SOLVED_STROKES, strokes);
      lb_time_point_set (time_point, LB_MAP_BASE_SOLVED_STROKES, strokes);
    }
}

void
lb_segmentation_share_out (LbSegmentation *self, int n_time_points)
{
  int n_planes = self->extent.depth * self->n_time_points;
  g_assert (n_planes % n_time_points == 0);
  if (n_time_points == self->n_time_points)
    return;

  LbSegmentation before = *self;
  make_time_points (self,
                    (LbExtent){ self->extent.width, self->extent.height, n_planes / n_time_points },
                    n_time_points);
  take_planes (self, &before);
  drop_time_points (&before);
  lb_segmentation_take_rulers (
      self, lb_rulers_share_out (self->rulers, before.extent.depth, self->extent.depth));
  self->settings.time_point = MIN (self->settings.time_point, n_time_points - 1);
}

/**
 * lb_segmentation_set_film:
 * @self: a segmentation
 * @is_film: whether to take the slices of a plain stack as time points
 *
 * Does nothing to an image of another shape.
 */
void
lb_segmentation_set_film (LbSegmentation *self, gboolean is_film)
{
  g_return_if_fail (self != NULL);

  if (lb_segmentation_can_be_film (self))
    {
      self->is_film = !!is_film;
      lb_segmentation_share_out (self, is_film ? self->info.extent.depth : 1);
    }
}

static gpointer
ref_filter (gconstpointer filter, gpointer data)
{
  return g_object_ref ((gpointer) filter);
}

void
lb_segmentation_set_filtered (LbSegmentation *self, LbImage *image, LbOperation *filter)
{
  g_autoptr (GPtrArray) before = self->filters;
  set_image (&self->filtered, image);
  self->filters = g_ptr_array_new_with_free_func (g_object_unref);
  if (image == NULL)
    return;

  g_ptr_array_extend (self->filters, before, ref_filter, NULL);
  g_ptr_array_add (self->filters, g_object_ref (filter));
}

void
lb_segmentation_list_objects (LbSegmentation *self, const LbTileMap *map)
{
  g_autoptr (GArray) labels = lb_map_list_objects (map);
  for (guint i = 0; i < labels->len; i++)
    lb_object_list_edit (self->objects, g_array_index (labels, LbLabel, i));
}

GArray *
lb_segmentation_list_locked (const LbSegmentation *self, gboolean hidden_too)
{
  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  for (guint i = 0; i < self->objects->len; i++)
    {
      const LbObjectInfo *object = &g_array_index (self->objects, LbObjectInfo, i);
      if (object->locked || (hidden_too && object->hidden))
        g_array_append_val (labels, object->label);
    }
  return labels->len > 0 ? g_steal_pointer (&labels) : NULL;
}

gsize
lb_segmentation_bytes_beyond (const LbSegmentation *self, const LbSegmentation *other)
{
  gsize bytes = sizeof *self + self->n_time_points * sizeof (LbTimePoint *);
  if (self->objects != other->objects)
    bytes += self->objects->len * sizeof (LbObjectInfo);
  if (self->rulers != other->rulers)
    bytes += self->rulers->len * sizeof (LbRuler);
  if (self->filtered != NULL && self->filtered != other->filtered)
    bytes += g_bytes_get_size (self->filtered->bytes);
  if (self->footprints != NULL && other->footprints != NULL)
    bytes += lb_footprints_bytes_beyond (self->footprints, other->footprints)
             + lb_map_bytes_beyond (self->lent, other->lent)
             + (self->source != other->source ? lb_image_info_bytes (&self->info) : 0);
  for (int t = 0; t < self->n_time_points; t++)
    bytes += lb_time_point_bytes_beyond (self->time_points[t],
                                         t < other->n_time_points ? other->time_points[t] : NULL);
  return bytes;
}
