/* What a pen and the modifiers do, which a window test cannot send. */
#include "canvas/drag.h"
#include "headless.h"

typedef struct
{
  LbDocument *document;
  LbScene *scene;
  LbViewport viewport;
} Fixture;

/* Pixels are twice as tall as they are wide, and no contour runs while the main loop stands still.
 */
static void
set_up (Fixture *self, gconstpointer data)
{
  LbImageInfo info = lb_image_info ((LbExtent){ 200, 100, 1 }, 1, LB_SAMPLE_UINT8);
  info.geometry.spacing[1] = 2;
  gpointer samples;
  g_autoptr (LbImage) image = lb_image_alloc (&info, &samples, NULL);
  g_autoptr (LbController) controller = lb_controller_new ();
  g_autoptr (LbViewSettings) settings = lb_view_settings_new ();
  self->document = lb_document_new (image, NULL);
  lb_controller_set_document (controller, self->document);
  self->scene = lb_scene_new (controller, settings);
  self->viewport = viewport_of (&info, LB_AXIS_Z);
  g_object_set (settings, "brush-size", 40.0, NULL);
}

static void
tear_down (Fixture *self, gconstpointer data)
{
  g_object_unref (self->scene);
  g_object_unref (self->document);
}

static LbBox
dab (Fixture *self, LbTool tool, double pressure)
{
  LbToolTouch touch = { { 100, 50 }, pressure };
  lb_drag_finish (lb_drag_begin (self->scene, &self->viewport, tool, FALSE, touch));
  return lb_tile_map_bounds (lb_document_get_strokes (self->document));
}

static void
test_pen (Fixture *self, gconstpointer data)
{
  LbBox light = dab (self, LB_TOOL_BACKGROUND, 0);
  LbBox half = dab (self, LB_TOOL_BACKGROUND, 0.5);
  LbBox full = dab (self, LB_TOOL_BACKGROUND, 1);
  g_assert_cmpint (light.width, ==, 6);
  g_assert_cmpint (half.width, ==, 22);
  g_assert_cmpint (full.width, ==, 40);
  g_assert_cmpint (full.height, ==, 20);
  g_assert_true (lb_box_is_empty (dab (self, lb_tool_eraser (LB_TOOL_BRUSH), 1)));
}

static void
test_regular_in_the_world (Fixture *self, gconstpointer data)
{
  static const LbTool tools[] = { LB_TOOL_ELLIPSE, LB_TOOL_RULER };
  for (guint i = 0; i < G_N_ELEMENTS (tools); i++)
    {
      LbDrag *drag = lb_drag_begin (self->scene, &self->viewport, tools[i], FALSE,
                                    (LbToolTouch){ { 100, 50 } });
      lb_drag_move (drag, (LbToolTouch){ { 140, 35 }, .is_regular = TRUE });
      LbSlicePoint end = lb_drag_last (drag);
      g_assert_cmpfloat (end.u, >, 130);
      g_assert_cmpfloat_with_epsilon (end.u - 100, 2 * (50 - end.v), 1e-9);
      lb_drag_cancel (drag);
    }
}

static void
test_box_and_contrast (Fixture *self, gconstpointer data)
{
  const LbViewState *state = lb_scene_get_state (self->scene);
  LbDrag *drag = lb_drag_begin (self->scene, &self->viewport, LB_TOOL_BOX, FALSE,
                                (LbToolTouch){ { 300, 20.5 } });
  lb_drag_move (drag, (LbToolTouch){ { 50.5, 60.5 } });
  lb_drag_finish (drag);
  g_assert_cmpmem (&state->box, sizeof (LbBox), (&(LbBox){ 50, 20, 0, 150, 41, 1 }),
                   sizeof (LbBox));
  dab (self, LB_TOOL_BOX, 1);
  g_assert_true (lb_box_is_empty (state->box));

  LbContrast before = state->contrast;
  drag = lb_drag_begin (self->scene, &self->viewport, LB_TOOL_CONTRAST, FALSE,
                        (LbToolTouch){ { 9, 9 } });
  lb_drag_move (drag, (LbToolTouch){ { 9, 90 } });
  g_assert_cmpfloat (state->contrast.black, >, before.black);
  lb_drag_cancel (drag);
  g_assert_true (state->contrast.black == before.black && state->contrast.white == before.white);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/drag/pen", Fixture, NULL, set_up, test_pen, tear_down);
  g_test_add ("/drag/regular-in-the-world", Fixture, NULL, set_up, test_regular_in_the_world,
              tear_down);
  g_test_add ("/drag/box-and-contrast", Fixture, NULL, set_up, test_box_and_contrast, tear_down);
  return g_test_run ();
}
