/* What a scene asks the renderer to draw. */
#include "scene-private.h"

/* Once colours stand for classes, the palette's would pass for them. */
#define CLASSLESS_COLOR 0xc0bfbc

static GArray *
list_swatches (LbDocument *document)
{
  const LbSwatch fixed[] = {
    { LB_LABEL_BACKGROUND, LB_OPAQUE (lb_palette_color (LB_LABEL_BACKGROUND)) },
    { LB_LABEL_AREA, LB_OPAQUE (LB_AREA_COLOR) },
  };
  GArray *swatches = g_array_new (FALSE, FALSE, sizeof (LbSwatch));
  g_array_append_vals (swatches, fixed, G_N_ELEMENTS (fixed));

  GListModel *objects = lb_document_get_objects (document);
  gboolean has_classes = FALSE;
  for (guint i = 0; !has_classes && i < g_list_model_get_n_items (objects); i++)
    {
      g_autoptr (LbObject) object = g_list_model_get_item (objects, i);
      has_classes = lb_object_get_class_name (object) != NULL;
    }
  for (guint i = 0; i < g_list_model_get_n_items (objects); i++)
    {
      g_autoptr (LbObject) object = g_list_model_get_item (objects, i);
      LbSwatch swatch = { lb_object_get_label (object) };
      LbColor color = lb_object_get_color (object);
      if (has_classes && lb_object_get_class_name (object) == NULL
          && color == lb_palette_color (swatch.label))
        color = CLASSLESS_COLOR;
      gboolean is_marked = lb_document_count_selected (document) > 1
                           && lb_document_is_selected (document, swatch.label);
      if (!lb_object_get_hidden (object))
        swatch.argb = is_marked ? LB_MARKED (color) : LB_OPAQUE (color);
      g_array_append_val (swatches, swatch);
    }
  return swatches;
}

static void
add_objects (LbScene *self, LbCanvasDrawing *drawing)
{
  LbDocument *document = self->document;
  LbSnapshot *snapshot = lb_controller_get_snapshot (self->controller);
  g_clear_pointer (&self->live_labels, lb_tile_map_unref);
  g_clear_pointer (&self->live_phi, lb_tile_map_unref);
  if (snapshot != NULL && snapshot->labels != NULL)
    self->live_labels = lb_tile_map_ref (snapshot->labels);
  if (snapshot != NULL && snapshot->phi != NULL)
    self->live_phi = lb_tile_map_ref (snapshot->phi);

  if (!lb_scene_get_state (self)->show_objects)
    return;
  if (snapshot != NULL && snapshot->phi == NULL)
    drawing->device_snapshot = snapshot;
  else
    {
      drawing->phi = snapshot ? snapshot->phi : lb_document_get_phi (document);
      drawing->labels = snapshot ? snapshot->labels : lb_document_get_labels (document);
    }
  drawing->sketches[LB_SKETCH_PROPOSALS] = self->proposals;
  if (snapshot == NULL)
    drawing->sketches[LB_SKETCH_START] = lb_document_get_start (document);
  if (g_list_model_get_n_items (lb_document_get_objects (document)) > 1)
    drawing->selected = lb_document_get_active_label (document);
}

static LbTileMap *
get_phi (LbScene *self)
{
  gboolean is_live = self->live_phi != NULL && lb_controller_get_running (self->controller);
  return is_live ? self->live_phi : lb_document_get_phi (self->document);
}

LbTints
lb_scene_get_tints (LbScene *self)
{
  const LbViewState *state = lb_scene_get_state (self);
  LbDocument *document = lb_scene_get_document (self);
  LbExtent extent = lb_scene_get_image (self)->info.extent;
  LbTints tints = { .range = state->range };
  if (state->second.image != NULL && lb_extent_equal (state->second.image->info.extent, extent))
    tints.second = state->second;
  if (state->show_range && lb_document_has_one_value (document))
    tints.range_box = lb_box_is_empty (state->box) ? lb_box_whole (extent) : state->box;

  LbController *controller = lb_scene_get_controller (self);
  if (state->show_phi)
    tints.phi_height = lb_model_get_phi_height (LB_MODEL (lb_controller_get_model (controller)));
  if (tints.phi_height > 0)
    tints.phi = get_phi (self);
  return tints;
}

LbCanvasDrawing
lb_scene_get_drawing (LbScene *self)
{
  const LbViewState *state = lb_scene_get_state (self);
  if (self->swatches == NULL)
    self->swatches = list_swatches (self->document);

  LbContrast contrast = state->contrast;
  contrast.balance = self->is_composite ? &self->balance : NULL;
  gboolean has_own = state->preview_contrast == LB_PREVIEW_OWN_CONTRAST;

  LbCanvasDrawing drawing = {
    .image = lb_scene_get_image (self),
    .channel = lb_document_get_channel (self->document),
    .contrast = contrast,
    .preview_contrast = has_own ? self->preview_contrast : contrast,
    .split = state->split,
    .sketches[LB_SKETCH_AREA] = self->area,
    .swatches = self->swatches,
    .default_color = lb_document_get_brush_color (self->document),
    .fill_opacity = state->fill_opacity,
  };
  if (state->preview != NULL && lb_extent_equal (state->preview->info.extent, self->extent))
    drawing.preview = state->preview;
  if (state->show_strokes)
    drawing.sketches[LB_SKETCH_STROKES] = lb_document_get_strokes (self->document);
  add_objects (self, &drawing);
  drawing.tints = lb_scene_get_tints (self);
  if (drawing.tints.phi != NULL)
    drawing.fill_opacity = 0;
  return drawing;
}

LbTileMap *
lb_scene_get_labels (LbScene *self)
{
  gboolean is_live = self->live_labels != NULL && lb_controller_get_running (self->controller);
  return is_live ? self->live_labels : lb_document_get_labels (self->document);
}
