/* The actions for tools, history, the contour, time and the view. */
#include "results/measurements-window.h"
#include "settings.h"
#include "window/shortcuts.h"
#include "window/window-private.h"

#define ZOOM_STEP 1.5
#define SLOW_STEPS_PER_SECOND 12.0

/* Defines an action's handler that is one statement about the window's window state. */
#define SIMPLE_ACTION(name, statement)                                                             \
  static void name (GSimpleAction *action, GVariant *parameter, gpointer window)                   \
  {                                                                                                \
    LbWindowState *state = LB_WINDOW (window)->state;                                              \
    statement;                                                                                     \
  }

static void
step_time (LbDocument *document, int direction)
{
  int time_point = lb_document_get_time_point (document) + direction;
  if (time_point >= 0 && time_point < lb_document_get_n_time_points (document))
    g_object_set (document, "time-point", time_point, NULL);
}

/* clang-format off */
SIMPLE_ACTION (undo, lb_document_undo (state->document))
SIMPLE_ACTION (redo, lb_document_redo (state->document))
SIMPLE_ACTION (clear, lb_document_clear (state->document))
SIMPLE_ACTION (brush_smaller, lb_view_settings_step_brush (state->view, -1))
SIMPLE_ACTION (brush_larger, lb_view_settings_step_brush (state->view, 1))
SIMPLE_ACTION (step, lb_controller_step (state->controller))
SIMPLE_ACTION (stop, lb_controller_stop (state->controller))
SIMPLE_ACTION (reset, lb_controller_reset (state->controller))
SIMPLE_ACTION (reread, lb_controller_reread (state->controller))
SIMPLE_ACTION (previous_time, step_time (state->document, -1))
SIMPLE_ACTION (next_time, step_time (state->document, 1))
SIMPLE_ACTION (zoom_in, lb_viewer_zoom_by (state->viewer, ZOOM_STEP))
SIMPLE_ACTION (zoom_out, lb_viewer_zoom_by (state->viewer, 1 / ZOOM_STEP))
SIMPLE_ACTION (zoom_fit, lb_viewer_zoom_to_fit (state->viewer))
SIMPLE_ACTION (zoom_actual, lb_viewer_zoom_to_actual_size (state->viewer))
/* clang-format on */

static void
set_slow_motion (GSimpleAction *action, GVariant *state, gpointer window)
{
  double pace = g_variant_get_boolean (state) ? SLOW_STEPS_PER_SECOND : 0;
  g_object_set (LB_WINDOW (window)->state->controller, "pace", pace, NULL);
  g_simple_action_set_state (action, state);
}

static void
set_tracking (GSimpleAction *action, GVariant *state, gpointer window)
{
  LbController *controller = LB_WINDOW (window)->state->controller;
  if (g_variant_get_boolean (state))
    lb_controller_track (controller);
  else
    lb_controller_stop (controller);
}

static void
set_hold_to_slice (GSimpleAction *action, GVariant *state, gpointer window)
{
  g_object_set (LB_WINDOW (window)->state->document, "hold-to-slice", g_variant_get_boolean (state),
                NULL);
}

static void
set_show_phi (GSimpleAction *action, GVariant *state, gpointer window)
{
  g_object_set (LB_WINDOW (window)->state->view, "show-phi", g_variant_get_boolean (state), NULL);
  g_simple_action_set_state (action, state);
}

static void
offer_phi (LbWindow *self)
{
  LbModel *model = LB_MODEL (lb_controller_get_model (self->state->controller));
  if (lb_model_get_phi_height (model) == 0)
    g_action_group_change_action_state (G_ACTION_GROUP (self), "show-phi",
                                        g_variant_new_boolean (FALSE));
  lb_action_set_enabled (self, "show-phi", lb_model_get_phi_height (model) > 0);
}

static void
show_panel (GSimpleAction *action, GVariant *name, gpointer window)
{
  LbWindow *self = window;
  GtkWidget *panel =
      adw_view_stack_get_child_by_name (self->panels, g_variant_get_string (name, NULL));
  if (panel == NULL
      || !adw_view_stack_page_get_visible (adw_view_stack_get_page (self->panels, panel)))
    return;
  gtk_widget_set_visible (self->sidebar, TRUE);
  adw_view_stack_set_visible_child (self->panels, panel);
}

static void
show_measurements (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  LbWindow *self = window;
  if (self->measurements == NULL)
    {
      self->measurements = lb_measurements_window_new (window, self->state);
      lb_shortcuts_share (GTK_WIDGET (self->measurements), window);
    }
  gtk_window_present (self->measurements);
}

static void
show_histogram (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  show_measurements (action, parameter, window);
  lb_measurements_window_show_page (LB_MEASUREMENTS_WINDOW (LB_WINDOW (window)->measurements),
                                    "histogram");
}

static void
show_shortcuts (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  lb_shortcuts_show (window);
}

static void
set_state (LbWindow *self, const char *name, gboolean state)
{
  GAction *action = g_action_map_lookup_action (G_ACTION_MAP (self), name);
  g_simple_action_set_state (G_SIMPLE_ACTION (action), g_variant_new_boolean (state));
}

static void
update_actions (LbWindow *self)
{
  static const char *const need_document[] = { "clear",     "reset",       "previous-time",
                                               "next-time", "zoom-in",     "zoom-out",
                                               "zoom-fit",  "zoom-actual", "measure",
                                               NULL };
  LbDocument *document = self->state->document;
  gboolean running, tracking, is_held = FALSE, is_volume = FALSE, has_later_times = FALSE;

  g_object_get (self->state->controller, "running", &running, "tracking", &tracking, NULL);
  if (document != NULL)
    {
      g_object_get (document, "hold-to-slice", &is_held, NULL);
      is_volume = lb_document_get_image (document)->info.extent.depth > 1;
      has_later_times =
          lb_document_get_time_point (document) + 1 < lb_document_get_n_time_points (document);
    }

  lb_window_need_document (self, need_document);
  lb_action_set_enabled (self, "undo", document != NULL && lb_document_can_undo (document));
  lb_action_set_enabled (self, "redo", document != NULL && lb_document_can_redo (document));
  lb_action_set_enabled (self, "step", running);
  lb_action_set_enabled (self, "stop", running || tracking);
  lb_action_set_enabled (self, "track", has_later_times || tracking);
  lb_action_set_enabled (self, "hold-to-slice", is_volume);
  set_state (self, "track", tracking);
  set_state (self, "hold-to-slice", is_held);
}

static void
add_action (LbWindow *self, gpointer action)
{
  g_action_map_add_action (G_ACTION_MAP (self), action);
  g_object_unref (action);
}

void
lb_window_init_editing (LbWindow *self)
{
  static const GActionEntry entries[] = {
    { "undo", undo },
    { "redo", redo },
    { "clear", clear },
    { "brush-smaller", brush_smaller },
    { "brush-larger", brush_larger },
    { "step", step },
    { "stop", stop },
    { "reset", reset },
    { "reread", reread },
    { "slow-motion", .state = "false", .change_state = set_slow_motion },
    { "track", .state = "false", .change_state = set_tracking },
    { "hold-to-slice", .state = "false", .change_state = set_hold_to_slice },
    { "show-phi", .state = "false", .change_state = set_show_phi },
    { "previous-time", previous_time },
    { "next-time", next_time },
    { "zoom-in", zoom_in },
    { "zoom-out", zoom_out },
    { "zoom-fit", zoom_fit },
    { "zoom-actual", zoom_actual },
    { "show-panel", show_panel, "s" },
    { "measure", show_measurements },
    { "show-histogram", show_histogram },
    { "shortcuts", show_shortcuts },
  };
  static const char *const view_properties[] = { "tool", "show-objects", "show-strokes",
                                                 "show-scale-bar" };
  LbWindowState *state = self->state;

  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);
  for (guint i = 0; i < G_N_ELEMENTS (view_properties); i++)
    add_action (self, g_property_action_new (view_properties[i], state->view, view_properties[i]));
  add_action (self, g_property_action_new ("paused", state->controller, "paused"));
  add_action (self, g_property_action_new ("model", state->controller, "model-name"));
  add_action (self, g_settings_create_action (lb_settings (), "show-sidebar"));
  add_action (self, g_settings_create_action (lb_settings (), "new-object-per-dab"));

  lb_watch (state->controller, "notify::model", offer_phi, self);
  offer_phi (self);
  lb_watch (state, "state-changed", update_actions, self);
  lb_watch (state, "image-changed", update_actions, self);
  lb_watch (state->controller, "notify::running", update_actions, self);
  lb_watch (state->controller, "notify::tracking", update_actions, self);
  update_actions (self);
}
