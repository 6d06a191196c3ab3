#include "analysis/maps.h"
#include "core/hounsfield.h"
#include "core/statistics.h"
#include "scene-private.h"

/* A filter that widens or narrows the values by more than this needs a contrast of its own. */
#define SPREAD_TOLERANCE 5
/* Beyond the objects' numbers, so that proposals take none of their colours. */
#define FIRST_PROPOSAL 0xf0000000U
/* In pixels of the level on the screen. */
#define SLIDE_BRUSH_SIZE 8

/* In Hounsfield units. */
static const LbRange soft_tissue = { -160, 240 };

enum
{
  RESET,
  RESTYLED,
  MAPS_CHANGED,
  CROSSHAIR_MOVED,
  AREA_CHANGED,
  FAILED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (LbScene, lb_scene, G_TYPE_OBJECT)

LbController *
lb_scene_get_controller (LbScene *self)
{
  return self->controller;
}

LbViewSettings *
lb_scene_get_settings (LbScene *self)
{
  return self->settings;
}

const LbViewState *
lb_scene_get_state (LbScene *self)
{
  return lb_view_settings_get (self->settings);
}

LbDocument *
lb_scene_get_document (LbScene *self)
{
  return self->document;
}

LbImage *
lb_scene_get_image (LbScene *self)
{
  return self->document ? lb_document_get_image (self->document) : NULL;
}

gboolean
lb_scene_is_volume (LbScene *self)
{
  return self->extent.depth > 1;
}

LbBackdrop *
lb_scene_get_backdrop (LbScene *self)
{
  return self->backdrop;
}

const int *
lb_scene_get_crosshair (LbScene *self)
{
  return self->crosshair;
}

void
lb_scene_set_crosshair (LbScene *self, const int voxel[3])
{
  const int inside[] = { CLAMP (voxel[0], 0, self->extent.width - 1),
                         CLAMP (voxel[1], 0, self->extent.height - 1),
                         CLAMP (voxel[2], 0, self->extent.depth - 1) };
  if (self->document == NULL || memcmp (inside, self->crosshair, sizeof inside) == 0)
    return;
  memcpy (self->crosshair, inside, sizeof inside);
  g_signal_emit (self, signals[CROSSHAIR_MOVED], 0);
}

static void
maps_changed (LbScene *self)
{
  self->has_news = TRUE;
  g_signal_emit (self, signals[MAPS_CHANGED], 0);
}

static void
restyle (LbScene *self)
{
  g_signal_emit (self, signals[RESTYLED], 0);
}

LbTileMap *
lb_scene_get_area (LbScene *self)
{
  return self->area;
}

void
lb_scene_area_painted (LbScene *self, gboolean has_ended)
{
  maps_changed (self);
  if (has_ended)
    g_signal_emit (self, signals[AREA_CHANGED], 0);
}

void
lb_scene_set_area (LbScene *self, const LbTileMap *area)
{
  g_clear_pointer (&self->area, lb_tile_map_unref);
  if (self->document != NULL)
    self->area = area ? lb_tile_map_copy (area) : lb_tile_map_new_labels (self->extent);
  lb_scene_area_painted (self, TRUE);
}

void
lb_scene_set_proposals (LbScene *self, const LbTileMap *proposals)
{
  g_clear_pointer (&self->proposals, lb_tile_map_unref);
  if (proposals != NULL && lb_extent_equal (proposals->extent, self->extent))
    {
      self->proposals = lb_tile_map_copy (proposals);
      lb_map_shift_labels (self->proposals, FIRST_PROPOSAL);
    }
  maps_changed (self);
}

void
lb_scene_fail (LbScene *self, const GError *error)
{
  g_signal_emit (self, signals[FAILED], 0, error->message);
}

void
lb_scene_rest (LbScene *self, GTimeSpan duration)
{
  if (self->has_news)
    self->rest_end = g_get_monotonic_time () + duration;
  self->has_news = FALSE;
}

static void snapshot_changed (LbScene *self);

static void
end_rest (gpointer data)
{
  LbScene *self = data;
  self->rest_source = 0;
  snapshot_changed (self);
}

static void
snapshot_changed (LbScene *self)
{
  gint64 wait = (self->rest_end - g_get_monotonic_time ()) / G_TIME_SPAN_MILLISECOND;
  if (wait <= 0 || !lb_controller_get_running (self->controller))
    maps_changed (self);
  else if (self->rest_source == 0)
    self->rest_source = g_timeout_add_once (wait, end_rest, self);
}

static void
objects_changed (LbScene *self)
{
  g_clear_pointer (&self->swatches, g_array_unref);
  restyle (self);
}

/* A composite stretches each channel by itself, so its contrast stands for no one range. */
static void
hand_on_contrast (LbScene *self)
{
  const LbContrast *contrast = &lb_scene_get_state (self)->contrast;
  gboolean is_chosen = !self->is_composite && lb_view_settings_is_contrast_chosen (self->settings);
  lb_controller_set_contrast (self->controller,
                              is_chosen ? &(LbRange){ contrast->black, contrast->white } : NULL);
}

static void
settings_changed (LbScene *self, GParamSpec *pspec)
{
  const LbViewState *state = lb_scene_get_state (self);
  if (g_str_equal (pspec->name, "preview") && state->preview != NULL
      && state->preview_contrast == LB_PREVIEW_OWN_CONTRAST)
    {
      static const double ends[] = { 0, 1 };
      double range[2];
      lb_image_quantiles (state->preview, LB_ALL_CHANNELS, ends, 2, range);
      self->preview_contrast = range[0] < range[1] ? (LbContrast){ range[0], range[1] }
                                                   : (LbContrast){ 0, range[1] > 0 ? range[1] : 1 };
    }
  if (g_str_equal (pspec->name, "black") || g_str_equal (pspec->name, "white"))
    hand_on_contrast (self);
  if (!g_str_equal (pspec->name, "tool") && !g_str_equal (pspec->name, "brush-size"))
    restyle (self);
}

static void
choose_contrast (LbScene *self)
{
  LbImage *image = lb_scene_get_image (self);
  const LbDisplayHints *hints = &image->info.display;
  int channel = lb_document_get_channel (self->document);
  self->is_composite = channel == LB_ALL_CHANNELS && image->info.channels > 1 && !hints->is_color;
  if (self->is_composite)
    self->balance = lb_balance_channels (image);

  if (hints->has_window && image == lb_document_get_source (self->document))
    lb_view_settings_suggest_contrast (self->settings, hints->window_low, hints->window_high);
  else if (hints->is_color && image->info.type == LB_SAMPLE_UINT8 && channel == LB_ALL_CHANNELS)
    lb_view_settings_suggest_contrast (self->settings, 0.0, 255.0);
  else if (lb_image_looks_like_ct (image))
    lb_view_settings_suggest_contrast (self->settings, soft_tissue.low, soft_tissue.high);
  else
    lb_view_settings_auto_contrast (self->settings, image, channel);
}

static void
channel_changed (LbScene *self)
{
  choose_contrast (self);
  restyle (self);
}

static double
measure_spread (LbImage *image)
{
  LbRange range = lb_usual_range (image, LB_ALL_CHANNELS);
  return range.high - range.low;
}

static void
take_extent (LbScene *self)
{
  LbImage *image = lb_scene_get_image (self);
  self->portion =
      self->backdrop ? lb_document_get_slide (self->document)->portion : (LbPortion){ 0 };
  self->extent = image ? image->info.extent : (LbExtent){ 0 };
  self->crosshair[0] = self->extent.width / 2;
  self->crosshair[1] = self->extent.height / 2;
  self->crosshair[2] = self->extent.depth / 2;
  g_clear_pointer (&self->live_labels, lb_tile_map_unref);
  g_clear_pointer (&self->live_phi, lb_tile_map_unref);
  g_clear_pointer (&self->proposals, lb_tile_map_unref);
  g_clear_pointer (&self->area, lb_tile_map_unref);
  if (image != NULL)
    self->area = lb_tile_map_new_labels (self->extent);
}

static void
reset (LbScene *self)
{
  take_extent (self);
  g_clear_pointer (&self->swatches, g_array_unref);
  g_signal_emit (self, signals[RESET], 0);
  lb_view_settings_set_box (self->settings, (LbBox){ 0 });
  lb_scene_area_painted (self, TRUE);
}

static void
image_changed (LbScene *self)
{
  /* Another portion of a slide is the same picture, with the same view and contrast. */
  if (self->backdrop != NULL)
    {
      if (!lb_portion_equal (self->portion, lb_document_get_slide (self->document)->portion))
        take_extent (self);
      restyle (self);
      return;
    }

  LbImage *image = lb_scene_get_image (self);
  if (!lb_extent_equal (image->info.extent, self->extent))
    reset (self);

  double spread = measure_spread (image);
  int time_point = lb_document_get_time_point (self->document);
  if (time_point == self->time_point
      && MAX (spread, self->spread) > SPREAD_TOLERANCE * MIN (spread, self->spread))
    choose_contrast (self);
  self->spread = spread;
  self->time_point = time_point;
  restyle (self);
}

static void
drop_backdrop (LbScene *self)
{
  if (self->backdrop != NULL)
    g_object_run_dispose (G_OBJECT (self->backdrop));
  g_clear_object (&self->backdrop);
}

static void
document_changed (LbScene *self)
{
  LbExtent before = self->extent;
  if (!g_set_object (&self->document, lb_controller_get_document (self->controller)))
    return;
  g_signal_group_set_target (self->document_signals, self->document);
  drop_backdrop (self);
  if (self->document != NULL && lb_document_get_slide (self->document) != NULL)
    {
      self->backdrop = lb_backdrop_new (self->document);
      g_signal_connect_object (self->backdrop, "changed", G_CALLBACK (maps_changed), self,
                               G_CONNECT_SWAPPED);
    }
  reset (self);
  if (self->document == NULL)
    return;

  LbImage *image = lb_scene_get_image (self);
  self->spread = measure_spread (image);
  self->time_point = lb_document_get_time_point (self->document);
  choose_contrast (self);
  g_object_set (self->settings, "inverted", image->info.display.inverted, NULL);

  /* Going through a folder of like images keeps the brush. */
  double size = self->backdrop ? SLIDE_BRUSH_SIZE
                               : round (MAX (self->extent.width, self->extent.height) / 80.0);
  if (!lb_extent_equal (before, self->extent))
    g_object_set (self->settings, "brush-size", CLAMP (size, 2, LB_MAX_BRUSH_SIZE), NULL);
}

LbScene *
lb_scene_new (LbController *controller, LbViewSettings *settings)
{
  LbScene *self = g_object_new (LB_TYPE_SCENE, NULL);
  self->controller = g_object_ref (controller);
  self->settings = g_object_ref (settings);
  g_signal_connect_object (controller, "notify::document", G_CALLBACK (document_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (controller, "snapshot", G_CALLBACK (snapshot_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (controller, "notify::model", G_CALLBACK (restyle), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (settings, "notify", G_CALLBACK (settings_changed), self,
                           G_CONNECT_SWAPPED);
  document_changed (self);
  return self;
}

static void
lb_scene_finalize (GObject *object)
{
  LbScene *self = LB_SCENE (object);
  g_clear_handle_id (&self->rest_source, g_source_remove);
  drop_backdrop (self);
  g_clear_object (&self->document_signals);
  g_clear_object (&self->document);
  g_clear_object (&self->controller);
  g_clear_object (&self->settings);
  g_clear_pointer (&self->swatches, g_array_unref);
  g_clear_pointer (&self->area, lb_tile_map_unref);
  g_clear_pointer (&self->proposals, lb_tile_map_unref);
  g_clear_pointer (&self->live_labels, lb_tile_map_unref);
  g_clear_pointer (&self->live_phi, lb_tile_map_unref);
  G_OBJECT_CLASS (lb_scene_parent_class)->finalize (object);
}

static void
lb_scene_class_init (LbSceneClass *klass)
{
  static const char *const names[N_SIGNALS] = { "reset",           "restyled",     "maps-changed",
                                                "crosshair-moved", "area-changed", "failed" };
  G_OBJECT_CLASS (klass)->finalize = lb_scene_finalize;
  for (int i = 0; i < N_SIGNALS; i++)
    signals[i] = g_signal_new (names[i], LB_TYPE_SCENE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, i == FAILED ? 1 : 0, G_TYPE_STRING);
}

static void
lb_scene_init (LbScene *self)
{
  static const struct
  {
    const char *signal;
    void (*handler) (LbScene *self);
  } handlers[] = {
    { "image-changed", image_changed },
    { "changed", maps_changed },
    { "painted", maps_changed },
    { "objects-changed", objects_changed },
    { "selection-changed", objects_changed },
    { "notify::channel", channel_changed },
  };
  self->document_signals = g_signal_group_new (LB_TYPE_DOCUMENT);
  for (guint i = 0; i < G_N_ELEMENTS (handlers); i++)
    g_signal_group_connect_swapped (self->document_signals, handlers[i].signal,
                                    G_CALLBACK (handlers[i].handler), self);
}
