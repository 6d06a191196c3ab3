#include "view-settings.h"

#include "core/statistics.h"

struct _LbViewSettings
{
  GObject parent_instance;
  LbViewState state;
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
  PROP_FILL_OPACITY,
  PROP_LAYOUT,
  PROP_SPLIT,
  PROP_PREVIEW,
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
  [PROP_FILL_OPACITY] = offsetof (LbViewState, fill_opacity),
  [PROP_LAYOUT] = offsetof (LbViewState, layout),
  [PROP_SPLIT] = offsetof (LbViewState, split),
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
  G_DEFINE_ENUM_VALUE (LB_TOOL_AREA, "mark"))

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
lb_view_settings_auto_contrast (LbViewSettings *self, LbImage *image, int channel)
{
  LbRange range = lb_usual_range (image, channel);

  /* A few bright specks on an even ground lie beyond both quantiles. */
  if (range.high <= range.low)
    {
      LbStatistics statistics = lb_image_statistics (image, channel);
      range.low = statistics.min;
      range.high = statistics.max;
    }
  if (range.high <= range.low)
    {
      range.low = MIN (range.low, 0);
      range.high = MAX (range.high, image->info.type == LB_SAMPLE_UINT8 ? 255 : 1);
    }
  g_object_set (self, "black", range.low, "white", range.high, NULL);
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

static void
lb_view_settings_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  const LbViewState *state = &LB_VIEW_SETTINGS (object)->state;
  if (id == PROP_PREVIEW)
    g_value_set_boxed (value, state->preview);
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
  else
    G_STRUCT_MEMBER (int, state, offsets[id]) = g_value_get_enum (value);
}

static void
lb_view_settings_finalize (GObject *object)
{
  g_clear_pointer (&LB_VIEW_SETTINGS (object)->state.preview, lb_image_unref);
  G_OBJECT_CLASS (lb_view_settings_parent_class)->finalize (object);
}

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
  properties[PROP_FILL_OPACITY] = number ("fill-opacity", 0, 1, 0.25);
  properties[PROP_LAYOUT] =
      g_param_spec_enum ("layout", NULL, NULL, LB_TYPE_LAYOUT, LB_LAYOUT_ALL, WRITABLE);
  properties[PROP_SPLIT] = number ("split", 0, 1, 0.5);
  properties[PROP_PREVIEW] = g_param_spec_boxed ("preview", NULL, NULL, LB_TYPE_IMAGE,
                                                 G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
lb_view_settings_init (LbViewSettings *self)
{
}
