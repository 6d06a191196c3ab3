/* Strokes and first contours. A stroke paints into drafts, which join the work when it ends, so a
 * contour may go on running, and even finish, under the brush. */
#include "analysis/maps.h"
#include "session/document-private.h"

struct _LbStroke
{
  LbPaint paint;
  LbSlice slice;
  LbLabel value;
  LbTag tag;
  GArray *spared;
  LbTileMap *drafts[LB_N_MAPS];
  LbMemoryMark mark;
  LbTileMap *erased; /* all that an eraser has passed over */

  LbPaintOptions options;
  LbBox painted;
  gboolean has_begun;
  LbSlicePoint last;
  double last_radius;
};

static gboolean
paints_labels (LbPaint paint)
{
  return paint == LB_PAINT_LABEL || paint == LB_PAINT_ERASE_LABEL;
}

/* The map as the stroke in progress, if any, has it. */
static LbTileMap *
get_map (LbDocument *self, LbMap map)
{
  LbTileMap *draft = self->stroke ? self->stroke->drafts[map] : NULL;
  return draft ? draft : lb_document_present (self)->maps[map];
}

LbTileMap *
lb_document_get_strokes (LbDocument *self)
{
  return get_map (self, LB_MAP_STROKES);
}

LbTileMap *
lb_document_get_start (LbDocument *self)
{
  return get_map (self, LB_MAP_START);
}

LbTileMap *
lb_document_get_labels (LbDocument *self)
{
  return get_map (self, LB_MAP_LABELS);
}

LbTileMap *
lb_document_get_phi (LbDocument *self)
{
  return get_map (self, LB_MAP_PHI);
}

static void
free_stroke (LbStroke *stroke)
{
  for (LbMap map = 0; map < LB_N_MAPS; map++)
    g_clear_pointer (&stroke->drafts[map], lb_tile_map_unref);
  g_clear_pointer (&stroke->erased, lb_tile_map_unref);
  g_clear_pointer (&stroke->spared, g_array_unref);
  g_free (stroke);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbStroke, free_stroke)

void
lb_document_drop_stroke (LbDocument *self)
{
  g_clear_pointer (&self->stroke, free_stroke);
}

void
lb_document_set_paint_options (LbDocument *self, LbPaintOptions options)
{
  self->paint_options = options;
}

static void
limit_brush (LbBrush *brush, const LbImage *image, int channel, LbRange range)
{
  brush->image = image;
  brush->channel = CLAMP (channel, 0, image->info.channels - 1);
  brush->range = range;
}

void
lb_document_begin_stroke (LbDocument *self, LbPaint paint, LbSlice slice)
{
  lb_document_end_stroke (self);
  if (paints_labels (paint))
    g_signal_emit_by_name (self, "settle");

  LbTag tag = lb_document_new_tag (self);
  LbLabel value = paint == LB_PAINT_BACKGROUND ? LB_LABEL_BACKGROUND : 0;
  if (paint == LB_PAINT_OBJECT || paint == LB_PAINT_LABEL)
    {
      value = lb_document_claim_object (self, paint == LB_PAINT_OBJECT, tag);
      if (value == 0)
        return;
    }

  LbStroke *stroke = g_new (LbStroke, 1);
  LbTileMap *const *maps = lb_document_present (self)->maps;
  *stroke = (LbStroke){ paint, slice, value, tag,
                        lb_segmentation_list_locked (self->segmentation, TRUE) };
  stroke->mark = lb_memory_mark ();
  stroke->options = self->paint_options;
  if (paints_labels (paint))
    {
      stroke->drafts[LB_MAP_LABELS] = lb_tile_map_copy (maps[LB_MAP_LABELS]);
      stroke->drafts[LB_MAP_PHI] = lb_tile_map_copy (maps[LB_MAP_PHI]);
    }
  else
    stroke->drafts[LB_MAP_STROKES] = lb_tile_map_copy (maps[LB_MAP_STROKES]);
  if (paint == LB_PAINT_ERASE)
    stroke->erased = lb_tile_map_new_labels (self->segmentation->extent);
  self->stroke = stroke;
  self->is_painting_labels = paints_labels (paint);
  lb_document_announce (self);
}

void
lb_document_stroke_to (LbDocument *self, LbSlicePoint point, double radius)
{
  LbStroke *stroke = self->stroke;
  if (stroke == NULL || !isfinite (point.u + point.v + radius))
    return;

  radius = MAX (radius, 0);
  LbSlicePoint from = stroke->has_begun ? stroke->last : point;
  double from_radius = stroke->has_begun ? stroke->last_radius : radius;
  LbBrush brush = {
    .map = stroke->drafts[paints_labels (stroke->paint) ? LB_MAP_LABELS : LB_MAP_STROKES],
    .slice = stroke->slice,
    .value = stroke->value,
    .spacing = self->image->info.geometry.spacing,
    .spared = stroke->spared,
    .phi = stroke->drafts[LB_MAP_PHI]
  };
  if (paints_labels (stroke->paint) && stroke->options.is_limited)
    limit_brush (&brush, self->image, self->settings.channel, stroke->options.range);
  if (paints_labels (stroke->paint) && stroke->options.is_ball)
    lb_brush_ball_line (&brush, &self->image->info.geometry, from, from_radius, point, radius);
  else
    lb_brush_line (&brush, from, from_radius, point, radius);
  if (stroke->erased != NULL)
    lb_brush_line (&(LbBrush){ stroke->erased, stroke->slice, 1, brush.spacing }, from, from_radius,
                   point, radius);

  stroke->has_begun = TRUE;
  stroke->last = point;
  stroke->last_radius = radius;
  if (!lb_box_is_empty (brush.changed))
    {
      stroke->painted = lb_box_union (stroke->painted, brush.changed);
      g_signal_emit_by_name (self, "painted", &brush.changed);
    }
}

/* What the model may change for marks in @marked. A box that they miss was meant for others. */
static LbBox
region_of (LbDocument *self, LbSlice slice, LbBox marked)
{
  LbBox box = self->paint_options.box, plane = lb_slice_box (slice, self->segmentation->extent);
  gboolean is_held = self->hold_to_slice && self->segmentation->extent.depth > 1;
  if (lb_box_is_empty (lb_box_intersect (box, marked)))
    return is_held ? plane : (LbBox){ 0 };
  return lb_box_intersect (box, is_held ? plane : lb_box_whole (self->segmentation->extent));
}

/* Returns whether anything was there. */
static gboolean
erase_map (LbTimePoint *time_point, LbMap map, const LbStroke *stroke)
{
  g_autoptr (LbTileMap) copy = lb_tile_map_copy (time_point->maps[map]);
  gboolean has_erased = FALSE;
  for (int i = 0; i < copy->n_tiles; i++)
    for (int c = 0; stroke->erased->tiles[i] != NULL && copy->tiles[i] != NULL && c < LB_TILE_CELLS;
         c++)
      if (stroke->erased->tiles[i][c].label != 0 && copy->tiles[i][c].label != 0
          && !lb_labels_contain (stroke->spared, copy->tiles[i][c].label))
        {
          lb_tile_map_edit (copy, i)[c].label = 0;
          has_erased = TRUE;
        }
  if (has_erased)
    lb_time_point_set (time_point, map, copy);
  return has_erased;
}

/* A correction cannot take back what a stroke did, so erasing one asks for a rerun. */
static gboolean
erase (LbTimePoint *time_point, const LbStroke *stroke)
{
  static const LbMap maps[] = { LB_MAP_STROKES, LB_MAP_START, LB_MAP_SOLVED_STROKES,
                                LB_MAP_BASE_SOLVED_STROKES, LB_MAP_BASE_START };
  gboolean has_erased = FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (maps); i++)
    has_erased |= erase_map (time_point, maps[i], stroke);
  time_point->pending = LB_PENDING_RERUN;
  return has_erased;
}

static gboolean
apply_stroke (LbDocument *self, const LbStroke *stroke, LbSegmentation *segmentation)
{
  int present = self->settings.time_point;
  if (stroke->paint == LB_PAINT_ERASE)
    return erase (lb_segmentation_edit_time_point (segmentation, present), stroke);

  if (paints_labels (stroke->paint))
    lb_segmentation_adopt_drawn (segmentation, present, stroke->drafts[LB_MAP_LABELS]);
  else
    {
      LbTimePoint *time_point = lb_segmentation_edit_time_point (segmentation, present);
      lb_time_point_set (time_point, LB_MAP_STROKES, stroke->drafts[LB_MAP_STROKES]);
      lb_time_point_ask_correction (time_point, region_of (self, stroke->slice, stroke->painted));
    }
  return !lb_box_is_empty (stroke->painted);
}

/* Takes back the object that was made for a stroke which came to nothing. */
static void
withdraw (LbDocument *self, LbTag tag)
{
  if (self->last_tag == tag && self->group_depth == 0 && self->edits.length == 0)
    {
      lb_document_travel (self, FALSE);
      lb_history_forget_future (&self->history);
    }
}

static void
finish_stroke (LbDocument *self, gboolean keeps)
{
  g_autoptr (LbStroke) stroke = g_steal_pointer (&self->stroke);
  self->is_painting_labels = FALSE;
  if (stroke == NULL)
    return;

  g_autoptr (LbSegmentation) segmentation = lb_document_copy_segmentation (self);
  g_autoptr (GError) error = NULL;
  if (keeps && apply_stroke (self, stroke, segmentation)
      && lb_memory_check_since (stroke->mark, &error))
    lb_document_commit (self, segmentation, stroke->tag);
  else
    {
      withdraw (self, stroke->tag);
      g_signal_emit_by_name (self, "changed");
      lb_document_announce (self);
    }
  if (error != NULL)
    lb_document_say (self, "%s", error->message);
  lb_document_run_edits (self);
}

void
lb_document_end_stroke (LbDocument *self)
{
  finish_stroke (self, TRUE);
}

void
lb_document_cancel_stroke (LbDocument *self)
{
  finish_stroke (self, FALSE);
}

enum
{
  SHAPE_RECTANGLE,
  SHAPE_ELLIPSE,
  SHAPE_LASSO,
};

static gboolean
fill_shape (LbDocumentEdit *edit, LbSegmentation *segmentation, LbJob *job, GError **error)
{
  LbTimePoint *time_point = lb_segmentation_edit_time_point (segmentation, edit->time_point);
  LbBrush brush = { lb_time_point_edit (time_point, LB_MAP_START), edit->slice, edit->label };
  if (edit->kind == SHAPE_RECTANGLE)
    lb_brush_rectangle (&brush, edit->points[0], edit->points[1]);
  else if (edit->kind == SHAPE_ELLIPSE)
    lb_brush_ellipse (&brush, edit->points[0], edit->points[1]);
  else
    lb_brush_polygon (&brush, edit->points, edit->n_points);

  /* An edit ahead of this one may have removed the object. */
  lb_object_list_edit (segmentation->objects, edit->label);
  lb_time_point_ask_correction (time_point, edit->region);
  return TRUE;
}

/* The pixels of the image in the box around the points. */
static LbBox
enclose (LbDocument *self, LbSlice slice, const LbSlicePoint *points, int count)
{
  LbBox box = { 0 };
  for (int i = 0; i < count; i++)
    {
      double position[3];
      int at[3];
      lb_slice_locate (slice, points[i], position);
      for (int axis = 0; axis < 3; axis++)
        at[axis] = (int) fmin (fmax (floor (position[axis]), -1), LB_MAX_SIDE);
      box = lb_box_union (box, (LbBox){ at[0], at[1], at[2], 1, 1, 1 });
    }
  return lb_box_intersect (box, lb_box_whole (self->segmentation->extent));
}

/* A shape can cover a hundred million pixels, so it is filled on the queue's thread. */
static void
add_shape (LbDocument *self, int shape, LbSlice slice, const LbSlicePoint *points, int count)
{
  LbBox box = enclose (self, slice, points, count);
  if (lb_box_is_empty (box))
    return;

  lb_document_end_stroke (self);
  LbTag tag = lb_document_new_tag (self);
  LbLabel label = lb_document_claim_object (self, TRUE, tag);
  if (label != 0)
    lb_document_queue_edit (self,
                            (LbDocumentEdit){ fill_shape, shape, label, .slice = slice,
                                              .points = g_memdup2 (points, count * sizeof *points),
                                              .n_points = count,
                                              .region = region_of (self, slice, box), .tag = tag });
}

void
lb_document_add_rectangle (LbDocument *self, LbSlice slice, LbSlicePoint a, LbSlicePoint b)
{
  add_shape (self, SHAPE_RECTANGLE, slice, (LbSlicePoint[]){ a, b }, 2);
}

void
lb_document_add_ellipse (LbDocument *self, LbSlice slice, LbSlicePoint a, LbSlicePoint b)
{
  add_shape (self, SHAPE_ELLIPSE, slice, (LbSlicePoint[]){ a, b }, 2);
}

void
lb_document_add_lasso (LbDocument *self, LbSlice slice, const LbSlicePoint *points, int count)
{
  add_shape (self, SHAPE_LASSO, slice, points, count);
}

static gboolean
fill_polygon (LbDocumentEdit *edit, LbSegmentation *segmentation, LbJob *job, GError **error)
{
  g_autoptr (LbTileMap) labels =
      lb_tile_map_copy (lb_segmentation_labels_at (segmentation, edit->time_point));
  g_autoptr (GArray) spared = lb_segmentation_list_locked (segmentation, TRUE);
  g_autoptr (LbImage) image = lb_segmentation_working_image (segmentation, edit->time_point);
  LbBrush brush = { labels, edit->slice, edit->label, .spared = spared };
  if (edit->has_range && image == NULL)
    return lb_fail_without_source (error);
  if (edit->has_range)
    limit_brush (&brush, image, segmentation->settings.channel, edit->range);
  lb_brush_polygon (&brush, edit->points, edit->n_points);
  if (lb_box_is_empty (brush.changed))
    return lb_fail (error, LB_ERROR_INVALID, _ ("There was nothing to change"));

  if (edit->label != 0)
    lb_object_list_edit (segmentation->objects, edit->label);
  lb_segmentation_adopt_drawn (segmentation, edit->time_point, labels);
  return TRUE;
}

void
lb_document_fill_polygon (LbDocument *self, LbSlice slice, const LbSlicePoint *points, int count,
                          gboolean erases)
{
  if (lb_box_is_empty (enclose (self, slice, points, count)))
    return;

  lb_document_end_stroke (self);
  g_signal_emit_by_name (self, "settle");
  LbTag tag = lb_document_new_tag (self);
  LbLabel label = erases ? 0 : lb_document_claim_object (self, FALSE, tag);
  if (erases || label != 0)
    lb_document_queue_edit (
        self, (LbDocumentEdit){ fill_polygon, .label = label, .slice = slice,
                                .points = g_memdup2 (points, count * sizeof *points),
                                .n_points = count, .has_range = self->paint_options.is_limited,
                                .range = self->paint_options.range, .tag = tag });
}
