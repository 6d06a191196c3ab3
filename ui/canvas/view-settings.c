#include "view-settings.h"

#include "core/units.h"

struct _LbViewSettings
{
  GObject parent_instance;
  LbViewState state;
  LbRange suggested;
};

enum
{
  PROP_TOOL = 1,
  PROP_BRUSH_SIZE,
  PROP_BLACK,
  PROP_WHITE,
  PROP_INVERTED,
  PROP_SHOW_OBJECTS,
  PROP_SHOW_STROKES,
  PROP_SHOW_SCALE_BAR,
  PROP_SHOW_TRAILS,
  PROP_FILL_OPACITY,
  PROP_LAYOUT,
  PROP_SPLIT,
  PROP_BALL_BRUSH,
  PROP_KEEPS_RULERS,
  PROP_SHOW_PHI,
  PROP_SELECTED_SURFACES,
  PROP_SHOW_RANGE,
  PROP_LIMITS_BRUSH,
  PROP_RANGE_LOW,
  PROP_RANGE_HIGH,
  PROP_SECOND_LOW,
  PROP_SECOND_HIGH,
  PROP_SECOND_OPACITY,
  PROP_SECOND_COLORS,
  PROP_PREVIEW,
  PROP_HAS_BOX,
  PROP_HAS_SECOND,
  PROP_TRACKS,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

/* Where each writable property lives, so that one getter and one setter serve them all. */
static const gsize offsets[N_PROPS] = {
  [PROP_TOOL] = offsetof (LbViewState, tool),
  [PROP_BRUSH_SIZE] = offsetof (LbViewState, brush_size),
  [PROP_BLACK] = offsetof (LbViewState, contrast.black),
  [PROP_WHITE] = offsetof (LbViewState, contrast.white),
  [PROP_INVERTED] = offsetof (LbViewState, contrast.inverted),
  [PROP_SHOW_OBJECTS] = offsetof (LbViewState, show_objects),
  [PROP_SHOW_STROKES] = offsetof (LbViewState, show_strokes),
  [PROP_SHOW_SCALE_BAR] = offsetof (LbViewState, show_scale_bar),
  [PROP_SHOW_TRAILS] = offsetof (LbViewState, show_trails),
  [PROP_FILL_OPACITY] = offsetof (LbViewState, fill_opacity),
  [PROP_LAYOUT] = offsetof (LbViewState, layout),
  [PROP_SPLIT] = offsetof (LbViewState, split),
  [PROP_BALL_BRUSH] = offsetof (LbViewState, ball_brush),
  [PROP_KEEPS_RULERS] = offsetof (LbViewState, keeps_rulers),
  [PROP_SHOW_PHI] = offsetof (LbViewState, show_phi),
  [PROP_SELECTED_SURFACES] = offsetof (LbViewState, selected_surfaces),
  [PROP_SHOW_RANGE] = offsetof (LbViewState, show_range),
  [PROP_LIMITS_BRUSH] = offsetof (LbViewState, limits_brush),
  [PROP_RANGE_LOW] = offsetof (LbViewState, range.low),
  [PROP_RANGE_HIGH] = offsetof (LbViewState, range.high),
  [PROP_SECOND_LOW] = offsetof (LbViewState, second.range.low),
  [PROP_SECOND_HIGH] = offsetof (LbViewState, second.range.high),
  [PROP_SECOND_OPACITY] = offsetof (LbViewState, second.opacity),
  [PROP_SECOND_COLORS] = offsetof (LbViewState, second.colors),
};

/* clang-format off */
G_DEFINE_ENUM_TYPE (LbTool, lb_tool,
  G_DEFINE_ENUM_VALUE (LB_TOOL_BRUSH, "brush"),
  G_DEFINE_ENUM_VALUE (LB_TOOL_BACKGROUND, "background"),
  G_DEFINE_ENUM_VALUE (LB_TOOL_ERASER, "eraser"),
  G_DEFINE_ENUM_VALUE (LB_TOOL_RECTANGLE, "rectangle"),
  G_DEFINE_ENUM_VALUE (LB_TOOL_ELLIPSE, "ellipse"),
  G_DEFINE_ENUM_VALUE (LB_TOOL_LASSO, "lasso"),
  G_DEFINE_ENUM_VALUE (LB_TOOL_SELECT, "select"),
  G_DEFINE_ENUM_VALUE (LB_TOOL_LABEL_BRUSH, "label-brush"),
  G_DEFINE_ENUM_VALUE (LB_TOOL_LABEL_ERASER, "label-eraser"),
  G_DEFINE_ENUM_VALUE (LB_TOOL_CUT, "cut"),
  G_DEFINE_ENUM_VALUE (LB_TOOL_RULER, "ruler"),
  G_DEFINE_ENUM_VALUE (LB_TOOL_PAN, "pan"),
  G_DEFINE_ENUM_VALUE (LB_TOOL_AREA, "mark"),
  G_DEFINE_ENUM_VALUE (LB_TOOL_POLYGON, "polygon"),
  G_DEFINE_ENUM_VALUE (LB_TOOL_CONTRAST, "contrast"),
  G_DEFINE_ENUM_VALUE (LB_TOOL_BOX, "box"))

G_DEFINE_ENUM_TYPE (LbLayout, lb_layout,
  G_DEFINE_ENUM_VALUE (LB_LAYOUT_X, "x"),
  G_DEFINE_ENUM_VALUE (LB_LAYOUT_Y, "y"),
  G_DEFINE_ENUM_VALUE (LB_LAYOUT_Z, "z"),
  G_DEFINE_ENUM_VALUE (LB_LAYOUT_SURFACE, "surface"),
  G_DEFINE_ENUM_VALUE (LB_LAYOUT_ALL, "all"))

G_DEFINE_FINAL_TYPE (LbViewSettings, lb_view_settings, G_TYPE_OBJECT)
/* clang-format on */

LbViewSettings *
lb_view_settings_new (void)
{
  return g_object_new (LB_TYPE_VIEW_SETTINGS, NULL);
}

const LbViewState *
lb_view_settings_get (LbViewSettings *self)
{
  return &self->state;
}

void
lb_view_settings_suggest_contrast (LbViewSettings *self, double black, double white)
{
  self->suggested = (LbRange){ black, white };
  g_object_set (self, "black", black, "white", white, NULL);
}

gboolean
lb_view_settings_is_contrast_chosen (LbViewSettings *self)
{
  const LbContrast *contrast = &self->state.contrast;
  return contrast->black != self->suggested.low || contrast->white != self->suggested.high;
}

void
lb_view_settings_auto_contrast (LbViewSettings *self, LbImage *image, int channel)
{
  LbRange range = lb_shown_range (image, channel);
  lb_view_settings_suggest_contrast (self, range.low, range.high);
}

void
lb_view_settings_step_brush (LbViewSettings *self, int steps)
{
  double old = self->state.brush_size;
  double size = round (old * pow (1.25, steps));
  if (size == round (old))
    size += steps;
  g_object_set (self, "brush-size", CLAMP (size, LB_MIN_BRUSH_SIZE, LB_MAX_BRUSH_SIZE), NULL);
}

void
lb_view_settings_set_preview (LbViewSettings *self, LbImage *preview, LbPreviewContrast contrast)
{
  g_autoptr (LbImage) old = self->state.preview;
  if (old == NULL && preview == NULL)
    return;

  self->state.preview = preview ? lb_image_ref (preview) : NULL;
  self->state.preview_contrast = contrast;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_PREVIEW]);
}

void
lb_view_settings_set_box (LbViewSettings *self, LbBox box)
{
  self->state.box = box;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_HAS_BOX]);
}

void
lb_view_settings_set_second (LbViewSettings *self, LbImage *image)
{
  if (image == self->state.second.image)
    return;
  g_clear_pointer (&self->state.second.image, lb_image_unref);
  self->state.second.image = image ? lb_image_ref (image) : NULL;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_HAS_SECOND]);
}

gboolean
lb_image_is_scan (const LbImage *image)
{
  const LbImageInfo *info = &image->info;
  return info->extent.depth > 1 || info->display.is_ct
         || (info->channels == 1 && lb_finest_millimeters (&info->geometry, info->extent) > 0);
}

void
lb_view_settings_set_tracks (LbViewSettings *self, LbTracks *tracks)
{
  g_autoptr (LbTracks) old = self->state.tracks;
  self->state.tracks = tracks ? lb_tracks_ref (tracks) : NULL;
  if (old != tracks)
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_TRACKS]);
}

static void
lb_view_settings_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  const LbViewState *state = &LB_VIEW_SETTINGS (object)->state;
  if (id == PROP_PREVIEW)
    g_value_set_boxed (value, state->preview);
  else if (id == PROP_HAS_BOX)
    g_value_set_boolean (value, !lb_box_is_empty (state->box));
  else if (id == PROP_HAS_SECOND)
    g_value_set_boolean (value, state->second.image != NULL);
  else if (G_VALUE_HOLDS_UINT (value))
    g_value_set_uint (value, G_STRUCT_MEMBER (guint, state, offsets[id]));
  else if (id == PROP_TRACKS)
    g_value_set_pointer (value, state->tracks);
  else if (G_VALUE_HOLDS_DOUBLE (value))
    g_value_set_double (value, G_STRUCT_MEMBER (double, state, offsets[id]));
  else if (G_VALUE_HOLDS_BOOLEAN (value))
    g_value_set_boolean (value, G_STRUCT_MEMBER (gboolean, state, offsets[id]));
  else
    g_value_set_enum (value, G_STRUCT_MEMBER (int, state, offsets[id]));
}

static void
lb_view_settings_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  LbViewState *state = &LB_VIEW_SETTINGS (object)->state;
  if (G_VALUE_HOLDS_DOUBLE (value))
    G_STRUCT_MEMBER (double, state, offsets[id]) = g_value_get_double (value);
  else if (G_VALUE_HOLDS_BOOLEAN (value))
    G_STRUCT_MEMBER (gboolean, state, offsets[id]) = g_value_get_boolean (value);
  else if (G_VALUE_HOLDS_UINT (value))
    G_STRUCT_MEMBER (guint, state, offsets[id]) = g_value_get_uint (value);
  else
    G_STRUCT_MEMBER (int, state, offsets[id]) = g_value_get_enum (value);
}

static void
lb_view_settings_finalize (GObject *object)
{
  g_clear_pointer (&LB_VIEW_SETTINGS (object)->state.preview, lb_image_unref);
  g_clear_pointer (&LB_VIEW_SETTINGS (object)->state.second.image, lb_image_unref);
  g_clear_pointer (&LB_VIEW_SETTINGS (object)->state.tracks, lb_tracks_unref);
  G_OBJECT_CLASS (lb_view_settings_parent_class)->finalize (object);
}

#define READABLE (G_PARAM_READABLE | G_PARAM_STATIC_STRINGS)
#define WRITABLE (G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS)

static GParamSpec *
number (const char *name, double min, double max, double initial)
{
  return g_param_spec_double (name, NULL, NULL, min, max, initial, WRITABLE);
}

static GParamSpec *
flag (const char *name, gboolean initial)
{
  return g_param_spec_boolean (name, NULL, NULL, initial, WRITABLE);
}

static void
lb_view_settings_class_init (LbViewSettingsClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  object_class->get_property = lb_view_settings_get_property;
  object_class->set_property = lb_view_settings_set_property;
  object_class->finalize = lb_view_settings_finalize;

  properties[PROP_TOOL] =
      g_param_spec_enum ("tool", NULL, NULL, LB_TYPE_TOOL, LB_TOOL_BRUSH, WRITABLE);
  properties[PROP_BRUSH_SIZE] = number ("brush-size", LB_MIN_BRUSH_SIZE, LB_MAX_BRUSH_SIZE, 8);
  properties[PROP_BLACK] = number ("black", -G_MAXDOUBLE, G_MAXDOUBLE, 0);
  properties[PROP_WHITE] = number ("white", -G_MAXDOUBLE, G_MAXDOUBLE, 255);
  properties[PROP_INVERTED] = flag ("inverted", FALSE);
  properties[PROP_SHOW_OBJECTS] = flag ("show-objects", TRUE);
  properties[PROP_SHOW_STROKES] = flag ("show-strokes", TRUE);
  properties[PROP_SHOW_SCALE_BAR] = flag ("show-scale-bar", TRUE);
  properties[PROP_SHOW_TRAILS] = flag ("show-trails", TRUE);
  properties[PROP_FILL_OPACITY] = number ("fill-opacity", 0, 1, 0.25);
  properties[PROP_LAYOUT] =
      g_param_spec_enum ("layout", NULL, NULL, LB_TYPE_LAYOUT, LB_LAYOUT_ALL, WRITABLE);
  properties[PROP_SPLIT] = number ("split", 0, 1, 0.5);
  properties[PROP_BALL_BRUSH] = flag ("ball-brush", FALSE);
  properties[PROP_KEEPS_RULERS] = flag ("keeps-rulers", TRUE);
  properties[PROP_SHOW_PHI] = flag ("show-phi", FALSE);
  properties[PROP_SELECTED_SURFACES] = flag ("selected-surfaces", FALSE);
  properties[PROP_SHOW_RANGE] = flag ("show-range", FALSE);
  properties[PROP_LIMITS_BRUSH] = flag ("limits-brush", FALSE);
  properties[PROP_RANGE_LOW] = number ("range-low", -G_MAXDOUBLE, G_MAXDOUBLE, 0);
  properties[PROP_RANGE_HIGH] = number ("range-high", -G_MAXDOUBLE, G_MAXDOUBLE, 0);
  properties[PROP_SECOND_LOW] = number ("second-low", -G_MAXDOUBLE, G_MAXDOUBLE, 0);
  properties[PROP_SECOND_HIGH] = number ("second-high", -G_MAXDOUBLE, G_MAXDOUBLE, 1);
  properties[PROP_SECOND_OPACITY] = number ("second-opacity", 0, 1, 0.5);
  properties[PROP_SECOND_COLORS] =
      g_param_spec_uint ("second-colors", NULL, NULL, 0, LB_COLORS_GRAY, LB_COLORS_HOT, WRITABLE);
  properties[PROP_HAS_BOX] = g_param_spec_boolean ("has-box", NULL, NULL, FALSE, READABLE);
  properties[PROP_HAS_SECOND] = g_param_spec_boolean ("has-second", NULL, NULL, FALSE, READABLE);
  properties[PROP_PREVIEW] = g_param_spec_boxed ("preview", NULL, NULL, LB_TYPE_IMAGE, READABLE);
  properties[PROP_TRACKS] = g_param_spec_pointer ("tracks", NULL, NULL, READABLE);
  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
lb_view_settings_init (LbViewSettings *self)
{
}
