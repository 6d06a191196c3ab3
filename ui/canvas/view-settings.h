/* How the picture is shown and what the pointer does in it. Panels bind to the properties:
 *
 *   "tool" (LbTool), "brush-size" (double: the tip's diameter in image pixels),
 *   "black", "white" (double: the values at the two ends of the contrast), "inverted",
 *   "show-objects", "fill-opacity" (double, 0 to 1), "show-strokes", "show-scale-bar",
 *   "layout" (LbLayout), "split" (double, 0 to 1: the preview lies to the right of it),
 *   "show-trails", "ball-brush", "keeps-rulers", "show-phi", "selected-surfaces" (the 3D view has
 * no others), "show-range", "range-low", "range-high" (double), "limits-brush" (to that range),
 *   "second-low", "second-high", "second-opacity" (double), "second-colors" (LbColorScale)
 *
 * and may watch "preview", "tracks", "has-box" and "has-second", which are read-only. The channel
 * on show is the document's. */
#pragma once

#include "gl/contrast.h"
#include "gl/tint-layer.h"
#include "segmentation/tracks.h"
#include "session/document.h"

#define LB_MIN_BRUSH_SIZE 1.0
#define LB_MAX_BRUSH_SIZE 2000.0

/* The nicks are the names in lower case, with hyphens: "label-brush". */
typedef enum
{
  LB_TOOL_BRUSH,
  LB_TOOL_BACKGROUND,
  LB_TOOL_ERASER,
  LB_TOOL_RECTANGLE,
  LB_TOOL_ELLIPSE,
  LB_TOOL_LASSO,
  LB_TOOL_SELECT, /* also moves a volume's crosshair */
  LB_TOOL_LABEL_BRUSH,
  LB_TOOL_LABEL_ERASER,
  LB_TOOL_CUT,
  LB_TOOL_RULER,
  LB_TOOL_PAN,
  LB_TOOL_AREA, /* paints an area for a filter, or samples for the classifier */
  LB_TOOL_POLYGON,
  LB_TOOL_CONTRAST,
  LB_TOOL_BOX,
} LbTool;

/* The views of a volume that fill the area. The first three are the slices across an LbAxis. */
typedef enum
{
  LB_LAYOUT_X = LB_AXIS_X,
  LB_LAYOUT_Y = LB_AXIS_Y,
  LB_LAYOUT_Z = LB_AXIS_Z,
  LB_LAYOUT_SURFACE,
  LB_LAYOUT_ALL,
} LbLayout;

typedef enum
{
  LB_PREVIEW_SAME_CONTRAST, /* for filters that keep the values' meaning */
  LB_PREVIEW_OWN_CONTRAST,  /* from its least value to its greatest: edge maps and masks */
} LbPreviewContrast;

#define LB_TYPE_TOOL (lb_tool_get_type ())
GType lb_tool_get_type (void);
#define LB_TYPE_LAYOUT (lb_layout_get_type ())
GType lb_layout_get_type (void);

#define LB_TYPE_VIEW_SETTINGS (lb_view_settings_get_type ())
G_DECLARE_FINAL_TYPE (LbViewSettings, lb_view_settings, LB, VIEW_SETTINGS, GObject)

typedef struct
{
  LbTool tool;
  double brush_size;
  LbContrast contrast;
  gboolean show_objects, show_strokes, show_scale_bar, show_trails;
  double fill_opacity;
  LbLayout layout;
  LbImage *preview;
  LbPreviewContrast preview_contrast;
  double split;

  gboolean ball_brush, keeps_rulers, show_phi, selected_surfaces;
  gboolean show_range, limits_brush;
  LbRange range;
  LbBox box; /* bounds the model and the range, unless it is empty */
  LbSecondImage second;
  LbTracks *tracks; /* of a film; they may lag behind the document */
} LbViewState;

LbViewSettings *lb_view_settings_new (void);
/* All the properties at once, for reading. */
const LbViewState *lb_view_settings_get (LbViewSettings *self);

/* Sets a contrast that is not the user's choice; any other is. */
void lb_view_settings_suggest_contrast (LbViewSettings *self, double black, double white);
gboolean lb_view_settings_is_contrast_chosen (LbViewSettings *self);
/* Spreads the contrast over @image's usual values. The viewer does this for each new document,
 * where the file asks for no contrast of its own. */
void lb_view_settings_auto_contrast (LbViewSettings *self, LbImage *image, int channel);
/* Makes the tip larger by @steps notches, or smaller. */
void lb_view_settings_step_brush (LbViewSettings *self, int steps);
/* @tracks may be NULL. */
void lb_view_settings_set_tracks (LbViewSettings *self, LbTracks *tracks);
/* Shows @preview, which has the image's extent, beside the image. NULL ends it. */
void lb_view_settings_set_preview (LbViewSettings *self, LbImage *preview,
                                   LbPreviewContrast contrast);
void lb_view_settings_set_box (LbViewSettings *self, LbBox box);
/* @image is one time point on the picture's grid, or NULL. */
void lb_view_settings_set_second (LbViewSettings *self, LbImage *image);

/* Whether it is a volume, or a grey image of a patient: one that the radiologist's tools suit. */
gboolean lb_image_is_scan (const LbImage *image);
